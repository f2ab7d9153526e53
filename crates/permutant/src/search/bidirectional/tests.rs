use std::num::NonZeroUsize;
use std::time::Duration;

use rand::Rng;

use super::*;
use crate::puzzle::Move;
use crate::resources::UNCOUNTED;
use crate::search::policy::Demand;
use crate::search::{Finding, run_alone};
use crate::table::Cache;
use crate::testing::{Case, Reference, layers_from, random_goal, random_state, seeded};
use crate::{Options, Wanted};

const LIMIT: usize = 12;
const WANTS: [Wanted; 3] = [Wanted::Any, Wanted::First, Wanted::All];

fn options(wanted: Wanted) -> Options {
    Options { wanted, limit: NonZeroUsize::new(LIMIT), cache: Cache::Off, ..Options::default() }
}

fn engine(puzzle: &Puzzle, options: Options) -> Bidirectional {
    Bidirectional::new(puzzle, &Arc::new(Context::new(options)))
}

impl Bidirectional {
    fn solve(&self, query: Query<'_>) -> Finding {
        self.solve_sharing(query, None)
    }

    /// It pauses as often as it can.
    fn solve_sharing(&self, query: Query<'_>, way: Option<Way>) -> Finding {
        run_alone(&mut run::BidirectionalRun::new(self, query, way), query.deadline, 0).unwrap()
    }
}

fn query<'a>(engine: &'a Bidirectional, start: &'a State, goal: &'a Goal) -> Query<'a> {
    Query::new(start, goal, engine.context.deadline())
}

/// Asserts that `finding` is what plain search finds, or else a true lower bound.
fn check(engine: &Bidirectional, query: Query<'_>, finding: &Finding, seed: u64) {
    let puzzle = &engine.puzzle;
    let reference = Reference::new(puzzle, query.start, query.goal);
    match (finding, engine.context.options.wanted) {
        (Finding::Unsolvable(_), _) => assert_eq!(reference.cost(), None, "seed {seed}"),
        (Finding::Halted { lower_bound, .. }, _) => {
            assert!(reference.cost().is_none_or(|cost| *lower_bound <= cost), "seed {seed}");
        }
        (Finding::Solved(found), Wanted::Any) => {
            let [moves] = &found[..] else { panic!("seed {seed}: {found:?}") };
            assert!(query.goal.accepts(&puzzle.apply(query.start, moves).unwrap()), "seed {seed}");
            assert_eq!(Some(puzzle.cost(moves)), reference.cost(), "seed {seed}");
            assert_eq!(Some(moves.len()), reference.first().map(|m| m.len()), "seed {seed}");
        }
        (Finding::Solved(found), _) => {
            assert_eq!(*found, reference.solutions(engine.context.most_solutions()), "seed {seed}");
        }
    }
}

fn check_answer(engine: &Bidirectional, query: Query<'_>, seed: u64) {
    let finding = engine.solve(query);
    assert!(!matches!(finding, Finding::Halted { .. }), "seed {seed}: {finding:?}");
    check(engine, query, &finding, seed);
}

/// The solver answers solved inputs itself.
fn unsolved_cases(seeds: std::ops::Range<u64>) -> impl Iterator<Item = (u64, Case)> {
    seeds.map(|seed| (seed, Case::random(seed))).filter(|(_, c)| !c.goal.accepts(&c.start))
}

fn solved(finding: Finding) -> Vec<Vec<Move>> {
    let Finding::Solved(solutions) = finding else { panic!("{finding:?}") };
    solutions
}

#[test]
fn one_query_agrees_with_plain_search() {
    for (seed, Case { puzzle, start, goal }) in unsolved_cases(0..6000) {
        for wanted in WANTS {
            let engine = engine(&puzzle, options(wanted));
            check_answer(&engine, query(&engine, &start, &goal), seed);
        }
    }
}

#[test]
fn batches_that_share_a_goal_a_start_or_nothing_agree_with_plain_search() {
    for seed in 10_000..10_900 {
        let Case { puzzle, mut start, mut goal } = Case::random(seed);
        let (rng, sharing) = (&mut seeded(seed), seed / 3 % 3);
        let engine = engine(&puzzle, options(WANTS[seed as usize % 3]));
        let waiting = if rng.random() { 1000 } else { 0 };
        for _ in 0..10 {
            if sharing != 0 {
                start = random_state(rng, &puzzle);
            }
            if sharing != 1 {
                goal = random_goal(rng, &puzzle);
            }
            if !goal.accepts(&start) {
                check_answer(&engine, Query { waiting, ..query(&engine, &start, &goal) }, seed);
            }
        }
    }
}

