//! `permutant export`: a puzzle as a definition file.

use clap::{Args, ValueEnum};
use permutant::Format;

use crate::failure::{Failure, Result};
use crate::options::{PuzzleArgs, SearchMoves};
use crate::output::print;
use crate::status::Status;

#[derive(Args, Debug)]
pub struct Export {
    #[command(flatten)]
    puzzle: PuzzleArgs,
    #[command(flatten)]
    moves: SearchMoves,
    /// The board and the pieces, for a built-in such as klotski that takes them from a state
    #[arg(long, value_name = "STATE", allow_hyphen_values = true)]
    from: Option<String>,
    /// Whose format to write
    #[arg(long, value_name = "F", default_value = "toml")]
    format: FormatName,
}

#[derive(ValueEnum, Clone, Copy, Debug)]
enum FormatName {
    /// The definition file, which holds any puzzle
    Toml,
    /// For twsearch
    Tws,
    /// JSON for cubing.js and twips
    Kpuzzle,
    /// Generators for GAP
    Gap,
}

impl Export {
    pub fn run(self) -> Result<Status> {
        let (puzzle, _) = self.puzzle.starting_at(self.from.as_deref())?;
        if self.from.is_some() && !puzzle.is_family() {
            return Err(Failure::usage(
                "--from does not apply to this puzzle",
                "it has pieces of its own; leave it out",
            ));
        }
        let puzzle = self.moves.restrict(puzzle)?;
        print(&puzzle.export(match self.format {
            FormatName::Toml => Format::Toml,
            FormatName::Tws => Format::Tws,
            FormatName::Kpuzzle => Format::KPuzzle,
            FormatName::Gap => Format::Gap,
        })?)?;
        Ok(Status::Answered)
    }
}
