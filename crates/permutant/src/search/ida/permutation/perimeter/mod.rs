//! The states near the goal, as a Bloom filter for each radius. A filter may pass a state that it
//! lacks, which only costs time; it never stops one that it has.
//!
//! The plain perimeter sees every piece and every rule, so it prunes where projections are weak. That of
//! a large quotient has fewer states within each radius, and reads the inverse of a state too.

mod fill;
mod hashing;
mod reduction;
mod series;
#[cfg(test)]
mod tests;

use std::sync::Arc;

pub(super) use series::PerimeterSeries;

use super::descent::{Child, Descent};
use crate::resources::Held;
use crate::runtime::{CpuLevel, Kernel, Lanes, Row, prefetch, retain};
use hashing::{ChildHashing, Hashing};
use reduction::{Lookahead, Reduction};

/// The prefetches that are made together. One that is alone among other work holds that up, as it waits
/// for its address to be translated.
const BURST: usize = 64;

#[derive(Clone, Debug)]
pub(super) struct Perimeter {
    reduction: Arc<Reduction>,
    /// Each has the states within its radius, and then their number. The radii ascend.
    filters: Vec<(u32, Arc<Held<u64>>)>,
}

/// A look-up whose word is on its way from memory.
pub(super) struct LookUp<'a> {
    word: &'a u64,
    bits: u64,
    child: u32,
    /// The classes of first move that it leaves open if it passes.
    opens: u32,
}

impl Perimeter {
    /// The least cost that it says nothing of.
    pub fn beyond(&self) -> u32 {
        self.filters.last().map_or(0, |(radius, _)| radius + 1)
    }

    /// If it looks ahead: for each move, the number of the look-up that answers for it.
    pub fn twins(&self) -> Option<&[usize]> {
        self.reduction.lookahead.as_ref().map(|lookahead| &lookahead.twins[..])
    }

    /// Empty if none reaches so far.
    #[inline(always)]
    fn filter_for(&self, left: u32) -> &[u64] {
        let covering = self.filters.iter().rev().take_while(|(radius, _)| *radius >= left).last();
        covering.map_or(&[], |(_, body)| &body[..body.len() - 1])
    }

    /// False if `state` is surely farther than `left` from the goal.
    pub fn admits(&self, state: &[u8], left: u32) -> bool {
        let words = self.filter_for(left);
        words.is_empty() || {
            let hash = CpuLevel::best().run(Hashing(&self.reduction, state));
            words[word(hash, words.len())] & bits(hash) == bits(hash)
        }
    }

    /// Drops the children that it does not admit. No class of move may have been closed yet.
    pub fn filter<'a>(&'a self, descent: &mut Descent<'_>, look_ups: &mut Vec<LookUp<'a>>) {
        look_ups.clear();
        ChildHashing::default().prepare(&self.reduction, descent);
        descent.move_set.cpu.run(Asking(self, descent, look_ups));
        answer(&mut descent.children, look_ups);
    }

    /// Closes the first moves after which a child's inverse is not admitted, and drops the children
    /// that have none left. `classes` has those of each set of twins.
    pub fn look_ahead<'a>(
        &'a self,
        descent: &mut Descent<'_>,
        classes: &[u32],
        look_ups: &mut Vec<LookUp<'a>>,
    ) {
        look_ups.clear();
        if let Some(lookahead) = &self.reduction.lookahead {
            descent.make();
            let cpu = descent.move_set.cpu;
            cpu.run(LookingAhead(Asking(self, descent, look_ups), lookahead, classes));
            answer(&mut descent.children, look_ups);
        }
    }
}

/// Closes all first moves of each child that a filter reaches, and starts the look-up that may open them.
struct Asking<'a, 'b, 'c>(&'a Perimeter, &'b mut Descent<'c>, &'b mut Vec<LookUp<'a>>);

impl Kernel for Asking<'_, '_, '_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self(perimeter, descent, look_ups) = self;
        // Children come in runs that have the same cost left.
        let (mut left, mut words) = (u32::MAX, &[][..]);
        let (mut started, mut hashing) = (0, ChildHashing::default());
        for number in 0..descent.children.len() {
            let child = &descent.children[number];
            if child.left != left {
                (left, words) = (child.left, perimeter.filter_for(child.left));
            }
            if !words.is_empty() {
                let hash = hashing.hash::<L>(&perimeter.reduction, descent, child);
                look_ups.push(LookUp::new(words, hash, number as u32, u32::MAX));
                descent.children[number].open = u64::MAX << 32;
                start(look_ups, &mut started, BURST);
            }
        }
        start(look_ups, &mut started, 0);
    }
}

struct LookingAhead<'a, 'b, 'c>(Asking<'a, 'b, 'c>, &'a Lookahead, &'b [u32]);

impl Kernel for LookingAhead<'_, '_, '_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self(Asking(perimeter, Descent { children, batch, .. }, look_ups), ahead, classes) =
            self;
        let (rows, mut left, mut words) = (&perimeter.reduction.rows, 0, &[][..]);
        let mut started = 0;
        for (child, number) in children.iter_mut().zip(0..) {
            if child.left != left {
                left = child.left;
                words = left.checked_sub(1).map_or(&[], |left| perimeter.filter_for(left));
            }
            if words.is_empty() {
                continue;
            }
            let state = &batch.as_flattened()[child.start as usize..];
            let own = rows.sum::<L>(Row::default(), ahead.inverse, state);
            let mut sets = ahead.next[usize::from(child.state)];
            while sets != 0 {
                let set = sets.trailing_zeros() as usize;
                let hash = rows.sum::<L>(own, ahead.changes[set], state).hash::<L>();
                look_ups.push(LookUp::new(words, hash, number, classes[set]));
                sets &= sets - 1;
            }
            child.open = u64::MAX << 32;
            start(look_ups, &mut started, BURST);
        }
        start(look_ups, &mut started, 0);
    }
}

impl<'a> LookUp<'a> {
    #[inline(always)]
    fn new(words: &'a [u64], hash: u64, child: u32, opens: u32) -> Self {
        Self { word: &words[word(hash, words.len())], bits: bits(hash), child, opens }
    }
}

/// Prefetches the words of the look-ups from `started` on, if there are at least `least`.
#[inline(always)]
fn start(look_ups: &[LookUp<'_>], started: &mut usize, least: usize) {
    if look_ups.len() >= *started + least {
        look_ups[*started..].iter().for_each(|own| prefetch(std::slice::from_ref(own.word), 0));
        *started = look_ups.len();
    }
}

fn answer(children: &mut Vec<Child>, look_ups: &[LookUp<'_>]) {
    for &LookUp { word, bits, child, opens } in look_ups {
        if word & bits == bits {
            children[child as usize].open |= u64::from(opens);
        }
    }
    if !look_ups.is_empty() {
        retain(children, |child| child.open as u32 != 0);
    }
}

#[inline(always)]
fn word(hash: u64, words: usize) -> usize {
    ((u128::from(hash) * words as u128) >> 64) as usize
}

#[inline(always)]
fn bits(hash: u64) -> u64 {
    [0, 6, 12, 18].into_iter().fold(0, |bits, shift| bits | 1 << ((hash >> shift) % 64))
}
