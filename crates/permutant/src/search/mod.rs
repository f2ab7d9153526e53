//! The engines that find cheapest solutions, and what they are asked and answer.

mod bidirectional;
mod complete;
mod fast;
mod found;
mod general;
mod ida;
mod informed;
pub(crate) mod ledger;
mod normal_form;
mod policy;
mod round;
mod salvage;
mod shorten;
mod slack;
mod sliding;

pub(crate) use bidirectional::Bidirectional;
pub(crate) use complete::Complete;
pub(crate) use fast::{Best, Fast};
pub(crate) use general::General;
pub(crate) use informed::Informed;
pub(crate) use salvage::Salvage;
pub(crate) use shorten::{Pass, Stretch, cancel, target_of};
pub(crate) use slack::Slack;
pub(crate) use sliding::Sliding;

use ledger::{Clerk, Ledger};

use crate::options::Engine;
use crate::puzzle::{Goal, Move, State};
use crate::resources::{Halt, Watch};

/// One input. Its start and goal are checked, and the start does not meet the goal.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Query<'a> {
    pub start: &'a State,
    pub goal: &'a Goal,
    /// How many more inputs are known to be waiting. They would share the cost of a table.
    pub waiting: usize,
    /// Whether it is known that no more will come after those.
    pub batch_ends: bool,
    pub engine: Engine,
    pub watch: Watch<'a>,
    pub ledger: Option<Ledger<'a>>,
    /// Only where all the solutions of this very start and goal are wanted.
    pub salvage: Option<&'a Salvage<'a>>,
}

impl<'a> Query<'a> {
    /// An input that no other waits behind.
    pub fn new(start: &'a State, goal: &'a Goal, watch: Watch<'a>) -> Self {
        let (waiting, batch_ends, engine, ledger, salvage) = Default::default();
        Self { start, goal, waiting, batch_ends, engine, watch, ledger, salvage }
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

/// One engine's work on one input. It goes on from where its last step ended.
pub(crate) trait Run {
    /// Works for about `quota` steps. It is out of the search after [`Halt::Memory`], unless memory is
    /// released for it.
    fn step(&mut self, watch: Watch<'_>, quota: u64) -> Result<Step, Halt>;

    /// No solution costs less.
    fn lower_bound(&self) -> u64 {
        0
    }

    /// About the steps that it needs to make any progress.
    fn forecast(&self) -> u64 {
        0
    }

    /// The steps that all runs, which have `spent` so many, must spend before it is worth a step.
    fn due(&self, _spent: u64, _watch: Watch<'_>) -> u64 {
        0
    }

    /// Frees the memory that it and its engine can do without. Whether there was any.
    fn release(&mut self) -> bool {
        false
    }

    /// Called once, when all runs have `spent` so many steps and the search is over.
    fn finish(&mut self, _spent: u64) {}
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Step {
    Paused,
    Done(Finding),
    /// It can do no more for this input; why, as a clause in lower case.
    Declined(&'static str),
}

/// A run, or why the engine cannot take the input.
pub(crate) type Started<'a> = Result<Box<dyn Run + 'a>, &'static str>;

/// What `run` finds by itself, in steps of `quota`; `None` if it declines.
#[cfg(test)]
fn run_alone(run: &mut dyn Run, watch: Watch<'_>, quota: u64) -> Option<Finding> {
    let work = crate::resources::Work::default();
    let watch = watch.metered(&work);
    let finding = loop {
        match run.step(watch, quota) {
            Ok(Step::Paused) => {}
            Ok(Step::Done(finding)) => break Some(finding),
            Ok(Step::Declined(_)) => break None,
            Err(halt) => break Some(Finding::Halted { halt, lower_bound: run.lower_bound() }),
        }
    };
    run.finish(watch.steps());
    finding
}
