//! Fits insertion into the time that it is given, by measuring each round.

use std::time::Duration;

use crate::resources::Deadline;

/// The positions at the end of a word that are tried however little time there is.
const LEAST_REACH: usize = 12;
/// What a word costs beyond its positions, in positions.
const OVERHEAD: usize = 30;
const MOST_WIDTH: f64 = 1e6;

pub(crate) struct Pace {
    /// As the time that will have elapsed.
    end: Duration,
    /// Seconds for each position of each word.
    rate: f64,
    /// When the last round began, and its positions.
    round: Option<(Duration, usize)>,
}

impl Default for Pace {
    fn default() -> Self {
        Self { end: Duration::ZERO, rate: 5e-6, round: None }
    }
}

impl Pace {
    pub fn allow(&mut self, deadline: Deadline<'_>) {
        (self.end, self.round) = (deadline.elapsed() + deadline.remaining(), None);
    }

    /// The words to keep and the positions to try in each, if so many rounds are left.
    pub(super) fn next_round(
        &mut self,
        rounds: u32,
        length: usize,
        now: Duration,
    ) -> (usize, usize) {
        if let Some((began, positions)) = self.round {
            self.rate = 0.5 * self.rate + 0.5 * (now - began).as_secs_f64() / positions as f64;
        }
        // Later words are longer, but fewer cycles are of use in them.
        let time = self.end.saturating_sub(now).as_secs_f64() / (0.85 * f64::from(rounds) + 0.5);
        let positions = time / self.rate;
        let reach = (positions.min(length as f64) as usize).max(LEAST_REACH);
        self.round = Some((now, reach.min(length) + OVERHEAD));
        ((positions / (length + OVERHEAD) as f64).clamp(1.0, MOST_WIDTH) as usize, reach)
    }

    /// Notes how many words this round has.
    pub(super) fn count(&mut self, words: usize) {
        self.round.iter_mut().for_each(|(_, positions)| *positions *= words);
    }
}
