//! The group of changes along one axis.

use hashbrown::HashMap;

use super::plan::MOST_PIECES;
use crate::analysis::{Code, Skeleton};

/// For each piece of an axis, what becomes of it when it is not turned.
pub(super) type AxisChange = [Code; MOST_PIECES];

/// Numbers changes as they are met. The first changes nothing.
#[derive(Debug)]
pub(super) struct ChangeIndex {
    pieces: usize,
    pub changes: Vec<AxisChange>,
    numbers: HashMap<u128, u16>,
}

/// An axis that holds the product of any two of its changes.
#[derive(Debug)]
pub(super) struct AxisGroup {
    axis: ChangeIndex,
    products: Vec<u16>,
    inverses: Vec<u16>,
}

impl ChangeIndex {
    pub fn new(pieces: &[Code]) -> Self {
        let mut axis = Self { pieces: pieces.len(), changes: Vec::new(), numbers: HashMap::new() };
        axis.add(std::array::from_fn(|piece| pieces.get(piece).copied().unwrap_or(0)));
        axis
    }

    #[inline]
    pub fn add(&mut self, change: AxisChange) -> u16 {
        *self.numbers.entry(u128::from_ne_bytes(change)).or_insert_with(|| {
            self.changes.push(change);
            self.changes.len() as u16 - 1
        })
    }

    #[inline]
    pub fn number(&self, change: AxisChange) -> Option<u16> {
        self.numbers.get(&u128::from_ne_bytes(change)).copied()
    }

    pub fn close(mut self, skeleton: &Skeleton) -> AxisGroup {
        // For each code, its piece among those of the axis, and its turns.
        let mut parts = [(0, 0); 256];
        for (piece, &first) in self.changes[0][..self.pieces].iter().enumerate() {
            for (turns, code) in skeleton.kind(first).codes.clone().enumerate() {
                parts[code] = (piece, turns as u8);
            }
        }
        let product = |axis: &mut Self, outer: usize, inner: usize| {
            let mut change = axis.changes[inner];
            for code in &mut change[..axis.pieces] {
                let (piece, turns) = parts[usize::from(*code)];
                *code = skeleton.turned(axis.changes[outer][piece], turns);
            }
            axis.add(change)
        };
        let (generators, mut outer) = (self.changes.len(), 0);
        let mut rows = Vec::new();
        while outer < self.changes.len() {
            rows.push(
                (0..generators).map(|inner| product(&mut self, outer, inner)).collect::<Vec<_>>(),
            );
            outer += 1;
        }
        for (outer, row) in rows.iter_mut().enumerate() {
            row.extend(
                (generators..self.changes.len()).map(|inner| product(&mut self, outer, inner)),
            );
        }
        let inverse =
            |row: &Vec<u16>| row.iter().position(|&product| product == 0).unwrap_or(0) as u16;
        AxisGroup {
            axis: self,
            inverses: rows.iter().map(inverse).collect(),
            products: rows.concat(),
        }
    }
}

impl AxisGroup {
    pub fn len(&self) -> usize {
        self.inverses.len()
    }

    pub fn all(&self) -> std::ops::Range<u16> {
        0..self.len() as u16
    }

    /// `inner`, and then `outer`.
    pub fn product(&self, outer: u16, inner: u16) -> u16 {
        self.products[usize::from(outer) * self.len() + usize::from(inner)]
    }

    pub fn inverse(&self, change: u16) -> u16 {
        self.inverses[usize::from(change)]
    }

    pub fn change(&self, number: u16) -> AxisChange {
        self.axis.changes[usize::from(number)]
    }

    pub fn number(&self, change: AxisChange) -> Option<u16> {
        self.axis.number(change)
    }

    /// The subgroup that `generators` make; `None` as soon as it has a change that is `unwanted`.
    pub fn span(&self, generators: &[u16], unwanted: impl Fn(u16) -> bool) -> Option<Vec<bool>> {
        let (mut members, mut open) = (vec![false; self.len()], vec![0]);
        members[0] = true;
        while let Some(member) = open.pop() {
            for product in generators.iter().map(|&generator| self.product(member, generator)) {
                if !std::mem::replace(&mut members[usize::from(product)], true) {
                    open.push(Some(product).filter(|&product| !unwanted(product))?);
                }
            }
        }
        Some(members)
    }
}
