//! The driver of IDA* (Korf, 1985): rounds of depth-first search under a rising bound. Between rounds,
//! its kernel takes up the tables that the work ahead pays for. A round can pause, and go on.

mod general;
mod permutation;
mod round;
mod sliding;
#[cfg(test)]
mod tests;
mod weighted;

use std::collections::BTreeSet;

pub(crate) use general::General;
pub(crate) use permutation::Permutation;
pub(crate) use sliding::{Sliding, SlidingGoal};

use super::policy::Demand;
use super::subtree_log::{Steps, Tally};
use super::{Query, Run, Step};
use crate::options::{Context, Wanted};
use crate::puzzle::Move;
use crate::resources::{Activity, Deadline, Halt, MILLISECOND};
use round::{Ending, Grain, Promises, Round, RoundLog, Subtree, Tree};
use weighted::{Passes, Weighting};

/// A round pauses when it has taken this many times its forecast, and some steps more, so that larger
/// tables can be thought of.
const OVERRUN: f64 = 8.0;
const GRACE: f64 = 20.0 * MILLISECOND as f64;
/// What a round takes beside its nodes.
const ROUND_STEPS: u64 = 2000;
/// A round of this many nodes shows how fast they grow.
const TELLING: f64 = 1000.0;

/// What new tables leave of the work.
#[derive(Clone, Copy, PartialEq)]
enum WorkLeft {
    Share(f64),
    /// Only a search can tell.
    Unknown,
}

/// The search of one input within a bound, with its heuristic. Each has its own inner loop.
trait IdaKernel: Sync {
    /// What prunes moves, for all its trees.
    type Rules: Sync;

    fn units(&self) -> &Units;

    /// Takes up the tables that there are, or that `demand` pays for. `None` if nothing changed.
    fn improve(&mut self, demand: Demand, deadline: Deadline<'_>)
    -> Result<Option<WorkLeft>, Halt>;

    /// Shows `search` its trees, which are the same until it improves.
    fn with_trees<T>(&self, search: impl FnOnce(&Self::Rules, &[&dyn Tree<Self::Rules>]) -> T)
    -> T;

    /// The size for which a round that is forecast to have so many nodes is cut into parts.
    fn cut_for(&self, nodes: u64) -> u64 {
        nodes
    }

    /// The least cost, from `floor` on, that a solution might have. `None` if it has no tree.
    fn least_bound(&self, floor: u32) -> Option<u32> {
        self.with_trees(|_, trees| trees.iter().map(|tree| tree.least_bound(floor)).min())
    }

    /// Whether its trees heed a [`Weighting`]. That pays where estimates fall all along a solution.
    fn is_weighted(&self) -> bool {
        false
    }

    fn moves(&self, walk: &[u8]) -> Vec<Move>;

    /// The sum of [`Policy::spending`](super::policy::Policy::spending) for its tables.
    fn spending(&self) -> u64 {
        0
    }

    /// The inputs that have been recorded with its tables.
    fn finished(&self) -> usize {
        0
    }

    /// Notes what the input took, as it would be with the present tables.
    fn record(&self, _steps: f64) {}
}

/// How a kernel's bounds and work are measured.
#[derive(Debug)]
struct Units {
    pub steps: Steps,
    /// The cost that one unit of a bound stands for.
    pub unit: u64,
    pub node_steps: u64,
    /// At most about how many times larger a round is for each move more, and the units in a move.
    pub growth: f64,
    pub units_for_a_move: f64,
    /// The most moves that it can search to.
    pub most_moves: u32,
    /// For each remainder of a cost by the cheapest move's, the least such cost that moves add up to.
    sums: Vec<u32>,
}

impl Units {
    /// For moves of these `costs`, in units.
    pub fn new(steps: Steps, costs: &[u32], node_steps: u64, growth: f64) -> Self {
        let cheapest = costs.iter().copied().min().unwrap_or(1);
        let (mut sums, mut open) = (vec![u32::MAX; cheapest as usize], BTreeSet::from([0]));
        while let Some(sum) = open.pop_first() {
            let least = &mut sums[(sum % cheapest) as usize];
            if sum < *least {
                *least = sum;
                open.extend(
                    costs.iter().filter(|&cost| cost % cheapest > 0).map(|cost| sum + cost),
                );
            }
        }
        let units_for_a_move = typical_cost(costs.iter().copied());
        Self { steps, unit: 1, node_steps, growth, units_for_a_move, most_moves: u32::MAX, sums }
    }

    /// The same for a kernel that recurses. No deeper search could end.
    pub fn recursive(self, unit: u64) -> Self {
        Self { unit, most_moves: 600, ..self }
    }

