//! What may stand before the inputs: titles, and a count.

use std::collections::{HashSet, VecDeque};

use super::Input;
use crate::error::{Error, ErrorKind, Place, Result};
use crate::format::fields::{DELIMITERS, fields};
use crate::format::state::arrange::counted;
use crate::format::state::line::{Line, Meaning, number};
use crate::format::state::named::nearest_name;
use crate::format::state::vocabulary::Vocabulary;
use crate::format::state::words::separates_words;
use crate::format::text::is_formula_error;

/// The lines before the first input that may be skipped as titles.
pub(super) const MAX_TITLES: usize = 20;

/// What programs and people write where they have no value.
const MISSING: &str = "nan na n/a nat null none nil undefined missing unknown empty inf error \
                       failed invalid timeout todo tbd";

/// Whether `text` is a row of a table whose values are missing.
pub(super) fn lacks_values(text: &str) -> bool {
    let words =
        text.split(separates_words).map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()));
    let is_missing = |word: &str| MISSING.split(' ').any(|mark| mark.eq_ignore_ascii_case(word));
    let is_void = |word: &str| word.is_empty() || number(word).is_some() || is_missing(word);
    // LibreOffice writes most errors as `Err:502`.
    let is_code = |word: &str| {
        word.split_once(':').is_some_and(|(name, code)| {
            (name.starts_with("Err") || name == "Fehler") && matches!(number(code), Some(500..800))
        })
    };
    text.split(separates_words).any(is_formula_error)
        || words.clone().any(is_code)
        || (words.clone().any(is_missing) && words.into_iter().all(is_void))
}

/// Whether `text` is a row of a table that starts with a number, as no header does.
pub(super) fn has_numeric_id(text: &str) -> bool {
    text.split_once([',', ';', '\t'])
        .is_some_and(|(id, _)| number(id.trim_matches([' ', '"'])).is_some())
}

/// The fields of `text` that are not empty, if it is a row of a table.
pub(super) fn filled_fields(text: &str) -> Option<Vec<String>> {
    let delimiter = DELIMITERS.into_iter().find(|byte| text.as_bytes().contains(byte))?;
    let texts = fields(text, delimiter).into_iter().map(|field| field.text);
    Some(texts.filter(|text| !text.is_empty()).collect())
}

/// Whether `line` is a state or a row, or might be one with mistakes in it.
pub(super) fn resembles_state(vocabulary: &Vocabulary, line: &Line) -> bool {
    let unknown = || line.tokens.iter().filter(|token| token.meaning == Meaning::Unknown);
    let is_label = |word: &str| {
        let pieces = vocabulary.puzzle.pieces();
        [word.to_uppercase(), word.to_lowercase()].iter().any(|word| pieces.label(word).is_some())
            || vocabulary.may_be_face(word)
    };
    // Such as the right letters in the wrong case.
    let is_near = |word: &str| {
        let mut letters = word.split_inclusive(|_| true);
        is_label(word) || (word.len() >= vocabulary.cells() && letters.all(is_label))
    };
    // Among cells, a single letter is a slip.
    let shortest = if unknown().count() < line.tokens.len() { 2 } else { 1 };
    let is_prose = |word: &&str| {
        word.len() >= shortest && word.contains(char::is_alphabetic) && !is_near(word)
    };
    let prose = unknown().map(|token| line.word(token)).filter(is_prose).count();
    let (words, cells) = (line.tokens.len(), vocabulary.cells());
    // A header names each column differently, and no word of a title is as long as a large state.
    let distinct = || HashSet::<_>::from_iter(line.tokens.iter().map(|token| line.word(token)));
    let is_packed = || cells >= 16 && line.content().len().abs_diff(cells) <= 2;
    prose == 0
        || 2 * unknown().count() < words
        || words - unknown().count() >= cells.max(3)
        || (words == cells && distinct().len() < words)
        || (is_packed() && line.content().chars().all(char::is_alphanumeric))
        || lacks_values(line.content())
        || vocabulary.names_a_state(line)
        || nearest_name(line.content()).is_some()
}

#[derive(Debug)]
struct Count {
    value: usize,
    place: Place,
    /// It is also the size of the board.
    may_be_size: bool,
    found: usize,
}

