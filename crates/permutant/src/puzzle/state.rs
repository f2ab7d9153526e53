//! An arrangement of the pieces.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Move;

/// A kind of piece. Labels are numbered in the order in which the solved state first shows them.
pub(crate) type Label = u16;

/// Work folders store its fields in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Piece {
    pub label: Label,
    pub orientation: u8,
}

/// An arrangement of a puzzle's pieces. It has meaning only for the puzzle that made it. States
/// can be sorted, but their order means nothing, and may change.
///
/// ```
/// use std::collections::HashSet;
///
/// let puzzle = permutant::Puzzle::builtin("pancake:3")?;
/// let states = [puzzle.parse_state("2 1 3")?, puzzle.parse_state("moves:R2")?];
/// assert_eq!(HashSet::from(states).len(), 1);
/// # Ok::<(), permutant::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct State {
    pub(crate) pieces: Vec<Piece>,
    pub(crate) history: History,
}

impl State {
    pub(crate) fn new(pieces: Vec<Piece>) -> Self {
        Self { pieces, history: History(None) }
    }
}

/// The moves that a state was given as. It is only a hint, which may be out of date, and which no
/// comparison sees.
#[derive(Clone, Debug, Eq)]
pub(crate) struct History(pub Option<Arc<Vec<Move>>>);

impl PartialEq for History {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Hash for History {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

impl Ord for History {
    fn cmp(&self, _: &Self) -> Ordering {
        Ordering::Equal
    }
}

impl PartialOrd for History {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
