//! The ever larger tables that a board may have for one kind of goal, and those that it has now.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

use super::rung::{NO_TABLES, Rung};
use crate::bound::sliding::{Kit, Recipe};
use crate::error::Result;
use crate::options::Context;
use crate::resources::{Halt, Watch};
use crate::runtime::lock;
use crate::search::policy::{Demand, Offer, Prospect, Usage};
use crate::table::CachedTable;

const MOST_IDLE: usize = 16;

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
    current: Mutex<Current<R>>,
    /// The rungs not yet reached, lowest first. Locked for as long as one is being climbed.
    above: Mutex<Vec<Rung<R>>>,
    /// The least search that would pay for a rung above, or for the one being climbed.
    threshold: AtomicU64,
}

#[derive(Debug)]
struct Current<R: Recipe> {
    stock: Option<Stock<R>>,
    /// See [`Rung::strength`].
    strength: f64,
    usage: Usage,
}

/// The tables that one input has of a ladder, for one pattern of its goal.
pub(super) struct Holding<R: Recipe> {
    ladder: Arc<Ladder<R>>,
    strength: f64,
    /// The share of the input's work that the ladder serves, and whether this pattern reports it.
    share: (f64, bool),
}

impl<R: Recipe> Holding<R> {
    pub fn of(ladder: &Arc<Ladder<R>>) -> Self {
        Self { ladder: ladder.clone(), strength: NO_TABLES, share: (1.0, true) }
    }

    /// For those of an input that has so many `patterns`, some of which may have one ladder.
    pub fn share_out<'a>(all: impl Iterator<Item = &'a mut Self>, patterns: usize)
    where
        R: 'a,
    {
        let mut all = Vec::from_iter(all);
        all.sort_by_key(|holding| Arc::as_ptr(&holding.ladder));
        for alike in all.chunk_by_mut(|a, b| Arc::ptr_eq(&a.ladder, &b.ladder)) {
            let share = alike.len() as f64 / patterns as f64;
            alike.iter_mut().enumerate().for_each(|(at, holding)| holding.share = (share, at == 0));
        }
    }

    /// Larger tables, if there are any or `demand` pays for them, and the share of the work they leave.
    pub fn improve(
        &mut self,
        demand: Demand,
        context: &Context,
        watch: Watch<'_>,
    ) -> Result<Option<(Stock<R>, f64)>, Halt> {
        self.ladder.climb_for(self.strength, demand.times(self.share.0), context, watch)?;
        let current = lock(&self.ladder.current);
        let Some(stock) = current.stock.clone().filter(|_| current.strength != self.strength)
        else {
            return Ok(None);
        };
        stock.iter().for_each(|table| watch.note_table(|| R::of(table).description()));
        Ok(Some((stock, std::mem::replace(&mut self.strength, current.strength) / self.strength)))
    }

    pub fn record(&self, steps: f64) {
        if let (share, true) = self.share {
            let current = &mut *lock(&self.ladder.current);
            current.usage.record(steps * share * self.strength / current.strength);
        }
    }
}

impl<R: Recipe> Ladder<R> {
    fn new(kits: Vec<Kit<R>>) -> Self {
        let current = Current { stock: None, strength: NO_TABLES, usage: Usage::default() }.into();
        Self { kits, current, above: Mutex::default(), threshold: 0.into() }
    }

    /// Makes these the tables for good.
    #[cfg(test)]
    pub fn pin(&self, tables: impl IntoIterator<Item = R::Table>) {
        let current = &mut *lock(&self.current);
        current.stock = Some(tables.into_iter().map(Arc::new).collect());
        current.strength *= 8.0;
        self.threshold.store(u64::MAX, Relaxed);
    }

    pub fn current(&self) -> Option<Stock<R>> {
        lock(&self.current).stock.clone()
    }

    /// `demand` is that with tables of this `strength`.
    fn climb_for(
        &self,
        strength: f64,
        demand: Demand,
        context: &Context,
        watch: Watch<'_>,
    ) -> Result<(), Halt> {
        let prospect = || {
            let current = lock(&self.current);
            // Another input has got tables that this one has yet to try.
            (current.strength == strength).then(|| current.usage.prospect(demand))
        };
        let least = Offer { cost: self.threshold.load(Relaxed) as f64, saving: 1.0 };
        if !prospect().is_some_and(|prospect| prospect.pays_for(least)) {
            return Ok(());
        }
        let mut above = context.threads.resting(|| watch.lock(&self.above))?;
        if self.threshold.load(Relaxed) == 0 {
            *above = Rung::all(&self.kits, context);
        }
        let offer = |rung: &Rung<R>| {
            let (held, strength) =
                (self.current().unwrap_or_default(), lock(&self.current).strength);
            Offer { cost: rung.cost(&held, context), saving: 1.0 - strength / rung.strength }
        };
        let mut result = Ok(());
        if let Some(prospect) = prospect()
            && let Some(chosen) = prospect.choose(above.iter().map(offer).enumerate())
        {
            result = self.climb(&mut above, chosen, prospect, context, watch);
        }
        let thresholds = above.iter().map(offer).map(|o| (o.cost / o.saving.max(1e-3)) as u64 + 1);
        self.threshold.store(thresholds.min().unwrap_or(u64::MAX), Relaxed);
        result
    }

    fn climb(
        &self,
        above: &mut Vec<Rung<R>>,
        (index, offer): (usize, Offer),
        prospect: Prospect,
        context: &Context,
        watch: Watch<'_>,
    ) -> Result<(), Halt> {
        match above[index].obtain(&self.current().unwrap_or_default(), context, watch) {
            Ok((stock, saved)) => {
                saved.unwrap_or_else(|error| watch.control.warn(error.to_string()));
                let names = || Vec::from_iter(above[index].recipes().map(R::description));
                prospect.book(offer, watch, || format!("the tables of {}", names().join("; ")));
                let current = &mut *lock(&self.current);
                (current.stock, current.strength) = (Some(stock), above[index].strength);
                current.usage.rescale(1.0 - offer.saving);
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
