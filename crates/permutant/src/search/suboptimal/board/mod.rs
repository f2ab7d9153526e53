//! Short solutions of a board with one blank.
//!
//! A solution is a walk of the blank. The first is constructed, and beams of growing width then find
//! shorter ones. Whatever a beam leaves undone is constructed too.

mod beam;
mod construction;
mod descent;
mod floor;
mod loops;
mod map;
mod pace;
mod pivot;
mod position;
mod reduction;
mod rotation_repair;
mod score;
mod sweep;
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
use descent::Descent;
use floor::Floor;
use map::{Cell, CellDistances, Map};
use pace::{Pace, focus_layers};
use position::Limits;
use task::{Homes, TRIES, Task};
use windows::Windows;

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
struct BeamSeries<'a> {
    pub slides: &'a BoardSolver,
    pub cell_distances: &'a CellDistances,
    pub task: &'a Task,
    pub best: &'a Best<'a>,
    pub deadline: Deadline<'a>,
}

impl BeamSeries<'_> {
    pub fn run(&self, lane: usize) -> Result<(), Halt> {
        let BoardSolver { map, context, .. } = self.slides;
        let gap = self.task.gap(&self.task.start, |from, to| self.cell_distances.distance(from, to))
            as f64;
        let (layers_for_a_step, least_width) =
            if map.slides_lines() { (0.35, 2) } else { (1.6, 4) };
        let layers = layers_for_a_step * gap + focus_layers(map, map.len().min(gap as usize));
        let mut pace = Pace::new(layers, least_width);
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
            let is_last = width * GROWTH > pace.width_for(time);
            pace.start(if is_last { most_width } else { width }, time, self.deadline.elapsed());
            if !self.attempt(&mut pace, time, variant)? {
                break;
            }
            pace.finish();
            repeats += usize::from(width == most_width || is_last);
            width = (width * GROWTH).min(most_width);
        }
        Ok(())
    }

    /// Whether a wider beam might do better.
    pub fn attempt(&self, pace: &mut Pace, time: Duration, variant: usize) -> Result<bool, Halt> {
        let Self { slides, cell_distances, task, deadline, .. } = *self;
        let (map, budget) = (&slides.map, &slides.context.budget);
        let mut descent = Descent {
            map,
            cell_distances,
            task,
            variant,
            pace,
            limits: Limits::new(deadline.within(time), budget)?,
            position: task.start.clone(),
            beam: Beam::new(map, budget)?,
        };
        let halt = descent.run().err();
        descent.limits.deadline = deadline;
        descent.rematch();
        let Descent { mut position, mut limits, beam, .. } = descent;
        let has_pruned = beam.has_pruned;
        drop(beam);
        construction::finish(&slides.board, map, task, &mut position, &mut limits)?;
        if let Some(walk) = task.cut(position) {
            slides.offer(&walk, self.best);
            self.polish(walk);
        }
        match halt {
            None | Some(Halt::Time) => Ok(has_pruned),
            Some(halt) => Err(halt),
        }
    }

    /// Searches the windows of a walk that is near the best, and offers the result.
    fn polish(&self, mut walk: Vec<Cell>) {
        let (map, steps) = (&self.slides.map, walk.len() as u64);
        if map.slides_lines() || steps - steps / 16 > self.best.cost().saturating_add(1) {
            return;
        }
        let offering = CONSTRUCTION.mul_f64(steps as f64 / 8.0);
        let deadline = self.deadline.within(self.deadline.remaining().saturating_sub(offering));
        let mut windows = Windows::new(map, self.cell_distances);
        for span in SPANS.into_iter().take_while(|_| deadline.check().is_ok()) {
            walk = windows.shorten(&walk, span, deadline);
        }
        self.slides.offer(&walk, self.best);
    }
}
