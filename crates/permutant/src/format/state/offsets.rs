//! The quickest way to read a state: where each word is one byte, and so every byte has a fixed place.

use super::arrange::PlacedWord;
use super::line::Line;
use crate::puzzle::Piece;

#[derive(Debug)]
pub(super) struct Offsets {
    of_cells: Vec<usize>,
    punctuation: Vec<(usize, u8)>,
    /// For each byte, its piece and a weight. A label weighs one more than all pieces with earlier labels
    /// together, so only the right pieces have the `total`. A byte that is no piece weighs more.
    meanings: Box<[(Piece, u64); 256]>,
    total: u64,
}

impl Offsets {
    /// `spots` are in cell order, and `counts` by label. `None` if the weights would overflow.
    pub fn new(
        lines: &[Line],
        spots: &[PlacedWord],
        characters: &[Option<Piece>; 256],
        counts: &[u32],
    ) -> Option<Self> {
        let (mut weights, mut next) = (Vec::new(), 1_u64);
        for &count in counts {
            weights.push(next);
            next = next.checked_mul(u64::from(count) + 1)?;
        }
        next.checked_mul(spots.len() as u64)?;
        let meaning = |piece: Option<Piece>| match piece {
            Some(piece) => (piece, weights[usize::from(piece.label)]),
            None => (Piece { label: 0, orientation: 0 }, next),
        };
        let (mut text, mut starts) = (Vec::new(), Vec::new());
        for line in lines {
            starts.push(text.len());
            text.extend(line.text.bytes().chain(*b"\n"));
        }
        text.pop();
        let offset =
            |spot: &PlacedWord| starts[spot.line.number - lines[0].number] + spot.token.span.start;
        let is_punctuation = |&(_, byte): &(usize, u8)| characters[usize::from(byte)].is_none();
        Some(Self {
            of_cells: spots.iter().map(offset).collect(),
            punctuation: text.into_iter().enumerate().filter(is_punctuation).collect(),
            meanings: characters.map(meaning).into(),
            total: next - 1,
        })
    }

    /// Reads the state that `text` starts with, and gives what follows it.
    #[inline]
    pub fn fill<'a>(&self, text: &'a [u8], pieces: &mut [Piece]) -> Option<&'a [u8]> {
        let (own, rest) = text.split_at_checked(self.of_cells.len() + self.punctuation.len())?;
        let mut total = 0;
        for (piece, &at) in pieces.iter_mut().zip(&self.of_cells) {
            let (meant, weight) = self.meanings[usize::from(own[at])];
            (*piece, total) = (meant, total + weight);
        }
        let is_alike = self.punctuation.iter().all(|&(at, byte)| own[at] == byte);
        (is_alike && total == self.total).then_some(rest)
    }
}
