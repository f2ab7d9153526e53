//! One solution by beam search.
//!
//! Far from the goal, the blank is led to and fro over the board, and moves whichever tiles gain
//! the most. Then the tiles are brought home in order, with all the others still counted.

use std::ops::Range;

use super::beam::{Beam, LayerResult};
use super::graph::{BoardGraph, Cell, CellDistances};
use super::parameters::{Tuning, WidthSchedule, focus_layers};
use super::position::{Limits, TilePosition};
use super::reduction::Reduction;
use super::score::{Attractor, TileScorer};
use super::task::{TRIES, Task};
use super::{rotation_repair, route};
use crate::resources::Halt;

/// A guided pass is taken back unless its moves bring the tiles this much nearer, on average.
const LEAST_GAIN: f32 = 0.15;
/// Below this mean distance, rotations stand out.
const NEARLY_HOME: f32 = 3.0;

#[derive(Debug)]
pub(super) struct BeamRun<'a> {
    pub graph: &'a BoardGraph,
    pub distances: &'a CellDistances,
    pub task: &'a Task,
    pub limits: Limits<'a>,
    pub schedule: &'a mut WidthSchedule,
    pub position: TilePosition,
    pub beam: Beam<'a>,
    /// Runs that differ in this take different ways.
    pub variant: usize,
}

impl BeamRun<'_> {
    /// This may leave a few tiles out of place, or many on a board that is no rectangle.
    pub fn run(&mut self) -> Result<(), Halt> {
        let (graph, task, distances) = (self.graph, self.task, self.distances);
        let mut order = graph.spread(&[task.end]).0;
        order.reverse();
        self.passes(&order)?;
        // Runs differ in the corner from which they place the tiles.
        let blank = match self.variant {
            0 => self.position.blank,
            variant => (variant * 7919 % graph.len()) as Cell,
        };
        let mut reduction =
            graph.grid.as_ref().map(|grid| Reduction::new(graph, grid, task, blank));
        let order = reduction.as_ref().map_or(&order, |reduction| &reduction.order);
        let mut scorer = TileScorer::new(graph, task, distances, order);
        if let Some(grid) = graph.wide_grid() {
            scorer = scorer.focused_on(grid);
        }
        // The beam may undo what was forced, so each time it is forced further.
        let (mut forced, mut known) = (0, 0);
        let mut urgency = 1.0f32;
        loop {
            scorer.attractor = self.tuning().focus(urgency);
            let Some(placed) = self.focus(&mut scorer, known)? else { break };
            // A beam that places nothing by itself is drawn away by other gains.
            urgency = match placed.checked_sub(known.saturating_add(2)) {
                Some(more) => (urgency * 0.8f32.powi(i32::from(more) + 1)).max(1.0),
                None => (urgency * 1.5).min(8.0),
            };
            self.schedule.expect(focus_layers(graph, scorer.order.len() - usize::from(placed)));
            let Some(&next) = scorer.order.get(usize::from(placed)) else { break };
            forced = forced.max(placed);
            let Some(&last) = scorer.order.get(usize::from(forced)) else { break };
            forced += 1;
            if let Some(reduction) = &mut reduction {
                // The beam takes no care of free tiles.
                let first =
                    if scorer.order.len() + 1 < graph.len() { reduction.order[0] } else { next };
                reduction.fill(&mut self.position, [first, last], &mut self.limits)?;
            } else {
                forced -= self.run_tile_beams(&mut scorer, placed..forced)?;
            }
            known = placed;
        }
        Ok(())
    }

    fn tuning(&self) -> Tuning {
        Tuning::new(self.graph, self.schedule.planned_width(), self.variant)
    }

    /// The mean distance of a cell's tile from home.
    fn distance(&self) -> f32 {
        let gap = self.task.gap(&self.position, |from, to| self.distances.distance(from, to));
        gap as f32 / self.graph.len() as f32
    }

    pub fn rematch(&mut self) {
        let distance = |from, to| self.distances.distance(from, to);
        self.task.rematch(&mut self.position, TRIES[0], distance, self.limits.deadline);
    }

    fn advance(&mut self, scorer: &TileScorer<'_>) -> Result<LayerResult, Halt> {
        let width =
            self.schedule.width(self.beam.len(), self.position.walk.len(), &mut self.limits)?;
        let deadline = self.limits.deadline;
        self.beam.advance(&mut self.position, scorer, width, || deadline.check())
    }

    fn passes(&mut self, order: &[Cell]) -> Result<(), Halt> {
        let (graph, task, distances) = (self.graph, self.task, self.distances);
        let mut scorer = TileScorer::new(graph, task, distances, order);
        let mut distance = self.distance();
        while distance > self.tuning().near {
            let Tuning { near, dwell, stiffness, .. } = self.tuning();
            // Free tiles would be turned for nothing.
            let is_mostly_bound = 10 * scorer.order.len() > 9 * graph.len();
            if let Some(grid) =
                graph.grid.as_ref().filter(|_| distance < NEARLY_HOME && is_mostly_bound)
            {
                rotation_repair::unwind(graph, grid, &mut self.position, self.limits.deadline)?;
                distance = self.distance();
            }
            let guides =
                route::guides(graph, distances, task, &self.position, graph.len() as f32 * dwell);
            let (layers, steps) = (guides.len(), self.position.walk.len());
            if let Some(grid) = &graph.grid {
                scorer.slope = route::slope(graph, grid, distances, task, &self.position);
            }
            self.beam.restart(&self.position, scorer.root(&self.position, 0));
            for (cell, local) in guides {
                scorer.attractor =
                    Attractor::Guide { cell, stiffness: stiffness * distance.max(local) };
                match self.advance(&scorer)? {
                    LayerResult::Solved => return Ok(()),
                    LayerResult::Grown(_) => {}
                    LayerResult::Spent => {
                        self.beam.restart(&self.position, scorer.root(&self.position, 0))
                    }
                }
            }
            self.beam.choose(&mut self.position);
            self.rematch();
            let before = std::mem::replace(&mut distance, self.distance());
            if before - distance <= LEAST_GAIN * layers as f32 / graph.len() as f32 {
                while self.position.walk.len() > steps {
                    self.position.retreat(graph, drop);
                }
                break;
            }
            let passes = (distance - near).max(0.0) / (before - distance);
            self.schedule
                .expect(f64::from(passes) * layers as f64 + focus_layers(graph, graph.len()));
        }
        Ok(())
    }

    /// Runs the beam until it meets the goal, or else stalls with this many tiles placed. At
    /// least `known` are at the start.
    fn focus(&mut self, scorer: &mut TileScorer<'_>, known: u16) -> Result<Option<u16>, Halt> {
        let root = scorer.root(&self.position, known);
        if scorer.is_solved(root) {
            return Ok(None);
        }
        self.beam.restart(&self.position, root);
        let (mut above_record, mut idle) = (-root.score, 0);
        let (mut layers, patience) = (0, self.tuning().patience);
        while idle < patience {
            match self.advance(scorer)? {
                LayerResult::Solved => return Ok(None),
                LayerResult::Grown(change) => {
                    (above_record, idle) = (above_record + change, idle + 1)
                }
                LayerResult::Spent => break,
            }
            layers += 1;
            if above_record < -0.01 {
                (above_record, idle) = (0.0, 0);
            }
        }
        let mut placed = self.beam.choose(&mut self.position).map_or(0, |node| node.placed);
        placed = scorer.placed(&self.position, placed);
        // Gains that place no tile would be undone by the way back to the one that is next.
        for _ in 0..if placed > root.placed { idle } else { layers } {
            self.position.retreat(self.graph, |cell| placed = placed.min(scorer.rank(cell)));
        }
        Ok(Some(scorer.placed(&self.position, placed)))
    }
}

