//! From the rows of a picture to a state, a goal, or a puzzle.

use std::collections::{HashMap, HashSet};

use super::rows::{Row, TextLine, Word, rows};
use crate::catalog::pictured::{self, MISSING};
use crate::error::{Error, ErrorKind, Result, suggestion};
use crate::format::state::arrange::counted;
use crate::format::state::line::number;
use crate::format::state::read::{Reading, Role};
use crate::puzzle::limits::{MAX_HEIGHT, MAX_SHAPED_CELLS, MAX_STACKS};
use crate::puzzle::setup::{Family, Part};
use crate::puzzle::{EMPTY, Label, Piece, PieceError, Puzzle, Want};

/// No picture within the limits is longer, unless its labels are very long.
const MOST_BYTES: usize = 1 << 17;
/// Words for an empty place, where the puzzle has no piece of that name.
const EMPTY_MARKS: [&str; 5] = [".", "-", "_", "0", "o"];

impl Puzzle {
    pub(super) fn read_named(&self, text: &str) -> Result<Reading> {
        let text = text.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
        match text.strip_prefix("moves:") {
            Some(moves) => {
                self.scrambled(text, text.len() - moves.len()..text.len(), 1).map(Reading::State)
            }
            None if text.eq_ignore_ascii_case("solved") => {
                Ok(Reading::State(self.solved().clone()))
            }
            None => Err(Error::new(
                ErrorKind::State,
                format!("only a rectangular sliding board has `{text}`"),
            )),
        }
    }

    /// It keeps this puzzle's metric, and its choice of moves.
    pub(super) fn of_picture(
        &self,
        family: Family,
        lines: &[TextLine],
        needs_goal: bool,
    ) -> Result<Self> {
        past_heading(lines, self.stacks().is_some(), |rows| {
            let rows = if self.stacks().is_some() {
                piles(rows, None)?
            } else {
                board(rows, |cells| pictured::usual_height(family, cells))?
            };
            let words = Vec::from_iter(
                rows.iter()
                    .map(|row| Vec::from_iter(row.words.iter().map(|word| word.text.as_str()))),
            );
            let blame = |(row, column): (usize, usize), error| {
                rows.get(row)
                    .map_or(lines[0].whole(), |row| {
                        row.words.get(column).unwrap_or(&row.whole).clone()
                    })
                    .blame(error)
            };
            let mut setup = pictured::setup(family, &words, needs_goal)
                .map_err(|(at, error)| blame(at, error))?;
            (setup.metric, setup.selection) = (self.setup().metric, self.setup().selection.clone());
            let width = setup.layout.as_ref().map_or(1, |layout| layout.width());
            Self::new(setup).map_err(|fault| match fault.part {
                Part::Selection => fault.error,
                Part::Cell(cell) => blame((cell / width, cell % width), in_a_state(&fault.error)),
                _ => blame(MISSING, in_a_state(&fault.error)),
            })
        })
    }

    pub(super) fn read_picture(&self, lines: &[TextLine], role: Role) -> Result<Reading> {
        past_heading(lines, self.stacks().is_some(), |rows| {
            let words =
                if self.stacks().is_some() { self.stacked(rows)? } else { self.drawn(rows)? };
            let want = |word: &Word| match self.label_of(&word.text) {
                Some(label) => Ok(Want::Piece(Piece { label, orientation: 0 })),
                None if word.text == "?" && role == Role::Goal => Ok(Want::Any),
                None if word.text == "?" => {
                    Err(word.fault("only a goal may hold `?`", "name every piece of a state"))
                }
                None => {
                    let labels = self.pieces().labels.iter().map(|info| info.name.as_str());
                    Err(word.fault(
                        format!("the puzzle has no piece {}", word.text),
                        suggestion(&word.text, labels),
                    ))
                }
            };
            let wants: Vec<Want> = words.iter().map(want).collect::<Result<_>>()?;
            let reading = match wants.iter().map(|want| want.piece()).collect() {
                Some(pieces) => self.state(pieces).map(Reading::State),
                None => self.pieces().pattern(wants).map(Reading::Pattern),
            };
            reading.map_err(|PieceError { cell, error }| {
                cell.map_or(&lines[0].whole(), |cell| &words[cell]).blame(error)
            })
        })
    }

