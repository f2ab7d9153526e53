//! Pattern databases for any puzzle whose moves form a group.
//!
//! A projection forgets some of what tells the pieces apart, so a distance in it is a lower bound.
//! It is split into a few coordinates. Each is found from a sum of weights, one for the code in each
//! slot; and so is the coordinate of a state's mirror image, or of its inverse, with other weights.
//! A search therefore never ranks, conjugates or inverts a state.

mod abstraction;
mod choice;
mod coordinate;
mod cosets;
mod database;
mod fill;
mod neighbours;
mod plan;
mod reader;
mod strips;
#[cfg(test)]
mod tests;
mod transitions;

pub(crate) use abstraction::OrbitAbstraction;
pub(crate) use choice::{Chooser, ProjectionSeries};
pub(crate) use database::Database;
pub(crate) use plan::Projection;
pub(crate) use reader::{Reader, View};

/// The most coordinates in a projection.
const MOST_COORDINATES: usize = 4;
/// A coordinate's value is two bytes, one of whose numbers stands for none.
const MOST_VALUES: usize = u16::MAX as usize;
