//! One full table, and the account of when it is worth getting.
//!
//! That takes two steps, each paid for by time spent in other search. Numbering the states costs
//! about as much as loading the table, and tells whether it is cached and what filling it takes.
//! Where it cannot be cached, numbering is of no use until the fastest filling is paid for too.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};
use std::time::Duration;

use crate::analysis::{Anatomy, Skeleton, Structure};
use crate::enumerate::{Blueprint, Dense, FullTable, Reach, shape};
use crate::error::Result;
use crate::options::Context;
use crate::puzzle::State;
use crate::resources::{Effort, Halt, Stop, Watch};
use crate::space::Way;
use crate::table::{Key, Store};

/// An input waits for no table that costs more than this many times its own search.
const PATIENCE: u32 = 4000;
/// The most by which waiting inputs multiply the time spent: they may be easier than those so far.
const MOST_FORESIGHT: u64 = 32;
/// About the least that numbering the states takes.
const NUMBERING_TIME: Duration = Duration::from_millis(5);
/// A table that is filled sooner is not worth its place on disk.
const WORTH_SAVING: Duration = Duration::from_millis(20);
/// How much longer than a slow build to wait for another process that builds the same table.
const GRACE: Duration = Duration::from_secs(5);
/// The price of a table that cannot be had.
const NEVER: u64 = u64::MAX;

#[derive(Debug)]
pub(super) struct Account {
    pub shape: Vec<u8>,
    /// Any target of this shape, and how many states reach it.
    origin: State,
    states: u64,
    pub table: OnceLock<FullTable>,
    plan: OnceLock<(Arc<Blueprint>, Key)>,
    /// Held by the one thread that is taking a step.
    working: Mutex<()>,
    /// In nanoseconds: the price of the next step, and the time spent on other search.
    price: AtomicU64,
    pub spent: AtomicU64,
    served: AtomicU64,
    /// The other searches under way, and whether a step needs the memory that they hold.
    searching: AtomicUsize,
    is_crowded: AtomicBool,
}

/// What a step needs from the engine.
pub(super) struct Site<'a> {
    pub anatomy: &'a Anatomy,
    pub context: &'a Context,
    pub puzzle_name: &'a str,
    /// Frees the memory that is only being retained.
    pub make_room: &'a dyn Fn(),
}

pub(super) fn nanoseconds(time: Duration) -> u64 {
    u64::try_from(time.as_nanos()).unwrap_or(u64::MAX)
}

impl Account {
    /// `skeleton` is that of `origin`.
    pub fn new(skeleton: &Skeleton, origin: State, states: u64, spent: u64, store: &Store) -> Self {
        let to_number = nanoseconds(NUMBERING_TIME) + states / 8;
        let to_fill = nanoseconds(Blueprint::least_fill_time(skeleton, states, store));
        Self {
            shape: shape(skeleton),
            origin,
            states,
            table: OnceLock::new(),
            plan: OnceLock::new(),
            working: Mutex::default(),
            price: to_number.max(to_fill).into(),
            spent: spent.into(),
            served: 0.into(),
            searching: 0.into(),
            is_crowded: false.into(),
        }
    }

    pub fn admit(&self) {
        self.served.fetch_add(1, Relaxed);
    }

    /// How much longer an input that has searched for `own` must do so to pay for the next step.
    /// `None` if that step cannot be taken, or not in the time left.
    pub fn owing(&self, own: Duration, waiting: usize, watch: Watch<'_>) -> Option<Duration> {
        let price = Some(self.price.load(Relaxed)).filter(|&price| price != NEVER)?;
        if self.is_crowded.load(Relaxed) {
            return Some(Duration::ZERO);
        }
        let foresight = (waiting as u64 / self.served.load(Relaxed).max(1)).min(MOST_FORESIGHT);
        let by_all = (price / (1 + foresight)).saturating_sub(self.spent.load(Relaxed));
        let price = Duration::from_nanos(price);
        let owing = Duration::from_nanos(by_all).max((price / PATIENCE).saturating_sub(own));
        (owing + 2 * price < watch.remaining()).then_some(owing)
    }

