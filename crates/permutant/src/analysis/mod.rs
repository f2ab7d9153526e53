//! What the moves imply, without a search.

mod group;
mod groupoid;
mod points;
mod shape_graph;
mod sliding;
mod structure;
mod subgroup;
mod symmetry;
#[cfg(test)]
mod tests;

pub use group::Orbit;
pub(crate) use group::{
    Anatomy, Assembly, Code, Places, Residue, Skeleton, SlotMove, SlotSymmetry, Span, on_places,
};
pub(crate) use groupoid::{Groupoid, ShapeEdge};
pub(crate) use shape_graph::{Shape, ShapeFinder};
pub(crate) use sliding::{Biconnected, BlockGroup, SlidingBoard};
pub(crate) use structure::{Class, Structure};
pub(crate) use subgroup::{Cosets, Merging, subgroup, too_large};
#[cfg(test)]
pub(crate) use symmetry::tests::symmetric_case;
pub(crate) use symmetry::{Symmetry, count_symmetries};

/// Whether a goal can be reached.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Verdict {
    Solvable,
    /// Why not, as a clause in lower case.
    Unsolvable(String),
    /// Only a search would tell.
    Unknown,
}

impl Verdict {
    /// The verdict on reaching any one of several goals. The first reason stands for them all.
    pub fn any(verdicts: impl IntoIterator<Item = Self>) -> Self {
        let mut so_far = None;
        for verdict in verdicts {
            match verdict {
                Self::Solvable => return verdict,
                Self::Unknown => so_far = Some(verdict),
                Self::Unsolvable(_) => so_far = so_far.or(Some(verdict)),
            }
        }
        so_far.unwrap_or(Self::Unknown)
    }
}
