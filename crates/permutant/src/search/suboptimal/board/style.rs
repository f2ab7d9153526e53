//! The weights of one run of the beam. They were fitted on random boards from 5x5 to 100x100.

use super::map::Map;
use super::score::Pull;

/// A beam that is narrower than this needs firm guidance.
const NARROW: usize = 200;
/// On fewer cells, the blank gets everywhere without being led.
const FEW_CELLS: usize = 40;
/// Runs differ by these factors, so that they take different ways.
const FACTORS: [f32; 5] = [1.0, 0.85, 1.15, 0.7, 1.3];

#[derive(Clone, Copy, Debug)]
pub(super) struct Style {
    /// The sweeps end at this mean distance of the tiles from home.
    pub near: f32,
    /// The moves of a sweep, for each cell.
    pub dwell: f32,
    /// Of the spring that leads the blank, for each step of the mean distance.
    pub stiffness: f32,
    /// Of [`Pull::Focus`].
    weights: [f32; 3],
    /// After this many layers with no better state, the beam has stalled.
    pub patience: usize,
}

impl Style {
    pub fn new(map: &Map, width: usize, variant: usize) -> Self {
        let is_compact =
            map.grid.as_ref().is_some_and(|grid| grid.size.iter().all(|&side| side <= 10));
        let (factor, is_small) = (FACTORS[variant % FACTORS.len()], map.len() < FEW_CELLS);
        let weights = match (width < NARROW, is_small) {
            (true, false) => [6.0, 1.5, 1.5],
            (false, true) => [2.0, 1.2, 0.0],
            _ => [3.0, 2.0, 0.0],
        }
        .map(|weight: f32| weight * factor);
        let stiffness = (0.06 + 0.6 / width as f32) * factor;
        let (near, dwell, stiffness) = match (map.slides_lines(), map.grid.is_some()) {
            (true, _) => (1.8, 0.5, stiffness / 15.0),
            (false, true) => (1.7, 1.0, stiffness),
            // The spring must hold the blank against a slope that is not charged for.
            (false, false) => (2.0, 1.2, stiffness + 0.15),
        };
        Self {
            near: if is_small || (is_compact && width > 5 * NARROW) { f32::INFINITY } else { near },
            dwell,
            stiffness,
            weights,
            patience: if width < NARROW { 10 } else { 20 },
        }
    }

    pub fn focus(&self, urgency: f32) -> Pull {
        let [reward, fetch, carry] = self.weights.map(|weight| weight * urgency);
        Pull::Focus { reward, fetch, carry }
    }
}

/// About how many layers it takes to place `tiles` that are near their homes.
pub(super) fn focus_layers(map: &Map, tiles: usize) -> f64 {
    let each = match (&map.grid, map.slides_lines()) {
        (None, _) => 50.0,
        (_, true) => 11.0,
        (_, false) => 18.0,
    };
    (tiles + 1) as f64 * each
}
