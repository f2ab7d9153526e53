//! Work that may take longer than the time of one input. It has a thread of its own, which runs
//! only in the place of an input that waits for it. So a batch of hurried inputs earns its tables.

use std::fmt;
use std::sync::{Arc, Condvar, Mutex, OnceLock, PoisonError};

use crate::resources::{Control, Deadline, Gate, Halt, Work};
use crate::runtime::{JoinHandle, lock, spawn};

pub(super) struct Preparation<T> {
    result: Arc<OnceLock<Result<T, Halt>>>,
    shared: Arc<Shared>,
    thread: Option<JoinHandle<()>>,
}

#[derive(Debug, Default)]
struct Shared {
    control: Control,
    work: Work,
    leave: Mutex<Leave>,
    changed: Condvar,
}

/// How far the work may go.
#[derive(Debug, Default)]
struct Leave {
    waiting: usize,
    last_step: u64,
    /// The steps that inputs have counted as their own.
    charged: u64,
    is_paused: bool,
}

impl Shared {
    /// Lets the work take `steps` more, and gives the step at which those end.
    fn open(&self, steps: u64) -> u64 {
        let leave = &mut *lock(&self.leave);
        let last_step = leave.charged.saturating_add(steps);
        leave.last_step =
            if leave.waiting == 0 { last_step } else { last_step.max(leave.last_step) };
        leave.waiting += 1;
        self.changed.notify_all();
        last_step
    }

    /// Lets the work go on until it `is_done`, or has taken the steps that `deadline` has left.
    fn attend(&self, deadline: Deadline<'_>, is_done: &dyn Fn() -> bool) -> Result<(), Halt> {
        let Self { control, work, leave, .. } = self;
        let last_step = self.open(deadline.steps_left());
        let is_spent = || {
            let leave = lock(leave);
            work.steps() >= last_step && (leave.is_paused || leave.last_step > last_step)
        };
        let result = deadline.wait_for(|| {
            is_done().then_some(Ok(())).or_else(|| is_spent().then_some(Err(Halt::Time)))
        });
        let (mut leave, steps) = (lock(leave), work.steps());
        leave.waiting -= 1;
        deadline.count(0, steps - std::mem::replace(&mut leave.charged, steps));
        control.take_warnings().into_iter().for_each(|text| deadline.control.warn(text));
        result?
    }
}

impl Gate for Shared {
    fn pass(&self) {
        let is_shut = |leave: &mut Leave| {
            leave.is_paused = leave.waiting == 0 || self.work.steps() >= leave.last_step;
            leave.is_paused
        };
        drop(
            self.changed
                .wait_while(lock(&self.leave), is_shut)
                .unwrap_or_else(PoisonError::into_inner),
        );
    }
}

impl<T: Send + Sync + 'static> Preparation<T> {
    /// `work` is paused in its checks of the deadline, so it must then hold no lock that others need.
    pub fn start(work: impl FnOnce(Deadline<'_>) -> Result<T, Halt> + Send + 'static) -> Self {
        let (result, shared) = (Arc::new(OnceLock::new()), Arc::new(Shared::default()));
        let (slot, own) = (result.clone(), shared.clone());
        // Boxed, so that the code which starts a thread is compiled only once.
        let run: Box<dyn FnOnce() + Send> = Box::new(move || {
            drop(
                slot.set(work(Deadline::new(&own.control, None).metered(&own.work).behind(&*own))),
            );
        });
        Self { result, shared, thread: spawn(run).ok() }
    }

    /// A thread that could not start, or died, is taken to have lacked memory.
    pub fn result(&self) -> Option<Result<&T, Halt>> {
        let has_ended = self.thread.as_ref().is_none_or(JoinHandle::is_finished);
        let result = self.result.get().map(|result| result.as_ref().map_err(|&halt| halt));
        result.or(has_ended.then_some(Err(Halt::Memory)))
    }

    pub fn wait(&self, deadline: Deadline<'_>) -> Result<&T, Halt> {
        self.shared.attend(deadline, &|| self.result().is_some())?;
        self.result().unwrap_or(Err(Halt::Time))
    }

    /// Whether it is at work, in the place of another input.
    pub fn is_attended(&self) -> bool {
        lock(&self.shared.leave).waiting > 0 && self.result().is_none()
    }
}

impl<T> Drop for Preparation<T> {
    fn drop(&mut self) {
        self.shared.control.cancel();
        self.shared.open(u64::MAX);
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
