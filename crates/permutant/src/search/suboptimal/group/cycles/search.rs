//! Finds short words that cycle three pieces. The shortest are commutators, or come from words that meet
//! in the middle, and from mutating those with other moves. Recombining gives longer ones, but never fails.

use std::sync::Arc;

use num_integer::Integer;
use rand::prelude::*;
use rand_chacha::ChaCha8Rng;

use super::super::alphabet::{Letter, Word};
use super::super::basis::Basis;
use super::super::element::{self, Element, inverse, then};
use super::commutators;
use super::meeting::near_pairs;
use super::pool::{CycleSeed, PooledWord, WordPool, conjugate, set_up};
use crate::resources::{Budget, Halt, Quota, Reservation, Stop};

/// The letters in all the seeds of one orbit.
const SEED_LETTERS: usize = 50_000;
/// What it takes to make a seed's variants.
const STEPS_FOR_A_SEED: u64 = 10_000;

/// It can be taken up again, to find shorter words and more of them.
#[derive(Debug)]
pub(crate) struct CycleSearch {
    memory: Reservation,
    pools: Vec<WordPool>,
    rng: ChaCha8Rng,
}

struct CycleFinder<'a> {
    basis: &'a Basis,
    pools: &'a mut [WordPool],
    rng: &'a mut ChaCha8Rng,
}

impl CycleSearch {
    /// It starts where `earlier` has got to.
    pub fn after(earlier: Option<&Self>, basis: &Basis, budget: &Budget) -> Result<Self, Halt> {
        let memory = budget.reserve(earlier.map_or(0, |search| search.memory.bytes()))?;
        Ok(match earlier {
            Some(Self { pools, rng, .. }) => {
                Self { memory, pools: pools.clone(), rng: rng.clone() }
            }
            None => {
                let pools = vec![WordPool::default(); basis.places.spans.len()];
                Self { memory, pools, rng: ChaCha8Rng::seed_from_u64(0) }
            }
        })
    }

    /// The seeds of an orbit, the cheapest first.
    pub fn seeds(&self, orbit: usize) -> &[(u64, CycleSeed)] {
        &self.pools[orbit].seeds
    }

    /// Short words that move few pieces, some of them in this orbit.
    pub fn slight_words(&self, orbit: usize) -> impl Iterator<Item = (&Element, &Word)> {
        let all = self.pools[orbit].front().into_iter().take(4).flatten();
        all.map(|pooled| (&pooled.element, &pooled.word))
    }

