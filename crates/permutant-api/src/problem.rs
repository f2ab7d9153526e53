//! Why a request was refused, as JSON.

use permutant::{Error, ErrorKind};
use serde::Serialize;

pub type Result<T> = std::result::Result<T, Problem>;

#[derive(Clone, Debug, Serialize)]
pub struct Problem {
    #[serde(skip)]
    pub kind: ErrorKind,
    error: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    help: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    place: Option<Box<Place>>,
}

#[derive(Clone, Debug, Serialize)]
struct Place {
    line: usize,
    column: usize,
    width: usize,
    text: String,
}

impl Problem {
    pub fn new(cause: impl Into<String>) -> Self {
        Self { kind: ErrorKind::Usage, error: cause.into(), help: None, place: None }
    }

    pub fn bad_input(cause: impl Into<String>, help: &str) -> Self {
        Self { help: Some(help.into()), ..Self::new(cause) }
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        let place = error.place().cloned().map(|place| {
            Box::new(Place {
                line: place.line,
                column: place.column,
                width: place.width,
                text: place.text,
            })
        });
        Self {
            kind: error.kind(),
            error: error.cause().into(),
            help: error.help().map(Into::into),
            place,
        }
    }
}

impl From<serde_json::Error> for Problem {
    fn from(error: serde_json::Error) -> Self {
        Self::new(error.to_string())
    }
}
