//! The work done for one input. It is counted in steps, each about a nanosecond of one core, so that
//! what is decided by it is the same in every run and on every machine.

use std::sync::Mutex;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::runtime::lock;

pub(crate) const MILLISECOND: u64 = 1_000_000;

pub(crate) fn steps_in(time: Duration) -> u64 {
    u64::try_from(time.as_nanos()).unwrap_or(u64::MAX)
}

/// How an answer was found.
///
/// ```
/// use permutant::{Cache, Options, Puzzle, Solver};
///
/// let puzzle = Puzzle::builtin("pancake:4")?;
/// let mut options = Options::default();
/// (options.explain, options.cache) = (true, Cache::Off);
/// let start = puzzle.parse_state("2 4 1 3")?;
/// let stats = Solver::new(&puzzle, options).solve(&start, puzzle.goal())?.stats.unwrap();
/// assert_eq!(stats.engine, "bidirectional");
/// assert!(stats.nodes > 0 && stats.tables.is_empty());
/// # Ok::<(), permutant::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Stats {
    /// The [name](crate::Engine::name) of the engine that gave it; `analysis` if it took no search,
    /// and `journal` if a work folder had it.
    pub engine: String,
    /// The states that all engines generated for it, apart from those of pattern databases.
    pub nodes: u64,
    /// The time by the clock, tables included.
    pub time: Duration,
    /// The tables that were searched with, for people.
    pub tables: Vec<String>,
}

/// Shared by all the threads that work on the input.
#[derive(Debug, Default)]
pub(crate) struct Work {
    pub(super) steps: AtomicU64,
    pub(super) nodes: AtomicU64,
    /// Only where decisions are to be explained: what their lines start with, and the stats so far.
    pub(super) log: Option<(String, Mutex<Stats>)>,
}

impl Work {
    /// `number` is the input's place in its batch, from 0.
    pub fn explained(number: Option<usize>) -> Self {
        let label = number.map_or(String::new(), |number| format!("input {}: ", number + 1));
        Self { log: Some((label, Mutex::default())), ..Self::default() }
    }

    pub fn steps(&self) -> u64 {
        self.steps.load(Relaxed)
    }

    pub fn stats(&self, time: Duration) -> Option<Stats> {
        let stats = |(_, stats): &(_, Mutex<Stats>)| lock(stats).clone();
        Some(Stats { nodes: self.nodes.load(Relaxed), time, ..self.log.as_ref().map(stats)? })
    }
}
