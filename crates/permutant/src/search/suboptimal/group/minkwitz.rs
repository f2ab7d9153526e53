//! A stabiliser chain whose representatives are short words, found as Minkwitz does (An algorithm
//! for solving the factorization problem in permutation groups, 1998). His words double in length
//! from level to level, so the deep levels also get conjugates of words that move few points.

use rand::prelude::*;
use rand_chacha::ChaCha8Rng;

use super::alphabet::{Letter, MoveAlphabet, Word};
use super::straight_line::{StraightLineProgram, Symbols, tidied, to_symbols, undone};
use crate::perm::{Chain, Perm, compose, identity, inverse};
use crate::resources::{Quota, Reservation, Stop};

type Spelt = (Perm, Symbols);

#[derive(Clone, Debug)]
struct CosetRep {
    perm: Perm,
    word: Symbols,
    cost: u64,
}

#[derive(Debug)]
struct WordLevel {
    base: usize,
    /// For each point, an element that gives the base what that point has.
    representatives: Vec<Option<CosetRep>>,
    known: Vec<usize>,
    /// Of the orbit of the base.
    size: usize,
}

impl WordLevel {
    fn known(&self) -> impl Iterator<Item = &CosetRep> {
        self.known.iter().filter_map(|&point| self.representatives[point].as_ref())
    }
}

#[derive(Debug)]
pub(super) struct WordChain {
    levels: Vec<WordLevel>,
    /// For each point, the level whose base it is, or else more than any.
    depths: Vec<usize>,
    missing: usize,
    program: StraightLineProgram,
    memory: Reservation,
}

impl WordChain {
    /// `letters` has what each letter does, and `slight` some words that move few points. The work
    /// grows with `level`.
    pub fn of(
        chain: &Chain,
        alphabet: &MoveAlphabet,
        letters: &[Perm],
        slight: &[(Perm, &Word)],
        level: u32,
        quota: &mut Quota<'_>,
    ) -> Result<Self, Stop> {
        let (degree, rng) = (chain.degree(), &mut ChaCha8Rng::seed_from_u64(1));
        let empty = |(base, all): (u32, &[Perm])| WordLevel {
            size: all.len(),
            base: base as usize,
            representatives: vec![None; degree],
            known: Vec::new(),
        };
        let slots = chain.orbit_sizes().count() * degree * size_of::<Option<CosetRep>>();
        let mut this = Self {
            memory: quota.budget.reserve(slots as u64)?,
            levels: chain.transversals().map(empty).collect(),
            program: StraightLineProgram::default(),
            depths: vec![usize::MAX; degree],
            missing: chain.orbit_sizes().map(|size| size - 1).sum(),
        };
        (0..).zip(&this.levels).for_each(|(depth, level)| this.depths[level.base] = depth);
        let abridged = |(perm, word): &(Perm, &Word)| {
            (perm.clone(), this.program.abridged(alphabet, to_symbols(word)))
        };
        let slight: Vec<Spelt> = slight.iter().map(abridged).collect();
        let stirring: Word =
            alphabet.letters().filter(|&l| letters[usize::from(l)] != identity(degree)).collect();
        let (patience, polish) =
            ((64 + this.missing / 4) << level, this.missing << (2 + 2 * level.min(3)));
        let (mut longest, mut stale, mut done) = (8 * alphabet.unit(), 0, 0);
        for sifted in 0.. {
            done = if this.missing > 0 { sifted } else { done };
            if this.missing == 0 && sifted >= polish.max(2 * done) {
                break;
            }
            let derived = match slight.choose(rng) {
                _ if sifted < stirring.len() || sifted % 8 == 0 => None,
                Some(slight) if sifted % 2 == 0 => Some((
                    0,
                    this.deep_conjugate(alphabet, letters, &stirring, slight, rng, quota)?,
                )),
                _ => this.recombined(alphabet, rng),
            };
            let (depth, spelt) = derived.unwrap_or_else(|| {
                let most = (longest / alphabet.unit()).min(4 << (sifted / 8 % 4)) as usize;
                let random = (0..rng.random_range(1..=most)).filter_map(|_| stirring.choose(rng));
                let word: Word =
                    stirring.get(sifted).map_or_else(|| random.copied().collect(), |&l| vec![l]);
                (0, (product(letters, &word), to_symbols(&word)))
            });
            let missing = this.missing;
            this.sift(alphabet, spelt, depth, longest, quota)?;
            stale = if this.missing < missing || missing == 0 { 0 } else { stale + 1 };
            let is_late = missing > 0 && sifted > polish / 2 && sifted % patience == 0;
            if is_late {
                this.close_orbits(alphabet, quota)?;
            }
            if stale > patience || is_late {
                (longest, stale) = (longest.saturating_add(longest / 3), 0);
            }
        }
        Ok(this)
    }

