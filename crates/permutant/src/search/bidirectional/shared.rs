//! The closed set that inputs with one anchor share, and the record of when it should grow.
//!
//! Work is counted in successors made. The closed set may cost as much as the search that is in sight on the
//! inputs' own sides. A published closed set never changes, so searches read it without a lock, and whoever
//! grows it works on a copy.

use std::sync::{Arc, Mutex};

use super::problem::{Anchor, GoalCount, SearchProblem, Spaces};
use super::{lock, saved};
use crate::bfs::ClosedSet;
use crate::options::Context;
use crate::resources::{Activity, Deadline, Halt};
use crate::search::policy::{Demand, Policy};
use crate::space::{Alphabet, Space, Way};

/// The work that starting a search is worth.
const SEARCH_OVERHEAD: u64 = 64;
/// Bytes that load in the time of one unit of work.
const LOADED_FOR_ONE: u64 = 16;
/// A complete closed set that took less work is quicker to build again than to keep on disk.
const WORTH_SAVING: u64 = 1 << 21;

#[derive(Debug)]
pub(super) struct SharedSearch {
    pub alphabet: Alphabet,
    pub anchor: Anchor,
    pub spaces: Spaces,
    growth: Mutex<Growth>,
    /// Held by the one thread that is improving the closed set. The others use the old one meanwhile.
    improving: Mutex<()>,
}

#[derive(Debug, Default)]
struct Growth {
    closed_set: Option<Arc<ClosedSet>>,
    policy: Policy,
    /// The credit at which improving is next considered.
    review_at: u64,
    /// Growing has run out of memory.
    full: bool,
}

impl Growth {
    /// The closed set's work includes what the inputs so far have paid for, so those count too. It
    /// grows in small steps, and so need not look far ahead.
    fn credit(&self, demand: Demand) -> u64 {
        self.policy.prospect(Demand { batch_ends: false, waiting: 0, ..demand }).steps as u64
    }

    fn is_complete(&self) -> bool {
        self.closed_set.as_ref().is_some_and(|closed_set| closed_set.is_complete())
    }
}

impl SharedSearch {
    pub fn new(problem: &SearchProblem<'_>, spaces: Spaces) -> Self {
        Self {
            alphabet: problem.encoding.alphabet.clone(),
            anchor: problem.anchor(),
            spaces,
            growth: Mutex::default(),
            improving: Mutex::default(),
        }
    }

    pub fn closed_set(&self) -> Option<Arc<ClosedSet>> {
        lock(&self.growth).closed_set.clone()
    }

    pub fn bytes(&self) -> u64 {
        lock(&self.growth).closed_set.as_ref().map_or(0, |closed_set| closed_set.bytes())
    }

    /// Whether more than one input has used it.
    pub fn is_proven(&self) -> bool {
        lock(&self.growth).policy.inputs() > 1.0
    }

    /// Books an input, and the work on its own side.
    pub fn book(&self, work: u64) {
        let work = if work > 0 { work + SEARCH_OVERHEAD } else { 0 };
        lock(&self.growth).policy.record(work as f64);
    }

    pub fn note(&self, problem: &SearchProblem<'_>, deadline: Deadline<'_>) {
        deadline.note(|stats| {
            let complete = self.closed_set().filter(|closed_set| closed_set.is_complete());
            stats
                .tables
                .extend(complete.map(|closed_set| saved::description(&closed_set, problem)));
            stats.tables.dedup();
        });
    }

    /// Retains `closed_set` if it is the largest so far, and says whether it was.
    pub fn offer(&self, closed_set: &Arc<ClosedSet>) -> bool {
        let size = |closed_set: &ClosedSet| (closed_set.is_complete(), closed_set.len());
        let mut growth = lock(&self.growth);
        let larger = closed_set.len() > 0
            && growth.closed_set.as_ref().is_none_or(|b| size(b) < size(closed_set));
        if larger {
            growth.closed_set = Some(closed_set.clone());
        }
        larger
    }

    /// Like [`offer`](Self::offer), but also saves a complete closed set that took real time, or that
    /// mends a damaged file.
    pub fn keep(
        &self,
        closed_set: &Arc<ClosedSet>,
        problem: &SearchProblem<'_>,
        context: &Context,
    ) -> bool {
        let larger = self.offer(closed_set);
        let mends = || context.store.is_damaged(&saved::key(problem));
        if larger && closed_set.is_complete() && (closed_set.work() >= WORTH_SAVING || mends()) {
            saved::save_if_missing(closed_set, problem, context);
        }
        larger
    }

