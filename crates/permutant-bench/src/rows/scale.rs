//! Counts on disk, and work that two ranks share.

use std::collections::HashMap;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use anyhow::{Context, Result};
use tempfile::TempDir;

use super::Row;
use super::counting::{boards, compare, counts, counts_only, each, explore};
use crate::bench::Bench;
use crate::board::{as_lines, read_published};
use crate::peers::{BFS, MPIRUN};
use crate::process::Run;
use crate::report::MEGABYTE;

/// A count on disk, as a multiple of the reference program's in memory.
const MOST_OF_MEMORY_TIME: f64 = 4.0;
/// Two ranks of one thread, against one process of two.
const MOST_OF_THREADS_TIME: f64 = 1.4;
const MOST_OF_THREADS_MEMORY: f64 = 0.65;
const BETWEEN_LOOKS: Duration = Duration::from_millis(10);

pub const ROWS: &[Row] = &[
    Row { name: "scale-disk", summary: "pancake 12 in 64 MiB, and two larger in 512", run: disk },
    Row { name: "scale-ranks", summary: "counts on two ranks, against two threads", run: ranks },
    Row { name: "scale-solve", summary: "one hard board on two ranks", run: solve },
    Row { name: "huge-tiles", summary: "the 2x7 board on disk, in 2 GiB", run: tiles },
];

/// Reports the run, and what its folder held.
fn on_disk(bench: &Bench, puzzle: &str, mebibytes: u64) -> Result<Run> {
    let (folder, has_ended) = (TempDir::new()?, AtomicBool::new(false));
    let (work, memory) = (folder.path().to_string_lossy(), format!("--memory={mebibytes}M"));
    let (run, (peak, sizes)) = std::thread::scope(|scope| {
        let watcher = scope.spawn(|| {
            let (mut peak, mut sizes) = (0, HashMap::new());
            while !has_ended.load(Relaxed) {
                let files = folder.path().read_dir().into_iter().flatten().flatten();
                let files =
                    files.filter_map(|file| Some((file.path(), file.metadata().ok()?.len())));
                let files: Vec<_> = files.collect();
                peak = peak.max(files.iter().map(|(_, size)| size).sum());
                sizes.extend(files);
                std::thread::sleep(BETWEEN_LOOKS);
            }
            (peak, sizes)
        });
        let run =
            bench.permutant.cold(&["explore", puzzle, "--json", "--work", &work, &memory], "");
        has_ended.store(true, Relaxed);
        (run, watcher.join().unwrap_or_default())
    });
    let run = counts_only(run?)?;
    bench.report.run("permutant", &run);
    bench.report.size("memory", run.bytes, mebibytes << 20);
    let [peak, written]: [u64; 2] = [peak, sizes.values().sum()].map(|bytes| bytes / MEGABYTE);
    bench.report.note("disk", &format!("{peak} MB at the peak; {written} MB written"));
    Ok(run)
}

fn disk(bench: &Bench) -> Result<()> {
    let cases = [("pancake:12", 64), ("pancake:13", 512), ("lrx:13", 512)];
    each(bench, cases.map(|case| (case.0.to_owned(), case)), |(puzzle, mebibytes)| {
        let ours = on_disk(bench, puzzle, mebibytes)?;
        if let Some(peer) = (puzzle == "pancake:12").then(|| bench.peer(BFS)).flatten() {
            bench.report.beside(
                BFS,
                &ours,
                &peer.as_bfs("pancake", 12)?,
                Some(MOST_OF_MEMORY_TIME),
            );
        }
        bench.report.case("the same in memory");
        compare(bench, "the count in memory", &ours, &counts(&explore(bench, puzzle, &[])?));
        Ok(())
    });
    Ok(())
}

fn tiles(bench: &Bench) -> Result<()> {
    let Some(path) = bench.data("distances_stm.txt") else { return Ok(()) };
    let board = boards(&path, 14)?.into_iter().find(|(name, _)| name == "slide:2x7");
    let (_, (puzzle, numbers)) = board.context("the table has no 2x7 board")?;
    compare(bench, "the published", &on_disk(bench, &puzzle, 2048)?, &numbers[1..]);
    Ok(())
}

/// One process of two threads, and two ranks of one, in turn. `None` without a launcher.
fn both_ways(bench: &Bench, args: &[&str], input: &str) -> Result<Option<[Run; 2]>> {
    let Some(mpirun) = bench.peer(MPIRUN) else { return Ok(None) };
    let (build, cache) = (&bench.permutant, TempDir::new()?);
    if args[0] == "solve" {
        build.run(&cache, args, input)?;
    }
    let [threads, ranks] = bench.in_turn(
        || build.run(&cache, &[args, &["--threads=2"]].concat(), input),
        || build.on_ranks(mpirun, &cache, &[args, &["--threads=1"]].concat(), input),
    )?;
    bench.report.run("two ranks", &ranks);
    bench.report.beside("two threads", &ranks, &threads, Some(MOST_OF_THREADS_TIME));
    bench.report.answers("one process's", &ranks.lines(), &threads.lines());
    Ok(Some([threads, ranks]))
}

fn ranks(bench: &Bench) -> Result<()> {
    let puzzles = ["pancake:12", "lrx:12", "pancake:13", "lrx:13"];
    each(bench, puzzles.map(|puzzle| (puzzle.to_owned(), puzzle)), |puzzle| {
        if let Some([threads, ranks]) = both_ways(bench, &["explore", puzzle, "--json"], "")? {
            let share = ranks.bytes as f64 / threads.bytes as f64;
            bench.report.at_most("share of memory", share, Some(MOST_OF_THREADS_MEMORY));
        }
        Ok(())
    });
    Ok(())
}

/// The cap keeps the tables small, so that the search is long.
fn solve(bench: &Bench) -> Result<()> {
    let Some(path) = bench.data("fifteen_depth80.txt") else { return Ok(()) };
    let input = as_lines(read_published(&path)?.0.into_iter().take(1));
    both_ways(bench, &["solve", "slide:4x4", "--length", "--memory=100M"], &input).map(drop)
}
