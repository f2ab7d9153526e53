//! Runs the work of requests away from the thread that serves them, a limited number at a time.

use std::collections::HashMap;
use std::convert::Infallible;
use std::hash::{BuildHasher, RandomState};
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use axum::body::Body;
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use permutant::{Control, Options, Solver};
use permutant_api::Problem;
use serde_json::{Value, json};
use tokio::sync::Semaphore;
use tokio::task::{JoinError, spawn_blocking};
use tokio::time::timeout;

use super::refusal::Refusal;
use crate::output::json_line;
use crate::sync::lock;

const MOST_QUICK: usize = 4;
const BETWEEN_REPORTS: Duration = Duration::from_millis(100);
/// A search that was just cancelled frees its place within this time.
const WAIT_FOR_A_PLACE: Duration = Duration::from_secs(1);

pub struct Jobs {
    options: Options,
    quick: Arc<Semaphore>,
    searches: Arc<Semaphore>,
    running: Mutex<HashMap<String, Weak<Cancelling>>>,
    /// The solver of the last search, with its tables. The next takes it over, with its memory.
    kept: Arc<Mutex<Option<Solver>>>,
}

/// Dropped with the response, which is when its client has left.
struct Cancelling {
    id: String,
    control: Control,
}

impl Drop for Cancelling {
    fn drop(&mut self) {
        self.control.cancel();
    }
}

fn unless_panicked<T>(joined: Result<Result<T, Problem>, JoinError>) -> Result<T, Refusal> {
    joined
        .map_err(|_| {
            Refusal::new(StatusCode::INTERNAL_SERVER_ERROR, "this is a fault in permutant")
        })?
        .map_err(Refusal::from)
}

impl Jobs {
    pub fn new(options: Options, searches: usize) -> Self {
        let [quick, searches] =
            [MOST_QUICK, searches.min(Semaphore::MAX_PERMITS)].map(Semaphore::new).map(Arc::new);
        Self { options, quick, searches, running: Mutex::default(), kept: Arc::default() }
    }

    /// Stops a search, which still answers with what it has found. Whether it was running.
    pub fn cancel(&self, id: &str) -> bool {
        let running = lock(&self.running);
        running.get(id).and_then(Weak::upgrade).inspect(|search| search.control.cancel()).is_some()
    }

    fn register(&self, control: Control) -> Arc<Cancelling> {
        let id = format!("{:016x}", RandomState::new().hash_one(0));
        let search = Arc::new(Cancelling { id, control });
        let mut running = lock(&self.running);
        running.retain(|_, search| search.strong_count() > 0);
        running.insert(search.id.clone(), Arc::downgrade(&search));
        search
    }

    pub async fn quick<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> Result<T, Problem> + Send + 'static,
    ) -> Result<T, Refusal> {
        let place = self.quick.clone().acquire_owned().await;
        unless_panicked(spawn_blocking(move || (work(), place).0).await)
    }

    /// Answers with a line of progress now and then, and last the result or a problem. `work` gets the
    /// solver that was kept, and may leave one in its place.
    pub async fn search(
        &self,
        work: impl FnOnce(Options, &mut Option<Solver>) -> Result<Value, Problem> + Send + 'static,
    ) -> Result<Response, Refusal> {
        let place = timeout(WAIT_FOR_A_PLACE, self.searches.clone().acquire_owned())
            .await
            .map_err(|_| {
                Refusal::new(
                    StatusCode::TOO_MANY_REQUESTS,
                    "too many searches are running; cancel one, or wait",
                )
            })?;
        let (mut options, control) = (self.options.clone(), Control::default());
        options.control = control.clone();
        let kept = self.kept.clone();
        let task = move || {
            let keep = |new| std::mem::replace(&mut *lock(&kept), new);
            let mut solver = keep(None);
            let result = work(options, &mut solver);
            drop((solver.map(|solver| keep(Some(solver))), place));
            result
        };
        let running = (spawn_blocking(task), self.register(control));
        let lines = futures_util::stream::unfold(Some(running), |running| async {
            let (mut task, cancelling) = running?;
            let (line, running) = match timeout(BETWEEN_REPORTS, &mut task)
                .await
                .map(unless_panicked)
            {
                Err(_) => (json_line(&progress(&cancelling)), Some((task, cancelling))),
                Ok(Ok(result)) => (
                    json_line(
                        &json!({ "result": result, "warnings": cancelling.control.take_warnings() }),
                    ),
                    None,
                ),
                Ok(Err(refusal)) => (json_line(&refusal.1), None),
            };
            Some((Ok::<_, Infallible>(line), running))
        });
        Ok(([(CONTENT_TYPE, "application/x-ndjson")], Body::from_stream(lines)).into_response())
    }
}

fn progress(Cancelling { id, control }: &Cancelling) -> Value {
    let mut progress = permutant_api::progress(control);
    progress["id"] = json!(id);
    json!({ "progress": progress })
}
