//! States of a byte for each slot: shuffling them in vector registers, and summing look-ups of them.

use num_traits::WrappingAdd;

use super::Lanes;

/// The bytes of one vector.
pub(crate) type ByteBlock = [u8; 32];
/// A shuffle reaches this far.
pub(crate) type Half = [u8; 16];
/// In the picks of [`shuffled`], takes nothing from a half.
pub(crate) const NO_PICK: u8 = 0x80;

/// Takes from each of `halves` the bytes that its `picks` name, and adds `gains` to them modulo
/// `moduli`. A modulus is at most 128, or 0 where the gain is.
#[inline(always)]
pub(crate) fn shuffled<L: Lanes>(
    halves: &[Half],
    picks: &[ByteBlock],
    [gains, moduli]: [&ByteBlock; 2],
) -> ByteBlock {
    #[cfg(target_arch = "x86_64")]
    if L::COUNT > 1 {
        use std::arch::x86_64::*;

        use bytemuck::cast;
        // SAFETY: a wide `L` reaches only a kernel that runs on a processor with AVX2.
        return unsafe {
            let mut picked = _mm256_setzero_si256();
            for (&half, &picks) in halves.iter().zip(picks) {
                let source = _mm256_broadcastsi128_si256(cast(half));
                picked = _mm256_or_si256(picked, _mm256_shuffle_epi8(source, cast(picks)));
            }
            let sum = _mm256_add_epi8(picked, cast(*gains));
            cast(_mm256_min_epu8(sum, _mm256_sub_epi8(sum, cast(*moduli))))
        };
    }
    #[cfg(any(all(target_feature = "neon", target_arch = "aarch64"), target_feature = "simd128"))]
    if L::COUNT > 1 {
        use bytemuck::cast;

        use super::lanes::Quad;
        let mut picked = [Quad::splat(0); 2];
        for (&half, &picks) in halves.iter().zip(picks) {
            let picks: [Quad; 2] = cast(picks);
            picked = [0, 1].map(|at| picked[at] | picks[at].pick_near(cast(half)));
        }
        let [gains, moduli]: [[Quad; 2]; 2] = [cast(*gains), cast(*moduli)];
        return cast([0, 1].map(|at| picked[at].add_bytes(gains[at], moduli[at])));
    }
    std::array::from_fn(|at| {
        let picked =
            halves.iter().zip(picks).filter_map(|(half, picks)| half.get(picks[at] as usize));
        let sum = picked.fold(0, |all, byte| all | byte).wrapping_add(gains[at]);
        sum.min(sum.wrapping_sub(moduli[at]))
    })
}

/// A weight for each byte in each slot of a run. Slots are read four at a time, so up to three
/// bytes must follow the run.
#[derive(Clone, Debug)]
pub(crate) struct Weights<T> {
    first: usize,
    fours: usize,
    stride: usize,
    /// A row of `stride` for each of `4 * fours` slots, and then 256 more, so any byte is in range.
    rows: Vec<T>,
}

impl<T: Copy + Default + WrappingAdd> Weights<T> {
    /// `weight` is given each slot, and each byte below `stride`. No byte that is read may be larger.
    pub fn new(
        slots: std::ops::Range<usize>,
        stride: usize,
        weight: impl Fn(usize, u8) -> T,
    ) -> Self {
        let (first, fours) = (slots.start, slots.len().div_ceil(4));
        let mut rows = vec![T::default(); 4 * fours * stride + 256];
        for (slot, row) in slots.zip(rows.chunks_mut(stride)) {
            row.iter_mut().zip(0..=u8::MAX).for_each(|(item, byte)| *item = weight(slot, byte));
        }
        Self { first, fours, stride, rows }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.rows)
    }

    /// The sum of the weights of the bytes in `state`.
    #[inline(always)]
    pub fn sum(&self, state: &[u8]) -> T {
        self.fold(state, |a, b| a.wrapping_add(&b))
    }

    /// The same with another way to `add`, in which the order does not matter.
    #[inline(always)]
    pub fn fold(&self, state: &[u8], add: impl Fn(T, T) -> T) -> T {
        let (fours, _) = state[self.first..][..4 * self.fours].as_chunks::<4>();
        let (mut row, mut sums) = (self.rows.as_ptr(), [T::default(); 2]);
        for four in fours {
            for (index, &byte) in four.iter().enumerate() {
                // SAFETY: `row` starts one of the `4 * fours` rows, and 256 items follow the last.
                unsafe {
                    sums[index % 2] = add(sums[index % 2], *row.add(byte.into()));
                    row = row.add(self.stride);
                }
            }
        }
        add(sums[0], sums[1])
    }
}

#[cfg(test)]
mod tests {
    use rand::Rng;

    use super::*;
    use crate::runtime::{CpuLevel, Kernel};
    use crate::testing::seeded;

    struct Shuffle([Half; 3], [ByteBlock; 3], [ByteBlock; 2]);

    impl Kernel for &Shuffle {
        type Output = ByteBlock;

        #[inline(always)]
        fn run<L: Lanes>(self) -> ByteBlock {
            shuffled::<L>(&self.0, &self.1, self.2.each_ref())
        }
    }

    #[test]
    fn every_level_shuffles_and_turns_as_written() {
        let rng = &mut seeded(1);
        for modulus in [1, 2, 24, 127, 128] {
            let halves: [Half; 3] =
                [(); 3].map(|()| [(); 16].map(|()| rng.random_range(0..modulus)));
            let sources: [usize; 32] = [(); 32].map(|()| rng.random_range(0..48));
            let gains = [(); 32].map(|()| rng.random_range(0..modulus));
            let picks = |half| sources.map(|s| if s / 16 == half { s as u8 % 16 } else { NO_PICK });
            let shuffle = Shuffle(halves, [0, 1, 2].map(picks), [gains, [modulus; 32]]);
            let expected: ByteBlock = std::array::from_fn(|at| {
                (halves.as_flattened()[sources[at]] + gains[at]) % modulus
            });
            CpuLevel::available().iter().for_each(|cpu| assert_eq!(cpu.run(&shuffle), expected));
        }
    }

    #[test]
    fn only_the_run_is_summed() {
        let weights = Weights::new(1..4, 10, |slot, byte| 10u32.pow(slot as u32) * u32::from(byte));
        assert_eq!(weights.sum(&[9, 1, 2, 3, 9]), 3210);
    }
}
