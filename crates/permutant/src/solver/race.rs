//! Which of two engines is faster on a huge puzzle is hard to foretell, so they race. They take
//! ever longer turns, and the one that has proved the higher bound gets most of the time.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use crate::options::Context;
use crate::puzzle::{Puzzle, State};
use crate::resources::{Effort, Halt, Watch};
use crate::search::{Attempt, Bidirectional, Finding, Informed, Query};

/// An input that is solved in this time never pays for setting up the second engine.
const FIRST_TURN: Duration = Duration::from_millis(40);
/// The leader's turn is this many times the other's.
const ODDS: u32 = 12;
/// The steps that finding the puzzle's pieces may take.
const STEPS_TO_SET_UP: u64 = 1 << 27;

#[derive(Debug, Default)]
pub(super) struct Race {
    /// The engine for the latest goal, if the puzzle can have one.
    informed: Mutex<Option<(State, Option<Arc<Informed>>)>>,
    /// Whether it led when the last race ended.
    informed_leads: AtomicBool,
}

impl Race {
    pub fn informed(
        &self,
        puzzle: &Puzzle,
        goal: State,
        context: &Arc<Context>,
        watch: Watch<'_>,
    ) -> Option<Arc<Informed>> {
        let mut latest = self.informed.lock().unwrap_or_else(PoisonError::into_inner);
        if latest.as_ref().is_none_or(|(known, _)| *known != goal) {
            let effort = &mut Effort::new(STEPS_TO_SET_UP, &context.budget, watch);
            let engine = Informed::new(puzzle, &goal, context, effort).map(Arc::new);
            watch.check().ok()?;
            *latest = Some((goal, engine));
        }
        latest.as_ref()?.1.clone()
    }

    /// The goal must be within reach, or IDA* would never end.
    pub fn solve(
        &self,
        puzzle: &Puzzle,
        bidirectional: &Bidirectional,
        context: &Arc<Context>,
        query: Query<'_>,
    ) -> Finding {
        let Some(goal) = query.goal.only_state() else { return bidirectional.solve(query) };
        let mut informed_leads = self.informed_leads.load(Relaxed);
        let (mut turn, mut attempt) = (FIRST_TURN, Attempt::default());
        // Each engine's bound, and whether it has run out of memory.
        let (mut meeting, mut deepening) = ((0, false), (0, false));
        let goes_on = |finding: Finding, standing: &mut (u64, bool), other: u64| match finding {
            Finding::Halted { halt: halt @ (Halt::Time | Halt::Memory), lower_bound } => {
                *standing = (lower_bound.max(standing.0), halt == Halt::Memory);
                query
                    .watch
                    .check()
                    .map_err(|halt| Finding::Halted { halt, lower_bound: other.max(standing.0) })
            }
            finding => Err(finding.at_least(other.max(standing.0))),
        };
        let mut race = || loop {
            if !meeting.1 {
                let share = if informed_leads { turn / ODDS } else { turn };
                let watch = if deepening.1 { query.watch } else { query.watch.within(share) };
                goes_on(bidirectional.solve(Query { watch, ..query }), &mut meeting, deepening.0)?;
            }
            match self.informed(puzzle, goal.clone(), context, query.watch).filter(|_| !deepening.1)
            {
                None if meeting.1 => return Ok(meeting.0.max(deepening.0)),
                None => deepening.1 = true,
                Some(informed) => {
                    if informed_leads || meeting.1 {
                        bidirectional.release();
                    }
                    // The first turns are equal, so that either can take the lead.
                    let share =
                        if informed_leads || turn == FIRST_TURN { turn } else { turn / ODDS };
                    goes_on(
                        informed.advance(&mut attempt, query, share),
                        &mut deepening,
                        meeting.0,
                    )?;
                }
            }
            informed_leads = !deepening.1 && deepening.0 >= meeting.0;
            self.informed_leads.store(informed_leads, Relaxed);
            turn = turn.saturating_mul(4);
        };
        race().map_or_else(
            |finding| finding,
            |lower_bound| Finding::Halted { halt: Halt::Memory, lower_bound },
        )
    }
}
