//! Solves a rectangle one tile at a time, by rows and columns.

use super::graph::{BoardGraph, BoardGrid, Cell, GridSpot, PathFinder, apart};
use super::position::{Limits, TilePosition};
use super::task::Task;
use crate::resources::Halt;

/// How far to look for a tile that would do as well as the one that a cell was given.
const SUBSTITUTE_RANGE: u32 = 12;

#[derive(Debug)]
pub(super) struct Reduction<'a> {
    graph: &'a BoardGraph,
    grid: &'a BoardGrid,
    task: &'a Task,
    /// The cells, in the order in which they are filled.
    pub order: Vec<Cell>,
    ranks: Vec<u16>,
    /// For each rank, whether it is the last of its line.
    ends_line: Vec<bool>,
    /// The last two tiles that are alike. They exchange homes whenever two others do, which keeps
    /// the parity.
    spare: Option<[Cell; 2]>,
    finder: PathFinder<'a>,
    /// The cells of lower rank are not to be disturbed.
    locked: u16,
}

impl<'a> Reduction<'a> {
    /// The first line starts at the corner nearest to `first` that may have it.
    pub fn new(graph: &'a BoardGraph, grid: &'a BoardGrid, task: &'a Task, first: Cell) -> Self {
        let lines = grid.peel(first, task.end);
        let ends = |line: &Vec<Cell>| (0..line.len()).rev().map(|left| left == 0);
        let (ends_line, order) = (lines.iter().flat_map(ends).collect(), lines.concat());
        let mut ranks = vec![0; order.len()];
        order.iter().zip(graph.cells()).for_each(|(&cell, rank)| ranks[usize::from(cell)] = rank);
        let mut latest = std::collections::HashMap::new();
        let spare = order.iter().rev().skip(1).find_map(|&tile| {
            let kind = (!task.is_free(tile)).then(|| task.start.label(tile));
            Some([tile, latest.insert(kind, tile)?])
        });
        Self {
            graph,
            grid,
            task,
            order,
            ranks,
            ends_line,
            spare,
            finder: PathFinder::new(graph),
            locked: 0,
        }
    }

    /// Fills every cell up to `last`. Those before `first` must be filled already.
    pub fn fill(
        &mut self,
        position: &mut TilePosition,
        [first, last]: [Cell; 2],
        limits: &mut Limits<'_>,
    ) -> Result<(), Halt> {
        let square = self.order.len() as u16 - 4;
        for rank in self.rank(first).min(square)..=self.rank(last).min(square) {
            let cell = self.order[usize::from(rank)];
            if position.tile(cell) == cell && rank < square {
                continue;
            }
            limits.check(position.walk.len())?;
            self.locked = rank;
            if rank == square {
                let cells = &self.order[usize::from(square)..];
                position.settle(self.graph, cells, &cells[..3]);
            } else {
                self.substitute(position, cell);
                match self.ends_line[usize::from(rank)] {
                    true => self.end_line(position, self.order[usize::from(rank) - 1], cell),
                    false => self.carry(position, cell, cell),
                }
            }
        }
        Ok(())
    }

    pub fn finish(
        &mut self,
        position: &mut TilePosition,
        limits: &mut Limits<'_>,
    ) -> Result<(), Halt> {
        self.fill(position, [self.order[0], self.task.end], limits)
    }

    #[inline]
    fn rank(&self, cell: Cell) -> u16 {
        self.ranks[usize::from(cell)]
    }

    /// Gives the home `cell` to a nearer tile, if one would do as well.
    fn substitute(&mut self, position: &mut TilePosition, cell: Cell) {
        let Some([one, other]) = self.spare.filter(|spare| self.rank(spare[0]) > self.locked)
        else {
            return;
        };
        let range = self.grid.distance(cell, position.place(cell)).min(SUBSTITUTE_RANGE);
        let is_open = |next: Cell| {
            self.ranks[usize::from(next)] >= self.locked && self.grid.distance(cell, next) < range
        };
        let would_do = |next| {
            let tile = position.tile(next);
            position.label(tile) == position.label(cell)
                || (self.task.is_free(cell) && self.task.is_free(tile) && tile != self.task.end)
        };
        if let Some(found) = self.finder.search(&[cell], is_open, would_do) {
            position.rename(cell, position.tile(found));
            position.rename(one, other);
        }
    }

