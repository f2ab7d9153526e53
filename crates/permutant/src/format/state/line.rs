//! One line of a typed state, as words.

use std::ops::Range;

use crate::error::{Error, ErrorKind, Place};
use crate::format::fields::DELIMITERS;
use crate::format::text::place;
use crate::perm::ColdSort;
use crate::puzzle::Want;

/// What a word stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Meaning {
    Want(Want),
    /// Another mark for the blank. It counts only where the blank's own label is absent.
    BlankMark,
    Gap,
    Unknown,
}

#[derive(Clone, Debug)]
pub(crate) struct LineToken {
    pub span: Range<usize>,
    pub meaning: Meaning,
    /// A `/` or a closing bracket came before it.
    pub after_break: bool,
    /// It is one character of a longer word.
    pub packed: bool,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Line {
    pub number: usize,
    pub text: String,
    /// The bytes from the first word to the last.
    pub content: Range<usize>,
    /// The bytes that were split, up to any comment. Empty if brackets are among or around them.
    pub fields: Range<usize>,
    pub tokens: Vec<LineToken>,
    /// It has no words, but is not empty: a comment, a border or brackets.
    pub decoration: bool,
    pub ends_in_slash: bool,
    /// A bracket is still open at its end.
    pub continues: bool,
    /// Why the line could not be read at all.
    pub fault: Option<Error>,
}

impl LineToken {
    pub fn new(span: Range<usize>) -> Self {
        Self { span, meaning: Meaning::Unknown, after_break: false, packed: false }
    }
}

impl Line {
    pub fn word(&self, token: &LineToken) -> &str {
        &self.text[token.span.clone()]
    }

    pub fn content(&self) -> &str {
        &self.text[self.content.clone()]
    }

    pub fn is_blank(&self) -> bool {
        self.tokens.is_empty() && self.fault.is_none()
    }

    /// How many of its words are not gaps.
    pub fn cells(&self) -> usize {
        self.tokens.iter().filter(|token| token.meaning != Meaning::Gap).count()
    }

    pub fn rows(&self) -> impl Iterator<Item = &[LineToken]> {
        self.tokens.chunk_by(|_, next| !next.after_break)
    }

    /// The number that is all that the line holds.
    pub fn lone_number(&self) -> Option<usize> {
        number(self.content())
    }

    pub fn place(&self, span: Range<usize>) -> Place {
        Place { line: self.number, ..place(&self.text, span) }
    }

    /// An error about the whole line.
    pub fn error(&self, cause: impl Into<String>) -> Error {
        Error::new(ErrorKind::State, cause).at(self.place(self.content.clone()))
    }
}

/// The ASCII character that a full-width or typographic one stands for.
pub(crate) fn narrow(c: char) -> char {
    match c {
        '\u{ff01}'..='\u{ff5e}' => char::from((u32::from(c) - 0xfee0) as u8),
        '‘' | '’' => '\'',
        '“' | '”' => '"',
        '−' | '–' => '-',
        '、' => ',',
        '\u{2500}'..='\u{257f}' => '|',
        _ => c,
    }
}

/// A whole number, also padded with zeros, in full-width digits, or as `4.0` or `4.0e+00`.
pub(crate) fn number(word: &str) -> Option<usize> {
    if word.contains('+') && !word.starts_with('+') {
        let value: f64 = word.parse().ok()?;
        return (value.fract() == 0.0 && (0.0..1e9).contains(&value)).then_some(value as usize);
    }
    let (whole, fraction) = word.split_once('.').unwrap_or((word, ""));
    if whole.is_empty() || fraction.bytes().any(|digit| digit != b'0') {
        return None;
    }
    whole.chars().try_fold(0usize, |value, c| {
        value.checked_mul(10)?.checked_add(narrow(c).to_digit(10)? as usize)
    })
}

/// Whether `line` is a border such as `+---+---+` or `|-|-|`, or a Markdown fence.
pub(crate) fn is_border(line: &Line) -> bool {
    let shortest = if line.text.contains("|-") || line.text.contains("|:") { 1 } else { 3 };
    let is_stroke = |token: &LineToken| {
        let word = line.word(token);
        !matches!(token.meaning, Meaning::Want(_))
            && word.len() >= shortest
            && (word.starts_with("```") || word.bytes().all(|byte| b"-+=:".contains(&byte)))
    };
    !line.tokens.is_empty() && line.tokens.iter().all(is_stroke)
}

/// The number that `line` starts with, if that could be an index: `7`, `7:` or `7.`.
pub(crate) fn leading_number(line: &Line) -> Option<usize> {
    let token = line.tokens.first().filter(|token| !token.packed)?;
    number(line.word(token).trim_end_matches(':'))
}

/// The empty fields of a table's row. Most are padding, but on a sliding board, a row that is short
/// without them has its blanks there.
impl Line {
    /// What parts its fields, if it is a row of a table.
    pub fn delimiter(&self) -> Option<char> {
        let fields = &self.text[self.fields.clone()];
        DELIMITERS.map(char::from).into_iter().find(|&delimiter| fields.contains(delimiter))
    }

    /// Adds a word of no letters for each of `count` empty fields, if only one choice of them is
    /// possible. Those between words come first; `at_ends` allows those before or after them too.
    pub fn add_empty_fields(&mut self, count: usize, at_ends: bool) {
        let (Some(first), Some(last)) = (self.tokens.first(), self.tokens.last()) else { return };
        let Some(delimiter) = self.delimiter() else { return };
        let delimiters = |from: usize, to: usize| self.text[from..to].matches(delimiter).count();
        let mut empty = Vec::new();
        for (before, after) in self.tokens.iter().zip(&self.tokens[1..]) {
            match delimiters(before.span.end, after.span.start) {
                0 if !after.after_break => return,
                found => empty.extend((1..found).map(|_| before.span.end)),
            }
        }
        let border = usize::from(delimiter == '|');
        let leading = delimiters(self.fields.start, first.span.start).saturating_sub(border);
        let trailing = delimiters(last.span.end, self.fields.end).saturating_sub(border);
        let (leading, trailing) = match count.checked_sub(empty.len()) {
            Some(0) => (0, 0),
            Some(left) if at_ends && left == leading + trailing => (leading, trailing),
            Some(left) if at_ends && left < leading && trailing == 0 => (left, 0),
            Some(left) if at_ends && left < trailing && leading == 0 => (0, left),
            _ => return,
        };
        empty.extend(std::iter::repeat_n(first.span.start, leading));
        empty.extend(std::iter::repeat_n(last.span.end, trailing));
        self.tokens.extend(empty.into_iter().map(|at| LineToken::new(at..at)));
        self.tokens.cold_sort_by_key(|token| (token.span.start, token.span.end));
    }

    /// The same before the board is known: for the tiles of a square one, all but its blank.
    pub fn add_empty_field_of_square(&mut self) {
        let tiles = self.tokens.len();
        let is_tile = |token| number(self.word(token)).is_some_and(|n| (1..=tiles).contains(&n));
        if tiles > 3 && (tiles + 1).isqrt().pow(2) == tiles + 1 && self.tokens.iter().all(is_tile) {
            self.add_empty_fields(1, true);
        }
    }
}
