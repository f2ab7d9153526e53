//! A rank's share: which slabs it owns, in what order it takes them, and the links that start in them.
//!
//! Slabs that some of the moves join are kept together, so those moves need no message, and find
//! their sources in the cache. Such clusters are dealt in order of distance, so that every rank has
//! a like share of every layer.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::layout::SlabLayout;
use crate::analysis::{Skeleton, SlotMove};
use crate::bfs::dense::bundle::Bundle;
use crate::bfs::dense::bundle::plan::AXES;
use crate::bfs::dense::bundle::shuffle::Shuffles;
use crate::bfs::slabs::{Codec, Cut, LeastNumbers, SlabContext};
use crate::perm::sorted_indices;
use crate::resources::{Halt, Reservation};
use crate::runtime::CpuLevel;

const CLUSTERS_FOR_A_RANK: u64 = 16;
/// A cluster takes at most one part of the memory in this many.
const PARTS_OF_MEMORY: u64 = 4;

/// What no layer changes.
pub(super) struct RankShare<'a> {
    pub bundle: &'a Bundle,
    pub site: &'a SlabContext<'a>,
    pub cut: Cut,
    pub cpu: CpuLevel,
    pub layout: SlabLayout,
    pub owners: Owners,
    pub links: SlabLinks,
    pub shuffles: Shuffles,
    pub codec: Codec,
    /// A block that has all its states. It stands in for every such block.
    pub full: Vec<u32>,
    /// The sources that a thread may hold at once.
    pub pins: usize,
    pub sample: LeastNumbers,
}

pub(super) struct Owners {
    owners: Vec<u32>,
    by_rank: Vec<Vec<usize>>,
}

impl Owners {
    /// `frames` is the number of slabs that would fill the memory.
    pub fn new(
        layout: &SlabLayout,
        bundle: &Bundle,
        skeleton: &Skeleton,
        moves: &[SlotMove],
        frames: u64,
        ranks: u64,
    ) -> Self {
        let (mut next, mut abstracted) = (skeleton.origin.clone(), skeleton.origin.clone());
        let mut image = |step: &SlotMove, slab: usize| {
            let first = bundle.base.first(layout.blocks(slab)[0] as usize);
            skeleton.make(step, first, &mut next).then_some(())?;
            let block = bundle.base.find(&next, &mut abstracted).ok()?;
            Some(layout.spot(block as u32).0).filter(|&image| image != slab)
        };
        let slabs = layout.slabs();
        let joins = |step| (0..slabs).filter_map(|slab| image(step, slab)).count();
        let joins: Vec<usize> = moves.iter().map(joins).collect();
        let busiest = sorted_indices(moves.len(), &|a, b| joins[b].cmp(&joins[a]));
        let most =
            (slabs as u64 / ranks / CLUSTERS_FOR_A_RANK).min(frames / PARTS_OF_MEMORY) as usize;
        // Each cluster is kept at its first slab.
        let mut heads: Vec<usize> = (0..slabs).collect();
        let mut clusters: Vec<Vec<usize>> = (0..slabs).map(|slab| vec![slab]).collect();
        for (step, slab) in
            busiest.iter().flat_map(|&step| (0..slabs).map(move |s| (&moves[step], s)))
        {
            let (own, other) = (heads[slab], heads[image(step, slab).unwrap_or(slab)]);
            if own != other && clusters[own].len() + clusters[other].len() <= most {
                let joining = std::mem::take(&mut clusters[own.max(other)]);
                joining.iter().for_each(|&slab| heads[slab] = own.min(other));
                clusters[own.min(other)].extend(joining);
            }
        }
        let mut this = Self { owners: vec![0; slabs], by_rank: vec![Vec::new(); ranks as usize] };
        let mut loads: BinaryHeap<_> = (0..ranks as usize).map(|rank| Reverse((0, rank))).collect();
        for cluster in clusters {
            let Some(mut least) = loads.peek_mut() else { break };
            let Reverse((load, rank)) = &mut *least;
            *load += cluster.iter().map(|&slab| layout.blocks(slab).len()).sum::<usize>();
            cluster.iter().for_each(|&slab| this.owners[slab] = *rank as u32);
            this.by_rank[*rank].extend(cluster);
        }
        this
    }

    pub fn owner(&self, slab: usize) -> usize {
        self.owners[slab] as usize
    }

    pub fn of(&self, rank: usize) -> &[usize] {
        &self.by_rank[rank]
    }
}

/// A link into a slab.
#[derive(Clone, Copy)]
pub(super) struct SlabLink {
    /// Which of that slab's sources it comes from.
    pub source: u16,
    /// The places of its blocks in their slabs.
    pub from: u16,
    pub to: u16,
    pub changes: [u16; AXES],
}

/// The links that start in this rank's slabs, in the order in which a layer reads them.
pub(super) struct SlabLinks {
    links: Vec<SlabLink>,
    starts: Vec<usize>,
    _memory: Reservation,
}

impl SlabLinks {
    pub fn new(
        Bundle { base, .. }: &Bundle,
        layout: &SlabLayout,
        is_own: impl Fn(usize) -> bool,
        site: &SlabContext<'_>,
    ) -> Result<Self, Halt> {
        let count = base.links.iter().filter(|link| is_own(layout.spot(link.source).0)).count();
        let memory = site.context.budget.reserve((count * size_of::<SlabLink>()) as u64)?;
        let (mut links, mut starts) = (Vec::with_capacity(count), vec![0]);
        let mut place_of = vec![0; layout.slabs()];
        for slab in 0..layout.slabs() {
            for (place, &source) in layout.sources(slab).iter().enumerate() {
                place_of[source as usize] = u16::try_from(place).map_err(|_| Halt::Memory)?;
            }
            for (to, &block) in (0..).zip(layout.blocks(slab)) {
                for link in base.links_into(block as usize) {
                    let ((source, from), changes) = (layout.spot(link.source), link.changes);
                    if is_own(source) {
                        links.push(SlabLink {
                            source: place_of[source],
                            from: from as u16,
                            to,
                            changes,
                        });
                    }
                }
            }
            starts.push(links.len());
            site.deadline.check()?;
        }
        Ok(Self { links, starts, _memory: memory })
    }

    /// In the order of the blocks that they lead to.
    pub fn leading_to(&self, slab: usize) -> &[SlabLink] {
        &self.links[self.starts[slab]..self.starts[slab + 1]]
    }
}
