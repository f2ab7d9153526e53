//! The ever larger tables that a board may have for one kind of goal, and those that it has now.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

use super::tier::{NO_TABLES, Tier};
use crate::error::Result;
use crate::heuristic::sliding::{Split, TableSpec, TierSpec, UnrankedTables};
use crate::options::Context;
use crate::perm::ColdSort;
use crate::resources::{Deadline, Halt};
use crate::runtime::lock;
use crate::search::policy::{Demand, Offer, Policy, Prospect};
use crate::table::CachedTable;

const MOST_IDLE: usize = 16;
/// What unranked tables cost for each byte, which is mostly the system's clearing of it, and the share of the
/// time that they save.
const UNRANKED: Offer = Offer { cost: 4.0, saving: 0.5 };

/// The tables of one tier.
pub(super) type TableSet<R> = Arc<[Arc<<R as TableSpec>::Table>]>;

/// A set of tiers for each key `K`. Only the latest few are kept once nothing else holds them.
#[derive(Debug)]
pub(super) struct TiersByGoal<K, R: TableSpec>(Mutex<Vec<(K, Arc<TableTiers<R>>)>>);

impl<K, R: TableSpec> Default for TiersByGoal<K, R> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Clone + PartialEq, R: TableSpec> TiersByGoal<K, R> {
    pub fn get(&self, key: &K, specs: impl FnOnce() -> Vec<TierSpec<R>>) -> Arc<TableTiers<R>> {
        let mut all_tiers = lock(&self.0);
        let tiers = match all_tiers.iter().position(|(known, _)| known == key) {
            Some(index) => all_tiers.remove(index).1,
            None => Arc::new(TableTiers::new(specs())),
        };
        let mut idle =
            (0..all_tiers.len()).rev().filter(|&i| Arc::strong_count(&all_tiers[i].1) == 1);
        if let Some(index) = idle.nth(MOST_IDLE) {
            all_tiers.remove(index);
        }
        all_tiers.push((key.clone(), tiers.clone()));
        tiers
    }
}

/// The tables of one kind of goal.
#[derive(Debug)]
pub(super) struct TableTiers<R: TableSpec> {
    specs: Vec<TierSpec<R>>,
    current: Mutex<Current<R>>,
    /// The tiers not yet reached, lowest first. Locked for as long as one is being built.
    above: Mutex<Vec<Tier<R>>>,
    /// The least search that would pay for a tier above, or for the one being built.
    threshold: AtomicU64,
    policy: Policy,
}

#[derive(Debug)]
struct Current<R: TableSpec> {
    set: Option<TableSet<R>>,
    /// See [`Tier::strength`].
    strength: f64,
}

/// The tables that one input has of a set of tiers, for one pattern of its goal.
pub(super) struct Holding<R: TableSpec> {
    tiers: Arc<TableTiers<R>>,
    strength: f64,
    /// The share of the input's work that the set of tiers serves, and whether this pattern reports it.
    share: (f64, bool),
}

impl<R: TableSpec> Holding<R> {
    pub fn of(tiers: &Arc<TableTiers<R>>) -> Self {
        Self { tiers: tiers.clone(), strength: NO_TABLES, share: (1.0, true) }
    }

    /// For those of an input that has so many `patterns`, some of which may have one set of tiers.
    pub fn share_out<'a>(all: impl Iterator<Item = &'a mut Self>, patterns: usize)
    where
        R: 'a,
    {
        let mut all = Vec::from_iter(all);
        all.cold_sort_by_key(|holding| Arc::as_ptr(&holding.tiers));
        for alike in all.chunk_by_mut(|a, b| Arc::ptr_eq(&a.tiers, &b.tiers)) {
            let share = alike.len() as f64 / patterns as f64;
            alike.iter_mut().enumerate().for_each(|(at, holding)| holding.share = (share, at == 0));
        }
    }

    /// Larger tables, if there are any or `demand` pays for them, and the share of the work they leave.
    pub fn improve(
        &mut self,
        demand: Demand,
        context: &Context,
        deadline: Deadline<'_>,
    ) -> Result<Option<(TableSet<R>, f64)>, Halt> {
        self.tiers.upgrade_for(self.strength, demand.times(self.share.0), context, deadline)?;
        let current = lock(&self.tiers.current);
        let Some(set) = current.set.clone().filter(|_| current.strength != self.strength) else {
            return Ok(None);
        };
        set.iter().for_each(|table| deadline.note_table(|| R::of(table).description()));
        Ok(Some((set, std::mem::replace(&mut self.strength, current.strength) / self.strength)))
    }

    pub fn record(&self, steps: f64) {
        if let (share, true) = self.share {
            let current = lock(&self.tiers.current);
            self.tiers.policy.record(steps * share * self.strength / current.strength);
        }
    }

    pub fn spending(&self) -> u64 {
        if self.share.1 { self.tiers.policy.spending() } else { 0 }
    }
}

