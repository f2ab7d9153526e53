//! What a search needs of any way to rank states.

use crate::analysis::{Code, Skeleton};

/// Words that are skipped together when a layer has nothing in them.
pub(super) const PAGE: usize = 128;
/// The bits of a successor from here up count the other states that it stands for.
pub(super) const COMPANIONS_SHIFT: u32 = 56;

/// Numbers a set of states that includes all that can be reached.
pub(in crate::bfs::dense) trait Ranking:
    std::fmt::Debug + Send + Sync
{
    /// Tells its tables from those of other rankings.
    const NAME: &str;
    /// About the time that a search takes for each state and move.
    const NANOSECONDS: f64;

    fn len(&self) -> u64;

    /// The memory that it holds.
    fn bytes(&self) -> u64 {
        0
    }

    /// `state` has the origin's pieces. `None` if it is not in the set.
    fn rank(&self, state: &[Code]) -> Option<u64>;

    fn unrank(&self, skeleton: &Skeleton, rank: u64) -> Vec<Code>;

    /// Adds the successors of `ranks`, which ascend, in any order. See [`COMPANIONS_SHIFT`]. It is
    /// called from a [`Kernel`](crate::runtime::Kernel), so what is inlined gets its instructions.
    fn successors(&self, ranks: &[u64], found: &mut Vec<u64>);
}
