//! Blocks and forbidden pairs, on packed states.

use super::Way;
use super::fields::{Class, Fields, Spot};
use crate::puzzle::{Move, Puzzle};

/// A block of pieces: its classes in order, and how many pieces it has.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Bandage {
    pub classes: Vec<Class>,
    pub size: usize,
}

impl Bandage {
    /// A move's cells hold the same pieces before it as after, so this serves both ways.
    pub(super) fn is_split_by(
        &self,
        fields: &Fields,
        state: &[u64],
        moved: impl Iterator<Item = Spot>,
    ) -> bool {
        let is_member = |&spot: &Spot| {
            self.classes.binary_search(&fields.split(fields.get(state, spot)).0).is_ok()
        };
        (1..self.size).contains(&moved.filter(is_member).count())
    }
}

/// Where some moves may not follow others, a packed state ends with one more word: the class of
/// the move that led to it. A start has class 0, and a goal may have any.
#[derive(Debug)]
pub(super) struct LastMove {
    puzzle: Puzzle,
    way: Way,
}

impl LastMove {
    pub fn of(puzzle: &Puzzle, way: Way) -> Option<Self> {
        (!puzzle.successions().are_free()).then(|| Self { puzzle: puzzle.clone(), way })
    }

    pub fn classes(&self) -> usize {
        self.puzzle.successions().classes()
    }

    /// The last words of the states that `step` joins to a state whose last word is `word`.
    pub fn across(&self, word: u64, step: Move) -> impl Iterator<Item = u64> {
        let successions = self.puzzle.successions();
        let (here, of_step) = (word as usize, successions.class(step));
        let candidates = match self.way {
            Way::Forward if !successions.bars(here, step) => of_step..of_step + 1,
            Way::Backward if here == of_step => 0..successions.classes(),
            _ => 0..0,
        };
        let fits = move |&class: &usize| self.way == Way::Forward || !successions.bars(class, step);
        candidates.filter(fits).map(|class| class as u64)
    }
}
