use std::num::NonZeroUsize;

use rand::Rng;
use rand::seq::IndexedRandom;

use super::*;
use crate::bound::projection::{Chooser, Database};
use crate::options::Options;
use crate::puzzle::{Closure, Goal};
use crate::table::Cache;
use crate::testing::{Case, Reference, layers_from, random_state, seeded};

fn engine(puzzle: &Puzzle, goal: &State, options: Options) -> Option<Informed> {
    let context = Arc::new(Context::new(Options { cache: Cache::Off, ..options }));
    Informed::new(
        puzzle,
        goal,
        &context,
        &mut Effort::new(u64::MAX, &context.budget, context.watch()),
    )
}

/// The bound from tables of at most `entries` entries.
fn probes(engine: &Informed, entries: f64) -> Probes {
    let Informed { skeleton, context, .. } = engine;
    let build = |projection| {
        let mut database = Database::new(skeleton, projection, context, context.watch()).unwrap();
        database.fill(context, context.watch()).unwrap();
        Arc::new(database)
    };
    let projections = Chooser::new(skeleton).choose(skeleton, entries, 2);
    Probes::new(&projections.iter().map(build).collect::<Vec<_>>(), engine.views())
}

/// Solves with this bound and no other.
fn solve<G: Guide>(
    engine: &Informed,
    guide: &G,
    node: G::Node,
    start: &State,
) -> Vec<Vec<crate::Move>> {
    let (codes, mut attempt) = (engine.skeleton.encode(start).unwrap(), Attempt::default());
    let _shift = engine.context.threads.start_shift();
    let mut rounds = std::iter::repeat_with(|| {
        engine.search(&mut attempt, guide, node.clone(), &codes, engine.context.watch())
    });
    let found =
        rounds.find_map(|found| Some(found.unwrap()).filter(|found| !found.is_empty())).unwrap();
    found
        .iter()
        .map(|steps| {
            steps.iter().map(|&step| engine.skeleton.moves[usize::from(step)].id).collect()
        })
        .collect()
}

#[test]
fn agrees_with_plain_search_under_each_bound() {
    let mut compared = 0;
    for seed in 0..4000 {
        let (rng, Case { puzzle, .. }) = (&mut seeded(seed), Case::random(seed));
        let Ok(puzzle) =
            puzzle.with_closure(*[Closure::Inverses, Closure::Powers].choose(rng).unwrap())
        else {
            continue;
        };
        let (start, goal) = (random_state(rng, &puzzle), random_state(rng, &puzzle));
        let wanted = *[Wanted::First, Wanted::All].choose(rng).unwrap();
        let options = Options {
            wanted,
            limit: NonZeroUsize::new(30),
            threads: NonZeroUsize::new(2),
            ..Options::default()
        };
        let Some(mut engine) = engine(&puzzle, &goal, options) else { continue };
        let expected = Reference::new(&puzzle, &start, &Goal::from(&goal))
            .solutions(engine.context.most_solutions());
        if expected.first().is_none_or(|first| !(1..=12).contains(&first.len())) {
            continue;
        }
        engine.grain = Grain {
            sifted: *[0, u64::MAX].choose(rng).unwrap(),
            part: *[3, 1 << 40].choose(rng).unwrap(),
        };
        engine.automaton =
            Automaton::learn(&engine.skeleton, rng.random_range(0..2000), wanted == Wanted::All);
        let probes = probes(&engine, rng.random_range(20.0..400.0));
        let cursors = probes.measure(&puzzle, &engine.skeleton, engine.views(), &start).unwrap();
        assert_eq!(solve(&engine, &probes, cursors, &start), expected, "seed {seed}");
        if let Some(gaps) = Gaps::of(&engine.skeleton, 0).filter(|_| expected[0].len() <= 6) {
            let contents =
                Gaps::contents(&engine.skeleton, &engine.skeleton.encode(&start).unwrap());
            assert_eq!(
                solve(&engine, &gaps, (contents, gaps.broken(&contents)), &start),
                expected,
                "seed {seed}"
            );
        }
        compared += 1;
    }
    assert!(compared > 300, "{compared}");
}

#[test]
fn no_bound_exceeds_the_true_distance() {
    let builtin = |name| Puzzle::builtin(name).unwrap();
    let cube = builtin("cube:2").with_moves(&["U", "R"]).unwrap();
    for puzzle in [
        builtin("pancake:7"),
        builtin("burnt-pancake:5"),
        builtin("topspin:7,4"),
        builtin("loopover:2x3"),
        cube,
    ] {
        let engine = engine(&puzzle, puzzle.solved(), Options::default()).unwrap();
        let (probes, gaps) = (probes(&engine, 3000.0), Gaps::of(&engine.skeleton, 0).unwrap());
        let mut best = 0;
        for (distance, layer) in (0..).zip(layers_from(&puzzle, puzzle.solved())) {
            for state in layer.iter().step_by(3) {
                let tabled = probes.estimate(
                    &probes.measure(&puzzle, &engine.skeleton, engine.views(), state).unwrap(),
                );
                let contents =
                    Gaps::contents(&engine.skeleton, &engine.skeleton.encode(state).unwrap());
                assert!(
                    tabled.max(gaps.bound(gaps.broken(&contents))) <= distance,
                    "{}",
                    puzzle.name()
                );
                best = best.max(tabled);
            }
        }
        assert!(best >= 3, "{}", puzzle.name());
    }
}

#[test]
fn adjacencies_are_found_for_a_stack_of_pancakes_and_not_for_a_cube() {
    let gaps = |name| {
        let puzzle = Puzzle::builtin(name).unwrap();
        let engine = engine(&puzzle, puzzle.solved(), Options::default()).unwrap();
        let mut alternate = engine.skeleton.origin.clone();
        alternate.sort_by_key(|code| code % 2 == 0);
        engine
            .gaps
            .map(|gaps| gaps.bound(gaps.broken(&Gaps::contents(&engine.skeleton, &alternate))))
    };
    assert_eq!((gaps("pancake:20"), gaps("cube:3")), (Some(20), None));
}
