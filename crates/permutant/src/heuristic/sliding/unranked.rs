//! Copies of additive tables that are read without ranking. They take 45 times the memory, and a third of
//! the instructions.
//!
//! A group's *spots* are the cell of each tile, at five bits each, and above those its distance modulo 4.
//! The cells are the digits of an index. An entry is a word with a bit for each cell of the blank.

use std::sync::Arc;

use super::cohorts::{regions, sets};
use super::order::{alike_orders, moved};
use super::{Slot, Tables, place};
use crate::options::Context;
use crate::perm::members;
use crate::resources::{Deadline, Halt, Held};
use crate::runtime::{Lane, Lanes, prefetch};

/// With more in a partition, no machine has the memory.
const GROUPS: usize = 4;
const MOST_TILES: usize = 6;
/// The lowest bit of each tile's field.
const FIELDS: u32 = 0x0210_8421;
/// The field of a tile that the group lacks.
const NO_CELL: u32 = 31;
/// The fields of tiles 0, 2 and 4.
const EVEN_FIELDS: u32 = 0x01f0_7c1f;
/// Where spots keep the distance.
const DISTANCE: u32 = 30;
const ENTRIES_IN_A_LINE: usize = 16;

#[derive(Debug)]
pub(crate) struct UnrankedTables {
    /// The goal cells of each group that any partition has, and where its entries start.
    groups: Vec<(u32, usize)>,
    cells: u32,
    entries: Held<u32>,
}

/// Those of one partition, borrowed for a hot loop.
#[derive(Clone, Copy, Debug)]
pub(crate) struct UnrankedLookup<'a> {
    /// Each is less what the fields of lacking tiles add to an index.
    starts: [u32; GROUPS],
    sizes: [u32; GROUPS],
    cells: u32,
    pub entries: &'a [u32],
}

/// One group's state after a slide, on the guess that this brings it nearer.
pub(crate) struct Slid<L> {
    pub group: L,
    pub spots: L,
    pub index: L,
}

/// The fields beyond those of so many `tiles`.
fn lacking(tiles: u32) -> u32 {
    (NO_CELL * FIELDS) & (!0 << (5 * tiles))
}

/// The distinct groups with their starts, and all their entries. `None` if they cannot be indexed.
fn lay_out(partitions: &[Arc<Tables>]) -> Option<(Vec<(u32, usize)>, usize)> {
    let (shape, mut groups, mut length) = (partitions.first()?.shape(), Vec::new(), 0_u32);
    for &group in partitions.iter().flat_map(|tables| &tables.groups) {
        if groups.iter().all(|&(known, _)| known != group) {
            groups.push((group, length as usize));
            length = length.checked_add((shape.cells() as u32).checked_pow(group.count_ones())?)?;
        }
    }
    let is_small = groups.iter().all(|(group, _)| group.count_ones() as usize <= MOST_TILES)
        && (1..=UnrankedTables::MOST_GROUPS).contains(&partitions[0].groups.len());
    (is_small && shape.alike.is_empty() && shape.cells() <= NO_CELL as usize)
        .then_some((groups, length as usize))
}

impl UnrankedTables {
    /// In a partition. A 32-bit machine has no room for any.
    pub const MOST_GROUPS: usize = if usize::BITS > 32 { GROUPS } else { 0 };

    /// `None` if these tables can have no such copies.
    pub fn bytes(partitions: &[Arc<Tables>]) -> Option<u64> {
        lay_out(partitions).map(|(_, length)| 4 * length as u64)
    }

    pub fn of(
        partitions: &[Arc<Tables>],
        context: &Context,
        deadline: Deadline<'_>,
    ) -> Result<Option<Self>, Halt> {
        let Some((groups, length)) = lay_out(partitions) else { return Ok(None) };
        let (cells, mut entries) =
            (partitions[0].shape().cells() as u32, context.budget.zeroed::<u32>(length)?);
        let mut rest = &mut entries[..];
        let parts = groups.iter().rev().filter_map(|&(goal, start)| {
            let source = partitions.iter().find(|tables| tables.groups.contains(&goal))?;
            Some((source, goal, rest.split_off_mut(start..)?))
        });
        context.threads.for_each(parts, |(source, goal, own)| copy(source, goal, own, deadline))?;
        Ok(Some(Self { groups, cells, entries }))
    }

    /// `partition` must be one of those that it was made of.
    pub fn lookup(&self, partition: &Tables) -> UnrankedLookup<'_> {
        let (starts, sizes) = Default::default();
        let mut lookup =
            UnrankedLookup { starts, sizes, cells: self.cells, entries: &self.entries };
        for (number, goal) in partition.groups.iter().enumerate() {
            let start =
                self.groups.iter().find(|own| own.0 == *goal).expect("it has every group").1;
            let surplus = lookup.digits(Lane(lacking(goal.count_ones())));
            lookup.starts[number] = (start as u32).wrapping_sub(surplus.0);
            lookup.sizes[number] = goal.count_ones();
        }
        lookup
    }
}

