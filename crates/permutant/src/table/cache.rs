//! The cache folder, as users see it: where it is, and listing, checking and removing its tables.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::file::Head;
use crate::error::{Error, ErrorKind, Result};
use crate::runtime::{PART, PART_MARK, cache_folder};

pub(super) const TABLE: &str = "table";
pub(super) const LOCK: &str = "lock";
/// A part that has not grown for this long has no writer.
const ABANDONED_AFTER: Duration = Duration::from_secs(3600);

/// Where tables are kept between runs. Once those in a folder take over 16 GiB, or the size in
/// `PERMUTANT_CACHE_LIMIT`, a new one displaces those that were used longest ago. One that is
/// larger than that is not kept, so 0 keeps none.
///
/// ```
/// use permutant::{Cache, Options, Puzzle, Solver};
///
/// let folder = tempfile::tempdir()?;
/// let cache = Cache::Folder(folder.path().into());
/// assert_eq!(cache.folder().as_deref(), Some(folder.path()));
///
/// let (puzzle, mut options) = (Puzzle::builtin("pancake:5")?, Options::default());
/// options.cache = cache.clone();
/// let built = Solver::new(&puzzle, options).build_tables(puzzle.goal())?;
/// assert_eq!(cache.tables()?, built);
/// built[0].verify()?;
/// built[0].remove()?;
/// assert!(cache.tables()?.is_empty());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cache {
    /// The folder that `PERMUTANT_CACHE` names, or else `permutant` in the platform's cache folder.
    #[default]
    Default,
    /// This folder, which is made when it is first needed.
    Folder(PathBuf),
    /// Nowhere: tables last as long as their solver.
    Off,
}

/// A file in the cache. [`Cache`] has an example.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CachedTable {
    /// Where it is.
    pub path: PathBuf,
    /// Its size.
    pub bytes: u64,
    /// What it holds, for people; `None` if the file is too damaged to say.
    pub description: Option<String>,
}

impl Cache {
    /// The folder; `None` if the cache is off, or the user has no home folder.
    pub fn folder(&self) -> Option<PathBuf> {
        match self {
            Self::Default => {
                let named = std::env::var_os("PERMUTANT_CACHE").filter(|name| !name.is_empty());
                named.map(PathBuf::from).or_else(|| Some(cache_folder()?.join("permutant")))
            }
            Self::Folder(folder) => Some(folder.clone()),
            Self::Off => None,
        }
    }

    /// The tables in the cache, by file name.
    ///
    /// # Errors
    /// If the folder exists, but cannot be read.
    pub fn tables(&self) -> Result<Vec<CachedTable>> {
        let Some(folder) = self.folder() else { return Ok(Vec::new()) };
        let unreadable = |error| failure(&folder, "the cache folder cannot be read", &error);
        let entries = match fs::read_dir(&folder) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            entries => entries.map_err(unreadable)?,
        };
        let mut tables = Vec::new();
        for entry in entries {
            let path = entry.map_err(unreadable)?.path();
            if is_ours(&path, TABLE, 0) {
                tables.extend(CachedTable::at(path));
            }
        }
        tables.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(tables)
    }
}

impl CachedTable {
    pub(super) fn at(path: PathBuf) -> Option<Self> {
        let bytes = fs::metadata(&path).ok().filter(fs::Metadata::is_file)?.len();
        let head = File::open(&path).ok().and_then(|file| Head::read(&file).ok());
        Some(Self { path, bytes, description: head.map(|head| head.description) })
    }

    /// Reads the whole table, and compares it with its checksums.
    ///
    /// # Errors
    /// If it is damaged, or cannot be read.
    pub fn verify(&self) -> Result<()> {
        let verify = || {
            let file = File::open(&self.path)?;
            Head::read(&file)?.verify(&file)
        };
        verify().map_err(|fault| {
            Error::new(ErrorKind::System, format!("the table {fault}"))
                .in_file(&self.path)
                .with_help("it will be built again when it is needed")
        })
    }

    /// Deletes the table. A process that is using it is not disturbed.
    ///
    /// # Errors
    /// If the file cannot be deleted.
    pub fn remove(&self) -> Result<()> {
        self.path.parent().into_iter().for_each(|folder| remove_abandoned(folder, None));
        match fs::remove_file(&self.path) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => {
                Err(failure(&self.path, "the table cannot be removed", &error))
            }
            _ => Ok(()),
        }
    }
}

/// Removes what killed writers left behind long ago; or at any time, of the table whose lock is
/// held, which has the stem `own`.
pub(super) fn remove_abandoned(folder: &Path, own: Option<&str>) {
    let age = |path: &Path| fs::metadata(path).ok()?.modified().ok()?.elapsed().ok();
    for path in fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()) {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let is_own = own.is_some_and(|stem| name.starts_with(stem));
        if is_ours(&path, PART, PART_MARK) && (is_own || age(&path) > Some(ABANDONED_AFTER)) {
            let _ = fs::remove_file(path);
        }
    }
}

/// Whether `path` is named as a table is, with `extra` more characters and this extension. The
/// folder may be one that holds other people's files, which must never be removed.
pub(super) fn is_ours(path: &Path, extension: &str, extra: usize) -> bool {
    let stem = path.file_stem().and_then(|stem| stem.to_str()).unwrap_or("");
    let hash = stem.rsplit_once('-').map_or("", |(_, hash)| hash);
    path.extension().is_some_and(|its| its == extension)
        && hash.len() == 32 + extra
        && hash.bytes().take(32).all(|digit| digit.is_ascii_hexdigit())
}

pub(super) fn failure(path: &Path, what: &str, error: &io::Error) -> Error {
    Error::new(ErrorKind::System, format!("{what}: {error}"))
        .in_file(path)
        .with_help("PERMUTANT_CACHE can name another folder")
}
