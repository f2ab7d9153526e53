//! Pairs of places that most moves keep together, and what a beam is charged for the pieces in them.
//! A *gap* is two pieces that lie side by side but do not in the goal.

use std::collections::BTreeSet;

use super::alphabet::{Letter, LetterInfo};
use super::basis::Basis;
use super::grades::{graded_pairs, grades};
use super::target::{OrbitGoal, Target};
use crate::analysis::Span;
use crate::perm::adjacencies;
use crate::resources::{Quota, Reservation, Stop};
use crate::search::suboptimal::beam::ONE;

const LEAST_SLOTS: usize = 8;
const MOST_ORBITS: usize = 32;
/// Of all the tables of graded gaps.
const MOST_ENTRIES: usize = 1 << 22;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum GapKind {
    /// All count alike, which tells only where moves part few pairs.
    Plain,
    Graded,
}

/// Moves take a pair only to others of its class, if to any: a loopover has a class for each row and column.
#[derive(Clone, Copy, Debug)]
pub(super) struct PlacePair {
    pub places: [u16; 2],
    pub class: u16,
}

#[derive(Debug)]
pub(super) struct Adjacency {
    pub pairs: Vec<PlacePair>,
    /// For each move, the pairs that it parts, and those that it joins.
    pub changes: Vec<[Vec<PlacePair>; 2]>,
    /// If gaps are graded, for each orbit, class and two places: the chance that the pieces of a pair come there.
    chances: Vec<Vec<Vec<f32>>>,
    _memory: Reservation,
}

/// The sources of the moves that change an orbit. Slices are left out, as one may part more pairs than any move.
fn moves_of(basis: &Basis, orbit: usize) -> Vec<Vec<u16>> {
    let span = &basis.places.spans[orbit];
    let own = |&letter: &Letter| {
        let sources = &basis.alphabet.info(letter).sources[span.places()];
        sources.iter().map(|place| place - span.first as u16).collect()
    };
    let is_plain = |letter: &&Letter| usize::from(**letter) < basis.alphabet.plain;
    basis.movers[orbit].iter().filter(is_plain).map(own).collect()
}

impl Adjacency {
    pub fn of(basis: &Basis, kind: GapKind, quota: &mut Quota<'_>) -> Result<Self, Stop> {
        let (spans, alphabet) = (&basis.places.spans, &basis.alphabet);
        let (mut pairs, mut chances) = (Vec::new(), vec![Vec::new(); spans.len()]);
        let mut memory = quota.budget.reserve(0)?;
        let all_entries: usize = spans.iter().map(|span| span.size().pow(2)).sum();
        for (orbit, span) in spans.iter().enumerate().filter(|_| spans.len() <= MOST_ORBITS) {
            let entries = span.size() * basis.movers[orbit].len();
            let room = quota.budget.reserve(4 * entries as u64);
            if span.slots < LEAST_SLOTS || room.is_err() {
                continue;
            }
            quota.spend(40 * entries)?;
            let moves = &moves_of(basis, orbit);
            let (own, graded) = match kind {
                GapKind::Plain => (plain_pairs(span, moves), Vec::new()),
                GapKind::Graded => graded_pairs(span, moves, MOST_ENTRIES / all_entries, quota)?,
            };
            memory.resize(memory.bytes() + (4 * span.size().pow(2) * graded.len()) as u64)?;
            chances[orbit] = graded;
            pairs.extend(own.into_iter().map(|own| own.moved(|place| place + span.first as u16)));
        }
        let known = BTreeSet::from_iter(pairs.iter().map(|pair| pair.sorted()));
        let changed = |info: &LetterInfo| {
            quota.spend(30 * pairs.len())?;
            let by = |pair: &PlacePair, info: &LetterInfo| {
                let moved = pair.moved(|place| info.sources[usize::from(place)]);
                (moved.places != pair.places && !known.contains(&moved.sorted())).then_some(moved)
            };
            let parted =
                pairs.iter().filter(|pair| by(pair, alphabet.info(info.inverse)).is_some());
            Ok([
                parted.copied().collect(),
                pairs.iter().filter_map(|pair| by(pair, info)).collect(),
            ])
        };
        let changes = alphabet.infos[..alphabet.plain].iter().map(changed);
        Ok(Self { changes: changes.collect::<Result<_, Stop>>()?, pairs, chances, _memory: memory })
    }

    pub fn classes(&self) -> usize {
        self.chances.iter().map(Vec::len).fold(1, usize::max)
    }

    /// For each class and orbit, the charge for each two origins.
    pub fn charges(&self, target: &Target) -> Vec<u8> {
        let (mut all, origins) = (Vec::new(), target.looks_of_the_start());
        for class in 0..self.classes() {
            for (goal, chances) in target.orbits.iter().zip(&self.chances) {
                let looks = [&target.looks, &origins].map(|own| &own[goal.span.places()]);
                all.extend(match chances.get(class) {
                    Some(chances) => grades(&goal.span, chances, looks),
                    None if class == 0 => self.gaps(goal),
                    None => vec![0; goal.span.size().pow(2)],
                });
            }
        }
        all
    }

    fn gaps(&self, goal: &OrbitGoal) -> Vec<u8> {
        let span = &goal.span;
        let mut charges = vec![ONE as u8; span.size().pow(2)];
        let takers = |place: u16| {
            let place = usize::from(place) - span.first;
            let fitting = (0..span.size()).filter(|&origin| goal.fits(place / span.turns, origin));
            Vec::from_iter(fitting.map(|origin| span.turned(origin, place % span.turns)))
        };
        let own = self.pairs.iter().filter(|pair| span.places().contains(&pair.places[0].into()));
        for [ones, others] in own.map(|pair| pair.places.map(takers)) {
            for (one, other) in ones.iter().flat_map(|a| others.iter().map(move |b| (a, b))) {
                charges[one * span.size() + other] = 0;
                charges[other * span.size() + one] = 0;
            }
        }
        charges
    }
}

impl PlacePair {
    fn moved(self, to: impl Fn(u16) -> u16) -> Self {
        Self { places: self.places.map(to), ..self }
    }

    fn sorted(self) -> [u16; 2] {
        let [a, b] = self.places;
        [a.min(b), a.max(b)]
    }
}

fn plain_pairs(span: &Span, moves: &[Vec<u16>]) -> Vec<PlacePair> {
    let (pairs, most) = adjacencies(moves, span.turns as u16..span.size() as u16);
    let own = pairs.iter().filter(|_| pairs.len() >= 3 * most);
    own.map(|&(a, b)| PlacePair { places: [a, b], class: 0 }).collect()
}