/// The widths that are tried, each with its layers beyond those that a clear way takes. A tile that is
/// given up leaves another shut in at its home, so the first few are worth much effort.
const QUOTAS: [(usize, u32); 3] = [(100, 40), (1000, 70), (8000, 100)];
/// After each so many tiles are given up, so is the greatest effort.
const FAILURES: usize = 3;

/// Places the tiles at which the beam stalls on a board that is no rectangle. Each gets a beam of its
/// own, which sees only that tile and those before it.
impl BeamRun<'_> {
    /// Takes the tiles of `ranks` home, or else out of the order. Gives the number of the latter.
    fn run_tile_beams(
        &mut self,
        scorer: &mut TileScorer<'_>,
        ranks: Range<u16>,
    ) -> Result<u16, Halt> {
        let (mut rank, mut skipped) = (ranks.start, 0);
        while rank < ranks.end - skipped {
            if !self.tile_beam(scorer, rank)? {
                scorer.skip(rank.into());
                skipped += 1;
            }
            rank = scorer.placed(&self.position, rank);
        }
        Ok(skipped)
    }

    /// Nothing is moved unless it succeeds.
    fn tile_beam(&mut self, scorer: &mut TileScorer<'_>, rank: u16) -> Result<bool, Halt> {
        let (tile, deadline) = (scorer.order[usize::from(rank)], self.limits.deadline);
        let (blank, place) = (self.position.blank, self.position.place(tile));
        let way = self.distances.distance(blank, place) + 8 * self.distances.distance(place, tile);
        let quotas = QUOTAS.len().saturating_sub(scorer.skipped / FAILURES).max(1);
        scorer.attractor = Attractor::TileBeam { rank };
        for &(width, slack) in &QUOTAS[..quotas] {
            let mut position = self.position.clone();
            self.beam.restart(&position, scorer.root(&position, rank));
            for _ in 0..way + slack {
                deadline.check()?;
                match self.beam.advance(&mut position, scorer, width, || deadline.check())? {
                    LayerResult::Grown(_) => {}
                    LayerResult::Spent => break,
                    LayerResult::Solved => {
                        self.position = position;
                        return Ok(true);
                    }
                }
            }
        }
        Ok(false)
    }
}
