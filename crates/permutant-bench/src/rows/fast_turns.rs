//! `--fast` on puzzles whose moves are permutations, and on inputs that are nearly solved.

use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use tempfile::TempDir;

use super::Row;
use super::informed::text;
use crate::bench::Bench;
use crate::process::Run;
use crate::report::time;
use crate::santa::{Contest, HEADER, Problem};

const CUBES: usize = 100;
/// So many of them also get a process each, which then loads the tables within its time.
const CUBES_APART: usize = 20;
const CUBE_LENGTH: f64 = 18.9;
/// The most moves for all the small puzzles of Santa 2023, and for all the others.
const SANTA_MOVES: [f64; 2] = [15_700.0, 52_000.0];
const SMALL: usize = 150;
const MINUTE: Duration = Duration::from_secs(60);
/// Puzzles, each with a short scramble.
const NEAR: [(&str, &str); 10] = [
    ("slide:4x4", "U L U L D R D L U U R R"),
    ("slide:10x10", "U L U L D R D L U U R R"),
    ("slide:100x100", "U L U L D R D L U U R R"),
    ("cube:3", "R U F' D2 L B' U2"),
    ("cube:4", "R Uw F' D2 L"),
    ("cube:10", "R 3Uw F'"),
    ("cube:33", "R U F'"),
    ("pyraminx", "R U L' B U' R L"),
    ("lrx:200", "L X L L X R X L L L X"),
    ("pancake:100", "R50 R7 R93 R22"),
];

pub const ROWS: &[Row] = &[
    Row { name: "fast-cube", summary: "random cubes, 100 ms each, tables cached", run: cubes },
    Row { name: "fast-santa", summary: "Santa 2023 up to 150 cells, 5 s each", run: small_santa },
    Row { name: "fast-santa-large", summary: "the rest, a minute each", run: large_santa },
    Row { name: "fast-twsearch", summary: "a random state of each definition", run: definitions },
    Row { name: "fast-near", summary: "solved and nearly solved inputs", run: near },
];

pub(super) fn is_wanted(bench: &Bench, case: &str) -> bool {
    let only = &bench.options.only;
    only.is_empty() || only.iter().any(|wanted| case.starts_with(wanted))
}

pub(super) fn deal(bench: &Bench, puzzle: &str, count: usize) -> Result<Vec<String>> {
    let (count, seed) = (count.to_string(), bench.options.seed.to_string());
    Ok(bench.permutant.cold(&["scramble", puzzle, "-n", &count, "--seed", &seed], "")?.lines())
}

/// The length of an answer in JSON, once `check` has passed it.
pub(super) fn checked(bench: &Bench, puzzle: &str, state: &str, answer: &str) -> Result<usize> {
    let answer: Value = serde_json::from_str(answer)?;
    let moves: Vec<String> = serde_json::from_value(answer["moves"].clone())
        .with_context(|| format!("there is no solution: {}", answer["reason"]))?;
    bench.permutant.cold(&["check", puzzle, "--", state, "-"], &moves.join(" "))?;
    Ok(moves.len())
}

fn cubes(bench: &Bench) -> Result<()> {
    let (states, permutant) = (deal(bench, "cube:3", CUBES)?, &bench.permutant);
    let tables = permutant.build_tables(&["cube:3", "--fast"])?;
    bench.report.run("tables", &tables.building);
    let args = ["solve", "cube:3", "--fast", "--time", "100ms", "--json"];
    let mean = |run: &Run| {
        let answers = states.iter().zip(run.output.lines());
        let lengths = answers.map(|(state, answer)| checked(bench, "cube:3", state, answer));
        let lengths = lengths.collect::<Result<Vec<_>>>()?;
        anyhow::Ok(lengths.iter().sum::<usize>() as f64 / lengths.len() as f64)
    };
    bench.report.case(&format!("{CUBES} in one batch"));
    let batch = permutant.run(&tables.cache, &args, &states.join("\n"))?;
    ensure!(batch.lines().len() == CUBES, "not every cube was answered");
    bench.report.run("permutant", &batch);
    bench.report.at_most("mean length", mean(&batch)?, Some(CUBE_LENGTH));
    bench.report.case(&format!("{CUBES_APART} in a process each"));
    let mut apart = Run::default();
    for state in &states[..CUBES_APART] {
        apart = apart.then(&permutant.run(&tables.cache, &args, state)?);
    }
    bench.report.run("permutant", &apart);
    bench.report.at_most("mean length", mean(&apart)?, Some(CUBE_LENGTH));
    Ok(())
}

fn small_santa(bench: &Bench) -> Result<()> {
    report_total(bench, santa(bench, "5s", |cells| cells <= SMALL)?, SANTA_MOVES[0])
}

fn large_santa(bench: &Bench) -> Result<()> {
    report_total(bench, santa(bench, "1m", |cells| cells > SMALL)?, SANTA_MOVES[1])
}

fn report_total(bench: &Bench, lengths: Option<Vec<Option<usize>>>, most: f64) -> Result<()> {
    let Some(lengths) = lengths else { return Ok(()) };
    let total: Option<usize> = lengths.into_iter().sum();
    let total = total.context("not every puzzle was solved")?;
    bench.report.at_most(
        "moves in all",
        total as f64,
        bench.options.only.is_empty().then_some(most),
    );
    Ok(())
}

