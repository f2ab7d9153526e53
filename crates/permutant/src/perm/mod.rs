//! Permutations of cells, with twists, and the groups that permutations generate.

mod backtrack;
mod chain;
mod tally;
mod transform;

pub(crate) use chain::{Chain, ChainBuilder, Perm, compose, identity, inverse, is_odd};
pub(crate) use tally::{Tally, prime_factors};
pub(crate) use transform::{Change, Transform, add_twists};
