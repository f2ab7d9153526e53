//! The puzzle that a request names or defines. No request can name a file.

use std::sync::Mutex;

use permutant::Puzzle;
use serde::Deserialize;

use super::problem::Problem;
use crate::sync::lock;

const MOST_CELLS: usize = 1024;
const MOST_MOVES: usize = 4096;
/// Any size in a built-in's name. A larger puzzle would take long to make, only to be refused.
const MOST_SIZE: u64 = 64;

#[derive(Clone, Debug, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    Builtin(String),
    Definition(String),
}

/// Keeps the last puzzle, as the page asks for the same one at every move. Only one is made at a
/// time, which bounds the memory that definitions take.
#[derive(Default)]
pub struct Puzzles(Mutex<Option<(Source, Puzzle)>>);

impl Puzzles {
    pub fn get(&self, source: Source) -> Result<Puzzle, Problem> {
        let mut last = lock(&self.0);
        if let Some((_, puzzle)) = last.as_ref().filter(|(known, _)| *known == source) {
            return Ok(puzzle.clone());
        }
        let too_large = |what: String| {
            Problem::bad_input(
                format!("the page takes {what}"),
                "the command line takes larger puzzles",
            )
        };
        let is_large =
            |digits: &str| !digits.is_empty() && !digits.parse().is_ok_and(|n: u64| n <= MOST_SIZE);
        let puzzle = match &source {
            Source::Builtin(name) if name.split(|c: char| !c.is_numeric()).any(is_large) => {
                return Err(too_large(format!("sizes up to {MOST_SIZE}")));
            }
            Source::Builtin(name) => Puzzle::builtin(name)?,
            Source::Definition(text) => Puzzle::from_definition(text)?,
        };
        if puzzle.cells() > MOST_CELLS || puzzle.search_moves().len() > MOST_MOVES {
            return Err(too_large(format!("up to {MOST_CELLS} cells and {MOST_MOVES} moves")));
        }
        *last = Some((source, puzzle.clone()));
        Ok(puzzle)
    }
}
