//! Slides of two or more tiles in a line.

use super::fields::{Fields, Spot};
use crate::puzzle::{Board, Direction, Move};

#[derive(Debug, Default)]
pub(super) struct Lines {
    /// Each with the way that the blank goes, and the tiles that it passes.
    pub moves: Vec<(Move, Direction, usize)>,
    /// For each cell, the cell beside it in each direction.
    beside: Vec<[Option<(usize, Spot)>; 4]>,
}

impl Lines {
    pub fn add(&mut self, line: (Move, Direction, usize), board: &Board, fields: &Fields) {
        if self.moves.is_empty() {
            let around = |cell| {
                Direction::ALL.map(|way| board.beside(cell, way).map(|to| (to, fields.spot(to))))
            };
            self.beside = (0..fields.cells()).map(around).collect();
        }
        self.moves.push(line);
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.moves) + size_of_val(&*self.beside)
    }

    /// The cells that lie beyond `cell` in a straight line.
    pub fn beyond(&self, cell: usize, way: Direction) -> impl Iterator<Item = Spot> + Clone {
        let next = move |cell: usize| self.beside[cell][way as usize];
        std::iter::successors(next(cell), move |&(cell, _)| next(cell)).map(|(_, spot)| spot)
    }
}
