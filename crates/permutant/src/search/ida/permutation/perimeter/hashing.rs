//! The hash of a state, which is the same for all that count as one.

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::reduction::Reduction;
use crate::runtime::{ByteBlock, Kernel, Lanes, Row, Sum};
use crate::search::ida::permutation::descent::{Child, Descent};

pub(super) struct Hashing<'a>(pub &'a Reduction, pub &'a [u8]);

impl Kernel for Hashing<'_> {
    type Output = u64;

    #[inline(always)]
    fn run<L: Lanes>(self) -> u64 {
        let Self(Reduction { rows, own, exact_blocks, .. }, state) = self;
        match *exact_blocks {
            // A length that is known here lets the hash be inlined.
            Some(blocks) => state.as_chunks().0[..blocks]
                .iter()
                .fold(0, |seed, block: &ByteBlock| xxh3_64_with_seed(block, seed)),
            None => rows.sum::<L>(Row::default(), *own, state).hash::<L>(),
        }
    }
}

/// Hashes the children of one batch. Siblings come together, and share the sum of the slots that
/// their moves leave alone.
#[derive(Default)]
pub(super) struct ChildHashing {
    is_backward: bool,
    /// The latest parent and its row; the slots of the latest move, and that row without them.
    parent: Option<u16>,
    whole: Row,
    part: Option<Sum>,
    rest: Row,
}

impl ChildHashing {
    /// For the inverses of the moves.
    pub fn backward() -> Self {
        Self { is_backward: true, ..Self::default() }
    }

    /// Makes the children, if they cannot be hashed without.
    pub fn prepare(&self, reduction: &Reduction, descent: &mut Descent<'_>) {
        if reduction.moved[usize::from(self.is_backward)].is_empty() {
            descent.make();
        }
    }

    #[inline(always)]
    pub fn hash<L: Lanes>(
        &mut self,
        reduction: &Reduction,
        descent: &Descent<'_>,
        child: &Child,
    ) -> u64 {
        let Reduction { rows, own, moved, .. } = reduction;
        let moved = &moved[usize::from(self.is_backward)];
        let Some(&[part, arriving]) = moved.get(usize::from(child.step)) else {
            return Hashing(reduction, descent.state_of(child)).run::<L>();
        };
        let parent = descent.parent_of(child);
        if self.parent.replace(child.parent) != Some(child.parent) {
            (self.whole, self.part) = (rows.sum::<L>(Row::default(), *own, parent), None);
        }
        if self.part.replace(part) != Some(part) {
            self.rest = rows.sum::<L>(self.whole, part, parent);
        }
        rows.sum::<L>(self.rest, arriving, parent).hash::<L>()
    }
}
