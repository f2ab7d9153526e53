//! Rank 0's part. It has no thread of its own for its own hand: whoever has news acts on it.

use std::fmt;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, Weak, mpsc};

use super::Order;
use super::hand::Hand;
use super::journal::Journal;
use super::messages::{Answer, Asked, Down, Up};
use super::office::{Job, Office, Subject};
use crate::error::{Error, ErrorKind, Result};
use crate::options::{Context, Options};
use crate::puzzle::{Goal, Puzzle, State};
use crate::resources::{Control, Stats};
use crate::runtime::{lock, spawn};
use crate::scale::wire::{self, WireGoal, WireState};
use crate::scale::{Assignment, Scale, Team};
use crate::solver::Outcome;
use crate::solver::outcome::internal_fault;

/// A solver's hold on the foreman. Dropping it frees the folder, and sends the other ranks home.
pub(in crate::solver) struct Dispatch {
    foreman: Arc<Foreman>,
    puzzle: Puzzle,
    asked: Asked,
    explains: bool,
}

struct Foreman {
    team: Team,
    hand: Arc<Hand>,
    office: Mutex<Office>,
    control: Control,
    is_closed: AtomicBool,
}

impl Dispatch {
    /// `context` is the solver's, whose own options may differ from those that it was given.
    pub fn new(
        (puzzle, options): (&Puzzle, &Options),
        context: &Arc<Context>,
        scale: &Scale,
        part_nodes: u64,
    ) -> Result<Self> {
        let team = Team::lead(scale.transport.clone())?;
        let open = |folder| Journal::open(folder, puzzle, context);
        let office = Office::new(scale.work.as_deref().map(open).transpose()?, team.ranks());
        team.send_to_all(&wire::encode(&Assignment::Solve { part_nodes }));
        let foreman = Arc::new_cyclic(|foreman: &Weak<Foreman>| {
            let foreman = foreman.clone();
            let tell =
                move |up| foreman.upgrade().into_iter().zip([up]).for_each(|(f, up)| f.hear(0, up));
            let (hand, control) = (Hand::new(context, part_nodes, tell), options.control.clone());
            Foreman { team, hand, office: office.into(), control, is_closed: false.into() }
        });
        foreman.hand.report_for_work();
        if foreman.team.ranks() > 1 {
            let listener = foreman.clone();
            spawn(move || listener.listen()).map_err(|error| {
                Error::new(ErrorKind::System, format!("cannot start a thread: {error}"))
            })?;
        }
        Ok(Self {
            foreman,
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
        let mut office = lock(&self.foreman.office);
        let last =
            office.subject.take().filter(|last| last.puzzle.is(puzzle) && last.asked == asked);
        let subject = last.unwrap_or_else(|| {
            let definition = puzzle.to_definition();
            let number = office.journal.as_mut().map_or(0, |journal| journal.number(&definition));
            Arc::new(Subject { puzzle: puzzle.clone(), asked, definition, number })
        });
        office.subject = Some(subject.clone());
        let (key, rounds) = Default::default();
        let mut job = Job { subject, start, goal, key, rounds, is_abandoned, deliver };
        if let Some(journal) = &mut office.journal {
            let ends = (WireState::from(job.start.clone()), WireGoal::from(job.goal.clone()));
            job.key = wire::encode(&(job.subject.number, asked.essence(), ends));
            if let Some(outcome) = recall(journal, &job).transpose() {
                drop(office);
                let stats =
                    self.explains.then(|| Stats { engine: "journal".into(), ..Stats::default() });
                return (job.deliver)(outcome.map(|outcome| Outcome { stats, ..outcome }));
            }
            job.rounds = journal.take_rounds(&job.key);
        }
        office.add(job);
        self.foreman.follow_up(&mut office);
    }

    pub fn solve(&self, start: &State, goal: &Goal) -> Result<Outcome> {
        let (sender, answer) = mpsc::channel();
        let (start, goal, is_abandoned) = (start.clone(), goal.clone(), Arc::default());
        let deliver = Box::new(move |outcome| drop(sender.send(outcome)));
        self.submit(Order { subject: None, start, goal, is_abandoned, deliver });
        answer.recv().unwrap_or_else(|_| Err(internal_fault()))
    }

    pub fn ranks(&self) -> usize {
        self.foreman.team.ranks()
    }

    pub fn sync(&self) -> Result<()> {
        lock(&self.foreman.office).journal.as_mut().map_or(Ok(()), Journal::sync)
    }
}

/// The answer of an earlier run, unless it lies beyond the greatest depth of this one.
fn recall(journal: &Journal, job: &Job) -> Result<Option<Outcome>> {
    let Some(answer) = journal.answer(&job.key)? else { return Ok(None) };
    let outcome = replayed(answer, job).ok_or_else(|| journal.senseless())?;
    let cost = outcome.moves().map_or(0, |moves| job.subject.puzzle.cost(moves));
    Ok(Some(outcome).filter(|_| job.subject.asked.max_depth.is_none_or(|most| cost <= most)))
}

/// An answer has come a long way, so it is replayed once more.
fn replayed(answer: Answer, Job { subject, start, goal, .. }: &Job) -> Option<Outcome> {
    Some(answer.into_outcome()).filter(|outcome| outcome.replays(&subject.puzzle, start, goal))
}

impl Foreman {
    /// Messages leave under the lock, so that they keep their order.
    fn follow_up(&self, office: &mut Office) {
        office.dispatch();
        for (rank, message) in office.outbox.drain(..) {
            match rank {
                0 => self.hand.receive(message),
                _ => self.team.send(rank, wire::encode(&message)),
            }
        }
    }

    fn hear(&self, rank: usize, message: Up) {
        let (mut office, mut closed) = (lock(&self.office), None);
        match message {
            Up::Ready { threads } => office.welcome(rank, threads),
            Up::Ask { ticket, job, round, prefix } => {
                let reply = office.reply(rank, job, round, prefix.as_deref());
                office.outbox.push((rank, Down::Reply { ticket, reply }));
            }
            Up::Settle { job, round, prefix, harvest } => {
                office.settle(rank, job, (round, prefix), harvest);
            }
            Up::Answered { job, answer, stats, warnings } => {
                warnings.into_iter().for_each(|warning| self.control.warn(warning));
                closed =
                    office.close(rank, job, answer.as_ref().ok()).map(|job| (job, answer, stats));
            }
        }
        self.follow_up(&mut office);
        let Some((job, answer, stats)) = closed else { return };
        if let (Some(journal), Ok(answer)) = (&mut office.journal, &answer)
            && answer.is_whole()
        {
            journal.add_answer(job.key.clone(), answer.clone());
        }
        drop(office);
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
                    let office = &mut *lock(&self.office);
                    office.lose(rank);
                    self.follow_up(office);
                }
            }
        }
    }
}

impl Drop for Dispatch {
    fn drop(&mut self) {
        self.foreman.is_closed.store(true, Relaxed);
        self.foreman.hand.close();
        // Whoever cares for a failure has asked for it.
        let _ = self.sync();
        lock(&self.foreman.office).journal = None;
    }
}

impl fmt::Debug for Dispatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Dispatch").field("team", &self.foreman.team).finish_non_exhaustive()
    }
}
