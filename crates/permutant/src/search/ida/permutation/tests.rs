use std::num::NonZeroUsize;

use rand::Rng;
use rand::seq::IndexedRandom;

use super::automaton::{Automaton, Lesson};
use super::heuristic::PdbHeuristic;
use super::perimeter::{Perimeter, PerimeterSeries};
use super::sample_set::SampleSet;
use super::*;
use crate::analysis::symmetric_case;
use crate::heuristic::pdb::{Chooser, Database, OrbitAbstraction, Reader, View};
use crate::options::{Options, Wanted};
use crate::puzzle::{Closure, Move};
use crate::resources::Work;
use crate::runtime::CpuLevel;
use crate::search::ida::round::Grain;
use crate::search::{Finding, run_alone};
use crate::space::outline::OutlineSymmetry;
use crate::table::{Cache, Store};
use crate::testing::{
    Features, Reference, layers_from, random_goal, random_puzzle, random_state, seeded,
};

fn engine(puzzle: &Puzzle, options: Options) -> Permutation {
    let context = Context::new(Options { cache: Cache::Off, ..options });
    Permutation::new(puzzle, &Structure::new(puzzle).into(), &context.into())
}

/// Targets that nothing else holds, so that a test can change them.
pub(super) fn aimed(puzzle: &Puzzle, start: &State, goal: &Goal, options: Options) -> Aimed {
    let engine = engine(puzzle, options);
    engine.aim(start, goal, engine.context.deadline()).unwrap()
}

/// The table of each source that has at most `entries`, and the symmetries.
fn databases(
    target: &GoalTables,
    entries: f64,
    narrow: bool,
) -> (Vec<Database>, Vec<OutlineSymmetry>) {
    let GoalTables { outline, context, growth, .. } = target;
    let chooser = Chooser::new(
        outline,
        OutlineSymmetry::all(&target.encoder, outline, &target.context.threads),
        *growth,
    );
    let build = |source| {
        let mut projection = chooser.offer(outline, &source, entries, f64::INFINITY)?;
        if narrow && outline.moves.iter().all(|step| step.cost == 1) {
            projection.narrow();
        }
        let deadline = context.deadline();
        let mut database =
            Database::new(outline, &chooser.symmetries, &projection, context, deadline).unwrap();
        database.fill(outline, context, context.deadline()).unwrap();
        Some(database)
    };
    (chooser.sources(outline, entries).into_iter().filter_map(build).collect(), chooser.symmetries)
}

fn heuristic(target: &GoalTables, entries: f64, narrow: bool, radii: usize) -> PdbHeuristic {
    let (GoalTables { outline, context, .. }, sample_set) = (target, SampleSet::new(target));
    let (databases, symmetries) = databases(target, entries, narrow);
    let tables: Vec<_> =
        databases.into_iter().map(|d| sample_set.measure(d, target, &symmetries)).collect();
    let views = sample_set.select(&tables.iter().collect::<Vec<_>>(), 0, outline.moves.len());
    PdbHeuristic::new(outline, &symmetries, perimeters(target, radii), &views, &context.budget)
        .unwrap()
}

/// The plain one, and that of the quotient however small it is, each with so many filters.
pub(super) fn perimeters(target: &GoalTables, radii: usize) -> Vec<Perimeter> {
    let (outline, deadline) = (&target.outline, target.context.deadline());
    let symmetries = OutlineSymmetry::all(&target.encoder, outline, &target.context.threads);
    let quotient =
        PerimeterSeries::can_look_ahead(outline).then(|| OrbitAbstraction::by_squares(outline).0);
    let widened = |quotient| {
        let mut series = PerimeterSeries::new(target, &symmetries, quotient).unwrap();
        for index in 0..radii {
            let Some(mut offer) = series.offers(target).next() else { break };
            // A large forecast makes the threads share the fill, and its first part longer.
            offer.states *= [1.0, 1e3, 1e2][index % 3];
            series.add(offer, target, deadline).unwrap().unwrap();
        }
        series.perimeter
    };
    std::iter::once(None).chain(quotient.as_deref().map(Some)).map(widened).collect()
}

