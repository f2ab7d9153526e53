//! Work that may take longer than the time of one input. It has a thread of its own, which runs
//! only in the place of an input that waits for it. So a batch of hurried inputs earns its tables.
//! Where there are no threads, each input that waits starts it anew.

use std::fmt;
use std::sync::{Arc, Condvar, Mutex, OnceLock};
use std::time::Duration;

use crate::resources::{Control, Deadline, Gate, Halt, Threads, Work};
use crate::runtime::{IS_BARE, JoinHandle, ThreadId, lock, spawn, thread_id};

/// Without threads, an attempt may take this long even if its input has less time, as a shorter one would be lost.
const LEAST_ATTEMPT: Duration = Duration::from_secs(2);

type Task<T> = Arc<dyn Fn(Deadline<'_>) -> Result<T, Halt> + Send + Sync>;

pub(super) struct Preparation<T> {
    /// Only where there are no threads.
    task: Option<Task<T>>,
    result: Arc<OnceLock<Result<T, Halt>>>,
    throttle: Arc<Throttle>,
    thread: Option<JoinHandle<()>>,
}

#[derive(Debug)]
struct Throttle {
    threads: Arc<Threads>,
    /// The thread that it was started on. Any other is a helper.
    own_thread: OnceLock<ThreadId>,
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
        let mut allowance = lock(&self.allowance);
        if is_shut(&mut allowance) {
            let wait = || drop(self.changed.wait_while(allowance, is_shut));
            // A helper counts as busy, and would keep others from a core.
            if self.own_thread.get() == Some(&thread_id()) {
                wait()
            } else {
                self.threads.resting(wait)
            }
        }
    }
}

impl<T: Send + Sync + 'static> Preparation<T> {
    /// `work` is paused in its checks of the deadline, so it must then hold no lock that others need.
    pub fn start(
        threads: Arc<Threads>,
        work: impl Fn(Deadline<'_>) -> Result<T, Halt> + Send + Sync + 'static,
    ) -> Self {
        let (own_thread, control, counted, allowance, changed) = Default::default();
        let throttle = Throttle { threads, own_thread, control, work: counted, allowance, changed };
        let (result, throttle) = (Arc::new(OnceLock::new()), Arc::new(throttle));
        if IS_BARE {
            return Self { task: Some(Arc::new(work)), result, throttle, thread: None };
        }
        let (slot, own) = (result.clone(), throttle.clone());
        // Boxed, so that the code which starts a thread is compiled only once.
        let run: Box<dyn FnOnce() + Send> = Box::new(move || {
            own.own_thread.get_or_init(thread_id);
            drop(
                slot.set(work(Deadline::new(&own.control, None).metered(&own.work).behind(&*own))),
            );
        });
        Self { task: None, result, throttle, thread: spawn(run).ok() }
    }

    /// A thread that could not start, or died, is taken to have lacked memory.
    pub fn result(&self) -> Option<Result<&T, Halt>> {
        let has_ended =
            self.task.is_none() && self.thread.as_ref().is_none_or(JoinHandle::is_finished);
        let result = self.result.get().map(|result| result.as_ref().map_err(|&halt| halt));
        result.or(has_ended.then_some(Err(Halt::Memory)))
    }

    pub fn wait(&self, deadline: Deadline<'_>) -> Result<&T, Halt> {
        self.wait_at_least(LEAST_ATTEMPT, deadline)
    }

    /// For work that the input can do without, so that it must never overrun.
    pub fn wait_in_time(&self, deadline: Deadline<'_>) -> Result<&T, Halt> {
        self.wait_at_least(Duration::ZERO, deadline)
    }

    fn wait_at_least(&self, least: Duration, deadline: Deadline<'_>) -> Result<&T, Halt> {
        match &self.task {
            None => self.throttle.attend(deadline, &|| self.result().is_some())?,
            Some(task) if self.result.get().is_none() => {
                deadline.check()?;
                let (time, work) =
                    (deadline.time_left().map(|time| time.max(least)), Work::default());
                let result = task(Deadline::new(deadline.control, time).metered(&work));
                deadline.count(0, work.steps());
                match result {
                    Err(halt @ (Halt::Time | Halt::Cancelled)) => return Err(halt),
                    result => _ = self.result.set(result),
                }
            }
            Some(_) => {}
        }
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
