//! Rank 0's part. It has no thread of its own for its own worker: whoever has news acts on it.

use std::fmt;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, Weak, mpsc};

use super::job_table::{DispatchJob, JobSubject, JobTable};
use super::journal::Journal;
use super::messages::{Asked, Down, Up, WireAnswer};
use super::worker::Worker;
use crate::error::{Error, ErrorKind, Result};
use crate::options::{Context, Options};
use crate::puzzle::{Goal, Puzzle, State};
use crate::resources::{Control, Stats};
use crate::runtime::{lock, spawn};
use crate::scale::wire::{self, WireGoal, WireState};
use crate::scale::{Assignment, Scale, Team};
use crate::solver::Outcome;
use crate::solver::outcome::internal_fault;

/// An input, and who waits for its answer.
pub(in crate::solver) struct Order<'a> {
    /// Its puzzle and options, unless they are the solver's own.
    pub subject: Option<(&'a Puzzle, &'a Options)>,
    pub start: State,
    pub goal: Goal,
    /// Once this is set, the input is not started, and `deliver` is not called.
    pub is_abandoned: Arc<AtomicBool>,
    pub deliver: Box<dyn FnOnce(Result<Outcome>) + Send>,
}

/// A solver's hold on the coordinator. Dropping it frees the folder, and sends the other ranks home.
pub(in crate::solver) struct Dispatch {
    coordinator: Arc<Coordinator>,
    puzzle: Puzzle,
    asked: Asked,
    explains: bool,
}

struct Coordinator {
    team: Team,
    worker: Arc<Worker>,
    job_table: Mutex<JobTable>,
    control: Control,
    is_closed: AtomicBool,
}

impl Dispatch {
    /// `context` is the solver's, whose own options may differ from those that it was given.
    pub fn new(
        puzzle: &Puzzle,
        options: &Options,
        context: &Arc<Context>,
        scale: &Scale,
        part_nodes: u64,
    ) -> Result<Self> {
        let team = Team::lead(scale.transport.clone())?;
        let open = |folder| Journal::open(folder, puzzle, context);
        let job_table = JobTable::new(scale.work.as_deref().map(open).transpose()?, team.ranks());
        team.send_to_all(&wire::encode(&Assignment::Solve { part_nodes }));
        let coordinator = Arc::new_cyclic(|coordinator: &Weak<Coordinator>| {
            let coordinator = coordinator.clone();
            let tell = move |up| {
                coordinator.upgrade().into_iter().zip([up]).for_each(|(f, up)| f.hear(0, up))
            };
            let (worker, control) =
                (Worker::new(context, part_nodes, tell), options.control.clone());
            Coordinator {
                team,
                worker,
                job_table: job_table.into(),
                control,
                is_closed: false.into(),
            }
        });
        coordinator.worker.report_for_work();
        if coordinator.team.ranks() > 1 {
            let listener = coordinator.clone();
            spawn(move || listener.listen()).map_err(|error| {
                Error::new(ErrorKind::System, format!("cannot start a thread: {error}"))
            })?;
        }
        Ok(Self {
            coordinator,
            puzzle: puzzle.clone(),
            asked: Asked::of(options),
            explains: options.explain,
        })
    }

    /// The answer may be delivered before this returns, or later on any thread.
    pub fn submit(&self, Order { subject, start, goal, is_abandoned, deliver }: Order<'_>) {
        let (puzzle, asked) =
            subject.map_or((&self.puzzle, self.asked), |(p, o)| (p, Asked::of(o)));
        if let Err(error) = puzzle.check_state(&start).and_then(|()| puzzle.check_goal(&goal)) {
            return deliver(Err(error));
        }
        let mut job_table = lock(&self.coordinator.job_table);
        let last =
            job_table.subject.take().filter(|last| last.puzzle.is(puzzle) && last.asked == asked);
        let subject = last.unwrap_or_else(|| {
            let definition = puzzle.to_bare_definition();
            let number =
                job_table.journal.as_mut().map_or(0, |journal| journal.number(&definition));
            Arc::new(JobSubject { puzzle: puzzle.clone(), asked, definition, number })
        });
        job_table.subject = Some(subject.clone());
        let (key, rounds) = Default::default();
        let mut job = DispatchJob { subject, start, goal, key, rounds, is_abandoned, deliver };
        if let Some(journal) = &mut job_table.journal {
            let ends = (WireState::from(job.start.clone()), WireGoal::from(job.goal.clone()));
            job.key = wire::encode(&(job.subject.number, asked.essence(), ends));
            if let Some(outcome) = recall(journal, &job).transpose() {
                drop(job_table);
                let stats =
                    self.explains.then(|| Stats { engine: "journal".into(), ..Stats::default() });
                return (job.deliver)(outcome.map(|outcome| Outcome { stats, ..outcome }));
            }
            job.rounds = journal.take_rounds(&job.key);
        }
        job_table.add(job);
        self.coordinator.follow_up(&mut job_table);
    }

