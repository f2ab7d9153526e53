//! What a move does, written to be obviously right. Every answer is replayed here before it
//! leaves the library, and no engine shares this code.

use super::{Action, Direction, Move, Piece, Puzzle, State};
use crate::error::{Error, ErrorKind, Result};
use crate::perm::add_twists;

impl Puzzle {
    /// The state that `moves` make of `state`.
    ///
    /// ```
    /// let puzzle = permutant::Puzzle::builtin("slide:2x2")?;
    /// let state = puzzle.apply(puzzle.solved(), &puzzle.parse_moves("L U")?)?;
    /// assert_eq!(puzzle.format_state(&state), "0 2 1 3");
    /// // The blank is now in the top row.
    /// assert!(puzzle.apply(&state, &puzzle.parse_moves("U")?).is_err());
    /// # Ok::<(), permutant::Error>(())
    /// ```
    ///
    /// # Errors
    /// If a move cannot be made when its turn comes.
    pub fn apply(&self, state: &State, moves: &[Move]) -> Result<State> {
        self.check_state(state)?;
        let (mut state, mut hint) = (state.clone(), 0);
        for (index, &step) in moves.iter().enumerate() {
            let fault = |why: &str| {
                let (number, name) = (index + 1, self.move_name(step));
                let cause = format!("move {number} ({name}) cannot be made: {why}");
                Error::new(ErrorKind::Moves, cause)
            };
            if let Some(&last) = moves[..index].last()
                && !self.successions().allows(last, step)
                && self.setup().binds_sequences(self.move_name(last), self.move_name(step))
            {
                return Err(fault(&format!("it may not follow {}", self.move_name(last))));
            }
            self.make_next(&mut state, step, &mut hint).map_err(fault)?;
        }
        Ok(state)
    }

    /// Makes one move, or says why it is illegal. In that case `state` may be left changed. It is
    /// for the caller to see that the move may follow the last.
    pub(crate) fn make(&self, state: &mut State, step: Move) -> Result<(), &'static str> {
        self.make_next(state, step, &mut 0)
    }

    /// As [`Puzzle::make`], for one move of many. `hint` is the cell in which to look for the blank
    /// first, and follows it. Any value gives the same result.
    pub(crate) fn make_next(
        &self,
        state: &mut State,
        step: Move,
        hint: &mut usize,
    ) -> Result<(), &'static str> {
        let rule = self.moves().rules.get(step.index()).ok_or("it belongs to another puzzle")?;
        match rule.action {
            Action::Permute(ref transform) => {
                self.check_blocks(state, transform.cells())?;
                let changes = transform.changes();
                let lifted: Vec<Piece> = changes.iter().map(|c| state.pieces[c.from]).collect();
                for (change, Piece { label, orientation }) in changes.iter().zip(lifted) {
                    let modulus = self.pieces().info(label).orientations;
                    let orientation = add_twists(orientation, change.twist, modulus);
                    state.pieces[change.to] = Piece { label, orientation };
                }
            }
            Action::Slide { from, to } => {
                if !self.is_blank(state.pieces[to]) {
                    return Err("the cell to slide into is not empty");
                }
                if self.is_blank(state.pieces[from]) {
                    return Err("the cell to slide from is empty");
                }
                self.check_blocks(state, [from, to].into_iter())?;
                state.pieces.swap(from, to);
            }
            Action::Step(direction) => self.shift(state, direction, 1, hint)?,
            Action::Line(direction, tiles) => self.shift(state, direction, tiles, hint)?,
        }
        match self.0.broken_rule(state) {
            Some(_) => Err("it leads to a forbidden state"),
            None => Ok(()),
        }
    }

    fn is_blank(&self, piece: Piece) -> bool {
        self.board().is_some_and(|board| board.blank == piece.label)
    }

    /// Takes the only blank past `tiles` tiles.
    fn shift(
        &self,
        state: &mut State,
        way: Direction,
        tiles: usize,
        hint: &mut usize,
    ) -> Result<(), &'static str> {
        let holds_blank = |&cell: &usize| state.pieces.get(cell).is_some_and(|&p| self.is_blank(p));
        let blank = std::iter::once(*hint).chain(0..state.pieces.len()).find(holds_blank);
        let (board, blank) = self.board().zip(blank).ok_or("there is no blank")?;
        let blocked = self.check_blocks(state, board.line(blank, way).take(tiles + 1));
        *hint = blank;
        for slid in 0..tiles {
            let tile = board.beside(*hint, way).ok_or(match slid {
                0 => "no tile can slide that way",
                _ => "fewer tiles than that can slide that way",
            })?;
            state.pieces.swap(*hint, tile);
            *hint = tile;
        }
        blocked
    }

    fn check_blocks(
        &self,
        state: &State,
        moved: impl Iterator<Item = usize>,
    ) -> Result<(), &'static str> {
        if self.blocks().is_empty() {
            return Ok(());
        }
        let moved: Vec<usize> = moved.collect();
        match self.blocks().iter().any(|block| block.is_split_by(state, &moved)) {
            true => Err("it would split a block of pieces"),
            false => Ok(()),
        }
    }
}
