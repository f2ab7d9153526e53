//! The moves of an outline as byte shuffles, a vector of 32 slots at a time.

use std::ops::Range;

use super::{Outline, OutlineMove};
use crate::runtime::{ByteBlock, Lanes, NO_PICK, shuffled};

const HALF: usize = size_of::<ByteBlock>() / 2;

#[derive(Debug)]
pub(crate) struct Mover {
    /// For each vector of a state: the halves that its pieces can come from, and its moduli.
    vectors: Vec<(Range<usize>, ByteBlock)>,
    /// For each move and vector: the gains, and then the picks from each of those halves.
    shuffles: Vec<ByteBlock>,
    blocks_for_a_move: usize,
    pub steps: Vec<OutlineMove>,
}

impl Mover {
    pub fn new(outline: &Outline, steps: Vec<OutlineMove>) -> Self {
        let orbit = |slot: usize| outline.orbits.get(outline.orbit_of(slot));
        let vector = |first: usize| {
            let orbits = || (first..first + 2 * HALF).filter_map(orbit);
            let start = orbits().next().map_or(0, |orbit| orbit.slots.start);
            let end = orbits().next_back().map_or(0, |orbit| orbit.slots.end);
            let end = if outline.width() == 2 * HALF { 2 * HALF } else { end };
            let modulus =
                |at| orbit(first + at).filter(|o| o.turns > 1).map_or(0, |o| o.looks.len());
            (start / HALF..end.div_ceil(HALF), std::array::from_fn(|at| modulus(at) as u8))
        };
        let vectors: Vec<_> = (0..outline.width()).step_by(2 * HALF).map(vector).collect();
        let mut shuffles = Vec::new();
        for OutlineMove { sources, .. } in &steps {
            for (first, (halves, _)) in (0..).step_by(2 * HALF).zip(&vectors) {
                let gain = |slot: usize| orbit(slot).map_or(0, |o| o.turned(0, sources[slot].1));
                shuffles.push(std::array::from_fn(|at| gain(first + at)));
                shuffles.extend(halves.clone().map(|half| {
                    std::array::from_fn(|at| match sources.get(first + at) {
                        Some(&(source, _)) if usize::from(source) / HALF == half => source % 16,
                        _ => NO_PICK,
                    })
                }));
            }
        }
        Self { blocks_for_a_move: shuffles.len() / steps.len(), vectors, shuffles, steps }
    }

    /// Makes each of `moves`, which are a step and the number of one of `states`, into the next of `made`.
    #[inline(always)]
    pub fn make_all<L: Lanes>(
        &self,
        outline: &Outline,
        moves: impl Iterator<Item = (u8, usize)>,
        states: &[ByteBlock],
        made: &mut [ByteBlock],
    ) {
        let (moves, blocks) = (moves.map(|own| (usize::from(own.0), own.1)), self.vectors.len());
        // Most puzzles take one vector, and the loops would then cost more than the move.
        if let (2.., [(_, moduli)]) = (L::COUNT, &self.vectors[..]) {
            let shuffles = self.shuffles.as_chunks::<3>().0;
            for ((step, from), next) in moves.zip(made) {
                let [gains, picks @ ..] = &shuffles[step];
                *next = shuffled::<L>(states[from].as_chunks().0, picks, [gains, moduli]);
            }
            return;
        }
        for ((step, from), next) in moves.zip(made.chunks_exact_mut(blocks)) {
            let state = states[from * blocks..][..blocks].as_flattened();
            if L::COUNT == 1 {
                outline.make(&self.steps[step], state, next.as_flattened_mut());
                continue;
            }
            let (halves, mut at) = (state.as_chunks().0, step * self.blocks_for_a_move);
            for (next, (sources, moduli)) in next.iter_mut().zip(&self.vectors) {
                let own = &self.shuffles[at..=at + sources.len()];
                *next = shuffled::<L>(&halves[sources.clone()], &own[1..], [&own[0], moduli]);
                at += own.len();
            }
        }
    }
}
