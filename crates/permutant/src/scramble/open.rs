//! Fair draws at and near a goal that leaves cells open, where its states are too many to list.
//!
//! A goal state is a random assembly of the pieces, kept with a chance in proportion to its weight if
//! the moves can make it. A state farther out is the end of a random walk back from one, kept only if
//! that walk is its first solution, so that each has just one way to come up.

use std::convert::Infallible;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use num_bigint::BigUint;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::dealer::{Dealer, Scramble, if_affordable, is_open};
use crate::analysis::{Assembly, Verdict};
use crate::options::{Options, Wanted};
use crate::puzzle::{Goal, State};
use crate::resources::{Deadline, Halt, Stop};
use crate::search::Finding;
use crate::solver::Engines;

/// The assemblies among which the greatest weight is sought, times the square of the cells.
const PILOT_WORK: usize = 1 << 24;
const PILOT_DRAWS: (usize, usize) = (64, 4096);
/// Where weights differ, one that the pilot missed may be this many times the greatest that it saw.
const HEADROOM: u32 = 4;
/// Walks serve if there are no more than this of the length, and enough of a trial's are kept.
const MOST_WALKS: u64 = 1 << 32;
const TRIAL_HITS: usize = 3;
const TRIAL_WALKS: usize = 1000;

pub(super) struct GoalStates {
    /// The draws are among the states that this one reaches.
    origin: State,
    /// Each pattern as a goal of its own.
    patterns: Vec<(Goal, Assembly)>,
    /// No weight is expected to be greater.
    bound: BigUint,
    has_warned: AtomicBool,
}

impl GoalStates {
    /// `None` if the goal is not open, or too few assemblies can be reached.
    pub fn new(dealer: &Dealer, deadline: Deadline<'_>) -> Result<Option<Self>, Halt> {
        match is_open(&dealer.goal) {
            true => Ok(if_affordable(Self::piloted(dealer, deadline))?.flatten()),
            false => Ok(None),
        }
    }

    fn piloted(dealer: &Dealer, deadline: Deadline<'_>) -> Result<Option<Self>, Stop> {
        let (puzzle, quota) = (dealer.puzzle(), &mut dealer.quota(deadline));
        let origin = match may_reach(dealer, puzzle.solved(), &dealer.goal, deadline)? {
            true => puzzle.solved(),
            false => &dealer.anchors[0],
        };
        let goal = dealer.engines.facing.narrow(puzzle, origin, &dealer.goal);
        let anatomy = dealer.engines.structure.anatomy(quota)?;
        let mut this = Self {
            origin: origin.clone(),
            patterns: Vec::new(),
            bound: BigUint::ZERO,
            has_warned: false.into(),
        };
        for pattern in &goal.patterns {
            let own = Goal::new(vec![pattern.clone()]).with_wildcards(goal.wildcards);
            this.patterns.push((own, anatomy.assembly(origin, pattern, quota)?));
        }
        let (rng, mut weights) = (&mut ChaCha8Rng::seed_from_u64(0), Vec::new());
        for _ in 0..(PILOT_WORK / puzzle.cells().pow(2)).clamp(PILOT_DRAWS.0, PILOT_DRAWS.1) {
            let Some((state, weight)) = this.propose(dealer, rng, deadline)? else { continue };
            if weight > this.bound && this.admits(dealer, &state, deadline)? {
                this.bound.clone_from(&weight);
            }
            weights.push(weight);
        }
        if weights.iter().any(|weight| *weight != this.bound) {
            this.bound *= HEADROOM;
        }
        Ok((this.bound > BigUint::ZERO).then_some(this))
    }

    fn propose(
        &self,
        dealer: &Dealer,
        rng: &mut impl Rng,
        deadline: Deadline<'_>,
    ) -> Result<Option<(State, BigUint)>, Stop> {
        deadline.check()?;
        let anatomy = dealer.engines.structure.anatomy(&mut dealer.quota(deadline))?;
        let chosen = rng.random_range(0..self.patterns.len());
        let (goal, assembly) = &self.patterns[chosen];
        // A state that meets several patterns counts for the first.
        let is_own = |(state, _): &(State, _)| {
            self.patterns.iter().position(|(goal, _)| goal.accepts(state)) == Some(chosen)
        };
        Ok(anatomy.assemble(&self.origin, assembly, goal.wildcards, rng).filter(is_own))
    }

    fn admits(&self, dealer: &Dealer, state: &State, deadline: Deadline<'_>) -> Result<bool, Stop> {
        Ok(dealer.puzzle().check_state(state).is_ok()
            && may_reach(dealer, &self.origin, &state.into(), deadline)?)
    }

