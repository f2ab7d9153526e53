//! What cycles of three cannot mend: the other orbits, and the parity and twist sum of those that
//! have cycles. It is solved by a stabiliser chain whose representatives are short words, found as
//! Minkwitz does (An algorithm for solving the factorization problem in permutation groups, 1998).

use rand::prelude::*;
use rand_chacha::ChaCha8Rng;

use super::Basis;
use super::alphabet::{Alphabet, Word};
use super::target::Target;
use crate::analysis::Residue;
use crate::perm::{Chain, ChainBuilder, Perm, compose, identity, inverse};
use crate::resources::{Effort, Reservation, Stop};

#[derive(Clone, Debug)]
struct Spelt {
    perm: Perm,
    word: Word,
    cost: u64,
}

#[derive(Debug)]
struct Level {
    base: usize,
    /// For each spot, an element that gives the base what that spot has.
    representatives: Vec<Option<Spelt>>,
    known: Vec<usize>,
}

#[derive(Debug)]
pub(super) struct Quotient {
    /// For each orbit, whether only its residue matters here.
    is_cycled: Vec<bool>,
    /// For each spot, its orbit, and its place there or its residue.
    spots: Vec<(usize, usize)>,
    chain: Chain,
    levels: Vec<Level>,
    missing: usize,
    memory: Reservation,
}

impl Quotient {
    pub fn of(
        basis: &Basis,
        is_cycled: Vec<bool>,
        level: u32,
        effort: &mut Effort<'_>,
    ) -> Result<Self, Stop> {
        let (mut spots, alphabet) = (Vec::new(), &basis.alphabet);
        for (orbit, span) in basis.places.spans.iter().enumerate() {
            let count = if is_cycled[orbit] { 2 * span.turns } else { span.size() };
            spots.extend((0..count).map(|spot| (orbit, spot)));
        }
        let _memory = effort.budget.reserve((4 * spots.len() * alphabet.glyphs.len()) as u64)?;
        let mut letters = Vec::new();
        for glyph in &alphabet.glyphs {
            effort.spend(8 * alphabet.places)?;
            letters.push(project(basis, &is_cycled, &glyph.sources));
        }
        let rng = &mut ChaCha8Rng::seed_from_u64(0);
        let mut stirred = || {
            let length = 40 + rng.random_range(0..2) + letters.len();
            let product =
                |product: Perm, _| compose(&product, &letters[rng.random_range(0..letters.len())]);
            (0..length).fold(identity(spots.len()), product)
        };
        let leaders = (0..ChainBuilder::LEADERS).map(|_| stirred()).collect();
        let mut builder = ChainBuilder::new(identity(spots.len()), leaders, effort)?;
        letters.iter().try_for_each(|letter| builder.add(letter.clone(), effort))?;
        let chain = builder.finish(effort)?;
        let empty = |(base, _)| Level {
            base: base as usize,
            representatives: vec![None; spots.len()],
            known: Vec::new(),
        };
        let slots = chain.orbit_sizes().count() * spots.len() * size_of::<Option<Spelt>>();
        let mut this = Self {
            is_cycled,
            memory: effort.budget.reserve(slots as u64)?,
            levels: chain.transversals().map(empty).collect(),
            missing: chain.orbit_sizes().map(|size| size - 1).sum(),
            spots,
            chain,
        };
        this.fill(alphabet, &letters, level, effort)?;
        Ok(this)
    }

    /// Sifts short words, and products of representatives. The longest word allowed grows until no
    /// representative is missing, and then the work goes on for a while to shorten them.
    fn fill(
        &mut self,
        alphabet: &Alphabet,
        letters: &[Perm],
        level: u32,
        effort: &mut Effort<'_>,
    ) -> Result<(), Stop> {
        let rng = &mut ChaCha8Rng::seed_from_u64(1);
        let is_stirring =
            |&letter: &u16| letters[usize::from(letter)] != identity(self.spots.len());
        let stirring: Word = alphabet.letters().filter(is_stirring).collect();
        let (round, mut longest) = (self.missing * (4 << level), 8 * alphabet.unit());
        for sifted in 0.. {
            if self.missing == 0 && sifted >= 8 * round {
                break;
            }
            if sifted % round == round - 1 && self.missing > 0 {
                longest = longest.saturating_add(longest / 4);
            }
            let depth = rng.random_range(0..self.levels.len());
            let deeper =
                if rng.random() { depth } else { rng.random_range(depth..self.levels.len()) };
            let mut known = |depth: usize| {
                let level = &self.levels[depth];
                level.representatives[*level.known.choose(rng)?].as_ref()
            };
            let (depth, perm, word) = match known(depth).zip(known(deeper)) {
                Some((a, b)) if sifted % 4 > 0 => {
                    let (a, b) = if rng.random() { (a, b) } else { (b, a) };
                    (depth, compose(&a.perm, &b.perm), [&a.word[..], &b.word].concat())
                }
                _ => {
                    let most = (longest / alphabet.unit()).min(4 << (sifted / 4 % 4)) as usize;
                    let word: Word = match stirring.get(sifted) {
                        Some(&letter) => vec![letter],
                        None => (0..rng.random_range(1..=most))
                            .filter_map(|_| stirring.choose(rng).copied())
                            .collect(),
                    };
                    let product = |perm: Perm, &l: &u16| compose(&perm, &letters[usize::from(l)]);
                    (0, word.iter().fold(identity(self.spots.len()), product), word)
                }
            };
            self.sift(alphabet, (perm, word), depth, longest, effort)?;
        }
        Ok(())
    }

