//! The driver of IDA* (Korf, 1985): rounds of depth-first search under a rising bound. Between rounds,
//! its kernel takes up the tables that the work ahead pays for. A round can pause, and go on.

use std::collections::BTreeSet;

use super::ledger::{Steps, Tally};
use super::policy::Demand;
use super::round::{Ending, Grain, Part, Round, Sheet, Tree};
use super::{Query, Run, Step};
use crate::options::Context;
use crate::puzzle::Move;
use crate::resources::{Activity, Halt, MILLISECOND, Watch};

/// A round pauses when it has taken this many times its forecast, and some steps more, so that larger
/// tables can be thought of.
const OVERRUN: f64 = 8.0;
const GRACE: f64 = 20.0 * MILLISECOND as f64;
/// What a round takes beside its nodes.
const ROUND_STEPS: u64 = 2000;
/// A round of this many nodes shows how fast they grow.
const TELLING: f64 = 1000.0;

/// The search of one input within a bound, with its heuristic. Each has its own inner loop.
pub(super) trait Kernel {
    /// What prunes moves, for all its trees.
    type Rules: Sync;

    fn metric(&self) -> &Metric;

    /// Takes up the tables that there are, or that `demand` pays for. If anything changed, it gives
    /// the share of the work that is left.
    fn improve(&mut self, demand: Demand, watch: Watch<'_>) -> Result<Option<f64>, Halt>;

    /// Shows `search` its trees, which are the same until it improves.
    fn with_trees<T>(&self, search: impl FnOnce(&Self::Rules, &[&dyn Tree<Self::Rules>]) -> T)
    -> T;

    /// The size for which a round that is forecast to have so many nodes is cut into parts.
    fn cut_for(&self, nodes: u64) -> u64 {
        nodes
    }

    fn moves(&self, walk: &[u8]) -> Vec<Move>;

    /// Notes what the input took, as it would be with the present tables.
    fn record(&self, _steps: f64) {}
}

/// How a kernel's bounds and work are measured.
#[derive(Debug)]
pub(super) struct Metric {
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

impl Metric {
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
pub(super) fn typical_cost(costs: impl ExactSizeIterator<Item = u32>) -> f64 {
    costs.len() as f64 / costs.map(|cost| 1.0 / f64::from(cost)).sum::<f64>()
}

/// A kernel, or why there is none for the input.
pub(super) type Prepared<K> = Result<Result<K, &'static str>, Halt>;

pub(super) struct Ida<'a, K> {
    context: &'a Context,
    query: Query<'a>,
    /// Setting a kernel up may take long, so it waits for the first step.
    prepare: Box<dyn Fn(Watch<'_>) -> Prepared<K> + 'a>,
    kernel: Option<K>,
    pub grain: Grain,
    /// No solution costs less, in the kernel's unit.
    bound: u32,
    /// The last whole round, with its bound; and all rounds. They are scaled to the present tables.
    last: (u32, Size),
    spent: f64,
    /// Whether that round was searched with the present tables.
    is_measured: bool,
    /// The power to which the kernel's growth is raised, by what rounds have shown.
    steepness: f64,
    /// What the paused round has done, and its parts that are left.
    done: Size,
    left: Option<Vec<Part>>,
    /// Whether the round has a solution, so that nothing is gained by pausing it.
    is_last: bool,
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

impl<'a, K: Kernel> Ida<'a, K> {
    pub fn new(
        context: &'a Context,
        query: Query<'a>,
        prepare: impl Fn(Watch<'_>) -> Prepared<K> + 'a,
    ) -> Self {
        let (kernel, grain, last, spent, is_measured, done, left, is_last) = Default::default();
        let (prepare, bound, steepness) = (Box::new(prepare), 1, 1.0);
        Self {
            context,
            query,
            prepare,
            kernel,
            grain,
            bound,
            last,
            spent,
            is_measured,
            steepness,
            done,
            left,
            is_last,
        }
    }

    /// How many times the last round this one may be at most.
    fn most_growth(&self, metric: &Metric) -> f64 {
        metric.growth.powf((f64::from(self.bound - self.last.0) / metric.units_for_a_move).min(2.0))
    }

    fn whole_round(&self, metric: &Metric) -> Size {
        self.last.1.times(self.most_growth(metric).powf(self.steepness))
    }

    fn has_overrun(&self, metric: &Metric) -> bool {
        self.done.steps > 2.0 * self.whole_round(metric).steps
    }

    /// What is left of the round.
    fn next(&self, metric: &Metric) -> Size {
        let whole = self.whole_round(metric);
        match self.has_overrun(metric) {
            true => self.done.times(2.0),
            false => whole.times((1.0 - self.done.steps / whole.steps.max(1.0)).max(0.25)),
        }
    }

    /// Skips the costs that no solution can have. False if that leaves none that it can search.
    fn raise_bound(&mut self, kernel: &K, watch: Watch<'_>) -> Result<bool, Halt> {
        let metric = kernel.metric();
        let least = |floor| {
            kernel.with_trees(|_, trees| trees.iter().map(|tree| tree.least_bound(floor)).min())
        };
        loop {
            let Some(bound) = least(self.bound) else { return Ok(false) };
            self.bound = bound;
            if metric.is_sum_of_costs(bound) {
                break;
            }
            self.bound += 1;
        }
        if u64::from(self.bound) * metric.unit > watch.most_cost {
            return Err(Halt::Depth);
        }
        Ok(self.bound / metric.sums.len() as u32 <= metric.most_moves)
    }

    fn improve(&mut self, kernel: &mut K, watch: Watch<'_>) -> Result<(), Halt> {
        let next = self.next(kernel.metric());
        let demand = Demand::of(Query { watch, ..self.query }, self.context);
        let demand = Demand { spent: self.spent, next: next.steps, ..demand };
        if let Some(share) = kernel.improve(demand, watch)? {
            // A round that was paused starts again, as its parts were those of other trees.
            let growth = self.most_growth(kernel.metric()).powf(self.steepness);
            self.last.1 = next.times(share / growth);
            self.spent *= share;
            (self.is_measured, self.done, self.left) = Default::default();
        }
        Ok(())
    }

    fn search(&mut self, kernel: &K, watch: Watch<'_>, quota: u64) -> Result<Step, Halt> {
        let (metric, query) = (kernel.metric(), Query { watch, ..self.query });
        watch.control.report(Activity::Searching, u64::from(self.bound) * metric.unit);
        query.make_way()?;
        let next = self.next(metric);
        let sheet = Sheet::new(query.clerk(), metric.steps, next.nodes as u64);
        let (ending, tally) = kernel.with_trees(|rules, trees| {
            let mut round = Round::new(rules, self.bound, metric.node_steps, self.context, watch)?;
            // Where costs differ, the length of the answer must not depend on which is found first.
            round.takes_any &= metric.units_for_a_move == 1.0;
            if !self.is_last {
                let soft = quota.min((GRACE + OVERRUN * next.steps) as u64);
                round.pause_after(soft, soft.max((self.spent / 2.0 + GRACE) as u64));
            }
            round.sheet = sheet;
            let expected = kernel.cut_for(next.nodes as u64);
            Ok::<_, Halt>(round.run(trees, self.left.take(), expected, self.grain))
        })?;
        self.count(tally, sheet.is_some());
        watch.count(0, ROUND_STEPS);
        self.spent += ROUND_STEPS as f64;
        let moves = |walks: Vec<Vec<u8>>| walks.iter().map(|walk| kernel.moves(walk)).collect();
        match ending {
            Ending::Whole(walks) if walks.is_empty() => self.end_round(metric, watch),
            Ending::Whole(walks) => return query.listed(moves(walks), Ok(())).map(Step::Done),
            Ending::Cut { halt, found, left } => {
                self.is_last |= !found.is_empty();
                self.left = left.filter(|_| found.is_empty());
                if let Some(halt) = halt {
                    return query.listed(moves(found), Err(halt)).map(Step::Done);
                }
            }
        }
        Ok(Step::Paused)
    }

    /// The tally of a round in a ledger is that of all its steps so far, and of other ranks.
    fn count(&mut self, Tally { nodes, nanoseconds }: Tally, is_whole: bool) {
        let before = if is_whole { Size::default() } else { self.done };
        let done =
            Size { nodes: before.nodes + nodes as f64, steps: before.steps + nanoseconds as f64 };
        if done.steps > self.done.steps {
            self.spent += done.steps - self.done.steps;
            self.done = done;
        }
    }

    fn end_round(&mut self, metric: &Metric, watch: Watch<'_>) {
        let (done, last) = (std::mem::take(&mut self.done), self.last.1);
        if self.is_measured && last.nodes > TELLING {
            let seen = (done.nodes / last.nodes).ln() / self.most_growth(metric).ln();
            self.steepness = self.steepness.midpoint(seen.clamp(0.1, 1.0));
        }
        if done.steps >= MILLISECOND as f64 {
            let cost = u64::from(self.bound) * metric.unit;
            watch.explain(|| format!("no solution costs {cost}, by {:.0} nodes", done.nodes));
        }
        (self.last, self.is_measured) = ((self.bound, done), true);
        self.bound += 1;
    }

    fn advance(&mut self, kernel: &mut K, watch: Watch<'_>, quota: u64) -> Result<Step, Halt> {
        let is_new = self.done.steps == 0.0 && self.left.is_none();
        // The bound rises first, as it may show that no table is needed.
        if self.raise_bound(kernel, watch)? && (is_new || self.has_overrun(kernel.metric())) {
            self.improve(kernel, watch)?;
        }
        if !self.raise_bound(kernel, watch)? {
            return Ok(Step::Declined("any solution is too long for it"));
        }
        self.search(kernel, watch, quota)
    }
}

impl<K: Kernel> Run for Ida<'_, K> {
    fn step(&mut self, watch: Watch<'_>, quota: u64) -> Result<Step, Halt> {
        let mut kernel =
            match self.kernel.take().map_or_else(|| (self.prepare)(watch), |k| Ok(Ok(k)))? {
                Ok(kernel) => kernel,
                Err(reason) => return Ok(Step::Declined(reason)),
            };
        let step = self.advance(&mut kernel, watch, quota);
        self.kernel = Some(kernel);
        step
    }

    fn lower_bound(&self) -> u64 {
        self.kernel.as_ref().map_or(0, |kernel| u64::from(self.bound) * kernel.metric().unit)
    }

    /// The last round ends half way.
    fn forecast(&self) -> u64 {
        self.kernel.as_ref().map_or(0, |kernel| (self.next(kernel.metric()).steps / 2.0) as u64)
    }

    fn finish(&mut self, _spent: u64) {
        self.kernel.iter().for_each(|kernel| kernel.record(self.spent));
    }
}
