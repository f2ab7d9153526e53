//! Batches in other tools' formats, known by their first lines.

use std::io::Read;

use super::source::{RawLine, Source};
use super::{Input, InputKind, InputOptions};
use crate::error::{Error, ErrorKind, Place, Result};
use crate::format::foreign::is_pattern;
use crate::format::kaggle::rows::Rows;
use crate::format::kaggle::{Collection, HEADER_LINES};
use crate::format::state::arrange::counted;
use crate::format::state::read::Role;
use crate::format::text::{UNREADABLE, not_text};
use crate::format::tws::lines::content;
use crate::format::tws::scramble::{
    ScrambleReader, ends_block, is_input, opens_block, starts_file,
};
use crate::puzzle::limits::MAX_DEFINITION_BYTES;
use crate::puzzle::{Goal, Puzzle};

/// The comments and empty lines that may stand before the line that shows the format.
const MOST_COMMENTS: usize = 10_000;

#[derive(Debug)]
enum ForeignReader {
    Undecided,
    /// The batch is in the usual spellings.
    None,
    /// KPuzzle patterns or GAP elements, each running until its brackets close.
    Bracketed,
    Scrambles(Box<ScrambleReader>),
    Rows(Box<Rows>),
    Ended,
}

#[derive(Debug)]
pub(super) struct Foreign {
    puzzle: Puzzle,
    pub collection: Option<Collection>,
    reader: ForeignReader,
    /// The puzzle and the depth of the last problem.
    last: Option<(Puzzle, (Option<u64>, u64))>,
    is_empty: bool,
}

impl Foreign {
    pub fn new(puzzle: &Puzzle) -> Self {
        let (puzzle, reader) = (puzzle.clone(), ForeignReader::Undecided);
        Self { puzzle, collection: None, reader, last: None, is_empty: true }
    }

    /// Whether the batch is for this reader.
    pub fn claims(&mut self, source: &mut Source<impl Read>, options: &InputOptions) -> bool {
        if matches!(self.reader, ForeignReader::Undecided) {
            let is_plain = options.columns.is_some() || options.kind == InputKind::Pairs;
            let found = (!is_plain).then(|| self.recognise(source, options.kind));
            self.reader = found.flatten().unwrap_or(ForeignReader::None);
        }
        !matches!(self.reader, ForeignReader::None) || self.collection.is_some()
    }

    /// It waits for no line after one that could be an input.
    fn recognise(&self, source: &mut Source<impl Read>, kind: InputKind) -> Option<ForeignReader> {
        let mut titles = 0;
        for ahead in 0..MOST_COMMENTS {
            if titles > 0 && !source.has_arrived(ahead) {
                break;
            }
            let line = source.peek(ahead)?.text.as_ref().ok()?;
            let is_element = kind != InputKind::Moves && self.puzzle.is_gap_element(line);
            let opens = self.puzzle.sets().is_some() && line.trim_start().starts_with('{');
            if let Some(rows) = Rows::under(line) {
                (0..=ahead).for_each(|_| drop(source.next()));
                return Some(ForeignReader::Rows(rows.into()));
            } else if titles == 0 && starts_file(line, &self.puzzle) {
                return Some(ForeignReader::Scrambles(ScrambleReader::new(&self.puzzle).into()));
            } else if titles == 0 && (is_element || opens || is_pattern(line)) {
                return Some(ForeignReader::Bracketed);
            }
            titles += usize::from(!content(line).is_empty());
            if titles == HEADER_LINES || (titles > 0 && self.is_input(line, kind)) {
                break;
            }
        }
        None
    }

    fn is_input(&self, line: &str, kind: InputKind) -> bool {
        let is_moves = || self.puzzle.parse_moves(line).is_ok_and(|moves| !moves.is_empty());
        if kind == InputKind::Moves { is_moves() } else { self.puzzle.read_goal(line).is_ok() }
    }

    pub fn next(
        &mut self,
        source: &mut Source<impl Read>,
        kind: InputKind,
    ) -> Option<Result<Input>> {
        let has_types = matches!(&self.reader, ForeignReader::Rows(rows) if rows.have_types());
        if let Some(collection) = &self.collection
            && !has_types
            && !matches!(self.reader, ForeignReader::Ended)
        {
            self.reader = ForeignReader::Ended;
            return Some(Err(collection.needs_type()));
        }
        let (mut input, line) = loop {
            if matches!(self.reader, ForeignReader::Ended) {
                return None;
            }
            let Some(RawLine { number, text }) = source.next() else { return self.finish() };
            let input = text.and_then(|first| {
                let input = self.take(first, source, kind);
                input.map_err(|e| if e.file().is_some() { e } else { at_line(e, number) })
            });
            if let Some(input) = input.transpose() {
                break (input, number);
            }
        };
        if let Ok(Input::Problem(problem)) = &input
            && problem.id.as_ref().is_some_and(|id| id.contains(UNREADABLE))
        {
            input = Err(at_line(not_text(ErrorKind::State), line));
        }
        self.is_empty &= matches!(input, Ok(Input::Note(_)));
        match &mut input {
            Ok(Input::Problem(problem)) => {
                let settings = (problem.max_depth, problem.slack);
                let last = self.last.replace((problem.puzzle.clone(), settings));
                problem.continues =
                    last.is_some_and(|(puzzle, own)| puzzle.is(&problem.puzzle) && own == settings);
            }
            Err(error) if !matches!(error.kind(), ErrorKind::State | ErrorKind::Moves) => {
                self.reader = ForeignReader::Ended;
            }
            _ => {}
        }
        Some(input)
    }

