//! Numbers the arrangements that an abstraction tells apart, and finds a state's number from a sum.

use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashTable};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::MOST_VALUES;
use super::abstraction::OrbitAbstraction;
use crate::perm::ColdSort;
use crate::resources::{Budget, Deadline, Halt, Reservation};
use crate::runtime::Weights;
use crate::space::outline::Outline;

/// Each choice of weights has an even chance of a perfect hash.
const MOST_TRIES: u64 = 200;

#[derive(Debug)]
pub(super) struct OrbitCoordinate {
    pub abstraction: OrbitAbstraction,
    /// For each value, the look in each slot, and then zeros up to `width`.
    parts: Vec<u8>,
    width: usize,
    /// For each slot of the orbit and each code, a random number.
    weights: Vec<Vec<u32>>,
    perfect: PerfectHash,
    /// For each place of the hash.
    values: Vec<u16>,
    _memory: Reservation,
}

impl OrbitCoordinate {
    /// Values are numbered as a breadth-first search from the goals meets them, by `generators`.
    pub fn new(
        outline: &Outline,
        abstraction: &OrbitAbstraction,
        generators: &[usize],
        budget: &Budget,
        deadline: Deadline<'_>,
    ) -> Result<Self, Halt> {
        let slots = abstraction.slots(outline).len();
        let (width, mut memory) = (slots.next_multiple_of(4), budget.reserve(0)?);
        let (mut parts, mut index) = (Vec::<u8>::new(), HashTable::<u32>::new());
        let hasher = DefaultHashBuilder::default();
        let mut add = |parts: &mut Vec<u8>, next: &[u8]| {
            let part = |&value: &u32| &parts[value as usize * width..][..width];
            let hash = hasher.hash_one(next);
            if index.find(hash, |value| part(value) == next).is_none() {
                index.insert_unique(hash, index.len() as u32, |value| hasher.hash_one(part(value)));
                parts.extend(next);
            }
        };
        for goal in &outline.goals {
            let padded = abstraction.project(outline, goal).chain([0; 3]).take(width);
            add(&mut parts, &Vec::from_iter(padded));
        }
        let orbit = &outline.orbits[abstraction.orbit];
        // For each generator, the slots that it changes: each with its source and its turns.
        let changes = Vec::from_iter(generators.iter().map(|&step| {
            let sources = outline.moves[step].sources[orbit.slots.clone()].iter().enumerate();
            let all = sources
                .map(|(to, &(from, turns))| (to, usize::from(from) - orbit.slots.start, turns));
            Vec::from_iter(all.filter(|&(to, from, turns)| to != from || turns != 0))
        }));
        let (mut done, mut children) = (0, vec![0; generators.len() * width]);
        while done < parts.len() {
            // All are made before any is hashed, as a word cannot be read soon after its bytes were written.
            let part = &parts[done..][..width];
            for (child, changes) in children.chunks_exact_mut(width).zip(&changes) {
                child.copy_from_slice(part);
                for &(to, from, turns) in changes {
                    child[to] = abstraction.look(orbit.turned(part[from], turns));
                }
            }
            children.chunks_exact(width).for_each(|child| add(&mut parts, child));
            if done % (1024 * width) == 0 {
                memory.resize((2 * parts.len() + 48 * parts.len() / width) as u64)?;
                deadline.check()?;
            }
            if parts.len() > MOST_VALUES * width {
                return Err(Halt::Memory);
            }
            done += width;
        }
        parts.shrink_to_fit();
        let hashed = |seed| hash(abstraction, slots, parts.chunks(width), seed);
        let (weights, perfect, values) = (0..MOST_TRIES).find_map(hashed).ok_or(Halt::Memory)?;
        memory.resize((parts.len() + 8 * values.len()) as u64)?;
        Ok(Self {
            abstraction: abstraction.clone(),
            parts,
            width,
            weights,
            perfect,
            values,
            _memory: memory,
        })
    }

    pub fn len(&self) -> usize {
        self.parts.len() / self.width
    }

    /// The looks of a value's slots, and then room for [`Weights`] to read.
    pub fn part(&self, value: usize) -> &[u8] {
        &self.parts[value * self.width..][..self.width]
    }