    fn is_sum_of_costs(&self, bound: u32) -> bool {
        self.sums[bound as usize % self.sums.len()] <= bound
    }
}

/// The cost of a typical move of a cheap solution.
fn typical_cost(costs: impl ExactSizeIterator<Item = u32>) -> f64 {
    costs.len() as f64 / costs.map(|cost| 1.0 / f64::from(cost)).sum::<f64>()
}

/// A kernel, or why there is none for the input.
type Prepared<K> = Result<Result<K, &'static str>, Halt>;

struct Ida<'a, K> {
    context: &'a Context,
    query: Query<'a>,
    /// Setting a kernel up may take long, so it waits for the first step.
    prepare: Box<dyn Fn(Deadline<'_>) -> Prepared<K> + 'a>,
    kernel: Option<K>,
    pub grain: Grain,
    /// That of the round, in the kernel's unit. No solution costs less, nor less than `proved`, which is
    /// higher while a round is repeated.
    bound: u32,
    proved: u32,
    /// The last whole round, with its bound; and all rounds. They are scaled to the present tables.
    last: (u32, Size),
    spent: f64,
    /// Whether that round was searched with the present tables.
    is_measured: bool,
    /// The power to which the kernel's growth is raised, by what rounds have shown.
    steepness: f64,
    /// What the paused round has done, and its parts that are left.
    done: Size,
    left: Option<Vec<Subtree>>,
    /// The steps of the round that were made here, and not by another rank or an earlier run.
    own_steps: u64,
    promises: Promises,
    /// Those that are still to go before the round.
    passes: Option<Passes>,
    /// Whether the round has a solution, so that nothing is gained by pausing it.
    is_last: bool,
    /// The bound at which larger tables last lacked memory. That round makes do with those it has.
    cramped_at: Option<u32>,
    /// Whether it has thought of tables since it began to search. Before that, it can wait for none.
    has_asked: bool,
    /// The kernel's spending when it last improved.
    spending: u64,
    /// Its count of finished inputs when it was set up.
    finished: usize,
}

/// How a round, or a pass, is to go on.
struct RoundPlan<'a> {
    weighting: Weighting,
    /// See [`Round::pause_after`].
    pause: Option<[u64; 2]>,
    round_log: Option<RoundLog<'a>>,
    /// Its forecast nodes.
    expected: f64,
    left: Option<Vec<Subtree>>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Size {
    nodes: f64,
    steps: f64,
}

impl Size {
    fn times(self, factor: f64) -> Self {
        Self { nodes: self.nodes * factor, steps: self.steps * factor }
    }
}

impl<'a, K: IdaKernel> Ida<'a, K> {
    pub fn new(
        context: &'a Context,
        query: Query<'a>,
        prepare: impl Fn(Deadline<'_>) -> Prepared<K> + 'a,
    ) -> Self {
        let (kernel, grain, last, spent, is_measured, done, left, is_last, cramped_at) =
            Default::default();
        let (prepare, bound, steepness) = (Box::new(prepare), 1, 1.0);
        Self {
            context,
            query,
            prepare,
            kernel,
            grain,
            bound,
            proved: 0,
            last,
            spent,
            is_measured,
            steepness,
            done,
            left,
            own_steps: 0,
            promises: Promises::default(),
            passes: None,
            is_last,
            cramped_at,
            has_asked: false,
            spending: 0,
            finished: 0,
        }
    }

    /// How many times the last round this one may be at most.
    fn most_growth(&self, units: &Units) -> f64 {
        units.growth.powf((f64::from(self.bound - self.last.0) / units.units_for_a_move).min(2.0))
    }

    fn whole_round(&self, units: &Units) -> Size {
        self.last.1.times(self.most_growth(units).powf(self.steepness))
    }

    /// Whether the round has yet to begin.
    fn is_new(&self) -> bool {
        self.done.steps == 0.0 && self.left.is_none()
    }

    fn has_overrun(&self, units: &Units) -> bool {
        self.done.steps > 2.0 * self.whole_round(units).steps
    }

    /// What is left of the round.
    fn next(&self, units: &Units) -> Size {
        let whole = self.whole_round(units);
        match self.has_overrun(units) {
            true => self.done.times(2.0),
            false => whole.times((1.0 - self.done.steps / whole.steps.max(1.0)).max(0.25)),
        }
    }

    /// Skips the costs that no solution can have. False if that leaves none that it can search.
    fn raise_bound(&mut self, kernel: &K, deadline: Deadline<'_>) -> Result<bool, Halt> {
        let units = kernel.units();
        loop {
            let Some(bound) = kernel.least_bound(self.bound) else { return Ok(false) };
            self.bound = bound;
            if units.is_sum_of_costs(bound) {
                break;
            }
            self.bound += 1;
        }
        if u64::from(self.bound) * units.unit > deadline.most_cost {
            return Err(Halt::Depth);
        }
        Ok(self.bound / units.sums.len() as u32 <= units.most_moves)
    }

    fn demand(&self, kernel: &K, deadline: Deadline<'_>) -> Demand {
        // Each input that another thread has finished since has made room for one that waited.
        let waiting = self.query.waiting.saturating_sub(kernel.finished() - self.finished);
        let demand = Demand::of(Query { deadline, waiting, ..self.query }, self.context);
        Demand { spent: self.spent, next: self.next(kernel.units()).steps, ..demand }
    }

    /// Tells whether another input has begun on tables that this one had better wait for.
    fn is_outdated<'k>(
        &self,
        kernel: &'k K,
        deadline: Deadline<'_>,
    ) -> impl Fn() -> bool + use<'k, K> {
        let (known, most) = (self.spending, self.demand(kernel, deadline).most_cost());
        move || (1.0..=most).contains(&((kernel.spending() - known) as f64))
    }

