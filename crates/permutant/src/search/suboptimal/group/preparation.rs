//! Work that may take longer than the time of one input. It has a thread of its own, which runs
//! only in the place of an input that waits for it. So a batch of hurried inputs earns its tables.

use std::fmt;
use std::sync::{Arc, Condvar, Mutex, OnceLock, PoisonError};

use crate::resources::{Control, Deadline, Gate, Halt, Work};
use crate::runtime::{JoinHandle, lock, spawn};

pub(super) struct Preparation<T> {
    result: Arc<OnceLock<Result<T, Halt>>>,
    throttle: Arc<Throttle>,
    thread: Option<JoinHandle<()>>,
}

#[derive(Debug, Default)]
struct Throttle {
    control: Control,
    work: Work,
    allowance: Mutex<Allowance>,
    changed: Condvar,
}

/// How far the work may go.
#[derive(Debug, Default)]
struct Allowance {
    waiting: usize,
    last_step: u64,
    /// The steps that inputs have counted as their own.
    charged: u64,
    is_paused: bool,
}

impl Throttle {
    /// Lets the work take `steps` more, and gives the step at which those end.
    fn open(&self, steps: u64) -> u64 {
        let allowance = &mut *lock(&self.allowance);
        let last_step = allowance.charged.saturating_add(steps);
        allowance.last_step =
            if allowance.waiting == 0 { last_step } else { last_step.max(allowance.last_step) };
        allowance.waiting += 1;
        self.changed.notify_all();
        last_step
    }

    /// Lets the work go on until it `is_done`, or has taken the steps that `deadline` has left.
    fn attend(&self, deadline: Deadline<'_>, is_done: &dyn Fn() -> bool) -> Result<(), Halt> {
        let Self { control, work, allowance, .. } = self;
        let last_step = self.open(deadline.steps_left());
        let is_spent = || {
            let allowance = lock(allowance);
            work.steps() >= last_step && (allowance.is_paused || allowance.last_step > last_step)
        };
        let result = deadline.wait_for(|| {
            is_done().then_some(Ok(())).or_else(|| is_spent().then_some(Err(Halt::Time)))
        });
        let (mut allowance, steps) = (lock(allowance), work.steps());
        allowance.waiting -= 1;
        deadline.count(0, steps - std::mem::replace(&mut allowance.charged, steps));
        control.take_warnings().into_iter().for_each(|text| deadline.control.warn(text));
        result?
    }
}

impl Gate for Throttle {
    fn pass(&self) {
        let is_shut = |allowance: &mut Allowance| {
            allowance.is_paused =
                allowance.waiting == 0 || self.work.steps() >= allowance.last_step;
            allowance.is_paused
        };
        drop(
            self.changed
                .wait_while(lock(&self.allowance), is_shut)
                .unwrap_or_else(PoisonError::into_inner),
        );
    }
}

impl<T: Send + Sync + 'static> Preparation<T> {
    /// `work` is paused in its checks of the deadline, so it must then hold no lock that others need.
    pub fn start(work: impl FnOnce(Deadline<'_>) -> Result<T, Halt> + Send + 'static) -> Self {
        let (result, throttle) = (Arc::new(OnceLock::new()), Arc::new(Throttle::default()));
        let (slot, own) = (result.clone(), throttle.clone());
        // Boxed, so that the code which starts a thread is compiled only once.
        let run: Box<dyn FnOnce() + Send> = Box::new(move || {
            drop(
                slot.set(work(Deadline::new(&own.control, None).metered(&own.work).behind(&*own))),
            );
        });
        Self { result, throttle, thread: spawn(run).ok() }
    }

    /// A thread that could not start, or died, is taken to have lacked memory.
    pub fn result(&self) -> Option<Result<&T, Halt>> {
        let has_ended = self.thread.as_ref().is_none_or(JoinHandle::is_finished);
        let result = self.result.get().map(|result| result.as_ref().map_err(|&halt| halt));
        result.or(has_ended.then_some(Err(Halt::Memory)))
    }

    pub fn wait(&self, deadline: Deadline<'_>) -> Result<&T, Halt> {
        self.throttle.attend(deadline, &|| self.result().is_some())?;
        self.result().unwrap_or(Err(Halt::Time))
    }

    /// Whether it is at work, in the place of another input.
    pub fn is_attended(&self) -> bool {
        lock(&self.throttle.allowance).waiting > 0 && self.result().is_none()
    }
}

impl<T> Drop for Preparation<T> {
    fn drop(&mut self) {
        self.throttle.control.cancel();
        self.throttle.open(u64::MAX);
        if let Some(thread) = self.thread.take() {
            let _ = thread.join();
        }
    }
}

impl<T> fmt::Debug for Preparation<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Preparation").finish_non_exhaustive()
    }
}
