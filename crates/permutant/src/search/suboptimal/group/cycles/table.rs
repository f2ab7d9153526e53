//! A word for every cycle of three pieces of an orbit, and many words for the cheapest.

use std::collections::{BTreeMap, HashSet};

use hashbrown::HashMap;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use super::super::alphabet::{Letter, MoveAlphabet, Word};
use super::super::basis::Basis;
use super::pairs::Pairs;
use super::pool::{CycleSeed, Triple, conjugate, set_up};
use crate::analysis::Span;
use crate::perm::ColdSort;
use crate::resources::{Held, Quota, Reservation, Stop};

/// The entries of a table of all cycles, at the first level and at the most. Each level has four times as many.
const ENTRIES: [usize; 2] = [1 << 19, 1 << 23];
/// A table of only the cheapest cycles has this many times fewer.
const SPARSENESS: usize = 16;
const MOST_VARIANTS: usize = 1 << 17;
const MOST_VARIANT_LETTERS: usize = 1 << 20;
/// Of a long seed, only so many shifts are taken that they have about so many letters.
const LETTERS_FOR_A_SEED: usize = 1 << 14;
/// In an entry's link, marks the number of its first variant. Other links are letters of a setup.
const VARIANT: u32 = 1 << 31;
/// Variants of so many costs can be looked up by their first letters.
const COST_CLASSES: usize = 3;

/// A seed, shifted, inverted or spelt otherwise.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Variant {
    /// Its first letters, and its last ones backwards, as [`spelt`] packs them.
    pub head: u64,
    pub tail: u64,
    pub cost: u32,
    pub triple: Triple,
    start: u32,
    length: u32,
}

/// The low bytes of up to eight letters, the first highest, so that the words with one beginning
/// lie together in order. The other bytes are `filler`.
#[inline]
pub(crate) fn spelt(letters: impl Iterator<Item = Letter>, filler: u8) -> u64 {
    let mut bytes = [filler; 8];
    bytes.iter_mut().zip(letters).for_each(|(byte, letter)| *byte = letter as u8);
    u64::from_be_bytes(bytes)
}

#[derive(Debug)]
pub(crate) struct CycleTable {
    span: Span,
    /// For each cycle, its cost in units, or 0 while none is known; and its link.
    entries: Held<[u32; 2]>,
    /// Where that would be too large: the entries of the cheapest cycles, and what makes the others.
    sparse: Option<(HashMap<usize, [u32; 2]>, Pairs)>,
    /// By cycle, and then by cost.
    variants: Vec<Variant>,
    /// The cheapest variants, by cost and then by head.
    pub cost_classes: Vec<Vec<Variant>>,
    letters: Word,
    /// For each place, its slot and its turn.
    parts: Vec<(u16, u16)>,
    /// A row for each number of turns: each place, turned back by them.
    turned_back: Vec<u16>,
    unit: u64,
    _memory: Reservation,
}

impl CycleTable {
    /// `None` unless the conjugates of the seeds are all the cycles.
    pub(in super::super) fn of(
        basis: &Basis,
        orbit: usize,
        seeds: &[(u64, CycleSeed)],
        level: u32,
        quota: &mut Quota<'_>,
    ) -> Result<Option<Self>, Stop> {
        let (span, alphabet) = (basis.places.spans[orbit], &basis.alphabet);
        let mut most =
            if span.is_giant { ENTRIES[1].min(ENTRIES[0] << (2 * level)) } else { ENTRIES[1] };
        while most > 1 << 15 && !quota.budget.allows(64 * most as u64) {
            most /= 2;
        }
        let (entries, mut sparse) = (span.slots * span.size() * span.size(), None);
        if entries > most && span.is_giant && !seeds.is_empty() {
            sparse = Pairs::of(basis, orbit, seeds, quota)?.map(|pairs| (HashMap::new(), pairs));
        }
        if seeds.is_empty() || (entries > most && sparse.is_none()) {
            return Ok(None);
        }
        let places = || 0..span.size();
        let back = |turns| places().map(move |place| span.turned(place, span.turns - turns) as u16);
        let mut this = Self {
            span,
            entries: quota.budget.zeroed(if sparse.is_some() { 0 } else { entries })?,
            sparse,
            variants: Vec::new(),
            cost_classes: Vec::new(),
            letters: Word::new(),
            parts: places().map(|p| ((p / span.turns) as u16, (p % span.turns) as u16)).collect(),
            turned_back: (0..span.turns).flat_map(back).collect(),
            unit: alphabet.unit(),
            _memory: quota.budget.reserve(0)?,
        };
        this.vary(alphabet, seeds, quota)?;
        Ok(this.fill(basis, orbit, most / SPARSENESS, quota)?.then_some(this))
    }

