//! Work that is given up after a number of steps. Steps, unlike seconds, are the same everywhere.

use super::{Budget, Deadline, Halt};

const STEPS_BETWEEN_CHECKS: u64 = 1 << 16;

/// Why such work was given up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stop {
    /// The steps ran out.
    Spent,
    Halted(Halt),
}

impl From<Halt> for Stop {
    fn from(halt: Halt) -> Self {
        Self::Halted(halt)
    }
}

/// An allowance of steps, each about a nanosecond, within the caller's limits.
#[derive(Clone, Debug)]
pub(crate) struct Quota<'a> {
    pub budget: &'a Budget,
    pub deadline: Deadline<'a>,
    left: u64,
    unchecked: u64,
}

impl<'a> Quota<'a> {
    pub fn new(steps: u64, budget: &'a Budget, deadline: Deadline<'a>) -> Self {
        Self { budget, deadline, left: steps, unchecked: 0 }
    }

    pub fn left(&self) -> u64 {
        self.left
    }

    /// A separate allowance under the same limits.
    pub fn with_steps(&self, steps: u64) -> Self {
        Self::new(steps, self.budget, self.deadline)
    }

    pub fn spend(&mut self, steps: usize) -> Result<(), Stop> {
        self.left = self.left.checked_sub(steps as u64).ok_or(Stop::Spent)?;
        self.unchecked += steps as u64;
        if self.unchecked >= STEPS_BETWEEN_CHECKS {
            self.deadline.count(0, std::mem::take(&mut self.unchecked));
            self.deadline.check()?;
        }
        Ok(())
    }
}

impl Drop for Quota<'_> {
    fn drop(&mut self) {
        self.deadline.count(0, self.unchecked);
    }
}
