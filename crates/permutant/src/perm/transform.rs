//! A rearrangement of cells. Only the cells that change are stored, because a move of a large
//! puzzle leaves most of them alone.

use std::sync::Arc;

use num_integer::Integer;

/// The piece in `from` goes to `to`, and turns by `twist`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Change {
    pub to: usize,
    pub from: usize,
    pub twist: u8,
}

/// A permutation of cells with a twist for each. Methods that add twists take `orientations`: the
/// number of ways in which a piece can lie in each cell. What it gives a hasher is part of the keys
/// of stored tables.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Transform {
    /// Sorted by `to`, so that equal transforms compare equal. Shared, because a puzzle keeps each
    /// move in several places.
    changes: Arc<[Change]>,
}

impl Transform {
    /// Cell `i` takes the piece of cell `sources[i]`, turned by `twists[i]` (0 if it is missing).
    /// `None` if `sources` is no permutation.
    #[cfg(test)]
    pub fn from_sources(sources: &[usize], twists: &[u8]) -> Option<Self> {
        let twist = |cell: usize| twists.get(cell).copied().unwrap_or(0);
        Self::from_changes(sources.iter().enumerate().map(|(to, &from)| Change {
            to,
            from,
            twist: twist(to),
        }))
    }

    /// `None` unless the changes fill exactly the cells that they empty, each once.
    pub fn from_changes(changes: impl IntoIterator<Item = Change>) -> Option<Self> {
        Self::tidied(changes).if_bijective()
    }

    fn if_bijective(self) -> Option<Self> {
        let mut sources: Vec<usize> = self.changes.iter().map(|change| change.from).collect();
        sources.sort_unstable();
        let distinct = sources.windows(2).all(|pair| pair[0] != pair[1]);
        (distinct && self.cells().eq(sources)).then_some(self)
    }

    fn tidied(changes: impl IntoIterator<Item = Change>) -> Self {
        Self::sorted(changes.into_iter().filter(|c| c.to != c.from || c.twist != 0).collect())
    }

    // Apart, so that it is not compiled for each kind of iterator.
    fn sorted(mut changes: Vec<Change>) -> Self {
        changes.sort_unstable_by_key(|change| change.to);
        Self { changes: changes.into() }
    }

    pub fn changes(&self) -> &[Change] {
        &self.changes
    }

