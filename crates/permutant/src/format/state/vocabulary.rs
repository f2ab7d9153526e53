//! What the words of a typed state mean for one puzzle. Its own labels always come first.

use std::sync::Arc;

use super::line::{Line, LineToken, Meaning, is_border, leading_number, narrow, number};
use super::splitter::{SpacedLabels, Splitter};
use super::words::parse_want;
use crate::puzzle::setup::NamedWant;
use crate::puzzle::{Piece, Puzzle, Want};

/// Words for the blank, other than its label and the highest number.
pub(crate) const BLANK_MARKS: [&str; 17] = [
    "0", "_", "*", ".", "null", "None", "x", "X", "-", "-1", "nan", "NaN", "", "''", "\"\"", "' '",
    "\" \"",
];

/// A row of the layout that has cells.
#[derive(Clone, Debug)]
pub(crate) struct DrawnRow {
    pub places: Vec<Option<usize>>,
    pub cells: usize,
}

#[derive(Clone, Debug)]
pub(crate) struct Vocabulary {
    pub puzzle: Puzzle,
    /// Empty without a layout.
    pub rows: Vec<DrawnRow>,
    /// Whether the text may bring labels of its own, so that any character may be a cell.
    pub open: bool,
    /// The cells of each face, if the puzzle is a net whose faces each have a label of their own.
    pub face: Option<usize>,
    /// Whether a state may have synonyms for the labels.
    pub takes_synonyms: bool,
    spaced: Arc<SpacedLabels>,
    has_gaps: bool,
    /// The meaning of each word of one ASCII character, which most words are.
    characters: [Meaning; 128],
}

impl Vocabulary {
    pub fn of(puzzle: &Puzzle) -> Self {
        let drawn = puzzle.layout().map_or(&[][..], |layout| &layout.rows);
        let row = |places: &Vec<Option<usize>>| DrawnRow {
            cells: places.iter().flatten().count(),
            places: places.clone(),
        };
        let labels = puzzle.pieces().labels.iter().map(|info| info.name.as_str());
        let mut vocabulary = Self {
            takes_synonyms: true,
            spaced: SpacedLabels::of(labels, |word| puzzle.pieces().label(word).is_some()).into(),
            puzzle: puzzle.clone(),
            rows: drawn.iter().map(row).filter(|row| row.cells > 0).collect(),
            open: false,
            face: face(puzzle),
            has_gaps: drawn.iter().any(|row| row.contains(&None)),
            characters: [Meaning::Unknown; 128],
        };
        vocabulary.characters =
            std::array::from_fn(|code| vocabulary.look_up(&char::from(code as u8).to_string()));
        vocabulary
    }

    /// For the puzzle's own labels only.
    pub fn strict(puzzle: &Puzzle) -> Self {
        Self { takes_synonyms: false, ..Self::of(puzzle) }
    }

    pub fn open(puzzle: &Puzzle) -> Self {
        Self { open: true, ..Self::strict(puzzle) }
    }

    pub fn cells(&self) -> usize {
        self.puzzle.cells()
    }

    pub fn splitter(&self) -> Splitter {
        let labels = self.puzzle.pieces().labels.iter().map(|info| info.name.as_str());
        Splitter::new(labels, self.spaced.clone())
    }

    /// The lines of `text` that have cells, with their meanings.
    pub fn lines(&self, text: &str) -> Vec<Line> {
        let mut lines = self.splitter().split_all(text);
        lines.iter_mut().for_each(|line| self.interpret(line));
        lines.retain(|line| !line.is_blank());
        lines
    }

    /// Gives each word its meaning, and splits those that hold a cell in each character.
    pub fn interpret(&self, line: &mut Line) {
        if line.tokens.is_empty() && self.puzzle.is_gap_element(&line.text) {
            // The identity, `()`, has no words, but is a state.
            (line.content, line.decoration) = (0..line.text.len(), false);
            line.tokens.push(LineToken::new(line.content.clone()));
            return;
        }
        self.add_empty_blanks(line);
        let mut known = true;
        for token in &mut line.tokens {
            token.meaning = self.exact(&line.text[token.span.clone()]);
            known &= token.meaning != Meaning::Unknown;
        }
        // A border of `-` would be split into blanks.
        if !known && (self.puzzle.pieces().label("-").is_some() || !is_border(line)) {
            let mut tokens = Vec::with_capacity(line.tokens.len().max(16));
            line.rows().for_each(|row| self.interpret_row(line, row, &mut tokens));
            line.tokens = tokens;
        }
        if !line.tokens.is_empty() && (line.cells() == 0 || is_border(line)) {
            line.tokens.clear();
            line.decoration = true;
        }
    }

