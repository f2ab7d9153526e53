//! Ctrl-C, SIGTERM and SIGHUP. The first asks a search to stop and say what it has proved; the second,
//! or one that finds no search, ends the process at once.

use std::sync::OnceLock;
use std::time::{Duration, Instant};

use permutant::Control;

use crate::status::Status;

/// Signals this close together are one: `timeout` sends its own to the process and to its group.
const ECHO: Duration = Duration::from_millis(50);
const HANG_UP: u8 = 1;

static WORK: OnceLock<Control> = OnceLock::new();
static FIRST: OnceLock<(u8, Instant)> = OnceLock::new();

/// Starts to catch the signals. Call it before any other thread is started, as each inherits the mask.
#[cfg(unix)]
pub fn listen() {
    use nix::sys::signal::{SigSet, Signal};
    let mut signals = SigSet::from(Signal::SIGINT) | Signal::SIGTERM;
    if !permutant::is_signal_ignored(HANG_UP.into()) {
        signals.add(Signal::SIGHUP);
    }
    let wait = move || {
        while let Ok(signal) = signals.wait() {
            hear(signal as u8);
        }
    };
    // If the system refuses, a signal still ends the process, only without the bound.
    if signals.thread_block().is_ok() && std::thread::Builder::new().spawn(wait).is_err() {
        let _ = signals.thread_unblock();
    }
}

#[cfg(not(unix))]
pub fn listen() {
    let _ = ctrlc::set_handler(|| hear(2));
}

fn hear(signal: u8) {
    let is_first = FIRST.get().is_none_or(|(_, heard)| heard.elapsed() < ECHO);
    let &(first, _) = FIRST.get_or_init(|| (signal, Instant::now()));
    match WORK.get() {
        // A terminal that closes may hang up twice, with nobody there to be impatient.
        Some(control) if is_first || signal == HANG_UP => control.cancel(),
        _ => std::process::exit(Status::Interrupted(first).code().into()),
    }
}

/// From now on, the first signal cancels the work under `control`.
pub fn cancels(control: &Control) {
    WORK.get_or_init(|| control.clone());
}

/// The status for the first signal, if one has come.
pub fn status() -> Option<Status> {
    FIRST.get().map(|&(signal, _)| Status::Interrupted(signal))
}
