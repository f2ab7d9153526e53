//! Huge puzzles, solved from their definitions alone.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use rand::SeedableRng;
use rand::seq::{IndexedRandom, SliceRandom};
use rand_chacha::ChaCha8Rng;

use super::Row;
use crate::bench::Bench;
use crate::graph::{Graph, read_table};
use crate::peers::{TWSEARCH, VCUBE};
use crate::process::Run;
use crate::report::time;
use crate::scramble_peers::{twsearch, vcube};

pub(super) const CUBE: &str = "twsearch/main/3x3x3.tws";
const LIMITS: [&str; 4] = ["--memory", "1G", "--threads", "2"];
pub(super) const SOLVING: [&str; 3] = ["--input", "moves", "--length"];
/// Each with the moves in a scramble that takes twsearch some seconds.
const OTHERS: [(&str, usize); 6] =
    [("megaminx", 9), ("FTO", 12), ("squareone", 60), ("topspin", 20), ("lo44", 11), ("4x4x4", 9)];
const SCRAMBLES: usize = 4;

pub const ROWS: &[Row] = &[
    Row { name: "cube-deep", summary: "cubes of 15 and 16 moves, and their tables", run: deep },
    Row { name: "cube-easy", summary: "a cube of 10 moves, empty cache", run: easy },
    Row { name: "general", summary: "six other definitions, empty cache", run: general },
    Row { name: "pancake-forty", summary: "random stacks of 40, each in a process", run: pancakes },
];

pub(super) fn text(path: &Path) -> Result<&str> {
    path.to_str().context("the path is not text")
}

fn deep(bench: &Bench) -> Result<()> {
    let (Some(path), Some(pieces)) = (bench.data("cube_scrambles.tsv"), bench.data(CUBE)) else {
        return Ok(());
    };
    let all = read_table(&path, |fields| Ok((fields[0].to_owned(), fields[1..].join(" ") + "\n")))?;
    let sets = ["15", "16"].map(|length| {
        let own = all.iter().filter(|row| row.0 == length);
        (length, own.map(|row| row.1.as_str()).collect::<String>())
    });
    let both = [sets[0].1.as_str(), &sets[1].1].concat();
    // The peer is at its best on the file that declares the symmetries, and with this depth.
    let theirs = (bench.peer(TWSEARCH).zip(bench.data("twsearch/symm/3x3x3.tws")))
        .map(|(peer, file)| twsearch(peer, &["--startprunedepth", "9"], &file, &both))
        .transpose()?;
    let special = bench.peer(VCUBE).map(|peer| vcube(peer, &both)).transpose()?;
    let stickers = tempfile::Builder::new().suffix(".toml").tempfile()?;
    std::fs::write(&stickers, bench.permutant.cold(&["export", "cube:3"], "")?.output)?;
    for (name, file) in [("pieces", text(&pieces)?), ("stickers", text(stickers.path())?)] {
        bench.report.case(&format!("{name}, tables"));
        let tables = bench.permutant.build_tables(&[&[file][..], &LIMITS].concat())?;
        bench.report.run("permutant", &tables.building);
        if let Some(theirs) = &theirs {
            let filling = Run { seconds: theirs.table_seconds, ..theirs.whole.clone() };
            bench.report.beside("twsearch, tables", &tables.building, &filling, Some(0.333));
        }
        for (length, scrambles) in &sets {
            bench.report.case(&format!("{name}, {length} moves"));
            let args = [&["solve", file][..], &LIMITS, &SOLVING].concat();
            let ours = bench
                .repeat(Run::lines, || bench.permutant.run(&tables.cache, &args, scrambles))?;
            bench.report.run("permutant", &ours);
            let published = vec![(*length).to_owned(); scrambles.lines().count()];
            bench.report.answers("the published", &ours.lines(), &published);
            for (who, peer, most) in [("twsearch", &theirs, Some(0.1)), ("vcube", &special, None)] {
                let Some(peer) = peer else { continue };
                bench.report.beside(
                    &format!("{who}, search"),
                    &ours,
                    &peer.search_part(length),
                    most,
                );
            }
        }
    }
    Ok(())
}

