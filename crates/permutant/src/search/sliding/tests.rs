use std::num::NonZeroUsize;

use rand::Rng;
use rand::seq::IndexedRandom;

use super::automaton::Automaton;
use super::*;
use crate::analysis::Verdict;
use crate::bound::sliding::Tables;
use crate::options::{Options, Wanted};
use crate::puzzle::{Puzzle, State};
use crate::sys::CpuLevel;
use crate::table::Cache;
use crate::testing::{Reference, random_board, seeded, shuffled, shuffled_goal};

fn engine(puzzle: &Puzzle, options: Options) -> Sliding {
    let context = Arc::new(Context::new(Options { cache: Cache::Off, ..options }));
    Sliding::new(&Arc::new(SlidingBoard::of(puzzle).unwrap()), &context).unwrap()
}

/// Solves with tables of at most `largest` tiles, or with none, and never takes up others.
fn solve_forced(
    engine: &mut Sliding,
    start: &State,
    goal: &Goal,
    tables: Option<(usize, CpuLevel)>,
) -> Finding {
    let context = engine.context.clone();
    let _shift = context.threads.start_shift();
    match tables {
        None => engine.frames.clear(),
        Some((largest, cpu)) => {
            engine.cpu = cpu;
            for home in 0..engine.frames.len() {
                let ladder = &engine.frame(home).1;
                let largest = largest.min(engine.frames.len() - 1);
                ladder.pin(
                    Tables::build(&ladder.shape, largest, cpu, &context, context.watch()).unwrap(),
                );
            }
        }
    }
    engine.solve(Query { start, goal, waiting: 0, watch: context.watch() })
}

#[test]
fn agrees_with_plain_search_with_every_part_forced() {
    let mut compared = 0;
    for seed in 0..1500 {
        let rng = &mut seeded(seed);
        let puzzle = random_board(rng, if seed % 10 == 0 { 8 } else { 7 }, 1);
        let (start, goal) = (shuffled(rng, &puzzle), shuffled_goal(rng, &puzzle));
        let wanted = *[Wanted::Any, Wanted::First, Wanted::All].choose(rng).unwrap();
        let (limit, threads) =
            (NonZeroUsize::new(rng.random_range(0..4)), NonZeroUsize::new(rng.random_range(1..4)));
        let mut engine = engine(
            &puzzle,
            Options { wanted, limit, threads, max_depth: Some(22), ..Options::default() },
        );
        if goal.accepts(&start) || engine.board.verdict(&start, &goal) != Verdict::Solvable {
            continue;
        }
        let context = engine.context.clone();
        let walks = *[0, 300, 5000].choose(rng).unwrap();
        engine.pruner.install(
            Automaton::learn(&engine.board.neighbours, walks, &context, context.watch()).unwrap(),
        );
        engine.grain = Grain {
            sifted: *[0, 0, u64::MAX].choose(rng).unwrap(),
            part: *[3, u64::MAX].choose(rng).unwrap(),
        };
        let tables = (rng.random_range(1..=7), *CpuLevel::available().choose(rng).unwrap());
        let reference = Reference::new(&puzzle, &start, &goal);
        let cost = reference.cost().unwrap();
        match solve_forced(&mut engine, &start, &goal, rng.random_bool(0.7).then_some(tables)) {
            Finding::Solved(found) if wanted == Wanted::Any => {
                assert_eq!(puzzle.cost(&found[0]), cost, "seed {seed}");
                assert!(goal.accepts(&puzzle.apply(&start, &found[0]).unwrap()), "seed {seed}");
            }
            Finding::Solved(found) => {
                assert_eq!(found, reference.solutions(context.most_solutions()), "seed {seed}")
            }
            Finding::Halted { lower_bound, .. } => {
                assert!((23..=cost).contains(&lower_bound), "seed {seed}")
            }
            Finding::Unsolvable(_) => panic!("seed {seed}"),
        }
        compared += 1;
    }
    assert!(compared > 400, "{compared}");
}