    /// Runs another search, and books its time.
    pub fn book<T>(&self, search: impl FnOnce() -> (T, Duration)) -> (T, Duration) {
        struct Leaving<'a>(&'a AtomicUsize);
        impl Drop for Leaving<'_> {
            fn drop(&mut self) {
                self.0.fetch_sub(1, Relaxed);
            }
        }
        self.searching.fetch_add(1, Relaxed);
        let _leaving = Leaving(&self.searching);
        let (result, time) = search();
        self.spent.fetch_add(nanoseconds(time), Relaxed);
        (result, time)
    }

    /// Takes the next step, unless another thread has just done so. False if it cannot be taken.
    pub fn step(&self, site: &Site<'_>, watch: Watch<'_>) -> Result<bool, Halt> {
        let was_numbered = self.plan.get().is_some();
        let _working = self.lock(site.context, watch)?;
        let price = self.price.load(Relaxed);
        if price == NEVER || self.table.get().is_some() || self.key().is_some() != was_numbered {
            return Ok(price != NEVER);
        }
        let result = self.with_room(site, watch, || match self.plan.get() {
            None => self.number(site, watch),
            Some((blueprint, key)) => {
                let table = self.obtain(blueprint, key, site, watch)?;
                Ok(table.is_some_and(|table| self.table.set(table).is_ok()))
            }
        });
        match result {
            Ok(true) => Ok(true),
            Ok(false) | Err(Halt::Memory) => {
                self.price.store(NEVER, Relaxed);
                Ok(false)
            }
            Err(halt) => {
                // The forecast was too hopeful, and the next input should not lose its time too.
                self.price.store(price.saturating_mul(4), Relaxed);
                Err(halt)
            }
        }
    }

    /// For a table that the user has asked for, however quickly it was filled.
    pub fn save_if_missing(&self, context: &Context, name: &str, watch: Watch<'_>) -> Result<()> {
        let store = &context.store;
        match self.key().filter(|key| store.size(key).is_none()).zip(self.table.get()) {
            Some((key, table)) => {
                let claim = store.claim_within(key, GRACE, watch)?;
                store.save(claim, &self.description(name), table.words())
            }
            None => Ok(()),
        }
    }

    fn description(&self, puzzle_name: &str) -> String {
        format!("{puzzle_name}: the distances of all {} states to a goal", self.states)
    }

    pub fn key(&self) -> Option<&Key> {
        self.plan.get().map(|(_, key)| key)
    }

    fn lock(&self, context: &Context, watch: Watch<'_>) -> Result<MutexGuard<'_, ()>, Halt> {
        context.threads.resting(|| watch.lock(&self.working))
    }

    /// If `work` runs out of memory, it is done again with no search beside it.
    fn with_room(
        &self,
        site: &Site<'_>,
        watch: Watch<'_>,
        mut work: impl FnMut() -> Result<bool, Halt>,
    ) -> Result<bool, Halt> {
        match work() {
            Err(Halt::Memory) => self.is_crowded.store(true, Relaxed),
            result => return result,
        }
        let is_alone = || (self.searching.load(Relaxed) == 0).then_some(());
        let result = site.context.threads.resting(|| watch.wait_for(is_alone)).and_then(|()| {
            (site.make_room)();
            work()
        });
        self.is_crowded.store(false, Relaxed);
        result
    }

    fn number(&self, site: &Site<'_>, watch: Watch<'_>) -> Result<bool, Halt> {
        let Context { budget, store, threads, .. } = site.context;
        let effort = &mut Effort::new(Structure::MOST_STEPS, budget, watch);
        let (origin, states) = (&self.origin, self.states);
        let reach = Reach { anatomy: site.anatomy, origin, way: Way::Backward, states };
        let dense = match Dense::new(reach, threads, effort) {
            Err(Stop::Halted(halt)) => return Err(halt),
            dense => dense.ok().flatten(),
        };
        let Some(blueprint) = dense.and_then(Blueprint::new) else { return Ok(false) };
        let key = blueprint.key();
        let (bytes, price) = match store.size(&key) {
            Some(size) => (blueprint.table_bytes(), size / 2),
            None => (blueprint.fill_bytes(), nanoseconds(blueprint.fill_time())),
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
        watch: Watch<'_>,
    ) -> Result<Option<FullTable>, Halt> {
        let Context { store, budget, threads, .. } = site.context;
        let load = || {
            let words = store.load(key, budget, threads, watch)?;
            Ok::<_, Halt>(words.and_then(|words| FullTable::restore(blueprint, words)))
        };
        let time = blueprint.fill_time();
        if time < WORTH_SAVING && store.size(key).is_none() && !store.is_damaged(key) {
            return FullTable::fill(blueprint, site.context, watch);
        }
        let patience = (time * 4 + GRACE).min(watch.remaining() / 2);
        let claim = match store.load_or_claim(key, patience, watch, load)? {
            Ok(table) => return Ok(Some(table)),
            Err(claim) => claim,
        };
        let table = FullTable::fill(blueprint, site.context, watch)?;
        if let Some(table) = &table
            && let Err(error) =
                store.save(claim, &self.description(site.puzzle_name), table.words())
        {
            watch.control.warn(error.to_string());
        }
        Ok(table)
    }
}
