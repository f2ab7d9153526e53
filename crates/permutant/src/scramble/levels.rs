//! Levels of a puzzle with shapes, gliding or stacks: arrangements of the pieces of its solved state, with
//! none fallen, and unless sizes order them, with the stacks as high as they are there.

use rand::Rng;
use rand::seq::IndexedRandom;

use super::dealer::{Dealer, Scramble};
use super::listing::{ListingAttempt, StateListing, no_level, none_there};
use super::sampler::Sampler;
use crate::error::{Error, ErrorKind, Result};
use crate::perm::ColdSort;
use crate::puzzle::{Goal, Piece, Puzzle, State, Want};
use crate::resources::{Deadline, Halt};
use crate::space::graph::{self, Discs, arrangements};

/// All levels are solved if they are at most so many, and are listed within so many calls.
const MOST_LEVELS: usize = 100_000;
const MOST_CALLS: usize = 1 << 12;
/// Random levels that are tried before one is made a change at a time; and where that is not possible.
const FAIR_TRIES: usize = 64;
const MOST_TRIES: usize = 5000;
/// Changes in a row that may bring no record before a climb starts afresh, or ends.
const PATIENCE: usize = 1000;
const CLIMBS: usize = 4;
const CHANGES_FOR_A_CELL: usize = 24;

impl Dealer {
    pub fn level_sampler(&self, deadline: Deadline<'_>) -> Result<Sampler> {
        let (puzzle, deal) = (self.puzzle(), &self.deal);
        if !deal.unsolvable && (deal.hardest || deal.distance.is_some()) {
            let keeps_heights = puzzle.stacks().is_some_and(|stacks| stacks.sizes.is_none());
            if !keeps_heights && graph::for_search(puzzle, &self.goal).is_reversible() {
                if let ListingAttempt::Listed(listing) =
                    StateListing::within_reach(self, None, deadline)?
                {
                    return self.listed(listing);
                }
            } else if let Some(levels) = self.all_solved(deadline)? {
                return self.qualifying(levels.to_vec());
            }
            deadline.control.warn(match deal.hardest {
                true => "the levels are too many to try them all, so each is the hardest that a search by random changes finds; its distance is exact, but another may be harder".into(),
                false => "the levels are too many to list, so where random ones miss this distance, one is made by random changes; each distance is exact, but the levels are not equally likely".into(),
            });
        }
        Ok(Sampler::Levels)
    }

    /// The pattern of every level.
    fn heights(&self) -> Vec<Want> {
        let empty = self
            .puzzle()
            .stacks()
            .filter(|stacks| stacks.sizes.is_none())
            .map(|stacks| stacks.empty);
        let want = |&piece: &Piece| {
            if Some(piece.label) == empty { Want::Piece(piece) } else { Want::Any }
        };
        self.puzzle().solved().pieces.iter().map(want).collect()
    }

    /// All of them; `None` if there are too many, or it takes too long to tell.
    fn levels(&self, deadline: Deadline<'_>) -> Result<Option<Vec<State>>> {
        let (puzzle, mut levels, mut calls) = (self.puzzle(), Vec::new(), 0);
        let empties = |state: &State| {
            state.pieces.iter().filter(|piece| Some(piece.label) == puzzle.empty_label()).count()
        };
        let most =
            MOST_LEVELS.min(self.context().budget.limit() as usize / 8 / (4 * puzzle.cells() + 64));
        let listed = arrangements(puzzle, &Goal::new(vec![self.heights()]), &self.goal, |state| {
            levels
                .extend(state.filter(|state| empties(state) == empties(puzzle.solved())).cloned());
            calls += usize::from(state.is_none());
            state.map_or(deadline.check(), |_| Ok(())).map_err(Some)?;
            if levels.len() > most || calls > MOST_CALLS { Err(None::<Halt>) } else { Ok(()) }
        });
        match listed {
            Err(Some(halt)) => Err(halt.into()),
            listed => Ok(listed.is_ok().then_some(levels)),
        }
    }

