//! Reads the words of one state or goal, and checks them against the puzzle's pieces.

use super::arrange::{PlacedWord, blame_all};
use super::line::{Line, Meaning, leading_number, number};
use super::named::nearest_name;
use super::vocabulary::Vocabulary;
use crate::error::{Error, ErrorKind, Result};
use crate::puzzle::{Goal, Pattern, Piece, PieceError, State, Want};

/// Whether a cell may be left open with `?`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    State,
    Goal,
}

/// A checked state or goal.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Reading {
    State(State),
    /// A state whose numbers count from 0, on a puzzle whose own count from 1.
    FromZero(State),
    Pattern(Pattern),
}

impl Reading {
    pub fn into_goal(self) -> Goal {
        match self {
            Self::State(state) | Self::FromZero(state) => Goal::from(&state),
            Self::Pattern(pattern) => Goal::new(vec![pattern]),
        }
    }

    /// Whatever was read as [`Role::State`] is a state.
    pub fn into_state(self) -> Result<State> {
        match self {
            Self::State(state) | Self::FromZero(state) => Ok(state),
            Self::Pattern(_) => Err(open_cell()),
        }
    }
}

fn open_cell() -> Error {
    Error::new(ErrorKind::State, "only a goal may hold `?`")
        .with_help("name every piece of a state")
}

/// Whether `spots` are the numbers from 0 or 1 up, each once, however they are turned.
fn are_consecutive(spots: &[PlacedWord]) -> bool {
    let unturned =
        |spot: &PlacedWord| number(spot.word().trim_start_matches('-').split('^').next()?);
    let Some(mut numbers) = spots.iter().map(unturned).collect::<Option<Vec<_>>>() else {
        return false;
    };
    numbers.sort_unstable();
    numbers[0] <= 1 && numbers.iter().zip(numbers[0]..).all(|(&number, due)| number == due)
}

impl Vocabulary {
    /// Reads `lines` as one state. `numbered` says that the lines around it have an index first.
    pub fn read(&self, lines: &[Line], role: Role, numbered: bool) -> Result<Reading> {
        if let Some(fault) = lines.iter().find_map(|line| line.fault.clone()) {
            return Err(fault);
        }
        if let Some(state) = self.named(lines) {
            return state.map(Reading::State);
        }
        let spots = PlacedWord::all(lines);
        match lines {
            [line] if self.may_have_index(line) => self.read_indexed(&spots, role, numbered),
            _ => self.read_spots(&spots, role),
        }
    }

    pub fn may_have_index(&self, line: &Line) -> bool {
        line.tokens.len() > self.cells()
            && line.cells() == self.cells() + 1
            && leading_number(line).is_some()
    }

    fn read_indexed(&self, spots: &[PlacedWord], role: Role, numbered: bool) -> Result<Reading> {
        let reading = self.read_spots(&spots[1..], role);
        if numbered || spots[0].word().ends_with(':') {
            return reading;
        }
        let has_empty = spots.iter().any(|spot| spot.word().is_empty());
        let reading = match reading {
            Ok(reading) => reading,
            Err(_) if has_empty => {
                return Err(self.doubtful_index(spots, "the empty field is no cell"));
            }
            Err(_) => return self.read_spots(spots, role),
        };
        let without_last = self.read_spots(&spots[..spots.len() - 1], role);
        let other = if are_consecutive(spots) {
            "there is one piece too many, as in a state of a larger puzzle"
        } else if without_last.is_ok_and(|other| other != reading) {
            "the last may be the extra one"
        } else if self.may_be_blank(spots[0]) && has_empty {
            "it is the blank, and the empty field is no cell"
        } else {
            return Ok(reading);
        };
        Err(self.doubtful_index(spots, other))
    }

    fn may_be_blank(&self, spot: PlacedWord) -> bool {
        number(spot.word()).is_some_and(|number| number % self.cells() == 0)
    }

    /// The error for one word too many, where `other` is the second reading.
    pub fn doubtful_index(&self, spots: &[PlacedWord], other: &str) -> Error {
        let (cells, words) = (self.cells(), self.cells() + 1);
        let cause =
            format!("{words} words for {cells} cells: the first may be an index, or {other}");
        blame_all(spots, cause).with_help(format!("drop one, or in a file use --columns 2-{words}"))
    }

