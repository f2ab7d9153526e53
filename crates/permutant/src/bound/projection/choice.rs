//! Chooses the projections for a number of entries. A projection is worth about its mean distance,
//! which is foretold from its first layers and its size.

use std::collections::HashSet;

use super::candidates::{coset_families, cosets, neighbours};
use super::coordinate::{Blur, Projection};
use crate::analysis::{Code, Skeleton};

/// The candidates that a glance favours are sampled, to about this many successors each.
const SAMPLED: usize = 8;
const GLANCE: usize = 1;
const SAMPLE: usize = 12_000;
/// A further table has this many times fewer entries than the first.
const MINOR: f64 = 32.0;

#[derive(Debug)]
pub(crate) struct Chooser {
    families: Vec<Vec<Blur>>,
}

impl Chooser {
    pub fn new(skeleton: &Skeleton) -> Self {
        Self { families: coset_families(skeleton) }
    }

    /// The best projection of at most `most` entries, and then up to `further` small ones that
    /// follow the pieces that it does not.
    pub fn choose(&self, skeleton: &Skeleton, most: f64, further: usize) -> Vec<Projection> {
        let all: Vec<usize> = (0..skeleton.kinds.len()).collect();
        let of_cosets = self.families.iter().filter_map(|family| cosets(skeleton, family, most));
        let mut candidates: Vec<(Projection, Vec<usize>)> =
            of_cosets.map(|p| (p, all.clone())).collect();
        for orbit in 0..skeleton.orbits.len().min(SAMPLED) {
            let mut kinds = all.clone();
            kinds.sort_by_key(|&kind| skeleton.kinds[kind].orbit != orbit);
            candidates.extend(
                neighbours(skeleton, &mut kinds, most).map(|projection| (projection, kinds)),
            );
        }
        for (work, kept) in [(GLANCE, SAMPLED), (SAMPLE, 1)] {
            let worth =
                |projection: &Projection| (1e3 * mean_distance(skeleton, projection, work)) as i64;
            candidates.sort_by_cached_key(|(projection, _)| {
                (-worth(projection), projection.states as u64)
            });
            // Mirror images of one projection would crowd out all others.
            candidates.dedup_by(|a, b| a.0.states == b.0.states && worth(&a.0) == worth(&b.0));
            candidates.truncate(kept);
        }
        let Some((best, mut unseen)) = candidates.pop() else { return Vec::new() };
        let minors = std::iter::from_fn(|| {
            neighbours(skeleton, &mut unseen, (most / MINOR).max(most.min(1e4)))
        });
        std::iter::once(best).chain(minors.take(further)).collect()
    }
}

fn mean_distance(
    skeleton: &Skeleton,
    Projection { blurs, states }: &Projection,
    work: usize,
) -> f64 {
    let origin: Vec<Code> =
        blurs.iter().flat_map(|blur| blur.project(skeleton, &skeleton.origin)).collect();
    let (mut seen, mut layer) = (HashSet::from([origin.clone()]), vec![origin]);
    // Before a second layer is seen, every move is taken to lead somewhere new.
    let (mut depth, mut growth, mut spent) = (0.0, skeleton.moves.len() as f64, 0);
    while spent == 0 || spent + layer.len() * skeleton.moves.len() <= work {
        spent += layer.len() * skeleton.moves.len();
        let mut next = Vec::new();
        for (state, step) in
            layer.iter().flat_map(|state| skeleton.moves.iter().map(move |step| (state, step)))
        {
            let (mut moved, mut rest) = (Vec::with_capacity(state.len()), &state[..]);
            for blur in blurs {
                let (part, others) = rest.split_at(blur.slots(skeleton).len());
                moved.extend(blur.moved(skeleton, step, part));
                rest = others;
            }
            if !seen.contains(&moved) {
                seen.insert(moved.clone());
                next.push(moved);
            }
        }
        if next.is_empty() {
            return depth;
        }
        if depth > 0.0 {
            growth = next.len() as f64 / layer.len() as f64;
        }
        (layer, depth) = (next, depth + 1.0);
    }
    // A projection that grows slowly is deep, but far fewer of its states are pruned for each move.
    let fair = growth.max(1.2).sqrt() * (skeleton.moves.len() as f64).sqrt();
    depth + (states / layer.len() as f64).max(1.0).ln() / fair.max(1.2).ln()
}

impl Projection {
    /// The entries of its table, at most.
    pub fn entries(&self, skeleton: &Skeleton) -> f64 {
        self.blurs.iter().map(|blur| blur.size(skeleton)).product()
    }
}
