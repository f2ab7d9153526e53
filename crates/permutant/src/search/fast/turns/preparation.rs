//! Work that may take longer than the time of one input. It has a thread of its own, which runs
//! only in the place of an input that waits for it. So a batch of hurried inputs earns its tables.

use std::fmt;
use std::sync::{Arc, Condvar, Mutex, OnceLock, PoisonError};
use std::thread::{self, JoinHandle};

use crate::resources::{Control, Errand, Halt, Watch};
use crate::sys::lock;

pub(super) struct Preparation<T> {
    result: Arc<OnceLock<Result<T, Halt>>>,
    gate: Arc<Gate>,
    thread: Option<JoinHandle<()>>,
}

#[derive(Debug, Default)]
struct Gate {
    control: Control,
    waiting: Mutex<usize>,
    changed: Condvar,
}

impl Gate {
    fn add_waiting(&self, count: isize) {
        let mut waiting = lock(&self.waiting);
        *waiting = waiting.saturating_add_signed(count);
        self.changed.notify_all();
    }
}

impl Errand for Gate {
    fn run_if_due(&self) {
        let opened = self.changed.wait_while(lock(&self.waiting), |waiting| *waiting == 0);
        drop(opened.unwrap_or_else(PoisonError::into_inner));
    }
}

impl<T: Send + Sync + 'static> Preparation<T> {
    /// `work` is paused in its checks of the watch, so it must then hold no lock that others need.
    pub fn start(work: impl FnOnce(Watch<'_>) -> Result<T, Halt> + Send + 'static) -> Self {
        let (result, gate) = (Arc::new(OnceLock::new()), Arc::new(Gate::default()));
        let (slot, own) = (result.clone(), gate.clone());
        let run = move || drop(slot.set(work(Watch::new(&own.control, None).with(&*own))));
        Self { result, gate, thread: thread::Builder::new().spawn(run).ok() }
    }

    /// A thread that could not start, or died, is taken to have lacked memory.
    pub fn result(&self) -> Option<Result<&T, Halt>> {
        let has_ended = self.thread.as_ref().is_none_or(JoinHandle::is_finished);
        let result = self.result.get().map(|result| result.as_ref().map_err(|&halt| halt));
        result.or(has_ended.then_some(Err(Halt::Memory)))
    }

    pub fn wait(&self, watch: Watch<'_>) -> Result<&T, Halt> {
        self.gate.add_waiting(1);
        let result = watch.wait_for(|| self.result());
        self.gate.add_waiting(-1);
        self.gate.control.take_warnings().into_iter().for_each(|text| watch.control.warn(text));
        result?
    }

    /// Whether it is at work, in the place of another input.
    pub fn is_attended(&self) -> bool {
        *lock(&self.gate.waiting) > 0 && self.result().is_none()
    }
}

impl<T> Drop for Preparation<T> {
    fn drop(&mut self) {
        self.gate.control.cancel();
        self.gate.add_waiting(1);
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
