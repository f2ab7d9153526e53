//! A work folder. One file, which never changes, says what it is for, and is locked while it is in
//! use. It also has a random mark, which the name of every other file of ours starts with.

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::records::{RecordReader, damaged, is_absent, unwritable, write_records};
use super::wire::{self, WireGoal, WireState};
use crate::error::{Error, ErrorKind, Result};
use crate::puzzle::Puzzle;
use crate::resources::Control;
use crate::runtime::files::{self, Commit, File, PART, SentPath, TryLockError};
use crate::runtime::{Instant, random, sleep};

const IDENTITY: &str = "permutant.work";
const PREFIX: &str = "permutant-";
/// How long a lock is waited for; and how long, while its holder is known to be dying.
const GRACE: Duration = Duration::from_millis(100);
const PATIENCE: Duration = Duration::from_secs(60);

/// What is done with the puzzle.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Purpose {
    CountFrom(WireState),
    CountTo(WireGoal),
    Solve,
}

#[derive(Serialize, Deserialize)]
struct Identity {
    mark: u64,
    definition: String,
    purpose: Purpose,
}

/// Where a folder's files are. Every rank has this, but only rank 0 has the [`Folder`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Names {
    folder: SentPath,
    mark: u64,
    /// New for each run, so that ranks that outlive theirs can spoil nothing of the next.
    pub run: u64,
}

#[derive(Debug)]
pub(crate) struct Folder {
    pub names: Names,
    _lock: File,
}

impl Names {
    pub fn folder(&self) -> &Path {
        self.folder.as_ref()
    }

    /// The path of a file that is told from others of its kind by `numbers`.
    pub fn path(&self, numbers: &[u64], ending: &str) -> PathBuf {
        let numbers: String = numbers.iter().map(|number| format!("-{number}")).collect();
        self.folder().join(format!("{}{numbers}.{ending}", self.stem()))
    }

    fn stem(&self) -> String {
        format!("{PREFIX}{:016x}", self.mark)
    }

    /// Whether [`Names::path`], or a draft, could have given this name.
    fn is_own(&self, name: &str, ending: &str) -> bool {
        let stem = name.strip_prefix(&self.stem());
        let numbers = stem.and_then(|stem| stem.strip_suffix(ending)?.strip_suffix('.'));
        numbers.is_some_and(|numbers| {
            ending == PART
                || numbers.is_empty()
                || numbers.strip_prefix('-').is_some_and(|numbers| {
                    numbers.split('-').all(|number| number.parse::<u64>().is_ok())
                })
        })
    }

    /// Whether the folder has a file of ours with this ending.
    pub fn has_any(&self, ending: &str) -> bool {
        files::names_in(self.folder()).any(|name| self.is_own(&name, ending))
    }

    /// # Errors
    /// If this process does not see the folder that rank 0 does.
    pub fn check_shared(&self) -> Result<()> {
        let record = RecordReader::open(&self.folder().join(IDENTITY)).and_then(|file| file.only());
        match record.ok().and_then(|record| wire::decode::<Identity>(&record)) {
            Some(identity) if identity.mark == self.mark => Ok(()),
            _ => Err(Error::new(ErrorKind::Usage, "not every rank can see the folder")
                .in_file(self.folder())
                .with_help("put it on a file system that they share")),
        }
    }
}

impl Folder {
    /// Takes the folder for this work, and makes it if need be.
    ///
    /// # Errors
    /// If it is in use, is for other work, or is damaged. It is then left as it is.
    pub fn open(path: &Path, puzzle: &Puzzle, purpose: Purpose, control: &Control) -> Result<Self> {
        let refusal = |cause: String, help: &str| {
            Error::new(ErrorKind::Usage, cause).in_file(path).with_help(help)
        };
        let folder = files::make_folder(path).and_then(|()| std::path::absolute(path));
        let folder = folder.map_err(|error| match error.kind() {
            io::ErrorKind::AlreadyExists | io::ErrorKind::NotADirectory => {
                refusal("this is not a folder".into(), "name a folder, new or old")
            }
            _ => Error::new(ErrorKind::System, format!("cannot make the folder: {error}"))
                .in_file(path),
        })?;
        let own = folder.join(IDENTITY);
        let wanted = Identity { mark: random(), definition: puzzle.to_bare_definition(), purpose };
        if is_absent(&own)? {
            found(&folder, &wanted)?;
        }
        let file = files::open_to_write(&own, false).map_err(|error| unwritable(&own, &error))?;
        match lock(&file) {
            Ok(()) => {}
            Err(TryLockError::WouldBlock) => {
                let help = "wait until it has ended, or name another folder";
                return Err(refusal("another run is using the folder".into(), help));
            }
            Err(TryLockError::Error(error)) => control.warn(format!(
                "{} cannot be locked ({error}), so make sure that no other run uses it",
                path.display()
            )),
        }
        let copy = file.try_clone().map_err(|error| unwritable(&own, &error))?;
        let identity = wire::decode::<Identity>(&RecordReader::of(copy, &own)?.only()?);
        let identity = identity.ok_or_else(|| damaged(&own, "it makes no sense"))?;
        if let Some(work) = identity.other_work(&wanted) {
            return Err(refusal(format!("the folder holds {work}"), "name another folder"));
        }
        let names = Names { folder: folder.into(), mark: identity.mark, run: random() >> 32 };
        Ok(Self { names, _lock: file })
    }

