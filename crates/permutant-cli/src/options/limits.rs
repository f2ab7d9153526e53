//! What the work may use.

use std::num::NonZeroUsize;
use std::time::Duration;

use clap::Args;
use permutant::Options;

use super::units;

#[derive(Args, Debug)]
#[command(next_help_heading = "Limits")]
pub struct Resources {
    /// The time allowed for each input, building tables included: 500ms, 10s, 5m
    #[arg(long, value_parser = units::duration)]
    time: Option<Duration>,
    /// A cap on the whole process: 512M, 4G [default: half of what is available]
    #[arg(long, value_name = "SIZE", value_parser = units::bytes)]
    memory: Option<u64>,
    /// The most threads to keep busy [default: one for each core]
    #[arg(long, value_name = "N", value_parser = units::positive)]
    threads: Option<NonZeroUsize>,
}

impl Resources {
    pub fn options(&self) -> Options {
        let mut options = Options::default();
        options.time = self.time;
        options.memory = self.memory;
        options.threads = self.threads;
        options
    }
}

#[derive(Args, Debug)]
#[command(next_help_heading = "Limits")]
pub struct Limits {
    /// Go no further than N moves; a search with costs, no further than a cost of N
    #[arg(long, value_name = "N")]
    max_depth: Option<u64>,
    #[command(flatten)]
    resources: Resources,
}

impl Limits {
    pub fn options(&self) -> Options {
        let mut options = self.resources.options();
        options.max_depth = self.max_depth;
        options
    }
}
