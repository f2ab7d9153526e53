//! Picks the fairest way to deal that is within reach, and makes single draws by it.

use std::sync::OnceLock;
use std::time::Duration;

use num_bigint::BigUint;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::layered::{Layered, Patience};
use super::listing::{Listing, Reach};
use super::open::{GoalStates, Retracer};
use super::pool::{Pool, anchors};
use super::spoiler::Spoiler;
use super::walk::Walker;
use super::{Deal, Scramble};
use crate::analysis::Structure;
use crate::bfs::Origin;
use crate::error::{Error, ErrorKind, Result};
use crate::options::{Context, Options};
use crate::puzzle::{Goal, Puzzle, State};
use crate::resources::{Deadline, Halt, Quota};
use crate::runtime::Instant;
use crate::search::Query;
use crate::solver::{Engines, Status};

/// Fair draws are sifted for the distance if this many of a trial's have it.
const TRIAL_HITS: usize = 3;
const TRIAL_DRAWS: usize = 48;
/// The moves in a walk that stands in for a fair draw.
const MIXING_MOVES: u64 = 1000;

pub(super) struct Dealer {
    pub engines: Engines,
    pub deal: Deal,
    /// The goal; or with `outwards`, the state from which moves start.
    pub goal: Goal,
    pub outwards: bool,
    /// States at distance 0. There is at least one.
    pub anchors: Vec<State>,
    walker: OnceLock<Result<Walker, Halt>>,
    goal_states: OnceLock<GoalStates>,
    /// When the dealer was made, and the time that was then left for the first state.
    first_time: (Instant, Duration),
}

pub(super) enum Source {
    /// Fair draws from what the moves imply.
    Drawn(Pool),
    /// All the states that qualify.
    Listed(Listing),
    /// The same, as a bit for each state of the puzzle.
    Layered(Box<Layered>),
    /// Fair draws, until one has the distance.
    Sifted(Pool),
    /// Walks back from fair draws of a goal state, until one is a first solution.
    Retraced(Box<Retracer>),
    /// Walks that go on until the solver finds that they have come far enough.
    Climbed,
    Walked,
    Spoiled(Spoiler),
}

impl Source {
    /// Whether a draw takes long enough to be worth a thread.
    pub fn searches(&self) -> bool {
        !matches!(self, Self::Drawn(_) | Self::Listed(_) | Self::Layered(_))
    }
}

impl Dealer {
    pub fn new(puzzle: &Puzzle, origin: Origin<'_>, deal: &Deal, options: Options) -> Result<Self> {
        let (goal, outwards) = match origin {
            Origin::From(start) => puzzle.check_state(start).map(|()| (start.into(), true)),
            Origin::To(goal) => puzzle.check_goal(goal).map(|()| (goal.clone(), false)),
        }?;
        let engines = Engines::new(puzzle, options);
        let first_time = (Instant::now(), engines.context.deadline().remaining());
        // A puzzle that may face any way is dealt facing as its solved state does.
        let is_own =
            goal.patterns == puzzle.goal().patterns && puzzle.goal().accepts(puzzle.solved());
        let anchors = match is_own {
            true => anchors(puzzle, &engines.facing.narrow(puzzle, puzzle.solved(), &goal))?,
            false => anchors(puzzle, &goal)?,
        };
        let (deal, (walker, goal_states)) = (deal.clone(), Default::default());
        Ok(Self { engines, deal, anchors, goal, outwards, walker, goal_states, first_time })
    }

