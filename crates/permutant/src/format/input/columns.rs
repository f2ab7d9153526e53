//! `--columns`: the fields of each line that hold the input.

use std::ops::Range;
use std::str::FromStr;

use crate::error::{Error, ErrorKind, Result};
use crate::format::fields::{DELIMITERS, fields};
use crate::format::state::words::separates_words;
use crate::format::text::without_comment;

/// A run of fields, counted from 1. Parse it from `2-17`, `2-` (to the end of the line) or `2`.
///
/// ```
/// use permutant::{Columns, Input, InputOptions, InputReader, Puzzle};
///
/// let puzzle = Puzzle::builtin("pancake:3")?;
/// let mut options = InputOptions::default();
/// (options.skip, options.columns) = (1, Some("2-4".parse::<Columns>()?));
/// let table = "hard,1,3,2,three moves\neasy,2,1,3,one move\n";
/// let mut inputs = InputReader::new(table.as_bytes(), options).inputs(&puzzle);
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
    /// enough of them: by one delimiter, and last by any separator of words.
    pub(super) fn spans(self, text: &str) -> impl Iterator<Item = Range<usize>> {
        let text = without_comment(text);
        let delimited = DELIMITERS.into_iter().filter(|byte| text.as_bytes().contains(byte));
        let delimited = delimited.map(|delimiter| {
            // A Markdown row starts with its border.
            let border = delimiter == b'|' && text.trim_start().starts_with('|');
            fields(text, delimiter).split_off(border.into())
        });
        let spaced = std::iter::once_with(|| {
            let mut spaced = String::with_capacity(text.len());
            for c in text.trim_end_matches(separates_words).chars() {
                // Each byte keeps its position.
                let (c, times) = if separates_words(c) { (' ', c.len_utf8()) } else { (c, 1) };
                spaced.extend(std::iter::repeat_n(c, times));
            }
            fields(&spaced, b' ')
        });
        delimited.filter(|fields| fields.len() > 1).chain(spaced).filter_map(move |fields| {
            let last = fields.get(self.last.unwrap_or(fields.len()) - 1)?;
            Some(fields.get(self.first - 1)?.span.start..last.span.end)
        })
    }

    pub(super) fn shortfall(self) -> String {
        format!(
            "the line has no field {}, which --columns asks for",
            self.last.unwrap_or(self.first)
        )
    }
}
