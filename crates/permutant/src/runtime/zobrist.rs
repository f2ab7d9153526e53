//! Zobrist hashing of a state and all its symmetric images at once. Each image has a byte of a row.
//! A symmetry only reorders those bytes, and the hash does not depend on their order, so no state is
//! ever brought to a canonical form.

use std::array::from_fn;
use std::ops::BitXor;

use super::Lanes;

/// The bytes of a row.
pub(crate) const MOST_IMAGES: usize = 64;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(align(64))]
pub(crate) struct Row([u32; MOST_IMAGES / 4]);

impl Row {
    pub fn of(bytes: [u8; MOST_IMAGES]) -> Self {
        Self(bytemuck::cast(bytes))
    }

    /// Two sums of powers of its bytes, mixed. They have some 58 bits of entropy.
    #[inline(always)]
    pub fn hash<L: Lanes>(self) -> u64 {
        let (mut squares, mut fourths) = (L::splat(0), L::splat(0));
        for words in self.0.chunks_exact(L::COUNT) {
            for shift in [0, 8, 16, 24] {
                let base = (L::load(words) >> shift) & 0xff | 0x6C8E_9D00;
                let square = base * base;
                (squares, fourths) = (squares + square, fourths + square * square);
            }
        }
        let (low, high) = (squares.total(), fourths.total());
        let product = (u128::from(high) << 32 | u128::from(low)) * 0x9E37_79B9_7F4A_7C15;
        product as u64 ^ (product >> 64) as u64
    }
}

impl BitXor for Row {
    type Output = Self;

    #[inline(always)]
    fn bitxor(self, other: Self) -> Self {
        Self(from_fn(|at| self.0[at] ^ other.0[at]))
    }
}

/// A slot, and the offset in bytes of the rows of its codes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Term {
    slot: u32,
    offset: u32,
}

/// Names one of the sums of [`Rows`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Sum(usize);

/// Sums of a row for the code in each slot. Slots and sums that are equal share their rows, which then
/// stay in the nearest cache.
#[derive(Debug)]
pub(crate) struct Rows {
    /// For each slot, how many there are.
    codes: Vec<usize>,
    /// They begin with a row of zeros for each code of the first slot, and 256 follow the last in use.
    rows: Vec<Row>,
    firsts: Vec<usize>,
    /// Terms are read four at a time, and the default one adds nothing.
    sums: Vec<Vec<[Term; 4]>>,
}

impl Rows {
    /// There must be a slot, and each has from 1 to 256 `codes`.
    pub fn new(codes: Vec<usize>) -> Self {
        Self {
            rows: vec![Row::default(); codes[0] + 256],
            codes,
            firsts: Vec::new(),
            sums: Vec::new(),
        }
    }

    /// Adds the sum of `row` for each slot and the code in it.
    pub fn add(&mut self, row: impl Fn(usize, u8) -> Row) -> Sum {
        let terms = (0..self.codes.len()).filter_map(|slot| {
            let own = (0..=u8::MAX).take(self.codes[slot]).map(|code| row(slot, code));
            self.term(slot, own.collect())
        });
        let terms = terms.collect();
        self.name(terms)
    }

    /// Adds a part of a sum. Each of `terms` is a slot of it, the slot to be read in its place, and what
    /// becomes of the code there.
    pub fn rearranged(
        &mut self,
        Sum(sum): Sum,
        terms: impl Iterator<Item = (usize, usize, impl Fn(u8) -> u8)>,
    ) -> Sum {
        let terms = terms.filter_map(|(slot, source, recode)| {
            let mut all = self.sums[sum].as_flattened().iter();
            let first =
                all.find(|own| own.slot as usize == slot)?.offset as usize / size_of::<Row>();
            let codes = (0..=u8::MAX).take(self.codes[source]);
            self.term(
                source,
                codes.map(|code| self.rows[first + usize::from(recode(code))]).collect(),
            )
        });
        let terms = terms.collect();
        self.name(terms)
    }

