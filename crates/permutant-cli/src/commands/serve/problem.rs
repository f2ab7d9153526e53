//! Why a request was refused, as JSON.

use axum::Json;
use axum::extract::rejection::JsonRejection;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use permutant::{Error, ErrorKind};
use serde::Serialize;

/// A body that may not be the JSON that was expected.
pub type Posted<T> = Result<Json<T>, JsonRejection>;

#[derive(Debug, Serialize)]
pub struct Problem {
    #[serde(skip)]
    status: StatusCode,
    error: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    help: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    place: Option<Box<Place>>,
}

#[derive(Debug, Serialize)]
struct Place {
    line: usize,
    column: usize,
    width: usize,
    text: String,
}

impl Problem {
    pub fn new(status: StatusCode, cause: impl Into<String>) -> Self {
        Self { status, error: cause.into(), help: None, place: None }
    }

    pub fn bad_input(cause: impl Into<String>, help: &str) -> Self {
        Self { help: Some(help.into()), ..Self::new(StatusCode::UNPROCESSABLE_ENTITY, cause) }
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        let status = match error.kind() {
            ErrorKind::System => StatusCode::INTERNAL_SERVER_ERROR,
            _ => StatusCode::UNPROCESSABLE_ENTITY,
        };
        let place = error.place().cloned().map(|place| {
            Box::new(Place {
                line: place.line,
                column: place.column,
                width: place.width,
                text: place.text,
            })
        });
        Self { status, error: error.cause().into(), help: error.help().map(Into::into), place }
    }
}

impl From<JsonRejection> for Problem {
    fn from(rejection: JsonRejection) -> Self {
        Self::new(rejection.status(), rejection.body_text())
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        (self.status, Json(self)).into_response()
    }
}
