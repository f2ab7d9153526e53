//! Pairs of places that most moves keep together, and what a beam is charged for the pieces in them.
//!
//! A *gap* is two pieces that lie side by side but do not in the goal. Gaps are *graded* by how seldom a few random
//! moves would part those two, so that a beam also sees which are soon closed.

use std::collections::BTreeSet;

use super::alphabet::{Letter, LetterInfo};
use super::basis::Basis;
use super::element::{inverse, support};
use super::target::{OrbitGoal, Target};
use crate::analysis::Span;
use crate::perm::adjacencies;
use crate::resources::{Quota, Reservation, Stop};
use crate::search::suboptimal::beam::ONE;

const LEAST_SLOTS: usize = 8;
const MOST_ORBITS: usize = 32;
const MOST_NEIGHBOURS: usize = 4;
/// An orbit gets no grades if they would take more steps, or if all the tables would have more entries.
const GRADING_STEPS: usize = 1 << 28;
const MOST_ENTRIES: usize = 1 << 22;
/// How often the random moves part a pair, on average. This and the next were fitted on loopovers and globes.
const PARTINGS: f32 = 3.0;
/// Pieces that are rarer neighbours than this share of chance are all charged alike.
const LEAST_ODDS: f32 = 0.003;
/// The charge for odds that are half as high.
const GRADE: u32 = 14;
/// The most chance that a move is made in its turn. It is low, so that the order of the turns matters little.
const MOST_CHANCE: f32 = 0.15;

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

/// With the chances of each class. None if there are more than `most` of those, or they would take too long.
fn graded_pairs(
    span: &Span,
    moves: &[Vec<u16>],
    most: usize,
    quota: &mut Quota<'_>,
) -> Result<(Vec<PlacePair>, Vec<Vec<f32>>), Stop> {
    let to_pair = 2 * span.size().pow(2) * moves.len();
    if to_pair > GRADING_STEPS {
        return Ok(Default::default());
    }
    quota.spend(to_pair)?;
    let (classes, mut pairs) = (classes(neighbours(span, moves), moves), Vec::new());
    let round: usize = moves.iter().map(|own| steps_of_a_turn(own)).sum();
    let rounds: usize = classes.iter().map(|class| schedule(class, moves).0).sum();
    if classes.len() > most || rounds * round > GRADING_STEPS {
        return Ok(Default::default());
    }
    let _memory = quota.budget.reserve((4 * (classes.len() + 1) * span.size().pow(2)) as u64)?;
    for (own, class) in classes.iter().zip(0..) {
        let once = own.iter().filter(|&&[a, b]| a < b || !own.contains(&[b, a]));
        pairs.extend(once.map(|&places| PlacePair { places, class }));
    }
    let chances = classes.iter().map(|class| scattered(class, moves, quota));
    Ok((pairs, chances.collect::<Result<_, _>>()?))
}

/// Each place with those that the fewest moves part from it, both ways round. Where a move takes it to some of
/// them, only those count.
fn neighbours(span: &Span, moves: &[Vec<u16>]) -> BTreeSet<[u16; 2]> {
    let (mut pairs, places) = (BTreeSet::new(), 0..span.size() as u16);
    for place in places.clone() {
        let remoteness = |other: u16| {
            let sources = || moves.iter().map(|own| [place, other].map(|at| own[usize::from(at)]));
            let partings = sources().filter(|&[a, b]| (a == place) != (b == other)).count();
            (partings, !sources().any(|[a, b]| a == other || b == place))
        };
        let slot = |place: u16| usize::from(place) / span.turns;
        let others = places.clone().filter(|&other| slot(other) != slot(place));
        let others = Vec::from_iter(others.map(|other| (remoteness(other), other)));
        let least = others.iter().map(|own| own.0).min();
        for (_, other) in others.iter().filter(|own| Some(own.0) == least).take(MOST_NEIGHBOURS) {
            pairs.extend([[place, *other], [*other, place]]);
        }
    }
    pairs
}

/// One that is another turned round is left out.
fn classes(mut pairs: BTreeSet<[u16; 2]>, moves: &[Vec<u16>]) -> Vec<BTreeSet<[u16; 2]>> {
    let both_ways = Vec::from_iter(moves.iter().flat_map(|own| [own.clone(), inverse(own)]));
    let mut classes = Vec::new();
    while let Some(&first) = pairs.first() {
        let (mut open, mut class) = (vec![first], BTreeSet::new());
        while let Some(pair) = open.pop() {
            if pairs.remove(&pair) {
                class.insert(pair);
                open.extend(both_ways.iter().map(|own| pair.map(|place| own[usize::from(place)])));
            }
        }
        pairs.retain(|&[a, b]| !class.contains(&[b, a]));
        classes.push(class);
    }
    classes
}

