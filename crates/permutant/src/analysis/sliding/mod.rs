//! Puzzles whose only moves are slides, and which of their states can reach which.

mod blocks;
mod one_blank;
mod several_blanks;
mod states;
#[cfg(test)]
mod tests;

use super::Verdict;
use crate::puzzle::{Action, Direction, Goal, Label, Move, Pattern, Puzzle, State};
use blocks::Blocks;
pub(crate) use blocks::{Block, Group};

/// A puzzle in which every slide is allowed, at a cost of 1, and nothing else is.
#[derive(Debug)]
pub(crate) struct SlidingBoard {
    pub puzzle: Puzzle,
    pub blank: Label,
    /// For each cell, the cells from which a tile can slide into it, in move order.
    pub neighbours: Vec<Vec<usize>>,
    /// The move for each entry of `neighbours`.
    pub moves: Vec<Vec<Move>>,
    blocks: Blocks,
}

/// Why a goal is out of reach.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Obstacle {
    /// No tile of this label can get to a cell that wants one.
    Stranded(Label),
    Parity,
    Line,
    Ring,
    /// The one graph of seven cells on which only a sixth of the orders can be reached.
    Theta,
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
            slides.sort_unstable();
            slides.into_iter().unzip()
        };
        let (moves, neighbours): (Vec<Vec<Move>>, Vec<Vec<usize>>) =
            (0..puzzle.cells()).map(slides_into).unzip();
        let blocks = Blocks::of(&neighbours, 0);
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
    pub fn blocks_from(&self, cell: usize) -> Vec<Block> {
        let Blocks { root, mut blocks, .. } = Blocks::of(&self.neighbours, cell);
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
        self.blocks.blocks.iter().map(Block::orders).product::<f64>() * self.cells() as f64
    }

    pub fn verdict(&self, start: &State, goal: &Goal) -> Verdict {
        let tiles = labels(start);
        let judge = |pattern: &Pattern| self.verdict_on(&tiles, pattern);
        // Two arrangements of the same tiles never differ in just one cell.
        let is_exact = || !goal.patterns.iter().flatten().any(|want| want.label().is_none());
        match Verdict::any(goal.patterns.iter().map(judge)) {
            Verdict::Unsolvable(_) if goal.wildcards > usize::from(is_exact()) => Verdict::Unknown,
            verdict => verdict,
        }
    }

    fn verdict_on(&self, tiles: &[Label], pattern: &Pattern) -> Verdict {
        let wants: Vec<Option<Label>> = pattern.iter().map(|want| want.label()).collect();
        let result = match self.has_one_blank() {
            true => Some(self.blocks.judge_one_blank(tiles, &wants, self.blank)),
            false => self.judge_several_blanks(tiles, &wants),
        };
        match result {
            None => Verdict::Unknown,
            Some(Ok(())) => Verdict::Solvable,
            Some(Err(obstacle)) => Verdict::Unsolvable(self.explain(obstacle)),
        }
    }

    /// Whether `tiles`, one of which is `blank`, can be slid to match `wants`. The labels need not
    /// be the puzzle's, but must be less than the number of cells.
    pub fn can_reach(&self, tiles: &[Label], wants: &[Option<Label>], blank: Label) -> bool {
        self.blocks.judge_one_blank(tiles, wants, blank).is_ok()
    }

    fn explain(&self, obstacle: Obstacle) -> String {
        match obstacle {
            Obstacle::Stranded(label) if label == self.blank => {
                "no blank can get to the cell where the goal has one".into()
            }
            Obstacle::Stranded(_) | Obstacle::Line if self.is_line() => {
                "tiles in a single line cannot pass each other, and the goal has them in another \
                 order"
                    .into()
            }
            Obstacle::Stranded(label) => {
                let tile = self.puzzle.pieces().describe(label);
                format!("{tile} can never get to where the goal has it")
            }
            Obstacle::Parity => "the parity is wrong: two tiles would have to swap places while \
                                 all the others keep theirs, and sliding can never do that"
                .into(),
            Obstacle::Line | Obstacle::Ring => "tiles that can only go round a ring keep their \
                                                order round it, and the goal has another order"
                .into(),
            Obstacle::Theta => "six of the tiles share a hexagon with a path across it, which \
                                allows only 120 of their 720 orders, and the goal's is not one"
                .into(),
        }
    }

    fn is_line(&self) -> bool {
        let edges = self.neighbours.iter().map(Vec::len).sum::<usize>() / 2;
        self.is_connected() && edges < self.cells() && self.neighbours.iter().all(|n| n.len() <= 2)
    }
}

fn labels(state: &State) -> Vec<Label> {
    state.pieces.iter().map(|piece| piece.label).collect()
}

/// Checks that the tiles in `cells` include all that are wanted there. `spare` must hold a zero for
/// every label, and is left so.
fn check_supply(
    cells: &[usize],
    tiles: &[Label],
    wants: &[Option<Label>],
    spare: &mut [i32],
) -> Result<(), Obstacle> {
    let wanted = cells.iter().filter_map(|&cell| wants[cell]);
    let present = cells.iter().map(|&cell| tiles[cell]);
    present.clone().for_each(|label| spare[usize::from(label)] += 1);
    wanted.clone().for_each(|label| spare[usize::from(label)] -= 1);
    let lacking = wanted.clone().find(|&label| spare[usize::from(label)] < 0);
    present.chain(wanted).for_each(|label| spare[usize::from(label)] = 0);
    lacking.map_or(Ok(()), |label| Err(Obstacle::Stranded(label)))
}
