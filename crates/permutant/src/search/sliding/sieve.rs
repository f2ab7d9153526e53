//! The inner loop of the search with tables, a vector of nodes at a time.
//!
//! Each step takes a batch of nodes off the stack and makes the next slide of each. It prefetches
//! all their entries before it reads any, and packs the children that survive one view before it
//! looks them up in the next. No branch depends on a single node.
//!
//! Nodes are therefore not visited in order, and carry only the start of their walk. The plain
//! search finds the rest again, in the small subtree that is left.

use std::cell::Cell;

use super::automaton::Edge;
use super::route::Route;
use super::tabled::{Tabled, View};
use super::tree::{Meter, Place, Visit};
use crate::bound::sliding::{Lookup, Probe, Slot};
use crate::search::round::Stop;
use crate::sys::{Kernel, Lane, Lanes, MOST_LANES};

const BATCH: usize = 64;
/// Above this height nodes are taken one at a time, which adds at most one for each move left.
const ROOMY: usize = 4096;
const STACK_HEIGHT: usize = ROOMY + 256 + BATCH + MOST_LANES;
const BATCH_HEIGHT: usize = BATCH + MOST_LANES;

/// Where a node's `cursor` has the moves left, and its `marks` have the blank's cell and its last.
const LEFT: u32 = 24;
const BLANK: u32 = 16;
const LAST_BLANK: u32 = 24;

thread_local! {
    /// Clearing a new stack would take longer than a small round.
    static SCRATCH: Cell<Vec<u32>> = const { Cell::new(Vec::new()) };
}

pub(super) struct Sieve<'a, 'r, const G: usize, const V: usize> {
    pub root: &'a Tabled<G, V>,
    pub at: Place,
    pub left: u8,
    pub meter: &'a mut Meter<'r>,
    pub hit: Visit<'a>,
}

/// A node in each lane.
#[derive(Clone, Copy)]
struct Nodes<L, const G: usize, const V: usize> {
    slots: [[Slot<L>; G]; V],
    /// The automaton's next edge to try.
    cursor: L,
    /// A byte for each view: how many more slides may raise its sum.
    marks: L,
    /// The low and the high half of a [`Route`].
    route: [L; 2],
}

/// Runs `$body` for each field of some [`Nodes`], with its column. A closure would not inherit the
/// kernel's instruction set.
macro_rules! each_field {
    ($nodes:expr, |$field:ident, $column:ident| $body:expr) => {
        let Nodes { slots, cursor, marks, route: [low, high] } = $nodes;
        for ($column, $field) in [cursor, marks, low, high].into_iter().enumerate() {
            $body;
        }
        for (index, Slot { occupied, order }) in slots.as_flattened_mut().iter_mut().enumerate() {
            let ($column, $field) = (4 + 2 * index, occupied);
            $body;
            let ($column, $field) = (5 + 2 * index, order);
            $body;
        }
    };
}

impl<L: Lanes, const G: usize, const V: usize> Nodes<L, G, V> {
    const FIELDS: usize = 4 + 2 * G * V;

    #[inline(always)]
    fn load<const HEIGHT: usize>(columns: &[[u32; HEIGHT]], at: usize) -> Self {
        let (zero, at) = (L::splat(0), at.min(HEIGHT - MOST_LANES));
        let slots = [[Slot { occupied: zero, order: zero }; G]; V];
        let mut nodes = Self { slots, cursor: zero, marks: zero, route: [zero; 2] };
        each_field!(&mut nodes, |field, column| *field = L::load(&columns[column][at..]));
        nodes
    }

    #[inline(always)]
    fn store<const HEIGHT: usize>(mut self, columns: &mut [[u32; HEIGHT]], at: usize) {
        let at = at.min(HEIGHT - MOST_LANES);
        each_field!(&mut self, |field, column| field.store(&mut columns[column][at..]));
    }

    /// Stores the `chosen` lanes from `end` on, and moves it past them.
    #[inline(always)]
    fn append<const HEIGHT: usize>(
        mut self,
        chosen: u32,
        columns: &mut [[u32; HEIGHT]],
        end: &mut usize,
    ) {
        let packing = L::packing(chosen);
        each_field!(&mut self, |field, _column| *field = field.arrange(packing));
        self.store(columns, *end);
        *end += chosen.count_ones() as usize;
    }

    /// Follows `edge` in all but the slots.
    #[inline(always)]
    fn follow(&mut self, edge: Edge<L>) {
        self.cursor = ((self.cursor & !0 << LEFT) - (1 << LEFT)) | edge.next();
        let blank = self.marks >> BLANK & 0xff;
        self.marks = self.marks & ((1 << BLANK) - 1) | edge.cell() << BLANK | blank << LAST_BLANK;
        let [low, high] = self.route;
        let has_room = (high >> 31).is_zero();
        self.route = [
            has_room.select(low << 3 | edge.step(), low),
            has_room.select(high << 3 | low >> 29, high),
        ];
    }
}

/// The entries that a batch waits for.
struct Probes {
    bytes: [u32; BATCH_HEIGHT],
    tests: [u32; BATCH_HEIGHT],
}

