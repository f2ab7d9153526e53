//! Measures pruning power on sample states, to choose the views of tables and to foretell what a
//! larger table would save. The nodes of a search fall by a constant factor for each move that a
//! bound gains, so a sample weighs that factor to the power of minus its bound.

use std::collections::HashSet;
use std::convert::Infallible;
use std::sync::Arc;

use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::goal_tables::GoalTables;
use super::heuristic::idle_moves;
use crate::heuristic::pdb::{Database, Reader, View};
use crate::perm::ColdSort;
use crate::search::ida::typical_cost;
use crate::space::outline::OutlineSymmetry;

pub(super) const SAMPLES: usize = 256;
/// Views that agree on so many samples are taken to be one.
const TELLING: usize = 20;
const MOST_PROBES: usize = 24;
/// A further probe must leave at most this share of the nodes.
const WORTH_A_PROBE: f64 = 0.96;
/// A probe that the samples do not call for is tried if, alone, it leaves at most this many times
/// the nodes that a chosen one does.
const WEAKER: f64 = 2.5;
/// With the true factor of a steep puzzle, a few samples would decide everything.
const MOST_FACTOR: f64 = 4.0;
/// The logarithm of the number of sequences as long as the shortest sample walks.
const DEPTH_OF_INTEREST: f64 = 32.0;

#[derive(Debug)]
pub(super) struct SampleSet {
    /// The states, and their inverses.
    samples: [Vec<Vec<u8>>; 2],
    /// The logarithms of the factor for one move, and for one unit of cost.
    per_move: f64,
    per_unit: f64,
    /// The logarithm of the true factor, over `per_move`.
    steepness: f64,
}

/// One view of a table, and its bound on each sample.
#[derive(Debug)]
struct ViewSamples {
    view: View,
    bounds: Vec<u32>,
    /// A bit for each of the first moves that is not idle.
    busy: u128,
}

/// A table, with all its distinct views.
#[derive(Debug)]
pub(super) struct Sampled {
    pub database: Arc<Database>,
    readings: Vec<ViewSamples>,
    /// For each sample, its weight under all the views.
    pub weights: Vec<f64>,
}

/// What the probes so far say of a sample: the bound, and the moves that a solution of just that
/// cost could end with, and begin with.
#[derive(Clone, Copy)]
struct Standing {
    bound: u32,
    weight: f64,
    open: [u128; 2],
}

impl SampleSet {
    pub fn new(GoalTables { outline, move_set, growth, .. }: &GoalTables) -> Self {
        let (rng, inverses) = (&mut ChaCha8Rng::seed_from_u64(0), outline.inverse_moves());
        let least = (DEPTH_OF_INTEREST / growth.ln()).min(100.0) as usize;
        let sample = |_| {
            let (mut state, mut at) =
                (outline.goals[rng.random_range(0..outline.goals.len())].clone(), 0);
            let mut next = state.clone();
            for _ in 0..rng.random_range(least..=3 * least) {
                let edge = move_set.automaton.next[usize::from(at)].choose(rng).copied();
                let (step, later) = edge.unwrap_or((rng.random_range(0..inverses.len()) as u8, 0));
                outline.make(&inverses[usize::from(step)], &state, &mut next);
                (at, state, next) = (later, next, state);
            }
            state
        };
        let states = Vec::from_iter((0..SAMPLES).map(sample));
        let inverses = states.iter().map(|state| outline.inverse(state)).collect();
        let per_move = growth.min(MOST_FACTOR).ln();
        Self {
            samples: [states, inverses],
            per_move,
            steepness: growth.ln() / per_move,
            per_unit: per_move / typical_cost(outline.moves.iter().map(|step| step.cost)),
        }
    }

    pub fn weight(&self, bound: u32) -> f64 {
        (-self.per_unit * f64::from(bound)).exp()
    }

    /// What is left of a weight when its bound gains this many moves.
    pub fn share(&self, moves: f64) -> f64 {
        (-self.per_move * moves).exp()
    }

    /// What a saving of weight comes to in nodes.
    pub fn true_saving(&self, saving: f64) -> f64 {
        1.0 - (1.0 - saving).powf(self.steepness)
    }

