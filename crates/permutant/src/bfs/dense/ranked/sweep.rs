//! The search over ranks. A layer takes two passes: one marks the successors of the last layer, and
//! the other finds which of the marks are new.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::marks::ZonedBits;
use super::ranking::{PAGE, Ranking};
use crate::bfs::dense::numbering::Sweep;
use crate::options::Context;
use crate::resources::{Deadline, Halt, Held};
use crate::runtime::{CpuLevel, Kernel, Lanes, MOST_LANES};

pub(super) const BYTES_FOR_A_PAGE: usize = 3 * 4 * PAGE + 2;
const PAGES_IN_A_PART: usize = 128;
/// States whose successors are made together.
pub(super) const BATCH: usize = 256;
/// The bits of a word that are listed without a branch.
pub(super) const AT_ONCE: usize = 4;

pub(super) type Page = [u32; PAGE];

pub(super) struct BitSweep<'a> {
    ranking: &'a dyn Expand,
    context: &'a Context,
    cpu: CpuLevel,
    /// All that is known, the layer being found included; and the pages that it has written to.
    reached: Held<u32>,
    touched: Held<u8>,
    /// All within the last distance.
    seen: Held<u32>,
    /// The last layer, in the pages that `grew`.
    layer: Held<u32>,
    grew: Held<u8>,
}

impl<'a> BitSweep<'a> {
    pub fn new(
        ranking: &'a dyn Expand,
        origin: u64,
        words: usize,
        cpu: CpuLevel,
        context: &'a Context,
    ) -> Result<Self, Halt> {
        let (budget, word) = (&context.budget, (origin / 32) as usize);
        let only_origin = || {
            let mut bits = budget.zeroed(words)?;
            bits[word] = 1 << (origin % 32);
            Ok(bits)
        };
        let (reached, seen, layer) = (only_origin()?, only_origin()?, only_origin()?);
        let (touched, mut grew) = (budget.zeroed(words / PAGE)?, budget.zeroed(words / PAGE)?);
        grew[word / PAGE] = 1;
        Ok(Self { ranking, context, cpu, reached, touched, seen, layer, grew })
    }

    /// Returns how many states the new ones stand for, besides themselves.
    fn expand(&mut self, deadline: Deadline<'_>) -> Result<u64, Halt> {
        let (threads, companions) = (&self.context.threads, AtomicU64::new(0));
        let marks = &ZonedBits::new(&mut self.reached, &mut self.touched, threads.total());
        let (ranking, layer, cpu) = (self.ranking, self.layer.as_chunks().0, self.cpu);
        let parts = self.grew.chunks(PAGES_IN_A_PART).enumerate();
        threads.for_each_from_both_ends(
            parts.filter(|(_, grew)| grew.contains(&1)),
            |(part, grew)| {
                let first = part * PAGES_IN_A_PART;
                let count = ranking.expand(cpu, layer, first, grew, marks);
                companions.fetch_add(count, Relaxed);
                deadline.control.add_states(count);
                deadline.check()
            },
        )?;
        Ok(companions.into_inner())
    }

    /// Makes the new marks the last layer, and counts them.
    fn settle(&mut self, deadline: Deadline<'_>) -> Result<u64, Halt> {
        let (found, step, cpu) = (AtomicU64::new(0), PAGES_IN_A_PART, self.cpu);
        let flags = self.touched.chunks_mut(step).zip(self.grew.chunks_mut(step));
        let [seen, layer] =
            [&mut self.seen, &mut self.layer].map(|words| words.as_chunks_mut().0.chunks_mut(step));
        let pages = self.reached.as_chunks().0.chunks(step).zip(seen.zip(layer));
        let parts = flags.zip(pages).map(|((touched, grew), (reached, (seen, layer)))| {
            Settlement { touched, grew, reached, seen, layer }
        });
        let is_busy = |part: &Settlement<'_>| part.touched.contains(&1) || part.grew.contains(&1);
        self.context.threads.for_each_from_both_ends(parts.filter(is_busy), |part| {
            let count = cpu.run(part);
            found.fetch_add(count, Relaxed);
            deadline.control.add_states(count);
            deadline.check()
        })?;
        Ok(found.into_inner())
    }
}

impl Sweep for BitSweep<'_> {
    fn advance(&mut self, deadline: Deadline<'_>) -> Result<u64, Halt> {
        Ok(self.expand(deadline)? + self.settle(deadline)?)
    }

    fn layer(&self) -> Box<dyn Iterator<Item = (usize, [&[u32]; 2])> + Send + '_> {
        let pages = self.layer.chunks(PAGE).enumerate().zip(&*self.grew);
        let grown = pages.filter(|(_, grew)| **grew != 0);
        Box::new(grown.map(|((page, words), _)| (page * PAGE, [words, &[0; PAGE]])))
    }
}

