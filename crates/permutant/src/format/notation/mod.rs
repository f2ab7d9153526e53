//! Move sequences as text. Text is read into a tree first, so that its length is known, and
//! checked, before it is expanded.

mod layers;
mod parser;
#[cfg(test)]
mod tests;
mod tree;
pub(super) mod words;

use super::text::place;
use crate::error::{Error, ErrorKind, Result};
use crate::puzzle::limits::MAX_MOVE_NAME;
use crate::puzzle::{Move, Notation, Puzzle, State};
use parser::SequenceParser;
use tree::Algebra;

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
        let sequence = SequenceParser::new(self, &mut algebra, text).parse();
        let moves = sequence.and_then(|sequence| sequence.expand(&mut algebra));
        moves.map_err(|fault| {
            // Each byte keeps its position, so the span still holds.
            let lines = text.replace("\r\n", " \n").replace('\r', "\n");
            fault.error.at(place(&lines, fault.span))
        })
    }

    /// The state that the moves in `text` make of `start`.
    ///
    /// # Errors
    /// As for [`Puzzle::parse_moves`] and [`Puzzle::apply`].
    pub fn apply_text(&self, start: &State, text: &str) -> Result<State> {
        let moves = self.parse_moves(text)?;
        let mut state = self.apply(start, &moves).map_err(|error| {
            match self.in_other_notation(start, text) {
                Some((name, _)) => error.with_help(format!("--notation {name} would read them")),
                None => error,
            }
        })?;
        state.history.0 = Some(moves.into());
        Ok(state)
    }

    /// Letters for the tile and letters for the blank are easily mixed up. This gives the name of
    /// the notation that the puzzle does not have, and what the moves make of `start` in it.
    fn in_other_notation(&self, start: &State, text: &str) -> Option<(&'static str, State)> {
        let (name, other) = match self.notation()? {
            Notation::Blank => ("tile", Notation::Tile),
            Notation::Tile => ("blank", Notation::Blank),
        };
        let puzzle = self.with_notation(other).ok()?;
        Some((name, puzzle.apply(start, &puzzle.parse_moves(text).ok()?).ok()?))
    }

    /// [`Puzzle::with_moves`] for a list as people type it: `U,R`, `U R` or `<U,R2,F2>`.
    ///
    /// # Errors
    /// If it names no move, or one that the puzzle lacks.
    pub fn with_listed_moves(&self, list: &str) -> Result<Self> {
        let is_name = |word: &&str| self.moves().named(word).is_some();
        let mut names = Vec::new();
        for mut rest in list.split_whitespace() {
            while !rest.is_empty() {
                // A name may hold commas, and brackets too.
                let ends = rest.match_indices(',').map(|(at, _)| at).chain([rest.len()]);
                let parts = ends.take(MAX_MOVE_NAME).map(|end| (&rest[..end], end));
                let bare =
                    |part: &'_ str| part.trim_matches(['<', '>', '⟨', '⟩', '{', '}']).to_owned();
                let named = |(part, end): (&str, usize)| match is_name(&part) {
                    true => (part.to_owned(), end),
                    false => (bare(part), end),
                };
                let mut parts = parts.map(named);
                let first = parts.next().unwrap_or_default();
                let (name, end) =
                    parts.filter(|(name, _)| is_name(&name.as_str())).last().unwrap_or(first);
                names.extend(Some(name).filter(|name| !name.is_empty()));
                rest = rest.get(end + 1..).unwrap_or_default();
            }
        }
        if names.is_empty() {
            let error = Error::new(ErrorKind::Usage, "this names no move");
            return Err(error.with_help("list some, with commas between"));
        }
        self.with_moves(&names)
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
