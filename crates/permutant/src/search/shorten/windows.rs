//! One pass over a solution that replaces stretches of it by cheaper ones, on all threads.

use std::sync::Mutex;

use super::loops::idle_labels;
use crate::perm::ColdSort;
use crate::puzzle::{Goal, Move, Puzzle, State, Want};
use crate::resources::{Halt, Threads};
use crate::runtime::lock;
use crate::search::{Finding, Query};

/// Some moves of a solution in a row, and the states before and after them.
pub(crate) struct Stretch<'a> {
    pub moves: &'a [Move],
    pub before: State,
    pub after: State,
    /// How many more stretches the pass has.
    pub waiting: usize,
}

/// Stretches of one width, end to end.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pass {
    pub width: usize,
    /// Where the next stretch starts.
    pub next: usize,
}

impl Pass {
    /// Takes what `solve` finds for each stretch, which must be cheaper than it. After a limit, the
    /// pass can be run again from where it was.
    pub fn run(
        &mut self,
        puzzle: &Puzzle,
        start: &State,
        moves: &mut Vec<Move>,
        threads: &Threads,
        solve: impl Fn(Stretch<'_>) -> Finding + Sync,
    ) -> Result<(), Halt> {
        let (width, first) = (self.width, self.next.min(moves.len()));
        let Ok(mut state) = puzzle.apply(start, &moves[..first]) else { return Ok(()) };
        let count = (moves.len() - first).div_ceil(width);
        let stretches = moves[first..].chunks(width).enumerate().map_while(|(index, moves)| {
            let after = puzzle.apply(&state, moves).ok()?;
            let before = std::mem::replace(&mut state, after.clone());
            Some((
                first + index * width,
                Stretch { moves, before, after, waiting: count - index - 1 },
            ))
        });
        let (found, unfinished) = (Mutex::new(Vec::new()), Mutex::new(moves.len()));
        let result = threads.for_each(stretches, |(place, stretch)| {
            match solve(stretch) {
                Finding::Solved(cheaper) => {
                    lock(&found).extend(cheaper.into_iter().next().map(|moves| (place, moves)));
                }
                Finding::Halted { halt, .. } if halt != Halt::Depth => {
                    let mut unfinished = lock(&unfinished);
                    *unfinished = place.min(*unfinished);
                    return Err(halt);
                }
                _ => {}
            }
            Ok(())
        });
        let mut found = std::mem::take(&mut *lock(&found));
        found.cold_sort_by_key(|&(place, _)| place);
        let left = moves.len() - *lock(&unfinished);
        *moves = splice(puzzle, moves, width, found);
        self.next = moves.len().saturating_sub(left);
        result
    }
}

/// Leaves out a replacement that may not follow the move before it, or bars the move after it.
fn splice(
    puzzle: &Puzzle,
    old: &[Move],
    width: usize,
    found: Vec<(usize, Vec<Move>)>,
) -> Vec<Move> {
    let allows = |first: Option<&Move>, second: Option<&Move>| {
        first.zip(second).is_none_or(|(&first, &second)| puzzle.successions().allows(first, second))
    };
    let (mut new, mut copied) = (Vec::with_capacity(old.len()), 0);
    for (place, cheaper) in found {
        new.extend(&old[copied..place]);
        let end = old.len().min(place + width);
        let fits = allows(new.last(), cheaper.first())
            && allows(cheaper.last().or(new.last()), old.get(end));
        new.extend(if fits { &cheaper } else { &old[place..end] });
        copied = end;
    }
    new.extend(&old[copied..]);
    new
}

/// Makes goals of states: each is met by the states from which the same moves solve the query.
pub(crate) fn target_of(puzzle: &Puzzle, query: Query<'_>) -> impl Fn(&State) -> Goal + use<> {
    let is_idle = idle_labels(puzzle, query);
    move |state| {
        let wants = state.pieces.iter().map(|&piece| match is_idle[usize::from(piece.label)] {
            true => Want::Any,
            false => Want::Piece(piece),
        });
        Goal::new(vec![wants.collect()])
    }
}
