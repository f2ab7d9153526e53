//! The inner loop of the search with tables, a vector of nodes at a time.
//!
//! Each step takes a batch of nodes off the stack and makes the next slide of each. It prefetches
//! all their entries before it reads any, and packs the children that survive one view before it
//! looks them up in the next. No branch depends on a single node.
//!
//! Nodes are therefore not visited in order, and carry only the start of their walk. The plain
//! search finds the rest again, in the small subtree that is left.

mod nodes;
mod probes;

use std::cell::Cell;

use super::automaton::Edge;
use super::route::Route;
use super::tabled::AdditiveLookup;
use super::tree::{BlankState, SlideMeter, SlideVisit};
use crate::heuristic::sliding::Slot;
use crate::perm::members;
use crate::runtime::{Kernel, Lane, Lanes, MOST_LANES};
use crate::search::ida::round::RoundStop;
use nodes::{BLANK, LEFT, Nodes};
use probes::{MANY_GROUPS, Probes};

/// The nodes of a step. On a large board most entries come from memory, and a long step covers that wait.
const BATCH: usize = 256;
const SMALL_BATCH: usize = 64;
pub(super) const MOST_SEEDS: usize = 512;
/// Above this height nodes are taken one at a time, which adds at most one for each move left.
const ROOMY: usize = 4096;
const STACK_HEIGHT: usize = ROOMY + 256 + BATCH + MOST_LANES;
const BATCH_HEIGHT: usize = BATCH + MOST_LANES;

thread_local! {
    /// Clearing a new stack would take longer than a small round.
    static SCRATCH: Cell<Vec<u32>> = const { Cell::new(Vec::new()) };
}

/// A node to search from, which no view prunes.
pub(super) struct Seed<const G: usize, const V: usize> {
    pub slots: [[Slot<Lane>; G]; V],
    pub sums: [u32; V],
    pub at: BlankState,
    /// At least 1.
    pub left: u8,
    pub route: Route,
}

pub(super) struct Sieve<'a, 'r, const G: usize, const V: usize> {
    pub lenses: [&'a AdditiveLookup; V],
    pub seeds: &'a [Seed<G, V>],
    pub meter: &'a mut SlideMeter<'r>,
    pub hit: SlideVisit<'a>,
}

/// The set of lanes in use in the vector at `at`, where there are `count` nodes in all.
#[inline(always)]
fn in_use<L: Lanes>(at: usize, count: usize) -> u32 {
    (1 << (count - at).min(L::COUNT)) - 1
}

impl<const G: usize, const V: usize> Kernel for Sieve<'_, '_, G, V> {
    type Output = Result<(), RoundStop>;

