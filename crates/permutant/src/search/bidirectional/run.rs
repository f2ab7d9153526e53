//! The search of one input, which keeps its two closed sets while it is paused.

use std::sync::Arc;

use super::meeting::{Ends, Meeting, MeetingEnd};
use super::problem::SearchProblem;
use super::shared::SharedSearch;
use super::{Bidirectional, solutions};
use crate::resources::{Deadline, Halt, MILLISECOND};
use crate::search::policy::Demand;
use crate::search::{Finding, Query, Run, Step};
use crate::space::Way;

/// A shorter step gains too little to be worth its start.
const LEAST_STEP: u64 = 15 * MILLISECOND;

pub(super) struct BidirectionalRun<'a> {
    engine: &'a Bidirectional,
    query: Query<'a>,
    /// The way in which the shared closed set grows, if the inputs are not to tell.
    shared: Option<Way>,
    problem: Option<SearchProblem<'a>>,
    paused: Option<(Arc<SharedSearch>, Ends)>,
    lower_bound: u64,
    spent: u64,
    /// Whether other inputs had left states in the memory when it began.
    is_burdened: bool,
}

impl<'a> BidirectionalRun<'a> {
    pub fn new(engine: &'a Bidirectional, query: Query<'a>, shared: Option<Way>) -> Self {
        let (problem, paused, lower_bound, spent, is_burdened) = Default::default();
        Self { engine, query, shared, problem, paused, lower_bound, spent, is_burdened }
    }

    fn advance(
        &mut self,
        problem: &SearchProblem<'_>,
        deadline: Deadline<'_>,
        quota: u64,
    ) -> Result<Step, Halt> {
        let Bidirectional { context, retained, .. } = self.engine;
        let query = Query { deadline, ..self.query };
        let (table, ends) = match self.paused.take() {
            Some(paused) => paused,
            None => {
                self.is_burdened = retained.holds_states();
                let table = retained.table(problem, &context.budget, deadline)?;
                table.improve(problem, context, Demand::of(query, context), deadline);
                let ends = Ends::new(problem, &table, context, deadline)?;
                (table, ends)
            }
        };
        let mut meeting = Meeting::new(problem, &table.spaces, ends, context, deadline);
        let step = conclude(&mut meeting, &table, query, deadline.steps().saturating_add(quota));
        let ends = meeting.into_ends();
        self.lower_bound = self.lower_bound.max(ends.lower_bound);
        match step {
            // A closed set that has filled the memory would only be in the way of the next input.
            Err(Halt::Memory) => table.book(ends.own_work(problem)),
            _ => self.paused = Some((table, ends)),
        }
        step
    }
}

impl Run for BidirectionalRun<'_> {
    fn step(&mut self, deadline: Deadline<'_>, quota: u64) -> Result<Step, Halt> {
        let (&mut Self { engine, query, shared, .. }, before) = (&mut *self, deadline.steps());
        let problem = self.problem.take().unwrap_or_else(|| {
            engine.problem(
                query.start,
                query.goal,
                shared.unwrap_or_else(|| engine.shared_way(query)),
            )
        });
        let step = self.advance(&problem, deadline, quota);
        self.problem = Some(problem);
        self.spent += deadline.steps() - before;
        step
    }

    fn lower_bound(&self) -> u64 {
        self.lower_bound
    }

    /// Each layer takes several times as long as all before it.
    fn forecast(&self) -> u64 {
        LEAST_STEP.max(3 * self.spent)
    }

    fn release(&mut self) -> bool {
        let had_own = self.paused.take().is_some();
        // What it has grown itself is no reason to try again.
        let had_others =
            self.is_burdened || (self.spent == 0 && self.engine.retained.holds_states());
        self.engine.release();
        (self.query.waiting, self.is_burdened) = (0, false);
        had_own || had_others
    }

    fn finish(&mut self, _spent: u64) {
        let (Some((table, ends)), Some(problem)) = (self.paused.take(), &self.problem) else {
            return;
        };
        let Bidirectional { context, retained, .. } = self.engine;
        table.book(ends.own_work(problem));
        let shared = ends.closed_set(problem.shared).cloned();
        drop(ends);
        if shared.is_some_and(|closed_set| table.keep(&closed_set, problem, context)) {
            retained.trim(&context.budget);
        }
    }
}

/// Searches until there is a finding, or the deadline has counted to `last_step`.
fn conclude(
    meeting: &mut Meeting<'_>,
    table: &SharedSearch,
    query: Query<'_>,
    last_step: u64,
) -> Result<Step, Halt> {
    let Meeting { problem, context, deadline, .. } = *meeting;
    loop {
        match meeting.run(last_step)? {
            MeetingEnd::Met => {
                table.note(problem, deadline);
                query.make_way()?;
                let mut found = Vec::new();
                let ended = solutions::solutions(meeting, query, &mut found);
                return query.listed(found, ended).map(Step::Done);
            }
            MeetingEnd::Unsolvable(reason) => {
                return Ok(Step::Done(Finding::Unsolvable(reason.into())));
            }
            MeetingEnd::Paused => {}
        }
        let spent = meeting.ends.own_work(problem);
        if spent <= meeting.ends.look_at {
            return Ok(Step::Paused);
        }
        meeting.ends.look_at = 2 * spent;
        let spent = spent as f64;
        if table.completes(
            Demand { spent, ..Demand::of(query, context) },
            problem,
            context,
            deadline,
        ) {
            let lower_bound = meeting.ends.lower_bound;
            meeting.ends = Ends::new(problem, table, context, deadline)?;
            (meeting.ends.lower_bound, meeting.ends.look_at) = (lower_bound, u64::MAX);
        }
    }
}
