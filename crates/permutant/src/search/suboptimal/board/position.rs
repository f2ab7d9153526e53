//! An arrangement of the tiles, and the walk of the blank that led to it.

use std::collections::{HashMap, VecDeque};

use super::graph::{BoardGraph, Cell};
use crate::puzzle::Label;
use crate::resources::{Budget, Deadline, Halt, Reservation};

/// For each step of a walk: the walk with room to grow, its moves, and a copy of those.
const BYTES_FOR_A_STEP: u64 = 12;

/// Each tile, and the blank, is named by its home: the cell where it is to end.
#[derive(Clone, Debug)]
pub(super) struct TilePosition {
    /// For each cell.
    tiles: Vec<Cell>,
    /// For each tile but the blank.
    places: Vec<Cell>,
    /// For each tile.
    pub labels: Vec<Label>,
    pub blank: Cell,
    /// Every cell that the blank has been in, less any steps that it took back.
    pub walk: Vec<Cell>,
}

impl TilePosition {
    /// `tiles` and `labels` are for each cell.
    pub fn new(tiles: Vec<Cell>, labels: &[Label], blank: Cell) -> Self {
        let mut places = tiles.clone();
        (0..).zip(&tiles).for_each(|(cell, &tile)| places[usize::from(tile)] = cell as Cell);
        let labels = places.iter().map(|&cell| labels[usize::from(cell)]).collect();
        Self { tiles, places, labels, blank, walk: vec![blank] }
    }

    #[inline]
    pub fn tile(&self, cell: Cell) -> Cell {
        self.tiles[usize::from(cell)]
    }

    #[inline]
    pub fn place(&self, tile: Cell) -> Cell {
        self.places[usize::from(tile)]
    }

    #[inline]
    pub fn label(&self, tile: Cell) -> Label {
        self.labels[usize::from(tile)]
    }

    /// Moves the blank to a neighbour, and leaves no record.
    #[inline]
    pub fn peek(&mut self, cell: Cell) {
        self.places[usize::from(self.tiles[usize::from(cell)])] = self.blank;
        self.tiles.swap(cell.into(), self.blank.into());
        self.blank = cell;
    }

    #[inline]
    pub fn step(&mut self, cell: Cell) {
        self.peek(cell);
        extend(&mut self.walk, cell);
    }

    /// Undoes the unrecorded steps of a move from `start`, which was about to go on to `next`.
    #[inline(always)]
    pub fn take_back(&mut self, graph: &BoardGraph, mut next: Cell, start: Cell) {
        while self.blank != start {
            let back = graph.beyond(next, self.blank).unwrap_or(start);
            next = self.blank;
            self.peek(back);
        }
    }

    pub fn follow(&mut self, path: &[Cell]) {
        path.iter().for_each(|&cell| self.step(cell));
    }

    /// The cell that the blank has come from.
    #[inline]
    pub fn previous(&self) -> Option<Cell> {
        self.walk.iter().rev().nth(1).copied()
    }

    /// Takes back the last move, and shows each cell that the blank comes to.
    pub fn retreat(&mut self, graph: &BoardGraph, mut visit: impl FnMut(Cell)) {
        while let Some(cell) = self.previous() {
            let onward = graph.beyond(self.blank, cell);
            self.step(cell);
            visit(cell);
            if onward != self.previous() {
                return;
            }
        }
    }

    /// Lets two tiles exchange their homes.
    pub fn rename(&mut self, one: Cell, other: Cell) {
        let (one, other) = (usize::from(one), usize::from(other));
        self.tiles.swap(self.places[one].into(), self.places[other].into());
        self.places.swap(one, other);
        self.labels.swap(one, other);
    }

    /// Takes `tiles` home in the fewest steps within `cells`, of which there must be few. `None` if
    /// that cannot be done.
    pub fn settle(&mut self, graph: &BoardGraph, cells: &[Cell], tiles: &[Cell]) -> Option<()> {
        // A state is the cell of the blank, and then those of the tiles.
        let mut start = vec![self.blank];
        start.extend(tiles.iter().map(|&tile| self.place(tile)));
        let mut paths = HashMap::from([(start.clone(), Vec::new())]);
        let mut open = VecDeque::from([start]);
        loop {
            let state = open.pop_front()?;
            let path = paths[&state].clone();
            if state[1..] == *tiles {
                self.follow(&path);
                return Some(());
            }
            for &next in graph.around(state[0]).iter().filter(|next| cells.contains(next)) {
                let mut slid: Vec<_> =
                    state.iter().map(|&cell| if cell == next { state[0] } else { cell }).collect();
                slid[0] = next;
                paths.entry(slid).or_insert_with_key(|slid| {
                    open.push_back(slid.clone());
                    [&path[..], &[next]].concat()
                });
            }
        }
    }
}

/// Adds a step to a walk, or takes the last one back.
#[inline]
pub(super) fn extend(walk: &mut Vec<Cell>, cell: Cell) {
    match walk[..] {
        [.., previous, _] if previous == cell => drop(walk.pop()),
        _ => walk.push(cell),
    }
}

/// The limits on making one walk.
#[derive(Debug)]
pub(super) struct Limits<'a> {
    pub deadline: Deadline<'a>,
    held: Reservation,
}

impl<'a> Limits<'a> {
    pub fn new(deadline: Deadline<'a>, budget: &Budget) -> Result<Self, Halt> {
        Ok(Self { deadline, held: budget.reserve(0)? })
    }

    /// Looks at the clock, and charges for a walk of `steps`.
    pub fn check(&mut self, steps: usize) -> Result<(), Halt> {
        let bytes = steps as u64 * BYTES_FOR_A_STEP;
        if bytes > self.held.bytes() {
            self.held.resize(bytes + bytes / 16)?;
        }
        self.deadline.check()
    }
}
