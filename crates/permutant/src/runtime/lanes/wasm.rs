//! Half of a [`Pair`](super::Pair), with the SIMD instructions of WebAssembly.

use std::arch::wasm32::*;

use bytemuck::{Pod, Zeroable};

use super::{last_offset, operators};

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
    Shl shl u32x4_mul(a, powers_of_two(b)) => if b < 32 { u32x4_shl(a, b) } else { u32x4_splat(0) };
    Shr shr shifted_right(a, b) => if b < 32 { u32x4_shr(a, b) } else { u32x4_splat(0) };
}

/// No instruction shifts each lane by its own count, so shifts multiply by these. From 32 on they are 0.
#[inline(always)]
fn powers_of_two(counts: v128) -> v128 {
    let counts = u32x4_min(counts, u32x4_splat(32));
    let in_each_byte =
        u8x16_shuffle::<0, 0, 0, 0, 4, 4, 4, 4, 8, 8, 8, 8, 12, 12, 12, 12>(counts, counts);
    let bits = u8x16_sub(in_each_byte, u32x4_splat(0x1810_0800));
    u8x16_swizzle(u64x2(0x8040_2010_0804_0201, 0), bits)
}

#[inline(always)]
fn shifted_right(values: v128, counts: v128) -> v128 {
    let factors = powers_of_two(u32x4_sub(u32x4_splat(31), counts));
    let low = u64x2_shr(u64x2_extmul_low_u32x4(values, factors), 31);
    let high = u64x2_shr(u64x2_extmul_high_u32x4(values, factors), 31);
    u32x4_shuffle::<0, 2, 4, 6>(low, high)
}

impl Quad {
    #[inline(always)]
    pub fn splat(value: u32) -> Self {
        Self(u32x4_splat(value))
    }

    #[inline(always)]
    pub fn count_ones(self) -> Self {
        Self(i32x4_extadd_pairwise_i16x8(u16x8_extadd_pairwise_u8x16(u8x16_popcnt(self.0))))
    }

    #[inline(always)]
    pub fn is_zero(self) -> Self {
        Self(u32x4_eq(self.0, u32x4_splat(0)))
    }

    #[inline(always)]
    pub fn top_bits(self) -> u32 {
        u32x4_bitmask(self.0).into()
    }

    #[inline(always)]
    pub fn gather(self, bytes: &[u8]) -> Self {
        let offsets = u32x4_min(self.0, u32x4_splat(last_offset(bytes)));
        let at = u32x4_add(offsets, u32x4_splat(bytes.as_ptr().expose_provenance() as u32));
        let word = |address: u32| std::ptr::with_exposed_provenance(address as usize);
        // SAFETY: four bytes follow each offset, and these loads need no alignment.
        Self(unsafe {
            let words = v128_load32_zero(word(u32x4_extract_lane::<0>(at)));
            let words = v128_load32_lane::<1>(words, word(u32x4_extract_lane::<1>(at)));
            let words = v128_load32_lane::<2>(words, word(u32x4_extract_lane::<2>(at)));
            v128_load32_lane::<3>(words, word(u32x4_extract_lane::<3>(at)))
        })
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
