//! Breadth-first search a state at a time, over a bit for each. It serves puzzles that give blocks
//! no hold: those with no distinct pieces, and small groups on many slots.

mod halves;
mod layout;
mod sifted;
mod stages;
mod words;

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64};

use super::{Numbering, Sweep};
use crate::analysis::{Code, Skeleton};
use crate::options::Context;
use crate::resources::{Halt, Held, Watch};
use crate::sys::{CpuLevel, as_atomic, prefetch};
pub(super) use halves::Halves;
pub(super) use sifted::Sifted;
pub(super) use stages::Stages;
pub(super) use words::{Index, Words};

/// Words that are skipped together when a layer has nothing in them.
const PAGE: usize = 128;
const PAGES_IN_A_PART: usize = 64;
/// States whose successors are made together.
const BATCH: usize = 256;
/// The bits of a word that are listed without a branch.
const AT_ONCE: usize = 4;
/// How many successors ahead their bits are prefetched.
const LEAD: usize = 24;
/// The bits of a successor from here up count the other states that it stands for.
const COMPANIONS_SHIFT: u32 = 56;

/// Numbers a set of states that includes all that can be reached.
pub(super) trait Ranking: std::fmt::Debug + Send + Sync {
    /// Tells its tables from those of other rankings.
    const NAME: &str;
    /// About the time that a search takes for each state and move.
    const NANOSECONDS: f64;

    fn len(&self) -> u64;

    /// The memory that it holds.
    fn bytes(&self) -> u64 {
        0
    }

    /// `state` has the origin's pieces. `None` if it is not in the set.
    fn rank(&self, state: &[Code]) -> Option<u64>;

    fn unrank(&self, skeleton: &Skeleton, rank: u64) -> Vec<Code>;

    /// Adds the successors of `ranks`, which ascend, in any order. See [`COMPANIONS_SHIFT`].
    fn successors(&self, ranks: &[u64], found: &mut Vec<u64>);
}

#[derive(Debug)]
pub(super) struct Ranked<R> {
    ranking: R,
    origin: u64,
}

impl<R: Ranking> Ranked<R> {
    pub fn new(ranking: R, skeleton: &Skeleton) -> Option<Self> {
        Some(Self { origin: ranking.rank(&skeleton.origin)?, ranking })
    }
}

impl<R: Ranking> Numbering for Ranked<R> {
    fn words(&self) -> usize {
        (self.ranking.len().div_ceil(32) as usize).next_multiple_of(PAGE)
    }

    fn bytes(&self) -> u64 {
        self.ranking.bytes()
    }

    fn sweep_bytes(&self) -> u64 {
        (12 * self.words() + 5 * self.words() / PAGE) as u64
    }

    fn recipe(&self) -> Vec<u8> {
        R::NAME.into()
    }

    fn nanoseconds(&self) -> f64 {
        R::NANOSECONDS
    }

    fn number(&self, _skeleton: &Skeleton, state: &[Code]) -> Option<u64> {
        self.ranking.rank(state)
    }

    fn state(&self, skeleton: &Skeleton, number: u64) -> Vec<Code> {
        self.ranking.unrank(skeleton, number)
    }

    fn sweep<'a>(
        &'a self,
        _cpu: CpuLevel,
        context: &'a Context,
    ) -> Result<Box<dyn Sweep + 'a>, Halt> {
        let (budget, words) = (&context.budget, self.words());
        let mut sweep = BitSweep {
            ranking: &self.ranking,
            context,
            reached: budget.zeroed(words)?,
            touched: budget.zeroed(words / PAGE)?,
            seen: [budget.zeroed(words)?, budget.zeroed(words)?],
            grew: budget.zeroed(words / PAGE)?,
        };
        let (word, bit) = ((self.origin / 32) as usize, 1 << (self.origin % 32));
        (sweep.reached[word], sweep.seen[0][word], sweep.grew[word / PAGE]) = (bit, bit, 1);
        Ok(Box::new(sweep))
    }
}

struct BitSweep<'a, R> {
    ranking: &'a R,
    context: &'a Context,
    /// All that is known, the layer being found included; and the pages in which that has a part.
    reached: Held<u32>,
    touched: Held<u32>,
    /// All within the last distance, and in the pages that `grew`, all within the one before.
    seen: [Held<u32>; 2],
    grew: Held<u8>,
}

impl<R: Ranking> BitSweep<'_, R> {
    /// Returns how many states the new ones stand for, besides themselves.
    fn expand(&mut self, watch: Watch<'_>) -> Result<u64, Halt> {
        let companions = AtomicU64::new(0);
        let (reached, touched) = (as_atomic(&mut self.reached), as_atomic(&mut self.touched));
        let (ranking, [latest, earlier]) = (self.ranking, self.seen.each_ref().map(|seen| &**seen));
        let parts =
            self.grew.chunks(PAGES_IN_A_PART).enumerate().filter(|(_, grew)| grew.contains(&1));
        self.context.threads.for_each(parts, |(part, grew)| {
            let (mut ranks, mut found, mut count) = (Vec::new(), Vec::new(), 0);
            for page in
                (part * PAGES_IN_A_PART..).zip(grew).filter(|page| *page.1 != 0).map(|page| page.0)
            {
                let words = page * PAGE..(page + 1) * PAGE;
                list(
                    &latest[words.clone()],
                    &earlier[words],
                    (32 * page * PAGE) as u64,
                    &mut ranks,
                );
                if ranks.len() >= BATCH {
                    for ranks in ranks.chunks(2 * BATCH) {
                        ranking.successors(ranks, &mut found);
                        count += mark(&mut found, reached, touched);
                    }
                    ranks.clear();
                }
            }
            ranking.successors(&ranks, &mut found);
            count += mark(&mut found, reached, touched);
            companions.fetch_add(count, Relaxed);
            watch.control.add_states(count);
            watch.check()
        })?;
        Ok(companions.into_inner())
    }
}

