//! Growing a ball from each end until the cheapest way through both is proved.
//!
//! Each new state is looked up in the other ball, and so are its successors by all but the
//! cheapest moves. Take a cheapest solution that has not been seen, and its first move `u -> v`
//! that leaves the forward ball. `v` is at least the forward frontier from the start, and `u` at
//! least the backward frontier from the goal. If the move is not of the cheapest, `v` is that far
//! from the goal too. Either way the solution costs at least the two frontiers less the cheapest
//! move, which is the lower bound. Once the best meeting is within that bound, every state of
//! every cheapest solution lies in a finished layer of one of the balls.

use std::sync::Arc;

use super::problem::{GoalCount, Problem, Spaces};
use super::saved::WORTH_LOOKING;
use super::table::Table;
use crate::enumerate::{Ball, UNBOUNDED};
use crate::options::Context;
use crate::resources::{Activity, Halt, Watch};
use crate::space::Way;

/// States that are looked up between two checks of the watch.
const PROBED_AT_ONCE: usize = 1024;

/// How a stretch of the search ended.
pub(super) enum Verdict {
    /// [`Ends::best`] is the cost of a cheapest solution.
    Met,
    Unsolvable(&'static str),
    Paused,
}

/// The two balls, and what they have shown.
pub(super) struct Ends {
    pub forward: Arc<Ball>,
    /// `None` while the goal has too many states to be worth listing, and serves as a test.
    pub backward: Option<Arc<Ball>>,
    /// The cheapest solution seen.
    pub best: u64,
    /// If all moves cost the same, the forward number of a state on that solution in both balls.
    pub junction: usize,
    /// Whether every state of each ball has been looked up in the other.
    is_probed: bool,
    /// No solution costs less.
    pub lower_bound: u64,
    /// The own work after which it pauses, so that the cache can be looked at.
    pub look_at: u64,
}

pub(super) struct Meeting<'a> {
    pub problem: &'a Problem<'a>,
    pub spaces: &'a Spaces,
    pub context: &'a Context,
    pub watch: Watch<'a>,
    pub ends: Ends,
    count: Option<GoalCount<'a>>,
}

impl Ends {
    /// With the table's ball, if it has one. That is copied if it has to grow.
    pub fn new(
        problem: &Problem<'_>,
        table: &Table,
        context: &Context,
        watch: Watch<'_>,
    ) -> Result<Self, Halt> {
        let (forward, backward) = match problem.shared {
            Way::Forward => (table.ball(), None),
            Way::Backward => (None, table.ball()),
        };
        let seeded = || problem.seeded(Way::Forward, &table.spaces, &context.budget, watch);
        let forward = forward.map_or_else(|| seeded().map(Arc::new), Ok)?;
        Ok(Self {
            forward,
            backward,
            best: UNBOUNDED,
            junction: 0,
            is_probed: false,
            lower_bound: 0,
            look_at: WORTH_LOOKING,
        })
    }

    pub fn ball(&self, way: Way) -> Option<&Arc<Ball>> {
        if way == Way::Forward { Some(&self.forward) } else { self.backward.as_ref() }
    }

    /// The work that went into the ball which no other input can use.
    pub fn own_work(&self, problem: &Problem<'_>) -> u64 {
        self.ball(problem.shared.opposite()).map_or(0, |ball| ball.work())
    }
}

impl<'a> Meeting<'a> {
    pub fn new(
        problem: &'a Problem<'a>,
        spaces: &'a Spaces,
        ends: Ends,
        context: &'a Context,
        watch: Watch<'a>,
    ) -> Self {
        let count = ends.backward.is_none().then(|| GoalCount::new(problem));
        Self { problem, spaces, context, watch, ends, count }
    }

    pub fn into_ends(self) -> Ends {
        self.ends
    }

    /// Every state nearer the goal than this is known to be so.
    pub fn backward_frontier(&self) -> u64 {
        self.ends.backward.as_ref().map_or(self.spaces.forward.cheapest(), |ball| ball.frontier())
    }

    /// Searches until there is a verdict, its own work passes [`Ends::look_at`], or the watch `last_step`.
    pub fn run(&mut self, last_step: u64) -> Result<Verdict, Halt> {
        // A limit may come between a ball's growth and the look-up of its new states.
        let was_probed = std::mem::take(&mut self.ends.is_probed);
        let verdict = self.run_from(was_probed, last_step)?;
        self.ends.is_probed = true;
        Ok(verdict)
    }

