//! Short solutions of a puzzle whose moves are permutations, and may be made at any time.
//!
//! A `CycleLibrary` always gives a solution: short words mend what cycles of three cannot, and then such
//! cycles are inserted. The `portfolio` improves on that with beams, and `phases` do where a chain
//! of subgroups suits the puzzle.

mod adjacency;
mod alphabet;
mod annealing;
mod basis;
mod cycles;
mod element;
mod frame;
mod grades;
mod insertion;
mod library;
mod minkwitz;
mod outright;
mod partials;
mod phases;
mod portfolio;
mod precomputation;
mod preparation;
mod quotient;
mod score;
mod straight_line;
mod target;
#[cfg(test)]
mod tests;
mod time_for_phases;

use std::sync::Arc;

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
use phases::{Phases, TableSize};
use portfolio::Portfolio;
use precomputation::Precomputation;
use target::Target;
use time_for_phases::PhaseRecord;

/// The patterns of a goal that are aimed at: by the portfolio, and by phases.
const MOST_TARGETS: [usize; 2] = [4, 24];
/// With more places in an orbit, cycles are long and slow to find, so a beam that needs none gets all the time.
const LARGE_ORBIT: usize = 80;

#[derive(Debug)]
pub(super) struct GroupSolver {
    context: Arc<Context>,
    structure: Arc<Structure>,
    precomputation: Precomputation,
    phase_record: PhaseRecord,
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
            phase_record: PhaseRecord::default(),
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

    pub fn begin(&self, query: Query<'_>, best: &Best<'_>) -> Result<(), Halt> {
        let attempt = || {
            let Some(basis) = self.precomputation.basis(query.deadline)? else { return Ok(()) };
            let is_solved = match self.by_beams_alone(basis, query, best, outright::NARROW) {
                Err(Stop::Halted(Halt::Memory)) => false,
                result => result?,
            };
            if !is_solved {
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
            if basis.places.spans.iter().all(|span| span.size() <= LARGE_ORBIT) {
                let deadline = query.deadline.within(query.deadline.remaining() / 3);
                let beams =
                    self.by_beams_alone(basis, Query { deadline, ..query }, best, usize::MAX);
                unless_spent(beams.map(drop)).or(query.deadline.check())?;
            } else if self.by_beams_alone(basis, query, best, usize::MAX)? {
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

    fn by_portfolio(
        &self,
        basis: &Arc<Basis>,
        query: Query<'_>,
        best: &Best<'_>,
    ) -> Result<(), Stop> {
        query.deadline.check()?;
        let library = &*self.precomputation.best_library(basis, query)?;
        let targets = &self.targets(basis, library, query, MOST_TARGETS[0])?;
        // Gaps that are slow to prepare are left for a later turn.
        let wait = query.deadline.within(query.deadline.remaining() / 8);
        let guide = |weighting| self.precomputation.guide(basis, weighting, wait).ok()?;
        let has_beams = library.annealer.is_none() || !basis.has_many_orbits();
        let weightings = portfolio::WEIGHTINGS.into_iter().filter(|_| has_beams);
        let guides = &Vec::from_iter(weightings.filter_map(guide));
        let portfolio = Portfolio { basis, library, guides, targets, best };
        let seeds = (0..self.context.threads.total() as u64).filter(|_| !targets.is_empty());
        self.context.threads.for_each(seeds, |seed| {
            portfolio.run(seed ^ best.cost() << 16, &mut self.quota(query.deadline))
        })
    }

    pub fn build_tables(&self, goal: &Goal, deadline: Deadline<'_>) -> Result<Vec<CachedTable>> {
        let Some(basis) = self.precomputation.basis(deadline)? else { return Ok(Vec::new()) };
        let looks = basis.places.looks(&goal.patterns[0]);
        let (wanted, time) = ((&looks[..], TableSize::Largest), deadline.remaining());
        let Some(phases) = self.precomputation.phases(basis, wanted, time, deadline)? else {
            return Ok(Vec::new());
        };
        let perimeters = self.precomputation.perimeters(phases, time, deadline)?;
        let keys = phases.keys.iter().chain(perimeters.into_iter().flat_map(|own| &own.keys));
        Ok(keys.filter_map(|key| self.context.store.entry(key)).collect())
    }
}
