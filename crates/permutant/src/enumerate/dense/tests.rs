use std::num::NonZeroUsize;

use rand::Rng;

use super::*;
use crate::options::Options;
use crate::puzzle::{Metric, Puzzle};
use crate::testing::{Case, layers_from, seeded};

/// Every numbering that can take the puzzle, with blocks of at most `block_size` states.
fn numberings(
    skeleton: &Skeleton,
    moves: &[SlotMove],
    block_size: usize,
    effort: &mut Effort<'_>,
) -> Vec<Box<dyn Numbering>> {
    let plan = Plan::new(skeleton, block_size, effort).unwrap();
    let mut all: Vec<Box<dyn Numbering>> =
        vec![Box::new(Bundle::new(skeleton, moves, &plan, usize::MAX, effort).unwrap())];
    if let Some(halves) =
        Halves::new(skeleton, moves, effort.budget).filter(|halves| halves.len() < 1 << 20)
    {
        all.push(Box::new(Ranked::new(halves, skeleton).unwrap()));
    }
    if let Some(sifted) = Sifted::new(skeleton, moves, effort).unwrap() {
        all.push(Box::new(Ranked::new(sifted, skeleton).unwrap()));
    }
    all
}

/// Compares every layer of every numbering with plain search. False if the puzzle has no skeleton.
fn compare(puzzle: &Puzzle, start: &State, block_size: usize, levels: &[CpuLevel]) -> bool {
    let context = Context::new(Options { threads: NonZeroUsize::new(3), ..Options::default() });
    let (watch, _shift) = (context.watch(), context.threads.start_shift());
    let effort = &mut Effort::new(u64::MAX, &context.budget, watch);
    let Some(skeleton) = Skeleton::of(&Anatomy::of(puzzle, effort).unwrap(), start) else {
        return false;
    };
    let layers = layers_from(puzzle, start);
    for numbering in numberings(&skeleton, &skeleton.moves, block_size, effort) {
        for &cpu in levels {
            let mut sweep = numbering.sweep(cpu, &context).unwrap();
            for (distance, layer) in layers.iter().enumerate() {
                let number =
                    |state| numbering.number(&skeleton, &skeleton.encode(state).unwrap()).unwrap();
                let mut expected: Vec<u64> = layer.iter().map(number).collect();
                assert_eq!(skeleton.decode(&numbering.state(&skeleton, expected[0])), layer[0]);
                expected.sort_unstable();
                let words =
                    sweep.layer().flat_map(|(start, [a, b])| (start..).zip(a.iter().zip(b)));
                let found: Vec<u64> = words.flat_map(|(word, (a, b))| bits(word, a ^ b)).collect();
                assert!(
                    found == expected,
                    "distance {distance} from {start:?} of\n{}",
                    puzzle.to_definition()
                );
                let next = layers.get(distance + 1).map_or(0, Vec::len);
                assert_eq!(sweep.advance(watch), Ok(next as u64));
            }
        }
    }
    true
}

#[test]
fn every_numbering_finds_the_layers_of_plain_search() {
    let is_compared = |&seed: &u64| {
        let (rng, Case { puzzle, start, .. }) = (&mut seeded(seed), Case::random(seed));
        let slides_both_ways =
            puzzle.board().is_none() || puzzle.moves().rules.iter().all(|rule| rule.searched);
        let levels = CpuLevel::available();
        let cpu = levels[rng.random_range(0..levels.len())];
        slides_both_ways && compare(&puzzle, &start, rng.random_range(1..300), &[cpu])
    };
    assert!((0..1200).filter(is_compared).count() > 400);
}

/// These have all three axes, rows that merge, and rows of more than one vector.
#[test]
fn large_blocks_agree_with_plain_search_at_every_cpu_level() {
    let builtin = |name| Puzzle::builtin(name).unwrap();
    let twists = "solved = \"1 2 3 4 5 6\"\norientations = [3, 3, 3, 3, 3, 3]\n\
                  [moves]\nA = \"(1 2 3 4 5 6)\"\nB = \"(1^1)(2^2)\"";
    let puzzles = [
        builtin("lx:8"),
        builtin("burnt-pancake:5"),
        builtin("slide:2x4").with_metric(Metric::Multi).unwrap(),
        builtin("cube:2").with_moves(&["U", "R"]).unwrap(),
        builtin("topspin:8,3"),
        Puzzle::from_definition(twists).unwrap(),
    ];
    for puzzle in &puzzles {
        for block_size in [100, 800, 30_000] {
            assert!(compare(puzzle, puzzle.solved(), block_size, &CpuLevel::available()));
        }
    }
}

#[test]
fn only_states_that_can_be_reached_have_a_number_in_a_block_or_a_chain() {
    let context = Context::new(Options::default());
    let effort = &mut Effort::new(u64::MAX, &context.budget, context.watch());
    let puzzle =
        Puzzle::from_definition("[moves]\nA = \"(1 2 3)\"\nB = \"(1 2 3 4 5 6 7)\"").unwrap();
    let skeleton = Skeleton::of(&Anatomy::of(&puzzle, effort).unwrap(), puzzle.solved()).unwrap();
    let odd = skeleton.encode(&puzzle.parse_state("1 2 3 4 5 7 6").unwrap()).unwrap();
    let all = numberings(&skeleton, &skeleton.moves, 500, effort);
    assert_eq!(
        [&all[0], &all[all.len() - 1]].map(|numbering| numbering.number(&skeleton, &odd)),
        [None; 2]
    );
}
