//! How an input's time is shared between the tables of phases, their search, and the portfolio.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicI32};
use std::time::Duration;

use super::super::best::Best;
use super::basis::Basis;
use super::phases::{PhaseSearch, Phases, TableSize};
use super::{GroupSolver, MOST_TARGETS, unless_spent};
use crate::options::USUAL_TIME;
use crate::resources::{Halt, Stop};
use crate::runtime::IS_BARE;
use crate::search::Query;

/// The portfolio gets one part in this many to show what it can do, before phases have a turn.
const TRIAL_PARTS: u32 = 16;
/// The most of the time that is spent waiting for tables. With less, a short run could add nothing to a draft.
const TABLE_SHARE: f64 = 0.6;
/// A shorter run saves drafts of its tables as if it had this time.
const LEAST_RUN: Duration = Duration::from_millis(30);
/// A shorter one could barely load a draft of the largest tables.
const LONG_RUN: Duration = Duration::from_secs(4);
/// Without threads, tables may take most of the time, or overrun it. A search of this length follows all
/// the same, or the wait would be lost.
const AFTER_AN_OVERRUN: Duration = Duration::from_millis(250);

/// For each power of two of microseconds, whether phases find enough solutions in that time to be worth it.
#[derive(Debug, Default)]
pub(super) struct PhaseRecord([AtomicI32; 32]);

impl PhaseRecord {
    /// A solution makes up for this many failures, and so many are allowed beyond that.
    const SUCCESS: i32 = 3;

    fn of(&self, time: Duration) -> &AtomicI32 {
        &self.0[time.as_micros().max(1).ilog2().min(31) as usize]
    }

    fn is_promising(&self, time: Duration) -> bool {
        self.of(time).load(Relaxed) > -Self::SUCCESS
    }

    fn note(&self, time: Duration, has_found: bool) {
        self.of(time).fetch_add(if has_found { Self::SUCCESS } else { -1 }, Relaxed);
    }
}

impl GroupSolver {
    /// The time of this input and those that wait. The query may be for a small part of the input's.
    fn run_time(&self, Query { deadline, waiting, .. }: Query<'_>) -> Duration {
        let options = &self.context.options;
        // What counted work finds must not depend on a limit of time beside it.
        let time = options.time.filter(|_| !deadline.is_counted());
        let whole = if options.fast { time.unwrap_or(USUAL_TIME) } else { LEAST_RUN };
        deadline.remaining().max(whole).max(LEAST_RUN).saturating_mul(1 + waiting.min(1000) as u32)
    }

    /// Smaller tables serve while a long run, or several, build the largest.
    fn best_phases(
        &self,
        basis: &Arc<Basis>,
        looks: &[u16],
        query: Query<'_>,
        best: &Best<'_>,
    ) -> Result<Option<&Arc<Phases>>, Stop> {
        let (quick, run) = (self.quick_phases(basis, looks, query, best)?, self.run_time(query));
        let wait = query.deadline.within(query.deadline.remaining().mul_f64(TABLE_SHARE));
        let largest = quick.filter(|own| own.can_grow && run >= LONG_RUN).and_then(|_| {
            self.precomputation.phases(basis, (looks, TableSize::Largest), run, wait).ok()?
        });
        Ok(largest.filter(|own| own.count() > 0).or(quick))
    }

    /// Waits while the tables load. If they must be built, that takes a thread from the portfolio, or else a
    /// part of its time.
    fn quick_phases(
        &self,
        basis: &Arc<Basis>,
        looks: &[u16],
        query: Query<'_>,
        best: &Best<'_>,
    ) -> Result<Option<&Arc<Phases>>, Stop> {
        let (Query { deadline, waiting, .. }, time) = (query, query.deadline.remaining());
        let run = self.run_time(query);
        let wait =
            |deadline| self.precomputation.phases(basis, (looks, TableSize::Quick), run, deadline);
        let share = || deadline.within(time.mul_f64(TABLE_SHARE));
        // When it would stop waiting depends on the clock.
        if deadline.is_counted() {
            return Ok(wait(share())?);
        }
        match wait(share().until(&self.precomputation.is_building)) {
            Err(Halt::Cancelled) => deadline.check()?,
            phases => return Ok(phases?),
        }
        if waiting > 0 || self.context.threads.total() < 2 {
            return Ok(wait(share())?);
        }
        let [is_ready, has_portfolio] = &[false, false].map(AtomicBool::new);
        self.context.threads.for_each([true, false], |waits| {
            if waits {
                // The tables may have taken the other thread too, and the portfolio can then start only after this.
                let phases = wait(share()).or_else(|halt| {
                    if has_portfolio.load(Relaxed) { wait(deadline) } else { Err(halt) }
                });
                let count = phases.ok().flatten().map_or(0, |own| own.count());
                is_ready
                    .store(count > 0 && deadline.remaining() > time / 16 * count as u32, Relaxed);
            } else {
                has_portfolio.store(true, Relaxed);
                let _ = self.by_portfolio(
                    basis,
                    Query { deadline: deadline.until(is_ready), ..query },
                    best,
                );
            }
            deadline.check()
        })?;
        Ok(wait(deadline)?)
    }

