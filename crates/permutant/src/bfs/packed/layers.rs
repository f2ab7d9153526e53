//! The layers found so far, and growing the next.
//!
//! They start in one shard, which takes each successor as it is made. Once spread over many, they
//! grow in rounds: threads first expand parts of the last layer into outboxes of their own, and
//! then each empties all the buckets for one shard. So no state is ever behind a lock.

use super::fold::Fold;
use super::shard::{Outbox, Shard, StateGraph, deal};
use crate::bfs::set::StateSet;
use crate::options::Context;
use crate::resources::{Deadline, Halt, Reservation};

/// The words of successors that one shard makes between two chances to pause.
const STEP_WORDS: usize = 2048;
/// The words of successors that a part of a round makes for each shard.
const BUCKET_WORDS: usize = 1024;
const SHARDS_A_THREAD: usize = 8;
const LEAST_SHARDS: usize = 16;
const MOST_SHARDS: usize = 256;
/// The words of successors that a part makes at most, so that its outbox stays in the cache.
const PART_WORDS: usize = 1 << 15;

pub(super) struct Layers<'a> {
    pub graph: StateGraph,
    pub shards: Vec<Shard>,
    /// One for each part of a round; none while there is one shard.
    outboxes: Vec<Outbox>,
    /// The parents in a part.
    part: usize,
    outbox_bytes: Option<Reservation>,
    context: &'a Context,
    deadline: Deadline<'a>,
}

impl<'a> Layers<'a> {
    pub fn new(
        graph: StateGraph,
        context: &'a Context,
        deadline: Deadline<'a>,
    ) -> Result<Self, Halt> {
        let shards = vec![Shard::new(graph.space.words(), &context.budget)?];
        let part = (STEP_WORDS / graph.offspring()).max(1);
        Ok(Self {
            graph,
            shards,
            outboxes: Vec::new(),
            part,
            outbox_bytes: None,
            context,
            deadline,
        })
    }

    pub fn total(&self, of_shard: impl Fn(&Shard) -> usize) -> usize {
        self.shards.iter().map(of_shard).sum()
    }

    /// The arrangements in the new layer.
    pub fn found(&self) -> u64 {
        self.shards.iter().map(|shard| shard.found).sum()
    }

    /// Adds states to the new layer, on this thread.
    pub fn insert(&mut self, batch: &[u64]) -> Result<(), Halt> {
        let Some(outbox) = self.outboxes.first_mut() else {
            return self.shards[0].insert(batch, &self.graph, self.deadline);
        };
        outbox.clear();
        deal(batch, &self.graph.space, &mut outbox.buckets);
        let mut deliveries = self.shards.iter_mut().zip(&outbox.buckets);
        deliveries.try_for_each(|(shard, bucket)| shard.insert(bucket, &self.graph, self.deadline))
    }

    /// Expands some more of the last whole layer.
    pub fn grow(&mut self) -> Result<(), Halt> {
        let (graph, deadline) = (&self.graph, self.deadline);
        if let [shard] = &mut self.shards[..] {
            let numbers = shard.take_parents(self.part);
            let parents = shard.set.states(numbers).to_vec();
            return graph.expand(&parents, |batch| {
                deadline.check().and_then(|()| shard.insert(batch, graph, deadline))
            });
        }
        let mut parts = Vec::new();
        for (index, shard) in self.shards.iter_mut().enumerate() {
            while parts.len() < self.outboxes.len() && shard.cursor < shard.layer().end {
                parts.push((index, shard.take_parents(self.part)));
            }
        }
        let (shards, outboxes) = (&self.shards, &mut self.outboxes[..parts.len()]);
        let parents = parts.iter().map(|(_, numbers)| numbers.len()).sum::<usize>();
        let is_worth_sharing = parents >= 2 * self.part;
        let jobs = parts.into_iter().zip(outboxes.iter_mut());
        share(self.context, is_worth_sharing, jobs, |((index, numbers), outbox)| {
            outbox.clear();
            graph.expand(shards[index].set.states(numbers), |batch| {
                deadline.check().map(|()| deal(batch, &graph.space, &mut outbox.buckets))
            })
        })?;
        let (outboxes, jobs) = (&*outboxes, self.shards.iter_mut().enumerate());
        share(self.context, is_worth_sharing, jobs, |(index, shard)| {
            outboxes
                .iter()
                .try_for_each(|outbox| shard.insert(&outbox.buckets[index], graph, deadline))
        })
    }

