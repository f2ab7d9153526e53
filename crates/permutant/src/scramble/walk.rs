//! Random moves away from the goal. They are made backwards, so that what they reach can be solved
//! even where moves go one way.

use std::convert::Infallible;
use std::sync::Arc;

use rand::Rng;
use rand::seq::IndexedRandom;

use super::Scramble;
use super::dealer::Dealer;
use crate::error::Result;
use crate::puzzle::State;
use crate::resources::{Deadline, Halt};
use crate::space::{Decoding, Encoding, Measure, Space, Way};

/// The most moves between two calls of the solver.
const LONGEST_LEG: u64 = 256;
/// Legs since the last record, after which a climb is given up.
const MOST_FAILURES: usize = 400;
/// A climb steps aside, ever farther, after so many legs in a row have failed to rise.
const PATIENCE: u32 = 6;

pub(super) struct Walker {
    pub encoding: Encoding,
    pub space: Arc<Space>,
    way: Way,
}

impl Walker {
    pub fn new(dealer: &Dealer) -> Result<Self, Halt> {
        let (puzzle, budget) = (dealer.puzzle(), &dealer.context().budget);
        let encoding = Encoding::faithful(puzzle);
        let way = if dealer.outwards { Way::Forward } else { Way::Backward };
        let space = Space::new(
            puzzle,
            &encoding.alphabet,
            way,
            Measure::Cost,
            budget,
            dealer.first_deadline(),
        )?;
        Ok(Self { encoding, space: Arc::new(space), way })
    }

    /// The packed states from which moves may set out. Where some moves may not follow others,
    /// a packed state also has the move that led to it, and a goal may be reached by any.
    pub fn starts(&self, state: &State) -> Vec<u64> {
        let (packed, mut starts) = (self.encoding.pack(state), Vec::new());
        if self.way == Way::Forward {
            return packed;
        }
        self.space.push_variants(&packed, &mut starts);
        starts
    }

    fn random_start(&self, state: &State, rng: &mut impl Rng) -> Vec<u64> {
        let (starts, words) = (self.starts(state), self.space.words());
        starts[rng.random_range(0..starts.len() / words) * words..][..words].to_vec()
    }

    pub fn unpack(&self, state: &[u64]) -> State {
        Decoding::new(&self.encoding).unpack(state)
    }

    /// The states one move on, each with its least cost, in an order that depends on them alone.
    fn neighbours(&self, state: &[u64]) -> Vec<(Vec<u64>, u64)> {
        let mut found = Vec::new();
        let Ok(()) = self.space.visit_successors(state, &mut Vec::new(), |_, cost, next| {
            found.push((next.to_vec(), cost));
            Ok::<(), Infallible>(())
        });
        found.sort_unstable();
        found.dedup_by(|later, earlier| later.0 == earlier.0);
        found
    }

    /// The end of `moves` moves, each as likely as any other.
    pub fn wander(
        &self,
        start: &State,
        moves: u64,
        rng: &mut impl Rng,
        deadline: Deadline<'_>,
    ) -> Result<State, Halt> {
        let mut state = self.random_start(start, rng);
        for _ in 0..moves {
            deadline.check()?;
            if let Some((next, _)) = self.neighbours(&state).choose(rng) {
                state.clone_from(next);
            }
        }
        Ok(self.unpack(&state))
    }

    /// The end of at most `moves` moves that cost at most `allowance` in all. Where there is a
    /// choice, none undoes the one before or could be merged with it.
    fn stride(
        &self,
        start: &State,
        (moves, mut allowance): (u64, u64),
        rng: &mut impl Rng,
        deadline: Deadline<'_>,
    ) -> Result<State, Halt> {
        let mut state = self.random_start(start, rng);
        let (mut previous, mut near) = (Vec::new(), Vec::<(Vec<u64>, u64)>::new());
        for _ in 0..moves {
            deadline.check()?;
            let neighbours = self.neighbours(&state);
            let affordable: Vec<_> = neighbours.iter().filter(|n| n.1 <= allowance).collect();
            let leads_on = |next: &&(Vec<u64>, u64)| {
                next.0 != previous && near.binary_search_by(|n| n.0.cmp(&next.0)).is_err()
            };
            let onward: Vec<_> = affordable.iter().copied().filter(leads_on).collect();
            let Some((next, cost)) = onward.choose(rng).or_else(|| affordable.choose(rng)) else {
                break;
            };
            allowance -= cost;
            previous = std::mem::replace(&mut state, next.clone());
            near = neighbours;
        }
        Ok(self.unpack(&state))
    }

    /// Walks on by as much as the distance still falls short, which can never overshoot, and keeps
    /// the legs that do not lose ground. `None` if it gets no nearer for too long.
    pub fn climb(
        &self,
        dealer: &Dealer,
        rng: &mut impl Rng,
        waiting: usize,
        deadline: Deadline<'_>,
    ) -> Result<Option<Scramble>> {
        let aim = dealer.deal.distance.clone().map_or(0, |range| rng.random_range(range));
        let (mut state, mut distance) = (dealer.start(rng, deadline)?, 0);
        let (mut record, mut failures, mut stalls) = (0, 0, 0);
        // In a range, the aim may lie beyond the farthest state, so a stalled climb settles.
        while distance != aim && !(stalls == PATIENCE && dealer.qualifies(Some(distance))) {
            if failures > MOST_FAILURES {
                return Ok(None);
            }
            // A costly move may be the only way on from here, so a stalled climb starts afresh.
            if failures % 100 == 99 && self.space.cost_classes().len() > 1 {
                (state, distance) = (dealer.start(rng, deadline)?, 0);
            }
            let (gap, is_fed_up) = (aim - distance, stalls == PATIENCE);
            // On a board with corridors, the way on from a peak may lie far below it.
            let leg = match is_fed_up {
                true => (1 + failures as u64 / u64::from(PATIENCE + 1), u64::MAX),
                false => ((gap.min(LONGEST_LEG) >> stalls).max(1), gap),
            };
            let next = self.stride(&state, leg, rng, deadline)?;
            let reached = dealer.distance(&next, waiting, deadline)?.filter(|&d| d <= aim);
            failures = if reached <= Some(record) { failures + 1 } else { 0 };
            record = record.max(reached.unwrap_or(0));
            stalls = if is_fed_up || reached > Some(distance) { 0 } else { stalls + 1 };
            if let Some(reached) = reached.filter(|&reached| is_fed_up || reached >= distance) {
                (state, distance) = (next, reached);
            }
        }
        Ok(Some(Scramble { state, distance: Some(distance) }))
    }
}
