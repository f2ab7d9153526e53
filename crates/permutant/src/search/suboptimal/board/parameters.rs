//! The parameters of one run of the beam: its width, which is set so that it ends when its time does,
//! and its weights.

use std::time::Duration;

use super::graph::BoardGraph;
use super::position::Limits;
use super::score::Attractor;
use crate::resources::Halt;

/// The work between looks at the clock, in states: about a fifth of a millisecond.
const STRETCH: usize = 1024;
/// What a layer takes beside its states, counted in states.
const OVERHEAD: usize = 1;
/// The seconds for a state, until they have been measured.
const FIRST_GUESS: f64 = 150e-9;
/// How many states it takes for a change of speed to be believed.
const INERTIA: f64 = 200_000.0;

#[derive(Clone, Copy, Debug)]
pub(super) struct WidthSchedule {
    /// A narrower beam would gain nothing by its speed.
    least_width: usize,
    most_width: usize,
    width: usize,
    expected_layers: f64,
    /// Whether that is from a whole run.
    is_measured: bool,
    layers: usize,
    /// The seconds for a state, and the states that it rests on.
    rate: f64,
    evidence: f64,
    /// When the clock was last read, and the states since.
    stretch: (Duration, usize),
}

impl WidthSchedule {
    pub fn new(expected_layers: f64, least_width: usize) -> Self {
        let stretch = (Duration::ZERO, 0);
        Self {
            least_width,
            most_width: 0,
            width: 0,
            expected_layers,
            is_measured: false,
            layers: 0,
            rate: FIRST_GUESS,
            evidence: STRETCH as f64,
            stretch,
        }
    }

    /// The width at which a whole run would take `time`.
    pub fn width_for(&self, time: Duration) -> usize {
        let layers_left =
            (self.expected_layers - self.layers as f64).max(self.expected_layers / 30.0);
        ((time.as_secs_f64() / self.rate / layers_left) as usize).saturating_sub(OVERHEAD)
    }

    pub fn start(&mut self, most_width: usize, time: Duration, now: Duration) {
        (self.most_width, self.layers, self.stretch) = (most_width, 0, (now, 0));
        self.plan(time);
    }

    /// The next run is expected to be a little shorter than this one, as it will be wider.
    pub fn finish(&mut self) {
        self.expected_layers = (0.9 * std::mem::take(&mut self.layers) as f64).max(10.0);
        self.is_measured = true;
    }

    /// For a run of this share of the layers.
    pub fn for_share(self, share: f64) -> Self {
        Self { expected_layers: self.expected_layers * share, ..self }
    }

    /// Takes a new guess at the layers that are left, unless a whole run has shown better.
    pub fn expect(&mut self, layers: f64) {
        if !self.is_measured {
            self.expected_layers = self.layers as f64 + layers;
        }
    }

    pub fn planned_width(&self) -> usize {
        self.width
    }

    fn plan(&mut self, time: Duration) {
        self.width = self.width_for(time).min(self.most_width).max(self.least_width);
    }

    /// The width for the children of a layer of `states`, with a walk of `steps` made.
    #[inline]
    pub fn width(
        &mut self,
        states: usize,
        steps: usize,
        limits: &mut Limits<'_>,
    ) -> Result<usize, Halt> {
        self.layers += 1;
        if self.stretch.1 >= STRETCH {
            let states = self.stretch.1 as u64;
            limits.deadline.count(states, states * (FIRST_GUESS * 1e9) as u64);
            limits.check(steps)?;
            let (since, states) =
                std::mem::replace(&mut self.stretch, (limits.deadline.elapsed(), 0));
            let seconds = (self.stretch.0 - since).as_secs_f64();
            self.rate = (self.rate * self.evidence + seconds) / (self.evidence + states as f64);
            self.evidence = INERTIA.min(self.evidence + states as f64);
            self.plan(limits.deadline.remaining());
        }
        self.stretch.1 += states + OVERHEAD;
        Ok(self.width)
    }
}

/// A beam that is narrower than this needs firm guidance.
const NARROW: usize = 200;
/// On fewer cells, the blank gets everywhere without being led.
const FEW_CELLS: usize = 40;
/// Runs differ by these factors, so that they take different ways.
const FACTORS: [f32; 5] = [1.0, 0.85, 1.15, 0.7, 1.3];

/// They were fitted on random boards from 5x5 to 100x100.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tuning {
    /// The guided passes end at this mean distance of the tiles from home.
    pub near: f32,
    /// The moves of a guided pass, for each cell.
    pub dwell: f32,
    /// Of the spring that leads the blank, for each step of the mean distance.
    pub stiffness: f32,
    /// Of [`Attractor::Focus`].
    weights: [f32; 3],
    /// After this many layers with no better state, the beam has stalled.
    pub patience: usize,
}

impl Tuning {
    pub fn new(graph: &BoardGraph, width: usize, variant: usize) -> Self {
        let is_compact =
            graph.grid.as_ref().is_some_and(|grid| grid.size.iter().all(|&side| side <= 10));
        let (factor, is_small) = (FACTORS[variant % FACTORS.len()], graph.len() < FEW_CELLS);
        // Conflicts keep a beam from most of the states in which it would stall, so it needs less guidance.
        let weights = match (width < NARROW, is_small, graph.wide_grid().is_some()) {
            (true, false, true) => [3.0, 0.9, 1.5],
            (true, false, false) => [6.0, 1.5, 1.5],
            (false, true, true) => [1.0, 0.7, 0.0],
            (false, true, false) => [2.0, 1.2, 0.0],
            (.., true) => [1.5, 1.2, 0.0],
            (.., false) => [3.0, 2.0, 0.0],
        }
        .map(|weight: f32| weight * factor);
        let stiffness = (0.06 + 0.6 / width as f32) * factor;
        let (near, dwell, stiffness) = match (graph.slides_lines(), graph.grid.is_some()) {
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

    pub fn focus(&self, urgency: f32) -> Attractor {
        let [reward, fetch, carry] = self.weights.map(|weight| weight * urgency);
        Attractor::Focus { reward, fetch, carry }
    }
}

/// About how many layers it takes to place `tiles` that are near their homes.
pub(super) fn focus_layers(graph: &BoardGraph, tiles: usize) -> f64 {
    let each = match (&graph.grid, graph.slides_lines()) {
        (None, _) => 50.0,
        (_, true) => 11.0,
        (_, false) => 18.0,
    };
    (tiles + 1) as f64 * each
}
