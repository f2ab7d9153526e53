//! Short solutions, shortening and mixed batches, against plain searches of small random puzzles.

use std::num::NonZeroUsize;
use std::time::Duration;

use rand::Rng;
use rand::seq::IndexedRandom;

use super::{Solver, Status};
use crate::options::Options;
use crate::puzzle::Metric::{Half, Multi, Quarter};
use crate::puzzle::{Goal, Move, Puzzle, State};
use crate::resources::{Budget, Control, Deadline, Halt};
use crate::search::{Query, cancel};
use crate::table::Cache;
use crate::testing::{Case, Reference, seeded};

/// The time is not a target: every case here ends with a proof long before.
fn options() -> Options {
    Options { cache: Cache::Off, time: Some(Duration::from_secs(600)), ..Options::default() }
}

/// Up to `length` random legal moves, and where they end.
fn walk(rng: &mut impl Rng, puzzle: &Puzzle, start: &State, length: usize) -> (Vec<Move>, State) {
    let (choices, mut moves, mut state) = (puzzle.search_moves(), Vec::new(), start.clone());
    for &step in (0..length).filter_map(|_| choices.choose(rng)) {
        let may_follow = moves.last().is_none_or(|&last| puzzle.successions().allows(last, step));
        let mut next = state.clone();
        if may_follow && puzzle.make(&mut next, step).is_ok() {
            state = next;
            moves.push(step);
        }
    }
    (moves, state)
}

/// A case with a long solution: to its own goal if a random walk comes by that, or else to its end.
fn solved_case(seed: u64) -> (Case, Vec<Move>) {
    let mut case = Case::any(seed);
    let (mut moves, end) = walk(&mut seeded(seed), &case.puzzle, &case.start, 60);
    let solves = |&length: &usize| {
        case.goal.accepts(&case.puzzle.apply(&case.start, &moves[..length]).unwrap())
    };
    match (0..=moves.len()).rfind(solves) {
        Some(length) => moves.truncate(length),
        None => case.goal = Goal::from(&end),
    }
    (case, moves)
}

fn cancelled(puzzle: &Puzzle, start: &State, goal: &Goal, moves: &[Move]) -> Vec<Move> {
    let control = Control::default();
    let query = Query::new(start, goal, Deadline::new(&control, None));
    cancel(puzzle, query, moves.to_vec(), &Budget::new(None, &control))
}

#[test]
fn a_small_puzzle_is_proved_even_in_a_anytime() {
    for seed in 0..400 {
        let Case { puzzle, start, goal } = Case::any(seed);
        let cost = Reference::new(&puzzle, &start, &goal).cost();
        let solve = |max_depth| {
            let options = Options { fast: true, max_depth, ..options() };
            Solver::new(&puzzle, options).solve(&start, &goal).unwrap()
        };
        let outcome = solve(None);
        assert_eq!(outcome.moves().map(|moves| puzzle.cost(moves)), cost, "seed {seed}");
        assert_eq!(outcome.status, cost.map_or(Status::Unsolvable, |_| Status::Optimal));
        if let Some(cost @ 1..) = cost {
            assert_eq!(solve(Some(cost - 1)).status, Status::Stopped(Halt::Depth), "seed {seed}");
        }
    }
}

#[test]
fn whatever_the_time_the_bounds_enclose_the_optimum() {
    for seed in 0..400 {
        let (Case { puzzle, start, goal }, moves) = solved_case(seed);
        let least = Reference::new(&puzzle, &start, &goal).cost().unwrap();
        let time = Some(Duration::from_micros(1 << (seed % 12)));
        let solver = |fast| Solver::new(&puzzle, Options { fast, time, ..options() });
        let shortened = solver(false).shorten(&start, &goal, &moves).unwrap();
        assert!(puzzle.cost(shortened.moves().unwrap()) <= puzzle.cost(&moves), "seed {seed}");
        let [hurried, exact] = [true, false].map(|fast| solver(fast).solve(&start, &goal).unwrap());
        for outcome in [shortened, hurried, exact] {
            assert!(outcome.lower_bound <= least && outcome.status != Status::Unsolvable);
            let Some(moves) = outcome.moves() else { continue };
            assert!(goal.accepts(&puzzle.apply(&start, moves).unwrap()), "seed {seed}");
            assert!(outcome.status != Status::Optimal || puzzle.cost(moves) == least);
        }
    }
}

