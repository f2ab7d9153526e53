//! Other work that a long search does now and then, on one of its own threads.

use std::fmt;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

/// Asked at each check of a watch, from any thread, and maybe with the search's locks held.
pub(crate) trait Errand: Sync {
    fn run_if_due(&self);
}

impl fmt::Debug for dyn Errand + '_ {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Errand")
    }
}

/// When an errand is next due.
#[derive(Debug)]
pub(crate) struct Timetable {
    origin: Instant,
    /// In microseconds from the origin; never while a thread is on the errand.
    due: AtomicU64,
}

impl Timetable {
    pub fn new(origin: Instant, first: Duration) -> Self {
        Self { origin, due: microseconds(first).into() }
    }

    /// If it is time, one caller runs `errand`, which says when it is due again.
    pub fn keep(&self, errand: impl FnOnce() -> Duration) {
        let due = self.due.load(Relaxed);
        if microseconds(self.origin.elapsed()) >= due
            && self.due.compare_exchange(due, u64::MAX, Relaxed, Relaxed).is_ok()
        {
            self.due.store(microseconds(errand()), Relaxed);
        }
    }
}

fn microseconds(time: Duration) -> u64 {
    u64::try_from(time.as_micros()).unwrap_or(u64::MAX)
}
