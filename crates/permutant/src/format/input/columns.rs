//! `--columns`: the fields of each line that hold the input.

use std::ops::Range;
use std::str::FromStr;

use crate::error::{Error, ErrorKind, Result};
use crate::format::state::line::is_formula_error;
use crate::format::state::words::separates_words;

/// A run of fields, counted from 1. Parse it from `2-17`, `2-` (to the end of the line) or `2`.
///
/// ```
/// use permutant::internal::{Columns, Input, InputOptions, InputReader};
/// use permutant::Puzzle;
///
/// let puzzle = Puzzle::builtin("pancake:3")?;
/// let mut options = InputOptions::default();
/// options.columns = Some("2-4".parse::<Columns>()?);
/// let mut inputs = InputReader::new("easy,2,1,3,one move\n".as_bytes(), options).inputs(&puzzle);
/// assert_eq!(inputs.next(), Some(Ok(Input::State(puzzle.parse_state("2 1 3")?))));
/// # Ok::<(), permutant::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Columns {
    first: usize,
    last: Option<usize>,
}

impl FromStr for Columns {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (first, last) = text.split_once('-').unwrap_or((text, text));
        let (first, last) = (first.trim().parse(), Some(last.trim()).filter(|l| !l.is_empty()));
        match (first, last.map(str::parse).transpose()) {
            (Ok(first @ 1..), Ok(last)) if last.is_none_or(|last| first <= last) => {
                Ok(Self { first, last })
            }
            _ => Err(Error::new(ErrorKind::Usage, format!("`{text}` is not a range of columns"))
                .with_help("count from 1, as in 2-17, 2- or 2")),
        }
    }
}

impl Columns {
    /// The bytes of `text` that these fields cover, under each way of parting fields that gives
    /// enough of them: by tabs, commas or semicolons, and last by any of those or spaces.
    pub(super) fn spans(self, text: &str) -> impl Iterator<Item = Range<usize>> {
        let text = without_comment(text);
        [Some('\t'), Some(','), Some(';'), None].into_iter().filter_map(move |delimiter| {
            if delimiter.is_some_and(|delimiter| !text.contains(delimiter)) {
                return None;
            }
            let fields = fields(text, delimiter);
            let last = fields.get(self.last.unwrap_or(fields.len()).checked_sub(1)?)?;
            let is_parted = fields.len() > 1 || delimiter.is_none();
            Some(fields.get(self.first - 1)?.start..last.end).filter(|_| is_parted)
        })
    }

    pub(super) fn shortfall(self) -> String {
        format!(
            "the line has no field {}, which --columns asks for",
            self.last.unwrap_or(self.first)
        )
    }
}

/// `text` up to a `#` that starts a word.
pub(super) fn without_comment(text: &str) -> &str {
    let starts_comment = |&at: &usize| {
        text[..at].chars().next_back().is_none_or(char::is_whitespace)
            && !is_formula_error(&text[at..])
    };
    &text[..text.match_indices('#').map(|(at, _)| at).find(starts_comment).unwrap_or(text.len())]
}

/// Nothing within double quotes parts fields. With a `delimiter`, empty fields count.
fn fields(text: &str, delimiter: Option<char>) -> Vec<Range<usize>> {
    let (mut fields, mut start, mut quoted) = (Vec::new(), 0, false);
    for (at, c) in text.char_indices() {
        quoted ^= c == '"';
        if !quoted && delimiter.map_or(separates_words(c), |delimiter| c == delimiter) {
            fields.push(start..at);
            start = at + c.len_utf8();
        }
    }
    fields.push(start..text.len());
    fields.retain(|field| delimiter.is_some() || !field.is_empty());
    fields
}
