//! Half of a [`Pair`](super::Pair), with the SIMD instructions of WebAssembly.

use std::arch::wasm32::*;

use bytemuck::{Pod, Zeroable, cast};

use super::operators;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub(in crate::runtime) struct Quad(v128);

operators! { Quad, |a, b|
    Add add u32x4_add(a, b);
    Sub sub u32x4_sub(a, b);
    Mul mul u32x4_mul(a, b);
    BitAnd bitand v128_and(a, b);
    BitOr bitor v128_or(a, b);
    BitXor bitxor v128_xor(a, b);
    Shl shl shifted(a, b, u32::unbounded_shl);
    Shr shr shifted(a, b, u32::unbounded_shr);
}

/// No instruction shifts each lane by its own count.
#[inline(always)]
fn shifted(values: v128, counts: v128, shift: impl Fn(u32, u32) -> u32) -> v128 {
    let [values, counts]: [[u32; 4]; 2] = cast([values, counts]);
    cast::<[u32; 4], _>(std::array::from_fn(|lane| shift(values[lane], counts[lane])))
}

impl Quad {
    #[inline(always)]
    pub fn splat(value: u32) -> Self {
        Self(u32x4_splat(value))
    }

    #[inline(always)]
    pub fn count_ones(self) -> Self {
        Self(u32x4_extadd_pairwise_u16x8(u16x8_extadd_pairwise_u8x16(u8x16_popcnt(self.0))))
    }

    #[inline(always)]
    pub fn is_zero(self) -> Self {
        Self(u32x4_eq(self.0, u32x4_splat(0)))
    }

    #[inline(always)]
    pub fn top_bits(self) -> u32 {
        u32x4_bitmask(self.0).into()
    }

    /// Looks up every byte. One beyond the table gives 0.
    #[inline(always)]
    pub fn pick_bytes(self, [low, high]: [Self; 2]) -> Self {
        self.pick_near(low) | (self ^ 0x1010_1010).pick_near(high)
    }

    /// The same in a table of half the size.
    #[inline(always)]
    pub fn pick_near(self, table: Self) -> Self {
        Self(u8x16_swizzle(table.0, self.0))
    }

    /// Adds byte by byte, modulo `moduli`; see [`shuffled`](crate::runtime::shuffled).
    #[inline(always)]
    pub fn add_bytes(self, gains: Self, moduli: Self) -> Self {
        let sum = u8x16_add(self.0, gains.0);
        Self(u8x16_min(sum, u8x16_sub(sum, moduli.0)))
    }
}
