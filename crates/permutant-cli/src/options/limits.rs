//! What the work may use.

use std::num::NonZeroUsize;
use std::time::Duration;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use permutant::{Cache, Engine, Options, memory_in_use};

use super::units;
use crate::failure::Result;
use crate::startup;

/// What the library allows for a process that has not begun to search.
const ORDINARY_START: u64 = if cfg!(debug_assertions) { 18 << 20 } else { 13 << 20 };
/// For the code that a long search brings in, which varies with the build and the system.
const MOST_MARGIN: u64 = 2 << 20;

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
    /// Read no table from the cache, and save none
    #[arg(long)]
    no_cache: bool,
}

impl Resources {
    /// Call this before the puzzle is loaded.
    pub fn guard(&self) {
        startup::guard(self.time, self.memory);
    }

    /// Call this once the puzzle is loaded, as that counts towards `--time` and `--memory`.
    pub fn options(&self) -> Result<Options> {
        let mut options = Options::default();
        options.control.charge(startup::end());
        options.time = self.time;
        options.memory = self.memory.map(left_for_work).transpose()?;
        options.threads = self.threads;
        if self.no_cache {
            options.cache = Cache::Off;
        }
        Ok(options)
    }
}

/// `cap`, less what a large puzzle has taken of it already.
fn left_for_work(cap: u64) -> Result<u64> {
    let resident = memory_in_use();
    if resident > cap {
        return Err(startup::too_little_memory(cap));
    }
    Ok(cap.saturating_sub(resident.saturating_sub(ORDINARY_START) + (cap / 24).min(MOST_MARGIN)))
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
    pub fn guard(&self) {
        self.resources.guard();
    }

    pub fn options(&self) -> Result<Options> {
        let mut options = self.resources.options()?;
        options.max_depth = self.max_depth;
        Ok(options)
    }

    /// A `--memory` that would leave `bytes` for the work, as this one has left those of `options`.
    pub fn memory_for(&self, bytes: f64, options: &Options) -> f64 {
        let kept = self.resources.memory.zip(options.memory).map_or(0, |(cap, left)| cap - left);
        // The margin grows with the cap, and the start's size varies a little.
        bytes + (kept + MOST_MARGIN) as f64
    }
}

#[derive(Args, Debug)]
#[command(next_help_heading = "Search")]
pub struct Steering {
    /// Search with this engine alone
    #[arg(long, value_name = "NAME", default_value = "auto", value_parser = engine_parser())]
    engine: Engine,
    /// In place of --time, the work allowed for each input: about a million nodes for each unit
    #[arg(long, value_name = "N", value_parser = units::positive, conflicts_with = "time")]
    effort: Option<NonZeroUsize>,
    /// Give the reason for each decision on standard error; with --json, add stats to each answer
    #[arg(long)]
    explain: bool,
}

fn engine_parser() -> impl TypedValueParser<Value = Engine> {
    let names = PossibleValuesParser::new(Engine::ALL.iter().map(|engine| engine.name()));
    names.map(|name| Engine::named(&name).unwrap_or_default())
}

impl Steering {
    pub fn applied_to(&self, mut options: Options) -> Options {
        (options.engine, options.explain) = (self.engine, self.explain);
        options.effort = self.effort.map(|units| units.get() as u64);
        options
    }
}
