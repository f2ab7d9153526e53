//! Solving with a work folder, or on several ranks.
//!
//! Rank 0 has the coordinator, which keeps the journal and the subtree logs, and hands out the inputs. Every
//! rank has a worker, which solves them with the usual engines. A rank that falls idle is given an
//! input that is already being searched, and the subtree log then shares out its parts.

mod coordinator;
mod job_table;
mod journal;
mod messages;
#[cfg(test)]
mod tests;
mod worker;

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

pub(super) use coordinator::Dispatch;
use messages::{Down, Up};
use worker::Worker;

use super::Outcome;
use crate::error::Result;
use crate::options::{Context, Options};
use crate::puzzle::{Goal, Puzzle, State};
use crate::resources::Deadline;
use crate::scale::{Team, wire};

/// A part of this many nodes takes some milliseconds, which is long beside a message.
pub(super) const PART_NODES: u64 = 1 << 20;

/// An input, and who waits for its answer.
pub(super) struct Order<'a> {
    /// Its puzzle and options, unless they are the solver's own.
    pub subject: Option<(&'a Puzzle, &'a Options)>,
    pub start: State,
    pub goal: Goal,
    /// Once this is set, the input is not started, and `deliver` is not called.
    pub is_abandoned: Arc<AtomicBool>,
    pub deliver: Box<dyn FnOnce(Result<Outcome>) + Send>,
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
