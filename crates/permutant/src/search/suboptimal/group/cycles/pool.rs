//! What the search for cycles has found for one orbit: the cheapest words that move each number of
//! pieces, and the seeds.

use std::collections::HashSet;
use std::sync::Arc;

use rand::prelude::*;

use super::super::alphabet::{Letter, MoveAlphabet, Word};
use super::super::element::Element;
use crate::analysis::Span;
use crate::perm::ColdSort;

/// Places, counted from the first of their span. Each gets the content of the next, and the last
/// that of the first.
pub(crate) type Triple = [u16; 3];

/// A word that cycles three pieces.
#[derive(Clone, Debug)]
pub(crate) struct CycleSeed {
    pub triple: Triple,
    pub word: Word,
}

/// What the cycle becomes if `letter` goes before its word, and the inverse of that after.
#[inline]
pub(super) fn conjugate(
    alphabet: &MoveAlphabet,
    span: &Span,
    triple: Triple,
    letter: Letter,
) -> Triple {
    let sources = &alphabet.info(letter).sources[span.first..];
    triple.map(|place| sources[usize::from(place)] - span.first as u16)
}

/// `core`, between `setup` and its inverse.
pub(super) fn set_up(alphabet: &MoveAlphabet, setup: &[Letter], core: &[Letter]) -> Word {
    setup.iter().chain(core).copied().chain(alphabet.undone(setup)).collect()
}

/// The words kept for each number of pieces.
const BUCKET_SIZE: usize = 4;
const LONGEST_WORD: usize = 1 << 17;

#[derive(Debug)]
pub(super) struct PooledWord {
    pub element: Element,
    pub word: Word,
    pub cost: u64,
}

#[derive(Clone, Debug, Default)]
pub(super) struct WordPool {
    /// By [`size_class`], each with the cheapest first.
    buckets: Vec<Vec<Arc<PooledWord>>>,
    /// With their costs. The first is the cheapest.
    pub seeds: Vec<(u64, CycleSeed)>,
    /// Of each seed, the least of its cyclic shifts.
    known: HashSet<Word>,
    letters: usize,
    /// A seed that costs more is of no use.
    ceiling: Option<u64>,
}

/// Small numbers of pieces each have their own.
fn size_class(moved: usize) -> usize {
    if moved < 16 { moved } else { (6.0 * (moved as f64).log2()) as usize - 8 }
}

impl WordPool {
    /// Whether a word that moves so many pieces, at this cost, could be worth recombining.
    pub fn wants(&self, moved: usize, cost: u64) -> bool {
        let up_to_its_own = self.buckets.iter().take(size_class(moved) + 1);
        up_to_its_own
            .filter_map(|bucket| bucket.get(BUCKET_SIZE - 1))
            .all(|dearest| cost <= dearest.cost)
    }

    pub fn insert(&mut self, moved: usize, pooled: &Arc<PooledWord>) {
        if pooled.word.len() > self.longest_word() {
            return;
        }
        let (buckets, class) = (&mut self.buckets, size_class(moved));
        buckets.resize_with(buckets.len().max(class + 1), Vec::new);
        // Among equals the newest goes first, or recombining would go round in circles.
        let at = buckets[class].partition_point(|kept| kept.cost < pooled.cost);
        buckets[class].insert(at, pooled.clone());
        buckets[class].truncate(BUCKET_SIZE);
    }

    /// The buckets that no other beats both in cost and in the pieces moved, the fewest pieces first.
    pub fn front(&self) -> Vec<&Vec<Arc<PooledWord>>> {
        let mut least = u64::MAX;
        let is_cheaper = |bucket: &&Vec<Arc<PooledWord>>| {
            let cost = bucket.first().map_or(u64::MAX, |best| best.cost);
            let is_cheaper = cost < least;
            least = least.min(cost);
            is_cheaper
        };
        self.buckets.iter().filter(is_cheaper).collect()
    }

    pub fn pick(&self, rng: &mut impl Rng) -> Option<Arc<PooledWord>> {
        let front = self.front();
        // Those that move the fewest pieces are nearest to a cycle of three.
        let among = if rng.random() { front.len().min(3) } else { front.len() };
        front[..among].choose(rng)?.choose(rng).cloned()
    }

    pub fn add_seed(&mut self, alphabet: &MoveAlphabet, seed: CycleSeed, most_letters: usize) {
        let (word, cost) = (&seed.word, alphabet.cost(&seed.word));
        if self.ceiling.is_some_and(|ceiling| cost > ceiling) {
            return;
        }
        let shifts = (0..if word.len() > 64 { 1 } else { word.len() }).map(|by| {
            let (start, end) = word.split_at(by);
            end.iter().chain(start)
        });
        let least = shifts.min_by(|a, b| a.clone().cmp(b.clone())).into_iter().flatten();
        if self.known.insert(least.copied().collect()) {
            let ceiling = cost.saturating_add(cost / 2 + alphabet.unit());
            self.ceiling = Some(self.ceiling.map_or(ceiling, |old| old.min(ceiling)));
            self.letters += word.len();
            self.seeds.push((cost, seed));
            if self.letters > 2 * most_letters || cost < self.seeds[0].0 {
                self.trim(most_letters);
                self.drop_long_words();
            }
        }
    }

    /// What it shares with other pools counts in full.
    pub fn bytes(&self) -> usize {
        let all = self.buckets.iter().flatten();
        let own = |pooled: &Arc<PooledWord>| 2 * (pooled.element.len() + pooled.word.capacity());
        let seed = 100 + 3 * self.letters / self.seeds.len().max(1);
        all.map(own).sum::<usize>() + (self.seeds.len() + self.known.len()) * seed
    }

    /// Drops the words that are too long to recombine.
    fn drop_long_words(&mut self) {
        let longest = self.longest_word();
        self.buckets.iter_mut().for_each(|bucket| bucket.retain(|kept| kept.word.len() <= longest));
    }

    /// Of the words that are of any use.
    pub fn longest_word(&self) -> usize {
        self.seeds.first().map_or(LONGEST_WORD, |(_, seed)| LONGEST_WORD.min(4 * seed.word.len()))
    }

    /// Keeps the cheapest seeds.
    pub fn trim(&mut self, most_letters: usize) {
        self.seeds.cold_sort_by_key(|&(cost, _)| cost);
        let (ceiling, mut kept) = (self.ceiling.unwrap_or(0), 0);
        self.letters = 0;
        for (cost, seed) in self.seeds.iter().take_while(|(cost, _)| *cost <= ceiling) {
            if kept > 0 && self.letters + seed.word.len() > most_letters {
                self.ceiling = Some((*cost - 1).max(self.seeds[0].0));
                break;
            }
            (kept, self.letters) = (kept + 1, self.letters + seed.word.len());
        }
        self.seeds.truncate(kept);
    }
}
