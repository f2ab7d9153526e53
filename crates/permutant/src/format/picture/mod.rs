//! The states of puzzles whose pieces have shapes, glide or are stacked. Such a state is a *picture*:
//! the rows of a board, or its stacks. That of a [family](Family) brings a puzzle of its own.

mod read;
mod rows;
#[cfg(test)]
mod tests;
mod write;

pub(crate) use rows::TextLine;

use super::state::named::is_named;
use super::state::read::{Reading, Role};
use crate::error::Result;
use crate::puzzle::Puzzle;
use crate::puzzle::setup::{Family, Glide, Metric};

impl Puzzle {
    /// Whether its states are written in rows, with `/` between: those of a board whose pieces have
    /// shapes or glide, or stacks.
    ///
    /// ```
    /// let puzzle = permutant::Puzzle::builtin("hanoi:3,2")?;
    /// assert!(puzzle.is_pictured());
    /// assert_eq!(puzzle.format_state(puzzle.solved()), "-/-/2 1");
    /// # Ok::<(), permutant::Error>(())
    /// ```
    pub fn is_pictured(&self) -> bool {
        self.stacks().is_some()
            || self.setup().slide.as_ref().is_some_and(|slide| slide.is_by_piece())
    }

    /// Whether each input brings a board and pieces of its own, which [`Puzzle::with_labels_for`] then takes.
    ///
    /// ```
    /// let family = permutant::Puzzle::builtin("water-sort")?;
    /// assert!(family.is_family());
    /// let puzzle = family.with_labels_for::<&str>(None, &[], Some("xy/yx/-"))?.unwrap();
    /// assert_eq!(puzzle.cells(), 6);
    /// # Ok::<(), permutant::Error>(())
    /// ```
    pub fn is_family(&self) -> bool {
        self.setup().family.is_some()
    }

    /// For people: what the names of the moves of shaped or stacked pieces mean.
    pub fn explain_moves(&self) -> Option<&'static str> {
        Some(match self.shapes().map(|shapes| (shapes.glide, shapes.metric)) {
            Some((Some(Glide::All), _)) => "each letter is the way that all the pieces go",
            Some((Some(Glide::Each), _)) => "A-R sends the piece A right until it is stopped",
            Some((None, Metric::Piece)) => {
                "A-D2R takes the piece A two cells down and one right, by any free path"
            }
            Some((None, _)) => "A-R2 takes the piece A two cells right",
            None => self.stacks().map(|_| "1to3 takes the top of the first stack to the third")?,
        })
    }

    /// The puzzle of the first of `texts` that shows all its pieces, if one does.
    pub(crate) fn with_pieces_of<'a>(
        &self,
        mut texts: impl Iterator<Item = &'a str>,
        needs_goal: bool,
    ) -> Result<Option<Self>> {
        let text = texts.find(|text| !is_named(text) && !text.contains('?'));
        let read = |(family, text)| self.of_picture(family, &TextLine::all(text), needs_goal);
        match self.setup().family.zip(text).map(read).transpose() {
            // Reading it tells why, unless a goal is read first.
            Err(_) if needs_goal => Ok(None),
            puzzle => puzzle,
        }
    }

    /// One input of a batch, with its puzzle if it brings one.
    pub(crate) fn read_input(
        &self,
        lines: &[TextLine],
        role: Role,
    ) -> Result<(Option<Self>, Reading)> {
        match (self.setup().family, lines) {
            (_, [line]) if is_named(line.content()) => Ok((
                None,
                self.read_named(line.content()).map_err(|error| error.lowered(line.number - 1))?,
            )),
            (Some(family), _) if role == Role::State => {
                let puzzle = self.of_picture(family, lines, true)?;
                let state = puzzle.solved().clone();
                Ok((Some(puzzle), Reading::State(state)))
            }
            _ => Ok((None, self.read_picture(lines, role)?)),
        }
    }

    pub(super) fn read_pictured_text(&self, text: &str, role: Role) -> Result<Reading> {
        if is_named(text) {
            return self.read_named(text);
        }
        let lines = TextLine::all(text);
        self.read_picture(&lines, role).map_err(|misfit| {
            // What is wrong with it for any puzzle of the family comes first.
            let family = self.setup().family.filter(|_| !text.contains('?'));
            family
                .and_then(|family: Family| self.of_picture(family, &lines, true).err())
                .unwrap_or(misfit)
        })
    }
}
