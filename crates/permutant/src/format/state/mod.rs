//! States and goals as text.
//!
//! Reading has three steps: `splitter` splits text into words, `vocabulary` says what each word means
//! for one puzzle, and `arrange` puts the words in cell order. `read` checks the result.
//! A `template` skips all three for a state that is written as the last was.

pub(crate) mod arrange;
mod cycles;
pub(crate) mod line;
mod many;
pub(crate) mod named;
mod offsets;
pub(crate) mod read;
mod relabel;
pub(crate) mod shape;
pub(crate) mod splitter;
pub(crate) mod synonyms;
pub(crate) mod template;
#[cfg(test)]
pub(crate) mod tests;
pub(crate) mod vocabulary;
pub(crate) mod words;
mod write;

use arrange::PlacedWord;
use read::{Reading, Role};
use vocabulary::Vocabulary;

use crate::error::Result;
use crate::puzzle::{Goal, Puzzle, State};

impl Puzzle {
    /// Reads a state in any of its spellings: a flat list in cell order, rows as the layout draws
    /// them, packed characters, nested lists, or a name such as `solved` or `moves:R U`.
    ///
    /// ```
    /// let puzzle = permutant::Puzzle::builtin("slide:3x3")?;
    /// let state = puzzle.parse_state("[[4,1,3],[null,2,6],[7,5,8]]")?;
    /// assert_eq!(puzzle.format_state(&state), "4 1 3 0 2 6 7 5 8");
    /// # Ok::<(), permutant::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the text is no state of this puzzle, or could be either of two.
    pub fn parse_state(&self, text: &str) -> Result<State> {
        Vocabulary::of(self).read_text(text, Role::State)?.into_state()
    }

    /// Reads the field of a table that holds a state, and so no index.
    pub(super) fn parse_field(&self, text: &str) -> Result<Reading> {
        let vocabulary = Vocabulary::of(self);
        match &vocabulary.lines(text)[..] {
            lines @ [line] if vocabulary.may_have_index(line) => {
                vocabulary.read_spots(&PlacedWord::all(lines), Role::State)
            }
            _ => vocabulary.read_text(text, Role::State),
        }
    }

    /// Reads a goal that is written as a state.
    pub(crate) fn read_goal(&self, text: &str) -> Result<Goal> {
        Vocabulary::of(self).read_text(text, Role::Goal).map(Reading::into_goal)
    }
}
