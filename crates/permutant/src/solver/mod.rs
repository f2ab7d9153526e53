//! Picks the engine for each input, by the structure of the puzzle and the goal.

mod batch;
mod outcome;

use std::sync::Arc;

pub use batch::{Answers, Feeder};
pub use outcome::{Outcome, Status};

use crate::error::Result;
use crate::options::{Context, Options};
use crate::puzzle::{Goal, Puzzle, State};
use crate::search::{Bidirectional, Finding, Query};
use crate::table::CachedTable;

/// Finds cheapest solutions of one puzzle. It keeps its tables between inputs, and builds larger
/// ones when they would pay, so keep it for as long as there are inputs. Clones share the tables,
/// and may be used from many threads.
#[derive(Clone, Debug)]
pub struct Solver(Arc<Engines>);

#[derive(Debug)]
struct Engines {
    puzzle: Puzzle,
    context: Arc<Context>,
    bidirectional: Bidirectional,
}

impl Solver {
    /// A solver for `puzzle`. Nothing costly is done until an input needs it.
    pub fn new(puzzle: &Puzzle, options: Options) -> Self {
        let context = Arc::new(Context::new(options));
        let bidirectional = Bidirectional::new(puzzle, &context);
        Self(Arc::new(Engines { puzzle: puzzle.clone(), context, bidirectional }))
    }

    /// The cheapest way from `start` to `goal`, or the proof that there is none.
    ///
    /// # Errors
    /// If `start` or `goal` belongs to another puzzle. Reaching a limit is no error.
    pub fn solve(&self, start: &State, goal: &Goal) -> Result<Outcome> {
        self.solve_among(start, goal, 0)
    }

    /// Whether `goal` can be reached from `start`; `None` if only a search would tell.
    ///
    /// # Errors
    /// If `start` or `goal` belongs to another puzzle.
    pub fn solvable(&self, start: &State, goal: &Goal) -> Result<Option<bool>> {
        self.0.puzzle.check_state(start)?;
        self.0.puzzle.check_goal(goal)?;
        Ok(goal.accepts(start).then_some(true))
    }

    /// Builds and caches the tables that endless hard inputs with this goal would earn, and lists
    /// them. There are none if no table would help within the memory allowed.
    ///
    /// # Errors
    /// If a limit is reached, or a table cannot be saved.
    pub fn build_tables(&self, goal: &Goal) -> Result<Vec<CachedTable>> {
        let Engines { puzzle, context, bidirectional } = &*self.0;
        puzzle.check_goal(goal)?;
        let _shift = context.threads.start_shift();
        bidirectional.build_tables(goal, context.watch())
    }

    fn solve_among(&self, start: &State, goal: &Goal, waiting: usize) -> Result<Outcome> {
        let Engines { puzzle, context, bidirectional } = &*self.0;
        puzzle.check_state(start)?;
        puzzle.check_goal(goal)?;
        let _shift = context.threads.start_shift();
        let query = Query { start, goal, waiting, watch: context.watch() };
        let finding = match goal.accepts(start) {
            true => Finding::Solved(vec![Vec::new()]),
            false => bidirectional.solve(query),
        };
        Outcome::checked(finding, puzzle, query)
    }
}
