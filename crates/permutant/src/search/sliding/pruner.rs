//! When to learn a larger automaton. Each prunes a little more than the last and takes several
//! times as long to learn, so it is learnt once that is a small part of the work in sight.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, PoisonError, RwLock};

use super::automaton::Automaton;
use super::ladder::{Demand, nodes_in};
use crate::analysis::SlidingBoard;
use crate::options::Context;
use crate::resources::Watch;

/// The walks to try, each with the nodes of search that it takes to earn that.
const SIZES: [(usize, u64); 4] =
    [(30_000, 600_000), (130_000, 6_000_000), (600_000, 80_000_000), (3_000_000, 1_500_000_000)];

#[derive(Debug)]
pub(super) struct Pruner {
    current: RwLock<Arc<Automaton>>,
    /// How many of [`SIZES`] have been tried. Locked while one is being learnt.
    tried: Mutex<usize>,
    /// All the nodes searched.
    pub spent: AtomicU64,
}

impl Pruner {
    pub fn new(board: &SlidingBoard) -> Self {
        let current = RwLock::new(Automaton::without_reversals(&board.neighbours).into());
        Self { current, tried: 0.into(), spent: 0.into() }
    }

    /// The automaton to search with. No thread waits for another to learn one.
    pub fn automaton(
        &self,
        demand: Demand,
        board: &SlidingBoard,
        context: &Context,
        watch: Watch<'_>,
    ) -> Arc<Automaton> {
        let work =
            self.spent.load(Relaxed).saturating_add(demand.next).saturating_mul(demand.leverage);
        let is_earned = |&(walks, price): &(usize, u64)| {
            price <= work && 20 * (walks as u64) < nodes_in(watch.remaining())
        };
        if let Some(index) = SIZES.iter().rposition(is_earned)
            && let Ok(mut tried) = self.tried.try_lock()
            && index >= *tried
        {
            *tried = index + 1;
            // If a limit is in the way, the old automaton is as right.
            if let Ok(learnt) = Automaton::learn(&board.neighbours, SIZES[index].0, context, watch)
            {
                self.install(learnt);
            }
        }
        self.current.read().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Keeps the current automaton for good.
    #[cfg(test)]
    pub fn freeze(&self) {
        *self.tried.lock().unwrap() = SIZES.len();
    }

    pub fn install(&self, automaton: Automaton) {
        *self.current.write().unwrap_or_else(PoisonError::into_inner) = automaton.into();
    }
}
