//! Where the blank is led while the tiles are far from home.

use super::graph::{BoardGraph, BoardGrid, Cell, CellDistances, PathFinder};
use super::position::TilePosition;
use super::task::Task;

/// How far apart the rows of a route are.
const BREADTH: i32 = 3;

/// Where the blank is led in each of about `layers`, and how far from home the tiles there are. It
/// lingers where neighbouring tiles have homes far apart, as there is most to gain there. Led evenly,
/// it would leave the middle of the board for last.
pub(super) fn guides(
    graph: &BoardGraph,
    distances: &CellDistances,
    task: &Task,
    position: &TilePosition,
    layers: f32,
) -> Vec<(Cell, f32)> {
    let route = route(graph, position.blank);
    let along = |measure: &dyn Fn(Cell, Cell) -> u32| {
        let near = |&cell: &Cell| {
            let around = graph.around(cell);
            around.iter().map(|&next| measure(cell, next)).sum::<u32>() as f32
                / around.len().max(1) as f32
        };
        let values: Vec<f32> = route.iter().map(near).collect();
        let smoothed = |index: usize| {
            let part = &values[index.saturating_sub(2)..values.len().min(index + 3)];
            part.iter().sum::<f32>() / part.len() as f32
        };
        (0..route.len()).map(smoothed).collect::<Vec<_>>()
    };
    let away = |cell: Cell| match position.tile(cell) {
        tile if task.is_bound(tile) => distances.distance(tile, cell),
        _ => 0,
    };
    let disorder = along(&|cell, next| {
        let apart = distances.distance(position.tile(cell), position.tile(next));
        (apart - 1).min(away(cell) + away(next))
    });
    let remoteness = along(&|_, next| away(next));
    let scale = layers / disorder.iter().sum::<f32>().max(1.0);
    let (least, mut due, mut guides) = ((layers / route.len() as f32).min(1.0), 0.0, Vec::new());
    for ((&cell, disorder), distance) in route.iter().zip(disorder).zip(remoteness) {
        due += least.max(disorder * scale);
        guides.resize(due as usize, (cell, distance));
    }
    guides
}

/// A route that passes near every cell, and starts near `blank`.
fn route(graph: &BoardGraph, blank: Cell) -> Vec<Cell> {
    let Some(grid) = &graph.grid else { return greedy_route(graph, blank) };
    // Short bands keep the ends of a long board from waiting.
    let axis = usize::from(grid.size[1] > grid.size[0]);
    let (depth, length) = (grid.size[axis], grid.size[1 - axis]);
    let (bands, from) = ((depth + BREADTH - 1) / BREADTH, grid.spot(blank));
    let cell = |band: i32, index: i32| {
        let is_forward = (band % 2 == 0) == (2 * from[1 - axis] < length);
        let mut spot = [if is_forward { index } else { length - 1 - index }; 2];
        let across = (2 * band + 1) * depth / (2 * bands);
        spot[axis] = if 2 * from[axis] < depth { across } else { depth - 1 - across };
        grid.cell(spot)
    };
    (0..bands).flat_map(|band| (0..length).map(move |index| cell(band, index))).collect()
}

/// Goes on to the nearest cell that it has not yet passed.
fn greedy_route(graph: &BoardGraph, from: Cell) -> Vec<Cell> {
    let (mut route, mut finder) = (Vec::new(), PathFinder::new(graph));
    let (mut is_passed, mut here) = (vec![false; graph.len()], from);
    while let Some(next) = finder.search(&[here], |_| true, |cell| !is_passed[usize::from(cell)]) {
        route.push(next);
        graph
            .around(next)
            .iter()
            .chain([&next])
            .for_each(|&cell| is_passed[usize::from(cell)] = true);
        here = next;
    }
    route
}

/// For each cell, what the blank gains on average just by going there.
///
/// Tiles near an edge mostly want to go inwards, so every step outwards looks good, though it must be
/// paid back. With that charged for, the beam compares only what lasts.
pub(super) fn slope(
    graph: &BoardGraph,
    grid: &BoardGrid,
    distances: &CellDistances,
    task: &Task,
    position: &TilePosition,
) -> Vec<f32> {
    let heights = [0, 1].map(|axis| {
        let mut heights = vec![0.0; grid.size[axis] as usize];
        for cell in graph.cells() {
            let mut spot = grid.spot(cell);
            spot[axis] += 1;
            let Some(height) = heights.get_mut(spot[axis] as usize) else { continue };
            let next = grid.cell(spot);
            let tiles = [cell, next].map(|cell| position.tile(cell));
            let gain = |tile| distances.price(tile, next) - distances.price(tile, cell);
            *height += tiles.into_iter().filter(|&tile| task.is_bound(tile)).map(gain).sum::<f32>();
        }
        let mut sum = 0.0;
        for height in &mut heights {
            sum += *height / (2 * grid.size[1 - axis]) as f32;
            *height = sum;
        }
        heights
    });
    let height = |[row, column]: [i32; 2]| heights[0][row as usize] + heights[1][column as usize];
    graph.cells().map(|cell| height(grid.spot(cell))).collect()
}
