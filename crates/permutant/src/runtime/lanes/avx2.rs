//! Eight lanes.

use std::arch::x86_64::*;

use super::{Lanes, MEMBERS, last_offset, operators};

#[derive(Clone, Copy)]
pub(in crate::runtime) struct Avx2(__m256i);

operators! { Avx2, |a, b|
    Add add _mm256_add_epi32(a, b);
    Sub sub _mm256_sub_epi32(a, b);
    Mul mul _mm256_mullo_epi32(a, b);
    BitAnd bitand _mm256_and_si256(a, b);
    BitOr bitor _mm256_or_si256(a, b);
    BitXor bitxor _mm256_xor_si256(a, b);
    Shl shl _mm256_sllv_epi32(a, b);
    Shr shr _mm256_srlv_epi32(a, b);
}

impl Avx2 {
    /// Looks up the low four bits of every byte. A byte whose top bit is set gives 0.
    #[inline(always)]
    fn pick_bytes(self, table: [u8; 16]) -> Self {
        // SAFETY: see the head of the parent module.
        Self(unsafe {
            _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(bytemuck::cast(table)), self.0)
        })
    }
}

impl Lanes for Avx2 {
    const COUNT: usize = 8;

    #[inline(always)]
    fn splat(value: u32) -> Self {
        // SAFETY: see the head of the parent module.
        Self(unsafe { _mm256_set1_epi32(value as i32) })
    }

    #[inline(always)]
    fn load(items: &[u32]) -> Self {
        // SAFETY: the slicing checks that there are eight items.
        Self(unsafe { _mm256_loadu_si256(items[..8].as_ptr().cast()) })
    }

    #[inline(always)]
    fn store(self, items: &mut [u32]) {
        // SAFETY: the slicing checks that there are eight items.
        unsafe { _mm256_storeu_si256(items[..8].as_mut_ptr().cast(), self.0) }
    }

    #[inline(always)]
    fn count_ones(self) -> Self {
        let ones = [0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4];
        let bytes =
            (self & 0x0f0f_0f0f).pick_bytes(ones) + ((self >> 4) & 0x0f0f_0f0f).pick_bytes(ones);
        // SAFETY: see the head of the parent module.
        Self(unsafe {
            _mm256_madd_epi16(
                _mm256_maddubs_epi16(bytes.0, _mm256_set1_epi8(1)),
                _mm256_set1_epi16(1),
            )
        })
    }

    #[inline(always)]
    fn total(self) -> u32 {
        // SAFETY: see the head of the parent module.
        unsafe {
            let four = _mm_add_epi32(
                _mm256_castsi256_si128(self.0),
                _mm256_extracti128_si256::<1>(self.0),
            );
            let two = _mm_add_epi32(four, _mm_unpackhi_epi64(four, four));
            _mm_cvtsi128_si32(_mm_add_epi32(two, _mm_shuffle_epi32::<1>(two))) as u32
        }
    }

    #[inline(always)]
    fn is_zero(self) -> Self {
        // SAFETY: see the head of the parent module.
        Self(unsafe { _mm256_cmpeq_epi32(self.0, _mm256_setzero_si256()) })
    }

    #[inline(always)]
    fn top_bits(self) -> u32 {
        // SAFETY: see the head of the parent module.
        unsafe { _mm256_movemask_ps(_mm256_castsi256_ps(self.0)) as u32 }
    }

    #[inline(always)]
    fn pick(self, table: &[u8; 32]) -> Self {
        let [low, high]: [[u8; 16]; 2] = bytemuck::cast(*table);
        // Adding 0x70 sets the top bit from index 16 on; the other bytes of a lane have it always.
        let index = self + 0x8080_8070;
        index.pick_bytes(low) | (index ^ 0x80).pick_bytes(high)
    }

    #[inline(always)]
    fn gather(self, bytes: &[u8]) -> Self {
        let last = Self::splat(last_offset(bytes));
        // SAFETY: each offset is cut to one that is positive and has four bytes of the slice at it.
        Self(unsafe {
            _mm256_i32gather_epi32::<1>(bytes.as_ptr().cast(), _mm256_min_epu32(self.0, last.0))
        })
    }

    #[inline(always)]
    fn packing(chosen: u32) -> Self {
        // SAFETY: see the head of the parent module.
        Self(unsafe {
            _mm256_cvtepu8_epi32(_mm_cvtsi64_si128(MEMBERS[chosen as usize % 256] as i64))
        })
    }

    #[inline(always)]
    fn arrange(self, sources: Self) -> Self {
        // SAFETY: see the head of the parent module.
        Self(unsafe { _mm256_permutevar8x32_epi32(self.0, sources.0) })
    }
}
