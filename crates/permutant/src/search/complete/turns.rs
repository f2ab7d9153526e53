//! One input's turns with the other search.

use std::time::{Duration, Instant};

use super::Fallback;
use crate::resources::Halt;
use crate::search::{Finding, Query};

pub(super) struct Turns<'a> {
    query: Query<'a>,
    other: Fallback<'a>,
    pub own: Duration,
    pub floor: u64,
    /// Set once no further turn can find more.
    pub last: Option<Finding>,
}

impl<'a> Turns<'a> {
    pub fn new(query: Query<'a>, other: Fallback<'a>) -> Self {
        Self { query, other, own: Duration::ZERO, floor: 0, last: None }
    }

    /// Searches for at most `time`. Says whether a table could add nothing, and how long it took.
    pub fn take(&mut self, time: Option<Duration>) -> (bool, Duration) {
        let (query, began) = (self.query, Instant::now());
        let watch = time.map_or(query.watch, |time| query.watch.within(time));
        let is_over = match (self.other.solve)(Query { watch, ..query }).at_least(self.floor) {
            Finding::Halted { halt: Halt::Time, lower_bound }
                if time.is_some() && query.watch.check().is_ok() =>
            {
                self.floor = lower_bound;
                false
            }
            Finding::Halted { halt: Halt::Memory, lower_bound } => {
                self.floor = lower_bound;
                self.last = Some(Finding::Halted { halt: Halt::Memory, lower_bound });
                false
            }
            finding => {
                self.last = Some(finding);
                true
            }
        };
        let time = began.elapsed();
        self.own += time;
        (is_over, time)
    }

    /// What the other search finds, with all the time that is left.
    pub fn finish(&mut self) -> Finding {
        self.last.take().unwrap_or_else(|| (self.other.solve)(self.query).at_least(self.floor))
    }
}