    /// The weight of a code, in a slot that is counted from the first of the orbit.
    pub fn weight(&self, slot: usize, code: u8) -> u32 {
        self.weights[slot][usize::from(code)]
    }

    /// The value whose weights have this sum. Any other sum gives some value.
    #[inline(always)]
    pub fn value(&self, sum: u32) -> usize {
        self.values[self.perfect.place(sum)].into()
    }

    /// Weights that give, from a [`part`](Self::part), the sum for what `carry` makes of it. That
    /// takes and gives a slot of the outline and a code.
    pub fn through(
        &self,
        outline: &Outline,
        carry: impl Fn(usize, u8) -> (usize, u8),
    ) -> Weights<u32> {
        let slots = self.abstraction.slots(outline);
        Weights::new(0..slots.len(), self.abstraction.looks.len(), |slot, code| {
            let (to, code) = carry(slots.start + slot, code);
            self.weight(to - slots.start, code)
        })
    }

    /// For each value, the one that such weights make of it.
    pub fn images(&self, weights: &Weights<u32>) -> Vec<u16> {
        self.parts.chunks(self.width).map(|part| self.value(weights.sum(part)) as u16).collect()
    }
}

/// Random weights, the perfect hash of their sums, and the value at each of its places.
fn hash<'a>(
    abstraction: &OrbitAbstraction,
    slots: usize,
    parts: impl Iterator<Item = &'a [u8]>,
    seed: u64,
) -> Option<(Vec<Vec<u32>>, PerfectHash, Vec<u16>)> {
    let rng = &mut ChaCha8Rng::seed_from_u64(seed);
    let row = |_| {
        let drawn: Vec<u32> = abstraction.looks.iter().map(|_| rng.random()).collect();
        abstraction.looks.iter().map(|&look| drawn[usize::from(look)]).collect()
    };
    let weights: Vec<Vec<u32>> = (0..slots).map(row).collect();
    let summed =
        Weights::new(0..slots, abstraction.looks.len(), |slot, code| weights[slot][code as usize]);
    let sums: Vec<u32> = parts.map(|part| summed.sum(part)).collect();
    let perfect = PerfectHash::new(&sums)?;
    let mut values = vec![0; perfect.places()];
    sums.iter().zip(0..=u16::MAX).for_each(|(&sum, value)| values[perfect.place(sum)] = value);
    Some((weights, perfect, values))
}

/// A perfect hash, by hashing and displacing (Pagh, 1999). It gives each of its keys a place of its
/// own, and any other number some place.
#[derive(Debug)]
struct PerfectHash {
    /// For each value of a key's low bits, what its high bits are mixed with.
    displacements: Vec<u32>,
    shift: u32,
}

impl PerfectHash {
    /// The keys must look random. `None`, about half of the time, if two of them clash.
    pub fn new(keys: &[u32]) -> Option<Self> {
        let places = (keys.len() + keys.len() / 4).next_power_of_two().max(4);
        let mut this = Self { displacements: vec![0; places / 2], shift: 32 - places.ilog2() };
        let mut sorted: Vec<(u32, u32)> =
            keys.iter().map(|&key| (key % (places as u32 / 2), key >> this.shift)).collect();
        sorted.sort_unstable();
        if sorted.windows(2).any(|pair| pair[0] == pair[1]) {
            return None;
        }
        let mut buckets: Vec<&[(u32, u32)]> = sorted.chunk_by(|a, b| a.0 == b.0).collect();
        buckets.cold_sort_by_key(|bucket| std::cmp::Reverse(bucket.len()));
        let mut taken = vec![false; places];
        for bucket in buckets {
            let fits = |mix: &u32| bucket.iter().all(|&(_, high)| !taken[(high ^ mix) as usize]);
            let mix = (0..places as u32).find(fits)?;
            bucket.iter().for_each(|&(_, high)| taken[(high ^ mix) as usize] = true);
            this.displacements[bucket[0].0 as usize] = mix;
        }
        Some(this)
    }

    pub fn places(&self) -> usize {
        2 * self.displacements.len()
    }

    #[inline(always)]
    pub fn place(&self, key: u32) -> usize {
        let bucket = key as usize & (self.displacements.len() - 1);
        ((key >> self.shift) ^ self.displacements[bucket]) as usize
    }
}