impl Probes {
    /// Makes the last slide of `nodes` in one view, and asks for the entries.
    #[inline(always)]
    fn send<L: Lanes, const G: usize>(
        &mut self,
        at: usize,
        slots: &mut [Slot<L>; G],
        marks: L,
        view: &View,
        lookup: &Lookup<'_>,
    ) {
        let (from, to) = ((marks >> BLANK & 31).pick(view), (marks >> LAST_BLANK).pick(view));
        let Probe { byte, test } = lookup.begin_slide(slots, from, to);
        byte.store(&mut self.bytes[at % BATCH..]);
        test.store(&mut self.tests[at % BATCH..]);
        for &byte in &self.bytes[at % BATCH..][..L::COUNT] {
            lookup.prefetch(byte);
        }
    }

    /// Brings one view of `nodes` up to date, and gives the set of lanes that it does not prune.
    #[inline(always)]
    fn receive<L: Lanes, const G: usize, const V: usize>(
        &self,
        at: usize,
        nodes: &mut Nodes<L, G, V>,
        (index, view): (usize, &View),
        lookup: &Lookup<'_>,
    ) -> u32 {
        let probe = Probe {
            byte: L::load(&self.bytes[at % BATCH..]),
            test: L::load(&self.tests[at % BATCH..]),
        };
        let rose = lookup.finish_slide(
            &mut nodes.slots[index],
            (nodes.marks >> LAST_BLANK).pick(view),
            probe,
        );
        let shift = 8 * index as u32;
        let pruned = ((nodes.marks >> shift & 0xff) - rose).top_bits();
        nodes.marks = nodes.marks - (rose << shift);
        !pruned
    }
}

/// The set of lanes in use in the vector at `at`, where there are `count` nodes in all.
#[inline(always)]
fn in_use<L: Lanes>(at: usize, count: usize) -> u32 {
    (1 << (count - at).min(L::COUNT)) - 1
}

impl<const G: usize, const V: usize> Kernel for Sieve<'_, '_, G, V> {
    type Output = Result<(), Stop>;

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

impl<const G: usize, const V: usize> Sieve<'_, '_, G, V> {
    fn first_node(&self) -> Nodes<Lane, G, V> {
        let spare = |(view, sum): (usize, &u32)| ((u32::from(self.left) - sum) / 2) << (8 * view);
        Nodes {
            slots: self.root.slots,
            cursor: Lane(self.at.cursor | u32::from(self.left) << LEFT),
            marks: Lane(
                self.root.sums.iter().enumerate().map(spare).sum::<u32>()
                    | (self.at.blank as u32) << BLANK,
            ),
            route: Route::EMPTY.halves().map(Lane),
        }
    }

    #[inline(always)]
    fn search<L: Lanes>(
        mut self,
        batch: &mut [[u32; BATCH_HEIGHT]],
        stack: &mut [[u32; STACK_HEIGHT]],
    ) -> Result<(), Stop> {
        let (lookup, edges) = (self.root.gauge.tables.lookup(), self.meter.round.rules.edges());
        let views: [View; V] = std::array::from_fn(|view| self.root.gauge.views[view]);
        let mut probes = Probes { bytes: [0; BATCH_HEIGHT], tests: [0; BATCH_HEIGHT] };
        self.first_node().store(stack, 0);
        let mut top = usize::from(self.at.cursor != Edge::NONE);
        while top > 0 {
            let mut count = top.min(ROOMY.saturating_sub(top).clamp(1, BATCH));
            self.meter.count(count as u64)?;
            top -= count;
            let bottom = top;
            for at in (0..count).step_by(L::COUNT) {
                let mut parents = Nodes::<L, G, V>::load(stack, bottom + at);
                let (mut children, edge) = (parents, edges.at(parents.cursor & ((1 << LEFT) - 1)));
                children.follow(edge);
                probes.send(at, &mut children.slots[0], children.marks, &views[0], &lookup);
                children.store(batch, at);
                parents.cursor = parents.cursor + 1;
                parents.append(edge.has_sibling() & in_use::<L>(at, count), stack, &mut top);
            }
            if V == 2 {
                let mut kept = 0;
                for at in (0..count).step_by(L::COUNT) {
                    let mut nodes = Nodes::<L, G, V>::load(batch, at);
                    let alive = probes.receive(at, &mut nodes, (0, &views[0]), &lookup);
                    nodes.append(alive & in_use::<L>(at, count), batch, &mut kept);
                }
                count = kept;
                for at in (0..count).step_by(L::COUNT) {
                    let mut nodes = Nodes::<L, G, V>::load(batch, at);
                    probes.send(at, &mut nodes.slots[V - 1], nodes.marks, &views[V - 1], &lookup);
                    nodes.store(batch, at);
                }
            }
            for at in (0..count).step_by(L::COUNT) {
                let mut nodes = Nodes::<L, G, V>::load(batch, at);
                let alive = probes.receive(at, &mut nodes, (V - 1, &views[V - 1]), &lookup)
                    & in_use::<L>(at, count);
                let solved = alive & (nodes.cursor >> LEFT).is_zero().top_bits();
                if solved != 0 {
                    self.report(solved, &batch[2][at..], &batch[3][at..])?;
                }
                let stuck = (nodes.cursor & ((1 << LEFT) - 1) ^ Edge::NONE).is_zero().top_bits();
                nodes.append(alive & !(solved | stuck), stack, &mut top);
            }
        }
        Ok(())
    }

    #[cold]
    fn report(&mut self, lanes: u32, lows: &[u32], highs: &[u32]) -> Result<(), Stop> {
        (0..MOST_LANES).filter(|lane| (lanes >> lane) & 1 == 1).try_for_each(|lane| {
            let route = Route::from_halves([lows[lane], highs[lane]]);
            (self.hit)(&route.steps().collect::<Vec<u8>>(), self.meter)
        })
    }
}
