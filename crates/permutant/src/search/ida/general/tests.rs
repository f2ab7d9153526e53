use std::num::NonZeroUsize;

use rand::seq::IndexedRandom;

use super::*;
use crate::options::{Options, Wanted};
use crate::search::ida::round::Grain;
use crate::search::{Finding, run_alone};
use crate::testing::{Case, Reference, random_state, seeded};

#[test]
fn no_heuristic_exceeds_the_true_distance() {
    let mut positive = vec![0; GENERAL.len()];
    for seed in 0..1500 {
        let Case { puzzle, start, goal } = Case::random(seed);
        let engine = General::new(&puzzle, &Context::new(Options::default()).into());
        let query = Query::new(&start, &goal, engine.context.deadline());
        let Ok(Ok(mut search)) = engine.prepare(query) else { continue };
        for state in &[0, 1].map(|draw| random_state(&mut seeded(2 * seed + draw), &puzzle)) {
            let Some(cost) = Reference::new(&puzzle, state, &goal).cost() else { continue };
            search.start = search.encoding.pack(state);
            for (build, positive) in GENERAL.iter().zip(&mut positive) {
                let subject = Subject { puzzle: &puzzle, goal: &goal, encoding: &search.encoding };
                search.heuristics = Vec::from_iter(build(subject));
                let bound = u64::from(search.least_bound(0)) * search.units.unit;
                assert!(bound <= cost, "seed {seed}");
                *positive += usize::from(bound > search.space.cheapest());
            }
        }
    }
    assert!(positive.iter().all(|&count| count > 20), "each must tell something: {positive:?}");
}

#[test]
fn children_that_take_several_batches_are_all_searched() {
    let puzzle = Puzzle::builtin("pancake:200").unwrap();
    let start = puzzle.apply(puzzle.solved(), &puzzle.parse_moves("R190 R7").unwrap()).unwrap();
    let engine = General::new(&puzzle, &Context::new(Options::default()).into());
    let query = Query::new(&start, puzzle.goal(), engine.context.deadline());
    let _busy = engine.context.threads.occupy();
    let finding = run_alone(&mut *engine.start(query).unwrap(), query.deadline, u64::MAX);
    assert_eq!(finding, Some(Finding::Solved(vec![puzzle.parse_moves("R7 R190").unwrap()])));
}

#[test]
fn agrees_with_plain_search() {
    let mut compared = 0;
    for seed in 0..4000 {
        let (rng, Case { puzzle, start, goal }) = (&mut seeded(!seed), Case::random(seed));
        let wanted = *[Wanted::First, Wanted::All].choose(rng).unwrap();
        let (limit, threads) = (NonZeroUsize::new(30), NonZeroUsize::new(2));
        let context = Context::new(Options { wanted, limit, threads, ..Options::default() });
        let expected = Reference::new(&puzzle, &start, &goal).solutions(context.most_solutions());
        let depth = expected.first().map(|first| puzzle.cost(first) / puzzle.least_cost().max(1));
        if depth.is_none_or(|depth| !(1..=8).contains(&depth)) {
            continue;
        }
        let engine = General::new(&puzzle, &context.into());
        let query = Query::new(&start, &goal, engine.context.deadline());
        let width = *[1, 1, 2, 3].choose(rng).unwrap();
        let prepare =
            |_: Deadline<'_>| Ok(engine.prepare(query)?.map(|own| GeneralKernel { width, ..own }));
        let (mut ida, _busy) =
            (Ida::new(&engine.context, query, prepare), engine.context.threads.occupy());
        ida.grain = Grain {
            sifted: *[0, u64::MAX].choose(rng).unwrap(),
            part: *[3, 1 << 40].choose(rng).unwrap(),
        };
        if let Some(finding) =
            run_alone(&mut ida, query.deadline, *[0, u64::MAX].choose(rng).unwrap())
        {
            assert_eq!(finding, Finding::Solved(expected), "seed {seed}");
            compared += 1;
        }
    }
    assert!(compared > 800, "{compared}");
}
