//! Listing the first few of the farthest states.

use std::convert::Infallible;
use std::sync::Mutex;

use super::layers::Layers;
use super::shard::{Shard, StateGraph};
use crate::perm::ColdSort;
use crate::puzzle::State;
use crate::resources::Threads;
use crate::runtime::lock;
use crate::space::Decoding;

/// Longer lists are made on one thread, which needs only one of them.
const MOST_SHARED: usize = 1024;

/// The least `count` of the states that it is given.
pub(super) struct Least<'a> {
    count: usize,
    decoding: &'a Decoding<'a>,
    states: Vec<Box<[u64]>>,
    /// No state after this one can be among them.
    cutoff: Option<Box<[u64]>>,
}

impl<'a> Least<'a> {
    pub fn new(count: usize, decoding: &'a Decoding<'a>, cutoff: Option<Box<[u64]>>) -> Self {
        Self { count, decoding, states: Vec::new(), cutoff }
    }

    /// In order.
    pub fn into_states(mut self) -> Vec<Box<[u64]>> {
        self.tidy();
        self.states
    }

    fn add(&mut self, state: &[u64]) {
        if self.cutoff.as_ref().is_none_or(|cutoff| self.decoding.compare(state, cutoff).is_lt()) {
            self.states.push(state.into());
            if self.states.len() >= self.count.saturating_mul(2) {
                self.tidy();
            }
        }
    }

    fn tidy(&mut self) {
        self.states.cold_sort_by(|a, b| self.decoding.compare(a, b));
        self.states.dedup();
        self.states.truncate(self.count);
        self.cutoff = self.states.get(self.count - 1).cloned().or(self.cutoff.take());
    }

    pub fn add_farthest(&mut self, shard: &Shard, graph: &StateGraph) {
        let (mut images, decoding) = (Vec::new(), self.decoding);
        for number in shard.farthest.clone().filter(|&n| shard.set.is_first_visit(n, &graph.space))
        {
            let state = shard.set.states(number..number + 1);
            let Some(fold) = &graph.fold else {
                self.add(state);
                continue;
            };
            images.clear();
            let rank = |field| decoding.piece_of(field);
            fold.push_images(state, self.cutoff.as_deref(), rank, &mut images);
            images.chunks_exact(state.len()).for_each(|image| self.add(image));
        }
    }
}

/// The least `count` states of the farthest layer, in order.
pub(super) fn farthest_states(
    layers: &Layers<'_>,
    count: usize,
    decoding: &Decoding<'_>,
    threads: &Threads,
) -> Vec<State> {
    if count == 0 {
        return Vec::new();
    }
    let empty = || Least::new(count, decoding, None);
    let mut least = empty();
    if count <= MOST_SHARED {
        let merged = Mutex::new(&mut least);
        let Ok(()) = threads.for_each::<_, Infallible>(&layers.shards, |shard| {
            let mut own = empty();
            own.add_farthest(shard, &layers.graph);
            let mut merged = lock(&merged);
            own.states.iter().for_each(|state| merged.add(state));
            Ok(())
        });
    } else {
        layers.shards.iter().for_each(|shard| least.add_farthest(shard, &layers.graph));
    }
    least.into_states().iter().map(|state| decoding.unpack(state)).collect()
}
