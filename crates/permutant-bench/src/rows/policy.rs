//! The choice of tables: a run with an empty cache, beside the best choice made with hindsight.

use anyhow::{Context, Result, ensure};

use super::Row;
use super::informed::{CUBE, SOLVING, scrambles, text};
use crate::bench::Bench;
use crate::board::{Board, as_lines};
use crate::graph::read_table;
use crate::peers::FIFTEEN_SMALL;
use crate::process::Run;

const MOST_OF_BEST_TIME: f64 = 1.3;
const SEEDS: u64 = 10;
/// The limits on memory under which `tables build` makes the 6-6-3, 7-7-1 and 8-7 tables.
const FIFTEEN_CHOICES: [&str; 3] = ["30M", "200M", "1G"];

pub const ROWS: &[Row] = &[
    Row { name: "policy-fifteen", summary: "batches of 15-puzzles, empty cache", run: fifteen },
    Row { name: "policy-cube", summary: "cubes of 12 and of 15 moves, empty cache", run: cubes },
];

fn fifteen(bench: &Bench) -> Result<()> {
    let peer = bench.peer(FIFTEEN_SMALL);
    for count in [10, 100, 1000] {
        let (name, only) = (format!("{count} boards"), &bench.options.only);
        if !only.is_empty() && !only.iter().any(|wanted| name.starts_with(wanted)) {
            continue;
        }
        bench.report.case(&format!("{name}, the worst of {SEEDS} seeds"));
        let (mut of_best, mut of_peer) = (0.0_f64, None::<f64>);
        for seed in 0..SEEDS {
            let boards: Vec<_> =
                Board::random(bench.options.seed * SEEDS + seed).take(count).collect();
            let input = as_lines(boards.iter().copied());
            let [ours, best] =
                compare(bench, "slide:4x4", &["--length"], &input, &FIFTEEN_CHOICES)?;
            of_best = of_best.max(ours.seconds / best.seconds);
            if let Some(peer) = peer.filter(|_| count == 100) {
                let theirs = bench.repeat(|_| (), || peer.as_reference(&boards, &ours.lines()))?;
                of_peer = Some(of_peer.unwrap_or(0.0).max(ours.seconds / theirs.seconds));
            }
        }
        bench.report.at_most("over the best choice", of_best, Some(MOST_OF_BEST_TIME));
        if let Some(ratio) = of_peer {
            bench.report.at_most("over fifteen-small", ratio, Some(1.0));
        }
    }
    Ok(())
}

fn cubes(bench: &Bench) -> Result<()> {
    let (Some(path), Some(cube)) = (bench.data("cube_scrambles.tsv"), bench.data(CUBE)) else {
        return Ok(());
    };
    let line = |fields: &[&str]| (fields[0] == "15").then(|| fields[1..].join(" ") + "\n");
    let fifteen: String =
        read_table(&path, |fields| Ok(line(fields)))?.into_iter().flatten().collect();
    let twelve = scrambles(bench, text(&cube)?, 12)?.concat();
    for (length, input, choices) in
        [(12, twelve, ["32M", "64M", "128M"]), (15, fifteen, ["64M", "128M", "512M"])]
    {
        bench.report.case(&format!("{length} moves"));
        let [ours, best] = compare(bench, text(&cube)?, &SOLVING, &input, &choices)?;
        bench.report.run("permutant", &ours);
        bench.report.beside("the best choice", &ours, &best, Some(MOST_OF_BEST_TIME));
    }
    Ok(())
}

/// A run that is left to itself, and the fastest of those that first build the tables for one of
/// the limits on memory in `choices`.
fn compare(
    bench: &Bench,
    puzzle: &str,
    options: &[&str],
    input: &str,
    choices: &[&str],
) -> Result<[Run; 2]> {
    let (build, solve) = (&bench.permutant, [&["solve", puzzle], options].concat());
    let ours = bench.repeat(Run::lines, || build.cold(&solve, input))?;
    let mut best: Option<Run> = None;
    for memory in choices {
        let fixed = bench.repeat(Run::lines, || {
            let tables = build.build_tables(&[puzzle, "--memory", memory])?;
            let run =
                build.run(&tables.cache, &[&solve[..], &["--memory", memory]].concat(), input)?;
            Ok(Run { seconds: tables.building.seconds + run.seconds, ..run })
        })?;
        ensure!(fixed.lines() == ours.lines(), "--memory {memory} changes the answers");
        if best.as_ref().is_none_or(|best| fixed.seconds < best.seconds) {
            best = Some(fixed);
        }
    }
    Ok([ours, best.context("there is no choice")?])
}
