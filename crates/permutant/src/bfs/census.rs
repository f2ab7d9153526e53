//! What a count is asked and what it gives, and what the structure of a puzzle foretells of it.

use num_traits::ToPrimitive;

use crate::analysis::Structure;
use crate::error::{Error, ErrorKind, Result};
use crate::puzzle::{Goal, Puzzle, State};
use crate::resources::{Halt, Quota, Stop};
use crate::space::{Encoding, Way};

/// About how many times faster a dense search is.
pub(super) const DENSE_SPEEDUP: f64 = 200.0;
/// A group that takes longer to work out is far too large to count.
pub(crate) const STEPS_FOR_STRUCTURE: u64 = 1 << 30;
/// Above this, a number of states is not exact as a float, nor would it fit any memory.
pub(super) const MOST_NUMBERED: f64 = (1u64 << if usize::BITS < 64 { 32 } else { 50 }) as f64;

/// Where [`Puzzle::explore`](crate::Puzzle::explore) measures distances.
///
/// ```
/// use permutant::{Options, Origin, Puzzle};
///
/// let puzzle = Puzzle::builtin("pancake:4")?;
/// let largest_last = puzzle.parse_goal("? ? ? 4")?;
/// let census = puzzle.explore(Origin::To(&largest_last), 0, &Options::default())?;
/// assert_eq!(census.counts, [6, 6, 12]);
/// # Ok::<(), permutant::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Origin<'a> {
    /// From this state, along the moves as given.
    From(&'a State),
    /// Towards the nearest of all the arrangements that this goal accepts.
    To(&'a Goal),
}

impl Origin<'_> {
    /// The only state at distance 0, if the origin names but one.
    pub(super) fn only_state(self) -> Option<State> {
        match self {
            Self::From(start) => Some(start.clone()),
            Self::To(goal) => goal.only_state(),
        }
    }

    pub(super) fn way(self) -> Way {
        match self {
            Self::From(_) => Way::Forward,
            Self::To(_) => Way::Backward,
        }
    }

    /// From a start, the puzzle's own goal says which pieces are identical.
    pub(crate) fn encoding(self, puzzle: &Puzzle) -> Encoding {
        let goal = if let Self::To(goal) = self { goal } else { puzzle.goal() };
        Encoding::for_listing(puzzle, goal, self.way())
    }
}

/// How many states lie at each distance. Distances count moves, whatever they cost.
///
/// ```
/// use permutant::{Options, Origin, Puzzle};
///
/// let puzzle = Puzzle::builtin("slide:2x2")?;
/// let census = puzzle.explore(Origin::From(puzzle.solved()), 1, &Options::default())?;
/// assert_eq!((census.states(), census.depth(), census.halt), (12, 6, None));
/// assert_eq!(puzzle.format_state(&census.farthest[0]), "0 3 2 1");
/// # Ok::<(), permutant::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Census {
    /// The states at distance 0, 1, 2 and so on. Only distances counted in full are here, so it
    /// may be empty if a limit came very early, or every state that the goal accepts is forbidden.
    /// Forbidden pairs of moves can leave a distance with no states.
    pub counts: Vec<u64>,
    /// A few states at the last of those distances, in order. They are the first of all, if there
    /// are at most 100,000. There may be none if time ran out.
    pub farthest: Vec<State>,
    /// The limit that ended the count; `None` if it is complete.
    pub halt: Option<Halt>,
    /// About the bytes that the whole count needs, if it was given up because they are too many.
    pub memory_needed: Option<f64>,
}

impl Census {
    /// The number of states counted.
    pub fn states(&self) -> u64 {
        self.counts.iter().sum()
    }

    /// The greatest distance counted.
    pub fn depth(&self) -> u64 {
        self.counts.len().saturating_sub(1) as u64
    }
}

pub(super) fn miscount() -> Error {
    Error::new(
        ErrorKind::System,
        "the count differs from the size of the group, so it is not given",
    )
    .with_help("this is a fault in permutant; please report it with the puzzle")
}

/// The one state that a count starts from, and its total. `None` if only a search
/// would tell.
pub(crate) fn foresee(
    structure: &Structure,
    origin: Origin<'_>,
    quota: &mut Quota<'_>,
) -> Result<Option<(State, f64)>, Stop> {
    let Some(start) = origin.only_state() else { return Ok(None) };
    let Some(class) = structure.class(&start, quota)? else { return Ok(None) };
    Ok(Some((start, class.count(quota)?.to_f64().unwrap_or(f64::INFINITY))))
}

pub(super) fn unless_too_costly<T>(result: Result<Option<T>, Stop>) -> Result<Option<T>, Halt> {
    match result {
        Err(Stop::Spent | Stop::Halted(Halt::Memory)) => Ok(None),
        Err(Stop::Halted(halt)) => Err(halt),
        Ok(value) => Ok(value),
    }
}