    /// The last cell of a line is a dead end, so its tile goes in with the one `before` it.
    fn end_line(&mut self, position: &mut TilePosition, before: Cell, cell: Cell) {
        let inner = self.graph.around(cell).iter().find(|&&next| self.rank(next) > self.locked);
        let Some(&inner) = inner.filter(|_| position.tile(cell) != cell) else { return };
        self.carry(position, cell, inner);
        let (edge, inside) = (self.grid.spot(cell), self.grid.spot(inner));
        let inwards = |cell: Cell, depth: i32| {
            let spot = self.grid.spot(cell);
            self.grid.cell([0, 1].map(|axis| spot[axis] + depth * (inside[axis] - edge[axis])))
        };
        let window = [0, 1, 2].map(|depth| [inwards(before, depth), inwards(cell, depth)]);
        if !window.as_flattened().contains(&position.blank) {
            self.bring_blank(position, window[1][0], inner);
        }
        position.settle(self.graph, window.as_flattened(), &[before, cell]);
    }

    /// A step costs three moves after a turn, and five straight on, so the tile goes in a zigzag.
    fn carry(&mut self, position: &mut TilePosition, tile: Cell, to: Cell) {
        let goal = self.grid.spot(to);
        while position.place(tile) != to {
            let from = position.place(tile);
            let (here, blank) = (self.grid.spot(from), self.grid.spot(position.blank));
            let mut best = (u32::MAX, from);
            for axis in (0..2).filter(|&axis| here[axis] != goal[axis]) {
                let next = towards(here, goal, axis);
                let is_behind =
                    blank[1 - axis] == here[1 - axis] && apart(blank, next) > apart(blank, here);
                let cell = self.grid.cell(next);
                // Only the tile's own home may be a dead end.
                let is_trap = self.rank(cell) == self.locked && cell != to;
                if self.rank(cell) >= self.locked && !is_trap {
                    best = best.min((apart(blank, next) + 2 * u32::from(is_behind), cell));
                }
            }
            if best.1 == from || self.bring_blank(position, best.1, from).is_none() {
                return;
            }
            position.step(from);
        }
    }

    /// Goes straight where it can, and searches for a way where it cannot.
    fn bring_blank(&mut self, position: &mut TilePosition, to: Cell, tile: Cell) -> Option<()> {
        let (ranks, locked, grid) = (&self.ranks, self.locked, self.grid);
        let is_open = |cell: Cell| cell != tile && ranks[usize::from(cell)] >= locked;
        let (mut here, goal) = (grid.spot(position.blank), grid.spot(to));
        while here != goal {
            let axes = (0..2).filter(|&axis| here[axis] != goal[axis]);
            let mut nearer = axes.map(|axis| towards(here, goal, axis));
            if let Some(next) = nearer.find(|&next| is_open(grid.cell(next))) {
                position.step(grid.cell(next));
                here = next;
                continue;
            }
            let across = usize::from(here[0] != goal[0]);
            let detour = |side: i32| {
                let (mut first, mut last) = (here, goal);
                (first[across], last[across]) = (here[across] + side, goal[across] + side);
                let spots = [first, towards(first, last, 1 - across), last, goal];
                let fits =
                    (0..grid.size[across]).contains(&first[across]) && apart(first, last) == 2;
                fits.then(|| spots.map(|spot| grid.cell(spot)))
                    .filter(|c| c.iter().all(|&c| is_open(c)))
            };
            match (here[across] == goal[across]).then(|| detour(1).or_else(|| detour(-1))).flatten()
            {
                Some(path) => position.follow(&path),
                None => position.follow(&self.finder.path(position.blank, to, is_open)?),
            }
            break;
        }
        Some(())
    }
}

#[inline]
fn towards(mut from: GridSpot, to: GridSpot, axis: usize) -> GridSpot {
    from[axis] += (to[axis] - from[axis]).signum();
    from
}
