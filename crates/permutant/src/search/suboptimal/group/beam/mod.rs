//! Beam search. It solves some puzzles outright, such as pancake stacks, and on the others it
//! brings many pieces home at a move or so each, before cycles of three have to take over.

mod scorer;

use hashbrown::HashSet;
use rand::Rng;
pub(super) use scorer::{Adjacency, ScoreWeights, Scorer};

use super::Basis;
use super::alphabet::{Letter, Word};
use super::element::{identity, scatter};
use crate::resources::{Quota, Stop};

/// The states of one depth, the best first.
pub(super) struct Layer<'a> {
    contents: &'a [u16],
    places: usize,
    /// For each depth and state, its parent and the letter that led to it.
    links: &'a [Vec<(u32, Letter)>],
}

impl Layer<'_> {
    pub fn states(&self) -> impl Iterator<Item = (usize, &[u16])> {
        self.contents.chunks(self.places).enumerate()
    }

    pub fn depth(&self) -> usize {
        self.links.len()
    }

    pub fn word(&self, mut state: usize) -> Word {
        let back = |links: &Vec<(u32, Letter)>| {
            let (parent, letter) = links[state];
            state = parent as usize;
            letter
        };
        let mut word: Word = self.links.iter().rev().map(back).collect();
        word.reverse();
        word
    }
}

/// Shows `visit` each layer, until it says that it has enough, or the scores have
/// stopped falling.
pub(super) fn search(
    (basis, scorer): (&Basis, &Scorer<'_>),
    width: usize,
    rng: &mut impl Rng,
    quota: &mut Quota<'_>,
    mut visit: impl FnMut(&Layer<'_>, &mut Quota<'_>) -> Result<bool, Stop>,
) -> Result<(), Stop> {
    let (alphabet, places, work) = (&basis.alphabet, basis.alphabet.places, scorer.work());
    // There is also room for what `visit` keeps.
    let each = 8 * places + 100 * basis.places.spans.len() + 300;
    let mut memory = quota.budget.reserve((width * each) as u64)?;
    let mut contents = identity(places);
    let mut scores = vec![scorer.score(basis, &contents)];
    let (mut links, mut seen) = (Vec::<Vec<(u32, Letter)>>::new(), HashSet::new());
    let (mut least, mut least_at) = (scores[0], 0);
    let weights: Vec<u64> = (0..basis.slots.len() as u64).map(|slot| scatter(slot) | 1).collect();
    // A move that costs more than others must gain more.
    let extra = |cost: u64| ((cost as f32 / basis.unit as f32 - 1.0).min(1e3) * Scorer::ONE) as i32;
    let extras: Vec<i32> = alphabet.glyphs.iter().map(|glyph| extra(glyph.cost)).collect();
    // With few moves, it takes many to get anywhere.
    let patience = 6 + 120 / alphabet.plain;
    let mut spent = vec![0];
    while !scores.is_empty() && links.len() < least_at + patience + least_at / 3 {
        memory.resize(memory.bytes() + 32 * scores.len() as u64)?;
        let (mut children, mut limit) = (Vec::<(i64, u32, Letter)>::new(), i64::MAX);
        let noise: u64 = rng.random();
        for (parent, state) in contents.chunks(places).enumerate() {
            quota.spend(work)?;
            let undoing = links.last().map(|links| alphabet.glyph(links[parent].1).inverse);
            for letter in (0..alphabet.plain as Letter).filter(|&letter| Some(letter) != undoing) {
                let score = scores[parent] + scorer.change(letter.into(), state);
                let rank =
                    i64::from(score) + spent[parent] + i64::from(extras[usize::from(letter)]);
                if rank << 8 < limit {
                    let tie = scatter(noise ^ (parent as u64) << 16 ^ u64::from(letter)) >> 56;
                    children.push((rank << 8 | tie as i64, parent as u32, letter));
                }
            }
            if children.len() >= 8 * width {
                limit = children.select_nth_unstable(4 * width).1.0;
                children.truncate(4 * width);
            }
        }
        children.sort_unstable();
        let (mut next, mut layer) = (Vec::with_capacity(width * places), Vec::new());
        let (mut next_scores, mut next_spent) = (Vec::new(), Vec::new());
        for (rank, parent, letter) in children {
            if layer.len() == width {
                break;
            }
            quota.spend(3 * places + 40)?;
            let (state, sources) =
                (&contents[parent as usize * places..][..places], &alphabet.glyph(letter).sources);
            let look = |slot: u16| {
                scorer.looks[usize::from(state[usize::from(sources[usize::from(slot)])])]
            };
            let terms = basis
                .slots
                .iter()
                .zip(&weights)
                .map(|(&slot, weight)| look(slot).wrapping_mul(*weight));
            // Two states with one hash would lose one of them, which a beam may.
            if seen.insert(terms.fold(0, u64::wrapping_add)) {
                next.extend(sources.iter().map(|&source| state[usize::from(source)]));
                layer.push((parent, letter));
                let spent = spent[parent as usize] + i64::from(extras[usize::from(letter)]);
                next_scores.push(((rank >> 8) - spent) as i32);
                next_spent.push(spent);
            }
        }
        links.push(layer);
        (contents, scores, spent) = (next, next_scores, next_spent);
        if let Some(&lowest) = scores.iter().min().filter(|&&lowest| lowest < least) {
            (least, least_at) = (lowest, links.len());
        }
        if visit(&Layer { contents: &contents, places, links: &links }, quota)? {
            break;
        }
    }
    Ok(())
}
