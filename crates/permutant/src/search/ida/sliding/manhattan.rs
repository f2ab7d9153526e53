//! A bound that needs no table, for a board of any size: how far each tile is from a cell that
//! wants it, and on a grid two more moves for each tile that must leave its line to let others pass
//! (the linear conflicts of Hansson, Mayer and Yung, 1992).

use super::tree::Position;
use crate::analysis::SlidingBoard;
use crate::puzzle::Label;

/// The most distances to work out for one goal. Tiles beyond them count as 0.
const MOST_DISTANCES: usize = 1 << 21;

/// The rows and columns of a board whose slides all follow them.
#[derive(Debug, Default)]
pub(super) struct Grid {
    /// For each cell, its row and its column, as indexes into `lines`.
    places: Vec<[u32; 2]>,
    /// The cells of each row, and then of each column.
    lines: Vec<Vec<u16>>,
}

impl Grid {
    /// Empty where distances along the board are the better bound, as they go round its holes.
    pub fn of(board: &SlidingBoard) -> Self {
        let on_grid = board.puzzle.board().is_some_and(|board| board.compass.is_some());
        let Some(layout) = board.puzzle.layout().filter(|_| on_grid) else {
            return Self::default();
        };
        let (rows, columns) = (layout.rows.len(), layout.width());
        let slides: usize = board.neighbours.iter().map(Vec::len).sum();
        let is_whole = slides == 2 * (2 * rows * columns - rows - columns);
        if !is_whole && board.cells().pow(2) <= MOST_DISTANCES {
            return Self::default();
        }
        let mut grid =
            Self { places: vec![[0; 2]; board.cells()], lines: vec![Vec::new(); rows + columns] };
        for (row, column, cell) in layout.places() {
            grid.places[cell] = [row, rows + column].map(|line| line as u32);
            grid.lines[row].push(cell as u16);
            grid.lines[rows + column].push(cell as u16);
        }
        grid
    }
}

const NOWHERE: [u32; 2] = [u32::MAX; 2];

/// Where a goal wants each label.
#[derive(Debug)]
pub(super) struct GoalCells {
    pub wants: Vec<Option<Label>>,
    /// On a grid, the place of each label that has just one.
    places: Vec<[u32; 2]>,
    /// For other labels, each cell's distance from the nearest that wants one; or empty.
    distances: Vec<Vec<u16>>,
}

impl GoalCells {
    pub fn new(board: &SlidingBoard, grid: &Grid, wants: Vec<Option<Label>>) -> Self {
        let labels = &board.puzzle.pieces().labels;
        let mut wanted: Vec<(Label, usize)> =
            wants.iter().enumerate().filter_map(|(cell, want)| Some(((*want)?, cell))).collect();
        wanted.sort_unstable();
        let mut goal = Self {
            wants,
            places: vec![NOWHERE; labels.len()],
            distances: vec![Vec::new(); labels.len()],
        };
        let mut spare = MOST_DISTANCES / board.cells();
        for alike in wanted.chunk_by(|a, b| a.0 == b.0) {
            let label = usize::from(alike[0].0);
            if alike[0].0 == board.blank || alike.len() < labels[label].count {
                continue;
            }
            if let (&[(_, cell)], false) = (alike, grid.places.is_empty()) {
                goal.places[label] = grid.places[cell];
            } else if spare > 0 {
                spare -= 1;
                goal.distances[label] = distances(board, alike.iter().map(|pair| pair.1).collect());
            }
        }
        goal
    }
}

fn distances(board: &SlidingBoard, mut open: Vec<usize>) -> Vec<u16> {
    let mut distances = vec![u16::MAX; board.cells()];
    open.iter().for_each(|&cell| distances[cell] = 0);
    for index in 0.. {
        let Some(&cell) = open.get(index) else { break };
        for &next in &board.neighbours[cell] {
            if distances[next] == u16::MAX {
                distances[next] = distances[cell] + 1;
                open.push(next);
            }
        }
    }
    distances
}

