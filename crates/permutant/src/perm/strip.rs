//! Strips of a matrix of bits. Once one is transposed, a column is a word, so columns can be permuted as fast as rows.

/// The rows of a strip.
pub(crate) const STRIP: usize = 64;

/// Transposes each square of 64 rows and one word, by exchanging ever smaller corners. Bit `b` of word `w`
/// of each row is then in word `w` of row `b`.
#[inline(always)]
pub(crate) fn transpose(strip: &mut [u64]) {
    let (width, mut mask) = (strip.len() / STRIP, u64::MAX);
    for shift in [32, 16, 8, 4, 2, 1] {
        mask ^= mask << shift;
        for rows in strip.chunks_exact_mut(2 * shift * width) {
            let (upper, lower) = rows.split_at_mut(shift * width);
            for (upper, lower) in upper.iter_mut().zip(lower) {
                let exchanged = (*upper >> shift ^ *lower) & mask;
                (*upper, *lower) = (*upper ^ exchanged << shift, *lower ^ exchanged);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::Rng;

    use super::{STRIP, transpose};

    #[test]
    fn rows_and_bits_change_places() {
        let rng = &mut crate::testing::seeded(0);
        for width in 1..6 {
            let before = Vec::from_iter((0..STRIP * width).map(|_| rng.random::<u64>()));
            let mut after = before.clone();
            transpose(&mut after);
            for (at, bit) in (0..before.len()).flat_map(|at| (0..64).map(move |bit| (at, bit))) {
                let (row, word) = (at / width, at % width);
                assert_eq!(before[at] >> bit & 1, after[bit * width + word] >> row & 1);
            }
        }
    }
}
