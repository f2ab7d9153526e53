//! Permutations of cells, with twists.

mod transform;

pub(crate) use transform::{Change, Transform, add_twists};
