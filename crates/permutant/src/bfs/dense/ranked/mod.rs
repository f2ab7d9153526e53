//! Breadth-first search a state at a time, over a bit for each. It serves puzzles that give blocks
//! no hold: those with no distinct pieces, and small groups on many slots.

mod halves;
mod layout;
mod map;
mod marks;
mod ranking;
mod sifted;
mod slabs;
mod stages;
mod sweep;
mod words;

use super::numbering::{Numbering, Sweep};
use crate::analysis::{Code, Skeleton, SlotMove};
use crate::bfs::slabs::{Cut, Scattering, SlabContext, Stepper};
use crate::options::Context;
use crate::resources::Halt;
use crate::runtime::{CpuLevel, IS_BARE};
pub(super) use halves::Halves;
use ranking::PAGE;
pub(super) use ranking::Ranking;
pub(super) use sifted::Sifted;
pub(super) use stages::Stages;
pub(super) use words::{WordIndex, WordRanking};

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
        site: &'a SlabContext<'a>,
    ) -> Result<Option<Box<dyn Stepper + 'a>>, Halt> {
        // Slabs are for disks and ranks, and a browser should not have to load their code.
        if IS_BARE {
            return Ok(None);
        }
        let slabs = slabs::RankSlabs::new(&self.ranking, self.origin, successors, cut, site)?;
        slabs.map(|slabs| Ok(Box::new(Scattering::new(slabs, site)?) as _)).transpose()
    }
}
