//! The numbers in a built-in's name, checked before anything is made of them.

use std::ops::RangeInclusive;

use super::{Builtin, split};
use crate::error::{Error, ErrorKind, Result};
use crate::puzzle::limits::MAX_CELLS;

const TIMES: [char; 3] = ['x', 'X', '×'];

/// What follows the colon of a name.
#[derive(Clone, Copy)]
pub(super) struct Size<'a> {
    pub builtin: &'static Builtin,
    pub text: &'a str,
}

impl Size<'_> {
    /// The name as the catalog spells it, given its size.
    pub fn name(self, size: impl std::fmt::Display) -> String {
        format!("{}:{size}", self.family())
    }

    /// `N`, which may also be spelt `NxNxN`.
    pub fn side(self, range: RangeInclusive<usize>) -> Result<usize> {
        match self.text.split(TIMES).collect::<Vec<_>>()[..] {
            [text, second, third] if text == second && text == third => Self { text, ..self },
            _ => self,
        }
        .count(range)
    }

    /// `N`.
    pub fn count(self, range: RangeInclusive<usize>) -> Result<usize> {
        self.within("N", self.number(self.text, "a size")?, range)
    }

    /// `N,K`, with K from 2 to N.
    pub fn count_and_part(self, range: RangeInclusive<usize>) -> Result<(usize, usize)> {
        let (count, part) = self.pair(&[','], "two sizes")?;
        Ok((self.within("N", count, range)?, self.within("K", part, 2..=count)?))
    }

    /// `RxC`.
    pub fn shape(self) -> Result<(usize, usize)> {
        let (rows, columns) = self.pair(&TIMES, "a shape")?;
        self.within("R times C", rows.saturating_mul(columns), 2..=MAX_CELLS)?;
        Ok((rows, columns))
    }

    fn family(self) -> &'static str {
        split(self.builtin.pattern).0
    }

    fn pair(self, separators: &[char], needed: &str) -> Result<(usize, usize)> {
        let (first, second) = self.text.split_once(separators).unwrap_or((self.text, ""));
        Ok((self.number(first, needed)?, self.number(second, needed)?))
    }

    fn number(self, digits: &str, needed: &str) -> Result<usize> {
        let digits = digits.trim();
        if !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit()) {
            // Only an overflow fails here, and every range refuses the largest number.
            return Ok(digits.parse().unwrap_or(usize::MAX));
        }
        let mut cause = format!("{} needs {needed}", self.family());
        if !self.text.is_empty() {
            cause += &format!(", not {:?}", self.text);
        }
        let Builtin { pattern, example, .. } = self.builtin;
        Err(Error::new(ErrorKind::Definition, cause)
            .with_help(format!("write {pattern}, as in {example}")))
    }

    fn within(self, what: &str, value: usize, range: RangeInclusive<usize>) -> Result<usize> {
        if range.contains(&value) {
            return Ok(value);
        }
        let (pattern, least, most) = (self.builtin.pattern, range.start(), range.end());
        Err(Error::new(ErrorKind::Definition, format!("{} is out of range", self.name(self.text)))
            .with_help(format!("in {pattern}, {what} is from {least} to {most}")))
    }
}
