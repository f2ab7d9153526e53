//! Chooses the classes of pieces for each axis. Any choice gives the right counts; a good one fills
//! the words and the vectors, and makes few blocks.
//!
//! A checkpoint is read by choosing again, so the choice is part of the format of work folders.

use std::ops::Range;

use crate::analysis::{Skeleton, SlotMove};
use crate::perm::{ChainBuilder, ColdSort};
use crate::resources::{Quota, Stop};

/// Bits, lanes and rows.
pub(super) const AXES: usize = 3;
/// The most changes along each axis. Rows cost a table of the square of their number.
const CAPACITY: [usize; AXES] = [32, 32, 768];
/// A change is kept as a byte for each piece of its axis.
pub(super) const MOST_PIECES: usize = 16;
const BEAM: usize = 30;
/// About the nanoseconds that finding a link takes.
const FINDING_A_LINK: f64 = 100.0;
/// A puzzle that could have blocks this large has so many that the links would fill the memory. They are
/// then given a cost that leads to the largest blocks.
const VAST: usize = 1 << 30;
const KEEPING_A_LINK: f64 = 1e6;

/// What may change within a class.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Freedom {
    pub order: bool,
    pub turns: bool,
}

#[derive(Clone, Debug)]
pub(super) struct AxisClass {
    pub axis: usize,
    pub freedom: Freedom,
    /// Each has one piece, and all show as many turns.
    pub kinds: Vec<usize>,
}

#[derive(Clone, Debug)]
pub(in crate::bfs::dense) struct BlockPlan {
    pub(super) classes: Vec<AxisClass>,
    /// The most states that a block can have.
    pub block_size: usize,
}

/// Pieces that can share a class.
struct ClassPool {
    kinds: Vec<usize>,
    looks: usize,
    /// Whether the moves make all their even orders, while the other orbits keep theirs.
    mixes: bool,
}

/// A class whose pieces are still to be named.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct ClassShape {
    axis: usize,
    pool: usize,
    pieces: usize,
    freedom: Freedom,
    size: usize,
}

impl BlockPlan {
    /// The best plan whose blocks have at most `most` states.
    pub fn new(skeleton: &Skeleton, most: usize, quota: &mut Quota<'_>) -> Result<Self, Stop> {
        let mut pools = pools(skeleton, quota)?;
        let options = options(&pools);
        let link = if most < VAST { FINDING_A_LINK } else { KEEPING_A_LINK };
        let mut beam = vec![(cost(&[], &pools, link), Vec::<ClassShape>::new())];
        let mut best = beam[0].clone();
        while !beam.is_empty() {
            let mut longer = Vec::new();
            for (_, drafts) in &beam {
                for &option in &options {
                    let mut drafts = [&drafts[..], &[option]].concat();
                    if is_possible(&drafts, &pools, most) {
                        drafts.cold_sort();
                        longer.push((cost(&drafts, &pools, link), drafts));
                    }
                }
            }
            longer.cold_sort_by(|a, b| a.0.total_cmp(&b.0).then_with(|| a.1.cmp(&b.1)));
            longer.dedup_by(|a, b| a.1 == b.1);
            longer.truncate(BEAM);
            best = longer.first().filter(|first| first.0 < best.0).unwrap_or(&best).clone();
            beam = longer;
        }
        let name = |draft: &ClassShape| AxisClass {
            axis: draft.axis,
            freedom: draft.freedom,
            kinds: take_neighbours(skeleton, &mut pools[draft.pool].kinds, draft.pieces),
        };
        let block_size = sizes(&best.1).iter().product();
        Ok(Self { classes: best.1.iter().map(name).collect(), block_size })
    }
}

fn pools(skeleton: &Skeleton, quota: &mut Quota<'_>) -> Result<Vec<ClassPool>, Stop> {
    let mut pools = Vec::new();
    for (orbit, (slots, turns)) in skeleton.orbits.iter().enumerate() {
        let of_looks = |looks: usize| {
            let kinds = skeleton.kinds.iter().enumerate();
            let single =
                kinds.filter(|(_, kind)| kind.orbit == orbit && kind.count == 1 && !kind.is_blank);
            (
                single
                    .filter(|(_, kind)| kind.codes.len() == looks)
                    .map(|(k, _)| k)
                    .collect::<Vec<_>>(),
                looks,
            )
        };
        let found: Vec<_> =
            (1..=*turns).map(of_looks).filter(|(kinds, _)| !kinds.is_empty()).collect();
        let mixes =
            found.iter().any(|(kinds, _)| kinds.len() > 1) && mixes(skeleton, slots, quota)?;
        pools.extend(found.into_iter().map(|(kinds, looks)| ClassPool { kinds, looks, mixes }));
    }
    Ok(pools)
}

