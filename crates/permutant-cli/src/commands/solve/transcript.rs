//! Prints the answers of a run in order, and keeps its exit status.

use permutant::{Control, Goal, Halt, Move, Outcome, Solver, Stage, State};

use crate::failure::{Failure, Result};
use crate::output::answer::Presenter;
use crate::output::{Monitor, Printer, people, screen};
use crate::status::Status;

/// Text is printed once it is this long, even in the middle of an answer.
const LONG_TEXT: usize = 1 << 16;

pub struct Transcript {
    pub presenter: Presenter,
    printer: Printer,
    /// The answers that the printer has not been given yet.
    text: String,
    status: Status,
    inputs: usize,
    has_advised: bool,
    /// After Ctrl-C, the answers to inputs that were cut short, other than the first. Thousands
    /// were never begun and would bury its bound, so they are printed only to keep the place of a
    /// later answer.
    withheld: Option<String>,
}

impl Transcript {
    pub fn new(presenter: Presenter, control: &Control) -> Self {
        let control = control.clone();
        let printer = Printer::new(move || control.cancel());
        Self {
            presenter,
            printer,
            text: String::new(),
            status: Status::Answered,
            inputs: 0,
            has_advised: false,
            withheld: None,
        }
    }

    /// Whether [`Transcript::add`] must be given the start and the goal.
    pub fn needs_query(&self) -> bool {
        self.presenter.form.is_for_people()
    }

    /// The answer may be held until [`Transcript::release`].
    pub fn add(&mut self, query: Option<&(State, Goal)>, outcome: &Outcome) -> Result<()> {
        self.inputs += 1;
        let halt = outcome.status.halt();
        if halt == Some(Halt::Cancelled) {
            self.release()?;
        }
        let Self { presenter, printer, withheld, text, .. } = self;
        text.extend((self.inputs > 1 && presenter.form.is_for_people()).then_some('\n'));
        let mut spill = |text: &mut String| match text.len() {
            ..LONG_TEXT => Ok(()),
            _ => print(printer, withheld, &std::mem::take(text)),
        };
        presenter.outcome(query, outcome, text, &mut spill)?;
        // People have it beside each answer. A script's user may see nothing but -1.
        if outcome.reason.is_some()
            && query.is_none()
            && !self.has_advised
            && let Some(advice) = outcome.report(&presenter.puzzle).advice
        {
            self.has_advised = true;
            screen::note(&format!("input {} is unsolvable, but {advice}", self.inputs));
        }
        let Some(halt) = halt else { return spill(text) };
        match (halt, &mut self.withheld) {
            (Halt::Cancelled, Some(_)) if outcome.moves().is_some() => {}
            (Halt::Cancelled, Some(withheld)) => {
                *withheld += &std::mem::take(&mut self.text);
                return Ok(());
            }
            (Halt::Cancelled, None) => self.withheld = Some(String::new()),
            _ => self.status = self.status.max(Status::Stopped),
        }
        // A length has no room for the bound. That of a depth limit is known beforehand.
        if self.presenter.form.length && halt != Halt::Depth {
            self.flush()?;
            let bound = people::bound(&self.presenter.puzzle, outcome);
            screen::note(&format!("input {}: {bound}", self.inputs));
        }
        Ok(())
    }

    /// Solves an input, and prints each solution for people as soon as it is known.
    pub fn add_list(
        &mut self,
        query: &(State, Goal),
        solver: &Solver,
        monitor: Monitor,
    ) -> Result<()> {
        let (Self { presenter, printer, .. }, mut printed) = (&mut *self, Ok(()));
        let list = |moves: &[Move], stages: &[Stage]| {
            let (mut text, mut spill) =
                (String::new(), |text: &mut String| printer.print(&std::mem::take(text)));
            if printed.is_ok() {
                printed =
                    people::solution(presenter, query, (moves, stages), &mut text, &mut spill);
            }
        };
        match monitor.during(|| solver.list(&query.0, &query.1, list)) {
            Ok(outcome) => printed.and_then(|()| self.add(Some(query), &outcome)),
            Err(error) => self.add_failure(&error.into(), None),
        }
    }

    /// Stands in for the answer to an input that has none. `line` is where it is in a stream.
    pub fn add_failure(&mut self, failure: &Failure, line: Option<usize>) -> Result<()> {
        self.inputs += 1;
        self.status = self.status.max(failure.status);
        let place = line.map_or(String::new(), |line| format!("line {line}: "));
        let reason = place + &failure.summary();
        self.text += &match failure.status {
            Status::BadInput => self.presenter.invalid(&reason),
            _ => self.presenter.failed(&reason),
        };
        // On a terminal, the complaint belongs after the answers before it.
        self.flush()?;
        screen::complain(failure);
        Ok(())
    }

    pub fn finish(mut self, ended: Result<()>) -> Result<Status> {
        let ended = self.flush().and(ended);
        ended.map(|()| self.status).map_err(|failure| failure.at_least(self.status))
    }

    /// Gives the printer the answers so far.
    pub fn release(&mut self) -> Result<()> {
        if self.text.is_empty() {
            return Ok(());
        }
        let printed = print(&mut self.printer, &mut self.withheld, &self.text);
        self.text.clear();
        printed
    }

    fn flush(&mut self) -> Result<()> {
        self.release().and_then(|()| self.printer.flush())
    }
}

fn print(printer: &mut Printer, withheld: &mut Option<String>, text: &str) -> Result<()> {
    match withheld.as_mut().map(std::mem::take) {
        Some(withheld) => printer.print(&(withheld + text)),
        None => printer.print(text),
    }
}
