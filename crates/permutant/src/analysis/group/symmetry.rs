//! The symmetries of a set of moves: the permutations of the moves that come of renumbering the
//! points. Mirrors are among them, as a renumbering may reverse the turns of a cell.
//!
//! Moves and points are coloured by their surroundings, and moves are singled out one by one until
//! each has a colour to itself. Colours only prune: every symmetry is then checked point by point.
//!
//! This gives the exact order of a group of any size, and no element. The searches need the elements
//! of a small subgroup that also keeps a state, and get them from `analysis::symmetry`.

use std::collections::{HashMap, HashSet};

use num_bigint::BigUint;

use super::points::{Points, mix};
use crate::perm::Tally;
use crate::puzzle::{Action, Puzzle};
use crate::resources::{Quota, Stop};

const NONE: u32 = u32::MAX;
/// Symmetries that need more moves singled out than this are not counted.
const MOST_DEPTH: usize = 200;

/// The slides of a board count as the swaps of its edges.
pub(crate) fn count_symmetries(puzzle: &Puzzle, quota: &mut Quota<'_>) -> Result<BigUint, Stop> {
    let mut seen = HashSet::new();
    let permutations = puzzle.moves().searched().filter_map(|(_, rule)| match &rule.action {
        Action::Permute(transform) => Some((transform, u64::from(rule.cost))),
        _ => None,
    });
    let (transforms, mut costs): (Vec<_>, Vec<_>) =
        permutations.filter(|&m| seen.insert(m)).unzip();
    let points = Points::under(puzzle, transforms, quota)?;
    costs.resize(points.generators.len(), 0);
    let graph = Graph { arrows: points.arrows(quota)?, points };
    let mut colours = Colours { moves: costs, points: vec![0; graph.points.len()] };
    graph.refine(&mut colours, quota)?;
    let mut tally = Tally::default();
    while let Some(base) = colours.ambiguous_move() {
        let fixed = graph.singling_out(base, &colours, quota)?;
        let mut orbit = 1;
        for image in colours.alike(colours.moves[base]).filter(|&image| image != base) {
            let moved = graph.singling_out(image, &colours, quota)?;
            orbit += usize::from(graph.corresponds(&fixed, &moved, MOST_DEPTH, quota)?);
        }
        tally.times(orbit);
        colours = fixed;
    }
    Ok(tally.value())
}

#[derive(Clone)]
struct Colours {
    moves: Vec<u64>,
    points: Vec<u64>,
}

fn sorted(colours: &[u64]) -> Vec<u64> {
    let mut sorted = colours.to_vec();
    sorted.sort_unstable();
    sorted
}

impl Colours {
    fn alike(&self, colour: u64) -> impl Iterator<Item = usize> + '_ {
        (0..self.moves.len()).filter(move |&step| self.moves[step] == colour)
    }

    /// A move of the rarest colour that several have.
    fn ambiguous_move(&self) -> Option<usize> {
        let sorted = sorted(&self.moves);
        let shared = sorted.chunk_by(|a, b| a == b).filter(|run| run.len() > 1);
        self.alike(shared.min_by_key(|run| run.len())?[0]).next()
    }

    fn variety(&self) -> usize {
        let count = |colours| sorted(colours).chunk_by(|a, b| a == b).count();
        count(&self.moves) + count(&self.points)
    }
}

struct Graph {
    points: Points,
    arrows: Vec<Vec<(u32, u32)>>,
}

impl Graph {
    fn refine(&self, colours: &mut Colours, quota: &mut Quota<'_>) -> Result<(), Stop> {
        let mut variety = colours.variety();
        while colours.ambiguous_move().is_some() {
            quota.spend(30 * (colours.points.len() + colours.moves.len()))?;
            let old = colours.clone();
            for (step, generator) in self.points.generators.iter().enumerate() {
                quota.spend(6 * generator.len())?;
                for &(point, image) in generator {
                    let (point, image) = (point as usize, image as usize);
                    let arrow =
                        mix(mix(mix(1, old.moves[step]), old.points[point]), old.points[image]);
                    colours.moves[step] = colours.moves[step].wrapping_add(mix(arrow, 0));
                    colours.points[point] = colours.points[point].wrapping_add(mix(arrow, 1));
                    colours.points[image] = colours.points[image].wrapping_add(mix(arrow, 2));
                }
            }
            if std::mem::replace(&mut variety, colours.variety()) >= variety {
                break;
            }
        }
        Ok(())
    }