fn mixes(skeleton: &Skeleton, slots: &Range<usize>, quota: &mut Quota<'_>) -> Result<bool, Stop> {
    let mut bases: Vec<u32> = (0..skeleton.slots() as u32).collect();
    bases.rotate_left(slots.end);
    let mut builder = ChainBuilder::new(bases, Vec::new(), quota)?;
    for SlotMove { sources, .. } in &skeleton.moves {
        builder.add(sources.iter().map(|source| source.0.into()).collect(), quota)?;
    }
    let chain = builder.finish(quota)?;
    let own = chain.transversals().filter(|(base, _)| slots.contains(&(*base as usize)));
    let largest = (3..slots.len() + 1).rev();
    Ok(own.map(|(_, level)| level.len()).take(largest.len()).eq(largest))
}

fn options(pools: &[ClassPool]) -> Vec<ClassShape> {
    let mut options = Vec::new();
    for (pool, ClassPool { kinds, looks, mixes }) in pools.iter().enumerate() {
        for (order, turns) in [(true, false), (false, true), (true, true)] {
            let mut size = 1usize;
            for pieces in 1..=kinds.len().min(MOST_PIECES) {
                size = size.saturating_mul(
                    if order { pieces } else { 1 } * if turns { *looks } else { 1 },
                );
                if (!order || (*mixes && pieces > 1)) && (!turns || *looks > 1) {
                    let draft = |axis| ClassShape {
                        axis,
                        pool,
                        pieces,
                        freedom: Freedom { order, turns },
                        size,
                    };
                    options.extend((0..AXES).filter(|&axis| size <= CAPACITY[axis]).map(draft));
                }
            }
        }
    }
    options
}

fn sizes(drafts: &[ClassShape]) -> [usize; AXES] {
    std::array::from_fn(|axis| drafts.iter().filter(|d| d.axis == axis).map(|d| d.size).product())
}

/// Whether the last draft can be added to the others.
fn is_possible(drafts: &[ClassShape], pools: &[ClassPool], most: usize) -> bool {
    let Some(last) = drafts.last() else { return true };
    let taken: usize = drafts.iter().filter(|d| d.pool == last.pool).map(|d| d.pieces).sum();
    let sizes = sizes(drafts);
    taken <= pools[last.pool].kinds.len()
        && sizes[last.axis] <= CAPACITY[last.axis]
        && sizes.iter().product::<usize>() <= most
}

/// About the nanoseconds for each state and move.
fn cost(drafts: &[ClassShape], pools: &[ClassPool], link: f64) -> f64 {
    const FOLLOWING_A_LINK: f64 = 12.0;
    const BUSY_LAYERS: f64 = 12.0;
    let [bits, lanes, rows] = sizes(drafts);
    // A law on parity or on a sum of twists leaves part of a block empty, unless the rows can drop it.
    let has_law = |is_bound: &dyn Fn(&ClassShape) -> bool| {
        let bound = || drafts.iter().filter(|draft| is_bound(draft));
        bound().next().is_some() && bound().all(|draft| draft.axis != AXES - 1)
    };
    let mut waste = if has_law(&|draft| draft.freedom.order) { 1.3 } else { 1.0 };
    for (index, pool) in pools.iter().enumerate().filter(|(_, pool)| pool.kinds.len() > 1) {
        if has_law(&|draft| draft.pool == index && draft.freedom.turns) {
            waste *= pool.looks as f64;
        }
    }
    let (size, vectors) = ((bits * lanes * rows) as f64, (rows * (lanes.div_ceil(8) + 1)) as f64);
    // The states of a larger block lie in more layers.
    let layers = BUSY_LAYERS * size.powf(0.07);
    waste * (link + layers * (FOLLOWING_A_LINK + vectors)) / size
}

/// Takes `count` pieces that start near each other. Few moves exchange such pieces, so the states of
/// a block lie in few layers, and the block is idle in all the others.
fn take_neighbours(skeleton: &Skeleton, pool: &mut Vec<usize>, count: usize) -> Vec<usize> {
    let slot = |kind: usize| {
        skeleton
            .origin
            .iter()
            .position(|&code| skeleton.kinds[kind].codes.contains(&code.into()))
            .unwrap_or(0)
    };
    let mut nearness = vec![vec![0.0; skeleton.slots()]; skeleton.slots()];
    for SlotMove { sources, .. } in &skeleton.moves {
        let moved =
            || sources.iter().map(|s| usize::from(s.0)).enumerate().filter(|(to, from)| to != from);
        let weight = 1.0 / moved().count() as f64;
        for (to, from) in moved() {
            nearness[to][from] += weight;
            nearness[from][to] += weight;
        }
    }
    let mut taken: Vec<usize> = Vec::new();
    while taken.len() < count {
        let pull = |kind: usize| {
            let from = |others: &[usize]| {
                others.iter().map(|&o| nearness[slot(kind)][slot(o)]).sum::<f64>()
            };
            // Starting at the edge of what is left keeps the rest in one piece.
            from(&taken) - 0.01 * from(pool)
        };
        let pulls = pool.iter().map(|&kind| pull(kind)).enumerate();
        let Some((next, _)) = pulls.max_by(|a, b| a.1.total_cmp(&b.1)) else { break };
        taken.push(pool.remove(next));
    }
    taken
}
