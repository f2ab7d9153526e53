//! Finds a set of pairs of points that every move maps onto itself, but for a few.

use std::collections::{BTreeSet, HashMap};
use std::hash::Hash;

pub(crate) trait Point: Copy + Default + Ord + Hash + Into<usize> {}

impl<P: Copy + Default + Ord + Hash + Into<usize>> Point for P {}

/// The lower point comes first.
pub(crate) fn pair_image<P: Point>(sources: &[P], (a, b): (P, P)) -> (P, P) {
    let (a, b) = (sources[a.into()], sources[b.into()]);
    (a.min(b), a.max(b))
}

/// The pairs, and the most of them that one move parts. `partners` are the points that may be
/// paired with point 0; they end where the points do.
pub(crate) fn adjacencies<P: Point>(
    moves: &[Vec<P>],
    partners: impl Iterator<Item = P>,
) -> (BTreeSet<(P, P)>, usize) {
    let mended = |pairs: &BTreeSet<(P, P)>| {
        let parted = |step: &Vec<P>| {
            pairs.iter().filter(|&&pair| !pairs.contains(&pair_image(step, pair))).count()
        };
        moves.iter().map(parted).max().unwrap_or(0).max(1)
    };
    let (mut seeds, zero): (Vec<P>, _) = (partners.collect(), P::default());
    let points = seeds.last().map_or(0, |&last| last.into() + 1);
    // The point that moves most often part from the first is no likely neighbour of it.
    seeds.sort_by_cached_key(|&p| {
        moves.iter().filter(|step| (step[0] == zero) != (step[p.into()] == p)).count()
    });
    let (mut pairs, worth) =
        (BTreeSet::new(), |pairs: &BTreeSet<(P, P)>| 1000 * pairs.len() / mended(pairs));
    for seed in seeds.into_iter().take(8) {
        pairs = std::cmp::max_by_key(pairs, grow((zero, seed), moves, points), worth);
        // No other seed could give much more.
        if worth(&pairs) > 900 * points {
            break;
        }
    }
    let most = mended(&pairs);
    (pairs, most)
}

/// Those of `pairs` that a move breaks up, and the others that it brings together.
pub(crate) fn parted_and_joined<P: Point>(
    pairs: &BTreeSet<(P, P)>,
    sources: &[P],
) -> [Vec<(P, P)>; 2] {
    let before: BTreeSet<_> = pairs.iter().map(|&pair| pair_image(sources, pair)).collect();
    [pairs.difference(&before).copied().collect(), before.difference(pairs).copied().collect()]
}

/// Adds, one by one, the pair to which moves most often take those so far; and keeps as many as
/// give the best bound.
fn grow<P: Point>(seed: (P, P), moves: &[Vec<P>], most: usize) -> BTreeSet<(P, P)> {
    // For each pair outside, the moves that lead to it; and for each move, the pairs that it loses.
    let mut arrivals: HashMap<(P, P), Vec<usize>> = HashMap::from([(seed, Vec::new())]);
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
