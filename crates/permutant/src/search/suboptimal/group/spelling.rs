//! Rewriting a word as another for the same element: powers of one root are merged, even across
//! letters that commute with them.

use rand::Rng;

use super::alphabet::{Alphabet, Letter, Word};

/// How many commuting powers a letter passes in search of its own root.
const REACH: usize = 64;

/// A root and its exponent.
type Power = (usize, i32);

impl Alphabet {
    fn powers(&self, letters: impl IntoIterator<Item = Letter>) -> Vec<Power> {
        let letters = letters.into_iter();
        let mut powers: Vec<Power> = Vec::with_capacity(letters.size_hint().0);
        for glyph in letters.map(|letter| self.glyph(letter)) {
            let stops = |&(root, _): &Power| root == glyph.root || !self.commute(glyph.root, root);
            let passed = powers.iter().rev().take(REACH).position(stops);
            let at = passed.map(|passed| powers.len() - 1 - passed);
            let Some(at) = at.filter(|&at| powers[at].0 == glyph.root) else {
                powers.push((glyph.root, glyph.exponent));
                continue;
            };
            let sum = powers[at].1 + glyph.exponent;
            powers[at].1 = sum.checked_rem(self.roots[glyph.root].order()).unwrap_or(sum);
            if powers[at].1 == 0 {
                powers.remove(at);
            }
        }
        powers
    }

    /// It costs no more than `letters`.
    pub fn tidied(&self, letters: impl IntoIterator<Item = Letter>) -> Word {
        let powers = self.powers(letters);
        let mut word = Word::with_capacity(powers.len());
        powers.into_iter().for_each(|(root, exponent)| self.spell(root, exponent, &mut word));
        word
    }

    /// As [`Alphabet::tidied`], but one of the equally cheap spellings at random. Each cancels with
    /// other neighbours.
    pub fn respelt(&self, letters: impl IntoIterator<Item = Letter>, rng: &mut impl Rng) -> Word {
        let mut powers = self.powers(letters);
        for at in 1..powers.len() {
            if self.commute(powers[at - 1].0, powers[at].0) && rng.random() {
                powers.swap(at - 1, at);
            }
        }
        let mut word = Word::with_capacity(powers.len());
        for (root, exponent) in powers {
            let start = word.len();
            self.spell(root, exponent, &mut word);
            // A half turn can go either way round.
            if 2 * exponent.abs() == self.roots[root].order() && word.len() > start + 1 {
                let other_way = || word[start..].iter().map(|&letter| self.glyph(letter).inverse);
                let cost: u64 = other_way().map(|letter| self.glyph(letter).cost).sum();
                if cost == self.cost(&word[start..]) && rng.random() {
                    word[start..]
                        .iter_mut()
                        .for_each(|letter| *letter = self.glyph(*letter).inverse);
                }
            }
        }
        word
    }
}
