//! The rows of the benchmark. Each group of rows is a file here, and an entry of [`GROUPS`].

mod algs4;
mod batches;
mod cliffs;
mod counting;
mod fast_slides;
mod fast_turns;
mod fifteen;
mod founding;
mod hardest;
mod informed;
mod jobs;
mod pictured;
mod policy;
mod scale;
mod short;
mod sliding;

use anyhow::{Result, bail};

use crate::bench::Bench;

const GROUPS: &[&[Row]] = &[
    founding::ROWS,
    algs4::ROWS,
    batches::ROWS,
    cliffs::ROWS,
    fifteen::ROWS,
    sliding::ROWS,
    pictured::ROWS,
    counting::ROWS,
    scale::ROWS,
    informed::ROWS,
    hardest::ROWS,
    policy::ROWS,
    fast_slides::ROWS,
    fast_turns::ROWS,
    short::ROWS,
    jobs::ROWS,
];

pub struct Row {
    pub name: &'static str,
    pub summary: &'static str,
    pub run: fn(&Bench) -> Result<()>,
}

/// The rows whose names start with one of `wanted`; all of them if there is none.
pub fn select(wanted: &[String]) -> Result<Vec<&'static Row>> {
    let all = || GROUPS.iter().copied().flatten();
    if let Some(unknown) = wanted.iter().find(|w| !all().any(|row| row.name.starts_with(*w))) {
        let names: Vec<_> = all().map(|row| row.name).collect();
        bail!("no row is named {unknown:?}; the rows are {}", names.join(", "));
    }
    let is_wanted =
        |row: &&Row| wanted.is_empty() || wanted.iter().any(|w| row.name.starts_with(w));
    Ok(all().filter(is_wanted).collect())
}
