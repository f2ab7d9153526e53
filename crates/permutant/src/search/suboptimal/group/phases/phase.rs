//! One phase: the words of a given cost that take an element into the next subgroup.

use std::ops::Range;

use super::coordinates::{MOST_COORDINATES, key};
use super::subgroups::{StepSet, members};
use crate::perm::Chain;
use crate::resources::{Quota, Stop};

pub(super) type Values = [u16; MOST_COORDINATES];

#[derive(Debug)]
pub(super) struct PhaseAxis {
    pub colours: Vec<u16>,
    /// Keys with their values, in order.
    pub values: Vec<(u64, u16)>,
    pub next: Vec<u16>,
}

#[derive(Debug)]
pub(super) struct PruningTable {
    pub axes: [usize; 2],
    /// What each axis's value is multiplied by.
    pub strides: [usize; 2],
    pub bytes: Range<usize>,
}

/// A step, as one phase sees it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stride {
    pub step: usize,
    pub cost: u8,
    /// The strides that may follow it.
    pub followers: StepSet,
    /// Whether it is in the next subgroup, so that no word need end with it.
    pub is_idle: bool,
}

#[derive(Debug)]
pub(super) struct Phase {
    pub strides: Vec<Stride>,
    pub axes: Vec<PhaseAxis>,
    pub tables: Vec<PruningTable>,
    /// The next subgroup, where the axes do not show all of it.
    pub check: Option<Chain>,
}

impl Phase {
    pub fn values(&self, weights: &[u64], element: &[u16]) -> Option<Values> {
        let mut values = Values::default();
        for (value, axis) in values.iter_mut().zip(&self.axes) {
            let key = key(weights, element.iter().map(|&origin| axis.colours[usize::from(origin)]));
            *value = axis.values[axis.values.binary_search_by_key(&key, |pair| pair.0).ok()?].1;
        }
        Some(values)
    }

    /// No word for these values costs less.
    pub fn bound(&self, bytes: &[u8], values: &Values) -> u8 {
        let entry =
            |table: &PruningTable| bytes[table.bytes.start + table.index(|axis| values[axis])];
        self.tables.iter().map(entry).max().unwrap_or(0)
    }
}

impl PruningTable {
    #[inline(always)]
    fn index(&self, value: impl Fn(usize) -> u16) -> usize {
        usize::from(value(self.axes[0])) * self.strides[0]
            + usize::from(value(self.axes[1])) * self.strides[1]
    }
}

/// A depth-first search. `visit` gets each word as its steps, and says whether that is enough.
pub(super) struct PhaseDfs<'a, 'e, V> {
    pub phase: &'a Phase,
    pub bytes: &'a [u8],
    pub quota: &'a mut Quota<'e>,
    pub path: Vec<usize>,
    pub visit: V,
}

impl<'e, V: FnMut(&[usize], &mut Quota<'e>) -> Result<bool, Stop>> PhaseDfs<'_, 'e, V> {
    /// Tries the words that cost exactly `left`, and start with one of `allowed`. The bound of
    /// `values` must be no more.
    pub fn run(&mut self, values: &Values, left: u8, allowed: StepSet) -> Result<bool, Stop> {
        if left == 0 {
            return (self.visit)(&self.path, self.quota);
        }
        let Phase { strides, axes, tables, .. } = self.phase;
        self.quota.spend(6 * strides.len())?;
        let mut rows: [&[u16]; MOST_COORDINATES] = Default::default();
        for (row, (axis, &value)) in rows.iter_mut().zip(axes.iter().zip(values)) {
            *row = &axis.next[usize::from(value) * strides.len()..][..strides.len()];
        }
        // Each table is read for all the children that are left, so that the reads overlap.
        let (mut open, mut count) = ([0u8; StepSet::BITS as usize], 0);
        for at in members(allowed) {
            open[count] = at as u8;
            count += usize::from(
                u16::from(strides[at].cost) + u16::from(strides[at].is_idle) <= left.into(),
            );
        }
        for table in tables {
            let (entries, mut kept) = (&self.bytes[table.bytes.clone()], 0);
            for index in 0..count {
                let at = usize::from(open[index]);
                open[kept] = at as u8;
                kept += usize::from(
                    entries[table.index(|axis| rows[axis][at])] <= left - strides[at].cost,
                );
            }
            count = kept;
        }
        for at in open[..count].iter().map(|&at| usize::from(at)) {
            let mut next = Values::default();
            next.iter_mut().zip(&rows[..axes.len()]).for_each(|(value, row)| *value = row[at]);
            let left = left - strides[at].cost;
            // To leave the subgroup and come back so soon repeats shorter words.
            if (1..4).contains(&left) && next == Values::default() && self.phase.check.is_none() {
                continue;
            }
            self.path.push(strides[at].step);
            let is_enough = self.run(&next, left, strides[at].followers)?;
            self.path.pop();
            if is_enough {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
