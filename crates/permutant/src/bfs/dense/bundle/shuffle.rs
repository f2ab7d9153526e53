//! Carries a block along a link: one shuffle of its bits, one of its lanes and one of its rows.

use super::fibre::Fibre;
use super::plan::AXES;
use crate::runtime::{CpuLevel, Kernel, Lanes, prefetch};

/// A row at its widest. Rows are read as whole vectors, so this much must follow the last block.
pub(super) const ROW: usize = 32;

/// The tables for each change along each axis.
#[derive(Debug)]
pub(super) struct Shuffles {
    /// A word is shuffled a digit at a time: these are the images of each value of each digit.
    digits: Vec<Vec<u32>>,
    /// The lane that each lane comes from.
    lanes: Vec<[u32; ROW]>,
    /// The row that each row goes to.
    rows: Vec<Vec<u16>>,
    pub width: usize,
    has_top_byte: bool,
}

/// A vector looks a digit up among its own lanes. A single lane looks up a byte in memory.
const fn digit_bits<L: Lanes>() -> usize {
    if L::COUNT == 1 { 8 } else { L::COUNT.ilog2() as usize }
}

struct DigitBits;

impl Kernel for DigitBits {
    type Output = usize;

    fn run<L: Lanes>(self) -> usize {
        digit_bits::<L>()
    }
}

impl Shuffles {
    pub fn new(fibre: &Fibre, cpu: CpuLevel) -> Self {
        let ([bits, lanes, rows], digit_bits) = (&fibre.axes, cpu.run(DigitBits));
        let digits = |change: u16| {
            let image = |entry: usize| {
                let (first, value) =
                    ((entry >> digit_bits) * digit_bits, entry % (1 << digit_bits));
                let set = bits.all().skip(first).take(digit_bits).zip(0..);
                set.map(|(bit, place)| ((value as u32 >> place) & 1) << bits.product(bit, change))
                    .sum()
            };
            (0..32usize.div_ceil(digit_bits) << digit_bits).map(image).collect()
        };
        let lane_sources = |change: u16| {
            let mut sources = [0; ROW];
            lanes
                .all()
                .for_each(|lane| sources[usize::from(lanes.product(lane, change))] = lane.into());
            sources
        };
        let row_images = |change: u16| {
            fibre
                .rows
                .iter()
                .map(|row| fibre.row_of[usize::from(rows.product(row[0], change))])
                .collect()
        };
        Self {
            digits: bits.all().map(digits).collect(),
            lanes: lanes.all().map(lane_sources).collect(),
            rows: rows.all().map(row_images).collect(),
            width: fibre.width(),
            has_top_byte: bits.len() > 24,
        }
    }

    /// Adds the image of the block at the start of `source` to `reached`, whose rows may get anything
    /// beyond their width. Meanwhile it prefetches the block at the start of `next`.
    #[inline(always)]
    pub fn carry<L: Lanes>(
        &self,
        changes: [u16; AXES],
        source: &[u32],
        next: &[u32],
        reached: &mut [[u32; ROW]],
    ) {
        let [bits, lanes, rows] = changes.map(usize::from);
        let carry = Carry {
            digits: &self.digits[bits],
            lanes: &self.lanes[lanes],
            rows: &self.rows[rows],
            keeps_bits: bits == 0,
            keeps_lanes: lanes == 0,
            width: self.width,
            source,
            next,
        };
        match (self.width.div_ceil(L::COUNT), self.has_top_byte) {
            _ if L::COUNT == 1 => carry.by_words(reached),
            (1, false) => carry.by_vectors::<L, 1, 24>(reached),
            (1, true) => carry.by_vectors::<L, 1, 32>(reached),
            (2, false) => carry.by_vectors::<L, 2, 24>(reached),
            (2, true) => carry.by_vectors::<L, 2, 32>(reached),
            // No row is wider, and saying so spares compiling the rest.
            _ if 2 * L::COUNT >= ROW => unreachable!(),
            (3, false) => carry.by_vectors::<L, 3, 24>(reached),
            (3, true) => carry.by_vectors::<L, 3, 32>(reached),
            _ => carry.by_vectors::<L, 4, 32>(reached),
        }
    }
}

/// Moves the rows of `reached` into `block`, which must be followed by a row of slack.
#[inline(always)]
pub(super) fn take_rows(reached: &mut [[u32; ROW]], width: usize, block: &mut [u32]) {
    for (index, row) in reached.iter_mut().enumerate() {
        // What lies beyond the width is overwritten by the next row.
        block[index * width..][..ROW].copy_from_slice(row);
        *row = [0; ROW];
    }
}

struct Carry<'a> {
    digits: &'a [u32],
    lanes: &'a [u32; ROW],
    rows: &'a [u16],
    /// Many links change nothing along an axis: those by which blocks were found, for a start.
    keeps_bits: bool,
    keeps_lanes: bool,
    width: usize,
    source: &'a [u32],
    next: &'a [u32],
}

impl Carry<'_> {
    #[inline(always)]
    fn by_words(&self, reached: &mut [[u32; ROW]]) {
        let [a, b, c, d] = self.digits.as_chunks::<256>().0 else { return };
        for (index, &to) in self.rows.iter().enumerate() {
            let row = &self.source[index * self.width..][..ROW];
            prefetch(self.next, index * self.width);
            for (reached, &lane) in
                reached[usize::from(to)].iter_mut().zip(&self.lanes[..self.width])
            {
                let bytes = row[lane as usize % ROW].to_le_bytes().map(usize::from);
                *reached |= a[bytes[0]] | b[bytes[1]] | c[bytes[2]] | d[bytes[3]];
            }
        }
    }

    #[inline(always)]
    fn by_vectors<L: Lanes, const VECTORS: usize, const BITS: usize>(
        &self,
        reached: &mut [[u32; ROW]],
    ) {
        let (zero, digit_bits) = (L::splat(0), digit_bits::<L>());
        let mut digits = [zero; 11];
        let digits = &mut digits[..BITS.div_ceil(digit_bits)];
        for (index, images) in digits.iter_mut().enumerate() {
            *images = L::load(&self.digits[index * L::COUNT..]);
        }
        // For each vector of a row, its lanes' sources, and which of them lie in each vector.
        let mut plans = [(zero, [zero; VECTORS]); VECTORS];
        for (index, (sources, within)) in plans.iter_mut().enumerate() {
            *sources = L::load(&self.lanes[index * L::COUNT..]);
            for (vector, within) in (0..).zip(within) {
                *within = ((*sources >> digit_bits as u32) ^ vector).is_zero();
            }
        }
        for (index, &to) in self.rows.iter().enumerate() {
            let row = &self.source[index * self.width..][..ROW];
            prefetch(self.next, index * self.width);
            if VECTORS * L::COUNT > 16 {
                prefetch(self.next, index * self.width + 16);
            }
            let reached = &mut reached[usize::from(to)];
            for (index, &(sources, within)) in plans.iter().enumerate() {
                let mut word = L::load(&row[index * L::COUNT..]);
                if !self.keeps_lanes {
                    word = L::load(row).arrange(sources);
                    for (vector, within) in within.iter().enumerate().skip(1) {
                        word = within
                            .select(L::load(&row[vector * L::COUNT..]).arrange(sources), word);
                    }
                }
                let mut sum = L::load(&reached[index * L::COUNT..]);
                if self.keeps_bits {
                    sum = sum | word;
                } else {
                    for (place, images) in digits.iter().enumerate() {
                        sum = sum | images.arrange(word >> (place * digit_bits) as u32);
                    }
                }
                sum.store(&mut reached[index * L::COUNT..]);
            }
        }
    }
}