    fn all_solved(&self, deadline: Deadline<'_>) -> Result<Option<&[Scramble]>> {
        if self.solved_levels.get().is_none() {
            let solve = |levels: Vec<State>| {
                let (mut solved, count) = (Vec::new(), levels.len());
                for (number, state) in levels.into_iter().enumerate() {
                    let distance = self.cost(&state, count - number, self.first_deadline())?;
                    solved.extend(distance.map(|_| Scramble { state, distance }));
                }
                Ok::<_, Error>(solved)
            };
            let _ = self.solved_levels.set(self.levels(deadline)?.map(solve).transpose()?);
        }
        Ok(self.solved_levels.get().and_then(Option::as_deref))
    }

    fn qualifying(&self, mut solved: Vec<Scramble>) -> Result<Sampler> {
        let farthest = solved.iter().filter_map(|level| level.distance).max();
        solved.retain(|level| {
            if self.deal.hardest {
                level.distance == farthest
            } else {
                self.qualifies(level.distance)
            }
        });
        match (&self.deal.distance, solved.is_empty()) {
            (Some(wanted), true) => Err(none_there(None, wanted)
                .with_help("no level of these pieces has it; --hardest tells the greatest")),
            (None, true) => Err(no_level()),
            _ => self.check_supply(Some(solved.len().into())).map(|()| Sampler::Solved(solved)),
        }
    }

    /// A random level that is as the deal asks.
    pub fn level(
        &self,
        rng: &mut impl Rng,
        waiting: usize,
        deadline: Deadline<'_>,
    ) -> Result<Scramble> {
        let (puzzle, deal) = (self.puzzle(), &self.deal);
        let is_graded = deal.hardest || deal.distance.is_some();
        let are_all_solvable =
            self.goal.only_state().is_some_and(|goal| puzzle.check_state(&goal).is_ok())
                && Discs::labels(puzzle).is_some()
                && puzzle.stacks().is_some_and(|stacks| stacks.cells.len() > 2);
        if are_all_solvable && deal.unsolvable {
            return Err(Error::new(ErrorKind::Usage, "every state of this puzzle can be solved"));
        }
        let mut nearest = None;
        for _ in 0..if is_graded && !deal.hardest { FAIR_TRIES } else { MOST_TRIES } {
            deadline.check()?;
            let state = (0..CHANGES_FOR_A_CELL * puzzle.cells())
                .fold(puzzle.solved().clone(), |state, _| changed(puzzle, state, rng));
            if are_all_solvable && !is_graded {
                return Ok(Scramble { state, distance: None });
            }
            let distance = self.distance(&state, waiting, deadline)?;
            match distance {
                None if deal.unsolvable => return Ok(Scramble { state, distance }),
                Some(_) if deal.hardest => {
                    return self.climb_levels(Scramble { state, distance }, rng, waiting, deadline);
                }
                Some(_) if self.qualifies(distance) => return Ok(Scramble { state, distance }),
                // A level that is solved already is none.
                Some(1..) if !is_graded && !deal.unsolvable => {
                    return Ok(Scramble { state, distance: None });
                }
                Some(_)
                    if nearest.as_ref().is_none_or(|own: &Scramble| own.distance < distance) =>
                {
                    nearest = Some(Scramble { state, distance })
                }
                _ => {}
            }
        }
        let none = |what: &str| {
            Error::new(ErrorKind::Limit, format!("no level was found that {what}"))
                .with_help("levels were tried at random, so there may still be one")
        };
        if !is_graded || deal.hardest {
            return nearest.filter(|_| !deal.unsolvable).ok_or_else(|| {
                none(if deal.unsolvable { "cannot be solved" } else { "can be solved" })
            });
        }
        let start = nearest
            .map_or_else(|| self.first_solved(deadline), |nearest| Ok(Some(nearest)))?
            .ok_or_else(|| none("is as near"))?;
        for _ in 0..CLIMBS {
            let level = self.climb_levels(start.clone(), rng, waiting, deadline)?;
            if self.qualifies(level.distance) {
                return Ok(level);
            }
        }
        Err(none("lies at that distance"))
    }

