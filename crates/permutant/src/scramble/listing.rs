//! All the states at the distances wanted: in a list where they are few enough, or else as found by a
//! dense search of the whole puzzle.

use std::ops::RangeInclusive;
use std::time::Duration;

use num_bigint::BigUint;
use rand::Rng;

use super::dealer::{Dealer, Scramble, if_affordable, is_open};
use crate::bfs::{Band, ClosedSet, Dense, Reach};
use crate::error::{Error, ErrorKind, Result};
use crate::resources::{Activity, Deadline, Halt, Held, Stop};
use crate::space::{Completions, GoalTest, Orbits, Stock, Way};

/// The most states that are listed as a matter of course, and the most words of successors made
/// for that. They are fixed, so that every machine takes the same way.
const MOST_STATES: usize = 1 << 22;
const MOST_WORK: usize = 1 << 27;
/// So many states show how fast their number grows.
const SAMPLE: usize = 1 << 12;

pub(super) struct StateListing {
    closed_set: ClosedSet,
    /// The numbers of the states that qualify, in an order that depends on the states alone.
    numbers: Held<u32>,
}

pub(super) enum ListingAttempt {
    Listed(Box<StateListing>),
    /// At most about this share of all the states lie within the greatest distance.
    Beyond {
        share: f64,
    },
}

fn distances(dealer: &Dealer) -> RangeInclusive<u64> {
    dealer.deal.distance.clone().unwrap_or(0..=u64::MAX)
}

fn as_float(number: &BigUint) -> f64 {
    number.to_u64_digits().iter().rfold(0.0, |high, &low| high * 2f64.powi(64) + low as f64)
}

impl StateListing {
    /// Lists the states if that is quick. `size` is the number at all distances.
    pub fn within_reach(
        dealer: &Dealer,
        size: Option<&BigUint>,
        deadline: Deadline<'_>,
    ) -> Result<ListingAttempt> {
        let space = &dealer.walker()?.space;
        let branching: u64 =
            space.cost_classes().iter().map(|cost_class| cost_class.branching).sum();
        let most = MOST_STATES.min(MOST_WORK / (space.words() * branching.max(1) as usize));
        let size = size.map(as_float);
        match Self::grown(dealer, most, size, deadline) {
            Ok(Ok(closed_set)) => Ok(ListingAttempt::Listed(Self::of(closed_set, dealer)?.into())),
            Ok(Err(states)) => {
                Ok(ListingAttempt::Beyond { share: states / size.unwrap_or(1.0).min(1e300) })
            }
            Err(halt) => Err(halt.into()),
        }
    }

    /// Lists the states if the memory may hold them.
    pub fn at_any_cost(
        dealer: &Dealer,
        size: Option<&BigUint>,
        deadline: Deadline<'_>,
    ) -> Result<Option<Self>> {
        let bytes_each = 8 * dealer.walker()?.space.words() as u64 + 12;
        let most = (dealer.context().budget.limit() / bytes_each).min(u32::MAX.into());
        match Self::grown(dealer, most as usize, size.map(as_float), deadline) {
            Ok(Ok(closed_set)) => Self::of(closed_set, dealer).map(Some),
            Ok(Err(_)) | Err(Halt::Memory) => Ok(None),
            Err(halt) => Err(halt.into()),
        }
    }

    /// The closed set out to the greatest distance; or, if it would have more than `most` states, a
    /// generous guess at how many.
    fn grown(
        dealer: &Dealer,
        most: usize,
        size: Option<f64>,
        deadline: Deadline<'_>,
    ) -> Result<Result<ClosedSet, f64>, Halt> {
        let Some(mut closed_set) = Self::seeded(dealer, most, deadline)? else {
            return Ok(Err(f64::INFINITY));
        };
        let greatest = *distances(dealer).end();
        let (mut distance, mut within, mut guess) = (0, closed_set.len(), f64::INFINITY);
        while !closed_set.is_complete() && closed_set.frontier() <= greatest {
            let next = closed_set.frontier();
            deadline.control.report(Activity::Counting, next);
            while closed_set.frontier() == next && closed_set.len() <= most {
                closed_set.grow(deadline)?;
            }
            let (growth, layers) =
                (closed_set.len() as f64 / within as f64, (greatest - next) / (next - distance));
            // Not by `powi`, whose last bit may differ between platforms.
            let projected =
                || (0..layers.min(4096)).fold(closed_set.len() as f64, |sum, _| sum * growth);
            if closed_set.len() > most {
                // The layer is unfinished, so the one before is all there is to go by.
                return Ok(Err(guess));
            }
            guess = projected();
            if closed_set.len() > SAMPLE
                && size.is_some_and(|size| size.min(guess / 4.0) > most as f64)
            {
                return Ok(Err(guess));
            }
            (distance, within) = (next, closed_set.len());
        }
        Ok(Ok(closed_set))
    }

