//! The 15-puzzle, beside programs written for it alone.

use anyhow::{Result, ensure};

use super::Row;
use crate::bench::Bench;
use crate::board::{Board, as_lines, read_boards, read_published};
use crate::build::disk_size;
use crate::peers::{FIFTEEN_LARGE, FIFTEEN_SMALL, PYTHON, SLIDY, search_part, table_part};
use crate::process::Run;
use crate::report::MEGABYTE;

const PUZZLE: &str = "slide:4x4";
const SOLVE: [&str; 5] = ["solve", PUZZLE, "--threads", "2", "--length"];
const MOST_ON_DISK: u64 = 512 * MEGABYTE;
/// Two threads of permutant, as a share of the reference program's one.
const MOST_OF_SEARCH_TIME: f64 = 0.75;
/// Dealing boards of one length, as a multiple of solving as many random ones.
const MOST_OF_SOLVING_TIME: f64 = 3.0;
/// Python's whole process, as a multiple of the command's.
const MOST_OF_COMMAND_TIME: f64 = 1.2;
const SCRIPT: &str = "
import sys, permutant
boards = [list(map(int, line.replace('/', ' ').split())) for line in sys.stdin]
solutions = permutant.Puzzle('slide:4x4').solve_many(boards, threads=2)
print(*(solution.length for solution in solutions), sep='\\n')
";

pub const ROWS: &[Row] = &[
    Row { name: "fifteen-korf", summary: "Korf's 100 boards, empty cache", run: korf },
    Row { name: "fifteen-tables", summary: "building the tables of slide:4x4", run: tables },
    Row {
        name: "fifteen-random",
        summary: "seeded or given boards, tables cached, two threads",
        run: random,
    },
    Row { name: "fifteen-python", summary: "the same boards, from Python", run: python },
    Row {
        name: "fifteen-farthest",
        summary: "the 17 boards of length 80, tables cached, two threads",
        run: farthest,
    },
    Row {
        name: "fifteen-scramble",
        summary: "dealing 1,000 boards of length 40, tables cached, two threads",
        run: scramble,
    },
];

fn korf(bench: &Bench) -> Result<()> {
    let Some(path) = bench.data("korf100.txt") else { return Ok(()) };
    let (blank_first, lengths) = read_published(&path)?;
    let input = as_lines(blank_first.iter().copied());
    let args = ["solve", PUZZLE, "--to", "blank-first", "--length"];
    let ours = bench.measure(|build| bench.repeat(Run::lines, || build.cold(&args, &input)))?;
    bench.report.answers("the published", &ours.lines(), &lengths);

    let boards: Vec<_> = blank_first.into_iter().map(Board::twin).collect();
    if let Some(peer) = bench.peer(FIFTEEN_SMALL) {
        let theirs = bench.repeat(|_| (), || peer.as_reference(&boards, &lengths))?;
        bench.report.beside(FIFTEEN_SMALL, &ours, &theirs, Some(1.0));
    }
    beside_slidy(bench, &boards, &ours)
}

fn tables(bench: &Bench) -> Result<()> {
    // What a build prints is no answer, so it is not compared as `Bench::measure` would.
    let ours = bench.permutant.tables(PUZZLE)?;
    bench.report.run("permutant", &ours.building);
    bench.report.size("on disk", disk_size(ours.cache.path())?, MOST_ON_DISK);
    if let Some(baseline) = &bench.baseline {
        bench.report.beside("baseline", &ours.building, &baseline.tables(PUZZLE)?.building, None);
    }
    if let Some(peer) = bench.peer(FIFTEEN_LARGE) {
        let theirs = table_part(peer.as_reference(&[], &[])?)?;
        bench.report.beside("fifteen-large, tables", &ours.building, &theirs, Some(1.0));
    }
    Ok(())
}

