//! How the beam judges a state. Lower is better.

use super::graph::{BoardGraph, BoardGrid, Cell, CellDistances, NOWHERE};
use super::position::TilePosition;
use super::task::Task;

/// With this many cells wrong, the beam is sure to stall before the goal, and they are not counted.
const FAR: usize = 1500;

/// On a rectangle: the price of a linear conflict; that of a tile's rows from home times its columns; and how
/// much more a tile weighs for a home far from the blank's, and far from the centre. They were fitted on
/// random 7x7 boards, and tried on others from 5x5 to 60x60.
const CONFLICT: f32 = 4.0;
const SKEW: f32 = 0.8;
const FAR_HOME: f32 = 0.5;
const OUTER_HOME: f32 = 0.9;
/// Tiles are in conflict only if their homes are at most this far apart, so a step costs the same on any board.
const REACH: i32 = 4;

/// Tiles that do not count all look alike to the hash.
const FREE_KEY: u64 = 0x2545_f491_4f6c_dd1d;

/// What the beam knows of a state. All is kept up step by step.
#[derive(Clone, Copy, Debug)]
pub(super) struct BeamNode {
    pub hash: u64,
    /// The prices of the tiles, less the reward for `placed`, from any origin.
    potential: f32,
    pub score: f32,
    /// How many tiles at the head of the order are home.
    pub placed: u16,
    /// How many cells differ from the goal, or more. Only a focused beam keeps count.
    wrong: u32,
}

impl BeamNode {
    /// Keeps the numbers small, and so exact enough.
    pub fn lowered(self, by: f32) -> Self {
        Self { potential: self.potential - by, ..self }
    }
}

/// What draws the blank, which would otherwise stay wherever the tiles are better than nearby.
#[derive(Clone, Copy, Debug)]
pub(super) enum Attractor {
    /// A spring to a cell.
    Guide { cell: Cell, stiffness: f32 },
    /// The first tile in the order that is not home.
    Focus {
        /// For each tile placed.
        reward: f32,
        /// For each step from the blank to that tile.
        fetch: f32,
        /// For each step from that tile to its home.
        carry: f32,
    },
    /// The tile of this rank, which is to go home and leave those before it there. No other counts,
    /// so that there are few states.
    TileBeam { rank: u16 },
}

#[derive(Clone, Copy, Debug)]
struct Tile {
    key: u64,
    weight: f32,
    rank: u16,
}

#[derive(Debug)]
pub(super) struct TileScorer<'a> {
    task: &'a Task,
    distances: &'a CellDistances,
    /// Only where conflicts count.
    grid: Option<&'a BoardGrid>,
    pub attractor: Attractor,
    /// What a guided blank is charged for being in each cell.
    pub slope: Vec<f32>,
    /// The tiles that are not free.
    pub order: Vec<Cell>,
    tiles: Vec<Tile>,
    /// For each cell. A hash is the sum of each tile's key times its cell's mark.
    marks: Vec<u64>,
    /// How many have been taken out of the order.
    pub skipped: usize,
    restarts: u64,
}

impl<'a> TileScorer<'a> {
    pub fn new(
        graph: &BoardGraph,
        task: &'a Task,
        distances: &'a CellDistances,
        order: &[Cell],
    ) -> Self {
        let order: Vec<Cell> = order.iter().copied().filter(|&tile| task.is_bound(tile)).collect();
        let mut tiles = vec![Tile { key: FREE_KEY, weight: 0.0, rank: NOWHERE }; graph.len()];
        for (rank, &tile) in graph.cells().zip(&order) {
            tiles[usize::from(tile)] =
                Tile { key: scatter(u64::from(tile) + 1), weight: 1.0, rank };
        }
        let marks = graph.cells().map(|cell| scatter(u64::from(cell) << 32 | 1 << 20)).collect();
        let attractor = Attractor::Guide { cell: task.end, stiffness: 0.0 };
        Self {
            task,
            distances,
            grid: None,
            attractor,
            slope: vec![0.0; graph.len()],
            order,
            tiles,
            marks,
            skipped: 0,
            restarts: 0,
        }
    }

    /// For bringing the tiles home on a rectangle. Those of the edges, and those far from the blank's
    /// home, count for more, as no other has to pass them.
    pub fn focused_on(mut self, grid: &'a BoardGrid) -> Self {
        let span = (grid.size[0] + grid.size[1] - 2) as f32;
        for &tile in &self.order {
            let spot = grid.spot(tile);
            let outward =
                (0..2).map(|axis| (2 * spot[axis] + 1 - grid.size[axis]).abs()).sum::<i32>();
            let [far, outward] = [grid.distance(tile, self.task.end) as f32, outward as f32]
                .map(|own| own / span - 0.5);
            self.tiles[usize::from(tile)].weight = 1.0 + FAR_HOME * far + OUTER_HOME * outward;
        }
        Self { grid: Some(grid), ..self }
    }

    /// What a step of `tile` adds to the linear conflicts: the pairs that are in their home line, in the
    /// wrong order.
    #[inline(always)]
    fn conflicts(
        &self,
        grid: &BoardGrid,
        position: &TilePosition,
        tile: Cell,
        step: [Cell; 2],
    ) -> i32 {
        let (home, [from, to]) = (grid.spot(tile), step.map(|cell| grid.spot(cell)));
        let (across, along) = if from[0] == to[0] { (1, 0) } else { (0, 1) };
        let sign = i32::from(to[across] == home[across]) - i32::from(from[across] == home[across]);
        if sign == 0 || self.rank(tile) == NOWHERE {
            return 0;
        }
        let is_in_conflict = |index: i32| {
            let other = grid.cell(if along == 0 { [index, home[1]] } else { [home[0], index] });
            let spot = grid.spot(position.place(other));
            let is_reversed = (spot[along] - from[along]) * (index - home[along]) < 0;
            i32::from(is_reversed & (spot[across] == home[across]) & (self.rank(other) != NOWHERE))
        };
        let near = (home[along] - REACH).max(0)..(home[along] + REACH + 1).min(grid.size[along]);
        sign * near.map(is_in_conflict).sum::<i32>()
    }

