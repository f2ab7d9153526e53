//! Beam search. It solves some puzzles outright, such as pancake stacks, and on the others it
//! brings many pieces home at a move or so each, before cycles of three have to take over.

use std::collections::BTreeSet;

use hashbrown::HashSet;
use rand::Rng;

use super::alphabet::{Letter, LetterInfo, Word};
use super::basis::Basis;
use super::element::{identity, scatter};
use super::target::{OrbitGoal, Target};
use crate::perm::{adjacencies, parted_and_joined};
use crate::resources::{Quota, Reservation, Stop};

/// The states of one depth, the best first.
pub(super) struct BeamLayer<'a> {
    contents: &'a [u16],
    places: usize,
    /// For each depth and state, its parent and the letter that led to it.
    links: &'a [Vec<(u32, Letter)>],
}

impl BeamLayer<'_> {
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
    basis: &Basis,
    scorer: &Scorer<'_>,
    width: usize,
    rng: &mut impl Rng,
    quota: &mut Quota<'_>,
    mut visit: impl FnMut(&BeamLayer<'_>, &mut Quota<'_>) -> Result<bool, Stop>,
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
    let extras: Vec<i32> = alphabet.infos.iter().map(|info| extra(info.cost)).collect();
    // With few moves, it takes many to get anywhere.
    let patience = 6 + 120 / alphabet.plain;
    let mut spent = vec![0];
    while !scores.is_empty() && links.len() < least_at + patience + least_at / 3 {
        memory.resize(memory.bytes() + 32 * scores.len() as u64)?;
        let (mut children, mut limit) = (Vec::<(i64, u32, Letter)>::new(), i64::MAX);
        let noise: u64 = rng.random();
        for (parent, state) in contents.chunks(places).enumerate() {
            quota.spend(work)?;
            let undoing = links.last().map(|links| alphabet.info(links[parent].1).inverse);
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
                (&contents[parent as usize * places..][..places], &alphabet.info(letter).sources);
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
        if visit(&BeamLayer { contents: &contents, places, links: &links }, quota)? {
            break;
        }
    }
    Ok(())
}

type PlacePair = (u16, u16);

/// An orbit for which they would take more steps gets no distances.
const DISTANCE_STEPS: usize = 100 << 20;

/// Pairs of places that most moves keep together.
#[derive(Debug)]
pub(super) struct Adjacency {
    pairs: Vec<PlacePair>,
    /// For each move, the pairs that it parts, and those that it joins.
    changes: Vec<[Vec<PlacePair>; 2]>,
}

impl Adjacency {
    pub fn of(basis: &Basis, quota: &mut Quota<'_>) -> Result<Self, Stop> {
        let (alphabet, mut all) = (&basis.alphabet, BTreeSet::new());
        for (span, movers) in basis.places.spans.iter().zip(&basis.movers) {
            if span.slots < 8 || basis.places.spans.len() > 32 {
                continue;
            }
            let Ok(_memory) = quota.budget.reserve((4 * span.size() * movers.len()) as u64) else {
                continue;
            };
            quota.spend(40 * span.size() * movers.len())?;
            let first = span.first as u16;
            let own = |&letter: &Letter| {
                alphabet.info(letter).sources[span.places()]
                    .iter()
                    .map(|place| place - first)
                    .collect()
            };
            let moves: Vec<Vec<u16>> = movers.iter().map(own).collect();
            let (pairs, most) = adjacencies(&moves, span.turns as u16..span.size() as u16);
            if pairs.len() >= 3 * most {
                all.extend(pairs.into_iter().map(|(a, b)| (a + first, b + first)));
            }
        }
        let infos = &alphabet.infos[..alphabet.plain];
        let changed = |info: &LetterInfo| {
            quota.spend(30 * all.len()).map(|()| parted_and_joined(&all, &info.sources))
        };
        let changes = infos.iter().map(changed).collect::<Result<_, _>>()?;
        Ok(Self { pairs: all.into_iter().collect(), changes })
    }

