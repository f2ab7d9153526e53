//! Ctrl-C. The first asks a search to stop and say what it has proved; the second, or one that
//! finds no search, ends the process at once.

use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;

use permutant::Control;

use crate::status::Status;

static WORK: OnceLock<Control> = OnceLock::new();
static PRESSED: AtomicBool = AtomicBool::new(false);

/// Starts to catch Ctrl-C.
pub fn listen() {
    // If the system refuses, Ctrl-C still ends the process, only without the bound.
    let _ = ctrlc::set_handler(|| match (PRESSED.swap(true, SeqCst), WORK.get()) {
        (false, Some(control)) => control.cancel(),
        _ => std::process::exit(Status::Interrupted.code().into()),
    });
}

/// From now on, the first Ctrl-C cancels the work under `control`.
pub fn cancels(control: &Control) {
    WORK.get_or_init(|| control.clone());
}

pub fn was_pressed() -> bool {
    PRESSED.load(SeqCst)
}