#[test]
fn a_shared_closed_set_of_any_size_at_either_end_gives_the_same_answers() {
    for (seed, Case { puzzle, start, goal }) in unsolved_cases(20_000..24_000) {
        let engine = engine(&puzzle, options(WANTS[seed as usize % 3]));
        let (context, query) = (&*engine.context, query(&engine, &start, &goal));
        let rng = &mut seeded(seed);
        let way = if rng.random() { Way::Forward } else { Way::Backward };
        let problem = engine.problem(&start, &goal, way);
        let table = engine.retained.table(&problem, &context.budget, context.deadline()).unwrap();
        table.grow(1 << rng.random_range(0..14), &problem, context, query.deadline).unwrap();
        check(&engine, query, &engine.solve_sharing(query, Some(way)), seed);
    }
}

#[test]
fn a_table_from_the_cache_agrees_with_plain_search() {
    // One folder for all, so that a key that left something out would meet another's table.
    let folder = tempfile::tempdir().unwrap();
    let mut loaded = 0;
    for (seed, Case { puzzle, start, goal }) in unsolved_cases(30_000..31_000) {
        let cache = Cache::Folder(folder.path().into());
        let fresh = || engine(&puzzle, Options { cache: cache.clone(), ..options(Wanted::All) });
        let (builder, engine) = (fresh(), fresh());
        if puzzle.cells() <= 6 || goal.wildcards == 0 {
            builder.build_tables(&goal, builder.context.deadline()).unwrap();
        }
        let query = query(&engine, &start, &goal);
        let problem = engine.problem(&start, &goal, Way::Backward);
        let table = engine
            .retained
            .table(&problem, &engine.context.budget, engine.context.deadline())
            .unwrap();
        let demand = Demand { spent: 1e9, ..Demand::of(query, &engine.context) };
        loaded += u32::from(table.completes(demand, &problem, &engine.context, query.deadline));
        check_answer(&engine, query, seed);
    }
    assert!(loaded > 200, "only {loaded} tables were loaded");
}

#[test]
fn a_depth_limit_stops_just_the_inputs_beyond_it() {
    for (seed, Case { puzzle, start, goal }) in unsolved_cases(40_000..43_000) {
        let max_depth = seed % 7;
        let engine =
            engine(&puzzle, Options { max_depth: Some(max_depth), ..options(Wanted::Any) });
        let query = query(&engine, &start, &goal);
        let finding = engine.solve(query);
        check(&engine, query, &finding, seed);
        match finding {
            Finding::Halted { halt, lower_bound } => {
                assert!(halt == Halt::Depth && lower_bound > max_depth, "seed {seed}");
            }
            Finding::Solved(found) => assert!(puzzle.cost(&found[0]) <= max_depth, "seed {seed}"),
            Finding::Unsolvable(_) => {}
        }
    }
}

#[test]
fn running_out_of_memory_anywhere_leaves_a_true_lower_bound() {
    let mut bounds = 0;
    for (seed, Case { puzzle, start, goal }) in unsolved_cases(50_000..53_000) {
        let wanted = WANTS[seed as usize % 3];
        let engine = engine(&puzzle, Options { memory: Some(0), ..options(wanted) });
        let budget = &engine.context.budget;
        let _taken = budget.reserve(budget.limit() - seeded(seed).random_range(500..5000)).unwrap();
        for _ in 0..2 {
            let query = query(&engine, &start, &goal);
            let finding = engine.solve(query);
            check(&engine, query, &finding, seed);
            bounds += u32::from(matches!(finding, Finding::Halted { lower_bound: 2.., .. }));
        }
    }
    assert!(bounds > 30, "only {bounds} searches were stopped midway");
}

#[test]
fn time_and_cancelling_stop_a_search() {
    let puzzle = Puzzle::builtin("pancake:30").unwrap();
    let mut start = puzzle.solved().clone();
    start.pieces.sort_by_key(|piece| piece.label * 7 % 30);
    let hurried =
        engine(&puzzle, Options { time: Some(Duration::from_millis(20)), ..options(Wanted::Any) });
    let finding = hurried.solve(query(&hurried, &start, puzzle.goal()));
    assert!(matches!(finding, Finding::Halted { halt: Halt::Time, .. }));
    hurried.context.options.control.cancel();
    let finding = hurried.solve(query(&hurried, &start, puzzle.goal()));
    assert!(matches!(finding, Finding::Halted { halt: Halt::Cancelled, lower_bound: 1.. }));
}