/// Runs an [`Expansion`], so that the rest of the search is compiled once for all rankings.
pub(super) trait Expand: Sync {
    fn expand(
        &self,
        cpu: CpuLevel,
        layer: &[Page],
        first: usize,
        grew: &[u8],
        marks: &ZonedBits,
    ) -> u64;
}

impl<R: Ranking> Expand for R {
    fn expand(
        &self,
        cpu: CpuLevel,
        layer: &[Page],
        first: usize,
        grew: &[u8],
        marks: &ZonedBits,
    ) -> u64 {
        cpu.run(Expansion { ranking: self, layer, first, grew, marks })
    }
}

/// Marks the successors of the last layer's states in a run of pages.
struct Expansion<'m, 'a, R> {
    ranking: &'m R,
    layer: &'m [Page],
    first: usize,
    grew: &'m [u8],
    marks: &'m ZonedBits<'a>,
}

impl<R: Ranking> Kernel for Expansion<'_, '_, R> {
    /// The companions of the new states.
    type Output = u64;

    #[inline(always)]
    fn run<L: Lanes>(self) -> u64 {
        let Self { ranking, layer, first, grew, marks } = self;
        let (mut found, mut marker) = (Vec::new(), marks.marker());
        let (mut ranks, mut end) = (vec![0; BATCH + 32 * PAGE + AT_ONCE], 0);
        for (index, &has_grown) in grew.iter().enumerate() {
            if has_grown != 0 {
                let page = first + index;
                end += list::<L>(&layer[page], (32 * PAGE * page) as u64, &mut ranks[end..]);
            }
            if end >= BATCH || index + 1 == grew.len() {
                for ranks in ranks[..end].chunks(2 * BATCH) {
                    ranking.successors(ranks, &mut found);
                    marker.add(&found);
                    found.clear();
                }
                end = 0;
            }
        }
        marker.finish()
    }
}

/// Writes the ranks of the bits of a page, the first bit having the rank `first`, and counts them.
#[inline(always)]
pub(super) fn list<L: Lanes>(page: &Page, mut first: u64, ranks: &mut [u64]) -> usize {
    let mut end = 0;
    for words in page.as_chunks::<64>().0 {
        let mut empty = 0;
        for vector in 0..64 / L::COUNT {
            let word = vector * L::COUNT;
            empty |= u64::from(L::load(&words[word..]).is_zero().top_bits()) << word;
        }
        // Words are taken in pairs.
        let mut busy = !(empty & empty >> 1) & (u64::MAX / 3);
        while busy != 0 {
            let word = busy.trailing_zeros() as usize & 62;
            let mut bits = u64::from(words[word + 1]) << 32 | u64::from(words[word]);
            let (first, mut next) = (first + 32 * word as u64, end);
            end += bits.count_ones() as usize;
            // Most layers are sparse, so writing ranks that may not be there costs less than a branch.
            while bits != 0 {
                for rank in &mut ranks[next..next + AT_ONCE] {
                    *rank = first + u64::from(bits.trailing_zeros());
                    bits &= bits.wrapping_sub(1);
                }
                next += AT_ONCE;
            }
            busy &= busy - 1;
        }
        first += 32 * 64;
    }
    end
}

/// Takes the new marks of a run of pages as the last layer.
pub(super) struct Settlement<'a> {
    pub touched: &'a mut [u8],
    pub grew: &'a mut [u8],
    pub reached: &'a [Page],
    pub seen: &'a mut [Page],
    pub layer: &'a mut [Page],
}

impl Kernel for Settlement<'_> {
    /// The number of new marks.
    type Output = u64;

    #[inline(always)]
    fn run<L: Lanes>(self) -> u64 {
        let Self { touched, grew, reached, seen, layer } = self;
        let mut found = 0;
        for (page, (touched, grew)) in touched.iter_mut().zip(grew).enumerate() {
            let mut lanes = [0; MOST_LANES];
            if std::mem::take(touched) != 0 {
                let (mut counts, reached) = (L::splat(0), &reached[page]);
                let (seen, layer) = (&mut seen[page], &mut layer[page]);
                for word in (0..PAGE).step_by(L::COUNT) {
                    let all = L::load(&reached[word..]);
                    let new = all ^ L::load(&seen[word..]);
                    all.store(&mut seen[word..]);
                    new.store(&mut layer[word..]);
                    counts = counts + new.count_ones();
                }
                counts.store(&mut lanes);
            }
            let count: u32 = lanes.iter().sum();
            *grew = u8::from(count != 0);
            found += u64::from(count);
        }
        found
    }
}
