//! Breadth-first search a block of thousands of states at a time.
//!
//! Moves act on slots, so they commute with renaming and turning the pieces themselves. A few
//! classes of pieces are chosen, and a block is all the states that differ only by such changes
//! within the classes. A move then takes a whole block to a whole block. The changes form a product
//! of three groups, which number a block's bits, the lanes of a row, and its rows; so a move is one
//! shuffle along each of those axes, whatever the order of the cells.
//!
//! Nothing is ranked. The blocks are few enough to be found by a plain search, which also shows
//! exactly which changes the moves can bring about. Parities and twist sums need no rules of their
//! own, and a guard needs only that the blank is in no class.

mod axis;
mod base;
mod discovery;
mod fibre;
mod plan;
mod shuffle;
mod slabs;
mod sweep;

use super::numbering::{LEAST_NANOSECONDS, Numbering, Sweep};
use crate::analysis::{Code, Skeleton, SlotMove};
use crate::bfs::slabs::{Cut, SlabContext, Stepper};
use crate::options::Context;
use crate::resources::Halt;
use crate::runtime::{CpuLevel, IS_BARE};
pub(super) use discovery::Bundle;
pub(super) use plan::BlockPlan;

impl Numbering for Bundle {
    fn words(&self) -> usize {
        self.base.len() * self.fibre.words()
    }

    fn bytes(&self) -> u64 {
        self.base.memory.bytes()
    }

    fn sweep_bytes(&self) -> u64 {
        8 * self.words() as u64 + sweep::BYTES_FOR_A_BLOCK * self.base.len() as u64
    }

    fn recipe(&self) -> Vec<u8> {
        self.base.recipe()
    }

    fn nanoseconds(&self) -> f64 {
        LEAST_NANOSECONDS + 300.0 / self.fibre.len() as f64
    }

    fn number(&self, skeleton: &Skeleton, state: &[Code]) -> Option<u64> {
        let (block, changes) = self.base.locate(skeleton, state)?;
        Some(32 * (block * self.fibre.words()) as u64 + self.fibre.bit_of(changes)? as u64)
    }

    fn state(&self, skeleton: &Skeleton, number: u64) -> Vec<Code> {
        let bits = 32 * self.fibre.words() as u64;
        let changes = self.fibre.changes_at((number % bits) as usize);
        self.base.changed(skeleton, (number / bits) as usize, changes)
    }

    fn sweep<'a>(
        &'a self,
        cpu: CpuLevel,
        context: &'a Context,
    ) -> Result<Box<dyn Sweep + 'a>, Halt> {
        Ok(Box::new(sweep::BlockSweep::new(self, cpu, context)?))
    }

    fn slabs<'a>(
        &'a mut self,
        skeleton: &Skeleton,
        moves: &[SlotMove],
        _successors: u64,
        cut: Option<Cut>,
        site: &'a SlabContext<'a>,
    ) -> Result<Option<Box<dyn Stepper + 'a>>, Halt> {
        // Slabs are for disks and ranks, and a browser should not have to load their code.
        if IS_BARE {
            return Ok(None);
        }
        Ok(slabs::BlockSlabs::new(self, skeleton, moves, cut, site)?
            .map(|slabs| Box::new(slabs) as _))
    }
}
