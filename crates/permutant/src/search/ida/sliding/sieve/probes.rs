//! Asking for the entries of a whole batch before any is read.

use super::nodes::{BLANK, CURSOR, LAST_BLANK, LEFT, MARKS, Nodes};
use super::{BATCH, BATCH_HEIGHT};
use crate::heuristic::sliding::{BorrowedTables, CellMap, EntryAddress, Lead};
use crate::runtime::Lanes;
use crate::search::ida::weighted::{SLOPE_BITS, Weighting};

/// The entries that a batch waits for.
pub(super) struct Probes {
    bytes: [u32; BATCH_HEIGHT],
    tests: [u32; BATCH_HEIGHT],
    /// The rest of each [`Lead`], if they wait for their cohorts first.
    leads: [[u32; BATCH_HEIGHT]; 3],
}

/// With this many groups a board is so large that its cohorts and its automaton are not in the
/// nearest caches, and are worth prefetching too.
pub(super) const MANY_GROUPS: usize = 4;

impl Probes {
    pub const EMPTY: Self =
        Self { bytes: [0; BATCH_HEIGHT], tests: [0; BATCH_HEIGHT], leads: [[0; BATCH_HEIGHT]; 3] };

    /// Makes the last slide of `nodes` in one view, and asks for the entries.
    #[inline(always)]
    pub fn send<L: Lanes, const G: usize>(
        &mut self,
        nodes: &mut Nodes<'_, BATCH_HEIGHT>,
        at: usize,
        (index, view): (usize, &CellMap),
        lookup: &BorrowedTables<'_>,
    ) {
        let (marks, mut slots) = (nodes.get::<L>(MARKS, at), nodes.slots::<L, G>(index, at));
        let (from, to) = ((marks >> BLANK & 31).pick(view), (marks >> LAST_BLANK).pick(view));
        let lead = lookup.begin_slide(&mut slots, from, to);
        nodes.set_slots(index, at, slots);
        lead.first.test.store(&mut self.tests[at % BATCH..]);
        if G < MANY_GROUPS {
            return self.ask(at, lead, lookup);
        }
        let [rows, blanks, strides] = &mut self.leads;
        lead.first.byte.store(&mut self.bytes[at % BATCH..]);
        lead.row.store(&mut rows[at % BATCH..]);
        lead.blank.store(&mut blanks[at % BATCH..]);
        lead.bytes_per_cohort.store(&mut strides[at % BATCH..]);
        for &row in &rows[at % BATCH..][..L::COUNT] {
            lookup.prefetch_row(row);
        }
    }

    /// Follows [`Probes::send`] for all `count` nodes.
    #[inline(always)]
    pub fn relay<L: Lanes, const G: usize>(&mut self, count: usize, lookup: &BorrowedTables<'_>) {
        if G < MANY_GROUPS {
            return;
        }
        for at in (0..count).step_by(L::COUNT) {
            let [rows, blanks, strides] = &self.leads;
            let lead = Lead {
                first: EntryAddress { byte: L::load(&self.bytes[at % BATCH..]), test: L::splat(0) },
                row: L::load(&rows[at % BATCH..]),
                blank: L::load(&blanks[at % BATCH..]),
                bytes_per_cohort: L::load(&strides[at % BATCH..]),
            };
            self.ask(at, lead, lookup);
        }
    }

    #[inline(always)]
    fn ask<L: Lanes>(&mut self, at: usize, lead: Lead<L>, lookup: &BorrowedTables<'_>) {
        lookup.locate(lead).byte.store(&mut self.bytes[at % BATCH..]);
        for &byte in &self.bytes[at % BATCH..][..L::COUNT] {
            lookup.prefetch(byte);
        }
    }

    /// Brings one view of `nodes` up to date, and gives the set of lanes that it does not prune.
    #[inline(always)]
    pub fn receive<L: Lanes, const G: usize>(
        &self,
        nodes: &mut Nodes<'_, BATCH_HEIGHT>,
        at: usize,
        (index, view): (usize, &CellMap),
        lookup: &BorrowedTables<'_>,
        Weighting { slope, margin }: Weighting,
    ) -> u32 {
        let probe = EntryAddress {
            byte: L::load(&self.bytes[at % BATCH..]),
            test: L::load(&self.tests[at % BATCH..]),
        };
        let (marks, mut slots) = (nodes.get::<L>(MARKS, at), nodes.slots::<L, G>(index, at));
        let rose = lookup.finish_slide(&mut slots, (marks >> LAST_BLANK).pick(view), probe);
        let shift = 8 * index as u32;
        nodes.set_slots(index, at, slots);
        nodes.set(MARKS, at, marks - (rose << shift));
        let mut spare = (marks >> shift & 0xff) - rose;
        if slope > 0 {
            let needed = ((nodes.get::<L>(CURSOR, at) >> LEFT) * slope) >> SLOPE_BITS;
            // A slide that raises the sum takes two of the slack. Too little sets the top bit.
            spare = spare | (spare + spare + margin - needed);
        }
        !spare.top_bits()
    }
}
