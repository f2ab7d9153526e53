//! What every numbering of the states offers.

use crate::analysis::{Code, Skeleton, SlotMove};
use crate::bfs::slabs::{Cut, SlabContext, Stepper};
use crate::options::Context;
use crate::perm::members;
use crate::resources::{Deadline, Halt};
use crate::runtime::CpuLevel;

/// What a search takes for each state and move, in the largest blocks.
pub(super) const LEAST_NANOSECONDS: f64 = 0.1;

/// Gives each state that the origin reaches a bit in an array of words.
pub(super) trait Numbering: std::fmt::Debug + Send + Sync {
    fn words(&self) -> usize;

    /// The memory that it holds.
    fn bytes(&self) -> u64;

    /// The memory that a [`Sweep`] takes.
    fn sweep_bytes(&self) -> u64;

    /// The choices that the numbers depend on, beyond the skeleton.
    fn recipe(&self) -> Vec<u8>;

    /// About the time that a search takes for each state and move.
    fn nanoseconds(&self) -> f64;

    /// `state` has the origin's pieces. If it has no number, it cannot be reached.
    fn number(&self, skeleton: &Skeleton, state: &[Code]) -> Option<u64>;

    fn state(&self, skeleton: &Skeleton, number: u64) -> Vec<Code>;

    /// A search whose last layer is the origin.
    fn sweep<'a>(
        &'a self,
        cpu: CpuLevel,
        context: &'a Context,
    ) -> Result<Box<dyn Sweep + 'a>, Halt>;

    /// The same search in slabs, along the moves that it was made for, by which the states have at
    /// most this many `successors`. `None` if `cut` is for another kind of numbering. It may give up
    /// what only [`Numbering::sweep`] needs.
    fn slabs<'a>(
        &'a mut self,
        skeleton: &Skeleton,
        moves: &[SlotMove],
        successors: u64,
        cut: Option<Cut>,
        site: &'a SlabContext<'a>,
    ) -> Result<Option<Box<dyn Stepper + 'a>>, Halt>;
}

/// A breadth-first search under way.
pub(super) trait Sweep {
    /// Finds the next layer, and counts it. After a failure the search is of no use.
    fn advance(&mut self, deadline: Deadline<'_>) -> Result<u64, Halt>;

    /// The last layer, in ascending runs of words: the first word of each, and two arrays whose
    /// difference it is.
    fn layer(&self) -> Box<dyn Iterator<Item = (usize, [&[u32]; 2])> + Send + '_>;
}

/// The numbers of the set bits of a word.
pub(super) fn bits(word: usize, set: u32) -> impl Iterator<Item = u64> {
    members(set).map(move |bit| 32 * word as u64 + bit as u64)
}
