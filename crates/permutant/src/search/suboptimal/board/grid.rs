//! Rectangles, recognised from the graph alone.

use super::map::{Cell, Map, NOWHERE};

/// A row and a column.
pub(super) type Spot = [i32; 2];

/// A rectangle of at least two rows and two columns.
#[derive(Debug)]
pub(super) struct Grid {
    /// The rows and the columns.
    pub size: [i32; 2],
    spots: Vec<[i16; 2]>,
    /// In reading order.
    cells: Vec<Cell>,
}

impl Grid {
    /// The distances from the two ends of one side give each cell its row and column.
    pub fn of(map: &Map) -> Option<Self> {
        let is_corner = |cell: &Cell| map.around(*cell).len() == 2;
        let (reached, first) = map.spread(&[map.cells().find(is_corner)?]);
        let other = reached[1..].iter().copied().find(is_corner)?;
        let second = map.spread(&[other]).1;
        let columns = i32::from(first[usize::from(other)]) + 1;
        let rows = map.len() as i32 / columns;
        let ends: usize = map.cells().map(|cell| map.around(cell).len()).sum();
        if rows < 2 || ends as i32 != 4 * rows * columns - 2 * (rows + columns) {
            return None;
        }
        let cells = vec![NOWHERE; (rows * columns) as usize];
        let mut grid = Self { size: [rows, columns], spots: Vec::new(), cells };
        for (cell, (&first, &second)) in map.cells().zip(first.iter().zip(&second)) {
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
        let fits = |cell| map.around(cell).iter().all(|&next| grid.distance(cell, next) == 1);
        map.cells().all(fits).then_some(grid)
    }

    #[inline]
    pub fn spot(&self, cell: Cell) -> Spot {
        self.spots[usize::from(cell)].map(i32::from)
    }

    #[inline]
    pub fn cell(&self, [row, column]: Spot) -> Cell {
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
            let is_far = |&(axis, at): &(usize, Spot)| {
                2 * (at[axis] - home[axis]).abs() >= high[axis] - low[axis]
            };
            let Some((axis, start)) = starts.filter(is_far).min_by_key(|&(_, at)| apart(from, at))
            else {
                let mut square = corners.map(|corner| self.cell(corner));
                square.sort_by_key(|&cell| std::cmp::Reverse(self.distance(cell, last)));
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
pub(super) fn apart(from: Spot, to: Spot) -> u32 {
    from[0].abs_diff(to[0]) + from[1].abs_diff(to[1])
}
