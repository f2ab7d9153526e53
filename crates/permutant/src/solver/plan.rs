//! Which engines an input gets, and their shares. This is the only place that chooses among them.

use std::sync::atomic::Ordering::Relaxed;

use super::Engines;
use super::outlook::log_arrangements;
use super::scheduler::{Entry, Scheduler};
use crate::analysis::{Structure, Verdict};
use crate::error::{Error, ErrorKind, Result};
use crate::options::Engine;
use crate::resources::{Deadline, Halt, MILLISECOND, Stop};
use crate::search::{Best, Finding, Query, Run, Started, Step};
use crate::space::graph::NOT_CELLWISE;

/// What is called the engine of an answer that took no search.
pub(super) const ANALYSIS: &str = "analysis";
/// What the analysis may take before the search has had a step: some milliseconds' worth.
pub(super) const FIRST_STEPS: u64 = 1 << 23;
/// An input that is solved in these steps never pays for setting up IDA*.
const HEAD_START: u64 = 6 * MILLISECOND;
/// With fewer, one input is solved from both ends before heuristics could be chosen.
const FEWEST_STATES: f64 = 1e6;
/// When an engine joins that is not expected to win, and takes long to set up.
const LATE_START: u64 = 500 * MILLISECOND;

impl Engines {
    /// The engines that prove a solution cheapest.
    pub(super) fn plan<'a>(&'a self, query: Query<'a>) -> Vec<Entry<'a>> {
        let entry = |engine: Engine| {
            let explain =
                |why: &&str| query.deadline.explain(|| format!("{} is out: {why}", engine.name()));
            Some(Entry::new(engine.name(), self.start(engine, query).inspect_err(explain).ok()?))
        };
        let racing = |engine, shares, delay| {
            entry(engine).map(|mut entry| {
                (entry.shares, entry.delay) = (Some(shares), delay);
                entry
            })
        };
        if query.engine != Engine::Auto {
            return Vec::from_iter(racing(query.engine, [1.0; 2], 0));
        } else if !self.puzzle.capabilities().is_cellwise {
            return Vec::from_iter(racing(Engine::AStar, [1.0; 2], 0));
        }
        let sliding = self.sliding(query.goal).ok();
        if sliding.as_ref().is_some_and(|(_, goal)| goal.suits) {
            return Vec::from_iter(racing(Engine::IdaSliding, [1.0; 2], 0));
        }
        let mut linear =
            self.linear.start(query).ok().map(|run| Entry::new(Engine::Linear.name(), run));
        linear.iter_mut().for_each(|entry| entry.shares = Some([32.0; 2]));
        // The sliding kernel has better heuristics, and finds even those too weak for the goal.
        let is_open = sliding.is_none() || query.goal.wildcards > 0;
        let is_huge = is_open && self.is_huge(query.start, query.deadline);
        let is_worth_a_look = is_huge
            || self.searched.load(Relaxed) > HEAD_START / 4
            || log_arrangements(&self.puzzle) > FEWEST_STATES.ln();
        let is_strong =
            is_open && is_worth_a_look && linear.is_none() && self.general.is_strong(query);
        let head_start = if is_strong || linear.is_some() { HEAD_START } else { 0 };
        let mut meeting = racing(Engine::Bidirectional, [1.0, 8.0], head_start);
        // Under rules there may be no solution, which IDA* would never find out.
        let is_free = self.puzzle.capabilities().is_free;
        meeting.iter_mut().for_each(|entry| entry.yields_memory = is_free && !is_strong);
        let has_tables = is_huge && self.permutation.objection(query.goal).is_none();
        let tuned = if sliding.is_some() {
            // It is slower here, but needs no memory.
            racing(Engine::IdaSliding, [1.0; 2], u64::MAX)
        } else if !has_tables {
            None
        } else if is_strong || linear.is_some() {
            racing(Engine::IdaPermutation, [0.5, 16.0], LATE_START)
        } else {
            // It has to build its tables before it can show what it is worth.
            let is_ready = self.ida_won.load(Relaxed) && self.permutation.is_aimed_at(query.goal);
            racing(Engine::IdaPermutation, [16.0; 2], if is_ready { 0 } else { HEAD_START })
        };
        let mut general = match (is_strong, has_tables) {
            (true, _) => racing(Engine::IdaGeneral, [4.0, if is_free { 64.0 } else { 8.0 }], 0),
            (false, true) => racing(Engine::IdaGeneral, [0.125, 8.0], LATE_START),
            (false, false) => {
                is_huge.then(|| racing(Engine::IdaGeneral, [1.0, 8.0], HEAD_START)).flatten()
            }
        };
        general.iter_mut().for_each(|entry| entry.is_optional = !(is_strong && is_free));
        let mut lookup = entry(Engine::Lookup);
        // Numbering the states takes long, and a search under a strong heuristic is mostly short.
        lookup
            .iter_mut()
            .filter(|_| is_strong && query.waiting < 1000)
            .for_each(|entry| entry.delay = 4 * HEAD_START);
        [meeting, lookup, linear, tuned, general].into_iter().flatten().collect()
    }

