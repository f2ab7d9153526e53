//! A goal made exact: every tile is given a home that it can reach.

use std::cmp::Reverse;
use std::collections::HashMap;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::graph::{BoardGraph, Cell, NOWHERE, PathFinder};
use super::position::TilePosition;
use crate::analysis::{Biconnected, BlockGroup, SlidingBoard};
use crate::perm::{ColdSort, is_odd};
use crate::puzzle::Label;
use crate::resources::{Deadline, Halt};

/// With how many others each of many identical tiles tries to exchange homes: at first, and when
/// there is time.
pub(super) const TRIES: [usize; 2] = [20, 200];

#[derive(Debug)]
pub(super) struct Task {
    /// For each cell.
    pub wants: Vec<Option<Label>>,
    pub wildcards: usize,
    /// The home of the blank.
    pub end: Cell,
    /// For each tile, whether the goal is met wherever it lies.
    pub is_free: Vec<bool>,
    pub start: TilePosition,
    /// The blocks in which tiles can pass each other at will.
    pub mixing: Vec<MixingBlock>,
}

#[derive(Debug)]
pub(super) struct MixingBlock {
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
    pub fn wrong(&self, position: &TilePosition) -> usize {
        let is_wrong = |&cell: &Cell| self.misses(cell, position.label(position.tile(cell)));
        (0..self.wants.len() as Cell).filter(is_wrong).count()
    }

    /// What it adds to the wrong cells if the blank goes to `cell`.
    #[inline]
    pub fn change(&self, position: &TilePosition, cell: Cell) -> isize {
        let (tile, blank) = (position.label(position.tile(cell)), position.label(self.end));
        let misses = |cell, label| isize::from(self.misses(cell, label));
        let gap = position.blank;
        misses(gap, tile) + misses(cell, blank) - misses(gap, blank) - misses(cell, tile)
    }

