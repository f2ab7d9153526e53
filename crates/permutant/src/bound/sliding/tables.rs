//! A set of tables that covers every tile once: building it, storing it, and reading it.
//!
//! The stored body (`slide1`) is the goal cells of each group, as eight 32-bit sets, and then each
//! group's table: a bit for every order, in words of three bytes, for every cohort.

use std::time::Duration;

use super::cohorts::{CohortIndex, Cohorts};
use super::fill::{Filler, WORD_BYTES};
use super::order::{OrderIndex, WORD_BITS, moved, sorted, words};
use super::partition::{partition, sizes};
use super::{MOST_CELLS, Shape, members, place_in};
use crate::options::Context;
use crate::resources::{Halt, Held, Reservation, Watch};
use crate::sys::{CpuLevel, prefetch};
use crate::table::Key;

/// A board has at most 31 tiles, and a table at least 4 unless it is the last.
const MOST_GROUPS: usize = 8;
const HEAD: usize = 4 * MOST_GROUPS;

/// One group's part of a state: from the lowest bit, the cells that its tiles occupy (32 bits),
/// their order (24 bits), and their distance from the goal, modulo 256.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Slot(u64);

impl Slot {
    const ORDER: u64 = 0xff_ffff << 32;
    const STEP: u64 = 1 << 56;

    #[inline(always)]
    fn occupied(self) -> u32 {
        self.0 as u32
    }

    #[inline(always)]
    fn order(self) -> u32 {
        ((self.0 & Self::ORDER) >> 32) as u32
    }

    #[inline(always)]
    pub fn holds(self, cell: usize) -> bool {
        (self.occupied() >> (cell % MOST_CELLS)) & 1 == 1
    }

    /// With the tile in cell `from` slid to cell `to`. The distance is still the old one.
    #[inline(always)]
    pub fn slid(self, from: usize, to: usize) -> Self {
        let occupied = self.occupied() ^ (1 << (from % MOST_CELLS) | 1 << (to % MOST_CELLS));
        let order = moved(self.order(), place_in(self.occupied(), from), place_in(occupied, to));
        Self(self.0 & !(Self::STEP - 1) | u64::from(order) << 32 | u64::from(occupied))
    }

    /// Brings the distance up to date after a slide, given the new entry. True if it has risen.
    #[inline(always)]
    pub fn settle(&mut self, entry: bool) -> bool {
        let rises = (self.0.wrapping_add(Self::STEP) & (2 * Self::STEP) != 0) == entry;
        self.0 = self.0.wrapping_sub(Self::STEP).wrapping_add(u64::from(rises) * 2 * Self::STEP);
        rises
    }

    fn at_distance(self, distance: u32) -> Self {
        Self(self.0 & (Self::STEP - 1) | u64::from(distance) << 56)
    }
}

/// About what a set of tables would take, worked out without building any of it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Forecast {
    /// Processor time, over all threads.
    pub build_time: Duration,
    pub load_time: Duration,
    /// The most memory held while building.
    pub build_bytes: u64,
    pub load_bytes: u64,
}

impl Forecast {
    pub fn of(cells: usize, largest: usize) -> Self {
        let (mut build, mut load, mut bytes, mut scratch) = (400e3, 150e3, 0.0, 0.0f64);
        for tiles in sizes(cells, largest) {
            let sets = num_integer::binomial(cells, tiles) as f64;
            // Denser groups cut the free cells into more regions.
            let regions = 1.0 + 7.0 * (tiles as f64 / cells as f64).powi(2);
            let cohorts = sets * regions.min((cells - tiles) as f64);
            let words = cohorts * words(tiles) as f64;
            build += 900.0 * cohorts + 45.0 * words;
            load += 40.0 * sets + words;
            bytes += words * WORD_BYTES as f64;
            scratch = scratch.max(4.0 * (words + 2.0 * cohorts + 3.0 * sets * tiles as f64));
        }
        let load_bytes = bytes as u64 + Cohorts::footprint(cells, &distinct_sizes(cells, largest));
        Self {
            build_time: Duration::from_nanos(build as u64),
            load_time: Duration::from_nanos(load as u64),
            build_bytes: load_bytes + scratch as u64,
            load_bytes,
        }
    }
}

