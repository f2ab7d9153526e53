//! The ball that inputs with one anchor share, and the account of when it should grow.
//!
//! Work is counted in successors made. The ball may cost as much as the search that is in sight on the
//! inputs' own sides. A published ball never changes, so searches read it without a lock, and whoever
//! grows it works on a copy.

use std::sync::{Arc, Mutex};

use super::problem::{Anchor, GoalCount, Problem, Spaces};
use super::{lock, saved};
use crate::enumerate::Ball;
use crate::options::Context;
use crate::resources::{Activity, Halt, Watch};
use crate::search::policy::{Demand, Usage};
use crate::space::{Alphabet, Space, Way};

/// The work that starting a search is worth.
const SEARCH_OVERHEAD: u64 = 64;
/// Bytes that load in the time of one unit of work.
const LOADED_FOR_ONE: u64 = 16;
/// A complete ball that took less work is quicker to build again than to keep on disk.
const WORTH_SAVING: u64 = 1 << 21;

#[derive(Debug)]
pub(super) struct Table {
    pub alphabet: Alphabet,
    pub anchor: Anchor,
    pub spaces: Spaces,
    account: Mutex<Account>,
    /// Held by the one thread that is improving the ball. The others use the old one meanwhile.
    improving: Mutex<()>,
}

#[derive(Debug, Default)]
struct Account {
    ball: Option<Arc<Ball>>,
    usage: Usage,
    /// The credit at which improving is next considered.
    review_at: u64,
    /// Growing has run out of memory.
    full: bool,
}

impl Account {
    /// The ball's work includes what the inputs so far have paid for, so those count too.
    fn credit(&self, demand: Demand) -> u64 {
        self.usage.prospect(Demand { batch_ends: false, ..demand }).steps as u64
    }

    fn is_complete(&self) -> bool {
        self.ball.as_ref().is_some_and(|ball| ball.is_complete())
    }
}

impl Table {
    pub fn new(problem: &Problem<'_>, spaces: Spaces) -> Self {
        Self {
            alphabet: problem.encoding.alphabet.clone(),
            anchor: problem.anchor(),
            spaces,
            account: Mutex::default(),
            improving: Mutex::default(),
        }
    }

    pub fn ball(&self) -> Option<Arc<Ball>> {
        lock(&self.account).ball.clone()
    }

    pub fn bytes(&self) -> u64 {
        lock(&self.account).ball.as_ref().map_or(0, |ball| ball.bytes())
    }

    /// Whether more than one input has used it.
    pub fn is_proven(&self) -> bool {
        lock(&self.account).usage.inputs() > 1.0
    }

    /// Books an input, and the work on its own side.
    pub fn book(&self, work: u64) {
        let work = if work > 0 { work + SEARCH_OVERHEAD } else { 0 };
        lock(&self.account).usage.record(work as f64);
    }

    pub fn note(&self, problem: &Problem<'_>, watch: Watch<'_>) {
        watch.note(|stats| {
            let complete = self.ball().filter(|ball| ball.is_complete());
            stats.tables.extend(complete.map(|ball| saved::description(&ball, problem)));
            stats.tables.dedup();
        });
    }

    /// Retains `ball` if it is the largest so far, and says whether it was.
    pub fn offer(&self, ball: &Arc<Ball>) -> bool {
        let size = |ball: &Ball| (ball.is_complete(), ball.len());
        let mut account = lock(&self.account);
        let larger = ball.len() > 0 && account.ball.as_ref().is_none_or(|b| size(b) < size(ball));
        if larger {
            account.ball = Some(ball.clone());
        }
        larger
    }

    /// Like [`offer`](Self::offer), but also saves a complete ball that took real time, or that
    /// mends a damaged file.
    pub fn keep(&self, ball: &Arc<Ball>, problem: &Problem<'_>, context: &Context) -> bool {
        let larger = self.offer(ball);
        let mends = || context.store.is_damaged(&saved::key(problem));
        if larger && ball.is_complete() && (ball.work() >= WORTH_SAVING || mends()) {
            saved::save_if_missing(ball, problem, context);
        }
        larger
    }

