//! A single lane: the portable path, and the plain twin of the others.

use super::{Lanes, last_offset, operators};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Lane(pub u32);

operators! { Lane, |a, b|
    Add add a.wrapping_add(b);
    Sub sub a.wrapping_sub(b);
    Mul mul a.wrapping_mul(b);
    BitAnd bitand a & b;
    BitOr bitor a | b;
    BitXor bitxor a ^ b;
    Shl shl a.unbounded_shl(b);
    Shr shr a.unbounded_shr(b);
}

impl Lanes for Lane {
    const COUNT: usize = 1;

    #[inline(always)]
    fn splat(value: u32) -> Self {
        Self(value)
    }

    #[inline(always)]
    fn load(items: &[u32]) -> Self {
        Self(items[0])
    }

    #[inline(always)]
    fn store(self, items: &mut [u32]) {
        items[0] = self.0;
    }

    #[inline(always)]
    fn count_ones(self) -> Self {
        Self(self.0.count_ones())
    }

    #[inline(always)]
    fn total(self) -> u32 {
        self.0
    }

    #[inline(always)]
    fn is_zero(self) -> Self {
        Self(u32::from(self.0 == 0).wrapping_neg())
    }

    #[inline(always)]
    fn top_bits(self) -> u32 {
        self.0 >> 31
    }

    #[inline(always)]
    fn pick(self, table: &[u8; 32]) -> Self {
        Self(table[self.0 as usize % 32].into())
    }

    #[inline(always)]
    fn gather(self, bytes: &[u8]) -> Self {
        let bytes = &bytes[self.0.min(last_offset(bytes)) as usize..][..4];
        Self(u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]))
    }

    #[inline(always)]
    fn packing(_chosen: u32) -> Self {
        Self(0)
    }

    #[inline(always)]
    fn arrange(self, _sources: Self) -> Self {
        self
    }
}
