//! The ranks as one of them sees them. Work goes in rounds: a rank sends what it has for the others,
//! ends the round, and collects what they sent in theirs. It may work on in between.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Transport;
use super::wire::{self, WireError, WireHalt};
use crate::error::{Error, ErrorKind, Result};
use crate::resources::{Deadline, Halt};
use crate::runtime::lock;

/// How long a wait goes without a look at the limits.
const PATIENCE: Duration = Duration::from_millis(20);

/// The last byte of a message says what it is, which leaves its words aligned.
const DATA: u8 = 0;
const END_OF_ROUND: u8 = 1;
const SETBACK: u8 = 2;

/// What ends shared work early.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Setback {
    Halted(Halt),
    Failed(Error),
}

impl From<Halt> for Setback {
    fn from(halt: Halt) -> Self {
        Self::Halted(halt)
    }
}

impl From<Error> for Setback {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

/// What rank 0 first tells the others.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Assignment {
    /// With what the count is about.
    Count(Vec<u8>),
    /// With the nodes that a part of a round should have.
    Solve { part_nodes: u64 },
}

/// Dropping it tells the others that this rank has left.
#[derive(Debug)]
pub(crate) struct Team {
    /// `None` for a process that works alone.
    transport: Option<Arc<dyn Transport>>,
    /// What each rank has sent ahead of its turn.
    inboxes: Mutex<Vec<VecDeque<Vec<u8>>>>,
}

impl Team {
    /// # Errors
    /// If `transport` is not that of rank 0.
    pub fn lead(transport: Option<Arc<dyn Transport>>) -> Result<Self> {
        Some(Self::new(transport)).filter(|team| team.rank() == 0).ok_or_else(|| {
            Error::new(ErrorKind::Usage, "only rank 0 can lead").with_help("the others assist")
        })
    }

    pub fn new(transport: Option<Arc<dyn Transport>>) -> Self {
        let ranks = transport.as_ref().map_or(1, |transport| transport.ranks());
        Self { transport, inboxes: Mutex::new(vec![VecDeque::new(); ranks]) }
    }

    pub fn rank(&self) -> usize {
        self.transport.as_ref().map_or(0, |transport| transport.rank())
    }

    pub fn ranks(&self) -> usize {
        self.transport.as_ref().map_or(1, |transport| transport.ranks())
    }

    /// The other ranks. Each starts with the next, so that they do not all turn to one at once.
    pub fn others(&self) -> impl Iterator<Item = usize> + Send + use<> {
        let (rank, ranks) = (self.rank(), self.ranks());
        (1..ranks).map(move |step| (rank + step) % ranks)
    }

    fn post(&self, rank: usize, mut message: Vec<u8>, kind: u8) {
        message.push(kind);
        self.transport
            .iter()
            .for_each(|transport| transport.send(rank, std::mem::take(&mut message)));
    }

    /// Any thread may send.
    pub fn send(&self, rank: usize, message: Vec<u8>) {
        self.post(rank, message, DATA);
    }

    pub fn send_to_all(&self, message: &[u8]) {
        self.others().for_each(|rank| self.send(rank, message.to_vec()));
    }

    /// Ends this rank's round, with a last word for all.
    pub fn end_round(&self, last_word: &[u8]) {
        self.others().for_each(|rank| self.post(rank, last_word.to_vec(), END_OF_ROUND));
    }

    /// Waits for the oldest round of the others that is not yet collected. Gives its messages, and
    /// the last word of each other rank.
    pub fn collect_round(&self, deadline: Deadline<'_>) -> Result<[Vec<Vec<u8>>; 2], Setback> {
        let (mut messages, mut last_words) = (Vec::new(), Vec::new());
        for rank in self.others() {
            loop {
                match self.next_from(rank, deadline)? {
                    (message, END_OF_ROUND) => break last_words.push(message),
                    (message, _) => messages.push(message),
                }
            }
        }
        Ok([messages, last_words])
    }

    /// Tells all the others `word`, and waits for theirs. No round may be open.
    pub fn exchange(&self, word: &[u8], deadline: Deadline<'_>) -> Result<Vec<Vec<u8>>, Setback> {
        self.end_round(word);
        self.collect_round(deadline).map(|[_, words]| words)
    }

    /// Waits for the next message of one rank.
    pub fn hear(&self, rank: usize, deadline: Deadline<'_>) -> Result<Vec<u8>, Setback> {
        self.next_from(rank, deadline).map(|(message, _)| message)
    }

    /// The next message of any rank, unless none comes soon. It must not be mixed with rounds.
    pub fn hear_any(&self) -> Option<(usize, Result<Vec<u8>, Setback>)> {
        let (rank, message) = self.transport.as_ref()?.receive(PATIENCE)?;
        Some((rank, open(rank, message).map(|(message, _)| message)))
    }

    fn next_from(&self, rank: usize, deadline: Deadline<'_>) -> Result<(Vec<u8>, u8), Setback> {
        let mut inboxes = lock(&self.inboxes);
        loop {
            if let Some(message) = inboxes[rank].pop_front() {
                return open(rank, message);
            }
            match self.transport.as_ref().and_then(|transport| transport.receive(PATIENCE)) {
                Some((sender, message)) => inboxes[sender].push_back(message),
                None => deadline.check()?,
            }
        }
    }

    /// Makes the others stop for the same reason, once they come to this rank's next round.
    pub fn give_up(&self, setback: &Setback) {
        let reason: Result<WireHalt, WireError> = match setback {
            Setback::Halted(halt) => Ok((*halt).into()),
            Setback::Failed(error) => Err(error.into()),
        };
        self.others().for_each(|rank| self.post(rank, wire::encode(&reason), SETBACK));
    }
}

fn open(rank: usize, mut message: Vec<u8>) -> Result<(Vec<u8>, u8), Setback> {
    match message.pop() {
        None => Err(Error::new(ErrorKind::System, format!("rank {rank} has left too soon")).into()),
        Some(SETBACK) => Err(match wire::received::<Result<WireHalt, WireError>>(&message)? {
            Ok(halt) => halt.into_halt().into(),
            Err(error) => error.into_error().into(),
        }),
        Some(kind) => Ok((message, kind)),
    }
}

impl Drop for Team {
    fn drop(&mut self) {
        if let Some(transport) = &self.transport {
            self.others().for_each(|rank| transport.send(rank, Vec::new()));
        }
    }
}
