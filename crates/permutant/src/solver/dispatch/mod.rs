//! Solving with a work folder, or on several ranks.
//!
//! Rank 0 has the coordinator, which keeps the journal and the subtree logs, and hands out the inputs. Every
//! rank has a worker, which solves them with the usual engines. A rank that falls idle is given an
//! input that is already being searched, and the subtree log then shares out its parts.

mod coordinator;
mod job_table;
mod journal;
mod messages;
#[cfg(test)]
mod tests;
mod worker;

pub(super) use coordinator::{Dispatch, Order};
pub(crate) use worker::serve;

/// A part of this many nodes takes some milliseconds, which is long beside a message.
pub(super) const PART_NODES: u64 = 1 << 20;
