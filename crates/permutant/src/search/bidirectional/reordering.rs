//! Lists one sequence of each family that has the same [normal form](normal_form).
//!
//! If a sequence is not first in its family, neither is any that starts with it, so a depth-first
//! listing can drop it there.

use std::collections::{HashMap, HashSet};

use crate::puzzle::{Action, Move, Puzzle};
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
}

impl<'a> Reorderings<'a> {
    pub fn new(puzzle: &'a Puzzle) -> Self {
        Self { puzzle, commuting: HashMap::new(), met: HashSet::new() }
    }

    /// Whether `path` is the first legal sequence of its family. Paths must come in depth-first
    /// move order, each one move longer than one that was first.
    pub fn is_first(
        &mut self,
        path: &[Move],
        finished: bool,
        memory: &mut Reservation,
    ) -> Result<bool, Halt> {
        if !self.puzzle.has_rules() {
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

    fn commute(&mut self, a: Move, b: Move) -> bool {
        let action = |step: Move| &self.puzzle.moves().rules[step.index()].action;
        let turns = &self.puzzle.pieces().cell_orientations;
        let decide = || match (action(a), action(b)) {
            (Action::Permute(a), Action::Permute(b)) => a.then(b, turns) == b.then(a, turns),
            // Which cells a step touches depends on the moves before it.
            (Action::Step(_) | Action::Line(..), _) | (_, Action::Step(_) | Action::Line(..)) => {
                false
            }
            (&Action::Slide { from, to }, Action::Permute(other))
            | (Action::Permute(other), &Action::Slide { from, to }) => {
                !other.touches(from) && !other.touches(to)
            }
            (Action::Slide { from, to }, Action::Slide { from: third, to: fourth }) => {
                ![from, to].contains(&third) && ![from, to].contains(&fourth)
            }
        };
        *self.commuting.entry((a.min(b), a.max(b))).or_insert_with(decide)
    }
}
