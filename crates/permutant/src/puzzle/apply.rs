//! What a move does, written to be obviously right. Every answer is replayed here before it
//! leaves the library, and no engine shares this code.

use super::{Action, Direction, Label, Move, Piece, Puzzle, State};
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
            let step = self.variant(&state, step);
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

    /// `moves` as they are made from `start`. Where pieces have costs, a move such as `R` has its cost
    /// only once it is known which piece it takes, so give [`Puzzle::cost`] what this returns.
    ///
    /// ```
    /// let puzzle = permutant::Puzzle::from_definition("solved = 'a b/c 0'\n[slide]\ncosts = { b = 5 }")?;
    /// let moves = puzzle.priced(puzzle.solved(), &puzzle.parse_moves("U L")?);
    /// assert_eq!(puzzle.cost(&moves), 6);
    /// # Ok::<(), permutant::Error>(())
    /// ```
    pub fn priced(&self, start: &State, moves: &[Move]) -> Vec<Move> {
        let mut state =
            (self.is_priced() && self.check_state(start).is_ok()).then(|| start.clone());
        let made = |&step: &Move| {
            let step = state.as_ref().map_or(step, |state| self.variant(state, step));
            state.take_if(|state| self.make(state, step).is_err());
            step
        };
        moves.iter().map(made).collect()
    }

    /// The variant of `step` that is for the piece which it would take.
    pub(crate) fn variant(&self, state: &State, step: Move) -> Move {
        let Some(rule) = self.moves().rules.get(step.index()).filter(|rule| rule.is_priced) else {
            return step;
        };
        let cost = self.taken(state, &rule.action).map(|label| self.piece_cost(label));
        self.moves()
            .variants(step)
            .find(|own| Some(self.moves().rules[own.index()].cost) == cost)
            .unwrap_or(step)
    }

    /// The label of the piece that an action with variants takes.
    fn taken(&self, state: &State, action: &Action) -> Option<Label> {
        let piece = match *action {
            Action::Slide { from, .. } => &state.pieces[from],
            Action::Step(way) => {
                let blank = state.pieces.iter().position(|&piece| self.is_blank(piece))?;
                &state.pieces[self.board()?.beside(blank, way)?]
            }
            Action::Transfer { from, .. } => self.stacks()?.pile(state, from).last()?,
            _ => return None,
        };
        Some(piece.label)
    }

    /// The states that `step` makes into `state`, whatever move came before them.
    pub(crate) fn predecessors(&self, state: &State, step: Move) -> Vec<State> {
        let action = &self.moves().rules[step.index()].action;
        let retreats = |mover, by| {
            self.shapes().map_or(Vec::new(), |own| own.retreats(state, mover, by, self.pieces()))
        };
        let mut earlier = state.clone();
        let mut candidates = match *action {
            Action::Shift(mover, by) => retreats(Some(mover), (by, false)),
            Action::Glide(mover, way) => retreats(Some(mover), (way.offset(), true)),
            Action::Tilt(way) => retreats(None, (way.offset(), true)),
            Action::Transfer { from, to } => {
                let back = || self.stacks()?.carry(&mut earlier, to, from).then(|| earlier.clone());
                std::iter::from_fn(back).collect()
            }
            Action::Permute(_) | Action::Slide { .. } | Action::Step(_) | Action::Line(..) => {
                let inverse = action.inverse(&self.pieces().cell_orientations);
                Vec::from_iter(
                    inverse
                        .and_then(|own| self.act(&mut earlier, &own, &mut 0).ok())
                        .map(|()| earlier),
                )
            }
        };
        candidates.retain(|candidate| {
            let mut after = candidate.clone();
            self.0.check_form(candidate).is_ok()
                && self.make(&mut after, step).is_ok()
                && after == *state
                && self.0.broken_rule(candidate).is_none()
        });
        candidates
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
        if !rule.guard.passes(state) {
            return Err("its `when` does not hold");
        } else if rule.is_priced
            && self
                .taken(state, &rule.action)
                .is_some_and(|label| self.piece_cost(label) != rule.cost)
        {
            return Err("the piece that it would take has another cost");
        }
        self.act(state, &rule.action, hint)?;
        if matches!(rule.action, Action::Permute(_)) && self.0.check_form(state).is_err() {
            return Err("it would leave a piece broken, or where it cannot be");
        }
        match self.0.broken_rule(state) {
            Some(_) => Err("it leads to a forbidden state"),
            None => Ok(()),
        }
    }

    fn act(
        &self,
        state: &mut State,
        action: &Action,
        hint: &mut usize,
    ) -> Result<(), &'static str> {
        let (shapes, stacks) =
            (self.shapes().ok_or("there is no board"), self.stacks().ok_or("there are no stacks"));
        match *action {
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
            Action::Shift(mover, by) => shapes?.shift(state, mover, by)?,
            Action::Glide(mover, way) => shapes?.glide(state, mover, way)?,
            Action::Tilt(way) => shapes?.tilt(state, way)?,
            Action::Transfer { from, to } => stacks?.transfer(state, from, to)?,
        }
        Ok(())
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
