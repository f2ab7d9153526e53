//! Short solutions of a puzzle whose moves are permutations, and may be made at any time.
//!
//! A `CycleLibrary` always gives a solution: short words mend what cycles of three cannot, and then such
//! cycles are inserted. The `portfolio` improves on that with beams, and `phases` do where a chain
//! of subgroups suits the puzzle.

mod alphabet;
mod annealing;
mod basis;
mod beam;
mod cycles;
mod element;
mod insertion;
mod library;
mod minkwitz;
mod phases;
mod portfolio;
mod precomputation;
mod preparation;
mod quotient;
mod straight_line;
mod target;
#[cfg(test)]
mod tests;

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use super::best::Best;
use crate::analysis::Structure;
use crate::error::Result;
use crate::options::Context;
use crate::puzzle::{Goal, Puzzle};
use crate::resources::{Deadline, Halt, Quota, Stop};
use crate::search::Query;
use crate::table::CachedTable;
use alphabet::Word;
use basis::Basis;
use insertion::{Inserter, RoundSchedule};
use library::CycleLibrary;
use phases::{PhaseSearch, Phases};
use portfolio::Portfolio;
use precomputation::Precomputation;
use target::Target;

/// The patterns of a goal that are aimed at: by the portfolio, and by phases.
const MOST_TARGETS: [usize; 2] = [4, 24];
/// With more places in an orbit, cycles are long and slow to find.
const LARGE_ORBIT: usize = 80;
/// The portfolio gets one part in this many to show what it can do, before phases have a turn.
const TRIAL_PARTS: u32 = 16;
/// The most of the time that is spent waiting for the tables of phases; and for building them, if no other
/// input would gain.
const TABLE_SHARES: [f64; 2] = [0.6, 0.3];
/// The least time between two drafts of a table.
const LEAST_INTERVAL: Duration = Duration::from_millis(10);

#[derive(Debug)]
pub(super) struct GroupSolver {
    context: Arc<Context>,
    structure: Arc<Structure>,
    precomputation: Precomputation,
}

/// A method that runs out of steps or memory just ends.
fn unless_spent(result: Result<(), Stop>) -> Result<(), Halt> {
    match result {
        Err(Stop::Halted(halt @ (Halt::Time | Halt::Cancelled))) => Err(halt),
        _ => Ok(()),
    }
}

impl GroupSolver {
    /// `None` if a move is not always legal.
    pub fn new(
        puzzle: &Puzzle,
        structure: &Arc<Structure>,
        context: &Arc<Context>,
    ) -> Option<Self> {
        let precomputation = Precomputation::new(puzzle, structure, context);
        puzzle.capabilities().is_group.then(|| Self {
            context: context.clone(),
            structure: structure.clone(),
            precomputation,
        })
    }

    fn quota<'a>(&'a self, deadline: Deadline<'a>) -> Quota<'a> {
        Quota::new(u64::MAX, &self.context.budget, deadline)
    }

    /// Up to `most` patterns of the goal that can be reached.
    fn targets(
        &self,
        basis: &Basis,
        library: &CycleLibrary,
        query: Query<'_>,
        most: usize,
    ) -> Result<Vec<(Target, Word)>, Stop> {
        let mut targets = Vec::new();
        // Wildcards are better kept for the last cycles than spent on a pattern out of reach.
        for wildcards in [0, query.goal.wildcards] {
            for pattern in &query.goal.patterns {
                let quota = &mut self.quota(query.deadline).with_steps(Structure::MOST_STEPS);
                if targets.len() < most
                    && let Some((mut target, word)) =
                        library.target(basis, query.start, pattern, wildcards, quota)?
                {
                    target.spare += query.goal.wildcards - wildcards;
                    targets.push((target, word));
                }
            }
            if !targets.is_empty() || query.goal.wildcards == 0 {
                break;
            }
        }
        // The cells to open were picked at random, which is quick but may miss the only choice.
        for pattern in query.goal.patterns.iter().filter(|_| query.goal.wildcards > 0) {
            let quota = &mut self.quota(query.deadline).with_steps(Structure::MOST_STEPS);
            if targets.is_empty()
                && let Ok(opened) = self.structure.group(quota)?.excuse(
                    query.start,
                    pattern,
                    query.goal.wildcards,
                    quota,
                )?
            {
                targets.extend(library.target(basis, query.start, &opened, 0, quota)?);
            }
        }
        Ok(targets)
    }

