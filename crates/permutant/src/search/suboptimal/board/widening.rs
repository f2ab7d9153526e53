//! One thread's beams: a few narrow ones that show how long a solution is, and then as wide ones as the
//! time allows.

use std::sync::Mutex;
use std::time::Duration;

use super::super::best::Best;
use super::beam::{BYTES_FOR_A_STATE, Beam};
use super::beam_run::BeamRun;
use super::blanks::BlankRoles;
use super::graph::{Cell, CellDistances};
use super::parameters::{WidthSchedule, focus_layers};
use super::position::Limits;
use super::task::Task;
use super::windows::Windows;
use super::{BoardSolver, construction};
use crate::resources::{Deadline, Halt};
use crate::runtime::lock;

const FIRST_WIDTH: usize = 16;
const GROWTH: usize = 8;
/// A wider beam gains too little for its memory.
const MOST_WIDTH: usize = 1 << 20;
/// Beyond this width, runs differ more by luck than by width. The time is then shared among about so many,
/// each of which keeps more of the shortest walk, up to this share.
const WIDE: usize = 1000;
const RUNS: usize = 5;
const MOST_KEPT: f64 = 0.75;
/// About what it takes to construct a solution and offer it, for each step that the tiles must go.
const CONSTRUCTION: Duration = Duration::from_nanos(100);
/// The share of the time that is kept for the windows.
const WINDOW_SHARE: f64 = 0.04;
const SPANS: [usize; 6] = [18, 30, 24, 42, 36, 60];

#[derive(Debug)]
pub(super) struct WideningBeams<'a> {
    pub solver: &'a BoardSolver,
    pub distances: &'a CellDistances,
    pub task: &'a Task,
    pub roles: &'a BlankRoles,
    pub best: &'a Best<'a>,
    pub deadline: Deadline<'a>,
    /// The walk of the cheapest solution that a beam has found, and its cost.
    pub shortest: Mutex<(Vec<Cell>, u64)>,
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
        let time_left = || {
            let time = self.deadline.remaining().min(Duration::from_secs(1 << 30));
            let time = time.mul_f64(1.0 - WINDOW_SHARE).saturating_sub(CONSTRUCTION.mul_f64(gap));
            self.deadline
                .check()
                .map(|()| Some(time).filter(|_| !time.is_zero() && !self.best.is_optimal()))
        };
        let (mut variants, mut width) = ((lane..).step_by(context.threads.total()), FIRST_WIDTH);
        while let Some((time, variant)) = time_left()?.zip(variants.next()) {
            let widest = schedule.width_for(time);
            // A narrow beam is worth its time only if a far wider one can follow.
            let is_last = width * GROWTH > widest;
            if widest >= RUNS * WIDE && width * GROWTH * RUNS > widest || width >= most_width {
                width = (widest / RUNS).min(most_width);
                break;
            }
            schedule.start(if is_last { most_width } else { width }, time, self.deadline.elapsed());
            if !self.attempt(&mut schedule, time, variant, 0.0)? {
                return Ok(());
            }
            schedule.finish();
            width = if is_last { width } else { width * GROWTH };
        }
        // Later runs are shorter, so more of them fit.
        let (first, count) = (time_left()?.unwrap_or_default(), 3 * RUNS);
        for (number, variant) in variants.take(count).enumerate() {
            let Some(time) = time_left()? else { break };
            let done = (1.0 - time.div_duration_f64(first)).max(number as f64 / count as f64);
            let mut schedule = schedule.for_share(1.0 - done * MOST_KEPT);
            schedule.start(width, time, self.deadline.elapsed());
            self.attempt(&mut schedule, time, variant, done.powf(1.5) * MOST_KEPT)?;
        }
        Ok(())
    }

    /// Keeps this `share` of the shortest walk, and goes on from there. Whether a wider beam might do better.
    pub fn attempt(
        &self,
        schedule: &mut WidthSchedule,
        time: Duration,
        variant: usize,
        share: f64,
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
        let kept = lock(&self.shortest).0.clone();
        if let Some(steps) = kept.get(1..(kept.len() as f64 * share) as usize) {
            run.position.follow(steps);
            run.rematch();
        }
        let halt = run.run().err();
        run.limits.deadline = deadline;
        run.rematch();
        let BeamRun { mut position, mut limits, beam, .. } = run;
        let has_pruned = beam.has_pruned;
        drop(beam);
        construction::finish(&solver.board, graph, task, &mut position, &mut limits)?;
        if let Some(walk) = task.cut(position) {
            self.offer(&walk);
            self.polish(walk);
        }
        match halt {
            None | Some(Halt::Time) => Ok(has_pruned),
            Some(halt) => Err(halt),
        }
    }

    fn offer(&self, walk: &[Cell]) {
        let (cost, shortest) =
            (self.solver.offer(walk, self.roles, self.best), &mut *lock(&self.shortest));
        if shortest.0.is_empty() || cost <= shortest.1 {
            *shortest = (walk.to_vec(), cost);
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
        self.offer(&walk);
    }
}
