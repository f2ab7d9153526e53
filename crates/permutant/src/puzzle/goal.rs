//! What counts as solved.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::panic::RefUnwindSafe;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Label, Move, Piece, State};
use crate::perm::ColdSort;

/// What a goal asks of one cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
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

/// What a goal asks of several cells together. Work folders store a variant by its place in this list.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Condition {
    /// They all hold one label.
    Alike(Vec<usize>),
    /// None holds this label.
    Without(Vec<usize>, Label),
}

impl Condition {
    pub fn cells(&self) -> &[usize] {
        let (Self::Alike(cells) | Self::Without(cells, _)) = self;
        cells
    }

    /// The fewest of its cells that would have to change.
    fn misses(&self, pieces: &[Piece]) -> usize {
        let labels = || self.cells().iter().filter_map(|&cell| Some(pieces.get(cell)?.label));
        let count = |label: Label| labels().filter(|&own| own == label).count();
        match *self {
            Self::Alike(ref cells) => cells.len() - labels().map(count).max().unwrap_or(0),
            Self::Without(_, label) => count(label),
        }
    }
}

/// The states that some moves can solve, where they are too many to list.
#[derive(Clone)]
pub(crate) struct Subgroup {
    pub moves: Vec<Move>,
    /// The most states that it may be searched for as, once pieces are merged.
    pub most_states: usize,
    pub contains: Arc<dyn Fn(&State) -> bool + Send + Sync + RefUnwindSafe>,
}

impl PartialEq for Subgroup {
    fn eq(&self, other: &Self) -> bool {
        self.moves == other.moves
    }
}

impl Eq for Subgroup {}

impl Hash for Subgroup {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.moves.hash(hasher);
    }
}

impl fmt::Debug for Subgroup {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Subgroup").field(&self.moves).finish()
    }
}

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
    /// What it was asked for as, where that says more than its patterns.
    pub(crate) name: Option<Arc<str>>,
    pub(crate) patterns: Vec<Pattern>,
    /// Each with the number of the pattern that it adds to. Only a definition can state them, and its
    /// puzzle is then not [cellwise](super::Capabilities::is_cellwise).
    pub(crate) conditions: Vec<(usize, Condition)>,
    pub(crate) wildcards: usize,
    /// Their states will do too. This and the rest are empty in a [plain](Self::is_plain) goal.
    pub(crate) subgroups: Vec<Subgroup>,
    /// The stages that are solved in turn before this one. None has stages or free moves of its own.
    pub(crate) earlier: Vec<Self>,
    /// These cost nothing before and after the solution.
    pub(crate) free: Vec<Move>,
}

impl Goal {
    pub(crate) fn new(patterns: Vec<Pattern>) -> Self {
        let (name, conditions, subgroups, earlier, free) = Default::default();
        Self { name, patterns, conditions, wildcards: 0, subgroups, earlier, free }
    }

    /// Whether the engines can take it as it is.
    pub(crate) fn is_plain(&self) -> bool {
        self.subgroups.is_empty() && self.earlier.is_empty() && self.free.is_empty()
    }

    pub(crate) fn stages(&self) -> impl Iterator<Item = &Self> {
        self.earlier.iter().chain([self])
    }

    /// The same request, but for the states of `target`.
    pub(crate) fn retargeted(&self, target: Self) -> Self {
        Self { free: self.free.clone(), ..target.with_wildcards(self.wildcards) }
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
        let first = self.patterns.len();
        self.conditions.extend(other.conditions.into_iter().map(|(at, own)| (first + at, own)));
        self.patterns.extend(other.patterns);
        self.subgroups.extend(other.subgroups);
        self.name =
            self.name.zip(other.name).map(|(one, other)| format!("{one} or {other}").into());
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
        self.earlier.iter_mut().for_each(|stage| stage.wildcards = count);
        self
    }

    /// The state that is the whole goal, if one is.
    pub(crate) fn only_state(&self) -> Option<State> {
        let ([pattern], [], 0) = (&self.patterns[..], &self.conditions[..], self.wildcards) else {
            return None;
        };
        self.is_plain().then(|| State::of_pattern(pattern))?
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
        self.matches(state) || self.subgroups.iter().any(|subgroup| (subgroup.contains)(state))
    }

    fn matches(&self, state: &State) -> bool {
        self.patterns.iter().enumerate().any(|(number, pattern)| {
            let own = self.conditions.iter().filter(|own| own.0 == number);
            let misses = own.map(|own| own.1.misses(&state.pieces)).sum();
            let cells = pattern.iter().zip(&state.pieces);
            let mut failing = cells.filter(|(want, piece)| !want.accepts(**piece));
            self.wildcards.checked_sub(misses).is_some_and(|left| failing.nth(left).is_none())
        })
    }

    /// Whether it asks the same after each cell's piece has gone to its image.
    pub(crate) fn is_kept_by(&self, images: &[usize]) -> bool {
        let keeps =
            |pattern: &Pattern| pattern.iter().zip(images).all(|(want, &to)| pattern[to] == *want);
        let has_image = |(number, condition): &(usize, Condition)| {
            let mut image = condition.clone();
            let (Condition::Alike(cells) | Condition::Without(cells, _)) = &mut image;
            cells.iter_mut().for_each(|cell| *cell = images[*cell]);
            cells.cold_sort();
            image == *condition || self.conditions.contains(&(*number, image))
        };
        self.patterns.iter().all(keeps) && self.conditions.iter().all(has_image)
    }
}

impl From<&State> for Goal {
    fn from(state: &State) -> Self {
        Self::new(vec![state.pieces.iter().copied().map(Want::Piece).collect()])
    }
}

impl State {
    /// `None` if `pattern` leaves anything open.
    pub(crate) fn of_pattern(pattern: &[Want]) -> Option<Self> {
        pattern.iter().map(|want| want.piece()).collect::<Option<_>>().map(Self::new)
    }
}