/// The solutions and the nodes, with this heuristic and no other, or else with the engine's own.
fn solve(
    targets: &Aimed,
    pruning: Option<Arc<PdbHeuristic>>,
    grain: Grain,
    (start, goal): (&State, &Goal),
) -> (Vec<Vec<Move>>, u64) {
    let (context, work) = (&*targets[0].0.context, Work::explained(None));
    let (_busy, deadline) = (context.threads.occupy(), context.deadline().metered(&work));
    let prepare = |deadline: Deadline<'_>| {
        let kernel = match &pruning {
            Some(pruning) => PermutationKernel::guided_by(targets.clone(), vec![pruning.clone()]),
            None => PermutationKernel::new(targets.clone(), deadline)?,
        };
        kernel.reduced_by_symmetry(deadline).map(Ok)
    };
    let mut ida = Ida::new(context, Query::new(start, goal, deadline), prepare);
    ida.grain = grain;
    // Where rounds are cut very fine, they also pause after every part.
    match run_alone(&mut ida, deadline, grain.part.saturating_pow(4)) {
        Some(Finding::Solved(found)) => (found, work.stats(Default::default()).unwrap().nodes),
        other => panic!("{other:?}"),
    }
}

/// A puzzle without slides; every other one has symmetries.
fn random_case(seed: u64) -> (Puzzle, State, Goal) {
    let rng = &mut seeded(seed);
    let idle_cells = if seed.is_multiple_of(8) { 5 } else { 0 };
    let mut puzzle = match seed % 2 {
        0 => random_puzzle(rng, Features { slides: false, idle_cells, ..Features::ALL }),
        _ => symmetric_case(seed).puzzle,
    };
    if rng.random_bool(0.3) {
        puzzle = puzzle.with_closure(Closure::Inverses).unwrap_or(puzzle);
    }
    let goal = match rng.random_bool(0.4) {
        true => Goal::from(puzzle.solved()),
        false => random_goal(rng, &puzzle).with_wildcards(0),
    };
    (puzzle.clone(), random_state(rng, &puzzle), goal)
}

#[test]
fn agrees_with_plain_search() {
    let (mut compared, mut ruled) = (0, 0);
    for seed in 0..5000 {
        let (rng, (puzzle, start, goal)) = (&mut seeded(!seed), random_case(seed));
        let wanted = *[Wanted::Any, Wanted::First, Wanted::All].choose(rng).unwrap();
        let (limit, threads) = (NonZeroUsize::new(30), NonZeroUsize::new(2));
        let options = Options { wanted, limit, threads, ..Options::default() };
        let most = if wanted == Wanted::All { 30 } else { 1 };
        let expected = Reference::new(&puzzle, &start, &goal).solutions(most);
        let cheapest = puzzle.search_moves().iter().map(|&step| puzzle.cost(&[step])).min();
        let depth = expected.first().zip(cheapest).map(|(first, least)| puzzle.cost(first) / least);
        if depth.is_none_or(|depth| !(1..=9).contains(&depth)) {
            continue;
        }
        let mut targets = aimed(&puzzle, &start, &goal, options);
        let [(target, _)] = &mut targets[..] else { continue };
        let GoalTables { outline, move_set, .. } = Arc::get_mut(target).unwrap();
        move_set.cpu = *CpuLevel::available().choose(rng).unwrap();
        if !puzzle.has_rules() {
            let lesson = Lesson { outline, effects: &outline.effects, keeps_ties: most > 1 };
            move_set.automaton = Automaton::from_words(lesson, rng.random_range(0..2000));
        }
        let target = target.clone();
        let heuristic =
            heuristic(&target, rng.random_range(20.0..900.0), rng.random(), rng.random_range(0..5));
        let (sifted, part) =
            (*[0, u64::MAX].choose(rng).unwrap(), *[3, 1 << 40].choose(rng).unwrap());
        let (found, _) = solve(
            &targets,
            Some(heuristic.into()),
            Grain { sifted, part, ..Grain::default() },
            (&start, &goal),
        );
        if wanted == Wanted::Any && puzzle.common_cost().is_some() {
            assert_eq!(found[0].len(), expected[0].len(), "seed {seed}");
            assert!(goal.accepts(&puzzle.apply(&start, &found[0]).unwrap()), "seed {seed}");
        } else {
            assert_eq!(found, expected, "seed {seed}");
        }
        (compared, ruled) = (compared + 1, ruled + usize::from(puzzle.has_rules()));
    }
    assert!(compared > 800 && ruled > 80, "{compared} {ruled}");
}

