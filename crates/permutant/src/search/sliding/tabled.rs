//! A position measured by additive tables, through one or two symmetries of the board.

use std::sync::Arc;

use super::sieve::Sieve;
use super::tree::{Meter, Place, Position, Root, Tree, Visit};
use crate::bound::sliding::{Frame, MOST_CELLS, Slot, Tables};
use crate::search::round::Stop;
use crate::sys::{CpuLevel, Lane};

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
    pub fn tree(self: &Arc<Self>, homes: &[u8], blank: usize) -> Option<Box<Tree<'static>>> {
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
    ) -> Option<Box<Tree<'static>>> {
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
    pub slots: [[Slot<Lane>; G]; V],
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

impl<const G: usize, const V: usize> Position for Tabled<G, V> {
    /// The slots and the sums before.
    type Undo = ([[Slot<Lane>; G]; V], [u32; V]);

    fn estimate(&self) -> u32 {
        self.sums.into_iter().max().unwrap_or(0)
    }

    fn slide(&mut self, from: usize, to: usize) -> Self::Undo {
        let (lookup, before) = (self.gauge.tables.lookup(), (self.slots, self.sums));
        for ((slots, sum), view) in self.slots.iter_mut().zip(&mut self.sums).zip(&self.gauge.views)
        {
            let (from, to) = (Lane(view[from].into()), Lane(view[to].into()));
            let probe = lookup.begin_slide(slots, from, to);
            *sum = *sum + 2 * lookup.finish_slide(slots, to, probe).0 - 1;
        }
        before
    }

    fn undo(&mut self, _from: usize, _to: usize, undo: Self::Undo) {
        (self.slots, self.sums) = undo;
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
