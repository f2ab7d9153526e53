//! Solves a position of a game in progress, whose last move may bar some first moves.
//!
//! The solver lets any move come first, so its answer is a lower bound. Where that answer is
//! barred, a best-first search over opening moves asks it again after each.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};
use std::time::Duration;

use permutant::{Goal, Halt, Move, Options, Outcome, Request, Result, Solver, State, Status};
use web_time::Instant;

const FAST_TIME: Duration = Duration::from_secs(1);
/// Openings are not charged to the memory limit, so they and their states are kept few.
const MOST_OPENINGS: usize = 1 << 14;
const MOST_CELLS: usize = 1 << 18;

pub fn solve(
    solver: &Solver,
    Request { puzzle, goal, .. }: &Request,
    start: &State,
    after: Option<Move>,
    options: &Options,
) -> Result<Outcome> {
    let deadline = Instant::now().checked_add(options.time.unwrap_or(FAST_TIME));
    let time_left = || deadline.map_or(Duration::MAX, |end| end - Instant::now());
    let is_playable =
        |last, moves: &[Move]| moves.first().is_none_or(|&m| puzzle.may_follow(last, m));
    let mut outcome = solve_freely(solver, start, goal, options, time_left())?;
    if outcome.moves().is_none_or(|moves| is_playable(after, moves)) {
        return Ok(outcome);
    }

    // Each opening has a lower bound on the solutions that begin with it.
    let mut openings = BinaryHeap::from([Reverse((outcome.lower_bound, 0, Vec::new()))]);
    let (mut cheapest, mut best, mut floor) = (HashMap::new(), None::<Vec<Move>>, u64::MAX);
    let cost_of = |best: &Option<Vec<Move>>| best.as_ref().map_or(u64::MAX, |m| puzzle.cost(m));
    let mut halt = outcome.status.halt();
    while let Some(Reverse((bound, cost, opening))) = openings.pop() {
        let is_full =
            openings.len() > MOST_OPENINGS || cheapest.len() * puzzle.cells() > MOST_CELLS;
        halt = halt
            .or(is_full.then_some(Halt::Memory))
            .or(time_left().is_zero().then_some(Halt::Time));
        if halt.is_some() || bound >= cost_of(&best) || (options.fast && best.is_some()) {
            floor = floor.min(bound);
            break;
        }
        let (state, last) = (puzzle.apply(start, &opening)?, opening.last().copied().or(after));
        let known = cheapest.entry((state.clone(), last)).or_insert(u64::MAX);
        if cost >= *known {
            continue;
        }
        *known = cost;
        let rest = match opening.is_empty() {
            true => outcome.clone(),
            false => solve_freely(solver, &state, goal, options, time_left())?,
        };
        let bound = bound.max(cost + rest.lower_bound);
        halt = rest.status.halt();
        match rest.moves() {
            None if halt.is_none() => {}
            Some(moves) if is_playable(last, moves) => {
                floor = floor.min(bound);
                if cost + puzzle.cost(moves) < cost_of(&best) {
                    best = Some([&opening, moves].concat());
                }
            }
            _ => {
                for step in puzzle.search_moves() {
                    if puzzle.may_follow(last, step) && puzzle.apply(&state, &[step]).is_ok() {
                        let cost = cost + puzzle.cost(&[step]);
                        openings.push(Reverse((
                            bound.max(cost),
                            cost,
                            [&opening[..], &[step]].concat(),
                        )));
                    }
                }
            }
        }
    }

    let barred = || {
        let name = after.map_or("", |last| puzzle.move_name(last));
        format!("every solution begins with a move that may not follow {name}; undo that move")
    };
    (outcome.status, outcome.reason) = match (&best, halt) {
        (Some(_), _) if floor >= cost_of(&best) => (Status::Optimal, None),
        (Some(_), _) => (Status::Found(halt), halt.map(|halt| halt.to_string())),
        (None, Some(halt)) if floor < u64::MAX => (Status::Stopped(halt), Some(halt.to_string())),
        (None, _) => (Status::Unsolvable, Some(barred())),
    };
    outcome.lower_bound =
        if outcome.status == Status::Unsolvable { 0 } else { floor.min(cost_of(&best)) };
    outcome.solutions = Vec::from_iter(best);
    Ok(outcome)
}

fn solve_freely(
    solver: &Solver,
    state: &State,
    goal: &Goal,
    options: &Options,
    limit: Duration,
) -> Result<Outcome> {
    let (mut options, began) = (options.clone(), Instant::now());
    let turn = if options.fast { limit.min(FAST_TIME) } else { limit };
    options.time = Some(turn);
    let solver = solver.with_options(options);
    let mut outcome = solver.solve(state, goal)?;
    // A second is too little for some puzzles, but what it has prepared is kept for the next.
    while outcome.status == Status::Stopped(Halt::Time) && began.elapsed() < limit - turn {
        outcome = solver.solve(state, goal)?;
    }
    Ok(outcome)
}
