//! `explore`, beside a program written for two families of graphs alone, and beside twsearch.

use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use tempfile::{NamedTempFile, TempDir};

use super::Row;
use crate::bench::Bench;
use crate::graph::{Graph, Published, read_table};
use crate::peers::{BFS, Peer, TWSEARCH};
use crate::process::Run;
use crate::report::MEGABYTE;

/// Smaller graphs are too quick to have a rate.
const LEAST_TIMED: u64 = 10_000_000;
/// Larger graphs have a row of their own.
const MOST_ORDINARY: u64 = 1_000_000_000;
/// The arrangements of 12 pieces.
const TWELVE: u64 = 479_001_600;
const FOUR_GIB: u64 = 4 << 30;

/// The cases of a row, each with its name.
type Cases<T> = Vec<(String, T)>;

pub const ROWS: &[Row] = &[
    Row {
        name: "count-growth",
        summary: "published graphs of up to a billion states",
        run: growth,
    },
    Row { name: "count-shuffled", summary: "LRX 12 and pancake 12, cells shuffled", run: shuffled },
    Row { name: "count-corners", summary: "the cube's corners, from 2x2x2.tws", run: corners },
    Row { name: "count-two-faces", summary: "the cube's U, R group, from 3x3x3.tws", run: faces },
    Row { name: "count-threads", summary: "two threads against one", run: threads },
    Row {
        name: "count-portable",
        summary: "the counts without vector instructions",
        run: portable,
    },
    Row { name: "count-tiles", summary: "sliding boards of up to 12 cells", run: tiles },
    Row { name: "count-lines", summary: "up to 10 cells, a line of tiles a move", run: lines },
    Row { name: "huge-growth", summary: "published graphs of over a billion states", run: huge },
    Row { name: "huge-pancake", summary: "pancake 13 within 4 GiB", run: pancake },
];

/// A run whose output is the count at each distance, a line each.
pub(super) fn counts_only(run: Run) -> Result<Run> {
    let census: serde_json::Value = serde_json::from_str(&run.output)?;
    ensure!(census["complete"] == true, "the count is incomplete: {}", census["reason"]);
    let counts = census["counts"].as_array().context("explore printed no counts")?;
    Ok(Run { output: counts.iter().map(|count| format!("{count}\n")).collect(), ..run })
}

pub(super) fn counts(run: &Run) -> Vec<u64> {
    run.output.lines().filter_map(|line| line.parse().ok()).collect()
}

pub(super) fn explore(bench: &Bench, puzzle: &str, options: &[&str]) -> Result<Run> {
    let args = [&["explore", puzzle, "--json"], options].concat();
    bench.measure(|build| bench.repeat(Run::lines, || counts_only(build.cold(&args, "")?)))
}

fn file_of(graph: &Graph) -> Result<NamedTempFile> {
    let mut file = NamedTempFile::with_suffix(".toml")?;
    file.write_all(graph.definition().as_bytes())?;
    Ok(file)
}

fn explore_graph(bench: &Bench, graph: &Graph, options: &[&str]) -> Result<Run> {
    explore(bench, &file_of(graph)?.path().to_string_lossy(), options)
}

pub(super) fn compare(bench: &Bench, whose: &str, ours: &Run, theirs: &[u64]) {
    let distances: Vec<_> = (0..theirs.len()).map(|d| format!("distance {d}")).collect();
    let theirs: Vec<_> = theirs.iter().map(u64::to_string).collect();
    bench.report.named_answers(whose, &distances, &ours.lines(), &theirs);
}

/// Does `work` on each case under its name. One's failure does not lose the others.
pub(super) fn each<T>(
    bench: &Bench,
    cases: impl IntoIterator<Item = (String, T)>,
    work: impl Fn(T) -> Result<()>,
) {
    let only = &bench.options.only;
    let is_wanted = |name: &str| only.is_empty() || only.iter().any(|w| name.starts_with(w));
    let cases: Vec<_> = cases.into_iter().filter(|(name, _)| is_wanted(name)).collect();
    if cases.is_empty() {
        bench.report.skip("every case", "none has a name that --only gives");
    }
    for (name, case) in cases {
        bench.report.case(&name);
        if let Err(error) = work(case) {
            bench.report.failure(&format!("{error:#}"));
        }
    }
}

