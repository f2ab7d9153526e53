//! Two problems from an online judge, run as the judge runs them: one input to a process, and
//! nothing cached. They take so little that they are compared with the cost of starting at all.

use std::cell::OnceCell;

use anyhow::{Context, Result};

use super::Row;
use crate::bench::Bench;
use crate::build::Build;
use crate::process::Run;
use crate::report::MEGABYTE;

/// A run takes about a millisecond, so that one alone is mostly noise.
const ROUNDS: usize = 200;
const MOST_STARTS: f64 = 4.0;
const MOST_MEMORY: u64 = 16 * MEGABYTE;

pub const ROWS: &[Row] = &[
    Row {
        name: "judge-1682",
        summary: "the magic square's two farthest targets, the slower of them, empty cache",
        run: |bench| {
            let args = ["solve", "magic-square", "--from", "solved", "--length"];
            judge(bench, &args, ["7 5 6 1 8 3 4 2\n", "8 6 7 4 5 2 3 1\n"], "15")
        },
    },
    Row {
        name: "judge-1525",
        summary: "the 8-puzzle's two farthest boards, the slower of them, empty cache",
        run: |bench| {
            let args = ["solve", "slide:3x3", "--length"];
            judge(bench, &args, ["8 6 7\n2 5 4\n3 0 1\n", "6 4 7\n8 5 0\n3 2 1\n"], "31")
        },
    },
];

fn judge(bench: &Bench, args: &[&str], inputs: [&str; 2], length: &str) -> Result<()> {
    // Permutant is measured first, so this keeps its start, and not the baseline's.
    let start = OnceCell::new();
    let ours = bench.measure(|build| {
        let [version, a, b] =
            medians(build, [(&["--version"], ""), (args, inputs[0]), (args, inputs[1])])?;
        start.get_or_init(|| version);
        Ok(Run { seconds: a.seconds.max(b.seconds), ..a.then(&b) })
    })?;
    let start = start.get().context("nothing was run")?;
    bench.report.beside("permutant --version", &ours, start, Some(MOST_STARTS));
    bench.report.size("peak memory", ours.bytes, MOST_MEMORY);
    bench.report.answers("the known", &ours.lines(), &[length.into(), length.into()]);
    Ok(())
}

/// The commands take turns, so that a drift in the machine's speed falls on all alike.
fn medians(build: &Build, commands: [(&[&str], &str); 3]) -> Result<[Run; 3]> {
    let mut runs = [const { Vec::new() }; 3];
    for _ in 0..ROUNDS {
        for ((args, input), runs) in commands.iter().zip(&mut runs) {
            runs.push(build.cold(args, input)?);
        }
    }
    let [a, b, c] = runs.map(|runs| Run::median(runs, Run::lines));
    Ok([a?, b?, c?])
}
