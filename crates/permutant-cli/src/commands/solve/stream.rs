//! A batch: one thread reads the inputs, while this one prints the answers.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::{panic, thread};

use permutant::{
    Collection, ErrorKind, Feeder, Goal, Input, Options, Problem, Puzzle, Request, Solver, State,
    Wanted,
};

use super::ledger::Ledger;
use super::transcript::Transcript;
use crate::failure::{Failure, Result, Within};
use crate::options::{PuzzleArgs, Reader, SearchMoves, ends_of_input};
use crate::output::{Monitor, POLL, screen};
use crate::status::Status;

/// The most answers that are taken before they are printed, and the progress is looked at.
const ANSWERS_AT_ONCE: usize = 1024;

/// What few batches need to know of an input, beside its outcome.
struct Tag {
    /// The start and the goal, where the output shows them.
    query: Option<(State, Goal)>,
    id: Option<String>,
    /// The puzzle of this input and of those that follow, if it is not that of the last.
    puzzle: Option<Puzzle>,
    /// The row to answer in the submission, if there is one.
    row: Option<Box<Problem>>,
}

pub struct Batch {
    pub request: Request,
    pub options: Options,
    /// The puzzles that the rows of a Kaggle file name, and the options to apply to each.
    pub types: Option<(Collection, PuzzleArgs, SearchMoves)>,
    pub ledger: Option<Arc<Ledger>>,
    /// Whether neither `--from` nor `--to` was given.
    pub is_open: bool,
}

impl Batch {
    /// The start and the goal of an input that may bring its own goal.
    fn ends_of(&self, state: State, goal: Option<Goal>) -> Result<(State, Goal)> {
        let input = match goal {
            None => Input::State(state),
            Some(goal) if self.is_open => Input::Pair(state, goal),
            Some(_) => {
                return Err(Failure::usage(
                    "this file gives its own goals",
                    "drop --from and --to",
                ));
            }
        };
        Ok(ends_of_input(&self.request, input).expect("both are inputs"))
    }
}

pub fn answer(
    reader: Reader,
    batch: Batch,
    solver: &Solver,
    transcript: &mut Transcript,
) -> Result<()> {
    let (options, ledger) = (batch.options.clone(), batch.ledger.clone());
    let mut monitor = Monitor::new(&options.control).naming_fast();
    let (feeder, mut answers) = solver.batch_for::<Option<Box<Tag>>>(&batch.request);
    if transcript.presenter.needs_only_costs() && ledger.is_none() {
        feeder.want_only_costs();
    }
    if reader.is_file {
        feeder.read_ahead();
    }
    if let Some(ledger) = ledger.clone() {
        // An answer is not left to wait for those before it, as the run may be killed.
        feeder.on_outcome(move |tag, outcome| {
            tag.iter().flat_map(|tag| &tag.row).for_each(|row| ledger.record(row, outcome))
        });
    }
    let (name, fed) = (reader.name.clone(), Arc::new(AtomicUsize::new(0)));
    let keeps_query = transcript.needs_query();
    let feed = Feed { batch, feeder, keeps_query, fed: fed.clone() };
    // Not a scoped thread: after Ctrl-C it may be blocked on its input for ever.
    let feeding = thread::Builder::new().spawn(move || feed.from(reader)).map_err(|error| {
        Failure::new(Status::SystemFault, format!("cannot start a thread: {error}"))
    })?;
    // A failed write cancels the work, but the searches in hand still have solutions to record.
    let (mut answered, mut printed) = (0, Ok(()));
    loop {
        let (before, mut patience) = (answered, POLL);
        for _ in 0..ANSWERS_AT_ONCE {
            if !answers.wait(std::mem::take(&mut patience)) {
                break;
            }
            let presenter = &mut transcript.presenter;
            let Some((tag, outcome)) = answers.next() else {
                return printed
                    .and(feeding.join().unwrap_or_else(|panic| panic::resume_unwind(panic)));
            };
            let mut query = None;
            presenter.id = None;
            if let Some(tag) = tag {
                tag.puzzle.into_iter().for_each(|puzzle| presenter.switch_to(puzzle));
                (query, presenter.id) = (tag.query, tag.id);
            }
            printed = printed.and_then(|()| match &outcome {
                Ok(outcome) => transcript.add(query.as_ref(), outcome),
                Err(error) => {
                    let failure = Failure::from(error.clone()).within(&name);
                    transcript.add_failure(&failure, failure.line())
                }
            });
            answered += 1;
        }
        printed = printed.and_then(|()| transcript.release());
        if answered == before && answered == fed.load(SeqCst) {
            if options.control.is_cancelled() {
                return printed;
            }
            monitor.rest();
        }
        monitor.poll(answered);
        ledger.iter().try_for_each(|ledger| ledger.keep_up())?;
    }
}

