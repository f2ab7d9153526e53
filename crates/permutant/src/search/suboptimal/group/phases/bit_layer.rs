//! A layer of a pruning table as a matrix of bits, on which a step is made for 64 entries at once.
//!
//! A step permutes the rows and the columns. Rows are moved whole, and so are the columns of a strip of 64
//! rows once it is transposed.

use crate::perm::{STRIP, transpose};
use crate::resources::{Budget, Halt, Held};

pub(super) struct BitLayer {
    /// The words of a row. Its bytes have the first eighth of the columns in their lowest bits, and so on,
    /// which lets entries be packed and unpacked in vectors.
    width: usize,
    rows: Held<u64>,
    /// For each step, the word of a transposed strip to which each one leads.
    shuffles: Vec<Vec<u32>>,
    moved: Vec<u64>,
    near: Vec<u64>,
}

impl BitLayer {
    /// The entries of `table` that have this `distance`. A step takes each column to the one that its shuffle names.
    pub fn new(
        table: &[u8],
        distance: u8,
        shuffles: &[Vec<u32>],
        budget: &Budget,
    ) -> Result<Self, Halt> {
        let columns = shuffles[0].len();
        let width = columns.div_ceil(STRIP);
        let mut rows = budget.zeroed(table.len() / columns * width)?;
        for (words, entries) in rows.chunks_exact_mut(width).zip(table.chunks_exact(columns)) {
            let bytes: &mut [u8] = bytemuck::cast_slice_mut(words);
            for (entries, bit) in entries.chunks(bytes.len()).zip(BITS) {
                for (byte, &entry) in bytes.iter_mut().zip(entries) {
                    *byte |= if entry == distance { bit } else { 0 };
                }
            }
        }
        let word_of = |column: usize| {
            let (byte, mut bytes) = (column % (8 * width), [0; 8]);
            bytes[byte % 8] = BITS[column / (8 * width)];
            u64::from_ne_bytes(bytes).trailing_zeros() * width as u32 + byte as u32 / 8
        };
        let words = Vec::from_iter((0..columns).map(word_of));
        let transposed = |shuffle: &Vec<u32>| {
            let mut all = vec![0; STRIP * width];
            words
                .iter()
                .zip(shuffle)
                .for_each(|(&own, &to)| all[own as usize] = words[to as usize]);
            all
        };
        let (shuffles, strip) = (shuffles.iter().map(transposed).collect(), vec![0; STRIP * width]);
        Ok(Self { width, rows, shuffles, moved: strip.clone(), near: strip })
    }

    /// Lowers to `most` the entries of a strip from which one of `steps` leads into the layer. `targets` has the
    /// row after each step, for each row of the strip.
    pub fn lower(&mut self, strip: &mut [u8], targets: &[u32], steps: &[usize], most: u8) {
        let Self { width, ref rows, ref shuffles, ref mut moved, ref mut near } = *self;
        let targets = targets.chunks_exact(shuffles.len());
        near.fill(0);
        for &step in steps {
            for (own, targets) in moved.chunks_exact_mut(width).zip(targets.clone()) {
                own.copy_from_slice(&rows[targets[step] as usize * width..][..width]);
            }
            transpose(moved);
            near.iter_mut().zip(&shuffles[step]).for_each(|(own, &to)| *own |= moved[to as usize]);
        }
        transpose(near);
        let columns = strip.len() / targets.len();
        for (words, entries) in near.chunks_exact(width).zip(strip.chunks_exact_mut(columns)) {
            let bytes: &[u8] = bytemuck::cast_slice(words);
            for (entries, bit) in entries.chunks_mut(bytes.len()).zip(BITS) {
                for (entry, &byte) in entries.iter_mut().zip(bytes) {
                    *entry = (*entry).min(if byte & bit == 0 { u8::MAX } else { most });
                }
            }
        }
    }
}

const BITS: [u8; 8] = [1, 2, 4, 8, 16, 32, 64, 128];
