//! The puzzle that a request names or defines. No request can name a file to be read.

use std::sync::{Mutex, PoisonError};

use permutant::{ErrorKind, Metric, Puzzle};
use serde::{Deserialize, Serialize};

use crate::{Problem, Result, texts};

const MOST_CELLS: usize = 1024;
const MOST_MOVES: usize = 4096;
/// Any size in a built-in's name. A larger puzzle would take long to make, only to be refused.
const MOST_SIZE: u64 = 64;

#[derive(Clone, Debug, Default, Deserialize, Serialize, PartialEq, Eq)]
#[serde(deny_unknown_fields)]
pub struct Source {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub builtin: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub definition: Option<String>,
    /// What the definition's file was called, which may tell its format.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// A state of a family, or else a goal with labels of its own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pieces: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub metric: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub moves: Option<String>,
}

impl Source {
    pub fn builtin(name: impl Into<String>) -> Self {
        Self { builtin: Some(name.into()), ..Self::default() }
    }

    /// Of any size.
    pub fn load(&self) -> Result<Puzzle> {
        let mut puzzle = match (&self.builtin, &self.definition) {
            (Some(name), None) => Puzzle::builtin(name)?,
            (None, Some(text)) => {
                Puzzle::from_text(text, self.file.as_deref().unwrap_or_default())?
            }
            _ => return Err(Problem::new("a puzzle has either `builtin` or `definition`")),
        };
        if let Some(name) = &self.metric {
            let unknown = || {
                Problem::bad_input(
                    format!("there is no metric {name}"),
                    "use half, quarter, single, multi or piece",
                )
            };
            puzzle = puzzle.with_metric(Metric::named(name).ok_or_else(unknown)?)?;
        }
        if let Some(text) = self.pieces.as_deref() {
            let (goal, state) =
                if puzzle.is_family() { (None, Some(text)) } else { (Some(text), None) };
            puzzle = puzzle.with_labels_for(None, goal.as_slice(), state)?.unwrap_or(puzzle);
            state.map(|text| puzzle.parse_state(text)).transpose()?;
        }
        Ok(self.moves.iter().try_fold(puzzle, |puzzle, list| puzzle.with_listed_moves(list))?)
    }
}

/// Keeps the last puzzle, as the page asks for the same one at every move. Only one is made at a
/// time, which bounds the memory that definitions take.
#[derive(Default)]
pub struct Puzzles(Mutex<Option<(Source, Puzzle)>>);

impl Puzzles {
    /// Within the page's limits.
    pub fn get(&self, source: &Source) -> Result<Puzzle> {
        let mut last = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, puzzle)) = last.as_ref().filter(|(known, _)| known == source) {
            return Ok(puzzle.clone());
        }
        let too_large = |what: String| {
            let mut problem = Problem::bad_input(
                format!("the page takes {what}"),
                "the command line takes larger puzzles",
            );
            problem.kind = ErrorKind::Limit;
            problem
        };
        let is_large =
            |digits: &str| !digits.is_empty() && !digits.parse().is_ok_and(|n: u64| n <= MOST_SIZE);
        if source
            .builtin
            .iter()
            .flat_map(|name| name.split(|c: char| !c.is_numeric()))
            .any(is_large)
        {
            return Err(too_large(format!("sizes up to {MOST_SIZE}")));
        }
        source.pieces.as_deref().map(texts::checked).transpose()?;
        let puzzle = source.load()?;
        if puzzle.cells() > MOST_CELLS || puzzle.search_moves().len() > MOST_MOVES {
            return Err(too_large(format!("up to {MOST_CELLS} cells and {MOST_MOVES} moves")));
        }
        *last = Some((source.clone(), puzzle.clone()));
        Ok(puzzle)
    }
}
