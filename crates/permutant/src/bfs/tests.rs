use std::time::Duration;

use crate::puzzle::{Puzzle, State};
use crate::testing::{Case, layers_from, layers_towards};
use crate::{Census, Halt, Options, Origin};

pub(super) fn census_of(layers: &[Vec<State>], farthest: usize, halt: Option<Halt>) -> Census {
    let layers = &layers[..layers.iter().rposition(|l| !l.is_empty()).map_or(0, |last| last + 1)];
    Census {
        counts: layers.iter().map(|layer| layer.len() as u64).collect(),
        farthest: layers.last().into_iter().flatten().take(farthest).cloned().collect(),
        halt,
        memory_needed: None,
    }
}

#[test]
fn counts_from_a_start_agree_with_plain_search_at_any_depth_limit() {
    for seed in 0..1500 {
        let Case { puzzle, start, .. } = Case::random(seed);
        let layers = layers_from(&puzzle, &start);
        let explore = |max_depth| {
            let options = Options { max_depth, ..Options::default() };
            puzzle.explore(Origin::From(&start), 3, &options).unwrap()
        };
        assert_eq!(explore(None), census_of(&layers, 3, None), "seed {seed}");
        let depth = seed as usize % layers.len();
        let halt = (depth + 1 < layers.len()).then_some(Halt::Depth);
        assert_eq!(
            explore(Some(depth as u64)),
            census_of(&layers[..=depth], 3, halt),
            "seed {seed}"
        );
    }
}

#[test]
fn counts_towards_a_goal_agree_with_plain_search() {
    for seed in 0..800 {
        let Case { puzzle, goal, .. } = Case::random(seed);
        if puzzle.cells() <= 6 {
            let census = puzzle.explore(Origin::To(&goal), 5, &Options::default()).unwrap();
            assert_eq!(census, census_of(&layers_towards(&puzzle, &goal), 5, None), "seed {seed}");
        }
    }
}

#[test]
fn a_limit_leaves_only_whole_layers() {
    let puzzle = Puzzle::builtin("pancake:9").unwrap();
    let explore = |options| puzzle.explore(Origin::From(puzzle.solved()), 1, &options).unwrap();
    let counts = [1, 8, 56, 391, 2278, 10666, 38015, 93585, 132697, 79379, 5804];
    assert_eq!(explore(Options::default()).counts, counts);

    let cramped = explore(Options { memory: Some(0), ..Options::default() });
    assert_eq!(cramped.halt, Some(Halt::Memory));
    assert!(cramped.depth() > 2 && counts.starts_with(&cramped.counts));

    let shallow = explore(Options { max_depth: Some(8), ..Options::default() });
    assert_eq!((&shallow.counts[..], shallow.halt), (&counts[..9], Some(Halt::Depth)));

    let hurried = explore(Options { time: Some(Duration::ZERO), ..Options::default() });
    assert_eq!(hurried, census_of(&[vec![puzzle.solved().clone()]], 1, Some(Halt::Time)));
}

#[test]
fn a_count_that_cannot_fit_says_what_it_needs_and_then_fits_in_that() {
    let puzzle = Puzzle::builtin("pancake:11").unwrap();
    for threads in [1, 16].map(std::num::NonZeroUsize::new) {
        let explore = |memory| {
            let options = Options { memory: Some(memory), threads, ..Options::default() };
            puzzle.explore(Origin::From(puzzle.solved()), 1, &options).unwrap()
        };
        let refused = explore(16 << 20);
        assert!(refused.halt == Some(Halt::Memory) && refused.states() < 200_000);
        assert_eq!(explore(refused.memory_needed.unwrap() as u64).states(), 39_916_800);
    }
}

#[test]
fn a_dense_count_towards_a_goal_follows_one_way_moves_backwards() {
    let puzzle = Puzzle::builtin("lx:9").unwrap();
    let census = puzzle.explore(Origin::To(puzzle.goal()), 1, &Options::default()).unwrap();
    let solver =
        crate::Solver::new(&puzzle, Options { cache: crate::Cache::Off, ..Options::default() });
    let outcome = solver.solve(&census.farthest[0], puzzle.goal()).unwrap();
    assert_eq!((census.states(), census.depth()), (362_880, outcome.lower_bound));
}
