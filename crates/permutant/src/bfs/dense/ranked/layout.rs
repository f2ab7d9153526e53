//! Where the slots lie in a word.

use std::ops::{BitAnd, BitOr, Shl, Shr};

use num_traits::AsPrimitive;

use crate::analysis::{Code, Skeleton};

pub(in crate::bfs::dense) trait StateWord:
    Ord
    + Send
    + Sync
    + std::fmt::Debug
    + std::iter::Sum
    + From<u64>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + Shl<usize, Output = Self>
    + Shr<usize, Output = Self>
    + AsPrimitive<usize>
{
}

impl StateWord for u64 {}
impl StateWord for u128 {}

/// Adjacent bits of a word.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct BitRun {
    pub shift: usize,
    pub bits: usize,
}

impl BitRun {
    #[inline(always)]
    pub fn read<W: StateWord>(self, word: W) -> usize {
        (word >> self.shift).as_() & ((1 << self.bits) - 1)
    }

    pub fn write<W: StateWord>(self, value: usize) -> W {
        W::from(value as u64) << self.shift
    }
}

/// Where a slot lies in the word. It holds its code less the first of its orbit.
#[derive(Clone, Copy, Debug)]
pub(super) struct SlotField {
    pub run: BitRun,
    first: usize,
    codes: usize,
}

impl SlotField {
    pub fn codes(self) -> impl Iterator<Item = Code> {
        (self.first..self.first + self.codes).map(|code| code as Code)
    }

    pub fn mask<W: StateWord>(self) -> W {
        self.run.write((1 << self.run.bits) - 1)
    }

    pub fn read<W: StateWord>(self, word: W) -> Option<Code> {
        let value = self.run.read(word);
        (value < self.codes).then_some((self.first + value) as Code)
    }

    pub fn write<W: StateWord>(self, code: Code) -> W {
        self.run.write(usize::from(code) - self.first)
    }
}

#[derive(Debug)]
pub(in crate::bfs::dense) struct WordLayout {
    /// For each slot, from the lowest bits up.
    pub(super) fields: Vec<SlotField>,
    pub(super) bits: usize,
}

impl WordLayout {
    /// `None` if the slots do not fit in a `W`.
    pub(super) fn of<W: StateWord>(skeleton: &Skeleton) -> Option<Self> {
        let (mut fields, mut total) = (Vec::new(), 0);
        for (orbit, (slots, _)) in skeleton.orbits.iter().enumerate() {
            let kinds = || skeleton.kinds.iter().filter(|kind| kind.orbit == orbit);
            let first = kinds().map(|kind| kind.codes.start).min().unwrap_or(0);
            let codes: usize = kinds().map(|kind| kind.codes.len()).sum();
            let bits = codes.next_power_of_two().ilog2() as usize;
            for _ in slots.clone() {
                // A field of no bits may follow a full word, by whose width nothing can be shifted.
                let shift = total.min(8 * size_of::<W>() - 1);
                fields.push(SlotField { run: BitRun { shift, bits }, first, codes });
                total += bits;
            }
        }
        (total <= 8 * size_of::<W>()).then_some(Self { fields, bits: total })
    }

    /// Divides the fields into runs of at most `most_bits`, from the lowest up.
    pub(super) fn runs(&self, most_bits: usize) -> Vec<(BitRun, &[SlotField])> {
        let (mut runs, mut rest) = (Vec::new(), &self.fields[..]);
        while let Some(first) = rest.first() {
            let (mut run, mut count) = (first.run, 1);
            while let Some(next) = rest.get(count).filter(|f| run.bits + f.run.bits <= most_bits) {
                run.bits += next.run.bits;
                count += 1;
            }
            runs.push((run, &rest[..count]));
            rest = &rest[count..];
        }
        runs
    }
}

/// The pieces that are left of `counts`, a number for each kind, once `fields` of `word` have taken
/// theirs. `None` if they are not all there.
pub(super) fn left_over<W: StateWord>(
    skeleton: &Skeleton,
    counts: &[usize],
    fields: &[SlotField],
    word: W,
) -> Option<Vec<usize>> {
    let mut counts = counts.to_vec();
    for field in fields {
        let count = &mut counts[skeleton.kind_number(field.read(word)?)];
        *count = count.checked_sub(1)?;
    }
    Some(counts)
}
