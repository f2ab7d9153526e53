//! The rounds of iterative deepening, between which a search takes up larger tables.

use std::sync::Arc;

use super::ladder::Demand;
use crate::options::Context;
use crate::resources::{Activity, Halt, Watch};
use crate::search::Query;
use crate::search::ledger::{Steps, Tally};
use crate::search::round::{Grain, Round, Sheet, Tree, Walks};

/// One pattern of a goal, with the trees that are searched for it under rules `R`.
pub(super) trait Target<R> {
    fn trees<'t>(&'t self) -> impl Iterator<Item = &'t dyn Tree<R>>
    where
        R: 't;

    /// Moves on to the best tables that there are, or that `demand` pays for. True if it did.
    fn take_up_tables(&mut self, demand: Demand, watch: Watch<'_>) -> Result<bool, Halt>;

    /// Counts search towards larger tables.
    fn charge(&self, nodes: u64);
}

pub(super) struct Deepening<'a> {
    pub context: &'a Context,
    pub query: Query<'a>,
    pub grain: Grain,
    /// See [`Demand::leverage`].
    pub leverage: u64,
    /// No solution is shorter.
    pub bound: u32,
}

impl Deepening<'_> {
    /// Raises the bound until there is a solution. `rules` is asked before each round, and `count` is
    /// told its nodes.
    pub fn run<R: Sync, T: Target<R>>(
        &mut self,
        (targets, steps): (&mut [T], Steps),
        rules: impl Fn(Demand) -> Arc<R>,
        count: impl Fn(u64),
    ) -> Walks {
        let Self { context, query, grain, leverage, .. } = *self;
        let watch = query.watch;
        query.make_way()?;
        let mut demand = Demand { next: 0, own: 0, leverage };
        let (mut spent, mut last) = (0, 0);
        loop {
            self.raise(targets)?;
            let mut climbed = false;
            for target in targets.iter_mut() {
                climbed |= target.take_up_tables(demand, watch)?;
            }
            if climbed {
                self.raise(targets)?;
                (demand.next, last) = (demand.next / 8, 0);
            }
            if targets.iter().flat_map(T::trees).next().is_none() {
                return Ok(Vec::new());
            }
            watch.control.report(Activity::Searching, self.bound.into());
            let rules = rules(demand);
            let mut round = Round::new(&*rules, self.bound, context, watch)?;
            round.sheet = Sheet::new(query.clerk(), steps, demand.next);
            let (found, Tally { nodes, .. }) =
                round.run(targets.iter().flat_map(T::trees), demand.next, grain);
            count(nodes);
            targets.iter().for_each(|target| target.charge(nodes / targets.len() as u64));
            let found = found?;
            if !found.is_empty() {
                return Ok(found);
            }
            spent += nodes;
            demand.next = nodes * nodes.checked_div(last).unwrap_or(6).clamp(2, 8);
            (demand.own, last) = (spent + demand.next, nodes);
            self.bound += 1;
        }
    }

    fn raise<R, T: Target<R>>(&mut self, targets: &[T]) -> Result<(), Halt> {
        let least = targets.iter().flat_map(T::trees).map(|tree| tree.least_bound(self.bound));
        self.bound = least.min().unwrap_or(self.bound);
        if u64::from(self.bound) > self.query.watch.most_cost { Err(Halt::Depth) } else { Ok(()) }
    }
}
