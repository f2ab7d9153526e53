//! The empty fields of a table's row. Most are padding, but on a sliding board, a row that is short
//! without them has its blanks there.

use super::line::{Line, Token, number};
use crate::format::fields::DELIMITERS;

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
        self.tokens.extend(empty.into_iter().map(|at| Token::new(at..at)));
        self.tokens.sort_by_key(|token| (token.span.start, token.span.end));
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
