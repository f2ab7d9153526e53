//! Visiting states in order of distance: to count them, and to fill the solver's tables.

mod census;
mod closed_set;
mod dense;
mod explore;
mod external;
mod list;
mod packed;
mod set;
mod slabs;
#[cfg(test)]
mod tests;

pub use census::{Census, Origin};
pub(crate) use census::{STEPS_FOR_STRUCTURE, foresee};
pub(crate) use closed_set::{ClosedSet, UNBOUNDED};
pub(crate) use dense::{Band, Blueprint, Dense, DistanceTable, FullTable, Reach, shape};
pub(crate) use external::follow;
pub(crate) use list::List;
pub(crate) use set::StateSet;
