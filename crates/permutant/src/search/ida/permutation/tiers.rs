//! The larger pattern databases and wider perimeters that a target could have, and what each would save.

use std::sync::Arc;

use super::goal_tables::GoalTables;
use super::heuristic::PdbHeuristic;
use super::perimeter::{BYTES_FOR_A_STATE, Perimeter};
use super::sample_set::SampleSet;
use super::series::{PdbBuilder, PdbOffer, PdbSeries, TIERS, most_bytes};
use crate::heuristic::pdb::Chooser;
use crate::resources::{Deadline, Halt};
use crate::runtime::ByteBlock;
use crate::search::policy::{self, Demand, Prospect};
use crate::space::outline::OutlineSymmetry;
use crate::table::Key;

/// The perimeter starts with about this many states.
const FIRST_PERIMETER: f64 = 3000.0;
/// In steps: putting a state in the perimeter, and more for each block of it; choosing the probes anew.
const TO_INSERT: (f64, f64) = (25.0, 15.0);
/// A perimeter of this many states misses the caches of the processor, and each takes twice as long.
const UNCACHED_STATES: f64 = 1e7;
const TO_SELECT: f64 = 1e6;
/// A table is part of the plan for endless work if it saves this share of the nodes.
const WORTH_PLANNING: f64 = 0.2;

#[derive(Debug)]
pub(super) struct PdbTiers {
    chooser: Chooser,
    sample_set: SampleSet,
    series: Vec<PdbSeries>,
    perimeter: Perimeter,
    /// The radii still to come, each with the number of sequences within it.
    radii: Vec<(u32, f64)>,
    /// The power to which that number is raised, where rules forbid some of them.
    legality: f64,
    pub heuristic: Arc<PdbHeuristic>,
}

#[derive(Clone, Copy)]
enum TierStep {
    Table { series: usize, tier: usize },
    Perimeter { radii: usize },
}

impl PdbTiers {
    /// With the smallest tables.
    pub fn new(target: &GoalTables, deadline: Deadline<'_>) -> Result<Self, Halt> {
        let GoalTables { outline, context, growth, .. } = target;
        let chooser =
            Chooser::new(outline, OutlineSymmetry::all(&target.encoder, outline), *growth);
        let perimeter = Perimeter::new(outline);
        let mut this = Self {
            series: chooser.sources(outline, TIERS[0]).into_iter().map(PdbSeries::new).collect(),
            heuristic: PdbHeuristic::new(outline, &[], perimeter.clone(), &[], &context.budget)?
                .into(),
            radii: target.backward().automaton.counts(|step| outline.moves[step].cost),
            sample_set: SampleSet::new(target),
            legality: 1.0,
            perimeter,
            chooser,
        };
        let builder = PdbBuilder { target, chooser: &this.chooser, sample_set: &this.sample_set };
        this.series.iter_mut().for_each(|series| series.look(0.0, builder));
        let first = this.series.iter().flat_map(PdbSeries::offered).map(|(_, offer)| offer.cost);
        deadline.count(0, first.sum::<f64>() as u64);
        context
            .threads
            .for_each(&mut this.series, |series| series.upgrade(0, builder, deadline).map(drop))?;
        while this.perimeter.beyond() == 0
            || this.forecast(target).next().is_some_and(|r| r.1 < FIRST_PERIMETER)
        {
            this.widen(target, deadline)?;
        }
        this.regauge(target).map(|()| this)
    }

    /// The radii to come, each with about the states that its filter would be given.
    fn forecast(&self, target: &GoalTables) -> impl Iterator<Item = (u32, f64)> {
        let goals = target.outline.goals.len() as f64;
        self.radii.iter().map(move |&(radius, count)| (radius, goals * count.powf(self.legality)))
    }

    fn widen(&mut self, target: &GoalTables, deadline: Deadline<'_>) -> Result<(), Halt> {
        let (outline, next) = (&target.outline, self.forecast(target).next().ok_or(Halt::Memory)?);
        let given =
            self.perimeter.widen(next, outline, target.backward(), &target.context, deadline)?;
        let (_, count) = self.radii.remove(0);
        if count > 100.0 {
            self.legality = (given as f64 / outline.goals.len() as f64).ln() / count.ln();
        }
        Ok(())
    }

