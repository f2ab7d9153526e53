//! A goal made exact: every tile is given a home that it can reach.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::map::Cell;
use super::position::Position;
use crate::puzzle::Label;
use crate::resources::Deadline;

#[derive(Debug)]
pub(super) struct Task {
    /// For each cell.
    pub wants: Vec<Option<Label>>,
    pub wildcards: usize,
    /// The home of the blank.
    pub end: Cell,
    /// For each tile, whether the goal is met wherever it lies.
    pub is_free: Vec<bool>,
    pub start: Position,
    /// The blocks in which tiles can pass each other at will.
    pub pools: Vec<Pool>,
}

#[derive(Debug)]
pub(super) struct Pool {
    pub tiles: Vec<Cell>,
    /// Whether only even permutations can be made.
    pub is_even: bool,
}

impl Task {
    #[inline]
    pub fn misses(&self, cell: Cell, label: Label) -> bool {
        self.wants[usize::from(cell)].is_some_and(|want| want != label)
    }

    #[inline]
    pub fn is_free(&self, tile: Cell) -> bool {
        self.is_free[usize::from(tile)]
    }

    /// How many cells differ from the goal.
    pub fn wrong(&self, position: &Position) -> usize {
        let is_wrong = |&cell: &Cell| self.misses(cell, position.label(position.tile(cell)));
        (0..self.wants.len() as Cell).filter(is_wrong).count()
    }

    /// What it adds to the wrong cells if the blank goes to `cell`.
    #[inline]
    pub fn change(&self, position: &Position, cell: Cell) -> isize {
        let (tile, blank) = (position.label(position.tile(cell)), position.label(self.end));
        let misses = |cell, label| isize::from(self.misses(cell, label));
        let gap = position.blank;
        misses(gap, tile) + misses(cell, blank) - misses(gap, blank) - misses(cell, tile)
    }

    /// The walk to `end`, up to where it first meets the goal, if it does.
    pub fn cut(&self, end: Position) -> Option<Vec<Cell>> {
        let tiles_differ =
            end.labels.iter().any(|&label| usize::from(label) + 1 == end.labels.len());
        if tiles_differ && self.wildcards == 0 && !self.wants.contains(&None) {
            return (self.wrong(&end) == 0).then_some(end.walk);
        }
        let (mut position, mut walk) = (self.start.clone(), end.walk);
        let (mut wrong, mut length) = (self.wrong(&position), 1);
        while wrong > self.wildcards {
            let &cell = walk.get(length)?;
            wrong = wrong.wrapping_add_signed(self.change(&position, cell));
            position.peek(cell);
            length += 1;
        }
        walk.truncate(length);
        Some(walk)
    }

    /// Whether `tile` must go home, and is not the blank.
    pub fn is_bound(&self, tile: Cell) -> bool {
        tile != self.end && !self.is_free(tile)
    }

    /// How far the bound tiles are from home, in all.
    pub fn gap(&self, position: &Position, distance: impl Fn(Cell, Cell) -> u32) -> u64 {
        let bound = (0..self.wants.len() as Cell).filter(|&tile| self.is_bound(tile));
        bound.map(|tile| u64::from(distance(tile, position.place(tile)))).sum()
    }

    /// Lets tiles that are alike exchange homes, wherever that lowers the sum of the squares of
    /// their distances. Squares, because a file of tiles that each go one step is the cheapest to
    /// move. Each is tried with at most `tries` others, and with fewer once `deadline` objects.
    pub fn rematch(
        &self,
        position: &mut Position,
        tries: usize,
        distance: impl Fn(Cell, Cell) -> u32,
        deadline: Deadline<'_>,
    ) {
        let square = |tile, cell| i64::from(distance(tile, cell)).pow(2);
        let if_bound = |tile, cell| if self.is_free(tile) { 0 } else { square(tile, cell) };
        let labels = position.labels.clone();
        for pool in &self.pools {
            let (mut tiles, mut swaps) = (pool.tiles.clone(), Swaps::default());
            tiles.sort_by_key(|&tile| position.label(tile));
            for alike in tiles.chunk_by(|&a, &b| labels[usize::from(a)] == labels[usize::from(b)]) {
                if alike.len() > 1 {
                    swaps.improve(position, alike, tries, if_bound, deadline);
                }
            }
            tiles.retain(|&tile| self.is_free(tile));
            if tiles.len() > 1 {
                // Two free tiles mend the parity at no cost.
                swaps.cheapest = None;
                swaps.improve(position, &tiles, tries, square, deadline);
            }
            if let Some((_, one, other)) = swaps.cheapest.filter(|_| swaps.is_odd && pool.is_even) {
                position.rename(one, other);
            }
        }
    }
}

#[derive(Debug, Default)]
struct Swaps {
    is_odd: bool,
    /// The exchange that would do the least harm, and that harm.
    cheapest: Option<(i64, Cell, Cell)>,
}

impl Swaps {
    fn improve(
        &mut self,
        position: &mut Position,
        tiles: &[Cell],
        tries: usize,
        cost: impl Fn(Cell, Cell) -> i64,
        deadline: Deadline<'_>,
    ) {
        let count = tiles.len();
        let rounds = tries.min(2 * count);
        let (mut cheapest, mut rng) = (None, ChaCha8Rng::seed_from_u64(position.walk.len() as u64));
        for round in 0..rounds {
            if round > 0 && count > 32 && deadline.check().is_err() {
                break;
            }
            // Tiles that are near in the list have homes that are near, so every scale is tried.
            let offset = match count <= tries {
                true => 1 + round % (count - 1),
                false => ((count - 1) as f64).powf(rng.random::<f64>().sqrt()) as usize,
            };
            for (&one, &other) in tiles.iter().zip(tiles[offset..].iter().chain(tiles)) {
                let (here, there) = (position.place(one), position.place(other));
                let harm =
                    cost(one, there) + cost(other, here) - cost(one, here) - cost(other, there);
                if harm < 0 {
                    position.rename(one, other);
                    self.is_odd ^= true;
                    cheapest = Some((-harm, one, other));
                } else if cheapest.is_none_or(|(least, ..)| harm < least) {
                    cheapest = Some((harm, one, other));
                }
            }
        }
        self.cheapest = self.cheapest.into_iter().chain(cheapest).min();
    }
}
