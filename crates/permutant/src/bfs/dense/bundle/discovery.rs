//! The search that finds the blocks and their links. Threads look up the moves of a batch of blocks
//! in what is known so far. One thread then adds what was not, in order, so the numbers that blocks
//! and changes get do not depend on the threads.

use super::axis::ChangeIndex;
use super::base::{Base, BlockLink};
use super::fibre::Fibre;
use super::plan::{AXES, BlockPlan};
use crate::analysis::{Skeleton, SlotMove};
use crate::resources::{Quota, Stop, Threads};

const MOVES_IN_A_PART: usize = 256;
const MOVES_IN_A_BATCH: usize = 1 << 13;

/// The blocks, and the states within each.
#[derive(Debug)]
pub(in crate::bfs::dense) struct Bundle {
    pub(super) base: Base,
    pub(super) fibre: Fibre,
}

impl Bundle {
    /// Gives up if there are more than `most_blocks`. Every state must lead back to the origin.
    pub fn new(
        skeleton: &Skeleton,
        moves: &[SlotMove],
        plan: &BlockPlan,
        most_blocks: usize,
        threads: &Threads,
        quota: &Quota<'_>,
    ) -> Result<Self, Stop> {
        let (mut base, axes) = Base::empty(skeleton, plan, quota)?;
        base.add(&skeleton.origin, &mut skeleton.origin.clone());
        let discovery = Discovery { skeleton, moves, base, axes, found: Vec::new() };
        let (base, axes) = discovery.finish(most_blocks, threads, quota)?;
        let fibre = Fibre::new(skeleton, axes, base.links.iter().map(|link| link.changes));
        Ok(Self { base, fibre })
    }

    pub fn states(&self) -> u64 {
        self.base.len() as u64 * self.fibre.len() as u64
    }
}

/// Where a move takes the first state of a block.
#[derive(Clone, Copy)]
enum MoveImage {
    Illegal,
    /// To a block, or by a change, that has no number yet.
    Unknown,
    Known(u32, [u16; AXES]),
}

struct Discovery<'a> {
    skeleton: &'a Skeleton,
    moves: &'a [SlotMove],
    base: Base,
    axes: [ChangeIndex; AXES],
    /// Each link, after the block that it leads to.
    found: Vec<(u32, BlockLink)>,
}

impl Discovery<'_> {
    fn finish(
        mut self,
        most_blocks: usize,
        threads: &Threads,
        quota: &Quota<'_>,
    ) -> Result<(Base, [ChangeIndex; AXES]), Stop> {
        let (width, mut first, mut leads) = (self.moves.len().max(1), 0, Vec::new());
        let (batch, part) = (MOVES_IN_A_BATCH.div_ceil(width), MOVES_IN_A_PART.div_ceil(width));
        while first < self.base.len() {
            let sources = batch.min(self.base.len() - first);
            leads.resize(sources * width, MoveImage::Illegal);
            let parts = (first..).step_by(part).zip(leads.chunks_mut(part * width));
            threads.for_each(parts, |(first, leads)| {
                self.look_up((first..).zip(leads.chunks_mut(width)));
                quota.deadline.check()
            })?;
            self.add((first..).zip(leads.chunks(width)));
            first += sources;
            let (base, links) = (&mut self.base, self.found.len());
            if base.len() > most_blocks || links > i32::MAX as usize {
                return Err(Stop::Spent);
            }
            // Growing an array holds the old one too for a moment, and sorting copies the links.
            base.memory.resize(2 * base.bytes(links) + 12 * links as u64)?;
        }
        self.base.link(&self.found);
        self.base.memory.resize(self.base.bytes(self.found.len()))?;
        Ok((self.base, self.axes))
    }

    fn look_up<'l>(&self, sources: impl Iterator<Item = (usize, &'l mut [MoveImage])>) {
        let Self { skeleton, base, axes, .. } = self;
        let (mut next, mut abstracted) = (skeleton.origin.clone(), skeleton.origin.clone());
        let mut known = |state: &[_]| {
            let block = base.find(state, &mut abstracted).ok()?;
            let changes = base.changes(skeleton, block, state);
            let number = |axis: usize| axes[axis].number(changes[axis]);
            Some(MoveImage::Known(block as u32, [number(0)?, number(1)?, number(2)?]))
        };
        for (source, leads) in sources {
            for (step, lead) in self.moves.iter().zip(leads) {
                *lead = match skeleton.make(step, base.first(source), &mut next) {
                    true => known(&next).unwrap_or(MoveImage::Unknown),
                    false => MoveImage::Illegal,
                };
            }
        }
    }

    fn add<'l>(&mut self, sources: impl Iterator<Item = (usize, &'l [MoveImage])>) {
        let Self { skeleton, base, axes, found, .. } = self;
        let (mut next, mut abstracted) = (skeleton.origin.clone(), skeleton.origin.clone());
        for (source, leads) in sources {
            for (step, &lead) in self.moves.iter().zip(leads) {
                let (block, changes) = match lead {
                    MoveImage::Illegal => continue,
                    MoveImage::Known(block, changes) => (block, changes),
                    MoveImage::Unknown => {
                        skeleton.make(step, base.first(source), &mut next);
                        let (new, block) = (base.len(), base.add(&next, &mut abstracted));
                        // The first state of a block is no change of itself.
                        let mut numbers = [0; AXES];
                        if block != new {
                            let changes = base.changes(skeleton, block, &next);
                            numbers = std::array::from_fn(|axis| axes[axis].add(changes[axis]));
                        }
                        (block as u32, numbers)
                    }
                };
                found.push((block, BlockLink { source: source as u32, changes }));
            }
        }
    }
}
