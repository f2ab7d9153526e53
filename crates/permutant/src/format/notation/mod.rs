//! Move sequences as text. Text is read into a tree first, so that its length is known, and
//! checked, before it is expanded.

mod algebra;
mod layers;
mod parser;
pub(super) mod signs;
#[cfg(test)]
mod tests;
mod tree;
pub(super) mod words;

use std::ops::Range;

use crate::error::{Error, ErrorKind, Result};
use crate::format::text::place;
use crate::puzzle::{Move, Puzzle};
use algebra::Algebra;
use parser::Parser;

impl Puzzle {
    /// Reads a sequence of moves: apart or run together, with inverses, amounts, groups,
    /// commutators, conjugates and `//` comments.
    ///
    /// ```
    /// let puzzle = permutant::Puzzle::builtin("lrx:8")?;
    /// let moves = puzzle.parse_moves("XL2 [L: X] // a conjugate")?;
    /// assert_eq!(puzzle.format_moves(&moves), "X L L L X R");
    /// # Ok::<(), permutant::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the text names a move that the puzzle lacks, has two readings, or is too long.
    pub fn parse_moves(&self, text: &str) -> Result<Vec<Move>> {
        let mut algebra = Algebra::new(self);
        let sequence = Parser::new(self, &mut algebra, text).parse();
        let moves = sequence.and_then(|sequence| sequence.expand(&mut algebra));
        moves.map_err(|fault| {
            // Each byte keeps its position, so the span still holds.
            let lines = text.replace("\r\n", " \n").replace('\r', "\n");
            fault.error.at(place(&lines, fault.span))
        })
    }

    /// The names of `moves`, with spaces between. [`Puzzle::parse_moves`] reads them back.
    ///
    /// ```
    /// let puzzle = permutant::Puzzle::builtin("slide:3x3")?;
    /// assert_eq!(puzzle.format_moves(&puzzle.parse_moves("urd2")?), "U R D D");
    /// # Ok::<(), permutant::Error>(())
    /// ```
    pub fn format_moves(&self, moves: &[Move]) -> String {
        let mut text = String::new();
        for &step in moves {
            if !text.is_empty() {
                text.push(' ');
            }
            text.push_str(self.move_name(step));
        }
        text
    }
}

/// An error, and the bytes of the text that it is about.
struct Fault {
    error: Error,
    span: Range<usize>,
}

impl Fault {
    fn new(span: Range<usize>, cause: impl Into<String>, help: impl Into<String>) -> Self {
        Self { error: Error::new(ErrorKind::Moves, cause).with_help(help), span }
    }
}
