//! A position measured by additive tables, through one or two symmetries of the board.

use std::sync::Arc;

use super::round::{Meter, Stop};
use super::sieve::Sieve;
use super::tree::{Place, Position, Root, Tree, Visit};
use crate::bound::sliding::{Frame, MOST_CELLS, Slot, Tables};
use crate::sys::CpuLevel;

/// For each cell of the board, its cell in the tables.
pub(super) type View = [u8; MOST_CELLS];

/// Tables, with the views of the board through which they are read.
#[derive(Debug)]
pub(super) struct Gauge {
    pub tables: Arc<Tables>,
    pub views: Vec<View>,
    cpu: CpuLevel,
}

impl Gauge {
    /// Of the symmetries, adds the one whose groups have the least in common with the first's.
    pub fn new(tables: Arc<Tables>, frame: &Frame, cpu: CpuLevel) -> Self {
        let cells = frame.shape.cells();
        let pairs_shared = |view: &View| {
            let mut shared = [[0; MOST_CELLS]; MOST_CELLS];
            for cell in 0..cells {
                let group =
                    |view: &View| tables.groups.iter().position(|g| (g >> view[cell]) & 1 == 1);
                if let (Some(first), Some(second)) = (group(&frame.views[0]), group(view)) {
                    shared[first][second] += 1;
                }
            }
            shared.as_flattened().iter().map(|count| count * count).sum::<u32>()
        };
        let mut views = vec![frame.views[0]];
        let other = frame.views[1..].iter().min_by_key(|view| pairs_shared(view));
        views.extend(other.filter(|other| pairs_shared(other) < pairs_shared(&frame.views[0])));
        Self { tables, views, cpu }
    }

    /// The tree for a start, given as the goal cell of the tile in each cell. `None` if the tables
    /// show that it has no solution.
    pub fn tree(self: &Arc<Self>, homes: &[u8], blank: usize) -> Option<Box<dyn Tree>> {
        match self.tables.groups.len() {
            ..=2 => self.tree_of::<2>(homes, blank),
            3 => self.tree_of::<3>(homes, blank),
            4 => self.tree_of::<4>(homes, blank),
            _ => self.tree_of::<8>(homes, blank),
        }
    }

    fn tree_of<const G: usize>(
        self: &Arc<Self>,
        homes: &[u8],
        blank: usize,
    ) -> Option<Box<dyn Tree>> {
        Some(match self.views.len() {
            1 => Box::new(Tabled::<G, 1>::root(self, homes, blank)?),
            _ => Box::new(Tabled::<G, 2>::root(self, homes, blank)?),
        })
    }
}

/// A position with at most `G` groups, seen through `V` views.
#[derive(Clone, Debug)]
pub(super) struct Tabled<const G: usize, const V: usize> {
    pub gauge: Arc<Gauge>,
    pub slots: [[Slot; G]; V],
    pub sums: [u32; V],
}

impl<const G: usize, const V: usize> Tabled<G, V> {
    fn root(gauge: &Arc<Gauge>, homes: &[u8], blank: usize) -> Option<Root<Self>> {
        let mut this =
            Self { gauge: gauge.clone(), slots: [[Slot::default(); G]; V], sums: [0; V] };
        for (index, view) in gauge.views.iter().enumerate() {
            let mut seen = [0; MOST_CELLS];
            for (cell, &home) in homes.iter().enumerate() {
                seen[usize::from(view[cell])] = view[usize::from(home)];
            }
            for group in 0..gauge.tables.groups.len() {
                let (slot, distance) = gauge.tables.measure(group, &seen[..homes.len()])?;
                this.slots[index][group] = slot;
                this.sums[index] += distance;
            }
        }
        Some(Root { parity: Some(this.sums[0] % 2), position: this, blank })
    }
}

/// The group whose tile is in `cell`.
#[inline(always)]
pub(super) fn group_at<const G: usize>(slots: &[Slot; G], cell: usize) -> usize {
    (1..G).map(|group| group * usize::from(slots[group].holds(cell))).sum::<usize>().min(G - 1)
}

impl<const G: usize, const V: usize> Position for Tabled<G, V> {
    /// For each view, the group that moved, with its slot and the sum before.
    type Undo = [(usize, Slot, u32); V];

    fn estimate(&self) -> u32 {
        self.sums.into_iter().max().unwrap_or(0)
    }

    fn slide(&mut self, from: usize, to: usize) -> Self::Undo {
        let lookup = self.gauge.tables.lookup();
        std::array::from_fn(|view| {
            let [from, to] = [from, to].map(|cell| usize::from(self.gauge.views[view][cell]));
            let group = group_at(&self.slots[view], from);
            let before = (group, self.slots[view][group], self.sums[view]);
            let mut slot = before.1.slid(from, to);
            let rises = slot.settle(lookup.entry(lookup.locate(group, slot, from)));
            self.slots[view][group] = slot;
            self.sums[view] = before.2 + 2 * u32::from(rises) - 1;
            before
        })
    }

    fn undo(&mut self, _from: usize, _to: usize, undo: Self::Undo) {
        for (view, (group, slot, sum)) in undo.into_iter().enumerate() {
            (self.slots[view][group], self.sums[view]) = (slot, sum);
        }
    }

    fn sift(
        &self,
        at: Place,
        left: u32,
        meter: &mut Meter<'_>,
        hit: Visit<'_>,
    ) -> Result<(), Stop> {
        match u8::try_from(left) {
            Ok(left @ 1..) => self.gauge.cpu.run(Sieve { root: self, at, left, meter, hit }),
            _ => hit(&[], meter),
        }
    }
}