/// The entries that differ only in the cell of the first tile are a row. All rows that have the other
/// tiles in one set of cells are written together, as they come from the same few cohorts.
fn copy(
    source: &Tables,
    goal: u32,
    entries: &mut [u32],
    deadline: Deadline<'_>,
) -> Result<(), Halt> {
    let (shape, lookup, tiles) = (source.shape(), source.lookup(), goal.count_ones() as usize);
    let section = lookup.sections
        [source.groups.iter().position(|&own| own == goal).expect("it has the group")];
    let orders =
        Vec::from_iter(alike_orders(&vec![0; tiles]).into_iter().filter(|own| own % 8 == 0));
    let bits_with_first_at = |place: u32| {
        let order = |&order: &u32| moved(Lane(order), Lane(0), Lane(place));
        Vec::from_iter(
            orders.iter().map(|own| lookup.orders.of(Lane(section.family), order(own)).0),
        )
    };
    let bits = Vec::from_iter((0..tiles as u32).map(bits_with_first_at));
    let strides: [usize; 8] = std::array::from_fn(|tile| shape.cells().wrapping_pow(tile as u32));
    let mut rows = vec![0; orders.len()];
    for others in sets(shape.cells(), tiles - 1) {
        deadline.check()?;
        for (row, order) in rows.iter_mut().zip(&orders) {
            let digit = |(place, cell)| cell * strides[(order >> (3 * place)) as usize % 8];
            *row = (1..).zip(members(others)).map(digit).sum();
            let lines = (*row..*row + shape.cells()).step_by(ENTRIES_IN_A_LINE);
            lines.chain([*row + shape.cells() - 1]).for_each(|at| prefetch(entries, at));
        }
        for cell in members(shape.all() & !others) {
            let (occupied, bits) = (others | 1 << cell, &bits[place(others, cell) as usize]);
            let first = lookup.cohorts.of_one(section.family as usize, occupied, cell);
            for (cohort, region) in (first..).zip(regions(shape, occupied)) {
                let start = section.start as usize + cohort * section.bytes_per_cohort as usize;
                let body = &lookup.body[start..];
                for (row, &bit) in rows.iter().zip(bits) {
                    entries[row + cell] |=
                        region * u32::from(body[bit as usize / 8] >> (bit % 8) & 1);
                }
            }
        }
    }
    Ok(())
}

impl UnrankedLookup<'_> {
    pub fn spots(&self, group: usize, slot: Slot<Lane>) -> u32 {
        let field = |(place, cell)| (cell as u32) << (5 * (slot.order.0 >> (3 * place) & 7));
        lacking(self.sizes[group])
            | slot.distance().0 << DISTANCE
            | members(slot.occupied.0).enumerate().map(field).sum::<u32>()
    }

    #[inline(always)]
    fn digits<L: Lanes>(&self, spots: L) -> L {
        let cells = self.cells;
        let pairs = (spots & EVEN_FIELDS) + (spots >> 5 & EVEN_FIELDS) * cells;
        (pairs & 1023) + ((pairs >> 10 & 1023) + (pairs >> 20) * cells.pow(2)) * cells.pow(2)
    }

    /// Slides the tile in cell `from` to cell `to`, where `all` has the spots of each group.
    #[inline(always)]
    pub fn slide<L: Lanes, const G: usize>(&self, all: [L; G], from: L, to: L) -> Slid<L> {
        let (zero, sought) = (L::splat(0), from * FIELDS);
        let (mut group, mut spots, mut start, mut field) = (zero, zero, zero, zero);
        for (number, own) in all.into_iter().enumerate() {
            // A field that is not 0 carries into its top bit.
            let differing = own ^ sought;
            let found = (((differing & (15 * FIELDS)) + 15 * FIELDS) | differing) & (16 * FIELDS)
                ^ (16 * FIELDS);
            let stays = found.is_zero();
            group = stays.select(group, L::splat(number as u32));
            start = stays.select(start, L::splat(self.starts[number]));
            (spots, field) = (stays.select(spots, own), field | found);
        }
        let spots = spots + (field >> 4) * (to - from) - (1 << DISTANCE);
        Slid { group, spots, index: start + self.digits(spots) }
    }

    /// With the `entry` of `spots`, and the `blank` where the tile was: 1 if the slide raised the distance,
    /// and 0 if it lowered it; and the spots with the right distance.
    #[inline(always)]
    pub fn finish<L: Lanes>(spots: L, entry: L, blank: L) -> (L, L) {
        let rose = (entry >> blank ^ spots >> (DISTANCE + 1)) & 1;
        (rose, spots ^ rose << (DISTANCE + 1))
    }
}
