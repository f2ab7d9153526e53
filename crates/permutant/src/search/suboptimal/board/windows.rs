//! Shortens a walk by exact search between states that lie a few steps apart on it.

use super::graph::{BoardGraph, Cell, CellDistances, NOWHERE};
use super::position::extend;
use crate::resources::Deadline;

/// The nodes that the search of a window may take, for each of its steps.
const NODES_FOR_A_STEP: usize = 200;
/// About what the search of one window takes.
const WINDOW_STEPS: u64 = 10_000;

#[derive(Debug)]
pub(super) struct Windows<'a> {
    graph: &'a BoardGraph,
    distances: &'a CellDistances,
    /// For each cell, where its tile is at the end of the window.
    targets: Vec<Cell>,
    /// The shortcut, last step first.
    path: Vec<Cell>,
    nodes_left: usize,
}

impl<'a> Windows<'a> {
    pub fn new(graph: &'a BoardGraph, distances: &'a CellDistances) -> Self {
        Self { graph, distances, targets: graph.cells().collect(), path: Vec::new(), nodes_left: 0 }
    }

    /// A walk that does the same and is no longer. Once `deadline` objects, the rest is left as it is.
    pub fn shorten(&mut self, walk: &[Cell], span: usize, deadline: Deadline<'_>) -> Vec<Cell> {
        let (mut shorter, mut rest) = (walk[..1].to_vec(), &walk[1..]);
        while !rest.is_empty() && deadline.check().is_ok() {
            let (taken, later) = rest.split_at(rest.len().min(span.div_ceil(3)));
            taken.iter().for_each(|&cell| extend(&mut shorter, cell));
            rest = later;
            let start = shorter.len().saturating_sub(span + 1);
            deadline.count(0, WINDOW_STEPS);
            if self.find_shortcut(&shorter[start..]) {
                shorter.truncate(start + 1);
                self.path.iter().rev().for_each(|&cell| extend(&mut shorter, cell));
            }
        }
        rest.iter().for_each(|&cell| extend(&mut shorter, cell));
        shorter
    }

    fn find_shortcut(&mut self, window: &[Cell]) -> bool {
        let mut distance = 0;
        for step in window.windows(2).rev() {
            distance += self.slide(step[1], step[0]);
        }
        self.path.clear();
        self.nodes_left = NODES_FOR_A_STEP * window.len();
        let found = self.descend([NOWHERE, window[0]], distance, window.len() as i32 - 2);
        window.iter().for_each(|&cell| self.targets[usize::from(cell)] = cell);
        found
    }

    /// Moves the blank, and gives the change in the tiles' distance from their targets.
    #[inline]
    fn slide(&mut self, from: Cell, to: Cell) -> i32 {
        let target = self.targets[usize::from(to)];
        self.targets.swap(from.into(), to.into());
        self.distances.distance(target, from) as i32 - self.distances.distance(target, to) as i32
    }

    fn descend(&mut self, [back, blank]: [Cell; 2], distance: i32, steps: i32) -> bool {
        if distance > steps || self.nodes_left == 0 {
            return false;
        }
        self.nodes_left -= 1;
        distance == 0
            || self.graph.around(blank).iter().filter(|&&next| next != back).any(|&next| {
                let distance = distance + self.slide(blank, next);
                let found = self.descend([blank, next], distance, steps - 1);
                self.targets.swap(blank.into(), next.into());
                self.path.extend(found.then_some(next));
                found
            })
    }
}
