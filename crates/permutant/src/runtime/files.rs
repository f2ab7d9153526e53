//! The file system. Other modules open, list and remove files only through this one. Where a host keeps
//! the tables, their folder has an empty path.

use std::fs;
pub(crate) use std::fs::{
    File, TryLockError, create_dir_all as make_folder, remove_file as remove,
};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use tempfile::NamedTempFile;

use super::host::host;

/// A path that can be sent to another process, whatever its bytes, where the system has processes.
#[cfg(any(unix, windows))]
pub(crate) type SentPath = std::ffi::OsString;
#[cfg(not(any(unix, windows)))]
pub(crate) type SentPath = PathBuf;

/// The extension of a file that is still being written, or whose writer was killed.
pub(crate) const PART: &str = "part";
/// The random characters before that extension.
pub(crate) const PART_MARK: usize = 6;

/// How [`write_atomically`] gives a file its name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Commit {
    /// Without waiting for the disk, so a crash of the machine may leave it damaged.
    Unsynced,
    /// Once it is on the disk, and so are the names of the files beside it, which it may refer to.
    Synced,
    /// Likewise, but it fails if the name is taken.
    SyncedIfNew,
}

/// Writes `parts` to a [`draft`] and renames that, so that no reader sees half a file.
pub(crate) fn write_atomically(
    path: &Path,
    stem: &str,
    parts: &[&[u8]],
    commit: Commit,
) -> io::Result<()> {
    if let Some(host) = host() {
        host.write(&path.to_string_lossy(), parts);
        return Ok(());
    } else if parts.iter().map(|part| part.len() as u64).sum::<u64>() > largest_file() {
        return Err(io::ErrorKind::FileTooLarge.into());
    }
    let folder = path.parent().unwrap_or(Path::new("."));
    let (mut file, draft) = draft(folder, stem)?.into_parts();
    parts.iter().try_for_each(|part| file.write_all(part))?;
    let is_synced = commit != Commit::Unsynced;
    if is_synced {
        sync_file(&file)?;
        sync_folder(folder)?;
    }
    drop(file);
    match commit {
        Commit::SyncedIfNew => draft.persist_noclobber(path)?,
        Commit::Synced | Commit::Unsynced => draft.persist(path)?,
    }
    if is_synced { sync_folder(folder) } else { Ok(()) }
}

/// A new file, which is removed unless it is persisted under its real name.
pub(crate) fn draft(folder: &Path, stem: &str) -> io::Result<NamedTempFile> {
    let (mut builder, suffix) = (tempfile::Builder::new(), format!(".{PART}"));
    builder.prefix(stem).rand_bytes(PART_MARK).suffix(&suffix);
    // A temporary file is private by default, but the folder may be shared.
    builder.make_in(folder, |path| File::create_new(path))
}

pub(crate) fn open(path: &Path) -> io::Result<File> {
    File::open(path)
}

/// Fails if there is such a file.
pub(crate) fn create(path: &Path) -> io::Result<File> {
    File::create_new(path)
}

/// Opens a file to be changed or locked. Windows cannot lock one that is open only for appending.
pub(crate) fn open_to_write(path: &Path, may_create: bool) -> io::Result<File> {
    File::options().read(true).write(true).create(may_create).truncate(false).open(path)
}

pub(crate) fn list(folder: &Path) -> io::Result<Vec<PathBuf>> {
    fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect()
}

/// The names in `folder`, as far as they can be read and are text.
pub(crate) fn names_in(folder: &Path) -> impl Iterator<Item = String> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let hosted = host().into_iter().flat_map(|host| host.tables()).map(|(name, _)| name);
    entries.filter_map(|entry| entry.file_name().into_string().ok()).chain(hosted)
}

/// `None` unless `path` leads to a plain file.
pub(crate) fn size(path: &Path) -> Option<u64> {
    match host() {
        Some(host) => {
            host.tables().into_iter().find(|own| Path::new(&own.0) == path).map(|own| own.1)
        }
        None => fs::metadata(path).ok().filter(fs::Metadata::is_file).map(|file| file.len()),
    }
}

/// A table that is open for reading. Threads may share it.
pub(crate) enum TableFile {
    Own(File),
    Hosted(PathBuf),
}

impl TableFile {
    pub fn at(path: &Path) -> io::Result<Self> {
        if host().is_some() { Ok(Self::Hosted(path.into())) } else { open(path).map(Self::Own) }
    }

    pub fn length(&self) -> io::Result<u64> {
        match self {
            Self::Own(file) => length(file),
            Self::Hosted(path) => size(path).ok_or(io::ErrorKind::NotFound.into()),
        }
    }

    pub fn read_at(&self, bytes: &mut [u8], place: u64) -> io::Result<()> {
        match self {
            Self::Own(file) => read_at(file, bytes, place),
            Self::Hosted(path)
                if host().is_some_and(|host| host.read(&path.to_string_lossy(), place, bytes)) =>
            {
                Ok(())
            }
            Self::Hosted(_) => Err(io::ErrorKind::UnexpectedEof.into()),
        }
    }
}

pub(crate) fn is_folder(path: &Path) -> io::Result<bool> {
    fs::metadata(path).map(|found| found.is_dir())
}