    /// Takes empty fields for blanks, if they make `line` a whole row or state.
    fn add_empty_blanks(&self, line: &mut Line) {
        let (words, board) = (line.tokens.len(), self.puzzle.board());
        if self.has_gaps {
            return;
        }
        if words == self.cells() {
            // The first word may be an index. An empty field among the others is then a cell, and
            // so is one after them, if that could be the only blank.
            let is_blank = |token: &LineToken| match self.loose(line.word(token)) {
                Meaning::Want(want) => want.label() == board.map(|board| board.blank),
                meaning => meaning == Meaning::BlankMark,
            };
            if line.delimiter().is_some() && leading_number(line).is_some() {
                line.add_empty_fields(1, board.is_some() && !line.tokens.iter().any(is_blank));
            }
            return;
        }
        let blanks = board.map_or(0, |board| self.puzzle.pieces().info(board.blank).count);
        let lengths = self.rows.iter().map(|row| row.cells).chain([self.cells()]);
        let lacking = lengths.filter_map(|length| length.checked_sub(words)).min();
        let lacking = lacking.filter(|lacking| (1..=blanks).contains(lacking));
        if let Some(lacking) = lacking.filter(|_| words == 1 || !self.is_size(line)) {
            line.add_empty_fields(lacking, true);
        }
    }

    fn interpret_row(&self, line: &Line, row: &[LineToken], tokens: &mut Vec<LineToken>) {
        let length = |token: &LineToken| line.word(token).chars().count();
        let loose = |token: &LineToken| match token.meaning {
            Meaning::Unknown => self.loose(line.word(token)),
            meaning => meaning,
        };
        let fits = |length: usize| {
            let fits_row = |row: &DrawnRow| length == row.cells || length == row.places.len();
            length == self.cells() || Some(length) == self.face || self.rows.iter().any(fits_row)
        };
        // `00001` alone is a row of five where rows have five, though `01 02` is two cells.
        let alone = row.len() == 1;
        let spaced = !(alone && fits(length(&row[0])))
            && row.iter().all(|token| loose(token) != Meaning::Unknown);
        let grouped = row.len() != self.cells()
            && row.iter().all(|token| length(token) == length(&row[0]))
            && fits(row.len() * length(&row[0]))
            && (alone || !self.open || !fits(row.len()));
        let is_faces = |token: &LineToken| {
            let mut letters = line.word(token).split_inclusive(|_| true);
            self.face.is_some()
                && (length(token) == self.cells() || letters.all(|c| self.may_be_face(c)))
        };
        for token in row {
            let packed = !spaced
                && token.meaning == Meaning::Unknown
                && (alone
                    || grouped
                    || (length(token) == self.cells() && row.len() < self.cells()))
                && self.unpack(line, token, grouped && (self.open || is_faces(token)), tokens);
            if !packed {
                tokens.push(LineToken { meaning: loose(token), ..token.clone() });
            }
        }
    }

    /// Adds a token for each character of a word, if most of them are cells.
    fn unpack(
        &self,
        line: &Line,
        token: &LineToken,
        always: bool,
        tokens: &mut Vec<LineToken>,
    ) -> bool {
        let word = line.word(token);
        let hexadecimal = word.chars().any(|c| narrow(c).is_ascii_digit())
            || word.chars().all(|c| self.character(c, true) != Meaning::Unknown);
        let first = tokens.len();
        tokens.extend(word.char_indices().map(|(at, c)| LineToken {
            span: token.span.start + at..token.span.start + at + c.len_utf8(),
            meaning: self.character(c, hexadecimal),
            after_break: token.after_break && at == 0,
            packed: true,
        }));
        let known = tokens[first..].iter().filter(|t| t.meaning != Meaning::Unknown).count();
        let unpacked = always || 2 * known > tokens.len() - first;
        if !unpacked {
            tokens.truncate(first);
        }
        unpacked
    }

