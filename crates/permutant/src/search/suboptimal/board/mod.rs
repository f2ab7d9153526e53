//! Short solutions of a board with one blank.
//!
//! A solution is a walk of the blank. The first is constructed, and beams of growing width then find
//! shorter ones. Whatever a beam leaves undone is constructed too.

mod beam;
mod cell_distances;
mod construction;
mod descent;
mod floor;
mod grid;
mod homes;
mod loops;
mod map;
mod pace;
mod pivot;
mod position;
mod reduction;
mod rotation_repair;
mod score;
mod series;
mod style;
mod sweep;
mod task;
#[cfg(test)]
mod tests;
mod tile_beam;
mod windows;

use std::sync::Arc;

use super::Best;
use crate::analysis::SlidingBoard;
use crate::options::Context;
use crate::puzzle::{Action, Direction, Label, Move, Pattern};
use crate::resources::Halt;
use crate::search::Query;
use cell_distances::CellDistances;
use floor::Floor;
use homes::Homes;
use map::{Cell, Map};
use position::Limits;
use series::BeamSeries;
use task::Task;

/// With how many others each of many identical tiles tries to exchange homes: at first, and when
/// there is time.
const TRIES: [usize; 2] = [20, 200];

#[derive(Debug)]
pub(super) struct BoardSolver {
    board: SlidingBoard,
    map: Map,
    /// The move for each edge of the map.
    steps: Vec<Move>,
    /// For each direction, the moves that slide two tiles, three, and so on.
    lines: [Vec<Move>; 4],
    context: Arc<Context>,
}

impl BoardSolver {
    pub fn new(board: SlidingBoard, context: &Arc<Context>) -> Option<Self> {
        if !board.has_one_blank() {
            return None;
        }
        let (moves, mut lines) = (board.puzzle.moves(), [const { Vec::new() }; 4]);
        for way in Direction::ALL {
            let line = |tiles| moves.doing(&Action::Line(way, tiles));
            lines[way as usize] = (2..).map_while(line).collect();
        }
        // Where `--moves` leaves out any line, none is used.
        let is_searched = |line: &Move| moves.rules[line.index()].searched;
        let slides_lines = board.slides_lines() && lines.iter().flatten().all(is_searched);
        let compass = board.puzzle.board()?.compass.as_deref().filter(|_| slides_lines);
        let map = Map::new(&board.neighbours, compass);
        Some(Self { steps: board.moves.concat(), board, map, lines, context: context.clone() })
    }

    pub fn begin(&self, query: Query<'_>, best: &Best<'_>) -> Result<(), Halt> {
        self.raise_floor(query, None, best)?;
        let Some(task) = self.task(query, None, TRIES[0])? else { return Ok(()) };
        let mut position = task.start.clone();
        let limits = &mut Limits::new(query.deadline, &self.context.budget)?;
        construction::finish(&self.board, &self.map, &task, &mut position, limits)?;
        if let Some(walk) = task.cut(position) {
            self.offer(&walk, best);
        }
        Ok(())
    }

    pub fn improve(&self, query: Query<'_>, best: &Best<'_>) -> Result<(), Halt> {
        let Some(cell_distances) =
            &CellDistances::new(&self.map, &self.context.budget, query.deadline)?
        else {
            return Ok(());
        };
        self.raise_floor(query, Some(cell_distances), best)?;
        let Some(task) = &self.task(query, Some(cell_distances), TRIES[1])? else { return Ok(()) };
        let series =
            BeamSeries { slides: self, cell_distances, task, best, deadline: query.deadline };
        // A lane that gets no thread of its own starts when the time is up.
        self.context.threads.for_each(0..self.context.threads.total(), |lane| series.run(lane))
    }

    /// The distance between two cells, as far as it is known without a search.
    fn distance(&self, cell_distances: Option<&CellDistances>, from: Cell, to: Cell) -> u32 {
        match (&self.map.grid, cell_distances) {
            (Some(grid), _) => grid.distance(from, to),
            (_, Some(cell_distances)) => cell_distances.distance(from, to),
            _ => u32::from(from != to),
        }
    }

    fn raise_floor(
        &self,
        query: Query<'_>,
        cell_distances: Option<&CellDistances>,
        best: &Best<'_>,
    ) -> Result<(), Halt> {
        let floor = Floor {
            map: &self.map,
            distance: &|from, to| self.distance(cell_distances, from, to),
            labels: &labels(query),
            blank: self.board.blank,
            wildcards: query.goal.wildcards,
            longest_line: self.lines.iter().fold(1, |most, lines| most.max(lines.len() as u64 + 1)),
        };
        let floors = query.goal.patterns.iter().map(|pattern| floor.of(pattern, query.deadline));
        best.raise_floor(floors.collect::<Result<Vec<_>, _>>()?.into_iter().min().unwrap_or(0));
        Ok(())
    }

    /// For the nearest of the goal's patterns that can be met.
    fn task(
        &self,
        query: Query<'_>,
        cell_distances: Option<&CellDistances>,
        tries: usize,
    ) -> Result<Option<Task>, Halt> {
        let (board, map, labels) = (&self.board, &self.map, &labels(query));
        let distance = |from, to| self.distance(cell_distances, from, to);
        let task = |pattern: &Pattern| {
            let wants = pattern.iter().map(|want| want.label()).collect();
            Homes {
                board,
                map,
                labels,
                wants,
                wildcards: query.goal.wildcards,
                deadline: query.deadline,
            }
            .task()
        };
        let mut nearest: Option<(u64, Task)> = None;
        for pattern in &query.goal.patterns {
            let Some(mut task) = task(pattern)? else { continue };
            let mut start = task.start.clone();
            task.rematch(&mut start, tries, distance, query.deadline);
            task.start = start;
            let gap = task.gap(&task.start, distance);
            if nearest.as_ref().is_none_or(|nearest| gap < nearest.0) {
                nearest = Some((gap, task));
            }
        }
        Ok(nearest.map(|nearest| nearest.1))
    }

    fn offer(&self, walk: &[Cell], best: &Best<'_>) {
        let (mut moves, mut from) = (Vec::with_capacity(walk.len()), 0);
        for (index, step) in walk.windows(2).enumerate() {
            let next = walk.get(index + 2).copied();
            if next.is_some() && self.map.beyond(step[0], step[1]) == next {
                continue;
            }
            moves.push(match self.map.direction(step[0], step[1]) {
                Some(way) if from < index => self.lines[way as usize][index - from - 1],
                _ => self.steps[self.map.edge(step[0], step[1])],
            });
            from = index + 1;
        }
        best.offer(moves);
    }
}

fn labels(query: Query<'_>) -> Vec<Label> {
    query.start.pieces.iter().map(|piece| piece.label).collect()
}
