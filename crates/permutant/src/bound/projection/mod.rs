//! Pattern databases for any puzzle whose moves form a group and can each be undone by one.
//!
//! A projection forgets some of what tells the pieces apart, so a distance in it is a lower bound.
//! It is split into a few coordinates, each small enough to have a table of what every move does
//! to it. A search then carries the coordinates along, and never ranks a state.

mod candidates;
mod choice;
mod coordinate;
mod database;
mod fill;

pub(crate) use choice::Chooser;
pub(crate) use coordinate::Projection;
pub(crate) use database::{Cursor, Database};

/// The most coordinates in a projection.
const MOST_COORDINATES: usize = 4;
/// A coordinate's value is two bytes.
const MOST_VALUES: usize = 1 << 16;
