use std::num::NonZeroUsize;

use rand::Rng;

use super::count::class_of;
use super::numbering::{Sweep, bits};
use super::*;
use crate::analysis::symmetric_case;
use crate::options::{Context, Options};
use crate::puzzle::{Metric, Puzzle};
use crate::resources::Halt;
use crate::runtime::CpuLevel;
use crate::testing::{Case, layers_from, seeded};

fn word_numberings(
    skeleton: &Skeleton,
    moves: &[SlotMove],
    symmetries: &[SlotSymmetry],
    budget: &Budget,
) -> impl Iterator<Item = Box<dyn Numbering>> {
    [in_words::<Halves>, in_words::<Stages<u64>>, in_words::<Stages<u128>>]
        .into_iter()
        .filter_map(move |numbering| numbering(skeleton, moves, symmetries, 1 << 20, budget))
}

/// The definition of a ring that turns either way, and swaps its first two cells.
fn ring(colours: &str) -> String {
    let cells: Vec<String> = (1..=colours.len()).map(|cell| cell.to_string()).collect();
    let solved: String = colours.chars().flat_map(|colour| [colour, ' ']).collect();
    format!(
        "solved = \"{solved}\"\nclosure = \"inverses\"\n[moves]\nL = \"({})\"\nX = \"(1 2)\"",
        cells.join(" ")
    )
}

fn last_layer(sweep: &dyn Sweep) -> Vec<u64> {
    let words = sweep.layer().flat_map(|(start, [a, b])| (start..).zip(a.iter().zip(b)));
    words.flat_map(|(word, (a, b))| bits(word, a ^ b)).collect()
}

/// Every numbering that can take the puzzle, with blocks of at most `block_size` states.
fn numberings(
    skeleton: &Skeleton,
    moves: &[SlotMove],
    block_size: usize,
    threads: &Threads,
    quota: &mut Quota<'_>,
) -> Vec<Box<dyn Numbering>> {
    let plan = BlockPlan::new(skeleton, block_size, quota).unwrap();
    let mut all: Vec<Box<dyn Numbering>> =
        vec![Box::new(Bundle::new(skeleton, moves, &plan, usize::MAX, threads, quota).unwrap())];
    all.extend(word_numberings(skeleton, moves, &[], quota.budget));
    if let Some(sifted) = Sifted::new(skeleton, moves, quota).unwrap() {
        all.push(Box::new(Ranked::new(sifted, skeleton).unwrap()));
    }
    all
}