/// Puzzles with few enough states to list, and enough for every part of a table to be used.
pub(super) fn middling_puzzles() -> Vec<Puzzle> {
    let builtin = |name| Puzzle::builtin(name).unwrap();
    let names = ["pancake:7", "burnt-pancake:5", "topspin:7,4", "loopover:2x4", "lrx:7"];
    let mut puzzles: Vec<Puzzle> = names.map(builtin).into();
    puzzles.push(builtin("cube:2").with_moves(&["U", "R"]).unwrap());
    puzzles.push(builtin("cube:3").with_moves(&["U2", "D2", "R2", "L2"]).unwrap());
    puzzles
}

#[test]
fn no_view_of_a_table_exceeds_the_true_distance() {
    let (mut reduced, mut inverted) = (0, 0);
    for (puzzle, narrow) in middling_puzzles().iter().zip([false, true].into_iter().cycle()) {
        let goal = Goal::from(puzzle.solved());
        let (target, _) = aimed(puzzle, puzzle.solved(), &goal, Options::default()).remove(0);
        let (outline, (databases, symmetries)) =
            (&target.outline, databases(&target, 6000.0, narrow));
        let layers = layers_from(puzzle, puzzle.solved());
        let encoded = |state| target.encoder.encode(state, outline).unwrap();
        let states =
            (0..).zip(&layers).flat_map(|(d, layer)| layer.iter().step_by(7).map(move |s| (d, s)));
        let states: Vec<(u32, Vec<u8>)> =
            states.map(|(distance, s)| (distance, encoded(s))).collect();
        let mut best = 0;
        for database in &databases {
            let plain = Reader::new(database, outline, &symmetries, View::default());
            let ways = [false, database.can_invert(outline)];
            for view in (0..symmetries.len())
                .flat_map(|symmetry| ways.map(|inverts| View { symmetry, inverts }))
            {
                let reader = Reader::new(database, outline, &symmetries, view);
                for (distance, state) in &states {
                    let place = reader.place(database, state);
                    let state = if view.inverts { outline.inverse(state) } else { state.clone() };
                    let symmetry = &symmetries[view.symmetry];
                    let seen = symmetry.image(&state);
                    let bounds = database.bounds_through(outline, &plain, symmetry, &[state]);
                    assert_eq!(bounds, [database.entries().bound(place)], "{}", puzzle.name());
                    assert_eq!(place, plain.place(database, &seen), "{}", puzzle.name());
                    assert!(database.entries().bound(place) <= *distance, "{}", puzzle.name());
                    best = best.max(database.entries().bound(place));
                }
                (reduced, inverted) =
                    (reduced.max(view.symmetry), inverted + usize::from(view.inverts));
            }
        }
        assert!(best >= 3, "{}", puzzle.name());
    }
    assert!(reduced >= 7 && inverted > 0, "{reduced} {inverted}");
}

