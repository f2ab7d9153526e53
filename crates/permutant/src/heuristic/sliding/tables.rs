//! Sets of additive tables that cover every tile once: which a board gets, what they cost, and building,
//! storing and reading them.
//!
//! The stored body (`slide2`) is the goal cells of each group, as eight 32-bit sets, and then each
//! group's table: a bit for every order, in words of three bytes, for every cohort. Three
//! bytes of padding end it.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use super::cohorts::{Cohorts, GroupSize};
use super::fill::{Filler, GroupGoal, WORD_BYTES};
use super::lookup::{MOST_GROUPS, Section};
use super::order::{LARGEST_GROUP, OrderIndex, alike_orders, words};
use super::{
    BoardShape, BorrowedTables, Forecast, Slot, TableSpec, TierSpec, UnrankedTables, partition,
    place,
};
use crate::options::Context;
use crate::perm::{ColdSort, members};
use crate::resources::{Deadline, Halt, Held, Reservation};
use crate::runtime::{CpuLevel, Lane};
use crate::table::Key;

const HEAD: usize = 4 * MOST_GROUPS;
/// A gather reads three bytes past the last entry.
const TAIL: usize = 3;
/// An entry's address must fit a lane.
const MOST_BYTES: usize = i32::MAX as usize;
/// The groups of the first tier.
const SMALLEST_GROUP: usize = 4;
/// A board too large for the largest groups gets further partitions into groups of this size. Larger
/// groups beat those only if they are fewer.
const REPEATED_GROUP: usize = 6;
pub(crate) const MOST_PARTITIONS: usize = 4;
/// The most sets of cells that one group may occupy.
const MOST_SETS: usize = 6_000_000;
/// A fill of more words misses the caches of the processor.
const CACHED_WORDS: f64 = 2e6;
const WORTH_SAVING: Duration = Duration::from_millis(100);

/// One partition of a board's tiles.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Split {
    pub shape: BoardShape,
    /// The most tiles in a group, unless they are all alike.
    pub largest: usize,
    /// 0 for the most compact partition, of which the others are variants.
    pub number: usize,
}

impl Split {
    /// Ever stronger sets of tables. The second size adds too little to be worth a stop on the way up.
    pub fn specs(shape: &BoardShape) -> Vec<TierSpec<Self>> {
        let split = |largest, number| Self { shape: shape.clone(), largest, number };
        let top = LARGEST_GROUP.min(shape.cells() - 1);
        let repeats = shape.alike.is_empty() && split(top, 0).forecast().is_none();
        let mut specs: Vec<TierSpec<Self>> = Vec::new();
        for largest in SMALLEST_GROUP.min(top)..=top {
            let first = split(largest, 0);
            let Some(forecast) = first.forecast() else { continue };
            let adds_nothing = |spec: &TierSpec<Self>| {
                let (old, new) = (spec.recipes[0].sizes(), first.sizes());
                old == new || (spec.recipes.len() > 1 && old.len() == new.len())
            };
            if specs.last().is_some_and(adds_nothing) {
                continue;
            }
            let is_stopgap = largest == SMALLEST_GROUP + 1 && shape.alike.is_empty();
            let is_saved =
                largest > SMALLEST_GROUP || largest == top || forecast.build_time > WORTH_SAVING;
            specs.push(TierSpec { recipes: vec![first], is_stopgap, is_saved });
            if repeats && largest == REPEATED_GROUP {
                let recipes = (0..MOST_PARTITIONS).map(|number| split(largest, number)).collect();
                specs.push(TierSpec { recipes, is_stopgap, is_saved });
            }
        }
        specs
    }

    /// The goal cells of each group.
    fn groups(&self) -> Vec<u32> {
        match self.shape.alike.is_empty() {
            true => partition::distinct(&self.shape, self.largest, self.number),
            false => partition::by_kinds(&self.shape, self.largest),
        }
    }

