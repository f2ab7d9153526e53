//! Picks the fairest way to deal that is within reach, and makes single draws by it.

use num_bigint::BigUint;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::arrangements::{Classes, groupoid, unsolvable};
use super::cosets::CosetDraws;
use super::dealer::{Dealer, Scramble, if_affordable};
use super::listing::{Layered, ListingAttempt, Patience, StateListing};
use super::open::{GoalStates, Retracer};
use crate::analysis::{Anatomy, Groupoid};
use crate::error::{Error, ErrorKind, Result};
use crate::resources::Deadline;

/// The most moves between two calls of the solver.
const LONGEST_LEG: u64 = 256;

/// Legs since the last record, after which a climb is given up.
const MOST_FAILURES: usize = 400;

/// A climb steps aside, ever farther, after so many legs in a row have failed to rise.
const PATIENCE: u32 = 6;

/// Fair draws are sifted for the distance if this many of a trial's have it.
const TRIAL_HITS: usize = 3;

const TRIAL_DRAWS: usize = 48;

/// The moves in a walk that stands in for a fair draw.
const MIXING_MOVES: u64 = 1000;

pub(super) enum Sampler {
    /// Fair draws from what the moves imply.
    Drawn(Classes),
    /// All the states that qualify.
    Listed(Box<StateListing>),
    /// The same, as a bit for each state of the puzzle.
    Layered(Box<Layered>),
    /// Fair draws, until one has the distance.
    Sifted(Classes),
    /// Walks back from fair draws of a goal state, until one is a first solution.
    Retraced(Box<Retracer>, Box<GoalStates>),
    /// Walks that go on until the solver finds that they have come far enough. They set out
    /// from fair draws of a goal state, where there are such.
    Climbed(Option<Box<GoalStates>>),
    Walked,
    /// For a goal that is a subgroup.
    Cosets(Box<CosetDraws>),
    /// Random [levels](super::levels), each of which is solved.
    Levels,
    /// All the levels that qualify.
    Solved(Vec<Scramble>),
    /// Random arrangements, until one is proved unsolvable.
    Unsolvable(Option<Box<Anatomy>>, Option<Box<Groupoid>>),
}

impl Sampler {
    /// Whether a draw takes long enough to be worth a thread.
    pub fn searches(&self) -> bool {
        !matches!(self, Self::Drawn(_) | Self::Listed(_) | Self::Layered(_) | Self::Solved(_))
    }
}

impl Dealer {
    pub fn sampler(&self) -> Result<Sampler> {
        if let Some(draws) = CosetDraws::new(self)? {
            return Ok(Sampler::Cosets(draws.into()));
        }
        let _busy = self.context().threads.occupy();
        let deadline = self.first_deadline();
        if !self.puzzle().capabilities().is_cellwise && (!self.outwards || self.deal.unsolvable) {
            return self.level_sampler(deadline);
        } else if self.deal.hardest {
            let size = Classes::new(self, deadline)?
                .map(|classes| classes.size(self, deadline))
                .transpose()?;
            let listing = StateListing::at_any_cost(self, size.flatten().as_ref(), deadline)?
                .ok_or_else(|| {
                    let help = "`explore` counts more than can be listed, and shows the farthest";
                    Error::new(
                        ErrorKind::Limit,
                        "the states are too many to list, so the hardest are not known",
                    )
                    .with_help(help)
                })?;
            return self.listed(listing.into());
        } else if self.deal.unsolvable {
            let anatomy = if_affordable(Anatomy::of(self.puzzle(), &mut self.quota(deadline)))?;
            return Ok(Sampler::Unsolvable(anatomy.map(Box::new), groupoid(self, deadline)?));
        }
        let classes = match Classes::new(self, deadline)? {
            Some(classes) if classes.caveat.is_none() && self.deal.distance.is_none() => {
                if self.deal.unique {
                    self.check_supply(classes.size(self, deadline)?)?;
                }
                return Ok(Sampler::Drawn(classes));
            }
            classes => classes,
        };
        let size =
            classes.as_ref().map(|classes| classes.size(self, deadline)).transpose()?.flatten();
        let share = match StateListing::within_reach(self, size.as_ref(), deadline)? {
            ListingAttempt::Listed(listing) => return self.listed(listing),
            ListingAttempt::Beyond { share } => share,
        };
        // A board's search is quick enough that sifting should be tried first.
        if self.puzzle().board().is_none()
            && let Some(sampler) = self.layered(size.as_ref(), Patience::Short, deadline)?
        {
            return Ok(sampler);
        }
        let warn = |warning: String| deadline.control.warn(warning);
        let caveat = classes.as_ref().and_then(|classes| classes.caveat);
        let classes = match classes {
            Some(classes)
                if self.deal.distance.is_none() || self.passes_trial(&classes, share)? =>
            {
                classes
            }
            _ if self.deal.distance.is_none() => {
                warn(format!(
                    "the states are too many to list, and only a search tells which can be solved, \
                     so each is the end of {MIXING_MOVES} or so random moves; they may not be \
                     equally likely"
                ));
                return Ok(Sampler::Walked);
            }
            _ => {
                let states = GoalStates::new(self, deadline)?.map(Box::new);
                let retracer = states.as_ref().map(|states| Retracer::new(self, states, deadline));
                let states = match (retracer.transpose()?.flatten(), states) {
                    (Some(retracer), Some(states)) => {
                        caveat.inspect(|&caveat| warn(caveat.into()));
                        return Ok(Sampler::Retraced(retracer.into(), states));
                    }
                    (_, states) => states,
                };
                if let Some(sampler) = self.layered(size.as_ref(), Patience::Long, deadline)? {
                    return Ok(sampler);
                }
                warn(
                    "the states at this distance are too many to list and too rare to draw, so \
                     they are found by random moves; each distance is exact, but the states are \
                     not equally likely"
                        .into(),
                );
                return Ok(Sampler::Climbed(states));
            }
        };
        classes.caveat.inspect(|&caveat| warn(caveat.into()));
        Ok(if self.deal.distance.is_some() {
            Sampler::Sifted(classes)
        } else {
            Sampler::Drawn(classes)
        })
    }

