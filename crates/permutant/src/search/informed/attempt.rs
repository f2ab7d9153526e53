//! One input's iterative deepening, a round at a time.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use super::gauge::Gauge;
use super::ladder::Ladder;
use super::survey::typical_cost;
use super::target::Target;
use super::tree::{Guide, Root};
use crate::puzzle::Move;
use crate::resources::{Activity, Halt, Watch};
use crate::search::ledger::{Clerk, Steps, Tally};
use crate::search::round::{Cut, Grain, Round, Sheet, Tree, Walks, finding};
use crate::search::{Finding, Query};
use crate::space::outline::Outline;

/// The search recurses, and no deeper one could end.
const MOST_MOVES: u32 = 600;
/// Cutting a round up is slow, and may give as many times more parts as there are moves.
const PARTS_FOR_A_THREAD: u64 = 128;
/// Rules slow the growth of rounds, by as much as those of this many nodes show.
const TELLING: f64 = 1000.0;
/// The inputs that wait may count for at most this much, as the first few are a poor sample.
const MOST_LEVERAGE: f64 = 8.0;
/// An input waits for no table that costs more than this many times its own next round.
const PATIENCE: f64 = 1000.0;
/// A round is broken off when it takes this many times its forecast, and some nanoseconds more, so
/// that the tables and the other engine can be thought of.
const OVERRUN: f64 = 8.0;
const GRACE: f64 = 2e7;

/// The solution is the cheapest way to any of the targets.
#[derive(Debug)]
pub(crate) struct Attempt {
    /// Each with the start, as its outline has it. They all have the same moves.
    targets: Vec<(Arc<Target>, Vec<u8>)>,
    /// No solution costs less, in the outlines' unit.
    bound: u32,
    /// For each remainder of a cost by the cheapest move's, the least such cost that moves add up to.
    sums: Vec<u32>,
    /// The last round, as it would be with the present tables.
    last: Work,
    /// How many times larger a round is for each move more.
    growth: f64,
    /// How many times the work of this input is expected in all.
    leverage: f64,
    pub(super) grain: Grain,
    pub(super) nodes: u64,
}

/// What a round takes.
#[derive(Clone, Copy, Debug, Default)]
struct Work {
    bound: u32,
    nodes: f64,
    /// In nanoseconds.
    time: f64,
}

impl Work {
    fn times(self, factor: f64) -> Self {
        Self { nodes: self.nodes * factor, time: self.time * factor, ..self }
    }
}

impl Attempt {
    pub(super) fn new(targets: Vec<(Arc<Target>, Vec<u8>)>, waiting: usize) -> Self {
        let Target { outline, inputs, growth, .. } = &*targets[0].0;
        let leverage = 1.0 + waiting as f64 / f64::from(inputs.fetch_add(1, Relaxed) + 1);
        let mut sums = vec![u32::MAX; outline.cheapest() as usize];
        let mut open = BTreeSet::from([0]);
        while let Some(sum) = open.pop_first() {
            let least = &mut sums[sum as usize % outline.cheapest() as usize];
            if sum < *least {
                *least = sum;
                open.extend(outline.moves.iter().map(|step| sum + step.cost));
            }
        }
        let (last, grain, leverage) =
            (Work::default(), Grain::default(), leverage.min(MOST_LEVERAGE));
        Self { bound: 1, growth: *growth, last, sums, leverage, grain, nodes: 0, targets }
    }

    /// No solution costs less.
    pub fn lower_bound(&self) -> u64 {
        u64::from(self.bound) * self.targets[0].0.outline.unit
    }

    /// Searches one round, and gives the finding if that settles the input. It halts for memory if
    /// it can go no further at all, as it must in the end where there is no solution.
    pub fn advance(&mut self, query: Query<'_>) -> Option<Finding> {
        let watch = query.watch;
        let found = self.gauges(watch).map_err(Cut::from).and_then(|gauges| {
            let targets = self.targets.clone();
            let guides =
                targets.iter().zip(&gauges).filter_map(|((target, _), gauge)| match gauge {
                    Some(gauge) => Some(&**gauge as &dyn Guide),
                    None => target.gaps.as_ref().map(|gaps| gaps as &dyn Guide),
                });
            self.bounded_round(&guides.collect::<Vec<_>>(), query)
        });
        if found.as_ref().is_ok_and(Vec::is_empty) {
            return None;
        }
        let halted = |halt| Finding::Halted { halt, lower_bound: self.lower_bound() };
        Some(finding(found, |steps| self.moves(steps), query).unwrap_or_else(halted))
    }

    pub(super) fn moves(&self, steps: &[u8]) -> Vec<Move> {
        let moves = &self.targets[0].0.outline.moves;
        steps.iter().map(|&step| moves[usize::from(step)].id).collect()
    }

    /// A round with the present bound.
    fn forecast(&self) -> Work {
        self.last.times(self.growth.powf(self.moves_since_last().min(2.0)))
    }

    fn moves_since_last(&self) -> f64 {
        f64::from(self.bound - self.last.bound) / typical_cost(&self.targets[0].0.outline)
    }

    /// About how long the next round will take. If it is the last, it ends half way.
    pub fn next_time(&self) -> Duration {
        Duration::from_nanos((self.forecast().time / 2.0) as u64)
    }

