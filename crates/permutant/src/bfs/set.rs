//! Packed states, numbered in the order in which they were first inserted.
//!
//! The states lie end to end, and an open-addressing index of 32-bit slots points at them. The
//! bits of a slot that the number does not need hold some of the hash, so most failed comparisons
//! never read a state. A match is always confirmed on the whole state.

use std::ops::Range;

use super::list::List;
use crate::resources::{Budget, Deadline, Halt, Held};
use crate::runtime::prefetch;
use crate::space::{Space, by_width, width};

/// States whose memory is asked for together, before any of it is read.
const GROUP: usize = 32;
/// An index with fewer slots stays in the processor's cache.
const CACHED_SLOTS: usize = 1 << 16;
const MOST_SLOTS: u64 = 1 << 32;

#[derive(Debug)]
pub(crate) struct StateSet {
    words: usize,
    len: usize,
    states: List<u64>,
    /// A power of two in length. Zero is an empty slot; the low bits of others are a number plus 1.
    slots: Held<u32>,
    budget: Budget,
}

impl StateSet {
    pub fn new(words: usize, budget: &Budget) -> Result<Self, Halt> {
        Self::from_parts(words, &[], &[0; 16], budget)
    }

    /// A copy of the set that has these [`parts`](Self::parts).
    pub fn from_parts(
        words: usize,
        states: &[u64],
        index: &[u32],
        budget: &Budget,
    ) -> Result<Self, Halt> {
        let mut slots = budget.zeroed(index.len())?;
        slots.copy_from_slice(index);
        let (len, states) = (states.len() / words, List::of(states, budget)?);
        Ok(Self { words, len, states, slots, budget: budget.clone() })
    }

