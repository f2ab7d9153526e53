//! A batch that is under way. Its answers go straight into a list of the caller's, so that an exception
//! loses none.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use permutant::{
    Answers, Goal, Halt, Options, Outcome, Puzzle, Report, Request, Solver, State, States, Status,
};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3::types::PyList;

use crate::failure::{raised, raised_in};
use crate::results::Answer;
use crate::waiting::{Callback, Watch};

/// What is given in place of a distance.
pub const UNSOLVABLE: i64 = -1;
const UNKNOWN: i64 = -2;
/// The answers that are handed over together, unless all are wanted.
const MOST_AT_ONCE: usize = 1024;

/// Some inputs of a batch, as read.
pub enum Chunk {
    States(States),
    Ends((State, Goal)),
    /// An input of a family, with the puzzle that it brings.
    Own(Puzzle, (State, Goal)),
}

#[derive(IntoPyObject)]
enum Kept {
    Answer(Answer),
    Distance(i64),
}

struct Running {
    answers: Answers<Option<Puzzle>>,
    feeder: JoinHandle<bool>,
    solver: Solver,
}

#[pyclass(frozen, module = "permutant._native")]
pub struct Batch {
    /// `None` once it has ended.
    running: Mutex<Option<Running>>,
    puzzle: Puzzle,
    watch: Watch,
    needs_moves: bool,
    done: AtomicUsize,
}

/// Errors count the inputs from `first`.
pub fn read(
    request: &Request,
    (first, inputs): (usize, &[PyBackedStr]),
    options: &Options,
) -> PyResult<Vec<Chunk>> {
    let (mut chunks, mut index) = (Vec::new(), 0);
    while index < inputs.len() && !options.control.is_cancelled() {
        let blame = move |error| raised_in(&format!("state {}", first + index), &error);
        // A batch starts at most one worker for each chunk, so the first are small.
        let end = inputs.len().min(index + 1 + index / 16);
        let chunk = match request.for_input(&inputs[index]) {
            Some(own) => {
                Chunk::Own(own.puzzle.clone(), own.ends_of(&inputs[index]).map_err(blame)?)
            }
            None => match request.read_states(&inputs[index..end]) {
                none if none.is_empty() => {
                    Chunk::Ends(request.ends_of(&inputs[index]).map_err(blame)?)
                }
                states => Chunk::States(states),
            },
        };
        index += if let Chunk::States(states) = &chunk { states.len() } else { 1 };
        chunks.push(chunk);
    }
    Ok(chunks)
}

impl Batch {
    /// `done` inputs have been answered before these.
    pub fn start(
        (solver, options): (Solver, Options),
        (request, chunks): (&Request, Vec<Chunk>),
        needs_moves: bool,
        (watch, done): (Watch, usize),
    ) -> PyResult<Self> {
        let (mut feeder, answers) = solver.batch_for(request);
        feeder.read_ahead();
        if !needs_moves {
            feeder.want_only_costs();
        }
        let push = move |chunk| {
            !options.control.is_cancelled()
                && match chunk {
                    Chunk::States(states) => feeder.push_states(states),
                    Chunk::Ends(ends) => feeder.push(None, Ok(ends)),
                    Chunk::Own(puzzle, ends) => {
                        feeder.switch_to(&puzzle, options.clone());
                        feeder.push(Some(puzzle), Ok(ends))
                    }
                }
        };
        let feeder = thread::Builder::new().spawn(|| chunks.into_iter().all(push))?;
        let running = Mutex::new(Some(Running { answers, feeder, solver }));
        Ok(Self { running, puzzle: request.puzzle.clone(), watch, needs_moves, done: done.into() })
    }

    /// Adds the next answers to `kept`: all that are left, or else the next and those that are ready with it.
    fn gather(&self, kept: &mut Vec<Kept>, all: bool) -> permutant::Result<()> {
        let running = &mut *self.running.lock().unwrap_or_else(PoisonError::into_inner);
        let Some(Running { answers, .. }) = running else { return Ok(()) };
        let (mut answered, mut fault) = (0, Ok(()));
        while let Some((own, outcome)) = answers.next() {
            match outcome {
                Ok(outcome) if fault.is_ok() => {
                    let is_cut_off = outcome.status == Status::Stopped(Halt::Cancelled);
                    kept.push(self.kept(own.as_ref().unwrap_or(&self.puzzle), outcome));
                    answered = if is_cut_off { answered } else { kept.len() };
                    self.done.fetch_add(1, Relaxed);
                }
                Ok(_) => {}
                Err(error) => {
                    self.watch.control.cancel();
                    fault = fault.and(Err(error));
                }
            }
            let is_ending = all || self.watch.control.is_cancelled();
            if !is_ending && (kept.len() >= MOST_AT_ONCE || !answers.wait(Duration::ZERO)) {
                return Ok(());
            }
        }
        // An input that was cut off only keeps the place of a later answer.
        kept.truncate(answered);
        let Some(Running { feeder, solver, .. }) = running.take() else { return fault };
        let _ = feeder.join();
        fault.and(solver.checkpoint())
    }

    fn kept(&self, puzzle: &Puzzle, outcome: Outcome) -> Kept {
        if self.needs_moves {
            return Kept::Answer(Answer::of(puzzle, outcome));
        }
        Kept::Distance(match outcome.report(puzzle) {
            Report { shortest: Some(cost), .. } => cost.try_into().unwrap_or(UNKNOWN),
            Report { lower_bound: None, .. } => UNSOLVABLE,
            _ => UNKNOWN,
        })
    }
}

#[pymethods]
impl Batch {
    /// Appends all the answers that are left to `list`, or else the next few. If it raises, the batch has ended,
    /// and `list` has what was found.
    fn collect(&self, list: &Bound<'_, PyList>, all: bool, progress: Callback) -> PyResult<()> {
        let mut kept = Vec::new();
        let done = || self.done.load(Relaxed);
        let ended =
            self.watch.wait_for(list.py(), (progress, done), || self.gather(&mut kept, all));
        kept.into_iter().try_for_each(|answer| list.append(answer))?;
        ended?.map_err(raised)
    }

    /// Ends the work, if it has not ended, and appends what was found to `list`.
    fn stop(&self, list: &Bound<'_, PyList>) -> PyResult<()> {
        let mut kept = Vec::new();
        if self.running.lock().is_ok_and(|running| running.is_some()) {
            self.watch.control.cancel();
            // What ended it matters more than a fault on the way out.
            let _ = list.py().detach(|| self.gather(&mut kept, true));
        }
        kept.into_iter().try_for_each(|answer| list.append(answer))
    }
}
