//! One solution by beam search.
//!
//! Far from the goal, the blank is led to and fro over the board, and moves whichever tiles gain
//! the most. Then the tiles are brought home in order, with all the others still counted.

use std::ops::Range;

use super::beam::{Beam, Layer};
use super::map::{Cell, CellDistances, Map};
use super::pace::{Pace, Style, focus_layers};
use super::position::{Limits, Position};
use super::reduction::Reduction;
use super::score::{Pull, Scorer};
use super::task::{TRIES, Task};
use super::{rotation_repair, sweep};
use crate::resources::Halt;

/// A sweep is taken back unless its moves bring the tiles this much nearer, on average.
const LEAST_GAIN: f32 = 0.15;
/// Below this mean distance, rotation_repair stand out.
const CALM: f32 = 3.0;

#[derive(Debug)]
pub(super) struct Descent<'a> {
    pub map: &'a Map,
    pub cell_distances: &'a CellDistances,
    pub task: &'a Task,
    pub limits: Limits<'a>,
    pub pace: &'a mut Pace,
    pub position: Position,
    pub beam: Beam<'a>,
    /// Runs that differ in this take different ways.
    pub variant: usize,
}

impl Descent<'_> {
    /// This may leave a few tiles out of place, or many on a board that is no rectangle.
    pub fn run(&mut self) -> Result<(), Halt> {
        let (map, task, cell_distances) = (self.map, self.task, self.cell_distances);
        let mut order = map.spread(&[task.end]).0;
        order.reverse();
        self.sweeps(&order)?;
        let blank = self.position.blank;
        let mut reduction = map.grid.as_ref().map(|grid| Reduction::new(map, grid, task, blank));
        let order = reduction.as_ref().map_or(&order, |reduction| &reduction.order);
        let mut scorer = Scorer::new(map, task, cell_distances, order);
        // The beam may undo what was forced, so each time it is forced further.
        let (mut forced, mut known) = (0, 0);
        let mut urgency = 1.0f32;
        loop {
            scorer.pull = self.style().focus(urgency);
            let Some(placed) = self.focus(&mut scorer, known)? else { break };
            // A beam that places nothing by itself is drawn away by other gains.
            urgency = match placed.checked_sub(known.saturating_add(2)) {
                Some(more) => (urgency * 0.8f32.powi(i32::from(more) + 1)).max(1.0),
                None => (urgency * 1.5).min(8.0),
            };
            self.pace.expect(focus_layers(map, scorer.order.len() - usize::from(placed)));
            let Some(&next) = scorer.order.get(usize::from(placed)) else { break };
            forced = forced.max(placed);
            let Some(&last) = scorer.order.get(usize::from(forced)) else { break };
            forced += 1;
            if let Some(reduction) = &mut reduction {
                // The beam takes no care of free tiles.
                let first =
                    if scorer.order.len() + 1 < map.len() { reduction.order[0] } else { next };
                reduction.fill(&mut self.position, [first, last], &mut self.limits)?;
            } else {
                forced -= self.run_tile_beams(&mut scorer, placed..forced)?;
            }
            known = placed;
        }
        Ok(())
    }

    fn style(&self) -> Style {
        Style::new(self.map, self.pace.planned_width(), self.variant)
    }

    /// The mean distance of a cell's tile from home.
    fn distance(&self) -> f32 {
        let gap = self.task.gap(&self.position, |from, to| self.cell_distances.distance(from, to));
        gap as f32 / self.map.len() as f32
    }

    pub fn rematch(&mut self) {
        let distance = |from, to| self.cell_distances.distance(from, to);
        self.task.rematch(&mut self.position, TRIES[0], distance, self.limits.deadline);
    }

    fn advance(&mut self, scorer: &Scorer<'_>) -> Result<Layer, Halt> {
        let width = self.pace.width(self.beam.len(), self.position.walk.len(), &mut self.limits)?;
        let deadline = self.limits.deadline;
        self.beam.advance(&mut self.position, scorer, width, || deadline.check())
    }

    fn sweeps(&mut self, order: &[Cell]) -> Result<(), Halt> {
        let (map, task, cell_distances) = (self.map, self.task, self.cell_distances);
        let mut scorer = Scorer::new(map, task, cell_distances, order);
        let mut distance = self.distance();
        while distance > self.style().near {
            let Style { near, dwell, stiffness, .. } = self.style();
            // Free tiles would be turned for nothing.
            let is_mostly_bound = 10 * scorer.order.len() > 9 * map.len();
            if let Some(grid) = map.grid.as_ref().filter(|_| distance < CALM && is_mostly_bound) {
                rotation_repair::unwind(map, grid, &mut self.position, self.limits.deadline)?;
                distance = self.distance();
            }
            let guides =
                sweep::guides(map, cell_distances, task, &self.position, map.len() as f32 * dwell);
            let (layers, steps) = (guides.len(), self.position.walk.len());
            if let Some(grid) = &map.grid {
                scorer.slope = sweep::slope(map, grid, cell_distances, task, &self.position);
            }
            self.beam.restart(&self.position, scorer.root(&self.position, 0));
            for (cell, local) in guides {
                scorer.pull = Pull::Guide { cell, stiffness: stiffness * distance.max(local) };
                match self.advance(&scorer)? {
                    Layer::Solved => return Ok(()),
                    Layer::Grown(_) => {}
                    Layer::Spent => {
                        self.beam.restart(&self.position, scorer.root(&self.position, 0))
                    }
                }
            }
            self.beam.choose(&mut self.position);
            self.rematch();
            let before = std::mem::replace(&mut distance, self.distance());
            if before - distance <= LEAST_GAIN * layers as f32 / map.len() as f32 {
                while self.position.walk.len() > steps {
                    self.position.retreat(map, drop);
                }
                break;
            }
            let sweeps = (distance - near).max(0.0) / (before - distance);
            self.pace.expect(f64::from(sweeps) * layers as f64 + focus_layers(map, map.len()));
        }
        Ok(())
    }

    /// Runs the beam until it meets the goal, or else stalls with this many tiles placed. At
    /// least `known` are at the start.
    fn focus(&mut self, scorer: &mut Scorer<'_>, known: u16) -> Result<Option<u16>, Halt> {
        let root = scorer.root(&self.position, known);
        if scorer.is_solved(root) {
            return Ok(None);
        }
        self.beam.restart(&self.position, root);
        let (mut above_record, mut idle) = (-root.score, 0);
        let (mut layers, patience) = (0, self.style().patience);
        while idle < patience {
            match self.advance(scorer)? {
                Layer::Solved => return Ok(None),
                Layer::Grown(change) => (above_record, idle) = (above_record + change, idle + 1),
                Layer::Spent => break,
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
            self.position.retreat(self.map, |cell| placed = placed.min(scorer.rank(cell)));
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
impl Descent<'_> {
    /// Takes the tiles of `ranks` home, or else out of the order. Gives the number of the latter.
    fn run_tile_beams(&mut self, scorer: &mut Scorer<'_>, ranks: Range<u16>) -> Result<u16, Halt> {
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
    fn tile_beam(&mut self, scorer: &mut Scorer<'_>, rank: u16) -> Result<bool, Halt> {
        let (tile, deadline) = (scorer.order[usize::from(rank)], self.limits.deadline);
        let (blank, place) = (self.position.blank, self.position.place(tile));
        let way = self.cell_distances.distance(blank, place)
            + 8 * self.cell_distances.distance(place, tile);
        let quotas = QUOTAS.len().saturating_sub(scorer.skipped / FAILURES).max(1);
        scorer.pull = Pull::TileBeam { rank };
        for &(width, slack) in &QUOTAS[..quotas] {
            let mut position = self.position.clone();
            self.beam.restart(&position, scorer.root(&position, rank));
            for _ in 0..way + slack {
                deadline.check()?;
                match self.beam.advance(&mut position, scorer, width, || deadline.check())? {
                    Layer::Grown(_) => {}
                    Layer::Spent => break,
                    Layer::Solved => {
                        self.position = position;
                        return Ok(true);
                    }
                }
            }
        }
        Ok(false)
    }
}
