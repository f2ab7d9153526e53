//! The engines that find cheapest solutions, and what they are asked and answer.

mod bidirectional;
mod complete;
mod fast;
mod found;
mod informed;
pub(crate) mod ledger;
mod normal_form;
mod round;
mod salvage;
mod shorten;
mod slack;
mod sliding;

pub(crate) use bidirectional::Bidirectional;
pub(crate) use complete::{Complete, Fallback};
pub(crate) use fast::{Best, Fast};
pub(crate) use informed::{Attempt, Informed};
pub(crate) use salvage::Salvage;
pub(crate) use shorten::{Pass, Stretch, cancel, target_of};
pub(crate) use slack::Slack;
pub(crate) use sliding::Sliding;

use ledger::{Clerk, Ledger};

use crate::puzzle::{Goal, Move, State};
use crate::resources::{Halt, Watch};

/// One input. Its start and goal are checked, and the start does not meet the goal.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Query<'a> {
    pub start: &'a State,
    pub goal: &'a Goal,
    /// How many more inputs are known to be waiting. They would share the cost of a table.
    pub waiting: usize,
    pub watch: Watch<'a>,
    pub ledger: Option<Ledger<'a>>,
    /// Only where all the solutions of this very start and goal are wanted.
    pub salvage: Option<&'a Salvage<'a>>,
}

impl<'a> Query<'a> {
    /// An input that no other waits behind.
    pub fn new(start: &'a State, goal: &'a Goal, watch: Watch<'a>) -> Self {
        Self { start, goal, waiting: 0, watch, ledger: None, salvage: None }
    }

    /// Called before an engine starts to list solutions.
    fn make_way(&self) -> Result<(), Halt> {
        self.salvage.map_or(Ok(()), Salvage::make_way)
    }

    /// The finding of an engine that has listed `solutions`, and then `ended` so.
    fn listed(&self, solutions: Vec<Vec<Move>>, ended: Result<(), Halt>) -> Result<Finding, Halt> {
        let Err(halt) = ended else { return Ok(Finding::Solved(solutions)) };
        if let Some(salvage) = self.salvage {
            salvage.keep(solutions, halt);
        }
        Err(halt)
    }

    /// Who keeps the ledger of this very start and goal, if anyone does.
    pub fn clerk(&self) -> Option<&'a dyn Clerk> {
        let is_own = |ledger: &Ledger<'_>| ledger.start == self.start && ledger.goal == self.goal;
        self.ledger.filter(is_own).map(|ledger| ledger.clerk)
    }
}

/// What an engine has proved.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Finding {
    /// The cheapest solutions that were wanted: at least one, in move order.
    Solved(Vec<Vec<Move>>),
    /// Why there is no solution, as a clause in lower case.
    Unsolvable(String),
    /// No solution costs less than `lower_bound`.
    Halted { halt: Halt, lower_bound: u64 },
}

impl Finding {
    /// Adds what another engine has proved: that no solution costs less than `floor`.
    pub fn at_least(self, floor: u64) -> Self {
        match self {
            Self::Halted { halt, lower_bound } => {
                Self::Halted { halt, lower_bound: lower_bound.max(floor) }
            }
            finding => finding,
        }
    }
}
