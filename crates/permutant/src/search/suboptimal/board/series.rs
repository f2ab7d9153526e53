//! One thread's beams: a few narrow ones that show how long a solution is, and then one as wide as the
//! time allows.

use std::time::Duration;

use super::beam::{BYTES_FOR_A_STATE, Beam};
use super::cell_distances::CellDistances;
use super::descent::Descent;
use super::map::Cell;
use super::pace::Pace;
use super::position::Limits;
use super::style::focus_layers;
use super::task::Task;
use super::windows::Windows;
use super::{Best, BoardSolver, TRIES, construction};
use crate::resources::{Deadline, Halt};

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

#[derive(Debug)]
pub(super) struct BeamSeries<'a> {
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
        let Descent { mut position, mut limits, beam, .. } = descent;
        let has_pruned = beam.has_pruned;
        drop(beam);
        limits.deadline = deadline;
        task.rematch(
            &mut position,
            TRIES[0],
            |from, to| cell_distances.distance(from, to),
            deadline,
        );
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
