//! The boards of Princeton's Algorithms course, from 2x2 to 10x10. A file's name has its answer.

use std::cell::OnceCell;

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use super::Row;
use crate::bench::Bench;
use crate::process::Run;
use crate::report::time;

const LONGEST: i32 = 50;
/// A board that takes longer counts as a wrong answer.
const TIME_LIMIT: &str = "60s";

pub const ROWS: &[Row] = &[Row {
    name: "algs4",
    summary: "Princeton's boards up to length 50, a process for each, sharing a new cache",
    run: algs4,
}];

fn algs4(bench: &Bench) -> Result<()> {
    let Some(folder) = bench.data("algs4") else { return Ok(()) };
    let names = folder.read_dir()?.map(|entry| Ok(entry?.file_name().display().to_string()));
    let mut names: Vec<String> = names.collect::<Result<_>>()?;
    names.retain(|name| answer(name).is_some_and(|length| length <= LONGEST));
    names.sort();
    ensure!(!names.is_empty(), "{} holds no board", folder.display());

    // Permutant is measured first, so this keeps its slowest board, and not the baseline's.
    let slowest = OnceCell::new();
    let ours = bench.measure(|build| {
        let cache = TempDir::new()?;
        let solve = |name: &String| {
            let board = std::fs::read_to_string(folder.join(name))?;
            build.run(&cache, &["solve", "slide", "--length", "--time", TIME_LIMIT], &board)
        };
        let runs = names.iter().map(|name| solve(name).with_context(|| name.clone()));
        let runs: Vec<Run> = runs.collect::<Result<_>>()?;
        let times = runs.iter().map(|run| run.seconds).zip(&names);
        slowest.get_or_init(|| times.max_by(|a, b| a.0.total_cmp(&b.0)));
        Ok(runs.iter().fold(Run::default(), Run::then))
    })?;
    if let Some((seconds, name)) = slowest.into_inner().flatten() {
        bench.report.note("slowest board", &format!("{:>10}   {name}", time(seconds)));
    }
    let published: Vec<_> = names.iter().filter_map(|n| answer(n)).map(|n| n.to_string()).collect();
    bench.report.named_answers("the published", &names, &ours.lines(), &published);
    Ok(())
}

/// The optimal length that a file's name gives, or -1 for an unsolvable board.
fn answer(name: &str) -> Option<i32> {
    let stem = name.strip_suffix(".txt")?;
    if stem.contains("unsolvable") {
        return Some(-1);
    }
    stem.rsplit(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_name_gives_its_answer() {
        let names = ["puzzle04.txt", "puzzle4x4-78.txt", "puzzle3x3-unsolvable2.txt", "notes.txt"];
        assert_eq!(names.map(super::answer), [Some(4), Some(78), Some(-1), None]);
    }
}
