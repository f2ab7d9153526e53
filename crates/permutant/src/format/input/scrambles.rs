//! A batch of scrambles, one to a line.

use std::io::Read;
use std::ops::Range;

use super::heading::{Heading, has_numeric_id, lacks_values};
use super::source::{RawLine, Source};
use super::{Columns, Input};
use crate::error::{Error, ErrorKind, Place};
use crate::format::state::line::number;
use crate::format::state::words::separates_words;
use crate::format::text::{place, without_comment};
use crate::puzzle::Puzzle;

/// Reads one line. False at the end.
pub(super) fn step(
    source: &mut Source<impl Read>,
    puzzle: &Puzzle,
    columns: Option<Columns>,
    heading: &mut Heading,
) -> bool {
    match source.next() {
        None => return false,
        Some(RawLine { text: Err(fault), .. }) => heading.add_input(Err(fault)),
        Some(RawLine { number, text: Ok(text) }) => {
            read(puzzle, columns, number, &text, heading, || source.peek(0)?.text.clone().ok());
        }
    }
    true
}

fn read(
    puzzle: &Puzzle,
    columns: Option<Columns>,
    line: usize,
    text: &str,
    heading: &mut Heading,
    next: impl FnOnce() -> Option<String>,
) {
    let whole = trimmed(text, 0..text.len());
    let content = &text[whole.clone()];
    let at = |span| Place { line, ..place(text, span) };
    // A table of one column writes a missing value so.
    if text.trim() == "\"\"" {
        let fault = Error::new(ErrorKind::Moves, "this scramble is missing").at(at(0..text.len()));
        return heading.add_input(Err(fault));
    }
    if content.is_empty() || content.starts_with("//") || content.starts_with("```") {
        return;
    }
    // Fields are parted in the first way that gives enough of them: another might cut a scramble
    // short, and leave one that is sound.
    let span = columns.map_or(Ok(whole.clone()), |columns| {
        let shortfall = || Error::new(ErrorKind::Moves, columns.shortfall()).at(at(whole.clone()));
        let span = columns.spans(text).next().map(|span| trimmed(text, span));
        span.filter(|span| !span.is_empty()).ok_or_else(shortfall)
    });
    let state = span.clone().and_then(|span| puzzle.scrambled(text, span, line));
    let (is_empty, field) = (span.is_err(), span.map_or(content, |span| &text[span]));
    let has_id = columns.is_some() && has_numeric_id(text);
    let is_title = heading.allows_title(text)
        && state.is_err()
        && is_prose(puzzle, field)
        && !(has_id || (columns.is_some() && heading.is_row(text, is_empty, next)));
    match (state, number(content)) {
        (Err(_), Some(count)) if heading.allows_count() && !has_id => {
            heading.add_count(count, at(whole), false);
        }
        (Err(fault), _) if is_title => {
            heading.add_title(line, text, fault);
        }
        (state, _) => heading.add_input(state.map(Input::State)),
    }
}

/// `span` without its comment, padding and quotes.
fn trimmed(text: &str, span: Range<usize>) -> Range<usize> {
    let is_padding = |c: char| separates_words(c) || matches!(c, '"' | '\u{1a}');
    let part = text[span.clone()].trim_start_matches(is_padding);
    let start = span.end - part.len();
    start..start + without_comment(part).trim_end_matches(is_padding).len()
}

/// Whether `text` has real words, and most of its words and letters are no moves.
fn is_prose(puzzle: &Puzzle, text: &str) -> bool {
    let is_mostly_moves = |parts: Vec<&str>| {
        2 * parts.iter().filter(|part| puzzle.parse_moves(part).is_ok()).count() >= parts.len()
    };
    let words = || text.split(separates_words).filter(|word| !word.is_empty()).take(40);
    let has_letters = |word: &str| word.matches(char::is_alphabetic).count() > 2;
    words().any(has_letters)
        && !text.starts_with("moves:")
        && !text.starts_with("cycles:")
        && !lacks_values(text)
        && !is_mostly_moves(words().collect())
        && !is_mostly_moves(text.matches(char::is_alphabetic).take(40).collect())
}