/// Keeps the score of inputs, and makes the notes and errors that are about no single one.
#[derive(Debug, Default)]
pub(super) struct Heading {
    pub ready: VecDeque<Result<Input>>,
    started: bool,
    /// Each with the error that it would be as an input. They are titles only if input follows.
    titles: Vec<(String, Error)>,
    /// The last title, less its digits.
    caption: Option<String>,
    /// A title had several fields, so a table has begun.
    pub has_header: bool,
    count: Option<Count>,
}

fn caption(text: &str) -> String {
    text.chars().filter(|c| !c.is_ascii_digit()).collect()
}

impl Heading {
    /// Whether a line of prose would be a title here: before any input, or, like `Case 2:`, in the
    /// form of an earlier one.
    pub fn allows_title(&self, text: &str) -> bool {
        match &self.caption {
            _ if !self.started => self.titles.len() < MAX_TITLES,
            Some(earlier) => *earlier == caption(text),
            None => false,
        }
    }

    /// Whether a line that `--columns` finds no input in is a row of the table all the same: its field
    /// is empty under a header, or its id is of a series with that of the `next` line.
    pub fn is_row(
        &self,
        text: &str,
        is_empty: bool,
        next: impl FnOnce() -> Option<String>,
    ) -> bool {
        let id = |text: &str| filled_fields(text)?.into_iter().next();
        let Some(own) = id(text) else { return false };
        let is_kin = |other: String| other != own && caption(&other) == caption(&own);
        (is_empty && self.has_header) || next().and_then(|next| id(&next)).is_some_and(is_kin)
    }

    pub fn add_title(&mut self, number: usize, text: &str, fault: Error) {
        let shown: String = text.trim().chars().take(60).flat_map(shown_safely).collect();
        let note = format!("line {number} was skipped as a title: {shown}");
        self.caption = Some(caption(text));
        self.has_header |= filled_fields(text).is_some_and(|fields| fields.len() > 1);
        if self.started {
            self.ready.push_back(Ok(Input::Note(note)));
        } else {
            self.titles.push((note, fault));
        }
    }

    /// Whether a number would be a count here: before any input, or once a count is used up.
    pub fn allows_count(&self) -> bool {
        match &self.count {
            Some(count) => count.found > 0 && count.found == count.value,
            None => !self.started,
        }
    }

    pub fn add_count(&mut self, value: usize, place: Place, may_be_size: bool) {
        self.count = Some(Count { value, place, may_be_size, found: 0 });
    }

    /// A size after the first input shows that a first number like it was no count.
    pub fn add_size(&mut self) {
        self.count.take_if(|count| count.may_be_size && count.found > 0);
    }

    pub fn add_input(&mut self, input: Result<Input>) {
        self.started = true;
        self.ready.extend(self.titles.drain(..).map(|(note, _)| Ok(Input::Note(note))));
        self.count_inputs(1);
        self.ready.push_back(input);
    }

    pub fn count_inputs(&mut self, inputs: usize) {
        self.count.iter_mut().for_each(|count| count.found += inputs);
    }

    /// How many inputs must come before a number could be a count again.
    pub fn inputs_before_count(&self) -> usize {
        self.count
            .as_ref()
            .and_then(|count| count.value.checked_sub(count.found))
            .unwrap_or(usize::MAX)
    }

    pub fn finish(&mut self) {
        match self.count.take() {
            Some(Count { value, found, .. }) if found == value => {}
            Some(Count { may_be_size: true, found: 1, .. }) => {}
            Some(Count { may_be_size: true, found: found @ 2.., value, place }) => {
                self.ready.push_back(Ok(Input::Note(format!(
                    "line {}: {value} was taken as the size, not as a count: {found} inputs follow",
                    place.line
                ))));
            }
            Some(Count { value, found, place, .. }) => {
                let cause = format!("the count is {value}, but there {}", there(found));
                let error = Error::new(ErrorKind::Usage, cause).at(place);
                let help = "correct it, or drop the line with --skip";
                self.ready.push_back(Err(error.with_help(help)));
            }
            None if self.started => {}
            None if self.titles.is_empty() => {
                self.ready.push_back(Err(Error::new(ErrorKind::Usage, "the input is empty")));
            }
            None => self.ready.extend(self.titles.drain(..).map(|(_, fault)| Err(fault))),
        }
    }
}

fn there(found: usize) -> String {
    format!("{} {}", if found == 1 { "is" } else { "are" }, counted(found, "input"))
}

fn shown_safely(c: char) -> Vec<char> {
    if c.is_control() { c.escape_default().collect() } else { vec![c] }
}
