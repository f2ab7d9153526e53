//! [`Skeleton::encode`] by tables, with no allocation.

use crate::analysis::{Code, Skeleton};
use crate::puzzle::{Piece, State};

/// The most entries in the table of one slot.
const MOST_ENTRIES: usize = 1 << 14;
/// The weights of all slots can be added up without overflow.
const MOST_WEIGHT: u64 = 1 << 55;

/// Each kind of piece weighs one more than all the origin's pieces of earlier kinds together. Any other
/// choice of pieces then needs more slots than there are to weigh as much as the origin's.
#[derive(Debug)]
pub(super) struct IndexEncoder {
    /// The cells that no move touches, with their pieces.
    fixed: Vec<(usize, Piece)>,
    slots: Vec<SlotCodes>,
    /// The most orientations of a piece, and the pieces that could be told apart with that many each.
    turns: usize,
    radix: usize,
    weight: u64,
}

#[derive(Debug)]
struct SlotCodes {
    cells: Vec<usize>,
    /// By the pieces in `cells` as the digits of a number: a weight above a code, or 0 for no code.
    entries: Vec<u64>,
}

impl IndexEncoder {
    /// `origin` is the state of which `skeleton` was made. `None` if its slots have too many cells, or
    /// its pieces are of too many kinds.
    pub fn new(skeleton: &Skeleton, origin: &State) -> Option<Self> {
        let labels = &skeleton.puzzle.pieces().labels;
        let turns = labels.iter().map(|label| usize::from(label.orientations)).max()?;
        let cells = origin.pieces.iter().copied().enumerate().zip(skeleton.slots_of_cells());
        let (mut weights, mut next) = (Vec::new(), 1);
        for kind in &skeleton.kinds {
            weights.push(next);
            next = Some(next * (kind.count as u64 + 1)).filter(|&next| next <= MOST_WEIGHT)?;
        }
        let mut encoder = Self {
            fixed: cells.filter(|(_, slot)| slot.is_none()).map(|(fixed, _)| fixed).collect(),
            slots: Vec::new(),
            turns,
            radix: labels.len() * turns,
            weight: next - 1,
        };
        for (slot, &own) in skeleton.origin.iter().enumerate() {
            let cells: Vec<usize> = skeleton.shown(slot, own).map(|(cell, _)| cell).collect();
            let size = encoder.radix.checked_pow(cells.len() as u32);
            let mut entries = vec![0; size.filter(|&size| size <= MOST_ENTRIES)?];
            let kinds = skeleton.kinds.iter().filter(|kind| kind.orbit == skeleton.kind(own).orbit);
            for code in kinds.flat_map(|kind| kind.codes.clone()).map(|code| code as Code) {
                let index = encoder.index(skeleton.shown(slot, code).map(|(_, piece)| piece));
                let entry = weights[skeleton.kind_number(code)] << Code::BITS | u64::from(code);
                if std::mem::replace(&mut entries[index], entry) != 0 {
                    return None;
                }
            }
            encoder.slots.push(SlotCodes { cells, entries });
        }
        Some(encoder).filter(|encoder| encoder.slots() > 0)
    }

    pub fn slots(&self) -> usize {
        self.slots.len()
    }

    pub fn bytes(&self) -> u64 {
        self.slots.iter().map(|slot| size_of_val(&*slot.entries) as u64).sum()
    }

    #[inline]
    fn digit(&self, Piece { label, orientation }: Piece) -> usize {
        usize::from(label) * self.turns + usize::from(orientation)
    }

    #[inline]
    fn index(&self, pieces: impl Iterator<Item = Piece>) -> usize {
        pieces.fold(0, |index, piece| index * self.radix + self.digit(piece))
    }

    /// How many [`key`](Self::key)s there are for so many cells, if they can be counted.
    pub fn keys(&self, cells: usize) -> Option<u64> {
        self.radix.checked_pow(cells as u32).map(|keys| keys as u64)
    }

    /// A number that no other state has, where there are [`keys`](Self::keys).
    #[inline]
    pub fn key(&self, pieces: &[Piece]) -> u64 {
        self.index(pieces.iter().copied()) as u64
    }

    /// False if `pieces` are not the origin's in some orbit, or in a cell that never moves.
    #[inline]
    pub fn encode(&self, pieces: &[Piece], codes: &mut [Code]) -> bool {
        if self.fixed.iter().any(|&(cell, piece)| pieces[cell] != piece) {
            return false;
        }
        let mut weight = 0;
        for (SlotCodes { cells, entries }, code) in self.slots.iter().zip(codes) {
            let entry = entries[match cells[..] {
                [cell] => self.digit(pieces[cell]),
                _ => self.index(cells.iter().map(|&cell| pieces[cell])),
            }];
            (*code, weight) = (entry as Code, weight + (entry >> Code::BITS));
        }
        weight == self.weight
    }
}

#[cfg(test)]
mod tests {
    use rand::seq::SliceRandom;

    use super::*;
    use crate::analysis::Anatomy;
    use crate::resources::{Budget, Control, Deadline, Quota};
    use crate::testing::{Case, random_state, seeded};

    #[test]
    fn tables_encode_as_the_skeleton_does() {
        let (control, mut found) = (Control::default(), [0; 2]);
        let budget = Budget::new(None, &control);
        for seed in 0..600 {
            let (rng, Case { puzzle, start, .. }) = (&mut seeded(seed), Case::random(seed));
            let quota = &mut Quota::new(u64::MAX, &budget, Deadline::new(&control, None));
            let skeleton = Skeleton::of(&Anatomy::of(&puzzle, quota).unwrap(), &start);
            let Some(skeleton) = skeleton else { continue };
            let Some(encoder) = IndexEncoder::new(&skeleton, &start) else { continue };
            for round in 0..10 {
                let mut pieces = random_state(rng, &puzzle).pieces;
                pieces.partial_shuffle(rng, round / 2);
                let Ok(state) = puzzle.state(pieces) else { continue };
                let mut codes = vec![0; encoder.slots()];
                let has_codes = encoder.encode(&state.pieces, &mut codes);
                assert_eq!(has_codes.then_some(codes), skeleton.encode(&state), "seed {seed}");
                found[usize::from(has_codes)] += 1;
            }
        }
        assert!(found[0] > 300 && found[1] > 300, "{found:?}");
    }
}
