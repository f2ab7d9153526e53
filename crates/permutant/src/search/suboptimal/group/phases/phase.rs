//! One phase: the words of a given cost that take a state into the next subgroup.

use super::coordinate::MoveTable;
use super::draft::Arrays;
use super::layout::{MOST_COORDINATES, PhaseLayout};
use super::pruning::{self, UNSEEN};
use super::subgroups::{StepSet, StepSpace, set_of};
use crate::perm::members;
use crate::resources::{Quota, Stop};
use crate::runtime::prefetch;

pub(super) type Values = [u32; MOST_COORDINATES];

struct PruningTable<'a> {
    coordinates: [usize; 2],
    /// What each one's value is multiplied by.
    strides: [usize; 2],
    entries: &'a [u8],
}

/// A step, as one phase sees it. Its sets have a bit for each of the phase's steps.
pub(super) struct Stride {
    pub step: u8,
    cost: u8,
    /// The strides that may follow it; and those that must also have been allowed before it.
    followers: StepSet,
    commuting: StepSet,
    /// Whether it is in the next subgroup, so that no word need end with it.
    pub is_idle: bool,
}

pub(super) struct Phase<'a> {
    pub layout: &'a PhaseLayout,
    pub strides: Vec<Stride>,
    moves: Vec<MoveTable<'a>>,
    tables: Vec<PruningTable<'a>>,
}

impl<'a> Phase<'a> {
    pub fn new(space: &StepSpace, layout: &'a PhaseLayout, arrays: &'a Arrays) -> Self {
        let ([set, next], count) = (layout.sets, layout.coordinates.len());
        let moves = Vec::from_iter((0..count).map(|at| MoveTable::of(arrays.get(at))));
        let table = |(at, &[one, other]): (usize, &[usize; 2])| PruningTable {
            coordinates: [one, other],
            strides: if one == other { [1, 0] } else { [moves[other].values(), 1] },
            entries: pruning::entries(arrays.get(count + at)),
        };
        let stride = |step: usize| {
            let commutes = |other: usize| space.commuting[step] >> other & 1 == 1;
            // Steps that commute are made in one order only.
            let follows =
                |other: usize| space.steps[other].root > space.steps[step].root || !commutes(other);
            Stride {
                step: step as u8,
                cost: space.steps[step].cost,
                followers: set_of(members(set).map(follows)),
                commuting: set_of(members(set).map(commutes)),
                is_idle: next >> step & 1 == 1,
            }
        };
        let tables = layout.tables.iter().enumerate().map(table).collect();
        Self { layout, strides: members(set).map(stride).collect(), moves, tables }
    }

    /// Where the pieces of all its coordinates are.
    pub fn places(&self, positions: &[u8]) -> Vec<u8> {
        self.layout.coordinates.iter().flat_map(|own| own.places(positions)).collect()
    }

    /// The values of those `places`, and what they cost at the least; `None` if they cannot be solved.
    pub fn values(&self, mut places: &mut [u8]) -> Option<(Values, u8)> {
        let mut values = Values::default();
        for (at, coordinate) in self.layout.coordinates.iter().enumerate() {
            let own = places.split_off_mut(..coordinate.pieces.len())?;
            values[at] = self.moves[at].value(coordinate.key(own))?;
        }
        let entry = |PruningTable { coordinates, strides, entries }: &PruningTable<'_>| {
            entries[(0..2).map(|at| values[coordinates[at]] as usize * strides[at]).sum::<usize>()]
        };
        let bound = self.tables.iter().map(entry).max()?;
        (bound != UNSEEN).then_some((values, bound))
    }
}

/// A depth-first search. `visit` gets each word as its strides, and `is_enough` ends it.
pub(super) struct PhaseDfs<'a, 'e, V> {
    pub phase: &'a Phase<'a>,
    pub quota: &'a mut Quota<'e>,
    pub path: Vec<u8>,
    pub visit: V,
    pub is_enough: &'a dyn Fn() -> bool,
    pub nodes: usize,
}

impl<'e, V: FnMut(&[u8], &mut Quota<'e>) -> Result<(), Stop>> PhaseDfs<'_, 'e, V> {
    /// Tries the words that cost exactly `left`, and start with one of `allowed`. The bound of
    /// `values` must be no more. It is [`Stop::Spent`] once it has done enough.
    pub fn run(&mut self, values: &Values, left: u8, allowed: StepSet) -> Result<(), Stop> {
        let Phase { strides, moves, tables, layout } = self.phase;
        self.nodes += 1;
        if self.nodes.is_multiple_of(256) {
            self.quota.spend(256 * 4 * strides.len())?;
            (!(self.is_enough)()).then_some(()).ok_or(Stop::Spent)?;
        }
        if left == 0 {
            return if self.ends_idly() { Ok(()) } else { (self.visit)(&self.path, self.quota) };
        }
        let mut rows: [&[u32]; MOST_COORDINATES] = Default::default();
        for (row, (own, &value)) in rows.iter_mut().zip(moves.iter().zip(values)) {
            *row = &own.rows[value as usize * strides.len()..][..strides.len()];
        }
        // Each table is read for all the children that are left, so that the reads overlap.
        let (mut open, mut count) = ([0u8; StepSet::BITS as usize], 0);
        for at in members(allowed) {
            open[count] = at as u8;
            count += usize::from(strides[at].cost + u8::from(strides[at].is_idle) <= left);
        }
        let (mut bounds, mut entries) = ([0; StepSet::BITS as usize], [0; StepSet::BITS as usize]);
        for table in tables {
            let ([one, other], [first, second]) =
                (table.coordinates.map(|at| rows[at]), table.strides);
            // The reads have a loop of their own, as the stores below would hold them up.
            for (entry, &at) in entries.iter_mut().zip(&open[..count]) {
                let at = usize::from(at);
                *entry = table.entries[one[at] as usize * first + other[at] as usize * second];
            }
            let mut kept = 0;
            for (index, &entry) in entries[..count].iter().enumerate() {
                let at = usize::from(open[index]);
                (open[kept], bounds[at]) = (at as u8, bounds[at] | entry);
                kept += usize::from(entry <= left - strides[at].cost);
            }
            count = kept;
        }
        for &at in &open[..count] {
            for (own, row) in moves.iter().zip(&rows) {
                prefetch(own.rows, row[usize::from(at)] as usize * strides.len());
            }
        }
        for at in open[..count].iter().map(|&at| usize::from(at)) {
            let Stride { cost, followers, commuting, .. } = strides[at];
            // To leave the subgroup and come back so soon repeats shorter words.
            if (1..4).contains(&(left - cost)) && bounds[at] == 0 && !layout.needs_check {
                continue;
            }
            let mut next = Values::default();
            next.iter_mut().zip(&rows[..moves.len()]).for_each(|(value, row)| *value = row[at]);
            self.path.push(at as u8);
            let result = self.run(&next, left - cost, followers & (allowed | !commuting));
            self.path.pop();
            result?;
        }
        Ok(())
    }

    /// Whether a step of the next subgroup could be made last, which leaves a shorter word that ends the phase.
    fn ends_idly(&self) -> bool {
        let mut commuting = StepSet::MAX;
        self.path.iter().rev().any(|&at| {
            let stride = &self.phase.strides[usize::from(at)];
            let could_be_last = commuting >> at & 1 == 1;
            commuting &= stride.commuting;
            could_be_last && stride.is_idle
        })
    }
}
