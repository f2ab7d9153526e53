//! Puzzles whose only moves are slides, and which of their states can reach which.

mod blocks;
mod states;
#[cfg(test)]
mod tests;
mod verdict;

use crate::perm::ColdSort;
use crate::puzzle::{Action, Direction, Label, Move, Puzzle};
use blocks::BlockTree;
pub(crate) use blocks::{Biconnected, BlockGroup};

/// A puzzle in which every slide is allowed, at a cost of 1, and nothing else is.
#[derive(Debug)]
pub(crate) struct SlidingBoard {
    pub puzzle: Puzzle,
    pub blank: Label,
    /// For each cell, the cells from which a tile can slide into it, in move order.
    pub neighbours: Vec<Vec<usize>>,
    /// The move for each entry of `neighbours`.
    pub moves: Vec<Vec<Move>>,
    blocks: BlockTree,
}

impl SlidingBoard {
    /// Where one move slides a line of tiles, this board slides them one by one, and so reaches the
    /// same states.
    pub fn of(puzzle: &Puzzle) -> Option<Self> {
        let board = puzzle.board()?;
        let upright = puzzle.pieces().labels.iter().all(|label| label.orientations == 1);
        if !puzzle.capabilities().only_slides || !upright {
            return None;
        }
        let steps = Direction::ALL.map(|way| (way, puzzle.moves().doing(&Action::Step(way))));
        let slides_into = |to: usize| {
            let by_step = steps.iter().filter_map(|&(way, id)| Some((id?, board.beside(to, way)?)));
            let mut slides: Vec<(Move, usize)> = by_step.collect();
            if slides.is_empty() {
                let named =
                    |&from| Some((puzzle.moves().doing(&Action::Slide { from, to })?, from));
                slides.extend(board.neighbours[to].iter().filter_map(named));
            }
            slides.cold_sort();
            slides.into_iter().unzip()
        };
        let (moves, neighbours): (Vec<Vec<Move>>, Vec<Vec<usize>>) =
            (0..puzzle.cells()).map(slides_into).unzip();
        let blocks = BlockTree::of(&neighbours, 0);
        Some(Self { puzzle: puzzle.clone(), blank: board.blank, neighbours, moves, blocks })
    }

    pub fn cells(&self) -> usize {
        self.neighbours.len()
    }

    pub fn has_one_blank(&self) -> bool {
        self.puzzle.pieces().info(self.blank).count == 1
    }

    /// Whether the puzzle also slides each line of tiles in one move.
    pub fn slides_lines(&self) -> bool {
        self.puzzle.moves().searched().any(|(_, rule)| matches!(rule.action, Action::Line(..)))
    }

    /// The cell of the first blank among `tiles`.
    pub fn blank_in(&self, tiles: &[Label]) -> usize {
        tiles.iter().position(|&tile| tile == self.blank).unwrap_or(0)
    }

    pub fn is_connected(&self) -> bool {
        self.blocks.root.iter().all(|&root| root == 0)
    }

    /// The blocks that a blank can reach from `cell`. Whenever it is back there, each holds the same
    /// tiles.
    pub fn blocks_from(&self, cell: usize) -> Vec<Biconnected> {
        let BlockTree { root, mut blocks, .. } = BlockTree::of(&self.neighbours, cell);
        blocks.retain(|block| root[block.entry] == cell);
        blocks
    }

    /// Whether the cells can be coloured like a chessboard, so that every slide changes colour.
    pub fn is_bipartite(&self) -> bool {
        self.blocks.bipartite
    }

    /// On a bipartite board, the parity of every walk between two cells.
    pub fn walk_parity(&self, from: usize, to: usize) -> Option<u32> {
        let depth = &self.blocks.depth;
        self.is_bipartite().then(|| ((depth[from] + depth[to]) % 2) as u32)
    }

    /// About how many states can be reached, at most, if there is one blank and all tiles differ.
    pub fn most_states(&self) -> f64 {
        self.blocks.blocks.iter().map(Biconnected::orders).product::<f64>() * self.cells() as f64
    }

    fn is_line(&self) -> bool {
        let edges = self.neighbours.iter().map(Vec::len).sum::<usize>() / 2;
        self.is_connected() && edges < self.cells() && self.neighbours.iter().all(|n| n.len() <= 2)
    }
}
