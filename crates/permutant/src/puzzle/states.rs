//! Many states in one allocation.

use super::{Piece, Puzzle, State};

/// A list that is read for a batch is full at this many states, or cells. It then fits in a cache, and a batch holds several.
const MOST_STATES: usize = 512;
const MOST_CELLS: usize = 1 << 14;

/// A list of states of one puzzle. A batch reads, solves and answers some hundreds together.
///
/// ```
/// use permutant::{Puzzle, Request};
///
/// let puzzle = Puzzle::builtin("pancake:3")?;
/// let states = Request::new(&puzzle, None, [], None).read_states(&["2 1 3", "3 2 1"]);
/// assert_eq!(states.len(), 2);
/// assert_eq!(states.iter().last(), Some(puzzle.parse_state("moves:R3")?));
/// # Ok::<(), permutant::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct States {
    pub(crate) puzzle: Puzzle,
    /// Of checked states, end to end.
    pub(crate) pieces: Vec<Piece>,
}

impl States {
    pub(crate) fn new(puzzle: &Puzzle) -> Self {
        Self { puzzle: puzzle.clone(), pieces: Vec::new() }
    }

    /// The number of states.
    pub fn len(&self) -> usize {
        self.pieces.len() / self.puzzle.cells()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.pieces.is_empty()
    }

    /// The states, in order.
    pub fn iter(&self) -> impl Iterator<Item = State> {
        self.slices().map(|pieces| State::new(pieces.to_vec()))
    }

    pub(crate) fn slices(&self) -> std::slice::ChunksExact<'_, Piece> {
        self.pieces.chunks_exact(self.puzzle.cells())
    }

    /// The most states that a reader should give it.
    pub(crate) fn capacity(&self) -> usize {
        (MOST_CELLS / self.puzzle.cells()).clamp(1, MOST_STATES)
    }

    /// Removes the first state. There must be one.
    pub(crate) fn split_first(&mut self) -> Self {
        let pieces = self.pieces.drain(..self.puzzle.cells()).collect();
        Self { puzzle: self.puzzle.clone(), pieces }
    }
}
