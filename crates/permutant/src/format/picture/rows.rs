//! Splits the text of a board or of stacks into rows of words, each of which knows its place.

use std::ops::Range;

use serde_json::Value;

use crate::error::{Error, ErrorKind, Place};
use crate::format::state::line::{narrow, number};
use crate::format::state::words::separates_words;
use crate::format::text::place;
use crate::puzzle::EMPTY;

#[derive(Clone, Debug)]
pub(super) struct Word<'a> {
    pub text: String,
    line: &'a TextLine,
    span: Range<usize>,
}

/// One line, and the part of it that is read.
#[derive(Clone, Debug)]
pub(crate) struct TextLine {
    pub number: usize,
    pub text: String,
    pub span: Range<usize>,
}

#[derive(Clone, Debug)]
pub(super) struct Row<'a> {
    pub words: Vec<Word<'a>>,
    /// All of it.
    pub whole: Word<'a>,
}

fn is_separator(c: char) -> bool {
    separates_words(narrow(c)) || matches!(narrow(c), '"' | '\'' | '|' | '\u{1a}')
}

impl TextLine {
    /// Without its comment. A list, as JSON or Python print one, is rewritten with slashes.
    pub fn new(number: usize, text: &str) -> Self {
        let text = rewritten(text).unwrap_or_else(|| text.to_owned());
        // `#` is also a wall, so a comment needs a space after that, and then a word.
        let is_comment = |&at: &usize| {
            let has_word = |rest: &str| {
                rest.split(is_separator).any(|word| {
                    word.matches(char::is_alphabetic).count() > 1 && !word.contains(['#', '.', '/'])
                })
            };
            text[..at].chars().next_back().is_none_or(is_separator)
                && text[at + 1..].starts_with(is_separator)
                && has_word(&text[at..])
        };
        let end = text
            .match_indices('#')
            .map(|(at, _)| at)
            .take(64)
            .find(is_comment)
            .unwrap_or(text.len());
        let end = if text.trim_start().starts_with("```") { 0 } else { end };
        Self { number, span: 0..end, text }
    }

    pub fn all(text: &str) -> Vec<Self> {
        let text = rewritten(text).unwrap_or_else(|| text.replace("\r\n", "\n"));
        let lines =
            (1..).zip(text.split(['\n', '\r'])).map(|(number, line)| Self::new(number, line));
        lines.filter(|line| !line.content().is_empty()).collect()
    }

    pub fn content(&self) -> &str {
        self.text[self.span.clone()].trim_matches(is_separator)
    }

    /// Its numbers, if it is nothing but one or two.
    pub fn numbers(&self) -> Option<Vec<usize>> {
        let words = self.content().split(is_separator).filter(|word| !word.is_empty()).take(3);
        words
            .map(number)
            .collect::<Option<Vec<_>>>()
            .filter(|numbers| (1..=2).contains(&numbers.len()))
    }

    /// Where it has numbers beside one field, as a row of a database has, only that field.
    pub fn without_numbers(&self) -> Option<Self> {
        let words = self.whole().words(|c| is_separator(c) || c == ':');
        let mut others = words
            .iter()
            .filter(|word| number(word.text.strip_prefix('-').unwrap_or(&word.text)).is_none());
        let (field, None) = (others.next()?, others.next()) else { return None };
        (words.len() > 1).then(|| Self { span: field.span.clone(), ..self.clone() })
    }

    pub(super) fn whole(&self) -> Word<'_> {
        Word { text: String::new(), line: self, span: self.span.clone() }
    }

    pub fn place(&self) -> Place {
        Place { line: self.number, ..place(&self.text, self.span.clone()) }
    }
}

impl<'a> Word<'a> {
    pub fn blame(&self, error: Error) -> Error {
        error.at(Place { line: self.line.number, ..place(&self.line.text, self.span.clone()) })
    }

    pub fn fault(&self, cause: impl Into<String>, help: impl Into<String>) -> Error {
        self.blame(Error::new(ErrorKind::State, cause).with_help(help))
    }

    fn part(&self, part: &str) -> Self {
        let start = part.as_ptr().addr() - self.line.text.as_ptr().addr();
        Self {
            text: part.chars().map(narrow).collect(),
            line: self.line,
            span: start..start + part.len(),
        }
    }

    fn typed(&self) -> &'a str {
        &self.line.text[self.span.clone()]
    }

    fn words(&self, is_separator: impl Fn(char) -> bool) -> Vec<Self> {
        self.typed()
            .split(is_separator)
            .filter(|word| !word.is_empty())
            .map(|word| self.part(word))
            .collect()
    }

    /// Its words, and an empty one for each empty field between commas or their like.
    pub fn fields(&self) -> Vec<Self> {
        let fields = self.typed().split([',', ';', '|']).map(|field| self.part(field));
        let words = |field: Self| match field.words(is_separator) {
            none if none.is_empty() => vec![field.part(&field.typed()[..0])],
            words => words,
        };
        fields.flat_map(words).collect()
    }

    pub fn characters(&self) -> impl Iterator<Item = Self> {
        self.typed().split_inclusive(|_| true).map(|letter| self.part(letter))
    }

    pub fn into_row(self) -> Row<'a> {
        Row { words: Vec::from_iter((!self.text.is_empty()).then(|| self.clone())), whole: self }
    }
}

/// Rows end at `/` and at the ends of lines. One may have no words.
pub(super) fn rows(lines: &[TextLine]) -> Vec<Row<'_>> {
    let mut rows = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        let whole = line.whole();
        let row =
            |part| Row { words: whole.part(part).words(is_separator), whole: whole.part(part) };
        rows.extend(whole.typed().split(|c| narrow(c) == '/').map(row));
        rows.pop_if(|row: &mut Row| row.words.is_empty() && index + 1 < lines.len());
    }
    rows
}

fn rewritten(text: &str) -> Option<String> {
    let text =
        Some(text.trim_matches(separates_words)).filter(|text| text.starts_with(['[', '(']))?;
    let text = text.replace('\'', "\"").replace('(', "[").replace(')', "]").replace("None", "null");
    let Value::Array(items) = serde_json::from_str(&text).ok()? else { return None };
    let word = |item: &Value| match item.as_str() {
        _ if item.is_null() || *item == -1 || *item == "" => EMPTY.into(),
        text => text.map_or_else(|| item.to_string(), str::to_owned),
    };
    let row = |item: &Value| {
        // A colour may have a name of two words.
        let cell = |cell| word(cell).replace(' ', "_");
        item.as_array()
            .map_or_else(|| word(item), |cells| Vec::from_iter(cells.iter().map(cell)).join(" "))
    };
    let has_rows = items.iter().any(|item| {
        item.is_array()
            || item.as_str().is_some_and(|text| text.chars().count() != 1 && number(text).is_none())
    });
    Some(Vec::from_iter(items.iter().map(row)).join(if has_rows { "/" } else { " " }))
}
