//! One rank's part: it solves what the coordinator gives it, an input on each thread.

use std::collections::{HashMap, VecDeque};
use std::fmt;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::Duration;

use super::messages::{Down, Reply, Up, WireAnswer};
use crate::error::Result;
use crate::options::{Context, Options};
use crate::puzzle::{Goal, Puzzle, State};
use crate::resources::{Deadline, Halt};
use crate::runtime::{lock, spawn};
use crate::scale::{Team, wire};
use crate::search::subtree_log::{Claim, Marks, ProgressStore, RoundId, SubtreeResult};
use crate::solver::Setting;
use crate::solver::outcome::guarded;
use crate::solver::solver_cache::{CachedSolver, SolverCache};

/// How long a wait for a reply goes without a look at the limits.
const PATIENCE: Duration = Duration::from_millis(20);

pub(super) struct Worker {
    context: Arc<Context>,
    solver_cache: SolverCache,
    part_nodes: u64,
    /// Never called with the inbox locked, as the coordinator may answer at once.
    tell: Box<dyn Fn(Up) + Send + Sync>,
    inbox: Mutex<Inbox>,
    has_work: Condvar,
}

#[derive(Default)]
struct Inbox {
    solver: Option<Result<Arc<CachedSolver>>>,
    unstarted: VecDeque<WorkerJob>,
    /// For each input that is not yet answered, whether it is over.
    open: HashMap<u64, Arc<AtomicBool>>,
    replies: HashMap<u64, Sender<Reply>>,
    tickets: u64,
    threads: usize,
    is_closed: bool,
}

struct WorkerJob {
    job: u64,
    solver: Result<Arc<CachedSolver>>,
    start: State,
    goal: Goal,
    waiting: usize,
    is_over: Arc<AtomicBool>,
}

/// The way from one input's search to its subtree log.
struct RemoteProgress<'a>(&'a Worker, &'a WorkerJob);

impl Worker {
    pub fn new(
        context: &Arc<Context>,
        part_nodes: u64,
        tell: impl Fn(Up) + Send + Sync + 'static,
    ) -> Arc<Self> {
        let (context, solver_cache, tell) =
            (context.clone(), SolverCache::new(context, &context.options.control), Box::new(tell));
        let (inbox, has_work) = Default::default();
        Arc::new(Self { context, solver_cache, part_nodes, tell, inbox, has_work })
    }

    pub fn report_for_work(&self) {
        (self.tell)(Up::Ready { threads: self.context.threads.total() });
    }

    /// It does not wait, and tells the coordinator nothing.
    pub fn receive(self: &Arc<Self>, message: Down) {
        let inbox = &mut *lock(&self.inbox);
        match message {
            Down::Subject { definition, asked } => {
                let solver = |puzzle| {
                    self.solver_cache.cached_solver(&puzzle, asked.options(&self.context.options))
                };
                inbox.solver = Some(Puzzle::from_definition(&definition).map(solver));
            }
            Down::Solve { job, start, goal, waiting } => {
                let solver = inbox.solver.clone().unwrap_or_else(|| Err(wire::garbled()));
                solver.iter().for_each(|solver| _ = solver.waiting.fetch_add(1, Relaxed));
                let (start, goal) = (start.into_state(), goal.into_goal());
                let is_over = inbox.open.entry(job).or_default().clone();
                inbox.unstarted.push_back(WorkerJob { job, solver, start, goal, waiting, is_over });
                self.has_work.notify_one();
                if inbox.threads < inbox.open.len().min(self.context.threads.total()) {
                    let worker = self.clone();
                    match spawn(move || worker.work()) {
                        Ok(_) => inbox.threads += 1,
                        Err(error) => assert!(inbox.threads > 0, "cannot start a thread: {error}"),
                    }
                }
            }
            Down::Drop { job } => {
                inbox.open.get(&job).iter().for_each(|it| it.store(true, Relaxed))
            }
            Down::Reply { ticket, reply } => {
                inbox.replies.remove(&ticket).map(|asker| asker.send(reply));
            }
            Down::Cancel => self.context.options.control.cancel(),
        }
    }