/// Little but checksums would tell if a stored table's entries were in another order.
#[test]
fn a_stored_pattern_database_has_the_entries_that_are_filled_today() {
    let name = "pattern1-8682369378cd12152011d7b281335582.table";
    let (stored, cache) = (
        concat!(env!("CARGO_MANIFEST_DIR"), "/../permutant-cli/tests/stored/table-1"),
        tempfile::tempdir().unwrap(),
    );
    std::fs::copy(format!("{stored}/{name}"), cache.path().join(name)).unwrap();
    let (cube, store) =
        (Puzzle::builtin("cube:3").unwrap(), Store::new(Cache::Folder(cache.path().into())));
    let (target, _) =
        aimed(&cube, cube.solved(), &Goal::from(cube.solved()), Options::default()).remove(0);
    let GoalTables { outline, context, growth, .. } = &*target;
    let chooser = Chooser::new(
        outline,
        OutlineSymmetry::all(&target.encoder, outline, &target.context.threads),
        *growth,
    );
    let (sources, deadline) = (chooser.sources(outline, series::TIERS[0]), context.deadline());
    let offers = sources.iter().flat_map(|source| {
        [4e6, 8e6, 2e7].map(|bytes| chooser.offer(outline, source, series::TIERS[2], bytes))
    });
    let (projection, body) = (offers.flatten())
        .find_map(|projection| {
            let key = Database::key(outline, &chooser.symmetries, &projection);
            Some((
                projection,
                store.load::<u64>(&key, &context.budget, &context.threads, deadline).unwrap()?,
            ))
        })
        .unwrap();
    let mut database =
        Database::new(outline, &chooser.symmetries, &projection, context, deadline).unwrap();
    database.fill(outline, context, deadline).unwrap();
    assert!(*database.body() == *body);
}

/// The whole engine on one thread. With `entries`, it has those tables and no others.
fn solve_scramble(
    puzzle: &Puzzle,
    scramble: &str,
    goal: &Goal,
    entries: Option<f64>,
) -> (usize, u64) {
    let start = puzzle.apply(puzzle.solved(), &puzzle.parse_moves(scramble).unwrap()).unwrap();
    let goal = &crate::solver::Facing::default().narrow(puzzle, &start, goal);
    let options = Options { threads: NonZeroUsize::new(1), ..Options::default() };
    let targets = aimed(puzzle, &start, goal, options);
    let pruning = |entries| Arc::new(heuristic(&targets[0].0, entries, false, 3));
    let (found, nodes) = solve(&targets, entries.map(pruning), Grain::default(), (&start, goal));
    assert!(goal.accepts(&puzzle.apply(&start, &found[0]).unwrap()));
    (found[0].len(), nodes)
}

/// Any change here is a change in how the search behaves. Lengths must never change.
#[test]
fn node_counts_are_pinned() {
    let cases = [
        ("cube:3", "R U F2 D' L B2 U' R2 F D", (10, 3041)),
        ("cube:4", "Rw U F2 Uw' L B2 Fw", (7, 1254)),
        ("skewb", "R U L' B R' U L B' U", (8, 58)),
        ("loopover:4x4", "R1 D2 R3 D1 R2 D4 R1 D3 R4 D2", (10, 8165)),
        ("topspin:12,4", "X L X L L X R X L L L X L X R R X", (17, 46)),
    ];
    let solved = |(name, scramble, _): (&str, &str, _)| {
        let puzzle = Puzzle::builtin(name).unwrap();
        solve_scramble(&puzzle, scramble, puzzle.goal(), Some(3e5))
    };
    assert_eq!(cases.map(solved), cases.map(|case| case.2));
}

#[test]
fn a_search_that_takes_up_its_first_tables_half_way_is_still_optimal() {
    let puzzle = Puzzle::builtin("cube:3").unwrap().with_moves(&["U", "R", "F"]).unwrap();
    let mut have_tables = Vec::new();
    for length in [10, 16] {
        let moves = "R2 F2 U R2 U2 F2 U' F' R U2 F U2 F U R2 F'".split(' ');
        let scramble = Vec::from_iter(moves.take(length)).join(" ");
        let start = puzzle.apply(puzzle.solved(), &puzzle.parse_moves(&scramble).unwrap()).unwrap();
        let targets = aimed(&puzzle, &start, puzzle.goal(), Options::default());
        let (found, _) = solve(&targets, None, Grain::default(), (&start, puzzle.goal()));
        assert_eq!(found[0].len(), length);
        let target = &targets[0].0;
        have_tables
            .push(target.with_tiers(target.context.deadline(), |own| own.heuristic.has_probes()));
    }
    assert_eq!(have_tables, [Ok(false), Ok(true)]);
}