    pub fn is_empty(&self) -> bool {
        self.pairs.is_empty()
    }
}

/// The weights of a piece that does not fit, of the moves that would take it to where it does, and
/// of two that should not lie side by side.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct ScoreWeights {
    pub wrong: f32,
    pub distance: f32,
    pub gap: f32,
}

/// What steers the beam: a score for each piece in each slot, and one for each two pieces that lie
/// side by side but do not in the goal.
#[derive(Debug)]
pub(super) struct Scorer<'a> {
    adjacency: &'a Adjacency,
    /// For each origin, where its rows start, less the first place of its orbit.
    rows: Vec<usize>,
    /// By origin and place.
    placed: Vec<u16>,
    /// By two origins.
    paired: Vec<u8>,
    gap: i32,
    /// For each origin, a number that it shares with those that look the same.
    pub looks: Vec<u64>,
    /// For each move, the slots that it changes, each with its source; none if only gaps count.
    changes: Vec<Vec<PlacePair>>,
    _memory: Reservation,
}

impl<'a> Scorer<'a> {
    /// The score of a weight of 1.
    pub const ONE: f32 = 128.0;

    pub fn new(
        basis: &Basis,
        adjacency: &'a Adjacency,
        target: &Target,
        weighting: ScoreWeights,
        quota: &mut Quota<'_>,
    ) -> Result<Self, Stop> {
        let entries: usize = basis.places.spans.iter().map(|span| span.size().pow(2)).sum();
        let changed = |letter: usize| {
            let sources = &basis.alphabet.infos[letter].sources;
            let changes = basis.slots.iter().map(|&slot| (slot, sources[usize::from(slot)]));
            changes
                .filter(|(slot, source)| {
                    slot != source && weighting.wrong + weighting.distance > 0.0
                })
                .collect()
        };
        let mut this = Self {
            _memory: quota
                .budget
                .reserve((4 * entries + 4 * basis.alphabet.plain * basis.slots.len()) as u64)?,
            adjacency,
            rows: Vec::new(),
            placed: Vec::with_capacity(entries),
            paired: Vec::with_capacity(entries),
            gap: (weighting.gap * Self::ONE) as i32,
            looks: Vec::new(),
            changes: (0..basis.alphabet.plain).map(changed).collect(),
        };
        for (orbit, goal) in target.orbits.iter().enumerate() {
            quota.spend(10 * goal.span.size().pow(2))?;
            let size = goal.span.size();
            this.rows.extend(
                (0..size).map(|o| (this.placed.len() + o * size).wrapping_sub(goal.span.first)),
            );
            let look = |origin| {
                (0..goal.span.slots).fold(orbit as u64, |look, slot| {
                    let turned = |turns| goal.fits(slot, goal.span.turned(origin, turns));
                    (0..goal.span.turns).filter(|&turns| turned(turns)).fold(look, |look, turns| {
                        scatter(look ^ (slot * goal.span.turns + turns) as u64)
                    })
                })
            };
            this.looks.extend((0..size).map(look));
            this.add_placed(basis, orbit, goal, weighting, quota)?;
            this.add_paired(goal);
        }
        Ok(this)
    }