    fn label_of(&self, word: &str) -> Option<Label> {
        self.pieces()
            .label(word)
            .or(self.empty_label().filter(|_| EMPTY_MARKS.contains(&word)))
            .or_else(|| self.pieces().label(pictured::usual_word(self.setup().family?, word)))
    }

    /// The word of each cell of the board.
    fn drawn<'a>(&self, rows: Vec<Row<'a>>) -> Result<Vec<Word<'a>>> {
        let drawn = Vec::from_iter(
            self.layout()
                .iter()
                .flat_map(|layout| &layout.rows)
                .filter(|row| row.iter().any(Option::is_some)),
        );
        let is_split = |word: &Word| self.pieces().label(&word.text).is_none();
        let split = |row: &Row<'a>| {
            Vec::from_iter(row.words.iter().flat_map(|word| {
                if is_split(word)
                    && (row.words.len() == 1
                        || word
                            .characters()
                            .all(|own| own.text == "?" || self.label_of(&own.text).is_some()))
                {
                    word.characters().collect()
                } else {
                    vec![word.clone()]
                }
            }))
        };
        let rows = Vec::from_iter(rows.into_iter().filter(|row| !row.words.is_empty()));
        if let [row] = &rows[..]
            && split(row).len() == self.cells()
        {
            return Ok(split(row));
        } else if rows.len() != drawn.len() {
            let cause = format!(
                "this has {}, but the board has {}",
                counted(rows.len(), "row"),
                drawn.len()
            );
            return Err(rows[0].whole.fault(
                cause,
                format!("put `/` between the rows, or list all {} cells", self.cells()),
            ));
        }
        let mut words = vec![rows[0].whole.clone(); self.cells()];
        for (row, places) in rows.iter().zip(drawn) {
            let (typed, cells) = (split(row), places.iter().flatten().count());
            let places = Vec::from_iter(
                places.iter().filter(|place| place.is_some() || typed.len() != cells),
            );
            let fits =
                |(word, place): (&Word, &&Option<usize>)| place.is_some() || word.text == ".";
            if typed.len() != places.len() || !typed.iter().zip(&places).all(fits) {
                return Err(row.whole.fault(
                    format!(
                        "this row has {}, but the board's has {cells}",
                        counted(typed.len(), "cell")
                    ),
                    "give a label for each",
                ));
            }
            typed.into_iter().zip(places).for_each(|(word, place)| {
                place.iter().for_each(|&cell| words[cell] = word.clone())
            });
        }
        Ok(words)
    }

    /// The word of each cell of the stacks.
    fn stacked<'a>(&self, rows: Vec<Row<'a>>) -> Result<Vec<Word<'a>>> {
        let stacks = self.stacks().map_or(&[][..], |stacks| &stacks.cells);
        if let [row] = &rows[..]
            && row.words.len() == self.cells()
        {
            return Ok(row.words.clone());
        }
        let (rows, mut words) = (piles(rows, Some(self))?, Vec::new());
        if rows.len() != stacks.len() {
            let cause = format!(
                "this has {}, but the puzzle has {}",
                counted(rows.len(), "stack"),
                stacks.len()
            );
            return Err(rows[0]
                .whole
                .fault(cause, "put `/` between them, and write - for an empty one"));
        }
        for (Row { words: pile, whole }, cells) in rows.into_iter().zip(stacks) {
            if let Some(extra) = pile.get(cells.len()) {
                return Err(extra.fault(
                    format!("this stack is overfull: it holds {}", cells.len()),
                    "list each stack from the bottom up",
                ));
            }
            let mut above = whole;
            above.text =
                pile.last().map_or(EMPTY, |top| if top.text == "?" { "?" } else { EMPTY }).into();
            words.extend(pile.into_iter().chain(std::iter::repeat(above)).take(cells.len()));
        }
        Ok(words)
    }
}

