//! Distances between cells, and what the beam makes of them.

use super::map::{Cell, Map};
use crate::resources::{Budget, Deadline, Halt, Reservation};

/// On a board that is no rectangle, the table has an entry for each pair of cells.
const MOST_CELLS: usize = 5000;

/// The entry for two cells is at the sum of an offset for each. On a rectangle, all pairs that lie
/// alike share one.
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
    pub fn new(map: &Map, budget: &Budget, deadline: Deadline<'_>) -> Result<Option<Self>, Halt> {
        let cells = map.len();
        if let Some(grid) = &map.grid {
            let [rows, columns] = grid.size;
            let _memory = budget.reserve(32 * cells as u64)?;
            let offset = |[row, column]: [i32; 2]| row * 2 * columns + column;
            let centre = offset(grid.size);
            let both = |cell| [offset(grid.spot(cell)), centre - offset(grid.spot(cell))];
            let offsets = map.cells().map(|cell| both(cell).map(|offset| offset as u32)).collect();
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
        for cell in map.cells() {
            deadline.check()?;
            distances.extend(map.spread(&[cell]).1);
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