    /// Makes `path` a file of these records at a stroke, so that a crash leaves the old or the new.
    pub fn replace(&self, path: &Path, records: &[&[u8]]) -> Result<()> {
        write_records(path, &self.names.stem(), records, Commit::Synced)
            .map_err(|error| unwritable(path, &error))
    }

    /// Removes what this folder's runs have written with these endings, but for what is `kept`.
    pub fn tidy(&self, endings: &[&str], kept: &[PathBuf]) {
        let is_own = |name: &str| endings.iter().chain(&[PART]).any(|e| self.names.is_own(name, e));
        let kept: std::collections::HashSet<_> = kept.iter().collect();
        // What cannot be removed now only takes room, and is tried again.
        for name in files::names_in(self.names.folder()) {
            let path = self.names.folder().join(&name);
            if is_own(&name) && !kept.contains(&path) {
                let _ = files::remove(path);
            }
        }
    }
}

impl Identity {
    /// What the folder is for, unless it is for the work `wanted`.
    fn other_work(&self, wanted: &Self) -> Option<String> {
        if (&self.definition, &self.purpose) == (&wanted.definition, &wanted.purpose) {
            return None;
        }
        // Both are read, as writing a puzzle drops the rules that forbid nothing, and orders the rest.
        let read = |identity: &Self| Puzzle::from_definition(&identity.definition);
        let (Ok(own), Ok(puzzle)) = (read(self), &read(wanted)) else {
            return Some("the work of a puzzle that cannot be read".into());
        };
        let name = own.name();
        Some(match (&self.purpose, &wanted.purpose) {
            _ if own.name() != puzzle.name() && !own.plays_as(puzzle) => {
                format!("the work of another puzzle, {name}")
            }
            _ if !own.plays_as(puzzle) => format!("the work of {name} with other moves or pieces"),
            (own, other) if own == other => return None,
            (Purpose::Solve, _) => format!("solutions of {name}, not a count"),
            (_, Purpose::Solve) => format!("a count of {name}, not solutions"),
            _ => format!("a count of {name} with another start or goal"),
        })
    }
}

/// A run that is started just after the last was killed finds that one's lock still there.
fn lock(file: &File) -> Result<(), TryLockError> {
    let (began, mut end) = (Instant::now(), GRACE);
    loop {
        match file.try_lock() {
            Err(TryLockError::WouldBlock) if began.elapsed() < end => {}
            result => return result,
        }
        if files::is_locked_by_the_dying(file) {
            end = (began.elapsed() + GRACE).min(PATIENCE);
        }
        sleep(GRACE / 20);
    }
}

/// Gives a folder its identity, unless another process is quicker.
fn found(folder: &Path, identity: &Identity) -> Result<()> {
    let path = folder.join(IDENTITY);
    let is_checkpoint = |name: String| {
        name.starts_with(PREFIX) && (name.ends_with(".checkpoint") || name.ends_with(".journal"))
    };
    if files::names_in(folder).any(is_checkpoint) && is_absent(&path)? {
        return Err(damaged(&path, "it is missing"));
    }
    match write_records(&path, PREFIX, &[&wire::encode(identity)], Commit::SyncedIfNew) {
        Err(error) if error.kind() != io::ErrorKind::AlreadyExists => {
            Err(unwritable(&path, &error))
        }
        _ => Ok(()),
    }
}
