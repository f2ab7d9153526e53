//! All that it takes to solve any state that can be solved.

use std::time::Duration;

use rand::prelude::*;
use rand_chacha::ChaCha8Rng;

use super::alphabet::Word;
use super::annealing::Annealer;
use super::basis::Basis;
use super::cycles::{CycleSearch, CycleTable};
use super::element::identity;
use super::quotient::Quotient;
use super::target::Target;
use crate::perm::ColdSort;
use crate::puzzle::{State, Want};
use crate::resources::{Quota, Stop};

/// The choices of cells for the wildcards that are tried where the pattern is out of reach.
const MOST_OPENINGS: usize = 100;

/// The steps of the first search, and how many times as many each later one takes.
const FIRST_STEPS: u64 = 1 << 22;
const GROWTH: u32 = 4;
/// The least steps of a search, for each move of its longest seed.
const STEPS_FOR_A_MOVE: u64 = 100_000;
/// Cycles that cost more units are long.
const SHORT_CYCLE: u64 = 20;

#[derive(Debug)]
pub(super) struct CycleLibrary {
    /// For each orbit, unless the quotient has all of it.
    pub cycles: Vec<Option<CycleTable>>,
    pub quotient: Quotient,
    pub annealer: Option<Annealer>,
    search: CycleSearch,
    /// 0 for the first library.
    pub level: u32,
    /// About how long the next would take.
    pub next_time: Duration,
}

impl CycleLibrary {
    /// A library with shorter words than `earlier`, and more of them.
    pub fn after(
        earlier: Option<&Self>,
        basis: &Basis,
        quota: &mut Quota<'_>,
    ) -> Result<Self, Stop> {
        let mut search =
            CycleSearch::after(earlier.map(|library| &library.search), basis, quota.budget)?;
        let (level, orbits) =
            (earlier.map_or(0, |library| library.level + 1), basis.places.spans.len());
        let steps =
            FIRST_STEPS * u64::from(GROWTH).pow(level) * (1 + basis.slots.len() as u64 / 200);
        let before = quota.left();
        search.run(basis, steps, quota)?;
        // Searching on is quicker than building with very long seeds.
        let longest = |search: &CycleSearch| {
            let slightest =
                |orbit| search.slight_words(orbit).next().map(|own| basis.alphabet.cost(own.1));
            (0..orbits)
                .filter_map(|o| search.seeds(o).first().map(|s| s.0).or_else(|| slightest(o)))
                .max()
        };
        while before - quota.left()
            < STEPS_FOR_A_MOVE * longest(&search).map_or(0, |cost| cost / basis.unit).min(1000)
        {
            search.run(basis, steps.max((before - quota.left()) / 2), quota)?;
        }
        let searched = quota.left();
        let cycles = (0..orbits)
            .map(|orbit| CycleTable::of(basis, orbit, search.seeds(orbit), level, quota));
        let mut cycles: Vec<_> = cycles.collect::<Result<_, _>>()?;
        let quotient = Self::quotient(basis, &search, &mut cycles, level, steps, quota)?;
        // A table of only the cheapest cycles grows too.
        let growth =
            if cycles.iter().flatten().any(CycleTable::is_sparse) { 2 * GROWTH } else { 1 };
        let next_steps = steps * u64::from(GROWTH) + (searched - quota.left()) * u64::from(growth);
        let next_time = Duration::from_nanos(next_steps * 3 / 2);
        let this = Self { cycles, quotient, annealer: None, search, level, next_time };
        Ok(Self { annealer: Annealer::of(basis, &this, quota)?, ..this })
    }

