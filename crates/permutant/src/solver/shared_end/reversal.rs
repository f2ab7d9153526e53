//! Solving from the target back to the start. Tables are made for a goal, so this lets inputs that
//! share their start share tables too.

use crate::puzzle::{Move, Puzzle};
use crate::solver::Outcome;

/// For each searched move, the one that undoes it.
#[derive(Debug)]
pub(super) struct Reversal(Vec<Move>);

impl Reversal {
    /// `None` unless every solution can be made backwards at the same cost.
    pub fn of(puzzle: &Puzzle) -> Option<Self> {
        if !puzzle.capabilities().is_free {
            return None;
        }
        let moves = puzzle.moves();
        let mut inverses = vec![Move(0); moves.rules.len()];
        for (step, rule) in moves.searched() {
            let is_as_dear = |other: &Move| moves.rules[other.index()].cost == rule.cost;
            inverses[step.index()] = puzzle.undoing(step).filter(is_as_dear)?;
        }
        Some(Self(inverses))
    }

    /// The outcome of an input, from that of its reverse.
    pub fn reversed(&self, mut outcome: Outcome) -> Outcome {
        for moves in &mut outcome.solutions {
            moves.reverse();
            moves.iter_mut().for_each(|step| *step = self.0[step.index()]);
        }
        outcome
    }
}
