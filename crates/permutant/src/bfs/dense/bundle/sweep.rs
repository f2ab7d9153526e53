//! The search over blocks. Each block pulls from those of its sources that grew in the last layer,
//! so threads need no locks, and a block that nothing has reached, or that is full, costs nothing.
//!
//! There is no frontier. One array has all that is within the last distance, and the next layer
//! makes the other hold all that is within one more.

use super::Bundle;
use super::shuffle::{ROW, Shuffles, take_rows};
use crate::bfs::dense::numbering::{Numbering, Sweep};
use crate::options::Context;
use crate::resources::{Deadline, Halt, Held};
use crate::runtime::{CpuLevel, HUGE_PAGE, Kernel, Lanes, Stream};

pub(super) const BYTES_FOR_A_BLOCK: u64 = 6;
/// The words that a thread takes on at a time.
const WORDS_IN_A_PART: usize = 1 << 15;
/// An array of more words is not expected to stay in the cache from one layer to the next.
const CACHED_WORDS: usize = 1 << 23;

pub(super) struct BlockSweep<'a> {
    bundle: &'a Bundle,
    context: &'a Context,
    cpu: CpuLevel,
    shuffles: Shuffles,
    /// The latest first. The other lacks only the last layer, but in blocks that are done with.
    seen: [Held<u32>; 2],
    /// Whether each block has a part of the last layer; and room for the next.
    grew: [Held<u8>; 2],
    counts: Held<u32>,
    /// The first blocks, which are all that have been reached.
    reached: usize,
}

impl<'a> BlockSweep<'a> {
    pub fn new(bundle: &'a Bundle, cpu: CpuLevel, context: &'a Context) -> Result<Self, Halt> {
        let (budget, blocks, words) = (&context.budget, bundle.base.len(), bundle.words() + ROW);
        let mut this = Self {
            bundle,
            context,
            cpu,
            shuffles: Shuffles::new(&bundle.fibre, cpu),
            seen: [budget.zeroed(words)?, budget.zeroed(words)?],
            grew: [budget.zeroed(blocks)?, budget.zeroed(blocks)?],
            counts: budget.zeroed(blocks)?,
            reached: 1,
        };
        (this.seen[0][0], this.grew[0][0], this.counts[0]) = (1, 1, 1);
        Ok(this)
    }

    /// Takes in the blocks that the next layer reaches, and has their memory mapped, each huge page by
    /// one thread. Two that wrote to neighbouring blocks would both clear it.
    fn widen(&mut self, deadline: Deadline<'_>) -> Result<(), Halt> {
        const WORDS: usize = HUGE_PAGE / 4;
        let Bundle { base, fibre } = self.bundle;
        let pages = |blocks: usize| (blocks * fibre.words()).div_ceil(WORDS);
        let mapped = pages(self.reached);
        self.reached = base.within_a_move(self.reached);
        let wanted = pages(self.reached);
        let fresh =
            self.seen.iter_mut().flat_map(|seen| seen.chunks_mut(WORDS).take(wanted).skip(mapped));
        self.context.threads.for_each(fresh, |page| {
            page[0] = 0;
            deadline.check()
        })
    }
}

impl Sweep for BlockSweep<'_> {
    fn advance(&mut self, deadline: Deadline<'_>) -> Result<u64, Halt> {
        self.widen(deadline)?;
        let Self { bundle, shuffles, seen: [old, new], grew: [grew, grows], counts, .. } = self;
        let (words, found) = (bundle.fibre.words(), std::sync::atomic::AtomicU64::new(0));
        let layer = BlockLayer { bundle, shuffles, old, grew, full: bundle.fibre.len() as u32 };
        let step = WORDS_IN_A_PART.div_ceil(words.max(64));
        let counts = &mut counts[..self.reached];
        let parts =
            counts.chunks_mut(step).zip(grows.chunks_mut(step)).zip(new.chunks_mut(step * words));
        self.context.threads.for_each_from_both_ends(
            parts.enumerate(),
            |(index, ((counts, grows), new))| {
                let count = self.cpu.run(BlockKernel {
                    layer: &layer,
                    first: index * step,
                    counts,
                    grows,
                    new,
                });
                found.fetch_add(count, std::sync::atomic::Ordering::Relaxed);
                deadline.control.add_states(count);
                deadline.check()
            },
        )?;
        self.seen.swap(0, 1);
        self.grew.swap(0, 1);
        Ok(found.into_inner())
    }

    fn layer(&self) -> Box<dyn Iterator<Item = (usize, [&[u32]; 2])> + Send + '_> {
        let words = self.bundle.fibre.words();
        let grown = self.grew[0].iter().enumerate().filter(|(_, grew)| **grew != 0);
        Box::new(grown.map(move |(block, _)| {
            (block * words, self.seen.each_ref().map(|seen| &seen[block * words..][..words]))
        }))
    }
}

