//! The inputs and answers that a batch holds, and what its threads are waiting for.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use crate::puzzle::{Goal, State, States};
use crate::solver::shared_end::Answer;
use crate::solver::solver_cache::CachedSolver;

/// A feeder that is silent for this long is taken to wait for answers, and is never waited for again.
const SILENCE: Duration = Duration::from_millis(25);

pub(super) type TaggedAnswer<T> = (T, Answer);

pub(super) struct Queue<T> {
    /// The chunks of answers not yet collected, with their weights, by the number of their first.
    pub finished: BTreeMap<usize, (usize, Vec<TaggedAnswer<T>>)>,
    /// Of the inputs not yet collected. An input weighs as much as its cells, within limits.
    pub weight: usize,
    /// How many inputs have been pushed, and how many collected.
    pub pushed: usize,
    pub collected: usize,
    pub unstarted: VecDeque<Chunk<T>>,
    pub unstarted_inputs: usize,
    pub workers: usize,
    /// Waking a thread is a system call, so only those known to sleep are woken.
    pub sleeping_workers: usize,
    pub feeder_sleeps: bool,
    pub collector: Collector,
    pub fed: bool,
    /// Of the unstarted inputs.
    pub unstarted_weight: usize,
    /// `None` if the feeder waits for no answers, however slow it is.
    pub silence: Option<Duration>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Collector {
    Awake,
    /// It is woken only if no more answers are coming soon.
    Gathering,
    Asleep,
}

pub(super) struct Chunk<T> {
    /// Of its first input.
    pub number: usize,
    /// Of each input.
    pub weight: usize,
    pub inputs: ChunkInputs<T>,
}

pub(super) enum ChunkInputs<T> {
    One {
        tag: T,
        cached_solver: Option<Arc<CachedSolver>>,
        start: State,
        goal: Goal,
    },
    /// Each state is the end that its input does not share.
    Many {
        tag: fn() -> T,
        states: States,
    },
}

impl<T> Chunk<T> {
    pub fn len(&self) -> usize {
        match &self.inputs {
            ChunkInputs::One { .. } => 1,
            ChunkInputs::Many { states, .. } => states.len(),
        }
    }
}

impl<T> Queue<T> {
    pub fn new() -> Self {
        Self {
            finished: BTreeMap::new(),
            weight: 0,
            pushed: 0,
            unstarted_inputs: 0,
            collected: 0,
            unstarted: VecDeque::new(),
            workers: 0,
            sleeping_workers: 0,
            feeder_sleeps: false,
            collector: Collector::Awake,
            fed: false,
            unstarted_weight: 0,
            silence: Some(SILENCE),
        }
    }

    /// Counts in `count` inputs of one `weight`, and gives the number of the first.
    pub fn admit(&mut self, count: usize, weight: usize) -> usize {
        self.weight += count * weight;
        self.pushed += count;
        self.pushed - count
    }

    pub fn add(&mut self, chunk: Chunk<T>) {
        self.unstarted_inputs += chunk.len();
        self.unstarted_weight += chunk.len() * chunk.weight;
        self.unstarted.push_back(chunk);
    }

    /// The next unstarted chunk, or only its first input.
    pub fn take(&mut self, is_whole: bool) -> Option<Chunk<T>> {
        let Chunk { number, weight, inputs } = self.unstarted.front_mut()?;
        let chunk = match inputs {
            ChunkInputs::Many { tag, states } if !is_whole && states.len() > 1 => {
                *number += 1;
                let inputs = ChunkInputs::Many { tag: *tag, states: states.split_first() };
                Chunk { number: *number - 1, weight: *weight, inputs }
            }
            _ => self.unstarted.pop_front()?,
        };
        self.unstarted_inputs -= chunk.len();
        self.unstarted_weight -= chunk.len() * chunk.weight;
        Some(chunk)
    }
}
