//! Scoped threads that linger. A search calls in help for each of its layers, and starting and
//! joining a thread can take as long as a thin layer does. So a helper stays awake for a moment
//! after its job, in case there is another, and then ends: no thread outlives the work for long.

use std::any::Any;
use std::marker::PhantomData;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

/// How long a thread that waits stays awake. It gives way to any other that wants its core.
const PATIENCE: Duration = Duration::from_millis(1);

type HelperJob<'a> = Box<dyn FnOnce() + Send + 'a>;

/// The helpers of one piece of work. Their jobs may borrow what lives for `'env`.
pub(crate) struct ThreadPool<'env> {
    tally: Arc<ScopeState>,
    invariant: PhantomData<fn(&'env ()) -> &'env ()>,
}

struct ScopeState {
    /// The [`Pending`] jobs.
    unfinished: AtomicUsize,
    caller: Thread,
    panic: Mutex<Option<Box<dyn Any + Send>>>,
}

/// Keeps a thread pool from ending until it is dropped.
struct Pending(Arc<ScopeState>);

/// The job comes first, so it is dropped first.
struct Call(HelperJob<'static>, Pending);

struct IdleHelpers {
    /// The helpers that linger, each of which looks at `calls` once more before it ends.
    helpers: usize,
    calls: Vec<Call>,
}

static IDLE_HELPERS: Mutex<IdleHelpers> = Mutex::new(IdleHelpers { helpers: 0, calls: Vec::new() });
/// The length of [`IdleHelpers::calls`], to be watched without the lock.
static CALLS: AtomicUsize = AtomicUsize::new(0);

/// Takes a lock whether or not it is poisoned: no code panics with its data half changed.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<'env> ThreadPool<'env> {
    /// Does `work`, drops the jobs that no helper has taken by then, and waits for the others. It
    /// passes on the panic of any.
    pub fn scope(work: impl FnOnce(&Self)) {
        let (unfinished, panic) = Default::default();
        let tally = Arc::new(ScopeState { unfinished, caller: thread::current(), panic });
        work(&Self { tally: tally.clone(), invariant: PhantomData });
        if let Some(panic) = lock(&tally.panic).take() {
            resume_unwind(panic);
        }
    }

    /// Offers `job` to another thread. False if the system has none to give.
    pub fn call(&self, job: impl FnOnce() + Send + 'env) -> bool {
        // SAFETY: only `scope` owns a thread pool, and `'env` outlives that call. Dropping the thread pool waits
        // for every `Pending`, and each of those is dropped only after its job has been.
        let job =
            unsafe { std::mem::transmute::<HelperJob<'env>, HelperJob<'static>>(Box::new(job)) };
        self.tally.unfinished.fetch_add(1, Relaxed);
        let call = Call(job, Pending(self.tally.clone()));
        let mut idle_helpers = lock(&IDLE_HELPERS);
        if idle_helpers.calls.len() < idle_helpers.helpers {
            idle_helpers.calls.push(call);
            CALLS.store(idle_helpers.calls.len(), Relaxed);
            return true;
        }
        drop(idle_helpers);
        thread::Builder::new().spawn(move || help(call)).is_ok()
    }
}

impl Drop for ThreadPool<'_> {
    fn drop(&mut self) {
        let is_over = || self.tally.unfinished.load(Acquire) == 0;
        if is_over() {
            return;
        }
        let mut idle_helpers = lock(&IDLE_HELPERS);
        let is_own = |Call(_, pending): &mut Call| Arc::ptr_eq(&pending.0, &self.tally);
        let untaken: Vec<Call> = idle_helpers.calls.extract_if(.., is_own).collect();
        CALLS.store(idle_helpers.calls.len(), Relaxed);
        drop(idle_helpers);
        // Not even a panic may end this before the wait.
        let _ = catch_unwind(AssertUnwindSafe(|| drop(untaken)));
        stay_awake(Instant::now(), is_over);
        while !is_over() {
            thread::park();
        }
    }
}

impl Drop for Pending {
    fn drop(&mut self) {
        if self.0.unfinished.fetch_sub(1, Release) == 1 {
            self.0.caller.unpark();
        }
    }
}

/// Waits for `is_due`, but only until [`PATIENCE`] after `since`. Says whether it came.
fn stay_awake(since: Instant, is_due: impl Fn() -> bool) -> bool {
    while since.elapsed() < PATIENCE {
        if is_due() {
            return true;
        }
        thread::yield_now();
    }
    false
}

fn help(first: Call) {
    let mut next = Some(first);
    while let Some(Call(job, pending)) = next {
        if let Err(panic) = catch_unwind(AssertUnwindSafe(job)) {
            lock(&pending.0.panic).get_or_insert(panic);
        }
        // In this order, the caller's next call finds this helper.
        lock(&IDLE_HELPERS).helpers += 1;
        drop(pending);
        next = linger();
    }
}

fn linger() -> Option<Call> {
    let since = Instant::now();
    loop {
        let is_called = stay_awake(since, || CALLS.load(Relaxed) != 0);
        let mut idle_helpers = lock(&IDLE_HELPERS);
        let call = idle_helpers.calls.pop();
        CALLS.store(idle_helpers.calls.len(), Relaxed);
        if call.is_some() || !is_called {
            idle_helpers.helpers -= 1;
            return call;
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;

    use super::*;

    #[test]
    fn waits_for_every_job_that_has_started() {
        for round in 0..40 {
            let (mut values, started) = ([0; 3], &Barrier::new(4));
            ThreadPool::scope(|thread_pool| {
                for value in &mut values {
                    assert!(thread_pool.call(move || {
                        started.wait();
                        thread::sleep(PATIENCE * (round % 3));
                        *value = round + 1;
                    }));
                }
                started.wait();
            });
            assert_eq!(values, [round + 1; 3]);
        }
    }

    #[test]
    fn keeps_no_job_past_its_end() {
        let token = Arc::new(());
        for _ in 0..500 {
            let held = token.clone();
            ThreadPool::scope(|thread_pool| assert!(thread_pool.call(move || drop(held))));
            assert_eq!(Arc::strong_count(&token), 1);
        }
    }

    #[test]
    #[should_panic(expected = "in a helper")]
    fn passes_on_a_panic() {
        let started = &Barrier::new(2);
        ThreadPool::scope(|thread_pool| {
            thread_pool.call(|| {
                started.wait();
                panic!("in a helper");
            });
            started.wait();
        });
    }
}
