//! Making a solution cheaper without looking for a new one.

mod loops;
mod powers;
mod windows;

pub(super) use powers::cheapest_powers;
pub(crate) use windows::{Pass, Stretch, target_of};

use super::Query;
use crate::puzzle::{Move, Puzzle};
use crate::resources::Budget;

/// Drops what cancels, in about the time of a few replays. `moves` must solve the query with
/// searched moves, and so does the result. What a limit leaves unread stays as it is.
pub(crate) fn cancel(
    puzzle: &Puzzle,
    query: Query<'_>,
    mut moves: Vec<Move>,
    budget: &Budget,
) -> Vec<Move> {
    // Merging moves changes the states in between, which a rule might forbid.
    if puzzle.has_rules() {
        return loops::erase(puzzle, query, moves, budget);
    }
    loop {
        moves = powers::merge(puzzle, moves, query.deadline);
        let length = moves.len();
        moves = loops::erase(puzzle, query, moves, budget);
        if moves.len() == length {
            return moves;
        }
    }
}
