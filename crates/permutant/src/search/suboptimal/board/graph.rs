//! The board as a graph, shortest paths on it, and its rows and columns if it is a rectangle.

use std::cmp::Reverse;

use crate::perm::ColdSort;
use crate::puzzle::Direction;
use crate::resources::{Budget, Deadline, Halt, Reservation};

pub(super) type Cell = u16;

/// No board has this many cells.
pub(super) const NOWHERE: Cell = Cell::MAX;

#[derive(Debug)]
pub(super) struct BoardGraph {
    /// Where the neighbours of each cell start in `ends`.
    starts: Vec<u32>,
    ends: Vec<Cell>,
    /// If a line of tiles slides in one move, the cell beside each cell in each direction.
    compass: Option<Vec<[Cell; 4]>>,
    pub grid: Option<BoardGrid>,
}

impl BoardGraph {
    pub fn new(neighbours: &[Vec<usize>], compass: Option<&[[Option<usize>; 4]]>) -> Self {
        let (mut starts, mut ends) = (vec![0], Vec::new());
        for around in neighbours {
            ends.extend(around.iter().map(|&cell| cell as Cell));
            starts.push(ends.len() as u32);
        }
        let narrow = |around: &[Option<usize>; 4]| around.map(|c| c.map_or(NOWHERE, |c| c as Cell));
        let compass = compass.map(|compass| compass.iter().map(narrow).collect());
        let graph = Self { starts, ends, compass, grid: None };
        Self { grid: BoardGrid::of(&graph), ..graph }
    }

    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn cells(&self) -> std::ops::Range<Cell> {
        0..self.len() as Cell
    }

    #[inline]
    pub fn around(&self, cell: Cell) -> &[Cell] {
        let cell = usize::from(cell);
        &self.ends[self.starts[cell] as usize..self.starts[cell + 1] as usize]
    }

    /// The place of a step among the neighbours of all the cells.
    #[inline]
    pub fn edge(&self, from: Cell, to: Cell) -> usize {
        // A sum, as a search would take a branch that cannot be foreseen.
        let indexes =
            self.around(from).iter().enumerate().map(|(i, &cell)| i * usize::from(cell == to));
        self.starts[usize::from(from)] as usize + indexes.sum::<usize>()
    }

    pub fn slides_lines(&self) -> bool {
        self.compass.is_some()
    }

    /// Its rectangle, unless that is so thin that most tiles are in conflict.
    pub fn wide_grid(&self) -> Option<&BoardGrid> {
        self.grid.as_ref().filter(|grid| grid.size.iter().all(|&side| side > 3))
    }

    /// The way from a cell to its neighbour, if lines slide.
    #[inline]
    pub fn direction(&self, from: Cell, to: Cell) -> Option<Direction> {
        let around = &self.compass.as_ref()?[usize::from(from)];
        Direction::ALL.into_iter().find(|&way| around[way as usize] == to)
    }

    /// Where a move that has taken the blank `from` one cell `to` the next could take it then.
    #[inline]
    pub fn beyond(&self, from: Cell, to: Cell) -> Option<Cell> {
        let way = self.direction(from, to)?;
        Some(self.compass.as_ref()?[usize::from(to)][way as usize]).filter(|&cell| cell != NOWHERE)
    }

    /// Visits the cells of a move from `from`, given the first and the last. Without `LINES` those are one.
    #[inline]
    pub fn line<const LINES: bool>(
        &self,
        mut from: Cell,
        [mut cell, last]: [Cell; 2],
        mut visit: impl FnMut(Cell),
    ) {
        visit(cell);
        while LINES && cell != last {
            (from, cell) = (cell, self.beyond(from, cell).unwrap_or(last));
            visit(cell);
        }
    }

    /// The cells that `sources` reach, nearest first, and the distance of every cell, which is
    /// [`NOWHERE`] for the others.
    pub fn spread(&self, sources: &[Cell]) -> (Vec<Cell>, Vec<u16>) {
        self.spread_within(sources, |_| true)
    }

    pub fn spread_within(
        &self,
        sources: &[Cell],
        is_open: impl Fn(Cell) -> bool,
    ) -> (Vec<Cell>, Vec<u16>) {
        let mut finder = PathFinder::new(self);
        finder.search(sources, is_open, |_| false);
        (finder.visited, finder.distances)
    }
}

/// Breadth-first searches that cost only as much as the cells that they visit.
#[derive(Debug)]
pub(super) struct PathFinder<'a> {
    graph: &'a BoardGraph,
    /// For each cell; [`NOWHERE`] unless it is among the `visited`.
    distances: Vec<u16>,
    parents: Vec<Cell>,
    visited: Vec<Cell>,
}

