//! Admissible heuristics: lower bounds on the cost of a solution.
//!
//! The tuned kernels have their own (`gaps`, `projection`, `sliding`). The general kernel takes the
//! greatest of those in [`GENERAL`].

mod distance_sum;
pub(crate) mod gaps;
pub(crate) mod projection;
pub(crate) mod sliding;

use crate::puzzle::{Goal, Puzzle};
use crate::space::Encoding;

/// Each gives `None` where it has nothing to say.
pub(crate) const GENERAL: &[fn(Subject<'_>) -> Option<Box<dyn Heuristic>>] = &[distance_sum::build];

/// What a heuristic is made for.
#[derive(Clone, Copy)]
pub(crate) struct Subject<'a> {
    pub puzzle: &'a Puzzle,
    pub goal: &'a Goal,
    /// It turns a piece into the field that a state has for it.
    pub encoding: &'a Encoding,
}

pub(crate) trait Heuristic: Send + Sync {
    /// No solution of the state with these `fields`, one for each cell, costs less.
    fn estimate(&self, fields: &[u32]) -> u64;

    /// Raises the estimates of states that lie end to end, so that all take one virtual call.
    fn raise(&self, states: &[u32], estimates: &mut [u64]) {
        let states = states.chunks_exact(states.len() / estimates.len());
        estimates
            .iter_mut()
            .zip(states)
            .for_each(|(known, own)| *known = self.estimate(own).max(*known));
    }
}
