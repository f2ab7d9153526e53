use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::{Lanes, MOST_LANES};
use crate::runtime::{CpuLevel, Kernel};

/// Every operation on two rows of numbers.
struct Exercise([u32; MOST_LANES], [u32; MOST_LANES], [u8; 32]);

impl Kernel for &Exercise {
    type Output = (Vec<[u32; MOST_LANES]>, Vec<u32>, u32);

    fn run<L: Lanes>(self) -> Self::Output {
        let (mut results, mut packed) = (vec![[0; MOST_LANES]; 16], Vec::new());
        let mut total = 0u32;
        for at in (0..MOST_LANES).step_by(L::COUNT) {
            let (a, b) = (L::load(&self.0[at..]), L::load(&self.1[at..]));
            let operators = [a + b, a - b, a * b, a & b, a | b, a ^ b, a << b, a >> b];
            let others = [a.count_ones(), b.is_zero(), (a & 31).pick(&self.2), b.gather(&self.2)];
            let derived =
                [a.has_bit(b), b.is_zero().select(a, a + 1), a << self.1[0], a >> self.1[0]];
            for (row, lanes) in
                results.iter_mut().zip(operators.iter().chain(&others).chain(&derived))
            {
                lanes.store(&mut row[at..]);
            }
            let mut front = [0; MOST_LANES];
            b.arrange(L::packing(a.top_bits())).store(&mut front);
            let (count, mut stored) = (a.top_bits().count_ones() as usize, [0; MOST_LANES]);
            b.store_chosen(a.top_bits(), &mut stored);
            assert_eq!(stored[..count], front[..count]);
            packed.extend(&front[..count]);
            total = total.wrapping_add(a.total());
        }
        (results, packed, total)
    }
}

#[test]
fn every_width_agrees_with_a_single_lane() {
    compare_widths();
}

/// tests/kernels.rs runs this as WebAssembly.
pub(crate) fn compare_widths() {
    let (rng, levels) = (&mut ChaCha8Rng::seed_from_u64(0), CpuLevel::available());
    for _ in 0..2000 {
        let mixed =
            std::array::from_fn(|_| rng.random::<u32>() >> [0, 26, 30][rng.random_range(0..3)]);
        let exercise = Exercise(rng.random(), mixed, rng.random());
        levels.iter().for_each(|level| assert_eq!(level.run(&exercise), levels[0].run(&exercise)));
    }
}