    fn vary(
        &mut self,
        alphabet: &MoveAlphabet,
        seeds: &[(u64, CycleSeed)],
        quota: &mut Quota<'_>,
    ) -> Result<(), Stop> {
        let (rng, mut known) = (&mut ChaCha8Rng::seed_from_u64(0), HashSet::new());
        for (_, CycleSeed { triple: [a, b, c], word }) in seeds {
            let bytes = 3 * size_of::<Variant>() * self.variants.len() + 4 * self.letters.len();
            let is_full = self.variants.len() > MOST_VARIANTS
                || self.letters.len() > MOST_VARIANT_LETTERS
                || self._memory.resize(bytes as u64).is_err();
            if is_full {
                break;
            }
            let undone: Word = alphabet.undone(word).collect();
            for (word, mut triple) in [(word, [*a, *b, *c]), (&undone, [*a, *c, *b])] {
                let stride = 1 + word.len() * word.len() / LETTERS_FOR_A_SEED;
                for shift in 0..word.len() {
                    if shift % stride == 0 {
                        quota.spend(60 * word.len())?;
                        let shifted = word[shift..].iter().chain(&word[..shift]).copied();
                        let spelling = alphabet.respelt(shifted, rng);
                        let (head, tail) =
                            (spelling.iter().copied(), spelling.iter().rev().copied());
                        let variant = Variant {
                            head: spelt(head, 0xFF),
                            tail: spelt(tail, 0xFF),
                            cost: self.in_units(alphabet.cost(&spelling)),
                            triple,
                            start: self.letters.len() as u32,
                            length: spelling.len() as u32,
                        };
                        if known.insert((
                            self.index(triple),
                            variant.head,
                            variant.tail,
                            variant.cost,
                        )) {
                            self.variants.push(variant);
                            self.letters.extend(spelling);
                        }
                    }
                    triple =
                        conjugate(alphabet, &self.span, triple, alphabet.info(word[shift]).inverse);
                }
            }
        }
        let mut variants = std::mem::take(&mut self.variants);
        variants.sort_unstable_by_key(|variant| (variant.cost, variant.head));
        self.cost_classes =
            variants.chunk_by(|a, b| a.cost == b.cost).take(COST_CLASSES).map(Vec::from).collect();
        variants.sort_by_cached_key(|variant| self.index(variant.triple));
        self.variants = variants;
        Ok(())
    }

    /// Reaches the other cycles by setups, the cheapest first. False if some are out of reach. A sparse table
    /// takes about `most`.
    fn fill(
        &mut self,
        basis: &Basis,
        orbit: usize,
        most: usize,
        quota: &mut Quota<'_>,
    ) -> Result<bool, Stop> {
        let (alphabet, Span { slots, turns, .. }) = (&basis.alphabet, self.span);
        let mut missing = slots * (slots - 1) * (slots - 2) / 3 * turns * turns;
        if self.sparse.is_some() {
            missing = missing.min(most + self.variants.len());
            self._memory.resize(self._memory.bytes() + 40 * missing as u64)?;
        }
        let _memory = quota.budget.reserve(16 * missing as u64)?;
        let mut open = BTreeMap::<u32, Vec<Triple>>::new();
        for number in 0..self.variants.len() {
            let variant = self.variants[number];
            let index = self.index(variant.triple);
            if self.entry(index)[0] == 0 {
                self.set(index, [variant.cost, VARIANT | number as u32]);
                open.entry(variant.cost).or_default().push(variant.triple);
                missing -= 1;
            }
        }
        let both_ways = |&letter: &Letter| {
            (letter, self.in_units(alphabet.cost(&[letter, alphabet.info(letter).inverse])))
        };
        let mut setups: Vec<(Letter, u32)> = basis.movers[orbit].iter().map(both_ways).collect();
        // Many wide moves do the same to one orbit.
        let action = |letter: Letter| &alphabet.info(letter).sources[self.span.places()];
        setups.cold_sort_by_key(|&(letter, cost)| {
            (action(letter), cost, basis.moved[usize::from(letter)].len())
        });
        setups.dedup_by_key(|&mut (letter, _)| action(letter));
        while let Some((cost, triples)) = open.pop_first() {
            for triple in triples {
                if missing == 0 {
                    return Ok(true);
                }
                quota.spend(6 * setups.len())?;
                for &(letter, more) in &setups {
                    let next = conjugate(alphabet, &self.span, triple, letter);
                    let (index, cost) = (self.index(next), cost.saturating_add(more));
                    let entry = self.entry(index);
                    if entry[0] == 0 || cost < entry[0] {
                        missing = missing.saturating_sub(usize::from(entry[0] == 0));
                        self.set(index, [cost, letter.into()]);
                        open.entry(cost).or_default().push(next);
                    }
                }
            }
        }
        Ok(missing == 0)
    }

