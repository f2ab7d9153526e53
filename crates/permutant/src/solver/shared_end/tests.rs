//! Batches that share an end, against plain searches.

use std::num::NonZeroUsize;

use rand::Rng;
use rand::seq::IndexedRandom;

use super::reversal::Reversal;
use crate::options::{Options, Wanted};
use crate::puzzle::{Goal, Puzzle, State, States};
use crate::resources::Halt;
use crate::solver::{Outcome, Solver, Status};
use crate::table::Cache;
use crate::testing::{Case, Features, Reference, random_goal, random_puzzle, random_state, seeded};

fn options() -> Options {
    Options { cache: Cache::Off, threads: NonZeroUsize::new(1), ..Options::default() }
}

/// The outcomes of the last of so many `rounds` of `inputs`.
fn last_round(
    solver: &Solver,
    (start, goal): (Option<State>, Goal),
    inputs: &[State],
    (rounds, only_costs): (usize, bool),
) -> Vec<Outcome> {
    let (feeder, answers) = solver.batch_sharing::<()>(start, goal);
    let pieces = inputs.iter().flat_map(|state| state.pieces.clone()).collect();
    let states = States { puzzle: solver.engines.puzzle.clone(), pieces };
    feeder.read_ahead();
    if only_costs {
        feeder.want_only_costs();
    }
    std::thread::spawn(move || (0..rounds).all(|_| feeder.push_states(states.clone())));
    let last = answers.skip((rounds - 1) * inputs.len()).map(|((), outcome)| outcome.unwrap());
    Some(Vec::from_iter(last)).filter(|last| last.len() == inputs.len()).unwrap()
}

#[test]
fn a_table_of_distances_agrees_with_plain_search() {
    let (mut bare, mut from_start, mut boards) = (0, 0, 0);
    // Whether a small table is bought depends on how fast the inputs arrive, so only some seeds reach one.
    for seed in 0..960 {
        let rng = &mut seeded(seed);
        let idle_cells = *[0, 0, 5].choose(rng).unwrap();
        let features = Features { costs: false, forbidden: false, idle_cells, ..Features::ALL };
        let puzzle = random_puzzle(rng, features);
        let inputs = Vec::from_iter((0..8).map(|_| random_state(rng, &puzzle)));
        let start = rng.random_bool(0.4).then(|| random_state(rng, &puzzle));
        let goals = (0..rng.random_range(1..=2)).map(|_| Goal::from(&random_state(rng, &puzzle)));
        let goal = goals.reduce(Goal::or).unwrap();
        let goal = start.as_ref().map_or(goal, Goal::from);
        let (wanted, only_costs) =
            (*[Wanted::Any, Wanted::First].choose(rng).unwrap(), rng.random());
        let max_depth = rng.random_bool(0.2).then(|| rng.random_range(0..4));
        let threads = NonZeroUsize::new(rng.random_range(1..=2));
        let solver = Solver::new(&puzzle, Options { wanted, max_depth, threads, ..options() });
        let outcomes =
            last_round(&solver, (start.clone(), goal.clone()), &inputs, (130, only_costs));
        for (input, outcome) in inputs.iter().zip(&outcomes) {
            let (from, to) =
                start.as_ref().map_or((input, goal.clone()), |from| (from, input.into()));
            let reference = Reference::new(&puzzle, from, &to);
            match (reference.cost(), outcome.status) {
                (None, Status::Unsolvable) => {}
                (cost, Status::Stopped(Halt::Depth)) => {
                    assert!(outcome.lower_bound > max_depth.unwrap(), "seed {seed}");
                    assert!(cost.is_none_or(|cost| cost >= outcome.lower_bound), "seed {seed}");
                }
                (cost, status) => {
                    assert_eq!(
                        (cost, status),
                        (Some(outcome.lower_bound), Status::Optimal),
                        "seed {seed}"
                    );
                    assert!(max_depth.is_none_or(|most| outcome.lower_bound <= most));
                }
            }
            assert!(only_costs || outcome.replays(&puzzle, from, &to), "seed {seed}");
            if !only_costs && wanted == Wanted::First && outcome.status == Status::Optimal {
                assert_eq!(outcome.moves(), reference.first().as_deref(), "seed {seed}");
            }
        }
        if outcomes.iter().any(|o| o.status == Status::Optimal && o.solutions.is_empty()) {
            bare += 1;
            from_start += usize::from(start.is_some());
            boards += usize::from(puzzle.board().is_some());
        }
    }
    assert!(bare > 40 && from_start > 10 && boards > 3, "{bare} {from_start} {boards}");
}

#[test]
fn a_cube_shares_one_table_however_it_is_held() {
    let (puzzle, rng) = (Puzzle::builtin("cube:2").unwrap(), &mut seeded(0));
    let scramble = |_| {
        let moves = (0..4).map(|_| *["R", "U", "F", "L", "D", "B'", "x", "y"].choose(rng).unwrap());
        puzzle.apply_text(puzzle.solved(), &Vec::from_iter(moves).join(" ")).unwrap()
    };
    let (inputs, solver) =
        (Vec::from_iter((0..100).map(scramble)), Solver::new(&puzzle, options()));
    let outcomes = last_round(&solver, (None, puzzle.goal().clone()), &inputs, (150, true));
    assert!(outcomes[1].solutions.is_empty());
    for (input, outcome) in inputs.iter().zip(outcomes) {
        assert_eq!(outcome.lower_bound, solver.solve(input, puzzle.goal()).unwrap().lower_bound);
    }
}

#[test]
fn targets_get_the_same_answers_whichever_way_they_are_solved() {
    let mut reversible = 0;
    for seed in 0..600 {
        let (rng, Case { puzzle, start, .. }) = (&mut seeded(seed), Case::random(seed));
        let wanted = *[Wanted::Any, Wanted::Any, Wanted::First].choose(rng).unwrap();
        let solver = Solver::new(&puzzle, Options { wanted, ..options() });
        let (feeder, answers) = solver.batch_sharing(Some(start.clone()), Goal::from(&start));
        let goals = [(); 3].map(|()| Goal::from(&random_state(rng, &puzzle)));
        for goal in goals.into_iter().chain([random_goal(rng, &puzzle)]) {
            feeder.push(goal.clone(), Ok((start.clone(), goal)));
        }
        drop(feeder);
        for (goal, outcome) in answers {
            let (outcome, reference) = (outcome.unwrap(), Reference::new(&puzzle, &start, &goal));
            assert!(outcome.replays(&puzzle, &start, &goal), "seed {seed}");
            assert_eq!(outcome.report(&puzzle).shortest, reference.cost(), "seed {seed}");
            assert_eq!(outcome.moves().map(|moves| puzzle.cost(moves)), reference.cost());
            assert_eq!(outcome.moves().map(<[_]>::len), reference.first().map(|first| first.len()));
            assert!(wanted == Wanted::Any || outcome.moves() == reference.first().as_deref());
            assert_eq!(outcome.reason, solver.solve(&start, &goal).unwrap().reason, "seed {seed}");
        }
        reversible += usize::from(Reversal::of(&puzzle).is_some());
    }
    assert!(reversible > 100, "{reversible}");
}
