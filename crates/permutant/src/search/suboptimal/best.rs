//! The cheapest solution known of one input, shared by all that work on it.

use std::sync::Mutex;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use crate::puzzle::{Move, Puzzle};
use crate::resources::{Activity, Control};
use crate::runtime::lock;
use crate::search::Query;

#[derive(Debug)]
pub(crate) struct Best<'a> {
    puzzle: &'a Puzzle,
    moves: Mutex<Option<Vec<Move>>>,
    cost: AtomicU64,
    floor: AtomicU64,
    control: Option<&'a Control>,
}

impl<'a> Best<'a> {
    pub fn new(puzzle: &'a Puzzle) -> Self {
        Self {
            puzzle,
            moves: Mutex::new(None),
            cost: u64::MAX.into(),
            floor: 0.into(),
            control: None,
        }
    }

    /// Has both bounds shown as progress.
    pub fn shown_by(mut self, control: &'a Control) -> Self {
        self.control = Some(control);
        self
    }

    /// Keeps `moves`, which must solve the input, if they are the cheapest so far.
    pub fn offer(&self, moves: Vec<Move>) {
        let (cost, mut kept) = (self.puzzle.cost(&moves), lock(&self.moves));
        if cost < self.cost() {
            self.cost.store(cost, Relaxed);
            *kept = Some(moves);
            self.show();
        }
    }

    /// `u64::MAX` while there is no solution.
    pub fn cost(&self) -> u64 {
        self.cost.load(Relaxed)
    }

    pub fn moves(&self) -> Option<Vec<Move>> {
        lock(&self.moves).clone()
    }

    /// Hands the solution over without a copy, once the work has ended.
    pub fn take(&self) -> Option<Vec<Move>> {
        lock(&self.moves).take()
    }

    /// About how long the solution takes to replay, by the time for its first moves.
    pub fn replay_time(&self, Query { start, deadline, .. }: Query<'_>) -> Duration {
        const PARTS: usize = 32;
        let (kept, began) = (lock(&self.moves), deadline.elapsed());
        let moves = kept.as_deref().unwrap_or_default();
        if moves.len() < PARTS * PARTS {
            return Duration::ZERO;
        }
        drop(self.puzzle.apply(start, &moves[..moves.len() / PARTS]));
        (deadline.elapsed() - began) * PARTS as u32
    }

    /// Notes a proof that no solution costs less than `floor`.
    pub fn raise_floor(&self, floor: u64) {
        self.floor.fetch_max(floor, Relaxed);
        self.show();
    }

    pub fn floor(&self) -> u64 {
        self.floor.load(Relaxed)
    }

    pub fn is_optimal(&self) -> bool {
        self.cost() <= self.floor()
    }

    fn show(&self) {
        let Some(control) = self.control else { return };
        if self.floor() > 0 {
            control.report(Activity::Searching, self.floor());
        }
        control.report_best(Some(self.cost()).filter(|&cost| cost < u64::MAX));
    }
}

impl Drop for Best<'_> {
    fn drop(&mut self) {
        if let Some(control) = self.control.filter(|_| self.cost() < u64::MAX) {
            control.report_best(None);
        }
    }
}
