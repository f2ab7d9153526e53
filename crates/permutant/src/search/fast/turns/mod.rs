//! Short solutions of a puzzle whose moves are permutations.

use std::sync::Arc;

use super::Best;
use crate::analysis::Structure;
use crate::error::Result;
use crate::options::Context;
use crate::puzzle::{Goal, Puzzle};
use crate::resources::{Halt, Watch};
use crate::search::Query;
use crate::table::CachedTable;

#[derive(Debug)]
pub(super) struct Turns;

impl Turns {
    pub fn new(_puzzle: &Puzzle, _structure: &Arc<Structure>, _context: &Arc<Context>) -> Self {
        Self
    }

    pub fn begin(&self, _query: Query<'_>, _best: &Best<'_>) -> Result<(), Halt> {
        Ok(())
    }

    pub fn improve(&self, _query: Query<'_>, _best: &Best<'_>) -> Result<(), Halt> {
        Ok(())
    }

    pub fn build_tables(&self, _goal: &Goal, _watch: Watch<'_>) -> Result<Vec<CachedTable>> {
        Ok(Vec::new())
    }
}
