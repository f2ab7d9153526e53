//! Compresses runs of bits as fast as the search makes them, which no general method does.
//!
//! States that share a word lie close together, so most words have none of their states or all.
//! Two masks for each 32 words say which, and only the others follow. Where words use at most 24
//! bits, the last quarter of those hides in the top bytes of the rest.

use crate::runtime::{Lanes, MOST_LANES};

const CHUNK: usize = 32;

/// For runs of one length.
#[derive(Debug)]
pub(in crate::bfs) struct Codec {
    /// A run that has all its states, padded with zeros to whole chunks.
    full: Vec<[u32; CHUNK]>,
    /// The words of the last chunk that belong to a run.
    tail: u32,
    is_narrow: bool,
}

impl Codec {
    pub fn new(full: &[u32]) -> Self {
        let padded = |words: &[u32]| std::array::from_fn(|i| words.get(i).copied().unwrap_or(0));
        Self {
            full: full.chunks(CHUNK).map(padded).collect(),
            tail: u32::MAX >> (full.len().next_multiple_of(CHUNK) - full.len()),
            is_narrow: full.iter().all(|word| word >> 24 == 0),
        }
    }

    /// Room for the work of [`Codec::encode`] and [`Codec::decode`].
    pub fn scratch(&self) -> Vec<u32> {
        vec![0; self.full.len() * (CHUNK + 2) + MOST_LANES]
    }

    /// The most bytes that a run can take.
    pub fn most_bytes(&self) -> usize {
        let words = self.full.len() * CHUNK - self.tail.count_zeros() as usize;
        4 * (2 * self.full.len() + self.stored(words))
    }

    fn stored(&self, mixed: usize) -> usize {
        if self.is_narrow { mixed - mixed / 4 } else { mixed }
    }

    /// Appends the run at the start of `run`, which must go on to the end of a chunk.
    #[inline(always)]
    pub fn encode<L: Lanes>(&self, run: &[u32], scratch: &mut [u32], out: &mut Vec<u8>) {
        let (masks, mixed) = scratch.split_at_mut(2 * self.full.len());
        let chunks = run.as_chunks::<CHUNK>().0[..self.full.len()].iter().zip(&self.full);
        let mut count = 0;
        for (index, ((words, full), masks)) in chunks.zip(masks.as_chunks_mut().0).enumerate() {
            let own = if index + 1 == self.full.len() { self.tail } else { u32::MAX };
            let (mut some, mut all) = (0, 0);
            for vector in 0..CHUNK / L::COUNT {
                let (at, lanes) = (vector * L::COUNT, (1 << L::COUNT) - 1);
                let word = L::load(&words[at..]);
                let is_full = (word ^ L::load(&full[at..])).is_zero().top_bits();
                let is_mixed = !(word.is_zero().top_bits() | is_full) & own >> at & lanes;
                word.store_chosen(is_mixed, &mut mixed[count..]);
                count += is_mixed.count_ones() as usize;
                (some, all) = (some | is_mixed << at, all | is_full << at);
            }
            *masks = [some, all & own];
        }
        let (kept, hidden) = mixed[..count].split_at_mut(self.stored(count));
        for (hosts, shift) in kept.chunks_exact_mut(hidden.len().max(1)).zip([24, 16, 8]) {
            for (host, guest) in hosts.iter_mut().zip(&*hidden) {
                *host |= guest << shift & 0xff00_0000;
            }
        }
        let length = 2 * self.full.len() + self.stored(count);
        out.extend_from_slice(bytemuck::cast_slice(&scratch[..length]));
    }

