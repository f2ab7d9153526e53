//! One input's wait for the table, and its answer from it.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::{Complete, Target, walk};
use crate::resources::{Halt, MILLISECOND, Watch};
use crate::runtime::lock;
use crate::search::policy::Demand;
use crate::search::{Finding, Query, Run, Step};

/// The search, of all inputs, before the structure is asked whether a table could serve.
const FIRST_LOOK: u64 = 3 * MILLISECOND;

pub(super) struct Lookup<'a> {
    engine: &'a Complete,
    query: Query<'a>,
    target: Option<Arc<Target>>,
    /// The steps that have gone into the table, and so do not pay for it.
    own: u64,
    lower_bound: u64,
    lacks_memory: bool,
}

impl<'a> Lookup<'a> {
    pub fn new(engine: &'a Complete, query: Query<'a>) -> Self {
        Self { engine, query, target: None, own: 0, lower_bound: 0, lacks_memory: false }
    }

    fn demand(&self, spent: u64, watch: Watch<'_>) -> Demand {
        let spent = spent.saturating_sub(self.own) as f64;
        Demand { spent, ..Demand::of(Query { watch, ..self.query }, &self.engine.context) }
    }

    fn advance(&mut self, query: Query<'_>) -> Result<Step, Halt> {
        let (Complete { puzzle, context, .. }, watch) = (self.engine, query.watch);
        let Some(Target { account, skeleton, .. }) = self.target.as_deref() else {
            self.target = self.engine.target(query)?;
            let reason = "the states are too many for the memory, too few to gain by it, or cannot be numbered";
            return Ok(if self.target.is_some() { Step::Paused } else { Step::Declined(reason) });
        };
        let Some(table) = account.table.get() else {
            let is_on = self.engine.advance(account, watch)?;
            let reason = "its table does not fit in the memory, or the states cannot be numbered";
            return Ok(if is_on { Step::Paused } else { Step::Declined(reason) });
        };
        watch.note_table(|| account.description(puzzle.name()));
        match walk::solve(table, skeleton, puzzle, query, context) {
            Some(Finding::Halted { halt, lower_bound }) => {
                self.lower_bound = lower_bound;
                Err(halt)
            }
            found => Ok(found.map_or(Step::Declined("the start is not in its table"), Step::Done)),
        }
    }
}

impl Run for Lookup<'_> {
    fn step(&mut self, watch: Watch<'_>, _quota: u64) -> Result<Step, Halt> {
        let before = watch.steps();
        let step = self.advance(Query { watch, ..self.query });
        self.own += watch.steps() - before;
        self.lacks_memory = step == Err(Halt::Memory);
        step
    }

    fn lower_bound(&self) -> u64 {
        self.lower_bound
    }

    fn due(&self, spent: u64, watch: Watch<'_>) -> u64 {
        let Complete { is_promising, has_looked, unbooked, .. } = self.engine;
        match &self.target {
            Some(target) if target.account.table.get().is_some() => 0,
            Some(target) => target.account.due(self.demand(spent, watch)).saturating_add(self.own),
            None if is_promising.load(Relaxed) => 0,
            None if has_looked.load(Relaxed) => u64::MAX,
            None => FIRST_LOOK.saturating_sub(unbooked.load(Relaxed)),
        }
    }

    fn release(&mut self) -> bool {
        self.engine.drop_tables(self.target.as_ref().map(|target| &target.account))
    }

    fn finish(&mut self, spent: u64) {
        let spent = spent.saturating_sub(self.own);
        match self.target.as_ref().map(|target| &target.account) {
            Some(account) if account.table.get().is_some() => {}
            Some(account) if self.lacks_memory => account.give_up(),
            Some(account) => lock(&account.usage).record(spent as f64),
            None => _ = self.engine.unbooked.fetch_add(spent, Relaxed),
        }
    }
}