    /// The choice of a method counts towards the time of the first state.
    pub fn first_deadline(&self) -> Deadline<'_> {
        let (began, time) = self.first_time;
        let deadline = self.context().deadline();
        if time == Duration::MAX {
            deadline
        } else {
            deadline.within(time.saturating_sub(began.elapsed()))
        }
    }

    pub fn goal_states(&self) -> Option<&GoalStates> {
        self.goal_states.get()
    }

    pub fn puzzle(&self) -> &Puzzle {
        &self.engines.puzzle
    }

    pub fn context(&self) -> &Context {
        &self.engines.context
    }

    pub fn quota<'a>(&'a self, deadline: Deadline<'a>) -> Quota<'a> {
        Quota::new(Structure::MOST_STEPS, &self.context().budget, deadline)
    }

    pub fn walker(&self) -> Result<&Walker, Halt> {
        self.walker.get_or_init(|| Walker::new(self)).as_ref().map_err(|&halt| halt)
    }

    pub fn source(&self) -> Result<Source> {
        let _busy = self.context().threads.occupy();
        let deadline = self.first_deadline();
        if self.deal.unsolvable {
            return Ok(Source::Spoiled(Spoiler::new(self, deadline)?));
        }
        let pool = match Pool::new(self, deadline)? {
            Some(pool) if pool.caveat.is_none() && self.deal.distance.is_none() => {
                if self.deal.unique {
                    self.check_supply(pool.size(self, deadline)?)?;
                }
                return Ok(Source::Drawn(pool));
            }
            pool => pool,
        };
        let size = pool.as_ref().map(|pool| pool.size(self, deadline)).transpose()?.flatten();
        let share = match Listing::within_reach(self, size.as_ref(), deadline)? {
            Reach::Listed(listing) => return self.listed(*listing),
            Reach::Beyond { share } => share,
        };
        // A board's search is quick enough that sifting should be tried first.
        if self.puzzle().board().is_none()
            && let Some(source) = self.layered(size.as_ref(), Patience::Short, deadline)?
        {
            return Ok(source);
        }
        let warn = |warning: String| deadline.control.warn(warning);
        let caveat = pool.as_ref().and_then(|pool| pool.caveat);
        let pool = match pool {
            Some(pool) if self.deal.distance.is_none() || self.passes_trial(&pool, share)? => pool,
            _ if self.deal.distance.is_none() => {
                warn(format!(
                    "the states are too many to list, and only a search tells which can be solved, \
                     so each is the end of {MIXING_MOVES} or so random moves; they may not be \
                     equally likely"
                ));
                return Ok(Source::Walked);
            }
            _ => {
                if let Some(states) = GoalStates::new(self, deadline)? {
                    self.goal_states.get_or_init(|| states);
                }
                if let Some(retracer) = Retracer::new(self, deadline)? {
                    caveat.inspect(|&caveat| warn(caveat.into()));
                    return Ok(Source::Retraced(retracer.into()));
                }
                if let Some(source) = self.layered(size.as_ref(), Patience::Long, deadline)? {
                    return Ok(source);
                }
                warn(
                    "the states at this distance are too many to list and too rare to draw, so \
                     they are found by random moves; each distance is exact, but the states are \
                     not equally likely"
                        .into(),
                );
                return Ok(Source::Climbed);
            }
        };
        pool.caveat.inspect(|&caveat| warn(caveat.into()));
        Ok(if self.deal.distance.is_some() { Source::Sifted(pool) } else { Source::Drawn(pool) })
    }

    /// What is left to try when a draw has found nothing.
    pub fn last_resort(&self) -> Result<Source> {
        let deadline = self.context().deadline();
        let size = Pool::new(self, deadline)?.map(|pool| pool.size(self, deadline)).transpose()?;
        let (size, _busy) = (size.flatten(), self.context().threads.occupy());
        if let Some(source) = self.layered(size.as_ref(), Patience::Endless, deadline)? {
            return Ok(source);
        }
        let listing = Listing::at_any_cost(self, size.as_ref(), deadline)?;
        self.listed(listing.ok_or_else(|| {
            let cause = "no state was found at that distance, and the states are too many to prove \
                         that there is none";
            Error::new(ErrorKind::Limit, cause).with_help("ask for a smaller distance")
        })?)
    }

    fn listed(&self, listing: Listing) -> Result<Source> {
        self.check_supply(Some(listing.len().into())).map(|()| Source::Listed(listing))
    }

    fn layered(
        &self,
        size: Option<&BigUint>,
        patience: Patience,
        deadline: Deadline<'_>,
    ) -> Result<Option<Source>> {
        let Some(layered) = Layered::new(self, size, patience, deadline)? else { return Ok(None) };
        self.check_supply(Some(layered.len().into()))?;
        Ok(Some(Source::Layered(layered.into())))
    }

    fn check_supply(&self, states: Option<BigUint>) -> Result<()> {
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
    fn passes_trial(&self, pool: &Pool, share: f64) -> Result<bool> {
        let rng = &mut ChaCha8Rng::seed_from_u64(0);
        let mut hits = 0;
        for _ in (0..TRIAL_DRAWS).take_while(|_| share * TRIAL_DRAWS as f64 >= 1.0) {
            let deadline = self.first_deadline();
            let state = pool.draw(self, rng, deadline)?;
            hits +=
                usize::from(self.qualifies(self.distance(&state, self.deal.count, deadline)?));
            if hits == TRIAL_HITS {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The draw with this number, with `waiting` more to come. `None` if it found nothing.
    pub fn draw(&self, source: &Source, number: u64, waiting: usize) -> Result<Option<Scramble>> {
        let rng = &mut ChaCha8Rng::seed_from_u64(self.deal.seed);
        rng.set_stream(number);
        let deadline = if number == 0 { self.first_deadline() } else { self.context().deadline() };
        deadline.check()?;
        let state = match source {
            Source::Drawn(pool) => pool.draw(self, rng, deadline)?,
            Source::Listed(listing) => return Ok(Some(listing.draw(self, rng)?)),
            Source::Layered(layered) => return Ok(Some(layered.draw(rng))),
            Source::Sifted(pool) => loop {
                deadline.check()?;
                let state = pool.draw(self, rng, deadline)?;
                let distance = self.distance(&state, waiting, deadline)?;
                if self.qualifies(distance) {
                    return Ok(Some(Scramble { state, distance }));
                }
            },
            Source::Retraced(retracer) => loop {
                if let Some(scramble) = retracer.attempt(self, rng, deadline)? {
                    return Ok(Some(scramble));
                }
            },
            Source::Climbed => return self.walker()?.climb(self, rng, waiting, deadline),
            Source::Walked => {
                // A fixed number of moves would fix the parity.
                let moves = MIXING_MOVES + rng.random_range(0..60);
                self.walker()?.wander(&self.start(rng, deadline)?, moves, rng, deadline)?
            }
            Source::Spoiled(spoiler) => spoiler.draw(self, rng, waiting, deadline)?,
        };
        Ok(Some(Scramble { state, distance: None }))
    }

    pub fn anchor(&self, rng: &mut impl Rng) -> &State {
        &self.anchors[rng.random_range(0..self.anchors.len())]
    }

    /// A state at distance 0, for a walk to set out from.
    pub fn start(&self, rng: &mut impl Rng, deadline: Deadline<'_>) -> Result<State, Halt> {
        match self.goal_states() {
            Some(states) => states.draw(self, rng, deadline),
            None => Ok(self.anchor(rng).clone()),
        }
    }

    pub fn qualifies(&self, distance: Option<u64>) -> bool {
        self.deal.distance.as_ref().zip(distance).is_some_and(|(range, d)| range.contains(&d))
    }

    /// Hands `ask` the input that `state` would be to the solver.
    pub fn with_query<T>(
        &self,
        state: &State,
        waiting: usize,
        deadline: Deadline<'_>,
        ask: impl FnOnce(Query<'_>) -> T,
    ) -> T {
        match self.outwards {
            true => ask(Query { waiting, ..Query::new(&self.anchors[0], &state.into(), deadline) }),
            false => {
                let goal = &self.engines.facing.narrow(self.puzzle(), state, &self.goal);
                ask(Query { waiting, ..Query::new(state, goal, deadline) })
            }
        }
    }

    /// The cost of the cheapest solution; `None` if there is none within the greatest distance.
    pub fn distance(
        &self,
        state: &State,
        waiting: usize,
        deadline: Deadline<'_>,
    ) -> Result<Option<u64>> {
        let solve = |query: Query<'_>| self.engines.answer(query);
        let outcome = self.with_query(state, waiting, deadline, solve)?;
        match outcome.status {
            Status::Optimal => Ok(Some(outcome.lower_bound)),
            Status::Stopped(halt) if halt != Halt::Depth => Err(halt.into()),
            _ => Ok(None),
        }
    }
}