    /// Goes on for about `steps`, and until each giant has a seed.
    pub fn run(&mut self, basis: &Basis, steps: u64, quota: &mut Quota<'_>) -> Result<(), Stop> {
        let (spans, end) = (&basis.places.spans, quota.left().saturating_sub(steps));
        let mut finder = CycleFinder { basis, pools: &mut self.pools, rng: &mut self.rng };
        // With many orbits, any other search takes longer still.
        let allowed = steps * (1 + spans.len() as u64 / 2);
        let (rng, own) = (&mut ChaCha8Rng::seed_from_u64(steps), &mut quota.with_steps(allowed));
        let most = (steps / STEPS_FOR_A_SEED) as usize / spans.len() + 8;
        let result = commutators::find(basis, most, rng, own, |place, word, is_sure, quota| {
            if is_sure {
                finder.trace(place, word);
                return quota.spend(2000);
            }
            finder.consider(basis.alphabet.element(&word), || word);
            quota.spend(12 * basis.alphabet.places)
        });
        quota.spend((allowed - own.left()) as usize / 4)?;
        result.or_else(|stop| if stop == Stop::Spent { Ok(()) } else { Err(stop) })?;
        let is_short =
            |pool: &WordPool| pool.seeds.first().is_some_and(|seed| seed.1.word.len() <= 12);
        let is_done =
            Vec::from_iter(finder.pools.iter().map(|own| basis.has_many_orbits() && is_short(own)));
        let letters: Vec<Word> = (0..basis.alphabet.plain as Letter).map(|l| vec![l]).collect();
        // What it takes to meet, for each word.
        let each = 6 * basis.slots.len() + 400;
        if !basis.has_many_orbits() {
            finder.meet(&letters, steps as usize / 5 / each, quota)?;
        }
        let mut meeting = 0;
        for round in 0.. {
            if round % spans.len().max(8) == 0 {
                self.memory
                    .resize(finder.pools.iter().map(WordPool::bytes).sum::<usize>() as u64)?;
            }
            // The longer its words, the more an orbit has to gain.
            let urgency = |&orbit: &usize| match finder.pools[orbit].seeds.first() {
                None if spans[orbit].is_giant => 100.0,
                _ if quota.left() <= end || spans[orbit].slots < 3 || is_done[orbit] => 0.0,
                None => (spans[orbit].slots as f64 / 4.0).min(10.0),
                Some((cost, _)) => ((cost / basis.unit) as f64).sqrt().min(30.0),
            };
            let orbits: Vec<usize> = (0..spans.len()).collect();
            let Ok(&orbit) = orbits.choose_weighted(finder.rng, urgency) else { break };
            let before = quota.left();
            if meeting <= 0 {
                let few = finder.few_steps(orbit);
                let most =
                    (steps as usize / 40 / each).max(200).min(200 << finder.rng.random_range(0..8));
                finder.meet(&few, most, quota)?;
                meeting += 2 * (before - quota.left()) as i64;
                continue;
            }
            for _ in 0..16 {
                finder.recombine(orbit, quota)?;
                (0..4).try_for_each(|_| finder.mutate(orbit, quota))?;
            }
            meeting -= (before - quota.left()) as i64;
        }
        self.pools.iter_mut().for_each(|pool| pool.trim(SEED_LETTERS));
        Ok(())
    }
}

impl CycleFinder<'_> {
    fn meet(&mut self, steps: &[Word], most: usize, quota: &mut Quota<'_>) -> Result<(), Stop> {
        let (basis, mut others) = (self.basis, 0);
        let rng = &mut ChaCha8Rng::seed_from_u64(self.rng.random());
        near_pairs(basis, steps, most, rng, quota, |moved, word, quota| {
            // Most pairs move a few more pieces, and ever fewer of those are taken.
            others += u32::from(moved > 3);
            if moved == 3 || (moved > 3 && self.rng.random_ratio(8, others.max(8))) {
                let word = word();
                quota.spend(basis.alphabet.places * word.len() + 500)?;
                self.consider(basis.alphabet.element(&word), || word);
            }
            Ok(())
        })
    }

    /// The number of slots that change, and the orbits in which pieces change slots.
    fn measure(&self, element: &[u16]) -> (usize, Vec<usize>) {
        let (mut moved, mut orbits) = (0, Vec::new());
        for (orbit, span) in self.basis.places.spans.iter().enumerate() {
            let mut is_stirred = false;
            for place in span.places().step_by(span.turns) {
                let source = usize::from(element[place]);
                moved += usize::from(source != place);
                is_stirred |= source.wrapping_sub(place) >= span.turns;
            }
            orbits.extend(is_stirred.then_some(orbit));
        }
        (moved, orbits)
    }

    fn consider(&mut self, element: Element, word: impl FnOnce() -> Word) {
        let ((moved, orbits), word) = (self.measure(&element), word());
        if let Some(place) =
            element::support(&element).next().filter(|_| moved == 3 && orbits.len() == 1)
        {
            self.trace(place, word.clone());
        }
        let pooled = Arc::new(PooledWord { element, cost: self.basis.alphabet.cost(&word), word });
        orbits.into_iter().for_each(|orbit| self.pools[orbit].insert(moved, &pooled));
    }

    /// Takes a word that changes three slots, `first` among them, if it cycles their pieces.
    fn trace(&mut self, first: u16, word: Word) {
        let Basis { alphabet, places, .. } = self.basis;
        let orbit = places.orbit_of(first);
        let span = &places.spans[orbit];
        let next = |place: u16| {
            word.iter().rev().fold(place, |p, &l| alphabet.info(l).sources[usize::from(p)])
        };
        let triple = [first, next(first), next(next(first))].map(|p| p - span.first as u16);
        let slots = triple.map(|place| usize::from(place) / span.turns);
        let are_apart = slots[0] != slots[1] && slots[1] != slots[2] && slots[0] != slots[2];
        if are_apart && next(next(next(first))) == first {
            self.add_seed(orbit, CycleSeed { triple, word });
        }
    }

    fn add_seed(&mut self, orbit: usize, seed: CycleSeed) {
        let (alphabet, span) = (&self.basis.alphabet, &self.basis.places.spans[orbit]);
        let CycleSeed { mut triple, mut word } = seed;
        // A setup is of no use in a seed. Half a word's shift brings its two ends together.
        loop {
            let half = word.len() / 2;
            let back =
                |triple, &l: &Letter| conjugate(alphabet, span, triple, alphabet.info(l).inverse);
            let shifted = alphabet.tidied(word[half..].iter().chain(&word[..half]).copied());
            if alphabet.cost(&shifted) >= alphabet.cost(&word) {
                break;
            }
            (triple, word) = (word[..half].iter().fold(triple, back), shifted);
        }
        self.pools[orbit].add_seed(alphabet, CycleSeed { triple, word }, SEED_LETTERS);
    }
}

