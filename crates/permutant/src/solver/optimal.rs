//! The search for a proof. The methods that find short solutions get a small share of it, so that a
//! search that is stopped has something to show.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::Engines;
use super::outcome::Outcome;
use super::outlook::Gap;
use super::plan::{ANALYSIS, refusal};
use super::scheduler::Entry;
use crate::error::Result;
use crate::options::{Context, Engine, Wanted};
use crate::puzzle::Move;
use crate::resources::{Deadline, Halt, MILLISECOND};
use crate::runtime::lock;
use crate::search::{Best, Finding, Query, Run, Salvage, Step, Suboptimal, cancel};

/// Their first step comes after this much work, and each later one after this many times as much.
const FIRST_DUE: u64 = 400 * MILLISECOND;
const LATER: u64 = 4;
/// A step is one part in this many of the work so far; or a larger part, while there is no solution
/// and no hope of a proof.
const PARTS: u64 = 50;
const PARTS_WITHOUT_HOPE: u64 = 4;
/// The last part of a time limit, in which any solution matters more than the search.
const LAST_PARTS: u32 = 10;
/// A search may be called hopeless after this much work.
const JUDGED: u64 = 1500 * MILLISECOND;
/// The work of the methods once the search has run out of memory.
const CONSOLATION: u64 = 500 * MILLISECOND;
/// The methods may take one part of the memory in this many, and keep a smaller one between steps.
const MEMORY_PARTS: u64 = 8;
const KEPT_PARTS: u64 = 128;

/// The methods, with the part of the memory that they may use. Shared by the inputs of a solver.
#[derive(Debug, Default)]
pub(super) struct Methods(Mutex<Option<Arc<Budgeted>>>);
type Budgeted = (Suboptimal, Arc<Context>);

#[derive(Clone, Copy)]
struct SuboptimalRun<'a> {
    engines: &'a Engines,
    query: Query<'a>,
    best: &'a Best<'a>,
    due: u64,
    /// The least work that its next step may take for a first solution.
    least_to_begin: u64,
}

/// The cheapest solutions or, if a limit comes first, the best that is known by then.
pub(super) fn answer(engines: &Engines, query: Query<'_>) -> Result<Outcome> {
    answer_telling(engines, query, &|_| {})
}

/// The same, which tells `listener` what engines [have found](Query::found).
pub(super) fn answer_telling(
    engines: &Engines,
    query: Query<'_>,
    listener: &(dyn Fn(&[Move]) + Sync),
) -> Result<Outcome> {
    let (Engines { puzzle, context, .. }, deadline) = (engines, query.deadline);
    let best = &Best::new(puzzle).shown_by(deadline.control);
    let takes_any = context.options.wanted == Wanted::Any && engines.slack.is_none();
    // With slack, the engines find any cheapest solution first, and the list comes after that.
    let is_listing = AtomicBool::new(engines.slack.is_none());
    let listener = |moves: &[Move]| _ = is_listing.load(Relaxed).then(|| listener(moves));
    let salvage = Salvage::new(&context.budget, &listener);
    // Where costs differ, the length of the answer must not depend on which solution is found first.
    let lists = !(takes_any && engines.has_one_cost());
    let own = Query { salvage: lists.then_some(&salvage), ..query };
    let methods = SuboptimalRun { engines, query, best, due: FIRST_DUE, least_to_begin: 0 };
    let finding = match (search(methods, own)?, engines.slack) {
        (Finding::Solved(cheapest), Some(slack)) => {
            best.offer(cheapest[0].clone());
            is_listing.store(true, Relaxed);
            slack.list(puzzle, own, &cheapest[0], &|query| engines.search(query), &context.budget)
        }
        (finding, _) => finding,
    };
    let Finding::Halted { halt, lower_bound } = finding else {
        return engines.checked(finding, query);
    };
    let solutions = salvage.take();
    if !solutions.is_empty() {
        let outcome = engines.checked(Finding::Solved(solutions), query)?;
        return if takes_any { Ok(outcome) } else { outcome.cut_short(halt, lower_bound) };
    }
    best.raise_floor(lower_bound);
    if halt == Halt::Memory && query.engine == Engine::Auto {
        engines.bidirectional.release();
        methods.run(deadline.counted(CONSOLATION), deadline.counted(CONSOLATION));
    }
    let outcome = Outcome::of_best(best, halt, puzzle, query)?;
    if outcome.moves().is_some() {
        deadline.note_engine(Engine::Suboptimal.name());
    }
    Ok(if takes_any { outcome.proved_if_tight(puzzle) } else { outcome })
}