    /// A level that meets the goal, or else the solved state, if that is not too far.
    fn first_solved(&self, deadline: Deadline<'_>) -> Result<Option<Scramble>> {
        let (puzzle, mut goal, mut found, mut calls) = (self.puzzle(), self.goal.clone(), None, 0);
        for pattern in &mut goal.patterns {
            pattern
                .iter_mut()
                .zip(self.heights())
                .filter(|(want, _)| **want == Want::Any)
                .for_each(|(want, own)| *want = own);
        }
        let has_holes = puzzle.setup().slide.as_ref().is_some_and(|slide| !slide.holes.is_empty());
        let _ = arrangements(puzzle, &goal, &self.goal, |state| {
            (found, calls) = (state.filter(|_| !has_holes).cloned(), calls + 1);
            if state.is_some() || calls > MOST_CALLS { Err(()) } else { Ok(()) }
        });
        let state = found.unwrap_or_else(|| puzzle.solved().clone());
        Ok(self
            .distance(&state, 0, deadline)?
            .map(|distance| Scramble { state, distance: Some(distance) }))
    }

    /// Takes each change that leaves the level as hard, until it qualifies or stalls.
    fn climb_levels(
        &self,
        mut level: Scramble,
        rng: &mut impl Rng,
        waiting: usize,
        deadline: Deadline<'_>,
    ) -> Result<Scramble> {
        let mut stalls = 0;
        while stalls < PATIENCE && !self.qualifies(level.distance) {
            let mut state = level.state.clone();
            for _ in 0..CHANGES_FOR_A_CELL * self.puzzle().cells() {
                state = changed(self.puzzle(), state, rng);
                if state != level.state && rng.random_bool(0.7) {
                    break;
                }
            }
            let distance = match deadline
                .check()
                .map_err(Error::from)
                .and_then(|()| self.distance(&state, waiting, deadline))
            {
                // The time is for finding the hardest.
                Err(error)
                    if self.deal.hardest
                        && error.kind() == ErrorKind::Limit
                        && !deadline.control.is_cancelled() =>
                {
                    break;
                }
                distance => distance?,
            };
            stalls = if distance > level.distance { 0 } else { stalls + 1 };
            if distance >= level.distance {
                level = Scramble { state, distance };
            }
        }
        Ok(level)
    }
}

/// `state` with a random change, if that gives a level. Each change is as likely as the one that undoes it.
fn changed(puzzle: &Puzzle, state: State, rng: &mut impl Rng) -> State {
    let mut next = state.clone();
    if let Some(shapes) = puzzle.shapes() {
        let pieces = shapes.pieces(&state);
        let count = rng.random_range(1..=3);
        let lifted = Vec::from_iter(pieces.choose_multiple(rng, count));
        lifted.iter().for_each(|(_, cells)| shapes.clear(&mut next, cells));
        // They go among the cells that are free now, which are the same for the way back.
        let free = Vec::from_iter(
            (0..puzzle.cells())
                .filter(|&cell| Some(next.pieces[cell].label) == puzzle.empty_label()),
        );
        let put = |next: State, (label, _): &&(_, Vec<usize>)| {
            let slider = shapes.slider(*label)?;
            let in_lane = Vec::from_iter(free.iter().filter(|&&cell| {
                slider
                    .lane
                    .iter()
                    .all(|(lane, lines)| lines.contains(&shapes.places[cell][*lane as usize]))
            }));
            shapes.with(&next, *label, &shapes.lying(slider, **in_lane.choose(rng)?)?)
        };
        let Some(placed) = lifted.iter().try_fold(next, put) else { return state };
        next = placed;
    } else if let Some((stacks, sizes)) =
        puzzle.stacks().and_then(|stacks| Some((stacks, stacks.sizes.as_ref()?)))
    {
        let (from, to) = (
            rng.random_range(0..puzzle.cells()),
            &stacks.cells[rng.random_range(0..stacks.cells.len())],
        );
        next.pieces.swap(from, to.end - 1);
        if state.pieces[to.end - 1].label != stacks.empty {
            return state;
        }
        let place = |piece: &Piece| {
            (piece.label == stacks.empty, std::cmp::Reverse(sizes[usize::from(piece.label)]))
        };
        stacks.cells.iter().for_each(|cells| next.pieces[cells.clone()].cold_sort_by_key(place));
    } else {
        let [one, other] = [(); 2].map(|()| rng.random_range(0..puzzle.cells()));
        if puzzle.stacks().is_some_and(|stacks| {
            [one, other].iter().any(|&cell| state.pieces[cell].label == stacks.empty)
        }) {
            return state;
        }
        next.pieces.swap(one, other);
    }
    puzzle.state(next.pieces).unwrap_or(state)
}
