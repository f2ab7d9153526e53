//! The moves that take others back.

use std::collections::HashMap;

use super::{Move, Puzzle};

impl Puzzle {
    /// A searched move that takes the pieces back: one of the same cost if there is such. A rule may forbid it.
    pub(crate) fn undoing(&self, step: Move) -> Option<Move> {
        let (all, rule) = (self.moves(), self.moves().rules.get(step.index())?);
        let action = rule.action.inverse(&self.pieces().cell_orientations)?;
        let own = |other: &Move| &all.rules[other.index()];
        // A swap keeps its name where another move does the same.
        let likely = [step, all.doing(&action)?].into_iter().chain(all.searched().map(|own| own.0));
        let mut serving = likely.filter(|other| own(other).searched && own(other).action == action);
        serving.clone().find(|other| own(other).cost == rule.cost).or_else(|| serving.next())
    }

    /// The same for each of `moves`, the last first.
    pub(crate) fn undone(&self, moves: &[Move]) -> Option<Vec<Move>> {
        let mut known = HashMap::new();
        moves
            .iter()
            .rev()
            .map(|&step| *known.entry(step).or_insert_with(|| self.undoing(step)))
            .collect()
    }
}
