//! What the work may use.

use std::num::NonZeroUsize;
use std::time::Duration;

use clap::Args;
use permutant::Options;
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

use super::units;
use crate::output::{screen, size};

/// What the library allows for a process that has not begun to search.
const ORDINARY_START: u64 = 6 << 20;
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
}

impl Resources {
    /// Call this once the puzzle is loaded, as that counts towards `--memory`.
    pub fn options(&self) -> Options {
        let mut options = Options::default();
        options.time = self.time;
        options.memory = self.memory.map(left_for_work);
        options.threads = self.threads;
        options
    }
}

/// `cap`, less what a large puzzle has taken of it already.
fn left_for_work(cap: u64) -> u64 {
    let resident = resident_memory().unwrap_or(0);
    if resident > cap {
        screen::warn(&format!("--memory is less than the {} in use already", size(resident)));
    }
    cap.saturating_sub(resident.saturating_sub(ORDINARY_START) + (cap / 24).min(MOST_MARGIN))
}

fn resident_memory() -> Option<u64> {
    let (mut system, id) = (System::new(), sysinfo::get_current_pid().ok()?);
    let only_memory = ProcessRefreshKind::nothing().without_tasks().with_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[id]), false, only_memory);
    system.process(id).map(sysinfo::Process::memory)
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

    /// A `--memory` that would leave `bytes` for the work, as this one has left those of `options`.
    pub fn memory_for(&self, bytes: f64, options: &Options) -> f64 {
        let kept = self.resources.memory.zip(options.memory).map_or(0, |(cap, left)| cap - left);
        // The margin grows with the cap, and the start's size varies a little.
        bytes + (kept + MOST_MARGIN) as f64
    }
}
