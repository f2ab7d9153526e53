//! Visiting states in order of distance: to count them, and to fill the solver's tables.

mod census;
mod choice;
mod closed_set;
mod dense;
mod list;
mod packed;
mod set;
mod slabs;
#[cfg(test)]
mod tests;

pub use census::{Census, Origin};
pub(crate) use closed_set::{ClosedSet, UNBOUNDED};
pub(crate) use dense::{Band, Blueprint, Dense, FullTable, Reach, shape};
pub(crate) use slabs::follow;