    pub fn measure(
        &self,
        database: Database,
        GoalTables { outline, context, .. }: &GoalTables,
        symmetries: &[OutlineSymmetry],
    ) -> Sampled {
        let reader = Reader::new(&database, outline, symmetries, View::default());
        let bounds = |View { symmetry, inverts }, count: usize| {
            let samples = &self.samples[usize::from(inverts)][..count];
            database.bounds_through(outline, &reader, &symmetries[symmetry], samples)
        };
        let can_invert = database.can_invert(outline) && outline.is_reversible();
        let ways = [false, true].into_iter().filter(|&inverts| can_invert || !inverts);
        let views = ways.flat_map(|inverts| {
            (0..symmetries.len()).map(move |symmetry| View { symmetry, inverts })
        });
        let mut known = HashSet::new();
        let distinct = views.filter(|&view| known.insert(bounds(view, TELLING)));
        let Ok(readings) = context.threads.map(distinct, |view| {
            let idle = idle_moves(&database, symmetries, view).into_iter().zip(0..128);
            let busy = idle.map(|(is_idle, bit)| u128::from(!is_idle) << bit).sum();
            Ok::<_, Infallible>(ViewSamples { view, bounds: bounds(view, SAMPLES), busy })
        });
        let best = |sample: usize| {
            let bound = readings.iter().map(|reading| reading.bounds[sample]).max().unwrap_or(0);
            let mut open = [u128::MAX; 2];
            for reading in readings.iter().filter(|reading| reading.bounds[sample] == bound) {
                open[usize::from(reading.view.inverts)] &= reading.busy;
            }
            // If no move could end a solution of that cost, or begin it, there is none.
            bound + if open.contains(&0) { outline.cheapest() } else { 0 }
        };
        let weights = (0..SAMPLES).map(|sample| self.weight(best(sample))).collect();
        Sampled { database: database.into(), readings, weights }
    }

    /// The probes that prune the most beyond `floor`, a bound that is known already. Best first.
    pub fn select(
        &self,
        tables: &[&Sampled],
        floor: u32,
        moves: usize,
    ) -> Vec<(Arc<Database>, View)> {
        let (all, rest) = (u128::MAX >> (128 - moves.min(128)), 1.0 / (self.per_move.exp() - 1.0));
        let highest =
            tables.iter().map(|table| table.database.entries().highest()).max().unwrap_or(0);
        let weights: Vec<f64> = (0..=highest).map(|bound| self.weight(bound)).collect();
        let with = |mut standing: Standing, bound: u32, reading: &ViewSamples| {
            if bound > standing.bound {
                standing = Standing { bound, weight: weights[bound as usize], open: [all; 2] };
            }
            if bound == standing.bound {
                standing.open[usize::from(reading.view.inverts)] &= reading.busy;
            }
            standing
        };
        // A sample stands for the nodes that have its bound left, and for the fewer that have more.
        let nodes = |Standing { weight, open: [last, first], .. }: Standing| {
            let share = f64::from(first.count_ones()) / f64::from(all.count_ones());
            weight * (rest + if last == 0 { 0.0 } else { share })
        };
        let start = Standing { bound: floor, weight: self.weight(floor), open: [all; 2] };
        let (mut standings, mut chosen) = (vec![start; SAMPLES], Vec::new());
        // What a reading saves seldom grows as others are chosen, so most need no second look.
        let mut open: Vec<(f64, &Sampled, &ViewSamples)> = tables
            .iter()
            .flat_map(|&t| t.readings.iter().map(move |r| (f64::INFINITY, t, r)))
            .collect();
        while chosen.len() < MOST_PROBES {
            let now: f64 = standings.iter().copied().map(nodes).sum();
            let mut best = (now * (1.0 - WORTH_A_PROBE), None);
            open.cold_sort_by(|a, b| b.0.total_cmp(&a.0));
            for (index, (saving, _, reading)) in open.iter_mut().enumerate() {
                if 2.0 * *saving > best.0 {
                    let after =
                        standings.iter().zip(&reading.bounds).map(|(&s, &b)| with(s, b, reading));
                    *saving = now - after.map(nodes).sum::<f64>();
                    best = if *saving > best.0 { (*saving, Some(index)) } else { best };
                }
            }
            let Some((_, table, reading)) = best.1.map(|index| open.remove(index)) else { break };
            standings.iter_mut().zip(&reading.bounds).for_each(|(s, &b)| *s = with(*s, b, reading));
            chosen.push((table, reading));
        }
        // By now too few samples are left to judge by, so the search tries out the strongest others.
        let alone = |reading: &ViewSamples| {
            reading.bounds.iter().map(|&b| nodes(with(start, b, reading))).sum()
        };
        let weakest = chosen.iter().map(|(_, reading)| alone(reading)).fold(0.0, f64::max);
        open.iter_mut().for_each(|(left, _, reading)| *left = alone(reading));
        open.cold_sort_by(|a, b| a.0.total_cmp(&b.0));
        let others = open.into_iter().filter(|other| other.0 < WEAKER * weakest);
        let all = chosen.into_iter().chain(others.map(|(_, table, reading)| (table, reading)));
        all.take(MOST_PROBES)
            .map(|(table, reading)| (table.database.clone(), reading.view))
            .collect()
    }
}
