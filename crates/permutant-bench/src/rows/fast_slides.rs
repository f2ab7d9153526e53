//! `--fast` on sliding boards, against the sum of the tiles' distances from home.

use anyhow::{Context, Result, ensure};

use super::Row;
use crate::bench::Bench;
use crate::report::{MEGABYTE, time};

/// The rows and columns, how many boards, and the most that the ratio may be.
type Case = ([usize; 2], usize, Option<f64>);

const TARGETS: [Case; 4] = [
    ([5, 5], 8, Some(1.6)),
    ([7, 7], 6, Some(2.0)),
    ([10, 10], 4, Some(2.6)),
    ([100, 100], 2, Some(4.0)),
];
const OTHERS: [Case; 4] =
    [([15, 15], 2, None), ([30, 30], 2, None), ([3, 50], 2, None), ([255, 255], 1, None)];
const MOST_BYTES: u64 = 500 * MEGABYTE;

pub const ROWS: &[Row] = &[
    Row {
        name: "fast-slides",
        summary: "random sliding boards, 5 s each",
        run: |bench| TARGETS.into_iter().try_for_each(|case| measure(bench, case)),
    },
    Row {
        name: "fast-shapes",
        summary: "sliding boards of other sizes, 5 s each",
        run: |bench| OTHERS.into_iter().try_for_each(|case| measure(bench, case)),
    },
];

fn measure(bench: &Bench, ([rows, columns], count, most): Case) -> Result<()> {
    let (size, only) = (format!("{rows}x{columns}"), &bench.options.only);
    if !only.is_empty() && !only.iter().any(|wanted| size.starts_with(wanted)) {
        return Ok(());
    }
    bench.report.case(&size);
    let (puzzle, permutant) = (&format!("slide:{size}"), &bench.permutant);
    let (count, seed) = (count.to_string(), bench.options.seed.to_string());
    let (mut ratios, mut bytes, mut seconds) = (Vec::new(), 0, 0.0f64);
    for board in permutant.cold(&["scramble", puzzle, "-n", &count, "--seed", &seed], "")?.lines() {
        // The length alone, as a child's peak memory is never below that of its parent.
        let run =
            permutant.cold(&["solve", puzzle, "--fast", "--time", "5s", "--length"], &board)?;
        let length = run.output.trim().trim_start_matches("<=").trim().parse::<f64>();
        let (length, bound) =
            (length.context("there is no solution")?, manhattan(&board, columns)?);
        ensure!(length >= bound, "a solution of {length} moves is shorter than the bound, {bound}");
        ratios.push(length / bound);
        (bytes, seconds) = (bytes.max(run.bytes), seconds.max(run.seconds));
    }
    bench.report.at_most("over Manhattan", ratios.iter().sum::<f64>() / ratios.len() as f64, most);
    bench.report.note("slowest", &time(seconds));
    match most {
        Some(_) => bench.report.size("peak memory", bytes, MOST_BYTES),
        None => bench.report.note("peak memory", &format!("{} MB", bytes / MEGABYTE)),
    }
    Ok(())
}

/// For a board that is solved with the blank, 0, last.
fn manhattan(board: &str, columns: usize) -> Result<f64> {
    let mut sum = 0;
    for (cell, tile) in board.split_whitespace().enumerate() {
        if let Some(home) = tile.parse::<usize>()?.checked_sub(1) {
            sum += (cell / columns).abs_diff(home / columns)
                + (cell % columns).abs_diff(home % columns);
        }
    }
    Ok(sum as f64)
}
