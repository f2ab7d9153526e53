//! Closed walks of the blank within one block, and the search for one that moves only three tiles.

use std::collections::BTreeMap;

use num_integer::Integer;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::graph::{BoardGraph, Cell, NOWHERE, PathFinder};
use super::position::{Limits, extend};
use crate::resources::Halt;

/// The cells that the blank passes, both ends included.
pub(super) type BlankWalk = Vec<Cell>;

/// How many of the cycles nearest to the entry are tried, alone and with the first.
const NEAR_CYCLES: usize = 12;
/// How many random walks are tried before a long result is accepted.
const TRIES: usize = 40;
/// The most times that a walk is repeated.
const MOST_REPEATS: usize = 20;

/// A block that is more than a ring.
#[derive(Debug)]
pub(super) struct Loops<'a> {
    pub graph: &'a BoardGraph,
    /// The entry, and then the others by their distance from it.
    pub cells: Vec<Cell>,
    /// From the entry. Cells of other blocks have none.
    depths: Vec<u16>,
    finder: PathFinder<'a>,
    pub rng: ChaCha8Rng,
}

impl<'a> Loops<'a> {
    pub fn new(graph: &'a BoardGraph, entry: Cell, others: &[Cell]) -> Self {
        let mut is_inside = vec![false; graph.len()];
        others.iter().for_each(|&cell| is_inside[usize::from(cell)] = true);
        let (cells, depths) = graph.spread_within(&[entry], |cell| is_inside[usize::from(cell)]);
        Self {
            graph,
            cells,
            depths,
            finder: PathFinder::new(graph),
            rng: ChaCha8Rng::seed_from_u64(0),
        }
    }

    pub fn holds(&self, cell: Cell) -> bool {
        self.depths[usize::from(cell)] != NOWHERE
    }

    fn parent(&self, cell: Cell) -> Option<Cell> {
        let depth = |cell: Cell| self.depths[usize::from(cell)];
        self.graph.around(cell).iter().copied().find(|&next| depth(next) < depth(cell))
    }

    pub fn to_entry(&self, cell: Cell) -> BlankWalk {
        std::iter::successors(Some(cell), |&cell| self.parent(cell)).collect()
    }

    /// For each edge that is not in the tree of shortest paths, the loop from the entry through it.
    pub fn cycles(&self) -> impl Iterator<Item = BlankWalk> {
        let key = |cell: Cell| (self.depths[usize::from(cell)], cell);
        self.cells.iter().flat_map(move |&cell| {
            let closes =
                move |&&next: &&Cell| key(next) < key(cell) && self.parent(cell) != Some(next);
            let through =
                move |&next| [reversed(&self.to_entry(cell)), self.to_entry(next)].concat();
            self.graph.around(cell).iter().filter(closes).map(through)
        })
    }

    /// Adds a random walk of `steps`.
    pub fn add_random_steps(&mut self, walk: &mut BlankWalk, steps: usize) {
        for _ in 0..steps {
            let back = walk.iter().rev().nth(1);
            let around = self.graph.around(walk[walk.len() - 1]).iter();
            let ways: Vec<_> =
                around.filter(|&cell| self.holds(*cell) && Some(cell) != back).collect();
            walk.extend(ways.choose(&mut self.rng).copied());
        }
    }

    /// Adds steps that take the tile at `tile` down `distances` to where they are 0, and then the
    /// blank to `end`. That can always be done unless some cells are `barred`.
    pub fn carry(
        &mut self,
        walk: &mut BlankWalk,
        mut tile: Cell,
        distances: &[u16],
        end: Option<Cell>,
        barred: &[Cell],
    ) -> Option<()> {
        let (depths, around) = (&self.depths, |cell| self.graph.around(cell));
        loop {
            let (blank, distance) = (*walk.last()?, distances[usize::from(tile)]);
            let is_open = |cell: Cell| {
                depths[usize::from(cell)] != NOWHERE && cell != tile && !barred.contains(&cell)
            };
            if distance == 0 {
                let path = self.finder.path(blank, end.unwrap_or(blank), is_open)?;
                path.into_iter().for_each(|cell| extend(walk, cell));
                return Some(());
            }
            let is_ahead = |cell: Cell| {
                distances[usize::from(cell)] < distance && around(cell).contains(&tile)
            };
            let ahead = self.finder.search(&[blank], is_open, is_ahead)?;
            self.finder
                .path_to(ahead)
                .into_iter()
                .chain([tile])
                .for_each(|cell| extend(walk, cell));
            tile = ahead;
        }
    }

