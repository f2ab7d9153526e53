//! The files of the page, and its requests.

use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;

use axum::extract::State;
use axum::extract::rejection::JsonRejection;
use axum::http::header::CONTENT_TYPE;
use axum::response::Response;
use axum::routing::{get, post};
use axum::{Json, Router};
use include_dir::{Dir, include_dir};
use permutant_api::{Problem, Puzzles, Quick, Search, parse};
use serde::Deserialize;
use serde_json::{Value, json};

use super::jobs::Jobs;
use super::refusal::Refusal;

static PAGE: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/page");
const TYPES: [(&str, &str); 4] = [
    ("html", "text/html; charset=utf-8"),
    ("css", "text/css"),
    ("svg", "image/svg+xml"),
    ("js", "text/javascript"),
];

/// A body that may not be the JSON that was expected.
type Posted<T = Value> = Result<Json<T>, JsonRejection>;

/// What all requests share.
pub struct Shared {
    pub puzzles: Puzzles,
    pub jobs: Jobs,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Cancel {
    id: String,
}

pub fn routes() -> Router<Arc<Shared>> {
    let mut router = Router::new();
    for file in PAGE.files() {
        let name = file.path().to_string_lossy();
        let Some(&(_, kind)) = TYPES.iter().find(|own| name.ends_with(own.0)) else { continue };
        let path = format!("/{}", if name == "index.html" { "" } else { &name });
        router = router
            .route(&path, get(move || async move { ([(CONTENT_TYPE, kind)], file.contents()) }));
    }
    for route in ["open", "play", "detect"] {
        router = router
            .route(&format!("/api/{route}"), post(move |shared, body| quick(route, shared, body)));
    }
    for route in ["deal", "solve", "explore"] {
        router = router
            .route(&format!("/api/{route}"), post(move |shared, body| search(route, shared, body)));
    }
    router
        .route("/api/builtins", get(|shared| quick("builtins", shared, Ok(Json(json!({}))))))
        .route("/api/cancel", post(cancel))
}

async fn quick(
    route: &'static str,
    State(shared): State<Arc<Shared>>,
    body: Posted,
) -> Result<Json<Value>, Refusal> {
    let (request, own) = (parse::<Quick>(route, body?.0)?, shared.clone());
    shared.jobs.quick(move || request.answer(&own.puzzles)).await.map(Json)
}

async fn search(
    route: &'static str,
    State(shared): State<Arc<Shared>>,
    body: Posted,
) -> Result<Response, Refusal> {
    let (request, own) = (parse::<Search>(route, body?.0)?, shared.clone());
    let work = move |options, kept: &mut _| -> Result<Value, Problem> {
        request.answer(&own.puzzles, options, kept, RandomState::new().hash_one(0))
    };
    shared.jobs.search(work).await
}

async fn cancel(
    State(shared): State<Arc<Shared>>,
    body: Posted<Cancel>,
) -> Result<Json<Value>, Refusal> {
    Ok(Json(json!({ "cancelled": shared.jobs.cancel(&body?.id) })))
}
