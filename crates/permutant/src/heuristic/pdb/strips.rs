//! Carries a layer along up to 64 links at once, as a bit for each entry. The links must permute the
//! entries of their rows alike.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::database::{low_bits, zeros};
use crate::perm::{STRIP, transpose};
use crate::resources::{Budget, Reservation};
use crate::runtime::prefetch;

/// A row, and the one that a move takes it to.
#[derive(Clone, Copy)]
pub(super) struct RowLink {
    /// The same for all links whose rows need the same symmetry.
    pub kind: u32,
    /// The value of the head after the move.
    pub head: u32,
    pub row: usize,
    pub source: usize,
}

/// A row's words are cut into `BITS` runs, whose bits are interleaved, which takes only vector shifts.
pub(super) struct Strips<const BITS: usize> {
    /// The words of a row of entries, and of bits.
    width: usize,
    narrow: usize,
    /// For each entry of a row, its word in a transposed strip.
    columns: Vec<u32>,
    /// A copy of one row, as atomic words cannot be read in vectors.
    copy: Vec<u64>,
    before: Vec<u64>,
    after: Vec<u64>,
    /// For each of the rows from `first`, the entries that lead into the layer.
    reached: Vec<u64>,
    first: usize,
    _memory: Reservation,
}

impl<const BITS: usize> Strips<BITS> {
    /// For so many `rows` of so many `entries`. `None` if there is no memory for it.
    pub fn new(first: usize, rows: usize, entries: usize, budget: &Budget) -> Option<Self> {
        let width = (entries * BITS).div_ceil(64);
        let (narrow, in_a_word) = (width.div_ceil(BITS), 64 / BITS);
        let memory = budget.reserve((8 * narrow * (rows + 3 * STRIP)) as u64).ok()?;
        let mut columns = Vec::with_capacity(width * in_a_word);
        for word in 0..width {
            let column = |entry| ((BITS * entry + word / narrow) * narrow + word % narrow) as u32;
            columns.extend((0..in_a_word).map(column));
        }
        let [copy, before, after, reached] =
            [BITS, STRIP, STRIP, rows].map(|n| vec![0; n * narrow]);
        Some(Self { width, narrow, columns, copy, before, after, reached, first, _memory: memory })
    }

    /// Notes the entries that lead to one with the value `sought`. `images` has for each entry of a source
    /// the one that leads to it.
    #[inline(always)]
    pub fn carry(
        &mut self,
        words: &[AtomicU64],
        links: &[RowLink],
        sought: u64,
        images: impl Iterator<Item = usize>,
    ) {
        let Self { width, narrow, first, ref columns, .. } = *self;
        for (at, bits) in self.before.chunks_exact_mut(narrow).enumerate().take(links.len()) {
            if let Some(later) = links.get(at + 2) {
                (0..width.min(128) + 7)
                    .step_by(8)
                    .for_each(|w| prefetch(words, later.source * width + w));
            }
            let source = &words[links[at].source * width..][..width];
            self.copy.iter_mut().zip(source).for_each(|(own, word)| *own = word.load(Relaxed));
            let runs: [_; BITS] = std::array::from_fn(|run| &self.copy[run * narrow..][..narrow]);
            for (at, own) in bits[..narrow].iter_mut().enumerate() {
                *own =
                    (0..BITS).fold(0, |all, run| all | zeros(runs[run][at] ^ sought, BITS) << run);
            }
        }
        transpose(&mut self.before);
        let (before, after) = (&self.before[..], &mut self.after[..]);
        after.fill(0);
        // Entries that stand for no state may share an image.
        for (&column, image) in columns.iter().zip(images) {
            after[columns[image] as usize] |= before[column as usize];
        }
        transpose(after);
        for (bits, link) in after.chunks_exact(narrow).zip(links) {
            let reached = &mut self.reached[(link.row - first) * narrow..];
            reached.iter_mut().zip(bits).for_each(|(own, bits)| *own |= bits);
        }
    }

    /// Sets to 1 those of a row's noted entries that are 0, and counts them.
    #[inline(always)]
    pub fn enter(&self, words: &[AtomicU64], row: usize) -> u64 {
        let reached = &self.reached[(row - self.first) * self.narrow..][..self.narrow];
        let (runs, mut count) = (words[row * self.width..][..self.width].chunks(self.narrow), 0);
        for (run, words) in runs.enumerate().filter(|_| reached.iter().any(|&bits| bits != 0)) {
            for (word, bits) in words.iter().zip(reached) {
                let old = word.load(Relaxed);
                let new = (bits >> run) & low_bits(BITS) & zeros(old, BITS);
                word.store(old | new, Relaxed);
                count += u64::from(new.count_ones());
            }
        }
        count
    }
}