    /// What is left to try when a draw has found nothing.
    pub fn last_resort(&self) -> Result<Sampler> {
        let deadline = self.context().deadline();
        let size = Classes::new(self, deadline)?
            .map(|classes| classes.size(self, deadline))
            .transpose()?;
        let (size, _busy) = (size.flatten(), self.context().threads.occupy());
        if let Some(sampler) = self.layered(size.as_ref(), Patience::Endless, deadline)? {
            return Ok(sampler);
        }
        let listing = StateListing::at_any_cost(self, size.as_ref(), deadline)?;
        self.listed(listing.map(Box::new).ok_or_else(|| {
            let cause = "no state was found at that distance, and the states are too many to prove \
                         that there is none";
            Error::new(ErrorKind::Limit, cause).with_help("ask for a smaller distance")
        })?)
    }

    pub fn listed(&self, listing: Box<StateListing>) -> Result<Sampler> {
        self.check_supply(Some(listing.len().into())).map(|()| Sampler::Listed(listing))
    }

    fn layered(
        &self,
        size: Option<&BigUint>,
        patience: Patience,
        deadline: Deadline<'_>,
    ) -> Result<Option<Sampler>> {
        // A dense search knows no rules.
        let size = size.filter(|_| self.puzzle().capabilities().is_free);
        let Some(layered) = Layered::new(self, size, patience, deadline)? else { return Ok(None) };
        self.check_supply(Some(layered.len().into()))?;
        Ok(Some(Sampler::Layered(layered.into())))
    }

    pub fn check_supply(&self, states: Option<BigUint>) -> Result<()> {
        let wanted = self.deal.count;
        let Some(states) = states.filter(|states| self.deal.unique && *states < wanted.into())
        else {
            return Ok(());
        };
        let cause =
            format!("{wanted} different states are wanted, but the most there are is {states}");
        Err(Error::new(ErrorKind::Usage, cause).with_help("ask for fewer, or allow repeats"))
    }

