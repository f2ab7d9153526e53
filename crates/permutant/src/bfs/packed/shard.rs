//! The states that one thread at a time looks after, and how states are dealt among shards.

use std::ops::Range;
use std::sync::Arc;

use super::fold::Fold;
use crate::bfs::set::StateSet;
use crate::resources::{Budget, Deadline, Halt};
use crate::space::{Space, by_width, width};

/// What is needed to make states and to count them.
pub(super) struct StateGraph {
    pub space: Arc<Space>,
    /// With this, each state held stands for all its images.
    pub fold: Option<Fold>,
}

impl StateGraph {
    /// Hands `take` the successors of `parents`, a batch at a time.
    pub fn expand(
        &self,
        parents: &[u64],
        mut take: impl FnMut(&[u64]) -> Result<(), Halt>,
    ) -> Result<(), Halt> {
        let mut least = Vec::new();
        let mut take_least = |batch: &[u64]| {
            let Some(fold) = &self.fold else { return take(batch) };
            least.clear();
            fold.push_least(batch, &mut least);
            take(&least)
        };
        let mut cost_classes = self.space.cost_classes().iter();
        cost_classes
            .try_for_each(|cost_class| self.space.expand(cost_class, parents, &mut take_least))
    }

    /// About how many words the successors of one state take.
    pub fn offspring(&self) -> usize {
        let branching: u64 =
            self.space.cost_classes().iter().map(|cost_class| cost_class.branching).sum();
        branching.max(1) as usize * self.space.words()
    }
}

/// Its states are numbered nearest first.
pub(super) struct Shard {
    pub set: StateSet,
    /// The first states of the last layer but one, of the last whole layer, and of the new layer.
    pub starts: [usize; 3],
    /// The first state whose successors are still to be made.
    pub cursor: usize,
    /// The last whole layer that had an arrangement not seen before.
    pub farthest: Range<usize>,
    /// The arrangements in the new layer.
    pub found: u64,
}

impl Shard {
    pub fn new(words: usize, budget: &Budget) -> Result<Self, Halt> {
        let set = StateSet::new(words, budget)?;
        Ok(Self { set, starts: [0; 3], cursor: 0, farthest: 0..0, found: 0 })
    }

    /// The last whole layer.
    pub fn layer(&self) -> Range<usize> {
        self.starts[1]..self.starts[2]
    }

    /// Up to `most` states that are still to be expanded. They are then taken to have been.
    pub fn take_parents(&mut self, most: usize) -> Range<usize> {
        let first = self.cursor;
        self.cursor = self.starts[2].min(first + most);
        first..self.cursor
    }

    /// Puts the states of `batch` that are new in the new layer.
    pub fn insert(
        &mut self,
        batch: &[u64],
        graph: &StateGraph,
        deadline: Deadline<'_>,
    ) -> Result<(), Halt> {
        let first = self.set.len();
        self.set.insert_all(batch, deadline)?;
        let new = first..self.set.len();
        self.found += match &graph.fold {
            Some(fold) => fold.weigh(self.set.states(new)),
            None if graph.space.variants() == 1 => new.len() as u64,
            None => {
                new.filter(|&number| self.set.is_first_visit(number, &graph.space)).count() as u64
            }
        };
        Ok(())
    }

    /// Makes the new layer the last whole one.
    pub fn finish_layer(&mut self, is_farthest: bool) {
        self.starts = [self.starts[1], self.starts[2], self.set.len()];
        (self.cursor, self.found) = (self.starts[1], 0);
        if is_farthest {
            self.farthest = self.layer();
        }
    }

    /// Drops all but the last two layers, between one layer and the next.
    pub fn forget_old_layers(&mut self) {
        let old = self.starts[0];
        self.set.drop_first(old);
        self.starts = self.starts.map(|start| start - old);
        (self.cursor, self.farthest) = (self.starts[1], self.layer());
    }
}

/// States on their way to the shards that own them.
pub(super) struct Outbox {
    /// One for each shard.
    pub buckets: Vec<Vec<u64>>,
}

impl Outbox {
    /// With room for about `words` in all, as buckets that grow leave holes in the heap.
    pub fn new(shards: usize, words: usize) -> Self {
        let bucket = |_| Vec::with_capacity(words / shards * 3 / 2);
        Self { buckets: (0..shards).map(bucket).collect() }
    }

    pub fn clear(&mut self) {
        self.buckets.iter_mut().for_each(Vec::clear);
    }
}

/// Adds each state of `batch` to the bucket that its hash picks.
pub(super) fn deal(batch: &[u64], space: &Space, buckets: &mut [Vec<u64>]) {
    by_width!(space.words(), deal_as(batch, space, buckets));
}

fn deal_as<const WORDS: usize>(batch: &[u64], space: &Space, buckets: &mut [Vec<u64>]) {
    let words = width::<WORDS>(space.words());
    // One shard must see all the states that differ only in the last move.
    let arrangement = words - usize::from(space.variants() > 1);
    for state in batch.chunks_exact(words) {
        // Unlike the hash within a set, so that a shard's states spread over all its slots.
        let mix = |hash: u64, word: &u64| {
            (hash.rotate_left(29) ^ word).wrapping_mul(0xd6e8_feb8_6659_fd93)
        };
        let hash = state[..arrangement].iter().fold(0, mix);
        buckets[(((hash >> 32) * buckets.len() as u64) >> 32) as usize].extend_from_slice(state);
    }
}