/// The random choices of a search: which moves to try together, and which to put in a known word.
impl CycleFinder<'_> {
    /// Powers of a few roots, and their inverses. With so few, long words can meet.
    fn few_steps(&mut self, orbit: usize) -> Vec<Word> {
        let (alphabet, mut steps) = (&self.basis.alphabet, Vec::<Word>::new());
        for _ in 0..self.rng.random_range(3..=5) {
            let mut step = vec![self.slight_mover(orbit)];
            let order = alphabet.roots[alphabet.info(step[0]).root].order() as usize;
            if order > 2 && (steps.contains(&step) || self.rng.random_ratio(1, 8)) {
                step = alphabet.tidied(step.repeat(self.rng.random_range(2..order.min(200))));
            }
            for step in [alphabet.undone(&step).collect(), step] {
                steps.extend((!step.is_empty() && !steps.contains(&step)).then_some(step));
            }
        }
        steps
    }

    /// Where there are slices, most letters are wide, and the narrowest are favoured.
    fn slight_mover(&mut self, orbit: usize) -> Letter {
        let (movers, Basis { alphabet, moved, .. }) = (&self.basis.movers[orbit], self.basis);
        if !alphabet.has_slices || self.rng.random_ratio(1, 4) {
            return self.mover(orbit);
        }
        let some = (0..1 + movers.len() / 8).filter_map(|_| movers.choose(self.rng));
        *some.min_by_key(|&&letter| moved[usize::from(letter)].len()).expect("an orbit has movers")
    }

    /// A letter that changes the orbit. Half of the time, each kind of root is as likely as another,
    /// however many there are of it.
    fn mover(&mut self, orbit: usize) -> Letter {
        let (alphabet, movers) = (&self.basis.alphabet, &self.basis.movers[orbit]);
        let order = |letter: Letter| alphabet.roots[alphabet.info(letter).root].order();
        let mut draw = || movers[self.rng.random_range(0..movers.len())];
        let (usual, others) = (draw(), [(); 8].map(|()| draw()));
        let unusual = others.into_iter().find(|&other| order(other) != order(usual));
        unusual.filter(|_| self.rng.random()).unwrap_or(usual)
    }

    /// Tries a seed of any orbit with other roots in the place of some of its own.
    fn mutate(&mut self, orbit: usize, quota: &mut Quota<'_>) -> Result<(), Stop> {
        let (alphabet, rng) = (&self.basis.alphabet, &mut *self.rng);
        let pools = [(); 3].map(|()| &self.pools[rng.random_range(0..self.pools.len())]);
        let models = pools.into_iter().filter_map(|pool| pool.seeds.choose(rng));
        let Some((_, model)) = models.min_by_key(|(cost, _)| *cost) else { return Ok(()) };
        if model.word.len() > 64 {
            return Ok(());
        }
        let (model, mut swaps, mut word) = (model.word.clone(), Vec::new(), Word::new());
        let order = |root: usize| alphabet.roots[root].order();
        for &letter in &model {
            let root = alphabet.info(letter).root;
            if swaps.iter().any(|&(known, _)| known == root) {
                continue;
            }
            let others = [(); 4].map(|()| alphabet.info(self.mover(orbit)).root);
            let other = others.into_iter().find(|&other| order(other) == order(root));
            let is_kept = self.basis.is_mover[orbit][usize::from(letter)] && self.rng.random();
            let (other, sign) =
                (other.filter(|_| !is_kept).unwrap_or(root), [1, -1][self.rng.random_range(0..2)]);
            swaps.push((root, (other, sign)));
        }
        for info in model.iter().map(|&letter| alphabet.info(letter)) {
            let &(_, (root, sign)) =
                swaps.iter().find(|swap| swap.0 == info.root).expect("each has one");
            alphabet.spell(root, sign * info.exponent, &mut word);
        }
        quota.spend(40 * word.len() + 300)?;
        // Most fail, and the orbit's own places show it soonest.
        let ends = |place: usize| {
            word.iter()
                .rev()
                .fold(place, |place, &letter| alphabet.info(letter).sources[place].into())
        };
        let span = &self.basis.places.spans[orbit];
        if span.places().step_by(span.turns).filter(|&place| ends(place) != place).take(4).count()
            == 3
        {
            quota.spend(alphabet.places * word.len())?;
            self.consider(alphabet.element(&word), || alphabet.tidied(word));
        }
        Ok(())
    }
}

