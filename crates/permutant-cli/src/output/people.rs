//! Answers for people: the board, the goal and the notation used, the moves, what was proved.

use permutant::{Goal, Move, Notation, Outcome, Puzzle, Report, Stage, State, Status};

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
        0 if outcome.status.halt() == Some(permutant::Halt::Stage) => reason.into(),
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

fn heading(
    Presenter { puzzle, form, shown_goal, .. }: &mut Presenter,
    (start, goal): &(State, Goal),
) -> String {
    shown_goal.take_if(|(shown, _)| shown != goal);
    let show = || match form.rows {
        true => drawn_field("Goal", puzzle, &puzzle.draw_goal(goal)),
        false => goal_field(puzzle, goal),
    };
    drawn_field("Start", puzzle, &puzzle.draw_state(start))
        + &shown_goal.get_or_insert_with(|| (goal.clone(), show())).1
}

/// Adds the next solution of an answer, after the heading if it is the first.
pub fn solution(
    with: &mut Presenter,
    query: &(State, Goal),
    (moves, stages): (&[Move], &[Stage]),
    text: &mut String,
    spill: Spill<'_>,
) -> Result<()> {
    with.shown_solutions += 1;
    if with.shown_solutions == 1 {
        *text += &heading(with, query);
        if moves.is_empty() {
            return spill(text);
        }
        *text += &notation_field(&with.puzzle);
    }
    let puzzle = &with.puzzle;
    let counted = stages
        .first()
        .zip(stages.last())
        .map_or(0..moves.len(), |(first, last)| first.moves.start..last.moves.end);
    let free = |moves: &[Move]| {
        if moves.is_empty() { String::new() } else { format!("({})", puzzle.format_moves(moves)) }
    };
    let parts = [
        free(&moves[..counted.start]),
        puzzle.format_moves(&moves[counted.clone()]),
        free(&moves[counted.end..]),
    ];
    *text += &field(
        "Moves",
        &Vec::from_iter(parts.into_iter().filter(|part| !part.is_empty())).join(" "),
    );
    for (number, stage) in (1..).zip(stages).filter(|_| stages.len() > 1) {
        let (own, is_proved) =
            (&moves[stage.moves.clone()], stage.report(puzzle, moves).shortest.is_some());
        let proof = if is_proved && !own.is_empty() {
            format!(", proved {}", best(puzzle))
        } else {
            String::new()
        };
        let line = format!(
            "{}  // {}: {}{proof}",
            puzzle.format_moves(own),
            stage.goal,
            extent(puzzle, own)
        );
        *text += &field(&format!("Stage {number}"), line.trim_start());
    }
    if with.form.steps {
        steps(puzzle, &query.0, moves, text, spill)?;
    }
    spill(text)
}

fn best(puzzle: &Puzzle) -> &'static str {
    if has_costs(puzzle) { "cheapest" } else { "shortest" }
}

pub(super) fn answer(
    with: &mut Presenter,
    query: &(State, Goal),
    outcome: &Outcome,
    text: &mut String,
    spill: Spill<'_>,
) -> Result<()> {
    for (index, moves) in outcome.solutions.iter().enumerate().skip(with.shown_solutions) {
        solution(
            with,
            query,
            (moves, outcome.stages.get(index).map_or(&[], Vec::as_slice)),
            text,
            spill,
        )?;
    }
    if std::mem::take(&mut with.shown_solutions) == 0 {
        *text += &heading(with, query);
    }
    text.extend(with.given.as_ref().map(|moves| field("Given", &extent(&with.puzzle, moves))));
    let report = outcome.report(&with.puzzle);
    *text += &field("Result", &verdict(with, outcome, report));
    text.extend(report.advice.map(|advice| field("Hint", advice)));
    Ok(())
}

fn verdict(with: &Presenter, outcome: &Outcome, report: Report<'_>) -> String {
    let meets_bound = report.cost == report.lower_bound;
    let best = best(&with.puzzle);
    match (outcome.status, outcome.counted_moves(0)) {
        (Status::Optimal, _) if outcome.moves() == Some(&[]) && outcome.solutions.len() == 1 => {
            "0 moves: the start is already a goal".into()
        }
        (Status::Found(None), Some(moves))
            if outcome.stages.first().is_some_and(|own| own.len() > 1) =>
        {
            let list = with.all.map_or(String::new(), |_| {
                format!("; {} listed", counted(outcome.solutions.len(), "solution"))
            });
            format!(
                "{} in {} stages, not proved {best} as a whole{list}",
                extent(&with.puzzle, moves),
                outcome.stages[0].len()
            )
        }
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
    let is_longer = |other: &&[Move]| puzzle.cost(other) > outcome.lower_bound;
    let longer = (0..).map_while(|number| outcome.counted_moves(number)).filter(is_longer).count();
    count.extend((longer > 0).then(|| format!(" ({} not {best})", grouped(longer))));
    count
}