/// Long walks pass the end of a route, and have many redundant twins.
#[test]
fn tables_symmetry_and_pruning_change_no_list_of_solutions() {
    for (seed, name) in (0..12).zip(["slide:3x3", "slide:3x4", "slide:2x4"].iter().cycle()) {
        let (rng, puzzle) = (&mut seeded(seed), Puzzle::builtin(name).unwrap());
        let goal = Goal::from(&shuffled(rng, &puzzle));
        let options =
            |wanted| Options { wanted, threads: NonZeroUsize::new(3), ..Options::default() };
        let mut plain = engine(&puzzle, options(Wanted::All));
        plain.pruner.freeze();
        let mut starts = std::iter::repeat_with(|| shuffled(rng, &puzzle));
        let start =
            starts.find(|start| plain.board.verdict(start, &goal) == Verdict::Solvable).unwrap();
        let Finding::Solved(all) = solve_forced(&mut plain, &start, &goal, None) else {
            panic!("seed {seed}")
        };
        for (wanted, expected) in [(Wanted::All, &all[..]), (Wanted::First, &all[..1])] {
            let mut fast = engine(&puzzle, options(wanted));
            let context = fast.context.clone();
            fast.pruner.install(
                Automaton::learn(&fast.board.neighbours, 60_000, &context, context.watch())
                    .unwrap(),
            );
            fast.grain = Grain { sifted: 0, part: 500 };
            let found = solve_forced(&mut fast, &start, &goal, Some((4, CpuLevel::best())));
            assert_eq!(found, Finding::Solved(expected.to_vec()), "seed {seed}");
        }
    }
}

#[test]
fn a_walk_may_be_longer_than_the_call_stack_is_deep() {
    let puzzle = Puzzle::builtin("slide:1x20000").unwrap();
    let start = puzzle.parse_state("moves:L19999").unwrap();
    let found = solve_forced(&mut engine(&puzzle, Options::default()), &start, puzzle.goal(), None);
    assert!(matches!(found, Finding::Solved(found) if found[0].len() == 19_999));
}

#[test]
fn tables_are_earned_by_work_and_kept_within_memory() {
    let puzzle = Puzzle::builtin("slide:4x4").unwrap();
    let largest_after = |start: &str, memory| {
        let engine = engine(&puzzle, Options { memory, ..Options::default() });
        let (start, context) = (puzzle.parse_state(start).unwrap(), &engine.context);
        let _shift = context.threads.start_shift();
        let query =
            Query { start: &start, goal: puzzle.goal(), waiting: 0, watch: context.watch() };
        assert!(matches!(engine.solve(query), Finding::Solved(_)));
        engine.frame(15).1.current().map(|tables| tables.groups[0].count_ones())
    };
    assert_eq!(largest_after("moves:U L U R D L L U", None), None);
    let hard = "0 15 14 13/12 11 10 9/8 7 6 5/4 3 2 1";
    assert_eq!(largest_after(hard, None), Some(6));
    assert_eq!(largest_after(hard, Some(9 << 20)), Some(5));
}

#[test]
fn a_long_line_is_walked_without_keeping_its_states() {
    let puzzle = Puzzle::builtin("slide:1x20000").unwrap();
    assert!(engine(&puzzle, Options::default()).suits(puzzle.goal()));
}

/// A board this large is learnt several cells at a time.
#[test]
fn pruning_on_a_large_board_changes_no_list_of_solutions() {
    let puzzle = Puzzle::builtin("slide:9x9").unwrap();
    let start = puzzle.parse_state("moves:U4 L4 U L D R U L D L U2 R D L D R").unwrap();
    let solve = |wanted, walks| {
        let mut engine = engine(&puzzle, Options { wanted, ..Options::default() });
        let (context, neighbours) = (&engine.context, &engine.board.neighbours);
        engine
            .pruner
            .install(Automaton::learn(neighbours, walks, context, context.watch()).unwrap());
        engine.pruner.freeze();
        solve_forced(&mut engine, &start, puzzle.goal(), None)
    };
    for wanted in [Wanted::First, Wanted::All] {
        assert_eq!(solve(wanted, 200_000), solve(wanted, 0));
    }
}
