//! Projections onto the cosets of subgroups that some of the moves generate. Many moves leave their
//! goal alone, which makes them deep; and many symmetries keep them, which makes them small.

use std::collections::BTreeMap;

use hashbrown::HashSet;

use super::abstraction::OrbitAbstraction;
use super::plan::PlanInputs;
use super::{MOST_COORDINATES, MOST_VALUES};
use crate::perm::{ColdSort, DisjointSets};
use crate::space::outline::Outline;

/// The places that listing subgroups may look at.
const MOST_PLACES: usize = 1 << 18;
/// Of one orbit: the abstractions of where pieces are, and of how they are turned.
const MOST_PLACINGS: usize = 80;
const MOST_TURNINGS: usize = 12;
/// The drafts kept for each doubling of size and each number of symmetries.
const BEAM: usize = 3;

/// Some abstractions, and what can be told of them at a glance.
#[derive(Clone, Debug)]
pub(super) struct CosetCandidate {
    pub abstractions: Vec<OrbitAbstraction>,
    score: CandidateScore,
}

#[derive(Clone, Copy, Debug)]
struct CandidateScore {
    /// The logarithms of the states told apart, and of the product of the coordinates.
    states: f64,
    product: f64,
    /// A bit for each move that leaves the goal alone, and for each symmetry that may serve.
    idle: u128,
    symmetries: u128,
}

/// A draft and a choice for the next orbit, after their merit.
type Pairing<'a> = (f64, &'a CosetCandidate, &'a CosetCandidate);

impl CandidateScore {
    const NOTHING: Self =
        Self { states: 0.0, product: 0.0, idle: u128::MAX, symmetries: u128::MAX };

    fn with(self, other: Self) -> Self {
        Self {
            states: self.states + other.states,
            product: self.product + other.product,
            idle: self.idle & other.idle,
            symmetries: self.symmetries & other.symmetries,
        }
    }

    /// Fewer moves that lead away from the goal make the first layers smaller.
    fn merit(self, moves: usize) -> f64 {
        let moves = moves.min(128) as f64;
        self.states + 2.0 * f64::from(self.idle.count_ones()) / moves
    }
}

impl CosetCandidate {
    /// The fewest entries that it could have.
    pub fn least_entries(&self) -> f64 {
        self.score.product.exp() / f64::from(self.score.symmetries.count_ones())
    }
}

/// For each orbit, its choices of up to two abstractions.
pub(super) fn choices(inputs: PlanInputs<'_>) -> Vec<Vec<CosetCandidate>> {
    let PlanInputs { outline, symmetries, laws, .. } = inputs;
    let (subgroups, mut first) = (subgroups(outline), 0);
    let idle = |abstraction: &OrbitAbstraction| {
        let goal: Vec<u8> = abstraction.project(outline, &outline.goals[0]).collect();
        bits(
            outline
                .moves
                .iter()
                .map(|m| abstraction.moved(outline, m, &goal).eq(goal.iter().copied())),
        )
    };
    let draft = |parts: &[&(OrbitAbstraction, f64, u128)]| {
        let joint = parts.iter().map(|part| part.0.clone()).reduce(|a, b| a.joined(&b))?;
        let score = CandidateScore {
            states: joint.size(outline, laws).ln(),
            product: parts.iter().map(|part| part.1.ln()).sum(),
            idle: parts.iter().fold(u128::MAX, |all, part| all & part.2),
            symmetries: bits(symmetries.iter().map(|s| joint.follows_from(&joint, s, outline))),
        };
        Some(CosetCandidate {
            abstractions: parts.iter().map(|part| part.0.clone()).collect(),
            score,
        })
    };
    let of_orbit = |orbit: usize| {
        let places = first..first + outline.orbits[orbit].slots.len() * outline.orbits[orbit].turns;
        first = places.end;
        let mut colourings: Vec<&[u32]> = subgroups.iter().map(|s| &s[places.clone()]).collect();
        colourings.cold_sort();
        colourings.dedup();
        let mut found = [Vec::new(), Vec::new()];
        colourings.into_iter().for_each(|colours| invariants(outline, orbit, colours, &mut found));
        let best = |mut abstractions: Vec<OrbitAbstraction>, most: usize| {
            abstractions.cold_sort();
            abstractions.dedup();
            let sized = abstractions
                .into_iter()
                .map(|abstraction| (abstraction.size(outline, laws), abstraction));
            let fit = sized.filter(|(size, _)| (2.0..=MOST_VALUES as f64).contains(size));
            let mut rated: Vec<_> =
                fit.map(|(size, abstraction)| (idle(&abstraction), size, abstraction)).collect();
            let merit = |idle: u128, size: f64| f64::from(idle.count_ones()) + size.ln();
            rated.cold_sort_by(|a, b| merit(b.0, b.1).total_cmp(&merit(a.0, a.1)));
            rated
                .into_iter()
                .take(most)
                .map(|(idle, size, abstraction)| (abstraction, size, idle))
                .collect()
        };
        let [placings, turnings] = found;
        let (placings, turnings): (Vec<_>, Vec<_>) =
            (best(placings, MOST_PLACINGS), best(turnings, MOST_TURNINGS));
        let pairs =
            placings.iter().flat_map(|p| turnings.iter().filter_map(move |t| draft(&[p, t])));
        placings.iter().chain(&turnings).filter_map(|part| draft(&[part])).chain(pairs).collect()
    };
    (0..outline.orbits.len()).map(of_orbit).collect()
}

