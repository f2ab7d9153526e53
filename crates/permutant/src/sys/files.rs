//! What the system allows of files.

use std::fs::File;
use std::io;
use std::path::Path;

/// The most bytes that this process may write to one file (`ulimit -f`).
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

/// Waits until the names in `folder` are on the disk, where the system has a way to.
pub(crate) fn sync_folder(folder: &Path) -> io::Result<()> {
    use io::ErrorKind::{InvalidInput, Unsupported};
    match cfg!(unix).then(|| File::open(folder)?.sync_all()) {
        Some(Err(error)) if !matches!(error.kind(), InvalidInput | Unsupported) => Err(error),
        _ => Ok(()),
    }
}
