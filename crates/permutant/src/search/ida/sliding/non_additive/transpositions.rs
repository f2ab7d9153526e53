//! Remembers states that are too far from the goal. Where tiles are alike, most walks have twins
//! that no rule on moves can foresee.

use std::sync::{Mutex, PoisonError};

use crate::puzzle::Label;
use crate::resources::{Budget, Reservation};
use crate::runtime::prefetch;

/// An entry has the whole state in this many bits, and above them the moves that are too few.
const STATE_BITS: usize = 120;
const STATE: u128 = (1 << STATE_BITS) - 1;
const NODES_FOR_A_BUCKET: u64 = 16;
const BUCKETS: std::ops::RangeInclusive<u64> = 1 << 6..=1 << 22;

/// Packs a board, with the labels that a goal does not tell apart as one.
#[derive(Debug)]
pub(super) struct Packing {
    bits: usize,
    pub start: u128,
}

impl Packing {
    /// `None` if all tiles differ, or a board does not fit.
    pub fn new(tiles: &[Label], wants: &[Option<Label>], blank: Label) -> Option<Self> {
        let mut known: Vec<Label> = wants.iter().flatten().copied().chain([blank]).collect();
        known.sort_unstable();
        known.dedup();
        let bits = known.len().ilog2() as usize + 1;
        let code = |tile: &Label| known.binary_search(tile).map_or(0, |index| index as u128 + 1);
        (known.len() + 1 < tiles.len() && bits * tiles.len() <= STATE_BITS).then(|| Self {
            bits,
            start: tiles.iter().rev().fold(0, |state, tile| state << bits | code(tile)),
        })
    }

    /// With the blank taken along `path`.
    #[inline(always)]
    pub fn slid(&self, state: u128, path: &[usize]) -> u128 {
        path.windows(2).fold(state, |state, pair| {
            let (one, other) = (pair[0] * self.bits, pair[1] * self.bits);
            let change = (state >> one ^ state >> other) & ((1 << self.bits) - 1);
            state ^ change << one ^ change << other
        })
    }
}

#[inline(always)]
pub(super) fn hash(state: u128) -> usize {
    const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
    let folded = (state as u64).wrapping_mul(ODD).rotate_left(29) ^ (state >> 64) as u64;
    (folded.wrapping_mul(ODD) >> 36) as usize
}

#[derive(Debug, Default)]
#[repr(align(64))]
struct Bucket(Mutex<[u128; 3]>);

/// What it holds is true of the state, however it was reached, so all threads and rounds share it.
#[derive(Debug)]
pub(super) struct TranspositionTable {
    buckets: Vec<Bucket>,
    _memory: Reservation,
}

impl TranspositionTable {
    /// A larger one than `old` for a round of this many nodes, if that is worth it and there is room.
    pub fn grown(old: Option<&Self>, nodes: u64, budget: &Budget) -> Option<Self> {
        let wanted = (nodes / NODES_FOR_A_BUCKET).clamp(*BUCKETS.start(), *BUCKETS.end());
        let halvings = std::iter::successors(Some(1 << wanted.ilog2()), |count| Some(count / 2));
        let least = old.map_or(1, |old| 4 * old.buckets.len());
        let bytes = |count: usize| (count * size_of::<Bucket>()) as u64;
        // Tables and other inputs need the room more.
        let count = halvings.take_while(|&n| n >= least).find(|&n| budget.allows(8 * bytes(n)))?;
        let memory = budget.reserve(bytes(count)).ok()?;
        Some(Self { buckets: (0..count).map(|_| Bucket::default()).collect(), _memory: memory })
    }

    #[inline(always)]
    fn index(&self, state: u128) -> usize {
        hash(state) & (self.buckets.len() - 1)
    }

    #[inline(always)]
    pub fn prefetch(&self, state: u128) {
        prefetch(&self.buckets, self.index(state));
    }

    /// Whether `state` is known to need more moves than `left`.
    pub fn rules_out(&self, state: u128, left: u32) -> bool {
        let entries = self.buckets[self.index(state)].0.lock();
        let says_so = |entry: &u128| entry & STATE == state && entry >> STATE_BITS >= left.into();
        entries.unwrap_or_else(PoisonError::into_inner).iter().any(says_so)
    }

    /// Notes that `state` needs more moves than `left`. What saves the least search makes way.
    pub fn rule_out(&self, state: u128, left: u32) {
        let entries = self.buckets[self.index(state)].0.lock();
        let new = u128::from(left.min(u8::MAX.into())) << STATE_BITS | state;
        let mut entries = entries.unwrap_or_else(PoisonError::into_inner);
        match entries.iter_mut().min_by_key(|entry| (**entry & STATE != state, **entry)) {
            Some(entry) if *entry & STATE != state || *entry < new => *entry = new,
            _ => {}
        }
    }
}
