//! Runs the work of requests away from the thread that serves them, a limited number at a time.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use axum::body::Body;
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use permutant::{Activity, Control, Options};
use serde_json::{Value, json};
use tokio::sync::Semaphore;
use tokio::task::{JoinError, spawn_blocking};
use tokio::time::timeout;

use super::problem::Problem;
use crate::output::json_line;

const MOST_QUICK: usize = 4;
const BETWEEN_REPORTS: Duration = Duration::from_millis(100);
/// A search that was just cancelled frees its place within this time.
const WAIT_FOR_A_PLACE: Duration = Duration::from_secs(1);

pub struct Jobs {
    options: Options,
    quick: Arc<Semaphore>,
    searches: Arc<Semaphore>,
}

/// Dropped with the response, which is when its client has left.
struct Cancelling(Control);

impl Drop for Cancelling {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

fn unless_panicked<T>(joined: Result<Result<T, Problem>, JoinError>) -> Result<T, Problem> {
    joined.map_err(|_| {
        Problem::new(StatusCode::INTERNAL_SERVER_ERROR, "this is a fault in permutant")
    })?
}

impl Jobs {
    pub fn new(options: Options, searches: usize) -> Self {
        let [quick, searches] =
            [MOST_QUICK, searches.min(Semaphore::MAX_PERMITS)].map(Semaphore::new).map(Arc::new);
        Self { options, quick, searches }
    }

    pub async fn quick<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> Result<T, Problem> + Send + 'static,
    ) -> Result<T, Problem> {
        let place = self.quick.clone().acquire_owned().await;
        unless_panicked(spawn_blocking(move || (work(), place).0).await)
    }

    /// Answers with a line of progress now and then, and last the result or a problem.
    pub async fn search(
        &self,
        work: impl FnOnce(Options) -> Result<Value, Problem> + Send + 'static,
    ) -> Result<Response, Problem> {
        let place = timeout(WAIT_FOR_A_PLACE, self.searches.clone().acquire_owned())
            .await
            .map_err(|_| {
                Problem::new(
                    StatusCode::TOO_MANY_REQUESTS,
                    "too many searches are running; cancel one, or wait",
                )
            })?;
        let (mut options, control) = (self.options.clone(), Control::default());
        options.control = control.clone();
        let running = (spawn_blocking(move || (work(options), place).0), Cancelling(control));
        let lines = futures_util::stream::unfold(Some(running), |running| async {
            let (mut task, cancelling) = running?;
            let (line, running) =
                match timeout(BETWEEN_REPORTS, &mut task).await.map(unless_panicked) {
                    Err(_) => (json_line(&progress(&cancelling.0)), Some((task, cancelling))),
                    Ok(Ok(result)) => (
                        json_line(
                            &json!({ "result": result, "warnings": cancelling.0.take_warnings() }),
                        ),
                        None,
                    ),
                    Ok(Err(problem)) => (json_line(&problem), None),
                };
            Some((Ok::<_, Infallible>(line), running))
        });
        Ok(([(CONTENT_TYPE, "application/x-ndjson")], Body::from_stream(lines)).into_response())
    }
}

fn progress(control: &Control) -> Value {
    let now = control.progress();
    let activity = match now.activity {
        Activity::BuildingTables => "building tables",
        Activity::Counting => "counting",
        _ => "searching",
    };
    json!({ "progress": {
        "activity": activity, "depth": now.depth, "best": now.best, "states": now.states,
        "hopeless": now.is_hopeless,
    }})
}
