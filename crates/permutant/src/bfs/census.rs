//! Counting the states at each distance.

use super::choice::{Choice, choose};
use super::packed::PackedCount;
use super::slabs;
use crate::error::{Error, ErrorKind, Result};
use crate::options::{Context, Options};
use crate::puzzle::{Goal, Puzzle, State};
use crate::resources::Halt;
use crate::runtime::CpuLevel;
use crate::scale::{Scale, share_machine};
use crate::space::Way;

/// Where [`Puzzle::explore`] measures distances.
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

impl Puzzle {
    /// Counts the states at each distance, and lists at most `farthest` of those that lie farthest.
    ///
    /// ```
    /// use permutant::{Options, Origin, Puzzle};
    ///
    /// let puzzle = Puzzle::builtin("pancake:4")?;
    /// let census = puzzle.explore(Origin::From(puzzle.solved()), 10, &Options::default())?;
    /// assert_eq!(census.counts, [1, 3, 6, 11, 3]);
    /// # Ok::<(), permutant::Error>(())
    /// ```
    ///
    /// # Errors
    /// If `origin` belongs to another puzzle. Reaching a limit is no error.
    pub fn explore(
        &self,
        origin: Origin<'_>,
        farthest: usize,
        options: &Options,
    ) -> Result<Census> {
        self.explore_at_scale(origin, farthest, options, &Scale::default())
    }

    /// As [`Puzzle::explore`], with the help of a disk. With a folder, every finished layer is a
    /// checkpoint, and the same call carries on from the last, also under other limits.
    ///
    /// ```
    /// use permutant::{Options, Origin, Puzzle, Scale};
    ///
    /// let folder = tempfile::tempdir()?;
    /// let (mut scale, mut options) = (Scale::default(), Options::default());
    /// (scale.work, options.max_depth) = (Some(folder.path().into()), Some(1));
    /// let puzzle = Puzzle::builtin("pancake:3")?;
    /// let origin = Origin::From(puzzle.solved());
    /// assert_eq!(puzzle.explore_at_scale(origin, 0, &options, &scale)?.counts, [1, 2]);
    /// options.max_depth = None;
    /// assert_eq!(puzzle.explore_at_scale(origin, 0, &options, &scale)?.counts, [1, 2, 2, 1]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// Also if the folder is in use, is for other work, is damaged or cannot be written; or if a
    /// rank is lost.
    pub fn explore_at_scale(
        &self,
        origin: Origin<'_>,
        farthest: usize,
        options: &Options,
        scale: &Scale,
    ) -> Result<Census> {
        match origin {
            Origin::From(start) => self.check_state(start)?,
            Origin::To(goal) => self.check_goal(goal)?,
        }
        let context = Context::new(share_machine(options.clone(), scale.transport.as_deref()));
        if !scale.is_plain() {
            return slabs::lead(self, origin, farthest, &context, scale);
        }
        let (deadline, _busy) = (context.deadline(), context.threads.occupy());
        let mut packed = PackedCount::new(self, origin, &context, deadline);
        match choose(self, origin, &mut packed, &context, deadline) {
            Ok(Choice::Finished) => Ok(packed.into_census(None, farthest)),
            Ok(Choice::Dense(dense)) => {
                let known = packed.into_counts();
                dense.count(known, farthest, CpuLevel::best(), &context, deadline)
            }
            Ok(Choice::TooLarge(bytes)) => {
                let census = packed.into_census(Some(Halt::Memory), farthest);
                Ok(Census { memory_needed: Some(context.cap_for(bytes)), ..census })
            }
            Err(halt) => Ok(packed.into_census(Some(halt), farthest)),
        }
    }
}

pub(super) fn miscount() -> Error {
    Error::new(
        ErrorKind::System,
        "the count differs from the size of the group, so it is not given",
    )
    .with_help("this is a fault in permutant; please report it with the puzzle")
}
