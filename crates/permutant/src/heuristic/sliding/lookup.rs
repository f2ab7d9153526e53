//! Following slides through the tables, for one board or a vector of them at a time.

use super::cohorts::CohortIndex;
use super::order::{OrderIndex, moved};
use super::place_in;
use crate::runtime::{Lanes, prefetch};

/// A board has at most 31 tiles, and a group at least 4 unless it is the last.
pub(crate) const MOST_GROUPS: usize = 8;
/// Where a slot keeps the distance, above the order.
const DISTANCE: u32 = 24;
const ORDER: u32 = (1 << DISTANCE) - 1;

/// One group's part of a state.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Slot<L> {
    /// The set of cells that its tiles occupy.
    pub occupied: L,
    /// Their packed order, and above it their distance from the goal, right only modulo 4.
    pub order: L,
}

impl<L: Lanes> Slot<L> {
    pub(super) fn at_distance(self, distance: u32) -> Self {
        Self { order: self.order & ORDER | distance << DISTANCE, ..self }
    }

    pub(super) fn distance(self) -> L {
        self.order >> DISTANCE & 3
    }

    /// With the tile in cell `from` slid to cell `to`, on the guess that this brings it nearer.
    #[inline(always)]
    pub(super) fn slid(self, from: L, to: L) -> Self {
        let occupied = self.occupied ^ (L::splat(1) << from | L::splat(1) << to);
        let order =
            moved(self.order & ORDER, place_in(self.occupied, from), place_in(occupied, to));
        Self { occupied, order: ((self.order & !ORDER) - (1 << DISTANCE)) | order }
    }
}

/// Where one group's table lies in the body.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Section<L> {
    pub family: L,
    pub start: L,
    pub bytes_per_cohort: L,
}

/// An entry whose cohort has yet to be looked up.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lead<L> {
    /// Where it would be in the first cohort.
    pub first: EntryAddress<L>,
    pub row: L,
    pub blank: L,
    pub bytes_per_cohort: L,
}

/// An entry that has been located, but not read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct EntryAddress<L> {
    pub byte: L,
    /// The bit within the byte, and at bit 3 what it would be if the slot's distance were right.
    pub test: L,
}

/// Tables, borrowed for a hot loop.
#[derive(Clone, Copy, Debug)]
pub(crate) struct BorrowedTables<'a> {
    pub(super) cohorts: CohortIndex<'a>,
    pub(super) orders: OrderIndex<'a>,
    pub(super) sections: &'a [Section<u32>; MOST_GROUPS],
    pub(super) body: &'a [u8],
}

impl BorrowedTables<'_> {
    #[inline(always)]
    pub(super) fn section<L: Lanes>(&self, group: usize) -> Section<L> {
        let Section { family, start, bytes_per_cohort } = self.sections[group];
        let bytes_per_cohort = L::splat(bytes_per_cohort);
        Section { family: L::splat(family), start: L::splat(start), bytes_per_cohort }
    }

    #[inline(always)]
    pub(super) fn lead<L: Lanes>(&self, section: Section<L>, slot: Slot<L>, blank: L) -> Lead<L> {
        let bit = self.orders.of(section.family, slot.order);
        let first = EntryAddress {
            byte: section.start + (bit >> 3),
            test: bit & 7 | (slot.order >> (DISTANCE - 2)) & 8,
        };
        let row = self.cohorts.row(section.family, slot.occupied);
        Lead { first, row, blank, bytes_per_cohort: section.bytes_per_cohort }
    }

    #[inline(always)]
    pub fn prefetch_row(&self, row: u32) {
        self.cohorts.prefetch(row);
    }

    #[inline(always)]
    pub fn locate<L: Lanes>(&self, lead: Lead<L>) -> EntryAddress<L> {
        let cohort = self.cohorts.in_row(lead.row, lead.blank);
        EntryAddress { byte: lead.first.byte + cohort * lead.bytes_per_cohort, ..lead.first }
    }

    /// 1 if the distance in the slot that was located is 2 too low, and 0 if it is right.
    #[inline(always)]
    pub(super) fn is_low<L: Lanes>(&self, probe: EntryAddress<L>) -> L {
        (probe.byte.gather(self.body).has_bit(probe.test & 7) ^ probe.test >> 3) & 1
    }

    /// Slides the tile in cell `from` to cell `to`. [`BorrowedTables::locate`] and
    /// [`BorrowedTables::finish_slide`] must follow.
    #[inline(always)]
    pub fn begin_slide<L: Lanes, const G: usize>(
        &self,
        slots: &mut [Slot<L>; G],
        from: L,
        to: L,
    ) -> Lead<L> {
        let (mut slot, mut section) = (slots[0], self.section::<L>(0));
        for (group, other) in slots.iter().enumerate().skip(1) {
            let (moves, its) = (other.occupied.has_bit(from), self.section(group));
            slot.occupied = moves.select(other.occupied, slot.occupied);
            slot.order = moves.select(other.order, slot.order);
            section.family = moves.select(its.family, section.family);
            section.start = moves.select(its.start, section.start);
            section.bytes_per_cohort = moves.select(its.bytes_per_cohort, section.bytes_per_cohort);
        }
        let slid = slot.slid(from, to);
        for slot in slots {
            let moves = slot.occupied.has_bit(from);
            slot.occupied = moves.select(slid.occupied, slot.occupied);
            slot.order = moves.select(slid.order, slot.order);
        }
        self.lead(section, slid, from)
    }

    #[inline(always)]
    pub fn prefetch(&self, byte: u32) {
        prefetch(self.body, byte as usize);
    }

    /// Reads the entry. Gives 1 if the slide raised the sum of the distances, and 0 if it lowered it.
    #[inline(always)]
    pub fn finish_slide<L: Lanes, const G: usize>(
        &self,
        slots: &mut [Slot<L>; G],
        to: L,
        probe: EntryAddress<L>,
    ) -> L {
        let rose = self.is_low(probe);
        for slot in slots {
            slot.order = slot.order ^ slot.occupied.has_bit(to) & rose << (DISTANCE + 1);
        }
        rose
    }
}
