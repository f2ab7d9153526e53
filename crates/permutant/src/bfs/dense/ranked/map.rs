//! A move or a symmetry, as it acts on states that are packed in words.

use super::layout::{BitRun, StateWord, WordLayout};
use crate::analysis::Code;

/// Slots are looked up in runs of at most this many bits.
const RUN_BITS: usize = 11;
/// The runs whose shifts and tables stay in registers together; and likewise the shifts.
const RUNS_IN_A_PASS: usize = 4;
const SHIFTS_IN_A_PASS: usize = 3;

#[derive(Debug)]
pub(super) enum WordMap<W> {
    /// For each run, the image of each value.
    Tables(Vec<BitRun>, Vec<[W; 1 << RUN_BITS]>),
    /// Where no piece changes and all travel by a few distances, as in a ring, this needs no look-up,
    /// and so moves a vector of states at a time.
    Shifts(Vec<Shift<W>>),
}

/// The bits that travel by one distance. Either `up` or `down` is 0.
#[derive(Clone, Copy, Debug)]
pub(super) struct Shift<W> {
    mask: W,
    up: usize,
    down: usize,
}

impl<W: StateWord> WordMap<W> {
    /// The most memory that one takes.
    pub fn bytes(layout: &WordLayout) -> u64 {
        ((layout.runs(RUN_BITS).len() * size_of::<W>()) as u64) << RUN_BITS
    }

    /// The map that gives each slot what `carry` makes of the code in its `source`.
    pub fn new(
        layout: &WordLayout,
        source: &dyn Fn(usize) -> usize,
        carry: &dyn Fn(usize, Code) -> Code,
    ) -> Self {
        let mut targets = vec![0; layout.fields.len()];
        (0..targets.len()).for_each(|slot| targets[source(slot)] = slot);
        // A look-up costs as much as two shifts of narrow words, or one of wide ones.
        let most = layout.runs(RUN_BITS).len() * 16 / size_of::<W>();
        match Self::shifts(layout, &targets, carry).filter(|shifts| shifts.len() <= most) {
            Some(mut shifts) => {
                let idle = Shift { mask: 0.into(), up: 0, down: 0 };
                shifts.resize(shifts.len().next_multiple_of(SHIFTS_IN_A_PASS), idle);
                Self::Shifts(shifts)
            }
            None => Self::tables(layout, &targets, carry),
        }
    }

    /// `None` if some slot's bits change on the way.
    fn shifts(
        WordLayout { fields, .. }: &WordLayout,
        targets: &[usize],
        carry: &dyn Fn(usize, Code) -> Code,
    ) -> Option<Vec<Shift<W>>> {
        let mut shifts: Vec<Shift<W>> = Vec::new();
        for (from, &to) in fields.iter().zip(targets) {
            if !from.codes().map(|code| carry(to, code)).eq(fields[to].codes()) {
                return None;
            }
            let (mask, from, to) = (from.mask(), from.run.shift, fields[to].run.shift);
            let (up, down) = (to.saturating_sub(from), from.saturating_sub(to));
            match shifts.iter_mut().find(|shift| (shift.up, shift.down) == (up, down)) {
                Some(shift) => shift.mask = shift.mask | mask,
                None => shifts.push(Shift { mask, up, down }),
            }
        }
        Some(shifts)
    }

    fn tables(layout: &WordLayout, targets: &[usize], carry: &dyn Fn(usize, Code) -> Code) -> Self {
        let (mut runs, mut tables, mut targets) = (Vec::new(), Vec::new(), targets.iter());
        for (run, fields) in layout.runs(RUN_BITS) {
            let mut images = [W::from(0); 1 << RUN_BITS];
            for (from, &to) in fields.iter().zip(&mut targets) {
                for (value, image) in images[..1 << run.bits].iter_mut().enumerate() {
                    if let Some(code) = from.read(run.write::<W>(value)) {
                        *image = *image | layout.fields[to].write(carry(to, code));
                    }
                }
            }
            runs.push(run);
            tables.push(images);
        }
        Self::Tables(runs, tables)
    }

    #[inline(always)]
    pub fn push_images(&self, states: &[W], images: &mut Vec<W>) {
        let start = images.len();
        images.resize(start + states.len(), W::from(0));
        let images = &mut images[start..];
        match self {
            Self::Shifts(shifts) => {
                for &shifts in shifts.as_chunks::<SHIFTS_IN_A_PASS>().0 {
                    for (image, &state) in images.iter_mut().zip(states) {
                        for Shift { mask, up, down } in shifts {
                            *image = *image | (state & mask) << up >> down;
                        }
                    }
                }
            }
            Self::Tables(runs, tables) => {
                for (runs, tables) in runs.chunks(RUNS_IN_A_PASS).zip(tables.chunks(RUNS_IN_A_PASS))
                {
                    match runs.len() {
                        1 => look_up::<W, 1>(runs, tables, states, images),
                        2 => look_up::<W, 2>(runs, tables, states, images),
                        3 => look_up::<W, 3>(runs, tables, states, images),
                        _ => look_up::<W, RUNS_IN_A_PASS>(runs, tables, states, images),
                    }
                }
            }
        }
    }
}

#[inline(always)]
fn look_up<W: StateWord, const RUNS: usize>(
    runs: &[BitRun],
    tables: &[[W; 1 << RUN_BITS]],
    states: &[W],
    images: &mut [W],
) {
    let (mut reads, tables) = ([(0, 0); RUNS], &tables[..RUNS]);
    for (read, run) in reads.iter_mut().zip(&runs[..RUNS]) {
        // The remainder shows the compiler that a look-up needs no check.
        *read = (run.shift, ((1 << run.bits) - 1) % (1 << RUN_BITS));
    }
    for (image, &state) in images.iter_mut().zip(states) {
        let mut sum = *image;
        for (table, &(shift, mask)) in tables.iter().zip(&reads) {
            sum = sum | table[(state >> shift).as_() & mask];
        }
        *image = sum;
    }
}
