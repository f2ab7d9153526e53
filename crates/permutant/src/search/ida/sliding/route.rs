//! A short walk of the blank, packed in one word.

/// Three bits a step, below a leading 1. Routes compare by length, and then in move order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Route(u64);

impl Route {
    pub const EMPTY: Self = Self(1);
    pub const LONGEST: usize = 21;

    /// With one more step, unless it is full.
    #[inline(always)]
    pub fn then(self, step: u8) -> Self {
        Self(if self.0 >> 63 == 0 { self.0 << 3 | u64::from(step) } else { self.0 })
    }

    /// The low half, and the high.
    pub fn halves(self) -> [u32; 2] {
        [self.0 as u32, (self.0 >> 32) as u32]
    }

    pub fn from_halves([low, high]: [u32; 2]) -> Self {
        Self(u64::from(high) << 32 | u64::from(low))
    }

    pub fn without_last(self) -> Self {
        Self(self.0 >> 3)
    }

    pub fn len(self) -> usize {
        self.0.ilog2() as usize / 3
    }

    pub fn steps(self) -> impl Iterator<Item = u8> {
        (0..self.len()).rev().map(move |later| (self.0 >> (3 * later)) as u8 % 8)
    }
}
