//! A lower bound from how far the tiles must go.

use super::graph::{BoardGraph, Cell};
use crate::puzzle::{Label, Pattern};
use crate::resources::{Deadline, Halt};

/// For up to this many tiles that are alike, each is measured against each cell.
const FEW_ALIKE: usize = 64;

pub(super) struct DistanceBound<'a> {
    pub graph: &'a BoardGraph,
    /// Never more than the true distance.
    pub distance: &'a dyn Fn(Cell, Cell) -> u32,
    /// For each cell.
    pub labels: &'a [Label],
    pub blank: Label,
    pub wildcards: usize,
    /// The most tiles that one move can slide.
    pub longest_line: u64,
}

impl DistanceBound<'_> {
    /// Each step moves one tile by one cell, and no two cells are served by the same tile.
    pub fn of(&self, pattern: &Pattern, deadline: Deadline<'_>) -> Result<u64, Halt> {
        // For each label, the cells that have it, and those that want it.
        let count = self.labels.iter().max().map_or(0, |&last| usize::from(last) + 1);
        let mut kinds = vec![[Vec::new(), Vec::new()]; count];
        for (cell, (&label, want)) in self.graph.cells().zip(self.labels.iter().zip(pattern)) {
            kinds[usize::from(label)][0].push(cell);
            want.label().inspect(|&label| kinds[usize::from(label)][1].push(cell));
        }
        kinds.remove(self.blank.into());
        let (mut gaps, mut extra, mut by_axis) = (Vec::new(), 0, [0, 0]);
        for [tiles, cells] in &kinds {
            if tiles.len() > 1 {
                deadline.check()?;
            }
            let nearest = self.nearest(tiles, cells);
            if let Some(along) = self.in_order(tiles, cells) {
                extra += (along[0] + along[1]).saturating_sub(nearest.iter().sum());
                by_axis = [0, 1].map(|axis| by_axis[axis] + along[axis]);
            }
            gaps.extend(nearest);
        }
        gaps.sort_unstable();
        gaps.truncate(gaps.len().saturating_sub(self.wildcards));
        let steps = gaps.iter().sum::<u64>() + extra;
        let mut moves = steps.div_ceil(self.longest_line).max(gaps.last().map_or(0, |&gap| gap));
        if let Some(grid) = &self.graph.grid {
            let lines = |axis: usize| by_axis[axis].div_ceil(grid.size[axis] as u64 - 1);
            moves = moves.max(lines(0) + lines(1));
        }
        Ok(moves)
    }

    /// For each cell, at least how far the nearest of the tiles is.
    fn nearest(&self, tiles: &[Cell], cells: &[Cell]) -> Vec<u64> {
        if tiles.len() > FEW_ALIKE {
            let distances = self.graph.spread(tiles).1;
            return cells.iter().map(|&cell| distances[usize::from(cell)].into()).collect();
        }
        let nearest = |&cell: &Cell| tiles.iter().map(|&tile| (self.distance)(tile, cell)).min();
        cells.iter().filter_map(nearest).map(u64::from).collect()
    }

    /// If every one of the tiles must go to one of the cells, the steps that takes along each axis of
    /// a rectangle. On a line, it is cheapest to match them in order.
    fn in_order(&self, tiles: &[Cell], cells: &[Cell]) -> Option<[u64; 2]> {
        let grid = self
            .graph
            .grid
            .as_ref()
            .filter(|_| tiles.len() == cells.len() && self.wildcards == 0)?;
        Some([0, 1].map(|axis| {
            let [from, to] = [tiles, cells].map(|cells| {
                let mut along = Vec::from_iter(cells.iter().map(|&c| grid.spot(c)[axis] as u64));
                along.sort_unstable();
                along
            });
            from.iter().zip(to).map(|(from, to)| from.abs_diff(to)).sum()
        }))
    }
}
