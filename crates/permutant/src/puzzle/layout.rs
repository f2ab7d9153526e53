//! Where cells are drawn, and which lie next to which.

/// A way across a layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Direction {
    Down,
    Left,
    Right,
    Up,
}

impl Direction {
    /// In move order.
    pub const ALL: [Self; 4] = [Self::Down, Self::Left, Self::Right, Self::Up];

    pub fn opposite(self) -> Self {
        Self::ALL[3 - self as usize]
    }

    pub fn letter(self) -> char {
        ['D', 'L', 'R', 'U'][self as usize]
    }
}

/// Rows of cells, counted from 0; `None` is a gap. Rows may differ in length.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Layout {
    pub rows: Vec<Vec<Option<usize>>>,
}

impl Layout {
    /// A full rectangle with its cells in reading order.
    pub fn grid(rows: usize, columns: usize) -> Self {
        Self::of_rows(std::iter::repeat_n(columns, rows))
    }

    /// Rows of these lengths, with their cells in reading order.
    pub fn of_rows(lengths: impl IntoIterator<Item = usize>) -> Self {
        let mut cells = 0..;
        Self {
            rows: lengths
                .into_iter()
                .map(|length| cells.by_ref().take(length).map(Some).collect())
                .collect(),
        }
    }

    pub fn width(&self) -> usize {
        self.rows.iter().map(Vec::len).max().unwrap_or(0)
    }

    /// `(rows, columns)`, if the layout is a rectangle with no gaps.
    pub fn rectangle(&self) -> Option<(usize, usize)> {
        let width = self.width();
        let full = |row: &Vec<Option<usize>>| row.len() == width && !row.contains(&None);
        self.rows.iter().all(full).then_some((self.rows.len(), width))
    }

    /// `(row, column, cell)` for every cell, in reading order.
    pub fn places(&self) -> impl Iterator<Item = (usize, usize, usize)> + '_ {
        self.rows.iter().enumerate().flat_map(|(r, row)| {
            row.iter().enumerate().filter_map(move |(c, cell)| cell.map(|cell| (r, c, cell)))
        })
    }

    /// For each cell, the cell beside it in each of [`Direction::ALL`].
    pub fn neighbours(&self) -> Vec<[Option<usize>; 4]> {
        let at = |r: usize, c: usize| *self.rows.get(r)?.get(c)?;
        let mut neighbours = vec![[None; 4]; self.places().count()];
        for (r, c, cell) in self.places() {
            let (left, up) = (c.wrapping_sub(1), r.wrapping_sub(1));
            neighbours[cell] = [at(r + 1, c), at(r, left), at(r, c + 1), at(up, c)];
        }
        neighbours
    }
}
