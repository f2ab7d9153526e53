//! Whole solutions, against the plain model.

pub(super) mod parts;

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::time::Duration;

use rand::prelude::*;

use crate::analysis::Structure;
use crate::options::{Context, Options};
use crate::perm::Transform;
use crate::puzzle::setup::{Generator, NamedPiece, Setup};
use crate::puzzle::{Closure, Goal, Puzzle, State, Want};
use crate::resources::{Quota, Work};
use crate::search::Query;
use crate::search::suboptimal::Suboptimal;
use crate::search::suboptimal::best::Best;
use crate::table::Cache;
use crate::testing::{Case, Features, Reference, random_goal, random_puzzle, random_state, seeded};

pub(super) const GROUPS: Features = Features { slides: false, forbidden: false, ..Features::ALL };

pub(super) fn context(cache: Cache) -> Arc<Context> {
    Arc::new(Context::new(Options { cache, threads: NonZeroUsize::new(1), ..Options::default() }))
}

/// The costs of the first solution and of the improved one, both replayed.
fn costs(puzzle: &Puzzle, (start, goal): (&State, &Goal), time: Duration) -> Option<[u64; 2]> {
    let (context, best) = (context(Cache::Off), Best::new(puzzle));
    let fast = Suboptimal::new(puzzle, &Arc::new(Structure::new(puzzle)), &context);
    let query = Query::new(start, goal, context.deadline());
    let replayed = || {
        let moves = best.moves()?;
        assert!(moves.iter().all(|step| puzzle.search_moves().contains(step)));
        assert!(goal.accepts(&puzzle.apply(start, &moves).unwrap()));
        Some(best.cost())
    };
    fast.begin(query, &best).unwrap();
    let first = replayed()?;
    let _ = fast.improve(Query { deadline: query.deadline.within(time), ..query }, &best);
    Some([first, replayed()?])
}

fn uniform_state(puzzle: &Puzzle, rng: &mut impl Rng) -> State {
    let (structure, context) = (Structure::new(puzzle), context(Cache::Off));
    let quota = Quota::new(Structure::MOST_STEPS, &context.budget, context.deadline());
    structure.class(puzzle.solved(), &quota).unwrap().unwrap().draw(rng)
}

/// Up to three orbits of up to 14 pieces, which may be twisted or alike, under moves that may be
/// one-way and cost more than others.
fn large_puzzle(rng: &mut impl Rng) -> Puzzle {
    let (mut setup, mut sets) = (Setup::default(), Vec::new());
    for _ in 0..rng.random_range(1..=3) {
        let (first, count) = (setup.solved.len(), rng.random_range(3..=14));
        let kinds = *[2, 4, 100, 100].choose(rng).unwrap();
        setup.solved.extend((0..count).map(|cell| NamedPiece::upright(first + cell % kinds)));
        setup.orientations.resize(first + count, *[1, 1, 2, 3].choose(rng).unwrap());
        sets.push(Vec::from_iter(first..first + count));
    }
    for name in 0..rng.random_range(2..=5) {
        let cells = setup.solved.len();
        let (mut sources, mut twists) = (Vec::from_iter(0..cells), vec![0; cells]);
        for set in &mut sets {
            set.shuffle(rng);
            let cycle = &set[..rng.random_range(0..=set.len().min(7))];
            for (index, &cell) in cycle.iter().enumerate() {
                sources[cell] = cycle[(index + 1) % cycle.len()];
                twists[cell] = rng.random_range(0..setup.orientations[cell]);
            }
        }
        let step = Generator::new(
            format!("m{name}x"),
            Transform::from_sources(&sources, &twists).unwrap(),
        );
        setup.generators.push(Generator { cost: *[1, 1, 1, 3].choose(rng).unwrap(), ..step });
    }
    setup.closure = *[Closure::None, Closure::Inverses].choose(rng).unwrap();
    Puzzle::new(setup).unwrap()
}

