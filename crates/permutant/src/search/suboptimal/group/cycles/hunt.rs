//! Finds short words that cycle three pieces. The shortest come from words that meet in the middle,
//! and from imitating those with other moves. Breeding gives longer ones, but never fails.

use std::collections::BTreeSet;
use std::sync::Arc;

use rand::prelude::*;
use rand_chacha::ChaCha8Rng;

use super::super::Basis;
use super::super::alphabet::{Letter, Word};
use super::super::element::Element;
use super::meeting::near_pairs;
use super::stock::{Specimen, Stock};
use super::{Seed, conjugate};
use crate::resources::{Budget, Halt, Quota, Reservation, Stop};

/// The letters in all the seeds of one orbit.
const SEED_LETTERS: usize = 50_000;

/// It can be taken up again, to find shorter words and more of them.
#[derive(Debug)]
pub(crate) struct Hunt {
    memory: Reservation,
    stocks: Vec<Stock>,
    rng: ChaCha8Rng,
}

pub(super) struct Hunter<'a> {
    pub basis: &'a Basis,
    pub stocks: &'a mut [Stock],
    pub rng: &'a mut ChaCha8Rng,
}

impl Hunt {
    /// It starts where `earlier` has got to.
    pub fn after(earlier: Option<&Self>, basis: &Basis, budget: &Budget) -> Result<Self, Halt> {
        let memory = budget.reserve(earlier.map_or(0, |hunt| hunt.memory.bytes()))?;
        Ok(match earlier {
            Some(Self { stocks, rng, .. }) => {
                Self { memory, stocks: stocks.clone(), rng: rng.clone() }
            }
            None => {
                let stocks = vec![Stock::default(); basis.places.spans.len()];
                Self { memory, stocks, rng: ChaCha8Rng::seed_from_u64(0) }
            }
        })
    }

    /// The seeds of an orbit, the cheapest first.
    pub fn seeds(&self, orbit: usize) -> &[(u64, Seed)] {
        &self.stocks[orbit].seeds
    }

    /// Short words that move few pieces, some of them in this orbit.
    pub fn slight_words(&self, orbit: usize) -> impl Iterator<Item = (&Element, &Word)> {
        let specimens = self.stocks[orbit].front().into_iter().take(4).flatten();
        specimens.map(|specimen| (&specimen.element, &specimen.word))
    }

    /// Goes on for about `steps`, and until each giant has a seed.
    pub fn run(&mut self, basis: &Basis, steps: u64, quota: &mut Quota<'_>) -> Result<(), Stop> {
        let (spans, end) = (&basis.places.spans, quota.left().saturating_sub(steps));
        let mut hunter = Hunter { basis, stocks: &mut self.stocks, rng: &mut self.rng };
        for slice in basis.slices.iter().flatten().collect::<BTreeSet<_>>() {
            quota.spend(8 * basis.alphabet.places)?;
            hunter.consider(basis.alphabet.element(slice), || slice.to_vec());
        }
        let letters: Vec<Word> = (0..basis.alphabet.plain).map(|l| vec![l as Letter]).collect();
        // What it takes to meet, for each word.
        let each = 6 * basis.slots.len() + 400;
        hunter.meet(&letters, steps as usize / 5 / each, quota)?;
        let mut meeting = 0;
        for round in 0.. {
            if round % spans.len().max(8) == 0 {
                self.memory.resize(hunter.stocks.iter().map(Stock::bytes).sum::<usize>() as u64)?;
            }
            // The longer its words, the more an orbit has to gain.
            let urgency = |&orbit: &usize| match hunter.stocks[orbit].seeds.first() {
                None if spans[orbit].is_giant => 100.0,
                _ if quota.left() <= end || spans[orbit].slots < 3 => 0.0,
                None => (spans[orbit].slots as f64 / 4.0).min(10.0),
                Some((cost, _)) => ((cost / basis.unit) as f64).sqrt().min(30.0),
            };
            let orbits: Vec<usize> = (0..spans.len()).collect();
            let Ok(&orbit) = orbits.choose_weighted(hunter.rng, urgency) else { break };
            let before = quota.left();
            if meeting <= 0 {
                let few = hunter.few_steps(orbit);
                let most =
                    (steps as usize / 40 / each).max(200).min(200 << hunter.rng.random_range(0..8));
                hunter.meet(&few, most, quota)?;
                meeting += 2 * (before - quota.left()) as i64;
                continue;
            }
            for _ in 0..16 {
                hunter.breed(orbit, quota)?;
                (0..4).try_for_each(|_| hunter.imitate(orbit, quota))?;
            }
            meeting -= (before - quota.left()) as i64;
        }
        self.stocks.iter_mut().for_each(|stock| stock.trim(SEED_LETTERS));
        Ok(())
    }
}

impl Hunter<'_> {
    fn meet(&mut self, steps: &[Word], most: usize, quota: &mut Quota<'_>) -> Result<(), Stop> {
        let (basis, mut others) = (self.basis, 0);
        let rng = &mut ChaCha8Rng::seed_from_u64(self.rng.random());
        near_pairs(basis, (steps, most), rng, quota, |moved, word, quota| {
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
    pub fn measure(&self, element: &[u16]) -> (usize, Vec<usize>) {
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

    pub fn consider(&mut self, element: Element, word: impl FnOnce() -> Word) {
        let ((moved, orbits), word) = (self.measure(&element), word());
        if let (3, &[orbit]) = (moved, &orbits[..]) {
            let span = &self.basis.places.spans[orbit];
            let next = |place: u16| element[usize::from(place)];
            let first = span.places().map(|place| place as u16).find(|&place| next(place) != place);
            let first = first.expect("the orbit changes");
            let triple = [first, next(first), next(next(first))].map(|p| p - span.first as u16);
            let slots = triple.map(|place| usize::from(place) / span.turns);
            let are_apart = slots[0] != slots[1] && slots[1] != slots[2] && slots[0] != slots[2];
            if are_apart && next(next(next(first))) == first {
                self.add_seed(orbit, Seed { triple, word: word.clone() });
            }
        }
        let specimen = Arc::new(Specimen { element, cost: self.basis.alphabet.cost(&word), word });
        orbits.into_iter().for_each(|orbit| self.stocks[orbit].shelve(moved, &specimen));
    }

    fn add_seed(&mut self, orbit: usize, seed: Seed) {
        let (alphabet, span) = (&self.basis.alphabet, &self.basis.places.spans[orbit]);
        let Seed { mut triple, mut word } = seed;
        // A setup is of no use in a seed. Half a word's shift brings its two ends together.
        loop {
            let half = word.len() / 2;
            let back =
                |triple, &l: &Letter| conjugate(alphabet, span, triple, alphabet.glyph(l).inverse);
            let shifted = alphabet.tidied(word[half..].iter().chain(&word[..half]).copied());
            if alphabet.cost(&shifted) >= alphabet.cost(&word) {
                break;
            }
            (triple, word) = (word[..half].iter().fold(triple, back), shifted);
        }
        self.stocks[orbit].add_seed(alphabet, Seed { triple, word }, SEED_LETTERS);
    }
}
