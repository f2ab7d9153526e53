//! Guesses at how long a proof would take. They only share out time, so no answer rests on them.

use std::time::Duration;

use num_traits::ToPrimitive;

use crate::analysis::Structure;
use crate::perm::log_factorial;
use crate::puzzle::{Puzzle, Want};
use crate::resources::Quota;
use crate::search::Query;

/// A proof takes about this many seconds, times the square root of the number of states.
const SECONDS_FOR_A_STATE: f64 = 3e-8;
/// Each move more takes the branching to this power times as long: a half from both ends, and
/// little more for IDA*, whose tables grow with the work.
const STEEPNESS: f64 = 0.6;
/// A proof is worth trying if it is guessed to take up to this many times the time there is.
const OPTIMISM: f64 = 4.0;
/// Where the states are few, the bounds must be this many times more discouraging to count.
const BENEFIT_OF_DOUBT: f64 = 1e4;
/// Random states are proved up to about the 24-puzzle, which has 10^25.
const HOPELESS_STATES: f64 = 1e28;
const HOPELESS_SECONDS: f64 = 1e7;

/// All logarithms are natural.
#[derive(Clone, Copy, Debug)]
pub(super) struct Outlook {
    log_states: f64,
    /// Of the branching, for each unit of cost.
    log_branching: f64,
    is_board: bool,
}

/// How far a search has come.
#[derive(Clone, Copy, Debug)]
pub(super) struct Gap {
    pub floor: u64,
    /// Of the best solution known; `u64::MAX` if there is none.
    pub cost: u64,
    /// What proving `floor` took.
    pub spent: Duration,
}

impl Outlook {
    pub fn of(
        puzzle: &Puzzle,
        structure: &Structure,
        query: Query<'_>,
        quota: &mut Quota<'_>,
    ) -> Self {
        let mut counted = || structure.group(quota).ok()?.count(query.start, quota).ok();
        let is_board = puzzle.board().is_some();
        let log_states = match (!is_board).then(&mut counted).flatten() {
            Some(count) => count.to_f64().unwrap_or(f64::MAX).ln(),
            // Shapes and stacks leave far fewer states than the pieces have arrangements.
            None if !puzzle.capabilities().is_cellwise => {
                log_arrangements(puzzle).min(HOPELESS_STATES.ln())
            }
            None => log_arrangements(puzzle),
        };
        let asked = query.goal.patterns.iter().take(1).flatten().filter(|&&w| w != Want::Any);
        let asked = asked.count().saturating_sub(query.goal.wildcards);
        let moves = puzzle.search_moves();
        let mean_cost = puzzle.cost(&moves) as f64 / moves.len().max(1) as f64;
        Self {
            log_states: log_states * asked as f64 / puzzle.cells() as f64,
            log_branching: (puzzle.choices() - 1.0).max(1.5).ln() / mean_cost.max(1.0),
            is_board,
        }
    }

    /// Whether a proof might be found in `time`.
    pub fn is_within_reach(&self, gap: Gap, time: Duration) -> bool {
        let time = OPTIMISM * time.as_secs_f64();
        let by_states = SECONDS_FOR_A_STATE * (self.log_states / 2.0).exp();
        let by_bounds = self.seconds_to_close(gap);
        by_bounds <= time
            || by_states * BENEFIT_OF_DOUBT.sqrt() <= time
            || (by_states <= time && by_bounds <= time * BENEFIT_OF_DOUBT)
    }

    /// Whether a proof would plainly take longer than anybody waits.
    pub fn is_hopeless(&self, gap: Gap) -> bool {
        // A bound beyond what counting gives is a strong one, as for pancakes, and may well be
        // closer than the solution known. A board's is always so.
        let is_strong = !self.is_board && gap.floor as f64 * self.log_branching > self.log_states;
        self.log_states > HOPELESS_STATES.ln()
            && !is_strong
            && self.seconds_to_close(gap) > HOPELESS_SECONDS
    }

    fn seconds_to_close(&self, Gap { floor, cost, spent }: Gap) -> f64 {
        let moves = cost.saturating_sub(floor) as f64;
        spent.as_secs_f64().max(1e-3) * (STEEPNESS * self.log_branching * moves).exp()
    }
}

/// Of the ways to lay out the pieces, whatever the moves.
pub(super) fn log_arrangements(puzzle: &Puzzle) -> f64 {
    let of_labels = puzzle.pieces().labels.iter().map(|label| {
        label.count as f64 * f64::from(label.orientations).ln() - log_factorial(label.count)
    });
    log_factorial(puzzle.cells()) + of_labels.sum::<f64>()
}