    /// Reads what starts with the line `text`. The lines of an error count from that one.
    fn take(
        &mut self,
        mut text: String,
        source: &mut Source<impl Read>,
        kind: InputKind,
    ) -> Result<Option<Input>> {
        match &mut self.reader {
            ForeignReader::Rows(rows) => {
                // A field in quotes may hold line breaks, but a stray quote must take no row along.
                let is_odd = |text: &str| text.matches('"').count() % 2 == 1;
                let mut is_open = is_odd(&text);
                let goes_on =
                    |line: &RawLine| line.text.as_ref().is_ok_and(|text| !rows.is_whole(text));
                while is_open && source.peek(0).is_some_and(goes_on) {
                    is_open = extend(&mut text, source)?.is_some_and(|line| !is_odd(line));
                }
                let problem = rows.read(&text, &self.puzzle, self.collection.as_ref())?;
                Ok(problem.map(|problem| Input::Problem(problem.into())))
            }
            _ if content(&text).is_empty() => Ok(None),
            ForeignReader::Scrambles(scrambles) => {
                let mut is_open = opens_block(&text) && !ends_block(&text);
                let is_head = |line: &RawLine| {
                    line.text.as_deref().is_ok_and(|text| is_input(text) || opens_block(text))
                };
                while is_open && source.peek(0).is_some_and(|line| !is_head(line)) {
                    is_open = extend(&mut text, source)?.is_some_and(|line| !ends_block(line));
                }
                scrambles.statement(&text)
            }
            _ => {
                let (mut depth, mut goes_on) = nesting(&text);
                // A bracket that is never closed must not take the inputs after it along.
                let starts_input = |line: &RawLine, puzzle: &Puzzle| {
                    line.text.as_deref().is_ok_and(|text| {
                        let is_element = puzzle.is_gap_element(text) && nesting(text).0 == 0;
                        text.starts_with('{') || (is_element && !text.starts_with(' '))
                    })
                };
                while (goes_on
                    || (depth > 0
                        && source.peek(0).is_some_and(|l| !starts_input(l, &self.puzzle))))
                    && let Some(line) = extend(&mut text, source)?
                {
                    let (deeper, continued) = nesting(line);
                    (depth, goes_on) = (depth + deeper, continued);
                }
                let role = if kind == InputKind::Goals { Role::Goal } else { Role::State };
                let state = match self.puzzle.read_foreign(&text, role) {
                    Some(reading) => reading?.into_state()?,
                    None if role == Role::State => self.puzzle.parse_state(&text)?,
                    None => return Ok(Some(Input::Goal(self.puzzle.read_goal(&text)?))),
                };
                Ok(Some(match role {
                    Role::Goal => Input::Goal(Goal::from(&state)),
                    Role::State => Input::State(state),
                }))
            }
        }
    }

    fn finish(&mut self) -> Option<Result<Input>> {
        let skipped = match std::mem::replace(&mut self.reader, ForeignReader::Ended) {
            ForeignReader::Rows(rows) => rows.skipped,
            _ => 0,
        };
        let name = self.puzzle.name();
        let fault = |cause: String| Some(Err(Error::new(ErrorKind::Usage, cause)));
        match (self.is_empty, skipped) {
            (true, 0) => fault("the input is empty".into()),
            (true, _) => fault(format!("no row is of type {name}")),
            (false, 0) => None,
            (false, _) => {
                let note =
                    format!("skipped {} of other types than {name}", counted(skipped, "row"));
                Some(Ok(Input::Note(note)))
            }
        }
    }
}

fn at_line(error: Error, line: usize) -> Error {
    match error.place() {
        Some(_) => error.lowered(line - 1),
        None => error.at(Place { line, column: 1, width: 1, text: String::new() }),
    }
}

/// Adds the next line to `text`, and gives it; `None` at the end.
fn extend<'t>(text: &'t mut String, source: &mut Source<impl Read>) -> Result<Option<&'t str>> {
    let Some(line) = source.next() else { return Ok(None) };
    let line = line.text.map_err(|error| Error::new(ErrorKind::Usage, error.cause()))?;
    if text.len() + line.len() > MAX_DEFINITION_BYTES {
        let cause = format!("this input passes the limit of {MAX_DEFINITION_BYTES} bytes");
        return Err(Error::new(ErrorKind::Usage, cause).with_help("see that it is closed"));
    }
    text.extend(["\n", &line]);
    Ok(Some(&text[text.len() - line.len()..]))
}

/// How many more brackets `line` opens than it closes, and whether it ends in mid-product.
fn nesting(line: &str) -> (isize, bool) {
    let line = content(line);
    let count = |marks: [char; 3]| line.matches(marks).count() as isize;
    (count(['(', '[', '{']) - count([')', ']', '}']), line.ends_with(['*', '\\', ':']))
}