    /// The quotient's words need not spare the other orbits, so it takes over those whose cycles
    /// are longest, for as long as that pays.
    fn quotient(
        basis: &Basis,
        search: &CycleSearch,
        cycles: &mut [Option<CycleTable>],
        level: u32,
        steps: u64,
        quota: &mut Quota<'_>,
    ) -> Result<Quotient, Stop> {
        let mut is_cycled: Vec<bool> = cycles.iter().map(Option::is_some).collect();
        let mut best = Quotient::of(basis, search, is_cycled.clone(), level, quota)?;
        let cost = |orbit: usize| cycles[orbit].as_ref().map_or(0, CycleTable::least_cost);
        let mut by_cost: Vec<_> = (0..cycles.len()).map(|orbit| (cost(orbit), orbit)).collect();
        by_cost.cold_sort_by(|a, b| b.cmp(a));
        for (cost, orbit) in
            by_cost.into_iter().take_while(|&(cost, _)| cost > SHORT_CYCLE * basis.unit).take(4)
        {
            is_cycled[orbit] = false;
            let saved = cost.saturating_mul(basis.places.spans[orbit].slots as u64 / 2);
            let steps = steps.max((saved / basis.unit).saturating_mul(1000).min(1 << 25));
            let trial = &mut quota.with_steps(steps);
            let wider = Quotient::of(basis, search, is_cycled.clone(), level, trial);
            quota.spend((steps - trial.left()) as usize)?;
            match wider {
                Ok(wider)
                    if wider.words.mean_cost() < best.words.mean_cost().saturating_add(saved) =>
                {
                    (best, cycles[orbit]) = (wider, None);
                }
                _ => is_cycled[orbit] = true,
            }
        }
        Ok(best)
    }

    /// The target, and a word after which it takes only cycles of three. Wildcards are spent on
    /// opening cells only if the pattern cannot be reached otherwise.
    pub fn target(
        &self,
        basis: &Basis,
        start: &State,
        pattern: &[Want],
        wildcards: usize,
        quota: &mut Quota<'_>,
    ) -> Result<Option<(Target, Word)>, Stop> {
        let (places, rng) = (&basis.places, &mut ChaCha8Rng::seed_from_u64(0));
        let is_wrong = |&cell: &usize| !pattern[cell].accepts(start.pieces[cell]);
        let stuck: Vec<usize> = places.fixed.iter().copied().filter(is_wrong).collect();
        let Some(wildcards) = wildcards.checked_sub(stuck.len()) else { return Ok(None) };
        for attempt in 0..if wildcards > 0 { MOST_OPENINGS } else { 1 } {
            let (mut opened, mut spare) = (pattern.to_vec(), wildcards);
            let mut wanted: Vec<usize> = Vec::new();
            for _ in 0..rng.random_range(attempt.min(1)..=attempt.min(4)) {
                let span = places.spans.choose(rng).expect("some move does something");
                for _ in 0..rng.random_range(1..=2) {
                    let mut cells =
                        Vec::from_iter(places.cells(span, rng.random_range(0..span.slots)));
                    cells.shuffle(rng);
                    cells.truncate(rng.random_range(1..=4 * cells.len().max(1)));
                    wanted.extend(cells);
                }
            }
            loop {
                for cell in wanted.drain(..) {
                    if spare > 0 && std::mem::replace(&mut opened[cell], Want::Any) != Want::Any {
                        spare -= 1;
                    }
                }
                match Target::new(basis, start, &opened, spare, quota)? {
                    Ok(target) => {
                        let contents = identity(places.count());
                        match self.quotient.solve(basis, &target, &contents, quota)? {
                            Some(word) => return Ok(Some((target, word))),
                            None => break,
                        }
                    }
                    Err(mut cells) => {
                        cells.retain(|&cell| opened[cell] != Want::Any && spare > 0);
                        let Some(&cell) = cells.choose(rng) else { break };
                        wanted.push(cell);
                    }
                }
            }
        }
        Ok(None)
    }

    /// Whether some orbit has only long seeds.
    pub fn has_long_cycles(&self, basis: &Basis) -> bool {
        self.cycles.iter().flatten().any(|cycles| cycles.least_cost() > SHORT_CYCLE * basis.unit)
    }

    /// Whether cycles cost so much that a beam had better do all that it can.
    pub fn is_dear(&self, basis: &Basis) -> bool {
        self.cycles.iter().flatten().all(|cycles| cycles.least_cost() > SHORT_CYCLE * basis.unit)
    }
}
