//! Finds which of a puzzle's moves does a power of another, its inverse included.

use std::collections::HashMap;
use std::ops::Range;

use super::Fault;
use crate::puzzle::{Action, Move, Puzzle};

pub(super) struct Algebra<'a> {
    puzzle: &'a Puzzle,
    /// A long sequence asks the same question many times, and each answer costs a whole move.
    known: HashMap<(Move, i64), Option<Move>>,
}

impl<'a> Algebra<'a> {
    pub fn new(puzzle: &'a Puzzle) -> Self {
        Self { puzzle, known: HashMap::new() }
    }

    /// `base` to the power `exponent`, as a move and how many times to make it.
    pub fn power(
        &mut self,
        base: Move,
        exponent: i64,
        span: Range<usize>,
    ) -> Result<(Move, u64), Fault> {
        match self.single(base, exponent) {
            Some(step) => Ok(self.counted(step)),
            None if exponent > 0 => Ok((base, exponent.unsigned_abs())),
            None => Ok((self.inverse(base, span)?, exponent.unsigned_abs())),
        }
    }

    /// `step` as the metric counts it: a move, and how many times to make it.
    pub fn counted(&self, step: Move) -> (Move, u64) {
        let rule = &self.puzzle.moves().rules[step.index()];
        rule.repeats.filter(|_| !rule.searched).map_or((step, 1), |(unit, n)| (unit, n.into()))
    }

    pub fn inverse(&mut self, base: Move, span: Range<usize>) -> Result<Move, Fault> {
        self.single(base, -1).ok_or_else(|| {
            let name = self.puzzle.move_name(base);
            let help = format!("{name} goes one way only, unless the closure is `inverses`");
            Fault::new(span, format!("the puzzle has no move that undoes {name}"), help)
        })
    }

    fn single(&mut self, base: Move, exponent: i64) -> Option<Move> {
        if exponent == 1 {
            return Some(base);
        }
        let puzzle = self.puzzle;
        *self.known.entry((base, exponent)).or_insert_with(|| find(puzzle, base, exponent))
    }
}

fn find(puzzle: &Puzzle, base: Move, exponent: i64) -> Option<Move> {
    let (moves, orientations) = (puzzle.moves(), &puzzle.pieces().cell_orientations);
    let rule = &moves.rules[base.index()];
    let mut action =
        if exponent < 0 { rule.action.inverse(orientations) } else { rule.action.clone() };
    if exponent != -1 {
        let times = exponent.unsigned_abs();
        action = match &action {
            Action::Permute(transform) => Action::Permute(transform.repeated(times, orientations)),
            &Action::Step(direction) => Action::Line(direction, times.try_into().ok()?),
            Action::Slide { .. } | Action::Line(..) => return None,
        };
    }
    // Moves that act alike may differ in cost, so the one named after `base` goes first.
    let name = &rule.name;
    let stem = name.trim_start_matches('-').trim_end_matches('\'');
    let kin =
        [name.as_str(), stem, &format!("{name}'"), &format!("-{name}")].map(|n| moves.named(n));
    let kin = kin.into_iter().flatten().find(|kin| moves.rules[kin.index()].action == action);
    kin.or_else(|| moves.doing(&action))
}
