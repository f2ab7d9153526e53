//! The cache folder, as users see it: where it is, how large it may grow, and its tables.

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::file::TableHead;
use crate::error::{Error, ErrorKind, Result};
use crate::perm::ColdSort;
use crate::resources::{format_size, parse_size};
use crate::runtime::files::{self, PART, PART_MARK, TableFile};
use crate::runtime::variable;

pub(super) const TABLE: &str = "table";
pub(super) const LOCK: &str = "lock";
/// A part that has not grown for this long has no writer.
const ABANDONED_AFTER: Duration = Duration::from_secs(3600);
const LIMIT_VARIABLE: &str = "PERMUTANT_CACHE_LIMIT";
const USUAL_LIMIT: u64 = 16 << 30;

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
            Self::Default => match variable("PERMUTANT_CACHE") {
                Some(named) => Some(named.into()),
                None => files::cache_folder("permutant"),
            },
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
        let mut paths = match files::list(&folder) {
            Ok(paths) => paths,
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            Err(error) => return Err(failure(&folder, "the cache folder cannot be read", &error)),
        };
        paths.retain(|path| is_ours(path, TABLE, 0));
        paths.cold_sort();
        Ok(paths.into_iter().filter_map(CachedTable::at).collect())
    }
}

impl CachedTable {
    pub(super) fn at(path: PathBuf) -> Option<Self> {
        let bytes = files::size(&path)?;
        let head = TableFile::at(&path).ok().and_then(|file| TableHead::read(&file).ok());
        Some(Self { path, bytes, description: head.map(|head| head.description) })
    }

    /// Reads the whole table, and compares it with its checksums.
    ///
    /// # Errors
    /// If it is damaged, or cannot be read.
    pub fn verify(&self) -> Result<()> {
        let verify = || {
            let file = TableFile::at(&self.path)?;
            TableHead::read(&file)?.verify(&file)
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
        match files::remove(&self.path) {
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
    let age = |path: &Path| files::modified(path)?.elapsed().ok();
    for name in files::names_in(folder) {
        let path = folder.join(&name);
        let is_own = own.is_some_and(|stem| name.starts_with(stem));
        if is_ours(&path, PART, PART_MARK) && (is_own || age(&path) > Some(ABANDONED_AFTER)) {
            let _ = files::remove(path);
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

/// Removes the tables beside `newest` that were used longest ago, until all fit within `limit`.
/// A table's time of change is that of its last use.
pub(super) fn make_room(newest: &Path, limit: u64) {
    let paths = newest.parent().into_iter().flat_map(files::list).flatten();
    let describe = |path: PathBuf| Some((files::modified(&path)?, files::size(&path)?, path));
    let mut tables: Vec<_> =
        paths.filter(|path| is_ours(path, TABLE, 0)).filter_map(describe).collect();
    tables.cold_sort();
    let mut total: u64 = tables.iter().map(|table| table.1).sum();
    for (_, bytes, path) in tables {
        if total > limit && path != newest && files::remove(path).is_ok() {
            total -= bytes;
        }
    }
}

/// An error if it cannot be read. It may then be meant as more or as less than any guess, so no table
/// is saved and none removed.
pub(super) fn limit() -> Result<u64> {
    let text = variable(LIMIT_VARIABLE).unwrap_or_default();
    match text.to_string_lossy().trim() {
        "" => Ok(USUAL_LIMIT),
        "0" => Ok(0),
        text => parse_size(text).ok_or_else(|| {
            Error::new(
                ErrorKind::Usage,
                format!("{LIMIT_VARIABLE} is no size, so no table is saved"),
            )
            .with_help("write 500M, 40G or 0")
        }),
    }
}

/// An error unless tables of so many `bytes` in all are kept.
pub(super) fn check_limit(bytes: u64) -> Result<()> {
    let cause = match limit()? {
        0 => format!("{LIMIT_VARIABLE} is 0, so no table is kept"),
        limit if bytes <= limit => return Ok(()),
        limit => {
            let (bytes, limit) = (format_size(bytes), format_size(limit));
            format!("the tables take {bytes}, and the cache keeps at most {limit}")
        }
    };
    Err(Error::new(ErrorKind::Limit, cause).with_help(format!("raise {LIMIT_VARIABLE}")))
}