    /// Before a search: loads or grows the closed set, if the inputs so far have earned that.
    pub fn improve(
        &self,
        problem: &SearchProblem<'_>,
        context: &Context,
        demand: Demand,
        deadline: Deadline,
    ) {
        let mut growth = lock(&self.growth);
        let credit = growth.credit(demand);
        if credit <= growth.review_at || growth.is_complete() {
            return;
        }
        let Ok(_improving) = self.improving.try_lock() else { return };
        growth.review_at = credit.saturating_add(credit / 2);
        let full = growth.full;
        drop(growth);
        let deadline = for_tables(deadline);
        if !self.load(credit, problem, context, deadline) && !full {
            let grown = self.grow(credit, problem, context, deadline);
            lock(&self.growth).full = grown == Err(Halt::Memory);
        }
    }

    /// During a search: whether a complete closed set is now to be had.
    pub fn completes(
        &self,
        demand: Demand,
        problem: &SearchProblem<'_>,
        context: &Context,
        deadline: Deadline<'_>,
    ) -> bool {
        if let Ok(_improving) = self.improving.try_lock() {
            let credit = lock(&self.growth).credit(demand);
            self.load(credit, problem, context, for_tables(deadline));
        }
        lock(&self.growth).is_complete()
    }

    /// Takes the complete closed set from the cache if `credit` pays for that, and mends it if it is
    /// damaged. Whatever fails here, the search can go on without it.
    fn load(
        &self,
        credit: u64,
        problem: &SearchProblem<'_>,
        context: &Context,
        deadline: Deadline,
    ) -> bool {
        // Even looking for the file takes longer than an easy search.
        if credit < saved::WORTH_LOOKING || lock(&self.growth).is_complete() {
            return false;
        }
        let key = saved::key(problem);
        if context.store.size(&key).is_some_and(|bytes| bytes / LOADED_FOR_ONE <= credit)
            && let Ok(Some(closed_set)) = saved::load(&key, self.space(problem), context, deadline)
        {
            return self.offer(&Arc::new(closed_set));
        }
        if context.store.is_damaged(&key) && !lock(&self.growth).full {
            let grown = self.grow(u64::MAX, problem, context, deadline);
            let mut growth = lock(&self.growth);
            growth.full = grown == Err(Halt::Memory);
            if let Some(closed_set) =
                growth.closed_set.clone().filter(|closed_set| closed_set.is_complete())
            {
                drop(growth);
                saved::save_if_missing(&closed_set, problem, context);
                return true;
            }
            // It may only be this search's turn that has ended, so the next one goes on.
            growth.review_at = 0;
        }
        false
    }

    pub fn space(&self, problem: &SearchProblem<'_>) -> &Arc<Space> {
        if problem.shared == Way::Forward { &self.spaces.forward } else { &self.spaces.backward }
    }

    /// Adds whole layers for as long as the closed set's work stays within `credit`.
    pub fn grow(
        &self,
        credit: u64,
        problem: &SearchProblem<'_>,
        context: &Context,
        deadline: Deadline<'_>,
    ) -> Result<(), Halt> {
        let budget = &context.budget;
        let can_seed = || match problem.shared {
            Way::Forward => Ok(true),
            Way::Backward => GoalCount::new(problem).finishes_within(credit, deadline),
        };
        let mut closed_set = match self.closed_set() {
            Some(closed_set) => closed_set,
            None if can_seed()? => {
                Arc::new(problem.seeded(problem.shared, &self.spaces, budget, deadline)?)
            }
            None => return Ok(()),
        };
        let mut grown = Ok(());
        while grown.is_ok()
            && !closed_set.is_complete()
            && closed_set.work() + closed_set.backlog() <= credit
        {
            deadline.control.report(Activity::BuildingTables, closed_set.frontier());
            grown = ClosedSet::make_mut(&mut closed_set, budget)
                .and_then(|closed_set| closed_set.grow(deadline));
        }
        self.keep(&closed_set, problem, context);
        grown
    }
}

/// A table that an input did not ask for may take only half of the time that it has left.
fn for_tables(deadline: Deadline<'_>) -> Deadline<'_> {
    deadline.time_left().map_or(deadline, |time| deadline.within(time / 2))
}
