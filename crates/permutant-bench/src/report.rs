//! Prints each figure as it is measured, and keeps count of the verdicts.

use std::cell::Cell;
use std::process::ExitCode;

use crate::process::Run;

pub const MEGABYTE: u64 = 1_000_000;

#[derive(Default)]
pub struct Report {
    met: Cell<u32>,
    missed: Cell<u32>,
    failed: Cell<u32>,
    skipped: Cell<u32>,
}

impl Report {
    pub fn start(&self, name: &str, summary: &str) {
        println!("\n{name}: {summary}");
    }

    /// Starts one of several cases of a row.
    pub fn case(&self, name: &str) {
        println!(" {}", name.replace(char::is_control, " "));
    }

    pub fn run(&self, who: &str, run: &Run) {
        line(who, &cost(run));
    }

    /// Another program's run, and permutant's time as a multiple of its time.
    pub fn beside(&self, who: &str, ours: &Run, theirs: &Run, most: Option<f64>) {
        let ratio = ours.seconds / theirs.seconds;
        let verdict = most.map(|most| self.verdict(ratio <= most, &format!("at most {most}")));
        line(who, &format!("{}   ratio {ratio:<7.3}{}", cost(theirs), verdict.unwrap_or_default()));
    }

    pub fn size(&self, what: &str, bytes: u64, most: u64) {
        let verdict = self.verdict(bytes <= most, &format!("at most {} MB", most / MEGABYTE));
        line(what, &format!("{:>22}{:16}{verdict}", megabytes(bytes), ""));
    }

    pub fn seconds(&self, what: &str, seconds: f64, most: f64) {
        let verdict = self.verdict(seconds <= most, &format!("at most {}", time(most)));
        line(what, &format!("{:>10}{:28}{verdict}", time(seconds), ""));
    }

    /// A figure of which more is better.
    pub fn at_least(&self, what: &str, figure: f64, least: Option<f64>) {
        let verdict = least.map(|l| self.verdict(figure >= l, &format!("at least {l:.2}")));
        line(what, &format!("{figure:>10.2}{:28}{}", "", verdict.unwrap_or_default()));
    }

    /// A figure of which less is better.
    pub fn at_most(&self, what: &str, figure: f64, most: Option<f64>) {
        let verdict = most.map(|most| self.verdict(figure <= most, &format!("at most {most}")));
        line(what, &format!("{figure:>10.2}{:28}{}", "", verdict.unwrap_or_default()));
    }

    /// Compares permutant's answers with `theirs`. `whose` is such as "the published".
    pub fn answers(&self, whose: &str, ours: &[String], theirs: &[String]) {
        let numbers = (1..=ours.len()).map(|number| format!("input {number}"));
        self.named_answers(whose, &numbers.collect::<Vec<_>>(), ours, theirs);
    }

    pub fn named_answers(
        &self,
        whose: &str,
        inputs: &[String],
        ours: &[String],
        theirs: &[String],
    ) {
        if ours.len() != theirs.len() {
            let (ours, theirs) = (ours.len(), theirs.len());
            return self.failure(&format!("{ours} answers, against {whose} {theirs}"));
        }
        let wrong: Vec<_> = (inputs.iter().zip(ours).zip(theirs))
            .filter(|((_, ours), theirs)| ours != theirs)
            .map(|((input, ours), theirs)| format!("{input} got {ours}, not {theirs}"))
            .collect();
        if wrong.is_empty() {
            return self.agreement(whose, ours.len());
        }
        let first = wrong[..wrong.len().min(5)].join("; ");
        self.failure(&format!(
            "{} of {} answers differ from {whose}: {first}",
            wrong.len(),
            ours.len()
        ));
    }

    pub fn agreement(&self, whose: &str, count: usize) {
        line("answers", &format!("{count} of {count} agree with {whose}"));
    }

    pub fn note(&self, what: &str, text: &str) {
        line(what, text);
    }

    pub fn skip(&self, what: &str, remedy: &str) {
        self.skipped.update(|count| count + 1);
        line(what, &format!("skipped: {remedy}"));
    }

    pub fn failure(&self, cause: &str) {
        self.failed.update(|count| count + 1);
        line("FAILED", cause);
    }

    /// Prints the totals. The status is 2 after a failure, and else 1 if a target was missed.
    pub fn finish(&self) -> ExitCode {
        let [met, missed, failed, skipped] =
            [&self.met, &self.missed, &self.failed, &self.skipped].map(Cell::get);
        println!("\ntargets met: {met}, missed: {missed}; failures: {failed}; skipped: {skipped}");
        ExitCode::from(if failed > 0 { 2 } else { u8::from(missed > 0) })
    }

    fn verdict(&self, is_met: bool, target: &str) -> String {
        let (tally, word) = if is_met { (&self.met, "met") } else { (&self.missed, "NOT MET") };
        tally.update(|count| count + 1);
        format!("  target {target}: {word}")
    }
}

/// Other programs' output gets into `text`, and must not drive the terminal.
fn line(label: &str, text: &str) {
    println!("  {label:<22} {}", text.trim_end().replace(char::is_control, " "));
}

fn cost(run: &Run) -> String {
    format!("{:>10}{:>12}", time(run.seconds), megabytes(run.bytes))
}

pub fn time(seconds: f64) -> String {
    if seconds < 1.0 { format!("{:.2} ms", seconds * 1e3) } else { format!("{seconds:.2} s") }
}

fn megabytes(bytes: u64) -> String {
    format!("{:.1} MB", bytes as f64 / MEGABYTE as f64)
}
