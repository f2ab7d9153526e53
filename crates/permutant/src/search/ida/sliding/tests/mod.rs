mod effort;

use std::num::NonZeroUsize;

use rand::Rng;
use rand::seq::IndexedRandom;

use super::automaton::SlideAutomaton;
use super::*;
use crate::analysis::Verdict;
use crate::heuristic::sliding::{Tables, UnrankedTables};
use crate::options::{Options, Wanted};
use crate::puzzle::setup::{Metric, NamedPiece, Setup};
use crate::puzzle::{Puzzle, State};
use crate::runtime::CpuLevel;
use crate::search::{Finding, run_alone};
use crate::table::Cache;
use crate::testing::{Reference, random_board, seeded, shuffled, shuffled_goal};

fn engine(puzzle: &Puzzle, options: Options) -> Sliding {
    let context = Arc::new(Context::new(Options { cache: Cache::Off, ..options }));
    Sliding::new(&Arc::new(SlidingBoard::of(puzzle).unwrap()), &context).unwrap()
}

/// The same board, on which a move slides a line; `None` if it has no straight lines.
pub(super) fn by_lines(puzzle: &Puzzle) -> Option<Puzzle> {
    Puzzle::new(Setup { metric: Some(Metric::Multi), ..puzzle.setup().clone() }).ok()
}

/// The tables that a test forces on the engine.
#[derive(Clone, Copy, Debug)]
struct Forced {
    method: Method,
    largest: usize,
    partitions: usize,
    is_unranked: bool,
}

const NO_TABLES: Forced =
    Forced { method: Method::Distances, largest: 0, partitions: 0, is_unranked: false };

/// Never takes up other tables. Uses none where the method does not serve the board or the goal.
fn solve_forced(engine: &Sliding, start: &State, goal: &Goal, forced: Forced) -> Finding {
    let (context, Forced { method, largest, partitions, is_unranked }) = (&*engine.context, forced);
    let _busy = context.threads.occupy();
    let patterns = engine.patterns(goal, method);
    let serves = match method {
        Method::Ways => !engine.homes.is_empty(),
        Method::Kinds => {
            !engine.homes.is_empty()
                && patterns.iter().all(|wants| assignments::kinds(&engine.board, wants).is_some())
        }
        _ => engine.non_additive.is_some(),
    };
    let method = if serves { method } else { Method::Distances };
    for wants in &patterns {
        if let Some(Additive { frame, tiers }) = engine.additive(wants, method).as_deref() {
            let (shape, largest) = (&frame.shape, largest.min(frame.shape.cells() - 1));
            let build = |number| {
                let split = Split { shape: shape.clone(), largest, number };
                Tables::build(&split, &[], engine.cpu, context, context.deadline()).unwrap()
            };
            if tiers.current().is_none() {
                tiers.pin((0..partitions).map(build));
            }
            let set = tiers.current().unwrap();
            let copies = is_unranked.then(|| UnrankedTables::of(&set, context, context.deadline()));
            if let Some(copies) = copies.and_then(Result::unwrap) {
                set[0].unranked.get_or_init(|| copies);
            }
        } else if let (Method::NonAdditive, Some(non_additive)) = (method, &engine.non_additive) {
            non_additive.pin(wants, largest, context);
        }
    }
    let aim = SlidingGoal { suits: true, method, patterns: engine.patterns(goal, method) };
    let mut run = engine.start(aim.into(), Query::new(start, goal, context.deadline()));
    // Where rounds are cut very fine, they also pause after every part.
    run_alone(&mut *run, context.deadline(), engine.grain.part.saturating_pow(4)).unwrap()
}

