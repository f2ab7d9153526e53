//! One solution by beam search.
//!
//! Far from the goal, the blank is led to and fro over the board, and moves whichever tiles gain
//! the most. Then the tiles are brought home in order, with all the others still counted.

use super::beam::{Beam, Layer};
use super::gauge::Gauge;
use super::map::{Cell, Map};
use super::pace::Pace;
use super::position::{Limits, Position};
use super::reduction::Reduction;
use super::score::{Pull, Scorer};
use super::style::Style;
use super::sweep;
use super::task::Task;
use crate::resources::Halt;

/// A sweep is taken back unless its moves bring the tiles this much nearer, on average.
const LEAST_GAIN: f32 = 0.1;

#[derive(Debug)]
pub(super) struct Descent<'a> {
    pub map: &'a Map,
    pub gauge: &'a Gauge,
    pub task: &'a Task,
    pub limits: Limits<'a>,
    pub pace: &'a mut Pace,
    pub position: Position,
    pub beam: Beam<'a>,
    pub style: Style,
}

impl Descent<'_> {
    /// On a rectangle, this ends at the goal. Elsewhere it may leave some tiles out of place.
    pub fn run(&mut self) -> Result<(), Halt> {
        let (map, task, gauge) = (self.map, self.task, self.gauge);
        let mut order = map.spread(&[task.end]).0;
        order.reverse();
        self.sweeps(&order)?;
        let blank = self.position.blank;
        let mut reduction = map.grid.as_ref().map(|grid| Reduction::new(map, grid, task, blank));
        let order = reduction.as_ref().map_or(&order, |reduction| &reduction.order);
        let mut scorer = Scorer::new(map, task, gauge, order);
        scorer.pull = self.style.focus;
        // The beam may undo what was forced, so each time it is forced further.
        let mut forced = 0;
        while let Some(placed) = self.focus(&mut scorer)? {
            let Some(reduction) = &mut reduction else {
                if placed == scorer.order.len() {
                    break;
                }
                scorer.skip(placed);
                continue;
            };
            forced = forced.max(placed);
            let Some(&last) = scorer.order.get(forced) else {
                return reduction.finish(&mut self.position, &mut self.limits);
            };
            reduction.fill(&mut self.position, last, &mut self.limits)?;
            forced += 1;
        }
        Ok(())
    }

    /// The mean distance of a cell's tile from home.
    fn distance(&self) -> f32 {
        let gap = self.task.gap(&self.position, |from, to| self.gauge.distance(from, to));
        gap as f32 / self.map.len() as f32
    }

    fn advance(&mut self, scorer: &Scorer<'_>) -> Result<Layer, Halt> {
        let width = self.pace.width(self.beam.len(), self.position.walk.len(), &mut self.limits)?;
        let watch = self.limits.watch;
        self.beam.advance(&mut self.position, scorer, width, || watch.check())
    }

    fn sweeps(&mut self, order: &[Cell]) -> Result<(), Halt> {
        let (map, task, gauge) = (self.map, self.task, self.gauge);
        let mut scorer = Scorer::new(map, task, gauge, order);
        let mut distance = self.distance();
        while distance > self.style.near {
            let (route, steps) = (sweep::route(map, self.position.blank), self.position.walk.len());
            let stiffness = self.style.stiffness * distance;
            if let Some(grid) = &map.grid {
                scorer.slope = sweep::slope(map, grid, gauge, task, &self.position);
            }
            let layers = (map.len() as f32 * self.style.dwell) as usize;
            self.beam.restart(&self.position, scorer.root(&self.position));
            for layer in 0..layers {
                scorer.pull = Pull::Guide { cell: route[layer * route.len() / layers], stiffness };
                match self.advance(&scorer)? {
                    Layer::Solved => return Ok(()),
                    Layer::Grown(_) => {}
                    Layer::Spent => self.beam.restart(&self.position, scorer.root(&self.position)),
                }
            }
            self.beam.choose(&mut self.position);
            let before = std::mem::replace(&mut distance, self.distance());
            if before - distance < LEAST_GAIN * self.style.dwell {
                while self.position.walk.len() > steps {
                    self.position.retreat(map);
                }
                break;
            }
        }
        Ok(())
    }

    /// Runs the beam until it meets the goal, or else stalls with this many tiles placed.
    fn focus(&mut self, scorer: &mut Scorer<'_>) -> Result<Option<usize>, Halt> {
        let root = scorer.root(&self.position);
        if scorer.is_solved(root) {
            return Ok(None);
        }
        self.beam.restart(&self.position, root);
        let (mut above_record, mut idle) = (-root.score, 0);
        while idle < self.style.patience {
            match self.advance(scorer)? {
                Layer::Solved => return Ok(None),
                Layer::Grown(change) => (above_record, idle) = (above_record + change, idle + 1),
                Layer::Spent => break,
            }
            if above_record < -0.01 {
                (above_record, idle) = (0.0, 0);
            }
        }
        self.beam.choose(&mut self.position);
        (0..idle).for_each(|_| self.position.retreat(self.map));
        Ok(Some(scorer.placed(&self.position, 0).into()))
    }
}