    /// Makes its threads end soon.
    pub fn close(&self) {
        let mut inbox = lock(&self.inbox);
        inbox.is_closed = true;
        inbox.open.values().for_each(|is_over| is_over.store(true, Relaxed));
        self.has_work.notify_all();
    }

    fn work(&self) {
        loop {
            let is_idle = |inbox: &mut Inbox| inbox.unstarted.is_empty() && !inbox.is_closed;
            let inbox = self.has_work.wait_while(lock(&self.inbox), is_idle);
            let mut inbox = inbox.unwrap_or_else(PoisonError::into_inner);
            let Some(task) = inbox.unstarted.pop_front().filter(|_| !inbox.is_closed) else {
                return;
            };
            drop(inbox);
            let outcome = guarded(|| {
                let setting = Setting {
                    waiting: task.waiting,
                    progress_store: Some(&RemoteProgress(self, &task)),
                    ..Setting::default()
                };
                self.solver_cache.solve(&*task.solver.clone()?, &task.start, &task.goal, setting)
            });
            let stats = outcome.as_ref().ok().and_then(|outcome| outcome.stats.clone());
            let answer = outcome.map(WireAnswer::of).map_err(|error| (&error).into());
            lock(&self.inbox).open.remove(&task.job);
            let warnings = self.context.options.control.take_warnings();
            (self.tell)(Up::Answered { job: task.job, answer, stats, warnings });
        }
    }
}

impl RemoteProgress<'_> {
    fn ask(
        &self,
        round: RoundId,
        prefix: Option<&[u8]>,
        deadline: Deadline<'_>,
    ) -> Result<Reply, Halt> {
        let (Self(worker, task), (sender, replies)) = (self, mpsc::channel());
        let mut inbox = lock(&worker.inbox);
        inbox.tickets += 1;
        let ticket = inbox.tickets;
        inbox.replies.insert(ticket, sender);
        drop(inbox);
        (worker.tell)(Up::Ask { ticket, job: task.job, round, prefix: prefix.map(<[u8]>::to_vec) });
        loop {
            match replies.recv_timeout(PATIENCE) {
                Ok(reply) => return Ok(reply),
                Err(_) => deadline.check()?,
            }
        }
    }
}

impl ProgressStore for RemoteProgress<'_> {
    fn is_over(&self) -> &AtomicBool {
        &self.1.is_over
    }

    fn part_nodes(&self) -> u64 {
        self.0.part_nodes
    }

    fn marks(&self, round: RoundId, deadline: Deadline<'_>) -> Result<Marks, Halt> {
        match self.ask(round, None, deadline)? {
            Reply::Marks(marks) => Ok(marks),
            _ => Err(Halt::Cancelled),
        }
    }

    fn claim(&self, round: RoundId, prefix: &[u8], deadline: Deadline<'_>) -> Result<Claim, Halt> {
        match self.ask(round, Some(prefix), deadline)? {
            Reply::Claim(claim) => Ok(claim),
            _ => Err(Halt::Cancelled),
        }
    }

    fn settle(&self, round: RoundId, prefix: &[u8], subtree_result: SubtreeResult) {
        (self.0.tell)(Up::Settle {
            job: self.1.job,
            round,
            prefix: prefix.to_vec(),
            subtree_result,
        });
    }
}

impl fmt::Debug for RemoteProgress<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "RemoteProgress({})", self.1.job)
    }
}

/// Works as the worker of a rank other than 0, until that leaves.
pub(crate) fn serve(part_nodes: u64, options: &Options, team: Arc<Team>) -> Result<()> {
    let (context, line) = (Arc::new(Context::new(options.clone())), team.clone());
    let worker = Worker::new(&context, part_nodes, move |up: Up| line.send(0, wire::encode(&up)));
    worker.report_for_work();
    let mut ending = Ok(());
    while let (Ok(()), Ok(message)) =
        (&ending, team.hear(0, Deadline::new(&Default::default(), None)))
    {
        ending = wire::received::<Down>(&message).map(|down| worker.receive(down));
    }
    worker.close();
    ending
}
