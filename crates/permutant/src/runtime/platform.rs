//! The clock and the threads. On `wasm32-unknown-unknown` the clock is the host's, and all work is done by
//! the caller's thread.

use std::ffi::OsString;
use std::hash::{BuildHasher, RandomState};
use std::io;
use std::num::NonZeroUsize;
use std::sync::LazyLock;
pub(crate) use std::thread::{JoinHandle, ThreadId, yield_now};
use std::time::Duration;

use super::host::{IS_BARE, host};

/// A moment by the clock: the time since its start, if there is a clock.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Instant(Option<Duration>);

impl Instant {
    pub fn now() -> Self {
        static START: LazyLock<std::time::Instant> = LazyLock::new(std::time::Instant::now);
        Self(if IS_BARE { host().map(|host| host.now()) } else { Some(START.elapsed()) })
    }

    pub fn elapsed(self) -> Duration {
        Self::now().since(self)
    }

    /// Zero if `earlier` is later.
    pub fn since(self, earlier: Self) -> Duration {
        self.0.zip(earlier.0).map_or(Duration::ZERO, |(a, b)| a.saturating_sub(b))
    }

    /// `None` if that moment never comes.
    pub fn checked_add(self, time: Duration) -> Option<Self> {
        Some(Self(Some(self.0?.checked_add(time)?)))
    }
}

pub(crate) fn sleep(time: Duration) {
    if !IS_BARE {
        std::thread::sleep(time);
    }
}

pub(crate) fn spawn<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> io::Result<JoinHandle<T>> {
    std::thread::Builder::new().spawn(work)
}

pub(crate) fn thread_id() -> ThreadId {
    std::thread::current().id()
}

/// The cores that the process may use; `None` if the system does not tell.
pub(crate) fn allowed_cores() -> Option<NonZeroUsize> {
    std::thread::available_parallelism().ok()
}

/// An environment variable, unless it is unset or empty.
pub(crate) fn variable(name: &str) -> Option<OsString> {
    std::env::var_os(name).filter(|value| !value.is_empty())
}

/// A number that differs from call to call, and from process to process.
pub(crate) fn random() -> u64 {
    RandomState::new().hash_one((!IS_BARE).then(std::process::id))
}