fn steps_of_a_turn(sources: &[u16]) -> usize {
    4 * support(sources).count() * sources.len()
}

/// The rounds in which each move has a turn, and the chance that it is then made.
fn schedule(pairs: &BTreeSet<[u16; 2]>, moves: &[Vec<u16>]) -> (usize, f32) {
    let partings = |pair: &[u16; 2]| {
        moves.iter().filter(|own| !pairs.contains(&pair.map(|at| own[usize::from(at)]))).count()
    };
    let mean = pairs.iter().map(partings).sum::<usize>() as f32 / pairs.len() as f32;
    // Some pairs are never parted.
    let times = PARTINGS / mean.max(1.0 / 16.0);
    let rounds = (times / MOST_CHANCE).ceil();
    (rounds as usize, times / rounds)
}

/// For each two places, the chance that random moves take the pieces of one of `pairs` there.
fn scattered(
    pairs: &BTreeSet<[u16; 2]>,
    moves: &[Vec<u16>],
    quota: &mut Quota<'_>,
) -> Result<Vec<f32>, Stop> {
    let (size, (rounds, chance)) = (moves[0].len(), schedule(pairs, moves));
    let (mut chances, mut moved) = (vec![0.0; size * size], Vec::new());
    for &[a, b] in pairs {
        chances[usize::from(a) * size + usize::from(b)] = 1.0 / pairs.len() as f32;
    }
    for sources in moves.iter().cycle().take(rounds * moves.len()) {
        let (changed, all) = (Vec::from_iter(support(sources)), Vec::from_iter(0..size as u16));
        quota.spend(steps_of_a_turn(sources))?;
        let row = |(a, &source): (usize, &u16)| {
            let columns = if usize::from(source) == a { &changed } else { &all };
            (a * size, usize::from(source) * size, columns.iter().map(|&b| usize::from(b)))
        };
        moved.clear();
        for (_, from, columns) in sources.iter().enumerate().map(row) {
            moved.extend(columns.map(|b| chances[from + usize::from(sources[b])]));
        }
        let mut moved = moved.iter();
        for (to, _, columns) in sources.iter().enumerate().map(row) {
            columns
                .zip(&mut moved)
                .for_each(|(b, new)| chances[to + b] += chance * (new - chances[to + b]));
        }
    }
    Ok(chances)
}

/// The charge for each two origins, from the looks of the places and of the origins.
fn grades(span: &Span, chances: &[f32], looks: [&[u16]; 2]) -> Vec<u8> {
    let [places, origins] =
        looks.map(|own| Vec::from_iter(own.iter().map(|&look| usize::from(look) - span.first)));
    let size = span.size();
    let (mut sums, mut counts) = (vec![0.0; size * size], vec![0.0; size]);
    for (&one, row) in places.iter().zip(chances.chunks(size)) {
        counts[one] += 1.0 / size as f32;
        places.iter().zip(row).for_each(|(other, chance)| sums[one * size + other] += chance);
    }
    let grade = |one: usize, other: usize| {
        let odds = sums[one * size + other] / (counts[one] * counts[other]);
        // The bits of a float are near its logarithm, and the same on every machine.
        let doublings = (1.0 + odds / LEAST_ODDS).to_bits() - 1f32.to_bits();
        u8::MAX.saturating_sub((((doublings >> 15) * GRADE) >> 8).min(255) as u8)
    };
    let mut all = Vec::with_capacity(size * size);
    origins.iter().for_each(|&one| all.extend(origins.iter().map(|&other| grade(one, other))));
    all
}

#[cfg(test)]
mod tests {
    use rand::prelude::*;

    use super::super::element::identity;
    use super::super::tests::context;
    use super::super::tests::parts::endless;
    use super::*;
    use crate::table::Cache;
    use crate::testing::seeded;

    #[test]
    fn scattering_what_a_move_changes_is_scattering_all() {
        let (context, rng) = (context(Cache::Off), &mut seeded(1));
        for size in 4..12 {
            let mut step = |count: usize| {
                let mut sources = identity(size);
                sources[size - count..].shuffle(rng);
                sources
            };
            let (moves, mut plain) = ([step(3), step(size), step(4)], vec![0.0; size * size]);
            let pairs = BTreeSet::from([[0, size as u16 - 1]]);
            plain[size - 1] = 1.0;
            let (rounds, chance) = schedule(&pairs, &moves);
            for own in moves.iter().cycle().take(rounds * moves.len()) {
                let moved =
                    |at: usize| usize::from(own[at / size]) * size + usize::from(own[at % size]);
                let mixed = |at: usize| plain[at] + chance * (plain[moved(at)] - plain[at]);
                plain = Vec::from_iter((0..size * size).map(mixed));
            }
            assert_eq!(scattered(&pairs, &moves, &mut endless(&context)).unwrap(), plain);
        }
    }
}
