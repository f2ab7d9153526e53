//! What the engines know of a state before they search.

use super::plan::FIRST_STEPS;
use super::{Engines, Solver};
use crate::analysis::Verdict;
use crate::error::Result;
use crate::puzzle::{Goal, State, States};
use crate::resources::{Deadline, Halt, Work};
use crate::search::{Finding, Query, Step};

/// The states that a thread takes at a time.
const PART: usize = 256;

impl Solver {
    /// For each state, a cost that no solution is below; `None` if the moves show that it has no solution.
    /// Nothing is searched: these are the heuristics with which a search would begin, so they are 0 only
    /// at the goal. On a puzzle of permutations, the tables that this solver has earned raise them.
    /// [`Options::time`](crate::Options::time) is for all the states.
    ///
    /// ```
    /// use permutant::{Options, Puzzle, Solver, States};
    ///
    /// let puzzle = Puzzle::builtin("slide:3x3")?;
    /// let boards = ["4 1 3/0 2 6/7 5 8", "1 2 3/4 5 6/8 7 0"].map(|text| puzzle.parse_state(text).unwrap());
    /// let solver = Solver::new(&puzzle, Options::default());
    /// assert_eq!(solver.lower_bounds(&States::of(&puzzle, &boards)?, puzzle.goal())?, [Some(5), None]);
    /// # Ok::<(), permutant::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the states or `goal` belong to another puzzle, or a limit is reached.
    pub fn lower_bounds(&self, states: &States, goal: &Goal) -> Result<Vec<Option<u64>>> {
        let Engines { puzzle, context, facing, .. } = &*self.engines;
        puzzle.check_goal(goal)?;
        if !self.is_for(&states.puzzle) {
            states.iter().try_for_each(|state| puzzle.check_state(&state))?;
        }
        let (deadline, _busy) = (self.options.clock(), context.threads.occupy());
        self.engines.make_room_for_lists()?;
        let mut bounds = vec![None; states.len()];
        let parts = states.pieces.chunks(PART * puzzle.cells()).zip(bounds.chunks_mut(PART));
        context.threads.for_each(parts, |(pieces, bounds)| {
            for (pieces, bound) in pieces.chunks_exact(puzzle.cells()).zip(bounds) {
                let start = &State::new(pieces.to_vec());
                *bound = self.engines.lower_bound(
                    start,
                    &facing.narrow(puzzle, start, goal),
                    deadline,
                )?;
            }
            Ok::<(), Halt>(())
        })?;
        Ok(bounds)
    }
}

impl Engines {
    fn lower_bound(
        &self,
        start: &State,
        goal: &Goal,
        deadline: Deadline<'_>,
    ) -> Result<Option<u64>, Halt> {
        deadline.check()?;
        if goal.accepts(start) {
            return Ok(Some(0));
        }
        // An engine that may not search beyond a cost of 0 stops once it has its first bound.
        let work = Work::default();
        let query = Query::new(start, goal, deadline.metered(&work).up_to(0));
        if let Ok(Verdict::Unsolvable(_)) = self.verdict(query, FIRST_STEPS) {
            return Ok(None);
        }
        let runs = if !self.puzzle.capabilities().is_cellwise {
            [Some(self.astar.start(query)), None]
        } else if let Ok((sliding, aim)) = self.sliding(goal) {
            [Some(sliding.start(aim, query)), None]
        } else {
            [self.general.start(query).ok(), self.permutation.start(query).ok()]
        };
        let mut bound = self.puzzle.least_cost().max(1);
        for mut run in runs.into_iter().flatten() {
            match run.step(query.deadline, 0) {
                Ok(Step::Done(Finding::Unsolvable(_))) => return Ok(None),
                Err(halt @ (Halt::Time | Halt::Cancelled)) => return Err(halt),
                _ => bound = bound.max(run.lower_bound()),
            }
        }
        Ok(Some(bound))
    }
}
