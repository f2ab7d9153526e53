//! Visiting states in order of distance: to count them, and to fill the solver's tables.

mod ball;
mod census;
mod choice;
mod dense;
mod list;
mod packed;
mod set;
mod slabs;
#[cfg(test)]
mod tests;

pub(crate) use ball::{Ball, UNBOUNDED};
pub use census::{Census, Origin};
pub(crate) use dense::{Band, Blueprint, Dense, FullTable, Reach, shape};
pub(crate) use slabs::follow;
