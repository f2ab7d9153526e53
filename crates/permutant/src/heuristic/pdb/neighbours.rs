//! Projections that follow some pieces which lie together. Few moves disturb them, so they are deep.

use super::abstraction::OrbitAbstraction;
use super::plan::PlanInputs;
use super::{MOST_COORDINATES, MOST_VALUES};
use crate::space::outline::Outline;

/// An orbit, and a kind of piece in it.
pub(super) type OrbitKind = (usize, usize);

pub(super) fn kind_at(outline: &Outline, slot: usize) -> OrbitKind {
    let orbit = outline.orbit_of(slot);
    (orbit, outline.orbits[orbit].kind(outline.goals[0][slot]))
}

/// Every kind: `first`, and then each time the one whose moves most often disturb those so far.
pub(super) fn by_nearness(outline: &Outline, first: OrbitKind) -> Vec<OrbitKind> {
    let kinds =
        outline.orbits.iter().enumerate().flat_map(|(o, own)| (0..own.kinds).map(move |k| (o, k)));
    let movers = |kind: OrbitKind| {
        let slots: Vec<_> = (0..outline.slots()).filter(|&s| kind_at(outline, s) == kind).collect();
        let disturbs = |&step: &usize| {
            let (goal, orbit) = (&outline.goals[0], &outline.orbits[kind.0]);
            slots.iter().any(|&slot| {
                let (source, turns) = outline.moves[step].sources[slot];
                orbit.looks[usize::from(orbit.turned(goal[usize::from(source)], turns))]
                    != goal[slot]
            })
        };
        (kind, (0..outline.moves.len()).filter(disturbs).collect::<Vec<_>>())
    };
    let mut untaken: Vec<(OrbitKind, Vec<usize>)> = kinds.map(movers).collect();
    let (mut order, mut disturbed) = (Vec::new(), vec![0isize; outline.moves.len()]);
    let mut next = untaken.iter().position(|(kind, _)| *kind == first);
    while let Some(index) = next {
        let (kind, movers) = untaken.remove(index);
        movers.iter().for_each(|&step| disturbed[step] += 1);
        order.push(kind);
        let pull = |&step: &usize| if disturbed[step] == 0 { -1 } else { disturbed[step] };
        next = (0..untaken.len())
            .rev()
            .max_by_key(|&at| untaken[at].1.iter().map(pull).sum::<isize>());
    }
    order
}

/// Follows as many kinds of `order` as fit in `most` entries. Gives the abstractions, and those kinds.
pub(super) fn follow(
    inputs: PlanInputs<'_>,
    order: &[OrbitKind],
    most: f64,
) -> (Vec<OrbitAbstraction>, Vec<OrbitKind>) {
    let PlanInputs { outline, laws, .. } = inputs;
    // Numbering a coordinate should take far less time than filling the table.
    let most_values = (most / 100.0).clamp(4096.0, MOST_VALUES as f64);
    let abstraction = |kinds: &[OrbitKind]| {
        OrbitAbstraction::following(outline, kinds[0].0, |k| kinds.contains(&(kinds[0].0, k)))
    };
    let (mut groups, mut entries): (Vec<(f64, Vec<OrbitKind>)>, f64) = (Vec::new(), 1.0);
    for &kind in order {
        let grown = |(at, (old, kinds)): (usize, &(f64, Vec<OrbitKind>))| {
            let kinds = (kinds[0].0 == kind.0).then(|| [&kinds[..], &[kind]].concat())?;
            let size = abstraction(&kinds).size(outline, laws);
            (size <= most_values).then_some((at, size / old, (size, kinds)))
        };
        let (at, factor, group) = groups.iter().enumerate().find_map(grown).unwrap_or_else(|| {
            let size = abstraction(&[kind]).size(outline, laws);
            (groups.len(), size, (size, vec![kind]))
        });
        if at < MOST_COORDINATES && group.0 <= MOST_VALUES as f64 && entries * factor <= most {
            entries *= factor;
            groups.splice(at..groups.len().min(at + 1), [group]);
        }
    }
    let abstractions = groups
        .iter()
        .filter(|(size, _)| *size > 1.0)
        .map(|(_, kinds)| abstraction(kinds))
        .collect();
    (abstractions, groups.into_iter().flat_map(|(_, kinds)| kinds).collect())
}