    /// The tables to search with, after any climb that the next round pays for.
    fn gauges(&mut self, watch: Watch<'_>) -> Result<Vec<Option<Arc<Gauge>>>, Halt> {
        let (share, mut gauges) = (1.0 / self.targets.len() as f64, Vec::new());
        let (next, mut left) = (self.next_time().as_nanos() as f64 * share, 0.0);
        for (target, _) in &self.targets {
            let climb = |ladder: &mut Ladder| {
                let work = ((ladder.spent + next) * self.leverage).min(next * PATIENCE);
                Ok::<_, Halt>((ladder.climb(work, target, watch)?, Some(ladder.gauge.clone())))
            };
            let (own, gauge) = if target.gaps.is_some() {
                (1.0, None)
            } else {
                target.with_ladder(watch, climb)??
            };
            left += own * share;
            gauges.push(gauge);
        }
        self.last = self.last.times(left);
        Ok(gauges)
    }

    /// As [`round`](Self::round), but it may be broken off, and then finds nothing.
    fn bounded_round(&mut self, guides: &[&dyn Guide], query: Query<'_>) -> Walks {
        let watch = query.watch;
        query.make_way()?;
        let own =
            watch.within(Duration::from_nanos((GRACE + OVERRUN * self.forecast().time) as u64));
        match self.round(guides, query.clerk(), own) {
            Err(cut @ Cut { halt: Halt::Time, .. }) if watch.check().is_ok() => {
                // What it found is kept, in case the next round is cut shorter.
                let _ = finding(Err(cut), |steps| self.moves(steps), query);
                self.last = self.last.times(OVERRUN / 2.0);
                Ok(Vec::new())
            }
            found => found,
        }
    }

    fn counts_gaps(&self) -> bool {
        self.targets.iter().any(|(target, _)| target.gaps.is_some())
    }

    /// The wanted solutions of the least cost that is still possible, if there are any.
    pub(super) fn round(
        &mut self,
        guides: &[&dyn Guide],
        clerk: Option<&dyn Clerk>,
        watch: Watch<'_>,
    ) -> Walks {
        let targets = self.targets.clone();
        let roots = targets.iter().zip(guides).map(|((target, start), &guide)| Root {
            outline: &target.outline,
            course: &target.course,
            guide,
            start,
            has_rules: target.encoder.has_rules(),
        });
        let (roots, Target { outline, context, .. }) = (roots.collect::<Vec<_>>(), &*targets[0].0);
        self.raise_bound(&roots, watch)?;
        watch.control.report(Activity::Searching, self.lower_bound());
        let threads = context.threads.total() as u64;
        let expected = self.expected_nodes(threads);
        let (began, mut round) = (Instant::now(), Round::new(&(), self.bound, context, watch)?);
        // Where costs differ, the length of the answer must not depend on which is found first.
        round.takes_any &= outline.moves.iter().all(|step| step.cost == 1);
        round.sheet = Sheet::new(clerk, steps_of(outline), self.forecast().nodes as u64);
        let (found, Tally { nodes, nanoseconds }) =
            round.run(roots.iter().map(|root| root as &dyn Tree), expected, self.grain);
        let time = (began.elapsed().as_nanos() as f64).max(nanoseconds as f64 / threads as f64);
        self.record(nodes, time);
        let found = found?;
        self.bound += u32::from(found.is_empty());
        Ok(found)
    }

    /// Skips the costs that no solution can have, and halts if that leaves none to search.
    fn raise_bound(&mut self, roots: &[Root<'_>], watch: Watch<'_>) -> Result<(), Halt> {
        loop {
            self.bound =
                roots.iter().map(|root| root.least_bound(self.bound)).min().unwrap_or(self.bound);
            if self.sums[self.bound as usize % self.sums.len()] <= self.bound {
                break;
            }
            self.bound += 1;
        }
        if self.lower_bound() > watch.most_cost {
            return Err(Halt::Depth);
        }
        if self.bound / self.targets[0].0.outline.cheapest() > MOST_MOVES {
            return Err(Halt::Memory);
        }
        Ok(())
    }

    /// The size for which the next round is cut into parts.
    fn expected_nodes(&self, threads: u64) -> u64 {
        let Grain { part, sifted, .. } = Grain::default();
        // A round under gaps may be of any size, and cutting up a small one costs little.
        let least = if self.counts_gaps() { 64 * part } else { sifted };
        least.max((self.forecast().nodes as u64).min(PARTS_FOR_A_THREAD * threads * part))
    }

    /// Charges a round to the targets, and keeps it for the next forecast.
    fn record(&mut self, nodes: u64, time: f64) {
        self.targets.iter().for_each(|(target, _)| target.charge(time / self.targets.len() as f64));
        let Target { encoder, growth, .. } = &*self.targets[0].0;
        if encoder.has_rules() && self.last.nodes > TELLING && self.bound > self.last.bound {
            let seen = (nodes as f64 / self.last.nodes).powf(1.0 / self.moves_since_last());
            self.growth = (seen * self.growth).sqrt().clamp(1.2, *growth);
        }
        self.nodes += nodes;
        self.last = Work { bound: self.bound, nodes: nodes as f64, time };
    }
}

fn steps_of(outline: &Outline) -> Steps {
    let numbers = outline.moves.iter().map(|step| u64::from(step.id.0)).chain([outline.unit]);
    let bytes: Vec<u8> = numbers.flat_map(u64::to_le_bytes).collect();
    Steps::Turns(xxhash_rust::xxh3::xxh3_64(&bytes))
}
