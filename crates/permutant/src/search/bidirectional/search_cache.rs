//! The tables that a solver retains between inputs, and the bounds on them.

use std::sync::{Arc, Mutex};

use super::lock;
use super::problem::{SearchProblem, Spaces};
use super::shared::SharedSearch;
use crate::resources::{Budget, Deadline, Halt};

/// Enough for a goal with the blank in each cell of a 5x5 board.
const MOST_TABLES: usize = 32;
/// Bytes kept of tables that have served one input only, apart from the latest.
const UNPROVEN_BYTES: u64 = 32 << 20;

/// The most recently used comes first.
#[derive(Debug, Default)]
pub(super) struct SearchCache(Mutex<Vec<Arc<SharedSearch>>>);

impl SearchCache {
    /// The table around the problem's anchor, which is empty if it is new.
    pub fn table(
        &self,
        problem: &SearchProblem<'_>,
        budget: &Budget,
        deadline: Deadline<'_>,
    ) -> Result<Arc<SharedSearch>, Halt> {
        let alphabet = &problem.encoding.alphabet;
        let mut tables = lock(&self.0);
        let serves =
            |t: &Arc<SharedSearch>| problem.has_anchor(&t.anchor) && t.alphabet == *alphabet;
        if let Some(index) = tables.iter().position(serves) {
            tables[..=index].rotate_right(1);
        } else {
            let spaces = match tables.iter().find(|table| table.alphabet == *alphabet) {
                Some(table) => table.spaces.clone(),
                None => Spaces::new(problem.puzzle, alphabet, budget, deadline)?,
            };
            if tables.len() == MOST_TABLES {
                let unproven = tables.iter().rposition(|table| !table.is_proven());
                tables.remove(unproven.unwrap_or(MOST_TABLES - 1));
            }
            tables.insert(0, Arc::new(SharedSearch::new(problem, spaces)));
        }
        Ok(tables[0].clone())
    }

    /// Drops older tables, so that they leave at least as much memory free as they take.
    pub fn trim(&self, budget: &Budget) {
        let mut tables = lock(&self.0);
        let (mut kept, mut unproven, mut index) = (0, 0, 1);
        while let Some(table) = tables.get(index) {
            let bytes = table.bytes();
            let doubtful = if table.is_proven() { 0 } else { bytes };
            if unproven + doubtful <= UNPROVEN_BYTES && budget.allows(kept + bytes) {
                (kept, unproven, index) = (kept + bytes, unproven + doubtful, index + 1);
            } else {
                tables.remove(index);
            }
        }
    }

    /// Whether anything is retained.
    pub fn holds_states(&self) -> bool {
        lock(&self.0).iter().any(|table| table.bytes() > 0)
    }

    pub fn clear(&self) {
        lock(&self.0).clear();
    }
}
