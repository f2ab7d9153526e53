//! Moves that are offered as a solution, and the state that they should solve.

use clap::Args;
use permutant::{Goal, Move, Puzzle, State};

use super::state::{or_file, or_input};
use super::{Ends, GoalArgs, PuzzleArgs, SearchMoves, Task};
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
        let task = Task::new(&self.puzzle, &self.selection, &ends, None)?;
        let (start, goal) = task.query_of_state(&self.state)?;
        let text = startup::waiting(|| or_input(self.moves.clone()))?;
        let moves = task.puzzle.parse_moves(&text).within("MOVES")?;
        Ok(Solution { puzzle: task.puzzle, start, goal, moves, text })
    }
}
