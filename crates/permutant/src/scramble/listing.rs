//! All the states at the distances wanted, where they are few enough to list.

use std::ops::RangeInclusive;

use num_bigint::BigUint;
use rand::Rng;

use super::Scramble;
use super::dealer::Dealer;
use super::pool::is_open;
use crate::enumerate::Ball;
use crate::error::{Error, ErrorKind, Result};
use crate::resources::{Activity, Halt, Held, Watch};
use crate::space::{Completions, Orbits, Stock, Target};

/// The most states that are listed as a matter of course, and the most words of successors made
/// for that. They are fixed, so that every machine takes the same way.
const MOST_STATES: usize = 1 << 22;
const MOST_WORK: usize = 1 << 27;
/// So many states show how fast their number grows.
const SAMPLE: usize = 1 << 12;

pub(super) struct Listing {
    ball: Ball,
    /// The numbers of the states that qualify, in an order that depends on the states alone.
    numbers: Held<u32>,
}

pub(super) enum Reach {
    Listed(Box<Listing>),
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

impl Listing {
    /// Lists the states if that is quick. `size` is the number at all distances.
    pub fn within_reach(
        dealer: &Dealer,
        size: Option<&BigUint>,
        watch: Watch<'_>,
    ) -> Result<Reach> {
        let space = &dealer.walker()?.space;
        let branching: u64 = space.tiers().iter().map(|tier| tier.branching).sum();
        let most = MOST_STATES.min(MOST_WORK / (space.words() * branching.max(1) as usize));
        let size = size.map(as_float);
        match Self::grown(dealer, most, size, watch) {
            Ok(Ok(ball)) => Ok(Reach::Listed(Self::of(ball, dealer)?.into())),
            Ok(Err(states)) => Ok(Reach::Beyond { share: states / size.unwrap_or(1.0).min(1e300) }),
            Err(halt) => Err(halt.into()),
        }
    }

    /// Lists the states if the memory may hold them.
    pub fn at_any_cost(
        dealer: &Dealer,
        size: Option<&BigUint>,
        watch: Watch<'_>,
    ) -> Result<Option<Self>> {
        let bytes_each = 8 * dealer.walker()?.space.words() as u64 + 12;
        let most = (dealer.context().budget.limit() / bytes_each).min(u32::MAX.into());
        match Self::grown(dealer, most as usize, size.map(as_float), watch) {
            Ok(Ok(ball)) => Self::of(ball, dealer).map(Some),
            Ok(Err(_)) | Err(Halt::Memory) => Ok(None),
            Err(halt) => Err(halt.into()),
        }
    }

    /// The ball out to the greatest distance; or, if it would have more than `most` states, a
    /// generous guess at how many.
    fn grown(
        dealer: &Dealer,
        most: usize,
        size: Option<f64>,
        watch: Watch<'_>,
    ) -> Result<Result<Ball, f64>, Halt> {
        let Some(mut ball) = Self::seeded(dealer, most, watch)? else {
            return Ok(Err(f64::INFINITY));
        };
        let greatest = *distances(dealer).end();
        let (mut distance, mut within, mut guess) = (0, ball.len(), f64::INFINITY);
        while !ball.is_complete() && ball.frontier() <= greatest {
            let next = ball.frontier();
            watch.control.report(Activity::Counting, next);
            while ball.frontier() == next && ball.len() <= most {
                ball.grow(watch)?;
            }
            let (growth, layers) =
                (ball.len() as f64 / within as f64, (greatest - next) / (next - distance));
            // Not by `powi`, whose last bit may differ between platforms.
            let projected = || (0..layers.min(4096)).fold(ball.len() as f64, |sum, _| sum * growth);
            if ball.len() > most {
                // The layer is unfinished, so the one before is all there is to go by.
                return Ok(Err(guess));
            }
            guess = projected();
            if ball.len() > SAMPLE && size.is_some_and(|size| size.min(guess / 4.0) > most as f64) {
                return Ok(Err(guess));
            }
            (distance, within) = (next, ball.len());
        }
        Ok(Ok(ball))
    }

    fn seeded(dealer: &Dealer, most: usize, watch: Watch<'_>) -> Result<Option<Ball>, Halt> {
        let (puzzle, walker) = (dealer.puzzle(), dealer.walker()?);
        let (encoding, mut ball) =
            (&walker.encoding, Ball::new(&walker.space, &dealer.context().budget)?);
        if is_open(&dealer.goal) {
            let (target, orbits) = (Target::new(encoding, &dealer.goal), Orbits::whole(puzzle));
            let stock = Stock::of(puzzle.solved(), &orbits, encoding);
            if stock.arrangements(&encoding.alphabet) > most as f64 {
                return Ok(None);
            }
            ball.seed_all(Completions::new(puzzle, encoding, &target, &orbits, &stock), watch)?;
        } else {
            dealer.anchors.iter().try_for_each(|state| ball.seed(&walker.starts(state), watch))?;
        }
        Ok(Some(ball))
    }

    fn of(ball: Ball, dealer: &Dealer) -> Result<Self> {
        let wanted = distances(dealer);
        let chosen = || {
            let layers = ball.layers().filter(|(distance, _)| wanted.contains(distance));
            layers.flat_map(|(_, numbers)| numbers).filter(|&number| ball.is_first_visit(number))
        };
        let mut numbers = dealer.context().budget.zeroed::<u32>(chosen().count())?;
        if numbers.is_empty() {
            let last = (0..ball.len()).rfind(|&number| ball.is_first_visit(number));
            let last = last.map_or(0, |number| ball.distance_of(number));
            return Err(none_there(ball.is_complete().then_some(last), &wanted));
        }
        numbers.iter_mut().zip(chosen()).for_each(|(slot, number)| *slot = number as u32);
        numbers.sort_unstable_by_key(|&n| ball.set().states(n as usize..n as usize + 1));
        Ok(Self { ball, numbers })
    }

    pub fn len(&self) -> usize {
        self.numbers.len()
    }

    pub fn draw(&self, dealer: &Dealer, rng: &mut impl Rng) -> Result<Scramble, Halt> {
        let number = self.numbers[rng.random_range(0..self.len())] as usize;
        Ok(Scramble {
            state: dealer.walker()?.unpack(self.ball.set().states(number..number + 1)),
            distance: dealer.deal.distance.is_some().then(|| self.ball.distance_of(number)),
        })
    }
}

/// `farthest` is the greatest distance of any state, if that is known.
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