    /// The states, and their index.
    pub fn parts(&self) -> (&[u64], &[u32]) {
        (&self.states, &self.slots)
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn bytes(&self) -> u64 {
        self.states.bytes() + size_of_val(&*self.slots) as u64
    }

    pub fn states(&self, numbers: Range<usize>) -> &[u64] {
        &self.states[numbers.start * self.words..numbers.end * self.words]
    }

    /// The number of `state`.
    pub fn find(&self, state: &[u64]) -> Option<usize> {
        by_width!(self.words, self.find_as(state))
    }

    fn find_as<const WORDS: usize>(&self, state: &[u64]) -> Option<usize> {
        let state = &state[..width::<WORDS>(self.words)];
        probe(&self.slots, &self.states, state, hash(state)).ok()
    }

    /// Calls `found` with the position in `batch`, and the number, of each state that is here.
    pub fn find_all(&self, batch: &[u64], found: &mut dyn FnMut(usize, usize)) {
        by_width!(self.words, self.find_all_as(batch, found));
    }

    fn find_all_as<const WORDS: usize>(&self, batch: &[u64], found: &mut dyn FnMut(usize, usize)) {
        let words = width::<WORDS>(self.words);
        let (slots, states) = (&*self.slots, &*self.states);
        for (index, group) in batch.chunks(GROUP * words).enumerate() {
            let hashes = hash_group(slots, group, words);
            for (offset, (state, &hash)) in group.chunks_exact(words).zip(&hashes).enumerate() {
                if let Ok(number) = probe(slots, states, state, hash) {
                    found(index * GROUP + offset, number);
                }
            }
        }
    }

    /// Whether no earlier state has the same arrangement as this one, after another move.
    pub fn is_first_visit(&self, number: usize, space: &Space) -> bool {
        if space.variants() == 1 {
            return true;
        }
        let (mut variants, mut is_first) = (Vec::new(), true);
        space.push_variants(self.states(number..number + 1), &mut variants);
        self.find_all(&variants, &mut |_, other| is_first &= other >= number);
        is_first
    }

    /// Adds the states of `batch` that are new: all of them, or none if it fails.
    pub fn insert_all(&mut self, batch: &[u64], deadline: Deadline<'_>) -> Result<(), Halt> {
        by_width!(self.words, self.insert_all_as(batch, deadline, |_| {}))
    }

    /// The same, and appends the number of each state, new or not.
    pub fn number_all(
        &mut self,
        batch: &[u64],
        numbers: &mut Vec<u32>,
        deadline: Deadline<'_>,
    ) -> Result<(), Halt> {
        by_width!(
            self.words,
            self.insert_all_as(batch, deadline, |number| numbers.push(number as u32))
        )
    }

    fn insert_all_as<const WORDS: usize>(
        &mut self,
        batch: &[u64],
        deadline: Deadline<'_>,
        mut note: impl FnMut(usize),
    ) -> Result<(), Halt> {
        let words = width::<WORDS>(self.words);
        self.states.reserve(batch.len())?;
        let room = if self.slots.len() < CACHED_SLOTS { 4.0 } else { 2.0 };
        self.reserve_slots(self.len + batch.len() / words, room, deadline)?;
        let (slots, states) = (&mut *self.slots, self.states.with_room());
        let mut len = self.len;
        for group in batch.chunks(GROUP * words) {
            let hashes = hash_group(slots, group, words);
            if slots.len() > CACHED_SLOTS {
                prefetch_matches(slots, states, &hashes[..group.len() / words], words);
            }
            for (state, &hash) in group.chunks_exact(words).zip(&hashes) {
                note(probe(slots, states, state, hash).unwrap_or_else(|vacant| {
                    states[len * words..][..words].copy_from_slice(state);
                    len += 1;
                    slots[vacant] = tag(slots, hash) | len as u32;
                    len - 1
                }));
            }
        }
        self.len = len;
        self.states.set_len(len * words);
        Ok(())
    }

    /// About the most that a set takes once it has [reserved](Self::reserve) `count` states.
    pub fn most_bytes(count: usize, words: usize) -> u64 {
        count as u64 * (10 * words as u64 + 13)
    }

    /// Makes room for `more` states, with little to spare.
    pub fn reserve(&mut self, more: usize, deadline: Deadline<'_>) -> Result<(), Halt> {
        self.states.reserve_closely(more * self.words)?;
        self.reserve_slots(self.len + more, 1.6, deadline)
    }

    /// Forgets the first `count` states, which lowers the numbers of the rest. The room stays.
    pub fn drop_first(&mut self, count: usize) {
        self.states.copy_within(count * self.words.., 0);
        self.len -= count;
        self.states.set_len(self.len * self.words);
        self.slots.fill(0);
        fill_index(&mut self.slots, &self.states, 0, self.words);
    }

    /// If the index must grow to hold `count` states, it gets at least `room` slots for each.
    fn reserve_slots(
        &mut self,
        count: usize,
        room: f64,
        deadline: Deadline<'_>,
    ) -> Result<(), Halt> {
        let old = self.slots.len();
        if count <= old / 8 * 5 {
            return Ok(());
        }
        let length = ((count as f64 * room).ceil() as usize).next_power_of_two();
        let fresh = match length as u64 {
            ..=MOST_SLOTS => self.budget.zeroed(length),
            _ => Err(Halt::Memory),
        };
        let mut fresh = match fresh {
            // A crowded index is slower, but lets the search go on.
            Err(_) if count <= old / 8 * 7 => return Ok(()),
            fresh => fresh?,
        };
        const BETWEEN_CHECKS: usize = 256 * GROUP;
        for (index, states) in self.states.chunks(BETWEEN_CHECKS * self.words).enumerate() {
            if index > 0 {
                deadline.check()?;
            }
            fill_index(&mut fresh, states, index * BETWEEN_CHECKS, self.words);
        }
        self.slots = fresh;
        Ok(())
    }
}

/// Enters `states`, which are distinct and numbered from `first`, in an index that lacks them.
fn fill_index(slots: &mut [u32], states: &[u64], first: usize, words: usize) {
    #[inline(always)]
    fn fill(slots: &mut [u32], states: &[u64], mut number: u32, words: usize) {
        for group in states.chunks(GROUP * words) {
            for &hash in &hash_group(slots, group, words)[..group.len() / words] {
                let mut place = home(slots, hash);
                while slots[place] != 0 {
                    place = (place + 1) & (slots.len() - 1);
                }
                number += 1;
                slots[place] = tag(slots, hash) | number;
            }
        }
    }
    match words {
        1 => fill(slots, states, first as u32, 1),
        _ => fill(slots, states, first as u32, words),
    }
}

/// Saved tables hold their index, so a change here needs a new version of their layout.
#[inline(always)]
fn hash(state: &[u64]) -> u64 {
    const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
    let mix = |hash: u64, word: &u64| {
        let product = u128::from(hash ^ word) * u128::from(ODD);
        (product >> 64) as u64 ^ product as u64
    };
    state.iter().fold(ODD, mix).wrapping_mul(ODD)
}

#[inline(always)]
fn home(slots: &[u32], hash: u64) -> usize {
    (hash >> 32) as usize & (slots.len() - 1)
}

#[inline(always)]
fn number_bits(slots: &[u32]) -> u32 {
    (slots.len() - 1) as u32
}

#[inline(always)]
fn tag(slots: &[u32], hash: u64) -> u32 {
    hash as u32 & !number_bits(slots)
}

/// The number of `state`, or else the slot where it belongs.
#[inline(always)]
fn probe(slots: &[u32], states: &[u64], state: &[u64], hash: u64) -> Result<usize, usize> {
    let mut place = home(slots, hash);
    loop {
        let slot = slots[place];
        if slot == 0 {
            return Err(place);
        }
        if slot & !number_bits(slots) == tag(slots, hash) {
            let number = (slot & number_bits(slots)) as usize - 1;
            if states[number * state.len()..][..state.len()] == *state {
                return Ok(number);
            }
        }
        place = (place + 1) & (slots.len() - 1);
    }
}

/// The hashes of a group, whose slots are then on their way to the cache.
#[inline(always)]
fn hash_group(slots: &[u32], group: &[u64], words: usize) -> [u64; GROUP] {
    let mut hashes = [0; GROUP];
    for (state, kept) in group.chunks_exact(words).zip(&mut hashes) {
        *kept = hash(state);
        prefetch(slots, home(slots, *kept));
    }
    hashes
}

/// Asks for the states that a group will probably be compared with.
#[inline(always)]
fn prefetch_matches(slots: &[u32], states: &[u64], hashes: &[u64], words: usize) {
    for &hash in hashes {
        let slot = slots[home(slots, hash)];
        let likely = slot & !number_bits(slots) == tag(slots, hash);
        let number = if likely { (slot & number_bits(slots)).saturating_sub(1) } else { 0 };
        prefetch(states, number as usize * words);
    }
}
