//! Holds `--time` and `--memory` until the work begins. Reading and building a puzzle cannot be stopped
//! half way, but there is nothing to lose yet, so another thread ends the process.

use std::sync::Mutex;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use permutant::{cap_puzzles, memory_in_use};

use crate::failure::Failure;
use crate::output::{screen, size};
use crate::status::Status;
use crate::sync::lock;

const POLL: Duration = Duration::from_millis(1);
const POLL_WHILE_WAITING: Duration = Duration::from_millis(10);
/// Under the shortest limit too, an ordinary puzzle is loaded, and its inputs are answered as stopped.
const LEAST_TIME: Duration = Duration::from_millis(250);

struct Clock {
    /// When the process began, but for its waits. `None` once the work has.
    began: Option<Instant>,
    is_waiting: bool,
}

static CLOCK: Mutex<Clock> = Mutex::new(Clock { began: None, is_waiting: false });
static GUARD: Mutex<Option<JoinHandle<()>>> = Mutex::new(None);

pub fn begin() {
    lock(&CLOCK).began = Some(Instant::now());
}

/// Keeps the process within these limits until [`end`].
pub fn guard(time: Option<Duration>, memory: Option<u64>) {
    cap_puzzles(memory);
    let watch = move || {
        loop {
            let pause = if lock(&CLOCK).is_waiting { POLL_WHILE_WAITING } else { POLL };
            thread::park_timeout(pause);
            // While this is held, the work cannot begin.
            let clock = lock(&CLOCK);
            let Some(began) = clock.began else { return };
            let is_late = |time: Duration| began.elapsed() > time.max(LEAST_TIME);
            let failure = match memory.filter(|&cap| memory_in_use() > cap - cap / 32) {
                Some(cap) => too_little_memory(cap),
                None if !clock.is_waiting && time.is_some_and(is_late) => {
                    let cause = "the time limit was reached before the work began";
                    Failure::new(Status::Stopped, cause).with_help("raise --time")
                }
                None => continue,
            };
            screen::complain(&failure);
            std::process::exit(failure.status.code().into());
        }
    };
    if time.is_some() || memory.is_some() {
        *lock(&GUARD) = thread::Builder::new().spawn(watch).ok();
    }
}

pub fn too_little_memory(cap: u64) -> Failure {
    let cause = format!("the memory limit of {} was reached before the work began", size(cap));
    Failure::new(Status::Stopped, cause).with_help("raise --memory")
}

/// Stops the clock during `read`, as input may be typed or come from a slow program.
pub fn waiting<T>(read: impl FnOnce() -> T) -> T {
    let since = Instant::now();
    lock(&CLOCK).is_waiting = true;
    let result = read();
    let mut clock = lock(&CLOCK);
    *clock = Clock { began: clock.began.map(|began| began + since.elapsed()), is_waiting: false };
    result
}

/// Leaves the limits to the library, and gives the time that has been used.
pub fn end() -> Duration {
    cap_puzzles(None);
    let began = lock(&CLOCK).began.take();
    if let Some(guard) = lock(&GUARD).take() {
        guard.thread().unpark();
        let _ = guard.join();
    }
    began.map_or(Duration::ZERO, |began| began.elapsed())
}