    /// The size of each of [`Split::groups`], which may take far longer to find.
    fn sizes(&self) -> Vec<GroupSize> {
        if self.shape.alike.is_empty() {
            let sizes = partition::sizes(self.shape.cells(), self.largest);
            return sizes.map(|tiles| GroupSize { tiles, ordered: tiles }).collect();
        }
        self.groups().iter().map(|&group| self.size_of(group)).collect()
    }

    fn size_of(&self, group: u32) -> GroupSize {
        let tiles = group.count_ones() as usize;
        GroupSize { tiles, ordered: if self.shape.alike.contains(&group) { 1 } else { tiles } }
    }

    fn distinct_sizes(&self) -> Vec<GroupSize> {
        let mut sizes = self.sizes();
        sizes.cold_sort_by(|a, b| b.cmp(a));
        sizes.dedup();
        sizes
    }
}

#[derive(Debug)]
pub(crate) struct Tables {
    split: Split,
    /// The goal cells of each group.
    pub groups: Vec<u32>,
    index: Arc<TableIndex>,
    sections: [Section<u32>; MOST_GROUPS],
    body: Held<u8>,
    /// The first of several partitions holds those of all.
    pub unranked: OnceLock<UnrankedTables>,
}

/// Partitions into groups of the same sizes share one, which then stays in the processor's cache.
#[derive(Debug)]
struct TableIndex {
    cohorts: Cohorts,
    orders: Vec<u8>,
    _memory: Reservation,
}

impl Tables {
    pub fn build(
        split: &Split,
        kin: &[Arc<Self>],
        cpu: CpuLevel,
        context: &Context,
        deadline: Deadline<'_>,
    ) -> Result<Self, Halt> {
        let (mut this, length) = Self::lay_out(split, kin, context)?;
        this.groups = split.groups();
        let (shape, TableIndex { cohorts, orders, .. }) = (&split.shape, &*this.index);
        let mut body = context.budget.zeroed::<u8>(length)?;
        body[..4 * this.groups.len()].copy_from_slice(bytemuck::cast_slice(&this.groups));
        for (number, family) in cohorts.families.iter().enumerate() {
            let mut filler = None;
            let bit = |order| OrderIndex(orders).of(Lane(number as u32), Lane(order)).0 as usize;
            let sections = this.groups.iter().zip(&this.sections);
            for (&group, section) in
                sections.filter(|(_, section)| section.family as usize == number)
            {
                let table = &mut body[section.start as usize..]
                    [..family.total * section.bytes_per_cohort as usize];
                let twins = kin.iter().filter(|other| Arc::ptr_eq(&other.index, &this.index));
                if let Some(known) = twins.filter_map(|other| other.table_of(group)).next() {
                    table.copy_from_slice(&known[..table.len()]);
                    continue;
                }
                let filler = match &mut filler {
                    Some(filler) => filler,
                    none => none.insert(Filler::new(shape, cohorts, number, context, deadline)?),
                };
                let bits: Vec<_> = alike_orders(&this.kinds(group)).into_iter().map(bit).collect();
                let goal = GroupGoal { occupied: group, blank: shape.home, bits };
                filler.fill(&goal, table, cpu, context, deadline)?;
            }
        }
        Ok(Self { body, ..this })
    }

    /// Everything but the groups and the body, and the length that the body must have.
    fn lay_out(split: &Split, kin: &[Arc<Self>], context: &Context) -> Result<(Self, usize), Halt> {
        let (shape, distinct) = (&split.shape, split.distinct_sizes());
        let is_twin = |other: &Split| other.shape == *shape && other.distinct_sizes() == distinct;
        let index = match kin.iter().find(|other| is_twin(&other.split)) {
            Some(other) => other.index.clone(),
            None => Arc::new(TableIndex {
                _memory: context.budget.reserve(Cohorts::footprint(shape.cells(), &distinct))?,
                cohorts: Cohorts::new(shape, &distinct),
                orders: OrderIndex::entries(&Vec::from_iter(distinct.iter().map(|s| s.ordered))),
            }),
        };
        let (mut sections, mut start) = ([Section::default(); MOST_GROUPS], HEAD);
        for (section, size) in sections.iter_mut().zip(split.sizes()) {
            let family = distinct.partition_point(|&other| other > size);
            let bytes = words(size.ordered) * WORD_BYTES;
            *section = Section {
                family: family as u32,
                start: start as u32,
                bytes_per_cohort: bytes as u32,
            };
            start =
                index.cohorts.families[family].total.saturating_mul(bytes).saturating_add(start);
            if start > MOST_BYTES - TAIL {
                return Err(Halt::Memory);
            }
        }
        let (body, (groups, unranked)) = (context.budget.zeroed(0)?, Default::default());
        Ok((Self { split: split.clone(), groups, index, sections, body, unranked }, start + TAIL))
    }

