//! Finds a set of pairs of points that every move maps onto itself, but for a few.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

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
    let mended = |pairs: &BTreeSet<PointPair>| {
        let parted = |step: &Vec<u16>| {
            pairs.iter().filter(|&&pair| !pairs.contains(&pair_image(step, pair))).count()
        };
        moves.iter().map(parted).max().unwrap_or(0).max(1)
    };
    let points = if partners.is_empty() { 0 } else { usize::from(partners.end) };
    // The point that moves most often part from the first is no likely neighbour of it.
    let partings =
        |p: u16| moves.iter().filter(|step| (step[0] == 0) != (step[usize::from(p)] == p)).count();
    let mut seeds: Vec<_> = partners.map(|point| (partings(point), point)).collect();
    seeds.cold_sort();
    let (mut pairs, worth) =
        (BTreeSet::new(), |pairs: &BTreeSet<PointPair>| 1000 * pairs.len() / mended(pairs));
    for (_, seed) in seeds.into_iter().take(8) {
        pairs = std::cmp::max_by_key(pairs, grow((0, seed), moves, points), worth);
        // No other seed could give much more.
        if worth(&pairs) > 900 * points {
            break;
        }
    }
    let most = mended(&pairs);
    (pairs, most)
}

/// Those of `pairs` that a move breaks up, and the others that it brings together.
pub(crate) fn parted_and_joined(
    pairs: &BTreeSet<PointPair>,
    sources: &[u16],
) -> [Vec<PointPair>; 2] {
    let before: BTreeSet<_> = pairs.iter().map(|&pair| pair_image(sources, pair)).collect();
    [pairs.difference(&before).copied().collect(), before.difference(pairs).copied().collect()]
}

/// Adds, one by one, the pair to which moves most often take those so far; and keeps as many as
/// give the best bound.
fn grow(seed: PointPair, moves: &[Vec<u16>], most: usize) -> BTreeSet<PointPair> {
    // For each pair outside, the moves that lead to it; and for each move, the pairs that it loses.
    let mut arrivals: HashMap<PointPair, Vec<usize>> = HashMap::from([(seed, Vec::new())]);
    let (mut order, mut lost, mut best) = (Vec::new(), vec![0; moves.len()], (0, 0));
    let mut taken = BTreeSet::new();
    while let Some(&pair) =
        arrivals.iter().max_by_key(|(pair, moves)| (moves.len(), **pair)).map(|entry| entry.0)
        && order.len() < most
    {
        arrivals.remove(&pair).into_iter().flatten().for_each(|step| lost[step] -= 1);
        order.push(pair);
        taken.insert(pair);
        for (step, next) in moves.iter().map(|step| pair_image(step, pair)).enumerate() {
            if !taken.contains(&next) {
                arrivals.entry(next).or_default().push(step);
                lost[step] += 1;
            }
        }
        best = best.max((
            1000 * order.len() / lost.iter().copied().max().unwrap_or(0).max(1),
            order.len(),
        ));
    }
    order.into_iter().take(best.1).collect()
}