    /// Some solution for each of up to `most` patterns, with the looks of that.
    fn first_words(
        &self,
        basis: &Arc<Basis>,
        query: Query<'_>,
        most: usize,
    ) -> Result<Vec<(Vec<u16>, Word)>, Stop> {
        let (library, mut words) =
            (self.precomputation.library(basis, query.deadline)?, Vec::new());
        for (target, partial) in self.targets(basis, &library, query, most)? {
            let (inserter, rng) =
                (Inserter::new(basis, &library, &target), &mut ChaCha8Rng::seed_from_u64(0));
            let drafts =
                Vec::from_iter(inserter.draft(&basis.alphabet.element(&partial), || partial));
            let (schedule, quota) =
                (&mut RoundSchedule::default(), &mut self.quota(query.deadline));
            let word = inserter.complete(drafts, schedule, rng, quota)?;
            words.extend(word.map(|word| (target.looks.clone(), word)));
        }
        Ok(words)
    }

    /// Whether beams of a width up to `most` solve a large orbit by its adjacencies alone.
    fn by_adjacencies(
        &self,
        basis: &Arc<Basis>,
        query: Query<'_>,
        best: &Best<'_>,
        most: usize,
    ) -> Result<bool, Stop> {
        if basis.places.spans.iter().all(|span| span.size() <= LARGE_ORBIT) {
            return Ok(false);
        }
        let (adjacency, quota) = (
            self.precomputation.adjacency(basis, query.deadline)?,
            &mut self.quota(query.deadline),
        );
        let pattern = &query.goal.patterns[0];
        let is_wrong = |&&cell: &&usize| !pattern[cell].accepts(query.start.pieces[cell]);
        let spare =
            query.goal.wildcards.checked_sub(basis.places.fixed.iter().filter(is_wrong).count());
        let target = spare
            .filter(|_| !adjacency.is_empty())
            .map(|spare| Target::new(basis, query.start, pattern, spare, quota));
        match target.transpose()? {
            Some(Ok(target)) => {
                portfolio::by_adjacencies(basis, adjacency, (&target, best), most, quota)
            }
            _ => Ok(false),
        }
    }

    pub fn begin(&self, query: Query<'_>, best: &Best<'_>) -> Result<(), Halt> {
        let attempt = || {
            let Some(basis) = self.precomputation.basis(query.deadline)? else { return Ok(()) };
            if !self.by_adjacencies(basis, query, best, 2)? {
                self.first_words(basis, query, 1)?
                    .iter()
                    .for_each(|own| _ = basis.offer(best, &own.1));
            }
            Ok(())
        };
        match attempt() {
            Err(Stop::Halted(halt)) => Err(halt),
            _ => Ok(()),
        }
    }

    pub fn improve(&self, query: Query<'_>, best: &Best<'_>) -> Result<(), Halt> {
        let attempt = || {
            let Some(basis) = self.precomputation.basis(query.deadline)? else { return Ok(()) };
            if self.by_adjacencies(basis, query, best, usize::MAX)? {
                return Ok(());
            }
            // So near the bound, phases could gain little.
            if Phases::may_suit(basis) && best.floor() < best.cost() - best.cost() / 5 {
                unless_spent(self.by_phases(basis, query, best)).or(query.deadline.check())?;
            }
            self.by_portfolio(basis, query, best)
        };
        unless_spent(attempt())
    }

