//! A file that a command writes when its work is done.

use std::fs::{self, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use same_file::Handle;
use tempfile::NamedTempFile;

use crate::failure::{Failure, Result};
use crate::status::Status;

pub struct Destination {
    given: PathBuf,
    /// With links followed, so that a link stays one.
    real: PathBuf,
}

/// Keeps other processes from writing a destination until it is dropped.
pub struct Lock {
    path: PathBuf,
    _file: Handle,
}

impl Drop for Lock {
    fn drop(&mut self) {
        _ = fs::remove_file(&self.path);
    }
}

impl Destination {
    /// Fails now, before any long work, if `path` cannot be written. It leaves nothing behind.
    pub fn new(path: &Path) -> Result<Self> {
        let real = fs::canonicalize(path).unwrap_or_else(|_| path.into());
        let destination = Self { given: path.into(), real };
        destination.probe().map_err(|error| destination.failure(&error))?;
        Ok(destination)
    }

    /// Replaces the file in one step: after a failure, it is as it was.
    pub fn write(&self, content: &str) -> Result<()> {
        let replace = || {
            let mut draft = self.draft()?;
            draft.write_all(content.as_bytes())?;
            if let Ok(old) = fs::metadata(&self.real) {
                draft.as_file().set_permissions(old.permissions())?;
            }
            draft.as_file().sync_all()?;
            draft.persist(&self.real).map(drop).map_err(|failure| failure.error)
        };
        replace().map_err(|error| self.failure(&error))
    }

    /// Waits for other writers. The file itself cannot be locked, as each write replaces it.
    pub fn lock(&self) -> Result<Lock> {
        let mut path = self.real.clone();
        path.as_mut_os_string().push(".lock");
        let lock = || loop {
            let file = OpenOptions::new().write(true).create(true).truncate(false).open(&path)?;
            file.lock()?;
            // The last holder has removed the file that it locked.
            let file = Handle::from_file(file)?;
            if Handle::from_path(&path).is_ok_and(|current| current == file) {
                return Ok(file);
            }
        };
        let file = lock().map_err(|error: io::Error| {
            Failure::new(Status::SystemFault, format!("cannot lock {}: {error}", path.display()))
                .with_help("keep the file on a disk that has locks")
        })?;
        Ok(Lock { path, _file: file })
    }

    fn probe(&self) -> io::Result<()> {
        let names_a_folder = self.given.to_string_lossy().ends_with(std::path::is_separator);
        match fs::metadata(&self.real) {
            Ok(old) if old.is_file() => drop(OpenOptions::new().append(true).open(&self.real)?),
            Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
            Err(_) if !names_a_folder => {}
            _ => return Err(io::Error::new(ErrorKind::InvalidInput, "it is no ordinary file")),
        }
        self.draft().map(drop)
    }

    fn draft(&self) -> io::Result<NamedTempFile> {
        let folder = self.real.parent().filter(|folder| !folder.as_os_str().is_empty());
        let mut builder = tempfile::Builder::new();
        builder.prefix(".permutant").suffix(".part");
        // A temporary file is private by default, but this one becomes the user's.
        builder.make_in(folder.unwrap_or(Path::new(".")), |path| fs::File::create_new(path))
    }

    fn failure(&self, error: &io::Error) -> Failure {
        let cause = |why: &str| format!("cannot write {}: {why}", self.given.display());
        match error.kind() {
            ErrorKind::NotFound | ErrorKind::NotADirectory => {
                Failure::usage(cause("its folder does not exist"), "make it, or give another path")
            }
            ErrorKind::InvalidInput | ErrorKind::InvalidFilename => {
                Failure::usage(cause(&error.to_string()), "give another path")
            }
            _ => Failure::new(Status::SystemFault, cause(&error.to_string())),
        }
    }
}
