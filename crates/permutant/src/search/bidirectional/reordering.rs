//! Lists one sequence of each family that has the same [normal form](normal_form).
//!
//! If a sequence is not first in its family, neither is any that starts with it, so a depth-first
//! listing can drop it there.

use std::collections::{HashMap, HashSet};

use crate::puzzle::{Move, Puzzle, State};
use crate::resources::{Halt, Reservation};
use crate::search::normal_form;

pub(in crate::search) struct Reorderings<'a> {
    puzzle: &'a Puzzle,
    commuting: HashMap<(Move, Move), bool>,
    /// The normal forms met so far. Kept only where rules make some moves illegal, because there
    /// the normal form itself may be, and the first legal sequence must stand for it. An unfinished
    /// sequence can stand only for those whose last move allows the same moves next, so it is kept
    /// with that move's class.
    met: HashSet<(Vec<Move>, Option<usize>)>,
    /// Those along the path, where pieces have shapes.
    states: Vec<State>,
}

impl<'a> Reorderings<'a> {
    /// For a puzzle without shapes.
    pub fn new(puzzle: &'a Puzzle) -> Self {
        Self { puzzle, commuting: HashMap::new(), met: HashSet::new(), states: Vec::new() }
    }

    /// For any puzzle.
    pub fn starting_at(puzzle: &'a Puzzle, start: &State) -> Self {
        Self { states: Vec::from_iter(puzzle.shapes().map(|_| start.clone())), ..Self::new(puzzle) }
    }

    /// Whether `path` is the first legal sequence of its family. Paths must come in depth-first
    /// move order, each one move longer than one that was first.
    pub fn is_first(
        &mut self,
        path: &[Move],
        finished: bool,
        memory: &mut Reservation,
    ) -> Result<bool, Halt> {
        if !self.states.is_empty() {
            return Ok(!self.can_swap_back(path));
        } else if self.puzzle.capabilities().is_free {
            return Ok(path.split_last().is_none_or(|(&last, rest)| {
                normal_form::place(rest, last, |a, b| self.commute(a, b)) == rest.len()
            }));
        }
        let normal = normal_form::of(path, |a, b| self.commute(a, b));
        let last = path.last().filter(|_| !finished);
        let normal = (normal, last.map(|&last| self.puzzle.successions().class(last)));
        let is_new = !self.met.contains(&normal);
        if is_new {
            memory.resize(memory.bytes() + 96 + size_of_val(path) as u64)?;
            self.met.insert(normal);
        }
        Ok(is_new)
    }

    /// Whether legal swaps take the last move before a later-ordered one. Two pieces may cross the same
    /// cells, so which swaps are legal depends on the state.
    fn can_swap_back(&mut self, path: &[Move]) -> bool {
        let (puzzle, Some((&last, rest))) = (self.puzzle, path.split_last()) else { return false };
        let after = |state: &State, moves: &[Move]| {
            let mut state = state.clone();
            moves.iter().all(|&step| puzzle.make(&mut state, step).is_ok()).then_some(state)
        };
        self.states.truncate(path.len());
        self.states.extend(after(&self.states[rest.len()], &[last]));
        let passed = (0..rest.len()).rev().take_while(|&at| {
            self.commute(rest[at], last) && after(&self.states[at], &[last, rest[at]]).is_some()
        });
        puzzle.successions().are_free() && passed.into_iter().any(|at| last < rest[at])
    }

    fn commute(&mut self, a: Move, b: Move) -> bool {
        let action = |step: Move| &self.puzzle.moves().rules[step.index()].action;
        let turns = &self.puzzle.pieces().cell_orientations;
        let decide = || action(a).commutes_with(action(b), turns);
        *self.commuting.entry((a.min(b), a.max(b))).or_insert_with(decide)
    }
}