impl<'a> PathFinder<'a> {
    pub fn new(graph: &'a BoardGraph) -> Self {
        let unvisited = vec![NOWHERE; graph.len()];
        Self { graph, distances: unvisited.clone(), parents: unvisited, visited: Vec::new() }
    }

    /// The cell nearest to `sources` that `is_sought`, by way of those that are open.
    pub fn search(
        &mut self,
        sources: &[Cell],
        is_open: impl Fn(Cell) -> bool,
        is_sought: impl Fn(Cell) -> bool,
    ) -> Option<Cell> {
        self.visited.drain(..).for_each(|cell| self.distances[usize::from(cell)] = NOWHERE);
        sources.iter().for_each(|&source| self.distances[usize::from(source)] = 0);
        self.visited.extend(sources);
        let mut done = 0;
        while let Some(&cell) = self.visited.get(done) {
            if is_sought(cell) {
                return Some(cell);
            }
            for &next in self.graph.around(cell) {
                if self.distances[usize::from(next)] == NOWHERE && is_open(next) {
                    self.distances[usize::from(next)] = self.distances[usize::from(cell)] + 1;
                    self.parents[usize::from(next)] = cell;
                    self.visited.push(next);
                }
            }
            done += 1;
        }
        None
    }

    /// A shortest path through open cells, without its first cell.
    pub fn path(
        &mut self,
        from: Cell,
        to: Cell,
        is_open: impl Fn(Cell) -> bool,
    ) -> Option<Vec<Cell>> {
        self.search(&[from], is_open, |cell| cell == to).map(|end| self.path_to(end))
    }

    /// The path to a cell that the last search found.
    pub fn path_to(&self, end: Cell) -> Vec<Cell> {
        let from = self.visited[0];
        let back = std::iter::successors(Some(end), |&cell| Some(self.parents[usize::from(cell)]));
        let mut path: Vec<Cell> = back.take_while(|&cell| cell != from).collect();
        path.reverse();
        path
    }
}

/// A row and a column.
pub(super) type GridSpot = [i32; 2];

/// A rectangle of at least two rows and two columns, recognised from the graph alone.
#[derive(Debug)]
pub(super) struct BoardGrid {
    /// The rows and the columns.
    pub size: [i32; 2],
    spots: Vec<[i16; 2]>,
    /// In reading order.
    cells: Vec<Cell>,
}

impl BoardGrid {
    /// The distances from the two ends of one side give each cell its row and column.
    pub fn of(graph: &BoardGraph) -> Option<Self> {
        let is_corner = |cell: &Cell| graph.around(*cell).len() == 2;
        let (reached, first) = graph.spread(&[graph.cells().find(is_corner)?]);
        let other = reached[1..].iter().copied().find(is_corner)?;
        let second = graph.spread(&[other]).1;
        let columns = i32::from(first[usize::from(other)]) + 1;
        let rows = graph.len() as i32 / columns;
        let ends: usize = graph.cells().map(|cell| graph.around(cell).len()).sum();
        if rows < 2 || ends as i32 != 4 * rows * columns - 2 * (rows + columns) {
            return None;
        }
        let cells = vec![NOWHERE; (rows * columns) as usize];
        let mut grid = Self { size: [rows, columns], spots: Vec::new(), cells };
        for (cell, (&first, &second)) in graph.cells().zip(first.iter().zip(&second)) {
            let row = (i32::from(first) + i32::from(second) - (columns - 1)) / 2;
            let column = i32::from(first) - row;
            if !(0..rows).contains(&row) || !(0..columns).contains(&column) {
                return None;
            }
            let place = &mut grid.cells[(row * columns + column) as usize];
            if std::mem::replace(place, cell) != NOWHERE {
                return None;
            }
            grid.spots.push([row as i16, column as i16]);
        }
        let fits = |cell| graph.around(cell).iter().all(|&next| grid.distance(cell, next) == 1);
        graph.cells().all(fits).then_some(grid)
    }

    #[inline]
    pub fn spot(&self, cell: Cell) -> GridSpot {
        self.spots[usize::from(cell)].map(i32::from)
    }

    #[inline]
    pub fn cell(&self, [row, column]: GridSpot) -> Cell {
        self.cells[(row * self.size[1] + column) as usize]
    }

    #[inline]
    pub fn distance(&self, from: Cell, to: Cell) -> u32 {
        apart(self.spot(from), self.spot(to))
    }

