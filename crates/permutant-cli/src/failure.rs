//! What ends a command early, or spoils one input, and how it is shown.

use std::io;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use permutant::Place;

use crate::output::escape;
use crate::status::Status;

pub type Result<T, E = Failure> = std::result::Result<T, E>;

/// Characters shown on either side of the fault, and of the fault itself.
const CONTEXT: usize = 60;

#[derive(Debug)]
pub struct Failure {
    pub status: Status,
    /// `None` where there is nothing to say.
    report: Option<Box<Report>>,
}

#[derive(Debug, Default)]
struct Report {
    cause: String,
    help: Option<String>,
    /// The file, stream or argument at fault.
    source: Option<String>,
    place: Option<Place>,
}

impl Failure {
    pub fn new(status: Status, cause: impl Into<String>) -> Self {
        Self { status, report: Some(Box::new(Report { cause: cause.into(), ..Report::default() })) }
    }

    pub fn usage(cause: impl Into<String>, help: impl Into<String>) -> Self {
        Self::new(Status::BadInput, cause).with_help(help)
    }

    /// A failed write to standard output. A reader that has gone away wants no more, and no
    /// complaint.
    pub fn of_output(error: &io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Self { status: Status::Answered, report: None },
            _ => Self::new(Status::SystemFault, format!("cannot write the output: {error}")),
        }
    }

    pub fn with_help(mut self, help: impl Into<String>) -> Self {
        if let Some(report) = &mut self.report {
            report.help = Some(help.into());
        }
        self
    }

    /// Keeps the exit status that the run had earned before this failure, if that goes first.
    pub fn at_least(mut self, status: Status) -> Self {
        self.status = self.status.max(status);
        self
    }

    /// Names where the text at fault came from, unless that is known.
    pub fn within(mut self, source: &str) -> Self {
        if let Some(report) = &mut self.report {
            report.source.get_or_insert_with(|| source.to_owned());
        }
        self
    }

    /// The line at fault.
    pub fn line(&self) -> Option<usize> {
        Some(self.report.as_ref()?.place.as_ref()?.line)
    }

    /// The cause and the fix on one line, not escaped.
    pub fn summary(&self) -> String {
        match self.report.as_deref() {
            Some(Report { cause, help: Some(help), .. }) => format!("{cause}; {help}"),
            Some(Report { cause, .. }) => cause.clone(),
            None => String::new(),
        }
    }

    /// The message for standard error, safe for a terminal.
    pub fn render(&self) -> Option<String> {
        let report = self.report.as_ref()?;
        let source = report.source.as_deref().map(escape);
        let cause = escape(&report.cause);
        let title = match (&source, &report.place) {
            (Some(source), None) => format!("{source}: {cause}"),
            _ => cause.into_owned(),
        };
        let mut group = Group::with_title(Level::ERROR.primary_title(title));
        if let Some(place) = &report.place {
            let (text, fault) = excerpt(place);
            let snippet = Snippet::source(text).line_start(place.line).path(source);
            group = group.element(snippet.annotation(AnnotationKind::Primary.span(fault)));
        }
        if let Some(help) = &report.help {
            group = group.element(Level::HELP.message(escape(help)));
        }
        Some(Renderer::plain().render(&[group]))
    }
}

/// The line at fault, escaped and cut to a readable length, and the bytes of it to mark.
fn excerpt(place: &Place) -> (String, std::ops::Range<usize>) {
    let part = |skip: usize, take: usize| {
        let text: String = place.text.chars().skip(skip).take(take).collect();
        escape(&text.replace('\t', " ")).into_owned()
    };
    let (start, width) = (place.column.saturating_sub(1), place.width.min(CONTEXT));
    let first = start.saturating_sub(CONTEXT);
    let mut text = if first > 0 { "...".to_owned() } else { String::new() };
    text += &part(first, start - first);
    let from = text.len();
    text += &part(start, width);
    let to = text.len();
    text += &part(start + width, CONTEXT);
    if place.text.chars().nth(start + width + CONTEXT).is_some() {
        text += "...";
    }
    (text, from..to)
}

impl From<permutant::Error> for Failure {
    fn from(error: permutant::Error) -> Self {
        let report = Report {
            cause: error.cause().to_owned(),
            help: error.help().map(str::to_owned),
            source: error.file().map(|file| file.display().to_string()),
            place: error.place().cloned(),
        };
        Self { status: error.kind().into(), report: Some(Box::new(report)) }
    }
}

/// Says which argument or stream a library error is about.
pub trait Within<T> {
    fn within(self, source: &str) -> Result<T>;
}

impl<T> Within<T> for permutant::Result<T> {
    fn within(self, source: &str) -> Result<T> {
        self.map_err(|error| Failure::from(error).within(source))
    }
}