    fn seeded(
        dealer: &Dealer,
        most: usize,
        deadline: Deadline<'_>,
    ) -> Result<Option<ClosedSet>, Halt> {
        let (puzzle, walker) = (dealer.puzzle(), dealer.walker()?);
        let (encoding, mut closed_set) =
            (&walker.encoding, ClosedSet::new(&walker.space, &dealer.context().budget)?);
        if !puzzle.capabilities().is_cellwise && !dealer.outwards {
            let mut calls = 0;
            let poured =
                walker.space.pour_goal((puzzle, encoding), &dealer.goal, SAMPLE, |batch| {
                    calls += 1;
                    deadline
                        .check()
                        .and_then(|()| closed_set.seed(batch, deadline))
                        .map_err(Some)?;
                    if closed_set.len().max(calls * SAMPLE / 8) > most { Err(None) } else { Ok(()) }
                });
            if let Err(halt) = poured {
                return halt.map_or(Ok(None), Err);
            }
        } else if is_open(&dealer.goal) {
            let (target, orbits) = (GoalTest::new(encoding, &dealer.goal), Orbits::whole(puzzle));
            let stock = Stock::of(puzzle.solved(), &orbits, encoding);
            if stock.arrangements(&encoding.alphabet) > most as f64 {
                return Ok(None);
            }
            closed_set
                .seed_all(Completions::new(puzzle, encoding, &target, &orbits, &stock), deadline)?;
        } else {
            dealer
                .anchors
                .iter()
                .try_for_each(|state| closed_set.seed(&walker.starts(state), deadline))?;
        }
        Ok(Some(closed_set))
    }

    fn of(closed_set: ClosedSet, dealer: &Dealer) -> Result<Self> {
        let last = (0..closed_set.len()).rfind(|&number| closed_set.is_first_visit(number));
        let last = last.map_or(0, |number| closed_set.distance_of(number));
        let wanted = if dealer.deal.hardest { last..=last } else { distances(dealer) };
        if closed_set.len() == 0 {
            return Err(no_level());
        }
        let chosen = || {
            let layers = closed_set.layers().filter(|(distance, _)| wanted.contains(distance));
            layers
                .flat_map(|(_, numbers)| numbers)
                .filter(|&number| closed_set.is_first_visit(number))
        };
        let mut numbers = dealer.context().budget.zeroed::<u32>(chosen().count())?;
        if numbers.is_empty() {
            return Err(none_there(closed_set.is_complete().then_some(last), &wanted));
        }
        numbers.iter_mut().zip(chosen()).for_each(|(slot, number)| *slot = number as u32);
        numbers.sort_unstable_by_key(|&n| closed_set.set().states(n as usize..n as usize + 1));
        Ok(Self { closed_set, numbers })
    }

    pub fn len(&self) -> usize {
        self.numbers.len()
    }

    pub fn draw(&self, dealer: &Dealer, rng: &mut impl Rng) -> Result<Scramble, Halt> {
        let number = self.numbers[rng.random_range(0..self.len())] as usize;
        Ok(Scramble {
            state: dealer.walker()?.unpack(self.closed_set.set().states(number..number + 1)),
            distance: (dealer.deal.distance.is_some() || dealer.deal.hardest)
                .then(|| self.closed_set.distance_of(number)),
        })
    }
}

/// `farthest` is the greatest distance of any state, if that is known.
pub(super) fn no_level() -> Error {
    Error::new(ErrorKind::Usage, "no arrangement of these pieces can be solved")
        .with_help("check the goal")
}

pub(super) fn none_there(farthest: Option<u64>, wanted: &RangeInclusive<u64>) -> Error {
    let (least, greatest) = (wanted.start(), wanted.end());
    let place = match least == greatest {
        true => format!("distance {least}"),
        false => format!("a distance from {least} to {greatest}"),
    };
    let help = match farthest.filter(|last| last < least) {
        Some(last) => format!("the farthest are at {last}"),
        None => "no cheapest solution has moves whose costs add up to that".into(),
    };
    Error::new(ErrorKind::Usage, format!("no state lies at {place}")).with_help(help)
}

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
