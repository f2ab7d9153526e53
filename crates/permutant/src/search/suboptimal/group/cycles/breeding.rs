//! Breeds from the words that move the fewest pieces. A power loses some cycles, and a commutator
//! moves only pieces near those that both of its parts move.

use std::sync::Arc;

use num_integer::Integer;
use rand::prelude::*;

use super::super::alphabet::Word;
use super::super::element::{self, Element, inverse, then};
use super::hunt::Hunter;
use super::stock::Specimen;
use crate::resources::{Quota, Stop};

/// The setups among which the best is taken for a commutator.
const SETUPS: usize = 24;

impl Hunter<'_> {
    fn short_word(&mut self, orbit: usize, length: usize) -> Word {
        let mut word = Word::new();
        for _ in 0..length {
            let (atom, rng) = (self.atom(orbit), &mut self.rng);
            let any = rng.random_range(self.basis.alphabet.letters());
            let atom = if rng.random_ratio(7, 8) { atom } else { vec![any] };
            let repeats = if rng.random_ratio(1, 5) { 1 << rng.random_range(1..6) } else { 1 };
            word.extend(atom.repeat(rng.random_range(1..=repeats)));
        }
        word
    }

    /// A random word: mostly of the least length or one more, but now and then of tens more.
    fn fresh(&mut self, orbit: usize, least: usize) -> Specimen {
        let length = least + (0.6 / (self.rng.random::<f64>() + 0.015)) as usize;
        let word = self.short_word(orbit, length);
        let word = self.basis.alphabet.tidied(word);
        Specimen { element: self.basis.alphabet.element(&word), cost: 0, word }
    }

    fn parent(&mut self, orbit: usize) -> Arc<Specimen> {
        let kept = self.stocks[orbit].pick(&mut *self.rng).filter(|_| self.rng.random());
        kept.unwrap_or_else(|| Arc::new(self.fresh(orbit, 1)))
    }

    /// Of some setups for `other`, the one after which it shares the fewest slots with `one`, but
    /// some in this orbit.
    fn setup(
        &mut self,
        orbit: usize,
        [one, other]: [&Element; 2],
        quota: &mut Quota<'_>,
    ) -> Result<Specimen, Stop> {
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
            let back = &alphabet.glyph(alphabet.glyph(letter).inverse).sources;
            places.iter_mut().for_each(|place| *place = back[usize::from(*place)]);
            word.push(letter);
            let mut shared = places.iter().filter(|&&place| other[usize::from(place)] != place);
            let rank = 4 * shared.clone().count() + word.len();
            if rank < best.0 && shared.any(|&place| span.places().contains(&place.into())) {
                best = (rank, word.clone());
            }
        }
        Ok(Specimen { element: alphabet.element(&best.1), cost: 0, word: best.1 })
    }

    pub fn breed(&mut self, orbit: usize, quota: &mut Quota<'_>) -> Result<(), Stop> {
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
            let word = super::set_up(alphabet, &setup.word, &other.word);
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
        let longest = self.stocks[orbit].longest_word();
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
        orbits.iter().any(|&orbit| self.stocks[orbit].wants(moved, cost))
    }
}