fn search(mut methods: SuboptimalRun<'_>, query: Query<'_>) -> Result<Finding> {
    let (SuboptimalRun { engines, best, .. }, deadline) = (methods, query.deadline);
    if query.goal.accepts(query.start) {
        return Ok(Finding::Solved(vec![Vec::new()]));
    } else if let Err(halt) = engines.make_room_for_lists() {
        return Ok(Finding::Halted { halt, lower_bound: 0 });
    }
    let (mut entries, is_auto) = (engines.plan(query), query.engine == Engine::Auto);
    deadline.note_engine(entries.first().map_or(ANALYSIS, |entry| entry.name));
    entries.insert(0, engines.analysis(query));
    let mut time = deadline.time_left().filter(|_| is_auto);
    // A list that is interrupted starts anew, so the methods get their part early instead of last.
    if let Some(time) = time.take_if(|_| query.salvage.is_some()) {
        let part = (time / LAST_PARTS).as_nanos().min(FIRST_DUE.into()) as u64;
        (methods.due, methods.least_to_begin) = (FIRST_DUE.min(2 * part), part);
    }
    let mut suboptimal = Entry::new(Engine::Suboptimal.name(), Box::new(methods));
    suboptimal.is_optional = true;
    entries.extend(is_auto.then_some(suboptimal));
    let mut scheduler = engines.scheduler(entries, best);
    scheduler.takes_best = query.salvage.is_none();
    let most = time.map(|time| time - time / LAST_PARTS);
    let mut finding = scheduler.run(most.map_or(deadline, |time| deadline.within(time)));
    if matches!(finding, Finding::Halted { halt: Halt::Time, .. }) && deadline.check().is_ok() {
        methods.run(deadline, deadline.counted(deadline.steps() / PARTS));
        finding = scheduler.run(deadline);
    }
    engines.searched.fetch_add(deadline.steps(), Relaxed);
    if let Some(decider) = scheduler.decider.filter(|&name| name != ANALYSIS) {
        engines.ida_won.store(decider == Engine::IdaPermutation.name(), Relaxed);
    }
    scheduler.decider.iter().for_each(|name| deadline.note_engine(name));
    match (&finding, scheduler.objection) {
        (Finding::Halted { halt: Halt::Memory, .. }, Some(why)) if !is_auto => {
            Err(refusal(query.engine, why))
        }
        _ => Ok(finding),
    }
}

impl Run for SuboptimalRun<'_> {
    fn step(&mut self, deadline: Deadline<'_>, _quota: u64) -> Result<Step, Halt> {
        let (Self { engines, query, best, .. }, spent) = (*self, deadline.steps());
        let is_hopeless = || {
            let gap =
                Gap { floor: best.floor(), cost: best.cost(), spent: Duration::from_nanos(spent) };
            spent >= JUDGED && engines.outlook(query).is_hopeless(gap)
        };
        let to_begin = spent / if is_hopeless() { PARTS_WITHOUT_HOPE } else { PARTS };
        let to_begin = to_begin.max(std::mem::take(&mut self.least_to_begin));
        self.run(deadline.counted(to_begin), deadline.counted(spent / PARTS));
        if is_hopeless() {
            deadline.control.report_hopeless();
        }
        self.due = LATER * spent.max(self.due);
        Ok(Step::Paused)
    }

    fn due(&self, _spent: u64, _deadline: Deadline<'_>) -> u64 {
        self.due
    }
}

impl SuboptimalRun<'_> {
    /// Looks for a first solution within one deadline, and for better ones within the other.
    fn run(&self, to_begin: Deadline<'_>, to_improve: Deadline<'_>) {
        let (Engines { puzzle, structure, context, methods, .. }, best) = (self.engines, self.best);
        if self.engines.make_room_for_lists().is_err() {
            return;
        }
        let new = || {
            let context = Arc::new(context.part(MEMORY_PARTS));
            Arc::new((Suboptimal::new(puzzle, structure, &context), context))
        };
        let kept = lock(&methods.0).get_or_insert_with(new).clone();
        let (fast, own) = &*kept;
        // Whatever stops the methods, the search goes on, and meets its own limits.
        if best.cost() == u64::MAX {
            let _ = fast.begin(Query { deadline: to_begin, waiting: 0, ..self.query }, best);
        }
        let query = Query { deadline: to_improve, waiting: 0, ..self.query };
        if let Some(moves) =
            best.moves().filter(|_| !best.is_optimal() && to_improve.check().is_ok())
        {
            best.offer(cancel(puzzle, query, moves, &own.budget));
            let _ = fast.improve(query, best);
        }
        if own.budget.held() > context.budget.limit() / KEPT_PARTS {
            lock(&methods.0).take();
        }
    }
}