    pub fn read_spots(&self, spots: &[PlacedWord], role: Role) -> Result<Reading> {
        let spots = self.arrange(spots)?;
        let mut synonyms = None;
        if self.takes_synonyms && spots.iter().any(|spot| spot.token.meaning == Meaning::Unknown) {
            if let Some(state) = self.counted_from_zero(&spots) {
                return Ok(Reading::FromZero(state));
            }
            synonyms = self.as_faces(&spots, role);
        }
        let blank = self.puzzle.board().map(|board| Piece { label: board.blank, orientation: 0 });
        let has_own_blank = blank.is_some_and(|blank| {
            let is_blank = |want: Want| want.label() == Some(blank.label);
            spots.iter().any(|spot| matches!(spot.token.meaning, Meaning::Want(w) if is_blank(w)))
        });
        let mut wants = Vec::with_capacity(spots.len());
        let mut pieces = Vec::with_capacity(spots.len());
        for (cell, &spot) in spots.iter().enumerate() {
            let meaning = synonyms.as_ref().map_or(spot.token.meaning, |meanings| meanings[cell]);
            let want = match (meaning, blank) {
                (Meaning::Want(want), _) => want,
                (Meaning::BlankMark, Some(blank)) if !has_own_blank => Want::Piece(blank),
                _ => return Err(self.unknown(spot)),
            };
            match want {
                Want::Piece(piece) => pieces.push(piece),
                _ if role == Role::State => return Err(spot.blame(open_cell())),
                _ => {}
            }
            wants.push(want);
        }
        let reading = if pieces.len() == spots.len() {
            self.puzzle.state(pieces).map(Reading::State)
        } else {
            self.puzzle.pieces().pattern(wants).map(Reading::Pattern)
        };
        reading.map_err(|PieceError { cell, error }| {
            let spot = spots[cell.unwrap_or(0)];
            spot.blame(match spot.token.meaning {
                Meaning::BlankMark => error.with_help(match spot.word() {
                    "" => "an empty field is read as a blank".into(),
                    word => format!("{word} is read as a blank"),
                }),
                _ => error,
            })
        })
    }

    /// The error for a word that is no piece.
    pub fn unknown(&self, spot: PlacedWord) -> Error {
        let noun = if self.puzzle.board().is_some() { "tile" } else { "piece" };
        let mut word: String = spot.word().chars().take(40).collect();
        if word.len() < spot.word().len() {
            word.push('…');
        }
        let error = Error::new(
            ErrorKind::State,
            match word.is_empty() {
                true if self.puzzle.board().is_none() => "a cell is empty".into(),
                true => "a cell is empty, though the blank is elsewhere".into(),
                false => format!("the puzzle has no {noun} {word}"),
            },
        );
        let names = self.puzzle.named_goals();
        let name = nearest_name(spot.line.content());
        let help = match name.filter(|_| spot.line.tokens.len() <= 2) {
            Some(name) if names.iter().any(|(known, _)| *known == name) => {
                format!("did you mean `{name}`?")
            }
            Some(name) => format!("only a rectangular sliding board has `{name}`"),
            None => format!("its {noun}s are {}", self.list_labels()),
        };
        spot.blame(error.with_help(help))
    }

    fn list_labels(&self) -> String {
        let labels = &self.puzzle.pieces().labels;
        let name = |index: usize| labels[index].name.as_str();
        if let Some(values) = self.puzzle.counter_values() {
            return Vec::from_iter((0..values).map(|value| value.to_string())).join(" ");
        }
        match labels.len() {
            count @ ..=12 => (0..count).map(name).collect::<Vec<_>>().join(" "),
            count => format!("{} {} … {} {}", name(0), name(1), name(count - 2), name(count - 1)),
        }
    }

    /// The lines of a text that holds one state, less the size or the count of 1 before it.
    pub fn body(&self, text: &str) -> Result<Vec<Line>> {
        let mut lines = self.lines(text);
        for _ in ["count", "size"] {
            let cells = lines.iter().map(Line::cells).sum::<usize>();
            if let [first, _, ..] = &lines[..]
                && cells - first.cells() >= self.cells()
                && (self.is_size(first) || first.lone_number() == Some(1))
            {
                lines.remove(0);
            }
        }
        if lines.is_empty() {
            return Err(Error::new(ErrorKind::State, "the state is empty"));
        }
        Ok(lines)
    }

    pub fn read_text(&self, text: &str, role: Role) -> Result<Reading> {
        if self.puzzle.is_pictured() {
            return self.puzzle.read_pictured_text(text, role);
        } else if let Some(reading) = self.puzzle.read_foreign(text, role) {
            return reading;
        }
        match self.after_moves(text) {
            Some(state) => state.map(Reading::State),
            None => self.read(&self.body(text)?, role, false),
        }
    }
}
