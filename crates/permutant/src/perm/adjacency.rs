//! Finds a set of pairs of points that every move maps onto itself, but for a few.

use std::collections::BTreeSet;
use std::ops::Range;

use hashbrown::{HashMap, HashSet};

use super::ColdSort;

/// Two points, the lower first.
pub(crate) type PointPair = (u16, u16);

pub(crate) fn pair_image(sources: &[u16], (a, b): PointPair) -> PointPair {
    let (a, b) = (sources[usize::from(a)], sources[usize::from(b)]);
    (a.min(b), a.max(b))
}

/// The pairs, and the most of them that one move parts. `partners` are the points that may be
/// paired with point 0; they end where the points do.
pub(crate) fn adjacencies(
    moves: &[Vec<u16>],
    partners: Range<u16>,
) -> (BTreeSet<PointPair>, usize) {
    let points = if partners.is_empty() { 0 } else { usize::from(partners.end) };
    let mut seeds =
        likely_partners(moves, 0, partners).into_iter().take(8).map(|partner| (0, partner));
    let (pairs, most) = grow_adjacencies(&mut seeds, moves, points, (1 << 13).max(8 * points));
    (pairs.into_iter().collect(), most)
}

/// The likeliest first. A point that moves often part from `anchor` is no likely neighbour of it.
pub(crate) fn likely_partners(moves: &[Vec<u16>], anchor: u16, points: Range<u16>) -> Vec<u16> {
    let stays = |step: &[u16], point: u16| step[usize::from(point)] == point;
    let partings =
        |point| moves.iter().filter(|step| stays(step, anchor) != stays(step, point)).count();
    let mut all = Vec::from_iter(
        points.filter(|&point| point != anchor).map(|point| (partings(point), point)),
    );
    all.cold_sort();
    all.into_iter().map(|(_, point)| point).collect()
}

/// As [`adjacencies`], the best that grow from any of `seeds`, in that order. A seed is given up once moves take
/// its pairs to more than `most_outside` others.
pub(crate) fn grow_adjacencies(
    seeds: &mut dyn Iterator<Item = PointPair>,
    moves: &[Vec<u16>],
    points: usize,
    most_outside: usize,
) -> (Vec<PointPair>, usize) {
    // Of two sets that give about the same bound, the one of which moves part fewer is the simpler.
    let worth = |(pairs, most): &(Vec<PointPair>, usize)| {
        1000 * (pairs.len() + 3 * usize::from(pairs.len() > 3)) / most
    };
    let mut best = (Vec::new(), 1);
    for seed in seeds {
        best = std::cmp::max_by_key(best, grow(seed, moves, points, most_outside), worth);
        // No other seed could give much more.
        if 10 * best.0.len() > 9 * points * best.1 {
            break;
        }
    }
    best
}

/// Adds, one by one, the pair to which moves most often take those so far; and keeps as many as
/// give the best bound.
fn grow(
    seed: PointPair,
    moves: &[Vec<u16>],
    most: usize,
    most_outside: usize,
) -> (Vec<PointPair>, usize) {
    // For each pair outside, the moves that lead to it; and for each move, the pairs that it loses.
    let mut arrivals: HashMap<PointPair, Vec<usize>> = HashMap::from([(seed, Vec::new())]);
    let (mut order, mut lost, mut best) = (Vec::new(), vec![0; moves.len()], (0, 0, 1));
    let mut taken = HashSet::new();
    while let Some(&pair) =
        arrivals.iter().max_by_key(|(pair, moves)| (moves.len(), **pair)).map(|entry| entry.0)
        && order.len() < most
        && arrivals.len() <= most_outside
    {
        arrivals.remove(&pair).into_iter().flatten().for_each(|step| lost[step] -= 1);
        order.push(pair);
        taken.insert(pair);
        for (step, next) in moves.iter().map(|step| pair_image(step, pair)).enumerate() {
            if next != pair && !taken.contains(&next) {
                arrivals.entry(next).or_default().push(step);
                lost[step] += 1;
            }
        }
        // Pairs that no move parts, such as the stickers of a piece, tell nothing.
        let Some(parted) = lost.iter().copied().max().filter(|&parted| parted > 0) else {
            return (Vec::new(), 1);
        };
        best = best.max((1000 * order.len() / parted, order.len(), parted));
    }
    order.truncate(best.1);
    (order, best.2)
}
