//! Projections worth trying: cosets of the subgroups that some of the moves generate, and sets of
//! pieces that lie together. Both leave the goal alone under many moves, which makes them deep.

use std::collections::{BTreeSet, HashSet};

use super::coordinate::{Blur, Projection};
use super::{MOST_COORDINATES, MOST_VALUES};
use crate::analysis::Skeleton;

/// The steps of work, about a nanosecond each, that listing subgroups may take.
const MOST_STEPS: usize = 1 << 22;

/// For each of some subgroups, the coordinates that it does not change.
pub(super) fn coset_families(skeleton: &Skeleton) -> Vec<Vec<Blur>> {
    let moves: Vec<Vec<u32>> = skeleton.moves.iter().map(|step| skeleton.on_places(step)).collect();
    let places = moves.first().map_or(0, Vec::len);
    // A subgroup is known by its orbits on the places, each named by its least.
    let mut open: Vec<Vec<u32>> = vec![(0..places as u32).collect()];
    let (mut seen, mut steps) = (HashSet::new(), 0);
    let mut families = BTreeSet::new();
    while let Some(orbits) = open.pop().filter(|_| steps < MOST_STEPS) {
        for step in &moves {
            steps += 8 * places;
            let joined = join(&orbits, step);
            if seen.insert(joined.clone()) {
                open.push(joined);
            }
        }
        steps += 2000 * skeleton.orbits.len();
        families.insert(invariants(skeleton, &orbits));
    }
    families.into_iter().collect()
}

fn join(orbits: &[u32], step: &[u32]) -> Vec<u32> {
    let mut leaders = orbits.to_vec();
    let leader = |leaders: &[u32], mut place: u32| {
        while leaders[place as usize] != place {
            place = leaders[place as usize];
        }
        place
    };
    for (place, &image) in (0..).zip(step) {
        let (a, b) = (leader(&leaders, place), leader(&leaders, image));
        leaders[a.max(b) as usize] = a.min(b);
    }
    (0..orbits.len() as u32).map(|place| leader(&leaders, place)).collect()
}

/// For each orbit, which slots the subgroup mixes, and how the pieces are turned in its frame.
fn invariants(skeleton: &Skeleton, colours: &[u32]) -> Vec<Blur> {
    let (mut blurs, mut first) = (Vec::new(), 0);
    for (orbit, (slots, turns)) in skeleton.orbits.iter().enumerate() {
        let of_slot = |slot: usize| &colours[first + (slot - slots.start) * turns..][..*turns];
        let least = |slot: usize| (0..*turns).min_by_key(|&turn| of_slot(slot)[turn]).unwrap_or(0);
        blurs.extend(Blur::new(skeleton, orbit, |slot, _| of_slot(slot)[least(slot)] as usize));
        if slots.clone().all(|slot| !of_slot(slot)[1..].contains(&of_slot(slot)[0])) {
            blurs.extend(Blur::new(skeleton, orbit, |slot, turn| {
                (turn + turns - least(slot)) % turns
            }));
        }
        first += slots.len() * turns;
    }
    blurs.retain(|blur| (2.0..=MOST_VALUES as f64).contains(&blur.size(skeleton)));
    blurs
}

/// The largest projection of a family that has at most `most` entries.
pub(super) fn cosets(skeleton: &Skeleton, family: &[Blur], most: f64) -> Option<Projection> {
    let mut best: Vec<(f64, Vec<&Blur>)> = vec![(1.0, Vec::new())];
    for blur in family {
        let size = blur.size(skeleton);
        let fits = best
            .iter()
            .filter(|(states, blurs)| states * size <= most && blurs.len() < MOST_COORDINATES);
        let longer: Vec<_> =
            fits.map(|(states, blurs)| (states * size, [&blurs[..], &[blur]].concat())).collect();
        best.extend(longer);
        best.truncate(256);
    }
    let (states, blurs) = best.into_iter().skip(1).max_by(|a, b| a.0.total_cmp(&b.0))?;
    Some(Projection { blurs: blurs.into_iter().cloned().collect(), states })
}

/// Follows as many of `kinds` as fit in `most` entries, from the first and then by nearness, and
/// takes them off the list.
pub(super) fn neighbours(
    skeleton: &Skeleton,
    kinds: &mut Vec<usize>,
    most: f64,
) -> Option<Projection> {
    let kind_at = |slot: usize| skeleton.kind_number(skeleton.origin[slot]);
    let follow = |kinds: &[usize]| {
        let colour = |slot, turn| match kinds.contains(&kind_at(slot)) {
            true => 1 + usize::from(skeleton.turned(skeleton.origin[slot], turn as u8)),
            false => 0,
        };
        Blur::new(skeleton, skeleton.kinds[kinds[0]].orbit, colour)
    };
    let size = |kinds: &[usize]| follow(kinds).map_or(f64::INFINITY, |blur| blur.size(skeleton));
    let mut disturbing = vec![vec![false; skeleton.kinds.len()]; skeleton.moves.len()];
    for (kinds, step) in disturbing.iter_mut().zip(&skeleton.moves) {
        for (slot, &source) in step.sources.iter().enumerate() {
            kinds[kind_at(slot)] |= source != (slot as u8, 0);
        }
    }
    let disturbs = |step: usize, kind: usize| disturbing[step][kind];
    let mut disturbed = vec![0usize; skeleton.moves.len()];
    let (mut groups, mut entries): (Vec<Vec<usize>>, f64) = (Vec::new(), 1.0);
    let mut untried = kinds.clone();
    let nearness = |disturbed: &[usize], kind| {
        let moves = disturbed.iter().enumerate().filter(|&(step, _)| disturbs(step, kind));
        moves.map(|(_, &count)| if count == 0 { -1 } else { count as isize }).sum::<isize>()
    };
    while let Some(index) = (0..untried.len())
        .rev()
        .max_by_key(|&i| if groups.is_empty() { 0 } else { nearness(&disturbed, untried[i]) })
    {
        let kind = untried.remove(index);
        let grown = |group: &[usize]| [group, &[kind]].concat();
        let is_open = |group: &Vec<usize>| {
            skeleton.kinds[group[0]].orbit == skeleton.kinds[kind].orbit
                && size(&grown(group)) <= MOST_VALUES as f64
        };
        let at = groups.iter().position(is_open).unwrap_or(groups.len());
        let (old, group) =
            groups.get(at).map_or((1.0, vec![kind]), |group| (size(group), grown(group)));
        if at < MOST_COORDINATES
            && size(&group) <= MOST_VALUES as f64
            && entries / old * size(&group) <= most
        {
            entries *= size(&group) / old;
            groups.resize(groups.len().max(at + 1), Vec::new());
            groups[at] = group;
            kinds.retain(|&other| other != kind);
            disturbed
                .iter_mut()
                .enumerate()
                .for_each(|(step, count)| *count += usize::from(disturbs(step, kind)));
        }
    }
    // Two coordinates of one orbit cannot have pieces in one slot, so some entries stay empty.
    let of_orbit = |orbit| {
        groups
            .concat()
            .into_iter()
            .filter(|&kind| skeleton.kinds[kind].orbit == orbit)
            .collect::<Vec<_>>()
    };
    let states = (0..skeleton.orbits.len())
        .map(of_orbit)
        .filter(|kinds| !kinds.is_empty())
        .map(|kinds| size(&kinds))
        .product();
    let blurs: Vec<Blur> = groups.iter().filter_map(|group| follow(group)).collect();
    (states > 1.0).then_some(Projection { blurs, states })
}
