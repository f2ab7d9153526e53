use std::num::NonZeroUsize;

use super::*;
use crate::Options;
use crate::analysis::symmetric_case;
use crate::bfs::tests::census_of;
use crate::puzzle::Goal;
use crate::resources::UNCOUNTED;
use crate::testing::{Case, layers_from, layers_towards};

/// Counts with a pause whenever the states have doubled, as if a layer of `large` words were large.
fn count(puzzle: &Puzzle, origin: Origin<'_>, options: Options, large: usize) -> Census {
    let context = Context::new(options);
    let _busy = context.threads.occupy();
    let mut count =
        PackedCount { large, ..PackedCount::new(puzzle, origin, &context, context.deadline()) };
    let ending = (0..).map(|round| count.fill(1 << round)).find(|ending| *ending != Ok(false));
    count.into_census(ending.unwrap().err(), 4)
}

fn threads(count: usize) -> Options {
    Options { threads: NonZeroUsize::new(count), ..Options::default() }
}

#[test]
fn counts_from_a_start_agree_with_plain_search() {
    for seed in 0..900 {
        let Case { puzzle, start, .. } = symmetric_case(seed);
        let (layers, large) = (layers_from(&puzzle, &start), [0, 30][seed as usize / 4 % 2]);
        let whole = count(&puzzle, Origin::From(&start), threads(1), large);
        assert_eq!(whole, census_of(&layers, 4, None), "seed {seed}");
        let depth = seed as usize % (layers.len() + 1);
        let options = Options { max_depth: Some(depth as u64), ..threads(3) };
        let halt = (depth + 1 < layers.len()).then_some(Halt::Depth);
        let expected = census_of(&layers[..layers.len().min(depth + 1)], 4, halt);
        assert_eq!(count(&puzzle, Origin::From(&start), options, large), expected, "seed {seed}");
    }
}

#[test]
fn counts_towards_a_goal_agree_with_plain_search() {
    for seed in 0..400 {
        let Case { puzzle, start, goal } = symmetric_case(seed);
        if puzzle.cells() <= 6 {
            let goal = if seed % 2 == 0 { goal } else { Goal::from(&start) };
            let census =
                count(&puzzle, Origin::To(&goal), threads([1, 3][seed as usize / 2 % 2]), 0);
            assert_eq!(census, census_of(&layers_towards(&puzzle, &goal), 4, None), "seed {seed}");
        }
    }
}

#[test]
fn rounds_on_several_threads_agree_with_one_plain_set() {
    let cases = [("lx:9", "solved"), ("slide:3x3", "solved"), ("lrx:9", "1 2 ? ? ? ? ? ? ?")];
    for (name, goal) in cases {
        let puzzle = Puzzle::builtin(name).unwrap();
        let goal = puzzle.parse_goal(goal).unwrap();
        let plain = count(&puzzle, Origin::To(&goal), threads(1), usize::MAX);
        assert!(plain.states() > 100_000 && plain.halt.is_none());
        assert_eq!(count(&puzzle, Origin::To(&goal), threads(3), 1000), plain, "{name}");
    }
}

/// The counts are those of the half-turn metric, OEIS A080601.
#[test]
fn symmetry_fits_five_turns_of_the_cube_in_a_few_megabytes() {
    let cube = Puzzle::builtin("cube:3").unwrap();
    let options = Options { max_depth: Some(5), memory: Some(UNCOUNTED + (4 << 20)), ..threads(3) };
    let census = count(&cube, Origin::From(cube.solved()), options, 1000);
    assert_eq!(census.counts, [1, 18, 243, 3240, 43_239, 574_908]);
    assert_eq!(census.halt, Some(Halt::Depth));
}

#[test]
fn old_layers_make_way_when_moves_can_be_undone() {
    // The states alone would take 2.9 MB, or half of that with the symmetry.
    let puzzle = Puzzle::builtin("lrx:9").unwrap();
    let options = Options { memory: Some(8 * 1_450_000), ..threads(1) };
    let census = count(&puzzle, Origin::From(puzzle.solved()), options, 1000);
    assert_eq!((census.states(), census.halt), (362_880, None));
}