    #[inline]
    fn entry(&self, index: usize) -> [u32; 2] {
        match &self.sparse {
            Some((entries, _)) => entries.get(&index).copied().unwrap_or_default(),
            None => self.entries[index],
        }
    }

    fn set(&mut self, index: usize, entry: [u32; 2]) {
        match &mut self.sparse {
            Some((entries, _)) => _ = entries.insert(index, entry),
            None => self.entries[index] = entry,
        }
    }

    pub fn is_sparse(&self) -> bool {
        self.sparse.is_some()
    }

    fn in_units(&self, cost: u64) -> u32 {
        u32::try_from(cost.div_ceil(self.unit)).unwrap_or(u32::MAX)
    }

    /// The same for every way to write one cycle.
    #[inline]
    fn index(&self, [a, b, c]: Triple) -> usize {
        let (a, b, c) = if a < b && a < c {
            (a, b, c)
        } else if b < c {
            (b, c, a)
        } else {
            (c, a, b)
        };
        let (size, (slot, turn)) = (self.span.size(), self.parts[usize::from(a)]);
        let back = |place: u16| {
            usize::from(self.turned_back[usize::from(turn) * size + usize::from(place)])
        };
        (usize::from(slot) * size + back(b)) * size + back(c)
    }

    pub fn least_cost(&self) -> u64 {
        u64::from(self.cost_classes[0][0].cost) * self.unit
    }

    /// The cost of a cycle in units, or a guess at it; and its variants, the cheapest first. A cycle that
    /// takes a setup has none, as to cancel a setup is only to insert its core elsewhere.
    #[inline]
    pub fn look_up(&self, triple: Triple) -> (u32, impl Iterator<Item = &Variant>) {
        let index = self.index(triple);
        let [mut cost, link] = self.entry(index);
        if let Some((_, pairs)) = self.sparse.as_ref().filter(|_| cost == 0) {
            cost = self.cost_classes[0][0].cost + 2 + pairs.spread(triple);
        }
        let variants = self.variants.get((link ^ VARIANT) as usize..).unwrap_or_default();
        (cost, variants.iter().take_while(move |variant| self.index(variant.triple) == index))
    }

    pub fn letters(&self, variant: &Variant) -> &[Letter] {
        &self.letters[variant.start as usize..][..variant.length as usize]
    }

    pub fn word(&self, alphabet: &MoveAlphabet, mut triple: Triple) -> Word {
        let mut setup = Word::new();
        loop {
            let [cost, link] = self.entry(self.index(triple));
            if let Some((_, pairs)) = self.sparse.as_ref().filter(|_| cost == 0) {
                let found = pairs.setup(alphabet, triple, |own| self.entry(self.index(own))[0] > 0);
                let Some(found) = found else { return pairs.word(alphabet, triple) };
                (setup, triple) = found;
                continue;
            }
            if link & VARIANT != 0 {
                return set_up(
                    alphabet,
                    &setup,
                    self.letters(&self.variants[(link ^ VARIANT) as usize]),
                );
            }
            setup.push(link as Letter);
            triple = conjugate(alphabet, &self.span, triple, alphabet.info(link as Letter).inverse);
        }
    }
}
