//! The number of permutations of the moves that come of renumbering the points. Mirrors are among
//! them, as a renumbering may reverse the turns of a cell. No element is listed, so the group may be
//! of any size.

use std::collections::{HashMap, HashSet};

use num_bigint::BigUint;

use super::refinement::{Hyperedge, Refiner, Relation, Spend, pairing};
use crate::analysis::points::PointAction;
use crate::perm::Factorisation;
use crate::puzzle::{Action, Puzzle};
use crate::resources::{Quota, Stop};

const NONE: u32 = u32::MAX;
/// Symmetries that need more moves singled out than this are not counted.
const MOST_LEVELS: usize = 200;
const STEPS_FOR_AN_EDGE: usize = 6;

/// The slides of a board count as the swaps of its edges.
pub(crate) fn count_symmetries(puzzle: &Puzzle, quota: &mut Quota<'_>) -> Result<BigUint, Stop> {
    let mut seen = HashSet::new();
    let permutations = puzzle.moves().searched().filter_map(|(_, rule)| match &rule.action {
        Action::Permute(transform) => Some((transform, u64::from(rule.cost))),
        _ => None,
    });
    let (transforms, mut colours): (Vec<_>, Vec<_>) =
        permutations.filter(|&m| seen.insert(m)).unzip();
    let points = PointAction::under(puzzle, transforms, quota)?;
    // The vertices are the moves, coloured by their costs, and then the points.
    let (moves, arrows) = (points.generators.len(), points.arrows(quota)?);
    colours.resize(moves, 0);
    colours.resize(moves + points.len(), u64::MAX);
    let count = arrows.iter().map(Vec::len).sum();
    let (edge_bytes, level_bytes) = (count * size_of::<Hyperedge>(), 2 * size_of_val(&*colours));
    let mut memory = quota.budget.reserve(edge_bytes as u64)?;
    let mut edges = Vec::with_capacity(count);
    for (step, generator) in points.generators.iter().enumerate() {
        let ends = |&(to, from): &(u32, u32)| [step, moves + from as usize, moves + to as usize];
        edges.extend(generator.iter().map(|arrow| (Relation::Carries, ends(arrow))));
    }

    let spend = &mut |work| quota.spend(STEPS_FOR_AN_EDGE * work);
    let mut refiner = Refiner { edges: &edges, moves: 0..moves, stops_at_moves: true, spend };
    let path = refiner.first_path(colours, &mut |levels| match levels {
        ..=MOST_LEVELS => Ok(memory.resize(memory.bytes() + level_bytes as u64)?),
        _ => Err(Stop::Spent),
    })?;
    let leaf =
        |first: &[u64], second: &[u64], spend: Spend<'_>| renumber(&arrows, first, second, spend);
    let mut tally = Factorisation::default();
    for (level, (colours, base)) in path.iter().enumerate() {
        let (Some(base), mut orbit) = (*base, 1) else { break };
        for image in (0..moves).filter(|&image| image != base && colours[image] == colours[base]) {
            orbit +=
                usize::from(refiner.follow(&path[level + 1..], colours, image, &leaf)?.is_some());
        }
        tally.times(orbit);
    }
    Ok(tally.value())
}

/// A renumbering of the points that turns each move into the one of its colour. Orbits that can stand
/// in for one another are alike, so each may take the first that fits.
fn renumber(
    arrows: &[Vec<(u32, u32)>],
    ours: &[u64],
    theirs: &[u64],
    spend: Spend<'_>,
) -> Result<Option<Renumbering>, Stop> {
    spend(8 * ours.len())?;
    let moves = ours.len() - arrows.len();
    let mut map = Renumbering {
        moves: pairing(&ours[..moves], &theirs[..moves]),
        image: vec![NONE; arrows.len()],
        taken: vec![false; arrows.len()],
    };
    let mut alike: HashMap<u64, Vec<u32>> = HashMap::new();
    (0..).zip(&theirs[moves..]).for_each(|(point, &c)| alike.entry(c).or_default().push(point));
    for root in (0..arrows.len()).filter(|&point| !arrows[point].is_empty()) {
        let mut candidates = alike.get(&ours[moves + root]).into_iter().flatten();
        while map.image[root] == NONE {
            let Some(&candidate) = candidates.next() else { return Ok(None) };
            spend(map.extend(root as u32, candidate, arrows))?;
        }
    }
    Ok(Some(map))
}

struct Renumbering {
    moves: Vec<usize>,
    image: Vec<u32>,
    taken: Vec<bool>,
}

impl Renumbering {
    /// Maps the orbit of `root` so that it goes to `target`, or changes nothing. Returns the work.
    fn extend(&mut self, root: u32, target: u32, arrows: &[Vec<(u32, u32)>]) -> usize {
        let (mut mapped, mut open, mut steps) = (Vec::new(), vec![(root, target)], 1);
        let mut follow = |(point, image): (u32, u32), open: &mut Vec<_>| {
            if self.image[point as usize] != NONE || self.taken[image as usize] {
                return (self.image[point as usize] == image).then_some(());
            }
            (self.image[point as usize], self.taken[image as usize]) = (image, true);
            mapped.push(point);
            let (ours, theirs) = (&arrows[point as usize], &arrows[image as usize]);
            steps += 2 * ours.len();
            for &(step, next) in ours {
                let same = theirs
                    .binary_search_by_key(&self.moves[step as usize], |a| a.0 as usize)
                    .ok()?;
                open.push((next, theirs[same].1));
            }
            (ours.len() == theirs.len()).then_some(())
        };
        while let Some(pair) = open.pop() {
            if follow(pair, &mut open).is_none() {
                for point in mapped {
                    self.taken[std::mem::replace(&mut self.image[point as usize], NONE) as usize] =
                        false;
                }
                break;
            }
        }
        steps
    }
}
