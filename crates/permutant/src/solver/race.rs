//! Which of two engines is faster on a huge puzzle is hard to foretell, so they race. The one that
//! has proved the higher bound gets most of the time.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use crate::resources::Halt;
use crate::search::{Attempt, Bidirectional, Finding, Informed, Query};

/// An input that is solved in this time never pays for setting up IDA*.
const FIRST_TURN: Duration = Duration::from_millis(15);
/// The leader gets this many times the other's time.
const ODDS: u32 = 16;
/// The same where there may be no solution, which IDA* would never find out.
const ODDS_IN_DOUBT: u32 = 10;
/// Search from both ends starts each turn anew, so each is this many times the last.
const LONGER: u32 = 4;

#[derive(Debug)]
pub(super) struct Race {
    pub informed: Informed,
    /// Whether IDA* won the last race, and so starts the next.
    informed_won: AtomicBool,
}

/// How one engine is doing.
#[derive(Clone, Copy, Default)]
struct Standing {
    bound: u64,
    spent: Duration,
    /// Whether it can go no further.
    is_out: bool,
}

impl Standing {
    /// Gives back what ends the race.
    fn note(&mut self, finding: Finding, query: Query<'_>) -> Option<Finding> {
        let Finding::Halted { halt: halt @ (Halt::Time | Halt::Memory), lower_bound } = finding
        else {
            return Some(finding);
        };
        (self.bound, self.is_out) = (lower_bound.max(self.bound), halt == Halt::Memory);
        query.watch.check().err().map(|halt| Finding::Halted { halt, lower_bound })
    }
}

impl Race {
    pub fn new(informed: Informed) -> Self {
        Self { informed, informed_won: false.into() }
    }

    /// `is_in_doubt` where only a search can tell whether the goal is within reach.
    pub fn solve(
        &self,
        bidirectional: &Bidirectional,
        query: Query<'_>,
        is_in_doubt: bool,
    ) -> Finding {
        let odds = if is_in_doubt { ODDS_IN_DOUBT } else { ODDS };
        let (mut meeting, mut deepening) = (Standing::default(), Standing::default());
        let (mut turn, mut attempt) = (FIRST_TURN, None);
        let mut is_meeting =
            !(self.informed_won.load(Relaxed) && self.informed.is_aimed_at(query.goal));
        loop {
            let began = Instant::now();
            let (standing, finding) = if is_meeting {
                let watch = if deepening.is_out { query.watch } else { query.watch.within(turn) };
                turn = turn.saturating_mul(LONGER);
                (&mut meeting, Some(bidirectional.solve(Query { watch, ..query })))
            } else {
                let finding = self.deepen(&mut attempt, query);
                deepening.bound = attempt.as_ref().map_or(0, Attempt::lower_bound);
                (&mut deepening, finding)
            };
            standing.spent += began.elapsed();
            let end = finding.and_then(|finding| standing.note(finding, query));
            let lower_bound = meeting.bound.max(deepening.bound);
            if let Some(finding) = end {
                self.informed_won.store(!is_meeting, Relaxed);
                return finding.at_least(lower_bound);
            }
            let informed_leads = meeting.is_out || deepening.bound >= meeting.bound;
            is_meeting = match (meeting.is_out, deepening.is_out) {
                (true, true) => return Finding::Halted { halt: Halt::Memory, lower_bound },
                (true, false) | (false, true) => deepening.is_out,
                _ if informed_leads => {
                    let coming = attempt.as_ref().map_or(Duration::ZERO, Attempt::next_time);
                    (meeting.spent + turn).saturating_mul(odds) < deepening.spent + coming
                }
                // IDA* has to build its tables before it can show what it is worth.
                _ => meeting.spent + turn < deepening.spent.saturating_mul(LONGER / 2),
            };
            let is_far_ahead =
                informed_leads && !is_in_doubt && deepening.spent > FIRST_TURN * ODDS;
            if !is_meeting && (is_far_ahead || meeting.is_out) {
                bidirectional.release();
            }
        }
    }

    fn deepen(&self, attempt: &mut Option<Attempt>, query: Query<'_>) -> Option<Finding> {
        if attempt.is_none() {
            // An engine that cannot take the input is out, like one that has no memory left.
            match self.informed.attempt(query).and_then(|new| new.ok_or(Halt::Memory)) {
                Ok(new) => *attempt = Some(new),
                Err(halt) => return Some(Finding::Halted { halt, lower_bound: 0 }),
            }
        }
        attempt.as_mut()?.advance(query)
    }
}
