//! The loops over the words of a slab.

use super::share::{RankShare, SlabLink};
use crate::bfs::dense::bundle::fibre::Fibre;
use crate::bfs::dense::bundle::shuffle::{ROW, take_rows};
use crate::bfs::slabs::{ALL, Codec, GREW, SOME};
use crate::resources::Halt;
use crate::runtime::{Kernel, Lanes, Stream, prefetch};

/// A thread's copy of the slab that it works on.
pub(super) struct Union {
    /// Each block is followed by a row of slack.
    blocks: Vec<u32>,
    stride: usize,
    /// [`SOME`] for each block that has been written; after [`Merging`], the slab's new marks.
    pub marks: Vec<u8>,
    reached: Vec<[u32; ROW]>,
    /// For the codec, or a block.
    pub scratch: Vec<u32>,
}

impl Union {
    pub fn new(fibre: &Fibre, most_blocks: usize, codec: &Codec) -> Self {
        let (stride, mut scratch) = (fibre.words() + ROW, codec.scratch());
        scratch.resize(scratch.len().max(stride), 0);
        let (blocks, reached) = (vec![0; most_blocks * stride], vec![[0; ROW]; fibre.rows.len()]);
        Self { blocks, stride, marks: Vec::new(), reached, scratch }
    }

    pub fn clear(&mut self, blocks: usize) {
        self.marks.clear();
        self.marks.resize(blocks, 0);
    }

    pub fn put_origin(&mut self, place: usize) {
        let block = &mut self.blocks[place * self.stride..][..self.stride];
        block.fill(0);
        (block[0], self.marks[place]) = (1, SOME);
    }
}

/// A link from a block that has grown.
pub(super) struct ActiveLink {
    pub link: SlabLink,
    pub is_full: bool,
}

/// Adds to the union what some links carry, which are in the order of their targets.
pub(super) struct Gathering<'a> {
    pub common: &'a RankShare<'a>,
    pub frames: &'a [&'a [u32]],
    pub pulls: &'a [ActiveLink],
    pub union: &'a mut Union,
}

impl Kernel for Gathering<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self { common: RankShare { shuffles, full, .. }, frames, pulls, union } = self;
        let (Union { blocks, stride, marks, reached, scratch }, words) = (union, full.len() - ROW);
        let source = |&ActiveLink { link, is_full }: &ActiveLink| match is_full {
            true => &full[..],
            false => &frames[usize::from(link.source)][usize::from(link.from) * words..],
        };
        for (index, pull) in pulls.iter().enumerate() {
            let (next, SlabLink { to, changes, .. }) = (pulls.get(index + 1), pull.link);
            shuffles.carry::<L>(changes, source(pull), source(next.unwrap_or(pull)), reached);
            if next.is_some_and(|next| next.link.to == to) {
                continue;
            }
            let block = &mut blocks[usize::from(to) * *stride..][..*stride];
            if std::mem::replace(&mut marks[usize::from(to)], SOME) == 0 {
                take_rows(reached, shuffles.width, block);
            } else {
                take_rows(reached, shuffles.width, scratch);
                block.iter_mut().zip(&*scratch).for_each(|(word, more)| *word |= more);
            }
        }
    }
}

/// Appends the blocks marked [`SOME`]: from the union if they have grown or `old` is empty, and else
/// from `old`.
pub(super) struct SlabPacking<'a> {
    pub common: &'a RankShare<'a>,
    pub union: &'a mut Union,
    pub old: &'a [u32],
    pub out: &'a mut Vec<u8>,
}

impl Kernel for SlabPacking<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self { common, union: Union { blocks, stride, marks, scratch, .. }, old, out } = self;
        for (place, mark) in marks.iter().enumerate().filter(|(_, mark)| *mark & SOME != 0) {
            let block = match mark & GREW != 0 || old.is_empty() {
                true => &blocks[place * *stride..],
                false => &old[place * (*stride - ROW)..],
            };
            common.codec.encode::<L>(block, scratch, out);
        }
    }
}

/// Adds another rank's union to this one.
pub(super) struct Unpacking<'a> {
    pub common: &'a RankShare<'a>,
    pub marks: &'a [u8],
    pub input: &'a [u32],
    pub union: &'a mut Union,
}

impl Kernel for Unpacking<'_> {
    /// `None` if the input is too short.
    type Output = Option<()>;

    #[inline(always)]
    fn run<L: Lanes>(self) -> Option<()> {
        let Self { common, marks: offered, mut input, union } = self;
        let Union { blocks, stride, marks, scratch, .. } = union;
        for ((block, mark), offered) in blocks.chunks_mut(*stride).zip(marks).zip(offered) {
            if *offered != 0 {
                let adds = std::mem::replace(mark, SOME) != 0;
                common.codec.decode::<L>(&mut input, scratch, block, adds)?;
            }
        }
        Some(())
    }
}

