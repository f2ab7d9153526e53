//! Why work stops early, and the check that long loops make.

use std::fmt;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, MutexGuard, TryLockError};
use std::time::{Duration, Instant};

use super::{Control, Errand};
use crate::error::{Error, ErrorKind};

/// The limit that ended some work.
///
/// ```
/// use permutant::{Halt, Options, Origin, Puzzle};
///
/// let puzzle = Puzzle::builtin("pancake:4")?;
/// let mut options = Options::default();
/// options.max_depth = Some(2);
/// let census = puzzle.explore(Origin::From(puzzle.solved()), 0, &options)?;
/// assert_eq!((census.depth(), census.halt), (2, Some(Halt::Depth)));
/// assert_eq!(Halt::Depth.to_string(), "the depth limit was reached");
/// # Ok::<(), permutant::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Halt {
    /// The time allowed ran out.
    Time,
    /// More memory was needed than is allowed.
    Memory,
    /// The greatest depth allowed was reached.
    Depth,
    /// [`Control::cancel`] was called.
    Cancelled,
}

impl fmt::Display for Halt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Time => "the time limit was reached",
            Self::Memory => "the memory limit was reached",
            Self::Depth => "the depth limit was reached",
            Self::Cancelled => "the search was interrupted",
        })
    }
}

impl From<Halt> for Error {
    fn from(halt: Halt) -> Self {
        Self::new(ErrorKind::Limit, halt.to_string())
    }
}

/// The limits of one piece of work, and the control that it reports to.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Watch<'a> {
    pub control: &'a Control,
    /// The greatest cost that a solution is searched to.
    pub most_cost: u64,
    began: Instant,
    deadline: Option<Instant>,
    errand: Option<&'a dyn Errand>,
    /// Cancels this work alone.
    is_over: Option<&'a AtomicBool>,
}

impl<'a> Watch<'a> {
    /// Starts the clock.
    pub fn new(control: &'a Control, time: Option<Duration>) -> Self {
        let began = Instant::now();
        let deadline = time.and_then(|time| began.checked_add(time));
        Self { control, most_cost: u64::MAX, began, deadline, errand: None, is_over: None }
    }

    /// The same watch, whose checks also run `errand`.
    pub fn with(&self, errand: &'a dyn Errand) -> Self {
        Self { errand: Some(errand), ..*self }
    }

    /// The same watch, but cancelled once `is_over` is set.
    pub fn until(&self, is_over: &'a AtomicBool) -> Self {
        Self { is_over: Some(is_over), ..*self }
    }

    /// The same watch, but out of time after `time` at the latest.
    pub fn within(&self, time: Duration) -> Self {
        let deadline = Instant::now().checked_add(time);
        if time < self.remaining() { Self { deadline, ..*self } } else { *self }
    }

    /// The same watch, but for no solution that costs more than `cost`.
    pub fn up_to(&self, cost: u64) -> Self {
        Self { most_cost: cost.min(self.most_cost), ..*self }
    }

    /// Long loops call this about once a millisecond.
    pub fn check(&self) -> Result<(), Halt> {
        self.check_limits()?;
        self.errand.inspect(|errand| errand.run_if_due());
        Ok(())
    }

    fn check_limits(&self) -> Result<(), Halt> {
        if self.control.is_cancelled() || self.is_over.is_some_and(|flag| flag.load(Relaxed)) {
            Err(Halt::Cancelled)
        } else if self.remaining().is_zero() {
            Err(Halt::Time)
        } else {
            Ok(())
        }
    }

    pub fn elapsed(&self) -> Duration {
        self.began.elapsed()
    }

    pub fn remaining(&self) -> Duration {
        self.deadline.map_or(Duration::MAX, |end| end.saturating_duration_since(Instant::now()))
    }

    /// Takes a lock that another thread may hold for long, unless a limit is reached first.
    pub fn lock<'m, T>(&self, mutex: &'m Mutex<T>) -> Result<MutexGuard<'m, T>, Halt> {
        self.wait_for(|| match mutex.try_lock() {
            Err(TryLockError::Poisoned(poisoned)) => Some(poisoned.into_inner()),
            locked => locked.ok(),
        })
    }

    /// Waits for another thread or process, until `attempt` succeeds or a limit is reached.
    pub fn wait_for<T>(&self, mut attempt: impl FnMut() -> Option<T>) -> Result<T, Halt> {
        let mut pause = Duration::from_micros(50);
        loop {
            if let Some(result) = attempt() {
                return Ok(result);
            }
            // A thread that waits may have lent its place to another, so it runs no errand.
            self.check_limits()?;
            std::thread::sleep(pause);
            pause = (pause * 5 / 4).min(Duration::from_millis(5));
        }
    }
}
