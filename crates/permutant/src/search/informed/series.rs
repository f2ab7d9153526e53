//! The ever larger pattern databases of one source, and what each would cost.

use std::time::Duration;

use super::survey::{Survey, Surveyed};
use super::target::Target;
use crate::bound::projection::{Chooser, Database, Projection, Source};
use crate::error::Result;
use crate::options::Context;
use crate::resources::{Halt, Watch};
use crate::table::Key;

/// The most entries on each rung. They do not depend on the memory, so that runs share their tables.
pub(super) const RUNGS: [f64; 7] = [1.5e5, 2e6, 2.2e7, 2.5e8, 4e9, 3.2e10, 2.6e11];
/// A table is at most this share of the memory. The rest is for the others, and for the last rung.
const MOST_SHARE: f64 = 0.91;
/// A smaller table is built about as fast as it is loaded.
const WORTH_SAVING: f64 = 2e6;
/// In steps: loading a byte; and numbering a value of a coordinate, for each move.
const TO_LOAD: f64 = 0.8;
const TO_NUMBER: f64 = 40.0;
/// Choosing a table, and measuring its views.
const TO_SURVEY: f64 = 4e6;

#[derive(Debug)]
pub(super) struct Offer {
    pub projection: Projection,
    /// In steps.
    pub cost: f64,
    pub key: Key,
}

#[derive(Debug)]
pub(super) struct Series {
    source: Source,
    /// For each rung, once it has been looked at, the table that could still be had there.
    pub offers: [Option<Option<Offer>>; RUNGS.len()],
    /// The table in use, and the mean distance that was foretold for it.
    pub current: Option<(Surveyed, f64)>,
    /// Of that table.
    pub description: String,
}

/// What a series works with.
#[derive(Clone, Copy)]
pub(super) struct Workshop<'a> {
    pub target: &'a Target,
    pub chooser: &'a Chooser,
    pub survey: &'a Survey,
}

pub(super) fn most_bytes(context: &Context) -> f64 {
    MOST_SHARE * context.budget.limit() as f64
}

impl Series {
    pub fn new(source: Source) -> Self {
        Self { source, offers: Default::default(), current: None, description: String::new() }
    }

    /// Looks at the rungs that `work`, in steps, might pay for.
    pub fn look(&mut self, work: f64, Workshop { target, chooser, .. }: Workshop<'_>) {
        let Target { outline, context, growth, .. } = target;
        let moves = outline.moves.len() as f64;
        for (rung, &entries) in RUNGS.iter().enumerate() {
            // The least that a table of this rung could take is loading one that is half the size.
            let is_in_reach = rung == 0 || TO_SURVEY * 2.0 + entries / 8.0 * TO_LOAD < work;
            let is_in_memory = || rung == 0 || RUNGS[rung - 1] / 4.0 < most_bytes(context);
            if self.offers[rung].is_some() || !is_in_reach || !is_in_memory() {
                continue;
            }
            let offer = |projection: Projection| {
                let key = Database::key(outline, &chooser.symmetries, &projection);
                let is_cached = projection.entries >= WORTH_SAVING
                    && (context.store.size(&key).is_some() || context.store.is_damaged(&key));
                // The last layer but one, which a steep puzzle's table has little of, is most of the work.
                let to_fill = projection.entries * moves * (0.2 + 7.0 / growth);
                let filling = if is_cached { 0.0 } else { to_fill };
                let cost = filling
                    + projection.bytes() * TO_LOAD
                    + projection.values() * moves * TO_NUMBER;
                Offer { projection, cost: cost + TO_SURVEY, key }
            };
            let projection = chooser.offer(outline, &self.source, entries, most_bytes(context));
            self.offers[rung] = Some(projection.map(offer));
        }
    }

    /// The rungs that have a table on offer.
    pub fn offered(&self) -> impl Iterator<Item = (usize, &Offer)> {
        self.offers
            .iter()
            .enumerate()
            .filter_map(|(rung, offer)| Some((rung, offer.as_ref()?.as_ref()?)))
    }

    /// Drops the offer of a table that another series has, and all smaller ones.
    pub fn forgo(&mut self, key: &Key) {
        let same = self.offered().find(|(_, offer)| offer.key == *key).map(|(rung, _)| rung);
        same.into_iter().for_each(|rung| self.offers[..=rung].fill_with(|| Some(None)));
    }

    /// Takes up the table of a rung. False if there is none, or no memory for it.
    pub fn climb(
        &mut self,
        rung: usize,
        shop: Workshop<'_>,
        watch: Watch<'_>,
    ) -> Result<bool, Halt> {
        let Some(Some(offer)) = &mut self.offers[rung] else { return Ok(false) };
        match offer.obtain(shop, watch) {
            Ok((database, saved)) => {
                saved.unwrap_or_else(|error| watch.control.warn(error.to_string()));
                let surveyed =
                    shop.survey.measure(database, &shop.target.outline, &shop.chooser.symmetries);
                self.current = Some((surveyed, offer.projection.depth));
                self.description = offer.projection.description(&shop.target.outline);
                self.offers[..=rung].fill_with(|| Some(None));
                Ok(true)
            }
            Err(Halt::Memory) => {
                self.offers[rung] = Some(None);
                Ok(false)
            }
            Err(halt) => {
                // The forecast was too hopeful, and the next input should not lose its time too.
                offer.cost *= 4.0;
                Err(halt)
            }
        }
    }
}

impl Offer {
    pub fn is_saved(&self) -> bool {
        self.projection.entries >= WORTH_SAVING
    }

    /// Loads the database, or builds it and says how saving it went.
    pub fn obtain(
        &self,
        shop: Workshop<'_>,
        watch: Watch<'_>,
    ) -> Result<(Database, Result<()>), Halt> {
        let (Target { outline, context, name, .. }, Self { projection, key, .. }) =
            (shop.target, self);
        let Context { store, budget, threads, .. } = &**context;
        let mut database =
            Database::new(outline, &shop.chooser.symmetries, projection, (context, watch))?;
        let mut load = || {
            let body = store.load(key, budget, threads, watch)?;
            Ok::<_, Halt>(body.is_some_and(|body| database.restore(body)))
        };
        let claim = match self.is_saved() {
            true => match store
                .load_or_claim(key, self.patience(), watch, || Ok(load()?.then_some(())))?
            {
                Ok(()) => return Ok((database, Ok(()))),
                Err(claim) => Some(claim),
            },
            false => None,
        };
        database.fill(outline, context, watch)?;
        let description = format!("{name}: {}", projection.description(outline));
        let saved = claim.map_or(Ok(()), |claim| store.save(claim, &description, database.body()));
        Ok((database, saved))
    }

    /// How long to wait for another process that builds the same table.
    fn patience(&self) -> Duration {
        Duration::from_secs_f64(5.0 + 4e-9 * self.cost)
    }
}