    fn singling_out(
        &self,
        step: usize,
        colours: &Colours,
        quota: &mut Quota<'_>,
    ) -> Result<Colours, Stop> {
        quota.spend(60 * (colours.points.len() + colours.moves.len()))?;
        let mut colours = colours.clone();
        colours.moves[step] = mix(colours.moves[step], 3);
        self.refine(&mut colours, quota).map(|()| colours)
    }

    /// Whether some symmetry takes each move coloured as in `ours` to one so coloured in `theirs`.
    fn corresponds(
        &self,
        ours: &Colours,
        theirs: &Colours,
        depth: usize,
        quota: &mut Quota<'_>,
    ) -> Result<bool, Stop> {
        if sorted(&ours.moves) != sorted(&theirs.moves) {
            return Ok(false);
        }
        let Some(step) = ours.ambiguous_move() else { return self.renumbers(ours, theirs, quota) };
        let depth = depth.checked_sub(1).ok_or(Stop::Spent)?;
        let _memory = quota.budget.reserve(16 * (ours.points.len() + ours.moves.len()) as u64)?;
        let fixed = self.singling_out(step, ours, quota)?;
        for image in theirs.alike(ours.moves[step]) {
            let moved = self.singling_out(image, theirs, quota)?;
            if self.corresponds(&fixed, &moved, depth, quota)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether a renumbering of the points turns each move into the one of its colour. Orbits that
    /// can stand in for one another are alike, so each may take the first that fits.
    fn renumbers(
        &self,
        ours: &Colours,
        theirs: &Colours,
        quota: &mut Quota<'_>,
    ) -> Result<bool, Stop> {
        let by_colour: HashMap<u64, u32> = theirs.moves.iter().copied().zip(0..).collect();
        let mut map = Renumbering {
            moves: ours.moves.iter().map(|colour| by_colour[colour]).collect(),
            image: vec![NONE; self.arrows.len()],
            taken: vec![false; self.arrows.len()],
        };
        let mut alike: HashMap<u64, Vec<u32>> = HashMap::new();
        (0..).zip(&theirs.points).for_each(|(point, &c)| alike.entry(c).or_default().push(point));
        for root in (0..self.arrows.len()).filter(|&point| !self.arrows[point].is_empty()) {
            let mut candidates = alike.get(&ours.points[root]).into_iter().flatten();
            while map.image[root] == NONE {
                let Some(&candidate) = candidates.next() else { return Ok(false) };
                quota.spend(map.extend(root as u32, candidate, &self.arrows))?;
            }
        }
        Ok(true)
    }
}

struct Renumbering {
    moves: Vec<u32>,
    image: Vec<u32>,
    taken: Vec<bool>,
}

impl Renumbering {
    /// Maps the orbit of `root` so that it goes to `target`, or changes nothing. Returns the steps.
    fn extend(&mut self, root: u32, target: u32, arrows: &[Vec<(u32, u32)>]) -> usize {
        let (mut mapped, mut open, mut steps) = (Vec::new(), vec![(root, target)], 4);
        let mut follow = |(point, image): (u32, u32), open: &mut Vec<_>| {
            if self.image[point as usize] != NONE || self.taken[image as usize] {
                return (self.image[point as usize] == image).then_some(());
            }
            (self.image[point as usize], self.taken[image as usize]) = (image, true);
            mapped.push(point);
            let (ours, theirs) = (&arrows[point as usize], &arrows[image as usize]);
            steps += 12 * ours.len();
            for &(step, next) in ours {
                let same = theirs.binary_search_by_key(&self.moves[step as usize], |a| a.0).ok()?;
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
