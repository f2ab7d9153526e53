//! One set of tables that a search may take up: what it costs, and getting it.

use std::sync::Arc;
use std::time::Duration;

use super::tiers::TableSet;
use crate::error::Result;
use crate::heuristic::sliding::{Forecast, TableSpec, TierSpec};
use crate::options::Context;
use crate::resources::{Deadline, Halt, steps_in};

/// How much longer than a slow build to wait for another process that builds the same table.
const GRACE: Duration = Duration::from_secs(5);
/// A search gets faster by about this power of what its tables take to build.
const RETURNS: f64 = 0.55;
/// The smallest tables take longer to set up than to fill, so the others are this much stronger still.
const OVER_THE_SMALLEST: f64 = 1.8;
/// The strength of the heuristic that needs no table.
pub(super) const NO_TABLES: f64 = 250.0;

#[derive(Debug)]
pub(super) struct Tier<R> {
    parts: Vec<(R, Forecast)>,
    pub is_saved: bool,
    /// In proportion to the speed of a search with it.
    pub strength: f64,
}

impl<R: TableSpec> Tier<R> {
    /// The tiers that fit in memory and are worth a stop.
    pub fn all(specs: &[TierSpec<R>], context: &Context) -> Vec<Self> {
        let tier = |spec: &TierSpec<R>| {
            let parts =
                spec.recipes.iter().map(|recipe| Some((recipe.clone(), recipe.forecast()?)));
            let parts: Vec<_> = parts.collect::<Option<_>>()?;
            let steps = steps_in(parts.iter().map(|(_, forecast)| forecast.build_time).sum());
            let strength = (steps as f64).powf(RETURNS).max(2.0 * NO_TABLES)
                * if spec.is_saved { OVER_THE_SMALLEST } else { 1.0 };
            let tier = Self { parts, is_saved: spec.is_saved, strength };
            tier.fits(context).then_some((tier, spec.is_stopgap))
        };
        let mut tiers: Vec<(Self, bool)> = specs.iter().filter_map(tier).collect();
        let highest = tiers.pop();
        tiers.retain(|&(_, is_stopgap)| !is_stopgap);
        tiers.into_iter().chain(highest).map(|(tier, _)| tier).collect()
    }

    fn fits(&self, context: &Context) -> bool {
        let held: u64 = self.parts.iter().map(|(_, forecast)| forecast.load_bytes).sum();
        self.parts.iter().all(|(recipe, forecast)| {
            context.budget.allows(held + forecast.build_bytes - forecast.load_bytes)
                || (context.store.size(&recipe.key()).is_some() && context.budget.allows(held))
        })
    }

    pub fn recipes(&self) -> impl Iterator<Item = &R> {
        self.parts.iter().map(|(recipe, _)| recipe)
    }

    /// In steps, of the tables that are not `held` already.
    pub fn cost(&self, held: &[Arc<R::Table>], context: &Context) -> f64 {
        let lacking = self.parts.iter().filter(|part| !held.iter().any(|t| *R::of(t) == part.0));
        let time = |(recipe, forecast): &(R, Forecast)| {
            let is_cached = self.is_saved && context.store.size(&recipe.key()).is_some();
            if is_cached { forecast.load_time } else { forecast.build_time }
        };
        steps_in(lacking.map(time).sum()) as f64
    }

    /// Takes each table from `held`, or loads it, or builds it. Says how saving the new ones went.
    pub fn obtain(
        &self,
        held: &[Arc<R::Table>],
        context: &Context,
        deadline: Deadline<'_>,
    ) -> Result<(TableSet<R>, Result<()>), Halt> {
        let (mut kin, mut set, mut all_saved) = (held.to_vec(), Vec::new(), Ok(()));
        for part in &self.parts {
            if let Some(table) = held.iter().find(|table| *R::of(table) == part.0) {
                set.push(table.clone());
                continue;
            }
            let (table, saved) = self.obtain_one(part, &kin, context, deadline)?;
            all_saved = all_saved.and(saved);
            set.push(Arc::new(table));
            kin.extend(set.last().cloned());
        }
        Ok((set.into(), all_saved))
    }

    fn obtain_one(
        &self,
        (recipe, forecast): &(R, Forecast),
        kin: &[Arc<R::Table>],
        context: &Context,
        deadline: Deadline<'_>,
    ) -> Result<(R::Table, Result<()>), Halt> {
        let (Context { store, budget, threads, .. }, key) = (context, recipe.key());
        if !self.is_saved {
            return Ok((recipe.build(kin, context, deadline)?, Ok(())));
        }
        let load = || match store.load(&key, budget, threads, deadline)? {
            Some(body) => recipe.restore(body, kin, context, deadline),
            None => Ok(None),
        };
        let claim =
            match store.load_or_claim(&key, forecast.build_time * 4 + GRACE, deadline, load)? {
                Ok(table) => return Ok((table, Ok(()))),
                Err(claim) => claim,
            };
        let table = recipe.build(kin, context, deadline)?;
        let saved = store.save(&claim, &recipe.description(), R::body(&table));
        Ok((table, saved))
    }
}