impl Holding<Split> {
    /// Gives several partitions their [`UnrankedTables`], if `demand` pays for those. The trees take them up
    /// as they are, and visit the same nodes.
    pub fn unrank(
        &self,
        demand: Demand,
        context: &Context,
        deadline: Deadline<'_>,
    ) -> Result<(), Halt> {
        let TableTiers { policy, above, current, threshold, .. } = &*self.tiers;
        let is_wanted = |set: &TableSet<Split>| set.len() > 1 && set[0].unranked.get().is_none();
        let Some(set) = self.tiers.current().filter(is_wanted) else { return Ok(()) };
        let Some(bytes) = UnrankedTables::bytes(&set) else { return Ok(()) };
        let offer = Offer { cost: UNRANKED.cost * bytes as f64, ..UNRANKED };
        let prospect = policy.prospect(demand.times(self.share.0));
        let is_due = || {
            // They would leave no memory for a higher tier.
            threshold.load(Relaxed) == u64::MAX
                && lock(current).strength == self.strength
                && prospect.pays_for(offer)
                && context.budget.allows(bytes)
        };
        if is_due() || policy.is_worth_a_wait(prospect) {
            let _building = context.threads.resting(|| deadline.lock(above))?;
            if is_wanted(&set) && is_due() {
                policy.buy(prospect, offer, deadline, || {
                    let tables = UnrankedTables::of(&set, context, deadline)?;
                    let is_set = tables.is_some_and(|own| set[0].unranked.set(own).is_ok());
                    Ok(is_set.then(|| "copies of the tables that are read without ranking".into()))
                })?;
            }
        }
        Ok(())
    }
}

impl<R: TableSpec> TableTiers<R> {
    fn new(specs: Vec<TierSpec<R>>) -> Self {
        let current = Current { set: None, strength: NO_TABLES }.into();
        Self {
            specs,
            current,
            above: Mutex::default(),
            threshold: 0.into(),
            policy: Policy::for_skewed_work(),
        }
    }

    /// Makes these the tables for good.
    #[cfg(test)]
    pub fn pin(&self, tables: impl IntoIterator<Item = R::Table>) {
        let current = &mut *lock(&self.current);
        current.set = Some(tables.into_iter().map(Arc::new).collect());
        current.strength *= 8.0;
        self.threshold.store(u64::MAX, Relaxed);
    }

    pub fn current(&self) -> Option<TableSet<R>> {
        lock(&self.current).set.clone()
    }

    /// `demand` is that with tables of this `strength`.
    fn upgrade_for(
        &self,
        strength: f64,
        demand: Demand,
        context: &Context,
        deadline: Deadline<'_>,
    ) -> Result<(), Halt> {
        let prospect = || {
            let current = lock(&self.current);
            // Another input has got tables that this one has yet to try.
            (current.strength == strength).then(|| self.policy.prospect(demand))
        };
        let least = Offer { cost: self.threshold.load(Relaxed) as f64, saving: 1.0 };
        if !prospect()
            .is_some_and(|sight| sight.pays_for(least) || self.policy.is_worth_a_wait(sight))
        {
            return Ok(());
        }
        let mut above = context.threads.resting(|| deadline.lock(&self.above))?;
        if self.threshold.load(Relaxed) == 0 {
            *above = Tier::all(&self.specs, context);
        }
        let offer = |tier: &Tier<R>| {
            let (held, strength) =
                (self.current().unwrap_or_default(), lock(&self.current).strength);
            Offer { cost: tier.cost(&held, context), saving: 1.0 - strength / tier.strength }
        };
        let mut result = Ok(());
        if let Some(prospect) = prospect()
            && let Some(chosen) = prospect.choose(above.iter().map(offer).enumerate())
        {
            result = self.upgrade(&mut above, chosen, prospect, context, deadline);
        }
        let thresholds = above.iter().map(offer).map(|o| (o.cost / o.saving.max(1e-3)) as u64 + 1);
        self.threshold.store(thresholds.min().unwrap_or(u64::MAX), Relaxed);
        result
    }

    fn upgrade(
        &self,
        above: &mut Vec<Tier<R>>,
        (index, offer): (usize, Offer),
        prospect: Prospect,
        context: &Context,
        deadline: Deadline<'_>,
    ) -> Result<(), Halt> {
        let bought = self.policy.buy(prospect, offer, deadline, || {
            let tier = &above[index];
            let (set, saved) =
                tier.obtain(&self.current().unwrap_or_default(), context, deadline)?;
            saved.unwrap_or_else(|error| deadline.control.warn(error.to_string()));
            *lock(&self.current) = Current { set: Some(set), strength: tier.strength };
            let names = Vec::from_iter(tier.recipes().map(R::description));
            Ok(Some(format!("the tables of {}", names.join("; "))))
        });
        match bought {
            Ok(_) => drop(above.drain(..=index)),
            Err(Halt::Memory) => above.truncate(index),
            Err(halt) => return Err(halt),
        }
        Ok(())
    }

    /// Makes sure that the cache has every tier that fits, and lists their tables.
    pub fn build_all(&self, context: &Context, deadline: Deadline<'_>) -> Result<Vec<CachedTable>> {
        let (mut recipes, mut held) = (Vec::new(), Vec::new());
        for tier in Tier::all(&self.specs, context).iter().filter(|tier| tier.is_saved) {
            held.retain(|table: &Arc<R::Table>| tier.recipes().any(|own| own == R::of(table)));
            match tier.obtain(&held, context, deadline) {
                Err(Halt::Memory) => break,
                obtained => {
                    let (set, saved) = obtained?;
                    saved?;
                    held = set.to_vec();
                }
            }
            let new: Vec<R> =
                tier.recipes().filter(|own| !recipes.contains(*own)).cloned().collect();
            recipes.extend(new);
        }
        Ok(recipes.iter().filter_map(|recipe| context.store.entry(&recipe.key())).collect())
    }
}
