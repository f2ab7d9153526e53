//! The guards of moves, the forbidden states that name an orientation, and the costs of pieces, as
//! tests of fields.

use std::hash::{Hash, Hasher};

use super::Encoding;
use crate::puzzle::{Guard, Label, Move, Puzzle};

/// For each of some cells: the bits of its field that matter and what they must be, of which any will do.
type Tests = Vec<(usize, Vec<(u64, u64)>)>;

/// Each list is empty if the puzzle has nothing of its kind.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Guards {
    /// For each move.
    of_moves: Vec<Tests>,
    forbidden: Vec<Tests>,
    /// For each move, and for each class of pieces: the number of its variant, if it has one.
    variants: Vec<Option<u32>>,
    pub prices: Vec<Option<u32>>,
}

impl Hash for Guards {
    /// The keys of saved tables are hashes, and those of other puzzles must not show this.
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        if !self.is_empty() {
            (&self.of_moves, &self.forbidden, &self.variants, &self.prices).hash(hasher);
        }
    }
}

impl Guards {
    pub(super) fn of(puzzle: &Puzzle, encoding: &Encoding) -> Self {
        let (moves, mut this) = (puzzle.moves(), Self::default());
        let tests = |guard: &Guard| {
            let test = |(cell, wants): &(usize, Vec<_>)| {
                (*cell, wants.iter().map(|&want| encoding.test(want)).collect())
            };
            guard.0.iter().map(test).collect()
        };
        if !puzzle.capabilities().is_unguarded {
            this.of_moves = moves.rules.iter().map(|rule| tests(&rule.guard)).collect();
            this.forbidden = puzzle.forbidden_turns().map(tests).collect();
        }
        if let Some(first) =
            puzzle.is_priced().then(|| moves.rules.iter().position(|rule| rule.is_priced)).flatten()
        {
            let costs = Vec::from_iter(
                moves.variants(Move(first as u32)).map(|step| moves.rules[step.index()].cost),
            );
            let variant = |cost: u32| costs.binary_search(&cost).ok().map(|number| number as u32);
            this.variants = moves
                .rules
                .iter()
                .map(|rule| variant(rule.cost).filter(|_| rule.is_priced))
                .collect();
            this.prices = vec![None; encoding.alphabet.orientations.len()];
            let tiles = (0..puzzle.pieces().labels.len() as Label)
                .filter(|&label| puzzle.board().is_none_or(|board| board.blank != label));
            tiles.for_each(|label| {
                this.prices[encoding.class(label) as usize] = variant(puzzle.piece_cost(label))
            });
        }
        this
    }

    pub fn is_empty(&self) -> bool {
        self.of_moves.is_empty() && self.prices.is_empty()
    }

    /// Whether the guard of `step` lets it be made from the state that has these fields.
    #[inline]
    pub fn open_to(&self, step: Move, field: impl Fn(usize) -> u64) -> bool {
        self.of_moves.get(step.index()).is_none_or(|tests| passes(tests, &field))
    }

    #[inline]
    pub fn forbid(&self, field: impl Fn(usize) -> u64) -> bool {
        self.forbidden.iter().any(|tests| passes(tests, &field))
    }

    /// Whether `step` is the variant, if it is one, for pieces of this class.
    #[inline]
    pub fn takes(&self, step: Move, class: usize) -> bool {
        self.variants
            .get(step.index())
            .is_none_or(|own| own.is_none() || *own == self.prices[class])
    }
}

fn passes(tests: &Tests, field: &impl Fn(usize) -> u64) -> bool {
    tests
        .iter()
        .all(|(cell, wants)| wants.iter().any(|(mask, value)| field(*cell) & mask == *value))
}
