//! Standard error: messages, and the line of progress that they and the answers must not run into.

use std::io::{self, IsTerminal, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};

use indicatif::{ProgressBar, ProgressStyle};

use super::escape;
use crate::failure::Failure;

static PROGRESS: Mutex<Option<ProgressBar>> = Mutex::new(None);

fn progress() -> MutexGuard<'static, Option<ProgressBar>> {
    PROGRESS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Shows `text` as the line of progress, if standard error is a terminal.
pub fn show_progress(text: String) {
    let new_line = || {
        let style = ProgressStyle::with_template("{wide_msg}").expect("the template is sound");
        ProgressBar::new_spinner().with_style(style)
    };
    let line = progress().get_or_insert_with(new_line).clone();
    line.set_message(text);
}

pub fn hide_progress() {
    let Some(line) = progress().take() else { return };
    line.finish_and_clear();
}

/// Takes the line of progress away while `write` writes to `stream`, if it would be in the way.
pub fn above_progress<T>(stream: &impl IsTerminal, write: impl FnOnce() -> T) -> T {
    let line = progress().clone();
    match line {
        Some(line) if !line.is_hidden() && stream.is_terminal() => line.suspend(write),
        _ => write(),
    }
}

pub fn note(text: &str) {
    say(&format!("note: {}", escape(text)));
}

pub fn warn(text: &str) {
    say(&format!("warning: {}", escape(text)));
}

pub fn complain(failure: &Failure) {
    if let Some(message) = failure.render() {
        say(&message);
    }
}

/// Writes a message that is already escaped.
pub fn say(message: &str) {
    // A failure here has nowhere to be reported.
    let _ =
        above_progress(&io::stderr(), || io::stderr().write_all(format!("{message}\n").as_bytes()));
}
