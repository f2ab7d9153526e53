//! Growing a closed set from each end until the cheapest way through both is proved.
//!
//! Each new state is looked up in the other closed set, and so are its successors by all but the
//! cheapest moves. Take a cheapest solution that has not been seen, and its first move `u -> v`
//! that leaves the forward closed set. `v` is at least the forward frontier from the start, and `u` at
//! least the backward frontier from the goal. If the move is not of the cheapest, `v` is that far
//! from the goal too. Either way the solution costs at least the two frontiers less the cheapest
//! move, which is the lower bound. Once the best meeting is within that bound, every state of
//! every cheapest solution lies in a finished layer of one of the closed sets.

use std::sync::Arc;

use super::problem::{GoalCount, SearchProblem, Spaces};
use super::saved::WORTH_LOOKING;
use super::shared::SharedSearch;
use crate::bfs::{ClosedSet, UNBOUNDED};
use crate::options::Context;
use crate::resources::{Activity, Deadline, Halt};
use crate::space::Way;

/// States that are looked up between two checks of the deadline.
const PROBED_AT_ONCE: usize = 1024;

/// How a stretch of the search ended.
pub(super) enum MeetingEnd {
    /// [`Ends::best`] is the cost of a cheapest solution.
    Met,
    Unsolvable(&'static str),
    Paused,
}

/// The two closed sets, and what they have shown.
pub(super) struct Ends {
    pub forward: Arc<ClosedSet>,
    /// `None` while the goal has too many states to be worth listing, and serves as a test.
    pub backward: Option<Arc<ClosedSet>>,
    /// The cheapest solution seen.
    pub best: u64,
    /// If all moves cost the same, the forward number of a state on that solution in both closed sets.
    pub junction: usize,
    /// Whether every state of each closed set has been looked up in the other.
    is_probed: bool,
    /// No solution costs less.
    pub lower_bound: u64,
    /// The own work after which it pauses, so that the cache can be looked at.
    pub look_at: u64,
}

pub(super) struct Meeting<'a> {
    pub problem: &'a SearchProblem<'a>,
    pub spaces: &'a Spaces,
    pub context: &'a Context,
    pub deadline: Deadline<'a>,
    pub ends: Ends,
    count: Option<GoalCount<'a>>,
}

impl Ends {
    /// With the table's closed set, if it has one. That is copied if it has to grow.
    pub fn new(
        problem: &SearchProblem<'_>,
        table: &SharedSearch,
        context: &Context,
        deadline: Deadline<'_>,
    ) -> Result<Self, Halt> {
        let (forward, backward) = match problem.shared {
            Way::Forward => (table.closed_set(), None),
            Way::Backward => (None, table.closed_set()),
        };
        let seeded = || problem.seeded(Way::Forward, &table.spaces, &context.budget, deadline);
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

    pub fn closed_set(&self, way: Way) -> Option<&Arc<ClosedSet>> {
        if way == Way::Forward { Some(&self.forward) } else { self.backward.as_ref() }
    }

    /// The work that went into the closed set which no other input can use.
    pub fn own_work(&self, problem: &SearchProblem<'_>) -> u64 {
        self.closed_set(problem.shared.opposite()).map_or(0, |closed_set| closed_set.work())
    }
}

impl<'a> Meeting<'a> {
    pub fn new(
        problem: &'a SearchProblem<'a>,
        spaces: &'a Spaces,
        ends: Ends,
        context: &'a Context,
        deadline: Deadline<'a>,
    ) -> Self {
        let count = ends.backward.is_none().then(|| GoalCount::new(problem));
        Self { problem, spaces, context, deadline, ends, count }
    }

    pub fn into_ends(self) -> Ends {
        self.ends
    }

    /// Every state nearer the goal than this is known to be so.
    pub fn backward_frontier(&self) -> u64 {
        self.ends
            .backward
            .as_ref()
            .map_or(self.spaces.forward.cheapest(), |closed_set| closed_set.frontier())
    }

    /// Searches until there is a verdict, its own work passes [`Ends::look_at`], or the deadline `last_step`.
    pub fn run(&mut self, last_step: u64) -> Result<MeetingEnd, Halt> {
        // A limit may come between a closed set's growth and the look-up of its new states.
        let was_probed = std::mem::take(&mut self.ends.is_probed);
        let verdict = self.run_from(was_probed, last_step)?;
        self.ends.is_probed = true;
        Ok(verdict)
    }

