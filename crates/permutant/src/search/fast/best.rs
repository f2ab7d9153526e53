//! The cheapest solution known of one input, shared by all that work on it.

use std::sync::Mutex;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use crate::puzzle::{Move, Puzzle};
use crate::sys::lock;

#[derive(Debug)]
pub(crate) struct Best<'a> {
    puzzle: &'a Puzzle,
    moves: Mutex<Option<Vec<Move>>>,
    cost: AtomicU64,
    floor: AtomicU64,
}

impl<'a> Best<'a> {
    pub fn new(puzzle: &'a Puzzle) -> Self {
        Self { puzzle, moves: Mutex::new(None), cost: u64::MAX.into(), floor: 0.into() }
    }

    /// Keeps `moves`, which must solve the input, if they are the cheapest so far.
    pub fn offer(&self, moves: Vec<Move>) {
        let (cost, mut kept) = (self.puzzle.cost(&moves), lock(&self.moves));
        if cost < self.cost() {
            self.cost.store(cost, Relaxed);
            *kept = Some(moves);
        }
    }

    /// `u64::MAX` while there is no solution.
    pub fn cost(&self) -> u64 {
        self.cost.load(Relaxed)
    }

    pub fn moves(&self) -> Option<Vec<Move>> {
        lock(&self.moves).clone()
    }

    /// Notes a proof that no solution costs less than `floor`.
    pub fn raise_floor(&self, floor: u64) {
        self.floor.fetch_max(floor, Relaxed);
    }

    pub fn floor(&self) -> u64 {
        self.floor.load(Relaxed)
    }

    pub fn is_optimal(&self) -> bool {
        self.cost() <= self.floor()
    }
}
