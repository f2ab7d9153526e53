//! Half of a [`Pair`](super::Pair), with NEON.

use std::arch::aarch64::*;

use bytemuck::{Pod, Zeroable, cast};

use super::{Lane, Lanes, operators};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub(in crate::runtime) struct Quad(uint32x4_t);

// A shift reads only the low byte of its count, and goes right if that is negative.
operators! { Quad, |a, b|
    Add add vaddq_u32(a, b);
    Sub sub vsubq_u32(a, b);
    Mul mul vmulq_u32(a, b);
    BitAnd bitand vandq_u32(a, b);
    BitOr bitor vorrq_u32(a, b);
    BitXor bitxor veorq_u32(a, b);
    Shl shl vshlq_u32(a, cast(vminq_u32(b, vdupq_n_u32(32))));
    Shr shr vshlq_u32(a, vnegq_s32(cast(vminq_u32(b, vdupq_n_u32(32)))));
}

impl Quad {
    #[inline(always)]
    pub fn splat(value: u32) -> Self {
        cast([value; 4])
    }

    #[inline(always)]
    pub fn gather(self, bytes: &[u8]) -> Self {
        cast(cast::<_, [u32; 4]>(self).map(|offset| Lane(offset).gather(bytes).0))
    }

    #[inline(always)]
    pub fn count_ones(self) -> Self {
        // SAFETY: the target has NEON.
        Self(unsafe { vpaddlq_u16(vpaddlq_u8(vcntq_u8(cast(self)))) })
    }

    #[inline(always)]
    pub fn is_zero(self) -> Self {
        // SAFETY: the target has NEON.
        Self(unsafe { vceqzq_u32(self.0) })
    }

    #[inline(always)]
    pub fn top_bits(self) -> u32 {
        // SAFETY: the target has NEON.
        unsafe { vaddvq_u32(vandq_u32(vcltzq_s32(cast(self)), cast([1u32, 2, 4, 8]))) }
    }

    /// Looks up every byte. One beyond the table gives 0.
    #[inline(always)]
    pub fn pick_bytes(self, [low, high]: [Self; 2]) -> Self {
        // SAFETY: the target has NEON.
        cast(unsafe { vqtbl2q_u8(uint8x16x2_t(cast(low), cast(high)), cast(self)) })
    }

    /// The same in a table of half the size.
    #[inline(always)]
    pub fn pick_near(self, table: Self) -> Self {
        // SAFETY: the target has NEON.
        cast(unsafe { vqtbl1q_u8(cast(table), cast(self)) })
    }

    /// Adds byte by byte, modulo `moduli`; see [`shuffled`](crate::runtime::shuffled).
    #[inline(always)]
    pub fn add_bytes(self, gains: Self, moduli: Self) -> Self {
        // SAFETY: the target has NEON.
        cast(unsafe {
            let sum = vaddq_u8(cast(self), cast(gains));
            vminq_u8(sum, vsubq_u8(sum, cast(moduli)))
        })
    }
}
