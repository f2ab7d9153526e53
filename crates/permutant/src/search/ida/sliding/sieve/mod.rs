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
use super::tree::{BlankState, SlideMeter, SlideVisit};
use crate::heuristic::sliding::{CellMap, Slot};
use crate::perm::members;
use crate::runtime::{Kernel, Lane, Lanes, MOST_LANES};
use crate::search::ida::round::RoundStop;
use nodes::{BLANK, CURSOR, LEFT, MARKS, Nodes, ROUTE, SLOTS};
use probes::{MANY_GROUPS, Probes, TableReader};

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

pub(super) struct Sieve<'a, 'r, R, const G: usize, const V: usize> {
    pub readers: [R; V],
    pub views: [CellMap; V],
    pub seeds: &'a [Seed<G, V>],
    pub meter: &'a mut SlideMeter<'r>,
    pub hit: SlideVisit<'a>,
}

/// The set of lanes in use in the vector at `at`, where there are `count` nodes in all.
#[inline(always)]
fn in_use<L: Lanes>(at: usize, count: usize) -> u32 {
    (1 << (count - at).min(L::COUNT)) - 1
}

impl<R: TableReader<G>, const G: usize, const V: usize> Kernel for Sieve<'_, '_, R, G, V> {
    type Output = Result<(), RoundStop>;

    #[inline(always)]
    fn run<L: Lanes>(self) -> Self::Output {
        let fields = Self::COLUMNS;
        let mut scratch = SCRATCH.take();
        if scratch.len() < fields * (BATCH_HEIGHT + STACK_HEIGHT) + MOST_LANES {
            scratch = vec![0; fields * (BATCH_HEIGHT + STACK_HEIGHT) + MOST_LANES];
        }
        let misalignment = scratch.as_ptr().addr().wrapping_neg() / 4 % MOST_LANES;
        let (batch, stack) = scratch[misalignment..].split_at_mut(fields * BATCH_HEIGHT);
        let result = self.search::<L>(
            Nodes(&mut batch.as_chunks_mut().0[..fields]),
            Nodes(&mut stack.as_chunks_mut().0[..fields]),
        );
        SCRATCH.set(scratch);
        result
    }
}

impl<const G: usize, const V: usize> Seed<G, V> {
    fn store<R: TableReader<G>>(
        &self,
        readers: &[R; V],
        stack: &mut Nodes<'_, STACK_HEIGHT>,
        at: usize,
    ) {
        let spare = |(view, sum): (usize, &u32)| ((u32::from(self.left) - sum) / 2) << (8 * view);
        let marks = self.sums.iter().enumerate().map(spare).sum::<u32>();
        stack.set(CURSOR, at, Lane(self.at.cursor | u32::from(self.left) << LEFT));
        stack.set(MARKS, at, Lane(marks | (self.at.blank as u32) << BLANK));
        ROUTE
            .into_iter()
            .zip(self.route.halves())
            .for_each(|(column, half)| stack.set(column, at, Lane(half)));
        for (view, reader) in readers.iter().enumerate() {
            let columns = (SLOTS + R::COLUMNS * view..).zip(reader.columns(self.slots[view]));
            columns.for_each(|(column, word)| stack.set(column, at, Lane(word)));
        }
    }
}

impl<R: TableReader<G>, const G: usize, const V: usize> Sieve<'_, '_, R, G, V> {
    const COLUMNS: usize = SLOTS + R::COLUMNS * V;