#[test]
fn cancelling_leaves_a_solution_that_meets_no_state_twice() {
    for seed in 0..1500 {
        let (Case { puzzle, start, goal }, given) = solved_case(seed);
        let moves = cancelled(&puzzle, &start, &goal, &given);
        assert!(goal.accepts(&puzzle.apply(&start, &moves).unwrap()), "seed {seed}");
        assert!(puzzle.cost(&moves) <= puzzle.cost(&given), "seed {seed}");
        assert!(moves.iter().all(|step| puzzle.search_moves().contains(step)));
        let mut states: Vec<State> = (0..moves.len())
            .map(|length| puzzle.apply(&start, &moves[..length]).unwrap())
            .collect();
        assert!(!states.iter().any(|state| goal.accepts(state)), "seed {seed}");
        states.sort();
        states.dedup();
        assert!(states.len() == moves.len() || !puzzle.successions().are_free(), "seed {seed}");
    }
}

#[test]
fn powers_merge_across_moves_that_commute() {
    for (name, metric, given, expected) in [
        ("cube:3", Half, "R L R F U D U' D' F", "L R2 F2"),
        ("cube:3", Quarter, "R L R L R U", "L L R' U"),
        ("cube:3", Half, "R U R'", "R U R'"),
        ("slide:4x4", Multi, "U U2 D L L", "U2 L2"),
    ] {
        let puzzle = Puzzle::builtin(name).unwrap().with_metric(metric).unwrap();
        let given = puzzle.parse_moves(given).unwrap();
        let goal = Goal::from(&puzzle.apply(puzzle.solved(), &given).unwrap());
        let moves = cancelled(&puzzle, puzzle.solved(), &goal, &given);
        assert_eq!(puzzle.format_moves(&moves), expected);
    }
}

#[test]
fn with_time_enough_shortening_ends_at_the_optimum() {
    for seed in 0..400 {
        let (Case { puzzle, start, goal }, moves) = solved_case(seed);
        let outcome = Solver::new(&puzzle, options()).shorten(&start, &goal, &moves).unwrap();
        let least = Reference::new(&puzzle, &start, &goal).cost();
        assert_eq!((outcome.status, Some(outcome.lower_bound)), (Status::Optimal, least));
    }
}

#[test]
fn every_way_of_picking_stretches_keeps_a_solution() {
    let mut gains = 0;
    for seed in 0..600 {
        let (Case { puzzle, start, goal }, given) = solved_case(seed);
        let solver = Solver::new(&puzzle, options());
        let query = Query::new(&start, &goal, solver.engines.context.deadline());
        for moves in
            super::shortening::one_pass_each(&solver.engines, query, &given, 2 + seed as usize % 7)
        {
            assert!(goal.accepts(&puzzle.apply(&start, &moves).unwrap()), "seed {seed}");
            assert!(puzzle.cost(&moves) <= puzzle.cost(&given), "seed {seed}");
            gains += usize::from(moves.len() < given.len());
        }
    }
    assert!(gains > 300, "{gains}");
}

#[test]
fn a_batch_of_many_puzzles_is_answered_in_order() {
    let cases: Vec<Case> = (0..40).map(Case::any).collect();
    let options = Options { threads: NonZeroUsize::new(3), ..options() };
    let (mut feeder, answers) = Solver::new(&cases[0].puzzle, options.clone()).batch();
    let (heard, listener) = std::sync::mpsc::channel();
    feeder.on_outcome(move |&index: &usize, _| heard.send(index).unwrap());
    let order: Vec<usize> = (0..200).map(|turn| turn * turn % 97 % cases.len()).collect();
    for &index in &order {
        let Case { puzzle, start, goal } = &cases[index];
        feeder.switch_to(puzzle, options.clone());
        assert!(feeder.push(index, Ok((start.clone(), goal.clone()))));
    }
    drop(feeder);
    let answers: Vec<_> = answers.collect();
    assert!(answers.iter().map(|answer| &answer.0).eq(&order));
    assert_eq!(listener.try_iter().count(), order.len());
    for (index, outcome) in answers {
        let Case { puzzle, start, goal } = &cases[index];
        let cost = outcome.unwrap().moves().map(|moves| puzzle.cost(moves));
        assert_eq!(cost, Reference::new(puzzle, start, goal).cost());
    }
}
