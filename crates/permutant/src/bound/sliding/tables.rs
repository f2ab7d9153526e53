//! A set of tables that covers every tile once: building it, storing it, and reading it.
//!
//! The stored body (`slide1`) is the goal cells of each group, as eight 32-bit sets, and then each
//! group's table: a bit for every order, in words of three bytes, for every cohort. Three
//! bytes of padding end it.

use std::time::Duration;

use super::cohorts::Cohorts;
use super::fill::{Filler, WORD_BYTES};
use super::lookup::{MOST_GROUPS, Section};
use super::order::{OrderIndex, sorted, words};
use super::partition::{partition, sizes};
use super::{Lookup, Shape, Slot, members, place};
use crate::options::Context;
use crate::resources::{Halt, Held, Reservation, Watch};
use crate::sys::{CpuLevel, Lane};
use crate::table::Key;

const HEAD: usize = 4 * MOST_GROUPS;
/// A gather reads three bytes past the last entry.
const TAIL: usize = 3;
/// An entry's address must fit a lane.
const MOST_BYTES: usize = i32::MAX as usize;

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
    /// `None` if the tables would be too large to address.
    pub fn of(cells: usize, largest: usize) -> Option<Self> {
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
        (bytes < MOST_BYTES as f64).then(|| Self {
            build_time: Duration::from_nanos(build as u64),
            load_time: Duration::from_nanos(load as u64),
            build_bytes: load_bytes + scratch as u64,
            load_bytes,
        })
    }
}

#[derive(Debug)]
pub(crate) struct Tables {
    shape: Shape,
    /// The goal cells of each group.
    pub groups: Vec<u32>,
    cohorts: Cohorts,
    orders: Vec<u8>,
    sections: [Section<u32>; MOST_GROUPS],
    body: Held<u8>,
    _index: Reservation,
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
            let goal_bit = OrderIndex(&this.orders)
                .of(Lane(family as u32), Lane(sorted(kin.tiles)))
                .0 as usize;
            let sections = this.groups.iter().zip(&this.sections);
            for (&group, section) in
                sections.filter(|(_, section)| section.family as usize == family)
            {
                let table = &mut body[section.start as usize..]
                    [..kin.total * section.bytes_per_cohort as usize];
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
        let (mut sections, mut start) = ([Section::default(); MOST_GROUPS], HEAD);
        for (section, tiles) in sections.iter_mut().zip(sizes(shape.cells(), largest)) {
            let (family, bytes) = (usize::from(tiles != distinct[0]), words(tiles) * WORD_BYTES);
            *section = Section {
                family: family as u32,
                start: start as u32,
                bytes_per_cohort: bytes as u32,
            };
            start = cohorts.families[family].total.saturating_mul(bytes).saturating_add(start);
            if start > MOST_BYTES - TAIL {
                return Err(Halt::Memory);
            }
        }
        let this = Self {
            shape: shape.clone(),
            groups: Vec::new(),
            cohorts,
            orders: OrderIndex::entries(&distinct),
            sections,
            body: context.budget.zeroed(0)?,
            _index: index,
        };
        Ok((this, start + TAIL))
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
        Lookup { cohorts: cohorts.index(), orders: OrderIndex(orders), sections, body }
    }

    /// A group's slot and distance, where `homes` has the goal cell of the tile in each cell.
    /// `None` if the group cannot reach its goal.
    pub fn measure(&self, group: usize, homes: &[u8]) -> Option<(Slot<Lane>, u32)> {
        let (goal, lookup) = (self.groups[group], self.lookup());
        let is_in_group = |cell: &usize| (goal >> homes[*cell]) & 1 == 1;
        let occupied: u32 = (0..homes.len()).filter(is_in_group).map(|cell| 1 << cell).sum();
        let tiles = members(occupied).map(|cell| place(goal, homes[cell].into()));
        let order: u32 = tiles.enumerate().map(|(place, tile)| tile << (3 * place)).sum();
        let start = Slot { occupied: Lane(occupied), order: Lane(order) };
        let mut blank = homes.iter().position(|&home| usize::from(home) == self.shape.home)?;

        // An entry gives the distance only modulo 4, so walk downhill and count the steps.
        let locate = |slot, blank| lookup.locate(lookup.section(group), slot, Lane(blank as u32));
        let parity = (self.cohorts.side(occupied) ^ self.cohorts.side(goal)) as u32;
        let mut slot = start.at_distance(2 * lookup.is_low(locate(start, blank)).0 + parity);
        let solved = Slot { occupied: Lane(goal), order: Lane(sorted(goal.count_ones() as usize)) };
        let (end, mut distance) = (locate(solved, self.shape.home), 0);
        while slot.occupied.0 != goal || locate(slot, blank) != end {
            (slot, blank) = self.downhill(&lookup, group, slot, blank)?;
            distance += 1;
        }
        Some((start.at_distance(distance), distance))
    }

    fn downhill(
        &self,
        lookup: &Lookup<'_>,
        group: usize,
        slot: Slot<Lane>,
        blank: usize,
    ) -> Option<(Slot<Lane>, usize)> {
        let (mut edge, mut free) = (1 << blank, self.shape.all() & !slot.occupied.0);
        while edge != 0 {
            for to in members(edge) {
                for from in members(self.shape.touching[to] & slot.occupied.0) {
                    let next = slot.slid(Lane(from as u32), Lane(to as u32));
                    if lookup
                        .is_low(lookup.locate(lookup.section(group), next, Lane(from as u32)))
                        .0
                        == 0
                    {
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
