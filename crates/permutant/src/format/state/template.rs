//! A quick way to read states that are written as an earlier one was.
//!
//! A template is learnt from a state that the full reader took: its punctuation, the cell of each
//! word, and the piece that each word means. It reads only text that the full reader would read
//! alike, and leaves all else, every error included, to that.

use hashbrown::HashMap;

use super::arrange::PlacedWord;
use super::line::{Line, Meaning};
use super::offsets::Offsets;
use super::read::Reading;
use super::vocabulary::Vocabulary;
use crate::format::fields::DELIMITERS;
use crate::perm::ColdSort;
use crate::puzzle::{Piece, Puzzle, State};

const PUNCTUATION: &[u8] = b" \t,;/|[]()\"'\n";
const QUOTES: &[u8] = b"\"'";
/// No budget covers a template, and a larger state takes far longer to solve than to read.
const MOST_CELLS: usize = 1024;
/// A word is looked up as the bytes of one number.
const LONGEST_WORD: usize = size_of::<u64>();

#[derive(Debug)]
pub(crate) struct Template {
    puzzle: Puzzle,
    /// In the order of the text.
    places: Vec<WordPlace>,
    /// What stands before each word and after the last, end to end.
    punctuation: Vec<u8>,
    offsets: Option<Offsets>,
    /// How many lines a state takes.
    pub lines: usize,
    words: Words,
    /// For each label, how many a state has; and a copy to count down.
    counts: Vec<u32>,
    spare: Vec<u32>,
    /// Whether the right pieces may still be no state, for the cells that they are in.
    restricts_cells: bool,
}

#[derive(Clone, Copy, Debug)]
struct WordPlace {
    cell: usize,
    /// The bytes of punctuation before it.
    before: usize,
    /// It is one character of a longer word.
    is_packed: bool,
    /// Any number of spaces may come before it, as columns are padded.
    is_padded: bool,
}

#[derive(Debug)]
struct Words {
    count_from_zero: bool,
    characters: Box<[Option<Piece>; 256]>,
    longer: HashMap<u64, Piece>,
}

fn is_letter(byte: u8) -> bool {
    const LETTERS: [bool; 256] = {
        let (mut letters, mut byte) = ([false; 256], 0u8);
        while byte < 128 {
            letters[byte as usize] =
                byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'^' | b'.' | b'*');
            byte += 1;
        }
        letters
    };
    LETTERS[usize::from(byte)]
}

fn key(word: &[u8]) -> u64 {
    word.iter().fold(0, |key, &byte| key << 8 | u64::from(byte))
}

impl Words {
    #[inline]
    fn get(&self, word: &[u8]) -> Option<Piece> {
        match *word {
            [byte] => self.characters[usize::from(byte)],
            _ if word.len() > LONGEST_WORD => None,
            _ => self.longer.get(&key(word)).copied(),
        }
    }

    fn add(&mut self, word: &[u8], piece: Piece) {
        match *word {
            [byte] => self.characters[usize::from(byte)] = Some(piece),
            _ => _ = self.longer.insert(key(word), piece),
        }
    }
}

impl Template {
    /// From `lines`, which gave `reading`. `None` if their like might be read in another way.
    pub fn learn(
        vocabulary: &Vocabulary,
        lines: &[Line],
        reading: &Reading,
        earlier: Option<Self>,
    ) -> Option<Self> {
        let (Reading::State(state) | Reading::FromZero(state)) = reading else { return None };
        let (puzzle, count_from_zero) =
            (&vocabulary.puzzle, matches!(reading, Reading::FromZero(_)));
        let is_simple = puzzle.cells() <= MOST_CELLS
            && lines.iter().map(|line| line.tokens.len()).sum::<usize>() == puzzle.cells()
            && lines.windows(2).all(|pair| pair[0].number + 1 == pair[1].number)
            && !lines.last()?.continues
            && !lines.iter().any(|line| vocabulary.names_a_state(line))
            && (lines.len() == 1 || !count_from_zero);
        let spots = is_simple.then(|| vocabulary.arrange(&PlacedWord::all(lines)).ok())??;
        let (places, punctuation) = layout(vocabulary, lines, &spots)?;
        // One state does not show each piece at each turn. But the marks for a blank do not mix.
        let earlier = earlier
            .map(|earlier| earlier.words)
            .filter(|words| words.count_from_zero == count_from_zero && puzzle.board().is_none());
        let mut words = earlier.unwrap_or_else(|| Words {
            count_from_zero,
            characters: Box::new([None; 256]),
            longer: HashMap::new(),
        });
        for (spot, &piece) in spots.iter().zip(&state.pieces) {
            let (word, meaning) = (spot.word(), spot.token.meaning);
            let is_certain = (1..=LONGEST_WORD).contains(&word.len())
                && word.bytes().all(is_letter)
                && (meaning != Meaning::Unknown || count_from_zero)
                && (spot.token.packed || vocabulary.exact(word) == meaning);
            is_certain.then(|| words.add(word.as_bytes(), piece))?;
        }
        let pieces = puzzle.pieces();
        let counts: Vec<u32> = pieces.labels.iter().map(|label| label.count as u32).collect();
        let offsets = || Offsets::new(lines, &spots, &words.characters, &counts);
        Some(Self {
            restricts_cells: !puzzle.forbidden().is_empty()
                || !puzzle.capabilities().is_unguarded
                || pieces.cell_orientations.windows(2).any(|pair| pair[0] != pair[1]),
            puzzle: puzzle.clone(),
            lines: lines.len(),
            spare: counts.clone(),
            offsets: words.longer.is_empty().then(offsets).flatten(),
            places,
            punctuation,
            words,
            counts,
        })
    }

