//! The inner loop of the search with tables. It waits on memory and on mispredicted branches, so it
//! takes many nodes off the stack at once, prefetches the entries of all their children before it
//! reads any, and keeps or drops each child without a branch. A child that the first view prunes is
//! never looked up in the second.
//!
//! Nodes are therefore not visited in order, and carry only the start of their walk. The plain
//! search finds the rest again, in the small subtree that is left.

use super::automaton::{Edge, MOST_NEIGHBOURS, Span};
use super::round::{Meter, Stop};
use super::route::Route;
use super::tabled::{Tabled, View, group_at};
use super::tree::{Place, Visit};
use crate::bound::sliding::{Lookup, MOST_CELLS, Slot};
use crate::sys::Kernel;

const PARENTS: usize = 32;
const CHILDREN: usize = PARENTS * MOST_NEIGHBOURS;

pub(super) struct Sieve<'a, 'r, const G: usize, const V: usize> {
    pub root: &'a Tabled<G, V>,
    pub at: Place,
    pub left: u8,
    pub meter: &'a mut Meter<'r>,
    pub hit: Visit<'a>,
}

#[derive(Clone, Copy)]
#[repr(C, align(16))]
struct Node<const G: usize, const V: usize> {
    slots: [[Slot; G]; V],
    route: Route,
    span: Span,
    /// For each view, how many more slides may raise its sum.
    spare: [i8; V],
    blank: u8,
    left: u8,
}

/// A slide whose entry is on its way from memory.
#[derive(Clone, Copy, Default)]
struct Probe {
    slot: Slot,
    address: usize,
    edge: Edge,
    group: u8,
    parent: u8,
}

impl<const G: usize, const V: usize> Kernel for Sieve<'_, '_, G, V> {
    type Output = Result<(), Stop>;

    #[inline(always)]
    fn run(self) -> Self::Output {
        let Self { root, at, left, meter, hit } = self;
        let (lookup, edges) = (root.gauge.tables.lookup(), &meter.round.automaton.edges[..]);
        let views: [View; V] = std::array::from_fn(|view| root.gauge.views[view]);
        let root = Node {
            slots: root.slots,
            route: Route::EMPTY,
            span: at.span,
            spare: root.sums.map(|sum| ((u32::from(left) - sum) / 2) as i8),
            blank: at.blank as u8,
            left,
        };
        let (mut stack, mut top) = (vec![root; CHILDREN], 1usize);
        let mut parents = [root; PARENTS];
        let mut slides = [(0, 0); CHILDREN + MOST_NEIGHBOURS];
        let mut probes = [Probe::default(); CHILDREN];
        while top > 0 {
            let taken = top.min(PARENTS);
            top -= taken;
            parents[..taken].copy_from_slice(&stack[top..][..taken]);
            let count = list_slides(&parents[..taken], &mut slides);
            meter.count(count as u64)?;
            if stack.len() < top + CHILDREN {
                stack.resize(2 * stack.len(), root);
            }
            let children = &mut stack[top..][..CHILDREN];

            for (probe, &(parent, edge)) in probes.iter_mut().zip(&slides[..count]) {
                (probe.parent, probe.edge) = (parent as u8, edges[edge as usize]);
                probe.send(&parents[parent as usize % PARENTS], 0, &views[0], &lookup);
            }
            let mut kept = 0;
            for index in 0..count.min(CHILDREN) {
                let probe = probes[index];
                let child = &mut children[kept % CHILDREN];
                *child = parents[usize::from(probe.parent) % PARENTS];
                probes[kept % CHILDREN] = probe;
                kept += usize::from(probe.receive(child, 0, &lookup));
            }
            for (view, cells) in views.iter().enumerate().skip(1) {
                let count = std::mem::take(&mut kept).min(CHILDREN);
                for (probe, child) in probes.iter_mut().zip(&children[..count]) {
                    probe.send(child, view, cells, &lookup);
                }
                for index in 0..count {
                    let probe = probes[index];
                    children[kept % CHILDREN] = children[index];
                    probes[kept % CHILDREN].edge = probe.edge;
                    kept +=
                        usize::from(probe.receive(&mut children[kept % CHILDREN], view, &lookup));
                }
            }
            for (child, Probe { edge, .. }) in children[..kept].iter_mut().zip(&probes) {
                (child.span, child.blank) = (edge.next, edge.cell as u8);
                child.route = child.route.then(edge.step);
                child.left -= 1;
                if child.left == 0 {
                    child.span = Span::default();
                    hit(&child.route.steps().collect::<Vec<u8>>(), meter)?;
                }
            }
            top += kept;
        }
        Ok(())
    }
}

/// Lists each parent's edges, with its index, and counts them.
#[inline(always)]
fn list_slides<const G: usize, const V: usize>(
    parents: &[Node<G, V>],
    slides: &mut [(u32, u32); CHILDREN + MOST_NEIGHBOURS],
) -> usize {
    let mut count = 0;
    for (parent, node) in (0..).zip(parents) {
        // Writing too many, and counting only the real ones, spares a branch.
        let edges = node.span.edges();
        for (slide, edge) in
            slides[count % CHILDREN..][..MOST_NEIGHBOURS].iter_mut().zip(edges.start..)
        {
            *slide = (parent, edge);
        }
        count += (edges.end - edges.start) as usize;
    }
    count
}

impl Probe {
    /// Makes the slide in one view of `node`, and asks for its entry.
    #[inline(always)]
    fn send<const G: usize, const V: usize>(
        &mut self,
        node: &Node<G, V>,
        view: usize,
        cells: &View,
        lookup: &Lookup<'_>,
    ) {
        let from = usize::from(cells[usize::from(self.edge.cell) % MOST_CELLS]);
        let to = usize::from(cells[usize::from(node.blank) % MOST_CELLS]);
        let group = group_at(&node.slots[view], from);
        self.group = group as u8;
        self.slot = node.slots[view][group].slid(from, to);
        self.address = lookup.locate(group, self.slot, from);
        lookup.prefetch(self.address);
    }

    /// Brings one view of `child` up to date. False if that prunes it.
    #[inline(always)]
    fn receive<const G: usize, const V: usize>(
        mut self,
        child: &mut Node<G, V>,
        view: usize,
        lookup: &Lookup<'_>,
    ) -> bool {
        let spare = child.spare[view] - i8::from(self.slot.settle(lookup.entry(self.address)));
        child.slots[view][usize::from(self.group).min(G - 1)] = self.slot;
        child.spare[view] = spare;
        spare >= 0
    }
}