#[test]
fn a_symmetric_start_takes_fewer_nodes_to_the_same_first_solution() {
    let cube = Puzzle::builtin("cube:3").unwrap();
    let scramble = cube.parse_moves("U D' R L' F B' U D' R2 L2").unwrap();
    let start = cube.apply(cube.solved(), &scramble).unwrap();
    let [first, all] = [Wanted::First, Wanted::All].map(|wanted| {
        let options = Options { wanted, threads: NonZeroUsize::new(1), ..Options::default() };
        let targets = aimed(&cube, &start, cube.goal(), options);
        let pruning = Arc::new(heuristic(&targets[0].0, 1e4, false, 4));
        solve(
            &targets,
            Some(pruning),
            Grain { part: 30, ..Grain::default() },
            (&start, cube.goal()),
        )
    });
    assert_eq!(first.0, all.0[..1]);
    assert!(first.1 * 4 < all.1, "{} {}", first.1, all.1);
}

#[test]
fn patterns_with_too_many_states_together_are_searched_apart() {
    let cube = Puzzle::builtin("cube:3").unwrap();
    let cross = |face: usize| {
        let mut pattern = vec![crate::puzzle::Want::Any; cube.cells()];
        let orbits = cube.info(cube.solved(), &Options::default()).unwrap().orbits.unwrap();
        let edges =
            orbits.into_iter().flat_map(|orbit| orbit.slots).filter(|cells| cells.len() == 2);
        for cell in edges.filter(|cells| cells.iter().any(|cell| cell / 9 == face)).flatten() {
            pattern[cell] = crate::puzzle::Want::Piece(cube.solved().pieces[cell]);
        }
        Goal::new(vec![pattern])
    };
    let scramble = "R U F2 D' L B2 U' R2 F D L2 B' U2 R F'";
    let length = |goal: &Goal| solve_scramble(&cube, scramble, goal, None).0;
    let any = (0..6).map(cross).reduce(Goal::or).unwrap();
    assert_eq!(aimed(&cube, cube.solved(), &any, Options::default()).len(), 6);
    assert_eq!(Some(length(&any)), (0..6).map(|face| length(&cross(face))).min());
}

#[test]
fn targets_of_one_shape_share_their_tables() {
    let puzzle = Puzzle::builtin("burnt-pancake:9").unwrap();
    let (engine, rng) = (engine(&puzzle, Options::default()), &mut seeded(3));
    let [a, b] = [(); 2].map(|()| {
        let goal = Goal::from(&random_state(rng, &puzzle));
        engine.aim(puzzle.solved(), &goal, engine.context.deadline()).unwrap().remove(0).0
    });
    assert!(Arc::ptr_eq(&a, &b));
}

/// Swaps of neighbours, with pieces 1 and 3 never side by side.
fn walled(cells: usize) -> Puzzle {
    let swaps: String = (1..cells).map(|at| format!("s{at}x = '({at} {})'\n", at + 1)).collect();
    let puzzle = Puzzle::from_definition(&format!("[moves]\n{swaps}")).unwrap();
    let pair = |at: usize, [a, b]: [&str; 2]| vec![(at, a.to_owned()), (at + 1, b.to_owned())];
    let rules = (0..cells - 1).flat_map(|at| [pair(at, ["1", "3"]), pair(at, ["3", "1"])]);
    puzzle.edited(|setup| setup.forbidden = rules.collect()).unwrap()
}

#[test]
fn the_first_of_countless_solutions_is_found_without_listing_them() {
    let puzzle = walled(9);
    let start = puzzle.parse_state("9 8 7 6 5 4 1 2 3").unwrap();
    let options = Options { wanted: Wanted::First, cache: Cache::Off, ..Options::default() };
    let expected =
        crate::Solver::new(&puzzle, options.clone()).solve(&start, puzzle.goal()).unwrap();
    let options = Options { time: Some(std::time::Duration::from_secs(60)), ..options };
    let targets = aimed(&puzzle, &start, puzzle.goal(), options);
    let (found, _) = solve(&targets, None, Grain::default(), (&start, puzzle.goal()));
    assert_eq!(found, expected.solutions);
}
