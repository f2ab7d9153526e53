//! Results as dicts, whose keys are the fields of Python's classes.

use permutant::{Outcome, Puzzle, Report};
use pyo3::prelude::*;

use crate::model::names;

#[derive(IntoPyObject)]
pub struct Answer {
    status: &'static str,
    length: Option<usize>,
    cost: Option<u64>,
    lower_bound: Option<u64>,
    reason: Option<String>,
    solutions: Vec<Vec<String>>,
    stats: Option<Stats>,
    stages: Vec<Stage>,
}

#[derive(IntoPyObject)]
struct Stage {
    goal: String,
    status: &'static str,
    moves: Vec<String>,
    length: Option<usize>,
    cost: Option<u64>,
}

#[derive(IntoPyObject)]
struct Stats {
    engine: String,
    nodes: u64,
    seconds: f64,
    tables: Vec<String>,
}

#[derive(IntoPyObject)]
pub struct Census {
    states: u64,
    depth: u64,
    farthest: Vec<String>,
    complete: bool,
    reason: Option<String>,
    counts: Vec<u64>,
}

#[derive(IntoPyObject)]
pub struct Info {
    /// This and the next are in decimal.
    states: Option<String>,
    symmetries: Option<String>,
    /// The orientations of each, and the cells of its pieces.
    orbits: Option<Vec<(usize, Vec<Vec<usize>>)>>,
    bounds: Vec<String>,
    reason: Option<String>,
}

impl Answer {
    pub fn of(puzzle: &Puzzle, outcome: Outcome) -> Self {
        let solutions = outcome.solutions.iter().map(|moves| names(puzzle, moves)).collect();
        let Report { status, length, cost, lower_bound, .. } = outcome.report(puzzle);
        let moves = outcome.moves().unwrap_or_default();
        let stage = |own: &permutant::Stage| {
            let Report { status, length, cost, .. } = own.report(puzzle, moves);
            Stage {
                goal: own.goal.to_string(),
                status,
                moves: names(puzzle, &moves[own.moves.clone()]),
                length,
                cost,
            }
        };
        let stages = outcome.stages.iter().take(1).flatten().map(stage).collect();
        let stats =
            outcome.stats.map(|permutant::Stats { engine, nodes, time, tables, .. }| Stats {
                engine,
                nodes,
                seconds: time.as_secs_f64(),
                tables,
            });
        Self { status, length, cost, lower_bound, reason: outcome.reason, solutions, stats, stages }
    }
}

impl Census {
    pub fn of(puzzle: &Puzzle, census: permutant::Census) -> Self {
        Self {
            states: census.states(),
            depth: census.depth(),
            farthest: census.farthest.iter().map(|state| puzzle.format_state(state)).collect(),
            complete: census.halt.is_none(),
            reason: census.reason(),
            counts: census.counts,
        }
    }
}

impl Info {
    pub fn of(info: permutant::Info) -> Self {
        let permutant::Info { states, symmetries, orbits, bounds, halt, .. } = info;
        let orbits =
            orbits.map(|all| all.into_iter().map(|own| (own.orientations, own.slots)).collect());
        Self { states, symmetries, orbits, bounds, reason: halt.map(|halt| halt.to_string()) }
    }
}
