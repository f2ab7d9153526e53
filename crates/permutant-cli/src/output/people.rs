//! Answers for people: the board, the goal and the notation used, the moves, what was proved.

use permutant::{Goal, Move, Notation, Outcome, Puzzle, Report, State, Status};

use super::answer::{Presenter, Spill};
use super::{counted, escape, grouped, picture};
use crate::failure::Result;

/// Where the values of fields start.
pub const MARGIN: &str = "          ";

/// A line such as `Moves     U R D`.
pub fn field(name: &str, value: &str) -> String {
    [name, MARGIN.get(name.chars().count()..).unwrap_or_default(), &escape(value), "\n"].concat()
}

/// A drawing, with `name` beside its first row.
pub fn drawn_field(name: &str, puzzle: &Puzzle, drawing: &str) -> String {
    let rows = picture(puzzle, drawing, MARGIN);
    [name, rows.get(name.len()..).unwrap_or("\n")].concat()
}

/// The goal, with its name if it has one.
pub fn goal_field(puzzle: &Puzzle, goal: &Goal) -> String {
    let text = puzzle.format_goal(goal);
    match puzzle.named_goals().iter().find(|(_, state)| Goal::from(state) == *goal) {
        Some((name, _)) => field("Goal", &format!("{text} ({name})")),
        None => field("Goal", &text),
    }
}

/// Nothing unless the puzzle's letters could be read in two ways.
pub fn notation_field(puzzle: &Puzzle) -> String {
    match puzzle.notation() {
        Some(Notation::Tile) => field("Notation", "each letter is the way that a tile goes"),
        Some(_) => field("Notation", "each letter is the way that the blank goes"),
        None => puzzle.explain_moves().map_or(String::new(), |text| field("Notation", text)),
    }
}

/// `5 moves`, or `5 moves at a cost of 9`.
pub fn extent(puzzle: &Puzzle, moves: &[Move]) -> String {
    match puzzle.cost(moves) {
        cost if cost == moves.len() as u64 => counted(moves.len(), "move"),
        cost => format!("{} at a cost of {}", counted(moves.len(), "move"), grouped(cost)),
    }
}

/// Why a search stopped, and the bound that it had proved.
pub fn bound(puzzle: &Puzzle, outcome: &Outcome) -> String {
    let reason = outcome.reason.as_deref().unwrap_or("a limit was reached");
    match outcome.lower_bound {
        0 => format!("{reason} before any bound was proved"),
        bound => format!("{reason}; {}", at_least(puzzle, bound)),
    }
}

fn at_least(puzzle: &Puzzle, bound: u64) -> String {
    match has_costs(puzzle) {
        true => format!("any solution costs at least {}", grouped(bound)),
        false => format!("any solution takes at least {}", counted(bound, "move")),
    }
}

pub fn has_costs(puzzle: &Puzzle) -> bool {
    let moves = puzzle.search_moves();
    puzzle.cost(&moves) != moves.len() as u64
}

/// Adds the state after each of `moves`, up to the first that cannot be made.
pub fn steps(
    puzzle: &Puzzle,
    start: &State,
    moves: &[Move],
    text: &mut String,
    spill: Spill<'_>,
) -> Result<()> {
    let mut state = start.clone();
    for (index, &step) in moves.iter().enumerate() {
        let Ok(next) = puzzle.apply(&state, &[step]) else { break };
        *text += &field(&format!("Step {}", index + 1), puzzle.move_name(step));
        *text += &picture(puzzle, &puzzle.draw_state(&next), MARGIN);
        spill(text)?;
        state = next;
    }
    Ok(())
}

pub(super) fn answer(
    with: &mut Presenter,
    (start, goal): &(State, Goal),
    outcome: &Outcome,
    text: &mut String,
    spill: Spill<'_>,
) -> Result<()> {
    let Presenter { puzzle, form, shown_goal, .. } = with;
    *text += &drawn_field("Start", puzzle, &puzzle.draw_state(start));
    shown_goal.take_if(|(shown, _)| shown != goal);
    let show = || match form.rows {
        true => drawn_field("Goal", puzzle, &puzzle.draw_goal(goal)),
        false => goal_field(puzzle, goal),
    };
    *text += &shown_goal.get_or_insert_with(|| (goal.clone(), show())).1;
    if outcome.moves().is_some_and(|moves| !moves.is_empty()) {
        *text += &notation_field(puzzle);
        for moves in &outcome.solutions {
            *text += &field("Moves", &puzzle.format_moves(moves));
            if form.steps {
                steps(puzzle, start, moves, text, spill)?;
            }
            spill(text)?;
        }
    }
    text.extend(with.given.as_ref().map(|moves| field("Given", &extent(&with.puzzle, moves))));
    let report = outcome.report(&with.puzzle);
    *text += &field("Result", &verdict(with, outcome, report));
    text.extend(report.advice.map(|advice| field("Hint", advice)));
    Ok(())
}

fn verdict(with: &Presenter, outcome: &Outcome, report: Report<'_>) -> String {
    let meets_bound = report.cost == report.lower_bound;
    let best = if has_costs(&with.puzzle) { "cheapest" } else { "shortest" };
    match (outcome.status, outcome.moves()) {
        (Status::Optimal, Some([])) => "0 moves: the start is already a goal".into(),
        (Status::Optimal, Some(moves)) => {
            let proved = format!("{}, proved {best}", extent(&with.puzzle, moves));
            let count = count(&with.puzzle, outcome, best);
            match with.all {
                Some(most) if most == outcome.solutions.len() => {
                    format!("{proved}; {count} listed, and there may be more")
                }
                Some(_) => format!("{proved}; {count} in all"),
                None => proved,
            }
        }
        (Status::Found(Some(halt)), Some(moves)) if with.all.is_some() && meets_bound => {
            let (extent, count) = (extent(&with.puzzle, moves), count(&with.puzzle, outcome, best));
            format!("{extent}, proved {best}; {count} so far, and the list is incomplete: {halt}")
        }
        (Status::Found(halt), Some(moves)) => {
            let proved = match meets_bound {
                true => format!("proved {best}, but the search for others did not end"),
                false => format!("not proved {best}"),
            };
            let why = match halt {
                Some(_) => bound(&with.puzzle, outcome),
                None => at_least(&with.puzzle, outcome.lower_bound),
            };
            let list = if with.all.is_some() { ", and the list is incomplete" } else { "" };
            format!("{}, {proved}{list}: {why}", extent(&with.puzzle, moves))
        }
        (Status::Unsolvable, _) => {
            format!("unsolvable: {}", report.cause)
        }
        _ => format!("stopped: {}", bound(&with.puzzle, outcome)),
    }
}

/// `3 solutions (2 not shortest)`.
fn count(puzzle: &Puzzle, outcome: &Outcome, best: &str) -> String {
    let mut count = counted(outcome.solutions.len(), "solution");
    let is_longer = |other: &&Vec<Move>| puzzle.cost(other) > outcome.lower_bound;
    let longer = outcome.solutions.iter().filter(is_longer).count();
    count.extend((longer > 0).then(|| format!(" ({} not {best})", grouped(longer))));
    count
}
