//! What the system allows of files.

/// The most bytes that this process may write to one file (`ulimit -f`).
pub(crate) fn largest_file() -> u64 {
    #[cfg(unix)]
    let limit = rustix::process::getrlimit(rustix::process::Resource::Fsize).current;
    #[cfg(not(unix))]
    let limit = None;
    limit.unwrap_or(u64::MAX)
}