    pub fn solve(&self, start: &State, goal: &Goal) -> Result<Outcome> {
        let (sender, answer) = mpsc::channel();
        let (start, goal, is_abandoned) = (start.clone(), goal.clone(), Arc::default());
        let deliver = Box::new(move |outcome| drop(sender.send(outcome)));
        self.submit(Order { subject: None, start, goal, is_abandoned, deliver });
        answer.recv().unwrap_or_else(|_| Err(internal_fault()))
    }

    pub fn ranks(&self) -> usize {
        self.coordinator.team.ranks()
    }

    pub fn sync(&self) -> Result<()> {
        lock(&self.coordinator.job_table).journal.as_mut().map_or(Ok(()), Journal::sync)
    }
}

/// The answer of an earlier run, unless it lies beyond the greatest depth of this one.
fn recall(journal: &Journal, job: &DispatchJob) -> Result<Option<Outcome>> {
    let Some(answer) = journal.answer(&job.key)? else { return Ok(None) };
    let outcome = replayed(answer, job).ok_or_else(|| journal.senseless())?;
    let cost = outcome.moves().map_or(0, |moves| job.subject.puzzle.cost(moves));
    Ok(Some(outcome).filter(|_| job.subject.asked.max_depth.is_none_or(|most| cost <= most)))
}

/// An answer has come a long way, so it is replayed once more.
fn replayed(
    answer: WireAnswer,
    DispatchJob { subject, start, goal, .. }: &DispatchJob,
) -> Option<Outcome> {
    Some(answer.into_outcome()).filter(|outcome| outcome.replays(&subject.puzzle, start, goal))
}

impl Coordinator {
    /// Messages leave under the lock, so that they keep their order.
    fn follow_up(&self, job_table: &mut JobTable) {
        job_table.dispatch();
        for (rank, message) in job_table.outbox.drain(..) {
            match rank {
                0 => self.worker.receive(message),
                _ => self.team.send(rank, wire::encode(&message)),
            }
        }
    }

    fn hear(&self, rank: usize, message: Up) {
        let (mut job_table, mut closed) = (lock(&self.job_table), None);
        match message {
            Up::Ready { threads } => job_table.welcome(rank, threads),
            Up::Ask { ticket, job, round, prefix } => {
                let reply = job_table.reply(rank, job, round, prefix.as_deref());
                job_table.outbox.push((rank, Down::Reply { ticket, reply }));
            }
            Up::Settle { job, round, prefix, subtree_result } => {
                job_table.settle(rank, job, round, prefix, subtree_result);
            }
            Up::Answered { job, answer, stats, warnings } => {
                warnings.into_iter().for_each(|warning| self.control.warn(warning));
                closed = job_table
                    .close(rank, job, answer.as_ref().ok())
                    .map(|job| (job, answer, stats));
            }
        }
        self.follow_up(&mut job_table);
        let Some((job, answer, stats)) = closed else { return };
        if let (Some(journal), Ok(answer)) = (&mut job_table.journal, &answer)
            && answer.is_whole()
        {
            journal.add_answer(job.key.clone(), answer.clone());
        }
        drop(job_table);
        let answer = answer.map_err(wire::WireError::into_error);
        let outcome = answer.and_then(|answer| replayed(answer, &job).ok_or_else(internal_fault));
        (job.deliver)(outcome.map(|outcome| Outcome { stats, ..outcome }));
    }

    fn listen(&self) {
        let mut has_cancelled = false;
        while !self.is_closed.load(Relaxed) {
            if self.control.is_cancelled() && !std::mem::replace(&mut has_cancelled, true) {
                self.team.send_to_all(&wire::encode(&Down::Cancel));
            }
            let Some((rank, message)) = self.team.hear_any() else { continue };
            match message.ok().and_then(|message| wire::decode(&message)) {
                Some(message) => self.hear(rank, message),
                None if self.is_closed.load(Relaxed) => {}
                None => {
                    self.control.warn(format!("rank {rank} is lost, so the others take its work"));
                    let job_table = &mut *lock(&self.job_table);
                    job_table.lose(rank);
                    self.follow_up(job_table);
                }
            }
        }
    }
}

impl Drop for Dispatch {
    fn drop(&mut self) {
        self.coordinator.is_closed.store(true, Relaxed);
        self.coordinator.worker.close();
        // Whoever cares for a failure has asked for it.
        let _ = self.sync();
        lock(&self.coordinator.job_table).journal = None;
    }
}

impl fmt::Debug for Dispatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Dispatch").field("team", &self.coordinator.team).finish_non_exhaustive()
    }
}