    /// Takes a run off `input`, and writes it to `run` or, with `adds`, adds its bits. The rest of the
    /// last chunk is taken as zeros. `None` if `input` is too short.
    #[inline(always)]
    pub fn decode<L: Lanes>(
        &self,
        input: &mut &[u32],
        scratch: &mut [u32],
        run: &mut [u32],
        adds: bool,
    ) -> Option<()> {
        let masks = input.split_off(..2 * self.full.len())?.as_chunks::<2>().0;
        let mut count = 0;
        for [some, _] in masks {
            count += some.count_ones() as usize;
        }
        let stored = input.split_off(..self.stored(count))?;
        let (kept, hidden) = scratch[..count].split_at_mut(stored.len());
        let own_bits = if self.is_narrow { 0x00ff_ffff } else { u32::MAX };
        for (kept, word) in kept.iter_mut().zip(stored) {
            *kept = word & own_bits;
        }
        let hosts = |third: usize| stored[third * hidden.len()..].iter();
        let bytes = hosts(0).zip(hosts(1)).zip(hosts(2));
        for (guest, ((low, middle), high)) in hidden.iter_mut().zip(bytes) {
            *guest = low >> 24 | middle >> 24 << 8 | high >> 24 << 16;
        }

        let bit = L::load(&std::array::from_fn::<_, MOST_LANES, _>(|lane| 1 << lane));
        let (below, old_bits) = (bit - 1, L::splat(if adds { u32::MAX } else { 0 }));
        let chunks = run.as_chunks_mut::<CHUNK>().0[..self.full.len()].iter_mut().zip(&self.full);
        let mut taken = 0;
        for ((words, full), &[some, all]) in chunks.zip(masks) {
            for vector in 0..CHUNK / L::COUNT {
                let at = vector * L::COUNT;
                let (own, is_mixed) = (some >> at & ((1 << L::COUNT) - 1), L::splat(some >> at));
                let mixed = L::load(&scratch[taken..]).arrange((is_mixed & below).count_ones());
                let plain = ((L::splat(!all >> at) & bit).is_zero()) & L::load(&full[at..]);
                let word = (is_mixed & bit).is_zero().select(plain, mixed);
                (word | L::load(&words[at..]) & old_bits).store(&mut words[at..]);
                taken += own.count_ones() as usize;
            }
        }
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use rand::Rng;

    use super::*;
    use crate::runtime::{CpuLevel, Kernel};
    use crate::scale::words;
    use crate::testing::seeded;

    struct RoundTrip<'a>(&'a Codec, &'a [u32], &'a mut [u32], bool);

    impl Kernel for RoundTrip<'_> {
        type Output = Vec<u8>;

        #[inline(always)]
        fn run<L: Lanes>(self) -> Vec<u8> {
            let Self(codec, run, copy, adds) = self;
            let (mut bytes, scratch) = (Vec::new(), &mut codec.scratch());
            codec.encode::<L>(run, scratch, &mut bytes);
            let all = words::<u32>(&bytes);
            assert_eq!(codec.decode::<L>(&mut &all[..all.len() - 1], scratch, copy, adds), None);
            let input = &mut &*all;
            assert_eq!(codec.decode::<L>(input, scratch, copy, adds), Some(()));
            assert!(input.is_empty());
            bytes
        }
    }

    #[test]
    fn a_run_comes_back_from_the_same_bytes_at_every_cpu_level() {
        for seed in 0..400 {
            let rng = &mut seeded(seed);
            let (length, bits) = (rng.random_range(1..150), [!0, 0xff_ffff][seed as usize % 2]);
            let full: Vec<u32> = (0..length).map(|_| rng.random::<u32>() & bits).collect();
            let (codec, share, adds) = (Codec::new(&full), rng.random(), rng.random());
            let mut word = |&full: &u32| match rng.random_bool(share) {
                true => full & rng.random::<u32>(),
                false => full * rng.random_range(0..2),
            };
            let run: Vec<u32> = full.iter().map(&mut word).chain([!0; CHUNK]).collect();
            let old: Vec<u32> = full.iter().map(&mut word).chain([0; CHUNK]).collect();
            let expected = (0..length).map(|i| run[i] | if adds { old[i] } else { 0 });
            let expected: Vec<u32> = expected.chain([0; CHUNK]).collect();
            let encodings = CpuLevel::available().into_iter().map(|cpu| {
                let mut copy = old.clone();
                let bytes = cpu.run(RoundTrip(&codec, &run, &mut copy, adds));
                assert!(copy == expected && bytes.len() <= codec.most_bytes(), "seed {seed}");
                bytes
            });
            assert!(encodings.collect::<Vec<_>>().windows(2).all(|pair| pair[0] == pair[1]));
        }
    }
}