fn published(bench: &Bench, is_huge: bool) -> Result<Option<Cases<Published>>> {
    let Some(path) = bench.data("growth.tsv") else { return Ok(None) };
    let rows = Published::read(&path)?.into_iter();
    let rows = rows.filter(|row| (row.states() > MOST_ORDINARY) == is_huge);
    Ok(Some(rows.map(|row| (row.name.clone(), row)).collect()))
}

fn growth(bench: &Bench) -> Result<()> {
    rates(bench, false)
}

fn huge(bench: &Bench) -> Result<()> {
    rates(bench, true)
}

fn rates(bench: &Bench, is_huge: bool) -> Result<()> {
    let Some(rows) = published(bench, is_huge)? else { return Ok(()) };
    let reference = |peer: &Peer| bench.repeat(Run::lines, || peer.as_bfs("lrx", 12));
    let reference = bench.peer(BFS).map(reference).transpose()?;
    reference.iter().for_each(|run| bench.report.run("bfs, lrx 12", run));
    let least = reference.map(|run| (3 * TWELVE) as f64 / run.seconds / 4.0);
    each(bench, rows, |row| {
        let ours = explore_graph(bench, &row.graph, if is_huge { &["--memory=4G"] } else { &[] })?;
        compare(bench, "the published", &ours, &row.counts);
        if row.states() > LEAST_TIMED {
            let rate = row.states() as f64 * row.graph.moves.len() as f64 / ours.seconds;
            bench.report.at_least("states x moves, M/s", rate / 1e6, least.map(|l| l / 1e6));
        }
        Ok(())
    });
    Ok(())
}

