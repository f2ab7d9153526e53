//! One table: building it, and reading it.
//!
//! The stored body (`linked1`) has the half for even walks and then the half for odd ones. Each has
//! a bit for every order, in whole words of 64 bits, for every cohort.

use std::sync::Arc;
use std::time::Duration;

use super::fill::fill;
use super::links::Links;
use super::network::slide;
use super::pattern::arrangements;
use super::{Cells, TilePattern};
use crate::heuristic::sliding::{Forecast, TableSpec};
use crate::options::Context;
use crate::resources::{Deadline, Halt, Held};
use crate::runtime::{CpuLevel, prefetch};
use crate::table::Key;

/// A link must have room for a cohort's number and a shuffle's.
const MOST_COHORTS: f64 = (1 << 23) as f64;
const MOST_BYTES: f64 = 4e8;

#[derive(Debug)]
pub(crate) struct NonAdditiveTable {
    pub(super) pattern: TilePattern,
    links: Arc<Links>,
    pub(super) body: Held<u8>,
}

/// A state as one table sees it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct TableKey {
    cohort: u32,
    order: u16,
    /// The fewest exits to the goal, of walks whose length has the same parity as this.
    pub distance: u16,
}

/// A table, borrowed for a hot loop.
#[derive(Clone, Copy, Debug)]
pub(crate) struct NonAdditiveReader<'a> {
    links: &'a [u32],
    degree: usize,
    cohort_bits: u32,
    shuffles: &'a [u16],
    orders: usize,
    words: usize,
    body: &'a [[u8; 8]],
}

impl NonAdditiveReader<'_> {
    /// Takes an exit, on the guess that it leads nearer. [`NonAdditiveReader::settle`] must follow.
    #[inline(always)]
    pub fn follow(&self, mark: TableKey, exit: usize) -> TableKey {
        let link = self.links[mark.cohort as usize * self.degree + exit];
        let shuffle = (link >> self.cohort_bits) as usize;
        let next = TableKey {
            cohort: link & ((1 << self.cohort_bits) - 1),
            order: self.shuffles[shuffle * self.orders + usize::from(mark.order)],
            distance: mark.distance.wrapping_sub(1),
        };
        prefetch(self.body, self.word(next));
        next
    }

    /// Corrects a distance that is right or 2 too low.
    #[inline(always)]
    pub fn settle(&self, mark: TableKey) -> TableKey {
        let bit = (u64::from_ne_bytes(self.body[self.word(mark)]) >> (mark.order % 64)) as u16;
        TableKey { distance: mark.distance.wrapping_add((bit << 1 ^ mark.distance) & 2), ..mark }
    }

    /// Prepares for [`NonAdditiveReader::follow`].
    #[inline(always)]
    pub fn prefetch_exits(&self, mark: TableKey) {
        prefetch(self.links, mark.cohort as usize * self.degree);
    }

    #[inline(always)]
    fn word(&self, mark: TableKey) -> usize {
        usize::from(mark.distance % 2) * (self.body.len() / 2)
            + mark.cohort as usize * self.words
            + usize::from(mark.order / 64)
    }
}

impl NonAdditiveTable {
    pub fn build(
        pattern: &TilePattern,
        kin: &[Arc<Self>],
        cpu: CpuLevel,
        context: &Context,
        deadline: Deadline<'_>,
    ) -> Result<Self, Halt> {
        let (links, length) = Self::lay_out(pattern, kin, context, deadline)?;
        let mut body = context.budget.zeroed::<u8>(length)?;
        fill(pattern, &links, body.as_chunks_mut().0, cpu, context, deadline)?;
        Ok(Self { pattern: pattern.clone(), links, body })
    }

    /// The links, and the length that the body must have.
    fn lay_out(
        pattern: &TilePattern,
        kin: &[Arc<Self>],
        context: &Context,
        deadline: Deadline<'_>,
    ) -> Result<(Arc<Links>, usize), Halt> {
        let TilePattern { network, counts, .. } = pattern;
        let is_twin = |other: &TilePattern| other.network == *network && other.counts == *counts;
        let links = match kin.iter().find(|other| is_twin(&other.pattern)) {
            Some(other) => other.links.clone(),
            None => Arc::new(Links::new(network, counts, context, deadline)?),
        };
        let length = 2 * network.sites.len() * links.sets * links.words() * size_of::<u64>();
        Ok((links, length))
    }

