//! Moves that are offered as a solution, and the state that they should solve.

use clap::Args;
use permutant::{Goal, Move, Puzzle, State};

use super::state::{or_file, or_input};
use super::{Ends, GoalArgs, PuzzleArgs, SearchMoves, ends_of_state};
use crate::failure::{Result, Within};
use crate::startup;

#[derive(Args, Debug)]
pub struct SolutionArgs {
    #[command(flatten)]
    puzzle: PuzzleArgs,
    #[command(flatten)]
    selection: SearchMoves,
    /// The state that the moves should solve
    #[arg(value_parser = or_file)]
    state: String,
    /// The moves, as one argument; `-` reads them from standard input
    moves: String,
    /// Where the moves start. STATE is then the target
    #[arg(long, value_name = "STATE", allow_hyphen_values = true, help_heading = "Start and goal")]
    #[arg(conflicts_with = "to")]
    #[arg(value_parser = or_file)]
    from: Option<String>,
    #[command(flatten)]
    goal: GoalArgs,
}

/// Nothing has yet checked that the moves lead from the start to the goal.
pub struct Solution {
    pub puzzle: Puzzle,
    pub start: State,
    pub goal: Goal,
    pub moves: Vec<Move>,
    /// The moves as they were typed.
    pub text: String,
}

impl SolutionArgs {
    pub fn read(&self) -> Result<Solution> {
        let ends = Ends { from: self.from.as_deref(), goal: &self.goal, state: Some(&self.state) };
        let request = ends.request(&self.puzzle, &self.selection, None)?;
        let (start, goal) = ends_of_state(&request, &self.state)?;
        let text = startup::waiting(|| or_input(self.moves.clone()))?;
        let moves =
            request.puzzle.priced(&start, &request.puzzle.parse_moves(&text).within("MOVES")?);
        Ok(Solution { puzzle: request.puzzle, start, goal, moves, text })
    }
}