    fn regauge(&mut self, GoalTables { outline, context, .. }: &GoalTables) -> Result<(), Halt> {
        let tables: Vec<_> =
            self.series.iter().filter_map(|s| Some(&s.current.as_ref()?.0)).collect();
        let views = self.sample_set.select(&tables, self.perimeter.beyond(), outline.moves.len());
        let symmetries = &self.chooser.symmetries;
        self.heuristic = PdbHeuristic::new(
            outline,
            symmetries,
            self.perimeter.clone(),
            &views,
            &context.budget,
        )?
        .into();
        Ok(())
    }

    /// In proportion to the nodes of a search, were each series so many moves deeper.
    fn nodes(&self, gains: &[f64]) -> f64 {
        let mut weights: Vec<f64> = Vec::new();
        let floor = self.sample_set.weight(self.perimeter.beyond());
        for (series, &gain) in self.series.iter().zip(gains) {
            let (Some((table, _)), share) = (&series.current, self.sample_set.share(gain)) else {
                continue;
            };
            weights.resize(table.weights.len(), floor);
            weights
                .iter_mut()
                .zip(&table.weights)
                .for_each(|(all, own)| *all = all.min(own * share));
        }
        weights.iter().sum::<f64>().max(f64::MIN_POSITIVE)
    }

    /// Each table on offer, with the share of the nodes that it would save beyond `gains`, and its gain.
    fn savings(
        &self,
        gains: &[f64],
    ) -> impl Iterator<Item = ((usize, usize), &PdbOffer, f64, f64)> {
        let now = self.nodes(gains);
        self.series.iter().enumerate().flat_map(move |(index, series)| {
            series.offered().filter_map(move |(tier, offer)| {
                let mut gains = gains.to_vec();
                gains[index] = offer.projection.depth - series.current.as_ref()?.1;
                Some(((index, tier), offer, 1.0 - self.nodes(&gains) / now, gains[index]))
            })
        })
    }

    /// Each step that there is memory for.
    fn offers(&self, prospect: Prospect, target: &GoalTables) -> Vec<(TierStep, policy::Offer)> {
        let (GoalTables { context, outline, .. }, none) = (target, vec![0.0; self.series.len()]);
        let tables = self.savings(&none).map(|((series, tier), offer, saving, _)| {
            let saving = self.sample_set.true_saving(saving);
            (TierStep::Table { series, tier }, saving, offer.cost, offer.projection.bytes())
        });
        // Most of the moves that are tried under rules give no state.
        let blocks = (outline.width() / size_of::<ByteBlock>()) as f64;
        let to_insert =
            (TO_INSERT.0 + TO_INSERT.1 * blocks) / self.legality.powi(2).clamp(0.2, 1.0);
        let mut states = 0.0;
        let perimeters = self.forecast(target).zip(1..).map(|((radius, more), radii)| {
            states += more;
            let cost = TO_SELECT + states * to_insert * (1.0 + (states / UNCACHED_STATES).min(1.0));
            let saving =
                if cost < prospect.steps { self.heuristic.share_within(radius) } else { 0.0 };
            (TierStep::Perimeter { radii }, saving, cost, states * BYTES_FOR_A_STATE)
        });
        let fitting = tables.chain(perimeters).filter(|step| context.budget.allows(step.3 as u64));
        fitting.map(|(step, saving, cost, _)| (step, policy::Offer { cost, saving })).collect()
    }

