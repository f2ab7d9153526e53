//! Watches the library at work: passes its warnings on, and shows its progress.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use permutant::{Activity, Control, Progress};

use super::{counted, escape, grouped, rounded, screen, size};
use crate::interrupt;

/// How often to call [`Monitor::poll`] while waiting.
pub const POLL: Duration = Duration::from_millis(50);
/// Work shorter than this shows no progress.
const QUIET: Duration = Duration::from_secs(1);

pub struct Monitor {
    control: Control,
    began: Instant,
    polled: Instant,
    /// What to say, once, if a search looks hopeless.
    advice: Option<&'static str>,
}

impl Monitor {
    /// Also lets Ctrl-C cancel the work.
    pub fn new(control: &Control) -> Self {
        interrupt::cancels(control);
        let now = Instant::now();
        Self { control: control.clone(), began: now, polled: now, advice: None }
    }

    /// For a command that has `--fast`.
    pub fn naming_fast(mut self) -> Self {
        self.advice = Some(
            "a proof looks out of reach for a puzzle this large; \
             --fast gives a short solution without one",
        );
        self
    }

    /// Does `work` on another thread, and watches it from this one.
    pub fn watch<T: Send>(control: &Control, work: impl FnOnce() -> T + Send) -> T {
        Self::new(control).during(work)
    }

    /// As [`Monitor::watch`].
    pub fn during<T: Send>(mut self, work: impl FnOnce() -> T + Send) -> T {
        let (running, ended) = mpsc::channel::<()>();
        thread::scope(|scope| {
            let worker = scope.spawn(move || {
                let _running = running;
                work()
            });
            while ended.recv_timeout(POLL) == Err(RecvTimeoutError::Timeout) {
                self.poll(0);
            }
            worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    }

    /// Cheap enough to call for every answer.
    pub fn poll(&mut self, answered: usize) {
        let now = Instant::now();
        if now - self.polled < POLL {
            return;
        }
        self.polled = now;
        self.pass_warnings();
        let progress = self.control.progress();
        self.advice.take_if(|_| progress.is_hopeless()).into_iter().for_each(screen::note);
        if now - self.began >= QUIET {
            screen::show_progress(&describe(progress, now - self.began, answered));
        }
    }

    /// There is no work, only a wait for input, which may be typed where the progress is shown.
    pub fn rest(&mut self) {
        self.pass_warnings();
        self.began = Instant::now();
        screen::hide_progress();
    }

    fn pass_warnings(&self) {
        for line in self.control.take_explanations() {
            screen::say(&format!("explain: {}", escape(&line)));
        }
        self.control.take_notes().iter().for_each(|note| screen::note(note));
        for warning in self.control.take_warnings() {
            screen::warn(&warning);
        }
    }
}

impl Drop for Monitor {
    fn drop(&mut self) {
        self.rest();
    }
}

fn describe(progress: Progress, elapsed: Duration, answered: usize) -> String {
    let Progress { activity, depth, best, states, memory, .. } = progress;
    let mut parts = vec![match activity {
        Activity::BuildingTables => format!("building tables, layer {depth}"),
        Activity::Counting => format!("counting, distance {depth}"),
        _ => format!("searching, lower bound {depth}"),
    }];
    // In a batch, the two may be of different inputs.
    let best = best.filter(|&best| activity != Activity::Searching || best >= depth);
    parts.extend(best.map(|best| format!("best {best}")));
    parts.extend((answered > 0).then(|| format!("{} answered", grouped(answered))));
    parts.push(counted(states, "state"));
    if activity == Activity::Counting {
        parts.push(format!("{}/s", rounded(states as f64 / elapsed.as_secs_f64())));
    }
    parts.push(format!("memory {}", size(memory)));
    let elapsed = humantime::format_duration(Duration::from_secs(elapsed.as_secs()));
    format!("[{elapsed}] {}", parts.join(", "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_count_shows_its_layer_rate_and_memory_in_80_columns() {
        let mut progress = Control::default().progress();
        (progress.activity, progress.depth) = (Activity::Counting, 103);
        (progress.states, progress.memory) = (6_227_020_800, 3 << 30);
        assert_eq!(
            describe(progress, Duration::from_secs(70), 0),
            "[1m 10s] counting, distance 103, 6,227,020,800 states, 89M/s, memory 3.0G"
        );
    }

    #[test]
    fn a_search_shows_both_bounds() {
        let mut progress = Control::default().progress();
        (progress.depth, progress.best) = (250, Some(368));
        let line = describe(progress, Duration::from_secs(2), 0);
        assert!(line.starts_with("[2s] searching, lower bound 250, best 368, "), "{line}");
    }
}