fn in_a_state(error: &Error) -> Error {
    Error::new(ErrorKind::State, error.cause())
        .with_help(error.help().unwrap_or("mend the picture"))
}

/// What `read` makes of the rows of `lines`. If it fails, they may have a judge's size line, or numbers beside them.
fn past_heading<T>(
    lines: &[TextLine],
    is_stacked: bool,
    read: impl Fn(Vec<Row<'_>>) -> Result<T>,
) -> Result<T> {
    let read = |lines: &[TextLine]| match rows(lines) {
        rows if rows.iter().all(|row| row.words.is_empty()) => {
            Err(Error::new(ErrorKind::State, "the state is empty"))
        }
        rows => read(rows),
    };
    if lines.iter().map(|line| line.span.len()).sum::<usize>() > MOST_BYTES {
        let help = format!(
            "a board has at most {MAX_SHAPED_CELLS} cells, and there are at most {MAX_STACKS} stacks of {MAX_HEIGHT}"
        );
        return Err(lines[0].whole().fault("this state is too large", help));
    }
    let fault = match read(lines) {
        Ok(reading) => return Ok(reading),
        Err(_) if lines.first().is_some_and(|line| line.content().starts_with('[')) => {
            let help = r#"write it on one line, with names in quotes, as in [["a", "b"], []]"#;
            return Err(lines[0].whole().fault("this list cannot be read", help));
        }
        Err(fault) => fault,
    };
    match lines {
        [line] => line
            .without_numbers()
            .filter(|field| field.content().len() > 4)
            // Beside stacks of numbers, a number is a piece.
            .filter(|field| !is_stacked || !field.content().contains(char::is_numeric))
            .map_or(Err(fault), |field| read(&[field])),
        [first, rest @ ..] => {
            let (Some(size), rows) = (first.numbers(), rows(rest)) else { return Err(fault) };
            let width = |row: &Row| {
                if let [word] = &row.words[..] {
                    word.characters().count()
                } else {
                    row.words.len()
                }
            };
            let shown = [rows.len(), rows.first().map_or(0, width)];
            let is_right = match size[..] {
                [one, other] if !is_stacked => {
                    [one, other] == shown || [other, one] == shown || rows.len() == 1
                }
                _ => size.contains(&rows.len()) || size == [1] || (!is_stacked && rows.len() == 1),
            };
            match (is_right, rest[0].numbers()) {
                (true, _) => read(rest).or_else(|fault| {
                    if size == [1] && rest.len() > 1 {
                        read(&rest[1..]).map_err(|_| fault)
                    } else {
                        Err(fault)
                    }
                }),
                (false, None) => {
                    let cause = format!(
                        "this size does not fit the {} that follow",
                        counted(rows.len(), "row")
                    );
                    Err(first.whole().fault(cause, "correct it, or leave it out"))
                }
                (false, Some(_)) => Err(fault),
            }
        }
        [] => Err(fault),
    }
}

/// The rows of a board that may be of any size. `height` gives that of so many cells in one row.
fn board<'a>(
    mut rows: Vec<Row<'a>>,
    height: impl Fn(usize) -> Option<usize>,
) -> Result<Vec<Row<'a>>> {
    rows.retain(|row| !row.words.is_empty());
    let length = |word: &Word| word.characters().count();
    if let [Row { words, .. }] = &rows[..]
        && words.len() > 1
        && words.iter().all(|word| length(word) == length(&words[0]) && length(word) > 2)
    {
        rows = words.iter().cloned().map(Word::into_row).collect();
    }
    if rows.iter().all(|row| row.words.len() == 1) {
        rows.iter_mut().for_each(|row| row.words = row.words[0].characters().collect());
    }
    if let [Row { words, whole }] = &rows[..] {
        let cause = || {
            format!("one row of {} does not show the board's shape", counted(words.len(), "cell"))
        };
        let height =
            height(words.len()).ok_or_else(|| whole.fault(cause(), "put `/` between the rows"))?;
        return Ok(words
            .chunks(words.len() / height)
            .map(|words| Row { words: words.into(), whole: whole.clone() })
            .collect());
    }
    let mut widths = Vec::from_iter(rows.iter().map(|row| row.words.len()));
    widths.sort_unstable();
    // The middle width, so that one bad row is blamed and not the others.
    match rows.iter().find(|row| row.words.len() != widths[widths.len() / 2]) {
        Some(row) => Err(row.whole.fault(
            format!(
                "this row has {}, and others have {}",
                counted(row.words.len(), "cell"),
                widths[widths.len() / 2]
            ),
            "give every row as many",
        )),
        None => Ok(rows),
    }
}

