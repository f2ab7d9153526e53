//! Counts in slabs, against plain search and against the count in memory.

use std::num::NonZeroUsize;
use std::path::Path;

use rand::Rng;

use super::checkpoint::Checkpoint;
use crate::analysis::symmetric_case;
use crate::bfs::slabs::Cut;
use crate::bfs::tests::census_of;
use crate::resources::UNCOUNTED;
use crate::scale::{Folder, Purpose};
use crate::testing::{Case, layers_from, layers_towards, on_ranks, seeded};
use crate::{Census, ErrorKind, Halt, Metric, Options, Origin, Puzzle, Result, Scale};

const FARTHEST: usize = 4;

fn count(
    (puzzle, origin): (&Puzzle, Origin<'_>),
    ranks: (usize, Option<usize>),
    work: Option<&Path>,
    options: &Options,
) -> Result<Census> {
    on_ranks(ranks, options, |transport| {
        let scale = Scale { work: work.map(Into::into), transport: Some(transport) };
        puzzle.explore_at_scale(origin, FARTHEST, options, &scale)
    })
}

/// A few threads, and sometimes so little memory that slabs leave the cache and buckets spill.
fn random_options(rng: &mut impl Rng) -> Options {
    let memory = [None, Some(UNCOUNTED + (10 << 20))][rng.random_range(0..2)];
    Options { threads: NonZeroUsize::new(rng.random_range(1..4)), memory, ..Options::default() }
}

#[test]
fn any_ranks_with_or_without_a_folder_agree_with_plain_search() {
    for seed in 0..360 {
        let rng = &mut seeded(seed);
        let Case { puzzle, start, goal } = [Case::random, symmetric_case][seed as usize % 2](seed);
        let (origin, layers) = match seed % 4 {
            0 => (Origin::To(&goal), layers_towards(&puzzle, &goal)),
            _ => (Origin::From(&start), layers_from(&puzzle, &start)),
        };
        let (folder, ranks) = (tempfile::tempdir().unwrap(), rng.random_range(1..=4));
        let work = Some(folder.path()).filter(|_| ranks == 1 || rng.random_bool(0.3));
        let whole = census_of(&layers, FARTHEST, None);
        let depth = rng.random_range(0..=whole.counts.len());
        let options = Options { max_depth: Some(depth as u64), ..random_options(rng) };
        let expected = match depth + 1 < whole.counts.len() {
            true => census_of(&layers[..=depth], FARTHEST, Some(Halt::Depth)),
            false => whole.clone(),
        };
        let first = count((&puzzle, origin), (ranks, None), work, &options);
        assert_eq!(first, Ok(expected), "seed {seed}");
        let ranks = rng.random_range(if work.is_some() { 1..=3 } else { 2..=3 });
        let again = count((&puzzle, origin), (ranks, None), work, &random_options(rng));
        assert_eq!(again, Ok(whole), "seed {seed}");
    }
}

fn two_colours() -> Puzzle {
    let cells: Vec<String> = (1..=20).map(|cell| cell.to_string()).collect();
    let solved = format!("{}{}", "a ".repeat(10), "b ".repeat(10));
    let moves = format!("L = '({})'\nX = '(1 2)'\nY = '(3 9 14)'", cells.join(" "));
    Puzzle::from_definition(&format!("solved = '{solved}'\n[moves]\n{moves}")).unwrap()
}

/// Each run has other ranks, threads and memory than the last.
#[test]
fn larger_counts_that_stop_every_few_layers_agree_with_the_count_in_memory() {
    let builtin = |name| Puzzle::builtin(name).unwrap();
    let barred = "forbidden_pairs = [['X', 'X']]\n[moves]\nL = '(1 2 3 4 5 6 7 8)'\nX = '(1 2)'";
    let puzzles = [
        (builtin("pancake:10"), "Blocks"),
        (builtin("lx:9"), "Blocks"),
        (builtin("slide:2x5").with_metric(Metric::Multi).unwrap(), "Blocks"),
        (builtin("cube:2"), "Blocks"),
        (two_colours(), "Ranks"),
        (Puzzle::from_definition(barred).unwrap(), "Hashed"),
    ];
    for (seed, (puzzle, kind)) in puzzles.iter().enumerate() {
        let (rng, subject) = (&mut seeded(seed as u64), (puzzle, Origin::From(puzzle.solved())));
        let whole = puzzle.explore(subject.1, FARTHEST, &Options::default()).unwrap();
        assert_eq!(count(subject, (3, None), None, &Options::default()).as_ref(), Ok(&whole));
        let folder = tempfile::tempdir().unwrap();
        for depth in (1..=5).map(|fifth| whole.depth() * fifth / 5) {
            let options = Options { max_depth: Some(depth), ..random_options(rng) };
            let ranks = (rng.random_range(1..=3), None);
            let census = count(subject, ranks, Some(folder.path()), &options).unwrap();
            assert_eq!(census.counts, whole.counts[..=depth as usize], "{}", puzzle.name());
            assert!(depth < whole.depth() || census == whole);
        }
        let purpose = Purpose::CountFrom(puzzle.solved().clone().into());
        let folder = Folder::open(folder.path(), puzzle, purpose, &Default::default()).unwrap();
        let cut: Cut = Checkpoint::load(&folder.names).unwrap().unwrap().cut;
        assert!(format!("{cut:?}").starts_with(kind), "{cut:?}");
        assert_eq!(std::fs::read_dir(folder.names.folder()).unwrap().count(), 2);
    }
}

#[test]
fn a_count_that_loses_a_rank_says_so_and_is_resumed_without_it() {
    for puzzle in [Puzzle::builtin("lrx:8").unwrap(), two_colours()] {
        let (subject, options) = ((&puzzle, Origin::From(puzzle.solved())), &Options::default());
        let (whole, folder) = (puzzle.explore(subject.1, FARTHEST, options), tempfile::tempdir());
        let work = Some(folder.as_ref().unwrap().path());
        for lifetime in [0, 3, 20, 41] {
            let error = count(subject, (3, Some(lifetime)), work, options).unwrap_err();
            assert!(error.kind() == ErrorKind::System && error.cause().contains("rank 2"));
        }
        assert_eq!(count(subject, (2, None), work, options), whole);
    }
}

#[test]
fn a_count_that_began_on_packed_states_for_lack_of_memory_does_not_stay_on_them() {
    let (puzzle, folder) = (Puzzle::builtin("pancake:11").unwrap(), tempfile::tempdir().unwrap());
    let run = |memory, max_depth| {
        let options = Options { memory, max_depth: Some(max_depth), ..Options::default() };
        let subject = (&puzzle, Origin::From(puzzle.solved()));
        let counts = count(subject, (1, None), Some(folder.path()), &options).unwrap().counts;
        (counts, options.control.take_notes().concat().contains("starting again"))
    };
    assert_eq!(run(Some(11 << 20), 1), (vec![1, 10], false));
    assert_eq!(run(None, 2), (vec![1, 10, 90], true));
}
