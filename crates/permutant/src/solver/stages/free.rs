//! Moves that cost nothing at either end of a solution.

use std::collections::HashSet;

use crate::error::{Error, ErrorKind, Result};
use crate::perm::Transform;
use crate::puzzle::{Move, Puzzle};

/// Each arrangement that they make is a search of its own.
const MOST_ELEMENTS: usize = 1024;

/// The group that they generate.
pub(crate) struct FreeMoves<'a> {
    puzzle: &'a Puzzle,
    pub moves: &'a [Move],
    /// A shortest word for each element, in order of length. The first is empty.
    pub words: Vec<Vec<Move>>,
    elements: HashSet<Transform>,
}

impl<'a> FreeMoves<'a> {
    pub fn new(puzzle: &'a Puzzle, moves: &'a [Move]) -> Result<Self> {
        let usage = |cause: String, help| Error::new(ErrorKind::Usage, cause).with_help(help);
        let is_unbound = puzzle.capabilities().is_cellwise
            && puzzle.forbidden_rules().is_empty()
            && puzzle.blocks().is_empty();
        let transform = |&step: &Move| {
            let can_be_made = is_unbound && puzzle.moves().rules[step.index()].guard.is_empty();
            puzzle.transform(step).filter(|_| can_be_made).ok_or_else(|| {
                let cause = format!("{} cannot be free", puzzle.move_name(step));
                usage(cause, "a free move is a permutation that can always be made, in a puzzle without `alike`")
            })
        };
        let transforms: Vec<_> = moves.iter().map(transform).collect::<Result<_>>()?;
        let (mut found, mut done) = (vec![(Transform::default(), Vec::new())], 0);
        let mut elements = HashSet::from([Transform::default()]);
        while let Some((element, word)) = found.get(done).cloned() {
            for (&step, transform) in moves.iter().zip(&transforms) {
                let next = element.then(transform, &puzzle.pieces().cell_orientations);
                if elements.insert(next.clone()) {
                    found.push((next, [&word[..], &[step]].concat()));
                }
            }
            if found.len() > MOST_ELEMENTS {
                let cause = format!("the free moves make over {MOST_ELEMENTS} arrangements");
                return Err(usage(cause, "name moves that commute, such as U and D, or rotations"));
            }
            done += 1;
        }
        Ok(Self { puzzle, moves, words: found.into_iter().map(|own| own.1).collect(), elements })
    }

    /// Whether `step` is free, and could be swapped past all of `others` to an end.
    pub fn is_free_beside(&self, step: Move, others: &[Move]) -> bool {
        !self.moves.is_empty()
            && self.puzzle.transform(step).is_some_and(|own| self.elements.contains(own))
            && others.iter().all(|&other| self.puzzle.may_swap(step, other))
    }
}
