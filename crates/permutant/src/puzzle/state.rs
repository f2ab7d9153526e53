//! States, and the goals that they are matched against.

use serde::{Deserialize, Serialize};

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
}

/// What a goal asks of one cell. Work folders store a variant by its place in this list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Want {
    Any,
    /// This label, however it is turned. Only for labels with more than one orientation.
    Label(Label),
    Piece(Piece),
}

impl Want {
    pub fn accepts(self, piece: Piece) -> bool {
        match self {
            Self::Any => true,
            Self::Label(label) => label == piece.label,
            Self::Piece(wanted) => wanted == piece,
        }
    }

    pub fn piece(self) -> Option<Piece> {
        if let Self::Piece(piece) = self { Some(piece) } else { None }
    }

    pub fn label(self) -> Option<Label> {
        match self {
            Self::Any => None,
            Self::Label(label) | Self::Piece(Piece { label, .. }) => Some(label),
        }
    }
}

/// A want for every cell.
pub(crate) type Pattern = Vec<Want>;

/// The states that count as solved: those that match any one of its patterns.
///
/// ```
/// use permutant::{Goal, Puzzle};
///
/// let puzzle = Puzzle::builtin("pancake:3")?;
/// let reversed = puzzle.parse_state("3 2 1")?;
/// let goal = Goal::from(&reversed);
/// assert!(goal.accepts(&reversed) && !goal.accepts(puzzle.solved()));
/// # Ok::<(), permutant::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Goal {
    pub(crate) patterns: Vec<Pattern>,
    pub(crate) wildcards: usize,
}

impl Goal {
    pub(crate) fn new(patterns: Vec<Pattern>) -> Self {
        Self { patterns, wildcards: 0 }
    }

    /// The goal that is met by meeting either.
    ///
    /// ```
    /// let puzzle = permutant::Puzzle::builtin("pancake:3")?;
    /// let at_an_end = puzzle.parse_goal("1 ? ?")?.or(puzzle.parse_goal("? ? 1")?);
    /// assert!(at_an_end.accepts(&puzzle.parse_state("2 3 1")?));
    /// assert!(!at_an_end.accepts(&puzzle.parse_state("2 1 3")?));
    /// # Ok::<(), permutant::Error>(())
    /// ```
    #[must_use]
    pub fn or(mut self, other: Self) -> Self {
        self.patterns.extend(other.patterns);
        self.wildcards = self.wildcards.max(other.wildcards);
        self
    }

    /// The same goal, but any `count` cells may differ from it.
    ///
    /// ```
    /// let puzzle = permutant::Puzzle::builtin("pancake:4")?;
    /// let nearly = puzzle.goal().clone().with_wildcards(2);
    /// assert!(nearly.accepts(&puzzle.parse_state("2 1 3 4")?));
    /// assert!(!nearly.accepts(&puzzle.parse_state("2 3 1 4")?));
    /// # Ok::<(), permutant::Error>(())
    /// ```
    #[must_use]
    pub fn with_wildcards(mut self, count: usize) -> Self {
        self.wildcards = count;
        self
    }

    /// The state that is the whole goal, if one is.
    pub(crate) fn only_state(&self) -> Option<State> {
        let ([pattern], 0) = (&self.patterns[..], self.wildcards) else { return None };

        Some(State { pieces: pattern.iter().map(|want| want.piece()).collect::<Option<_>>()? })
    }

    /// Whether `state` counts as solved.
    ///
    /// ```
    /// let puzzle = permutant::Puzzle::builtin("slide:2x2")?;
    /// let end = puzzle.apply(&puzzle.parse_state("1 2/0 3")?, &puzzle.parse_moves("R")?)?;
    /// assert!(puzzle.goal().accepts(&end));
    /// # Ok::<(), permutant::Error>(())
    /// ```
    pub fn accepts(&self, state: &State) -> bool {
        self.patterns.iter().any(|pattern| {
            let cells = pattern.iter().zip(&state.pieces);
            cells.filter(|(want, piece)| !want.accepts(**piece)).nth(self.wildcards).is_none()
        })
    }
}

impl From<&State> for Goal {
    fn from(state: &State) -> Self {
        Self::new(vec![state.pieces.iter().copied().map(Want::Piece).collect()])
    }
}