struct Feed {
    batch: Batch,
    feeder: Feeder<Option<Box<Tag>>>,
    keeps_query: bool,
    fed: Arc<AtomicUsize>,
}

impl Feed {
    /// Fails only for a fault of the whole stream, such as a wrong count of cases.
    fn from(mut self, reader: Reader) -> Result<()> {
        let name = reader.name.clone();
        let mut inputs = reader.inputs(&self.batch.request.puzzle);
        if let Some((collection, ..)) = &self.batch.types {
            inputs = inputs.of_every_type(collection.clone());
        }
        loop {
            // Such states need no tag.
            if !self.keeps_query
                && self.batch.ledger.is_none()
                && let states = inputs.next_states()
                && !states.is_empty()
            {
                if self.batch.options.control.is_cancelled() {
                    break;
                }
                self.fed.fetch_add(states.len(), SeqCst);
                if !self.feeder.push_states(states) {
                    break;
                }
                continue;
            }
            let Some(input) = inputs.next() else { break };
            let (mut puzzle, mut row) = (None, None);
            let (id, query) = match input {
                Ok(Input::Note(note)) => {
                    screen::note(&format!("{name}: {note}"));
                    continue;
                }
                Ok(Input::Problem(problem)) => {
                    puzzle = (!problem.continues).then(|| self.switch_to(&problem)).transpose()?;
                    row = self.batch.ledger.is_some().then(|| problem.clone());
                    let query = self.batch.ends_of(problem.state, problem.goal);
                    (problem.id, Ok(query.map_err(|failure| failure.within(&name))?))
                }
                Ok(input) => (
                    None,
                    Ok(ends_of_input(&self.batch.request, input)
                        .expect("all else is a plain input")),
                ),
                Err(bad) if matches!(bad.kind(), ErrorKind::State | ErrorKind::Moves) => {
                    (bad.id().map(str::to_owned), Err(bad))
                }
                Err(error) => return Err(error).within(&name),
            };
            if self.batch.options.control.is_cancelled() {
                break;
            }
            if let (Some(ledger), Ok((_, goal))) = (&self.batch.ledger, &query) {
                let row = row.as_mut().ok_or_else(|| {
                    let help = "give Kaggle's puzzles.csv or test.csv";
                    Failure::usage("--submission needs inputs with ids", help).within(&name)
                })?;
                // Goals that are joined get the greater of their wildcards.
                let own = row.goal.as_ref().unwrap_or(row.puzzle.goal());
                if own.clone().or(goal.clone()) != own.clone().or(goal.clone().with_wildcards(0)) {
                    let cause = "--wildcards allows more wrong cells than the contest does";
                    let help = "the submission would not be valid; leave the option out";
                    return Err(Failure::usage(cause, help).within(&name));
                }
                ledger.admit(row)?;
            }
            self.fed.fetch_add(1, SeqCst);
            let shown = query.as_ref().ok().filter(|_| self.keeps_query).cloned();
            if !self.feeder.push(Some(Tag { query: shown, id, puzzle, row }.into()), query) {
                break;
            }
        }
        Ok(())
    }

    /// Only other tools' files change the puzzle or the options between inputs.
    fn switch_to(&mut self, problem: &Problem) -> Result<Puzzle> {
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
        self.feeder.switch_to(&puzzle, options);
        Ok(puzzle)
    }
}
