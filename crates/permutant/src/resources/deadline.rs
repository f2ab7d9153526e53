//! Why work stops early, and the check that long loops make.

use std::fmt;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, MutexGuard, TryLockError};
use std::time::Duration;

use super::{Control, Stats, Work, steps_in};
use crate::error::{Error, ErrorKind};
use crate::runtime::{Instant, lock, sleep};

/// What a check counts as, so that every loop which makes checks uses up its steps.
const CHECK_STEPS: u64 = 200;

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
    /// The [work allowed](crate::Options::effort) was done.
    Effort,
    /// A stage cannot be solved from where the one before ended, though it might from elsewhere.
    Stage,
}

impl fmt::Display for Halt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Time => "the time limit was reached",
            Self::Memory => "the memory limit was reached",
            Self::Depth => "the depth limit was reached",
            Self::Cancelled => "the search was interrupted",
            Self::Effort => "the effort limit was reached",
            Self::Stage => "it cannot be solved from where the stage before ended",
        })
    }
}

impl From<Halt> for Error {
    fn from(halt: Halt) -> Self {
        Self::new(ErrorKind::Limit, halt.to_string())
    }
}

/// Holds work up at each of its checks, for as long as it is not wanted.
pub(crate) trait Gate: Sync + fmt::Debug {
    fn pass(&self);
}

/// The limits of one piece of work, and where it reports to.
///
/// Its time is that of the clock, or once it is [`counted`](Self::counted), the steps of its work.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Deadline<'a> {
    pub control: &'a Control,
    /// The greatest cost that a solution is searched to.
    pub most_cost: u64,
    began: Instant,
    end: Option<Instant>,
    work: Option<&'a Work>,
    /// The steps of `work` at which counted time is up.
    last_step: Option<u64>,
    is_quiet: bool,
    gate: Option<&'a dyn Gate>,
    /// Cancels this work alone.
    is_over: Option<&'a AtomicBool>,
}

impl<'a> Deadline<'a> {
    /// Starts the clock.
    pub fn new(control: &'a Control, time: Option<Duration>) -> Self {
        let began = Instant::now();
        let end = time.and_then(|time| began.checked_add(time));
        let (work, last_step, is_quiet, gate, is_over) = Default::default();
        Self { control, most_cost: u64::MAX, began, end, work, last_step, is_quiet, gate, is_over }
    }

    /// The same deadline, which counts its steps in `work` unless it counts them somewhere already.
    pub fn metered(&self, work: &'a Work) -> Self {
        Self { work: self.work.or(Some(work)), ..*self }
    }

    /// The same deadline, but out of time after `steps` more, and with all its times in steps.
    pub fn counted(&self, steps: u64) -> Self {
        let last_step = self.steps().saturating_add(steps.min(self.steps_left()));
        Self { last_step: Some(last_step), ..*self }
    }

    pub fn is_counted(&self) -> bool {
        self.last_step.is_some()
    }

    /// The same deadline, for one of very many searches, whose decisions are not explained.
    pub fn quiet(&self) -> Self {
        Self { is_quiet: true, ..*self }
    }

    pub fn behind(&self, gate: &'a dyn Gate) -> Self {
        Self { gate: Some(gate), ..*self }
    }

    /// The same deadline, but cancelled once `is_over` is set.
    pub fn until(&self, is_over: &'a AtomicBool) -> Self {
        Self { is_over: Some(is_over), ..*self }
    }

    /// The same deadline, but out of time after `time` at the latest.
    pub fn within(&self, time: Duration) -> Self {
        match self.is_counted() {
            true => self.counted(steps_in(time)),
            false if time >= self.remaining() => *self,
            false => Self { end: Instant::now().checked_add(time), ..*self },
        }
    }

    /// The same deadline, but with at least `time` left by the clock.
    pub fn at_least(&self, time: Duration) -> Self {
        let is_short = self.clock_left().is_some_and(|left| left < time);
        Self { end: if is_short { Instant::now().checked_add(time) } else { self.end }, ..*self }
    }

    /// The same deadline, but for no solution that costs more than `cost`.
    pub fn up_to(&self, cost: u64) -> Self {
        Self { most_cost: cost.min(self.most_cost), ..*self }
    }

    /// Counts work that has been done.
    pub fn count(&self, nodes: u64, steps: u64) {
        if let Some(work) = self.work {
            work.nodes.fetch_add(nodes, Relaxed);
            work.steps.fetch_add(steps, Relaxed);
        }
    }

    pub fn steps(&self) -> u64 {
        self.work.map_or(0, Work::steps)
    }

    pub fn steps_left(&self) -> u64 {
        self.last_step.map_or(u64::MAX, |last| last.saturating_sub(self.steps()))
    }

    /// The steps that so many threads could take in the time that is left.
    pub fn capacity(&self, threads: impl FnOnce() -> usize) -> u64 {
        let by_clock = |time| steps_in(time).saturating_mul(threads() as u64);
        self.clock_left().map_or(u64::MAX, by_clock).min(self.steps_left())
    }

    /// Long loops call this about once a millisecond.
    pub fn check(&self) -> Result<(), Halt> {
        self.count(0, CHECK_STEPS);
        self.check_limits()?;
        self.gate.inspect(|gate| gate.pass());
        Ok(())
    }

    fn check_limits(&self) -> Result<(), Halt> {
        // A host reports progress, and cancels, only when it is asked the time.
        if crate::runtime::IS_BARE && self.end.is_none() {
            Instant::now();
        }
        if self.control.is_cancelled() || self.is_over.is_some_and(|flag| flag.load(Relaxed)) {
            Err(Halt::Cancelled)
        } else if self.remaining().is_zero() {
            Err(Halt::Time)
        } else {
            Ok(())
        }
    }

    pub fn elapsed(&self) -> Duration {
        if self.is_counted() { Duration::from_nanos(self.steps()) } else { self.began.elapsed() }
    }

    fn clock_left(&self) -> Option<Duration> {
        self.end.map(|end| end.since(Instant::now()))
    }

    /// `None` if it has no end.
    pub fn time_left(&self) -> Option<Duration> {
        let counted = self.last_step.map(|_| Duration::from_nanos(self.steps_left()));
        counted.into_iter().chain(self.clock_left()).min()
    }

    pub fn remaining(&self) -> Duration {
        self.time_left().unwrap_or(Duration::MAX)
    }

    /// Tells of a decision and its reason, if that was asked for.
    pub fn explain(&self, line: impl FnOnce() -> String) {
        if let Some((label, _)) =
            self.work.and_then(|work| work.log.as_ref().filter(|_| !self.is_quiet))
        {
            self.control.explain(format!("{label}{}", line()));
        }
    }

    /// Changes the stats, if they were asked for.
    pub fn note(&self, change: impl FnOnce(&mut Stats)) {
        if let Some((_, stats)) = self.work.and_then(|work| work.log.as_ref()) {
            change(&mut lock(stats));
        }
    }

    pub fn note_engine(&self, name: &str) {
        self.note(|stats| stats.engine = name.into());
    }

    pub fn note_table(&self, description: impl FnOnce() -> String) {
        self.note(|Stats { tables, .. }| {
            let new = Some(description()).filter(|new| !tables.contains(new));
            tables.extend(new);
        });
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
            // Waiting is no work, and how often it looks depends on the clock.
            self.check_limits()?;
            sleep(pause);
            pause = (pause * 5 / 4).min(Duration::from_millis(5));
        }
    }
}
