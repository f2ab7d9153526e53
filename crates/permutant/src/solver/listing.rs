//! The solutions of a list, handed over while the search for the rest goes on.

use std::sync::Mutex;

use super::outcome::{Outcome, Stage, solves};
use super::{Engines, Setting, Solver, optimal};
use crate::error::Result;
use crate::options::Wanted;
use crate::puzzle::{Goal, Move, State};
use crate::runtime::lock;
use crate::search::Query;

pub(super) type Listener<'a> = &'a (dyn Fn(&[Move], &[Stage]) + Sync);

impl Solver {
    /// [`Solver::solve`], which also hands `listener` each solution and its [stages](Outcome::stages), in
    /// order and replayed. Under [`Wanted::All`], that is as soon as all before it are known.
    ///
    /// ```
    /// use permutant::{Cache, Options, Puzzle, Solver, Wanted};
    ///
    /// let (puzzle, mut options) = (Puzzle::builtin("slide:2x2")?, Options::default());
    /// (options.wanted, options.cache) = (Wanted::All, Cache::Off);
    /// let mut lines = Vec::new();
    /// let start = puzzle.parse_state("0 3/2 1")?;
    /// Solver::new(&puzzle, options).list(&start, puzzle.goal(), |moves, _| lines.push(puzzle.format_moves(moves)))?;
    /// assert_eq!(lines, ["D R U L D R", "R D L U R D"]);
    /// # Ok::<(), permutant::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for [`Solver::solve`].
    pub fn list(
        &self,
        start: &State,
        goal: &Goal,
        mut listener: impl FnMut(&[Move], &[Stage]) + Send,
    ) -> Result<Outcome> {
        self.list_to(start, goal, &mut listener)
    }

    // Apart, so that it is not compiled for each listener.
    fn list_to(
        &self,
        start: &State,
        goal: &Goal,
        listener: &mut (dyn FnMut(&[Move], &[Stage]) + Send),
    ) -> Result<Outcome> {
        let told = Mutex::new((0, listener));
        let tell = |moves: &[Move], stages: &[Stage]| {
            let (count, listener) = &mut *lock(&told);
            *count += 1;
            listener(moves, stages);
        };
        let outcome = match self.dispatch.is_none() && self.options.listing().0 == Wanted::All {
            true => self.solve_among(
                start,
                goal,
                Setting { listener: Some(&tell), ..Setting::default() },
            )?,
            false => self.solve(start, goal)?,
        };
        let count = lock(&told).0;
        for (index, moves) in outcome.solutions.iter().enumerate().skip(count) {
            tell(moves, outcome.stages.get(index).map_or(&[], Vec::as_slice));
        }
        Ok(outcome)
    }
}

/// Engines may start a list anew, so only what comes after the last solution told is passed on.
pub(super) fn answer(
    engines: &Engines,
    query: Query<'_>,
    listener: Listener<'_>,
) -> Result<Outcome> {
    let (puzzle, last) = (&engines.puzzle, Mutex::new(None::<(u64, Vec<Move>)>));
    optimal::answer_telling(engines, query, &|moves| {
        let (last, this) = (&mut *lock(&last), Some((puzzle.cost(moves), moves.to_vec())));
        if this > *last && solves(puzzle, query.start, query.goal, moves) {
            *last = this;
            listener(moves, &[]);
        }
    })
}