    /// Fills each gap in a level with the cheapest product of two representatives, however long.
    fn close_orbits(&mut self, alphabet: &MoveAlphabet, quota: &mut Quota<'_>) -> Result<(), Stop> {
        for depth in (0..self.levels.len()).rev() {
            let level = &self.levels[depth];
            if level.known.len() + 1 == level.size {
                continue;
            }
            let mut cheapest: Vec<Option<(u64, &CosetRep, &CosetRep)>> =
                vec![None; self.depths.len()];
            for outer in self.levels[depth..].iter().flat_map(WordLevel::known) {
                quota.spend(3 * level.known.len() + 10)?;
                for (inner, &point) in level.known().zip(&level.known) {
                    let (image, cost) =
                        (outer.perm[point] as usize, outer.cost.saturating_add(inner.cost));
                    let is_missing = image != level.base && level.representatives[image].is_none();
                    if is_missing && cheapest[image].is_none_or(|(least, ..)| cost < least) {
                        cheapest[image] = Some((cost, outer, inner));
                    }
                }
            }
            let product = |(_, a, b): (_, &CosetRep, &CosetRep)| {
                (compose(&a.perm, &b.perm), [&a.word[..], &b.word].concat())
            };
            for spelt in Vec::from_iter(cheapest.into_iter().flatten().map(product)) {
                self.sift(alphabet, spelt, depth, 0, quota)?;
            }
        }
        Ok(())
    }

    /// A conjugate of a slight word: of those on a random walk, the one that spares the most bases.
    fn deep_conjugate(
        &self,
        alphabet: &MoveAlphabet,
        letters: &[Perm],
        stirring: &[Letter],
        (perm, word): &Spelt,
        rng: &mut impl Rng,
        quota: &mut Quota<'_>,
    ) -> Result<Spelt, Stop> {
        let mut moved: Vec<u32> =
            (0..).zip(perm).filter(|&(p, &q)| p != q).map(|(p, _)| p).collect();
        let depth = |moved: &[u32]| moved.iter().map(|&point| self.depths[point as usize]).min();
        // It climbs: each letter is the best of a few, and ties go to the later bases.
        let rank = |moved: &[u32]| {
            let depths =
                moved.iter().map(|&point| self.depths[point as usize].min(self.levels.len()));
            depths.sum::<usize>() + moved.len() * depth(moved).unwrap_or(0).min(self.levels.len())
        };
        let (mut setup, mut best, choices) = (Word::new(), (None, 0), rng.random_range(1..=4));
        for _ in 0..2 << rng.random_range(0..6) {
            quota.spend(choices * (4 * moved.len() + 30))?;
            let after = |&letter: &Letter| {
                (
                    Vec::from_iter(moved.iter().map(|&p| letters[usize::from(letter)][p as usize])),
                    letter,
                )
            };
            let options = (0..choices).filter_map(|_| stirring.choose(rng)).map(after);
            let Some((next, letter)) = options.max_by_key(|(next, _)| rank(next)) else { break };
            moved = next;
            setup.push(letter);
            best = if depth(&moved) > best.0 { (depth(&moved), setup.len()) } else { best };
        }
        setup.truncate(best.1);
        setup.reverse();
        quota.spend(perm.len() * (setup.len() + 4))?;
        let (outer, setup) = (product(letters, &setup), to_symbols(&setup));
        let word = setup.iter().chain(word).copied().chain(undone(alphabet, &setup)).collect();
        Ok((compose(&compose(&outer, perm), &inverse(&outer)), word))
    }

