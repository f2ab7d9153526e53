//! The library's errors as Python's exceptions.

use permutant::{Error, ErrorKind};
use pyo3::exceptions::PyOSError;
use pyo3::{PyErr, import_exception};

import_exception!(permutant._errors, PuzzleError);
import_exception!(permutant._errors, LimitError);

pub fn raised(error: Error) -> PyErr {
    raised_in("", &error)
}

/// `whose` names the argument at fault, unless it is empty.
pub fn raised_in(whose: &str, error: &Error) -> PyErr {
    let message = if whose.is_empty() { error.to_string() } else { format!("{whose}: {error}") };
    let place = error.place();
    match error.kind() {
        ErrorKind::Limit => LimitError::new_err(message),
        ErrorKind::System => PyOSError::new_err(message),
        _ => PuzzleError::new_err((message, place.map(|p| p.line), place.map(|p| p.column))),
    }
}

pub fn refusal(message: impl Into<String>) -> PyErr {
    PuzzleError::new_err(message.into())
}
