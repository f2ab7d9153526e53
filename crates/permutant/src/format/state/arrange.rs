//! Puts typed words in cell order: a flat list as it is, rows as the layout draws them.

use super::line::{Line, LineToken, Meaning, number};
use super::vocabulary::{DrawnRow, Vocabulary};
use crate::error::{Error, ErrorKind, Result};

/// A word, and the line that it is on.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PlacedWord<'a> {
    pub line: &'a Line,
    pub token: &'a LineToken,
}

impl<'a> PlacedWord<'a> {
    pub fn all(lines: &'a [Line]) -> Vec<Self> {
        let mut spots = Vec::with_capacity(lines.iter().map(|line| line.tokens.len()).sum());
        for line in lines {
            spots.extend(line.tokens.iter().map(|token| Self { line, token }));
        }
        spots
    }

    pub fn word(self) -> &'a str {
        self.line.word(self.token)
    }

    pub fn blame(self, error: Error) -> Error {
        error.at(self.line.place(self.token.span.clone()))
    }

    fn is_gap(self) -> bool {
        self.token.meaning == Meaning::Gap
    }
}

/// An error at as many of `spots` as share the first one's line.
pub(crate) fn blame_all(spots: &[PlacedWord], cause: String) -> Error {
    let error = Error::new(ErrorKind::State, cause);
    let Some(first) = spots.first() else { return error };
    let last = spots.iter().rfind(|spot| spot.line.number == first.line.number).unwrap_or(first);
    error.at(first.line.place(first.token.span.start..last.token.span.end))
}

/// "1 cell" or "3 cells".
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The rows of `spots`. Without `by_line`, only slashes and brackets end a row.
pub(crate) fn rows<'s, 'a>(
    spots: &'s [PlacedWord<'a>],
    by_line: bool,
) -> impl Iterator<Item = &'s [PlacedWord<'a>]> {
    spots.chunk_by(move |before, next| {
        !next.token.after_break && (!by_line || before.line.number == next.line.number)
    })
}

impl Vocabulary {
    /// One word for each cell, in cell order.
    pub fn arrange<'a>(&self, spots: &[PlacedWord<'a>]) -> Result<Vec<PlacedWord<'a>>> {
        let arranged = self.arrange_rows(spots, true);
        // Within brackets, a line may be broken anywhere.
        if arranged.is_err() && spots.first().is_some_and(|spot| spot.line.continues) {
            return self.arrange_rows(spots, false).or(arranged);
        }
        arranged
    }

    fn arrange_rows<'a>(
        &self,
        spots: &[PlacedWord<'a>],
        by_line: bool,
    ) -> Result<Vec<PlacedWord<'a>>> {
        let height = rows(spots, by_line).count();
        let has_gaps = spots.iter().any(|spot| spot.is_gap());
        let marked_as_row = has_gaps || spots.last().is_some_and(|spot| spot.line.ends_in_slash);
        let is_column = height == self.cells() && height == spots.len() && !has_gaps;
        let drawn = match self.rows.len() {
            0 => false,
            1 if height == 1 => marked_as_row,
            wanted => height > 1 && (height == wanted || !is_column),
        };
        if drawn {
            let is_face = |row: &[PlacedWord]| Some(row.len()) == self.face;
            let by_faces =
                || spots.len() == self.cells() && !has_gaps && rows(spots, by_line).all(is_face);
            return self.as_drawn(spots, by_line).or_else(|error| match by_faces() {
                true => Ok(spots.to_vec()),
                false => Err(error),
            });
        }
        if let Some(gap) = spots.iter().find(|spot| spot.is_gap()) {
            let error = Error::new(ErrorKind::State, "`.` is a gap, and a flat list has none");
            return Err(gap.blame(error.with_help("leave it out, or part the rows with `/`")));
        }
        if spots.len() == self.cells() { Ok(spots.to_vec()) } else { Err(self.miscounted(spots)) }
    }

    fn as_drawn<'a>(&self, spots: &[PlacedWord<'a>], by_line: bool) -> Result<Vec<PlacedWord<'a>>> {
        let typed = rows(spots, by_line).filter(|row| !row.iter().all(|spot| spot.is_gap()));
        let typed: Vec<_> = typed.collect();
        let mut arranged = vec![spots[0]; self.cells()];
        for (index, (row, drawn)) in typed.iter().zip(&self.rows).enumerate() {
            self.check_row(index, row, drawn)?;
            let cells = row.iter().filter(|spot| !spot.is_gap());
            drawn.places.iter().flatten().zip(cells).for_each(|(&at, &spot)| arranged[at] = spot);
        }
        if typed.len() != self.rows.len() {
            let row = typed.get(self.rows.len()).or(typed.last()).unwrap_or(&spots);
            let found = counted(typed.len(), "row");
            let cause = format!("{found}, where the puzzle has {}", self.rows.len());
            return Err(blame_all(row, cause));
        }
        Ok(arranged)
    }

    fn check_row(&self, index: usize, row: &[PlacedWord], drawn: &DrawnRow) -> Result<()> {
        let cells = row.iter().filter(|spot| !spot.is_gap()).count();
        if cells != drawn.cells {
            let (number, found) = (index + 1, counted(cells, "cell"));
            let cause = format!("row {number} has {found}, where the puzzle has {}", drawn.cells);
            return Err(self.stray_word(row).unwrap_or_else(|| blame_all(row, cause)));
        }
        let misplaced = |(at, spot): &(usize, &PlacedWord)| {
            spot.is_gap() != drawn.places.get(*at).is_none_or(Option::is_none)
        };
        match row.iter().enumerate().find(misplaced).filter(|_| cells < row.len()) {
            None => Ok(()),
            Some((_, spot)) => {
                let cause =
                    format!("the gaps of row {} are not where the puzzle has them", index + 1);
                Err(spot.blame(Error::new(ErrorKind::State, cause)))
            }
        }
    }

    fn miscounted(&self, spots: &[PlacedWord]) -> Error {
        if let Some(error) = self.stray_word(spots) {
            return error;
        }
        let (found, cells) = (counted(spots.len(), "cell"), self.cells());
        let error = blame_all(spots, format!("{found}, where the puzzle has {cells}"));
        if self.rows.len() > 1 && spots.len() == self.rows[0].cells {
            error.with_help(format!("if this is a row, {} are needed", self.rows.len()))
        } else if spots.len() > cells {
            error.with_help("in a file, --columns picks the fields that hold the state")
        } else {
            error
        }
    }

    /// A word that is neither a cell nor a number explains a wrong count better than the count.
    fn stray_word(&self, spots: &[PlacedWord]) -> Option<Error> {
        let is_stray = |spot: &&PlacedWord| {
            spot.token.meaning == Meaning::Unknown && number(spot.word()).is_none()
        };
        spots.iter().find(is_stray).filter(|_| !self.open).map(|&spot| self.unknown(spot))
    }
}
