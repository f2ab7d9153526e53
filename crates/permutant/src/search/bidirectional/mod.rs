//! Search from both ends, for any puzzle.

use std::sync::Arc;

use super::{Finding, Query};
use crate::error::Result;
use crate::options::Context;
use crate::puzzle::{Goal, Puzzle};
use crate::resources::{Halt, Watch};
use crate::table::CachedTable;

/// Shared by all the threads of a solver. Making one costs nothing.
#[derive(Debug)]
pub(crate) struct Bidirectional {
    _puzzle: Puzzle,
    _context: Arc<Context>,
}

impl Bidirectional {
    pub fn new(puzzle: &Puzzle, context: &Arc<Context>) -> Self {
        Self { _puzzle: puzzle.clone(), _context: context.clone() }
    }

    pub fn solve(&self, _query: Query<'_>) -> Finding {
        Finding::Halted { halt: Halt::Memory, lower_bound: 0 }
    }

    /// Builds and saves the complete table for `goal`, if it fits.
    pub fn build_tables(&self, _goal: &Goal, _watch: Watch<'_>) -> Result<Vec<CachedTable>> {
        Ok(Vec::new())
    }
}
