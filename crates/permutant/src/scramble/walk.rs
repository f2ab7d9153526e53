//! Random moves away from the goal. They are made backwards, so that what they reach can be solved
//! even where moves go one way.

use std::convert::Infallible;
use std::sync::Arc;

use rand::Rng;
use rand::seq::IndexedRandom;

use crate::error::Result;
use crate::puzzle::{Goal, Puzzle, State};
use crate::resources::{Budget, Deadline, Halt};
use crate::space::{Decoding, Encoding, Measure, Space, Way};

pub(super) struct Walker {
    pub encoding: Encoding,
    pub space: Arc<Space>,
    way: Way,
}

impl Walker {
    pub fn new(
        puzzle: &Puzzle,
        goal: &Goal,
        way: Way,
        budget: &Budget,
        deadline: Deadline<'_>,
    ) -> Result<Self, Halt> {
        let encoding = Encoding::for_listing(puzzle, goal, way);
        let space = Space::for_listing(puzzle, &encoding, (way, Measure::Cost), budget, deadline)?;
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
        for cost_class in self.space.cost_classes() {
            let Ok(()) = self.space.expand(cost_class, state, &mut |batch| {
                found.extend(
                    batch.chunks_exact(state.len()).map(|next| (next.to_vec(), cost_class.cost)),
                );
                Ok::<(), Infallible>(())
            });
        }
        found.sort_unstable();
        found.dedup_by(|later, earlier| later.0 == earlier.0);
        found
    }

    /// The end of `moves` moves, each as likely as any other.
    pub fn random_walk(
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
    pub fn stride(
        &self,
        start: &State,
        moves: u64,
        mut allowance: u64,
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
}
