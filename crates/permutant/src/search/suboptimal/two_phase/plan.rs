//! Chooses the shapes of the second phase, and the points that its tables follow.

use hashbrown::{HashMap, HashSet};

use super::coordinate::Region;
use crate::analysis::Groupoid;
use crate::perm::{Chain, ColdSort, DisjointSets, Perm, compose, identity};
use crate::puzzle::{Move, Puzzle};
use crate::resources::{Quota, Stop};

pub(super) const MOST_TABLES: usize = 3;
/// IDA* under a few small tables takes too long in a larger subgroup.
const LARGEST_SUBGROUP: f64 = 1e10;
const LARGEST_RADIUS: usize = 3;

#[derive(Debug)]
pub(super) struct Plan {
    pub groupoid: Groupoid,
    pub all: Region,
    pub home: Region,
    /// What the moves among the home shapes generate.
    subgroup: Chain,
    /// For each table of the second phase. Only the identity leaves them all in place.
    pub tracked: Vec<Vec<u32>>,
    /// For each move, and each that may come next: whether the two do what fewer would.
    pub is_redundant: Vec<Vec<bool>>,
}

fn order(group: &Chain) -> f64 {
    group.orbit_sizes().map(|size| size as f64).product()
}

impl Plan {
    /// The home shapes are those within the least radius that leaves few cosets. It gives up if that
    /// makes the subgroup too large.
    pub fn new(puzzle: &Puzzle, quota: &mut Quota<'_>) -> Result<Self, Stop> {
        let groupoid = Groupoid::new(puzzle, puzzle.solved(), quota)?;
        let all = Region::of(&groupoid, groupoid.edges.len(), quota)?;
        for radius in 0..=LARGEST_RADIUS {
            let home = Region::of(&groupoid, groupoid.shapes_within(radius), quota)?;
            let orbits = Orbits::of(&home.elements, groupoid.group.degree());
            let largest_first = orbits.smallest_first.iter().rev().copied().collect();
            let subgroup = Groupoid::generated(largest_first, &home.elements, quota)?;
            if order(&subgroup) > LARGEST_SUBGROUP {
                break;
            } else if order(&groupoid.group) / order(&subgroup) <= all.most_values() as f64 {
                let tracked = tracked(&subgroup, &orbits, home.most_values(), quota)?;
                let is_redundant = redundant_pairs(puzzle, &groupoid.inverses, quota)?;
                return Ok(Self { groupoid, all, home, subgroup, tracked, is_redundant });
            }
        }
        Err(Stop::Spent)
    }

    /// Makes `element` the least of its coset, by the images of the bases.
    pub fn normalise(&self, element: &mut Perm) {
        for (base, representatives) in self.subgroup.transversals() {
            let image = |own: &&Perm| element[own[base as usize] as usize];
            if let Some(least) = representatives.iter().min_by_key(image) {
                *element = compose(element, least);
            }
        }
    }
}

struct Orbits {
    /// For each point, the least of its orbit.
    least: Vec<u32>,
    /// All the points, orbit by orbit.
    smallest_first: Vec<u32>,
}

impl Orbits {
    fn of(elements: &[Perm], degree: usize) -> Self {
        let mut sets = DisjointSets(identity(degree));
        let arrows = elements.iter().flat_map(|element| element.iter().enumerate());
        arrows.for_each(|(point, &image)| sets.join(point, image as usize));
        let (least, mut smallest_first) = (sets.into_least(), identity(degree));
        smallest_first.cold_sort_by_key(|&point| {
            let own = least[point as usize];
            (least.iter().filter(|&&other| other == own).count(), own)
        });
        Self { least, smallest_first }
    }
}

/// Lists of points that hold all the bases between them. Each starts with bases that are left, goes on
/// with their orbit and then the smallest ones, and ends before it has over `most` arrangements.
fn tracked(
    group: &Chain,
    Orbits { least, smallest_first }: &Orbits,
    most: usize,
    quota: &mut Quota<'_>,
) -> Result<Vec<Vec<u32>>, Stop> {
    let (mut left, mut lists) = (Vec::from_iter(group.transversals().map(|level| level.0)), vec![]);
    while let Some(&first) = left.first() {
        (lists.len() < MOST_TABLES).then_some(()).ok_or(Stop::Spent)?;
        let mut order = smallest_first.clone();
        order.cold_sort_by_key(|point| {
            let is_other = least[*point as usize] != least[first as usize];
            let rank = left.iter().position(|base| base == point).filter(|_| !is_other);
            (is_other, rank.unwrap_or(usize::MAX))
        });
        let (chain, mut size) = (group.rebased(order, quota)?, 1);
        let fitting = chain.transversals().take_while(|(_, representatives)| {
            size *= representatives.len();
            size <= most
        });
        let list = Vec::from_iter(fitting.map(|level| level.0));
        left.retain(|base| !list.contains(base));
        lists.push(list);
    }
    Ok(lists)
}

/// Under a guard or a block, two moves may be possible where the one that does the same is not.
fn redundant_pairs(
    puzzle: &Puzzle,
    inverses: &HashMap<Move, Move>,
    quota: &mut Quota<'_>,
) -> Result<Vec<Vec<bool>>, Stop> {
    let (count, merges) = (puzzle.moves().rules.len(), puzzle.only_forbids_states());
    let singles: HashSet<_> = puzzle.search_transforms().map(|(.., own)| own).collect();
    let mut table = vec![vec![false; count]; count];
    for (first, _, own) in puzzle.search_transforms() {
        quota.spend(count * 40 * puzzle.cells())?;
        table[first.index()][inverses[&first].index()] = true;
        for (second, _, next) in puzzle.search_transforms().filter(|_| merges) {
            let both = own.then(next, &puzzle.pieces().cell_orientations);
            table[first.index()][second.index()] |= singles.contains(&both);
        }
    }
    Ok(table)
}