/// The stacks of a state that has no `/`. Each word is one, unless each is one piece.
fn unmarked_piles<'a>(row: &Row<'a>, puzzle: Option<&Puzzle>) -> Result<Vec<Row<'a>>> {
    let Row { words, whole } = row;
    let pieces = || words.iter().filter(|word| !EMPTY_MARKS[..3].contains(&word.text.as_str()));
    let mut counts = HashMap::<&str, usize>::new();
    pieces().for_each(|word| *counts.entry(&word.text).or_default() += 1);
    let height = counts.values().copied().max().unwrap_or(1);
    let lengths = HashSet::<usize>::from_iter(pieces().map(|word| word.text.chars().count()));
    let are_letters = lengths.iter().all(|&length| length == 1);
    let are_pieces = match puzzle {
        Some(puzzle) => pieces().all(|word| puzzle.label_of(&word.text).is_some()),
        None => {
            are_letters || (height > 1 && counts.len() > 1 && counts.values().all(|&n| n == height))
        }
    };
    if !are_pieces {
        return Ok(whole.fields().into_iter().map(Word::into_row).collect());
    } else if puzzle.is_none() && words.len() % height == 0 && (are_letters || lengths.len() > 1) {
        let tube = |words: &[Word<'a>]| Row { words: words.into(), whole: whole.clone() };
        return Ok(words.chunks(height).map(tube).collect());
    }
    let help = "put `/` between them, and write - for an empty one";
    Err(whole.fault("this does not show where each stack ends", help))
}

/// The pieces of each stack, without the empty places above them. With a `puzzle`, its labels stay whole.
fn piles<'a>(mut rows: Vec<Row<'a>>, puzzle: Option<&Puzzle>) -> Result<Vec<Row<'a>>> {
    if let [row] = &rows[..] {
        rows = unmarked_piles(row, puzzle)?;
    }
    // A judge may give each stack's count before it, as in `3 ABA` and `0`.
    let is_counted = |row: &Row| match &row.words[..] {
        [count] => count.text == "0",
        [count, pieces] => {
            number(&count.text) == Some(pieces.characters().count())
                && number(&pieces.text).is_none()
        }
        _ => false,
    };
    let is_label =
        |word: &Word| puzzle.is_some_and(|puzzle| puzzle.pieces().label(&word.text).is_some());
    if rows.iter().all(|row| is_counted(row) && !is_label(&row.words[0])) {
        rows.iter_mut().for_each(|row| drop(row.words.remove(0)));
    }
    if rows.iter().all(|row| row.words.len() < 2) {
        let split = |word: &Word<'a>| {
            if is_label(word) { vec![word.clone()] } else { word.characters().collect() }
        };
        rows.iter_mut().for_each(|row| row.words = row.words.iter().flat_map(split).collect());
    }
    let is_mark = |word: &Word| {
        EMPTY_MARKS[..3].contains(&word.text.as_str()) && (word.text == EMPTY || !is_label(word))
    };
    // 0 may be a colour, but not where nothing else is empty.
    let is_zero_empty =
        rows.iter().all(|row| !row.words.is_empty() && !row.words.iter().any(is_mark));
    for row in &mut rows {
        while row
            .words
            .pop_if(|word| is_mark(word) || (is_zero_empty && word.text == "0" && !is_label(word)))
            .is_some()
        {}
        row.words.iter_mut().filter(|word| is_mark(word)).for_each(|word| word.text = EMPTY.into());
    }
    Ok(rows)
}
