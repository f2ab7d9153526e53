//! Breadth-first search over a numbering of the states, at a few bits for each.

mod band;
mod bundle;
mod count;
mod distances;
mod numbering;
mod ranked;
mod table;
#[cfg(test)]
mod tests;

use std::ops::Range;

use crate::analysis::{Anatomy, Skeleton, SlotMove, SlotSymmetry};
use crate::puzzle::State;
use crate::resources::{Budget, Quota, Stop, Threads};
use crate::space::Way;
pub(crate) use band::Band;
use bundle::{BlockPlan, Bundle};
pub(super) use count::DenseCount;
pub(crate) use distances::DistanceTable;
use numbering::Numbering;
use ranked::{Halves, Ranked, Ranking, Sifted, Stages, WordIndex, WordRanking};
pub(crate) use table::{Blueprint, FullTable, shape};

/// Blocks of this many states beat any search of single states; of this many, one that ranks in
/// stages; and of this many, a hash table.
const LARGE_BLOCK: usize = 200;
const MIDDLING_BLOCK: usize = 64;
const SMALL_BLOCK: usize = 12;
/// For so few states, blocks of any size will do.
const FEW_STATES: u64 = 10_000;
/// The most numbers to spend on each state that can be reached.
const MOST_WASTE: u64 = 16;
/// Each of a search's few arrays ends in a part of a huge page.
const SLACK: u64 = 6 << 20;
/// The links or the tables of a numbering, beyond what grows with its states.
const USUAL_TABLES: u64 = 6 << 20;

/// The states that `origin` reaches along `way`. There are exactly `states`, which all reach it.
#[derive(Clone, Copy)]
pub(crate) struct Reach<'a> {
    pub anatomy: &'a Anatomy,
    pub origin: &'a State,
    pub way: Way,
    pub states: u64,
}

/// A [`Reach`], with a number for each state.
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

    /// About the least that a numbering holds, with the index of its slabs: some hundreds of bytes for
    /// each of the largest blocks.
    pub fn least_table_bytes(states: f64) -> f64 {
        states / 4000.0
    }

    /// About the memory that the usual numbering holds and searches in.
    pub fn usual_bytes(states: f64) -> f64 {
        0.38 * states + (SLACK + USUAL_TABLES) as f64
    }

    /// `None` if no numbering suits the puzzle.
    pub fn new(
        reach: Reach<'_>,
        threads: &Threads,
        quota: &mut Quota<'_>,
    ) -> Result<Option<Self>, Stop> {
        let Some(skeleton) = Skeleton::of(reach.anatomy, reach.origin) else { return Ok(None) };
        let moves = moves_along(&skeleton, reach.way);
        let chosen = choose(&skeleton, &moves, &[], reach.states, threads, quota)?;
        Ok(chosen.map(|(numbering, _)| Self { skeleton, numbering, states: reach.states }))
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

fn moves_along(skeleton: &Skeleton, way: Way) -> Vec<SlotMove> {
    if way == Way::Forward { skeleton.moves.clone() } else { skeleton.inverse_moves() }
}

/// A numbering, and the symmetries that it is folded by. If there are any, its search finds only
/// one state of each class, and counts the whole class.
type ChosenNumbering<'a> = (Box<dyn Numbering>, &'a [SlotSymmetry]);

fn choose<'a>(
    skeleton: &Skeleton,
    moves: &[SlotMove],
    symmetries: &'a [SlotSymmetry],
    states: u64,
    threads: &Threads,
    quota: &mut Quota<'_>,
) -> Result<Option<ChosenNumbering<'a>>, Stop> {
    // There must be blocks enough to share among threads.
    let clamped = |count: u64| usize::try_from(count).unwrap_or(usize::MAX);
    let plan = BlockPlan::new(skeleton, clamped(states / 64), quota)?;
    let most = MOST_WASTE * states;
    let blocks = |sizes: Range<usize>,
                  quota: &Quota<'_>|
     -> Result<Option<ChosenNumbering<'a>>, Stop> {
        if !sizes.contains(&plan.block_size) {
            return Ok(None);
        }
        let most_blocks = clamped(most / plan.block_size as u64);
        match Bundle::new(skeleton, moves, &plan, most_blocks, threads, quota) {
            Ok(bundle) => Ok((bundle.states() == states).then(|| (Box::new(bundle) as _, &[][..]))),
            Err(Stop::Spent) => Ok(None),
            Err(stop) => Err(stop),
        }
    };
    if let Some(bundle) = blocks(LARGE_BLOCK..usize::MAX, quota)? {
        return Ok(Some(bundle));
    }
    let budget = quota.budget;
    if let Some(halves) = in_words::<Halves>(skeleton, moves, symmetries, most, budget) {
        return Ok(Some((halves, symmetries)));
    }
    if let Some(sifted) = Sifted::new(skeleton, moves, quota)? {
        return Ok(Ranked::new(sifted, skeleton).map(|ranked| (Box::new(ranked) as _, &[][..])));
    }
    let least = if states <= FEW_STATES { 0 } else { MIDDLING_BLOCK };
    if let Some(bundle) = blocks(least..LARGE_BLOCK, quota)? {
        return Ok(Some(bundle));
    }
    if let Some(stages) = in_words::<Stages<u64>>(skeleton, moves, symmetries, most, budget)
        .or_else(|| in_words::<Stages<u128>>(skeleton, moves, symmetries, most, budget))
    {
        return Ok(Some((stages, symmetries)));
    }
    blocks(SMALL_BLOCK..least, quota)
}

/// `None` if the index does not suit the puzzle, or has more than `most` numbers.
fn in_words<I: WordIndex + 'static>(
    skeleton: &Skeleton,
    moves: &[SlotMove],
    symmetries: &[SlotSymmetry],
    most: u64,
    budget: &Budget,
) -> Option<Box<dyn Numbering>> {
    let words =
        WordRanking::<I>::new(skeleton, moves, symmetries, budget).filter(|w| w.len() <= most)?;
    Some(Box::new(Ranked::new(words, skeleton)?))
}