#[derive(Clone, Debug)]
pub(super) struct Manhattan<'a> {
    grid: &'a Grid,
    goal: std::sync::Arc<GoalCells>,
    tiles: Vec<Label>,
    /// For each line, how many of the tiles that belong in it must leave it.
    conflicts: Vec<u32>,
    tally: LineTally,
    rising: Vec<u32>,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct LineTally {
    moves: u32,
    wrong_cells: u32,
}

impl<'a> Manhattan<'a> {
    pub fn new(grid: &'a Grid, goal: std::sync::Arc<GoalCells>, tiles: Vec<Label>) -> Self {
        let conflicts = vec![0; grid.lines.len()];
        let mut this =
            Self { grid, goal, tiles, conflicts, tally: LineTally::default(), rising: Vec::new() };
        for cell in 0..this.tiles.len() {
            this.tally.moves += this.distance(this.tiles[cell], cell);
            this.tally.wrong_cells += this.is_wrong(cell);
        }
        (0..grid.lines.len()).for_each(|line| this.recount(line));
        this
    }

    fn distance(&self, tile: Label, cell: usize) -> u32 {
        match self.goal.places[usize::from(tile)] {
            NOWHERE => self.goal.distances[usize::from(tile)].get(cell).map_or(0, |&d| d.into()),
            [row, column] => {
                row.abs_diff(self.grid.places[cell][0]) + column.abs_diff(self.grid.places[cell][1])
            }
        }
    }

    fn is_wrong(&self, cell: usize) -> u32 {
        self.goal.wants[cell].is_some_and(|label| label != self.tiles[cell]).into()
    }

    /// All but a longest rising run of the line's own tiles must leave it.
    fn recount(&mut self, line: usize) {
        self.rising.clear();
        let mut leaving = 0;
        for &cell in &self.grid.lines[line] {
            let [row, column] = self.goal.places[usize::from(self.tiles[usize::from(cell)])];
            if row == line as u32 || column == line as u32 {
                let along = row + column;
                let index = self.rising.partition_point(|&lower| lower < along);
                leaving += u32::from(index < self.rising.len());
                match self.rising.get_mut(index) {
                    Some(end) => *end = along,
                    None => self.rising.push(along),
                }
            }
        }
        self.tally.moves = self.tally.moves + 2 * leaving - 2 * self.conflicts[line];
        self.conflicts[line] = leaving;
    }
}

impl Position for Manhattan<'_> {
    /// The tally before, and the line that changed with its conflicts before.
    type Undo = (LineTally, Option<(u32, u32)>);

    fn estimate(&self) -> u32 {
        self.tally.moves.max(self.tally.wrong_cells.min(1))
    }

    #[inline(always)]
    fn slide(&mut self, from: usize, to: usize) -> Self::Undo {
        let (before, tile) = (self.tally, self.tiles[from]);
        self.tally.wrong_cells -= self.is_wrong(from) + self.is_wrong(to);
        self.tiles.swap(from, to);
        self.tally.wrong_cells += self.is_wrong(from) + self.is_wrong(to);
        self.tally.moves = before.moves + self.distance(tile, to) - self.distance(tile, from);
        let home = self.goal.places[usize::from(tile)];
        if home == NOWHERE {
            return (before, None);
        }
        let (old, new) = (self.grid.places[from], self.grid.places[to]);
        let crossed = usize::from(old[0] == new[0]);
        let line = home[crossed];
        if line != old[crossed] && line != new[crossed] {
            return (before, None);
        }
        let conflicts = self.conflicts[line as usize];
        self.recount(line as usize);
        (before, Some((line, conflicts)))
    }

    #[inline(always)]
    fn undo(&mut self, from: usize, to: usize, (tally, line): Self::Undo) {
        self.tiles.swap(from, to);
        self.tally = tally;
        if let Some((line, conflicts)) = line {
            self.conflicts[line as usize] = conflicts;
        }
    }
}
