//! All the states at the distances wanted, found by a dense search of the whole puzzle.

use std::time::Duration;

use num_bigint::BigUint;
use rand::Rng;

use super::Scramble;
use super::dealer::Dealer;
use super::listing::none_there;
use super::pool::{if_affordable, is_open};
use crate::bfs::{Band, Dense, Reach};
use crate::error::Result;
use crate::resources::{Deadline, Stop};
use crate::space::Way;

/// How long a search may be forecast to take. The forecast is the same on every machine, so each
/// takes the same way.
#[derive(Clone, Copy)]
pub(super) enum Patience {
    /// There may be a quicker way that is as fair.
    Short,
    /// The other way is not fair.
    Long,
    /// There is no other way.
    Endless,
}

impl Patience {
    /// The most states, and the most time on one thread.
    fn limits(self) -> (u64, Duration) {
        match self {
            Self::Short => (1 << 29, Duration::from_secs(2)),
            Self::Long => (1 << 31, Duration::from_secs(20)),
            Self::Endless => (1 << 50, Duration::MAX),
        }
    }
}

pub(super) struct Layered {
    band: Band,
    /// Of each move.
    cost: u64,
}

impl Layered {
    /// `size` is the number of states at all distances. `None` if the puzzle or the goal does not
    /// suit, or the search would take too much time or memory.
    pub fn new(
        dealer: &Dealer,
        size: Option<&BigUint>,
        patience: Patience,
        deadline: Deadline<'_>,
    ) -> Result<Option<Self>> {
        let (context, (most_states, most_time)) = (dealer.context(), patience.limits());
        let states = size.and_then(|size| u64::try_from(size).ok()).filter(|&states| {
            states <= most_states && context.budget.allows(Dense::least_bytes(states as f64) as u64)
        });
        let (Some(wanted), [origin], Some(cost), Some(states), false) = (
            &dealer.deal.distance,
            &dealer.anchors[..],
            dealer.puzzle().common_cost(),
            states,
            is_open(&dealer.goal),
        ) else {
            return Ok(None);
        };
        let most_time = match (patience, context.options.time) {
            (Patience::Endless, _) | (_, None) => most_time,
            (_, Some(time)) => most_time.min(time / 2),
        };
        let way = if dealer.outwards { Way::Forward } else { Way::Backward };
        let quota = &mut dealer.quota(deadline);
        let dense = dealer.engines.structure.anatomy(quota).and_then(|anatomy| {
            Dense::new(Reach { anatomy, origin, way, states }, &context.threads, quota)
        });
        let dense = if_affordable(dense)?.flatten().filter(|dense| dense.sweep_time() <= most_time);
        let Some(dense) = dense else { return Ok(None) };
        let moves = wanted.start().div_ceil(cost)..=wanted.end() / cost;
        let band = Band::new(dense, moves, context, deadline);
        match if_affordable(band.map_err(Stop::from))?.flatten() {
            Some(band) if band.len() == 0 => {
                Err(none_there(band.farthest.map(|moves| moves * cost), wanted))
            }
            band => Ok(band.map(|band| Self { band, cost })),
        }
    }

    pub fn len(&self) -> u64 {
        self.band.len()
    }

    pub fn draw(&self, rng: &mut impl Rng) -> Scramble {
        let (state, moves) = self.band.pick(rng.random_range(0..self.len()));
        Scramble { state, distance: Some(moves * self.cost) }
    }
}
