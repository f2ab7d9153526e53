//! States as plain numbers: a *code* for the piece in each cell.

use super::of_state;
use crate::error::{Error, ErrorKind, Result};
use crate::puzzle::{Label, Piece, Puzzle, State, States};

impl Puzzle {
    /// How a state writes each piece in each of its orientations. The place of a word in this list is the
    /// piece's code in [`States::codes`].
    ///
    /// ```
    /// assert_eq!(permutant::Puzzle::builtin("burnt-pancake:2")?.piece_words(), ["1", "-1", "2", "-2"]);
    /// # Ok::<(), permutant::Error>(())
    /// ```
    pub fn piece_words(&self) -> Vec<String> {
        self.state_words(&State::new(self.pieces_by_code()))
    }

    fn pieces_by_code(&self) -> Vec<Piece> {
        let labels = self.pieces().labels.iter().enumerate();
        let pieces = labels.flat_map(|(label, info)| {
            let piece = move |orientation| Piece { label: label as Label, orientation };
            (0..info.orientations).map(piece)
        });
        pieces.collect()
    }
}

impl States {
    /// A list of these states.
    ///
    /// # Errors
    /// If one belongs to another puzzle.
    pub fn of<'a>(puzzle: &Puzzle, states: impl IntoIterator<Item = &'a State>) -> Result<Self> {
        let mut list = Self::new(puzzle);
        for (index, state) in states.into_iter().enumerate() {
            puzzle.check_state(state).map_err(|error| of_state(index, &error))?;
            list.pieces.extend(&state.pieces);
        }
        Ok(list)
    }

    /// The states that have these [`codes`](Self::codes).
    ///
    /// ```
    /// use permutant::{Puzzle, States};
    ///
    /// let puzzle = Puzzle::builtin("pancake:3")?;
    /// let states = States::from_codes(&puzzle, [0, 1, 2, 2, 1, 0])?;
    /// assert_eq!(states.iter().last(), Some(puzzle.parse_state("3 2 1")?));
    /// assert!(states.codes().eq([0, 1, 2, 2, 1, 0]));
    /// assert!(States::from_codes(&puzzle, [0, 1, 1]).is_err());
    /// # Ok::<(), permutant::Error>(())
    /// ```
    ///
    /// # Errors
    /// If some cells are no state of the puzzle. The error names it, counting from 0.
    pub fn from_codes(puzzle: &Puzzle, codes: impl IntoIterator<Item = u32>) -> Result<Self> {
        let (known, mut list) = (puzzle.pieces_by_code(), Self::new(puzzle));
        let (mut codes, mut state) = (codes.into_iter().peekable(), State::new(Vec::new()));
        while codes.peek().is_some() {
            state.pieces.clear();
            let read = codes.by_ref().take(puzzle.cells()).try_for_each(|code| {
                let unknown =
                    || Error::new(ErrorKind::State, format!("no piece has the code {code}"));
                known.get(code as usize).map(|&piece| state.pieces.push(piece)).ok_or_else(unknown)
            });
            read.and_then(|()| puzzle.check_state(&state))
                .map_err(|error| of_state(list.len(), &error))?;
            list.pieces.extend(&state.pieces);
        }
        Ok(list)
    }

    /// For each cell of each state in turn, the place of its piece in [`Puzzle::piece_words`].
    pub fn codes(&self) -> impl ExactSizeIterator<Item = u32> {
        let known = (0u32..).zip(self.puzzle.pieces_by_code());
        let upright = Vec::from_iter(known.filter(|own| own.1.orientation == 0).map(|own| own.0));
        let code =
            move |piece: &Piece| u32::from(piece.orientation) + upright[usize::from(piece.label)];
        self.pieces.iter().map(code)
    }
}
