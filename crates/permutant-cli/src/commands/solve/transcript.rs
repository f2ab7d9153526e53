//! Prints the answers of a run in order, and keeps its exit status.

use permutant::{Control, Goal, Halt, Outcome, State};

use crate::failure::{Failure, Result};
use crate::output::answer::Presenter;
use crate::output::{Printer, people, screen};
use crate::status::Status;

/// An answer longer than this is printed in parts.
const LONG_TEXT: usize = 1 << 16;

pub struct Transcript {
    pub presenter: Presenter,
    printer: Printer,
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

    pub fn add(&mut self, query: Option<(State, Goal)>, outcome: Outcome) -> Result<()> {
        self.inputs += 1;
        let mut text = String::from(if self.inputs > 1 && self.needs_query() { "\n" } else { "" });
        let Self { presenter, printer, withheld, .. } = self;
        presenter.outcome(query.as_ref(), &outcome, &mut text, &mut |text| match text.len() {
            ..LONG_TEXT => Ok(()),
            _ => print(printer, withheld, &std::mem::take(text)),
        })?;
        // People have it beside each answer. A script's user may see nothing but -1.
        if let Some(advice) =
            outcome.report(&self.presenter.puzzle).advice.filter(|_| query.is_none())
            && !std::mem::replace(&mut self.has_advised, true)
        {
            screen::note(&format!("input {} is unsolvable, but {advice}", self.inputs));
        }
        let Some(halt) = outcome.status.halt() else { return self.print(&text) };
        match (halt, &mut self.withheld) {
            (Halt::Cancelled, Some(_)) if outcome.moves().is_some() => {}
            (Halt::Cancelled, Some(withheld)) => {
                *withheld += &text;
                return Ok(());
            }
            (Halt::Cancelled, None) => self.withheld = Some(String::new()),
            _ => self.status = self.status.max(Status::Stopped),
        }
        self.print(&text)?;
        // A length has no room for the bound. That of a depth limit is known beforehand.
        if self.presenter.form.length && halt != Halt::Depth {
            self.printer.flush()?;
            let bound = people::bound(&self.presenter.puzzle, &outcome);
            screen::note(&format!("input {}: {bound}", self.inputs));
        }
        Ok(())
    }

    /// Stands in for the answer to an input that has none. `line` is where it is in a stream.
    pub fn add_failure(&mut self, failure: &Failure, line: Option<usize>) -> Result<()> {
        self.inputs += 1;
        self.status = self.status.max(failure.status);
        let place = line.map_or(String::new(), |line| format!("line {line}: "));
        let reason = place + &failure.summary();
        self.print(&match failure.status {
            Status::BadInput => self.presenter.invalid(&reason),
            _ => self.presenter.failed(&reason),
        })?;
        // On a terminal, the complaint belongs after the answers before it.
        self.printer.flush()?;
        screen::complain(failure);
        Ok(())
    }

    pub fn finish(mut self, ended: Result<()>) -> Result<Status> {
        let ended = self.printer.flush().and(ended);
        ended.map(|()| self.status).map_err(|failure| failure.at_least(self.status))
    }

    fn print(&mut self, text: &str) -> Result<()> {
        print(&mut self.printer, &mut self.withheld, text)
    }
}

fn print(printer: &mut Printer, withheld: &mut Option<String>, text: &str) -> Result<()> {
    match withheld.as_mut().map(std::mem::take) {
        Some(withheld) => printer.print(&(withheld + text)),
        None => printer.print(text),
    }
}
