//! Answers from a table of every state's distance, for puzzles that fit in memory.
//!
//! Other engines go first, and their work pays for the table (`slot`). After that an answer is a
//! walk downhill (`walk`). Targets that differ only in the names of their pieces share one table.
//!
//! A long batch also buys (`purchase`) a table of whole distances, which it reads without the scheduler.

mod distances;
mod encoder;
mod memo;
mod purchase;
mod run;
mod slot;
#[cfg(test)]
mod tests;
mod walk;

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Mutex, OnceLock};

pub(crate) use distances::{Distances, Nearest};
pub(crate) use purchase::Purchase;
use slot::{Site, TableSlot};

use super::policy::Demand;
use super::{Query, Started};
use crate::analysis::{Anatomy, Skeleton, Structure, Verdict};
use crate::bfs::{Dense, shape};
use crate::error::Result;
use crate::options::{Context, Engine};
use crate::perm::ColdSort;
use crate::puzzle::{Goal, Puzzle, State, Want};
use crate::resources::{Deadline, Halt, Quota, Stop};
use crate::runtime::lock;
use crate::table::CachedTable;

/// Up to this many states, the search from both ends keeps a complete closed set at little cost.
const FEW_STATES: u64 = 200_000;
/// A group that takes longer to work out is far too large for a table.
const STEPS_FOR_STRUCTURE: u64 = 1 << 27;
/// Each pattern of a goal costs every input a verdict.
const MOST_PATTERNS: usize = 64;
const MOST_SLOTS: usize = 64;

/// Shared by all the threads of a solver. Making one costs nothing.
#[derive(Debug)]
pub(crate) struct Lookup {
    puzzle: Puzzle,
    structure: Arc<Structure>,
    context: Arc<Context>,
    has_one_cost: OnceLock<bool>,
    anatomy: OnceLock<Anatomy>,
    /// The steps of search that no slot has been credited with.
    unbooked: AtomicU64,
    /// Whether any target has been looked at, and whether a table could serve one.
    has_looked: AtomicBool,
    is_promising: AtomicBool,
    slots: Mutex<Vec<Arc<TableSlot>>>,
    latest: Mutex<Option<Arc<TableGoal>>>,
}

#[derive(Debug)]
struct TableGoal {
    state: State,
    skeleton: Skeleton,
    slot: Arc<TableSlot>,
}

impl Lookup {
    pub fn new(puzzle: &Puzzle, structure: &Arc<Structure>, context: &Arc<Context>) -> Self {
        Self {
            puzzle: puzzle.clone(),
            structure: structure.clone(),
            context: context.clone(),
            has_one_cost: OnceLock::new(),
            anatomy: OnceLock::new(),
            unbooked: 0.into(),
            has_looked: false.into(),
            is_promising: false.into(),
            slots: Mutex::default(),
            latest: Mutex::default(),
        }
    }

    pub fn start<'a>(&'a self, query: Query<'a>) -> Started<'a> {
        self.objection(query.goal).map_or(Ok(Box::new(run::LookupRun::new(self, query))), Err)
    }

    /// Builds and saves the table for `goal`. `None` if there is none that suits and fits.
    pub fn build_table(
        &self,
        goal: &Goal,
        deadline: Deadline<'_>,
    ) -> Result<Option<Vec<CachedTable>>> {
        let start = goal.only_state().unwrap_or_else(|| self.puzzle.solved().clone());
        let query = Query::new(&start, goal, deadline);
        let target = self.objection(goal).is_none().then(|| self.target(query));
        let Some(target) = target.transpose()?.flatten() else { return Ok(None) };
        let slot = &target.slot;
        while slot.table.get().is_none() {
            match self.advance(
                slot,
                Demand::of(Query::new(&target.state, goal, deadline), &self.context),
                deadline,
            ) {
                Ok(false) | Err(Halt::Memory) => return Ok(None),
                result => result?,
            };
        }
        slot.save_if_missing(&self.context, self.puzzle.name(), deadline)?;
        Ok(Some(slot.key().and_then(|key| self.context.store.entry(key)).into_iter().collect()))
    }

    fn advance(
        &self,
        slot: &TableSlot,
        demand: Demand,
        deadline: Deadline<'_>,
    ) -> Result<bool, Halt> {
        let Some(anatomy) = self.anatomy.get() else { return Ok(false) };
        slot.step(
            &Site { anatomy, context: &self.context, puzzle_name: self.puzzle.name() },
            demand,
            deadline,
        )
    }

    /// Whether there were any but that of `kept`.
    fn drop_tables(&self, kept: Option<&Arc<TableSlot>>) -> bool {
        let is_other = |slot: &Arc<TableSlot>| kept.is_none_or(|kept| !Arc::ptr_eq(kept, slot));
        lock(&self.latest).take_if(|latest| is_other(&latest.slot));
        let mut slots = lock(&self.slots);
        slots.extract_if(.., |slot| is_other(slot) && slot.key().is_some()).count() > 0
    }