    fn run_from(&mut self, is_probed: bool, last_step: u64) -> Result<MeetingEnd, Halt> {
        if !is_probed {
            self.seed_goal_if_cheap()?;
            // Either closed set can be looked up in the other, and the smaller is quicker.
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
                return Ok(MeetingEnd::Unsolvable(self.reason()));
            } else if self.ends.lower_bound > self.deadline.most_cost {
                return Err(Halt::Depth);
            } else if self.ends.best <= unseen {
                return Ok(MeetingEnd::Met);
            } else if self.ends.own_work(self.problem) > self.ends.look_at
                || self.deadline.steps() > last_step
            {
                return Ok(MeetingEnd::Paused);
            }
            self.deadline.control.report(Activity::Searching, self.ends.lower_bound);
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
        if count.finishes_within(self.ends.forward.work(), self.deadline)? {
            let budget = &self.context.budget;
            match self.problem.seeded(Way::Backward, self.spaces, budget, self.deadline) {
                Err(Halt::Memory) => self.count = None,
                closed_set => self.ends.backward = Some(Arc::new(closed_set?)),
            }
        }
        Ok(())
    }

    /// Grows the closed set whose next layer is cheaper.
    fn grow(&mut self) -> Result<(), Halt> {
        let price = |closed_set: &Arc<ClosedSet>| {
            let copied =
                if Arc::strong_count(closed_set) > 1 { closed_set.len() as u64 } else { 0 };
            closed_set.backlog() + copied / 4
        };
        let (way, shared) = match &mut self.ends.backward {
            Some(closed_set) if price(closed_set) < price(&self.ends.forward) => {
                (Way::Backward, closed_set)
            }
            _ => (Way::Forward, &mut self.ends.forward),
        };
        let (first, distance) = (shared.len(), shared.frontier());
        let closed_set = ClosedSet::make_mut(shared, &self.context.budget)?;
        closed_set.grow(self.deadline)?;
        let closed_set = shared.clone();
        self.probe(way, &closed_set, first..closed_set.len(), distance)
    }

    fn probe_all(&mut self, way: Way) -> Result<(), Halt> {
        let Some(closed_set) = self.ends.closed_set(way).cloned() else { return Ok(()) };
        for (distance, layer) in closed_set.layers() {
            for first in layer.clone().step_by(PROBED_AT_ONCE) {
                if distance >= self.ends.best {
                    return Ok(());
                } else if first > 0 {
                    self.deadline.check()?;
                }
                self.probe(
                    way,
                    &closed_set,
                    first..layer.end.min(first + PROBED_AT_ONCE),
                    distance,
                )?;
            }
        }
        Ok(())
    }

    /// Looks for the other end from some states of `closed_set`, which all lie at `distance`.
    fn probe(
        &mut self,
        way: Way,
        closed_set: &ClosedSet,
        numbers: std::ops::Range<usize>,
        distance: u64,
    ) -> Result<(), Halt> {
        let states = closed_set.set().states(numbers.clone());
        if let Some((rest, position, other)) = self.nearest(way.opposite(), states)
            && distance + rest < self.ends.best
        {
            self.ends.best = distance + rest;
            self.ends.junction = if way == Way::Forward { numbers.start + position } else { other };
        }
        for cost_class in closed_set.space().cost_classes().iter().skip(1) {
            if distance + cost_class.cost >= self.ends.best {
                break;
            }
            closed_set.space().expand(cost_class, states, &mut |successors| {
                if let Some((rest, ..)) = self.nearest(way.opposite(), successors) {
                    self.ends.best = self.ends.best.min(distance + cost_class.cost + rest);
                }
                self.deadline.check()
            })?;
        }
        Ok(())
    }

    /// Of the states in `batch` that the closed set growing `way` holds, the nearest: its distance
    /// there, its position in the batch, and its number in the closed set.
    fn nearest(&self, way: Way, batch: &[u64]) -> Option<(u64, usize, usize)> {
        let Some(closed_set) = self.ends.closed_set(way) else {
            let mut states = batch.chunks_exact(self.problem.start.len());
            return states.position(|state| self.problem.is_solved(state)).map(|at| (0, at, 0));
        };
        // Numbers rise with distance.
        let mut least: Option<(usize, usize)> = None;
        closed_set.set().find_all(batch, &mut |position, number| {
            if least.is_none_or(|(least, _)| number < least) {
                least = Some((number, position));
            }
        });
        least.map(|(number, position)| (closed_set.distance_of(number), position, number))
    }
}
