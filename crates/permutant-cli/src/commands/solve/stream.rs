//! A batch: one thread reads the inputs, while this one prints the answers.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::{panic, thread};

use permutant::{Control, ErrorKind, Feeder, Goal, Input, Solver, State};

use super::transcript::Transcript;
use crate::failure::{Failure, Result, Within};
use crate::options::{Reader, Task};
use crate::output::{Monitor, POLL, screen};
use crate::status::Status;

/// The start and the goal, where the output shows them.
type Tag = Option<(State, Goal)>;

pub fn answer(
    reader: Reader,
    task: Task,
    solver: &Solver,
    control: &Control,
    transcript: &mut Transcript,
) -> Result<()> {
    let mut monitor = Monitor::new(control);
    let (feeder, mut answers) = solver.batch();
    let (name, fed) = (reader.name.clone(), Arc::new(AtomicUsize::new(0)));
    let keeps_query = transcript.needs_query();
    let feed = Feed { task, feeder, keeps_query, control: control.clone(), fed: fed.clone() };
    // Not a scoped thread: after Ctrl-C it may be blocked on its input for ever.
    let feeding = thread::Builder::new().spawn(move || feed.from(reader)).map_err(|error| {
        Failure::new(Status::SystemFault, format!("cannot start a thread: {error}"))
    })?;
    let mut answered = 0;
    loop {
        if answers.wait(POLL) {
            match answers.next() {
                Some((query, Ok(outcome))) => transcript.add(query, outcome)?,
                Some((_, Err(error))) => {
                    let failure = Failure::from(error).within(&name);
                    transcript.add_failure(&failure, failure.line())?;
                }
                None => return feeding.join().unwrap_or_else(|panic| panic::resume_unwind(panic)),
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
    task: Task,
    feeder: Feeder<Tag>,
    keeps_query: bool,
    control: Control,
    fed: Arc<AtomicUsize>,
}

impl Feed {
    /// Fails only for a fault of the whole stream, such as a wrong count of cases.
    fn from(self, reader: Reader) -> Result<()> {
        let name = reader.name.clone();
        for input in reader.inputs(&self.task.puzzle) {
            let query = match input {
                Ok(Input::Note(note)) => {
                    screen::note(&format!("{name}: {note}"));
                    continue;
                }
                Ok(input) => Ok(self.task.query(input).expect("whatever is no note is an input")),
                Err(bad) if matches!(bad.kind(), ErrorKind::State | ErrorKind::Moves) => Err(bad),
                Err(error) => return Err(error).within(&name),
            };
            if self.control.is_cancelled() {
                break;
            }
            self.fed.fetch_add(1, SeqCst);
            let tag = query.as_ref().ok().filter(|_| self.keeps_query).cloned();
            if !self.feeder.push(tag, query) {
                break;
            }
        }
        Ok(())
    }
}
