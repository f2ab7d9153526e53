//! Where the slots lie in a word, and tables that rearrange them a run of bits at a time.

use std::ops::{BitAnd, BitOr, Shl, Shr};

use crate::analysis::{Code, Skeleton};

/// Slots are moved in runs of at most this many bits.
const RUN_BITS: usize = 11;
/// The runs whose shifts and tables stay in registers together.
const RUNS_IN_A_PASS: usize = 4;

pub(in crate::enumerate::dense) trait Word:
    Copy
    + Ord
    + Send
    + Sync
    + std::fmt::Debug
    + std::iter::Sum
    + From<u64>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + Shl<usize, Output = Self>
    + Shr<usize, Output = Self>
{
    fn low_bits(self) -> usize;
}

impl Word for u64 {
    #[inline(always)]
    fn low_bits(self) -> usize {
        self as usize
    }
}

impl Word for u128 {
    #[inline(always)]
    fn low_bits(self) -> usize {
        self as usize
    }
}

/// Adjacent bits of a word.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Run {
    pub shift: usize,
    pub bits: usize,
}

impl Run {
    #[inline(always)]
    pub fn read<W: Word>(self, word: W) -> usize {
        (word >> self.shift).low_bits() & ((1 << self.bits) - 1)
    }

    pub fn write<W: Word>(self, value: usize) -> W {
        W::from(value as u64) << self.shift
    }
}

/// Where a slot lies in the word. It holds its code less the first of its orbit.
#[derive(Clone, Copy, Debug)]
pub(super) struct Field {
    pub run: Run,
    first: usize,
    codes: usize,
}

impl Field {
    pub fn codes(self) -> impl Iterator<Item = Code> {
        (self.first..self.first + self.codes).map(|code| code as Code)
    }

    pub fn mask<W: Word>(self) -> W {
        self.run.write((1 << self.run.bits) - 1)
    }

    pub fn read<W: Word>(self, word: W) -> Option<Code> {
        let value = self.run.read(word);
        (value < self.codes).then_some((self.first + value) as Code)
    }

    pub fn write<W: Word>(self, code: Code) -> W {
        self.run.write(usize::from(code) - self.first)
    }
}

#[derive(Debug)]
pub(in crate::enumerate::dense) struct Layout {
    /// For each slot, from the lowest bits up.
    pub(super) fields: Vec<Field>,
    pub(super) bits: usize,
}

impl Layout {
    /// `None` if the slots do not fit in a `W`.
    pub(super) fn of<W: Word>(skeleton: &Skeleton) -> Option<Self> {
        let (mut fields, mut total) = (Vec::new(), 0);
        for (orbit, (slots, _)) in skeleton.orbits.iter().enumerate() {
            let kinds = || skeleton.kinds.iter().filter(|kind| kind.orbit == orbit);
            let first = kinds().map(|kind| kind.codes.start).min().unwrap_or(0);
            let codes: usize = kinds().map(|kind| kind.codes.len()).sum();
            let bits = codes.next_power_of_two().ilog2() as usize;
            for _ in slots.clone() {
                // A field of no bits may follow a full word, by whose width nothing can be shifted.
                let shift = total.min(8 * size_of::<W>() - 1);
                fields.push(Field { run: Run { shift, bits }, first, codes });
                total += bits;
            }
        }
        (total <= 8 * size_of::<W>()).then_some(Self { fields, bits: total })
    }

    /// Divides the fields into runs of at most `most_bits`, from the lowest up.
    pub(super) fn runs(&self, most_bits: usize) -> Vec<(Run, &[Field])> {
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

    pub(super) fn map_bytes<W: Word>(&self) -> u64 {
        ((self.runs(RUN_BITS).len() * size_of::<W>()) as u64) << RUN_BITS
    }

    /// The map that gives each slot what `carry` makes of the code in its `source`.
    pub(super) fn map<W: Word>(
        &self,
        source: impl Fn(usize) -> usize,
        carry: impl Fn(usize, Code) -> Code,
    ) -> Map<W> {
        let mut targets = vec![0; self.fields.len()];
        (0..targets.len()).for_each(|slot| targets[source(slot)] = slot);
        let (mut map, mut targets) = (Map { runs: Vec::new(), images: Vec::new() }, targets.iter());
        for (run, fields) in self.runs(RUN_BITS) {
            let mut images = [W::from(0); 1 << RUN_BITS];
            for (from, &to) in fields.iter().zip(&mut targets) {
                for (value, image) in images[..1 << run.bits].iter_mut().enumerate() {
                    if let Some(code) = from.read(run.write::<W>(value)) {
                        *image = *image | self.fields[to].write(carry(to, code));
                    }
                }
            }
            map.runs.push(run);
            map.images.push(images);
        }
        map
    }
}

/// The pieces that are left of `counts`, a number for each kind, once `fields` of `word` have taken
/// theirs. `None` if they are not all there.
pub(super) fn left_over<W: Word>(
    skeleton: &Skeleton,
    counts: &[usize],
    fields: &[Field],
    word: W,
) -> Option<Vec<usize>> {
    let mut counts = counts.to_vec();
    for field in fields {
        let count = &mut counts[skeleton.kind_number(field.read(word)?)];
        *count = count.checked_sub(1)?;
    }
    Some(counts)
}

/// A move or a symmetry: for each run, the image of each value.
#[derive(Debug)]
pub(super) struct Map<W> {
    runs: Vec<Run>,
    images: Vec<[W; 1 << RUN_BITS]>,
}

impl<W: Word> Map<W> {
    pub fn push_images(&self, states: &[W], images: &mut Vec<W>) {
        let start = images.len();
        images.resize(start + states.len(), W::from(0));
        for first in (0..self.runs.len()).step_by(RUNS_IN_A_PASS) {
            match self.runs.len() - first {
                1 => self.pass::<1>(first, states, &mut images[start..]),
                2 => self.pass::<2>(first, states, &mut images[start..]),
                3 => self.pass::<3>(first, states, &mut images[start..]),
                _ => self.pass::<RUNS_IN_A_PASS>(first, states, &mut images[start..]),
            }
        }
    }

    fn pass<const RUNS: usize>(&self, first: usize, states: &[W], images: &mut [W]) {
        let runs: [Run; RUNS] = std::array::from_fn(|run| self.runs[first + run]);
        let tables = &self.images[first..][..RUNS];
        for (image, &state) in images.iter_mut().zip(states) {
            let part = |run: usize| tables[run][runs[run].read(state) % (1 << RUN_BITS)];
            *image = (0..RUNS).fold(*image, |image, run| image | part(run));
        }
    }
}
