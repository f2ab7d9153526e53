//! When to learn a larger automaton. Each prunes a little more than the last and takes several
//! times as long to learn, so it is learnt once that is a small part of the work in sight.

use std::sync::{Arc, Mutex};

use super::automaton::SlideAutomaton;
use crate::analysis::SlidingBoard;
use crate::options::Context;
use crate::resources::Deadline;
use crate::runtime::lock;
use crate::search::policy::{Demand, Offer, Policy};

/// The walks to learn from, each with the share of the search that it saves beyond the last.
const SIZES: [(usize, f64); 4] =
    [(30_000, 0.4), (130_000, 0.18), (600_000, 0.06), (3_000_000, 0.017)];
const STEPS_FOR_A_WALK: f64 = 100.0;

#[derive(Debug)]
pub(super) struct Pruner {
    current: Mutex<Arc<SlideAutomaton>>,
    pub policy: Policy,
    /// How many of [`SIZES`] have been tried. Locked while one is being learnt.
    tried: Mutex<usize>,
}

impl Pruner {
    pub fn new(board: &SlidingBoard) -> Self {
        let automaton = SlideAutomaton::without_reversals(&board.neighbours).into();
        Self { current: Mutex::new(automaton), policy: Policy::default(), tried: 0.into() }
    }

    pub fn current(&self) -> Arc<SlideAutomaton> {
        lock(&self.current).clone()
    }

    /// The automaton to search with. No thread waits for another to learn one.
    pub fn automaton(
        &self,
        demand: Demand,
        board: &SlidingBoard,
        context: &Context,
        deadline: Deadline<'_>,
    ) -> Arc<SlideAutomaton> {
        let prospect = self.policy.prospect(demand);
        let offers =
            SIZES.map(|(walks, saving)| Offer { cost: STEPS_FOR_A_WALK * walks as f64, saving });
        if let Some(index) = offers.iter().rposition(|&offer| prospect.pays_for(offer))
            && let Ok(mut tried) = self.tried.try_lock()
            && index >= *tried
        {
            *tried = index + 1;
            let walks = SIZES[index].0;
            // If a limit is in the way, the old automaton is as right.
            let _ = self.policy.buy(prospect, offers[index], deadline, || {
                self.install(SlideAutomaton::learn(&board.neighbours, walks, context, deadline)?);
                Ok(Some(format!("move pruning from {walks} walks")))
            });
        }
        self.current()
    }

    /// Keeps the current automaton for good.
    #[cfg(test)]
    pub fn freeze(&self) {
        *self.tried.lock().unwrap() = SIZES.len();
    }

    pub fn install(&self, automaton: SlideAutomaton) {
        *lock(&self.current) = automaton.into();
    }
}
