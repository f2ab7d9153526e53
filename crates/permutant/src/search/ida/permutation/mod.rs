//! Iterative-deepening A* for a puzzle too large to meet in the middle. It takes any puzzle whose
//! moves are permutations, and any goal without wildcards that its outline can list.

mod automaton;
mod descent;
mod goal_tables;
mod heuristic;
mod kernel;
mod perimeter;
mod sample_set;
mod series;
#[cfg(test)]
mod tests;
mod tiers;
mod tree;

use std::sync::{Arc, Mutex};

use super::Ida;
use crate::analysis::{Skeleton, Structure};
use crate::error::Result;
use crate::options::Context;
use crate::puzzle::{Goal, Pattern, Puzzle, State};
use crate::resources::{Deadline, Halt, Quota, Stop};
use crate::search::{Query, Started};
use crate::space::outline::Encoder;
use crate::table::CachedTable;
use goal_tables::GoalTables;
use kernel::PermutationKernel;

/// The steps that finding the puzzle's pieces may take.
const STEPS_TO_SET_UP: u64 = 1 << 27;
/// About what learning to prune its moves takes.
const STEPS_FOR_A_TARGET: u64 = 1 << 23;
/// The patterns of a goal that may each have an outline, where they cannot share one.
const MOST_TARGETS: usize = 24;

/// Shared by all the threads of a solver. Making one costs nothing.
#[derive(Debug)]
pub(crate) struct Permutation {
    puzzle: Puzzle,
    structure: Arc<Structure>,
    context: Arc<Context>,
    known: Mutex<Known>,
}

#[derive(Debug, Default)]
struct Known {
    is_too_large: bool,
    /// The latest goal, and its targets. Later goals take over those whose outlines they have.
    goal: Option<Goal>,
    aims: Vec<(Arc<Encoder>, Arc<GoalTables>)>,
}

/// Targets, each with a start as its outline has it.
type Aimed = Vec<(Arc<GoalTables>, Vec<u8>)>;

impl Permutation {
    pub fn new(puzzle: &Puzzle, structure: &Arc<Structure>, context: &Arc<Context>) -> Self {
        let (structure, context) = (structure.clone(), context.clone());
        Self { puzzle: puzzle.clone(), structure, context, known: Mutex::default() }
    }

    /// Why it cannot take the goal, as far as shows at once.
    pub fn objection(&self, goal: &Goal) -> Option<&'static str> {
        if !self.puzzle.capabilities().permutes {
            Some("it takes no slides or stacks")
        } else if !self.puzzle.capabilities().is_unguarded {
            Some("it takes no guards")
        } else if goal.wildcards > 0 {
            Some("it takes no wildcards")
        } else {
            (self.puzzle.moves().searched().nth(256)).map(|_| "it takes at most 256 moves")
        }
    }

    pub fn start<'a>(&'a self, query: Query<'a>) -> Started<'a> {
        self.objection(query.goal).map_or(Ok(()), Err)?;
        let prepare =
            move |deadline: Deadline<'_>| match self.aim(query.start, query.goal, deadline)? {
                none if none.is_empty() => {
                    Ok(Err("the puzzle or the goal is too large for its tables"))
                }
                // A subtree log may be read by a search for all solutions.
                targets if query.progress_store().is_some() => {
                    PermutationKernel::new(targets, deadline).map(Ok)
                }
                targets => {
                    PermutationKernel::new(targets, deadline)?.reduced_by_symmetry(deadline).map(Ok)
                }
            };
        Ok(Box::new(Ida::new(&self.context, query, prepare)))
    }

    /// Whether an attempt at `goal` would have nothing to set up.
    pub fn is_aimed_at(&self, goal: &Goal) -> bool {
        self.known.try_lock().is_ok_and(|known| known.goal.as_ref() == Some(goal))
    }

    /// Builds the tables that endless hard inputs would earn.
    pub fn build_tables(&self, goal: &Goal, deadline: Deadline<'_>) -> Result<Vec<CachedTable>> {
        let targets = self.aim(&self.typical_start(goal), goal, deadline)?;
        let tables = targets.iter().map(|(target, _)| target.build_tables(deadline));
        Ok(tables.collect::<Result<Vec<_>>>()?.concat())
    }

    /// What those would be, for people.
    pub fn describe(&self, goal: &Goal, deadline: Deadline<'_>) -> Result<Vec<String>, Halt> {
        let targets = self.aim(&self.typical_start(goal), goal, deadline)?;
        targets.first().map_or(Ok(Vec::new()), |(target, _)| target.describe(deadline))
    }

    fn typical_start(&self, goal: &Goal) -> State {
        goal.only_state().unwrap_or_else(|| self.puzzle.solved().clone())
    }

    /// Empty if the engine cannot take the goal.
    fn aim(&self, start: &State, goal: &Goal, deadline: Deadline<'_>) -> Result<Aimed, Halt> {
        if self.objection(goal).is_some() {
            return Ok(Vec::new());
        }
        let known = &mut *self.context.threads.resting(|| deadline.lock(&self.known))?;
        let encoded = |known: &Known| -> Option<Aimed> {
            let aims = known.aims.iter();
            aims.map(|(own, target)| Some((target.clone(), own.encode(start, &target.outline)?)))
                .collect()
        };
        if let Some(targets) = encoded(known).filter(|_| known.goal.as_ref() == Some(goal)) {
            return Ok(targets);
        }
        let steps = if known.is_too_large { 0 } else { STEPS_TO_SET_UP };
        let anatomy =
            match self.structure.anatomy(&mut Quota::new(steps, &self.context.budget, deadline)) {
                Ok(anatomy) => anatomy,
                Err(Stop::Halted(halt)) => return Err(halt),
                Err(Stop::Spent) => {
                    known.is_too_large = true;
                    return Ok(Vec::new());
                }
            };
        let outlined = |patterns: &[Pattern]| {
            // The start serves last, as the tables should not depend on it.
            let skeleton = |state: &State| {
                Skeleton::without_rules(anatomy, state).filter(|own| own.encode(start).is_some())
            };
            Encoder::new(skeleton(&self.typical_start(goal)).or_else(|| skeleton(start))?, patterns)
        };
        let apart = || {
            let patterns =
                Some(&goal.patterns).filter(|all| (2..=MOST_TARGETS).contains(&all.len()))?;
            patterns.chunks(1).map(outlined).collect()
        };
        let outlines =
            outlined(&goal.patterns).map(|one| vec![one]).or_else(apart).unwrap_or_default();
        let mut old: Vec<_> =
            std::mem::take(&mut known.aims).into_iter().map(|aim| aim.1).collect();
        old.retain(|target| outlines.iter().any(|(_, outline)| *outline == target.outline));
        known.goal = None;
        for (encoder, outline) in outlines {
            let encoder = Arc::new(encoder);
            let target = match old.iter().find(|target| target.outline == outline) {
                Some(target) => target.clone(),
                None => {
                    deadline.count(0, STEPS_FOR_A_TARGET);
                    GoalTables::new(&self.puzzle, encoder.clone(), outline, &self.context)?.into()
                }
            };
            known.aims.push((encoder, target));
            deadline.check()?;
        }
        known.goal = Some(goal.clone());
        Ok(encoded(known).unwrap_or_default())
    }
}
