//! Unwinds the slow rotations of a large rectangle.
//!
//! When the guided passes have brought each tile near its home, whole regions may still be turned by
//! a few cells. No short walk gains anything there, but one lap of the blank takes a whole ring of tiles
//! a step back. The laps that are needed are the contours of the stream function of the tiles' ways home.

use super::graph::{BoardGraph, BoardGrid, GridSpot};
use super::position::TilePosition;
use crate::resources::{Deadline, Halt};

/// Fewer laps than this are left to the beam.
const LEAST_LAPS: i32 = 3;
/// The most rotations that are unwound at a time.
const MOST_ROTATIONS: usize = 24;
const DOWN: GridSpot = [1, 0];

/// For each square of four cells, named by its top left one, how often the tiles go clockwise round it.
struct StreamFunction {
    size: [i32; 2],
    laps: Vec<f32>,
}

impl StreamFunction {
    fn of(graph: &BoardGraph, grid: &BoardGrid, position: &TilePosition) -> Self {
        let columns = grid.size[1] as usize;
        let mut laps = vec![0.0; graph.len()];
        // Each tile goes along its row first. Sums along the row give the flow, and then down, the laps.
        for cell in graph.cells() {
            let ([row, from], [_, to]) = (grid.spot(cell), grid.spot(position.tile(cell)));
            laps[row as usize * columns + from as usize] += 1.0;
            laps[row as usize * columns + to as usize] -= 1.0;
        }
        for stride in [1, columns] {
            (stride..laps.len()).for_each(|index| laps[index] += laps[index - stride]);
        }
        // A blur straightens the contours.
        for stride in [1, columns, 1, columns] {
            let at = |index: usize| laps.get(index).copied().unwrap_or(0.0);
            let mean = |i: usize| (at(i.wrapping_sub(stride)) + at(i) + at(i + stride)) / 3.0;
            laps = (0..graph.len()).map(mean).collect();
        }
        Self { size: grid.size, laps }
    }

    fn at(&self, square: GridSpot) -> f32 {
        let is_inside = (0..2).all(|axis| (0..self.size[axis] - 1).contains(&square[axis]));
        if is_inside { self.laps[(square[0] * self.size[1] + square[1]) as usize] } else { 0.0 }
    }
}

pub(super) fn unwind(
    graph: &BoardGraph,
    grid: &BoardGrid,
    position: &mut TilePosition,
    deadline: Deadline<'_>,
) -> Result<(), Halt> {
    for _ in 0..MOST_ROTATIONS {
        deadline.check()?;
        let stream = StreamFunction::of(graph, grid, position);
        let strength = |square: &GridSpot| stream.at(*square).abs();
        let squares = graph.cells().map(|cell| grid.spot(cell));
        let Some(mut start) = squares.max_by(|a, b| strength(a).total_cmp(&strength(b))) else {
            break;
        };
        let peak = stream.at(start);
        if peak.abs() < 2.0 * LEAST_LAPS as f32 {
            break;
        }
        for level in (LEAST_LAPS..peak.abs() as i32).rev() {
            let is_inside = |square| stream.at(square) * peak.signum() > level as f32;
            while is_inside([start[0], start[1] - 1]) {
                start[1] -= 1;
            }
            let mut lap = contour(start, is_inside);
            if peak < 0.0 {
                lap.reverse();
            }
            let mut here = grid.spot(position.blank);
            for axis in 0..2 {
                while here[axis] != start[axis] {
                    here[axis] += (start[axis] - here[axis]).signum();
                    position.step(grid.cell(here));
                }
            }
            lap[1..].iter().for_each(|&spot| position.step(grid.cell(spot)));
        }
    }
    Ok(())
}

/// The closed walk down from `start` that keeps the squares inside on its left.
fn contour(start: GridSpot, is_inside: impl Fn(GridSpot) -> bool) -> Vec<GridSpot> {
    let (mut lap, mut here, mut heading) = (vec![start], start, DOWN);
    while lap.len() == 1 || (here, heading) != (start, DOWN) {
        here = [0, 1].map(|axis| here[axis] + heading[axis]);
        lap.push(here);
        let left = [-heading[1], heading[0]];
        let ahead =
            |side: i32| [0, 1].map(|axis| here[axis] + (heading[axis] + side * left[axis] - 1) / 2);
        if !is_inside(ahead(1)) {
            heading = left;
        } else if is_inside(ahead(-1)) {
            heading = left.map(|step| -step);
        }
    }
    lap
}
