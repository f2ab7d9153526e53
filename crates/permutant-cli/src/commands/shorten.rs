//! `permutant shorten`: a solution no longer than the given one.

use clap::Args;
use permutant::Solver;

use super::solve::Transcript;
use crate::failure::{Result, Within};
use crate::options::{Ends, GoalArgs, PuzzleArgs, Resources, SearchMoves, Task};
use crate::output::Monitor;
use crate::output::answer::{Form, Presenter};
use crate::status::Status;

#[derive(Args, Debug)]
pub struct Shorten {
    #[command(flatten)]
    puzzle: PuzzleArgs,
    #[command(flatten)]
    selection: SearchMoves,
    /// The state that the moves solve
    #[arg(value_parser = crate::options::state::or_file)]
    state: String,
    /// The moves, as one argument; `-` reads them from standard input
    moves: String,
    /// Where the moves start. STATE is then the target
    #[arg(long, value_name = "STATE", allow_hyphen_values = true, help_heading = "Start and goal")]
    #[arg(conflicts_with = "to")]
    #[arg(value_parser = crate::options::state::or_file)]
    from: Option<String>,
    #[command(flatten)]
    goal: GoalArgs,
    #[command(flatten)]
    resources: Resources,
    #[command(flatten)]
    form: Form,
}

impl Shorten {
    pub fn run(self) -> Result<Status> {
        let ends = Ends { from: self.from.as_deref(), goal: &self.goal, state: Some(&self.state) };
        let task = Task::new(&self.puzzle, &self.selection, &ends, None)?;
        let (puzzle, (start, goal)) = (&task.puzzle, task.query_of_state(&self.state)?);
        let moves = puzzle.parse_moves(&crate::options::state::or_input(self.moves)?);
        let (moves, options) = (moves.within("MOVES")?, self.resources.options());
        let (control, solver) = (options.control.clone(), Solver::new(puzzle, options));
        let outcome = Monitor::watch(&control, || solver.shorten(&start, &goal, &moves));
        let outcome = outcome.within("MOVES")?;
        let presenter =
            Presenter { given: Some(moves), ..Presenter::new(self.form, puzzle.clone(), solver) };
        let mut transcript = Transcript::new(presenter, &control);
        let ended = transcript.add(transcript.needs_query().then_some((start, goal)), outcome);
        transcript.finish(ended)
    }
}