    pub(super) fn shape(&self) -> &BoardShape {
        &self.split.shape
    }

    /// The body from the start of this group's table, if it has one.
    fn table_of(&self, group: u32) -> Option<&[u8]> {
        let index = self.groups.iter().position(|&own| own == group)?;
        Some(&self.body[self.sections[index].start as usize..])
    }

    /// The kind of each of a group's tiles whose order is followed.
    fn kinds(&self, group: u32) -> Vec<u32> {
        let kinds = members(group).map(|cell| self.split.shape.kind(cell));
        kinds.take(self.split.size_of(group).ordered).collect()
    }

    pub fn lookup(&self) -> BorrowedTables<'_> {
        let (Self { sections, body, .. }, TableIndex { cohorts, orders, .. }) =
            (self, &*self.index);
        BorrowedTables { cohorts: cohorts.index(), orders: OrderIndex(orders), sections, body }
    }

    /// A group's slot and distance, where `homes` has the goal cell of the tile in each cell.
    /// `None` if the group cannot reach its goal.
    pub fn measure(&self, group: usize, homes: &[u8]) -> Option<(Slot<Lane>, u32)> {
        let (goal, lookup) = (self.groups[group], self.lookup());
        let is_in_group = |cell: &usize| (goal >> homes[*cell]) & 1 == 1;
        let occupied: u32 = (0..homes.len()).filter(is_in_group).map(|cell| 1 << cell).sum();
        let (kinds, home) = (self.kinds(goal), self.split.shape.home);
        let tiles = members(occupied).map(|cell| place(goal, homes[cell].into()));
        let order: u32 = match kinds.len() {
            1 => 0,
            _ => tiles.enumerate().map(|(place, tile)| tile << (3 * place)).sum(),
        };
        let start = Slot { occupied: Lane(occupied), order: Lane(order) };
        let mut blank = homes.iter().position(|&its| usize::from(its) == home)?;

        // An entry gives the distance only modulo 4, so walk downhill and count the steps.
        let parity = (self.index.cohorts.side(occupied) ^ self.index.cohorts.side(goal)) as u32;
        let mut slot =
            start.at_distance(2 * u32::from(is_low(&lookup, group, start, blank)) + parity);
        let cohort =
            |blank| lookup.cohorts.of_one(self.sections[group].family as usize, goal, blank);
        let is_solved = |Slot { occupied, order }: Slot<Lane>, blank| {
            let kind_at = |place: usize| kinds[(order.0 as usize >> (3 * place)) & 7];
            occupied.0 == goal
                && cohort(blank) == cohort(home)
                && (0..kinds.len()).all(|place| kind_at(place) == kinds[place])
        };
        let mut distance = 0;
        while !is_solved(slot, blank) {
            (slot, blank) = self.downhill(&lookup, group, slot, blank)?;
            distance += 1;
        }
        Some((start.at_distance(distance), distance))
    }

    fn downhill(
        &self,
        lookup: &BorrowedTables<'_>,
        group: usize,
        slot: Slot<Lane>,
        blank: usize,
    ) -> Option<(Slot<Lane>, usize)> {
        let shape = &self.split.shape;
        for to in shape.rings(1 << blank, shape.all() & !slot.occupied.0).flat_map(members) {
            for from in members(shape.touching[to] & slot.occupied.0) {
                let next = slot.slid(Lane(from as u32), Lane(to as u32));
                if !is_low(lookup, group, next, from) {
                    return Some((next, from));
                }
            }
        }
        None
    }
}

