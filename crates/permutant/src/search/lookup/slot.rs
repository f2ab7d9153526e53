//! One full table, and when it is worth getting.
//!
//! That takes two steps, each paid for by other search. Numbering the states costs
//! about as much as loading the table, and tells whether it is cached and what filling it takes.
//! Where it cannot be cached, numbering is of no use until the fastest filling is paid for too.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use crate::analysis::{Anatomy, Skeleton, Structure};
use crate::bfs::{Blueprint, Dense, FullTable, Reach, shape};
use crate::error::Result;
use crate::options::Context;
use crate::puzzle::State;
use crate::resources::{Deadline, Halt, Quota, Stop, steps_in};
use crate::search::policy::{Demand, Offer, Policy};
use crate::space::Way;
use crate::table::{Key, Store};

/// About the least that numbering the states takes.
const NUMBERING_TIME: Duration = Duration::from_millis(5);
/// A table that is filled sooner is not worth its place on disk.
const WORTH_SAVING: Duration = Duration::from_millis(20);
/// How much longer than a slow build to wait for another process that builds the same table.
const GRACE: Duration = Duration::from_secs(5);
/// The price of a table that cannot be had.
const NEVER: u64 = u64::MAX;

#[derive(Debug)]
pub(super) struct TableSlot {
    pub shape: Vec<u8>,
    /// Any target of this shape, and how many states reach it.
    origin: State,
    states: u64,
    /// What an input takes even with the table, so that only the rest of its search pays for that.
    pub walk_steps: u64,
    pub table: OnceLock<FullTable>,
    plan: OnceLock<(Arc<Blueprint>, Key)>,
    /// Held by the one thread that is taking a step.
    working: Mutex<()>,
    /// What the next step costs.
    price: AtomicU64,
    /// With the work of the other engines.
    pub policy: Policy,
}

/// What a step needs from the engine.
pub(super) struct Site<'a> {
    pub anatomy: &'a Anatomy,
    pub context: &'a Context,
    pub puzzle_name: &'a str,
}

impl TableSlot {
    /// `skeleton` is that of `origin`.
    pub fn new(skeleton: &Skeleton, origin: State, states: u64, spent: u64, store: &Store) -> Self {
        let to_number = steps_in(NUMBERING_TIME) + states / 8;
        let to_fill = steps_in(Blueprint::least_fill_time(skeleton, states, store));
        let policy = Policy::default();
        policy.record(spent as f64);
        Self {
            shape: shape(skeleton),
            origin,
            states,
            walk_steps: super::walk::steps(skeleton, states),
            table: OnceLock::new(),
            plan: OnceLock::new(),
            working: Mutex::default(),
            price: to_number.max(to_fill).into(),
            policy,
        }
    }

    /// What an input must have spent to pay for the next step; never, if that cannot be taken.
    pub fn due(&self, demand: Demand) -> u64 {
        let price = Some(self.price.load(Relaxed)).filter(|&price| price != NEVER);
        let due = |price| self.policy.due(demand, Offer { cost: price as f64, saving: 1.0 });
        price.and_then(due).map_or(NEVER, |spent| spent as u64)
    }

    pub fn give_up(&self) {
        self.price.store(NEVER, Relaxed);
    }

    /// Takes the next step, unless another thread has just done so. False if it cannot be taken.
    pub fn step(
        &self,
        site: &Site<'_>,
        demand: Demand,
        deadline: Deadline<'_>,
    ) -> Result<bool, Halt> {
        let was_numbered = self.plan.get().is_some();
        let _working = site.context.threads.resting(|| deadline.lock(&self.working))?;
        let price = self.price.load(Relaxed);
        if price == NEVER || self.table.get().is_some() || self.key().is_some() != was_numbered {
            return Ok(price != NEVER);
        }
        let result = match self.plan.get() {
            None => self.number(site, deadline),
            Some((blueprint, key)) => {
                let offer = Offer { cost: price as f64, saving: 1.0 };
                self.policy.buy(self.policy.prospect(demand), offer, deadline, || {
                    let table = self.obtain(blueprint, key, site, deadline)?;
                    let is_set = table.is_some_and(|table| self.table.set(table).is_ok());
                    Ok(is_set.then(|| self.description(site.puzzle_name)))
                })
            }
        };
        match result {
            Ok(false) => self.give_up(),
            // Numbering had too little time, and the next input should not lose its time too.
            Err(Halt::Time) if !was_numbered => self.price.store(4 * price.min(NEVER / 8), Relaxed),
            _ => {}
        }
        result
    }

    /// For a table that the user has asked for, however quickly it was filled.
    pub fn save_if_missing(
        &self,
        context: &Context,
        name: &str,
        deadline: Deadline<'_>,
    ) -> Result<()> {
        let store = &context.store;
        match self.key().filter(|key| store.size(key).is_none()).zip(self.table.get()) {
            Some((key, table)) => {
                let claim = store.claim_within(key, GRACE, deadline)?;
                store.save(&claim, &self.description(name), table.words())
            }
            None => Ok(()),
        }
    }

    pub fn description(&self, puzzle_name: &str) -> String {
        format!("{puzzle_name}: the distances of all {} states to a goal", self.states)
    }

    pub fn key(&self) -> Option<&Key> {
        self.plan.get().map(|(_, key)| key)
    }

    fn number(&self, site: &Site<'_>, deadline: Deadline<'_>) -> Result<bool, Halt> {
        let Context { budget, store, threads, .. } = site.context;
        let quota = &mut Quota::new(Structure::MOST_STEPS, budget, deadline);
        let (origin, states) = (&self.origin, self.states);
        let reach = Reach { anatomy: site.anatomy, origin, way: Way::Backward, states };
        let dense = match Dense::new(reach, threads, quota) {
            Err(Stop::Halted(halt)) => return Err(halt),
            dense => dense.ok().flatten(),
        };
        let Some(blueprint) = dense.and_then(Blueprint::new) else { return Ok(false) };
        let key = blueprint.key();
        let (bytes, price) = match store.size(&key) {
            Some(size) => (blueprint.table_bytes(), size / 2),
            None => (blueprint.fill_bytes(), steps_in(blueprint.fill_time())),
        };
        let fits = budget.could_allow(blueprint.bytes() + bytes);
        if fits {
            self.plan.get_or_init(|| (blueprint.into(), key));
            self.price.store(price, Relaxed);
        }
        Ok(fits)
    }

    /// Loads the table, or fills it and saves it if that is worth while.
    fn obtain(
        &self,
        blueprint: &Arc<Blueprint>,
        key: &Key,
        site: &Site<'_>,
        deadline: Deadline<'_>,
    ) -> Result<Option<FullTable>, Halt> {
        let Context { store, budget, threads, .. } = site.context;
        let load = || {
            let words = store.load(key, budget, threads, deadline)?;
            Ok::<_, Halt>(words.and_then(|words| FullTable::restore(blueprint, words)))
        };
        let time = blueprint.fill_time();
        if time < WORTH_SAVING && store.size(key).is_none() && !store.is_damaged(key) {
            return FullTable::fill(blueprint, site.context, deadline);
        }
        let patience = (time * 4 + GRACE).min(deadline.remaining() / 2);
        let claim = match store.load_or_claim(key, patience, deadline, load)? {
            Ok(table) => return Ok(Some(table)),
            Err(claim) => claim,
        };
        let table = FullTable::fill(blueprint, site.context, deadline)?;
        if let Some(table) = &table
            && let Err(error) =
                store.save(&claim, &self.description(site.puzzle_name), table.words())
        {
            deadline.control.warn(error.to_string());
        }
        Ok(table)
    }
}