    /// Waits while the tables load. If they must be built, that takes a thread from the portfolio, or else a
    /// part of its time.
    fn obtain_phases(
        &self,
        basis: &Arc<Basis>,
        looks: &[u16],
        query: Query<'_>,
        best: &Best<'_>,
    ) -> Result<Option<&Phases>, Stop> {
        let (Query { deadline, waiting, .. }, time) = (query, query.deadline.remaining());
        let interval = time.max(LEAST_INTERVAL).saturating_mul(1 + waiting.min(1000) as u32);
        let wait = |deadline| self.precomputation.phases(basis, looks, interval, deadline);
        let share = |share: f64| deadline.within(time.mul_f64(share));
        match wait(share(TABLE_SHARES[0]).until(&self.precomputation.is_building)) {
            Err(Halt::Cancelled) => deadline.check()?,
            phases => return Ok(phases?),
        }
        if waiting > 0 || self.context.threads.total() < 2 {
            return Ok(wait(share(TABLE_SHARES[usize::from(waiting == 0)]))?);
        }
        let is_ready = &AtomicBool::new(false);
        self.context.threads.for_each([false, true], |waits| {
            if waits {
                let count = wait(deadline).ok().flatten().map_or(0, Phases::count);
                is_ready
                    .store(count > 0 && deadline.remaining() > time / 16 * count as u32, Relaxed);
            } else {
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
    fn by_phases(&self, basis: &Arc<Basis>, query: Query<'_>, best: &Best<'_>) -> Result<(), Stop> {
        let (Query { goal, deadline, .. }, alphabet) = (query, &basis.alphabet);
        let looks = basis.places.looks(&goal.patterns[0]);
        let phases = self.obtain_phases(basis, &looks, query, best)?;
        let Some(phases) = phases.filter(|phases| phases.count() > 0) else { return Ok(()) };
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
        let (solutions, search) =
            (Vec::from_iter(solutions), PhaseSearch::new(phases, &self.context));
        // Two phases are hard to beat. More may be slow to find anything.
        let trial = Best::new(&basis.puzzle);
        if phases.count() > 2 {
            let own =
                Query { deadline: deadline.within(deadline.remaining() / TRIAL_PARTS), ..query };
            unless_spent(self.by_portfolio(basis, own, &trial)).or(deadline.check())?;
            trial.take().into_iter().for_each(|moves| best.offer(moves));
        }
        let rival = trial.cost();
        let is_behind = phases.forecast() > 1.3 * (rival / basis.unit) as f64;
        // A short search shows whether they find anything in time, and how far they overrun their plan.
        let planned =
            deadline.within(deadline.remaining() / if phases.count() > 2 { 12 } else { 32 });
        let (end, limit) = (
            deadline.elapsed() + planned.remaining(),
            deadline.remaining() / if is_behind { 8 } else { 3 },
        );
        let Some(word) = search.run(alphabet, &solutions, planned, deadline.within(limit))? else {
            return Ok(());
        };
        if basis.offer(best, &word) <= rival && phases.count() > 1 {
            let time = deadline
                .remaining()
                .mul_f64(0.97)
                .saturating_sub(deadline.elapsed().saturating_sub(end));
            search
                .run(alphabet, &solutions, deadline.within(time), deadline)?
                .iter()
                .for_each(|word| _ = basis.offer(best, word));
        }
        Ok(())
    }

    fn by_portfolio(
        &self,
        basis: &Arc<Basis>,
        query: Query<'_>,
        best: &Best<'_>,
    ) -> Result<(), Stop> {
        query.deadline.check()?;
        let library = &*self.precomputation.best_library(basis, query)?;
        let (adjacency, targets) = (
            self.precomputation.adjacency(basis, query.deadline)?,
            &self.targets(basis, library, query, MOST_TARGETS[0])?,
        );
        let portfolio = Portfolio { basis, library, adjacency, targets, best };
        let seeds = (0..self.context.threads.total() as u64).filter(|_| !targets.is_empty());
        self.context.threads.for_each(seeds, |seed| {
            portfolio.run(seed ^ best.cost() << 16, &mut self.quota(query.deadline))
        })
    }

    pub fn build_tables(&self, goal: &Goal, deadline: Deadline<'_>) -> Result<Vec<CachedTable>> {
        let Some(basis) = self.precomputation.basis(deadline)? else { return Ok(Vec::new()) };
        let looks = basis.places.looks(&goal.patterns[0]);
        let phases =
            self.precomputation.phases(basis, &looks, deadline.remaining() / 4, deadline)?;
        let keys = phases.into_iter().flat_map(|phases| &phases.keys);
        Ok(keys.filter_map(|key| self.context.store.entry(key)).collect())
    }
}