    #[inline(always)]
    fn search<L: Lanes>(
        self,
        mut batch: Nodes<'_, BATCH_HEIGHT>,
        mut stack: Nodes<'_, STACK_HEIGHT>,
    ) -> Result<(), RoundStop> {
        let Self { readers, views, seeds, meter, hit } = self;
        let (edges, weighting) = (meter.round.rules.edges(), meter.round.weighting);
        let (mut probes, most) = (Probes::EMPTY, if G < MANY_GROUPS { SMALL_BATCH } else { BATCH });
        let mut top = 0;
        for seed in seeds.iter().filter(|seed| seed.at.cursor != Edge::NONE) {
            seed.store(&readers, &mut stack, top);
            top += 1;
        }
        while top > 0 {
            let mut count = top.min(ROOMY.saturating_sub(top).clamp(1, most));
            meter.count(count as u64)?;
            top -= count;
            let bottom = top;
            for at in (0..count).step_by(L::COUNT) {
                let edge = edges.at(stack.get::<L>(CURSOR, bottom + at) & ((1 << LEFT) - 1));
                let staying = edge.has_sibling() & in_use::<L>(at, count);
                for column in 0..Self::COLUMNS {
                    let lanes: L = stack.get(column, bottom + at);
                    batch.set(column, at, lanes);
                    stack.pack(column, top, lanes + u32::from(column == CURSOR), staying);
                }
                top += staying.count_ones() as usize;
                batch.follow(at, edge);
                let slide = batch.slide::<L>(at, &views[0]);
                readers[0].send(&mut probes, &mut batch, at, 0, slide);
            }
            readers[0].relay::<L>(&mut probes, count);
            if V == 2 {
                let mut kept = 0;
                for at in (0..count).step_by(L::COUNT) {
                    let slide = batch.slide::<L>(at, &views[0]);
                    let rose = readers[0].receive(&probes, &mut batch, at, 0, slide);
                    let alive = batch.judge(at, 0, rose, weighting) & in_use::<L>(at, count);
                    for column in 0..Self::COLUMNS {
                        batch.pack(column, kept, batch.get::<L>(column, at), alive);
                    }
                    kept += alive.count_ones() as usize;
                }
                count = kept;
                for at in (0..count).step_by(L::COUNT) {
                    let slide = batch.slide::<L>(at, &views[V - 1]);
                    readers[V - 1].send(&mut probes, &mut batch, at, V - 1, slide);
                }
                readers[V - 1].relay::<L>(&mut probes, count);
            }
            if G >= MANY_GROUPS {
                batch.0[CURSOR][..count]
                    .iter()
                    .for_each(|cursor| edges.prefetch(cursor % (1 << LEFT)));
            }
            for at in (0..count).step_by(L::COUNT) {
                let slide = batch.slide::<L>(at, &views[V - 1]);
                let rose = readers[V - 1].receive(&probes, &mut batch, at, V - 1, slide);
                let alive = batch.judge(at, V - 1, rose, weighting) & in_use::<L>(at, count);
                let cursor: L = batch.get(CURSOR, at);
                let nearer = alive & ((cursor >> LEFT) - meter.nearest.clamp(1, 256)).top_bits();
                let solved = if nearer == 0 { 0 } else { report(nearer, batch.0, at, meter, hit)? };
                let stuck = (cursor & ((1 << LEFT) - 1) ^ Edge::NONE).is_zero().top_bits();
                let open = alive & !(solved | stuck);
                for column in 0..Self::COLUMNS {
                    stack.pack(column, top, batch.get::<L>(column, at), open);
                }
                top += open.count_ones() as usize;
            }
        }
        Ok(())
    }
}

/// Notes the nodes that are nearer to the goal than any before, and gives those that are there.
#[cold]
fn report(
    lanes: u32,
    batch: &[[u32; BATCH_HEIGHT]],
    at: usize,
    meter: &mut SlideMeter<'_>,
    hit: SlideVisit<'_>,
) -> Result<u32, RoundStop> {
    let mut solved = 0;
    for lane in members(lanes) {
        let left = batch[CURSOR][at + lane] >> LEFT;
        meter.nearest = meter.nearest.min(left);
        if left == 0 {
            let route = Route::from_halves(ROUTE.map(|column| batch[column][at + lane]));
            hit(&route.steps().collect::<Vec<u8>>(), meter)?;
            solved |= 1 << lane;
        }
    }
    Ok(solved)
}
