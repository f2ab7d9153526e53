//! The public face of the engines: one input, or a batch.

mod batch;
mod engines;
mod facing;
mod hurry;
mod outcome;
mod outlook;
mod race;
mod roster;
mod shortening;
mod sideline;
#[cfg(test)]
mod tests;

use std::sync::Arc;

pub use batch::{Answers, Feeder};
pub(crate) use engines::Engines;
#[cfg(test)]
pub(crate) use facing::Facing;
pub use outcome::{Outcome, Status};

use crate::analysis::{Structure, Verdict};
use crate::error::Result;
use crate::options::Options;
use crate::puzzle::{Goal, Move, Puzzle, State};
use crate::resources::Watch;
use crate::search::Query;
use crate::table::CachedTable;

/// Finds cheapest solutions of one puzzle. It keeps its tables between inputs, and builds larger
/// ones when they would pay, so keep it for as long as there are inputs. Clones share the tables,
/// and may be used from many threads.
#[derive(Clone, Debug)]
pub struct Solver(Arc<Engines>);

impl Solver {
    /// A solver for `puzzle`. Nothing costly is done until an input needs it.
    pub fn new(puzzle: &Puzzle, options: Options) -> Self {
        Self(Arc::new(Engines::new(puzzle, options)))
    }

    /// The cheapest way from `start` to `goal`, or the proof that there is none. With
    /// [`Options::fast`], or after a limit, the cheapest way that was found.
    ///
    /// # Errors
    /// If `start` or `goal` belongs to another puzzle. Reaching a limit is no error.
    pub fn solve(&self, start: &State, goal: &Goal) -> Result<Outcome> {
        self.solve_among(start, goal, 0)
    }

    /// A solution that costs no more than `moves`, which must lead from `start` to `goal`. It is
    /// improved for [`Options::time`], or else a second, unless it is proved cheapest before.
    /// [`Options::max_depth`] has no effect.
    ///
    /// ```
    /// use permutant::{Options, Puzzle, Solver};
    ///
    /// let cube = Puzzle::builtin("cube:3")?;
    /// let start = cube.parse_state("moves:F R2")?;
    /// let moves = cube.parse_moves("R L R L' U U' F'")?;
    /// let outcome = Solver::new(&cube, Options::default()).shorten(&start, cube.goal(), &moves)?;
    /// assert_eq!(cube.format_moves(outcome.moves().unwrap()), "R2 F'");
    /// # Ok::<(), permutant::Error>(())
    /// ```
    ///
    /// # Errors
    /// If `moves` are no solution, or include one that is not among [`Puzzle::search_moves`]; or if
    /// `start` or `goal` belongs to another puzzle.
    pub fn shorten(&self, start: &State, goal: &Goal, moves: &[Move]) -> Result<Outcome> {
        let Engines { puzzle, context, .. } = &*self.0;
        puzzle.check_state(start)?;
        puzzle.check_goal(goal)?;
        let _shift = context.threads.start_shift();
        let watch = Watch::new(&context.options.control, context.options.time);
        shortening::check(puzzle, start, goal, moves)?;
        let goal = &self.0.facing.narrow(puzzle, start, goal);
        shortening::answer(&self.0, Query { start, goal, waiting: 0, watch }, moves)
    }

    /// Whether `goal` can be reached from `start`; `None` if only a search would tell, or a limit
    /// came first.
    ///
    /// # Errors
    /// If `start` or `goal` belongs to another puzzle.
    pub fn solvable(&self, start: &State, goal: &Goal) -> Result<Option<bool>> {
        self.0.puzzle.check_state(start)?;
        self.0.puzzle.check_goal(goal)?;
        let goal = &self.0.facing.narrow(&self.0.puzzle, start, goal);
        let query = Query { start, goal, waiting: 0, watch: self.0.context.watch() };
        Ok(match self.0.verdict(query, Structure::MOST_STEPS) {
            Ok(Verdict::Solvable) => Some(true),
            Ok(Verdict::Unsolvable(_)) => Some(false),
            Ok(Verdict::Unknown) | Err(_) => None,
        })
    }

    /// Builds and caches the tables that endless hard inputs with this goal would earn, and lists
    /// them. There are none if no table would help within the memory allowed. With
    /// [`Options::fast`], they are the tables of the methods that find short solutions.
    ///
    /// # Errors
    /// If a limit is reached, or a table cannot be saved.
    pub fn build_tables(&self, goal: &Goal) -> Result<Vec<CachedTable>> {
        let Engines { puzzle, context, .. } = &*self.0;
        puzzle.check_goal(goal)?;
        let _shift = context.threads.start_shift();
        self.0.build_tables(&self.0.facing.narrow(puzzle, puzzle.solved(), goal))
    }

    fn solve_among(&self, start: &State, goal: &Goal, waiting: usize) -> Result<Outcome> {
        let Engines { puzzle, context, .. } = &*self.0;
        puzzle.check_state(start)?;
        puzzle.check_goal(goal)?;
        let _shift = context.threads.start_shift();
        let goal = &self.0.facing.narrow(puzzle, start, goal);
        let query = Query { start, goal, waiting, watch: context.watch() };
        let answer = if context.options.fast { hurry::answer } else { sideline::answer };
        answer(&self.0, query)
    }
}