fn easy(bench: &Bench) -> Result<()> {
    let Some(cube) = bench.data(CUBE) else { return Ok(()) };
    let args = [&["solve", text(&cube)?][..], &SOLVING].concat();
    let runs = scrambles(bench, text(&cube)?, 10)?
        .into_iter()
        .map(|one| bench.permutant.cold(&args, &one));
    report_slowest(bench, runs.collect::<Result<_>>()?, 1.0)
}

fn report_slowest(bench: &Bench, runs: Vec<Run>, most: f64) -> Result<()> {
    ensure!(
        runs.iter().all(|run| run.output.trim().parse::<u32>().is_ok()),
        "an input was not solved"
    );
    let seconds = || runs.iter().map(|run| run.seconds);
    bench.report.note("mean", &format!("{:>10}", time(seconds().sum::<f64>() / runs.len() as f64)));
    bench.report.seconds(
        &format!("slowest of {}", runs.len()),
        seconds().fold(0.0, f64::max),
        most,
    );
    Ok(())
}

/// Random legal sequences, a line each, with no two turns of one part that could be joined.
pub(super) fn scrambles(bench: &Bench, file: &str, length: usize) -> Result<Vec<String>> {
    let info: serde_json::Value =
        serde_json::from_str(&bench.permutant.cold(&["info", file, "--json"], "")?.output)?;
    let moves: Vec<String> = serde_json::from_value(info["moves"].clone())?;
    let part =
        |name: &str| name.trim_end_matches(|c: char| c == '\'' || c.is_ascii_digit()).to_owned();
    let apply = |moves: &[&str]| {
        bench.permutant.cold(&["apply", file, &moves.join(" ")], "").map(|run| run.output)
    };
    let rng = &mut ChaCha8Rng::seed_from_u64(bench.options.seed);
    let mut scramble = || {
        let mut taken: Vec<&str> = Vec::new();
        for _ in 0..1000 * length {
            let next = moves.choose(rng).context("the puzzle has no moves")?;
            let commutes = |other: &&&str| apply(&[other, next]).ok() == apply(&[next, other]).ok();
            let is_joined =
                taken.iter().rev().take_while(commutes).any(|other| part(other) == part(next));
            if !is_joined && apply(&[&taken[..], &[next]].concat()).is_ok() {
                taken.push(next);
            }
            if taken.len() == length {
                break;
            }
        }
        Ok(taken.join(" ") + "\n")
    };
    (0..SCRAMBLES).map(|_| scramble()).collect()
}

fn general(bench: &Bench) -> Result<()> {
    let only = &bench.options.only;
    for (name, length) in OTHERS {
        let is_wanted = only.is_empty() || only.iter().any(|wanted| name.starts_with(wanted));
        let Some(path) =
            is_wanted.then(|| bench.data(&format!("twsearch/main/{name}.tws"))).flatten()
        else {
            continue;
        };
        bench.report.case(&format!("{name}, {SCRAMBLES} scrambles of {length} moves"));
        let (file, input) = (text(&path)?, scrambles(bench, text(&path)?, length)?.concat());
        let args = [&["solve", file][..], &LIMITS, &SOLVING].concat();
        let most = ["squareone", "4x4x4"].contains(&name).then_some(0.5);
        let ours = bench
            .measure_within(most, |build| bench.repeat(Run::lines, || build.cold(&args, &input)))?;
        bench.report.note("lengths", &ours.lines().join(" "));
        if let Some(peer) = bench.peer(TWSEARCH) {
            let theirs = twsearch(peer, &[], &path, &input)?;
            bench.report.beside(TWSEARCH, &ours, &theirs.whole, Some(0.333));
            bench.report.answers("twsearch's", &ours.lines(), &theirs.lengths());
        }
    }
    Ok(())
}

fn pancakes(bench: &Bench) -> Result<()> {
    let file = tempfile::Builder::new().suffix(".toml").tempfile()?;
    let graph = Graph::pancake(40).shuffled(bench.options.seed);
    std::fs::write(&file, graph.definition())?;
    let (rng, mut stack) = (&mut ChaCha8Rng::seed_from_u64(bench.options.seed), graph.start);
    let mut solve = || {
        stack.shuffle(rng);
        let labels: Vec<String> = stack.iter().map(usize::to_string).collect();
        let args = ["solve", text(file.path())?, "--length", "--time", "20s"];
        bench.permutant.cold(&args, &labels.join(" "))
    };
    report_slowest(bench, (0..50).map(|_| solve()).collect::<Result<_>>()?, 1.0)
}