    /// Takes the steps that `demand` pays for. Gives the share of it that is left.
    pub fn upgrade(
        &mut self,
        demand: Demand,
        target: &GoalTables,
        deadline: Deadline<'_>,
    ) -> Result<f64, Halt> {
        let (mut left, mut prospect) = (1.0, target.policy.prospect(demand));
        loop {
            let builder =
                PdbBuilder { target, chooser: &self.chooser, sample_set: &self.sample_set };
            self.series.iter_mut().for_each(|series| series.look(prospect.steps, builder));
            let Some((step, offer)) = prospect.choose(self.offers(prospect, target)) else {
                return Ok(left);
            };
            let obtain = || match step {
                TierStep::Table { series, tier } => self.take_table(series, tier, target, deadline),
                TierStep::Perimeter { radii } => {
                    match (0..radii).try_for_each(|_| self.widen(target, deadline)) {
                        // It is as wide as it will get, which may be wider than it was.
                        Err(Halt::Memory) => self.radii.clear(),
                        result => result?,
                    }
                    Ok(Some(self.describe_perimeter(target)))
                }
            };
            if target.policy.buy(prospect, offer, deadline, obtain)? {
                self.regauge(target)?;
                left *= 1.0 - offer.saving;
                prospect.steps *= 1.0 - offer.saving;
            }
        }
    }

    /// Its description; `None` if there was no memory for it.
    fn take_table(
        &mut self,
        series: usize,
        tier: usize,
        target: &GoalTables,
        deadline: Deadline<'_>,
    ) -> Result<Option<String>, Halt> {
        let builder = PdbBuilder { target, chooser: &self.chooser, sample_set: &self.sample_set };
        let offer = self.series[series].offered().find(|offer| offer.0 == tier);
        let Some(key) = offer.map(|(_, offer)| offer.key.clone()) else { return Ok(None) };
        let is_taken = self.series[series].upgrade(tier, builder, deadline)?;
        self.series.iter_mut().for_each(|other| other.forgo(&key));
        Ok(is_taken.then(|| self.series[series].description.clone()))
    }

    fn describe_perimeter(&self, target: &GoalTables) -> String {
        let radius = u64::from(self.perimeter.beyond().saturating_sub(1)) * target.outline.unit;
        format!("the states within {radius} of the goal")
    }

    pub fn note_tables(&self, target: &GoalTables, deadline: Deadline<'_>) {
        deadline.note_table(|| self.describe_perimeter(target));
        let filled = self.series.iter().filter(|series| series.current.is_some());
        filled.for_each(|series| deadline.note_table(|| series.description.clone()));
    }

    /// Drops every offer of a table that has proved too large.
    pub fn withdraw(&mut self, key: &Key) {
        let offers = self.series.iter_mut().flat_map(|series| series.offers.iter_mut().flatten());
        offers.for_each(|offer| drop(offer.take_if(|offer| offer.key == *key)));
    }

    /// The tables that endless work would earn. One as large as the memory allows is compared with
    /// several smaller ones.
    pub fn plan<'a>(&'a mut self, target: &'a GoalTables) -> (Vec<&'a PdbOffer>, PdbBuilder<'a>) {
        let builder = PdbBuilder { target, chooser: &self.chooser, sample_set: &self.sample_set };
        self.series.iter_mut().for_each(|series| series.look(f64::INFINITY, builder));
        let (this, most) = (&*self, most_bytes(&target.context));
        let within = |share: f64| {
            let (mut gains, mut taken) =
                (vec![0.0; this.series.len()], Vec::<(usize, &PdbOffer)>::new());
            loop {
                let free =
                    most - taken.iter().map(|(_, offer)| offer.projection.bytes()).sum::<f64>();
                let suits =
                    |&((series, _), offer, saving, _): &((usize, usize), &PdbOffer, f64, f64)| {
                        saving > WORTH_PLANNING
                            && offer.projection.bytes() <= free.min(share * most)
                            && taken
                                .iter()
                                .all(|(other, own)| *other != series && own.key != offer.key)
                    };
                let best = this.savings(&gains).filter(suits).max_by(|a, b| a.2.total_cmp(&b.2));
                let Some(((series, _), offer, _, gain)) = best else {
                    return (this.nodes(&gains), taken);
                };
                gains[series] = gain;
                taken.push((series, offer));
            }
        };
        let best = [1.0, 0.5, 0.25].map(within).into_iter().min_by(|a, b| a.0.total_cmp(&b.0));
        let offers = best.into_iter().flat_map(|(_, taken)| taken).map(|(_, offer)| offer);
        (
            offers.collect(),
            PdbBuilder { target, chooser: &this.chooser, sample_set: &this.sample_set },
        )
    }
}
