//! Vectors of 32-bit numbers, so that one loop can be written for every width.
//!
//! The wide types are private to `runtime`, and reach other code only as the type argument of a
//! [`Kernel`](super::Kernel), which is run only on a processor that has their instructions. That
//! is what makes each use of an intrinsic here sound.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod one;
#[cfg(any(all(target_feature = "neon", target_arch = "aarch64"), target_feature = "simd128"))]
mod pair;
#[cfg(any(all(target_feature = "neon", target_arch = "aarch64"), target_feature = "simd128"))]
#[cfg_attr(target_arch = "aarch64", path = "neon.rs")]
#[cfg_attr(target_arch = "wasm32", path = "wasm.rs")]
mod quad;
#[cfg(test)]
pub(crate) mod tests;

use std::ops::{Add, BitAnd, BitOr, BitXor, Mul, Shl, Shr, Sub};

pub(crate) use one::Lane;
#[cfg(target_arch = "x86_64")]
pub(super) use {avx2::Avx2, avx512::Avx512};
#[cfg(any(all(target_feature = "neon", target_arch = "aarch64"), target_feature = "simd128"))]
pub(super) use {pair::Pair, quad::Quad};

/// The lanes of the widest vector.
pub(crate) const MOST_LANES: usize = 16;

/// The operators, lane by lane. Arithmetic wraps, and a shift by 32 or more gives 0.
pub(crate) trait LaneOperators<Other>:
    Sized
    + Add<Other, Output = Self>
    + Sub<Other, Output = Self>
    + Mul<Other, Output = Self>
    + BitAnd<Other, Output = Self>
    + BitOr<Other, Output = Self>
    + BitXor<Other, Output = Self>
    + Shl<Other, Output = Self>
    + Shr<Other, Output = Self>
{
}

pub(crate) trait Lanes: Copy + LaneOperators<Self> + LaneOperators<u32> {
    const COUNT: usize;

    fn splat(value: u32) -> Self;

    /// The first [`Lanes::COUNT`] items.
    fn load(items: &[u32]) -> Self;

    fn store(self, items: &mut [u32]);

    fn count_ones(self) -> Self;

    /// The sum of all lanes.
    fn total(self) -> u32;

    /// All ones in the lanes that are 0, and 0 in the others.
    fn is_zero(self) -> Self;

    /// The top bit of each lane, the first lane lowest.
    fn top_bits(self) -> u32;

    /// The entry at each lane's index, which must be below 32.
    fn pick(self, table: &[u8; 32]) -> Self;

    /// The four bytes at each lane's offset, the first lowest. An offset out of range gives some
    /// other four. `bytes` must have at least four, and only its first 2 GiB can be reached.
    fn gather(self, bytes: &[u8]) -> Self;

    /// For [`Lanes::arrange`]: brings the lanes whose bits are set to the front, in order.
    fn packing(chosen: u32) -> Self;

    /// Each lane takes the lane that `sources` names.
    fn arrange(self, sources: Self) -> Self;

    /// Stores the lanes whose bits are set, in order, and then others up to [`Lanes::COUNT`].
    #[inline(always)]
    fn store_chosen(self, chosen: u32, items: &mut [u32]) {
        self.arrange(Self::packing(chosen)).store(items);
    }

    /// `yes` where `self` is all ones, and `no` where it is 0.
    #[inline(always)]
    fn select(self, yes: Self, no: Self) -> Self {
        no ^ ((yes ^ no) & self)
    }

    /// All ones in the lanes that have this bit set, and 0 in the others.
    #[inline(always)]
    fn has_bit(self, bit: Self) -> Self {
        (self & (Self::splat(1) << bit)).is_zero() ^ u32::MAX
    }
}

/// For each set of eight lanes, its members in order, a byte each.
#[allow(dead_code, reason = "some targets have no vectors")]
static MEMBERS: [u64; 256] = {
    let mut members = [0; 256];
    let mut set = 1usize;
    while set < 256 {
        members[set] = members[set & (set - 1)] << 8 | set.trailing_zeros() as u64;
        set += 1;
    }
    members
};

/// The greatest offset at which `gather` may read.
#[inline(always)]
fn last_offset(bytes: &[u8]) -> u32 {
    assert!(bytes.len() >= 4, "a gather reads four bytes");
    (bytes.len() - 4).min(i32::MAX as usize) as u32
}

/// Implements [`LaneOperators`] from an expression for each on the two wrapped values. Another, after
/// `=>`, is for a second value that is one number.
macro_rules! operators {
    ($lanes:ident, |$a:ident, $b:ident| $($operator:ident $method:ident $body:expr $(=> $by_one:expr)?;)*) => {
        impl super::LaneOperators<$lanes> for $lanes {}
        impl super::LaneOperators<u32> for $lanes {}
        $(
            impl std::ops::$operator for $lanes {
                type Output = Self;

                #[inline(always)]
                #[allow(unused_unsafe)]
                fn $method(self, other: Self) -> Self {
                    let ($a, $b) = (self.0, other.0);
                    // SAFETY: see the head of this module.
                    Self(unsafe { $body })
                }
            }

            impl std::ops::$operator<u32> for $lanes {
                type Output = Self;

                #[inline(always)]
                #[allow(unreachable_code)]
                fn $method(self, other: u32) -> Self {
                    $(
                        let ($a, $b) = (self.0, other);
                        return Self($by_one);
                    )?
                    std::ops::$operator::$method(self, Self::splat(other))
                }
            }
        )*
    };
}
use operators;