    fn improve(&mut self, kernel: &mut K, deadline: Deadline<'_>) -> Result<(), Halt> {
        let next = self.next(kernel.units());
        let improved = kernel.improve(self.demand(kernel, deadline), deadline);
        (self.spending, self.has_asked) = (kernel.spending(), self.spent > 0.0);
        if improved == Ok(Some(WorkLeft::Unknown)) {
            self.repeat_round(kernel.units());
        } else if let Ok(Some(WorkLeft::Share(share))) = improved {
            let growth = self.most_growth(kernel.units()).powf(self.steepness);
            self.last.1 = next.times(share / growth);
            self.spent *= share;
        }
        // A paused round starts again, as its parts were those of other trees. A halt may have come
        // after some of them changed.
        if improved != Ok(None) {
            (self.is_measured, self.done, self.left) = Default::default();
        }
        if improved == Err(Halt::Memory) {
            self.cramped_at = Some(self.bound);
            return Ok(());
        }
        improved.map(drop)
    }

    /// Goes back to the last round, which is far shorter than the next, to measure new tables. A subtree
    /// log would only say that it is done.
    fn repeat_round(&mut self, units: &Units) {
        if self.last.0 > 0 && self.query.progress_store().is_none() {
            (self.proved, self.bound) = (self.proved.max(self.bound), self.last.0);
            self.last.0 -= 1;
            self.last.1 = self.last.1.times(1.0 / self.most_growth(units));
            self.spent = 0.0;
        }
    }

    fn round(
        &mut self,
        plan: RoundPlan<'_>,
        kernel: &K,
        deadline: Deadline<'_>,
    ) -> Result<(Ending, Tally), Halt> {
        let (units, query) = (kernel.units(), Query { deadline, ..self.query });
        deadline.control.report(Activity::Searching, u64::from(self.bound) * units.unit);
        query.make_way()?;
        let is_outdated = &self.is_outdated(kernel, deadline);
        let listener = &|walk: &[u8]| query.found(&kernel.moves(walk));
        deadline.count(0, ROUND_STEPS);
        self.spent += ROUND_STEPS as f64;
        kernel.with_trees(|rules, trees| {
            let mut round =
                Round::new(rules, self.bound, units.node_steps, self.context, deadline)?;
            round.takes_any = self.takes_any(units);
            if let Some(pause) = plan.pause {
                round.pause_after(pause);
                round.is_outdated = is_outdated;
            }
            (round.weighting, round.round_log, round.listener) =
                (plan.weighting, plan.round_log, listener);
            let expected = kernel.cut_for(plan.expected as u64);
            Ok(round.run(trees, plan.left, expected, self.grain, &mut self.promises))
        })
    }

    /// Where costs differ, the length of the answer must not depend on which is found first.
    fn takes_any(&self, units: &Units) -> bool {
        self.context.options.wanted == Wanted::Any && units.units_for_a_move == 1.0
    }

    fn answer(
        &self,
        walks: &[Vec<u8>],
        end: Result<(), Halt>,
        kernel: &K,
        deadline: Deadline<'_>,
    ) -> Result<Step, Halt> {
        let solutions = walks.iter().map(|walk| kernel.moves(walk)).collect();
        Query { deadline, ..self.query }.listed(solutions, end).map(Step::Done)
    }