    #[inline(always)]
    fn run<L: Lanes>(self) -> Self::Output {
        let fields = Nodes::<L, G, V>::FIELDS;
        let mut scratch = SCRATCH.take();
        if scratch.len() < fields * (BATCH_HEIGHT + STACK_HEIGHT) + MOST_LANES {
            scratch = vec![0; fields * (BATCH_HEIGHT + STACK_HEIGHT) + MOST_LANES];
        }
        let misalignment = scratch.as_ptr().addr().wrapping_neg() / 4 % MOST_LANES;
        let (batch, stack) = scratch[misalignment..].split_at_mut(fields * BATCH_HEIGHT);
        let result = self.search::<L>(
            &mut batch.as_chunks_mut().0[..fields],
            &mut stack.as_chunks_mut().0[..fields],
        );
        SCRATCH.set(scratch);
        result
    }
}

impl<const G: usize, const V: usize> Seed<G, V> {
    fn node(&self) -> Nodes<Lane, G, V> {
        let spare = |(view, sum): (usize, &u32)| ((u32::from(self.left) - sum) / 2) << (8 * view);
        Nodes {
            slots: self.slots,
            cursor: Lane(self.at.cursor | u32::from(self.left) << LEFT),
            marks: Lane(
                self.sums.iter().enumerate().map(spare).sum::<u32>()
                    | (self.at.blank as u32) << BLANK,
            ),
            route: self.route.halves().map(Lane),
        }
    }
}

impl<const G: usize, const V: usize> Sieve<'_, '_, G, V> {
    #[inline(always)]
    fn search<L: Lanes>(
        mut self,
        batch: &mut [[u32; BATCH_HEIGHT]],
        stack: &mut [[u32; STACK_HEIGHT]],
    ) -> Result<(), RoundStop> {
        let (edges, weighting) = (self.meter.round.rules.edges(), self.meter.round.weighting);
        let (lookups, views) = (self.lenses.map(|l| l.0.lookup()), self.lenses.map(|l| l.1));
        let (mut probes, most) = (Probes::EMPTY, if G < MANY_GROUPS { SMALL_BATCH } else { BATCH });
        let mut top = 0;
        for seed in self.seeds.iter().filter(|seed| seed.at.cursor != Edge::NONE) {
            seed.node().store(stack, top);
            top += 1;
        }
        while top > 0 {
            let mut count = top.min(ROOMY.saturating_sub(top).clamp(1, most));
            self.meter.count(count as u64)?;
            top -= count;
            let bottom = top;
            for at in (0..count).step_by(L::COUNT) {
                let mut parents = Nodes::<L, G, V>::load(stack, bottom + at);
                let (mut children, edge) = (parents, edges.at(parents.cursor & ((1 << LEFT) - 1)));
                children.follow(edge);
                probes.send(at, &mut children.slots[0], children.marks, &views[0], &lookups[0]);
                children.store(batch, at);
                parents.cursor = parents.cursor + 1;
                parents.append(edge.has_sibling() & in_use::<L>(at, count), stack, &mut top);
            }
            probes.relay::<L, G>(count, &lookups[0]);
            if V == 2 {
                let mut kept = 0;
                for at in (0..count).step_by(L::COUNT) {
                    let mut nodes = Nodes::<L, G, V>::load(batch, at);
                    let alive =
                        probes.receive(at, &mut nodes, (0, &views[0]), &lookups[0], weighting);
                    nodes.append(alive & in_use::<L>(at, count), batch, &mut kept);
                }
                count = kept;
                for at in (0..count).step_by(L::COUNT) {
                    let mut nodes = Nodes::<L, G, V>::load(batch, at);
                    probes.send(
                        at,
                        &mut nodes.slots[V - 1],
                        nodes.marks,
                        &views[V - 1],
                        &lookups[V - 1],
                    );
                    nodes.store(batch, at);
                }
                probes.relay::<L, G>(count, &lookups[V - 1]);
            }
            if G >= MANY_GROUPS {
                batch[0][..count].iter().for_each(|cursor| edges.prefetch(cursor % (1 << LEFT)));
            }
            for at in (0..count).step_by(L::COUNT) {
                let mut nodes = Nodes::<L, G, V>::load(batch, at);
                let alive = probes.receive(
                    at,
                    &mut nodes,
                    (V - 1, &views[V - 1]),
                    &lookups[V - 1],
                    weighting,
                ) & in_use::<L>(at, count);
                let nearer =
                    alive & ((nodes.cursor >> LEFT) - self.meter.nearest.clamp(1, 256)).top_bits();
                let solved = if nearer == 0 { 0 } else { self.report(nearer, batch, at)? };
                let stuck = (nodes.cursor & ((1 << LEFT) - 1) ^ Edge::NONE).is_zero().top_bits();
                nodes.append(alive & !(solved | stuck), stack, &mut top);
            }
        }
        Ok(())
    }

    /// Notes the nodes that are nearer to the goal than any before, and gives those that are there.
    #[cold]
    fn report(
        &mut self,
        lanes: u32,
        batch: &[[u32; BATCH_HEIGHT]],
        at: usize,
    ) -> Result<u32, RoundStop> {
        let mut solved = 0;
        for lane in members(lanes) {
            let left = batch[0][at + lane] >> LEFT;
            self.meter.nearest = self.meter.nearest.min(left);
            if left == 0 {
                let route = Route::from_halves([batch[2][at + lane], batch[3][at + lane]]);
                (self.hit)(&route.steps().collect::<Vec<u8>>(), self.meter)?;
                solved |= 1 << lane;
            }
        }
        Ok(solved)
    }
}
