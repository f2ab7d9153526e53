//! Permutations of cells, with twists, and the groups that permutations generate.

mod adjacency;
mod chain;
mod sets;
mod sort;
mod strip;
mod tally;
mod transform;

pub(crate) use adjacency::{PointPair, adjacencies, grow_adjacencies, likely_partners, pair_image};
pub(crate) use chain::{Chain, ChainBuilder, Perm, compose, identity, inverse, is_odd};
pub(crate) use sets::{DisjointSets, members};
pub(crate) use sort::{ColdSort, sorted_indices};
pub(crate) use strip::{STRIP, transpose};
pub(crate) use tally::{Factorisation, log_factorial, prime_factors};
pub(crate) use transform::{Change, Transform, add_twists, reflected};
