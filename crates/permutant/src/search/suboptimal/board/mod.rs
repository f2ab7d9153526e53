//! Short solutions of a sliding board.
//!
//! A solution is a walk of the blank. The first is constructed, and beams of growing width then find
//! shorter ones. Whatever a beam leaves undone is constructed too. Of several blanks, one walks, and the
//! others count as tiles that it passes at no cost.

mod beam;
mod beam_run;
mod blanks;
mod construction;
mod graph;
mod loops;
mod lower_bound;
mod parameters;
mod pivot;
mod position;
mod reduction;
mod rotation_repair;
mod route;
mod score;
mod task;
#[cfg(test)]
mod tests;
mod widening;
mod windows;

use std::sync::Arc;

use super::best::Best;
use crate::analysis::SlidingBoard;
use crate::options::Context;
use crate::puzzle::{Action, Direction, Label, Move, Pattern};
use crate::resources::Halt;
use crate::search::Query;
use blanks::{BlankRoles, OTHER_BLANK};
use graph::{BoardGraph, Cell, CellDistances};
use lower_bound::DistanceBound;
use position::Limits;
use task::{TRIES, Task, TaskFinder};
use widening::WideningBeams;

#[derive(Debug)]
pub(super) struct BoardSolver {
    board: SlidingBoard,
    graph: BoardGraph,
    /// The move for each edge of the graph.
    steps: Vec<Move>,
    /// For each direction, the moves that slide two tiles, three, and so on.
    lines: [Vec<Move>; 4],
    context: Arc<Context>,
}

impl BoardSolver {
    pub fn new(board: SlidingBoard, context: &Arc<Context>) -> Option<Self> {
        if !board.has_one_blank() && board.slides_lines() {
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
        let graph = BoardGraph::new(&board.neighbours, compass);
        Some(Self { steps: board.moves.concat(), board, graph, lines, context: context.clone() })
    }

    /// Whether it solves all that can be solved. Several blanks together reach more than any one of them.
    pub fn is_complete(&self) -> bool {
        self.board.has_one_blank()
    }

    pub fn begin(&self, query: Query<'_>, best: &Best<'_>) -> Result<(), Halt> {
        self.raise_lower_bound(query, None, best)?;
        let Some((task, roles)) = self.task(query, None, TRIES[0])? else { return Ok(()) };
        let mut position = task.start.clone();
        let limits = &mut Limits::new(query.deadline, &self.context.budget)?;
        construction::finish(&self.board, &self.graph, &task, &mut position, limits)?;
        if let Some(walk) = task.cut(position) {
            self.offer(&walk, &roles, best);
        }
        Ok(())
    }

    pub fn improve(&self, query: Query<'_>, best: &Best<'_>) -> Result<(), Halt> {
        let Some(distances) =
            &CellDistances::new(&self.graph, &self.context.budget, query.deadline)?
        else {
            return Ok(());
        };
        self.raise_lower_bound(query, Some(distances), best)?;
        let Some((task, roles)) = &self.task(query, Some(distances), TRIES[1])? else {
            return Ok(());
        };
        let (deadline, shortest) = (query.deadline, Default::default());
        let beams =
            WideningBeams { solver: self, distances, task, roles, best, deadline, shortest };
        // A lane that gets no thread of its own starts when the time is up.
        self.context.threads.for_each(0..self.context.threads.total(), |lane| beams.run(lane))
    }

    /// The distance between two cells, as far as it is known without a search.
    fn distance(&self, distances: Option<&CellDistances>, from: Cell, to: Cell) -> u32 {
        match (&self.graph.grid, distances) {
            (Some(grid), _) => grid.distance(from, to),
            (_, Some(distances)) => distances.distance(from, to),
            _ => u32::from(from != to),
        }
    }

    fn raise_lower_bound(
        &self,
        query: Query<'_>,
        distances: Option<&CellDistances>,
        best: &Best<'_>,
    ) -> Result<(), Halt> {
        let bound = DistanceBound {
            graph: &self.graph,
            distance: &|from, to| self.distance(distances, from, to),
            labels: &labels(query),
            blank: self.board.blank,
            wildcards: query.goal.wildcards,
            longest_line: self.lines.iter().fold(1, |most, lines| most.max(lines.len() as u64 + 1)),
        };
        let bounds = query.goal.patterns.iter().map(|pattern| bound.of(pattern, query.deadline));
        best.raise_floor(bounds.collect::<Result<Vec<_>, _>>()?.into_iter().min().unwrap_or(0));
        Ok(())
    }

    /// For the nearest of the goal's patterns that can be met.
    fn task(
        &self,
        query: Query<'_>,
        distances: Option<&CellDistances>,
        tries: usize,
    ) -> Result<Option<(Task, BlankRoles)>, Halt> {
        let (board, graph, Query { goal, deadline, .. }) = (&self.board, &self.graph, query);
        let distance = |from, to| self.distance(distances, from, to);
        let task = |pattern: &Pattern| {
            for roles in BlankRoles::choices(board, &labels(query), pattern) {
                let (labels, wants) = (&roles.labels, roles.wants.clone());
                let finder =
                    TaskFinder { board, graph, labels, wants, wildcards: goal.wildcards, deadline };
                if let Some(task) = finder.task()? {
                    return Ok(Some((task, roles)));
                }
            }
            Ok::<_, Halt>(None)
        };
        let mut nearest: Option<(u64, (Task, BlankRoles))> = None;
        for pattern in &goal.patterns {
            let Some((mut task, roles)) = task(pattern)? else { continue };
            let mut start = task.start.clone();
            task.rematch(&mut start, tries, distance, query.deadline);
            task.start = start;
            let gap = task.gap(&task.start, distance);
            if nearest.as_ref().is_none_or(|nearest| gap < nearest.0) {
                nearest = Some((gap, (task, roles)));
            }
        }
        Ok(nearest.map(|nearest| nearest.1))
    }

    /// Gives the cost of the walk.
    fn offer(&self, walk: &[Cell], roles: &BlankRoles, best: &Best<'_>) -> u64 {
        let (mut moves, mut from) = (Vec::with_capacity(walk.len()), 0);
        let mut is_empty = Vec::from_iter(roles.labels.iter().map(|&label| label == OTHER_BLANK));
        moves.extend(roles.first);
        for (index, step) in walk.windows(2).enumerate() {
            if is_empty[usize::from(step[1])] {
                is_empty.swap(step[0].into(), step[1].into());
                from = index + 1;
                continue;
            }
            let next = walk.get(index + 2).copied();
            if next.is_some() && self.graph.beyond(step[0], step[1]) == next {
                continue;
            }
            moves.push(match self.graph.direction(step[0], step[1]) {
                Some(way) if from < index => self.lines[way as usize][index - from - 1],
                _ => self.steps[self.graph.edge(step[0], step[1])],
            });
            from = index + 1;
        }
        let cost = moves.len() as u64;
        best.offer(moves);
        cost
    }
}

fn labels(query: Query<'_>) -> Vec<Label> {
    query.start.pieces.iter().map(|piece| piece.label).collect()
}
