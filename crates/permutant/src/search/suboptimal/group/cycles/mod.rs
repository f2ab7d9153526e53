//! Words that cycle three pieces of one orbit, and change nothing else.
//!
//! The `search` finds some short ones. Their conjugates give all the others: a `table` has each cycle
//! of a small orbit, and the cheapest of a large one. `pairs` makes the rest from a cycle for each two places.

mod commutators;
mod meeting;
mod pairs;
mod pool;
mod search;
mod table;

pub(super) use pool::Triple;
pub(super) use search::CycleSearch;
pub(super) use table::{CycleTable, Variant, spelt};
