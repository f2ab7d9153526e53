//! Which additive tables a board gets, and what they cost.

use std::sync::Arc;
use std::time::Duration;

use super::cohorts::{Cohorts, Size};
use super::fill::WORD_BYTES;
use super::lookup::MOST_GROUPS;
use super::order::{LARGEST_GROUP, words};
use super::tables::MOST_BYTES;
use super::{Forecast, Shape, TableSpec, Tables, TierSpec, partition};
use crate::options::Context;
use crate::resources::{Deadline, Halt, Held};
use crate::runtime::CpuLevel;
use crate::table::Key;

/// The groups of the first tier.
const SMALLEST_GROUP: usize = 4;
/// A board too large for the largest groups gets further partitions into groups of this size. Larger
/// groups beat those only if they are fewer.
const REPEATED_GROUP: usize = 6;
pub(crate) const MOST_PARTITIONS: usize = 4;
/// The most sets of cells that one group may occupy.
const MOST_SETS: usize = 6_000_000;
const WORTH_SAVING: Duration = Duration::from_millis(100);

/// One partition of a board's tiles.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Split {
    pub shape: Shape,
    /// The most tiles in a group, unless they are all alike.
    pub largest: usize,
    /// 0 for the most compact partition, of which the others are variants.
    pub number: usize,
}

impl Split {
    /// Ever stronger sets of tables. An odd size adds too little to be worth a stop on the way up.
    pub fn specs(shape: &Shape) -> Vec<TierSpec<Self>> {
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
            let is_stopgap = largest % 2 == 1 && shape.alike.is_empty();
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
    pub(super) fn groups(&self) -> Vec<u32> {
        match self.shape.alike.is_empty() {
            true => partition::distinct(&self.shape, self.largest, self.number),
            false => partition::by_kinds(&self.shape, self.largest),
        }
    }

    /// The size of each of [`Split::groups`], which may take far longer to find.
    pub(super) fn sizes(&self) -> Vec<Size> {
        if self.shape.alike.is_empty() {
            let sizes = partition::sizes(self.shape.cells(), self.largest);
            return sizes.map(|tiles| Size { tiles, ordered: tiles }).collect();
        }
        self.groups().iter().map(|&group| self.size_of(group)).collect()
    }

    pub(super) fn size_of(&self, group: u32) -> Size {
        let tiles = group.count_ones() as usize;
        Size { tiles, ordered: if self.shape.alike.contains(&group) { 1 } else { tiles } }
    }

    pub(super) fn distinct_sizes(&self) -> Vec<Size> {
        let mut sizes = self.sizes();
        sizes.sort_unstable_by(|a, b| b.cmp(a));
        sizes.dedup();
        sizes
    }
}

impl TableSpec for Split {
    type Table = Tables;

    fn of(tables: &Tables) -> &Self {
        &tables.split
    }

    fn key(&self) -> Key {
        let Shape { touching, home, alike } = &self.shape;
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
        for &Size { tiles, ordered } in &sizes {
            let sets = Some(num_integer::binomial(cells, tiles)).filter(|&sets| sets <= MOST_SETS);
            let sets = sets? as f64;
            // Denser groups cut the free cells into more regions.
            let regions = 1.0 + 7.0 * (tiles as f64 / cells as f64).powi(2);
            let cohorts = sets * regions.min((cells - tiles) as f64);
            let words = cohorts * words(ordered) as f64;
            build += if ordered == 1 { 400.0 } else { 900.0 } * cohorts + 45.0 * words;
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
        tables.body()
    }

    fn restore(
        &self,
        body: Held<u8>,
        kin: &[Arc<Tables>],
        context: &Context,
        _deadline: Deadline<'_>,
    ) -> Result<Option<Tables>, Halt> {
        Tables::restore(self, body, kin, context)
    }
}
