use std::num::NonZeroUsize;

use rand::Rng;
use rand::seq::IndexedRandom;

use super::*;
use crate::search::run_alone;
use crate::table::Cache;
use crate::testing::{Case, Reference, seeded};
use crate::{Options, Solver, Status};

fn options(wanted: Wanted) -> Options {
    Options { wanted, limit: NonZeroUsize::new(12), cache: Cache::Off, ..Options::default() }
}

/// It pauses as often as it can.
fn solved(engine: &AStar, start: &State, goal: &Goal) -> Finding {
    let query = Query::new(start, goal, engine.context.deadline());
    run_alone(&mut *engine.start(query), query.deadline, 0).unwrap()
}

fn check(engine: &AStar, Case { puzzle, start, goal }: &Case, reference: &Reference, seed: u64) {
    match (solved(engine, start, goal), engine.context.options.wanted) {
        (Finding::Unsolvable(_), _) => assert_eq!(reference.cost(), None, "seed {seed}"),
        (Finding::Solved(found), Wanted::Any) => {
            assert!(goal.accepts(&puzzle.apply(start, &found[0]).unwrap()), "seed {seed}");
            assert_eq!(Some(puzzle.cost(&found[0])), reference.cost(), "seed {seed}");
        }
        (Finding::Solved(found), _) => {
            assert_eq!(found, reference.solutions(engine.context.most_solutions()), "seed {seed}")
        }
        (halted, _) => panic!("seed {seed}: {halted:?}"),
    }
}

#[test]
fn any_first_and_all_solutions_agree_with_plain_search() {
    for seed in 0..1500 {
        let case = if seed % 3 == 0 { Case::random(seed) } else { Case::pictured(seed) };
        let reference = Reference::new(&case.puzzle, &case.start, &case.goal);
        for wanted in [Wanted::Any, Wanted::First, Wanted::All]
            .into_iter()
            .filter(|_| reference.cost() != Some(0))
        {
            check(
                &AStar::new(&case.puzzle, &Arc::new(Context::new(options(wanted)))),
                &case,
                &reference,
                seed,
            );
        }
    }
}

fn random_towers(rng: &mut impl Rng, puzzle: &Puzzle, pegs: usize, discs: usize) -> State {
    let mut piles = vec![String::new(); pegs];
    (1..=discs).rev().for_each(|disc| piles[rng.random_range(0..pegs)] += &format!("{disc} "));
    let piles = piles.iter().map(|pile| if pile.is_empty() { "-" } else { pile });
    puzzle.parse_state(&Vec::from_iter(piles).join("/")).unwrap()
}

#[test]
fn tables_of_any_size_at_either_end_give_the_same_cost() {
    for seed in 0..150 {
        let rng = &mut seeded(seed);
        let (pegs, count) = *[(3, 6), (4, 5), (5, 4)].choose(rng).unwrap();
        let puzzle = Puzzle::builtin(&format!("hanoi:{pegs},{count}")).unwrap();
        let ends = [(); 2].map(|()| random_towers(rng, &puzzle, pegs, count));
        let (start, goal) = (&ends[1], &Goal::from(&ends[0]));
        let engine = AStar::new(&puzzle, &Arc::new(Context::new(options(Wanted::Any))));
        let query = Query::new(start, goal, engine.context.deadline());
        let aim = engine.aim(query).unwrap();
        let mut search = engine.search(&aim, query, 4).unwrap();
        let mut sizes = [1, 1];
        while search
            .best
            .is_none_or(|best| search.lower_bound().is_some_and(|bound| bound < best.0))
        {
            search.advance(query.deadline).unwrap();
            if rng.random_bool(0.2) {
                let side = rng.random_range(0..2);
                sizes[side] = rng.random_range(sizes[side]..=count);
                let (discs, end) = (aim.graph.as_discs().unwrap(), aim.graph.pack(&ends[side])[0]);
                let mut tables = search.tables.clone();
                let built = DiscTables::build(
                    discs,
                    end,
                    sizes[side],
                    &engine.context.budget,
                    query.deadline,
                );
                tables[side] = Some(built.unwrap().into());
                search.take_tables(tables).unwrap();
            }
        }
        assert_eq!(
            search.best.map(|best| best.0),
            Reference::new(&puzzle, start, goal).cost(),
            "seed {seed}"
        );
    }
}

#[test]
fn short_solutions_of_many_discs_solve_them() {
    for (seed, (pegs, count)) in (0..).zip([(3, 12), (4, 30), (5, 40), (9, 64), (16, 64)]) {
        let puzzle = Puzzle::builtin(&format!("hanoi:{pegs},{count}")).unwrap();
        let rng = &mut seeded(seed);
        let [start, end] = [(); 2].map(|()| random_towers(rng, &puzzle, pegs, count));
        let solver =
            Solver::new(&puzzle, Options { fast: true, effort: Some(8), ..options(Wanted::Any) });
        let outcome = solver.solve(&start, &Goal::from(&end)).unwrap();
        assert_ne!(outcome.status, Status::Unsolvable);
        assert_eq!(puzzle.apply(&start, outcome.moves().unwrap()).unwrap(), end);
    }
}
