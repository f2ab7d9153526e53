//! Which puzzle, and with which moves.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use permutant::{Closure, Collection, Metric, Notation, Puzzle, State};

use super::Reader;
use crate::failure::{Failure, Result, Within};
use crate::startup;

#[derive(Args, Clone, Debug)]
pub struct PuzzleArgs {
    /// A built-in name (see `permutant list`) or a definition file
    puzzle: PathBuf,
    /// Which puzzle of a Kaggle puzzle_info.csv, such as cube_3/3/3
    #[arg(long = "type", value_name = "T")]
    puzzle_type: Option<String>,
    /// Which moves to derive from those written [default: as the definition says]
    #[arg(long, value_name = "KIND", help_heading = "Moves")]
    closure: Option<ClosureName>,
    /// What counts as one move [default: half on a twisty puzzle, single on a sliding board]
    #[arg(long, value_name = "M", ignore_case = true, help_heading = "Moves")]
    metric: Option<MetricName>,
    /// Whose way D, L, R and U name on a sliding board [default: blank]
    #[arg(long, value_name = "N", help_heading = "Moves")]
    notation: Option<NotationName>,
}

#[derive(ValueEnum, Clone, Copy, Debug)]
enum ClosureName {
    None,
    Inverses,
    Powers,
}

#[derive(ValueEnum, Clone, Copy, Debug)]
enum MetricName {
    /// Twisty: any power of a move, so R2 is one move
    #[value(aliases = ["htm", "ftm"])]
    Half,
    /// Twisty: a move or its inverse, so R2 is two moves
    #[value(alias = "qtm")]
    Quarter,
    /// Sliding: one tile or piece, by one cell
    #[value(alias = "stm")]
    Single,
    /// Sliding: a whole line of tiles, written as R2; or one shaped piece, in a straight line
    #[value(alias = "mtm")]
    Multi,
    /// Sliding: one piece, along any path
    Piece,
}

#[derive(ValueEnum, Clone, Copy, Debug)]
enum NotationName {
    Blank,
    Tile,
}

impl PuzzleArgs {
    /// Plain `slide` takes its shape from the first of `states` that shows one, or else from the
    /// first input.
    pub fn load(&self, states: &[&str], reader: Option<&mut Reader>) -> Result<Puzzle> {
        let is_shapeless = self.puzzle.as_os_str().eq_ignore_ascii_case("slide");
        self.adjust(match &self.puzzle_type {
            Some(name) => self.typed(name)?,
            None if is_shapeless => slide(states, reader)?,
            None => Puzzle::load(&self.puzzle)?,
        })
    }

    /// The puzzle in which moves start at `from`. A family takes its pieces from there.
    pub fn starting_at(&self, from: Option<&str>) -> Result<(Puzzle, State)> {
        let mut puzzle = self.load(from.as_slice(), None)?;
        if puzzle.is_family() {
            puzzle = puzzle.with_labels_for::<&str>(from, &[], None)?.unwrap_or(puzzle);
        }
        let start = from.map_or(Ok(puzzle.solved().clone()), |text| puzzle.parse_state(text));
        Ok((puzzle, start.within("--from")?))
    }

    fn typed(&self, name: &str) -> Result<Puzzle> {
        let Some(collection) = Collection::load(&self.puzzle)? else {
            Puzzle::load(&self.puzzle)?;
            let help = "it picks a puzzle of Kaggle's puzzle_info.csv; leave it out";
            return Err(Failure::usage("--type does not apply to this puzzle", help));
        };
        collection.puzzle(name).within("--type")
    }

    /// The puzzles of the file, or the sizes of the built-in, if there are several and none was picked.
    pub fn collection(&self) -> Result<Option<Collection>> {
        if self.puzzle_type.is_some() {
            return Ok(None);
        }
        if !self.puzzle.is_file() {
            return Ok(self.puzzle.to_str().and_then(Collection::of_family));
        }
        Ok(Collection::load(&self.puzzle)?.filter(|collection| collection.types().len() > 1))
    }

    /// `puzzle` as the options about moves make it.
    pub fn adjust(&self, puzzle: Puzzle) -> Result<Puzzle> {
        let puzzle = match self.closure {
            None => Ok(puzzle),
            Some(ClosureName::None) => puzzle.with_closure(Closure::None),
            Some(ClosureName::Inverses) => puzzle.with_closure(Closure::Inverses),
            Some(ClosureName::Powers) => puzzle.with_closure(Closure::Powers),
        };
        let puzzle = puzzle.within("--closure")?;
        let puzzle = match self.metric {
            None => Ok(puzzle),
            Some(MetricName::Half) => puzzle.with_metric(Metric::Half),
            Some(MetricName::Quarter) => puzzle.with_metric(Metric::Quarter),
            Some(MetricName::Single) => puzzle.with_metric(Metric::Single),
            Some(MetricName::Multi) => puzzle.with_metric(Metric::Multi),
            Some(MetricName::Piece) => puzzle.with_metric(Metric::Piece),
        };
        self.notate(puzzle.within("--metric")?)
    }

    pub(super) fn notate(&self, puzzle: Puzzle) -> Result<Puzzle> {
        match self.notation {
            None => Ok(puzzle),
            Some(NotationName::Blank) => puzzle.with_notation(Notation::Blank),
            Some(NotationName::Tile) => puzzle.with_notation(Notation::Tile),
        }
        .within("--notation")
    }
}

fn slide(states: &[&str], reader: Option<&mut Reader>) -> Result<Puzzle> {
    match (Puzzle::slide_for(states), reader) {
        (Ok(Some(puzzle)), _) => Ok(puzzle),
        (_, Some(reader)) => startup::waiting(|| reader.slide()),
        (Err(error), None) => Err(error.into()),
        (Ok(None), None) => {
            Err(Failure::usage("nothing shows the board's shape", "name it, as in slide:4x4"))
        }
    }
}

#[derive(Args, Clone, Debug, Default)]
pub struct SearchMoves {
    /// Search with these moves only, each with what the closure derives from it
    #[arg(id = "selection", long = "moves", value_name = "A,B", help_heading = "Moves")]
    #[arg(allow_hyphen_values = true)]
    lists: Vec<String>,
}

impl SearchMoves {
    pub fn restrict(&self, puzzle: Puzzle) -> Result<Puzzle> {
        if self.lists.is_empty() {
            return Ok(puzzle);
        }
        puzzle.with_listed_moves(&self.lists.join(" ")).within("--moves")
    }
}
