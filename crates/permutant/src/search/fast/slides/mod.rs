//! Short solutions of a board with one blank.

use std::sync::Arc;

use super::Best;
use crate::analysis::SlidingBoard;
use crate::options::Context;
use crate::resources::Halt;
use crate::search::Query;

#[derive(Debug)]
pub(super) struct Slides;

impl Slides {
    pub fn new(_board: SlidingBoard, _context: &Arc<Context>) -> Option<Self> {
        None
    }

    pub fn begin(&self, _query: Query<'_>, _best: &Best<'_>) -> Result<(), Halt> {
        Ok(())
    }

    pub fn improve(&self, _query: Query<'_>, _best: &Best<'_>) -> Result<(), Halt> {
        Ok(())
    }
}
