//! How the beam judges a state. Lower is better.

use super::gauge::Gauge;
use super::map::{Cell, Map, NOWHERE};
use super::position::Position;
use super::task::Task;

/// What the beam knows of a state. All is kept up step by step.
#[derive(Clone, Copy, Debug)]
pub(super) struct Node {
    pub hash: u64,
    /// The prices of the tiles, less the reward for `placed`, from any origin.
    potential: f32,
    pub score: f32,
    /// How many tiles at the head of the order are home.
    pub placed: u16,
    wrong: u16,
}

impl Node {
    /// Keeps the numbers small, and so exact enough.
    pub fn lowered(self, by: f32) -> Self {
        Self { potential: self.potential - by, ..self }
    }
}

/// What draws the blank, which would otherwise stay wherever the tiles are better than nearby.
#[derive(Clone, Copy, Debug)]
pub(super) enum Pull {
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
}

#[derive(Clone, Copy, Debug)]
struct Tile {
    key: u64,
    weight: f32,
    rank: u16,
}

#[derive(Debug)]
pub(super) struct Scorer<'a> {
    task: &'a Task,
    gauge: &'a Gauge,
    pub pull: Pull,
    /// What a guided blank is charged for being in each cell.
    pub slope: Vec<f32>,
    /// The tiles that are not free.
    pub order: Vec<Cell>,
    tiles: Vec<Tile>,
    /// For each cell. A hash is the sum of each tile's key times its cell's mark.
    marks: Vec<u64>,
    restarts: u64,
}

impl<'a> Scorer<'a> {
    pub fn new(map: &Map, task: &'a Task, gauge: &'a Gauge, order: &[Cell]) -> Self {
        let order: Vec<Cell> = order.iter().copied().filter(|&tile| task.is_bound(tile)).collect();
        let mut tiles = vec![Tile { key: scatter(0), weight: 0.0, rank: NOWHERE }; map.len()];
        for (rank, &tile) in map.cells().zip(&order) {
            tiles[usize::from(tile)] =
                Tile { key: scatter(u64::from(tile) + 1), weight: 1.0, rank };
        }
        let marks = map.cells().map(|cell| scatter(u64::from(cell) << 32 | 1 << 20)).collect();
        let pull = Pull::Guide { cell: task.end, stiffness: 0.0 };
        Self { task, gauge, pull, slope: vec![0.0; map.len()], order, tiles, marks, restarts: 0 }
    }

    /// Takes the tile of rank `placed` out of the order, though it keeps its price.
    pub fn skip(&mut self, placed: usize) {
        let skipped = self.order.remove(placed);
        self.tiles[usize::from(skipped)].rank = NOWHERE;
        let later = &self.order[placed..];
        later.iter().for_each(|&tile| self.tiles[usize::from(tile)].rank -= 1);
    }

    /// The node from which a beam starts. Its hashes have nothing to do with any earlier beam's.
    pub fn root(&mut self, position: &Position) -> Node {
        self.restarts += 1;
        let (placed, wrong) = (self.placed(position, 0), self.task.wrong(position) as u16);
        let score = self.draw(position, placed);
        Node { hash: scatter(!self.restarts), potential: 0.0, score, placed, wrong }
    }

    #[inline]
    pub fn is_solved(&self, node: Node) -> bool {
        usize::from(node.wrong) <= self.task.wildcards
    }

    /// Takes the blank to `cell`, with no record, and gives the node for that.
    #[inline(always)]
    pub fn peek(&self, position: &mut Position, node: Node, cell: Cell) -> Node {
        let (gap, home) = (position.blank, position.tile(cell));
        let tile = self.tiles[usize::from(home)];
        let (Node { mut placed, mut wrong, .. }, mut reward) = (node, 0.0);
        if let Pull::Focus { reward: each, .. } = self.pull {
            wrong = wrong.wrapping_add_signed(self.task.change(position, cell) as i16);
            reward = each;
        }
        position.peek(cell);
        let price = |cell| self.gauge.price(home, cell);
        let mut potential = node.potential + tile.weight * (price(gap) - price(cell));
        if reward > 0.0 && tile.rank <= placed {
            placed = self.placed(position, tile.rank);
            potential += reward * (f32::from(node.placed) - f32::from(placed));
        }
        let shift = self.marks[usize::from(gap)].wrapping_sub(self.marks[usize::from(cell)]);
        let hash = node.hash.wrapping_add(tile.key.wrapping_mul(shift));
        Node { hash, potential, score: potential + self.draw(position, placed), placed, wrong }
    }

    /// The tiles before `known` are home.
    #[inline]
    pub fn placed(&self, position: &Position, known: u16) -> u16 {
        let rest = self.order[usize::from(known)..].iter();
        known + rest.take_while(|&&tile| position.tile(tile) == tile).count() as u16
    }

    #[inline(always)]
    fn draw(&self, position: &Position, placed: u16) -> f32 {
        let distance = |from, to| self.gauge.distance(from, to) as f32;
        match self.pull {
            Pull::Guide { cell, stiffness } => {
                stiffness * distance(cell, position.blank).powi(2)
                    + self.slope[usize::from(position.blank)]
            }
            Pull::Focus { fetch, carry, .. } => match self.order.get(usize::from(placed)) {
                Some(&tile) => {
                    let place = position.place(tile);
                    fetch * distance(place, position.blank) + carry * distance(tile, place)
                }
                None => fetch * distance(self.task.end, position.blank),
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
