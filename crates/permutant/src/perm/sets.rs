//! Sets of small numbers.

use num_traits::{PrimInt, WrappingSub};

/// The members of a set that is the bits of a word, in order.
#[inline]
pub(crate) fn members<T: PrimInt + WrappingSub>(mut set: T) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let member = (!set.is_zero()).then(|| set.trailing_zeros() as usize);
        set = set & set.wrapping_sub(&T::one());
        member
    })
}

/// Union-find. Each number has a lesser one of its set, unless it is the least.
pub(crate) struct DisjointSets(pub Vec<u32>);

impl DisjointSets {
    #[inline]
    pub fn least(&mut self, mut member: usize) -> usize {
        let parents = &mut self.0;
        while parents[member] as usize != member {
            parents[member] = parents[parents[member] as usize];
            member = parents[member] as usize;
        }
        member
    }

    #[inline]
    pub fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.least(a), self.least(b));
        self.0[a.max(b)] = a.min(b) as u32;
    }

    /// For each number, the least of its set.
    pub fn into_least(mut self) -> Vec<u32> {
        (0..self.0.len()).for_each(|member| self.0[member] = self.0[self.0[member] as usize]);
        self.0
    }
}
