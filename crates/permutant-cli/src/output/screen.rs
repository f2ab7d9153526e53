//! Standard error: messages, and the line of progress that they and the answers must not run into.

use std::env;
use std::io::{self, IsTerminal, Write};
use std::sync::Mutex;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use console::Term;

use super::escape;
use crate::failure::Failure;
use crate::sync::lock;

static SHOWS_PROGRESS: Mutex<bool> = Mutex::new(false);
static IS_HUSHED: AtomicBool = AtomicBool::new(false);

/// Shows `text`, which is ASCII, as the line of progress, if standard error is a terminal.
pub fn show_progress(text: &str) {
    if !io::stderr().is_terminal() || env::var_os("TERM").is_some_and(|name| name == "dumb") {
        return;
    }
    let (mut is_shown, terminal) = (lock(&SHOWS_PROGRESS), Term::buffered_stderr());
    // A line that wraps cannot be cleared, so there must be room for the echo of Ctrl-C too.
    let width = usize::from(terminal.size().1).saturating_sub("^C ".len());
    let drawn = terminal.clear_line().and_then(|()| terminal.write_str(&format!("{text:.width$}")));
    *is_shown = drawn.and_then(|()| terminal.flush()).is_ok();
}

pub fn hide_progress() {
    clear(&mut lock(&SHOWS_PROGRESS));
}

fn clear(is_shown: &mut bool) {
    if std::mem::take(is_shown) {
        let _ = Term::stderr().clear_line();
    }
}

/// Lets `write` write to `stream` with no line of progress in the way.
pub fn above_progress<T>(stream: &impl IsTerminal, write: impl FnOnce() -> T) -> T {
    let mut is_shown = lock(&SHOWS_PROGRESS);
    if *is_shown && stream.is_terminal() {
        clear(&mut is_shown);
    }
    write()
}

pub fn note(text: &str) {
    say(&format!("note: {}", escape(text)));
}

/// From now on, warnings are left to another process, which has the same.
pub fn hush() {
    IS_HUSHED.store(true, Relaxed);
}

pub fn warn(text: &str) {
    if !IS_HUSHED.load(Relaxed) {
        say(&format!("warning: {}", escape(text)));
    }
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
