//! The requests that may take long: dealing, solving and counting.

use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::Json;
use axum::extract::State;
use axum::response::Response;
use permutant::{Deal, Halt, Options, Origin, Solver, Status};
use serde::Deserialize;
use serde_json::{Value, json};

use super::problem::{Posted, Problem};
use super::puzzles::Source;
use super::{Shared, texts};
use crate::commands::explore;
use crate::output::answer::Record;

const FAST_TIME: Duration = Duration::from_secs(1);
const FARTHEST: usize = 6;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DealRequest {
    puzzle: Source,
    distance: Option<u64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SolveRequest {
    puzzle: Source,
    state: String,
    #[serde(default)]
    fast: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ExploreRequest {
    puzzle: Source,
}

pub async fn deal(
    State(shared): State<Arc<Shared>>,
    body: Posted<DealRequest>,
) -> Result<Response, Problem> {
    let (Json(DealRequest { puzzle, distance }), own) = (body?, shared.clone());
    let work = move |options| {
        let (puzzle, mut deal) = (own.puzzles.get(puzzle)?, Deal::default());
        (deal.seed, deal.distance) = (RandomState::new().hash_one(0), distance.map(|d| d..=d));
        let dealt =
            puzzle.scramble(Origin::To(puzzle.goal()), &deal, &options)?.next().transpose()?;
        Ok(json!({ "state": dealt.map(|dealt| puzzle.format_state(&dealt.state)) }))
    };
    shared.jobs.search(work).await
}

pub async fn solve(
    State(shared): State<Arc<Shared>>,
    body: Posted<SolveRequest>,
) -> Result<Response, Problem> {
    let (Json(SolveRequest { puzzle, state, fast }), own) = (body?, shared.clone());
    let work = move |mut options: Options| {
        let puzzle = own.puzzles.get(puzzle)?;
        let (state, limit) = (texts::state(&puzzle, &state)?, options.time.unwrap_or(FAST_TIME));
        let (turn, began) = (if fast { limit.min(FAST_TIME) } else { limit }, Instant::now());
        (options.fast, options.time) = (fast, Some(turn));
        let solver = Solver::new(&puzzle, options);
        let mut outcome = solver.solve(&state, puzzle.goal())?;
        // A second is too little for some puzzles, but what it has prepared is kept for the next.
        while outcome.status == Status::Stopped(Halt::Time) && began.elapsed() < limit - turn {
            outcome = solver.solve(&state, puzzle.goal())?;
        }
        Ok(json!(Record::of(&puzzle, &outcome)))
    };
    shared.jobs.search(work).await
}

/// Distances run towards the goal, so that a farthest state is a hardest one to solve.
pub async fn explore(
    State(shared): State<Arc<Shared>>,
    body: Posted<ExploreRequest>,
) -> Result<Response, Problem> {
    let (Json(ExploreRequest { puzzle }), own) = (body?, shared.clone());
    let work = move |options| -> Result<Value, Problem> {
        let puzzle = own.puzzles.get(puzzle)?;
        let census = puzzle.explore(Origin::To(puzzle.goal()), FARTHEST, &options)?;
        Ok(json!(explore::Record::of(&puzzle, &census)))
    };
    shared.jobs.search(work).await
}
