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
    pub focus: Pull,
    /// After this many layers with no better state, the beam has stalled.
    pub patience: usize,
}

impl Style {
    pub fn new(map: &Map, width: usize, variant: usize) -> Self {
        let (factor, is_small) = (FACTORS[variant % FACTORS.len()], map.len() < FEW_CELLS);
        let [reward, fetch, carry] = match (width < NARROW, is_small) {
            (true, false) => [12.0, 2.5, 2.0],
            (false, true) => [2.0, 1.2, 0.0],
            _ => [3.0, 2.0, 0.0],
        }
        .map(|weight: f32| weight * factor);
        let stiffness = (0.05 + 0.7 / width as f32) * factor;
        let (near, dwell, stiffness) = match (map.slides_lines(), map.grid.is_some()) {
            (true, _) => (2.0, 0.5, stiffness / 20.0),
            (false, true) => (3.0, 1.3, stiffness),
            // The spring must hold the blank against a slope that is not charged for.
            (false, false) => (3.0, 1.5, stiffness + 0.15),
        };
        Self {
            near: if is_small { f32::INFINITY } else { near },
            dwell,
            stiffness,
            focus: Pull::Focus { reward, fetch, carry },
            patience: if width < NARROW { 10 } else { 20 },
        }
    }
}
