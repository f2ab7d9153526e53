//! The requests that may take long: dealing, solving and counting.

use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use axum::response::Response;
use permutant::{Deal, Options, Origin, Solver};
use serde::Deserialize;
use serde_json::{Value, json};

use super::problem::{Posted, Problem};
use super::puzzles::Source;
use super::{Shared, solving, texts};
use crate::commands::explore;
use crate::output::answer::Record;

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
    /// The goal, in place of the puzzle's own.
    to: Option<String>,
    wildcards: Option<usize>,
    after: Option<String>,
    #[serde(default)]
    fast: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ExploreRequest {
    puzzle: Source,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CancelRequest {
    id: String,
}

pub async fn deal(
    State(shared): State<Arc<Shared>>,
    body: Posted<DealRequest>,
) -> Result<Response, Problem> {
    let (Json(DealRequest { puzzle, distance }), own) = (body?, shared.clone());
    let work = move |options, kept: &mut Option<Solver>| {
        *kept = None;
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
    let (Json(SolveRequest { puzzle, state, to, wildcards, after, fast }), own) =
        (body?, shared.clone());
    let work = move |mut options: Options, kept: &mut Option<Solver>| {
        let request = texts::request(own.puzzles.get(puzzle)?, &state, to.as_deref(), wildcards)?;
        let puzzle = &request.puzzle;
        let (state, after) = (texts::state(puzzle, &state)?, texts::after(puzzle, after)?);
        options.fast = fast;
        let same = kept.take().filter(|solver| solver.is_for(puzzle));
        let solver = kept.insert(same.unwrap_or_else(|| Solver::new(puzzle, options.clone())));
        let outcome = solving::solve(solver, &request, &state, after, &options)?;
        Ok(json!(Record::of(puzzle, &outcome)))
    };
    shared.jobs.search(work).await
}

/// Distances run towards the goal, so that a farthest state is a hardest one to solve. With
/// rotations that would count each state in every orientation, so they run from the solved state.
pub async fn explore(
    State(shared): State<Arc<Shared>>,
    body: Posted<ExploreRequest>,
) -> Result<Response, Problem> {
    let (Json(ExploreRequest { puzzle }), own) = (body?, shared.clone());
    let work = move |options, kept: &mut Option<Solver>| -> Result<Value, Problem> {
        *kept = None;
        let puzzle = own.puzzles.get(puzzle)?;
        let (origin, name) = match puzzle.has_rotations() {
            true => (Origin::From(puzzle.solved()), "solved"),
            false => (Origin::To(puzzle.goal()), "goal"),
        };
        let census = puzzle.explore(origin, FARTHEST, &options)?;
        let mut record = json!(explore::Record::of(&puzzle, &census));
        record["origin"] = name.into();
        record["chart"] = census.chart().into();
        Ok(record)
    };
    shared.jobs.search(work).await
}

pub async fn cancel(
    State(shared): State<Arc<Shared>>,
    body: Posted<CancelRequest>,
) -> Result<Json<Value>, Problem> {
    Ok(Json(json!({ "cancelled": shared.jobs.cancel(&body?.id) })))
}
