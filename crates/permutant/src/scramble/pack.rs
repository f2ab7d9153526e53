//! What is asked of a deal beyond its states, and what is told of each.

use std::num::NonZeroUsize;

use super::Deal;
use crate::error::{Error, ErrorKind, Result};
use crate::puzzle::{Move, State};

/// Each distance of a rising pack needs a sampler of its own.
const MOST_RISES: u64 = 10_000;

/// A [`Deal`], with more conditions on its states, and with the moves to and from each. Start from the
/// default, and set the fields that matter. [`Puzzle::deal`](crate::Puzzle::deal) has an example.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Pack {
    /// How many states, and of what kind.
    pub deal: Deal,
    /// Each state is the end of so many random moves from the start, of which no neighbours cancel or
    /// merge. Such states are not equally likely.
    pub walk: Option<usize>,
    /// Only states with exactly so many cheapest solutions, as [`Wanted::All`](crate::Wanted::All) counts them.
    pub solutions: Option<NonZeroUsize>,
    /// The states all differ, are spread as evenly as may be over [`Deal::distance`], and come in its order.
    pub rising: bool,
    /// Each state gets its [`Dealt::moves`].
    pub with_moves: bool,
    /// Each state gets its [`Dealt::solution`].
    pub with_solution: bool,
}

/// One state of a [`Pack`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Dealt {
    /// The state.
    pub state: State,
    /// The cost of its cheapest solution, if a condition or the search for `solution` has proved that.
    pub distance: Option<u64>,
    /// A short sequence, or the walk, that makes it of the start: the state of
    /// [`Origin::From`](crate::Origin::From), or else the solved state.
    pub moves: Option<Vec<Move>>,
    /// From it to the goal, or from the origin to it. It is a cheapest one if there is a `distance`, and else
    /// a short one.
    pub solution: Option<Vec<Move>>,
}

impl Pack {
    /// Whether each state is solved exactly.
    pub(super) fn is_graded(&self) -> bool {
        self.deal.distance.is_some() || self.deal.hardest || self.solutions.is_some()
    }

    pub(super) fn check(&self, has_effort: bool) -> Result<()> {
        let is_short =
            self.with_moves && self.walk.is_none() || self.with_solution && !self.is_graded();
        let Deal { distance, unsolvable, hardest, .. } = &self.deal;
        let is_solved = self.solutions.is_some() || self.with_solution || self.with_moves;
        let width = distance.as_ref().map(|range| range.end().saturating_sub(*range.start()));
        let refuse = |cause: &str| Error::new(ErrorKind::Usage, cause);
        Err(if *unsolvable && distance.is_some() {
            refuse("an unsolvable state has no distance")
        } else if *unsolvable && is_solved {
            refuse("no moves lead to or from an unsolvable state")
        } else if *hardest && (*unsolvable || distance.is_some()) {
            refuse("the hardest states are solvable, and have a distance of their own")
        } else if self.walk.is_some() && (*unsolvable || *hardest || distance.is_some()) {
            refuse("a walk ends at a solvable state, at whatever distance")
        } else if distance.as_ref().is_some_and(|range| range.is_empty()) {
            refuse("the range of distances is empty").with_help("put the smaller first")
        } else if self.rising && width.is_none_or(|width| width >= MOST_RISES) {
            refuse(&format!("rising states need a range of at most {MOST_RISES} distances"))
        } else if has_effort && !is_short {
            refuse("an effort is for short sequences, and none is searched for")
                .with_help("drop it, or ask for moves")
        } else {
            return Ok(());
        })
    }
}
