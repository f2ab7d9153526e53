//! Grades each gap by how seldom a few random moves from the goal would bring its two pieces together. A beam
//! then also sees which gaps are soon closed.

use std::collections::BTreeSet;

use super::adjacency::PlacePair;
use super::element::{inverse, support};
use crate::analysis::Span;
use crate::resources::{Quota, Stop};

const MOST_NEIGHBOURS: usize = 4;
/// An orbit gets no grades if they would take more steps.
const GRADING_STEPS: usize = 1 << 28;
/// How often the random moves part a pair, on average. This and the next were fitted on loopovers and globes.
const PARTINGS: f32 = 3.0;
/// Pieces that are rarer neighbours than this share of chance are all charged alike.
const LEAST_ODDS: f32 = 0.003;
/// The charge for odds that are half as high.
const GRADE: u32 = 14;
/// The most chance that a move is made in its turn. It is low, so that the order of the turns matters little.
const MOST_CHANCE: f32 = 0.15;

/// With the chances of each class. None if there are more than `most` of those, or they would take too long.
pub(super) fn graded_pairs(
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
pub(super) fn grades(span: &Span, chances: &[f32], looks: [&[u16]; 2]) -> Vec<u8> {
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