    pub fn distances(&self, to: Cell, barred: &[Cell]) -> Vec<u16> {
        self.graph.spread_within(&[to], |cell| self.holds(cell) && !barred.contains(&cell)).1
    }

    /// A closed walk that moves three tiles. The block's group must hold every even permutation.
    ///
    /// Two cycles shift the path that they share alike, so their commutator moves only a few tiles. If
    /// it shares just one with a conjugate of itself, the commutator of those two moves three.
    pub fn three_cycle(&mut self, limits: &mut Limits<'_>) -> Result<Option<BlankWalk>, Halt> {
        let near: Vec<BlankWalk> = self.cycles().take(NEAR_CYCLES).collect();
        let Some(first) = near.first() else { return Ok(None) };
        let pairs = near.iter().flat_map(|other| {
            [joined(&[first, other]), joined(&[first, &reversed(other)]), commutator(first, other)]
        });
        let simple = near.iter().cloned().chain(pairs).filter_map(|walk| repeated_to_three(&walk));
        if let Some(walk) = simple.min_by_key(Vec::len) {
            return Ok(Some(walk));
        }
        let mut commutators = self.cycles().map(|other| commutator(first, &other));
        let Some(small) = commutators.find(|walk| !orbits(walk).is_empty()) else {
            return Ok(None);
        };
        drop(commutators);
        let mut found = Vec::new();
        for round in 0.. {
            let (mut random, steps) = (vec![first[0]], (round / 8 + 1) * small.len() / 2);
            limits.check(8 * steps * (found.len() + 1))?;
            let steps = self.rng.random_range(1..=steps);
            self.add_random_steps(&mut random, steps);
            let random = joined(&[&random, &self.to_entry(random[steps])]);
            let conjugate = joined(&[&random, &small, &reversed(&random)]);
            let candidates =
                [commutator(&small, &conjugate), joined(&[&small, &conjugate]), random];
            found.extend(candidates.iter().filter_map(|walk| repeated_to_three(walk)));
            if round >= TRIES && !found.is_empty() {
                break;
            }
        }
        Ok(found.into_iter().min_by_key(Vec::len))
    }
}

pub(super) fn reversed(walk: &[Cell]) -> BlankWalk {
    walk.iter().rev().copied().collect()
}

/// Each walk must start where the one before it ends.
pub(super) fn joined(walks: &[&[Cell]]) -> BlankWalk {
    let mut whole = walks[0][..1].to_vec();
    walks.iter().flat_map(|walk| &walk[1..]).for_each(|&cell| extend(&mut whole, cell));
    whole
}

fn commutator(one: &[Cell], other: &[Cell]) -> BlankWalk {
    joined(&[one, other, &reversed(one), &reversed(other)])
}

/// Where `walk` takes the tile at `cell`.
pub(super) fn carried(cell: Cell, walk: &[Cell]) -> Cell {
    walk.windows(2).fold(cell, |cell, step| if step[1] == cell { step[0] } else { cell })
}

/// The cycles of tiles that a closed walk moves. Each tile goes to the next cell of its cycle.
pub(super) fn orbits(walk: &[Cell]) -> Vec<Vec<Cell>> {
    // For each cell, where its tile has come from.
    let mut sources = BTreeMap::new();
    for step in walk.windows(2) {
        let source = sources.remove(&step[1]).unwrap_or(step[1]);
        sources.insert(step[0], source);
    }
    let mut orbits = Vec::new();
    while let Some((&first, _)) = sources.first_key_value() {
        let mut orbit: Vec<Cell> =
            std::iter::successors(Some(first), |cell| sources.remove(cell)).collect();
        orbit.pop();
        orbit.reverse();
        orbits.extend((orbit.len() > 1).then_some(orbit));
    }
    orbits
}

/// `walk`, repeated until it moves only three tiles, and without the way out and back.
fn repeated_to_three(mut walk: &[Cell]) -> Option<BlankWalk> {
    while walk.len() > 3 && walk[1] == walk[walk.len() - 2] {
        walk = &walk[1..walk.len() - 1];
    }
    let mut lengths: Vec<usize> = orbits(walk).iter().map(Vec::len).collect();
    lengths.swap_remove(lengths.iter().position(|&length| length == 3)?);
    let lcm = |repeats: usize, length| Some(repeats.lcm(length)).filter(|&r| r <= MOST_REPEATS);
    let repeats = lengths.iter().try_fold(1, lcm).filter(|repeats| repeats % 3 != 0)?;
    Some(joined(&vec![walk; repeats]))
}