/// Only a plain "not found" counts, as a file that is taken for absent may be replaced.
pub(crate) fn is_absent(path: &Path) -> io::Result<bool> {
    match path.symlink_metadata() {
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error),
        found => Ok(found.is_err()),
    }
}

pub(crate) fn modified(path: &Path) -> Option<SystemTime> {
    fs::metadata(path).ok()?.modified().ok()
}

/// Makes the present the file's time of change.
pub(crate) fn touch(path: &Path) -> io::Result<()> {
    File::options().append(true).open(path)?.set_modified(SystemTime::now())
}

/// The folder of this name among the user's caches.
pub(crate) fn cache_folder(name: &str) -> Option<PathBuf> {
    host().map(|_| PathBuf::new()).or_else(|| Some(users_cache_folder()?.join(name)))
}

fn users_cache_folder() -> Option<PathBuf> {
    #[cfg(feature = "system")]
    return etcetera::base_strategy::choose_native_strategy()
        .ok()
        .map(|platform| etcetera::BaseStrategy::cache_dir(&platform));
    #[cfg(not(feature = "system"))]
    None
}

/// The most bytes that this process may write to one file (`ulimit -f`). Writing past that would
/// not fail, but kill it.
pub(crate) fn largest_file() -> u64 {
    #[cfg(unix)]
    let limit = rustix::process::getrlimit(rustix::process::Resource::Fsize).current;
    #[cfg(not(unix))]
    let limit = None;
    limit.unwrap_or(u64::MAX)
}

/// The bytes that can still be written in `folder`; `None` where the system does not tell.
pub(crate) fn free_space(folder: &Path) -> Option<u64> {
    #[cfg(unix)]
    return rustix::fs::statvfs(folder)
        .ok()
        .map(|disk| disk.f_bavail.saturating_mul(disk.f_frsize));
    #[cfg(not(unix))]
    return None.filter(|_| folder.exists());
}

pub(crate) fn length(file: &File) -> io::Result<u64> {
    file.metadata().map(|file| file.len())
}

/// Fills `bytes` from `place` on. Threads may share the file.
pub(crate) fn read_at(file: &File, bytes: &mut [u8], place: u64) -> io::Result<()> {
    #[cfg(unix)]
    return std::os::unix::fs::FileExt::read_exact_at(file, bytes, place);
    #[cfg(not(unix))]
    {
        use std::io::{Read, Seek};
        static POSITION: std::sync::Mutex<()> = std::sync::Mutex::new(());
        let (_held, mut file) = (super::lock(&POSITION), file);
        file.seek(io::SeekFrom::Start(place))?;
        file.read_exact(bytes)
    }
}

/// Waits until what was written is on the disk.
pub(crate) fn sync_file(file: &File) -> io::Result<()> {
    match file.sync_all() {
        // Network shares may refuse the fuller sync that macOS is asked for.
        #[cfg(target_vendor = "apple")]
        Err(error)
            if rustix::io::Errno::from_io_error(&error) == Some(rustix::io::Errno::NOTSUP) =>
        {
            Ok(rustix::fs::fsync(file)?)
        }
        result => result,
    }
}

/// Waits until the names in `folder` are on the disk, where the system has a way to.
fn sync_folder(folder: &Path) -> io::Result<()> {
    use io::ErrorKind::{InvalidInput, Unsupported};
    match cfg!(unix).then(|| sync_file(&File::open(folder)?)) {
        Some(Err(error)) if !matches!(error.kind(), InvalidInput | Unsupported) => Err(error),
        _ => Ok(()),
    }
}

/// Whether the process that has locked `file` has been killed. It keeps the lock for as long as it waits
/// for the disk. Only Linux tells.
pub(crate) fn is_locked_by_the_dying(file: &File) -> bool {
    #[cfg(unix)]
    let inode = file.metadata().map(|file| std::os::unix::fs::MetadataExt::ino(&file)).ok();
    #[cfg(not(unix))]
    let inode: Option<u64> = file.metadata().ok().and(None);
    let read = |name: &str| fs::read_to_string(Path::new("/proc").join(name)).ok();
    let holder = || {
        let (locks, ending) = (read("locks")?, format!(":{}", inode?));
        let words: Vec<&str> = locks.split_whitespace().collect();
        let pair = words.windows(2).find(|pair| pair[1].ends_with(&ending))?;
        pair[0].parse::<u32>().ok()
    };
    let status = holder().and_then(|process| read(&format!("{process}/status")));
    status.is_some_and(|status| is_dying(&status))
}

fn is_dying(status: &str) -> bool {
    const KILL: u64 = 1 << 8;
    status.lines().filter_map(|line| line.split_once(":\t")).any(|field| match field {
        ("State", state) => state.starts_with('Z'),
        ("SigPnd" | "ShdPnd", signals) => u64::from_str_radix(signals, 16).unwrap_or(0) & KILL != 0,
        _ => false,
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_process_is_dying_once_a_kill_waits_for_it() {
        let status = |state, signals| format!("State:\t{state}\nShdPnd:\t0000000000000{signals}\n");
        let cases = [("D (disk sleep)", "100"), ("Z (zombie)", "000"), ("D (disk sleep)", "002")];
        assert_eq!(cases.map(|(a, b)| super::is_dying(&status(a, b))), [true, true, false]);
    }
}