/// Solves random boards that `adapt` accepts by one of `methods`, with every part forced.
fn agrees_with_plain_search(methods: &[Method], adapt: fn(&Puzzle) -> Option<Puzzle>) {
    let mut compared = 0;
    for seed in 0..1500 {
        let rng = &mut seeded(seed);
        let puzzle = random_board(rng, if seed % 10 == 0 { 8 } else { 7 }, 1);
        let Some(puzzle) = adapt(&puzzle) else { continue };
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
            SlideAutomaton::learn(&engine.board.neighbours, walks, &context, context.deadline())
                .unwrap(),
        );
        engine.grain = Grain {
            sifted: *[0, 0, u64::MAX].choose(rng).unwrap(),
            weighted: 0,
            part: *[3, u64::MAX].choose(rng).unwrap(),
        };
        engine.cpu = *CpuLevel::available().choose(rng).unwrap();
        let (largest, partitions) = (rng.random_range(1..=7), rng.random_range(1..=3));
        let (method, is_unranked) = (*methods.choose(rng).unwrap(), seed % 3 > 0);
        let forced = Forced { method, largest, partitions, is_unranked };
        let reference = Reference::new(&puzzle, &start, &goal);
        let cost = reference.cost().unwrap();
        match solve_forced(&engine, &start, &goal, forced) {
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
    assert!(compared > 150, "{compared}");
}

#[test]
fn additive_tables_agree_with_plain_search() {
    agrees_with_plain_search(&[Method::Ways, Method::Ways, Method::Distances], |p| Some(p.clone()));
}

#[test]
fn tables_of_identical_tiles_agree_with_plain_search() {
    agrees_with_plain_search(&[Method::Kinds], |puzzle| Some(puzzle.clone()));
}

#[test]
fn non_additive_tables_agree_with_plain_search() {
    agrees_with_plain_search(&[Method::NonAdditive], |puzzle| Some(puzzle.clone()));
}

#[test]
fn moves_of_whole_lines_agree_with_plain_search() {
    agrees_with_plain_search(&[Method::NonAdditive], |puzzle| {
        by_lines(puzzle).filter(|puzzle| SlidingBoard::of(puzzle).unwrap().is_connected())
    });
}

/// These boards have lines of up to five cells, and solutions long enough to fill many batches.
#[test]
fn moves_of_whole_lines_give_every_solution_on_rectangles() {
    let names = ["slide:2x4", "slide:4x2", "slide:1x5", "slide:2x3"];
    for (seed, name) in (0..16).zip(names.iter().cycle()).chain([(16, &"slide:3x3")]) {
        let (rng, puzzle) = (&mut seeded(seed), by_lines(&Puzzle::builtin(name).unwrap()).unwrap());
        let (threads, wanted) = (NonZeroUsize::new(3), Wanted::All);
        let mut engine = engine(&puzzle, Options { wanted, threads, ..Options::default() });
        engine.grain.part = 200;
        let mut cases =
            std::iter::repeat_with(|| (shuffled(rng, &puzzle), shuffled_goal(rng, &puzzle)));
        let is_open = |(start, goal): &(State, Goal)| {
            !goal.accepts(start) && engine.board.verdict(start, goal) == Verdict::Solvable
        };
        let (start, goal) = cases.find(is_open).unwrap();
        let all = Reference::new(&puzzle, &start, &goal).solutions(usize::MAX);
        let forced = Forced { method: Method::NonAdditive, largest: 2, ..NO_TABLES };
        assert_eq!(
            solve_forced(&engine, &start, &goal, forced),
            Finding::Solved(all),
            "seed {seed}"
        );
    }
}

/// Long walks pass the end of a route, and have many redundant twins.
#[test]
fn tables_symmetry_and_pruning_change_no_list_of_solutions() {
    for (seed, name) in (0..12).zip(["slide:3x3", "slide:3x4", "slide:2x4"].iter().cycle()) {
        let (rng, puzzle) = (&mut seeded(seed), Puzzle::builtin(name).unwrap());
        let goal = Goal::from(&shuffled(rng, &puzzle));
        let options =
            |wanted| Options { wanted, threads: NonZeroUsize::new(3), ..Options::default() };
        let plain = engine(&puzzle, options(Wanted::All));
        plain.pruner.freeze();
        let mut starts = std::iter::repeat_with(|| shuffled(rng, &puzzle));
        let start =
            starts.find(|start| plain.board.verdict(start, &goal) == Verdict::Solvable).unwrap();
        let Finding::Solved(all) = solve_forced(&plain, &start, &goal, NO_TABLES) else {
            panic!("seed {seed}")
        };
        for (wanted, expected) in [(Wanted::All, &all[..]), (Wanted::First, &all[..1])] {
            let mut fast = engine(&puzzle, options(wanted));
            let context = fast.context.clone();
            fast.pruner.install(
                SlideAutomaton::learn(&fast.board.neighbours, 60_000, &context, context.deadline())
                    .unwrap(),
            );
            fast.grain = Grain { sifted: 0, weighted: 0, part: 500 };
            let partitions = 1 + seed as usize % 4;
            let forced =
                Forced { method: Method::Ways, largest: 4, partitions, is_unranked: seed % 5 < 3 };
            let found = solve_forced(&fast, &start, &goal, forced);
            assert_eq!(found, Finding::Solved(expected.to_vec()), "seed {seed}");
        }
    }
}

#[test]
fn a_walk_may_be_longer_than_the_call_stack_is_deep() {
    let puzzle = Puzzle::builtin("slide:1x20000").unwrap();
    let start = puzzle.parse_state("moves:L19999").unwrap();
    let found =
        solve_forced(&engine(&puzzle, Options::default()), &start, puzzle.goal(), NO_TABLES);
    assert!(matches!(found, Finding::Solved(found) if found[0].len() == 19_999));
}

/// A board this large is learnt several cells at a time.
#[test]
fn pruning_on_a_large_board_changes_no_list_of_solutions() {
    let puzzle = Puzzle::builtin("slide:9x9").unwrap();
    let start = puzzle.parse_state("moves:U4 L4 U L D R U L D L U2 R D L D R").unwrap();
    let solve = |wanted, walks| {
        let engine = engine(&puzzle, Options { wanted, ..Options::default() });
        let (context, neighbours) = (&engine.context, &engine.board.neighbours);
        engine.pruner.install(
            SlideAutomaton::learn(neighbours, walks, context, context.deadline()).unwrap(),
        );
        engine.pruner.freeze();
        solve_forced(&engine, &start, puzzle.goal(), NO_TABLES)
    };
    for wanted in [Wanted::First, Wanted::All] {
        assert_eq!(solve(wanted, 200_000), solve(wanted, 0));
    }
}
