//! Moves made in many states, on the plain model.

use super::of_state;
use crate::error::Result;
use crate::puzzle::{Move, Puzzle, State, States};
use crate::resources::Halt;

/// A move from one state to another, each known by its place in a list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Edge {
    /// The state before the move.
    pub from: usize,
    /// The state after it.
    pub to: usize,
    /// The move. Where pieces have costs, it has that of its piece.
    pub step: Move,
}

/// What [`States::neighbours`] gives.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Neighbours {
    /// One for each edge, in the same order.
    pub states: States,
    /// From the states that were given, to these: by the first, and then in move order.
    pub edges: Vec<Edge>,
}

impl States {
    /// The state after each legal one of [`Puzzle::search_moves`], from each state. Each is a first move, so
    /// no forbidden pair bars it.
    ///
    /// ```
    /// use permutant::{Puzzle, States};
    ///
    /// let puzzle = Puzzle::builtin("slide:2x2")?;
    /// let near = States::of(&puzzle, [puzzle.solved()])?.neighbours()?;
    /// assert!(near.edges.iter().map(|edge| puzzle.move_name(edge.step)).eq(["L", "U"]));
    /// assert_eq!(near.states.iter().next(), Some(puzzle.parse_state("1 2/0 3")?));
    /// # Ok::<(), permutant::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the system has no memory for them.
    pub fn neighbours(&self) -> Result<Neighbours> {
        let (mut states, mut edges) = (Self::new(&self.puzzle), Vec::new());
        for (from, state) in self.iter().enumerate() {
            self.puzzle.for_each_successor(&state, |step, next| {
                let room = states.pieces.try_reserve(next.pieces.len()).and(edges.try_reserve(1));
                room.map_err(|_| Halt::Memory)?;
                states.pieces.extend(&next.pieces);
                edges.push(Edge { from, to: edges.len(), step });
                Ok(())
            })?;
        }
        Ok(Neighbours { states, edges })
    }

    /// Each state after the moves that `moves_of` gives for its place in the list.
    ///
    /// ```
    /// use permutant::{Puzzle, States};
    ///
    /// let puzzle = Puzzle::builtin("pancake:3")?;
    /// let moves = puzzle.parse_moves("R2 R3")?;
    /// let after = States::of(&puzzle, [puzzle.solved(); 2])?.apply(|index| &moves[..=index])?;
    /// assert!(after.iter().map(|state| puzzle.format_state(&state)).eq(["2 1 3", "3 1 2"]));
    /// # Ok::<(), permutant::Error>(())
    /// ```
    ///
    /// # Errors
    /// If a move cannot be made. The error names the state, counting from 0.
    pub fn apply<M: AsRef<[Move]>>(&self, mut moves_of: impl FnMut(usize) -> M) -> Result<Self> {
        let mut after = Self::new(&self.puzzle);
        for (index, state) in self.iter().enumerate() {
            let end = self.puzzle.apply(&state, moves_of(index).as_ref());
            after.pieces.extend(end.map_err(|error| of_state(index, &error))?.pieces);
        }
        Ok(after)
    }
}

impl Puzzle {
    /// In move order.
    pub(super) fn for_each_successor(
        &self,
        state: &State,
        mut visit: impl FnMut(Move, &State) -> Result<(), Halt>,
    ) -> Result<(), Halt> {
        let mut next = state.clone();
        self.moves().searched().try_for_each(|(step, _)| {
            next.pieces.copy_from_slice(&state.pieces);
            self.make(&mut next, step).map_or(Ok(()), |()| visit(step, &next))
        })
    }
}
