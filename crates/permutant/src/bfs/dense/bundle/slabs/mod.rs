//! Blocks cut into slabs.
//!
//! A slab is the blocks that have a few of the colours in the same slots, so a move takes a whole slab
//! to a whole slab, and each has few sources. For each slab, every rank that owns some of those carries
//! them over, and sends the union to its owner, which adds it to what it had.

mod frames;
mod kernels;
mod layer;
mod layout;
mod share;

use super::Bundle;
use super::shuffle::{ROW, Shuffles};
use crate::analysis::{Skeleton, SlotMove};
use crate::bfs::slabs::{
    Codec, Cut, DiskForecast, LayerGrowth, LayerStep, LeastNumbers, MOST_COPIES, SlabContext,
    Stepper, compared,
};
use crate::resources::{Halt, Reservation};
use crate::runtime::CpuLevel;
use crate::scale::Setback;
use frames::{FrameCache, Frames, Resident};
use kernels::Union;
use layer::{SlabLayer, ThreadBuffers};
use layout::SlabLayout;
use share::{Owners, RankShare, SlabLinks};

/// In a round, a rank gets offers of about one part of its share in this many, within limits.
const ROUNDS: u64 = 64;
const ROUND_BYTES: std::ops::RangeInclusive<u64> = 1 << 19..=1 << 28;
/// Up to three rounds are on their way in either direction, and they are seldom all at their largest.
const ROUNDS_HELD: u64 = 4;
/// The frames of a thread: for its union, and a record each way; and the least that it needs of the
/// cache.
const OWN_FRAMES: u64 = 3;
const LEAST_PINS: u64 = 2;

pub(super) struct BlockSlabs<'a> {
    common: RankShare<'a>,
    frames: Frames,
    workers: Vec<ThreadBuffers>,
    /// The most blocks that a rank is offered in a round, unless one slab gets more.
    round_blocks: usize,
    _memory: Reservation,
}

impl<'a> BlockSlabs<'a> {
    /// `None` if `cut` is not one of blocks.
    pub fn new(
        bundle: &'a mut Bundle,
        skeleton: &Skeleton,
        moves: &[SlotMove],
        cut: Option<Cut>,
        site: &'a SlabContext<'a>,
    ) -> Result<Option<Self>, Halt> {
        let (budget, ranks) = (&site.context.budget, site.team.ranks() as u64);
        let mut memory = budget.reserve(layout::BYTES_FOR_A_BLOCK * bundle.base.len() as u64)?;
        let cut = cut.unwrap_or_else(|| SlabLayout::choose(bundle, skeleton, site.memory));
        let Some(layout) = SlabLayout::new(bundle, skeleton, cut, site.deadline)? else {
            return Ok(None);
        };
        let frame = 4 * (layout.most_blocks() * (bundle.fibre.words() + ROW)) as u64;
        let owners = Owners::new(&layout, bundle, skeleton, moves, site.memory / frame, ranks);

        let links =
            SlabLinks::new(bundle, &layout, |slab| owners.owner(slab) == site.team.rank(), site)?;
        bundle.base.forget_links();

        let share = frame * layout.slabs() as u64 / ranks;
        let round = (share / ROUNDS).clamp(*ROUND_BYTES.start(), *ROUND_BYTES.end());
        let round = round.min(site.memory / 8 / ROUNDS_HELD);
        let for_one_slab = (ranks - 1).min(layout.most_sources() as u64) * frame;
        let messages = if ranks > 1 { ROUNDS_HELD * round.max(for_one_slab) } else { 0 };
        memory.resize(memory.bytes() + layout.bytes() + messages)?;
        let round_blocks = round as usize / (4 * bundle.fibre.words());

        let sample_bytes = LeastNumbers::bytes(compared(site.farthest));
        let free = budget.limit().saturating_sub(budget.held());
        // Setting up has left holes in the heap, which frames may not fit.
        let free = (free - sample_bytes.min(free / 2)) / 8 * 7;
        let (own, threads) = (owners.of(site.team.rank()), site.context.threads.total() as u64);
        let threads = threads.min(free / frame / (OWN_FRAMES + LEAST_PINS)).max(1);
        memory.resize(memory.bytes() + threads * OWN_FRAMES * frame)?;
        let slots = (free / frame).saturating_sub(threads * OWN_FRAMES).min(own.len() as u64);
        let pins = (slots / threads).max(LEAST_PINS);
        let frames = match site.slab_store {
            Some(_) => {
                let slots = slots.max(threads * pins);
                Frames::Cached(FrameCache::new(layout.slabs(), slots as usize, frame, budget)?)
            }
            None => Frames::Resident(Resident::new(&layout, own, bundle.fibre.words(), budget)?),
        };

        let (cpu, mut full) = (CpuLevel::best(), bundle.fibre.full());
        let codec = Codec::new(&full);
        full.extend([0; ROW]);
        let worker = |_| ThreadBuffers {
            union: Union::new(&bundle.fibre, layout.most_blocks(), &codec),
            record: Vec::new(),
            pulls: Vec::new(),
        };
        let workers = (0..threads).map(worker).collect();
        let sample = LeastNumbers::new(compared(site.farthest), budget)?;
        let pins = if site.slab_store.is_some() { pins as usize } else { usize::MAX };
        let shuffles = Shuffles::new(&bundle.fibre, cpu);
        let common = RankShare {
            bundle,
            site,
            cut,
            cpu,
            layout,
            owners,
            links,
            shuffles,
            codec,
            full,
            pins,
            sample,
        };
        Ok(Some(Self { common, frames, workers, round_blocks, _memory: memory }))
    }
}

impl Stepper for BlockSlabs<'_> {
    fn cut(&self) -> Cut {
        self.common.cut
    }

    fn parts(&self) -> Vec<usize> {
        let layout = &self.common.layout;
        (0..layout.slabs()).map(|slab| layout.blocks(slab).len()).collect()
    }

    fn owns(&self, slab: usize) -> bool {
        self.common.owners.owner(slab) == self.common.site.team.rank()
    }

    fn disk(&self) -> DiskForecast {
        let RankShare { bundle, codec, layout, .. } = &self.common;
        let records = bundle.base.len() * (codec.most_bytes() + 1) + 64 * layout.slabs();
        DiskForecast::AtMost((MOST_COPIES * records as f64) as u64 + (2 << 20).min(records as u64))
    }

    fn thin(&self, sample: &mut Vec<u64>) {
        self.common.sample.thin(sample);
    }

    fn advance(&mut self, step: LayerStep<'_>) -> Result<LayerGrowth, Setback> {
        let Self { common, frames, workers, round_blocks, .. } = self;
        let layer = SlabLayer::new(common, frames, step);
        layer.run(workers, *round_blocks)?;
        let growth = layer.into_growth();
        frames.end_layer(growth.changes.iter().map(|(slab, _)| *slab));
        Ok(growth)
    }
}