    /// A product of two representatives; or a conjugate, which moves as few spots as the deeper of
    /// them. It comes with the level that it is sure to be in.
    fn recombined(&self, alphabet: &MoveAlphabet, rng: &mut impl Rng) -> Option<(usize, Spelt)> {
        let last = self.levels.len() - 1;
        let depth = if rng.random_ratio(1, 4) { 0 } else { rng.random_range(0..=last) };
        let deeper = if rng.random() { depth } else { rng.random_range(depth..=last) };
        let [a, b] = [depth, deeper].map(|depth| {
            let level = &self.levels[depth];
            level.representatives[*level.known.choose(rng)?].as_ref()
        });
        let (a, b) = a.zip(b)?;
        if rng.random_ratio(if depth == 0 { 3 } else { 1 }, 4) {
            let word = a.word.iter().chain(&b.word).copied().chain(undone(alphabet, &a.word));
            let perm = compose(&compose(&a.perm, &b.perm), &inverse(&a.perm));
            return Some((depth, (perm, word.collect())));
        }
        let (a, b) = if rng.random() { (a, b) } else { (b, a) };
        Some((depth, (compose(&a.perm, &b.perm), [&a.word[..], &b.word].concat())))
    }

    fn sift(
        &mut self,
        alphabet: &MoveAlphabet,
        (mut perm, mut word): Spelt,
        depth: usize,
        longest: u64,
        quota: &mut Quota<'_>,
    ) -> Result<(), Stop> {
        quota.spend(300 + perm.len() * 4)?;
        let Self { levels, missing, program, memory, .. } = self;
        for level in &mut levels[depth..] {
            let image = perm[level.base] as usize;
            if image == level.base {
                continue;
            }
            quota.spend(4 * perm.len() + 12 * word.len() + 100)?;
            word = tidied(alphabet, word);
            let (cost, back) = (program.cost(alphabet, &word), undone(alphabet, &word).collect());
            let rival = level.representatives[image].as_ref();
            let rest =
                rival.filter(|rival| rival.cost.saturating_add(cost) <= longest).map(|rival| {
                    let word = undone(alphabet, &rival.word).chain(word.iter().copied());
                    (compose(&inverse(&rival.perm), &perm), word.collect())
                });
            for (perm, word) in [(inverse(&perm), back), (perm, word)] {
                let (image, cost) = (perm[level.base] as usize, program.cost(alphabet, &word));
                let slot = &mut level.representatives[image];
                if slot.as_ref().is_none_or(|known| cost < known.cost) {
                    let (before, word) = (program.bytes, program.abridged(alphabet, word));
                    let mut bytes = program.bytes - before;
                    if slot.is_none() {
                        level.known.push(image);
                        (*missing, bytes) = (*missing - 1, bytes + 4 * perm.len() + 400);
                    }
                    memory.resize(memory.bytes() + bytes as u64)?;
                    *slot = Some(CosetRep { perm, word, cost });
                }
            }
            let Some(rest) = rest else { break };
            (perm, word) = rest;
        }
        Ok(())
    }

    /// Of the word for a random element.
    pub fn mean_cost(&self) -> u64 {
        let mean = |level: &WordLevel| {
            let costs = level.known().map(|known| known.cost);
            costs.fold(0, u64::saturating_add) / (level.known.len() as u64 + 1)
        };
        self.levels.iter().map(mean).fold(0, u64::saturating_add)
    }

    /// `perm` must be in the group. It fails if the word would not fit in memory.
    pub fn word(
        &self,
        alphabet: &MoveAlphabet,
        mut perm: Perm,
        quota: &mut Quota<'_>,
    ) -> Result<Word, Stop> {
        let mut word = Symbols::new();
        for level in &self.levels {
            if let Some(known) = &level.representatives[perm[level.base] as usize] {
                perm = compose(&inverse(&known.perm), &perm);
                word.extend(&known.word);
            }
        }
        let length = self.program.cost(alphabet, &word) / alphabet.unit();
        // Insertion and the answer itself take several copies.
        drop(quota.budget.reserve(length.saturating_mul(32))?);
        quota.spend(length as usize * 20)?;
        Ok(alphabet.tidied(self.program.write_out(&word)))
    }
}

fn product(letters: &[Perm], word: &[Letter]) -> Perm {
    let then = |perm: Perm, &letter: &Letter| compose(&perm, &letters[usize::from(letter)]);
    word.iter().fold(identity(letters[0].len()), then)
}
