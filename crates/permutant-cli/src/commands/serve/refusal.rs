//! A problem, with its status in HTTP.

use axum::Json;
use axum::extract::rejection::JsonRejection;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use permutant::ErrorKind;
use permutant_api::Problem;

#[derive(Debug)]
pub struct Refusal(StatusCode, pub Problem);

impl Refusal {
    pub fn new(status: StatusCode, cause: impl Into<String>) -> Self {
        Self(status, Problem::new(cause))
    }
}

impl From<Problem> for Refusal {
    fn from(problem: Problem) -> Self {
        match problem.kind {
            ErrorKind::System => Self(StatusCode::INTERNAL_SERVER_ERROR, problem),
            _ => Self(StatusCode::UNPROCESSABLE_ENTITY, problem),
        }
    }
}

impl From<JsonRejection> for Refusal {
    fn from(rejection: JsonRejection) -> Self {
        Self::new(rejection.status(), rejection.body_text())
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        (self.0, Json(self.1)).into_response()
    }
}
