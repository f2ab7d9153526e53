//! The states that sliding makes of one: their number, and a fair draw among them.

use std::collections::HashSet;

use num_bigint::BigUint;
use rand::Rng;
use rand::seq::SliceRandom;

use super::SlidingBoard;
use super::blocks::{Biconnected, BlockGroup};
use crate::perm::{ColdSort, Factorisation, is_odd};
use crate::puzzle::{Piece, State};

/// How the tiles of a connected board with several blanks can be rearranged.
pub(super) enum Mobility {
    /// They keep their order along these cells.
    Line(Vec<usize>),
    /// They keep their order round these cells.
    Ring(Vec<usize>),
    Full,
}

impl SlidingBoard {
    /// Whether [`count`](Self::count) and [`draw`](Self::draw) apply.
    pub fn is_understood(&self) -> bool {
        self.has_one_blank() || self.freedom().is_some()
    }

    pub(super) fn freedom(&self) -> Option<Mobility> {
        match &self.blocks.blocks[..] {
            _ if !self.is_connected() => None,
            _ if self.is_line() => Some(Mobility::Line(self.cells_in_line())),
            [block] if matches!(block.group, BlockGroup::Rotations) => {
                Some(Mobility::Ring(block.cells.iter().copied().chain([block.entry]).collect()))
            }
            [_] => Some(Mobility::Full),
            _ => None,
        }
    }

    fn cells_in_line(&self) -> Vec<usize> {
        let end = self.neighbours.iter().position(|touching| touching.len() < 2).unwrap_or(0);
        let onwards = |&(before, cell): &(usize, usize)| {
            self.neighbours[cell].iter().find(|&&next| next != before).map(|&next| (cell, next))
        };
        std::iter::successors(Some((end, end)), onwards).map(|(_, cell)| cell).collect()
    }

    pub fn count(&self, start: &State) -> BigUint {
        let mut tally = Factorisation::default();
        match self.freedom().filter(|_| !self.has_one_blank()) {
            None => {
                let (tiles, part) = self.rooted(start);
                tally.times(part.len());
                for block in self.blocks_of(&part) {
                    block.count_orders(&block.tiles(&tiles), &mut tally);
                }
            }
            Some(Mobility::Full) => tally.times_orders(class_sizes(&start.pieces)),
            Some(ref freedom @ (Mobility::Line(ref cells) | Mobility::Ring(ref cells))) => {
                let order = self.tiles_along(cells, start);
                tally.times_orders([order.len(), cells.len() - order.len()]);
                if matches!(freedom, Mobility::Ring(_)) {
                    tally.times(period(&order));
                }
            }
        }
        tally.value()
    }

    pub fn draw(&self, start: &State, rng: &mut impl Rng) -> State {
        let mut pieces = start.pieces.clone();
        match self.freedom().filter(|_| !self.has_one_blank()) {
            None => {
                let (tiles, part) = self.rooted(start);
                pieces.clone_from(&tiles);
                for block in self.blocks_of(&part) {
                    for (&cell, source) in block.cells.iter().zip(block.random_order(rng)) {
                        pieces[cell] = tiles[block.cells[source]];
                    }
                }
                let parent =
                    |&cell: &usize| Some(self.blocks.parent[cell]).filter(|&up| up != cell);
                let end = part[rng.random_range(0..part.len())];
                let path: Vec<usize> = std::iter::successors(Some(end), parent).collect();
                path.windows(2).rev().for_each(|edge| pieces.swap(edge[0], edge[1]));
            }
            Some(Mobility::Full) => pieces.shuffle(rng),
            Some(ref freedom @ (Mobility::Line(ref cells) | Mobility::Ring(ref cells))) => {
                let mut order = self.tiles_along(cells, start);
                if matches!(freedom, Mobility::Ring(_)) && !order.is_empty() {
                    let turn = rng.random_range(0..order.len());
                    order.rotate_left(turn);
                }
                pieces.shuffle(rng);
                let filled = cells.iter().filter(|&&cell| pieces[cell].label != self.blank);
                for (cell, tile) in filled.copied().zip(order).collect::<Vec<_>>() {
                    pieces[cell] = tile;
                }
            }
        }
        State::new(pieces)
    }

    /// The tiles once the only blank is at the root, and the cells that it can get to.
    fn rooted(&self, state: &State) -> (Vec<Piece>, Vec<usize>) {
        let at = state.pieces.iter().position(|piece| piece.label == self.blank).unwrap_or(0);
        let root = &self.blocks.root;
        let part = (0..self.cells()).filter(|&cell| root[cell] == root[at]).collect();
        (self.blocks.slid_to_root(&state.pieces, at), part)
    }

    fn blocks_of<'a>(&'a self, part: &'a [usize]) -> impl Iterator<Item = &'a Biconnected> {
        let root = &self.blocks.root;
        self.blocks.blocks.iter().filter(move |block| root[block.entry] == root[part[0]])
    }

    fn tiles_along(&self, cells: &[usize], state: &State) -> Vec<Piece> {
        let pieces = cells.iter().map(|&cell| state.pieces[cell]);
        pieces.filter(|piece| piece.label != self.blank).collect()
    }
}

impl Biconnected {
    fn tiles(&self, board: &[Piece]) -> Vec<Piece> {
        self.cells.iter().map(|&cell| board[cell]).collect()
    }

    fn count_orders(&self, tiles: &[Piece], tally: &mut Factorisation) {
        match &self.group {
            BlockGroup::Rotations => tally.times(period(tiles)),
            BlockGroup::Listed(orders) => {
                let shown = |order: &Vec<usize>| order.iter().map(|&from| tiles[from]).collect();
                tally.times(orders.iter().map(shown).collect::<HashSet<Vec<_>>>().len());
            }
            BlockGroup::Even | BlockGroup::All => {
                let classes = class_sizes(tiles);
                if matches!(self.group, BlockGroup::Even) && classes.len() == tiles.len() {
                    tally.over(2);
                }
                tally.times_orders(classes);
            }
        }
    }

    fn random_order(&self, rng: &mut impl Rng) -> Vec<usize> {
        let mut order: Vec<usize> = (0..self.cells.len()).collect();
        match &self.group {
            BlockGroup::Rotations => order.rotate_left(rng.random_range(0..self.cells.len())),
            BlockGroup::Listed(orders) => {
                order.clone_from(&orders[rng.random_range(0..orders.len())])
            }
            BlockGroup::Even | BlockGroup::All => order.shuffle(rng),
        }
        if matches!(self.group, BlockGroup::Even) && is_odd(order.clone()) {
            order.swap(0, 1);
        }
        order
    }
}

fn class_sizes(tiles: &[Piece]) -> Vec<usize> {
    let mut sorted = tiles.to_vec();
    sorted.cold_sort();
    sorted.chunk_by(|a, b| a == b).map(<[Piece]>::len).collect()
}

/// The number of rotations that look different.
fn period(tiles: &[Piece]) -> usize {
    let repeats = |&turn: &usize| {
        tiles.len().is_multiple_of(turn) && tiles[turn..] == tiles[..tiles.len() - turn]
    };
    (1..=tiles.len()).find(repeats).unwrap_or(1)
}