fn random(bench: &Bench) -> Result<()> {
    let boards = match &bench.options.boards {
        Some(path) => read_boards(path)?,
        None => Board::random(bench.options.seed).take(bench.options.count.get()).collect(),
    };
    bench.report.note("boards", &boards.len().to_string());
    let ours = solve_with_tables(bench, &boards)?;
    let lengths = ours.lines();
    let solved = lengths.iter().filter(|length| length.parse::<u32>().is_ok()).count();
    ensure!(solved == boards.len(), "permutant solved {solved} of {} boards", boards.len());
    if let Some(peer) = bench.peer(FIFTEEN_LARGE) {
        let theirs = bench.repeat(|_| (), || search_part(peer.as_reference(&boards, &lengths)?))?;
        bench.report.beside("fifteen-large, search", &ours, &theirs, Some(MOST_OF_SEARCH_TIME));
        bench.report.agreement("fifteen-large's", boards.len());
    }
    beside_slidy(bench, &boards, &ours)
}

fn python(bench: &Bench) -> Result<()> {
    let Some(peer) = bench.peer(PYTHON) else { return Ok(()) };
    let input = as_lines(Board::random(bench.options.seed).take(bench.options.count.get()));
    let tables = bench.permutant.tables(PUZZLE)?;
    let [command, python] = bench.in_turn(
        || bench.permutant.run(&tables.cache, &SOLVE, &input),
        || peer.as_python(SCRIPT, tables.cache.path(), &input),
    )?;
    bench.report.run("Python", &python);
    bench.report.beside("the command", &python, &command, Some(MOST_OF_COMMAND_TIME));
    bench.report.answers("the command's", &python.lines(), &command.lines());
    Ok(())
}

fn farthest(bench: &Bench) -> Result<()> {
    let Some(path) = bench.data("fifteen_depth80.txt") else { return Ok(()) };
    let (boards, lengths) = read_published(&path)?;
    bench.report.answers("the published", &solve_with_tables(bench, &boards)?.lines(), &lengths);
    Ok(())
}

fn scramble(bench: &Bench) -> Result<()> {
    const COUNT: usize = 1000;
    const LENGTH: &str = "40";
    let (count, seed) = (COUNT.to_string(), bench.options.seed.to_string());
    let deal = ["-n", &count, "--distance", LENGTH, "--seed", &seed];
    let timed = |args: &[&str], input: &str| {
        let tables = bench.permutant.tables(PUZZLE)?;
        bench.repeat(Run::lines, || bench.permutant.run(&tables.cache, args, input))
    };
    // Another version may deal other boards, so there is no baseline to compare with.
    let ours = timed(&[&["scramble", PUZZLE, "--threads", "2"][..], &deal].concat(), "")?;
    bench.report.run("permutant", &ours);
    let solving = timed(&SOLVE, &as_lines(Board::random(bench.options.seed).take(COUNT)))?;
    bench.report.beside("solving random boards", &ours, &solving, Some(MOST_OF_SOLVING_TIME));
    let lengths = timed(&SOLVE, &ours.lines().join("\n"))?.lines();
    bench.report.answers("the wanted", &lengths, &vec![LENGTH.to_owned(); COUNT]);
    Ok(())
}

fn solve_with_tables(bench: &Bench, boards: &[Board]) -> Result<Run> {
    let input = as_lines(boards.iter().copied());
    bench.measure(|build| {
        let tables = build.tables(PUZZLE)?;
        bench.repeat(Run::lines, || build.run(&tables.cache, &SOLVE, &input))
    })
}

fn beside_slidy(bench: &Bench, boards: &[Board], ours: &Run) -> Result<()> {
    if let Some(peer) = bench.peer(SLIDY) {
        let theirs = bench.repeat(Run::lines, || peer.as_slidy(boards))?;
        bench.report.beside(SLIDY, ours, &theirs, None);
        bench.report.answers("slidy's", &ours.lines(), &theirs.lines());
    }
    Ok(())
}