    /// The walk to `end`, up to where it first meets the goal, if it does.
    pub fn cut(&self, end: TilePosition) -> Option<Vec<Cell>> {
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
    pub fn gap(&self, position: &TilePosition, distance: impl Fn(Cell, Cell) -> u32) -> u64 {
        let bound = (0..self.wants.len() as Cell).filter(|&tile| self.is_bound(tile));
        bound.map(|tile| u64::from(distance(tile, position.place(tile)))).sum()
    }

    /// Lets tiles that are alike exchange homes, wherever that lowers the sum of the squares of
    /// their distances. Squares, because a file of tiles that each go one step is the cheapest to
    /// move. Each is tried with at most `tries` others, and with fewer once `deadline` objects.
    pub fn rematch(
        &self,
        position: &mut TilePosition,
        tries: usize,
        distance: impl Fn(Cell, Cell) -> u32,
        deadline: Deadline<'_>,
    ) {
        let square = |tile, cell| i64::from(distance(tile, cell)).pow(2);
        let if_bound = |tile, cell| if self.is_free(tile) { 0 } else { square(tile, cell) };
        let labels = position.labels.clone();
        for block in &self.mixing {
            let (mut tiles, mut swaps) = (block.tiles.clone(), Swaps::default());
            tiles.cold_sort_by_key(|&tile| position.label(tile));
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
            if let Some((_, one, other)) = swaps.cheapest.filter(|_| swaps.is_odd && block.is_even)
            {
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
        position: &mut TilePosition,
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

/// Finds an arrangement that meets a goal and can be reached, block by block.
#[derive(Debug)]
pub(super) struct TaskFinder<'a> {
    pub board: &'a SlidingBoard,
    pub graph: &'a BoardGraph,
    /// For each cell.
    pub labels: &'a [Label],
    pub wants: Vec<Option<Label>>,
    pub wildcards: usize,
    pub deadline: Deadline<'a>,
}

impl TaskFinder<'_> {
    /// `None` if the goal cannot be met.
    pub fn task(&self) -> Result<Option<Task>, Halt> {
        let (graph, blank) = (self.graph, self.board.blank_in(self.labels) as Cell);
        let want = |cell: Cell| self.wants[usize::from(cell)];
        let wanting: Vec<Cell> = graph.cells().filter(|&cell| want(cell).is_some()).collect();
        let clearance = graph.spread(&wanting).1;
        let blank_is_wanted = self.wants.contains(&Some(self.board.blank));
        let misses = |end: Cell| match want(end) {
            Some(label) if label == self.board.blank => 0,
            other => usize::from(other.is_some()) + usize::from(blank_is_wanted),
        };
        // A blank that may end anywhere ends out of the way.
        let mut ends = graph.spread(&[blank]).0;
        ends.retain(|&end| misses(end) <= self.wildcards);
        ends.cold_sort_by_key(|&end| (misses(end), NOWHERE - clearance[usize::from(end)]));
        for end in ends {
            self.deadline.check()?;
            let task = self.closest(blank, end)?;
            let is_wrong = |&home: &Cell| task.misses(home, task.start.label(home));
            if graph.cells().filter(is_wrong).count() <= self.wildcards {
                return Ok(Some(task));
            }
        }
        Ok(None)
    }

    /// Of the arrangements with the blank at `end`, one that differs from the goal in the fewest cells.
    fn closest(&self, blank: Cell, end: Cell) -> Result<Task, Halt> {
        let mut slid = TilePosition::new(self.graph.cells().collect(), self.labels, blank);
        slid.follow(&PathFinder::new(self.graph).path(blank, end, |_| true).unwrap_or_default());
        let mut homes: Vec<Cell> = self.graph.cells().map(|tile| slid.place(tile)).collect();
        homes[usize::from(blank)] = end;
        let mut mixing = Vec::new();
        for block in self.board.blocks_from(end.into()) {
            let cells: Vec<Cell> = block.cells.iter().map(|&cell| cell as Cell).collect();
            let labels: Vec<_> = cells.iter().map(|&cell| slid.label(slid.tile(cell))).collect();
            let wants: Vec<_> = block.cells.iter().map(|&cell| self.wants[cell]).collect();
            for (&home, from) in cells.iter().zip(self.sources(&block, &labels, &wants)?) {
                homes[usize::from(slid.tile(cells[from]))] = home;
            }
            if let BlockGroup::Even | BlockGroup::All = block.group {
                mixing.push(MixingBlock {
                    tiles: cells,
                    is_even: matches!(block.group, BlockGroup::Even),
                });
            }
        }
        let start = TilePosition::new(homes, self.labels, blank);
        let is_free = |home: Cell| self.wants[usize::from(home)] != Some(start.label(home));
        let is_free = self.graph.cells().map(is_free).collect();
        Ok(Task {
            wants: self.wants.clone(),
            wildcards: self.wildcards,
            end,
            is_free,
            start,
            mixing,
        })
    }

    /// For each cell of the block, the index of the one whose tile it is to get.
    fn sources(
        &self,
        block: &Biconnected,
        labels: &[Label],
        wants: &[Option<Label>],
    ) -> Result<Vec<usize>, Halt> {
        let size = labels.len();
        let misses = |to: usize, from: usize| wants[to].is_some_and(|want| want != labels[from]);
        Ok(match &block.group {
            BlockGroup::Rotations => {
                let mut best = (self.wildcards.saturating_add(1), 0);
                // The short turns first, in either direction.
                for turn in (1..=size).map(|n| if n % 2 == 0 { size - n / 2 } else { n / 2 }) {
                    if size > 100 {
                        self.deadline.check()?;
                    }
                    let wrong = (0..size).filter(|&to| misses(to, (to + turn) % size));
                    let count = wrong.take(best.0).count();
                    best = if count < best.0 { (count, turn) } else { best };
                }
                (0..size).map(|to| (to + best.1) % size).collect()
            }
            BlockGroup::Listed(orders) => {
                let wrong =
                    |order: &&Vec<usize>| (0..size).filter(|&to| misses(to, order[to])).count();
                orders.iter().min_by_key(wrong).cloned().unwrap_or_default()
            }
            BlockGroup::All => matched(labels, wants),
            BlockGroup::Even => made_even(matched(labels, wants), labels, wants),
        })
    }
}

/// Meets as many wants as the tiles allow. A tile that is where it is wanted stays there.
fn matched(labels: &[Label], wants: &[Option<Label>]) -> Vec<usize> {
    let stays = |index: usize| wants[index] == Some(labels[index]);
    let mut unplaced: HashMap<Label, Vec<usize>> = HashMap::new();
    for index in (0..labels.len()).rev().filter(|&index| !stays(index)) {
        unplaced.entry(labels[index]).or_default().push(index);
    }
    let source =
        |to: usize| if stays(to) { Some(to) } else { unplaced.get_mut(&wants[to]?)?.pop() };
    let sources: Vec<Option<usize>> = (0..labels.len()).map(source).collect();
    let mut spare: Vec<usize> = unplaced.into_values().flatten().collect();
    spare.cold_sort_by_key(|&index| Reverse(index));
    sources.into_iter().filter_map(|source| source.or_else(|| spare.pop())).collect()
}

/// Makes the one exchange, if any is needed, that spoils the fewest cells.
fn made_even(mut sources: Vec<usize>, labels: &[Label], wants: &[Option<Label>]) -> Vec<usize> {
    if !is_odd(sources.clone()) {
        return sources;
    }
    let is_met =
        |to: usize, from: usize| wants[to].is_none_or(|want| want == labels[sources[from]]);
    let all = 0..sources.len();
    let (mut by_label, mut by_want): (Vec<_>, Vec<_>) = all.clone().map(|i| (i, i)).unzip();
    by_label.cold_sort_by_key(|&to| labels[sources[to]]);
    by_want.cold_sort_by_key(|&to| wants[to]);
    let open = all.clone().find(|&to| wants[to] != Some(labels[sources[to]])).unwrap_or(0);
    let alike = by_label.windows(2).chain(by_want.windows(2)).map(|pair| (pair[0], pair[1]));
    let pairs = alike.chain(all.filter(|&to| to != open).map(|to| (open, to)));
    let met = |a, b, c, d| i32::from(is_met(a, b)) + i32::from(is_met(c, d));
    if let Some((one, other)) = pairs.min_by_key(|&(a, b)| met(a, a, b, b) - met(a, b, b, a)) {
        sources.swap(one, other);
    }
    sources
}