/// The most promising ways, of every size, to take at most one choice from each list. Best first.
pub(super) fn combine(lists: &[Vec<CosetCandidate>], moves: usize) -> Vec<CosetCandidate> {
    let mut drafts =
        vec![CosetCandidate { abstractions: Vec::new(), score: CandidateScore::NOTHING }];
    let nothing = drafts[0].clone();
    for choices in lists {
        let mut beams: BTreeMap<(u32, u32), Vec<Pairing<'_>>> = BTreeMap::new();
        for draft in &drafts {
            let has_room = |choice: &&CosetCandidate| {
                draft.abstractions.len() + choice.abstractions.len() <= MOST_COORDINATES
            };
            for choice in std::iter::once(&nothing).chain(choices).filter(has_room) {
                let score = draft.score.with(choice.score);
                let size = (score.product / std::f64::consts::LN_2) as u32;
                let beam = beams.entry((size, score.symmetries.count_ones())).or_default();
                let merit = score.merit(moves);
                // Mirror images of one draft would crowd out all others.
                let at = beam.partition_point(|other| other.0 > merit + 1e-6);
                if at < BEAM && beam.get(at).is_none_or(|other| other.0 < merit - 1e-6) {
                    beam.insert(at, (merit, draft, choice));
                    beam.truncate(BEAM);
                }
            }
        }
        let join = |(_, draft, choice): Pairing<'_>| CosetCandidate {
            abstractions: [&draft.abstractions[..], &choice.abstractions].concat(),
            score: draft.score.with(choice.score),
        };
        drafts = beams.into_values().flatten().map(join).collect();
    }
    drafts.retain(|draft| !draft.abstractions.is_empty());
    drafts.cold_sort_by(|a, b| b.score.merit(moves).total_cmp(&a.score.merit(moves)));
    drafts
}

fn bits(set: impl Iterator<Item = bool>) -> u128 {
    set.zip(0..128).map(|(is_member, bit)| u128::from(is_member) << bit).sum()
}

/// Some subgroups, each known by its orbits on the places, which are named by their least.
fn subgroups(outline: &Outline) -> Vec<Vec<u32>> {
    let moves: Vec<Vec<u32>> = outline.moves.iter().map(|step| outline.on_places(step)).collect();
    let mut found = vec![(0..moves[0].len() as u32).collect::<Vec<_>>()];
    let mut seen: HashSet<Vec<u32>> = found.iter().cloned().collect();
    for done in 0..MOST_PLACES / (moves.len() * moves[0].len()) {
        // The largest have the coarsest invariants, and there may be no time for all.
        let classes = |orbits: &Vec<u32>| orbits.iter().zip(0..).filter(|(a, b)| *a == b).count();
        let Some(next) = (done..found.len()).min_by_key(|&at| classes(&found[at])) else { break };
        found.swap(done, next);
        let joined: Vec<_> = moves.iter().map(|step| join(&found[done], step)).collect();
        found.extend(joined.into_iter().filter(|orbits| seen.insert(orbits.clone())));
    }
    found
}

fn join(orbits: &[u32], step: &[u32]) -> Vec<u32> {
    let mut sets = DisjointSets(orbits.to_vec());
    step.iter().enumerate().for_each(|(place, &image)| sets.join(place, image as usize));
    sets.into_least()
}

/// Adds the abstractions of places, and the abstraction of turns, that a subgroup leaves alone in one orbit.
fn invariants(
    outline: &Outline,
    orbit: usize,
    colours: &[u32],
    found: &mut [Vec<OrbitAbstraction>; 2],
) {
    let own = &outline.orbits[orbit];
    let (goal, slots) = (&outline.goals[0][own.slots.clone()], 0..own.slots.len());
    let of_slot = |slot: usize| &colours[slot * own.turns..][..own.turns];
    let least = |slot: usize| (0..own.turns).min_by_key(|&turn| of_slot(slot)[turn]).unwrap_or(0);
    let classes: Vec<u32> = slots.clone().map(|slot| of_slot(slot)[least(slot)]).collect();
    let size = |slot: usize| classes.iter().filter(|&&class| class == classes[slot]).count();
    let placing = |colour: &dyn Fn(usize) -> Option<u32>| {
        let colours: Vec<_> = slots.clone().map(colour).collect();
        let first = |slot| colours.iter().position(|other| *other == colours[slot]).unwrap_or(slot);
        let unturned = own.codes().map(|code| (code, own.kind(code) as u8));
        OrbitAbstraction::merging(
            outline,
            orbit,
            unturned.chain(slots.clone().map(|s| (goal[s], goal[first(s)]))),
        )
    };
    found[0].push(placing(&|slot| Some(classes[slot])));
    found[0].push(placing(&|slot| (size(slot) == 1).then_some(classes[slot])));
    for first in slots.clone().filter(|&s| size(s) > 1 && !classes[..s].contains(&classes[s])) {
        found[0].push(placing(&|slot| (classes[slot] == classes[first]).then_some(0)));
    }
    if slots.clone().all(|slot| !of_slot(slot)[1..].contains(&of_slot(slot)[0])) {
        let upright = slots.clone().map(|slot| own.turned(goal[slot], least(slot) as u8));
        found[1].push(OrbitAbstraction::merging(
            outline,
            orbit,
            upright.clone().zip(upright.skip(1)),
        ));
    }
}
