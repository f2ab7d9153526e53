//! The requests of permutant's page, which `permutant serve` and the WebAssembly build both answer with
//! this. `docs/page.md` lists them. It serves those two alone, and may change in any release.

#![allow(missing_docs)]

mod detect;
mod gesture;
mod problem;
pub mod record;
mod searches;
mod solving;
mod source;
#[cfg(test)]
mod tests;
mod texts;
mod views;

use permutant::{Control, Options, Solver};
pub use problem::{Problem, Result};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
pub use source::{Puzzles, Source};

/// The requests that need no search.
#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Quick {
    Builtins {},
    Open(views::Open),
    Play(views::Play),
    Detect(detect::Detect),
}

/// The requests that may take long.
#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Search {
    Deal(searches::Deal),
    Solve(searches::Solve),
    Explore(searches::Explore),
}

/// The request of a route, such as `open`.
pub fn parse<T: DeserializeOwned>(route: &str, body: Value) -> Result<T> {
    Ok(serde_json::from_value(json!({ route: body }))?)
}

impl Quick {
    pub fn answer(self, puzzles: &Puzzles) -> Result<Value> {
        match self {
            Self::Builtins {} => Ok(views::builtins()),
            Self::Open(open) => open.answer(puzzles),
            Self::Play(play) => play.answer(puzzles),
            Self::Detect(detect) => detect.answer(puzzles),
        }
    }
}

impl Search {
    /// `kept` is the solver of the last search, which this one may use, replace, or drop for its memory.
    pub fn answer(
        self,
        puzzles: &Puzzles,
        options: Options,
        kept: &mut Option<Solver>,
        seed: u64,
    ) -> Result<Value> {
        match self {
            Self::Solve(solve) => solve.answer(puzzles, options, kept),
            Self::Deal(deal) => {
                *kept = None;
                deal.answer(puzzles, &options, seed)
            }
            Self::Explore(explore) => {
                *kept = None;
                explore.answer(puzzles, &options)
            }
        }
    }
}

/// How far the work under `control` has come.
pub fn progress(control: &Control) -> Value {
    let now = control.progress();
    json!({
        "activity": now.activity.name(), "depth": now.depth, "best": now.best, "states": now.states,
        "hopeless": now.is_hopeless(),
    })
}