    fn character(&self, c: char, hexadecimal: bool) -> Meaning {
        let meaning = |c: char| self.exact(c.encode_utf8(&mut [0; 4]));
        match meaning(c) {
            Meaning::Unknown => match narrow(c).to_digit(16) {
                Some(value @ 10..) if hexadecimal && (11..=16).contains(&self.cells()) => {
                    self.exact(&value.to_string())
                }
                _ => meaning(narrow(c)),
            },
            meaning => meaning,
        }
    }

    pub(super) fn exact(&self, word: &str) -> Meaning {
        match word.as_bytes() {
            &[byte] => self.characters[usize::from(byte)],
            _ => self.look_up(word),
        }
    }

    /// The meaning of a word once its digits and signs are written plainly.
    fn loose(&self, word: &str) -> Meaning {
        match number(word) {
            Some(value) => self.exact(&value.to_string()),
            None => self.exact(&word.chars().map(narrow).collect::<String>()),
        }
    }

    fn look_up(&self, word: &str) -> Meaning {
        let pieces = self.puzzle.pieces();
        if let Some(label) = pieces.label(word) {
            return Meaning::Want(Want::Piece(Piece { label, orientation: 0 }));
        }
        let is_value = |value: u8| value.to_string() == word;
        if let Some(values) = self.puzzle.counter_values()
            && let Some(orientation) =
                word.parse().ok().filter(|&own| own < values && is_value(own))
        {
            return Meaning::Want(Want::Piece(Piece { label: 0, orientation }));
        }
        if word == "." && self.has_gaps {
            return Meaning::Gap;
        }
        let (sign, unsigned) = word.split_at(word.starts_with('-').into());
        let spaced_label = [("", word), (sign, unsigned)].into_iter().find_map(|(sign, rest)| {
            let (label, length) = self.spaced.starting(rest)?;
            Some([sign, label, &rest[length..]].concat())
        });
        let word = spaced_label.as_deref().unwrap_or(word);
        let is_plain = spaced_label.is_none() && !word.contains(['?', '^', '-']);
        let want = match (!is_plain).then(|| self.named_want(word)) {
            None => None,
            Some(NamedWant::Any) => Some(Want::Any),
            Some(NamedWant::Label(name)) => pieces.label(&name).map(Want::Label),
            Some(NamedWant::Piece(piece)) => pieces
                .label(&piece.label)
                .map(|label| Want::Piece(Piece { label, orientation: piece.orientation })),
        };
        let is_mark = || BLANK_MARKS.contains(&word) || word.parse() == Ok(self.cells());
        match want {
            Some(want) => Meaning::Want(want),
            None if self.puzzle.board().is_some() && is_mark() => Meaning::BlankMark,
            None => Meaning::Unknown,
        }
    }

    pub fn named_want(&self, word: &str) -> NamedWant {
        let pieces = self.puzzle.pieces();
        let turns_over =
            |name: &str| pieces.label(name).is_some_and(|at| pieces.info(at).orientations == 2);
        parse_want(word, &|name| pieces.label(name).is_some(), &turns_over)
    }

    /// Whether `line` gives the size of the board, as `3` or `3 3`, or the number of cells.
    pub fn is_size(&self, line: &Line) -> bool {
        let (height, width) = (self.rows.len(), self.rows.first().map_or(0, |row| row.cells));
        let rectangle = height > 0 && self.rows.iter().all(|row| row.cells == width);
        match (line.lone_number(), &line.tokens[..]) {
            (Some(size), _) => {
                size == self.cells() || (rectangle && [height, width] == [size, size])
            }
            (None, [rows, columns]) if rectangle && width > 2 && self.cells() > 2 => {
                [rows, columns].map(|token| number(line.word(token))) == [height, width].map(Some)
            }
            _ => false,
        }
    }
}

fn face(puzzle: &Puzzle) -> Option<usize> {
    let size = puzzle.pieces().labels[0].count;
    let mut faces = puzzle.solved().pieces.chunk_by(|a, b| a.label == b.label);
    let is_net = size > 1 && puzzle.layout()?.rectangle().is_none();
    let is_even = puzzle.pieces().labels.iter().all(|info| info.count == size);
    (is_net && is_even && faces.all(|face| face.len() == size)).then_some(size)
}
