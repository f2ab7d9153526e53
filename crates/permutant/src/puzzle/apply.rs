//! What a move does, written to be obviously right. Every answer is replayed here before it
//! leaves the library, and no engine shares this code.

use super::{Action, Move, Piece, Puzzle, State};
use crate::error::{Error, ErrorKind, Result};
use crate::perm::add_twists;

impl Puzzle {
    /// The state that `moves` make of `state`.
    ///
    /// # Errors
    /// If a move cannot be made when its turn comes.
    pub fn apply(&self, state: &State, moves: &[Move]) -> Result<State> {
        self.check_state(state)?;
        let mut state = state.clone();
        for (index, &step) in moves.iter().enumerate() {
            self.make(&mut state, step).map_err(|why| {
                let (number, name) = (index + 1, self.move_name(step));
                Error::new(
                    ErrorKind::Moves,
                    format!("move {number} ({name}) cannot be made: {why}"),
                )
            })?;
        }
        Ok(state)
    }

    /// Makes one move, or says why it is illegal. In that case `state` may be left changed.
    pub(crate) fn make(&self, state: &mut State, step: Move) -> Result<(), &'static str> {
        let rule = self.moves().rules.get(step.index()).ok_or("it belongs to another puzzle")?;
        let is_blank = |piece: &Piece| self.board().is_some_and(|board| board.blank == piece.label);
        match rule.action {
            Action::Permute(ref transform) => {
                let changes = transform.changes();
                let lifted: Vec<Piece> = changes.iter().map(|c| state.pieces[c.from]).collect();
                for (change, Piece { label, orientation }) in changes.iter().zip(lifted) {
                    let modulus = self.pieces().info(label).orientations;
                    let orientation = add_twists(orientation, change.twist, modulus);
                    state.pieces[change.to] = Piece { label, orientation };
                }
            }
            Action::Slide { from, to } => {
                if !is_blank(&state.pieces[to]) {
                    return Err("the cell to slide into is not empty");
                }
                if is_blank(&state.pieces[from]) {
                    return Err("the cell to slide from is empty");
                }
                state.pieces.swap(from, to);
            }
            Action::Step(direction) => {
                let blank = state.pieces.iter().position(is_blank).ok_or("there is no blank")?;
                let tile = self.board().and_then(|board| board.beside(blank, direction));
                state.pieces.swap(blank, tile.ok_or("no tile can slide that way")?);
            }
        }
        match self.0.broken_rule(state) {
            Some(_) => Err("it leads to a forbidden state"),
            None => Ok(()),
        }
    }
}