    /// What can be told without the structure.
    fn objection(&self, goal: &Goal) -> Option<&'static str> {
        let is_whole = |want: &Want| matches!(want, Want::Piece(_));
        if self.puzzle.has_rules() {
            Some("it takes no rules that forbid moves, or pieces with costs")
        } else if !*self.has_one_cost.get_or_init(|| self.puzzle.common_cost().is_some()) {
            Some("it needs all moves to cost the same")
        } else if goal.wildcards > 0 || !goal.patterns.iter().flatten().all(is_whole) {
            Some("it takes no `?` or wildcards")
        } else {
            (goal.patterns.len() > MOST_PATTERNS).then_some("it takes at most 64 goals")
        }
    }

    /// The one state of `goal` that `start` may reach, if a table could serve it.
    fn target(&self, query: Query<'_>) -> Result<Option<Arc<TableGoal>>, Halt> {
        let quota = &mut Quota::new(STEPS_FOR_STRUCTURE, &self.context.budget, query.deadline);
        let few_states = if query.engine == Engine::Lookup { 0 } else { FEW_STATES };
        let found = only_target(query.start, query.goal, &self.structure, quota)
            .and_then(|state| state.map_or(Ok(None), |s| self.look_at(s, few_states, quota)));
        if let Err(Stop::Halted(halt)) = found {
            return Err(halt);
        }
        self.has_looked.store(true, Relaxed);
        Ok(found.ok().flatten())
    }

    fn look_at(
        &self,
        state: State,
        few_states: u64,
        quota: &mut Quota<'_>,
    ) -> Result<Option<Arc<TableGoal>>, Stop> {
        if let Some(latest) = lock(&self.latest).as_ref().filter(|latest| latest.state == state) {
            return Ok(Some(latest.clone()));
        }
        // The count comes first until it has once been of use, as it rules out most puzzles.
        let mut states = None;
        if self.anatomy.get().is_none() {
            states = self.count(&state, few_states, quota)?;
            if states.is_none() {
                return Ok(None);
            }
            let _ = self.anatomy.set(Anatomy::of(&self.puzzle, quota)?);
        }
        let skeleton = self.anatomy.get().and_then(|anatomy| Skeleton::of(anatomy, &state));
        let Some(skeleton) = skeleton else { return Ok(None) };
        let shape = shape(&skeleton);
        let find = |all: &[Arc<TableSlot>]| all.iter().find(|known| known.shape == shape).cloned();
        let known = find(&lock(&self.slots));
        let slot = match known {
            Some(slot) => slot,
            None => {
                if states.is_none() {
                    states = self.count(&state, few_states, quota)?;
                }
                let Some(states) = states else { return Ok(None) };
                let mut slots = lock(&self.slots);
                find(&slots).unwrap_or_else(|| {
                    if slots.len() == MOST_SLOTS {
                        slots.cold_sort_by_key(|slot| slot.policy.inputs() as u64);
                        slots.remove(0);
                    }
                    let (spent, store) = (self.unbooked.swap(0, Relaxed), &self.context.store);
                    let slot =
                        Arc::new(TableSlot::new(&skeleton, state.clone(), states, spent, store));
                    slots.push(slot.clone());
                    slot
                })
            }
        };
        self.is_promising.store(true, Relaxed);
        let target = Arc::new(TableGoal { state, skeleton, slot });
        *lock(&self.latest) = Some(target.clone());
        Ok(Some(target))
    }

    /// The states that reach `state`, if they are neither too few for a table nor too many.
    fn count(
        &self,
        state: &State,
        few_states: u64,
        quota: &mut Quota<'_>,
    ) -> Result<Option<u64>, Stop> {
        let Some(class) = self.structure.class(state, quota)? else { return Ok(None) };
        Ok(u64::try_from(class.count(quota)?).ok().filter(|&states| {
            states > few_states
                && self.context.budget.could_allow(Dense::least_bytes(states as f64) as u64)
        }))
    }
}

fn only_target(
    start: &State,
    goal: &Goal,
    structure: &Structure,
    quota: &mut Quota<'_>,
) -> Result<Option<State>, Stop> {
    if goal.patterns.len() == 1 {
        return Ok(goal.only_state());
    }
    let mut only = None;
    for pattern in &goal.patterns {
        let one = Goal::new(vec![pattern.clone()]);
        if !matches!(structure.verdict(start, &one, quota)?, Verdict::Unsolvable(_))
            && *only.get_or_insert_with(|| one.clone()) != one
        {
            return Ok(None);
        }
    }
    Ok(only.and_then(|goal| goal.only_state()))
}
