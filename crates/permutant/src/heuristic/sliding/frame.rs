//! Numbers the cells by the board's structure alone. Boards that differ only in how they are
//! written, turned or mirrored then share their tables, and a board's own symmetries show up as
//! further numberings that give the same shape.

use crate::perm::{ColdSort, members};

/// A set of cells is one word.
pub(crate) const MOST_CELLS: usize = 32;
/// Numberings followed at once. Dropping some can only hide a symmetry.
const BEAM: usize = 128;

/// For each cell of a board, its cell in the shape.
pub(crate) type CellMap = [u8; MOST_CELLS];

/// A connected board, and what additive tables must know of its goal.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct BoardShape {
    /// For each cell, the set of cells that it touches.
    pub touching: Vec<u32>,
    /// The cell in which the goal has the blank.
    pub home: usize,
    /// The sets of two or more cells in which the goal has tiles that are all alike, in order.
    pub alike: Vec<u32>,
}

/// A board's [`BoardShape`], and the ways of laying the board on it.
#[derive(Clone, Debug)]
pub(crate) struct Frame {
    pub shape: BoardShape,
    pub views: Vec<CellMap>,
}

impl Frame {
    pub fn new(neighbours: &[Vec<usize>], home: usize) -> Self {
        let orders = canonical_orders(neighbours, home);
        let tour = tour(neighbours, &orders[0]);
        let view = |order: &Vec<usize>| {
            let mut view = [0; MOST_CELLS];
            for (number, &place) in tour.iter().enumerate() {
                view[order[place]] = number as u8;
            }
            view
        };
        let views: Vec<_> = orders.iter().map(view).collect();
        let mut touching = vec![0; neighbours.len()];
        for (cell, others) in neighbours.iter().enumerate() {
            touching[usize::from(views[0][cell])] = others.iter().map(|&o| 1 << views[0][o]).sum();
        }
        Self {
            shape: BoardShape { touching, home: views[0][home].into(), alike: Vec::new() },
            views,
        }
    }

    /// The frame for a goal that has identical tiles in each of these sets of the board's cells.
    pub fn with_alike(&self, sets: &[u32]) -> Self {
        let seen_in = |view: &CellMap| {
            let mut seen: Vec<u32> = sets.iter().map(|&set| image(set, view)).collect();
            seen.cold_sort();
            seen
        };
        let alike = self.views.iter().map(seen_in).min().unwrap_or_default();
        let views = self.views.iter().filter(|view| seen_in(view) == alike).copied().collect();
        Self { shape: BoardShape { alike, ..self.shape.clone() }, views }
    }
}

impl BoardShape {
    pub fn cells(&self) -> usize {
        self.touching.len()
    }

    pub(super) fn all(&self) -> u32 {
        u32::MAX >> (MOST_CELLS - self.cells())
    }

    /// The cells that touch a member of `set`.
    fn around(&self, set: u32) -> u32 {
        members(set).fold(0, |around, cell| around | self.touching[cell])
    }

    /// The cells whose goal is a tile like that of `cell`.
    pub(super) fn kind(&self, cell: usize) -> u32 {
        self.alike.iter().copied().find(|set| (set >> cell) & 1 == 1).unwrap_or(1 << cell)
    }

    /// The steps between each two cells.
    pub(super) fn distances(&self) -> Vec<Vec<i32>> {
        let mut distances = vec![vec![0; self.cells()]; self.cells()];
        for (cell, row) in distances.iter_mut().enumerate() {
            for (steps, ring) in self.rings(1 << cell, self.all()).enumerate() {
                members(ring).for_each(|other| row[other] = steps as i32);
            }
        }
        distances
    }

    /// The cells at each distance from the set `from`, by ways that stay `within` a set.
    #[inline]
    pub(super) fn rings(&self, from: u32, mut within: u32) -> impl Iterator<Item = u32> {
        let mut ring = from;
        std::iter::from_fn(move || {
            within &= !ring;
            let next = self.around(ring) & within;
            Some(std::mem::replace(&mut ring, next)).filter(|&ring| ring != 0)
        })
    }
}

pub(super) fn image(set: u32, view: &CellMap) -> u32 {
    members(set).map(|cell| 1 << view[cell]).sum()
}

/// The orders of the cells, from `home`, in which each next cell touches the earliest ones. They
/// all give the same graph.
fn canonical_orders(neighbours: &[Vec<usize>], home: usize) -> Vec<Vec<usize>> {
    let mut orders = vec![vec![home]];
    for _ in 1..neighbours.len() {
        let (mut best, mut longer) = (0, Vec::new());
        for order in &orders {
            let mut links = [0u32; MOST_CELLS];
            for (place, &cell) in order.iter().enumerate() {
                neighbours[cell].iter().for_each(|&other| links[other] |= 1 << (31 - place));
            }
            order.iter().for_each(|&cell| links[cell] = 0);
            for (cell, &link) in links.iter().enumerate().filter(|(_, link)| **link != 0) {
                if link > best {
                    best = link;
                    longer.clear();
                }
                if link == best && longer.len() < BEAM {
                    longer.push([&order[..], &[cell]].concat());
                }
            }
        }
        orders = longer;
    }
    orders
}

/// The places of `order`, rearranged so that most neighbours in the list touch. A slide between
/// such cells keeps the order of the tiles, and is the cheapest kind to fill a table with.
fn tour(neighbours: &[Vec<usize>], order: &[usize]) -> Vec<usize> {
    let mut left: Vec<usize> = (0..order.len()).collect();
    let mut visited = [false; MOST_CELLS];
    let mut tour: Vec<usize> = Vec::new();
    let key = |place: usize, tour: &[usize], visited: &[bool]| {
        let others = &neighbours[order[place]];
        let follows = tour.last().is_some_and(|&last| others.contains(&order[last]));
        (!follows, others.iter().filter(|&&other| !visited[other]).count())
    };
    while let Some(index) = (0..left.len()).min_by_key(|&i| key(left[i], &tour, &visited)) {
        let place = left.remove(index);
        visited[order[place]] = true;
        tour.push(place);
    }
    tour
}
