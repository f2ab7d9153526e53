//! One input's wait for the table, and its answer from it.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::{Lookup, TableGoal, walk};
use crate::resources::{Deadline, Halt, MILLISECOND};
use crate::search::policy::Demand;
use crate::search::{Finding, Query, Run, Step};

/// The search, of all inputs, before the structure is asked whether a table could serve.
const FIRST_LOOK: u64 = 3 * MILLISECOND;

pub(super) struct LookupRun<'a> {
    engine: &'a Lookup,
    query: Query<'a>,
    target: Option<Arc<TableGoal>>,
    /// The steps that have gone into the table or that it would not save, and so do not pay for it.
    own: u64,
    lower_bound: u64,
    lacks_memory: bool,
}

impl<'a> LookupRun<'a> {
    pub fn new(engine: &'a Lookup, query: Query<'a>) -> Self {
        Self { engine, query, target: None, own: 0, lower_bound: 0, lacks_memory: false }
    }

    fn demand(&self, spent: u64, deadline: Deadline<'_>) -> Demand {
        let spent = spent.saturating_sub(self.own) as f64;
        Demand { spent, ..Demand::of(Query { deadline, ..self.query }, &self.engine.context) }
    }

    fn advance(&mut self, query: Query<'_>) -> Result<Step, Halt> {
        let (Lookup { puzzle, context, .. }, deadline) = (self.engine, query.deadline);
        let Some(TableGoal { slot, skeleton, .. }) = self.target.as_deref() else {
            self.target = self.engine.target(query)?;
            self.own += self.target.as_ref().map_or(0, |target| target.slot.walk_steps);
            let reason = "the states are too many for the memory, too few to gain by it, or cannot be numbered";
            return Ok(if self.target.is_some() { Step::Paused } else { Step::Declined(reason) });
        };
        let Some(table) = slot.table.get() else {
            let is_on =
                self.engine.advance(slot, self.demand(deadline.steps(), deadline), deadline)?;
            let reason = "its table does not fit in the memory, or the states cannot be numbered";
            return Ok(if is_on { Step::Paused } else { Step::Declined(reason) });
        };
        deadline.note_table(|| slot.description(puzzle.name()));
        match walk::solve(table, skeleton, puzzle, query, context) {
            Some(Finding::Halted { halt, lower_bound }) => {
                self.lower_bound = lower_bound;
                Err(halt)
            }
            found => Ok(found.map_or(Step::Declined("the start is not in its table"), Step::Done)),
        }
    }
}

impl Run for LookupRun<'_> {
    fn step(&mut self, deadline: Deadline<'_>, _quota: u64) -> Result<Step, Halt> {
        let before = deadline.steps();
        let step = self.advance(Query { deadline, ..self.query });
        self.own += deadline.steps() - before;
        self.lacks_memory = step == Err(Halt::Memory);
        step
    }

    fn lower_bound(&self) -> u64 {
        self.lower_bound
    }

    fn due(&self, spent: u64, deadline: Deadline<'_>) -> u64 {
        let Lookup { is_promising, has_looked, unbooked, .. } = self.engine;
        match &self.target {
            Some(target) if target.slot.table.get().is_some() => 0,
            Some(target) => target.slot.due(self.demand(spent, deadline)).saturating_add(self.own),
            None if is_promising.load(Relaxed) => 0,
            None if has_looked.load(Relaxed) => u64::MAX,
            None => FIRST_LOOK.saturating_sub(unbooked.load(Relaxed)),
        }
    }

    fn release(&mut self) -> bool {
        self.engine.drop_tables(self.target.as_ref().map(|target| &target.slot))
    }

    fn finish(&mut self, spent: u64) {
        let spent = spent.saturating_sub(self.own);
        match self.target.as_ref().map(|target| &target.slot) {
            Some(slot) if slot.table.get().is_some() => {}
            Some(slot) if self.lacks_memory => slot.give_up(),
            Some(slot) => slot.policy.record(spent as f64),
            None => _ = self.engine.unbooked.fetch_add(spent, Relaxed),
        }
    }
}
