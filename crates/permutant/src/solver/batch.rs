//! Many inputs at once: solved on all threads, and answered in order.
//!
//! Feeding and collecting are two handles, so that one thread can wait on input while another
//! prints each answer as soon as it is ready.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::outcome::internal_fault;
use super::{Outcome, Solver};
use crate::error::Result;
use crate::puzzle::{Goal, State};
use crate::sys::lock;

/// Inputs held at once. Knowing that many wait lets the solver build its tables early.
const MOST_INPUTS: usize = 4096;
/// Cells held at once, over all inputs.
const MOST_CELLS: usize = 1 << 18;

type Answer<T> = (T, Result<Outcome>);

/// Takes the inputs of a batch. Dropping it ends the batch.
pub struct Feeder<T>(Arc<Batch<T>>);

/// Yields each input's tag and outcome, in the order in which they were fed. Dropping it abandons
/// the inputs that have not been started.
pub struct Answers<T> {
    batch: Arc<Batch<T>>,
    ready: VecDeque<Answer<T>>,
}

struct Batch<T> {
    solver: Solver,
    window: usize,
    queue: Mutex<Queue<T>>,
    for_feeder: Condvar,
    for_workers: Condvar,
    for_collector: Condvar,
}

struct Queue<T> {
    /// Every input not yet collected; the first has the number `collected`.
    slots: VecDeque<(T, Option<Result<Outcome>>)>,
    collected: usize,
    unstarted: VecDeque<(usize, State, Goal)>,
    workers: usize,
    /// Waking a thread is a system call, so only those known to sleep are woken.
    sleeping_workers: usize,
    feeder_sleeps: bool,
    collector_sleeps: bool,
    fed: bool,
    abandoned: bool,
}

impl Solver {
    /// Starts a batch. Each input carries a tag of the caller's, which comes back with its answer.
    /// The feeder blocks while some thousands of answers are uncollected, so give it a thread of
    /// its own.
    pub fn batch<T: Send + 'static>(&self) -> (Feeder<T>, Answers<T>) {
        let threads = self.0.context.options.threads.map_or(0, |threads| threads.get());
        let queue = Queue {
            slots: VecDeque::new(),
            collected: 0,
            unstarted: VecDeque::new(),
            workers: 0,
            sleeping_workers: 0,
            feeder_sleeps: false,
            collector_sleeps: false,
            fed: false,
            abandoned: false,
        };
        let batch = Arc::new(Batch {
            solver: self.clone(),
            window: (MOST_CELLS / self.0.puzzle.cells()).max(threads).clamp(8, MOST_INPUTS),
            queue: Mutex::new(queue),
            for_feeder: Condvar::new(),
            for_workers: Condvar::new(),
            for_collector: Condvar::new(),
        });
        (Feeder(batch.clone()), Answers { batch, ready: VecDeque::new() })
    }
}

impl<T: Send + 'static> Feeder<T> {
    /// Adds a start and its goal, or an error to be handed back in its turn. False once nobody
    /// collects the answers.
    pub fn push(&self, tag: T, input: Result<(State, Goal)>) -> bool {
        let batch = &self.0;
        let mut queue = batch.lock();
        while queue.slots.len() >= batch.window && !queue.abandoned {
            queue.feeder_sleeps = true;
            queue = batch.for_feeder.wait(queue).unwrap_or_else(PoisonError::into_inner);
        }
        if queue.abandoned {
            return false;
        }
        let number = queue.collected + queue.slots.len();
        queue.slots.push_back((tag, None));
        match input {
            Err(error) => batch.record(&mut queue, number, Err(error)),
            Ok((start, goal)) => {
                queue.unstarted.push_back((number, start, goal));
                self.find_worker(queue);
            }
        }
        true
    }

    fn find_worker(&self, mut queue: MutexGuard<'_, Queue<T>>) {
        let threads = &self.0.solver.0.context.threads;
        if queue.sleeping_workers > 0 {
            queue.sleeping_workers -= 1;
            self.0.for_workers.notify_one();
        } else if queue.workers == 0 || queue.workers < threads.total() {
            let batch = self.0.clone();
            if std::thread::Builder::new().spawn(move || batch.work()).is_ok() {
                queue.workers += 1;
            } else if queue.workers == 0 {
                drop(self.0.solve_unstarted(queue));
            }
        }
    }
}

impl<T> Batch<T> {
    fn lock(&self) -> MutexGuard<'_, Queue<T>> {
        lock(&self.queue)
    }

    fn work(&self) {
        let mut queue = self.solve_unstarted(self.lock());
        while !queue.fed && !queue.abandoned {
            queue.sleeping_workers += 1;
            queue = self.for_workers.wait(queue).unwrap_or_else(PoisonError::into_inner);
            queue = self.solve_unstarted(queue);
        }
    }

    fn solve_unstarted<'a>(
        &'a self,
        mut queue: MutexGuard<'a, Queue<T>>,
    ) -> MutexGuard<'a, Queue<T>> {
        while let Some((number, start, goal)) = queue.unstarted.pop_front() {
            let waiting = queue.unstarted.len();
            drop(queue);
            // The collector would wait for ever on an input whose thread had died.
            let solve = AssertUnwindSafe(|| self.solver.solve_among(&start, &goal, waiting));
            let outcome = catch_unwind(solve).unwrap_or_else(|_| Err(internal_fault()));
            drop((start, goal));
            queue = self.lock();
            self.record(&mut queue, number, outcome);
        }
        queue
    }

    fn record(&self, queue: &mut Queue<T>, number: usize, outcome: Result<Outcome>) {
        let place = number - queue.collected;
        queue.slots[place].1 = Some(outcome);
        if place == 0 && std::mem::take(&mut queue.collector_sleeps) {
            self.for_collector.notify_one();
        }
    }
}

impl<T> Answers<T> {
    /// Waits until `next` would not block, for at most `timeout`. True if it would not.
    pub fn wait(&mut self, timeout: Duration) -> bool {
        if !self.ready.is_empty() {
            return true;
        }
        let (batch, began) = (&*self.batch, Instant::now());
        let mut queue = batch.lock();
        loop {
            while let Some((_, Some(_))) = queue.slots.front() {
                let slot = queue.slots.pop_front();
                self.ready.extend(slot.and_then(|(tag, outcome)| Some((tag, outcome?))));
                queue.collected += 1;
            }
            if queue.slots.len() <= batch.window / 2 && std::mem::take(&mut queue.feeder_sleeps) {
                batch.for_feeder.notify_one();
            }
            if !self.ready.is_empty() || (queue.fed && queue.slots.is_empty()) {
                return true;
            }
            let left = timeout.saturating_sub(began.elapsed());
            if left.is_zero() {
                return false;
            }
            queue.collector_sleeps = true;
            let woken = batch.for_collector.wait_timeout(queue, left);
            queue = woken.unwrap_or_else(PoisonError::into_inner).0;
        }
    }
}

impl<T> Iterator for Answers<T> {
    type Item = (T, Result<Outcome>);

    fn next(&mut self) -> Option<Self::Item> {
        while !self.wait(Duration::from_secs(3600)) {}
        self.ready.pop_front()
    }
}

impl<T> Drop for Feeder<T> {
    fn drop(&mut self) {
        self.0.lock().fed = true;
        self.0.for_workers.notify_all();
        self.0.for_collector.notify_all();
    }
}

impl<T> Drop for Answers<T> {
    fn drop(&mut self) {
        let mut queue = self.batch.lock();
        queue.abandoned = true;
        queue.unstarted.clear();
        self.batch.for_workers.notify_all();
        self.batch.for_feeder.notify_all();
    }
}