    /// Adds the state that `text` starts with to `pieces`, if `ends` takes the text after it.
    #[inline]
    pub fn read<'a>(
        &mut self,
        text: &'a [u8],
        pieces: &mut Vec<Piece>,
        ends: impl FnOnce(&'a [u8]) -> Option<&'a [u8]>,
    ) -> Option<&'a [u8]> {
        let first = pieces.len();
        pieces.resize(first + self.places.len(), Piece { label: 0, orientation: 0 });
        let own = &mut pieces[first..];
        let rest = self.offsets.as_ref().and_then(|offsets| offsets.fill(text, own));
        let rest = rest.or_else(|| self.fill(text, own));
        let is_state = || self.puzzle.check_state(&State::new(own.to_vec())).is_ok();
        let rest = rest.filter(|_| !self.restricts_cells || is_state()).and_then(ends);
        if rest.is_none() {
            pieces.truncate(first);
        }
        rest
    }

    fn fill<'a>(&mut self, mut text: &'a [u8], pieces: &mut [Piece]) -> Option<&'a [u8]> {
        self.spare.copy_from_slice(&self.counts);
        let mut punctuation = &self.punctuation[..];
        for place in &self.places {
            text = after(punctuation.split_off(..place.before)?, text)?;
            while let (true, [b' ', rest @ ..]) = (place.is_padded, text) {
                text = rest;
            }
            let length = match place.is_packed {
                true => 1,
                false => text.iter().take_while(|&&byte| is_letter(byte)).count(),
            };
            let piece = self.words.get(text.split_off(..length)?)?;
            let spare = &mut self.spare[usize::from(piece.label)];
            *spare = spare.checked_sub(1)?;
            pieces[place.cell] = piece;
        }
        after(punctuation, text)
    }
}

/// What follows `punctuation` at the start of `text`.
#[inline]
fn after<'a>(punctuation: &[u8], text: &'a [u8]) -> Option<&'a [u8]> {
    punctuation.iter().try_fold(text, |text, &byte| match text {
        [first, rest @ ..] if *first == byte => Some(rest),
        [b'\r', b'\n', rest @ ..] if byte == b'\n' => Some(rest),
        _ => None,
    })
}

/// What follows the line end at the start of `text`.
#[inline]
pub(crate) fn after_line_end(text: &[u8]) -> Option<&[u8]> {
    after(b"\n", text)
}

/// The places of `spots`, which are in cell order, and the punctuation around them.
fn layout(
    vocabulary: &Vocabulary,
    lines: &[Line],
    spots: &[PlacedWord],
) -> Option<(Vec<WordPlace>, Vec<u8>)> {
    let mut cells: Vec<usize> = (0..spots.len()).collect();
    cells.cold_sort_by_key(|&cell| (spots[cell].line.number, spots[cell].token.span.start));
    let (mut cells, mut places, mut punctuation) = (cells.into_iter(), Vec::new(), Vec::new());
    let mut taken = 0;
    for line in lines {
        let (text, mut end) = (line.text.as_bytes(), 0);
        for token in &line.tokens {
            punctuation.extend(text.get(end..token.span.start)?);
            let mut before = &punctuation[taken..];
            // Whether an empty field is a cell depends on the first word.
            let repeats = |byte| before.iter().filter(|&other| other == byte).count() > 1;
            if DELIMITERS.iter().any(repeats) {
                return None;
            }
            let is_padded = !token.packed && !before.iter().any(|byte| QUOTES.contains(byte));
            while let (true, [rest @ .., b' ']) = (is_padded, before) {
                before = rest;
            }
            let before = before.len();
            (taken, end) = (taken + before, token.span.end);
            punctuation.truncate(taken);
            places.push(WordPlace {
                cell: cells.next()?,
                before,
                is_packed: token.packed,
                is_padded,
            });
        }
        punctuation.extend(text[end..].iter().chain(b"\n"));
    }
    punctuation.pop();
    let depth = punctuation.iter().try_fold(0usize, |depth, byte| match byte {
        b'[' | b'(' => Some(depth + 1),
        b']' | b')' => depth.checked_sub(1),
        _ => PUNCTUATION.contains(byte).then_some(depth),
    });
    let is_clear = !places.iter().any(|place| place.is_packed) || unpacks(vocabulary, lines);
    (depth == Some(0) && is_clear).then_some((places, punctuation))
}

/// Whether each row of `lines` is one word, which is split into cells whatever their order.
fn unpacks(vocabulary: &Vocabulary, lines: &[Line]) -> bool {
    let puzzle = &vocabulary.puzzle;
    let longest_label = puzzle.pieces().labels.iter().map(|label| label.name.len()).max();
    let letters = || lines.iter().flat_map(|line| line.text.bytes());
    let can_spell = |word: String| {
        let times = |byte, text: &mut dyn Iterator<Item = u8>| text.filter(|&b| b == byte).count();
        word.bytes().all(|byte| times(byte, &mut word.bytes()) <= times(byte, &mut letters()))
    };
    // The number of cells is a mark for the blank, and names and longer marks have one of these letters.
    !letters().any(|byte| b"nNsS-^".contains(&byte))
        && lines.iter().flat_map(Line::rows).all(|row| {
            let (length, cells) = (row.len(), puzzle.cells());
            row.iter().all(|token| token.packed)
                && row.windows(2).all(|pair| pair[0].span.end == pair[1].span.start)
                && Some(length) > longest_label
                && !(puzzle.board().is_some() && can_spell(format!("{cells:0length$}")))
        })
}