    /// The cells whose piece moves or turns, in order.
    pub fn cells(&self) -> impl Iterator<Item = usize> + '_ {
        self.changes.iter().map(|change| change.to)
    }

    pub fn is_identity(&self) -> bool {
        self.changes.is_empty()
    }

    pub fn touches(&self, cell: usize) -> bool {
        self.position(cell).is_some()
    }

    fn position(&self, cell: usize) -> Option<usize> {
        self.changes.binary_search_by_key(&cell, |change| change.to).ok()
    }

    /// What arrives in `cell`.
    pub fn change_into(&self, cell: usize) -> Change {
        self.position(cell).map_or(Change { to: cell, from: cell, twist: 0 }, |i| self.changes[i])
    }

    /// Two transforms that disagree anywhere do so in a cell that both change.
    pub fn commutes_with(&self, other: &Self, orientations: &[u8]) -> bool {
        let after = |first: &Self, Change { to, from, twist }: Change| {
            let earlier = first.change_into(from);
            (earlier.from, add_twists(earlier.twist, twist, orientations[to]))
        };
        let mut others = other.changes().iter().peekable();
        self.changes().iter().all(|&own| {
            while others.next_if(|change| change.to < own.to).is_some() {}
            let shared = others.next_if(|change| change.to == own.to);
            shared.is_none_or(|&change| after(self, change) == after(other, own))
        })
    }

    pub fn inverse(&self, orientations: &[u8]) -> Self {
        Self::tidied(self.changes.iter().map(|&Change { to, from, twist }| Change {
            to: from,
            from: to,
            twist: (orientations[to] - twist) % orientations[to],
        }))
    }

    /// This transform, and then `next`.
    pub fn then(&self, next: &Self, orientations: &[u8]) -> Self {
        let cells = next.cells().chain(self.cells().filter(|&cell| !next.touches(cell)));
        Self::tidied(cells.map(|to| {
            let second = next.change_into(to);
            let first = self.change_into(second.from);
            let twist = add_twists(first.twist, second.twist, orientations[to]);
            Change { to, from: first.from, twist }
        }))
    }

    /// The square, the cube and so on, each in linear time.
    pub fn higher_powers(&self, orientations: &[u8]) -> impl Iterator<Item = Self> {
        let earlier = self.earlier_changes();
        // Unlike a transform, this keeps the cells that a power leaves alone.
        let mut power = self.changes.to_vec();
        std::iter::repeat_with(move || {
            let extend = |(last, &earlier): (&Change, &usize)| {
                let Change { from, twist, .. } = power[earlier];
                let twist = add_twists(twist, last.twist, orientations[last.to]);
                Change { to: last.to, from, twist }
            };
            power = self.changes.iter().zip(&earlier).map(extend).collect();
            Self::tidied(power.iter().copied())
        })
    }

    /// For each change, the index of the one that fills the cell that it empties.
    fn earlier_changes(&self) -> Vec<usize> {
        let (Some(first), Some(last)) = (self.changes.first(), self.changes.last()) else {
            return Vec::new();
        };
        // A table of all the cells pays only if the changes are not too sparse among them.
        if last.to - first.to > 256 * self.changes.len() {
            return self.changes.iter().filter_map(|change| self.position(change.from)).collect();
        }
        let mut indices = vec![0u32; last.to - first.to + 1];
        self.cells().zip(0..).for_each(|(cell, index)| indices[cell - first.to] = index);
        self.changes.iter().map(|change| indices[change.from - first.to] as usize).collect()
    }

    /// This transform, `times` times over.
    pub fn repeated(&self, times: u64, orientations: &[u8]) -> Self {
        let bits = (0..u64::BITS - times.leading_zeros()).rev();
        bits.fold(Self::default(), |power, bit| {
            let square = power.then(&power, orientations);
            if times >> bit & 1 == 1 { square.then(self, orientations) } else { square }
        })
    }

    /// The cycles, each as the changes that one piece undergoes in turn, from the lowest cell.
    pub fn cycles(&self) -> Vec<Vec<Change>> {
        let mut seen = vec![false; self.changes.len()];
        let (earlier, mut cycles) = (self.earlier_changes(), Vec::new());
        for start in 0..self.changes.len() {
            let mut cycle = Vec::new();
            let mut index = start;
            while !std::mem::replace(&mut seen[index], true) {
                cycle.push(self.changes[index]);
                index = earlier[index];
            }
            if !cycle.is_empty() {
                cycle.reverse();
                cycles.push(cycle);
            }
        }
        cycles
    }

    /// For each cycle, its length, and how many repeats restore its pieces.
    pub fn periods(&self, orientations: &[u8]) -> Vec<(u64, u64)> {
        let (mut earlier, mut periods) = (self.earlier_changes(), Vec::new());
        for start in 0..earlier.len() {
            let (mut index, mut length, mut twist) = (start, 0, 0);
            while earlier[index] != usize::MAX {
                (length, twist) = (length + 1, twist + u64::from(self.changes[index].twist));
                index = std::mem::replace(&mut earlier[index], usize::MAX);
            }
            let modulus = u64::from(orientations[self.changes[start].to]);
            periods
                .extend((length > 0).then(|| (length, length * (modulus / modulus.gcd(&twist)))));
        }
        periods
    }

    /// How many repeats restore every piece; `None` if that overflows.
    pub fn order(&self, orientations: &[u8]) -> Option<u64> {
        let lcm =
            |order: u64, (_, period): (u64, u64)| order.checked_mul(period / order.gcd(&period));
        self.periods(orientations).into_iter().try_fold(1, lcm)
    }
}

pub(crate) fn add_twists(a: u8, b: u8, modulus: u8) -> u8 {
    ((u16::from(a) + u16::from(b)) % u16::from(modulus)) as u8
}

/// The twist as a mirror shows it, if `mirrors`.
pub(crate) fn reflected(twist: u8, mirrors: bool, modulus: u8) -> u8 {
    if mirrors { (modulus - twist) % modulus } else { twist }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn refuses_what_is_no_permutation() {
        assert!(Transform::from_sources(&[0, 0, 2], &[]).is_none());
        assert!(Transform::from_sources(&[1, 3, 2], &[]).is_none());
        assert!(Transform::from_sources(&[1, 0, 2], &[]).is_some());
    }

    #[test]
    fn order_counts_twists() {
        let orientations = [2; 3];
        let turn = Transform::from_sources(&[1, 2, 0], &[0, 0, 1]).unwrap();
        assert_eq!(turn.order(&orientations), Some(6));
        let sixth = (0..6).fold(Transform::default(), |t, _| t.then(&turn, &orientations));
        assert!(sixth.is_identity());
        assert!(turn.then(&turn.inverse(&orientations), &orientations).is_identity());
    }

    #[test]
    fn higher_powers_are_repeated_products() {
        use rand::prelude::*;
        let (rng, orientations) = (&mut crate::testing::seeded(1), [3; 6000]);
        for spacing in [1, 1000].repeat(100) {
            let mut sources = [0, 1, 2, 3, 4, 5];
            sources.shuffle(rng);
            let change = |(to, from): (usize, usize)| Change {
                to: to * spacing,
                from: from * spacing,
                twist: rng.random_range(0..3),
            };
            let turn =
                Transform::from_changes(sources.into_iter().enumerate().map(change)).unwrap();
            let mut product = turn.clone();
            for power in turn.higher_powers(&orientations).take(20) {
                product = product.then(&turn, &orientations);
                assert_eq!(power, product);
            }
        }
    }

    #[test]
    fn cycles_follow_the_piece() {
        let turn = Transform::from_sources(&[2, 0, 1], &[]).unwrap();
        let path: Vec<_> = turn.cycles()[0].iter().map(|c| (c.from, c.to)).collect();
        assert_eq!(path, [(0, 1), (1, 2), (2, 0)]);
    }
}