#[test]
fn whatever_can_be_solved_is() {
    for seed in 0..1000 {
        let rng = &mut seeded(seed);
        let puzzle = random_puzzle(rng, Features { idle_cells: seed as usize % 3, ..GROUPS });
        let (start, goal) = (random_state(rng, &puzzle), random_goal(rng, &puzzle));
        if !goal.accepts(&start) {
            let least = Reference::new(&puzzle, &start, &goal).cost();
            let found = costs(&puzzle, (&start, &goal), Duration::from_millis(3));
            assert_eq!(found.is_some(), least.is_some(), "seed {seed}");
        }
    }
}

#[test]
fn large_random_puzzles_are_solved_for_any_kind_of_goal() {
    for seed in 0..40 {
        let rng = &mut seeded(seed);
        let puzzle = large_puzzle(rng);
        let (start, end) = (uniform_state(&puzzle, rng), uniform_state(&puzzle, rng));
        let openness = [0.0, 0.0, 0.3][seed as usize % 3];
        let want = |&piece| if rng.random_bool(openness) { Want::Any } else { Want::Piece(piece) };
        let goal = Goal::new(vec![end.pieces.iter().map(want).collect()])
            .with_wildcards(seed as usize % 4 / 3 * 3);
        let found = costs(&puzzle, (&start, &goal), Duration::from_millis(20));
        assert!(found.is_some() || goal.accepts(&start), "seed {seed}");
    }
}

#[test]
fn built_in_puzzles_of_every_size_are_solved() {
    for name in ["cube:8", "lx:12", "burnt-pancake:12", "topspin:20,4", "loopover:15x15", "skewb"] {
        let puzzle = Puzzle::builtin(name).unwrap();
        let start = uniform_state(&puzzle, &mut seeded(1));
        assert!(costs(&puzzle, (&start, puzzle.goal()), Duration::ZERO).is_some(), "{name}");
    }
}

#[test]
fn groups_without_cycles_of_three_are_solved() {
    let ring = |step: usize| Vec::from_iter((0..24).map(|cell| (cell + step) % 24));
    let lamps = format!("orientations = 2\n[moves]\nL = {:?}\nT = '(1^1)'", ring(1));
    let blocks = format!("[moves]\nL = {:?}\nX = '(1 4)(2 5)(3 6)'\nT = '(1 2)'", ring(3));
    for definition in [lamps, blocks] {
        let puzzle = Puzzle::from_definition(&definition).unwrap();
        let start = uniform_state(&puzzle, &mut seeded(1));
        assert!(costs(&puzzle, (&start, puzzle.goal()), Duration::ZERO).is_some(), "{definition}");
    }
}

#[test]
fn wildcards_cover_what_no_move_can_mend() {
    let puzzle = Puzzle::builtin("loopover:5x5").unwrap();
    let mut start = uniform_state(&puzzle, &mut seeded(1));
    start.pieces.swap(0, 1);
    let solve = |wildcards| {
        costs(&puzzle, (&start, &puzzle.goal().clone().with_wildcards(wildcards)), Duration::ZERO)
    };
    assert_eq!([solve(1).is_some(), solve(2).is_some()], [false, true]);
}

#[test]
fn the_rules_are_kept() {
    let (mut solvable, mut solved) = (0, 0);
    for Case { puzzle, start, goal } in (0..600).map(Case::random) {
        if puzzle.has_rules() && !goal.accepts(&start) {
            let least = Reference::new(&puzzle, &start, &goal).cost();
            let found = costs(&puzzle, (&start, &goal), Duration::from_millis(20));
            assert!(found.is_none_or(|[_, cost]| least.is_some_and(|least| least <= cost)));
            solvable += usize::from(least.is_some());
            solved += usize::from(found.is_some());
        }
    }
    assert!(solvable >= 10 && solved == solvable, "{solved} of {solvable}");
}