    /// Spreads the states of the one shard over many, and keeps only the least images under `fold`.
    /// It must come before a layer is expanded, and changes nothing if it fails.
    pub fn spread(&mut self, fold: Option<Fold>) -> Result<(), Halt> {
        let (Context { budget, threads, .. }, space) = (self.context, &self.graph.space);
        let many = (SHARDS_A_THREAD * threads.total()).clamp(LEAST_SHARDS, MOST_SHARDS);
        let part = ((many * BUCKET_WORDS).min(PART_WORDS) / self.graph.offspring()).max(1);
        // A bucket starts with room for half as much again, and may have to double.
        let each = 3 * size_of::<u64>() * part * self.graph.offspring();
        let parts = (2 * many).min((budget.limit() / 8 / each as u64) as usize);
        let (count, parts) = if parts < 2 { (1, 0) } else { (many, parts) };
        if count == 1 && fold.is_none() {
            return Ok(());
        }
        let outbox_bytes = budget.reserve((parts * each) as u64)?;
        let shards = (0..count).map(|_| Shard::new(space.words(), budget));
        let mut shards: Vec<_> = shards.collect::<Result<_, _>>()?;

        let (old, mut outbox, mut least) = (&self.shards[0], Outbox::new(count, 0), Vec::new());
        let bounds = [0, old.starts[0], old.starts[1], old.starts[2], old.set.len()];
        for (index, layer) in bounds.windows(2).enumerate() {
            for batch in old.set.states(layer[0]..layer[1]).chunks(STEP_WORDS * space.words()) {
                self.deadline.check()?;
                least.clear();
                fold.iter().for_each(|fold| fold.push_least(batch, &mut least));
                outbox.clear();
                deal(if fold.is_some() { &least } else { batch }, space, &mut outbox.buckets);
                for (shard, bucket) in shards.iter_mut().zip(&outbox.buckets) {
                    shard.set.insert_all(bucket, self.deadline)?;
                }
            }
            for shard in shards.iter_mut().filter(|_| index < old.starts.len()) {
                shard.starts[index] = shard.set.len();
                (shard.cursor, shard.farthest) = (shard.starts[1], shard.layer());
            }
        }
        shards[0].found = old.found;
        let words = part * self.graph.offspring();
        self.outboxes = (0..parts).map(|_| Outbox::new(count, words)).collect();
        (self.shards, self.graph.fold, self.outbox_bytes) = (shards, fold, Some(outbox_bytes));
        self.part = if count == 1 { self.part } else { part };
        Ok(())
    }

    /// Before a layer is expanded, makes room for the next at once, which saves growing in steps.
    /// With `may_forget`, old layers are dropped when they are most of the states or memory is short.
    pub fn prepare(&mut self, may_forget: bool) -> Result<(), Halt> {
        let (before, last) =
            (self.total(|s| s.starts[1] - s.starts[0]), self.total(|s| s.layer().len()));
        let growth = last as f64 / before.max(1) as f64;
        let expected = move |last: usize| (last as f64 * growth * 1.02) as usize;
        let (held, words) = (self.total(|shard| shard.set.len()), self.graph.space.words());
        let bytes_now = self.total(|shard| shard.set.bytes() as usize) as u64;
        let bytes_then = StateSet::most_bytes(held + expected(last), words);
        let allows = |bytes: u64| self.context.budget.allows(bytes.saturating_sub(bytes_now));
        let old = self.total(|shard| shard.starts[0]);
        let forgets = may_forget && old > 0 && (2 * old >= held || !allows(2 * bytes_then));
        // The first layer tells nothing of the growth.
        let reserves = before > 0 && allows(bytes_then + bytes_now / self.shards.len() as u64);
        let deadline = self.deadline;
        share(self.context, forgets || reserves, &mut self.shards, |shard| {
            deadline.check()?;
            if forgets {
                shard.forget_old_layers();
            }
            match reserves.then(|| shard.set.reserve(expected(shard.layer().len()), deadline)) {
                // It was only a guess that so much is needed.
                None | Some(Err(Halt::Memory)) => Ok(()),
                Some(result) => result,
            }
        })
    }
}

/// Does every job, on all idle threads if the work is worth starting them.
fn share<T>(
    context: &Context,
    is_worth_sharing: bool,
    jobs: impl IntoIterator<Item = T, IntoIter: Send>,
    work: impl Fn(T) -> Result<(), Halt> + Sync,
) -> Result<(), Halt> {
    match is_worth_sharing {
        true => context.threads.for_each(jobs, work),
        false => jobs.into_iter().try_for_each(work),
    }
}