    /// Every cell, by lines peeled from the edges until only a square of four is left, which ends
    /// with `last`. The rest stays nearly square, and each line starts near the end of the one before.
    pub fn peel(&self, first: Cell, last: Cell) -> Vec<Vec<Cell>> {
        let (mut low, mut high) = ([0, 0], self.size.map(|size| size - 1));
        let (mut lines, mut from, home) = (Vec::new(), self.spot(first), self.spot(last));
        loop {
            let is_thick =
                |&axis: &usize| high[axis] - low[axis] >= 2.max(high[1 - axis] - low[1 - axis] - 1);
            let corners = [low, [low[0], high[1]], [high[0], low[1]], high];
            let starts = (0..2).filter(is_thick).flat_map(|axis| corners.map(|at| (axis, at)));
            // The side that is farther from `last` goes first.
            let is_far = |&(axis, at): &(usize, GridSpot)| {
                2 * (at[axis] - home[axis]).abs() >= high[axis] - low[axis]
            };
            let Some((axis, start)) = starts.filter(is_far).min_by_key(|&(_, at)| apart(from, at))
            else {
                let mut square = corners.map(|corner| self.cell(corner));
                square.cold_sort_by_key(|&cell| Reverse(self.distance(cell, last)));
                lines.push(square.to_vec());
                return lines;
            };
            let along = 1 - axis;
            let step = if start[along] == low[along] { 1 } else { -1 };
            from = start;
            let cell = |index: i32| {
                from[along] = start[along] + index * step;
                self.cell(from)
            };
            lines.push((0..=high[along] - low[along]).map(cell).collect());
            if start[axis] == low[axis] { low[axis] += 1 } else { high[axis] -= 1 }
        }
    }
}

#[inline]
pub(super) fn apart(from: GridSpot, to: GridSpot) -> u32 {
    from[0].abs_diff(to[0]) + from[1].abs_diff(to[1])
}

/// On a board that is no rectangle, the table has an entry for each pair of cells.
const MOST_CELLS: usize = 5000;

/// The distances between cells. The entry for two cells is at the sum of an offset for each. On
/// a rectangle, all pairs that lie alike share one.
#[derive(Debug)]
pub(super) struct CellDistances {
    offsets: Vec<[u32; 2]>,
    distances: Vec<u16>,
    /// Only for a rectangle.
    squares: Vec<f32>,
    _memory: Reservation,
}

impl CellDistances {
    /// `None` if the board is too large.
    pub fn new(
        graph: &BoardGraph,
        budget: &Budget,
        deadline: Deadline<'_>,
    ) -> Result<Option<Self>, Halt> {
        let cells = graph.len();
        if let Some(grid) = &graph.grid {
            let [rows, columns] = grid.size;
            let _memory = budget.reserve(32 * cells as u64)?;
            let offset = |[row, column]: [i32; 2]| row * 2 * columns + column;
            let centre = offset(grid.size);
            let both = |cell| [offset(grid.spot(cell)), centre - offset(grid.spot(cell))];
            let offsets =
                graph.cells().map(|cell| both(cell).map(|offset| offset as u32)).collect();
            let row = |row: i32| (-columns..columns).map(move |c| (row.abs() + c.abs()) as u16);
            let distances = (-rows..rows).flat_map(row).collect();
            let row = |row: i32| (-columns..columns).map(move |c| (row * row + c * c) as f32);
            let squares = (-rows..rows).flat_map(row).collect();
            return Ok(Some(Self { offsets, distances, squares, _memory }));
        }
        if cells > MOST_CELLS {
            return Ok(None);
        }
        let _memory = budget.reserve(2 * (cells * cells) as u64)?;
        let mut distances = Vec::with_capacity(cells * cells);
        for cell in graph.cells() {
            deadline.check()?;
            distances.extend(graph.spread(&[cell]).1);
        }
        let offsets = (0..cells).map(|cell| [(cell * cells) as u32, cell as u32]).collect();
        Ok(Some(Self { offsets, distances, squares: Vec::new(), _memory }))
    }

    #[inline]
    fn entry(&self, from: Cell, to: Cell) -> usize {
        (self.offsets[usize::from(from)][0] + self.offsets[usize::from(to)][1]) as usize
    }

    #[inline]
    pub fn distance(&self, from: Cell, to: Cell) -> u32 {
        self.distances[self.entry(from, to)].into()
    }

    /// What it costs a tile to be away from home: the square of the distance, so that none is left
    /// behind. On a rectangle that is as the crow flies, so that a tile makes for the diagonal, where
    /// either of two steps brings it nearer.
    #[inline]
    pub fn price(&self, home: Cell, cell: Cell) -> f32 {
        let entry = self.entry(home, cell);
        self.squares
            .get(entry)
            .map_or_else(|| f32::from(self.distances[entry]).powi(2), |&square| square)
    }
}
