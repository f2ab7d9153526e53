//! What is known of one puzzle, worked out when it is first needed and then kept.

use std::sync::{Mutex, OnceLock};

use num_bigint::BigUint;
use rand::Rng;

use super::group::{Anatomy, Group};
use super::{SlidingBoard, Verdict};
use crate::puzzle::{Goal, Puzzle, State};
use crate::resources::{Quota, Stop};

/// Shared by all threads. Making one costs nothing.
#[derive(Debug)]
pub(crate) struct Structure {
    puzzle: Puzzle,
    board: OnceLock<Option<SlidingBoard>>,
    group: OnceLock<Group>,
    /// Only where it was wanted before the group, which has its own. A board needs no group.
    anatomy: OnceLock<Anatomy>,
    /// Held while the group is worked out. It has the most steps that have proved too few.
    too_few: Mutex<u64>,
}

/// The states that one state reaches, which all reach it in turn.
pub(crate) enum Class<'a> {
    Board(&'a SlidingBoard, State),
    Group(&'a Group, State),
}

impl Structure {
    /// The steps that an answer may take when a user waits for it: some seconds' worth.
    pub const MOST_STEPS: u64 = 1 << 32;

    pub fn new(puzzle: &Puzzle) -> Self {
        let (board, group, anatomy) = Default::default();
        // What pieces cost has no bearing on where they can go.
        let unpriced = || {
            puzzle.edited(|setup| setup.slide.iter_mut().for_each(|slide| slide.costs.clear())).ok()
        };
        let puzzle = (puzzle.is_priced() && puzzle.capabilities().is_cellwise)
            .then(unpriced)
            .flatten()
            .unwrap_or_else(|| puzzle.clone());
        Self { puzzle, board, group, anatomy, too_few: Mutex::new(0) }
    }

    fn board(&self) -> Option<&SlidingBoard> {
        self.board.get_or_init(|| SlidingBoard::of(&self.puzzle)).as_ref()
    }

    /// It has an allowance of its own, as large as what is left of `quota`, so that no later
    /// answer depends on who came first.
    pub fn group(&self, quota: &Quota<'_>) -> Result<&Group, Stop> {
        if let Some(group) = self.group.get() {
            return Ok(group);
        }
        let mut too_few = quota.deadline.lock(&self.too_few)?;
        if self.group.get().is_none() && quota.left() > *too_few {
            match Group::of(&self.puzzle, &mut quota.clone()) {
                Ok(group) => drop(self.group.set(group)),
                Err(Stop::Spent) => *too_few = quota.left(),
                Err(stop) => return Err(stop),
            }
        }
        self.group.get().ok_or(Stop::Spent)
    }

    pub fn anatomy(&self, quota: &mut Quota<'_>) -> Result<&Anatomy, Stop> {
        if let Some(anatomy) = self.anatomy.get().or(self.group.get().map(Group::anatomy)) {
            return Ok(anatomy);
        }
        let anatomy = Anatomy::of(&self.puzzle, quota)?;
        Ok(self.anatomy.get_or_init(|| anatomy))
    }

    pub fn verdict(
        &self,
        start: &State,
        goal: &Goal,
        quota: &mut Quota<'_>,
    ) -> Result<Verdict, Stop> {
        if goal.accepts(start) {
            return Ok(Verdict::Solvable);
        }
        if let Some(board) = self.board() {
            return Ok(board.verdict(start, goal));
        } else if !self.puzzle.capabilities().is_cellwise {
            return Ok(Verdict::Unknown);
        }
        Ok(match self.group(quota)?.verdict(start, goal, quota)? {
            Verdict::Solvable if !self.puzzle.capabilities().is_group => Verdict::Unknown,
            verdict => verdict,
        })
    }

    /// `None` if only a search would tell what `state` reaches.
    pub fn class(&self, state: &State, quota: &Quota<'_>) -> Result<Option<Class<'_>>, Stop> {
        Ok(match self.board() {
            Some(board) => board.is_understood().then(|| Class::Board(board, state.clone())),
            None if self.puzzle.capabilities().is_group => {
                Some(Class::Group(self.group(quota)?, state.clone()))
            }
            None => None,
        })
    }
}

impl Class<'_> {
    pub fn count(&self, quota: &mut Quota<'_>) -> Result<BigUint, Stop> {
        match self {
            Self::Board(board, state) => Ok(board.count(state)),
            Self::Group(group, state) => group.count(state, quota),
        }
    }

    /// Each state is as likely as any other.
    pub fn draw(&self, rng: &mut impl Rng) -> State {
        match self {
            Self::Board(board, state) => board.draw(state, rng),
            Self::Group(group, state) => group.draw(state, rng),
        }
    }
}
