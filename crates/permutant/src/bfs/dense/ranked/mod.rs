//! Breadth-first search a state at a time, over a bit for each. It serves puzzles that give blocks
//! no hold: those with no distinct pieces, and small groups on many slots.

mod halves;
mod layout;
mod map;
mod marks;
mod sifted;
mod slabs;
mod stages;
mod sweep;
mod words;

use super::{Numbering, Sweep};
use crate::analysis::{Code, Skeleton, SlotMove};
use crate::bfs::slabs::{Cut, Scattering, Site, Stepper};
use crate::options::Context;
use crate::resources::Halt;
use crate::runtime::CpuLevel;
pub(super) use halves::Halves;
pub(super) use sifted::Sifted;
pub(super) use stages::Stages;
pub(super) use words::{Index, Words};

/// Words that are skipped together when a layer has nothing in them.
const PAGE: usize = 128;
/// The bits of a successor from here up count the other states that it stands for.
const COMPANIONS_SHIFT: u32 = 56;

/// Numbers a set of states that includes all that can be reached.
pub(super) trait Ranking: std::fmt::Debug + Send + Sync {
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

#[derive(Debug)]
pub(super) struct Ranked<R> {
    ranking: R,
    origin: u64,
}

impl<R: Ranking> Ranked<R> {
    pub fn new(ranking: R, skeleton: &Skeleton) -> Option<Self> {
        Some(Self { origin: ranking.rank(&skeleton.origin)?, ranking })
    }
}

impl<R: Ranking> Numbering for Ranked<R> {
    fn words(&self) -> usize {
        (self.ranking.len().div_ceil(32) as usize).next_multiple_of(PAGE)
    }

    fn bytes(&self) -> u64 {
        self.ranking.bytes()
    }

    fn sweep_bytes(&self) -> u64 {
        (self.words() / PAGE * sweep::BYTES_FOR_A_PAGE) as u64
    }

    fn recipe(&self) -> Vec<u8> {
        R::NAME.into()
    }

    fn nanoseconds(&self) -> f64 {
        R::NANOSECONDS
    }

    fn number(&self, _skeleton: &Skeleton, state: &[Code]) -> Option<u64> {
        self.ranking.rank(state)
    }

    fn state(&self, skeleton: &Skeleton, number: u64) -> Vec<Code> {
        self.ranking.unrank(skeleton, number)
    }

    fn sweep<'a>(
        &'a self,
        cpu: CpuLevel,
        context: &'a Context,
    ) -> Result<Box<dyn Sweep + 'a>, Halt> {
        let sweep = sweep::BitSweep::new(&self.ranking, self.origin, self.words(), cpu, context)?;
        Ok(Box::new(sweep))
    }

    fn slabs<'a>(
        &'a mut self,
        _skeleton: &Skeleton,
        _moves: &[SlotMove],
        successors: u64,
        cut: Option<Cut>,
        site: &'a Site<'a>,
    ) -> Result<Option<Box<dyn Stepper + 'a>>, Halt> {
        let slabs = slabs::RankSlabs::new(&self.ranking, self.origin, successors, cut, site)?;
        slabs.map(|slabs| Ok(Box::new(Scattering::new(slabs, site)?) as _)).transpose()
    }
}
