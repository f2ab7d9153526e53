//! The board as a graph, and shortest paths on it.

use super::grid::Grid;
use crate::puzzle::Direction;

pub(super) type Cell = u16;

/// No board has this many cells.
pub(super) const NOWHERE: Cell = Cell::MAX;

#[derive(Debug)]
pub(super) struct Map {
    /// Where the neighbours of each cell start in `ends`.
    starts: Vec<u32>,
    ends: Vec<Cell>,
    /// If a line of tiles slides in one move, the cell beside each cell in each direction.
    compass: Option<Vec<[Cell; 4]>>,
    pub grid: Option<Grid>,
}

impl Map {
    pub fn new(neighbours: &[Vec<usize>], compass: Option<&[[Option<usize>; 4]]>) -> Self {
        let (mut starts, mut ends) = (vec![0], Vec::new());
        for around in neighbours {
            ends.extend(around.iter().map(|&cell| cell as Cell));
            starts.push(ends.len() as u32);
        }
        let narrow = |around: &[Option<usize>; 4]| around.map(|c| c.map_or(NOWHERE, |c| c as Cell));
        let compass = compass.map(|compass| compass.iter().map(narrow).collect());
        let map = Self { starts, ends, compass, grid: None };
        Self { grid: Grid::of(&map), ..map }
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
        let (mut reached, mut distances) = (sources.to_vec(), vec![NOWHERE; self.len()]);
        sources.iter().for_each(|&source| distances[usize::from(source)] = 0);
        let mut done = 0;
        while let Some(&cell) = reached.get(done) {
            for &next in self.around(cell) {
                if distances[usize::from(next)] == NOWHERE && is_open(next) {
                    distances[usize::from(next)] = distances[usize::from(cell)] + 1;
                    reached.push(next);
                }
            }
            done += 1;
        }
        (reached, distances)
    }
}

/// Breadth-first searches that cost only as much as the cells that they visit.
#[derive(Debug)]
pub(super) struct Scout<'a> {
    map: &'a Map,
    parents: Vec<Cell>,
    visited: Vec<Cell>,
}

impl<'a> Scout<'a> {
    pub fn new(map: &'a Map) -> Self {
        Self { map, parents: vec![NOWHERE; map.len()], visited: Vec::new() }
    }

    /// The nearest cell that `is_sought`, by way of those that are open.
    pub fn find(
        &mut self,
        from: Cell,
        is_open: impl Fn(Cell) -> bool,
        is_sought: impl Fn(Cell) -> bool,
    ) -> Option<Cell> {
        self.visited.drain(..).for_each(|cell| self.parents[usize::from(cell)] = NOWHERE);
        self.parents[usize::from(from)] = from;
        self.visited.push(from);
        let mut done = 0;
        while let Some(&cell) = self.visited.get(done) {
            if is_sought(cell) {
                return Some(cell);
            }
            for &next in self.map.around(cell) {
                if self.parents[usize::from(next)] == NOWHERE && is_open(next) {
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
        self.find(from, is_open, |cell| cell == to).map(|end| self.path_to(end))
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
