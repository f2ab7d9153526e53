//! Which blocks form a slab. Any choice gives the right counts, as a slab's sources are read off the
//! links. A good one gives slabs that are large, yet fit in memory many times, and have few sources.

use hashbrown::HashMap;

use crate::analysis::{Code, Skeleton};
use crate::bfs::dense::bundle::Bundle;
use crate::bfs::slabs::Cut;
use crate::perm::ColdSort;
use crate::resources::{Deadline, Halt};

/// Its number in order and its spot; its group while those are made; and its marks in the index, in a
/// report and in a checkpoint.
pub(super) const BYTES_FOR_A_BLOCK: u64 = 20;
/// Large enough to be read at the disk's full speed, and small enough for a core's cache.
const USUAL_BYTES: f64 = (1 << 19) as f64;
/// The counts of slabs that are aimed for: enough to share, and few enough to index.
const SLABS: std::ops::RangeInclusive<f64> = 128.0..=262_144.0;
/// A slab takes at most one part of the memory in this many.
const PARTS_OF_MEMORY: u64 = 24;
/// Twice this many still have places of 16 bits.
const MOST_BLOCKS: usize = (1 << 15) - 1;
/// Groups are put together if they are this many times too small.
const FAR_TOO_SMALL: f64 = 16.0;

pub(super) struct SlabLayout {
    /// Slab by slab.
    blocks: Vec<u32>,
    starts: Vec<usize>,
    /// For each block, its slab and its place there.
    spots: Vec<(u32, u32)>,
    /// For each slab, those that have a link into it, in order.
    sources: Vec<Box<[u32]>>,
}

/// For each code, its colour as a bit. Pieces have one colour if a block does not tell them apart,
/// however they are turned. There may be too many for all to have a bit.
fn colours(bundle: &Bundle, skeleton: &Skeleton) -> [u64; 256] {
    let (mut colours, mut known) = ([0; 256], Vec::new());
    let blanks_first =
        [true, false].map(|is| skeleton.kinds.iter().filter(move |k| k.is_blank == is));
    for code in blanks_first.into_iter().flatten().flat_map(|kind| kind.codes.clone()) {
        let kind = skeleton.kind_number(bundle.base.abstracted[code]);
        let number = known.iter().position(|&other| other == kind).unwrap_or_else(|| {
            known.push(kind);
            known.len() - 1
        });
        colours[code] = 1u64.unbounded_shl(number as u32);
    }
    colours
}

impl SlabLayout {
    pub fn choose(bundle: &Bundle, skeleton: &Skeleton, memory: u64) -> Cut {
        let (base, colours) = (&bundle.base, colours(bundle, skeleton));
        let (blocks, bytes) = (base.len() as f64, 4 * bundle.fibre.words() as u64);
        let most = (memory / PARTS_OF_MEMORY / bytes).clamp(1, MOST_BLOCKS as u64) as f64;
        let aim = (USUAL_BYTES / bytes as f64).clamp(blocks / SLABS.end(), blocks / SLABS.start());
        let aim = aim.clamp(1.0, most);
        // All groups are about as large as that of the first block.
        let mut differences = HashMap::<u64, f64>::new();
        for block in 0..base.len() {
            let pairs = base.first(0).iter().zip(base.first(block));
            let pairs = pairs.map(|(&a, &b)| (colours[usize::from(a)], colours[usize::from(b)]));
            let differ = pairs.fold(0, |all, (a, b)| all | if a == b { 0 } else { a | b });
            *differences.entry(differ).or_default() += 1.0;
        }
        let size = |kept: u64| {
            differences
                .iter()
                .filter(|(differ, _)| *differ & kept == 0)
                .map(|(_, n)| n)
                .sum::<f64>()
        };
        // Each piece of a group that must be split has all the sources of the whole.
        let badness = |size: f64| (size / aim).ln().abs() + 2.0 * (size / most).ln().max(0.0);
        let all = colours.iter().fold(0, |all, colour| all | colour);
        // Whether a slide is legal is then the same for a whole slab.
        let mut kept = u64::from(skeleton.kinds.iter().any(|kind| kind.is_blank));
        let mut best = (badness(size(kept)), kept);
        while size(kept) > aim && kept != all {
            let wider = (0..64).map(|bit| kept | 1 << bit & all).filter(|&wider| wider != kept);
            let options: Vec<(f64, u64)> = wider.map(|wider| (size(wider), wider)).collect();
            for &(size, wider) in &options {
                best = if badness(size) < best.0 { (badness(size), wider) } else { best };
            }
            // Small steps come closest, and a colour that changes nothing is as good as any.
            kept = options.iter().max_by(|a, b| a.0.total_cmp(&b.0)).map_or(all, |next| next.1);
        }
        let (least, most) =
            ((aim / FAR_TOO_SMALL).ceil() as usize, most.min(blocks / 8.0).max(aim));
        Cut::Blocks { colours: best.1, least, most: most.ceil() as usize }
    }