/// The length for each problem that is solved.
fn santa(
    bench: &Bench,
    time: &str,
    suits: fn(cells: usize) -> bool,
) -> Result<Option<Vec<Option<usize>>>> {
    let Some(folder) = bench.data("santa2023") else { return Ok(None) };
    let (contest, info) = (Contest::read(&folder)?, folder.join("puzzle_info.csv"));
    let is_chosen = |problem: &&Problem| suits(problem.cells()) && is_wanted(bench, &problem.kind);
    let problems: Vec<&Problem> = contest.problems.iter().filter(is_chosen).collect();
    if problems.is_empty() {
        return Ok(None);
    }
    let (info, cache, scratch) = (text(&info)?, TempDir::new()?, TempDir::new()?);
    let mut building = Run::default();
    for (kind, goal) in problems.iter().map(|p| (&p.kind, &p.goal)).collect::<BTreeSet<_>>() {
        let args = ["tables", "build", info, "--fast", "--type", kind, "--to", goal];
        building = building.then(&bench.permutant.run(&cache, &args, "")?);
    }
    bench.report.run("tables", &building);

    let file = scratch.path().join("submission.csv");
    let args = ["solve", info, "--fast", "--time", time, "--length", "--submission", text(&file)?];
    let rows: Vec<&str> = problems.iter().map(|problem| &*problem.line).collect();
    let run = bench.permutant.run(&cache, &args, &(HEADER.to_owned() + &rows.join("\n")))?;
    bench.report.run("permutant", &run);
    let submission = std::fs::read_to_string(file)?;
    let answers: HashMap<_, _> = submission.lines().filter_map(|row| row.split_once(',')).collect();
    let replay = |problem: &&Problem| {
        let length = answers.get(&*problem.id).map(|answer| contest.replay(problem, answer));
        length.transpose().with_context(|| format!("the answer for id {}", problem.id))
    };
    let lengths = problems.iter().map(replay).collect::<Result<Vec<_>>>()?;

    let outcomes: Vec<_> = problems.iter().copied().zip(lengths.iter().copied()).collect();
    for kind in problems.iter().map(|p| (p.cells(), &p.kind)).collect::<BTreeSet<_>>() {
        let own = outcomes.iter().filter(|(problem, _)| problem.kind == *kind.1);
        bench.report.note(kind.1, &summary(&own.copied().collect::<Vec<_>>()));
    }
    bench.report.note("all", &summary(&outcomes));
    Ok(Some(lengths))
}

/// The best known total is that of the problems which were solved.
fn summary(outcomes: &[(&Problem, Option<usize>)]) -> String {
    let solved =
        outcomes.iter().filter_map(|&(problem, length)| Some((length?, problem.best_known)));
    let (count, all) = (solved.clone().count(), outcomes.len());
    let (ours, best) = solved.fold((0, 0), |sums, own| (sums.0 + own.0, sums.1 + own.1));
    let ratio = ours as f64 / best.max(1) as f64;
    format!("{count:>3} of {all:>3} solved {ours:>9} moves; best known {best:>6}; ratio {ratio:.2}")
}

fn definitions(bench: &Bench) -> Result<()> {
    let Some(folder) = bench.data("twsearch/main") else { return Ok(()) };
    let paths =
        folder.read_dir()?.map(|entry| Ok(entry?.path())).collect::<Result<BTreeSet<_>>>()?;
    let (mut count, mut unsolved, mut slowest) = (0, 0, 0.0);
    for path in paths.iter().filter(|path| path.extension().is_some_and(|own| own == "tws")) {
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        if !is_wanted(bench, &name) || !is_small_and_free(&std::fs::read_to_string(path)?) {
            continue;
        }
        let (file, state) = (text(path)?, deal(bench, text(path)?, 1)?.concat());
        let args = ["solve", file, "--fast", "--json", "--", &state];
        count += 1;
        let Some(run) = bench.permutant.cold_within(&args, MINUTE)? else {
            unsolved += 1;
            bench.report.note(&name, "not solved in a minute");
            continue;
        };
        match checked(bench, file, &state, &run.output) {
            Ok(length) => {
                bench.report.note(&name, &format!("{:>10}{length:>9} moves", time(run.seconds)))
            }
            Err(error) => {
                unsolved += 1;
                bench.report.failure(&format!("{name}: {error:#}"));
            }
        }
        slowest = run.seconds.max(slowest);
    }
    bench.report.note("slowest", &format!("{:>10}", time(slowest)));
    bench.report.at_most(&format!("unsolved of {count}"), f64::from(unsolved), Some(0.0));
    Ok(())
}

fn is_small_and_free(definition: &str) -> bool {
    let lines = || definition.lines().map(str::split_whitespace);
    let sets =
        lines().filter_map(|mut words| words.next().filter(|&w| w == "Set").and(words.nth(1)));
    sets.filter_map(|count| count.parse::<usize>().ok()).sum::<usize>() <= SMALL
        && lines().all(|mut words| words.next() != Some("Illegal"))
}

/// The optimum is what a search without `--fast` gives. A length that is not proved differs from it.
fn near(bench: &Bench) -> Result<()> {
    for (puzzle, scramble) in NEAR.into_iter().filter(|(puzzle, _)| is_wanted(bench, puzzle)) {
        bench.report.case(puzzle);
        let moves: Vec<&str> = scramble.split(' ').collect();
        let inputs = ["", moves[0], scramble].map(|moves| format!("moves:{moves}"));
        let solve = |options: &[&str]| {
            inputs.iter().try_fold(Run::default(), |runs, input| {
                let args = [&["solve", puzzle, input, "--length"], options].concat();
                anyhow::Ok(runs.then(&bench.permutant.cold(&args, "")?))
            })
        };
        let (ours, exact) = (solve(&["--fast"])?, solve(&["--time", "1m"])?);
        bench.report.run("permutant", &ours);
        bench.report.note("lengths", &ours.lines().join(" "));
        bench.report.named_answers("the exact search's", &inputs, &ours.lines(), &exact.lines());
    }
    Ok(())
}
