//! The requests that may take long: dealing, solving and counting.

use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;
use std::time::Duration;

use axum::Json;
use axum::extract::State;
use axum::response::Response;
use permutant::{Deal, Origin, Solver};
use serde::Deserialize;
use serde_json::{Value, json};

use super::Shared;
use super::problem::{Posted, Problem};
use super::puzzles::Source;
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
    let work = move |mut options: permutant::Options| {
        let puzzle = own.puzzles.get(puzzle)?;
        let (state, limit) = (puzzle.parse_state(&state)?, options.time);
        options.fast = fast;
        options.time = limit.map(|limit| if fast { limit.min(FAST_TIME) } else { limit });
        let mut outcome = Solver::new(&puzzle, options.clone()).solve(&state, puzzle.goal())?;
        // A second is too little for some puzzles, which then get a share of the limit.
        if let (true, Some(permutant::Halt::Time), None) =
            (fast, outcome.status.halt(), outcome.moves())
        {
            options.time = limit.map(|limit| limit / 4);
            outcome = Solver::new(&puzzle, options).solve(&state, puzzle.goal())?;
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