    fn run_from(&mut self, is_probed: bool, last_step: u64) -> Result<Verdict, Halt> {
        if !is_probed {
            self.seed_goal_if_cheap()?;
            // Either ball can be looked up in the other, and the smaller is quicker.
            let smaller =
                self.ends.backward.as_ref().is_some_and(|b| b.len() < self.ends.forward.len());
            self.probe_all(if smaller { Way::Backward } else { Way::Forward })?;
        }
        loop {
            let unseen = match (self.ends.forward.frontier(), self.backward_frontier()) {
                (UNBOUNDED, _) | (_, UNBOUNDED) => UNBOUNDED,
                (ahead, behind) => ahead + behind - self.spaces.forward.cheapest(),
            };
            self.ends.lower_bound = self.ends.best.min(unseen);
            if self.ends.lower_bound == UNBOUNDED {
                return Ok(Verdict::Unsolvable(self.reason()));
            } else if self.ends.lower_bound > self.watch.most_cost {
                return Err(Halt::Depth);
            } else if self.ends.best <= unseen {
                return Ok(Verdict::Met);
            } else if self.ends.own_work(self.problem) > self.ends.look_at
                || self.watch.steps() > last_step
            {
                return Ok(Verdict::Paused);
            }
            self.watch.control.report(Activity::Searching, self.ends.lower_bound);
            self.grow()?;
            self.seed_goal_if_cheap()?;
        }
    }

    fn reason(&self) -> &'static str {
        match (&self.ends.backward, &self.count) {
            (Some(_), Some(GoalCount { found: 0, .. })) => {
                "the goal wants a piece in a cell that no moves can bring it to"
            }
            _ => "a complete search found no moves that lead from the start to the goal",
        }
    }

    /// The seeds are just the states that the test accepted, so nothing needs a second look.
    fn seed_goal_if_cheap(&mut self) -> Result<(), Halt> {
        let (None, Some(count)) = (&self.ends.backward, &mut self.count) else { return Ok(()) };
        if count.finishes_within(self.ends.forward.work(), self.watch)? {
            let budget = &self.context.budget;
            match self.problem.seeded(Way::Backward, self.spaces, budget, self.watch) {
                Err(Halt::Memory) => self.count = None,
                ball => self.ends.backward = Some(Arc::new(ball?)),
            }
        }
        Ok(())
    }

    /// Grows the ball whose next layer is cheaper.
    fn grow(&mut self) -> Result<(), Halt> {
        let price = |ball: &Arc<Ball>| {
            let copied = if Arc::strong_count(ball) > 1 { ball.len() as u64 } else { 0 };
            ball.backlog() + copied / 4
        };
        let (way, shared) = match &mut self.ends.backward {
            Some(ball) if price(ball) < price(&self.ends.forward) => (Way::Backward, ball),
            _ => (Way::Forward, &mut self.ends.forward),
        };
        let (first, distance) = (shared.len(), shared.frontier());
        let ball = Ball::make_mut(shared, &self.context.budget)?;
        ball.grow(self.watch)?;
        let ball = shared.clone();
        self.probe(way, &ball, first..ball.len(), distance)
    }

    fn probe_all(&mut self, way: Way) -> Result<(), Halt> {
        let Some(ball) = self.ends.ball(way).cloned() else { return Ok(()) };
        for (distance, layer) in ball.layers() {
            for first in layer.clone().step_by(PROBED_AT_ONCE) {
                if distance >= self.ends.best {
                    return Ok(());
                } else if first > 0 {
                    self.watch.check()?;
                }
                self.probe(way, &ball, first..layer.end.min(first + PROBED_AT_ONCE), distance)?;
            }
        }
        Ok(())
    }

    /// Looks for the other end from some states of `ball`, which all lie at `distance`.
    fn probe(
        &mut self,
        way: Way,
        ball: &Ball,
        numbers: std::ops::Range<usize>,
        distance: u64,
    ) -> Result<(), Halt> {
        let states = ball.set().states(numbers.clone());
        if let Some((rest, position, other)) = self.nearest(way.opposite(), states)
            && distance + rest < self.ends.best
        {
            self.ends.best = distance + rest;
            self.ends.junction = if way == Way::Forward { numbers.start + position } else { other };
        }
        for tier in ball.space().tiers().iter().skip(1) {
            if distance + tier.cost >= self.ends.best {
                break;
            }
            ball.space().expand(tier, states, &mut |successors| {
                if let Some((rest, ..)) = self.nearest(way.opposite(), successors) {
                    self.ends.best = self.ends.best.min(distance + tier.cost + rest);
                }
                self.watch.check()
            })?;
        }
        Ok(())
    }

    /// Of the states in `batch` that the ball growing `way` holds, the nearest: its distance
    /// there, its position in the batch, and its number in the ball.
    fn nearest(&self, way: Way, batch: &[u64]) -> Option<(u64, usize, usize)> {
        let Some(ball) = self.ends.ball(way) else {
            let mut states = batch.chunks_exact(self.problem.start.len());
            return states.position(|state| self.problem.is_solved(state)).map(|at| (0, at, 0));
        };
        // Numbers rise with distance.
        let mut least: Option<(usize, usize)> = None;
        ball.set().find_all(batch, &mut |position, number| {
            if least.is_none_or(|(least, _)| number < least) {
                least = Some((number, position));
            }
        });
        least.map(|(number, position)| (ball.distance_of(number), position, number))
    }
}