#[derive(Debug)]
pub(crate) struct Tables {
    shape: Shape,
    /// The goal cells of each group.
    pub groups: Vec<u32>,
    cohorts: Cohorts,
    orders: Vec<OrderIndex>,
    sections: [Section; MOST_GROUPS],
    body: Held<u8>,
    _index: Reservation,
}

/// Where one group's table lies in the body, in bits.
#[derive(Clone, Copy, Debug, Default)]
struct Section {
    family: usize,
    start: usize,
    per_cohort: usize,
}

impl Tables {
    /// The key of the tables whose groups have at most `largest` tiles.
    pub fn key(shape: &Shape, largest: usize) -> Key {
        let edges = shape.touching.iter().flat_map(|set| set.to_le_bytes());
        Key { kind: "slide1", content: edges.chain([shape.home as u8, largest as u8]).collect() }
    }

    pub fn build(
        shape: &Shape,
        largest: usize,
        cpu: CpuLevel,
        context: &Context,
        watch: Watch<'_>,
    ) -> Result<Self, Halt> {
        let (mut this, length) = Self::lay_out(shape, largest, context)?;
        this.groups = partition(shape, largest);
        let mut body = context.budget.zeroed::<u8>(length)?;
        body[..4 * this.groups.len()].copy_from_slice(bytemuck::cast_slice(&this.groups));
        for (family, kin) in this.cohorts.families.iter().enumerate() {
            let filler = Filler::new(shape, &this.cohorts, family, context, watch)?;
            let goal_bit = this.orders[family].of(sorted(kin.tiles));
            let sections = this.groups.iter().zip(&this.sections);
            for (&group, section) in sections.filter(|(_, section)| section.family == family) {
                let table = &mut body[section.start / 8..][..kin.total * section.per_cohort / 8];
                filler.fill((group, shape.home, goal_bit), table, cpu, context, watch)?;
            }
        }
        Ok(Self { body, ..this })
    }

    /// The tables whose stored body this is; `None` if it does not fit the key.
    pub fn restore(
        shape: &Shape,
        largest: usize,
        body: Held<u8>,
        context: &Context,
    ) -> Result<Option<Self>, Halt> {
        let (this, length) = Self::lay_out(shape, largest, context)?;
        let sets = body.as_chunks().0.iter().map(|&bytes| u32::from_ne_bytes(bytes));
        let groups: Vec<u32> = sets.take(sizes(shape.cells(), largest).count()).collect();
        let fits = body.len() == length
            && groups.iter().map(|g| g.count_ones() as usize).eq(sizes(shape.cells(), largest))
            && groups.iter().fold(1 << shape.home, |all, group| all | group) == shape.all();
        Ok(fits.then_some(Self { groups, body, ..this }))
    }

    /// Everything but the groups and the body, and the length that the body must have.
    fn lay_out(shape: &Shape, largest: usize, context: &Context) -> Result<(Self, usize), Halt> {
        let distinct = distinct_sizes(shape.cells(), largest);
        let index = context.budget.reserve(Cohorts::footprint(shape.cells(), &distinct))?;
        let cohorts = Cohorts::new(shape, &distinct);
        let (mut sections, mut start) = ([Section::default(); MOST_GROUPS], 8 * HEAD);
        for (section, tiles) in sections.iter_mut().zip(sizes(shape.cells(), largest)) {
            let family = usize::from(tiles != distinct[0]);
            *section = Section { family, start, per_cohort: words(tiles) * WORD_BITS };
            let bits = cohorts.families[family].total.checked_mul(section.per_cohort);
            start = bits.and_then(|bits| bits.checked_add(start)).ok_or(Halt::Memory)?;
        }
        let this = Self {
            shape: shape.clone(),
            groups: Vec::new(),
            cohorts,
            orders: distinct.into_iter().map(OrderIndex::new).collect(),
            sections,
            body: context.budget.zeroed(0)?,
            _index: index,
        };
        Ok((this, start / 8))
    }

