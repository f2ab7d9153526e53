//! Admissible heuristics: lower bounds on the cost of a solution.
//!
//! The tuned kernels have their own (`gaps`, `pdb`, `sliding`). The general kernel takes the
//! greatest of those in [`GENERAL`].

pub(crate) mod gaps;
pub(crate) mod pdb;
pub(crate) mod sliding;

use crate::puzzle::{Goal, Puzzle};
use crate::space::Encoding;

pub(crate) type Builder = fn(Subject<'_>) -> Option<Box<dyn Heuristic>>;

/// Each name is a module, whose `build` gives `None` where it has nothing to say.
macro_rules! general_heuristics {
    ($($name:ident),*) => {
        $(mod $name;)*
        pub(crate) const GENERAL: &[Builder] = &[$($name::build),*];
    };
}

general_heuristics!(distance_sum);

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
