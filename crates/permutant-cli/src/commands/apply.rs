//! `permutant apply`: the state after some moves.

use clap::Args;

use crate::failure::{Result, Within};
use crate::options::{PuzzleArgs, state};
use crate::output::{indent, people, picture, print};
use crate::status::Status;

#[derive(Args, Debug)]
pub struct Apply {
    #[command(flatten)]
    puzzle: PuzzleArgs,
    /// The moves, as one argument; - reads them from standard input
    moves: String,
    /// Where the moves start [default: solved]
    #[arg(long, value_name = "STATE", allow_hyphen_values = true)]
    #[arg(value_parser = state::or_file)]
    from: Option<String>,
    /// Print the state as it is drawn, instead of on one line
    #[arg(long)]
    rows: bool,
    /// Draw the start, and the state after every move
    #[arg(long, conflicts_with = "rows")]
    steps: bool,
}

impl Apply {
    pub fn run(self) -> Result<Status> {
        let (puzzle, start) = self.puzzle.starting_at(self.from.as_deref())?;
        let typed = state::or_input(self.moves)?;
        let end = puzzle.apply_text(&start, &typed).within("MOVES")?;
        print(&if self.steps {
            let mut text = people::drawn_field("Start", &puzzle, &puzzle.draw_state(&start));
            let spill = &mut |text: &mut String| print(&std::mem::take(text));
            people::steps(&puzzle, &start, &puzzle.parse_moves(&typed)?, &mut text, spill)?;
            text
        } else if self.rows {
            picture(&puzzle, &puzzle.draw_state(&end), "")
        } else {
            indent(&puzzle.format_state(&end), "")
        })?;
        Ok(Status::Answered)
    }
}
