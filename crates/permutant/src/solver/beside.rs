//! Solvers that serve other work, within its memory.

use super::{Engines, Outcome, Setting, Solver};
use crate::error::Result;
use crate::options::{Context, Options};
use crate::puzzle::{Goal, Puzzle, State};

impl Solver {
    pub(crate) fn within(puzzle: &Puzzle, context: Context) -> Self {
        let options = context.options.clone();
        Self::of(Engines::within(puzzle, context), options)
    }

    /// As [`Solver::solve`], with `waiting` more inputs to come, and with its limits changed by `edit`.
    pub(crate) fn solve_with(
        &self,
        (start, goal): (&State, &Goal),
        waiting: usize,
        edit: impl FnOnce(&mut Options),
    ) -> Result<Outcome> {
        let mut options = Options::clone(&self.options);
        edit(&mut options);
        let own = Self { options: options.into(), ..self.clone() };
        own.solve_among(start, goal, Setting { waiting, ..Setting::default() })
    }
}