/// Whether the distance in the slot is 2 too low.
fn is_low(lookup: &BorrowedTables<'_>, group: usize, slot: Slot<Lane>, blank: usize) -> bool {
    let lead = lookup.lead(lookup.section(group), slot, Lane(blank as u32));
    lookup.is_low(lookup.locate(lead)).0 == 1
}

impl TableSpec for Split {
    type Table = Tables;

    fn of(tables: &Tables) -> &Self {
        &tables.split
    }

    fn key(&self) -> Key {
        let BoardShape { touching, home, alike } = &self.shape;
        let sets = touching.iter().chain(alike).flat_map(|set| set.to_le_bytes());
        let head = [touching.len(), *home, self.largest, self.number].map(|number| number as u8);
        Key { kind: "slide2", content: head.into_iter().chain(sets).collect() }
    }

    fn description(&self) -> String {
        let sizes: Vec<String> = self.sizes().iter().map(|size| size.tiles.to_string()).collect();
        let (cells, sizes) = (self.shape.cells(), sizes.join("-"));
        let note = match self.number {
            _ if !self.shape.alike.is_empty() => ", some of them alike".into(),
            0 => String::new(),
            number => format!(" (partition {})", number + 1),
        };
        format!("a sliding board of {cells} cells, its tiles split {sizes}{note}")
    }

    fn forecast(&self) -> Option<Forecast> {
        let (cells, sizes) = (self.shape.cells(), self.sizes());
        let (mut build, mut load, mut bytes, mut scratch) = (400e3, 150e3, 0.0, 0.0f64);
        for &GroupSize { tiles, ordered } in &sizes {
            let sets = Some(num_integer::binomial(cells, tiles)).filter(|&sets| sets <= MOST_SETS);
            let sets = sets? as f64;
            // Denser groups cut the free cells into more regions.
            let regions = 1.0 + 7.0 * (tiles as f64 / cells as f64).powi(2);
            let cohorts = sets * regions.min((cells - tiles) as f64);
            let words = cohorts * words(ordered) as f64;
            build += if ordered == 1 { 400.0 } else { 900.0 } * cohorts;
            build += if words < CACHED_WORDS { 31.0 } else { 55.0 } * words;
            load += 40.0 * sets + words;
            bytes += words * WORD_BYTES as f64;
            scratch = scratch.max(4.0 * (words + 2.0 * cohorts + 3.0 * sets * tiles as f64));
        }
        // A variant copies the tables that an earlier partition has.
        build *= if self.number == 0 { 1.0 } else { 0.5 };
        let load_bytes = bytes as u64 + Cohorts::footprint(cells, &self.distinct_sizes());
        (bytes < MOST_BYTES as f64 && sizes.len() <= MOST_GROUPS).then(|| Forecast {
            build_time: Duration::from_nanos(build as u64),
            load_time: Duration::from_nanos(load as u64),
            build_bytes: load_bytes + scratch as u64,
            load_bytes,
        })
    }

    fn build(
        &self,
        kin: &[Arc<Tables>],
        context: &Context,
        deadline: Deadline<'_>,
    ) -> Result<Tables, Halt> {
        Tables::build(self, kin, CpuLevel::best(), context, deadline)
    }

    fn body(tables: &Tables) -> &[u8] {
        &tables.body
    }

    fn restore(
        &self,
        body: Held<u8>,
        kin: &[Arc<Tables>],
        context: &Context,
        _deadline: Deadline<'_>,
    ) -> Result<Option<Tables>, Halt> {
        let (this, length) = Tables::lay_out(self, kin, context)?;
        let (shape, sizes) = (&self.shape, self.sizes());
        let sets = body.as_chunks().0.iter().map(|&bytes| u32::from_ne_bytes(bytes));
        let groups: Vec<u32> = sets.take(sizes.len()).collect();
        let fits = body.len() == length
            && groups.iter().map(|&group| self.size_of(group)).eq(sizes)
            && groups.iter().fold(1 << shape.home, |all, group| all | group) == shape.all();
        Ok(fits.then_some(Tables { groups, body, ..this }))
    }
}
