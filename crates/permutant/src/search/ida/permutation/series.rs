//! The ever larger pattern databases of one source, and what each would cost.

use std::convert::Infallible;
use std::time::Duration;

use super::goal_tables::GoalTables;
use super::sample_set::{SampleSet, Sampled};
use crate::error::Result;
use crate::heuristic::pdb::{Chooser, Database, Projection, ProjectionSeries};
use crate::options::Context;
use crate::resources::{Deadline, Halt};
use crate::table::Key;

/// The most entries on each tier. They do not depend on the memory, so that runs share their tables.
pub(super) const TIERS: [f64; 7] = [1.5e5, 2e6, 2.2e7, 2.5e8, 4e9, 3.2e10, 2.6e11];
/// A smaller table is built about as fast as it is loaded.
const WORTH_SAVING: f64 = 2e6;
/// In steps: loading a byte; and numbering a value of a coordinate, for each move.
pub(super) const TO_LOAD: f64 = 0.3;
const TO_NUMBER: f64 = 20.0;
/// Choosing a table, and measuring its views.
const TO_SAMPLE_SET: f64 = 4e6;

#[derive(Debug)]
pub(super) struct PdbOffer {
    pub projection: Projection,
    /// In steps.
    pub cost: f64,
    pub key: Key,
}

#[derive(Debug)]
pub(super) struct PdbSeries {
    source: ProjectionSeries,
    /// The most of the memory that one of its tables may take.
    share: f64,
    /// For each tier, once it has been looked at, the table that could still be had there.
    pub offers: [Option<Option<PdbOffer>>; TIERS.len()],
    /// The table in use, and the mean distance that was foretold for it.
    pub current: Option<(Sampled, f64)>,
    /// Of that table.
    pub description: String,
}

/// What a series works with.
#[derive(Clone, Copy)]
pub(super) struct PdbBuilder<'a> {
    pub target: &'a GoalTables,
    pub chooser: &'a Chooser,
    pub sample_set: &'a SampleSet,
}

/// Looks at the tiers that `work`, in steps, might pay for.
pub(super) fn look(
    all: &mut [PdbSeries],
    work: f64,
    PdbBuilder { target, chooser, .. }: PdbBuilder<'_>,
) {
    let GoalTables { outline, context, growth, .. } = target;
    let moves = outline.moves.len() as f64;
    let offer = |projection: Projection| {
        let key = Database::key(outline, &chooser.symmetries, &projection);
        let is_cached = projection.entries >= WORTH_SAVING
            && (context.store.size(&key).is_some() || context.store.is_damaged(&key));
        // The last layer but one, which a steep puzzle's table has little of, is most of the work.
        let to_fill = projection.entries * moves * (0.11 + 3.85 / growth);
        let filling = if is_cached { 0.0 } else { to_fill };
        let cost = filling + projection.bytes() * TO_LOAD + projection.values() * moves * TO_NUMBER;
        PdbOffer { projection, cost: cost + TO_SAMPLE_SET, key }
    };
    let mut due = Vec::new();
    for PdbSeries { source, share, offers, .. } in all {
        let most_bytes = *share * context.budget.limit() as f64;
        for (tier, place) in offers.iter_mut().enumerate().filter(|(_, place)| place.is_none()) {
            // The least that a table of this tier could take is loading one that is half the size.
            let is_in_reach = TO_SAMPLE_SET * 2.0 + TIERS[tier] / 8.0 * TO_LOAD < work;
            if tier == 0 || (is_in_reach && TIERS[tier - 1] / 4.0 < most_bytes) {
                due.push((place, &*source, TIERS[tier], most_bytes));
            }
        }
    }
    let Ok(()) = context.threads.for_each(due, |(place, source, entries, most_bytes)| {
        *place = Some(chooser.offer(outline, source, entries, most_bytes).map(offer));
        Ok::<_, Infallible>(())
    });
}

impl PdbSeries {
    pub fn new(source: ProjectionSeries, share: f64) -> Self {
        Self {
            source,
            share,
            offers: Default::default(),
            current: None,
            description: String::new(),
        }
    }

    /// The tiers that have a table on offer.
    pub fn offered(&self) -> impl Iterator<Item = (usize, &PdbOffer)> {
        self.offers
            .iter()
            .enumerate()
            .filter_map(|(tier, offer)| Some((tier, offer.as_ref()?.as_ref()?)))
    }

    /// Drops the offer of a table that another series has, and all smaller ones.
    pub fn forgo(&mut self, key: &Key) {
        let same = self.offered().find(|(_, offer)| offer.key == *key).map(|(tier, _)| tier);
        same.into_iter().for_each(|tier| self.offers[..=tier].fill_with(|| Some(None)));
    }

    /// Takes up the table of a tier. False if there is none, or no memory for it.
    pub fn upgrade(
        &mut self,
        tier: usize,
        builder: PdbBuilder<'_>,
        deadline: Deadline<'_>,
    ) -> Result<bool, Halt> {
        let Some(Some(offer)) = &mut self.offers[tier] else { return Ok(false) };
        match offer.obtain(builder, deadline) {
            Ok((database, saved)) => {
                saved.unwrap_or_else(|error| deadline.control.warn(error.to_string()));
                let sampled = builder.sample_set.measure(
                    database,
                    builder.target,
                    &builder.chooser.symmetries,
                );
                self.current = Some((sampled, offer.projection.depth));
                self.description = offer.projection.description(&builder.target.outline);
                self.offers[..=tier].fill_with(|| Some(None));
                Ok(true)
            }
            Err(Halt::Memory) => {
                self.offers[tier] = Some(None);
                Ok(false)
            }
            Err(halt) => Err(halt),
        }
    }
}

impl PdbOffer {
    pub fn is_saved(&self) -> bool {
        self.projection.entries >= WORTH_SAVING
    }

    /// Loads the database, or builds it and says how saving it went.
    pub fn obtain(
        &self,
        builder: PdbBuilder<'_>,
        deadline: Deadline<'_>,
    ) -> Result<(Database, Result<()>), Halt> {
        let (GoalTables { outline, context, name, .. }, Self { projection, key, .. }) =
            (builder.target, self);
        let Context { store, budget, threads, .. } = &**context;
        let mut database =
            Database::new(outline, &builder.chooser.symmetries, projection, context, deadline)?;
        let mut load = || {
            let body = store.load(key, budget, threads, deadline)?;
            Ok::<_, Halt>(body.is_some_and(|body| database.restore(body)))
        };
        let claim = match self.is_saved() {
            true => match store
                .load_or_claim(key, patience(self.cost), deadline, || Ok(load()?.then_some(())))?
            {
                Ok(()) => return Ok((database, Ok(()))),
                Err(claim) => Some(claim),
            },
            false => None,
        };
        database.fill(outline, context, deadline)?;
        let description = format!("{name}: {}", projection.description(outline));
        let saved = claim.map_or(Ok(()), |claim| store.save(&claim, &description, database.body()));
        Ok((database, saved))
    }
}

/// How long to wait for another process that builds a table of this `cost`.
pub(super) fn patience(cost: f64) -> Duration {
    Duration::from_secs_f64(5.0 + 4e-9 * cost)
}
