//! A batch: one thread reads the inputs, while this one prints the answers.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::mpsc::{SyncSender, sync_channel};
use std::{panic, thread};

use permutant::{
    Answers, Collection, ErrorKind, Feeder, Goal, Input, Options, Problem, Puzzle, Solver, State,
    Wanted,
};

use super::transcript::Transcript;
use crate::failure::{Failure, Result, Within};
use crate::options::{PuzzleArgs, Reader, SearchMoves, Task};
use crate::output::{Monitor, POLL, screen};
use crate::status::Status;

struct Tag {
    /// The start and the goal, where the output shows them.
    query: Option<(State, Goal)>,
    id: Option<String>,
}

pub struct Batch {
    pub task: Task,
    pub options: Options,
    /// The puzzles that the rows of a Kaggle file name, and the options to apply to each.
    pub types: Option<(Collection, PuzzleArgs, SearchMoves)>,
}

/// Inputs in a row that one solver answers. Only other tools' files have more than one such run.
type Run = (Puzzle, Solver, Answers<Tag>);

pub fn answer(
    reader: Reader,
    batch: Batch,
    solver: Solver,
    transcript: &mut Transcript,
) -> Result<()> {
    let control = batch.options.control.clone();
    let mut monitor = Monitor::new(&control);
    let (feeder, mut answers) = solver.batch();
    drop(solver);
    let (name, fed) = (reader.name.clone(), Arc::new(AtomicUsize::new(0)));
    let keeps_query = transcript.needs_query();
    // With no room in the channel, only one solver at a time holds tables.
    let (runs, later_runs) = sync_channel(0);
    let feed = Feed { batch, feeder, runs, keeps_query, fed: fed.clone() };
    // Not a scoped thread: after Ctrl-C it may be blocked on its input for ever.
    let feeding = thread::Builder::new().spawn(move || feed.from(reader)).map_err(|error| {
        Failure::new(Status::SystemFault, format!("cannot start a thread: {error}"))
    })?;
    let mut answered = 0;
    loop {
        if answers.wait(POLL) {
            let presenter = &mut transcript.presenter;
            let Some((Tag { query, id }, outcome)) = answers.next() else {
                let Ok(run) = later_runs.recv() else {
                    return feeding.join().unwrap_or_else(|panic| panic::resume_unwind(panic));
                };
                (presenter.puzzle, presenter.solver, answers) = run;
                continue;
            };
            presenter.id = id;
            match outcome {
                Ok(outcome) => transcript.add(query, outcome)?,
                Err(error) => {
                    let failure = Failure::from(error).within(&name);
                    transcript.add_failure(&failure, failure.line())?;
                }
            }
            answered += 1;
        } else if answered == fed.load(SeqCst) {
            if control.is_cancelled() {
                return Ok(());
            }
            monitor.rest();
        }
        monitor.poll(answered);
    }
}

struct Feed {
    batch: Batch,
    feeder: Feeder<Tag>,
    runs: SyncSender<Run>,
    keeps_query: bool,
    fed: Arc<AtomicUsize>,
}

impl Feed {
    /// Fails only for a fault of the whole stream, such as a wrong count of cases.
    fn from(mut self, reader: Reader) -> Result<()> {
        let name = reader.name.clone();
        let mut inputs = reader.inputs(&self.batch.task.puzzle);
        if let Some((collection, ..)) = &self.batch.types {
            inputs = inputs.of_every_type(collection.clone());
        }
        for input in inputs {
            let (id, query) = match input {
                Ok(Input::Note(note)) => {
                    screen::note(&format!("{name}: {note}"));
                    continue;
                }
                Ok(Input::Problem(problem)) => {
                    if !problem.continues {
                        self.start_run(&problem)?;
                    }
                    let query = self.batch.task.query_of_problem(problem.state, problem.goal);
                    (problem.id, Ok(query.map_err(|failure| failure.within(&name))?))
                }
                Ok(input) => {
                    (None, Ok(self.batch.task.query(input).expect("all else is a plain input")))
                }
                Err(bad) if matches!(bad.kind(), ErrorKind::State | ErrorKind::Moves) => {
                    (bad.id().map(str::to_owned), Err(bad))
                }
                Err(error) => return Err(error).within(&name),
            };
            if self.batch.options.control.is_cancelled() {
                break;
            }
            self.fed.fetch_add(1, SeqCst);
            let shown = query.as_ref().ok().filter(|_| self.keeps_query).cloned();
            if !self.feeder.push(Tag { query: shown, id }, query) {
                break;
            }
        }
        Ok(())
    }

    /// Ends the run so far, and waits until its answers are printed.
    fn start_run(&mut self, problem: &Problem) -> Result<()> {
        let puzzle = match &self.batch.types {
            Some((_, args, moves)) => moves.restrict(args.adjust(problem.puzzle.clone())?)?,
            None => problem.puzzle.clone(),
        };
        let mut options = self.batch.options.clone();
        options.max_depth = options.max_depth.into_iter().chain(problem.max_depth).min();
        options.slack = options.slack.max(problem.slack);
        if problem.slack > 0 && options.wanted != Wanted::All {
            screen::note(&format!("`Slack {}` applies only with --all", problem.slack));
        }
        let solver = Solver::new(&puzzle, options);
        let answers;
        (self.feeder, answers) = solver.batch();
        // If nobody takes the answers, the next input is refused, and that ends the feeding.
        drop(self.runs.send((puzzle, solver, answers)));
        Ok(())
    }
}
