//! When to get larger tables. Each size is a rung. The search climbs to one once the work that it
//! has done or can foresee would have paid for it, so it never takes more than a few times as long
//! as it would have with the best choice made in advance.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, PoisonError, RwLock};
use std::time::Duration;

use super::rung::Rung;
use crate::bound::sliding::{Kit, Recipe};
use crate::error::Result;
use crate::options::Context;
use crate::resources::{Halt, Watch};
use crate::sys::lock;
use crate::table::CachedTable;

/// An input waits for no table that costs more than this many times its own search.
const PATIENCE: u64 = 4000;
const MOST_IDLE: usize = 16;

/// The nodes that take about as long as `time`. All work is reckoned in nodes, so that the choice
/// of tables does not depend on how busy the machine is.
pub(super) fn nodes_in(time: Duration) -> u64 {
    u64::try_from(time.as_nanos() / 12).unwrap_or(u64::MAX)
}

/// The work ahead of one input, in nodes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Demand {
    /// What its next round will take.
    pub next: u64,
    /// That, and what it has taken so far.
    pub own: u64,
    /// How many times the work done so far is expected in all, given the inputs that wait.
    pub leverage: u64,
}

impl Demand {
    /// The same work, where a node takes this many times as long.
    pub fn times(self, cost: u64) -> Self {
        Self { next: cost * self.next, own: cost * self.own, ..self }
    }
}

/// The tables of one rung.
pub(super) type Stock<R> = Arc<[Arc<<R as Recipe>::Table>]>;

/// A ladder for each key `K`. Only the latest few are kept once nothing else holds them.
#[derive(Debug)]
pub(super) struct Ladders<K, R: Recipe>(Mutex<Vec<(K, Arc<Ladder<R>>)>>);

impl<K, R: Recipe> Default for Ladders<K, R> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Clone + PartialEq, R: Recipe> Ladders<K, R> {
    pub fn get(&self, key: &K, kits: impl FnOnce() -> Vec<Kit<R>>) -> Arc<Ladder<R>> {
        let mut ladders = lock(&self.0);
        let ladder = match ladders.iter().position(|(known, _)| known == key) {
            Some(index) => ladders.remove(index).1,
            None => Arc::new(Ladder::new(kits())),
        };
        let mut idle = (0..ladders.len()).rev().filter(|&i| Arc::strong_count(&ladders[i].1) == 1);
        if let Some(index) = idle.nth(MOST_IDLE) {
            ladders.remove(index);
        }
        ladders.push((key.clone(), ladder.clone()));
        ladder
    }
}

/// The tables of one kind of goal.
#[derive(Debug)]
pub(super) struct Ladder<R: Recipe> {
    kits: Vec<Kit<R>>,
    current: RwLock<Option<Stock<R>>>,
    /// The rungs not yet reached, lowest first. Locked for as long as one is being climbed.
    above: Mutex<Vec<Rung<R>>>,
    /// The cost of the cheapest rung above, or of the one being climbed.
    toll: AtomicU64,
    /// The nodes searched on the current rung.
    pub spent: AtomicU64,
}

impl<R: Recipe> Ladder<R> {
    fn new(kits: Vec<Kit<R>>) -> Self {
        let (current, above) = Default::default();
        Self { kits, current, above, toll: 0.into(), spent: 0.into() }
    }

    /// Makes these the tables for good.
    #[cfg(test)]
    pub fn pin(&self, tables: impl IntoIterator<Item = R::Table>) {
        *self.current.write().unwrap() = Some(tables.into_iter().map(Arc::new).collect());
        self.toll.store(u64::MAX, Relaxed);
    }

    pub fn current(&self) -> Option<Stock<R>> {
        self.current.read().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// The tables to search with, after any climb that `demand` pays for, unless they are `old`.
    pub fn tables_after(
        &self,
        old: Option<&Stock<R>>,
        demand: Demand,
        context: &Context,
        watch: Watch<'_>,
    ) -> Result<Option<Stock<R>>, Halt> {
        self.climb_for(old, demand, context, watch)?;
        Ok(self.current().filter(|new| !old.is_some_and(|old| Arc::ptr_eq(old, new))))
    }

    fn climb_for(
        &self,
        old: Option<&Stock<R>>,
        demand: Demand,
        context: &Context,
        watch: Watch<'_>,
    ) -> Result<(), Halt> {
        let pays_for = |cost: u64| {
            let work = self.spent.load(Relaxed).saturating_add(demand.next);
            work.saturating_mul(demand.leverage) >= cost
                && demand.own >= cost / PATIENCE
                && cost < nodes_in(watch.remaining()) / 2
        };
        if !pays_for(self.toll.load(Relaxed)) {
            return Ok(());
        }
        let mut above = context.threads.resting(|| watch.lock(&self.above))?;
        if self.toll.load(Relaxed) == 0 {
            *above = Rung::all(&self.kits, context);
        }
        let cost = |rung: &Rung<R>| rung.cost(&self.current().unwrap_or_default(), context);
        let mut result = Ok(());
        // The demand was reckoned for the old tables, if another thread has climbed since.
        if old.map(Arc::as_ptr) == self.current().as_ref().map(Arc::as_ptr)
            && let Some(index) = above.iter().rposition(|rung| pays_for(cost(rung)))
        {
            self.toll.store(cost(&above[index]), Relaxed);
            result = self.climb(&mut above, index, context, watch);
        }
        self.toll.store(above.iter().map(cost).min().unwrap_or(u64::MAX), Relaxed);
        result
    }

    fn climb(
        &self,
        above: &mut Vec<Rung<R>>,
        index: usize,
        context: &Context,
        watch: Watch<'_>,
    ) -> Result<(), Halt> {
        match above[index].obtain(&self.current().unwrap_or_default(), context, watch) {
            Ok((stock, saved)) => {
                saved.unwrap_or_else(|error| watch.control.warn(error.to_string()));
                *self.current.write().unwrap_or_else(PoisonError::into_inner) = Some(stock);
                self.spent.store(0, Relaxed);
                above.drain(..=index);
            }
            Err(Halt::Memory) => above.truncate(index),
            Err(halt) => {
                // The forecast was too hopeful, and the next input should not lose its time too.
                above[index].slow_down();
                return Err(halt);
            }
        }
        Ok(())
    }

    /// Makes sure that the cache has every rung that fits, and lists their tables.
    pub fn build_all(&self, context: &Context, watch: Watch<'_>) -> Result<Vec<CachedTable>> {
        let (mut recipes, mut held) = (Vec::new(), Vec::new());
        for rung in Rung::all(&self.kits, context).iter().filter(|rung| rung.is_saved) {
            held.retain(|table: &Arc<R::Table>| rung.recipes().any(|own| own == R::of(table)));
            match rung.obtain(&held, context, watch) {
                Err(Halt::Memory) => break,
                obtained => {
                    let (stock, saved) = obtained?;
                    saved?;
                    held = stock.to_vec();
                }
            }
            let new: Vec<R> =
                rung.recipes().filter(|own| !recipes.contains(*own)).cloned().collect();
            recipes.extend(new);
        }
        Ok(recipes.iter().filter_map(|recipe| context.store.entry(&recipe.key())).collect())
    }
}
