//! Solvers with a folder or with other ranks, against one that has neither.

use std::num::NonZeroUsize;
use std::path::Path;
use std::time::Duration;

use rand::Rng;
use rand::seq::IndexedRandom;

use crate::puzzle::{Metric, State};
use crate::testing::{Case, Reference, on_ranks, seeded};
use crate::{Cache, Halt, Options, Outcome, Puzzle, Scale, Solver, Wanted};

/// So small that the rounds of easy inputs are shared.
const PART_NODES: u64 = 200;

fn options(wanted: Wanted, threads: usize) -> Options {
    let (limit, threads) = (NonZeroUsize::new(30), NonZeroUsize::new(threads));
    Options { wanted, limit, threads, cache: Cache::Off, ..Options::default() }
}

fn solve_all(
    (puzzle, starts): (&Puzzle, &[State]),
    ranks: (usize, Option<usize>),
    work: Option<&Path>,
    options: &Options,
) -> Vec<Outcome> {
    on_ranks(ranks, options, |transport| {
        let scale = Scale { work: work.map(Into::into), transport: Some(transport) };
        let solver = Solver::in_parts_of(PART_NODES, puzzle, options.clone(), &scale).unwrap();
        let (feeder, answers) = solver.batch();
        starts
            .iter()
            .for_each(|start| _ = feeder.push((), Ok((start.clone(), puzzle.goal().clone()))));
        drop(feeder);
        let outcomes = answers.map(|(_, outcome)| outcome.unwrap()).collect();
        solver.checkpoint().unwrap();
        outcomes
    })
}

fn scrambled(puzzle: &Puzzle, length: usize, rng: &mut impl Rng) -> State {
    let (moves, mut states) = (puzzle.search_moves(), vec![puzzle.solved().clone()]);
    for _ in 0..100 * length {
        let next = puzzle.apply(&states[states.len() - 1], &[*moves.choose(rng).unwrap()]);
        let is_wanted = |next: &State| states.len() <= length && !states.contains(next);
        states.extend(next.ok().filter(is_wanted));
    }
    states.pop().unwrap()
}

/// One for each engine that searches in rounds, with the moves of a scramble.
fn puzzles() -> [(Puzzle, usize); 4] {
    let builtin = |name| Puzzle::builtin(name).unwrap();
    let lines = builtin("slide:4x4").with_metric(Metric::Multi).unwrap();
    [(builtin("slide:4x4"), 50), (lines, 26), (builtin("pancake:22"), 60), (builtin("cube:3"), 12)]
}

/// Any one solution will do, so only what it proves is compared.
fn essence(outcomes: &[Outcome], wanted: Wanted) -> Vec<Outcome> {
    let solutions = |outcome: &Outcome| outcome.solutions.clone();
    let kept = |outcome| if wanted == Wanted::Any { Vec::new() } else { solutions(outcome) };
    outcomes.iter().map(|own| Outcome { solutions: kept(own), ..own.clone() }).collect()
}

#[test]
fn answers_from_other_ranks_and_from_the_journal_agree_with_plain_search() {
    for seed in 0..150 {
        let (Case { puzzle, start, goal }, folder) =
            (Case::random(seed), tempfile::tempdir().unwrap());
        let (expected, options) = (Reference::new(&puzzle, &start, &goal), options(Wanted::All, 1));
        for _ in 0..2 {
            let outcomes = on_ranks((2, None), &options, |transport| {
                let scale = Scale { work: Some(folder.path().into()), transport: Some(transport) };
                let solver = Solver::at_scale(&puzzle, options.clone(), &scale).unwrap();
                let (feeder, answers) = solver.batch();
                (0..6).for_each(|_| _ = feeder.push((), Ok((start.clone(), goal.clone()))));
                drop(feeder);
                answers.map(|(_, outcome)| outcome.unwrap().solutions).collect::<Vec<_>>()
            });
            assert_eq!(outcomes, vec![expected.solutions(30); 6], "seed {seed}");
        }
    }
}

#[test]
fn ranks_that_share_the_parts_of_rounds_give_the_answers_of_one_solver() {
    for (seed, (puzzle, length)) in puzzles().iter().enumerate() {
        let rng = &mut seeded(seed as u64);
        for (wanted, ranks) in
            [(Wanted::Any, (4, None)), (Wanted::First, (3, Some(40))), (Wanted::All, (2, None))]
        {
            let starts = [(); 2].map(|()| scrambled(puzzle, *length, rng));
            let options = options(wanted, rng.random_range(1..=2));
            let alone = solve_all((puzzle, &starts), (1, None), None, &options);
            let shared = solve_all((puzzle, &starts), ranks, None, &options);
            assert_eq!(essence(&shared, wanted), essence(&alone, wanted), "{}", puzzle.name());
        }
    }
}

/// Each run builds other tables, and so cuts its rounds up in another way.
#[test]
fn searches_that_are_stopped_again_and_again_give_the_answers_of_one() {
    for (seed, (puzzle, length)) in puzzles().iter().enumerate() {
        let rng = &mut seeded(seed as u64);
        for wanted in [Wanted::First, Wanted::All] {
            let (starts, folder) =
                ([scrambled(puzzle, *length, rng)], tempfile::tempdir().unwrap());
            let alone = solve_all((puzzle, &starts), (1, None), None, &options(wanted, 2));
            let mut runs = (0..).map(|run| {
                let time = Some(Duration::from_millis(4).mul_f64(1.6f64.powi(run)));
                let options = Options { time, ..options(wanted, rng.random_range(1..=3)) };
                solve_all((puzzle, &starts), (1, None), Some(folder.path()), &options)
            });
            let last = runs.find(|outcomes| outcomes[0].status.halt() != Some(Halt::Time));
            assert_eq!(last, Some(alone), "{}", puzzle.name());
        }
    }
}

#[test]
fn a_later_run_searches_neither_finished_rounds_nor_finished_inputs() {
    let (puzzle, folder) = (Puzzle::builtin("slide:4x4").unwrap(), tempfile::tempdir().unwrap());
    let starts = [puzzle.parse_state("5 1 15 4 3 6 8 0 13 12 7 9 2 10 14 11").unwrap()];
    let run = |max_depth, work| {
        // With no room for tables, every run has the same rounds.
        let options = Options { max_depth, memory: Some(1), ..options(Wanted::First, 1) };
        let outcome = solve_all((&puzzle, &starts), (1, None), work, &options).remove(0);
        (outcome, options.control.progress().states)
    };
    let (whole, _) = run(None, None);
    let (short, work) = (Some(whole.lower_bound - 2), Some(folder.path()));
    let [(first, searched), (second, repeated)] = [run(short, work), run(short, work)];
    assert_eq!((first.status.halt(), &second), (Some(Halt::Depth), &first));
    assert!(repeated < searched / 10, "{repeated} of {searched}");
    assert_eq!(run(None, work).0, whole);
    assert_eq!(run(None, work), (whole, 0));
    assert_eq!(run(short, work).0.status.halt(), Some(Halt::Depth));
}