/// What one layer reads.
struct BlockLayer<'a> {
    bundle: &'a Bundle,
    shuffles: &'a Shuffles,
    old: &'a [u32],
    grew: &'a [u8],
    full: u32,
}

/// A run of blocks that one thread brings up to the layer.
struct BlockKernel<'a> {
    layer: &'a BlockLayer<'a>,
    first: usize,
    counts: &'a mut [u32],
    grows: &'a mut [u8],
    new: &'a mut [u32],
}

impl Kernel for BlockKernel<'_> {
    /// The number of states found.
    type Output = u64;

    #[inline(always)]
    fn run<L: Lanes>(mut self) -> u64 {
        let (new, is_large) = (std::mem::take(&mut self.new), self.layer.old.len() > CACHED_WORDS);
        Stream::over(
            new,
            is_large,
            #[inline(always)]
            |new| self.advance::<L>(new),
        )
    }
}

impl BlockKernel<'_> {
    #[inline(always)]
    fn advance<L: Lanes>(self, new: &mut Stream<'_>) -> u64 {
        let BlockLayer { bundle, shuffles, old, grew, full } = *self.layer;
        let words = bundle.fibre.words();
        // Listing the work first lets each link prefetch for the next, across blocks.
        let mut links = Vec::new();
        let mut ends = Vec::with_capacity(self.counts.len());
        for (block, &count) in (self.first..).zip(&*self.counts) {
            if count < full {
                let into = bundle.base.links_into(block).iter();
                links.extend(
                    into.filter(|link| grew[link.source as usize] != 0).map(|link| (block, link)),
                );
            }
            ends.push(links.len());
        }
        let rows = if links.is_empty() { 0 } else { bundle.fibre.rows.len() };
        let (mut reached, mut merged) =
            (vec![[0; ROW]; rows], vec![0; rows * shuffles.width + ROW]);
        let (mut done, mut found) = (0, 0);
        for (index, &end) in ends.iter().enumerate() {
            let block = self.first + index;
            let (mut latest, before) = (&old[block * words..][..words], self.counts[index]);
            if done < end {
                for (at, (_, link)) in (done..).zip(&links[done..end]) {
                    let next = links.get(at + 1).map_or(block, |(_, next)| next.source as usize);
                    let (source, next) = (link.source as usize * words, next * words);
                    shuffles.carry::<L>(link.changes, &old[source..], &old[next..], &mut reached);
                }
                self.counts[index] = merge::<L>(&mut reached, shuffles.width, latest, &mut merged);
                (latest, done) = (&merged[..words], end);
            }
            found += u64::from(self.counts[index] - before);
            self.grows[index] = u8::from(self.counts[index] > before);
            // A block that was full already is never read again.
            if self.grows[index] != 0 || (grew[block] != 0 && before < full) {
                new.write(index * words, latest);
            }
        }
        found
    }
}

/// Puts the union of `reached` and `old` in `merged`, and counts it. Empties `reached`.
#[inline(always)]
fn merge<L: Lanes>(
    reached: &mut [[u32; ROW]],
    width: usize,
    old: &[u32],
    merged: &mut [u32],
) -> u32 {
    take_rows(reached, width, merged);
    let (mut counts, whole) = (L::splat(0), old.len() / L::COUNT * L::COUNT);
    for (merged, old) in merged.chunks_exact_mut(L::COUNT).zip(old.chunks_exact(L::COUNT)) {
        let union = L::load(merged) | L::load(old);
        union.store(merged);
        counts = counts + union.count_ones();
    }
    let mut lanes = [0; ROW];
    counts.store(&mut lanes);
    let mut count: u32 = lanes.iter().sum();
    for (merged, old) in merged[whole..].iter_mut().zip(&old[whole..]) {
        *merged |= old;
        count += merged.count_ones();
    }
    count
}
