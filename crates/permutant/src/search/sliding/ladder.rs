//! When to get larger tables. Each size is a rung. The search climbs to one once the work that it
//! has done or can foresee would have paid for it, so it never takes more than a few times as long
//! as it would have with the best choice made in advance.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, PoisonError, RwLock};
use std::time::Duration;

use crate::bound::sliding::{Forecast, LARGEST_GROUP, Shape, Tables};
use crate::error::Result;
use crate::options::Context;
use crate::resources::{Halt, Watch};
use crate::sys::CpuLevel;
use crate::table::{CachedTable, Key};

/// The groups of the lowest rung. Its tables are built about as fast as they are loaded.
const SMALLEST_GROUP: usize = 4;
/// An input waits for no table that costs more than this many times its own search.
const PATIENCE: u64 = 4000;
/// How much longer than a slow build to wait for another process that builds the same tables.
const GRACE: Duration = Duration::from_secs(5);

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

/// The tables of one [`Shape`].
#[derive(Debug)]
pub(super) struct Ladder {
    pub shape: Shape,
    current: RwLock<Option<Arc<Tables>>>,
    /// The rungs not yet reached, lowest first. Locked for as long as one is being climbed.
    above: Mutex<Vec<Rung>>,
    /// The cost of the cheapest rung above, or of the one being climbed.
    toll: AtomicU64,
    /// The nodes searched on the current rung.
    pub spent: AtomicU64,
}

#[derive(Debug)]
struct Rung {
    largest: usize,
    key: Key,
    forecast: Forecast,
    is_saved: bool,
}

impl Rung {
    fn cost(&self, context: &Context) -> u64 {
        let is_cached = context.store.size(&self.key).is_some();
        nodes_in(if is_cached { self.forecast.load_time } else { self.forecast.build_time })
    }
}

impl Ladder {
    pub fn new(shape: Shape) -> Self {
        let (current, above) = Default::default();
        Self { shape, current, above, toll: 0.into(), spent: 0.into() }
    }

    /// The sizes that fit in memory. An odd one adds too little to be worth a stop on the way up.
    fn rungs(&self, context: &Context) -> Vec<Rung> {
        let top = LARGEST_GROUP.min(self.shape.cells() - 1);
        let rung = |largest| {
            Some(Rung {
                largest,
                key: Tables::key(&self.shape, largest),
                forecast: Forecast::of(self.shape.cells(), largest)?,
                is_saved: largest > SMALLEST_GROUP || largest == top,
            })
        };
        let fits = |Rung { key, forecast, .. }: &Rung| {
            context.budget.allows(forecast.build_bytes)
                || (context.store.size(key).is_some() && context.budget.allows(forecast.load_bytes))
        };
        let mut rungs: Vec<Rung> =
            (SMALLEST_GROUP.min(top)..=top).filter_map(rung).filter(fits).collect();
        let highest = rungs.last().map(|rung| rung.largest);
        rungs.retain(|rung| rung.largest % 2 == 0 || Some(rung.largest) == highest);
        rungs
    }

    /// Makes these the tables for good.
    #[cfg(test)]
    pub fn pin(&self, tables: Tables) {
        *self.current.write().unwrap() = Some(tables.into());
        self.toll.store(u64::MAX, Relaxed);
    }

    pub fn current(&self) -> Option<Arc<Tables>> {
        self.current.read().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// The tables to search with, after any climb that `demand` pays for.
    pub fn tables(
        &self,
        demand: Demand,
        context: &Context,
        watch: Watch<'_>,
    ) -> Result<Option<Arc<Tables>>, Halt> {
        let before = self.current();
        let pays_for = |cost: u64| {
            let work = self.spent.load(Relaxed).saturating_add(demand.next);
            work.saturating_mul(demand.leverage) >= cost
                && demand.own >= cost / PATIENCE
                && cost < nodes_in(watch.remaining()) / 2
        };
        if !pays_for(self.toll.load(Relaxed)) {
            return Ok(before);
        }
        let mut above = context.threads.resting(|| watch.lock(&self.above))?;
        if self.toll.load(Relaxed) == 0 {
            *above = self.rungs(context);
        }
        let mut result = Ok(());
        // The demand was reckoned for the old tables, if another thread has just climbed.
        if before.as_ref().map(Arc::as_ptr) == self.current().as_ref().map(Arc::as_ptr)
            && let Some(index) = above.iter().rposition(|rung| pays_for(rung.cost(context)))
        {
            result = self.climb(&mut above, index, context, watch);
        }
        let toll = above.iter().map(|rung| rung.cost(context)).min();
        self.toll.store(toll.unwrap_or(u64::MAX), Relaxed);
        result.map(|()| self.current())
    }

    fn climb(
        &self,
        above: &mut Vec<Rung>,
        index: usize,
        context: &Context,
        watch: Watch<'_>,
    ) -> Result<(), Halt> {
        let rung = &mut above[index];
        self.toll.store(rung.cost(context), Relaxed);
        match self.obtain(rung, context, watch) {
            Ok((tables, saved)) => {
                saved.unwrap_or_else(|error| watch.control.warn(error.to_string()));
                *self.current.write().unwrap_or_else(PoisonError::into_inner) = Some(tables.into());
                self.spent.store(0, Relaxed);
                above.drain(..=index);
            }
            Err(Halt::Memory) => above.truncate(index),
            Err(halt) => {
                // The forecast was too hopeful, and the next input should not lose its time too.
                rung.forecast.build_time *= 4;
                rung.forecast.load_time *= 4;
                return Err(halt);
            }
        }
        Ok(())
    }

    /// Loads a rung's tables, or builds them and says how saving them went.
    fn obtain(
        &self,
        rung: &Rung,
        context: &Context,
        watch: Watch<'_>,
    ) -> Result<(Tables, Result<()>), Halt> {
        let Context { store, budget, threads, .. } = context;
        let build = || Tables::build(&self.shape, rung.largest, CpuLevel::best(), context, watch);
        if !rung.is_saved {
            return Ok((build()?, Ok(())));
        }
        let load = || match store.load(&rung.key, budget, threads, watch)? {
            Some(body) => Tables::restore(&self.shape, rung.largest, body, context),
            None => Ok(None),
        };
        if let Some(tables) = load()? {
            return Ok((tables, Ok(())));
        }
        let claim = store.claim_within(&rung.key, rung.forecast.build_time * 4 + GRACE, watch)?;
        if let Some(tables) = load()? {
            return Ok((tables, Ok(())));
        }
        let tables = build()?;
        let saved = store.save(claim, &tables.description(), tables.body());
        Ok((tables, saved))
    }

    /// Makes sure that the cache has every rung that fits, and lists them.
    pub fn build_all(&self, context: &Context, watch: Watch<'_>) -> Result<Vec<CachedTable>> {
        let mut cached = Vec::new();
        for rung in self.rungs(context).iter().filter(|rung| rung.is_saved) {
            match self.obtain(rung, context, watch) {
                Err(Halt::Memory) => break,
                obtained => obtained?.1?,
            }
            cached.extend(context.store.entry(&rung.key));
        }
        Ok(cached)
    }
}
