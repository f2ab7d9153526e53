//! One phase, as its searches see it: its steps, and the tables of its coordinates.

use std::ops::Range;

use super::coordinate::MoveTable;
use super::draft::Arrays;
use super::layout::{MOST_COORDINATES, PhaseLayout};
use super::pruning;
use super::subgroups::{StepSet, StepSpace, set_of};
use crate::perm::members;

pub(super) type Values = [u32; MOST_COORDINATES];

pub(super) struct PruningTable<'a> {
    pub coordinates: [usize; 2],
    /// What each one's value is multiplied by.
    pub strides: [usize; 2],
    pub entries: &'a [u8],
}

/// A step, as one phase sees it. Its sets have a bit for each of the phase's steps.
pub(super) struct Stride {
    pub step: u8,
    pub cost: u8,
    /// That of undoing it.
    pub cost_back: u8,
    /// The strides that may follow it; and those that must also have been allowed before it.
    pub followers: StepSet,
    pub commuting: StepSet,
    /// Whether it is in the next subgroup, so that no word need end with it.
    pub is_idle: bool,
}

pub(super) struct Phase<'a> {
    pub layout: &'a PhaseLayout,
    pub strides: Vec<Stride>,
    pub moves: Vec<MoveTable<'a>>,
    pub tables: Vec<PruningTable<'a>>,
    /// For each coordinate, its part of the [`places`](Self::places).
    spans: Vec<Range<usize>>,
    /// By radius, if it has a perimeter.
    pub filters: Vec<&'a [u32]>,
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
                cost_back: space.steps[space.steps[step].inverse].cost,
                followers: set_of(members(set).map(follows)),
                commuting: set_of(members(set).map(commutes)),
                is_idle: next >> step & 1 == 1,
            }
        };
        let tables = layout.tables.iter().enumerate().map(table).collect();
        let mut end = 0;
        let span = |length: usize| {
            end += length;
            end - length..end
        };
        let spans = layout.coordinates.iter().map(|own| own.pieces.len()).map(span).collect();
        let strides = Vec::from_iter(members(set).map(stride));
        Self { layout, strides, moves, tables, spans, filters: Vec::new() }
    }

    /// The value of one coordinate after a stride.
    #[inline(always)]
    pub fn value_after(&self, values: &Values, stride: usize, coordinate: usize) -> u32 {
        self.moves[coordinate].rows[values[coordinate] as usize * self.strides.len() + stride]
    }

    #[inline(always)]
    pub fn after(&self, values: &Values, stride: usize) -> Values {
        let mut next = Values::default();
        (0..self.moves.len()).for_each(|at| next[at] = self.value_after(values, stride, at));
        next
    }

    /// Where the pieces of all its coordinates are.
    pub fn places(&self, positions: &[u8]) -> Vec<u8> {
        self.layout.coordinates.iter().flat_map(|own| own.places(positions)).collect()
    }

    /// The values of those `places` once `advance` has moved them, and what they cost at the least. `None` if
    /// that is over `most`, which the first table mostly shows, so each coordinate waits until it is needed.
    pub fn values(
        &self,
        places: &mut [u8],
        advance: impl Fn(&mut [u8]),
        most: u32,
    ) -> Option<(Values, u8)> {
        let (mut values, mut is_known, mut bound) =
            (Values::default(), [false; MOST_COORDINATES], 0);
        for PruningTable { coordinates, strides, entries } in &self.tables {
            for &at in coordinates {
                if !std::mem::replace(&mut is_known[at], true) {
                    let own = &mut places[self.spans[at].clone()];
                    advance(own);
                    values[at] = self.moves[at].value(self.layout.coordinates[at].key(own))?;
                }
            }
            let terms = (0..2).map(|at| values[coordinates[at]] as usize * strides[at]);
            bound = bound.max(entries[terms.sum::<usize>()]);
            (bound != pruning::UNSEEN && u32::from(bound) <= most).then_some(())?;
        }
        Some((values, bound))
    }
}
