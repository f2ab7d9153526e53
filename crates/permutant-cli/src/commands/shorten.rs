//! `permutant shorten`: a solution no longer than the given one.

use clap::Args;
use permutant::Solver;

use super::solve::Transcript;
use crate::failure::{Result, Within};
use crate::options::{Resources, Solution, SolutionArgs, Steering};
use crate::output::Monitor;
use crate::output::answer::{Form, Presenter};
use crate::status::Status;

#[derive(Args, Debug)]
pub struct Shorten {
    #[command(flatten)]
    solution: SolutionArgs,
    #[command(flatten)]
    resources: Resources,
    #[command(flatten)]
    steering: Steering,
    #[command(flatten)]
    form: Form,
}

impl Shorten {
    pub fn run(self) -> Result<Status> {
        self.resources.guard();
        let Solution { puzzle, start, goal, moves, .. } = self.solution.read()?;
        let options = self.steering.applied_to(self.resources.options()?);
        let (control, solver) = (options.control.clone(), Solver::new(&puzzle, options));
        let outcome = Monitor::watch(&control, || solver.shorten(&start, &goal, &moves));
        let outcome = outcome.within("MOVES")?;
        let presenter = Presenter { given: Some(moves), ..Presenter::new(self.form, puzzle) };
        let mut transcript = Transcript::new(presenter, &control);
        let ended = transcript.add(transcript.needs_query().then_some(&(start, goal)), &outcome);
        transcript.finish(ended)
    }
}