#[test]
fn many_targets_on_two_threads_earn_one_complete_table() {
    let puzzle = Puzzle::builtin("magic-square").unwrap();
    let engine = engine(&puzzle, options(Wanted::Any));
    let layers = layers_from(&puzzle, puzzle.solved());
    let solve_half = |half| {
        for (distance, layer) in layers.iter().enumerate().skip(1).rev() {
            for goal in layer.iter().skip(half).step_by(2).map(Goal::from) {
                let query = Query { waiting: 20_000, ..query(&engine, puzzle.solved(), &goal) };
                assert_eq!(solved(engine.solve(query))[0].len(), distance);
            }
        }
    };
    std::thread::scope(|scope| {
        scope.spawn(|| solve_half(0));
        solve_half(1);
    });
    let problem = engine.problem(puzzle.solved(), puzzle.goal(), Way::Backward);
    let (budget, deadline) = (&engine.context.budget, engine.context.deadline());
    let shared = engine.retained.table(&problem, budget, deadline).unwrap();
    // How the threads took turns decides how soon the last layers are earned.
    for _ in (0..50).take_while(|_| shared.closed_set().unwrap().len() < 40_320) {
        solve_half(0);
    }
    assert_eq!(shared.closed_set().unwrap().len(), 40_320);
}

#[test]
fn one_hard_query_stays_small_and_leaves_the_cache_alone() {
    let (puzzle, folder) = (Puzzle::builtin("slide:3x3").unwrap(), tempfile::tempdir().unwrap());
    let cache = Cache::Folder(folder.path().join("cache"));
    let engine = engine(&puzzle, Options { cache, ..options(Wanted::Any) });
    let start = puzzle.parse_state("8 6 7 2 5 4 3 0 1").unwrap();
    assert_eq!(solved(engine.solve(query(&engine, &start, puzzle.goal())))[0].len(), 31);
    assert!(engine.context.options.control.progress().states < 30_000);
    assert!(!folder.path().join("cache").exists());
}

#[test]
fn a_damaged_table_is_named_and_rebuilt() {
    let (puzzle, folder) = (Puzzle::builtin("slide:3x3").unwrap(), tempfile::tempdir().unwrap());
    let cache = Cache::Folder(folder.path().into());
    let fresh = || engine(&puzzle, Options { cache: cache.clone(), ..options(Wanted::Any) });
    let builder = fresh();
    let table = builder.build_tables(puzzle.goal(), builder.context.deadline()).unwrap().remove(0);
    let mut bytes = std::fs::read(&table.path).unwrap();
    bytes[100_000] ^= 1;
    std::fs::write(&table.path, bytes).unwrap();

    let (engine, start) = (fresh(), puzzle.parse_state("2 1 3 4 5 6 7 8 0").unwrap());
    assert!(matches!(engine.solve(query(&engine, &start, puzzle.goal())), Finding::Unsolvable(_)));
    let warnings = engine.context.options.control.take_warnings();
    assert!(warnings[0].contains(table.path.to_str().unwrap()));
    assert_eq!(table.verify(), Ok(()));
}

#[test]
fn a_table_that_cannot_fit_is_not_built() {
    let (puzzle, folder) = (Puzzle::builtin("pancake:20").unwrap(), tempfile::tempdir().unwrap());
    let cache = Cache::Folder(folder.path().into());
    let engine = engine(
        &puzzle,
        Options { cache, memory: Some(UNCOUNTED + (2 << 20)), ..options(Wanted::Any) },
    );
    assert_eq!(engine.build_tables(puzzle.goal(), engine.context.deadline()), Ok(Vec::new()));
}

#[test]
fn goals_with_vast_numbers_of_states_are_met_on_thousands_of_cells() {
    let puzzle = Puzzle::builtin("loopover:50x50").unwrap();
    let moves = puzzle.search_moves();
    let start = puzzle.apply(puzzle.solved(), &[moves[0], moves[160]]).unwrap();
    let engine = engine(&puzzle, options(Wanted::Any));
    for (wildcards, length) in [(0, 2), (49, 2), (50, 1)] {
        let goal = puzzle.goal().clone().with_wildcards(wildcards);
        assert_eq!(solved(engine.solve(query(&engine, &start, &goal)))[0].len(), length);
    }
}

#[test]
fn the_blank_steps_between_the_words_of_a_large_board() {
    let puzzle = Puzzle::builtin("slide:10x10").unwrap();
    let moves = |text| puzzle.parse_moves(text).unwrap();
    let start = puzzle.apply(puzzle.solved(), &moves("U U U L L L U U R R")).unwrap();
    let engine = engine(&puzzle, options(Wanted::All));
    let found = solved(engine.solve(query(&engine, &start, puzzle.goal())));
    assert_eq!(found, [moves("L L D D R R R D D D")]);
}