    fn start<'a>(&'a self, engine: Engine, query: Query<'a>) -> Started<'a> {
        match engine {
            Engine::Auto | Engine::Suboptimal => Err("it proves nothing"),
            Engine::AStar => Ok(self.astar.start(query)),
            _ if !self.puzzle.capabilities().is_cellwise => Err(NOT_CELLWISE),
            Engine::Bidirectional => Ok(self.bidirectional.start(query)),
            Engine::Lookup => self.lookup.start(query),
            Engine::IdaSliding => {
                self.sliding(query.goal).map(|(sliding, goal)| sliding.start(goal, query))
            }
            Engine::IdaPermutation => self.permutation.start(query),
            Engine::Linear => self.linear.start(query),
            Engine::IdaGeneral => self.general.start(query),
        }
    }

    /// An error if the query names an engine that plainly cannot take it.
    pub(super) fn check_engine(&self, query: Query<'_>) -> Result<()> {
        match query.engine {
            Engine::Auto | Engine::Suboptimal => Ok(()),
            engine => self.start(engine, query).map(drop).map_err(|why| refusal(engine, why)),
        }
    }

    pub(super) fn scheduler<'a>(
        &'a self,
        entries: Vec<Entry<'a>>,
        best: &'a Best<'a>,
    ) -> Scheduler<'a> {
        Scheduler::new(entries, best, &self.admission, &self.context.threads)
    }

    /// The test of whether the moves can solve the input at all, as a run.
    pub(super) fn analysis<'a>(&'a self, query: Query<'a>) -> Entry<'a> {
        Entry::new(ANALYSIS, Box::new(Analysis { engines: self, query, steps: FIRST_STEPS }))
    }
}

pub(super) fn refusal(engine: Engine, reason: &str) -> Error {
    let cause = format!("the engine {} cannot solve this: {reason}", engine.name());
    Error::new(ErrorKind::Usage, cause).with_help("leave the choice of engine to auto")
}

/// While the verdict is too costly, it takes ever longer turns with the search, so that neither an
/// easy input nor an unsolvable one waits long for the other's method.
struct Analysis<'a> {
    engines: &'a Engines,
    query: Query<'a>,
    steps: u64,
}

impl Run for Analysis<'_> {
    fn step(&mut self, deadline: Deadline<'_>, _quota: u64) -> Result<Step, Halt> {
        Ok(match self.engines.verdict(Query { deadline, ..self.query }, self.steps) {
            Ok(Verdict::Unsolvable(reason)) => Step::Done(Finding::Unsolvable(reason)),
            Ok(Verdict::Solvable) => Step::Declined("the moves can solve it"),
            Err(Stop::Spent) if self.steps < Structure::MOST_STEPS => {
                self.steps *= 4;
                Step::Paused
            }
            Err(Stop::Halted(halt @ (Halt::Time | Halt::Cancelled))) => return Err(halt),
            _ => Step::Declined("only a search can tell whether the moves can solve it"),
        })
    }

    fn due(&self, _spent: u64, _deadline: Deadline<'_>) -> u64 {
        2 * (self.steps - FIRST_STEPS) / 3
    }
}
