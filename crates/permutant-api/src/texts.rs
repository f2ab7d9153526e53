//! Reads the states, goals and moves of a request. In the full notation, a few characters can stand for
//! millions of moves, whose making no limit of a search would stop.

use std::collections::HashMap;

use permutant::{Move, Puzzle, Request, State};

use crate::{Problem, Result};

const LONGEST_SCRAMBLE: usize = 2000;

pub fn checked(text: &str) -> Result<&str> {
    let scramble = text.split_once("moves:").map_or("", |(_, moves)| moves);
    let has_large_amount = scramble.split(|c: char| !c.is_numeric()).any(|digits| digits.len() > 2);
    // The Square-1's turns, such as `(1, -3)`, are in brackets that hold no move and take no amount.
    let is_turn = |after: &str| {
        after.split_once(')').is_some_and(|(inside, rest)| {
            inside.chars().all(|c| c.is_ascii_digit() || ", -".contains(c))
                && rest.trim_start().chars().next().is_none_or(|c| "/(".contains(c))
        })
    };
    let has_group = scramble.contains('[') || !scramble.split('(').skip(1).all(is_turn);
    if has_large_amount || has_group || scramble.len() > LONGEST_SCRAMBLE {
        let cause = "the page takes only short, plain lists after `moves:`";
        return Err(Problem::bad_input(cause, "`permutant apply` gives the state after any moves"));
    }
    Ok(text)
}

pub fn state(puzzle: &Puzzle, text: &str) -> Result<State> {
    Ok(puzzle.parse_state(checked(text)?)?)
}

/// `start` shows whether a goal's own labels are meant.
pub fn request(
    mut puzzle: Puzzle,
    start: Option<&str>,
    to: Option<&str>,
    wildcards: Option<usize>,
) -> Result<Request> {
    if let Some(to) = to {
        let relabelled =
            puzzle.with_labels_for(None, &[checked(to)?], start.map(checked).transpose()?)?;
        puzzle = relabelled.unwrap_or(puzzle);
    }
    let goal = to.map(|to| puzzle.parse_goal(to)).transpose()?;
    Ok(Request::new(&puzzle, None, goal, wildcards))
}

/// The move that led to a state, by its exact name.
pub fn after(puzzle: &Puzzle, name: Option<String>) -> Result<Option<Move>> {
    Ok(moves(puzzle, &name.unwrap_or_default())?.pop())
}

/// The exact names of moves that solutions may use, with spaces between.
pub fn moves(puzzle: &Puzzle, text: &str) -> Result<Vec<Move>> {
    let named = puzzle.search_moves().into_iter().map(|step| (puzzle.move_name(step), step));
    let named: HashMap<&str, Move> = named.collect();
    let find = |name| {
        let unknown = || Problem::bad_input(format!("there is no move {name}"), "list exact names");
        named.get(name).copied().ok_or_else(unknown)
    };
    text.split_whitespace().map(find).collect()
}
