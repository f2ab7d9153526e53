//! A permutation move as a few rotations and masks.

use super::fields::{Fields, Spot};
use crate::perm::{Transform, add_twists};

/// The fields that go from one word to another by the same rotation.
#[derive(Clone, Copy, Debug)]
struct Run {
    to: u16,
    from: u16,
    rotation: u32,
    /// Where the fields arrive.
    mask: u64,
}

#[derive(Debug)]
pub(super) struct Shuffle {
    runs: Vec<Run>,
    twists: Vec<(Spot, u8)>,
}

impl Shuffle {
    /// With `oriented` false, no class shows an orientation and twists are left out.
    pub fn new(transform: &Transform, fields: &Fields, oriented: bool) -> Self {
        let changes = transform.changes().iter();
        let mut runs: Vec<Run> = (changes.clone().filter(|change| change.to != change.from))
            .map(|change| {
                let (to, from) = (fields.spot(change.to), fields.spot(change.from));
                Run {
                    to: to.word as u16,
                    from: from.word as u16,
                    rotation: (64 + to.shift - from.shift) % 64,
                    mask: fields.mask() << to.shift,
                }
            })
            .collect();
        let route = |run: &Run| (run.to, run.from, run.rotation);
        runs.sort_unstable_by_key(route);
        runs.dedup_by(|run, kept| {
            let alike = route(run) == route(kept);
            if alike {
                kept.mask |= run.mask;
            }
            alike
        });
        runs.shrink_to_fit();
        let twisted = changes.filter(|change| oriented && change.twist != 0);
        Self {
            runs,
            twists: twisted.map(|change| (fields.spot(change.to), change.twist)).collect(),
        }
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(&*self.runs) + size_of_val(&*self.twists)
    }

    /// Moves the pieces of `before` into `after`, which starts as a copy of it.
    #[inline(always)]
    pub fn apply<const WORDS: usize>(
        &self,
        fields: &Fields,
        orientations: &[u8],
        before: &[u64],
        after: &mut [u64],
    ) {
        if WORDS == 1 {
            let (mut moved, mut touched) = (0, 0);
            for run in &self.runs {
                moved |= before[0].rotate_left(run.rotation) & run.mask;
                touched |= run.mask;
            }
            after[0] = before[0] & !touched | moved;
        } else {
            for run in &self.runs {
                let moved = before[usize::from(run.from)].rotate_left(run.rotation) & run.mask;
                let word = &mut after[usize::from(run.to)];
                *word = *word & !run.mask | moved;
            }
        }
        for &(spot, twist) in &self.twists {
            let (class, orientation) = fields.split(fields.get(after, spot));
            let turned = add_twists(orientation, twist, orientations[class as usize]);
            after[spot.word as usize] ^= u64::from(orientation ^ turned) << spot.shift;
        }
    }
}