    fn search(&mut self, kernel: &K, deadline: Deadline<'_>, quota: u64) -> Result<Step, Halt> {
        let (next, before) = (self.next(kernel.units()), deadline.steps());
        let round_log =
            RoundLog::new(self.query.progress_store(), kernel.units().steps, next.nodes as u64);
        let soft = quota.min((GRACE + OVERRUN * next.steps) as u64);
        let overtime = soft.max((self.spent / 2.0 + GRACE) as u64);
        let plan = RoundPlan {
            weighting: Weighting::default(),
            pause: (!self.is_last).then_some([soft, soft.saturating_add(overtime)]),
            round_log,
            expected: next.nodes,
            left: self.left.take(),
        };
        let (ending, tally) = self.round(plan, kernel, deadline)?;
        self.count(tally, round_log.is_some());
        self.own_steps +=
            if round_log.is_some() { deadline.steps() - before } else { tally.nanoseconds };
        match ending {
            Ending::Whole(walks) if walks.is_empty() => self.end_round(kernel, deadline),
            Ending::Whole(walks) => return self.answer(&walks, Ok(()), kernel, deadline),
            Ending::Cut { halt, found, left } => {
                self.is_last |= !found.is_empty();
                self.left = left.filter(|_| found.is_empty());
                if let Some(halt) = halt {
                    return self.answer(&found, Err(halt), kernel, deadline);
                }
            }
        }
        Ok(Step::Paused)
    }

    /// The tally of a round in a subtree log is that of all its steps so far, and of other ranks.
    fn count(&mut self, Tally { nodes, nanoseconds }: Tally, is_whole: bool) {
        let before = if is_whole { Size::default() } else { self.done };
        let done =
            Size { nodes: before.nodes + nodes as f64, steps: before.steps + nanoseconds as f64 };
        if done.steps > self.done.steps {
            self.spent += done.steps - self.done.steps;
            self.done = done;
        }
    }

    fn end_round(&mut self, kernel: &K, deadline: Deadline<'_>) {
        let (units, done, last) = (kernel.units(), std::mem::take(&mut self.done), self.last.1);
        if self.is_measured && last.nodes > TELLING {
            let seen = (done.nodes / last.nodes).ln() / self.most_growth(units).ln();
            self.steepness = self.steepness.midpoint(seen.clamp(0.1, 1.0));
        }
        if done.steps >= MILLISECOND as f64 {
            let cost = u64::from(self.bound) * units.unit;
            deadline.explain(|| format!("no solution costs {cost}, by {:.0} nodes", done.nodes));
        }
        // Every rank makes the same passes, so they get a share of its own work alone.
        let own = (std::mem::take(&mut self.own_steps) as f64 / done.steps.max(1.0)).min(1.0);
        let growth = (done.nodes / last.nodes.max(1.0)).max(units.growth);
        self.passes = Passes::after(done.times(own), growth, self.grain)
            .filter(|_| kernel.is_weighted() && self.takes_any(units));
        (self.last, self.is_measured) = ((self.bound, done), true);
        self.promises.end_round();
        self.bound += 1;
    }

    fn advance(
        &mut self,
        kernel: &mut K,
        deadline: Deadline<'_>,
        quota: u64,
    ) -> Result<Step, Halt> {
        // A batch whose inputs all end in their first passes would never get a table.
        if self.passes.is_some() && !self.has_asked {
            self.improve(kernel, deadline)?;
        }
        if self.passes.is_some()
            && self.raise_bound(kernel, deadline)?
            && let Some(passes) = self.passes.take()
        {
            return self.pass(passes, kernel, deadline, quota);
        }
        // The bound rises first, as it may show that no table is needed.
        if self.raise_bound(kernel, deadline)?
            && ((self.is_new() || self.has_overrun(kernel.units()))
                && self.cramped_at != Some(self.bound)
                || self.is_outdated(kernel, deadline)())
        {
            self.improve(kernel, deadline)?;
        }
        if !self.raise_bound(kernel, deadline)? {
            return Ok(Step::Declined("any solution is too long for it"));
        }
        self.search(kernel, deadline, quota)
    }
}

impl<K: IdaKernel> Run for Ida<'_, K> {
    fn step(&mut self, deadline: Deadline<'_>, quota: u64) -> Result<Step, Halt> {
        let mut kernel = match self.kernel.take() {
            Some(kernel) => kernel,
            None => match (self.prepare)(deadline)? {
                Ok(kernel) => {
                    self.finished = kernel.finished();
                    kernel
                }
                Err(reason) => return Ok(Step::Declined(reason)),
            },
        };
        let step = self.advance(&mut kernel, deadline, quota);
        self.kernel = Some(kernel);
        step
    }

    fn lower_bound(&self) -> u64 {
        self.kernel
            .as_ref()
            .map_or(0, |kernel| u64::from(self.bound.max(self.proved)) * kernel.units().unit)
    }

    /// The last round ends half way, and tables may cut short one that has not begun.
    fn forecast(&self) -> u64 {
        let most = if self.is_new() { 2.0 * self.spent } else { f64::MAX };
        let next = |kernel: &K| (self.next(kernel.units()).steps / 2.0).min(most) as u64;
        self.kernel.as_ref().map_or(0, next)
    }

    fn finish(&mut self, _spent: u64) {
        self.kernel.iter().for_each(|kernel| kernel.record(self.spent));
    }
}
