//! What the coordinator and the workers tell each other. The journal holds [`Asked`] and [`WireAnswer`] too.

use std::num::NonZeroUsize;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::options::{Options, Wanted};
use crate::puzzle::Move;
use crate::resources::Stats;
use crate::scale::wire::{WireError, WireGoal, WireHalt, WireState};
use crate::search::subtree_log::{Claim, Marks, RoundId, SubtreeResult};
use crate::solver::{Outcome, Status};

/// The options that say what an answer is to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Asked {
    fast: bool,
    #[serde(with = "WireWanted")]
    wanted: Wanted,
    limit: Option<NonZeroUsize>,
    slack: u64,
    pub max_depth: Option<u64>,
    time: Option<Duration>,
}

/// The order of these is part of the journal's format.
#[derive(Serialize, Deserialize)]
#[serde(remote = "Wanted")]
enum WireWanted {
    Any,
    First,
    All,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct WireAnswer {
    verdict: WireStatus,
    solutions: Vec<Vec<u32>>,
    lower_bound: u64,
    reason: Option<String>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
enum WireStatus {
    Optimal,
    Found(Option<WireHalt>),
    Unsolvable,
    Stopped(WireHalt),
}

/// From the coordinator to a worker.
#[derive(Debug, Serialize, Deserialize)]
pub(super) enum Down {
    /// Of the inputs that follow.
    Subject {
        definition: String,
        asked: Asked,
    },
    /// It always gets one [`Up::Answered`]. About so many more inputs will come to this worker.
    Solve {
        job: u64,
        start: WireState,
        goal: WireGoal,
        waiting: usize,
    },
    /// The input has been answered elsewhere.
    Drop {
        job: u64,
    },
    Reply {
        ticket: u64,
        reply: Reply,
    },
    /// The work has been interrupted.
    Cancel,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) enum Reply {
    Marks(Marks),
    Claim(Claim),
    /// The input has been answered.
    Over,
}

/// From a worker to the coordinator.
#[derive(Debug, Serialize, Deserialize)]
pub(super) enum Up {
    Ready {
        threads: usize,
    },
    Answered {
        job: u64,
        answer: Result<WireAnswer, WireError>,
        stats: Option<Stats>,
        warnings: Vec<String>,
    },
    /// For a claim to the part with this prefix, or else for the marks.
    Ask {
        ticket: u64,
        job: u64,
        round: RoundId,
        prefix: Option<Vec<u8>>,
    },
    Settle {
        job: u64,
        round: RoundId,
        prefix: Vec<u8>,
        subtree_result: SubtreeResult,
    },
}

impl Asked {
    pub fn of(options: &Options) -> Self {
        let (&Options { wanted, limit, slack, max_depth, .. }, fast) =
            (options, options.needs_no_proof());
        // A short solution depends on the effort as it does on the time.
        let time = options.time.or(options.effort.map(Duration::from_nanos));
        Self { fast, wanted, limit, slack, max_depth, time }
    }

    /// With the resources of `own`.
    pub fn options(self, own: &Options) -> Options {
        let Self { fast, wanted, limit, slack, max_depth, time } = self;
        let time = if own.effort.is_some() { own.time } else { time };
        Options { fast, wanted, limit, slack, max_depth, time, ..own.clone() }
    }

    /// Without the limits that cannot change an answer which is given in full.
    pub fn essence(self) -> Self {
        let max_depth = self.max_depth.filter(|_| self.fast || self.slack > 0);
        Self { max_depth, time: self.time.filter(|_| self.fast), ..self }
    }
}

impl WireAnswer {
    pub fn of(Outcome { status, solutions, lower_bound, reason, .. }: Outcome) -> Self {
        let verdict = match status {
            Status::Optimal => WireStatus::Optimal,
            Status::Found(halt) => WireStatus::Found(halt.map(Into::into)),
            Status::Unsolvable => WireStatus::Unsolvable,
            Status::Stopped(halt) => WireStatus::Stopped(halt.into()),
        };
        let numbers = |moves: Vec<Move>| moves.into_iter().map(|step| step.0).collect();
        Self {
            verdict,
            solutions: solutions.into_iter().map(numbers).collect(),
            lower_bound,
            reason,
        }
    }

    /// Whether no limit has cut it short.
    pub fn is_whole(&self) -> bool {
        matches!(
            self.verdict,
            WireStatus::Optimal | WireStatus::Found(None) | WireStatus::Unsolvable
        )
    }

    /// It has not been replayed.
    pub fn into_outcome(self) -> Outcome {
        let Self { verdict, solutions, lower_bound, reason } = self;
        let status = match verdict {
            WireStatus::Optimal => Status::Optimal,
            WireStatus::Found(halt) => Status::Found(halt.map(WireHalt::into_halt)),
            WireStatus::Unsolvable => Status::Unsolvable,
            WireStatus::Stopped(halt) => Status::Stopped(halt.into_halt()),
        };
        let moves = |numbers: Vec<u32>| numbers.into_iter().map(Move).collect();
        Outcome {
            solutions: solutions.into_iter().map(moves).collect(),
            reason,
            ..Outcome::bare(status, lower_bound)
        }
    }
}