    fn sift(
        &mut self,
        alphabet: &Alphabet,
        (mut perm, mut word): (Perm, Word),
        depth: usize,
        longest: u64,
        effort: &mut Effort<'_>,
    ) -> Result<(), Stop> {
        effort.spend(100 + perm.len() * 4)?;
        for level in &mut self.levels[depth..] {
            let image = perm[level.base] as usize;
            if image == level.base {
                continue;
            }
            effort.spend(4 * perm.len() + 12 * word.len() + 100)?;
            word = alphabet.tidied(word);
            let undone: Word = alphabet.undone(&word).collect();
            let rival = level.representatives[image].clone();
            for (perm, word) in [(inverse(&perm), undone), (perm.clone(), word.clone())] {
                let (image, cost) = (perm[level.base] as usize, alphabet.cost(&word));
                let slot = &mut level.representatives[image];
                if slot.as_ref().is_none_or(|known| cost < known.cost) {
                    if slot.is_none() {
                        self.memory.resize(
                            self.memory.bytes() + (4 * perm.len() + 2 * word.len()) as u64,
                        )?;
                        level.known.push(image);
                        self.missing -= 1;
                    }
                    *slot = Some(Spelt { perm, word, cost });
                }
            }
            let Some(rival) =
                rival.filter(|r| r.cost.saturating_add(alphabet.cost(&word)) <= longest)
            else {
                break;
            };
            perm = compose(&inverse(&rival.perm), &perm);
            word = alphabet.undone(&rival.word).chain(word).collect();
        }
        Ok(())
    }

    /// Of the word for a random element.
    pub fn mean_cost(&self) -> u64 {
        let mean = |level: &Level| {
            let costs = level.representatives.iter().flatten().map(|known| known.cost);
            costs.fold(0, u64::saturating_add) / (level.known.len() as u64 + 1)
        };
        self.levels.iter().map(mean).fold(0, u64::saturating_add)
    }

    /// A word after which only cycles of three are needed to take `contents` to the target.
    pub fn solve(
        &self,
        basis: &Basis,
        target: &Target,
        contents: &[u16],
        effort: &mut Effort<'_>,
    ) -> Result<Option<Word>, Stop> {
        let spans = &basis.places.spans;
        let residue = |orbit: usize| self.is_cycled[orbit].then(|| basis.residue(orbit, contents));
        let residues: Vec<Option<Residue>> = (0..spans.len()).map(residue).collect();
        let allows = |to: usize, from: usize| {
            let ((orbit, to), (_, from)) = (self.spots[to], self.spots[from]);
            let (span, aim) = (&spans[orbit], &target.aims[orbit]);
            if let Some(residue) = residues[orbit] {
                let gain = Residue::numbered(from).minus(Residue::numbered(to), span.turns);
                return aim.homes[residue.plus(gain, span.turns).number()].is_some();
            }
            let source = span.turned(from, span.turns - to % span.turns);
            aim.fits(to / span.turns, usize::from(contents[span.first + source]) - span.first)
        };
        // The choosiest spots make the best bases.
        let order = |effort: &mut Effort<'_>| {
            effort.spend(4 * self.spots.len() * self.spots.len())?;
            let mut order = identity(self.spots.len());
            order.sort_by_cached_key(|&to| {
                let kin = || {
                    (0..self.spots.len())
                        .filter(|&from| self.spots[from].0 == self.spots[to as usize].0)
                };
                let allowed = kin().filter(|&from| allows(to as usize, from)).count();
                if allowed == kin().count() { usize::MAX } else { allowed }
            });
            Ok(order)
        };
        let Some(mut perm) = self.chain.find(&allows, order, effort)? else { return Ok(None) };
        let mut word = Word::new();
        for level in &self.levels {
            if let Some(known) = &level.representatives[perm[level.base] as usize] {
                perm = compose(&inverse(&known.perm), &perm);
                word.extend(&known.word);
            }
        }
        Ok(Some(word))
    }
}

fn project(basis: &Basis, is_cycled: &[bool], element: &[u16]) -> Perm {
    let mut perm = Perm::new();
    for (orbit, span) in basis.places.spans.iter().enumerate() {
        let first = perm.len();
        if is_cycled[orbit] {
            let gain = basis.residue(orbit, element);
            let sum = |number| Residue::numbered(number).plus(gain, span.turns).number();
            perm.extend((0..2 * span.turns).map(|number| (first + sum(number)) as u32));
        } else {
            let sources = element[span.places()].iter();
            perm.extend(sources.map(|&source| (first + usize::from(source) - span.first) as u32));
        }
    }
    perm
}