    /// It leaves the time to the portfolio if that has done better in a trial.
    pub(super) fn by_phases(
        &self,
        basis: &Arc<Basis>,
        query: Query<'_>,
        best: &Best<'_>,
    ) -> Result<(), Stop> {
        let (Query { goal, mut deadline, .. }, alphabet) = (query, &basis.alphabet);
        let (looks, time) = (basis.places.looks(&goal.patterns[0]), deadline.remaining());
        let phases = self.best_phases(basis, &looks, query, best)?;
        let Some(phases) = phases.filter(|phases| phases.count() > 0) else { return Ok(()) };
        if IS_BARE && deadline.remaining() < time / 3 {
            deadline = deadline.at_least(AFTER_AN_OVERRUN);
        }
        (0..phases.count()).for_each(|number| deadline.explain(|| phases.describe(basis, number)));
        let words = match best.moves().filter(|_| goal.patterns.len() == 1) {
            Some(moves) => vec![(
                looks.clone(),
                moves.into_iter().filter_map(|m| alphabet.letter(m)).collect(),
            )],
            None => self.first_words(basis, query, MOST_TARGETS[1])?,
        };
        let solutions =
            words.iter().filter(|own| own.0 == looks).map(|own| alphabet.element(&own.1));
        let (solutions, mut search) =
            (Vec::from_iter(solutions), PhaseSearch::new(phases, &self.context));
        let wait = deadline.within(deadline.remaining().mul_f64(TABLE_SHARE));
        let perimeters = self.precomputation.perimeters(phases, self.run_time(query), wait);
        perimeters.iter().flatten().for_each(|own| search.use_perimeters(own));
        let time = deadline.remaining();
        if !self.phase_record.is_promising(time) {
            return Ok(());
        }
        // Two phases are hard to beat. More may be slow to find anything.
        let trial = Best::new(&basis.puzzle);
        if phases.count() > 2 {
            let own =
                Query { deadline: deadline.within(deadline.remaining() / TRIAL_PARTS), ..query };
            unless_spent(self.by_portfolio(basis, own, &trial)).or(deadline.check())?;
            trial.take().into_iter().for_each(|moves| best.offer(moves));
        }
        let rival = trial.cost();
        // Where the portfolio would take twice as many moves, phases are worth a long wait.
        let patience = match phases.forecast() / (rival / basis.unit) as f64 {
            ratio if ratio > 1.3 => 1.0 / 8.0,
            ratio if ratio < 0.5 && rival < u64::MAX => 0.8,
            _ => 1.0 / 3.0,
        };
        // A short search shows whether they find anything in time, and how far they overrun their plan.
        let planned =
            deadline.within(deadline.remaining() / if phases.count() > 2 { 12 } else { 32 });
        let (end, limit) =
            (deadline.elapsed() + planned.remaining(), deadline.remaining().mul_f64(patience));
        let word = search.run(alphabet, &solutions, planned, deadline.within(limit));
        // A failure tells nothing while perimeters are still to come.
        if perimeters.is_ok() {
            self.phase_record.note(time, matches!(word, Ok(Some(_))));
        }
        let Some(word) = word? else { return Ok(()) };
        if basis.offer(best, &word) <= rival && phases.count() > 1 {
            let overrun = deadline.elapsed().saturating_sub(end);
            let time = deadline.remaining().mul_f64(0.97).saturating_sub(overrun);
            search
                .run(alphabet, &solutions, deadline.within(time), deadline)?
                .iter()
                .for_each(|word| _ = basis.offer(best, word));
        }
        Ok(())
    }
}
