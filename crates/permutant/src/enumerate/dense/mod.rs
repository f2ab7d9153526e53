//! Breadth-first search over a numbering of the states, at a few bits for each.

mod band;
mod bundle;
mod count;
mod ranked;
mod table;
#[cfg(test)]
mod tests;

use crate::analysis::{Anatomy, Code, Skeleton, SlotMove};
use crate::options::Context;
use crate::puzzle::State;
use crate::resources::{Effort, Halt, Stop, Watch};
use crate::space::Way;
use crate::sys::CpuLevel;
pub(crate) use band::Band;
use bundle::{Bundle, Plan};
use ranked::{Halves, Ranked, Ranking, Sifted};
pub(crate) use table::{Blueprint, FullTable, shape};

/// Blocks of this many states beat any search of single states, and of this many, a hash table.
const LARGE_BLOCK: usize = 200;
const SMALL_BLOCK: usize = 12;
/// For so few states, blocks of any size will do.
const FEW_STATES: u64 = 10_000;
/// The most numbers to spend on each state that can be reached.
const MOST_WASTE: u64 = 16;
/// Each of a search's few arrays ends in a part of a huge page.
const SLACK: u64 = 6 << 20;

/// Gives each state that the origin reaches a bit in an array of words.
trait Numbering: std::fmt::Debug + Send + Sync {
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
}

/// A breadth-first search under way.
trait Sweep {
    /// Finds the next layer, and counts it. After a failure the search is of no use.
    fn advance(&mut self, watch: Watch<'_>) -> Result<u64, Halt>;

    /// The last layer, in ascending runs of words: the first word of each, and two arrays whose
    /// difference it is.
    fn layer(&self) -> Box<dyn Iterator<Item = (usize, [&[u32]; 2])> + Send + '_>;
}

/// The states that one state reaches, or that reach it, with a number for each.
#[derive(Debug)]
pub(crate) struct Dense {
    skeleton: Skeleton,
    numbering: Box<dyn Numbering>,
    /// Known beforehand from the structure, and checked by every complete search.
    states: u64,
}

impl Dense {
    /// The least memory in which any numbering could search this many states.
    pub fn least_bytes(states: f64) -> f64 {
        states / 4.0
    }

    /// About the memory that the usual numbering holds and searches in.
    pub fn usual_bytes(states: f64) -> f64 {
        0.36 * states + SLACK as f64
    }

    /// `origin` must reach exactly `states` states, which all reach it. `None` if no numbering
    /// suits the puzzle.
    pub fn new(
        anatomy: &Anatomy,
        origin: &State,
        way: Way,
        states: u64,
        effort: &mut Effort<'_>,
    ) -> Result<Option<Self>, Stop> {
        let Some(skeleton) = Skeleton::of(anatomy, origin) else { return Ok(None) };
        let moves =
            if way == Way::Forward { skeleton.moves.clone() } else { skeleton.inverse_moves() };
        let numbering = choose(&skeleton, &moves, states, effort)?;
        Ok(numbering.map(|numbering| Self { skeleton, numbering, states }))
    }

    pub fn bytes(&self) -> u64 {
        self.numbering.bytes()
    }

    /// The memory that a search takes, beyond what the numbering holds.
    pub fn sweep_bytes(&self) -> u64 {
        let bytes = self.numbering.sweep_bytes();
        bytes + bytes.min(SLACK)
    }
}

fn choose(
    skeleton: &Skeleton,
    moves: &[SlotMove],
    states: u64,
    effort: &mut Effort<'_>,
) -> Result<Option<Box<dyn Numbering>>, Stop> {
    // There must be blocks enough to share among threads.
    let plan = Plan::new(skeleton, (states / 64) as usize, effort)?;
    let blocks = |effort: &Effort<'_>| -> Result<Option<Box<dyn Numbering>>, Stop> {
        let most_blocks = (MOST_WASTE * states) as usize / plan.block_size;
        match Bundle::new(skeleton, moves, &plan, most_blocks, effort) {
            Ok(bundle) => Ok((bundle.states() == states).then(|| Box::new(bundle) as _)),
            Err(Stop::Spent) => Ok(None),
            Err(stop) => Err(stop),
        }
    };
    if plan.block_size >= LARGE_BLOCK
        && let Some(bundle) = blocks(effort)?
    {
        return Ok(Some(bundle));
    }
    if let Some(halves) =
        Halves::new(skeleton, moves, effort.budget).filter(|h| h.len() <= MOST_WASTE * states)
    {
        return Ok(Ranked::new(halves, skeleton).map(|ranked| Box::new(ranked) as _));
    }
    if let Some(sifted) = Sifted::new(skeleton, moves, effort)? {
        return Ok(Ranked::new(sifted, skeleton).map(|ranked| Box::new(ranked) as _));
    }
    let is_worthwhile = plan.block_size >= SMALL_BLOCK || states <= FEW_STATES;
    if is_worthwhile && plan.block_size < LARGE_BLOCK { blocks(effort) } else { Ok(None) }
}

/// The numbers of the set bits of a word.
fn bits(word: usize, mut set: u32) -> impl Iterator<Item = u64> {
    std::iter::from_fn(move || {
        let bit = (set != 0).then(|| 32 * word as u64 + u64::from(set.trailing_zeros()));
        set &= set.wrapping_sub(1);
        bit
    })
}