    /// Takes the tile of rank `placed` out of the order, though it keeps its price.
    pub fn skip(&mut self, placed: usize) {
        let skipped = self.order.remove(placed);
        self.tiles[usize::from(skipped)].rank = NOWHERE;
        self.skipped += 1;
        let later = &self.order[placed..];
        later.iter().for_each(|&tile| self.tiles[usize::from(tile)].rank -= 1);
    }

    /// The node from which a beam starts, with at least `known` tiles placed. Its hashes have nothing
    /// to do with any earlier beam's.
    pub fn root(&mut self, position: &TilePosition, known: u16) -> BeamNode {
        self.restarts += 1;
        let (task, placed) = (self.task, self.placed(position, known));
        let is_wrong = |&&cell: &&Cell| task.misses(cell, position.label(position.tile(cell)));
        let mut wrong = self.order[placed.into()..].iter().filter(is_wrong);
        let wrong = match wrong.nth(task.wildcards.saturating_add(FAR)) {
            Some(_) => u32::MAX / 2,
            None => task.wrong(position) as u32,
        };
        let score = self.draw(position, placed, position.blank);
        BeamNode { hash: scatter(!self.restarts), potential: 0.0, score, placed, wrong }
    }

    /// The most tiles that can be placed while the blank is in `cell`.
    pub fn rank(&self, cell: Cell) -> u16 {
        self.tiles[usize::from(cell)].rank
    }

    #[inline]
    pub fn is_solved(&self, node: BeamNode) -> bool {
        match self.attractor {
            Attractor::TileBeam { rank } => node.placed > rank,
            _ => node.wrong as usize <= self.task.wildcards,
        }
    }

    /// The node for a step of the blank to `cell`. `position` is left as it was.
    #[inline(always)]
    pub fn after(&self, position: &mut TilePosition, mut node: BeamNode, cell: Cell) -> BeamNode {
        let (gap, home) = (position.blank, position.tile(cell));
        let mut tile = self.tiles[usize::from(home)];
        if let Attractor::TileBeam { rank } = self.attractor {
            tile.weight = if tile.rank < rank { 2.0 } else { 0.0 };
            tile.key = if tile.rank <= rank { tile.key } else { FREE_KEY };
        }
        let price = |cell| self.distances.price(home, cell);
        node.potential += tile.weight * (price(gap) - price(cell));
        if let Some(grid) = self.grid {
            let skew = |cell| {
                let ([a, b], [c, d]) = (grid.spot(home), grid.spot(cell));
                ((a - c) * (b - d)).abs() as f32
            };
            node.potential += tile.weight * SKEW * (skew(gap) - skew(cell));
            node.potential += CONFLICT * self.conflicts(grid, position, home, [cell, gap]) as f32;
        }
        let shift = self.marks[usize::from(gap)].wrapping_sub(self.marks[usize::from(cell)]);
        node.hash = node.hash.wrapping_add(tile.key.wrapping_mul(shift));
        let (reward, is_watched) = match self.attractor {
            Attractor::Guide { .. } => (0.0, false),
            Attractor::TileBeam { rank } => (0.0, tile.rank <= rank),
            Attractor::Focus { reward, .. } => {
                node.wrong =
                    node.wrong.wrapping_add_signed(self.task.change(position, cell) as i32);
                (reward, tile.rank <= node.placed)
            }
        };
        if is_watched {
            position.peek(cell);
            let placed = self.placed(position, tile.rank.min(node.placed));
            node.potential += reward * (f32::from(node.placed) - f32::from(placed));
            node.placed = placed;
            node.score = node.potential + self.draw(position, placed, cell);
            position.peek(gap);
            return node;
        }
        node.score = node.potential + self.draw(position, node.placed, cell);
        node
    }

    /// The tiles before `known` are home.
    #[inline]
    pub fn placed(&self, position: &TilePosition, known: u16) -> u16 {
        let rest = self.order[usize::from(known)..].iter();
        known + rest.take_while(|&&tile| position.tile(tile) == tile).count() as u16
    }

    #[inline(always)]
    fn draw(&self, position: &TilePosition, placed: u16, blank: Cell) -> f32 {
        let distance = |from, to| self.distances.distance(from, to) as f32;
        match self.attractor {
            Attractor::Guide { cell, stiffness } => {
                stiffness * distance(cell, blank).powi(2) + self.slope[usize::from(blank)]
            }
            Attractor::TileBeam { rank } => {
                let tile = self.order[usize::from(rank)];
                let place = position.place(tile);
                0.5 * distance(place, blank) + 2.0 * distance(tile, place)
            }
            Attractor::Focus { fetch, carry, .. } => match self.order.get(usize::from(placed)) {
                Some(&tile) => {
                    let place = position.place(tile);
                    fetch * distance(place, blank) + carry * distance(tile, place)
                }
                None => fetch * distance(self.task.end, blank),
            },
        }
    }
}

#[inline]
fn scatter(seed: u64) -> u64 {
    let product = u128::from(seed ^ 0x9e37_79b9_7f4a_7c15) * 0xbf58_476d_1ce4_e5b9;
    let folded = product as u64 ^ (product >> 64) as u64;
    folded.wrapping_mul(0x94d0_49bb_1331_11eb) ^ folded >> 29
}
