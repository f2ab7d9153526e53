//! Cycles of three pieces of an orbit too large for a table of them all. For each two places there
//! is a cycle through them and some third, and other such cycles carry that third to where it is
//! wanted.

use std::collections::VecDeque;

use super::super::alphabet::{Letter, MoveAlphabet, Word};
use super::super::basis::Basis;
use super::pool::{CycleSeed, Triple, conjugate, set_up};
use crate::analysis::Span;
use crate::resources::{Held, Quota, Stop};

/// In place of the letter of a setup: the cycle is the seed, or the seed undone.
const SEED: Letter = Letter::MAX;
const UNDONE: Letter = Letter::MAX - 1;

#[derive(Debug)]
pub(crate) struct Pairs {
    span: Span,
    /// For each first and second place, one more than the third, and the first letter of the setup.
    entries: Held<[u16; 2]>,
    seed: Word,
    pub least_cost: u64,
    pub usual_cost: u64,
}

impl Pairs {
    pub(super) fn of(
        basis: &Basis,
        orbit: usize,
        seeds: &[(u64, CycleSeed)],
        quota: &mut Quota<'_>,
    ) -> Result<Option<Self>, Stop> {
        let (span, alphabet) = (basis.places.spans[orbit], &basis.alphabet);
        let CycleSeed { triple: [a, b, c], word } = seeds[0].1.clone();
        let entries = quota.budget.zeroed(span.size() * span.size())?;
        let mut this =
            Self { span, entries, least_cost: alphabet.cost(&word), usual_cost: 0, seed: word };
        let _memory = quota.budget.reserve((6 * span.size() * span.size()) as u64)?;
        let (mut open, mut missing) = (VecDeque::new(), span.size() * (span.size() - span.turns));
        let mut reach = |this: &mut Self, triple: Triple, link, open: &mut VecDeque<Triple>| {
            let index = this.index(triple[0], triple[1]);
            if this.entries[index][0] == 0 {
                this.entries[index] = [triple[2] + 1, link];
                open.push_back(triple);
                missing -= 1;
            }
            missing == 0
        };
        for turns in 0..span.turns {
            let [a, b, c] = [a, b, c].map(|place| span.turned(place.into(), turns) as u16);
            for [a, b, c] in [[a, b, c], [b, c, a], [c, a, b]] {
                reach(&mut this, [a, b, c], SEED, &mut open);
                reach(&mut this, [a, c, b], UNDONE, &mut open);
            }
        }
        while let Some(triple) = open.pop_front() {
            quota.spend(5 * basis.movers[orbit].len())?;
            for &letter in &basis.movers[orbit] {
                if reach(&mut this, conjugate(alphabet, &span, triple, letter), letter, &mut open) {
                    let spread =
                        [0, 1, 2].map(|third| (third * span.slots / 3 * span.turns) as u16);
                    this.usual_cost = alphabet.cost(&this.word(alphabet, spread));
                    return Ok(Some(this));
                }
            }
        }
        Ok(None)
    }

    fn index(&self, first: u16, second: u16) -> usize {
        usize::from(first) * self.span.size() + usize::from(second)
    }

    fn slot(&self, place: u16) -> usize {
        usize::from(place) / self.span.turns
    }

    fn third(&self, first: u16, second: u16) -> u16 {
        self.entries[self.index(first, second)][0] - 1
    }

    fn through(&self, alphabet: &MoveAlphabet, first: u16, second: u16) -> Word {
        let (mut triple, mut setup) = ([first, second, self.third(first, second)], Word::new());
        loop {
            match self.entries[self.index(triple[0], triple[1])][1] {
                SEED => return set_up(alphabet, &setup, &self.seed),
                UNDONE => {
                    return set_up(
                        alphabet,
                        &setup,
                        &alphabet.undone(&self.seed).collect::<Word>(),
                    );
                }
                letter => {
                    setup.push(letter);
                    triple = conjugate(alphabet, &self.span, triple, alphabet.info(letter).inverse);
                }
            }
        }
    }

    pub(super) fn word(&self, alphabet: &MoveAlphabet, [a, b, c]: Triple) -> Word {
        let ways =
            [[a, b, c], [b, c, a], [c, a, b]].map(|triple| self.with_detour(alphabet, triple));
        // Were there none, the solution would fail its replay.
        ways.into_iter().flatten().min_by_key(|word| alphabet.cost(word)).unwrap_or_default()
    }

    /// The cycle through the first two places, after a setup that gives its third what the last has.
    fn with_detour(&self, alphabet: &MoveAlphabet, [a, b, c]: Triple) -> Option<Word> {
        let is_clear =
            |place: u16| self.slot(place) != self.slot(a) && self.slot(place) != self.slot(b);
        let is_hop =
            |to: u16, from: u16| self.slot(to) != self.slot(from) && is_clear(self.third(to, from));
        let third = self.third(a, b);
        let setup = if third == c {
            Word::new()
        } else if is_hop(third, c) {
            self.through(alphabet, third, c)
        } else {
            let mut stops = (0..self.span.size() as u16).filter(|&stop| is_clear(stop));
            let stop = stops.find(|&stop| is_hop(stop, c) && is_hop(third, stop))?;
            [self.through(alphabet, stop, c), self.through(alphabet, third, stop)].concat()
        };
        Some(alphabet.tidied(set_up(alphabet, &setup, &self.through(alphabet, a, b))))
    }
}
