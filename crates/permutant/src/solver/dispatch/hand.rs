//! One rank's part: it solves what the foreman gives it, an input on each thread.

use std::collections::{HashMap, VecDeque};
use std::fmt;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::Duration;

use super::messages::{Answer, Down, Reply, Up};
use crate::error::Result;
use crate::options::Context;
use crate::puzzle::{Goal, Puzzle, State};
use crate::resources::{Halt, Watch};
use crate::runtime::{lock, spawn};
use crate::scale::wire;
use crate::search::ledger::{Claim, Clerk, Harvest, Marks, RoundId};
use crate::solver::Setting;
use crate::solver::outcome::guarded;
use crate::solver::roster::{Roster, Seat};

/// How long a wait for a reply goes without a look at the limits.
const PATIENCE: Duration = Duration::from_millis(20);

pub(super) struct Hand {
    context: Arc<Context>,
    roster: Roster,
    part_nodes: u64,
    /// Never called with the desk locked, as the foreman may answer at once.
    tell: Box<dyn Fn(Up) + Send + Sync>,
    desk: Mutex<Desk>,
    has_work: Condvar,
}

#[derive(Default)]
struct Desk {
    seat: Option<Result<Arc<Seat>>>,
    unstarted: VecDeque<Task>,
    /// For each input that is not yet answered, whether it is over.
    open: HashMap<u64, Arc<AtomicBool>>,
    replies: HashMap<u64, Sender<Reply>>,
    tickets: u64,
    workers: usize,
    is_closed: bool,
}

struct Task {
    job: u64,
    seat: Result<Arc<Seat>>,
    start: State,
    goal: Goal,
    waiting: usize,
    is_over: Arc<AtomicBool>,
}

/// The way from one input's search to its ledger.
struct Line<'a>(&'a Hand, &'a Task);

impl Hand {
    pub fn new(
        context: &Arc<Context>,
        part_nodes: u64,
        tell: impl Fn(Up) + Send + Sync + 'static,
    ) -> Arc<Self> {
        let (context, roster, tell) =
            (context.clone(), Roster::new(context, &context.options.control), Box::new(tell));
        let (desk, has_work) = Default::default();
        Arc::new(Self { context, roster, part_nodes, tell, desk, has_work })
    }

    pub fn report_for_work(&self) {
        (self.tell)(Up::Ready { threads: self.context.threads.total() });
    }

    /// It does not wait, and tells the foreman nothing.
    pub fn receive(self: &Arc<Self>, message: Down) {
        let desk = &mut *lock(&self.desk);
        match message {
            Down::Subject { definition, asked } => {
                let seat = |puzzle| self.roster.seat(&puzzle, asked.options(&self.context.options));
                desk.seat = Some(Puzzle::from_definition(&definition).map(seat));
            }
            Down::Solve { job, start, goal, waiting } => {
                let seat = desk.seat.clone().unwrap_or_else(|| Err(wire::garbled()));
                seat.iter().for_each(|seat| _ = seat.waiting.fetch_add(1, Relaxed));
                let (start, goal) = (start.into_state(), goal.into_goal());
                let is_over = desk.open.entry(job).or_default().clone();
                desk.unstarted.push_back(Task { job, seat, start, goal, waiting, is_over });
                self.has_work.notify_one();
                if desk.workers < desk.open.len().min(self.context.threads.total()) {
                    let hand = self.clone();
                    match spawn(move || hand.work()) {
                        Ok(_) => desk.workers += 1,
                        Err(error) => assert!(desk.workers > 0, "cannot start a thread: {error}"),
                    }
                }
            }
            Down::Drop { job } => desk.open.get(&job).iter().for_each(|it| it.store(true, Relaxed)),
            Down::Reply { ticket, reply } => {
                desk.replies.remove(&ticket).map(|asker| asker.send(reply));
            }
            Down::Cancel => self.context.options.control.cancel(),
        }
    }

    /// Makes its threads end soon.
    pub fn close(&self) {
        let mut desk = lock(&self.desk);
        desk.is_closed = true;
        desk.open.values().for_each(|is_over| is_over.store(true, Relaxed));
        self.has_work.notify_all();
    }

    fn work(&self) {
        loop {
            let is_idle = |desk: &mut Desk| desk.unstarted.is_empty() && !desk.is_closed;
            let desk = self.has_work.wait_while(lock(&self.desk), is_idle);
            let mut desk = desk.unwrap_or_else(PoisonError::into_inner);
            let Some(task) = desk.unstarted.pop_front().filter(|_| !desk.is_closed) else { return };
            drop(desk);
            let outcome = guarded(|| {
                let setting = Setting {
                    waiting: task.waiting,
                    clerk: Some(&Line(self, &task)),
                    ..Setting::default()
                };
                self.roster.solve(&*task.seat.clone()?, &task.start, &task.goal, setting)
            });
            let stats = outcome.as_ref().ok().and_then(|outcome| outcome.stats.clone());
            let answer = outcome.map(Answer::of).map_err(|error| (&error).into());
            lock(&self.desk).open.remove(&task.job);
            let warnings = self.context.options.control.take_warnings();
            (self.tell)(Up::Answered { job: task.job, answer, stats, warnings });
        }
    }
}

impl Line<'_> {
    fn ask(&self, round: RoundId, prefix: Option<&[u8]>, watch: Watch<'_>) -> Result<Reply, Halt> {
        let (Self(hand, task), (sender, replies)) = (self, mpsc::channel());
        let mut desk = lock(&hand.desk);
        desk.tickets += 1;
        let ticket = desk.tickets;
        desk.replies.insert(ticket, sender);
        drop(desk);
        (hand.tell)(Up::Ask { ticket, job: task.job, round, prefix: prefix.map(<[u8]>::to_vec) });
        loop {
            match replies.recv_timeout(PATIENCE) {
                Ok(reply) => return Ok(reply),
                Err(_) => watch.check()?,
            }
        }
    }
}

impl Clerk for Line<'_> {
    fn is_over(&self) -> &AtomicBool {
        &self.1.is_over
    }

    fn part_nodes(&self) -> u64 {
        self.0.part_nodes
    }

    fn marks(&self, round: RoundId, watch: Watch<'_>) -> Result<Marks, Halt> {
        match self.ask(round, None, watch)? {
            Reply::Marks(marks) => Ok(marks),
            _ => Err(Halt::Cancelled),
        }
    }

    fn claim(&self, round: RoundId, prefix: &[u8], watch: Watch<'_>) -> Result<Claim, Halt> {
        match self.ask(round, Some(prefix), watch)? {
            Reply::Claim(claim) => Ok(claim),
            _ => Err(Halt::Cancelled),
        }
    }

    fn settle(&self, round: RoundId, prefix: &[u8], harvest: Harvest) {
        (self.0.tell)(Up::Settle { job: self.1.job, round, prefix: prefix.to_vec(), harvest });
    }
}

impl fmt::Debug for Line<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Line({})", self.1.job)
    }
}
