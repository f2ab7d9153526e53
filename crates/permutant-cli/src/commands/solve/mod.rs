//! `permutant solve`: the shortest solution of each input, or the proof that there is none.

mod ledger;
mod stream;
mod transcript;

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;
use permutant::{Engine, Goal, Options, Request, Solver, State, Wanted};

use crate::failure::{Failure, Result, Within};
use crate::options::units;
use crate::options::{
    Ends, GoalArgs, InputArgs, Limits, PuzzleArgs, Reader, SearchMoves, Source, Steering, Work,
    ends_of_scramble, ends_of_state,
};
use crate::output::Monitor;
use crate::output::answer::{Form, Presenter};
use crate::status::Status;
use ledger::Ledger;
pub use transcript::Transcript;

#[derive(Args, Debug)]
pub struct Solve {
    #[command(flatten)]
    puzzle: PuzzleArgs,
    #[command(flatten)]
    moves: SearchMoves,
    #[command(flatten)]
    input: InputArgs,
    /// Where moves start. The inputs are then the targets; with --to as well, none is read
    #[arg(long, value_name = "STATE", allow_hyphen_values = true, help_heading = "Start and goal")]
    #[arg(value_parser = crate::options::state::or_file)]
    from: Option<String>,
    #[command(flatten)]
    goal: GoalArgs,
    /// After --to, solve this goal too; repeat it for more stages
    #[arg(long, value_name = "STATE", allow_hyphen_values = true, help_heading = "Start and goal")]
    #[arg(requires = "to", value_parser = crate::options::state::or_file)]
    then: Vec<String>,
    /// These moves, and their powers, cost nothing before and after the solution
    #[arg(long, value_name = "A,B", allow_hyphen_values = true, help_heading = "Moves")]
    #[arg(conflicts_with = "submission")]
    free: Vec<String>,
    /// Give a short solution soon, without the proof, improved until --time [default: 1s]
    #[arg(long, conflicts_with_all = ["first", "all"], help_heading = "Solutions")]
    fast: bool,
    /// Of the shortest solutions, give the first in move order
    #[arg(long, conflicts_with = "all", help_heading = "Solutions")]
    first: bool,
    /// Give every shortest solution, in move order
    #[arg(long, help_heading = "Solutions")]
    all: bool,
    /// With --all, give at most N
    #[arg(long, value_name = "N", value_parser = units::positive, help_heading = "Solutions")]
    #[arg(requires = "all", conflicts_with_all = ["first", "fast"])]
    limit: Option<NonZeroUsize>,
    /// With --all, also give the solutions that are up to N moves longer, or cost up to N more
    #[arg(long, value_name = "N", help_heading = "Solutions")]
    #[arg(requires = "all", conflicts_with_all = ["first", "fast"])]
    slack: Option<u64>,
    /// Merge the answers to a Kaggle file into this submission, keeping the shorter for each id
    #[arg(long, value_name = "F", help_heading = "Solutions")]
    #[arg(conflicts_with_all = ["state", "scramble", "kind", "columns", "from", "to"])]
    #[arg(conflicts_with_all = ["closure", "metric", "notation"])]
    submission: Option<PathBuf>,
    #[command(flatten)]
    pub limits: Limits,
    #[command(flatten)]
    steering: Steering,
    #[command(flatten)]
    work: Work,
    #[command(flatten)]
    form: Form,
}

enum Inputs {
    One(Result<(State, Goal)>),
    Many(Box<Reader>),
}

impl Solve {
    pub fn run(self) -> Result<Status> {
        self.limits.guard();
        let mut source = self.input.open(self.from.is_some(), !self.goal.to.is_empty())?;
        let is_open = self.from.is_none() && self.goal.to.is_empty();
        let collection = match source {
            Source::Stream(_) if is_open && self.free.is_empty() => self.puzzle.collection()?,
            _ => None,
        };
        let request = match &collection {
            Some(all) => Request::new(&all.puzzle(all.types()[0])?, None, [], self.goal.wildcards),
            None => self.request(&mut source)?,
        };
        // A scramble may be millions of moves long, so it is made while the limits are guarded.
        let inputs = match source {
            Source::Stream(reader) => Inputs::Many(reader),
            Source::State(text) => Inputs::One(ends_of_state(&request, text)),
            Source::Scramble(text) => Inputs::One(ends_of_scramble(&request, text)),
            Source::Ends => Inputs::One(Ok((request.start().clone(), request.goal.clone()))),
        };
        let ledger = self.submission.as_deref().map(Ledger::open).transpose()?.map(Arc::new);
        let options = self.options()?;
        let control = options.control.clone();
        let solver = Solver::at_scale(&request.puzzle, options.clone(), &self.work.scale())?;
        let presenter = Presenter {
            all: self.all.then(|| self.limit.map_or(usize::MAX, NonZeroUsize::get)),
            ..Presenter::new(self.form, request.puzzle.clone())
        };
        let mut transcript = Transcript::new(presenter, &control);
        let query = match inputs {
            Inputs::One(query) => query,
            Inputs::Many(reader) => {
                let types = collection.map(|all| (all, self.puzzle, self.moves));
                let batch =
                    stream::Batch { request, options, types, ledger: ledger.clone(), is_open };
                let ended = stream::answer(*reader, batch, &solver, &mut transcript);
                let closed = ledger.map_or(Ok(()), |ledger| ledger.close());
                let kept = solver.checkpoint().map_err(Failure::from);
                return transcript.finish(closed.and(kept).and(ended));
            }
        };
        let monitor = Monitor::new(&control).naming_fast();
        let ended = match query {
            Ok(query) if self.all && transcript.needs_query() => {
                transcript.add_list(&query, &solver, monitor)
            }
            Ok((start, goal)) => match monitor.during(|| solver.solve(&start, &goal)) {
                Ok(outcome) => {
                    transcript.add(transcript.needs_query().then_some(&(start, goal)), &outcome)
                }
                Err(error) => transcript.add_failure(&error.into(), None),
            },
            Err(failure) => transcript.add_failure(&failure, None),
        };
        transcript.finish(solver.checkpoint().map_err(Failure::from).and(ended))
    }

    fn request(&self, source: &mut Source) -> Result<Request> {
        let (state, reader) = match source {
            Source::State(text) => (Some(*text), None),
            Source::Stream(reader) => (None, Some(&mut **reader)),
            Source::Ends | Source::Scramble(_) => (None, None),
        };
        let ends = Ends { from: self.from.as_deref(), goal: &self.goal, state };
        let request = ends.request(&self.puzzle, &self.moves, reader)?;
        let request = self
            .then
            .iter()
            .try_fold(request, |so_far, text| so_far.then(text))
            .within("--then")?;
        if self.free.is_empty() {
            Ok(request)
        } else {
            request.with_free(&self.free.join(" ")).within("--free")
        }
    }

    fn options(&self) -> Result<Options> {
        let mut options = self.steering.applied_to(self.limits.options()?);
        if options.engine == Engine::Suboptimal && (self.first || self.all) {
            let cause = "--engine suboptimal cannot be used with --first or --all";
            return Err(Failure::usage(cause, "those need a proof, and it gives none"));
        }
        options.fast = self.fast;
        options.limit = self.limit;
        options.slack = self.slack.unwrap_or(0);
        options.wanted = match self {
            Self { all: true, .. } => Wanted::All,
            Self { first: true, .. } => Wanted::First,
            _ => Wanted::Any,
        };
        Ok(options)
    }
}
