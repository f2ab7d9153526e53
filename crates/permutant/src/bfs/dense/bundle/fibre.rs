//! The states within a block. They are the group that the links' changes generate, which may be
//! only a part of the product of the three axes. Where the changes along the bits and the lanes
//! settle some of the change along the rows (its parity, say), rows that differ only in that are
//! stored as one.

use super::axis::{AxisChange, AxisGroup, ChangeIndex};
use super::plan::AXES;
use crate::analysis::Skeleton;

#[derive(Debug)]
pub(super) struct Fibre {
    pub axes: [AxisGroup; AXES],
    /// For each change of bits and lanes, one change of rows that comes with it, if any does.
    companions: Vec<Option<u16>>,
    /// The changes of rows that can come alone.
    alone: Vec<bool>,
    /// For each change of rows, the row that stores it.
    pub row_of: Vec<u16>,
    /// The changes that each row stores.
    pub rows: Vec<Vec<u16>>,
}

impl Fibre {
    pub fn new(
        skeleton: &Skeleton,
        axes: [ChangeIndex; AXES],
        links: impl Iterator<Item = [u16; AXES]>,
    ) -> Self {
        let axes = axes.map(|axis| axis.close(skeleton));
        let mut this = Self {
            axes,
            companions: Vec::new(),
            alone: Vec::new(),
            row_of: Vec::new(),
            rows: Vec::new(),
        };
        let mut generators = Vec::new();
        this.generate(&generators);
        for changes in links {
            if !this.contains(changes) {
                generators.push(changes);
                this.generate(&generators);
            }
        }
        this.merge_rows();
        this
    }

    fn generate(&mut self, generators: &[[u16; AXES]]) {
        let [bits, lanes, rows] = &self.axes;
        let span = |lone: &[u16]| rows.span(lone, |_| false).unwrap_or_default();
        let (mut lone, mut open) = (Vec::new(), vec![[0; AXES]]);
        self.alone = span(&lone);
        self.companions = vec![None; bits.len() * lanes.len()];
        self.companions[0] = Some(0);
        while let Some(member) = open.pop() {
            for generator in generators {
                let next: [u16; AXES] =
                    std::array::from_fn(|a| self.axes[a].product(member[a], generator[a]));
                let companion =
                    &mut self.companions[usize::from(next[0]) * lanes.len() + usize::from(next[1])];
                let Some(known) = *companion else {
                    *companion = Some(next[2]);
                    open.push(next);
                    continue;
                };
                // By Schreier's lemma, these differences generate all that can come alone.
                let difference = rows.product(next[2], rows.inverse(known));
                if !self.alone[usize::from(difference)] {
                    lone.push(difference);
                    self.alone = span(&lone);
                }
            }
        }
    }

    fn contains(&self, [bit, lane, row]: [u16; AXES]) -> bool {
        let [_, lanes, rows] = &self.axes;
        let companion = self.companions[usize::from(bit) * lanes.len() + usize::from(lane)];
        companion
            .is_some_and(|known| self.alone[usize::from(rows.product(row, rows.inverse(known)))])
    }

    /// Rows are the cosets of a subgroup none of whose changes can come alone. So at most one
    /// change in a row goes with any bit and lane.
    fn merge_rows(&mut self) {
        let rows = &self.axes[2];
        let (mut generators, mut merged) = (Vec::new(), vec![true]);
        for change in rows.all().skip(1) {
            generators.push(change);
            match rows.span(&generators, |change| self.alone[usize::from(change)]) {
                Some(larger) if larger != merged => merged = larger,
                _ => drop(generators.pop()),
            }
        }
        self.row_of = vec![u16::MAX; rows.len()];
        for change in rows.all() {
            if self.row_of[usize::from(change)] == u16::MAX {
                let members = rows.all().zip(&merged).filter(|(_, is_member)| **is_member);
                let coset: Vec<u16> =
                    members.map(|(member, _)| rows.product(member, change)).collect();
                coset
                    .iter()
                    .for_each(|&change| self.row_of[usize::from(change)] = self.rows.len() as u16);
                self.rows.push(coset);
            }
        }
    }

    /// The states in a block.
    pub fn len(&self) -> usize {
        self.companions.iter().flatten().count() * self.alone.iter().filter(|&&alone| alone).count()
    }

    /// The words in a row.
    pub fn width(&self) -> usize {
        self.axes[1].len()
    }

    pub fn words(&self) -> usize {
        self.rows.len() * self.width()
    }

    /// The words of a block that has all its states.
    pub fn full(&self) -> Vec<u32> {
        let word = |row: &[u16], lane: u16| {
            let is_state = |&bit: &u16| row.iter().any(|&row| self.contains([bit, lane, row]));
            self.axes[0].all().filter(is_state).map(|bit| 1 << bit).sum()
        };
        self.rows.iter().flat_map(|row| self.axes[1].all().map(move |l| word(row, l))).collect()
    }

    /// `None` if the moves cannot make these changes.
    pub fn bit_of(&self, changes: [AxisChange; AXES]) -> Option<usize> {
        let number = |axis: usize| self.axes[axis].number(changes[axis]);
        let [bit, lane, row] =
            Some([number(0)?, number(1)?, number(2)?]).filter(|&n| self.contains(n))?;
        let row = usize::from(self.row_of[usize::from(row)]);
        Some(32 * (row * self.width() + usize::from(lane)) + usize::from(bit))
    }

    /// The inverse of [`Fibre::bit_of`].
    pub fn changes_at(&self, bit: usize) -> [AxisChange; AXES] {
        let (word, bit) = (bit / 32, (bit % 32) as u16);
        let (row, lane) = (&self.rows[word / self.width()], (word % self.width()) as u16);
        let row = row.iter().copied().find(|&row| self.contains([bit, lane, row])).unwrap_or(0);
        let [bits, lanes, rows] = &self.axes;
        [bits.change(bit), lanes.change(lane), rows.change(row)]
    }
}