/// The setups among which the best is taken for a commutator.
const SETUPS: usize = 24;

/// Recombines the words that move the fewest pieces. A power loses some cycles, and a commutator
/// moves only pieces near those that both of its parts move.
impl CycleFinder<'_> {
    fn short_word(&mut self, orbit: usize, length: usize) -> Word {
        let mut word = Word::new();
        for _ in 0..length {
            let (atom, rng) = (vec![self.slight_mover(orbit)], &mut self.rng);
            let any = rng.random_range(self.basis.alphabet.letters());
            let atom = if rng.random_ratio(7, 8) { atom } else { vec![any] };
            let repeats = if rng.random_ratio(1, 5) { 1 << rng.random_range(1..6) } else { 1 };
            word.extend(atom.repeat(rng.random_range(1..=repeats)));
        }
        word
    }

    /// A random word: mostly of the least length or one more, but now and then of tens more.
    fn fresh(&mut self, orbit: usize, least: usize) -> PooledWord {
        let length = least + (0.6 / (self.rng.random::<f64>() + 0.015)) as usize;
        let word = self.short_word(orbit, length);
        let word = self.basis.alphabet.tidied(word);
        PooledWord { element: self.basis.alphabet.element(&word), cost: 0, word }
    }

    fn parent(&mut self, orbit: usize) -> Arc<PooledWord> {
        let kept = self.pools[orbit].pick(&mut *self.rng).filter(|_| self.rng.random());
        kept.unwrap_or_else(|| Arc::new(self.fresh(orbit, 1)))
    }

    /// Of some setups for `other`, the one after which it shares the fewest slots with `one`, but
    /// some in this orbit.
    fn setup(
        &mut self,
        orbit: usize,
        [one, other]: [&Element; 2],
        quota: &mut Quota<'_>,
    ) -> Result<PooledWord, Stop> {
        let (alphabet, span) = (&self.basis.alphabet, &self.basis.places.spans[orbit]);
        let moved: Vec<u16> =
            self.basis.slots.iter().copied().filter(|&p| one[usize::from(p)] != p).collect();
        let (mut word, mut places, mut best) =
            (Word::new(), moved.clone(), (usize::MAX, Word::new()));
        // A long walk is cheaper than many short ones, but short setups are wanted.
        let longest = 2 << self.rng.random_range(0..3);
        for _ in 0..if moved.len() <= 200 { SETUPS } else { 0 } {
            quota.spend(3 * moved.len() + 20)?;
            if word.len() == longest {
                word.clear();
                places.clone_from(&moved);
            }
            let letter = self.slight_mover(orbit);
            let back = &alphabet.info(alphabet.info(letter).inverse).sources;
            places.iter_mut().for_each(|place| *place = back[usize::from(*place)]);
            word.push(letter);
            let mut shared = places.iter().filter(|&&place| other[usize::from(place)] != place);
            let rank = 4 * shared.clone().count() + word.len();
            if rank < best.0 && shared.any(|&place| span.places().contains(&place.into())) {
                best = (rank, word.clone());
            }
        }
        Ok(PooledWord { element: alphabet.element(&best.1), cost: 0, word: best.1 })
    }

    fn recombine(&mut self, orbit: usize, quota: &mut Quota<'_>) -> Result<(), Stop> {
        let alphabet = &self.basis.alphabet;
        let (one, other) = (self.parent(orbit), self.parent(orbit));
        let is_commutator = self.rng.random_ratio(2, 3);
        let setup = match is_commutator && self.rng.random_ratio(2, 3) {
            true => self.setup(orbit, [&one.element, &other.element], quota)?,
            false => self.fresh(orbit, 0),
        };
        quota.spend(25 * alphabet.places + 1000)?;
        let is_turned = self.rng.random();
        let partner = then(&then(&setup.element, &other.element), &inverse(&setup.element));
        let partner = if is_turned { inverse(&partner) } else { partner };
        let partner_word = || {
            let word = set_up(alphabet, &setup.word, &other.word);
            if is_turned { alphabet.undone(&word).collect() } else { word }
        };
        let mut element = then(&one.element, &partner);
        if is_commutator {
            element = then(&element, &inverse(&then(&partner, &one.element)));
        }
        let word = || {
            let (one, partner) = (&one.word[..], partner_word());
            let back = alphabet.undone(one).chain(alphabet.undone(&partner));
            alphabet
                .tidied(one.iter().chain(&partner).copied().chain(back.filter(|_| is_commutator)))
        };
        let length = (one.word.len() + other.word.len() + 2 * setup.word.len())
            << usize::from(is_commutator);
        let longest = self.pools[orbit].longest_word();
        if length > longest {
            return Ok(());
        }
        let lengths = element::cycle_lengths(&element);
        let mut exponent = 1;
        for _ in 0..self.rng.random_range(1..=lengths.len().max(1)) {
            let more = lengths.choose(&mut *self.rng).map_or(1, |length| length.lcm(&exponent));
            exponent = if more as usize * length.max(1) <= longest { more } else { exponent };
        }
        if exponent > 1 && lengths.iter().any(|length| exponent % length != 0) {
            let power = element::power(&element, exponent as usize);
            if self.wants(&power, exponent as usize * length) {
                quota.spend(20 * exponent as usize * length)?;
                self.consider(power, || alphabet.tidied(word().repeat(exponent as usize)));
            }
        }
        if self.wants(&element, length) {
            quota.spend(20 * length)?;
            self.consider(element, word);
        }
        Ok(())
    }

    /// Whether a word for `element` might be kept, if it had so many letters before some cancel.
    fn wants(&self, element: &[u16], length: usize) -> bool {
        let cost = (length - length / 8).saturating_sub(4) as u64 * self.basis.unit;
        let (moved, orbits) = self.measure(element);
        orbits.iter().any(|&orbit| self.pools[orbit].wants(moved, cost))
    }
}
