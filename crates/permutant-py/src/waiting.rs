//! Waits for work on another thread, without the interpreter lock. Only Python's main thread can
//! hear Ctrl-C, so it must not be the one that works.

use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::{Duration, Instant};
use std::{panic, thread};

use permutant::Control;
use pyo3::prelude::*;

const POLL: Duration = Duration::from_millis(20);
const BETWEEN_REPORTS: Duration = Duration::from_millis(100);

pub type Callback = Option<Py<PyAny>>;

#[derive(Clone)]
pub struct Watch {
    pub control: Control,
    /// Whether the reasons for decisions are shown. Stats alone have them made too.
    pub explains: bool,
}

impl Watch {
    /// `progress` is called now and then, with `done()` last. If it raises, or a signal's handler does,
    /// the work is cancelled.
    pub fn wait_for<T: Send>(
        &self,
        py: Python<'_>,
        (progress, done): (Callback, impl Fn() -> usize + Sync),
        work: impl FnOnce() -> T + Send,
    ) -> PyResult<T> {
        let control = &self.control;
        let report = |py: Python<'_>| {
            let now = control.progress();
            let figures =
                (now.activity.name(), now.depth, now.best, now.states, now.memory, done());
            progress.iter().try_for_each(|progress| progress.call1(py, figures).map(drop))
        };
        let attend = move || {
            thread::scope(|scope| {
                let (alive, ended) = channel::<()>();
                let worker =
                    thread::Builder::new().spawn_scoped(scope, move || (work(), alive).0)?;
                let (mut heard, mut reported) = (Ok(()), Instant::now());
                while heard.is_ok() && ended.recv_timeout(POLL) == Err(RecvTimeoutError::Timeout) {
                    let is_due = reported.elapsed() >= BETWEEN_REPORTS;
                    reported = if is_due { Instant::now() } else { reported };
                    heard = Python::attach(|py| {
                        py.check_signals()?;
                        self.explain(py)?;
                        if is_due { report(py) } else { Ok(()) }
                    });
                }
                if heard.is_err() {
                    control.cancel();
                }
                let result = worker.join().unwrap_or_else(|panic| panic::resume_unwind(panic));
                heard.map(|()| result)
            })
        };
        py.detach(attend).and_then(|result| self.explain(py).map(|()| result))
    }

    /// Through `sys.stderr`, which a notebook shows.
    fn explain(&self, py: Python<'_>) -> PyResult<()> {
        for line in self.control.take_explanations().into_iter().filter(|_| self.explains) {
            let line = format!("explain: {}\n", line.replace(char::is_control, " "));
            py.import("sys")?.getattr("stderr")?.call_method1("write", (line,))?;
        }
        Ok(())
    }
}
