//! Batches of many easy inputs, and of many targets from one start. Times are the processor's, for a
//! whole process with one thread and an empty cache.

use anyhow::Result;

use super::Row;
use crate::bench::Bench;
use crate::build::Build;
use crate::peers::PLAIN_EIGHT;
use crate::process::Run;

const MILLION: usize = 1_000_000;
const MOST_OF_PLAIN_TIME: f64 = 0.5;
const MOST_OF_OTHER_WAY: f64 = 1.2;
const COLOURS: &str = "solved = '1 1 1 1/2 2 2 2/3 3 3 3/4 4 4 0'\n[slide]\n";
const TWO_BLANKS: &str = "solved = '1 2 3/4 5 6/7 0 0'\n[slide]\n";

pub const ROWS: &[Row] = &[
    Row { name: "batch-eight", summary: "the lengths of a million 8-puzzles", run: eight },
    Row {
        name: "batch-small",
        summary: "the lengths of a million of other small puzzles",
        run: small,
    },
    Row {
        name: "batch-from",
        summary: "many targets from one start, and the other way",
        run: from,
    },
];

fn eight(bench: &Bench) -> Result<()> {
    let input = deal(bench, "slide:3x3", MILLION)?;
    let ours = bench.measure(|build| lengths(bench, build, &["slide:3x3"], &input))?;
    if let Some(peer) = bench.peer(PLAIN_EIGHT) {
        let theirs =
            bench.repeat(Run::lines, || peer.as_filter(&[], &input).map(Run::by_processor))?;
        bench.report.beside(PLAIN_EIGHT, &ours, &theirs, Some(MOST_OF_PLAIN_TIME));
        bench.report.answers("plain-eight's", &ours.lines(), &theirs.lines());
    }
    Ok(())
}

fn small(bench: &Bench) -> Result<()> {
    let builtins =
        ["cube:2", "pancake:9", "lrx:9", "magic-square"].map(|name| (name, None, MILLION));
    let cases = [&builtins[..], &[("two blanks", Some(TWO_BLANKS), MILLION)]].concat();
    each(bench, &cases, |puzzle, input| {
        bench.measure(|build| lengths(bench, build, &[puzzle], input)).map(drop)
    })
}

fn from(bench: &Bench) -> Result<()> {
    let cases =
        [("colours", Some(COLOURS), 1000), ("slide:4x4", None, 100), ("slide:3x3", None, MILLION)];
    each(bench, &cases, |puzzle, input| {
        let ours =
            bench.measure(|build| lengths(bench, build, &[puzzle, "--from", "solved"], input))?;
        let back = lengths(bench, &bench.permutant, &[puzzle], input)?;
        bench.report.beside("the other way", &ours, &back, Some(MOST_OF_OTHER_WAY));
        bench.report.answers("the other way's", &ours.lines(), &back.lines());
        Ok(())
    })
}

/// A case is a name, a definition unless that names a built-in, and a number of random states.
fn each(
    bench: &Bench,
    cases: &[(&str, Option<&str>, usize)],
    run: impl Fn(&str, &str) -> Result<()>,
) -> Result<()> {
    let (folder, only) = (tempfile::tempdir()?, &bench.options.only);
    let file = folder.path().join("puzzle.toml").display().to_string();
    for &(name, definition, count) in cases {
        if only.is_empty() || only.iter().any(|wanted| name.starts_with(wanted)) {
            bench.report.case(name);
            definition.map(|text| std::fs::write(&file, text)).transpose()?;
            let puzzle = if definition.is_some() { &file } else { name };
            run(puzzle, &deal(bench, puzzle, count)?)?;
        }
    }
    Ok(())
}

fn deal(bench: &Bench, puzzle: &str, count: usize) -> Result<String> {
    let (count, seed) = (count.to_string(), bench.options.seed.to_string());
    Ok(bench.permutant.cold(&["scramble", puzzle, "--count", &count, "--seed", &seed], "")?.output)
}

pub(super) fn lengths(bench: &Bench, build: &Build, args: &[&str], input: &str) -> Result<Run> {
    let args = [&["solve", "--length", "--threads", "1"], args].concat();
    bench.repeat(Run::lines, || build.cold(&args, input).map(Run::by_processor))
}
