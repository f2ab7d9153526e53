//! The states near the goal, as a Bloom filter for each radius. It sees every piece and every rule,
//! so it prunes where projections are weak. A filter may pass a state that it lacks, which only
//! costs time; it never stops one that it has.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64};

use super::descent::{Child, Descent, MoveSet, Node, sieve};
use crate::options::Context;
use crate::resources::{Activity, Deadline, Halt, Held};
use crate::runtime::{Weights, as_atomic, prefetch};
use crate::space::outline::Outline;

/// About one in a hundred of the other states then passes.
pub(super) const BYTES_FOR_A_STATE: f64 = 2.0;
/// The nodes into which a fill is cut for the threads, if it has many states.
const PARTS: usize = 300;
const MANY_STATES: f64 = 20_000.0;

#[derive(Clone, Debug)]
pub(super) struct Perimeter {
    weights: Weights<u64>,
    /// Each has the states within its radius. The radii ascend.
    filters: Vec<(u32, Arc<Held<u32>>)>,
}

impl Perimeter {
    pub fn new(outline: &Outline) -> Self {
        let weight = |slot: usize, code: u8| {
            let look = outline.orbits[outline.orbit_of(slot)].looks[usize::from(code)];
            xxhash_rust::xxh3::xxh3_64(&[slot as u8, look])
        };
        Self { weights: outline.weights(0..outline.slots(), weight), filters: Vec::new() }
    }

    /// The least cost that it says nothing of.
    pub fn beyond(&self) -> u32 {
        self.filters.last().map_or(0, |(radius, _)| radius + 1)
    }

    /// Adds a filter of a larger radius, with room for about `states`. Says how many it was given.
    /// `backward` follows the inverses of the moves.
    pub fn widen(
        &mut self,
        (radius, states): (u32, f64),
        outline: &Outline,
        backward: &MoveSet,
        context: &Context,
        deadline: Deadline<'_>,
    ) -> Result<u64, Halt> {
        deadline.control.report(Activity::BuildingTables, u64::from(radius) * outline.unit);
        let length = (states * BYTES_FOR_A_STATE / 4.0).clamp(1024.0, f64::from(u32::MAX));
        let mut filter = context.budget.zeroed::<u32>(length as usize)?;
        let (words, count) = (as_atomic(&mut filter), AtomicU64::new(outline.goals.len() as u64));
        let start = || Descent::new(outline, backward, |_| 1);
        let advance = |descent: &mut Descent<'_>| {
            descent.expand().then(|| self.insert(descent, words)).inspect(|_| {
                let _ = descent.descend(|_| Ok::<(), Halt>(()));
            })
        };
        let mut parts: Vec<(Node, Vec<u8>)> = Vec::new();
        for goal in &outline.goals {
            let hash = self.hash(goal);
            words[word(hash, words.len())].fetch_or(bits(hash), Relaxed);
            parts.push((Node::new(0, radius, 1), goal.clone()));
        }
        let mut top = start();
        while states > MANY_STATES && (1..PARTS).contains(&parts.len()) {
            for (node, state) in std::mem::take(&mut parts) {
                top.push(node, &state);
                count.fetch_add(advance(&mut top).unwrap_or(0), Relaxed);
                parts.extend(top.waiting().map(|(node, state)| (node, state.to_vec())));
                top.clear();
            }
        }
        let per_part = if states > MANY_STATES { parts.len().div_ceil(PARTS) } else { parts.len() };
        context.threads.for_each(parts.chunks(per_part.max(1)), |part| {
            let (mut descent, mut unreported) = (start(), 0);
            part.iter().for_each(|(node, state)| descent.push(*node, state));
            while let Some(made) = advance(&mut descent) {
                unreported += made;
                if unreported > 1 << 15 {
                    count.fetch_add(unreported, Relaxed);
                    deadline.control.add_states(std::mem::take(&mut unreported));
                    deadline.check()?;
                }
            }
            count.fetch_add(unreported, Relaxed);
            deadline.check()
        })?;
        self.filters.push((radius, filter.into()));
        Ok(count.into_inner())
    }

    fn insert(
        &self,
        Descent { children, batch, .. }: &mut Descent<'_>,
        words: &[AtomicU32],
    ) -> u64 {
        for child in children.iter_mut() {
            let hash = self.hash(&batch.as_flattened()[child.start as usize..]);
            (child.place, child.open) = (word(hash, words.len()), u64::from(bits(hash)) << 32 | 1);
            prefetch(words, child.place);
        }
        for child in children.iter() {
            words[child.place].fetch_or((child.open >> 32) as u32, Relaxed);
        }
        children.len() as u64
    }

    #[inline(always)]
    fn hash(&self, state: &[u8]) -> u64 {
        // Sums of one state and its neighbours are related, and their bits should not be.
        let sum = self.weights.sum(state);
        (sum ^ sum >> 32).wrapping_mul(0x9E37_79B9_7F4A_7C15)
    }

    #[inline(always)]
    fn filter_for(&self, left: u32) -> Option<&[u32]> {
        let covering = self.filters.iter().rev().take_while(|(radius, _)| *radius >= left).last();
        covering.map(|(_, words)| &words[..])
    }

    /// False if `state` is surely farther than `left` from the goal.
    pub fn admits(&self, state: &[u8], left: u32) -> bool {
        self.filter_for(left).is_none_or(|words| {
            let hash = self.hash(state);
            words[word(hash, words.len())] & bits(hash) == bits(hash)
        })
    }

    /// Drops the children that it does not admit. It must be the first filter of a batch.
    pub fn filter(&self, children: &mut Vec<Child>, batch: &[u8]) {
        // Children come in runs that have the same cost left.
        let mut known = (u32::MAX, &[0u32][..], 0);
        let mut filter_for = |left: u32| {
            if left != known.0 {
                known =
                    self.filter_for(left).map_or((left, &[0], 0), |words| (left, words, u32::MAX));
            }
            (known.1, known.2)
        };
        for child in children.iter_mut() {
            let (words, is_asked) = filter_for(child.left);
            if is_asked != 0 {
                let hash = self.hash(&batch[child.start as usize..]);
                (child.place, child.open) = (word(hash, words.len()), bits(hash).into());
                prefetch(words, child.place);
            }
        }
        sieve(children, |child| {
            let (words, is_asked) = filter_for(child.left);
            std::mem::replace(&mut child.open, u64::MAX) as u32 & is_asked & !words[child.place]
                == 0
        });
    }
}

#[inline(always)]
fn word(hash: u64, words: usize) -> usize {
    (((hash >> 32) * words as u64) >> 32) as usize
}

#[inline(always)]
fn bits(hash: u64) -> u32 {
    [12, 17, 22, 27].into_iter().fold(0, |bits, shift| bits | 1 << ((hash >> shift) % 32))
}
