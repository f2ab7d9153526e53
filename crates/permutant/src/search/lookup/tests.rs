use std::num::NonZeroUsize;

use rand::Rng;

use super::*;
use crate::options::{Options, Wanted};
use crate::puzzle::Metric;
use crate::search::policy::Demand;
use crate::search::{Finding, run_alone};
use crate::table::Cache;
use crate::testing::{Case, Reference, layers_from, random_state, seeded};

/// An engine for puzzles of any size, with no other beside it.
struct Forced(Lookup);

impl Forced {
    fn new(puzzle: &Puzzle, options: Options) -> Self {
        let context = Arc::new(Context::new(Options { threads: NonZeroUsize::new(2), ..options }));
        Self(Lookup::new(puzzle, &Structure::new(puzzle).into(), &context))
    }

    fn query<'a>(&'a self, start: &'a State, goal: &'a Goal) -> Query<'a> {
        Query { engine: Engine::Lookup, ..Query::new(start, goal, self.0.context.deadline()) }
    }

    /// `None` if no table gave an answer.
    fn solve(&self, start: &State, goal: &Goal) -> Option<Finding> {
        let (_busy, query) = (self.0.context.threads.occupy(), self.query(start, goal));
        run_alone(&mut *self.0.start(query).ok()?, query.deadline, u64::MAX)
    }

    fn build(&self) -> Vec<CachedTable> {
        let (Lookup { puzzle, context, .. }, _busy) = (&self.0, self.0.context.threads.occupy());
        self.0.target(self.query(puzzle.solved(), puzzle.goal())).unwrap();
        self.0.build_table(puzzle.goal(), context.deadline()).unwrap().unwrap()
    }
}

fn options(wanted: Wanted) -> Options {
    Options { wanted, limit: NonZeroUsize::new(20), cache: Cache::Off, ..Options::default() }
}

#[test]
fn tables_agree_with_plain_search() {
    let (mut answered, mut slides, mut one_way) = (0, 0, 0);
    for seed in 0..1500 {
        let (rng, Case { puzzle, start, .. }) = (&mut seeded(seed), Case::random(seed));
        let (wanted, most) = [(Wanted::First, 1), (Wanted::All, 20)][rng.random_range(0..2)];
        let max_depth = rng.random_bool(0.2).then(|| rng.random_range(0..6));
        let engine = Forced::new(&puzzle, Options { max_depth, ..options(wanted) });
        for targets in [1, 1, 2] {
            let goals = (0..targets).map(|_| Goal::from(&random_state(rng, &puzzle)));
            let goal = goals.reduce(Goal::or).unwrap();
            let found = (!goal.accepts(&start)).then(|| engine.solve(&start, &goal));
            let Some(found) = found.flatten() else { continue };
            let reference = Reference::new(&puzzle, &start, &goal);
            let expected = match reference.cost().unwrap() {
                cost if max_depth.is_some_and(|most| cost > most) => {
                    Finding::Halted { halt: Halt::Depth, lower_bound: cost }
                }
                _ => Finding::Solved(reference.solutions(most)),
            };
            assert_eq!(found, expected, "seed {seed}");
            let back = goal.only_state().map(|end| Reference::new(&puzzle, &end, &(&start).into()));
            one_way += usize::from(back.is_some_and(|back| back.cost() != reference.cost()));
            slides += usize::from(puzzle.board().is_some());
            answered += 1;
        }
    }
    assert!(answered > 200 && slides > 10 && one_way > 10, "{answered} {slides} {one_way}");
}

#[test]
fn pairs_of_distinct_pieces_share_a_table() {
    let builtin = |name| Puzzle::builtin(name).unwrap();
    for (puzzle, tables) in [
        (builtin("lx:7"), 1),
        (builtin("burnt-pancake:4"), 1),
        (builtin("slide:2x3").with_metric(Metric::Multi).unwrap(), 6),
    ] {
        let (rng, engine) = (&mut seeded(1), Forced::new(&puzzle, options(Wanted::All)));
        let states = layers_from(&puzzle, puzzle.solved()).concat();
        for _ in 0..40 {
            let [start, end] = [(); 2].map(|()| &states[rng.random_range(0..states.len())]);
            let expected = Reference::new(&puzzle, start, &end.into()).solutions(20);
            assert_eq!(engine.solve(start, &end.into()), Some(Finding::Solved(expected)));
        }
        assert_eq!(lock(&engine.0.slots).len(), tables);
    }
}

#[test]
fn an_easy_input_builds_nothing() {
    let puzzle = Puzzle::builtin("pancake:12").unwrap();
    let engine = Forced::new(&puzzle, options(Wanted::Any));
    let query = engine.query(puzzle.solved(), puzzle.goal());
    assert!(engine.0.start(query).unwrap().due(0, query.deadline) > 1_000_000);
    assert!(lock(&engine.0.slots).is_empty());
}

#[test]
fn states_are_numbered_early_only_for_a_table_that_may_be_cached() {
    let (puzzle, folder) =
        (Puzzle::builtin("burnt-pancake:8").unwrap(), tempfile::tempdir().unwrap());
    let cached = || Options { cache: Cache::Folder(folder.path().into()), ..Options::default() };
    let first_price = || {
        let engine = Forced::new(&puzzle, cached());
        let query = engine.query(puzzle.solved(), puzzle.goal());
        engine.0.target(query).unwrap().unwrap().slot.due(Demand::of(query, &engine.0.context))
    };
    let unbuilt = first_price();
    assert_eq!(Forced::new(&puzzle, cached()).build().len(), 1);
    assert!(first_price() < unbuilt);
}

#[test]
fn a_cached_table_is_loaded_and_a_damaged_one_is_named_and_rebuilt() {
    let (puzzle, folder) = (Puzzle::builtin("lx:7").unwrap(), tempfile::tempdir().unwrap());
    let start = layers_from(&puzzle, puzzle.solved()).concat().pop().unwrap();
    let expected = Reference::new(&puzzle, &start, puzzle.goal()).solutions(1);
    let cached = || Options { cache: Cache::Folder(folder.path().into()), ..Options::default() };
    let run = || {
        let options = cached();
        let found = Forced::new(&puzzle, options.clone()).solve(&start, puzzle.goal());
        assert_eq!(found, Some(Finding::Solved(expected.clone())));
        (options.control.progress().states > 0, options.control.take_warnings().len())
    };
    assert_eq!(Forced::new(&puzzle, cached()).build().len(), 1);
    assert_eq!(run(), (false, 0));
    let path = std::fs::read_dir(folder.path()).unwrap().next().unwrap().unwrap().path();
    let mut bytes = std::fs::read(&path).unwrap();
    *bytes.last_mut().unwrap() ^= 1;
    std::fs::write(&path, bytes).unwrap();
    assert_eq!([run(), run()], [(true, 1), (false, 0)]);
}