/// Compares every layer of every numbering with plain search. False if the puzzle has no skeleton.
fn compare(puzzle: &Puzzle, start: &State, block_size: usize, levels: &[CpuLevel]) -> bool {
    let context = Context::new(Options { threads: NonZeroUsize::new(3), ..Options::default() });
    let (deadline, _busy) = (context.deadline(), context.threads.occupy());
    let quota = &mut Quota::new(u64::MAX, &context.budget, deadline);
    let Some(skeleton) = Skeleton::of(&Anatomy::of(puzzle, quota).unwrap(), start) else {
        return false;
    };
    let layers = layers_from(puzzle, start);
    for numbering in numberings(&skeleton, &skeleton.moves, block_size, &context.threads, quota) {
        for &cpu in levels {
            let mut sweep = numbering.sweep(cpu, &context).unwrap();
            for (distance, layer) in layers.iter().enumerate() {
                let number =
                    |state| numbering.number(&skeleton, &skeleton.encode(state).unwrap()).unwrap();
                let mut expected: Vec<u64> = layer.iter().map(number).collect();
                assert_eq!(skeleton.decode(&numbering.state(&skeleton, expected[0])), layer[0]);
                expected.sort_unstable();
                assert!(
                    last_layer(&*sweep) == expected,
                    "distance {distance} from {start:?} of\n{}",
                    puzzle.to_definition()
                );
                let next = layers.get(distance + 1).map_or(0, Vec::len);
                assert_eq!(sweep.advance(deadline), Ok(next as u64));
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

/// Their moves are shifts, of narrow and of wide words, and their ranks fill several pages.
#[test]
fn rings_of_few_colours_agree_with_plain_search_at_every_cpu_level() {
    for colours in ["aaaaaaaabbbbbbbb", "aaabbbccc", &format!("bb{}", "a".repeat(70))] {
        let puzzle = Puzzle::from_definition(&ring(colours)).unwrap();
        assert!(compare(&puzzle, puzzle.solved(), 1, &CpuLevel::available()));
    }
}

#[test]
fn only_states_that_can_be_reached_have_a_number_in_a_block_or_a_chain() {
    let context = Context::new(Options::default());
    let quota = &mut Quota::new(u64::MAX, &context.budget, context.deadline());
    let puzzle =
        Puzzle::from_definition("[moves]\nA = \"(1 2 3)\"\nB = \"(1 2 3 4 5 6 7)\"").unwrap();
    let skeleton = Skeleton::of(&Anatomy::of(&puzzle, quota).unwrap(), puzzle.solved()).unwrap();
    let odd = skeleton.encode(&puzzle.parse_state("1 2 3 4 5 7 6").unwrap()).unwrap();
    let all = numberings(&skeleton, &skeleton.moves, 500, &context.threads, quota);
    assert_eq!(
        [&all[0], &all[all.len() - 1]].map(|numbering| numbering.number(&skeleton, &odd)),
        [None; 2]
    );
}

/// A cached table is read under the numbers that another run gave.
#[test]
fn the_numbers_of_blocks_do_not_depend_on_the_threads() {
    let puzzle = Puzzle::builtin("pancake:8").unwrap();
    let states_in_order = |threads| {
        let context =
            Context::new(Options { threads: NonZeroUsize::new(threads), ..Options::default() });
        let (deadline, _busy) = (context.deadline(), context.threads.occupy());
        let quota = &mut Quota::new(u64::MAX, &context.budget, deadline);
        let skeleton =
            Skeleton::of(&Anatomy::of(&puzzle, quota).unwrap(), puzzle.solved()).unwrap();
        let blocks = numberings(&skeleton, &skeleton.moves, 6, &context.threads, quota).remove(0);
        (0..blocks.words() as u64)
            .map(|word| blocks.state(&skeleton, 32 * word))
            .collect::<Vec<_>>()
    };
    let alone = states_in_order(1);
    assert!(alone.len() >= 40_320 / 6 && alone == states_in_order(4));
}

/// Compares the counts and the classes of each folded search with plain search. Returns the order
/// of the group, or 0 if nothing was compared.
fn compare_folded(puzzle: &Puzzle, start: &State) -> usize {
    let context = Context::new(Options { threads: NonZeroUsize::new(3), ..Options::default() });
    let (deadline, _busy) = (context.deadline(), context.threads.occupy());
    let quota = &mut Quota::new(u64::MAX, &context.budget, deadline);
    let Some(skeleton) = Skeleton::of(&Anatomy::of(puzzle, quota).unwrap(), start) else {
        return 0;
    };
    let (group, mut order) = (SlotSymmetry::group(&skeleton, 16), 0);
    let mut layers = layers_from(puzzle, start);
    layers.iter_mut().for_each(|layer| layer.sort());
    for numbering in word_numberings(&skeleton, &skeleton.moves, &group, &context.budget) {
        let mut sweep = numbering.sweep(CpuLevel::best(), &context).unwrap();
        for (distance, layer) in layers.iter().enumerate() {
            let class = |number| class_of(numbering.state(&skeleton, number), &group);
            let classes = last_layer(&*sweep).into_iter().flat_map(class);
            let mut found: Vec<State> = classes.map(|codes| skeleton.decode(&codes)).collect();
            found.sort();
            assert!(found == *layer, "{distance} from {start:?} of\n{}", puzzle.to_definition());
            let next = layers.get(distance + 1).map_or(0, Vec::len);
            assert_eq!(sweep.advance(deadline), Ok(next as u64));
        }
        order = group.len() + 1;
    }
    order
}

#[test]
fn symmetry_changes_no_count_and_no_layer() {
    let is_folded = |&seed: &u64| {
        let Case { puzzle, start, .. } = symmetric_case(seed);
        compare_folded(&puzzle, if seed % 2 == 0 { &start } else { puzzle.solved() }) > 1
    };
    assert!((0..600).filter(is_folded).count() > 40);
}

#[test]
fn colour_swaps_mirrors_and_slides_are_folded() {
    let twists = "solved = \"a a b b\"\norientations = 3\n[moves]\nA = \"(1 2 3 4)\"\n\
                  B = \"(1 2)\"\nC = \"(1^1)\"\nD = \"(1^2)\"";
    let cases = [
        (ring("abbbbbbbaaaaaa"), 2),
        (ring("abbccca"), 2),
        // One of over 64 bits, and one with too many states to list as endings.
        (ring(&format!("bb{}", "a".repeat(70))), 2),
        (ring(&format!("bcd{}d", "a".repeat(22))), 2),
        (twists.to_string(), 2),
        ("solved = \"\"\"\n0 a a\na b a\na a 0\"\"\"\n[slide]".to_string(), 4),
    ];
    for (definition, order) in cases {
        let puzzle = Puzzle::from_definition(&definition).unwrap();
        assert_eq!(compare_folded(&puzzle, puzzle.solved()), order, "{definition}");
    }
}

#[test]
fn a_count_that_is_stopped_early_keeps_the_layers_known_before_it() {
    let (puzzle, context) =
        (Puzzle::builtin("pancake:7").unwrap(), Context::new(Options::default()));
    let (deadline, _busy) = (context.deadline(), context.threads.occupy());
    let quota = &mut Quota::new(u64::MAX, &context.budget, deadline);
    let anatomy = &Anatomy::of(&puzzle, quota).unwrap();
    let reach = Reach { anatomy, origin: puzzle.solved(), way: Way::Forward, states: 5040 };
    let dense = DenseCount::new(reach, &context.threads, quota).unwrap().unwrap();
    deadline.control.cancel();
    let census = dense.count(vec![1, 6, 30], 1, CpuLevel::best(), &context, deadline).unwrap();
    assert_eq!((census.counts, census.halt), (vec![1, 6, 30], Some(Halt::Cancelled)));
}

#[test]
fn a_vast_puzzle_gets_the_largest_blocks() {
    let context = Context::new(Options::default());
    let quota = &mut Quota::new(u64::MAX, &context.budget, context.deadline());
    for name in ["lrx:15", "slide:4x4"] {
        let puzzle = Puzzle::builtin(name).unwrap();
        let anatomy = Anatomy::of(&puzzle, quota).unwrap();
        let skeleton = Skeleton::of(&anatomy, puzzle.solved()).unwrap();
        assert_eq!(BlockPlan::new(&skeleton, usize::MAX, quota).unwrap().block_size, 24 * 24 * 720);
    }
}
