//! Asking for the entries of a whole batch before any is read.

use super::nodes::{Nodes, SLOTS};
use super::{BATCH, BATCH_HEIGHT};
use crate::heuristic::sliding::{BorrowedTables, EntryAddress, Lead, Slid, Slot, UnrankedLookup};
use crate::runtime::{Lane, Lanes, prefetch};

/// With this many groups a board is so large that its cohorts and its automaton are not in the
/// nearest caches, and are worth prefetching too.
pub(super) const MANY_GROUPS: usize = 4;

/// What a batch keeps of the entries that it waits for, in columns.
pub(in crate::search::ida::sliding) struct Probes([[u32; BATCH_HEIGHT]; 5]);

type Batch<'a> = Nodes<'a, BATCH_HEIGHT>;

/// A way to read the tables of `G` groups. `view` tells which columns of the nodes are its own.
pub(in crate::search::ida::sliding) trait TableReader<const G: usize> {
    /// The columns that a view takes.
    const COLUMNS: usize;

    /// What those hold for one node.
    fn columns(&self, slots: [Slot<Lane>; G]) -> impl Iterator<Item = u32>;

    /// Begins the slides of the vector `at`, from one cell to another.
    fn send<L: Lanes>(
        &self,
        probes: &mut Probes,
        nodes: &mut Batch<'_>,
        at: usize,
        view: usize,
        slide: [L; 2],
    );

    /// Makes the reads that all `count` nodes need between the two, once every vector has been sent.
    fn relay<L: Lanes>(&self, probes: &mut Probes, count: usize);

    /// Ends them. Gives 1 where the sum of the distances rose, and 0 where it fell.
    fn receive<L: Lanes>(
        &self,
        probes: &Probes,
        nodes: &mut Batch<'_>,
        at: usize,
        view: usize,
        slide: [L; 2],
    ) -> L;
}

impl Probes {
    pub const EMPTY: Self = Self([[0; BATCH_HEIGHT]; _]);

    #[inline(always)]
    fn get<L: Lanes>(&self, column: usize, at: usize) -> L {
        L::load(&self.0[column][at % BATCH..])
    }

    /// Gives the lanes as they are stored.
    #[inline(always)]
    fn set<L: Lanes>(&mut self, column: usize, at: usize, lanes: L) -> &[u32] {
        let stored = &mut self.0[column][at % BATCH..][..L::COUNT];
        lanes.store(stored);
        stored
    }
}

const BYTE: usize = 0;
const TEST: usize = 1;
/// The rest of a [`Lead`], if it waits for its cohort first.
const ROW: usize = 2;
const BLANK_CELL: usize = 3;
const STRIDE: usize = 4;

#[inline(always)]
fn ask<L: Lanes>(tables: &BorrowedTables<'_>, probes: &mut Probes, at: usize, lead: Lead<L>) {
    probes.set(BYTE, at, tables.locate(lead).byte).iter().for_each(|&byte| tables.prefetch(byte));
}

impl<const G: usize> TableReader<G> for BorrowedTables<'_> {
    const COLUMNS: usize = 2 * G;

    fn columns(&self, slots: [Slot<Lane>; G]) -> impl Iterator<Item = u32> {
        slots.into_iter().flat_map(|slot| [slot.occupied.0, slot.order.0])
    }

    #[inline(always)]
    fn send<L: Lanes>(
        &self,
        probes: &mut Probes,
        nodes: &mut Batch<'_>,
        at: usize,
        view: usize,
        [from, to]: [L; 2],
    ) {
        let mut slots = nodes.slots::<L, G>(view, at);
        let lead = self.begin_slide(&mut slots, from, to);
        nodes.set_slots(view, at, slots);
        probes.set(TEST, at, lead.first.test);
        if G < MANY_GROUPS {
            return ask(self, probes, at, lead);
        }
        probes.set(BYTE, at, lead.first.byte);
        probes.set(BLANK_CELL, at, lead.blank);
        probes.set(STRIDE, at, lead.bytes_per_cohort);
        probes.set(ROW, at, lead.row).iter().for_each(|&row| self.prefetch_row(row));
    }

    #[inline(always)]
    fn relay<L: Lanes>(&self, probes: &mut Probes, count: usize) {
        if G < MANY_GROUPS {
            return;
        }
        for at in (0..count).step_by(L::COUNT) {
            let lead = Lead {
                first: EntryAddress { byte: probes.get(BYTE, at), test: L::splat(0) },
                row: probes.get(ROW, at),
                blank: probes.get(BLANK_CELL, at),
                bytes_per_cohort: probes.get(STRIDE, at),
            };
            ask(self, probes, at, lead);
        }
    }

    #[inline(always)]
    fn receive<L: Lanes>(
        &self,
        probes: &Probes,
        nodes: &mut Batch<'_>,
        at: usize,
        view: usize,
        [_, to]: [L; 2],
    ) -> L {
        let probe = EntryAddress { byte: probes.get(BYTE, at), test: probes.get(TEST, at) };
        let mut slots = nodes.slots::<L, G>(view, at);
        let rose = self.finish_slide(&mut slots, to, probe);
        nodes.set_slots(view, at, slots);
        rose
    }
}

/// An index, and then its entry.
const ENTRY: usize = 0;
const GROUP: usize = 1;
const SPOTS: usize = 2;

impl<const G: usize> TableReader<G> for UnrankedLookup<'_> {
    const COLUMNS: usize = G;

    fn columns(&self, slots: [Slot<Lane>; G]) -> impl Iterator<Item = u32> {
        slots.into_iter().enumerate().map(|(group, slot)| self.spots(group, slot))
    }

    #[inline(always)]
    fn send<L: Lanes>(
        &self,
        probes: &mut Probes,
        nodes: &mut Batch<'_>,
        at: usize,
        view: usize,
        [from, to]: [L; 2],
    ) {
        let mut all = [from; G];
        for (group, spots) in all.iter_mut().enumerate() {
            *spots = nodes.get(SLOTS + G * view + group, at);
        }
        let Slid { group, spots, index } = self.slide(all, from, to);
        probes.set(GROUP, at, group);
        probes.set(SPOTS, at, spots);
        probes.set(ENTRY, at, index);
    }

    #[inline(always)]
    fn relay<L: Lanes>(&self, probes: &mut Probes, count: usize) {
        // Prefetches among other work would hold that up, as they wait for their addresses to be translated.
        let entries = &mut probes.0[ENTRY][..count];
        entries.iter().for_each(|&index| prefetch(self.entries, index as usize));
        for entry in entries {
            *entry = self.entries[*entry as usize];
        }
    }

    #[inline(always)]
    fn receive<L: Lanes>(
        &self,
        probes: &Probes,
        nodes: &mut Batch<'_>,
        at: usize,
        view: usize,
        [from, _]: [L; 2],
    ) -> L {
        let (rose, spots) = Self::finish(probes.get(SPOTS, at), probes.get(ENTRY, at), from);
        for group in 0..G {
            let (column, has_moved) =
                (SLOTS + G * view + group, (probes.get::<L>(GROUP, at) ^ group as u32).is_zero());
            nodes.set(column, at, has_moved.select(spots, nodes.get(column, at)));
        }
        rose
    }
}
