//! Ctrl-C. The first asks a search to stop and say what it has proved; the second, or one that
//! finds no search, ends the process at once.

use std::sync::OnceLock;
use std::time::{Duration, Instant};

use permutant::Control;

use crate::status::Status;

/// Signals this close together are one: `timeout` sends its own to the process and to its group.
const ECHO: Duration = Duration::from_millis(50);

static WORK: OnceLock<Control> = OnceLock::new();
static FIRST_PRESS: OnceLock<Instant> = OnceLock::new();

/// Starts to catch Ctrl-C.
pub fn listen() {
    // If the system refuses, Ctrl-C still ends the process, only without the bound.
    let _ = ctrlc::set_handler(|| {
        let is_first = FIRST_PRESS.get().is_none_or(|first| first.elapsed() < ECHO);
        FIRST_PRESS.get_or_init(Instant::now);
        match WORK.get() {
            Some(control) if is_first => control.cancel(),
            _ => std::process::exit(Status::Interrupted.code().into()),
        }
    });
}

/// From now on, the first Ctrl-C cancels the work under `control`.
pub fn cancels(control: &Control) {
    WORK.get_or_init(|| control.clone());
}

pub fn was_pressed() -> bool {
    FIRST_PRESS.get().is_some()
}