fn twelves() -> [(String, (&'static str, Graph)); 2] {
    let graphs = [("lrx", Graph::lrx(12)), ("pancake", Graph::pancake(12))];
    graphs.map(|case| (format!("{} 12", case.0), case))
}

fn shuffled(bench: &Bench) -> Result<()> {
    let (peer, rows) = (bench.peer(BFS), published(bench, false)?.unwrap_or_default());
    each(bench, twelves(), |(family, graph)| {
        let ours = explore_graph(bench, &graph.shuffled(bench.options.seed), &[])?;
        bench.report.size("memory", ours.bytes, 300 * MEGABYTE);
        if let Some((_, row)) = rows.iter().find(|(_, row)| row.graph == graph) {
            compare(bench, "the published", &ours, &row.counts);
        }
        if let Some(peer) = peer {
            let theirs = bench.repeat(Run::lines, || peer.as_bfs(family, 12))?;
            bench.report.beside(BFS, &ours, &theirs, Some(1.0));
            let counts = counts(&ours);
            let totals = [counts.iter().sum(), counts.len().saturating_sub(1) as u64];
            let names = ["states", "diameter"].map(String::from);
            let totals = totals.map(|total| total.to_string());
            bench.report.named_answers("bfs's", &names, &totals, &theirs.lines());
        }
        Ok(())
    });
    Ok(())
}

fn pancake(bench: &Bench) -> Result<()> {
    let rate = |cells: usize| {
        bench.report.case(&format!("pancake {cells}"));
        let run = explore_graph(bench, &Graph::pancake(cells), &["--memory=4G"])?;
        let states: u64 = counts(&run).iter().sum();
        ensure!(states == (1..=cells as u64).product::<u64>(), "{states} states were counted");
        Ok((states as f64 / run.seconds / 1e6, run.bytes))
    };
    let ((twelve, _), (thirteen, bytes)) = (rate(12)?, rate(13)?);
    bench.report.size("memory", bytes, FOUR_GIB);
    bench.report.at_least("states, M/s", thirteen, Some(twelve / 2.0));
    Ok(())
}

fn corners(bench: &Bench) -> Result<()> {
    let Some(path) = bench.data("twsearch/main/2x2x2.tws") else { return Ok(()) };
    beside_twsearch(bench, &explore(bench, &path.to_string_lossy(), &[])?, &path)
}

fn faces(bench: &Bench) -> Result<()> {
    let Some(path) = bench.data("twsearch/main/3x3x3.tws") else { return Ok(()) };
    let ours = explore(bench, &path.to_string_lossy(), &["--moves", "U,R"])?;
    // twsearch indexes every piece and orientation of a file, used or not, so this is its fastest way.
    let mut reduced = NamedTempFile::with_suffix(".tws")?;
    reduced.write_all(
        crate::tws::reduced(&std::fs::read_to_string(&path)?, &["U", "R"])?.as_bytes(),
    )?;
    beside_twsearch(bench, &ours, reduced.path())
}

fn beside_twsearch(bench: &Bench, ours: &Run, definition: &Path) -> Result<()> {
    if let Some(peer) = bench.peer(TWSEARCH) {
        let theirs = bench.repeat(Run::lines, || peer.as_twsearch(definition))?;
        bench.report.beside(TWSEARCH, ours, &theirs, Some(0.2));
        compare(bench, "twsearch's", ours, &counts(&theirs));
    }
    Ok(())
}

fn threads(bench: &Bench) -> Result<()> {
    let ring = Graph { start: (0..28).map(|cell| cell / 14).collect(), ..Graph::lrx(28) };
    let cases = twelves().map(|(name, (_, graph))| (name, graph));
    each(bench, cases.into_iter().chain([("lrx_coset 28".into(), ring)]), |graph| {
        let file = file_of(&graph)?;
        let count = |threads| {
            let args = ["explore", &file.path().to_string_lossy(), "--json", threads];
            bench.measure(|build| counts_only(build.cold(&args, "")?))
        };
        let [one, two] = bench.in_turn(|| count("--threads=1"), || count("--threads=2"))?;
        bench.report.at_least("speed-up", one.seconds / two.seconds, Some(1.7));
        compare(bench, "one thread's", &two, &counts(&one));
        Ok(())
    });
    Ok(())
}

fn portable(bench: &Bench) -> Result<()> {
    let Some(rows) = published(bench, false)? else { return Ok(()) };
    each(bench, rows, |row| {
        let (file, cache) = (file_of(&row.graph)?, TempDir::new()?);
        let args = ["explore", &file.path().to_string_lossy(), "--json"];
        let ours = bench.measure(|build| counts_only(build.portable(&cache, &args)?))?;
        compare(bench, "the published", &ours, &row.counts);
        Ok(())
    });
    Ok(())
}

/// The boards of up to `most` cells in a table, each with its name and the numbers after its size.
pub(super) fn boards(path: &Path, most: u32) -> Result<Cases<(String, Vec<u64>)>> {
    let rows = read_table(path, |fields| {
        let cells: u32 = fields[0].split('x').map(str::parse::<u32>).product::<Result<_, _>>()?;
        let numbers: Vec<u64> = fields[1..].iter().map_while(|field| field.parse().ok()).collect();
        ensure!(numbers.len() >= 2, "a row must have a size, a diameter and a count");
        let name = format!("slide:{}", fields[0]);
        Ok((cells <= most).then(|| (name.clone(), (name, numbers))))
    });
    Ok(rows?.into_iter().flatten().collect())
}

fn tiles(bench: &Bench) -> Result<()> {
    let Some(path) = bench.data("distances_stm.txt") else { return Ok(()) };
    each(bench, boards(&path, 12)?, |(puzzle, numbers)| {
        compare(bench, "the published", &explore(bench, &puzzle, &[])?, &numbers[1..]);
        Ok(())
    });
    Ok(())
}

fn lines(bench: &Bench) -> Result<()> {
    let Some(path) = bench.data("diameters_mtm.txt") else { return Ok(()) };
    each(bench, boards(&path, 10)?, |(puzzle, numbers)| {
        let counts = counts(&explore(bench, &puzzle, &["--metric", "multi"])?);
        let farthest = *counts.last().context("no state was counted")?;
        let [ours, theirs] = [[counts.len() as u64 - 1, farthest], [numbers[0], numbers[1]]]
            .map(|figures| figures.map(|figure| figure.to_string()));
        let names = ["the diameter", "the last layer"].map(String::from);
        bench.report.named_answers("the published", &names, &ours, &theirs);
        Ok(())
    });
    Ok(())
}
