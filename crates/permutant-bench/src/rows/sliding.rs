//! Sliding boards beyond the plain 15-puzzle: a larger board, and moves of whole lines.

use anyhow::{Context, Result};

use super::Row;
use crate::bench::Bench;
use crate::board::{Board, as_lines, read_lines, read_published};
use crate::peers::{SLIDY, TWENTY_FOUR};
use crate::process::Run;

/// The numbers of three of the easiest boards of Korf and Felner.
const EASY: [&str; 3] = ["25", "38", "40"];
const MOST_OF_REFERENCE: f64 = 0.6;
const MOST_OF_SLIDY: f64 = 0.2;

pub const ROWS: &[Row] = &[
    Row {
        name: "slide-twenty-four",
        summary: "24-puzzles 25, 38 and 40 of Korf and Felner, empty cache",
        run: twenty_four,
    },
    Row {
        name: "slide-lines",
        summary: "Korf's 100 boards in the multi-tile metric, empty cache",
        run: lines,
    },
];

fn twenty_four(bench: &Bench) -> Result<()> {
    let Some(path) = bench.data("korf_felner50.txt") else { return Ok(()) };
    let all = read_lines(&path, |words| {
        let words = words.get(..27).context("a line is an index, 25 tiles and a length")?;
        Ok((words[0].to_owned(), (words[1..26].join(" ") + "\n", words[26].to_owned())))
    })?;
    let chosen = all.into_iter().filter(|(index, _)| EASY.contains(&index.as_str()));
    let (input, lengths): (String, Vec<String>) = chosen.map(|(_, board)| board).unzip();
    let args = ["solve", "slide:5x5", "--to", "blank-first", "--length"];
    let ours = bench.measure(|build| bench.repeat(Run::lines, || build.cold(&args, &input)))?;
    bench.report.answers("the published", &ours.lines(), &lengths);
    if let Some(peer) = bench.peer(TWENTY_FOUR) {
        let theirs = bench.repeat(|_| (), || peer.as_reference_on(&path, &EASY))?;
        bench.report.beside(TWENTY_FOUR, &ours, &theirs, Some(MOST_OF_REFERENCE));
    }
    Ok(())
}

fn lines(bench: &Bench) -> Result<()> {
    let Some(path) = bench.data("korf100.txt") else { return Ok(()) };
    let boards: Vec<Board> = read_published(&path)?.0.into_iter().map(Board::twin).collect();
    let input = as_lines(boards.iter().copied());
    let args = ["solve", "slide:4x4", "--metric", "multi", "--length"];
    let ours = bench.measure(|build| bench.repeat(Run::lines, || build.cold(&args, &input)))?;
    if let Some(peer) = bench.peer(SLIDY) {
        let theirs = bench.repeat(Run::lines, || peer.as_slidy_by_lines(&boards))?;
        bench.report.beside(SLIDY, &ours, &theirs, Some(MOST_OF_SLIDY));
        bench.report.answers("slidy's", &ours.lines(), &theirs.lines());
    }
    Ok(())
}
