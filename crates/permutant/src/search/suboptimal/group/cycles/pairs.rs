//! Cycles of three pieces of an orbit too large for a table of them all. For each two places there
//! is a cycle through them and some third, and other such cycles carry that third to where it is
//! wanted.

use std::cmp::Reverse;
use std::collections::hash_map::Entry;
use std::collections::{BinaryHeap, HashMap, VecDeque};

use super::super::alphabet::{Letter, MoveAlphabet, Word};
use super::super::basis::Basis;
use super::pool::{CycleSeed, Triple, conjugate, set_up};
use crate::analysis::Span;
use crate::resources::{Held, Quota, Stop};

/// In place of the letter of a setup: the cycle is the seed, or the seed undone.
const SEED: Letter = Letter::MAX;
const UNDONE: Letter = Letter::MAX - 1;
/// The letters that the search for one setup may try.
const MOST_TRIED: usize = 1 << 14;

#[derive(Debug)]
pub(crate) struct Pairs {
    span: Span,
    /// For each first and second place, one more than the third; and the first letter of the setup, and its length.
    entries: Held<[u16; 3]>,
    seed: Word,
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
        let mut this = Self { span, entries, seed: word };
        let _memory = quota.budget.reserve((6 * span.size() * span.size()) as u64)?;
        let (mut open, mut missing) = (VecDeque::new(), span.size() * (span.size() - span.turns));
        let mut reach = |this: &mut Self,
                         triple: Triple,
                         [link, length]: [u16; 2],
                         open: &mut VecDeque<Triple>| {
            let index = this.index(triple[0], triple[1]);
            if this.entries[index][0] == 0 {
                this.entries[index] = [triple[2] + 1, link, length];
                open.push_back(triple);
                missing -= 1;
            }
            missing == 0
        };
        for turns in 0..span.turns {
            let [a, b, c] = [a, b, c].map(|place| span.turned(place.into(), turns) as u16);
            for [a, b, c] in [[a, b, c], [b, c, a], [c, a, b]] {
                reach(&mut this, [a, b, c], [SEED, 0], &mut open);
                reach(&mut this, [a, c, b], [UNDONE, 0], &mut open);
            }
        }
        while let Some(triple) = open.pop_front() {
            quota.spend(5 * basis.movers[orbit].len())?;
            let length = this.entries[this.index(triple[0], triple[1])][2].saturating_add(1);
            for &letter in &basis.movers[orbit] {
                if reach(
                    &mut this,
                    conjugate(alphabet, &span, triple, letter),
                    [letter, length],
                    &mut open,
                ) {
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

    /// About the letters of a setup that brings the three together.
    pub(super) fn spread(&self, [a, b, c]: Triple) -> u32 {
        [(a, b), (b, c), (c, a)]
            .map(|(one, other)| u32::from(self.entries[self.index(one, other)][2]))
            .iter()
            .sum()
    }

    /// A setup after which the cycle is one that `is_known`, and that cycle. It is a best-first search.
    pub(super) fn setup(
        &self,
        alphabet: &MoveAlphabet,
        triple: Triple,
        is_known: impl Fn(Triple) -> bool,
    ) -> Option<(Word, Triple)> {
        let (mut links, mut open) =
            (HashMap::from([(triple, (triple, 0))]), BinaryHeap::from([(Reverse(0), 0, triple)]));
        for _ in 0..MOST_TRIED / alphabet.plain {
            let (_, length, own) = open.pop()?;
            if is_known(own) {
                let steps = std::iter::successors(Some(own), |at| Some(links[at].0));
                let mut setup =
                    Word::from_iter(steps.take_while(|&at| at != triple).map(|at| links[&at].1));
                setup.reverse();
                return Some((setup, own));
            }
            for letter in 0..alphabet.plain as Letter {
                let next = conjugate(alphabet, &self.span, own, alphabet.info(letter).inverse);
                if next != own
                    && let Entry::Vacant(entry) = links.entry(next)
                {
                    entry.insert((own, letter));
                    open.push((Reverse(2 * self.spread(next) + length), length + 1, next));
                }
            }
        }
        None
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
