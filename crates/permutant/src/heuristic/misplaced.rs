//! The cells that fail the goal, over the most that one move changes. It needs no table, so it serves
//! puzzles of any size.

use std::sync::Arc;

use super::{Heuristic, Rate, Subject};
use crate::space::Objective;

struct Misplaced {
    objective: Arc<Objective>,
    /// The cells that count.
    cells: Vec<usize>,
    rate: Rate,
}

pub(super) fn build(subject: &Subject<'_>) -> Option<Arc<dyn Heuristic>> {
    let Subject { operators, objective, .. } = *subject;
    // A slide's blank is moved for nothing, so the cells that want one do not count.
    let is_for_a_tile =
        |&cell: &usize| !operators.has_slides() || objective.wanted_class(cell) != Some(0);
    Some(Arc::new(Misplaced {
        cells: (0..objective.wants.len()).filter(is_for_a_tile).collect(),
        rate: Rate::of(operators, |operator| operator.carried().count())?,
        objective: objective.clone(),
    }))
}

impl Heuristic for Misplaced {
    fn description(&self) -> String {
        "the count of misplaced pieces".into()
    }

    fn estimate(&self, state: &[u32], _scratch: &mut Vec<u32>) -> u32 {
        let Objective { wants, wildcards, .. } = &*self.objective;
        let failing = self.cells.iter().filter(|&&cell| !wants[cell].accepts(state[cell]));
        self.rate.bound(failing.count().saturating_sub(*wildcards) as u64)
    }
}
