//! Times the `permutant` command, as a process, beside other solvers and other builds of itself.
//! `docs/benchmark.md` gives the method.

mod bench;
mod board;
mod build;
mod graph;
mod options;
mod peers;
mod process;
mod report;
mod rows;
mod santa;
mod scramble_peers;
mod tws;

use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;

use bench::Bench;
use options::Options;

fn main() -> ExitCode {
    run(Options::parse()).unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::from(2)
    })
}

fn run(options: Options) -> Result<ExitCode> {
    let rows = rows::select(&options.rows)?;
    if options.list {
        for row in rows {
            println!("{:<18}{}", row.name, row.summary);
        }
        return Ok(ExitCode::SUCCESS);
    }
    let bench = Bench::new(options)?;
    for row in rows {
        bench.report.start(row.name, row.summary);
        // One row's failure does not lose the others.
        if let Err(error) = (row.run)(&bench) {
            bench.report.failure(&format!("{error:#}"));
        }
    }
    Ok(bench.report.finish())
}
