//! Short solutions of a puzzle whose moves are permutations, and may be made at any time.
//!
//! A `CycleLibrary` always gives a solution: short words mend what cycles of three cannot, and then such
//! cycles are inserted. The `portfolio` improves on that with beams, and `phases` do where a chain
//! of subgroups suits the puzzle.

mod alphabet;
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

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use super::best::Best;
use crate::analysis::Structure;
use crate::error::Result;
use crate::options::Context;
use crate::puzzle::Puzzle;
use crate::resources::{Deadline, Halt, Quota, Stop};
use crate::search::Query;
use crate::table::CachedTable;
use alphabet::{Letter, Word};
use basis::Basis;
use insertion::{Inserter, RoundSchedule};
use library::CycleLibrary;
use phases::Phases;
use portfolio::Portfolio;
use precomputation::Precomputation;
use target::Target;

/// The patterns of a goal that are aimed at.
const MOST_TARGETS: usize = 4;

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

    pub fn begin(&self, query: Query<'_>, best: &Best<'_>) -> Result<(), Halt> {
        let attempt = || {
            let Some(basis) = self.precomputation.basis(query.deadline)? else { return Ok(()) };
            let library = self.precomputation.library(basis, query.deadline)?;
            for (target, partial) in self.targets(basis, &library, query, 1)? {
                let (inserter, rng) =
                    (Inserter::new(basis, &library, &target), &mut ChaCha8Rng::seed_from_u64(0));
                let draft = inserter.draft(&basis.alphabet.element(&partial), || partial);
                let word = inserter.complete(
                    Vec::from_iter(draft),
                    &mut RoundSchedule::default(),
                    rng,
                    &mut self.quota(query.deadline),
                )?;
                word.iter().for_each(|word| _ = basis.offer(best, word));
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
            if !self.precomputation.has_planned(basis) {
                // Planning may take all the time, and come to nothing.
                let deadline = query.deadline.within(query.deadline.remaining() / 4);
                unless_spent(self.by_portfolio(basis, Query { deadline, ..query }, best))
                    .or(query.deadline.check())?;
            }
            if let Some(phases) = self.precomputation.phases(basis, query.deadline)? {
                // Two phases are hard to beat, but more have the portfolio for a rival.
                let time = query.deadline.remaining() / if phases.count() > 2 { 2 } else { 1 };
                self.by_phases(basis, phases, query.deadline.within(time), best)?;
            }
            self.by_portfolio(basis, query, best)
        };
        unless_spent(attempt())
    }

    /// Running out of time is no error.
    fn by_phases(
        &self,
        basis: &Basis,
        phases: &Phases,
        deadline: Deadline<'_>,
        best: &Best<'_>,
    ) -> Result<(), Halt> {
        let Some(moves) = best.moves().filter(|_| !best.is_optimal()) else { return Ok(()) };
        let word: Word = moves.into_iter().filter_map(|step| basis.alphabet.letter(step)).collect();
        let take = |word: &[Letter]| _ = basis.offer(best, word);
        match phases.shorten(basis, &self.context, &word, deadline, &take) {
            Err(Halt::Cancelled) => Err(Halt::Cancelled),
            _ => Ok(()),
        }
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
            &self.targets(basis, library, query, MOST_TARGETS)?,
        );
        let portfolio = Portfolio { basis, library, adjacency, targets, best };
        let seeds = (0..self.context.threads.total() as u64).filter(|_| !targets.is_empty());
        self.context.threads.for_each(seeds, |seed| {
            portfolio.run(seed ^ best.cost() << 16, &mut self.quota(query.deadline))
        })
    }

    pub fn build_tables(&self, deadline: Deadline<'_>) -> Result<Vec<CachedTable>> {
        let Some(basis) = self.precomputation.basis(deadline)? else { return Ok(Vec::new()) };
        self.precomputation.phases(basis, deadline)?;
        Ok(Phases::key(basis).and_then(|key| self.context.store.entry(&key)).into_iter().collect())
    }
}
