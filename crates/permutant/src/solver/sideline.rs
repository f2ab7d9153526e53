//! While the exact engines search, the methods that find short solutions get a small share of the
//! time, so that a search that is stopped has something to show.
//!
//! The engines cannot pause, so the methods run as an errand of whichever of their threads next
//! checks its watch. That needs no further thread, and costs an easy input nothing.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::Engines;
use super::outcome::Outcome;
use super::outlook::Gap;
use crate::error::Result;
use crate::options::{Context, Wanted};
use crate::resources::{Activity, Errand, Halt, Timetable, Watch};
use crate::search::{Best, Fast, Finding, Query, Salvage, cancel};
use crate::sys::lock;

/// The first turn comes after this long, and each later one after this many times as long.
const FIRST_DUE: Duration = Duration::from_millis(500);
const LATER: u32 = 4;
/// A turn is one part in this many of the time so far; or a larger part, while there is no solution
/// and no hope of a proof.
const PARTS: u32 = 50;
const PARTS_WITHOUT_HOPE: u32 = 4;
/// The last part of a time limit, in which any solution matters more than the search.
const LAST_PARTS: u32 = 10;
/// A search may be called hopeless after this long.
const JUDGED: Duration = Duration::from_secs(2);
/// The time for the methods once the search has run out of memory.
const CONSOLATION: Duration = Duration::from_millis(500);
/// The methods may take one part of the memory in this many, and keep a smaller one between turns.
const MEMORY_PARTS: u64 = 8;
const KEPT_PARTS: u64 = 128;

/// What is kept between turns. Shared by the inputs of a solver.
#[derive(Debug, Default)]
pub(super) struct Sideline(Mutex<Option<Arc<Methods>>>);

/// With the one thread and the part of the memory that they may use.
#[derive(Debug)]
struct Methods(Fast, Arc<Context>);

struct Turns<'a> {
    engines: &'a Engines,
    query: Query<'a>,
    best: Best<'a>,
    began: Instant,
    /// When the last part of the time limit starts.
    last_due: Duration,
    timetable: Timetable,
}

/// The cheapest solutions or, if a limit comes first, the best that is known by then.
pub(super) fn answer(engines: &Engines, query: Query<'_>) -> Result<Outcome> {
    let Engines { puzzle, context, .. } = engines;
    let time = context.options.time.map(|_| query.watch.remaining());
    let last_due = time.map_or(Duration::MAX, |time| time - time / LAST_PARTS);
    let began = Instant::now();
    let timetable = Timetable::new(began, FIRST_DUE.min(last_due));
    let best = Best::new(puzzle).shown_by(query.watch.control);
    let turns = Turns { engines, query, best, began, last_due, timetable };
    let takes_any = context.options.wanted == Wanted::Any && !engines.lists_longer();
    let salvage = Salvage::new(&context.budget);
    let watch = query.watch.with(&turns);
    let own = Query { watch, salvage: (!takes_any).then_some(&salvage), ..query };
    let finding = engines.find(own, &turns.best);
    let Finding::Halted { halt, lower_bound } = finding else {
        return engines.checked(finding, query);
    };
    if let solutions = salvage.take()
        && !solutions.is_empty()
    {
        return engines.checked(Finding::Solved(solutions), query)?.cut_short(halt, lower_bound);
    }
    turns.best.raise_floor(lower_bound);
    if halt == Halt::Memory && engines.make_room_for_lists().is_ok() {
        engines.release();
        turns.take(query.watch.within(CONSOLATION), query.watch.within(CONSOLATION));
    }
    let outcome = Outcome::of_best(&turns.best, halt, puzzle, query)?;
    Ok(if takes_any { outcome.proved_if_tight(puzzle) } else { outcome })
}

impl Errand for Turns<'_> {
    fn run_if_due(&self) {
        self.timetable.keep(|| self.take_next());
    }
}

impl Turns<'_> {
    /// Gives the time, from the start of the search, at which the next turn is due.
    fn take_next(&self) -> Duration {
        let (watch, spent) = (self.query.watch, self.began.elapsed());
        let progress = watch.control.progress();
        let floor = if progress.activity == Activity::Searching { progress.depth } else { 0 };
        let is_hopeless = || {
            let gap = Gap { floor, cost: self.best.cost(), spent };
            spent >= JUDGED && self.engines.outlook(self.query).is_hopeless(gap)
        };
        let to_begin = match spent >= self.last_due {
            true => watch,
            false => watch.within(spent / if is_hopeless() { PARTS_WITHOUT_HOPE } else { PARTS }),
        };
        self.take(to_begin, watch.within(spent / PARTS));
        if is_hopeless() {
            watch.control.report_hopeless();
        }
        watch.control.report(progress.activity, progress.depth);
        let next = spent.saturating_mul(LATER);
        if spent < self.last_due { next.min(self.last_due) } else { Duration::MAX }
    }

    /// Looks for a first solution within one watch, and for better ones within the other.
    fn take(&self, to_begin: Watch<'_>, to_improve: Watch<'_>) {
        let Engines { puzzle, structure, context, sideline, .. } = self.engines;
        let new = || {
            let context = Arc::new(context.part(MEMORY_PARTS));
            Arc::new(Methods(Fast::new(puzzle, structure, &context), context))
        };
        let methods = lock(&sideline.0).get_or_insert_with(new).clone();
        let (Methods(fast, own), best) = (&*methods, &self.best);
        let _shift = own.threads.start_shift();
        // Whatever stops the methods, the search goes on, and meets its own limits.
        if best.cost() == u64::MAX {
            let _ = fast.begin(Query { watch: to_begin, waiting: 0, ..self.query }, best);
        }
        let query = Query { watch: to_improve, waiting: 0, ..self.query };
        if best.cost() < u64::MAX && !best.is_optimal() && to_improve.check().is_ok() {
            best.moves()
                .into_iter()
                .for_each(|m| best.offer(cancel(puzzle, query, m, &own.budget)));
            let _ = fast.improve(query, best);
        }
        if own.budget.held() > context.budget.limit() / KEPT_PARTS {
            lock(&sideline.0).take();
        }
    }
}