    /// Whether fair draws have the distance often enough. At most `share` of them can.
    fn passes_trial(&self, classes: &Classes, share: f64) -> Result<bool> {
        let rng = &mut ChaCha8Rng::seed_from_u64(0);
        let mut hits = 0;
        for _ in (0..TRIAL_DRAWS).take_while(|_| share * TRIAL_DRAWS as f64 >= 1.0) {
            let deadline = self.first_deadline();
            let state = classes.draw(self, rng, deadline)?;
            hits +=
                usize::from(self.qualifies(self.distance(&state, self.deal.count, deadline)?));
            if hits == TRIAL_HITS {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The draw with this number, with `waiting` more to come. `None` if it found nothing.
    pub fn draw(&self, sampler: &Sampler, number: u64, waiting: usize) -> Result<Option<Scramble>> {
        let rng = &mut ChaCha8Rng::seed_from_u64(self.deal.seed);
        rng.set_stream(number);
        let deadline = if number == 0 { self.first_deadline() } else { self.context().deadline() };
        deadline.check()?;
        let state = match sampler {
            Sampler::Drawn(classes) => classes.draw(self, rng, deadline)?,
            Sampler::Listed(listing) => return Ok(Some(listing.draw(self, rng)?)),
            Sampler::Cosets(draws) => {
                return draws.draw(self, (number, waiting), rng, deadline).map(Some);
            }
            Sampler::Levels => return self.level(rng, waiting, deadline).map(Some),
            Sampler::Solved(levels) => {
                return Ok(Some(levels[rng.random_range(0..levels.len())].clone()));
            }
            Sampler::Layered(layered) => return Ok(Some(layered.draw(rng))),
            Sampler::Sifted(classes) => loop {
                deadline.check()?;
                let state = classes.draw(self, rng, deadline)?;
                let distance = self.distance(&state, waiting, deadline)?;
                if self.qualifies(distance) {
                    return Ok(Some(Scramble { state, distance }));
                }
            },
            Sampler::Retraced(retracer, states) => loop {
                if let Some(scramble) = retracer.attempt(self, states, rng, deadline)? {
                    return Ok(Some(scramble));
                }
            },
            Sampler::Climbed(states) => {
                return self.climb(states.as_deref(), rng, waiting, deadline);
            }
            Sampler::Walked => {
                // A fixed number of moves would fix the parity.
                let moves = MIXING_MOVES + rng.random_range(0..60);
                self.walker()?.random_walk(self.anchor(rng), moves, rng, deadline)?
            }
            Sampler::Unsolvable(anatomy, groupoid) => {
                unsolvable(self, (anatomy.as_deref(), groupoid.as_deref()), rng, waiting, deadline)?
            }
        };
        Ok(Some(Scramble { state, distance: None }))
    }

    /// Walks on by as much as the distance still falls short, which can never overshoot, and keeps
    /// the legs that do not lose ground. `None` if it gets no nearer for too long.
    fn climb(
        &self,
        goal_states: Option<&GoalStates>,
        rng: &mut ChaCha8Rng,
        waiting: usize,
        deadline: Deadline<'_>,
    ) -> Result<Option<Scramble>> {
        let walker = self.walker()?;
        let start = |rng: &mut ChaCha8Rng| match goal_states {
            Some(states) => states.draw(self, rng, deadline),
            None => Ok(self.anchor(rng).clone()),
        };
        let wanted = self.deal.distance.clone().map_or(0, |range| rng.random_range(range));
        let (mut state, mut distance) = (start(rng)?, 0);
        let (mut record, mut failures, mut stalls) = (0, 0, 0);
        // In a range, the distance wanted may lie beyond the farthest state, so a stalled climb settles.
        while distance != wanted && !(stalls == PATIENCE && self.qualifies(Some(distance))) {
            if failures > MOST_FAILURES {
                return Ok(None);
            }
            // A costly move may be the only way on from here, so a stalled climb starts afresh.
            if failures % 100 == 99 && walker.space.cost_classes().len() > 1 {
                (state, distance) = (start(rng)?, 0);
            }
            let (gap, is_stalled) = (wanted - distance, stalls == PATIENCE);
            // On a board with corridors, the way on from a peak may lie far below it.
            let (moves, allowance) = match is_stalled {
                true => (1 + failures as u64 / u64::from(PATIENCE + 1), u64::MAX),
                false => ((gap.min(LONGEST_LEG) >> stalls).max(1), gap),
            };
            let next = walker.stride(&state, moves, allowance, rng, deadline)?;
            let reached = self.distance(&next, waiting, deadline)?.filter(|&d| d <= wanted);
            failures = if reached <= Some(record) { failures + 1 } else { 0 };
            record = record.max(reached.unwrap_or(0));
            stalls = if is_stalled || reached > Some(distance) { 0 } else { stalls + 1 };
            if let Some(reached) = reached.filter(|&reached| is_stalled || reached >= distance) {
                (state, distance) = (next, reached);
            }
        }
        Ok(Some(Scramble { state, distance: Some(distance) }))
    }
}