/// Adds the ranks of the bits in which two pages differ, the first bit having the rank `first`.
fn list(latest: &[u32], earlier: &[u32], first: u64, ranks: &mut Vec<u64>) {
    // Finding the words that differ without a branch pays, as most layers are sparse.
    let (mut words, mut count) = ([(0, 0); PAGE / 2], 0);
    for (rank, (a, b)) in
        (first..).step_by(64).zip(latest.chunks_exact(2).zip(earlier.chunks_exact(2)))
    {
        let bits = u64::from(a[1] ^ b[1]) << 32 | u64::from(a[0] ^ b[0]);
        words[count % (PAGE / 2)] = (rank, bits);
        count += usize::from(bits != 0);
    }
    // Each word's first few bits are written whether or not it has them, for the same reason.
    let mut end = ranks.len();
    let total: u32 = words[..count].iter().map(|(_, bits)| bits.count_ones()).sum();
    ranks.resize(end + total as usize + AT_ONCE, 0);
    for &(first, mut bits) in &words[..count] {
        while bits != 0 {
            for rank in &mut ranks[end..end + AT_ONCE] {
                *rank = first + u64::from(bits.trailing_zeros());
                end += usize::from(bits != 0);
                bits &= bits.wrapping_sub(1);
            }
        }
    }
    ranks.truncate(end);
}

/// Adds `ranks` to what is reached, and empties them. Returns the companions of the new ones.
fn mark(ranks: &mut Vec<u64>, reached: &[AtomicU32], touched: &[AtomicU32]) -> u64 {
    let word = |rank: u64| (rank % (1 << COMPANIONS_SHIFT) / 32) as usize;
    ranks.iter().take(LEAD).for_each(|&rank| prefetch(reached, word(rank)));
    let (mut unknown, mut companions) = ([0; BATCH], 0);
    for (first, batch) in (0..).step_by(BATCH).zip(ranks.chunks(BATCH)) {
        // A locked write costs far more than a read, so the known states are dropped first.
        let mut count = 0;
        for (index, &rank) in (first..).zip(batch) {
            if let Some(&later) = ranks.get(index + LEAD) {
                prefetch(reached, word(later));
            }
            unknown[count % BATCH] = rank;
            count += usize::from((reached[word(rank)].load(Relaxed) >> (rank % 32)) & 1 == 0);
        }
        for &rank in &unknown[..count] {
            let (bits, bit) = (&reached[word(rank)], 1 << (rank % 32));
            // Asking for the old bit makes the write slower.
            if rank >> COMPANIONS_SHIFT == 0 {
                bits.fetch_or(bit, Relaxed);
            } else if bits.fetch_or(bit, Relaxed) & bit == 0 {
                companions += rank >> COMPANIONS_SHIFT;
            }
        }
        // A locked write waits for all earlier ones, so the others come after.
        for &rank in &unknown[..count] {
            if touched[word(rank) / PAGE].load(Relaxed) == 0 {
                touched[word(rank) / PAGE].store(1, Relaxed);
            }
        }
    }
    ranks.clear();
    companions
}

impl<R: Ranking> Sweep for BitSweep<'_, R> {
    fn advance(&mut self, watch: Watch<'_>) -> Result<u64, Halt> {
        let (found, step) = (AtomicU64::new(self.expand(watch)?), 8 * PAGES_IN_A_PART);
        let (reached, [latest, earlier]) = (&*self.reached, &mut self.seen);
        let pages = self.touched.chunks_mut(step).zip(self.grew.chunks_mut(step));
        let words = latest.chunks_mut(step * PAGE).zip(earlier.chunks_mut(step * PAGE));
        self.context.threads.for_each(
            pages.zip(words).enumerate(),
            |(part, ((touched, grew), (latest, earlier)))| {
                let mut count = 0;
                for (page, (touched, grew)) in touched.iter_mut().zip(grew).enumerate() {
                    *grew = std::mem::take(touched) as u8;
                    if *grew != 0 {
                        let words = page * PAGE..(page + 1) * PAGE;
                        let reached = &reached[part * step * PAGE..][words.clone()];
                        earlier[words.clone()].copy_from_slice(&latest[words.clone()]);
                        count += reached
                            .iter()
                            .zip(&latest[words.clone()])
                            .map(|(a, b)| (a ^ b).count_ones())
                            .sum::<u32>();
                        latest[words].copy_from_slice(reached);
                    }
                }
                found.fetch_add(count.into(), Relaxed);
                watch.control.add_states(count.into());
                Ok::<(), Halt>(())
            },
        )?;
        Ok(found.into_inner())
    }

    fn layer(&self) -> Box<dyn Iterator<Item = (usize, [&[u32]; 2])> + Send + '_> {
        let grown = self.grew.iter().enumerate().filter(|(_, grew)| **grew != 0);
        Box::new(grown.map(|(page, _)| {
            (page * PAGE, self.seen.each_ref().map(|seen| &seen[page * PAGE..][..PAGE]))
        }))
    }
}
