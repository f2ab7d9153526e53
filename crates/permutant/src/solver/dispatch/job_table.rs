//! The coordinator's books: which inputs wait, which ranks have which, and what is known of their parts.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use super::journal::{Journal, Rounds};
use super::messages::{Asked, Down, Reply, WireAnswer};
use crate::error::Result;
use crate::puzzle::{Goal, Puzzle, State};
use crate::runtime::Instant;
use crate::search::subtree_log::{RoundId, SubtreeResult};
use crate::solver::Outcome;

/// A rank gets as many inputs ahead as it has lately answered in this time, so that it never waits
/// for a message, yet hard inputs do not queue behind each other.
const LATELY: Duration = Duration::from_millis(10);
const MOST_AHEAD: usize = 256;

pub(super) struct JobSubject {
    pub puzzle: Puzzle,
    pub asked: Asked,
    pub definition: String,
    /// In the journal.
    pub number: u64,
}

pub(super) struct DispatchJob {
    pub subject: Arc<JobSubject>,
    pub start: State,
    pub goal: Goal,
    /// What the journal knows it by; empty without one.
    pub key: Vec<u8>,
    pub rounds: Rounds,
    pub is_abandoned: Arc<AtomicBool>,
    pub deliver: Box<dyn FnOnce(Result<Outcome>) + Send>,
}

/// A job that some rank has.
struct Running {
    job: DispatchJob,
    /// All that have had it. The answer of the first counts even if a limit has cut it short.
    ranks: Vec<usize>,
    /// Whether it has come to rounds that can be shared.
    is_shared: bool,
    /// Where the journal names it.
    place: Option<u64>,
}

/// What is known of a rank.
#[derive(Default)]
struct RankState {
    /// None until it is ready, or once it has left.
    threads: usize,
    /// The inputs that it has not answered.
    load: usize,
    subject: Option<Arc<JobSubject>>,
    /// When it gave its latest answers.
    answered: VecDeque<Instant>,
}

pub(super) struct JobTable {
    pub journal: Option<Journal>,
    /// That of the latest input.
    pub subject: Option<Arc<JobSubject>>,
    waiting: VecDeque<DispatchJob>,
    running: BTreeMap<u64, Running>,
    started: u64,
    rank_states: Vec<RankState>,
    /// Messages still to be sent, each after its rank.
    pub outbox: Vec<(usize, Down)>,
}

impl JobTable {
    pub fn new(journal: Option<Journal>, ranks: usize) -> Self {
        let (waiting, running, outbox) = Default::default();
        let rank_states = (0..ranks).map(|_| RankState::default()).collect();
        Self { journal, subject: None, waiting, running, started: 0, rank_states, outbox }
    }

    pub fn add(&mut self, job: DispatchJob) {
        self.waiting.push_back(job);
    }

    pub fn welcome(&mut self, rank: usize, threads: usize) {
        self.rank_states[rank].threads = threads;
    }

    /// Gives the inputs of a rank that has left to the others.
    pub fn lose(&mut self, rank: usize) {
        self.rank_states[rank].threads = 0;
        for (number, mut running) in std::mem::take(&mut self.running) {
            running.job.rounds.values_mut().for_each(|marks| marks.release(rank));
            if running.ranks[0] == rank {
                self.recall(number, &running.ranks);
                let rounds = running.job.rounds.values_mut();
                rounds.for_each(|marks| running.ranks.iter().for_each(|&rank| marks.release(rank)));
                self.waiting.push_front(running.job);
            } else {
                self.running.insert(number, running);
            }
        }
    }

    fn recall(&mut self, job: u64, ranks: &[usize]) {
        self.outbox.extend(ranks.iter().map(|&rank| (rank, Down::Drop { job })));
    }

