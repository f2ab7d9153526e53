//! Search from both ends, for any puzzle.
//!
//! A closed set grows from each end until the two meet (`meeting`), and the solutions are read out of
//! them (`solutions`). The closed set at the end that inputs share is retained (`retained`), and grows as
//! they pay for it (`table`). Once it is complete, an answer is a walk through it.

mod meeting;
mod path_dag;
mod problem;
pub(super) mod reordering;
mod run;
mod saved;
mod search_cache;
mod shared;
mod solutions;
#[cfg(test)]
mod tests;

use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use problem::SearchProblem;
use search_cache::SearchCache;

use super::{Query, Run};
use crate::bfs::ClosedSet;
use crate::error::Result;
use crate::options::Context;
use crate::puzzle::{Goal, Piece, Puzzle, State};
use crate::resources::{Deadline, Halt};
use crate::runtime::lock;
use crate::space::{Orbits, Way};
use crate::table::CachedTable;

/// Parities and twist sums commonly leave this many arrangements for each that can be reached.
const ARRANGEMENTS_FOR_A_STATE: f64 = 12.0;
/// The work spent on a table that looks too large, in case the moves reach little of it.
const TRIAL_WORK: u64 = 1 << 25;
/// How long to wait for another process that builds the same table, as it may be suspended.
const PATIENCE: Duration = Duration::from_secs(30);

/// Shared by all the threads of a solver. Making one costs nothing.
#[derive(Debug)]
pub(crate) struct Bidirectional {
    puzzle: Puzzle,
    context: Arc<Context>,
    orbits: OnceLock<Orbits>,
    retained: SearchCache,
    /// The latest input, and the way in which its shared closed set grew.
    latest: Mutex<Option<(State, Goal, Way)>>,
}

impl Bidirectional {
    pub fn new(puzzle: &Puzzle, context: &Arc<Context>) -> Self {
        Self {
            puzzle: puzzle.clone(),
            context: context.clone(),
            orbits: OnceLock::new(),
            retained: SearchCache::default(),
            latest: Mutex::default(),
        }
    }

    pub fn start<'a>(&'a self, query: Query<'a>) -> Box<dyn Run + 'a> {
        Box::new(run::BidirectionalRun::new(self, query, None))
    }

    /// Drops what is retained, to make room for another engine.
    pub fn release(&self) {
        self.retained.clear();
    }

    /// Builds and saves the complete table for `goal`, if it fits.
    pub fn build_tables(&self, goal: &Goal, deadline: Deadline<'_>) -> Result<Vec<CachedTable>> {
        let context = &*self.context;
        let problem = self.problem(&self.typical_start(goal), goal, Way::Backward);
        let key = saved::key(&problem);
        let claim = context.store.claim_within(&key, PATIENCE, deadline)?;
        let closed_set = match self.complete_table(&problem, deadline) {
            Ok(None) | Err(Halt::Memory) => {
                self.retained.clear();
                return Ok(Vec::new());
            }
            Ok(Some(closed_set)) => closed_set,
            Err(halt) => return Err(halt.into()),
        };
        if context.store.size(&key).is_none() {
            let words = closed_set.to_words(&context.budget)?;
            context.store.save(&claim, &saved::description(&closed_set, &problem), &words)?;
        }
        Ok(context.store.entry(&key).into_iter().collect())
    }

    fn complete_table(
        &self,
        problem: &SearchProblem<'_>,
        deadline: Deadline<'_>,
    ) -> Result<Option<Arc<ClosedSet>>, Halt> {
        let context = &*self.context;
        let table = self.retained.table(problem, &context.budget, deadline)?;
        match saved::load(&saved::key(problem), table.space(problem), context, deadline)? {
            Some(closed_set) => drop(table.offer(&Arc::new(closed_set))),
            None => {
                // Each state takes its words and a slot or two, and saving takes as much again.
                let bytes_each = 2.0 * (size_of_val(&*problem.start) + 6) as f64;
                let states = problem.most_states() / ARRANGEMENTS_FOR_A_STATE;
                let may_fit = states * bytes_each <= context.budget.limit() as f64;
                let trial = TRIAL_WORK / problem.start.len() as u64;
                table.grow(if may_fit { u64::MAX } else { trial }, problem, context, deadline)?;
            }
        }
        Ok(table.closed_set().filter(|closed_set| closed_set.is_complete()))
    }

    /// A state with the same pieces in each orbit as those that can reach `goal`.
    fn typical_start(&self, goal: &Goal) -> State {
        let upright = |label| Piece { label, orientation: 0 };
        let full = goal.patterns.iter().filter(|_| goal.wildcards == 0).find_map(|pattern| {
            pattern.iter().map(|want| want.label().map(upright)).collect::<Option<_>>()
        });
        full.map_or_else(|| self.puzzle.solved().clone(), State::new)
    }

    fn problem(&self, start: &State, goal: &Goal, shared: Way) -> SearchProblem<'_> {
        let orbits = self.orbits.get_or_init(|| Orbits::of(&self.puzzle));
        SearchProblem::new(&self.puzzle, orbits, start, goal, shared)
    }

    /// Inputs share their goal, unless they have been seen to share their start instead.
    fn shared_way(&self, Query { start, goal, .. }: Query<'_>) -> Way {
        let puzzle = &self.puzzle;
        let distinct = puzzle.pieces().labels.len() == puzzle.cells();
        if distinct && puzzle.capabilities().is_group {
            // Renaming the pieces turns any target into the same one.
            return Way::Backward;
        }
        let mut latest = lock(&self.latest);
        let way = match &*latest {
            Some((same, other, way)) if same == start && other == goal => return *way,
            Some((same, ..)) if same == start => Way::Forward,
            _ => Way::Backward,
        };
        *latest = Some((start.clone(), goal.clone(), way));
        way
    }
}