#[test]
fn a_bandaged_cube_is_solved_in_the_group_of_its_shape() {
    let cube = Puzzle::builtin("cube:3").unwrap();
    let puzzle = cube.edited(|setup| {
        setup.solved = (0..54).map(NamedPiece::upright).collect();
        (setup.goals, setup.rotations, setup.colours) = Default::default();
        setup.blocks = vec![vec!["0".into(), "1".into()]];
    });
    let (puzzle, rng) = (puzzle.unwrap(), &mut seeded(1));
    let mut start = puzzle.solved().clone();
    for _ in 0..300 {
        start =
            puzzle.apply(&start, &[*puzzle.search_moves().choose(rng).unwrap()]).unwrap_or(start);
    }
    assert!(costs(&puzzle, (&start, puzzle.goal()), Duration::ZERO).is_some());
}

#[test]
fn first_solutions_do_not_collapse_at_a_size() {
    for (name, most) in
        [("pancake:600", 900), ("burnt-pancake:300", 600), ("cube:13", 25 * 13 * 13)]
    {
        let puzzle = Puzzle::builtin(name).unwrap();
        let start = uniform_state(&puzzle, &mut seeded(1));
        let [first, _] = costs(&puzzle, (&start, puzzle.goal()), Duration::ZERO).unwrap();
        assert!(first <= most, "{name}: {first}");
    }
}

/// By cycles alone it takes about 120 moves.
#[test]
fn graded_gaps_lead_most_of_the_way_on_a_loopover() {
    let (puzzle, context) = (Puzzle::builtin("loopover:7x7").unwrap(), context(Cache::Off));
    let (start, work) = (uniform_state(&puzzle, &mut seeded(1)), Work::default());
    let fast = Suboptimal::new(&puzzle, &Arc::new(Structure::new(&puzzle)), &context);
    let (deadline, best) = (context.deadline().metered(&work), Best::new(&puzzle));
    fast.begin(Query::new(&start, puzzle.goal(), deadline), &best).unwrap();
    let _ = fast.improve(Query::new(&start, puzzle.goal(), deadline.counted(1 << 30)), &best);
    assert!(best.cost() < 100, "{}", best.cost());
}

#[test]
fn blocks_of_pieces_are_solved_before_the_pieces_in_them() {
    let rng = &mut seeded(1);
    let mut step = |name: char| {
        let mut blocks = Vec::from_iter(0..12);
        blocks.shuffle(rng);
        let cells = blocks.into_iter().flat_map(|block| {
            let mut own = [0, 1, 2, 3, 4].map(|piece| 5 * block + piece);
            own.shuffle(rng);
            own
        });
        format!("{name} = {:?}\n", Vec::from_iter(cells))
    };
    let moves = String::from_iter(['A', 'B', 'C'].map(&mut step));
    let puzzle =
        Puzzle::from_definition(&format!("closure = 'inverses'\n[moves]\n{moves}")).unwrap();
    let start = uniform_state(&puzzle, rng);
    let [first, _] = costs(&puzzle, (&start, puzzle.goal()), Duration::ZERO).unwrap();
    assert!(first < 20_000, "{first}");
}

#[test]
fn runs_that_are_each_too_short_for_the_tables_come_to_use_them() {
    let (folder, puzzle) = (tempfile::tempdir().unwrap(), Puzzle::builtin("cube:3").unwrap());
    let start = uniform_state(&puzzle, &mut seeded(1));
    let short_run = |_| {
        let (context, work) = (context(Cache::Folder(folder.path().into())), Work::default());
        let fast = Suboptimal::new(&puzzle, &Arc::new(Structure::new(&puzzle)), &context);
        let (deadline, best) = (context.deadline().metered(&work), Best::new(&puzzle));
        fast.begin(Query::new(&start, puzzle.goal(), deadline), &best).unwrap();
        let _ =
            fast.improve(Query::new(&start, puzzle.goal(), deadline.counted(100_000_000)), &best);
        best.cost()
    };
    let runs = (0..40).map(short_run).position(|cost| cost <= 22);
    assert!(runs > Some(1), "{runs:?}");
}
