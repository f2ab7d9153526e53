//! When to get larger pattern databases: once the search done, or in sight, would pay for them.

use std::sync::Arc;
use std::time::Duration;

use super::probes::Probes;
use super::views::View;
use crate::analysis::Skeleton;
use crate::bound::projection::{Chooser, Database, Projection};
use crate::error::Result;
use crate::options::Context;
use crate::resources::{Halt, Watch};
use crate::table::CachedTable;

/// The most entries on each rung.
const RUNGS: [f64; 5] = [1.2e6, 2.5e7, 3.3e8, 2.5e9, 4e10];
/// The bytes that an entry takes, with its share of the further tables and of a fill.
const BYTES_FOR_AN_ENTRY: f64 = 0.29;
/// A smaller table is built about as fast as it is loaded.
const WORTH_SAVING: f64 = 2e6;

const NANOSECONDS_TO_LOAD: f64 = 0.15;

#[derive(Debug)]
pub(super) struct Ladder {
    chooser: Chooser,
    /// The rungs not yet reached, lowest first: the most entries, and the choice once it is made.
    above: Vec<(f64, Option<Vec<Projection>>)>,
    further: usize,
    pub current: Option<Arc<Probes>>,
    /// The time spent searching on the current rung.
    pub spent: Duration,
}

impl Ladder {
    pub fn new(skeleton: &Skeleton, views: &[View], context: &Context) -> Self {
        let most = context.budget.limit() as f64 / BYTES_FOR_AN_ENTRY * 0.85;
        let mut sizes: Vec<f64> = RUNGS.iter().map(|size| size.min(most)).collect();
        sizes.dedup_by(|larger, smaller| *larger < 3.0 * *smaller);
        Self {
            chooser: Chooser::new(skeleton),
            above: sizes.into_iter().map(|size| (size, None)).collect(),
            // Symmetries let one table see all the pieces.
            further: if views.len() >= 4 { 1 } else { 3 },
            current: None,
            spent: Duration::ZERO,
        }
    }

    /// The least that climbing a rung of this size could cost, in nanoseconds.
    fn least_cost(size: f64) -> f64 {
        size * NANOSECONDS_TO_LOAD
    }

    fn projections(&mut self, index: usize, skeleton: &Skeleton) -> &[Projection] {
        let (size, chosen) = &mut self.above[index];
        chosen.get_or_insert_with(|| self.chooser.choose(skeleton, *size, self.further))
    }

    /// Climbs to the highest rung that `work` pays for, or to the first. True if it did.
    pub fn climb(
        &mut self,
        work: Duration,
        skeleton: &Skeleton,
        views: &[View],
        context: &Context,
        watch: Watch<'_>,
    ) -> Result<bool, Halt> {
        let work = work.min(watch.remaining() / 2).as_nanos() as f64;
        let to_build = (2.0 + 0.25 * skeleton.moves.len() as f64) / context.threads.total() as f64;
        for index in (0..self.above.len()).rev() {
            let is_needed = index == 0 && self.current.is_none();
            if Self::least_cost(self.above[index].0) > work && !is_needed {
                continue;
            }
            let projections = self.projections(index, skeleton);
            let cost = |projection: &Projection| {
                let key = Database::key(skeleton, projection);
                let is_cached =
                    context.store.size(&key).is_some() || context.store.is_damaged(&key);
                projection.entries(skeleton)
                    * if is_cached { NANOSECONDS_TO_LOAD } else { to_build }
            };
            if projections.iter().map(cost).sum::<f64>() > work && !is_needed {
                continue;
            }
            let obtain = |projection| {
                let (database, saved) = obtain(skeleton, projection, context, watch)?;
                saved.unwrap_or_else(|error| watch.control.warn(error.to_string()));
                Ok(Arc::new(database))
            };
            match projections.iter().map(obtain).collect::<Result<Vec<_>, Halt>>() {
                Ok(databases) => {
                    (self.current, self.spent) =
                        (Some(Probes::new(&databases, views).into()), Duration::ZERO);
                    self.above.drain(..=index);
                    return Ok(true);
                }
                // Neither is likely to go better for the next input.
                Err(Halt::Memory) => self.above.truncate(index),
                Err(Halt::Time) if !is_needed => self.above.truncate(index),
                Err(halt) => return Err(halt),
            }
        }
        Ok(false)
    }

    /// Makes sure that the cache has the highest rung, and lists its tables.
    pub fn build_top(
        &mut self,
        skeleton: &Skeleton,
        context: &Context,
        watch: Watch<'_>,
    ) -> Result<Vec<CachedTable>> {
        let mut cached = Vec::new();
        let Some(top) = self.above.len().checked_sub(1) else { return Ok(cached) };
        for projection in self.projections(top, skeleton) {
            obtain(skeleton, projection, context, watch)?.1?;
            cached.extend(context.store.entry(&Database::key(skeleton, projection)));
        }
        Ok(cached)
    }
}

/// Loads a database, or builds it and says how saving it went.
fn obtain(
    skeleton: &Skeleton,
    projection: &Projection,
    context: &Context,
    watch: Watch<'_>,
) -> Result<(Database, Result<()>), Halt> {
    let Context { store, budget, threads, .. } = context;
    let mut database = Database::new(skeleton, projection, context, watch)?;
    let (key, entries) = (Database::key(skeleton, projection), projection.entries(skeleton));
    if entries < WORTH_SAVING {
        return database.fill(context, watch).map(|()| (database, Ok(())));
    }
    let mut load = || {
        Ok::<_, Halt>(
            store.load(&key, budget, threads, watch)?.is_some_and(|body| database.restore(body)),
        )
    };
    if load()? {
        return Ok((database, Ok(())));
    }
    let claim = store.claim_within(&key, Duration::from_secs_f64(5.0 + 4e-8 * entries), watch)?;
    if load()? {
        return Ok((database, Ok(())));
    }
    database.fill(context, watch)?;
    let saved = store.save(claim, &database.description(), database.body());
    Ok((database, saved))
}
