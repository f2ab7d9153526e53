//! Which rank owns each slab, and in what order it takes them.
//!
//! Slabs that some of the moves join are kept together, so those moves need no message, and find
//! their sources in the cache. Such clusters are dealt in order of distance, so that every rank has
//! a like share of every layer.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::layout::Layout;
use crate::analysis::{Skeleton, SlotMove};
use crate::bfs::dense::bundle::Bundle;

const CLUSTERS_FOR_A_RANK: u64 = 16;
/// A cluster takes at most one part of the memory in this many.
const PARTS_OF_MEMORY: u64 = 4;

pub(super) struct Owners {
    owners: Vec<u32>,
    by_rank: Vec<Vec<usize>>,
}

impl Owners {
    /// `frames` is the number of slabs that would fill the memory.
    pub fn new(
        layout: &Layout,
        bundle: &Bundle,
        skeleton: &Skeleton,
        moves: &[SlotMove],
        frames: u64,
        ranks: u64,
    ) -> Self {
        let (mut next, mut blurred) = (skeleton.origin.clone(), skeleton.origin.clone());
        let mut image = |step: &SlotMove, slab: usize| {
            let first = bundle.base.first(layout.blocks(slab)[0] as usize);
            skeleton.make(step, first, &mut next).then_some(())?;
            let block = bundle.base.find(&next, &mut blurred).ok()?;
            Some(layout.spot(block as u32).0).filter(|&image| image != slab)
        };
        let slabs = layout.slabs();
        let mut busiest: Vec<&SlotMove> = moves.iter().collect();
        busiest
            .sort_by_cached_key(|step| Reverse((0..slabs).filter_map(|s| image(step, s)).count()));
        let most =
            (slabs as u64 / ranks / CLUSTERS_FOR_A_RANK).min(frames / PARTS_OF_MEMORY) as usize;
        // Each cluster is kept at its first slab.
        let mut heads: Vec<usize> = (0..slabs).collect();
        let mut clusters: Vec<Vec<usize>> = (0..slabs).map(|slab| vec![slab]).collect();
        for (step, slab) in busiest.iter().flat_map(|step| (0..slabs).map(move |s| (step, s))) {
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