    /// Before a search: loads or grows the ball, if the inputs so far have earned that.
    pub fn improve(&self, problem: &Problem<'_>, context: &Context, demand: Demand, watch: Watch) {
        let mut account = lock(&self.account);
        let credit = account.credit(demand);
        if credit <= account.review_at || account.is_complete() {
            return;
        }
        let Ok(_improving) = self.improving.try_lock() else { return };
        account.review_at = credit.saturating_add(credit / 2);
        let full = account.full;
        drop(account);
        let watch = for_tables(watch);
        if !self.load(credit, problem, context, watch) && !full {
            let grown = self.grow(credit, problem, context, watch);
            lock(&self.account).full = grown == Err(Halt::Memory);
        }
    }

    /// During a search: whether a complete ball is now to be had.
    pub fn completes(
        &self,
        demand: Demand,
        problem: &Problem<'_>,
        context: &Context,
        watch: Watch<'_>,
    ) -> bool {
        if let Ok(_improving) = self.improving.try_lock() {
            let credit = lock(&self.account).credit(demand);
            self.load(credit, problem, context, for_tables(watch));
        }
        lock(&self.account).is_complete()
    }

    /// Takes the complete ball from the cache if `credit` pays for that, and mends it if it is
    /// damaged. Whatever fails here, the search can go on without it.
    fn load(&self, credit: u64, problem: &Problem<'_>, context: &Context, watch: Watch) -> bool {
        // Even looking for the file takes longer than an easy search.
        if credit < saved::WORTH_LOOKING || lock(&self.account).is_complete() {
            return false;
        }
        let key = saved::key(problem);
        if context.store.size(&key).is_some_and(|bytes| bytes / LOADED_FOR_ONE <= credit)
            && let Ok(Some(ball)) = saved::load(&key, self.space(problem), context, watch)
        {
            return self.offer(&Arc::new(ball));
        }
        if context.store.is_damaged(&key) && !lock(&self.account).full {
            let grown = self.grow(u64::MAX, problem, context, watch);
            let mut account = lock(&self.account);
            account.full = grown == Err(Halt::Memory);
            if let Some(ball) = account.ball.clone().filter(|ball| ball.is_complete()) {
                drop(account);
                saved::save_if_missing(&ball, problem, context);
                return true;
            }
            // It may only be this search's turn that has ended, so the next one goes on.
            account.review_at = 0;
        }
        false
    }

    pub fn space(&self, problem: &Problem<'_>) -> &Arc<Space> {
        if problem.shared == Way::Forward { &self.spaces.forward } else { &self.spaces.backward }
    }

    /// Adds whole layers for as long as the ball's work stays within `credit`.
    pub fn grow(
        &self,
        credit: u64,
        problem: &Problem<'_>,
        context: &Context,
        watch: Watch<'_>,
    ) -> Result<(), Halt> {
        let budget = &context.budget;
        let can_seed = || match problem.shared {
            Way::Forward => Ok(true),
            Way::Backward => GoalCount::new(problem).finishes_within(credit, watch),
        };
        let mut ball = match self.ball() {
            Some(ball) => ball,
            None if can_seed()? => {
                Arc::new(problem.seeded(problem.shared, &self.spaces, budget, watch)?)
            }
            None => return Ok(()),
        };
        let mut grown = Ok(());
        while grown.is_ok() && !ball.is_complete() && ball.work() + ball.backlog() <= credit {
            watch.control.report(Activity::BuildingTables, ball.frontier());
            grown = Ball::make_mut(&mut ball, budget).and_then(|ball| ball.grow(watch));
        }
        self.keep(&ball, problem, context);
        grown
    }
}

/// A table that an input did not ask for may take only half of the time that it has left.
fn for_tables(watch: Watch<'_>) -> Watch<'_> {
    watch.time_left().map_or(watch, |time| watch.within(time / 2))
}