    pub fn body(&self) -> &[u8] {
        &self.body
    }

    pub fn description(&self) -> String {
        let sizes: Vec<String> = self.groups.iter().map(|g| g.count_ones().to_string()).collect();
        format!(
            "a sliding board of {} cells, its tiles split {}",
            self.shape.cells(),
            sizes.join("-")
        )
    }

    pub fn lookup(&self) -> Lookup<'_> {
        let Self { cohorts, orders, sections, body, .. } = self;
        Lookup { cohorts: cohorts.index(), orders, sections: *sections, body }
    }

    /// A group's slot and distance, where `homes` has the goal cell of the tile in each cell.
    /// `None` if the group cannot reach its goal.
    pub fn measure(&self, group: usize, homes: &[u8]) -> Option<(Slot, u32)> {
        let (goal, lookup) = (self.groups[group], self.lookup());
        let is_in_group = |cell: &usize| (goal >> homes[*cell]) & 1 == 1;
        let occupied: u32 = (0..homes.len()).filter(is_in_group).map(|cell| 1 << cell).sum();
        let tiles = members(occupied).map(|cell| place_in(goal, homes[cell].into()));
        let order: u32 = tiles.enumerate().map(|(place, tile)| tile << (3 * place)).sum();
        let start = Slot(u64::from(order) << 32 | u64::from(occupied));
        let mut blank = homes.iter().position(|&home| usize::from(home) == self.shape.home)?;

        // An entry gives the distance only modulo 4, so walk downhill and count the steps.
        let parity = (self.cohorts.side(occupied) ^ self.cohorts.side(goal)) as u32;
        let twos = u32::from(lookup.entry(lookup.locate(group, start, blank)));
        let mut slot = start.at_distance(2 * twos + parity);
        let at_goal = Slot(u64::from(sorted(goal.count_ones() as usize)) << 32 | u64::from(goal));
        let goal_address = lookup.locate(group, at_goal, self.shape.home);
        let mut distance = 0;
        while lookup.locate(group, slot, blank) != goal_address {
            (slot, blank) = self.downhill(&lookup, group, slot, blank)?;
            distance += 1;
        }
        Some((start.at_distance(distance), distance))
    }

    fn downhill(
        &self,
        lookup: &Lookup<'_>,
        group: usize,
        slot: Slot,
        blank: usize,
    ) -> Option<(Slot, usize)> {
        let (mut edge, mut free) = (1 << blank, self.shape.all() & !slot.occupied());
        while edge != 0 {
            for to in members(edge) {
                for from in members(self.shape.touching[to] & slot.occupied()) {
                    let mut next = slot.slid(from, to);
                    if !next.settle(lookup.entry(lookup.locate(group, next, from))) {
                        return Some((next, from));
                    }
                }
            }
            free &= !edge;
            edge = self.shape.around(edge) & free;
        }
        None
    }
}

fn distinct_sizes(cells: usize, largest: usize) -> Vec<usize> {
    let mut distinct: Vec<usize> = sizes(cells, largest).collect();
    distinct.dedup();
    distinct
}

/// [`Tables`], borrowed for a hot loop.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lookup<'a> {
    cohorts: CohortIndex<'a>,
    orders: &'a [OrderIndex],
    sections: [Section; MOST_GROUPS],
    body: &'a [u8],
}

impl Lookup<'_> {
    /// The address of a group's entry.
    #[inline(always)]
    pub fn locate(&self, group: usize, slot: Slot, blank: usize) -> usize {
        let Section { family, start, per_cohort } = self.sections[group % MOST_GROUPS];
        let cohort = self.cohorts.of(family, slot.occupied(), blank % MOST_CELLS);
        start + cohort * per_cohort + self.orders[family].of(slot.order())
    }

    #[inline(always)]
    pub fn prefetch(&self, address: usize) {
        prefetch(self.body, address / 8);
    }

    #[inline(always)]
    pub fn entry(&self, address: usize) -> bool {
        (self.body[address / 8] >> (address % 8)) & 1 == 1
    }
}
