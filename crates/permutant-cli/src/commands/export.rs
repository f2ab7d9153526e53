//! `permutant export`: a puzzle as a definition file.

use clap::Args;

use crate::failure::Result;
use crate::options::{PuzzleArgs, SearchMoves};
use crate::output::print;
use crate::status::Status;

#[derive(Args, Debug)]
pub struct Export {
    #[command(flatten)]
    puzzle: PuzzleArgs,
    #[command(flatten)]
    moves: SearchMoves,
}

impl Export {
    pub fn run(self) -> Result<Status> {
        print(&self.moves.restrict(self.puzzle.load(&[], None)?)?.to_definition())?;
        Ok(Status::Answered)
    }
}
