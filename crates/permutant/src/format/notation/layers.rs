//! The turns of a cube's inner layers, such as `3r`, `2R` and `2-3Rw`. A large cube has too many
//! for each to be a move, so they are spelt with its wide turns and rotations.

use super::tree::{Parsed, SpanError};
use super::words::suffixes;
use crate::puzzle::{Move, Puzzle};

/// Each face, with its opposite, and the rotation that follows it or, with -1, goes against it.
const FACES: [(char, char, &str, i64); 6] = [
    ('U', 'D', "y", 1),
    ('R', 'L', "x", 1),
    ('F', 'B', "z", 1),
    ('D', 'U', "y", -1),
    ('L', 'R', "x", -1),
    ('B', 'F', "z", -1),
];

/// A turn of the layers `first` to `last`, counted from 1 at a face.
pub(super) struct LayerTurn {
    /// An index of [`FACES`].
    face: usize,
    first: usize,
    last: usize,
    exponent: i64,
}

impl LayerTurn {
    /// `None` unless all of `word` is such a turn.
    pub fn parse(word: &str) -> Option<Self> {
        let (numbers, rest) = word.split_at(word.find(|c: char| !c.is_ascii_digit() && c != '-')?);
        let letter = rest.chars().next()?;
        let face = FACES.iter().position(|face| face.0 == letter.to_ascii_uppercase())?;
        let (is_wide, rest) = match rest[1..].strip_prefix('w') {
            Some(rest) if letter.is_ascii_uppercase() => (true, rest),
            _ => (letter.is_ascii_lowercase(), &rest[1..]),
        };
        let (first, last) = match (numbers.split_once('-'), is_wide) {
            (Some((first, last)), _) => (first.parse().ok()?, last.parse().ok()?),
            (None, true) if numbers.is_empty() => (1, 2),
            (None, true) => (1, numbers.parse().ok()?),
            (None, false) => numbers.parse().ok().map(|layer| (layer, layer))?,
        };
        let (exponent, _) =
            suffixes(rest, true).into_iter().find(|suffix| suffix.1 == rest.len())?;
        Some(Self { face, first, last, exponent })
    }

    /// Whether `text` starts with a turn that names its layers by number, on a cube of `layers`.
    pub fn starts(text: &str, layers: usize) -> bool {
        let Some(letter) = text.find(|c: char| !c.is_ascii_digit() && c != '-') else {
            return false;
        };
        let turn = text.get(..=letter).and_then(Self::parse);
        turn.is_some_and(|turn| turn.fits(layers) && turn.last > 1)
    }

    pub fn fits(&self, layers: usize) -> bool {
        (1..=self.last).contains(&self.first) && self.last <= layers
    }

    /// The moves, each with its exponent, that make this turn on a cube of `layers` layers.
    pub fn spell(
        &self,
        puzzle: &Puzzle,
        layers: usize,
        span: &std::ops::Range<usize>,
    ) -> Parsed<Vec<(Move, i64)>> {
        let Self { face, first, last, exponent } = *self;
        if !self.fits(layers) {
            let help = format!("count them from 1 to {layers}, the nearer first");
            return Err(SpanError::new(span.clone(), "the puzzle has no such layers", help));
        }
        let (letter, opposite, rotation, sign) = FACES[face];
        let named = |name: &str| puzzle.moves().named(name);
        if let Some(slice) = named(&format!("{first}{letter}")).filter(|_| first == last) {
            return Ok(vec![(slice, exponent)]);
        }
        let wide = |letter: char, depth: usize, exponent: i64| {
            let name = match depth {
                0 => return Some(Vec::new()),
                1 => letter.to_string(),
                2 => format!("{letter}w"),
                _ => format!("{depth}{letter}w"),
            };
            Some(vec![(named(&name)?, exponent)])
        };
        // Past the middle, rotate everything, and turn back the layers that should have stayed.
        let outer = |depth: usize, exponent: i64| {
            wide(letter, depth, exponent).or_else(|| {
                let whole = vec![(named(rotation)?, sign * exponent)];
                Some([whole, wide(opposite, layers - depth, exponent)?].concat())
            })
        };
        let parts = outer(last, exponent).zip(outer(first - 1, -exponent));
        parts.map(|(deep, shallow)| [deep, shallow].concat()).ok_or_else(|| {
            let help = "`layers` needs the wide turns up to the middle, and x, y and z";
            SpanError::new(span.clone(), "the puzzle has no moves that turn these layers", help)
        })
    }
}
