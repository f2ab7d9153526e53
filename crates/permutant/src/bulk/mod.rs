//! Many states at a time, for callers that bring their own search or keep states in arrays.

mod codes;
mod graph;
mod moves;
#[cfg(test)]
mod tests;

pub use graph::StateGraph;
pub use moves::{Edge, Neighbours};

use crate::error::Error;

/// `error`, as that of one state of many.
fn of_state(index: usize, error: &Error) -> Error {
    Error::new(error.kind(), format!("state {index}: {}", error.cause()))
}