    /// `None` if `cut` is not one of blocks.
    pub fn new(
        bundle: &Bundle,
        skeleton: &Skeleton,
        cut: Cut,
        deadline: Deadline<'_>,
    ) -> Result<Option<Self>, Halt> {
        let Cut::Blocks { colours: kept, least, most: most @ 1..=MOST_BLOCKS } = cut else {
            return Ok(None);
        };
        let (base, colours) = (&bundle.base, colours(bundle, skeleton));
        let shown = colours.map(|colour| (colour & kept).trailing_zeros() as Code);
        let (mut numbers, mut sizes, mut key) = (HashMap::new(), Vec::new(), Vec::new());
        let mut spots = Vec::with_capacity(base.len());
        for block in 0..base.len() {
            key.clear();
            key.extend(base.first(block).iter().map(|&code| shown[usize::from(code)]));
            let group = *numbers.entry_ref(&key[..]).or_insert(sizes.len());
            sizes.resize(sizes.len().max(group + 1), 0usize);
            spots.push((group as u32, sizes[group] as u32));
            sizes[group] += 1;
            block.is_multiple_of(1 << 16).then(|| deadline.check()).transpose()?;
        }
        drop::<HashMap<Vec<Code>, usize>>(numbers);

        let (mut firsts, mut starts, mut end) = (Vec::new(), vec![0], 0);
        for size in sizes {
            firsts.push(end);
            let pieces = size.div_ceil(most);
            for piece in 1..=pieces {
                let cut = end + size * piece / pieces;
                if cut - starts[starts.len() - 1] >= least.clamp(1, most) || cut == base.len() {
                    starts.push(cut);
                }
            }
            end += size;
        }
        let mut blocks = vec![0; base.len()];
        for (block, &(group, place)) in spots.iter().enumerate() {
            blocks[firsts[group as usize] + place as usize] = block as u32;
        }
        for (slab, ends) in starts.windows(2).enumerate() {
            for (place, &block) in blocks[ends[0]..ends[1]].iter().enumerate() {
                spots[block as usize] = (slab as u32, place as u32);
            }
        }
        let mut this = Self { blocks, starts, spots, sources: Vec::new() };
        let mut last_target = vec![usize::MAX; this.slabs()];
        for slab in 0..this.slabs() {
            let links = this.blocks(slab).iter().flat_map(|&block| base.links_into(block as usize));
            let is_new = |&s: &u32| std::mem::replace(&mut last_target[s as usize], slab) != slab;
            let mut sources: Box<[_]> =
                links.map(|l| this.spots[l.source as usize].0).filter(is_new).collect();
            sources.cold_sort();
            this.sources.push(sources);
            deadline.check()?;
        }
        Ok(Some(this))
    }

    pub fn slabs(&self) -> usize {
        self.starts.len() - 1
    }

    /// What its slabs take, here and in the index and its copies.
    pub fn bytes(&self) -> u64 {
        self.sources.iter().map(|sources| 300 + 4 * sources.len() as u64).sum()
    }

    pub fn blocks(&self, slab: usize) -> &[u32] {
        &self.blocks[self.starts[slab]..self.starts[slab + 1]]
    }

    pub fn most_blocks(&self) -> usize {
        self.starts.windows(2).map(|ends| ends[1] - ends[0]).max().unwrap_or(0)
    }

    #[inline]
    pub fn spot(&self, block: u32) -> (usize, usize) {
        let (slab, place) = self.spots[block as usize];
        (slab as usize, place as usize)
    }

    pub fn sources(&self, slab: usize) -> &[u32] {
        &self.sources[slab]
    }

    pub fn most_sources(&self) -> usize {
        self.sources.iter().map(|sources| sources.len()).max().unwrap_or(0)
    }
}
