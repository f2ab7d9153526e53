//! Standard output for a stream of answers. Each leaves within a millisecond, however long the
//! next one takes, yet a flood of them costs few system calls.

use std::io::{self, Write};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::thread;
use std::time::Duration;

use super::screen;
use crate::failure::{Failure, Result};
use crate::sync::lock;

/// Text beyond this is written by the thread that adds it, so a slow reader slows the solver.
const MOST_HELD: usize = 1 << 16;
/// How long answers gather after a write.
const PAUSE: Duration = Duration::from_millis(1);

/// Writes `text` to standard output now.
pub fn print(text: &str) -> Result<()> {
    write(text).map_err(|error| Failure::of_output(&error))
}

fn write(text: &str) -> io::Result<()> {
    screen::above_progress(&io::stdout(), || {
        let mut output = io::stdout().lock();
        output.write_all(text.as_bytes()).and_then(|()| output.flush())
    })
}

pub struct Printer {
    shared: Arc<Shared>,
    printed: usize,
    has_flusher: bool,
}

struct Shared {
    held: Mutex<Held>,
    filled: Condvar,
    on_failure: Box<dyn Fn() + Send + Sync>,
}

#[derive(Default)]
struct Held {
    text: String,
    failure: Option<io::Error>,
}

impl Printer {
    /// `on_failure` is called when a write fails, so that work for no reader can be stopped.
    pub fn new(on_failure: impl Fn() + Send + Sync + 'static) -> Self {
        let on_failure = Box::new(on_failure);
        let shared = Shared { held: Mutex::default(), filled: Condvar::new(), on_failure };
        Self { shared: Arc::new(shared), printed: 0, has_flusher: false }
    }

    pub fn print(&mut self, text: &str) -> Result<()> {
        self.printed += 1;
        // A run with one answer needs no thread.
        if self.printed == 2 {
            let shared = Arc::clone(&self.shared);
            self.has_flusher = thread::Builder::new().spawn(move || shared.keep_flushing()).is_ok();
        }
        let mut held = lock(&self.shared.held);
        // An answer of millions of moves is not copied.
        if text.len() >= MOST_HELD {
            self.shared.flush(&mut held);
            self.shared.send(text, &mut held.failure);
            return held.result();
        }
        let was_empty = held.text.is_empty();
        held.text.push_str(text);
        if !self.has_flusher || held.text.len() >= MOST_HELD {
            self.shared.flush(&mut held);
        } else if was_empty {
            self.shared.filled.notify_one();
        }
        held.result()
    }

    pub fn flush(&mut self) -> Result<()> {
        let mut held = lock(&self.shared.held);
        self.shared.flush(&mut held);
        held.result()
    }
}

impl Shared {
    fn flush(&self, held: &mut Held) {
        self.send(&held.text, &mut held.failure);
        held.text.clear();
    }

    fn send(&self, text: &str, failure: &mut Option<io::Error>) {
        if failure.is_none() && !text.is_empty() {
            *failure = write(text).inspect_err(|_| (self.on_failure)()).err();
        }
    }

    fn keep_flushing(&self) {
        loop {
            let held = self.filled.wait_while(lock(&self.held), |held| held.text.is_empty());
            self.flush(&mut held.unwrap_or_else(PoisonError::into_inner));
            thread::sleep(PAUSE);
        }
    }
}

impl Held {
    fn result(&self) -> Result<()> {
        self.failure.as_ref().map_or(Ok(()), |error| Err(Failure::of_output(error)))
    }
}
