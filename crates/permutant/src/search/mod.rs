//! The engines that find cheapest solutions, and what they are asked and answer.

mod astar;
mod bidirectional;
mod ida;
mod linear;
mod lookup;
mod normal_form;
mod policy;
mod salvage;
mod shorten;
mod slack;
mod suboptimal;
pub(crate) mod subtree_log;

pub(crate) use astar::AStar;
pub(crate) use bidirectional::Bidirectional;
pub(crate) use ida::{General, Permutation, Sliding, SlidingGoal};
pub(crate) use linear::Linear;
pub(crate) use lookup::{Distances, Lookup, Nearest, Purchase};
pub(crate) use salvage::{Salvage, bytes_of};
pub(crate) use shorten::{Pass, Stretch, cancel, target_of};
pub(crate) use slack::{Lister, Oracle, Slack};
pub(crate) use suboptimal::{Best, Suboptimal};

use subtree_log::{ProgressStore, SubtreeLog};

use crate::options::Engine;
use crate::puzzle::{Goal, Move, State};
use crate::resources::{Deadline, Halt};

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
    pub deadline: Deadline<'a>,
    pub subtree_log: Option<SubtreeLog<'a>>,
    /// Only where all the solutions of this very start and goal are wanted.
    pub salvage: Option<&'a Salvage<'a>>,
}

impl<'a> Query<'a> {
    /// An input that no other waits behind.
    pub fn new(start: &'a State, goal: &'a Goal, deadline: Deadline<'a>) -> Self {
        let (waiting, batch_ends, engine, subtree_log, salvage) = Default::default();
        Self { start, goal, waiting, batch_ends, engine, deadline, subtree_log, salvage }
    }

    /// Called before an engine starts to list solutions.
    fn make_way(&self) -> Result<(), Halt> {
        self.salvage.map_or(Ok(()), Salvage::make_way)
    }

    /// Called with each solution of a list, once all those before it are known. A list that starts anew
    /// may repeat them.
    fn found(&self, moves: &[Move]) {
        self.salvage.inspect(|salvage| (salvage.listener)(moves));
    }

    /// The finding of an engine that has listed `solutions`, and then `ended` so.
    fn listed(&self, solutions: Vec<Vec<Move>>, ended: Result<(), Halt>) -> Result<Finding, Halt> {
        let Err(halt) = ended else { return Ok(Finding::Solved(solutions)) };
        if let Some(salvage) = self.salvage {
            salvage.keep(solutions, halt);
        }
        Err(halt)
    }

    /// Who keeps the subtree log of this very start and goal, if anyone does.
    pub fn progress_store(&self) -> Option<&'a dyn ProgressStore> {
        let is_own = |subtree_log: &SubtreeLog<'_>| {
            subtree_log.start == self.start && subtree_log.goal == self.goal
        };
        self.subtree_log.filter(is_own).map(|subtree_log| subtree_log.progress_store)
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
    fn step(&mut self, deadline: Deadline<'_>, quota: u64) -> Result<Step, Halt>;

    /// No solution costs less.
    fn lower_bound(&self) -> u64 {
        0
    }

    /// About the steps that it needs to make any progress.
    fn forecast(&self) -> u64 {
        0
    }

    /// The steps that all runs, which have `spent` so many, must spend before it is worth a step.
    fn due(&self, _spent: u64, _deadline: Deadline<'_>) -> u64 {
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
fn run_alone(run: &mut dyn Run, deadline: Deadline<'_>, quota: u64) -> Option<Finding> {
    let work = crate::resources::Work::default();
    let deadline = deadline.metered(&work);
    let finding = loop {
        match run.step(deadline, quota) {
            Ok(Step::Paused) => {}
            Ok(Step::Done(finding)) => break Some(finding),
            Ok(Step::Declined(_)) => break None,
            Err(halt) => break Some(Finding::Halted { halt, lower_bound: run.lower_bound() }),
        }
    };
    run.finish(deadline.steps());
    finding
}
