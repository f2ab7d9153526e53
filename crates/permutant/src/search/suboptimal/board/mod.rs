//! Short solutions of a board with one blank.
//!
//! A solution is a walk of the blank. The first is constructed, and beams of growing width then find
//! shorter ones. Whatever a beam leaves undone is constructed too.

mod beam;
mod beam_run;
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
mod windows;

use std::sync::Arc;
use std::time::Duration;

use super::best::Best;
use crate::analysis::SlidingBoard;
use crate::options::Context;
use crate::puzzle::{Action, Direction, Label, Move, Pattern};
use crate::resources::{Deadline, Halt};
use crate::search::Query;
use beam::{BYTES_FOR_A_STATE, Beam};
use beam_run::BeamRun;
use graph::{BoardGraph, Cell, CellDistances};
use lower_bound::DistanceBound;
use parameters::{WidthSchedule, focus_layers};
use position::Limits;
use task::{TRIES, Task, TaskFinder};
use windows::Windows;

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
        let graph = BoardGraph::new(&board.neighbours, compass);
        Some(Self { steps: board.moves.concat(), board, graph, lines, context: context.clone() })
    }

    pub fn begin(&self, query: Query<'_>, best: &Best<'_>) -> Result<(), Halt> {
        self.raise_lower_bound(query, None, best)?;
        let Some(task) = self.task(query, None, TRIES[0])? else { return Ok(()) };
        let mut position = task.start.clone();
        let limits = &mut Limits::new(query.deadline, &self.context.budget)?;
        construction::finish(&self.board, &self.graph, &task, &mut position, limits)?;
        if let Some(walk) = task.cut(position) {
            self.offer(&walk, best);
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
        let Some(task) = &self.task(query, Some(distances), TRIES[1])? else { return Ok(()) };
        let beams = WideningBeams { solver: self, distances, task, best, deadline: query.deadline };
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
    ) -> Result<Option<Task>, Halt> {
        let (board, graph, labels) = (&self.board, &self.graph, &labels(query));
        let distance = |from, to| self.distance(distances, from, to);
        let task = |pattern: &Pattern| {
            let wants = pattern.iter().map(|want| want.label()).collect();
            TaskFinder {
                board,
                graph,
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
            if next.is_some() && self.graph.beyond(step[0], step[1]) == next {
                continue;
            }
            moves.push(match self.graph.direction(step[0], step[1]) {
                Some(way) if from < index => self.lines[way as usize][index - from - 1],
                _ => self.steps[self.graph.edge(step[0], step[1])],
            });
            from = index + 1;
        }
        best.offer(moves);
    }
}

fn labels(query: Query<'_>) -> Vec<Label> {
    query.start.pieces.iter().map(|piece| piece.label).collect()
}

const FIRST_WIDTH: usize = 16;
const GROWTH: usize = 8;
/// A wider beam gains too little for its memory.
const MOST_WIDTH: usize = 1 << 20;
/// How many beams of the greatest width are run, if time is no object.
const MOST_REPEATS: usize = 8;
/// About what it takes to construct a solution and offer it, for each step that the tiles must go.
const CONSTRUCTION: Duration = Duration::from_nanos(100);
/// The share of the time that is kept for the windows.
const WINDOW_SHARE: f64 = 0.04;
const SPANS: [usize; 6] = [18, 30, 24, 42, 36, 60];

/// One thread's beams: a few narrow ones that show how long a solution is, and then one as wide as the
/// time allows.
#[derive(Debug)]
struct WideningBeams<'a> {
    pub solver: &'a BoardSolver,
    pub distances: &'a CellDistances,
    pub task: &'a Task,
    pub best: &'a Best<'a>,
    pub deadline: Deadline<'a>,
}

impl WideningBeams<'_> {
    pub fn run(&self, lane: usize) -> Result<(), Halt> {
        let BoardSolver { graph, context, .. } = self.solver;
        let gap =
            self.task.gap(&self.task.start, |from, to| self.distances.distance(from, to)) as f64;
        let (layers_for_a_step, least_width) =
            if graph.slides_lines() { (0.35, 2) } else { (1.6, 4) };
        let layers = layers_for_a_step * gap + focus_layers(graph, graph.len().min(gap as usize));
        let mut schedule = WidthSchedule::new(layers, least_width);
        let share = context.budget.limit() / 2 / context.threads.total() as u64;
        let most_width = ((share / BYTES_FOR_A_STATE) as usize).clamp(FIRST_WIDTH, MOST_WIDTH);
        let (mut width, mut repeats) = (FIRST_WIDTH, 0);
        for variant in (lane..).step_by(context.threads.total()) {
            self.deadline.check()?;
            let time = self.deadline.remaining().min(Duration::from_secs(1 << 30));
            let time = time.mul_f64(1.0 - WINDOW_SHARE).saturating_sub(CONSTRUCTION.mul_f64(gap));
            if self.best.is_optimal() || time.is_zero() || repeats == MOST_REPEATS {
                break;
            }
            // A narrow beam is worth its time only if a far wider one can follow.
            let is_last = width * GROWTH > schedule.width_for(time);
            schedule.start(if is_last { most_width } else { width }, time, self.deadline.elapsed());
            if !self.attempt(&mut schedule, time, variant)? {
                break;
            }
            schedule.finish();
            repeats += usize::from(width == most_width || is_last);
            width = (width * GROWTH).min(most_width);
        }
        Ok(())
    }

    /// Whether a wider beam might do better.
    pub fn attempt(
        &self,
        schedule: &mut WidthSchedule,
        time: Duration,
        variant: usize,
    ) -> Result<bool, Halt> {
        let Self { solver, distances, task, deadline, .. } = *self;
        let (graph, budget) = (&solver.graph, &solver.context.budget);
        let mut run = BeamRun {
            graph,
            distances,
            task,
            variant,
            schedule,
            limits: Limits::new(deadline.within(time), budget)?,
            position: task.start.clone(),
            beam: Beam::new(graph, budget)?,
        };
        let halt = run.run().err();
        run.limits.deadline = deadline;
        run.rematch();
        let BeamRun { mut position, mut limits, beam, .. } = run;
        let has_pruned = beam.has_pruned;
        drop(beam);
        construction::finish(&solver.board, graph, task, &mut position, &mut limits)?;
        if let Some(walk) = task.cut(position) {
            solver.offer(&walk, self.best);
            self.polish(walk);
        }
        match halt {
            None | Some(Halt::Time) => Ok(has_pruned),
            Some(halt) => Err(halt),
        }
    }

    /// Searches the windows of a walk that is near the best, and offers the result.
    fn polish(&self, mut walk: Vec<Cell>) {
        let (graph, steps) = (&self.solver.graph, walk.len() as u64);
        if graph.slides_lines() || steps - steps / 16 > self.best.cost().saturating_add(1) {
            return;
        }
        let offering = CONSTRUCTION.mul_f64(steps as f64 / 8.0);
        let deadline = self.deadline.within(self.deadline.remaining().saturating_sub(offering));
        let mut windows = Windows::new(graph, self.distances);
        for span in SPANS.into_iter().take_while(|_| deadline.check().is_ok()) {
            walk = windows.shorten(&walk, span, deadline);
        }
        self.solver.offer(&walk, self.best);
    }
}