    pub fn reader(&self) -> NonAdditiveReader<'_> {
        let links = &*self.links;
        NonAdditiveReader {
            links: &links.links,
            degree: links.degree,
            cohort_bits: links.cohort_bits,
            shuffles: &links.shuffles,
            orders: links.orders.len(),
            words: links.words(),
            body: self.body.as_chunks().0,
        }
    }

    /// The mark of a state whose blank is in the cell `blank` of `site`, for walks of this parity.
    /// `None` if no such walk reaches the goal.
    pub(super) fn measure(
        &self,
        mut cells: Cells,
        mut site: usize,
        blank: u8,
        parity: u16,
    ) -> Option<TableKey> {
        let (network, reader) = (&*self.pattern.network, self.reader());
        slide(&mut cells, &network.path(site, blank, network.anchor(site)));
        let (cohort, order) = self.links.locate(network, site, &cells);
        let start = TableKey { cohort: cohort as u32, order: order as u16, distance: parity };

        // An entry gives the distance only modulo 4, so walk downhill and count the steps.
        let (mut mark, mut distance) = (reader.settle(start), 0);
        while mark.distance % 4 != 0 || !self.pattern.is_met(site, &cells) {
            let exits = network.exits[site].iter().enumerate();
            let mut steps = exits.map(|(index, exit)| (exit, reader.follow(mark, index)));
            let (exit, next) = steps.find(|&(_, next)| reader.settle(next) == next)?;
            slide(&mut cells, &exit.path);
            (site, mark, distance) = (exit.site, next, distance + 1);
        }
        Some(TableKey { distance, ..start })
    }
}

impl TableSpec for TilePattern {
    type Table = NonAdditiveTable;

    fn of(table: &NonAdditiveTable) -> &Self {
        &table.pattern
    }

    fn key(&self) -> Key {
        let content = [&self.network.bytes()[..], &self.wants, &self.counts].concat();
        Key { kind: "linked1", content }
    }

    fn description(&self) -> String {
        let (cells, tiles) = (self.network.cells, self.counts.iter().sum::<u8>());
        let by_lines = self.network.sites.iter().any(|site| site.len() > 1);
        let moves = if by_lines { "lines" } else { "single tiles" };
        format!("a sliding board of {cells} cells, moved by {moves}, with {tiles} tiles seen")
    }

    fn forecast(&self) -> Option<Forecast> {
        let (sets, orders) = arrangements(self.network.cells, &self.counts);
        let cohorts = sets * self.network.sites.len() as f64;
        let (links, states) = (cohorts * self.network.degree() as f64, cohorts * orders);
        let bytes = 2.0 * 8.0 * cohorts * (orders / 64.0).ceil();
        let load = 30e3 + 50.0 * links + 2500.0 * orders + bytes / 2.0;
        let load_bytes = bytes + 4.0 * links + 1000.0 * orders;
        (cohorts <= MOST_COHORTS && bytes <= MOST_BYTES).then(|| Forecast {
            build_time: Duration::from_nanos((load + 300.0 * links + 9.0 * states) as u64),
            load_time: Duration::from_nanos(load as u64),
            build_bytes: (load_bytes + 2.0 * bytes + 8.0 * cohorts) as u64,
            load_bytes: load_bytes as u64,
        })
    }

    fn build(
        &self,
        kin: &[Arc<NonAdditiveTable>],
        context: &Context,
        deadline: Deadline<'_>,
    ) -> Result<NonAdditiveTable, Halt> {
        NonAdditiveTable::build(self, kin, CpuLevel::best(), context, deadline)
    }

    fn body(table: &NonAdditiveTable) -> &[u8] {
        &table.body
    }

    fn restore(
        &self,
        body: Held<u8>,
        kin: &[Arc<NonAdditiveTable>],
        context: &Context,
        deadline: Deadline<'_>,
    ) -> Result<Option<NonAdditiveTable>, Halt> {
        let (links, length) = NonAdditiveTable::lay_out(self, kin, context, deadline)?;
        Ok((body.len() == length).then(|| NonAdditiveTable { pattern: self.clone(), links, body }))
    }
}