    /// Hands out what waits to the ranks that have room, and then calls idle ranks to shared inputs.
    pub fn dispatch(&mut self) {
        // Answers that come together, one from each thread, show nothing of the pace.
        let has_room = |p: &RankState| p.threads > 0 && p.load < p.threads.max(p.answered.len());
        while !self.waiting.is_empty() {
            let ranks =
                (0..self.rank_states.len()).filter(|&rank| has_room(&self.rank_states[rank]));
            let Some(rank) = ranks.min_by_key(|&rank| self.rank_states[rank].load) else { return };
            let Some(job) = self.waiting.pop_front() else { return };
            if !job.is_abandoned.load(Relaxed) {
                self.started += 1;
                let running = Running { job, ranks: Vec::new(), is_shared: false, place: None };
                self.running.insert(self.started, running);
                self.give(self.started, rank);
            }
        }
        for rank in 0..self.rank_states.len() {
            if self.rank_states[rank].threads > 0 && self.rank_states[rank].load == 0 {
                let shared =
                    self.running.iter().filter(|(_, r)| r.is_shared && !r.ranks.contains(&rank));
                if let Some((&job, _)) = shared.min_by_key(|(_, running)| running.ranks.len()) {
                    self.give(job, rank);
                }
            }
        }
    }

    fn give(&mut self, number: u64, rank: usize) {
        let waiting = self.waiting.len() / self.rank_states.len();
        let Some(Running { job, ranks, .. }) = self.running.get_mut(&number) else { return };
        let (rank_state, subject) = (&mut self.rank_states[rank], &job.subject);
        if !rank_state
            .subject
            .replace(subject.clone())
            .is_some_and(|last| Arc::ptr_eq(&last, subject))
        {
            let (definition, asked) = (subject.definition.clone(), subject.asked);
            self.outbox.push((rank, Down::Subject { definition, asked }));
        }
        let (start, goal) = (job.start.clone().into(), job.goal.clone().into());
        self.outbox.push((rank, Down::Solve { job: number, start, goal, waiting }));
        ranks.push(rank);
        rank_state.load += 1;
    }

    pub fn reply(&mut self, rank: usize, job: u64, round: RoundId, prefix: Option<&[u8]>) -> Reply {
        let Some(running) = self.running.get_mut(&job) else { return Reply::Over };
        running.is_shared = true;
        let marks = running.job.rounds.entry(round).or_default();
        marks.threads = self.rank_states.iter().map(|rank_state| rank_state.threads as u64).sum();
        match prefix {
            Some(prefix) => Reply::Claim(marks.claim(prefix, rank)),
            None => Reply::Marks(marks.clone()),
        }
    }

    pub fn settle(
        &mut self,
        rank: usize,
        job: u64,
        round: RoundId,
        prefix: Vec<u8>,
        subtree_result: SubtreeResult,
    ) {
        let Some(Running { job, place, .. }) = self.running.get_mut(&job) else { return };
        if job.rounds.entry(round).or_default().settle(&prefix, rank, subtree_result)
            && let (Some(journal), SubtreeResult::Exhausted(tally)) =
                (&mut self.journal, subtree_result)
        {
            journal.add_exhausted(&job.key, place, round, prefix, tally);
        }
    }

    /// The job, if this answer is the one that counts.
    pub fn close(
        &mut self,
        rank: usize,
        number: u64,
        answer: Option<&WireAnswer>,
    ) -> Option<DispatchJob> {
        let (RankState { load, answered, .. }, now) = (&mut self.rank_states[rank], Instant::now());
        *load = load.saturating_sub(1);
        while answered.len() >= MOST_AHEAD
            || answered.front().is_some_and(|&t| now.since(t) > LATELY)
        {
            answered.pop_front();
        }
        answered.push_back(now);
        let running = self.running.get_mut(&number)?;
        if running.ranks[0] != rank && !answer.is_some_and(WireAnswer::is_whole) {
            running.job.rounds.values_mut().for_each(|marks| marks.release(rank));
            return None;
        }
        let Running { job, mut ranks, .. } = self.running.remove(&number)?;
        ranks.retain(|&other| other != rank);
        self.recall(number, &ranks);
        Some(job)
    }
}