    pub fn draw(
        &self,
        dealer: &Dealer,
        rng: &mut impl Rng,
        deadline: Deadline<'_>,
    ) -> Result<State, Halt> {
        let mut attempt = || {
            let Some((state, weight)) = self.propose(dealer, rng, deadline)? else {
                return Ok(None);
            };
            let is_kept = &self.bound * rng.random::<u64>() < &weight << u64::BITS
                && self.admits(dealer, &state, deadline)?;
            if is_kept && weight > self.bound && !self.has_warned.swap(true, Relaxed) {
                let warning = "some states that meet the goal are dealt less often than the others";
                deadline.control.warn(warning.into());
            }
            Ok(is_kept.then_some(state))
        };
        loop {
            match attempt() {
                Ok(Some(state)) => return Ok(state),
                Err(Stop::Halted(halt)) => return Err(halt),
                Ok(None) | Err(Stop::Spent) => {}
            }
        }
    }
}

fn may_reach(
    dealer: &Dealer,
    start: &State,
    goal: &Goal,
    deadline: Deadline<'_>,
) -> Result<bool, Stop> {
    let verdict = dealer.engines.structure.verdict(start, goal, &mut dealer.quota(deadline))?;
    Ok(!matches!(verdict, Verdict::Unsolvable(_)))
}

/// Fair draws at a small distance from [`GoalStates`].
pub(super) struct Retracer {
    /// They give the first solution.
    engines: Engines,
    /// Each length of walk, with the number of such walks.
    lengths: Vec<(u64, u64)>,
}

impl Retracer {
    /// `None` if too few walks would be kept.
    pub fn new(
        dealer: &Dealer,
        states: &GoalStates,
        deadline: Deadline<'_>,
    ) -> Result<Option<Self>, Halt> {
        let (puzzle, context) = (dealer.puzzle(), dealer.context());
        let Some(wanted) = &dealer.deal.distance else { return Ok(None) };
        let cost = puzzle.common_cost().filter(|_| puzzle.successions().are_free());
        let Some(cost) = cost.or((*wanted.end() == 0).then_some(1)) else { return Ok(None) };
        let moves = puzzle.search_moves().len().max(2) as u64;
        let counted = |length: u64| {
            let walks = moves.checked_pow(length.try_into().ok()?)?;
            (walks <= MOST_WALKS).then_some((length, walks))
        };
        let lengths = (wanted.start().div_ceil(cost)..=wanted.end() / cost).map(counted).collect();
        let Some(lengths) = lengths else { return Ok(None) };
        let options = Options { wanted: Wanted::First, ..context.options.clone() };
        let this = Self { engines: Engines::within(puzzle, context.beside(options)), lengths };
        let (rng, mut hits) = (&mut ChaCha8Rng::seed_from_u64(0), 0);
        for _ in 0..TRIAL_WALKS {
            hits += usize::from(this.attempt(dealer, states, rng, deadline)?.is_some());
            if hits == TRIAL_HITS {
                return Ok(Some(this));
            }
        }
        Ok(None)
    }

    /// `None` if the walk is not kept.
    pub fn attempt(
        &self,
        dealer: &Dealer,
        states: &GoalStates,
        rng: &mut impl Rng,
        deadline: Deadline<'_>,
    ) -> Result<Option<Scramble>, Halt> {
        let (puzzle, walker) = (dealer.puzzle(), dealer.walker()?);
        let Ok(&(length, _)) = self.lengths.choose_weighted(rng, |&(_, walks)| walks) else {
            return Ok(None);
        };
        let (moves, mut walk) = (puzzle.search_moves(), Vec::new());
        let mut packed = walker.encoding.pack(&states.draw(dealer, rng, deadline)?);
        for _ in 0..length {
            let (chosen, mut before) = (moves.choose(rng).copied(), None);
            let Ok(()) =
                walker.space.visit_successors(&packed, &mut Vec::new(), |step, _, state| {
                    if Some(step) == chosen {
                        before = Some(state.to_vec());
                    }
                    Ok::<(), Infallible>(())
                });
            let Some(before) = before else { return Ok(None) };
            packed = before;
            walk.splice(..0, chosen);
        }
        let (state, distance) = (walker.unpack(&packed), puzzle.cost(&walk));
        let is_kept = match dealer.goal.accepts(&state) {
            true => walk.is_empty(),
            false => {
                match dealer.with_query(&state, 0, deadline, |query| self.engines.search(query)) {
                    Finding::Solved(first) => first[0] == walk,
                    Finding::Halted { halt, .. } if halt != Halt::Depth => return Err(halt),
                    _ => false,
                }
            }
        };
        Ok(is_kept.then_some(Scramble { state, distance: Some(distance) }))
    }
}
