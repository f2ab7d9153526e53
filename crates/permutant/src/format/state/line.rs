//! One line of a typed state, split into words. Brackets, quotes and comments end here.

use std::ops::Range;

use super::words::separates_words;
use crate::error::{Error, ErrorKind, Place};
use crate::format::text::place;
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
pub(crate) struct Token {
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
    pub tokens: Vec<Token>,
    /// It has no words, but is not empty: a comment, a border or brackets.
    pub decoration: bool,
    pub ends_in_slash: bool,
    /// A bracket is still open at its end.
    pub continues: bool,
    /// Why the line could not be read at all.
    pub fault: Option<Error>,
}

impl Line {
    pub fn word(&self, token: &Token) -> &str {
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

    pub fn rows(&self) -> impl Iterator<Item = &[Token]> {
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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Class {
    Letter,
    Space,
    Slash,
    Open,
    Close,
    Comment,
    Border,
}

impl Class {
    fn of(c: char) -> Self {
        match narrow(c) {
            '/' => Self::Slash,
            '(' | '[' | '{' => Self::Open,
            ')' | ']' | '}' => Self::Close,
            '#' => Self::Comment,
            '|' => Self::Border,
            // The last is the end-of-file mark of DOS.
            '"' | '\'' | '\u{1a}' => Self::Space,
            c if separates_words(c) => Self::Space,
            _ => Self::Letter,
        }
    }
}

/// Splits lines in turn, and remembers the brackets that they leave open.
#[derive(Clone, Debug)]
pub(crate) struct Splitter {
    ascii: [Class; 128],
    /// The punctuation beyond ASCII that labels use, in order.
    claimed: Vec<char>,
    depth: usize,
    after_break: bool,
}

impl Splitter {
    /// Punctuation that occurs in one of `labels` is a letter like any other.
    pub fn new<'a>(labels: impl IntoIterator<Item = &'a str>) -> Self {
        let mut ascii = std::array::from_fn(|code| Class::of(char::from(code as u8)));
        let mut claimed = Vec::new();
        for c in labels.into_iter().flat_map(str::chars) {
            match ascii.get_mut(c as usize) {
                _ if c == '/' || separates_words(c) => {}
                Some(class) => *class = Class::Letter,
                None if Class::of(c) != Class::Letter => claimed.push(c),
                None => {}
            }
        }
        claimed.sort_unstable();
        Self { ascii, claimed, depth: 0, after_break: false }
    }

    fn class(&self, c: char) -> Class {
        match self.ascii.get(c as usize) {
            Some(&class) => class,
            None if self.claimed.binary_search(&c).is_ok() => Class::Letter,
            None => Class::of(c),
        }
    }

    /// Splits the bytes `part` of `text`. No word has a meaning yet.
    pub fn split(&mut self, number: usize, text: String, part: Range<usize>) -> Line {
        let mut line = Line { number, ..Line::default() };
        line.tokens.reserve((part.len() / 2 + 1).min(32));
        let mut start = None;
        let characters = text[part.clone()].char_indices().map(|(at, c)| (part.start + at, c));
        for (at, c) in characters.chain([(part.end, ' ')]) {
            let class = match self.class(c) {
                Class::Comment if is_formula_error(&text[at..]) => Class::Letter,
                class => class,
            };
            if class == Class::Letter {
                start = start.or(Some(at));
                continue;
            }
            if let Some(start) = start.take() {
                let after_break = std::mem::take(&mut self.after_break);
                let meaning = Meaning::Unknown;
                line.tokens.push(Token { span: start..at, meaning, after_break, packed: false });
                line.ends_in_slash = false;
            }
            line.decoration |= class != Class::Space;
            match class {
                Class::Comment => break,
                Class::Slash if text[at..].starts_with("// ") && line.tokens.is_empty() => break,
                Class::Slash => (self.after_break, line.ends_in_slash) = (true, true),
                Class::Open => self.depth += 1,
                Class::Close if self.depth > 0 => {
                    (self.depth, self.after_break) = (self.depth - 1, true);
                }
                _ => {}
            }
        }
        if let (Some(first), Some(last)) = (line.tokens.first(), line.tokens.last()) {
            (line.content, line.decoration) = (first.span.start..last.span.end, false);
        } else if !line.decoration {
            self.depth = 0;
        }
        Line { text, continues: self.depth > 0, ..line }
    }

    /// The lines of `text` that have words.
    pub fn split_all(&mut self, text: &str) -> Vec<Line> {
        let lines = text.split("\r\n").flat_map(|part| part.split(['\n', '\r']));
        let lines = lines.zip(1..).map(|(line, at)| self.split(at, line.into(), 0..line.len()));
        lines.filter(|line| !line.is_blank()).collect()
    }
}

/// A spreadsheet's mark of a failed formula is a bad cell, not a comment that hides its line.
pub(crate) fn is_formula_error(text: &str) -> bool {
    let marks = ["#REF!", "#N/A", "#DIV/0!", "#VALUE!", "#NAME?", "#NUM!", "#NULL!"];
    marks.iter().any(|mark| text.starts_with(mark))
}

/// Whether `line` is a border such as `+---+---+`, or a Markdown fence.
pub(crate) fn is_border(line: &Line) -> bool {
    let is_stroke = |token: &Token| {
        let word = line.word(token);
        token.meaning == Meaning::Unknown
            && word.len() > 2
            && (word.starts_with("```") || word.bytes().all(|byte| b"-+=:".contains(&byte)))
    };
    !line.tokens.is_empty() && line.tokens.iter().all(is_stroke)
}