/// Fills a frame from a slab's record.
pub(super) struct Loading<'a> {
    pub common: &'a RankShare<'a>,
    pub marks: &'a [u8],
    pub input: &'a [u32],
    pub scratch: &'a mut [u32],
    pub frame: &'a mut [u32],
}

impl Kernel for Loading<'_> {
    /// `None` if the input has the wrong length.
    type Output = Option<()>;

    #[inline(always)]
    fn run<L: Lanes>(self) -> Option<()> {
        let Self { common, marks, mut input, scratch, frame } = self;
        for (place, _) in marks.iter().enumerate().filter(|(_, mark)| *mark & SOME != 0) {
            let block = &mut frame[place * (common.full.len() - ROW)..];
            common.codec.decode::<L>(&mut input, scratch, block, false)?;
        }
        input.is_empty().then_some(())
    }
}

/// Adds what a slab had, with these marks, to the blocks that the union has, and marks them anew.
pub(super) struct Merging<'a> {
    pub common: &'a RankShare<'a>,
    pub union: &'a mut Union,
    pub marks: &'a [u8],
    pub old: &'a [u32],
    /// The number of each block, if the new states are to be sampled.
    pub sampled: Option<&'a [u32]>,
}

impl Kernel for Merging<'_> {
    /// The number of new states.
    type Output = Result<u64, Halt>;

    #[inline(always)]
    fn run<L: Lanes>(self) -> Self::Output {
        let Self { common, union, marks: old_marks, old, sampled } = self;
        let Union { blocks, stride, marks, scratch, .. } = union;
        let (words, mut found) = (*stride - ROW, 0);
        scratch[..words].fill(0);
        for (place, (block, mark)) in blocks.chunks_mut(*stride).zip(marks).enumerate() {
            let before = old_marks[place] & !GREW;
            if std::mem::replace(mark, before) == 0 || before == ALL {
                continue;
            }
            let onward = if before == SOME { &old[place * words..] } else { &scratch[..] };
            let (block, full) = (&mut block[..words], &common.full[..words]);
            let (count, is_full) = merge::<L>(block, onward, full);
            if count > 0 {
                *mark = GREW | if is_full { ALL } else { SOME };
                found += u64::from(count);
                if let Some(numbers) = sampled {
                    let new = block.iter().zip(onward).map(|(all, old)| all ^ old);
                    common.sample.add(numbers[place] as usize * words, new)?;
                }
            }
        }
        Ok(found)
    }
}

/// Adds the start of `old` to `block`. Counts the bits that only `block` had, and says if it is full.
#[inline(always)]
fn merge<L: Lanes>(block: &mut [u32], old: &[u32], full: &[u32]) -> (u32, bool) {
    let (mut counts, mut lacks, words) = (L::splat(0), L::splat(0), block.len());
    let whole = words / L::COUNT * L::COUNT;
    let vectors = block.chunks_exact_mut(L::COUNT).zip(old.chunks_exact(L::COUNT));
    for (index, ((block, had), full)) in vectors.zip(full.chunks_exact(L::COUNT)).enumerate() {
        prefetch(old, words + index * L::COUNT);
        let (union, had) = (L::load(block) | L::load(had), L::load(had));
        union.store(block);
        (counts, lacks) = (counts + (union ^ had).count_ones(), lacks | union ^ L::load(full));
    }
    let mut lanes = [0; ROW];
    counts.store(&mut lanes);
    let mut count: u32 = lanes.iter().sum();
    let mut is_full = lacks.is_zero().top_bits().count_ones() as usize == L::COUNT;
    for ((word, had), full) in block[whole..].iter_mut().zip(&old[whole..]).zip(&full[whole..]) {
        *word |= had;
        count += (*word ^ had).count_ones();
        is_full &= word == full;
    }
    (count, is_full)
}

/// Brings the older of a resident slab's two copies up to the layer.
pub(super) struct Storing<'a> {
    pub common: &'a RankShare<'a>,
    pub union: &'a Union,
    /// Those of `old`.
    pub marks: &'a [u8],
    pub old: &'a [u32],
    pub new: &'a mut [u32],
}

impl Kernel for Storing<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self { common, union: Union { blocks, stride, marks, .. }, marks: before, old, new } =
            self;
        let words = common.full.len() - ROW;
        Stream::over(new, true, |new| {
            for (place, (&mark, &before)) in marks.iter().zip(before).enumerate() {
                if mark == SOME | GREW {
                    new.write(place * words, &blocks[place * stride..][..words]);
                } else if mark == SOME && before & GREW != 0 {
                    new.write(place * words, &old[place * words..][..words]);
                }
            }
        });
    }
}