    /// `None` if the rows of its codes add nothing.
    fn term(&mut self, slot: usize, own: Vec<Row>) -> Option<Term> {
        own.iter().find(|&&row| row != Row::default())?;
        let used = &self.rows[..self.rows.len() - 256];
        let known = self.firsts.iter().find(|&&first| used[first..].starts_with(&own));
        let first = known.copied().unwrap_or_else(|| {
            let first = self.rows.len() - 256;
            self.rows.splice(first..first, own);
            self.firsts.push(first);
            first
        });
        Some(Term { slot: slot as u32, offset: (first * size_of::<Row>()) as u32 })
    }

    fn name(&mut self, mut terms: Vec<Term>) -> Sum {
        terms.resize(terms.len().next_multiple_of(4), Term::default());
        let terms = terms.as_chunks().0;
        Sum(self.sums.iter().position(|known| known == terms).unwrap_or_else(|| {
            self.sums.push(terms.to_vec());
            self.sums.len() - 1
        }))
    }

    pub fn bytes(&self) -> usize {
        self.rows.capacity() * size_of::<Row>()
    }

    /// Adds a sum for `state` to `row`.
    #[inline(always)]
    pub fn sum<L: Lanes>(&self, mut row: Row, Sum(sum): Sum, state: &[u8]) -> Row {
        let state = &state[..self.codes.len()];
        for four in &self.sums[sum] {
            for &Term { slot, offset } in four {
                // SAFETY: a term's slot is one of `codes`, and 256 rows follow its offset.
                let other = unsafe {
                    let code = *state.get_unchecked(slot as usize);
                    &*self.rows.as_ptr().byte_add(offset as usize).add(code.into())
                };
                // With plain numbers, the compiler vectorises across the terms, by slow gathers.
                for at in (0..row.0.len()).step_by(L::COUNT) {
                    (L::load(&row.0[at..]) ^ L::load(&other.0[at..])).store(&mut row.0[at..]);
                }
            }
        }
        row
    }
}

#[cfg(test)]
mod tests {
    use rand::Rng;
    use rand::seq::SliceRandom;

    use super::*;
    use crate::runtime::{CpuLevel, Kernel};
    use crate::testing::seeded;

    impl Kernel for Row {
        type Output = u64;

        fn run<L: Lanes>(self) -> u64 {
            self.hash::<L>()
        }
    }

    struct Summing<'a>(&'a Rows, Sum, &'a [u8]);

    impl Kernel for Summing<'_> {
        type Output = Row;

        fn run<L: Lanes>(self) -> Row {
            self.0.sum::<L>(Row::default(), self.1, self.2)
        }
    }

    #[test]
    fn a_hash_depends_on_the_bytes_but_not_on_their_order_or_the_level() {
        let rng = &mut seeded(0);
        for _ in 0..200 {
            let mut bytes: [u8; MOST_IMAGES] = from_fn(|_| rng.random());
            let hash = CpuLevel::available()[0].run(Row::of(bytes));
            bytes.shuffle(rng);
            CpuLevel::available().iter().for_each(|cpu| assert_eq!(cpu.run(Row::of(bytes)), hash));
            bytes[0] ^= 1;
            assert_ne!(CpuLevel::best().run(Row::of(bytes)), hash);
        }
    }

    #[test]
    fn shared_rows_give_the_plain_sum() {
        let row = |slot: usize, code: u8| Row::of([(slot as u8 % 3) * (code + 1); MOST_IMAGES]);
        let (mut rows, state) = (Rows::new(vec![2, 3, 3, 3, 5, 2, 4, 4]), [1, 2, 0, 2, 4, 1, 3, 3]);
        let sum = rows.add(row);
        let plain = (0..8).fold(Row::default(), |all, slot| all ^ row(slot, state[slot]));
        assert_eq!(rows.add(row), sum);
        for cpu in CpuLevel::available() {
            assert_eq!(cpu.run(Summing(&rows, sum, &state)), plain);
        }
    }
}