    fn add_placed(
        &mut self,
        basis: &Basis,
        orbit: usize,
        goal: &OrbitGoal,
        weighting: ScoreWeights,
        quota: &mut Quota<'_>,
    ) -> Result<(), Stop> {
        let (span, movers, mut distances) = (&goal.span, &basis.movers[orbit], Vec::new());
        let is_far =
            weighting.distance > 0.0 && span.size().pow(2) * movers.len() <= DISTANCE_STEPS;
        for origin in 0..span.size() {
            let fits = |&place: &usize| {
                goal.fits(place / span.turns, span.turned(origin, span.turns - place % span.turns))
            };
            let mut open: Vec<usize> = (0..span.size()).filter(fits).collect();
            let (mut row, mut done) = (vec![0u16; span.size()], 0);
            open.iter().for_each(|&place| row[place] = 1);
            while let Some(&place) = open.get(done).filter(|_| is_far && open.len() < row.len()) {
                quota.spend(3 * movers.len())?;
                for info in movers.iter().map(|&letter| basis.alphabet.info(letter)) {
                    let source = usize::from(info.sources[span.first + place]) - span.first;
                    if row[source] == 0 {
                        row[source] = row[place] + 1;
                        open.push(source);
                    }
                }
                done += 1;
            }
            distances.extend(row.into_iter().map(|count| count.checked_sub(1).unwrap_or(1)));
        }
        let mean = distances.iter().map(|&d| f64::from(d)).sum::<f64>() / distances.len() as f64;
        let step = weighting.distance / mean.max(0.1) as f32;
        let score = |distance: u16| {
            weighting.wrong * f32::from(distance.min(1)) + step * f32::from(distance)
        };
        self.placed.extend(distances.into_iter().map(|d| (Self::ONE * score(d)).ceil() as u16));
        Ok(())
    }

    fn add_paired(&mut self, goal: &OrbitGoal) {
        let (span, start) = (&goal.span, self.paired.len());
        self.paired.resize(start + span.size().pow(2), 1);
        let takers = |place: u16| {
            let (slot, turn) = (
                (place as usize - span.first) / span.turns,
                (place as usize - span.first) % span.turns,
            );
            let fitting = (0..span.size()).filter(move |&origin| goal.fits(slot, origin));
            fitting.map(move |origin| span.turned(origin, turn)).collect::<Vec<_>>()
        };
        let own = self.adjacency.pairs.iter().filter(|pair| span.places().contains(&pair.0.into()));
        for (ones, others) in own.filter(|_| self.gap > 0).map(|&(a, b)| (takers(a), takers(b))) {
            for (one, other) in
                ones.iter().flat_map(|one| others.iter().map(move |other| (one, other)))
            {
                self.paired[start + one * span.size() + other] = 0;
                self.paired[start + other * span.size() + one] = 0;
            }
        }
    }

    #[inline]
    fn placed(&self, origin: u16, place: u16) -> i32 {
        self.placed[self.rows[usize::from(origin)].wrapping_add(place.into())].into()
    }

    #[inline]
    fn gaps(&self, pairs: &[PlacePair], contents: &[u16]) -> i32 {
        let origin = |place: u16| usize::from(contents[usize::from(place)]);
        let is_gap =
            |&(a, b): &PlacePair| self.paired[self.rows[origin(a)].wrapping_add(origin(b))];
        pairs.iter().map(|pair| i32::from(is_gap(pair))).sum()
    }

    pub fn score(&self, basis: &Basis, contents: &[u16]) -> i32 {
        let placed = basis.slots.iter().map(|&slot| self.placed(contents[usize::from(slot)], slot));
        placed.sum::<i32>() + self.gap * self.gaps(&self.adjacency.pairs, contents)
    }

    /// What a move would add to the score.
    #[inline]
    pub fn change(&self, letter: usize, contents: &[u16]) -> i32 {
        let origin = |place: u16| contents[usize::from(place)];
        let change = |&(slot, source): &PlacePair| {
            self.placed(origin(source), slot) - self.placed(origin(slot), slot)
        };
        let placed: i32 = self.changes[letter].iter().map(change).sum();
        if self.gap == 0 {
            return placed;
        }
        let [parted, joined] = &self.adjacency.changes[letter];
        placed + self.gap * (self.gaps(joined, contents) - self.gaps(parted, contents))
    }

    /// About the steps that it takes to score every move once.
    pub fn work(&self) -> usize {
        self.changes.iter().map(|changes| 2 * changes.len() + 20).sum()
    }
}
