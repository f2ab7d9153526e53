//! The command line.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::Parser;

use crate::peers::Peer;

/// Times the permutant command beside other solvers and other builds of itself.
#[derive(Parser)]
pub struct Options {
    /// The rows to run, each by its name or the start of it [default: all]
    #[arg(value_name = "ROW")]
    pub rows: Vec<String>,
    /// List the rows, and run none
    #[arg(long)]
    pub list: bool,
    /// In rows that have several cases, only those whose names start so. May be repeated
    #[arg(long, value_name = "NAME")]
    pub only: Vec<String>,
    /// The binary to measure [default: a release build of this checkout]
    #[arg(long, value_name = "PATH")]
    pub permutant: Option<PathBuf>,
    /// Another build of permutant, to run on the same inputs
    #[arg(long, value_name = "PATH")]
    pub baseline: Option<PathBuf>,
    /// Another program, by one of the names in docs/benchmark.md. May be repeated
    #[arg(long = "peer", value_name = "NAME=COMMAND")]
    pub peers: Vec<Peer>,
    /// The folder of published instances [default: $PERMUTANT_TEST_DATA]
    #[arg(long, value_name = "DIR")]
    pub data: Option<PathBuf>,
    /// The seed of random inputs
    #[arg(long, default_value_t = 1)]
    pub seed: u64,
    /// How many random 15-puzzles to solve
    #[arg(long, value_name = "N", default_value = "2000")]
    pub count: NonZeroUsize,
    /// Solve these 15-puzzles, and no random ones: 16 numbers a line, solved with the 0 last
    #[arg(long, value_name = "FILE", conflicts_with_all = ["count", "seed"])]
    pub boards: Option<PathBuf>,
    /// Run each batch of 15-puzzles, and each count, this many times, and take the median
    #[arg(long, value_name = "N", default_value = "1")]
    pub repeat: NonZeroUsize,
}
