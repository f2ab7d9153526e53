//! Sharing a fixed number of threads between the inputs of a batch and the parts of a hard one.
//!
//! There is no standing pool, because starting one takes longer than an easy search. A thread that
//! has many parts to work through calls in help whenever another has fallen idle, and a helper
//! lingers for a moment in case it is called again.

use std::num::NonZeroUsize;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, OnceLock, PoisonError};

use crate::runtime::{ThreadId, ThreadPool, allowed_cores, lock, thread_id};

/// More would only cost memory for their stacks.
const MOST: usize = 1024;

#[derive(Debug)]
pub(crate) struct Threads {
    total: OnceLock<usize>,
    busy: AtomicUsize,
}

/// Counts one thread as busy until it is dropped.
#[derive(Debug)]
pub(crate) struct Busy<'a>(&'a Threads);

impl Threads {
    /// The default is every core that the process may use.
    pub fn new(total: Option<NonZeroUsize>) -> Self {
        let total = total.map_or_else(OnceLock::new, |total| total.get().min(MOST).into());
        Self { total, busy: AtomicUsize::new(0) }
    }

    pub fn total(&self) -> usize {
        *self.total.get_or_init(|| allowed_cores().map_or(1, NonZeroUsize::get))
    }

    /// Counts the calling thread as busy. Each public entry to an engine does this once.
    pub fn occupy(&self) -> Busy<'_> {
        self.busy.fetch_add(1, Relaxed);
        Busy(self)
    }

    /// Lends the place of the calling thread, which counts as busy, to others while it waits.
    pub fn resting<T>(&self, wait: impl FnOnce() -> T) -> T {
        self.busy.fetch_sub(1, Relaxed);
        let result = wait();
        self.busy.fetch_add(1, Relaxed);
        result
    }

    fn idle(&self) -> Option<Busy<'_>> {
        let one_more = |busy: usize| (busy < self.total()).then_some(busy + 1);
        self.busy.fetch_update(Relaxed, Relaxed, one_more).ok().map(|_| Busy(self))
    }

    /// Does `work` on each part, starting them in order, on this thread and any that are or become
    /// idle. No part is started after one has failed. A part should take 10 µs at the least.
    pub fn for_each<T, E: Send>(
        &self,
        parts: impl IntoIterator<Item = T, IntoIter: Send>,
        work: impl Fn(T) -> Result<(), E> + Sync,
    ) -> Result<(), E> {
        let queue = Mutex::new((parts.into_iter(), Ok(())));
        let lock = || lock(&queue);
        let drain = |between_parts: &dyn Fn()| {
            loop {
                let (part, more) = match &mut *lock() {
                    (parts, Ok(())) => (parts.next(), parts.size_hint().1 != Some(0)),
                    (_, Err(_)) => (None, false),
                };
                let Some(part) = part else { return };
                if more {
                    between_parts();
                }
                if let Err(error) = work(part)
                    && let (_, result @ Ok(())) = &mut *lock()
                {
                    *result = Err(error);
                }
            }
        };
        let is_drained = || matches!(&*lock(), (parts, result) if result.is_err() || parts.size_hint().1 == Some(0));
        self.drain_with_help(&drain, &is_drained);
        queue.into_inner().unwrap_or_else(PoisonError::into_inner).1
    }

    /// As [`Threads::for_each`], and gives the results in the order of the parts.
    pub fn map<T: Send, U: Send, E: Send>(
        &self,
        parts: impl IntoIterator<Item = T>,
        work: impl Fn(T) -> Result<U, E> + Sync,
    ) -> Result<Vec<U>, E> {
        let parts = Vec::from_iter(parts);
        let mut results = Vec::from_iter(parts.iter().map(|_| None));
        self.for_each(parts.into_iter().zip(&mut results), |(part, result)| {
            work(part).map(|own| *result = Some(own))
        })?;
        Ok(results.into_iter().flatten().collect())
    }

    /// Runs `drain` here, and on each thread that it finds idle between two parts. This is not generic,
    /// so that starting threads is compiled once.
    fn drain_with_help(&self, drain: &(dyn Fn(&dyn Fn()) + Sync), is_drained: &dyn Fn() -> bool) {
        ThreadPool::scope(|thread_pool| {
            drain(&|| {
                while let Some(busy) = self.idle() {
                    let help = move || {
                        let _busy = busy;
                        drain(&|| {});
                    };
                    // If the system has no thread to give, this one does the work.
                    if !thread_pool.call(help) || is_drained() {
                        break;
                    }
                }
            });
        });
    }

    /// As [`Threads::for_each`] on the numbers below `count`, where each thread needs one of
    /// `workers` to itself.
    pub fn share_among<W, E: Send>(
        &self,
        workers: impl Iterator<Item = W> + Send,
        count: usize,
        work: impl Fn(&mut W, usize) -> Result<(), E> + Sync,
    ) -> Result<(), E> {
        let taken = AtomicUsize::new(0);
        self.for_each(workers.take(count), |mut worker| {
            let numbers = std::iter::repeat_with(|| taken.fetch_add(1, Relaxed));
            let mut own = numbers.take_while(|&number| number < count);
            let done = own.try_for_each(|number| work(&mut worker, number));
            done.inspect_err(|_| taken.store(count, Relaxed))
        })
    }

    /// As [`Threads::for_each`], but helpers start from the last part. Over many passes through an
    /// array, each end then stays in the cache of one core, and two seldom write side by side.
    pub fn for_each_from_both_ends<T, E: Send>(
        &self,
        parts: impl DoubleEndedIterator<Item = T> + Send,
        work: impl Fn(T) -> Result<(), E> + Sync,
    ) -> Result<(), E> {
        self.for_each(BothEnds { parts, caller: thread_id() }, work)
    }
}

struct BothEnds<I> {
    parts: I,
    caller: ThreadId,
}

impl<I: DoubleEndedIterator> Iterator for BothEnds<I> {
    type Item = I::Item;

    fn next(&mut self) -> Option<I::Item> {
        if thread_id() == self.caller { self.parts.next() } else { self.parts.next_back() }
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.parts.size_hint()
    }
}

impl Drop for Busy<'_> {
    fn drop(&mut self) {
        self.0.busy.fetch_sub(1, Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn does_every_part_once_within_the_limit() {
        let threads = Threads::new(NonZeroUsize::new(3));
        let _busy = threads.occupy();
        let sum = AtomicUsize::new(0);
        let add = |part: usize| {
            sum.fetch_add(part, Relaxed);
            if threads.busy.load(Relaxed) <= 3 { Ok(()) } else { Err(part) }
        };
        assert_eq!(threads.for_each(1..=1000, add), Ok(()));
        assert_eq!(threads.map(0..500, |part| Ok::<_, ()>(part + 1)), Ok((1..=500).collect()));
        assert_eq!((sum.into_inner(), threads.busy.load(Relaxed)), (500_500, 1));
    }

    #[test]
    fn the_caller_and_its_helpers_meet_between_the_ends() {
        let threads = Threads::new(NonZeroUsize::new(3));
        let (_busy, caller) = (threads.occupy(), thread_id());
        let mut is_callers = [None; 200];
        let note = |part: &mut Option<bool>| {
            std::thread::sleep(std::time::Duration::from_micros(20));
            part.replace(thread_id() == caller).map_or(Ok(()), Err)
        };
        assert_eq!(threads.for_each_from_both_ends(is_callers.iter_mut(), note), Ok(()));
        assert!(!is_callers.contains(&None) && is_callers.iter().rev().is_sorted());
    }

    #[test]
    fn a_failure_ends_even_endless_work() {
        let threads = Threads::new(NonZeroUsize::new(4));
        let _busy = threads.occupy();
        assert_eq!(
            threads.for_each(0.., |part| if part == 50 { Err(part) } else { Ok(()) }),
            Err(50)
        );
    }
}
