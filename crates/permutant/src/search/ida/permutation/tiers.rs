//! The larger pattern databases and wider perimeters that a target could have, and what each would save.

use std::sync::Arc;

use super::goal_tables::GoalTables;
use super::heuristic::PdbHeuristic;
use super::perimeter::PerimeterSeries;
use super::sample_set::{SAMPLES, SampleSet};
use super::series::{PdbBuilder, PdbOffer, PdbSeries, TIERS, look};
use crate::heuristic::pdb::Chooser;
use crate::resources::{Deadline, Halt};
use crate::search::policy::{self, Demand, Prospect};
use crate::space::outline::OutlineSymmetry;
use crate::table::Key;

/// What is guessed of the smallest pattern databases, as choosing them is much of their cost.
const FIRST_TABLES: policy::Offer = policy::Offer { cost: 1.5e7, saving: 0.9 };
/// A perimeter starts with about this many states.
const FIRST_PERIMETER: f64 = 3000.0;
/// One of this many tells well enough how wide it can get.
const TELLING_PERIMETER: f64 = 1e6;
/// Once a perimeter that looks ahead passes this share of the search, pattern databases are offered too.
const MOST_PASSED: f64 = 0.3;
/// The samples undervalue a pattern database for an input that is farther than they are. So one that
/// costs at most this share of a plain perimeter is got first, and tells better what larger ones would save.
const BEFORE_A_PERIMETER: f64 = 0.1;
/// The steps of choosing the probes anew.
const TO_SELECT: f64 = 1e6;
/// A pattern database is at most this share of the memory. The rest is for the others, and for the last tier.
const MOST_SHARE: f64 = 0.91;
/// The same beside a perimeter that looks ahead, which makes better use of the memory.
const LESSER_SHARE: f64 = 0.06;
/// A table is part of the plan for endless work if it saves this share of the nodes.
const WORTH_PLANNING: f64 = 0.2;

#[derive(Debug)]
pub(super) struct PdbTiers {
    chooser: Chooser,
    sample_set: SampleSet,
    series: Vec<PdbSeries>,
    /// The plain one, and perhaps one that looks ahead.
    perimeters: Vec<PerimeterSeries>,
    pub heuristic: Arc<PdbHeuristic>,
}

#[derive(Clone, Copy)]
enum TierStep {
    Table { series: usize, tier: usize },
    Perimeter { series: usize, radii: usize },
}

/// The work ahead, in steps, at which the first pattern databases are got. Where sequences grow fast, a
/// perimeter alone reaches as far and sooner; and it heeds the rules, which they ignore.
fn before_tables(GoalTables { growth, outline, .. }: &GoalTables) -> f64 {
    (6e6 * growth).min(7e7) * if outline.rules.is_empty() { 1.0 } else { 5.0 }
}

impl PdbTiers {
    /// With the smallest perimeters, and no pattern database.
    pub fn new(target: &GoalTables, deadline: Deadline<'_>) -> Result<Self, Halt> {
        let GoalTables { outline, context, growth, .. } = target;
        let chooser = Chooser::new(
            outline,
            OutlineSymmetry::all(&target.encoder, outline, &context.threads),
            *growth,
        );
        let mut this = Self {
            series: Vec::new(),
            heuristic: PdbHeuristic::new(outline, &[], Vec::new(), &[], &context.budget)?.into(),
            sample_set: SampleSet::new(target),
            perimeters: PerimeterSeries::all(target, &chooser.symmetries)?,
            chooser,
        };
        for series in &mut this.perimeters {
            series.widen_to(FIRST_PERIMETER, target, deadline)?;
        }
        this.regauge(target).map(|()| this)
    }

    /// Chooses the series, and gets the smallest table of each, unless that is done.
    pub fn take_first_tables(
        &mut self,
        target: &GoalTables,
        deadline: Deadline<'_>,
    ) -> Result<(), Halt> {
        if !self.series.is_empty() {
            return Ok(());
        }
        let share = if self.perimeters.len() > 1 { LESSER_SHARE } else { MOST_SHARE };
        let sources = self.chooser.sources(&target.outline, TIERS[0]).into_iter();
        let mut all = Vec::from_iter(sources.map(|source| PdbSeries::new(source, share)));
        let builder = PdbBuilder { target, chooser: &self.chooser, sample_set: &self.sample_set };
        look(&mut all, 0.0, builder);
        let first = |series: &mut PdbSeries| series.upgrade(0, builder, deadline).map(drop);
        target.context.threads.for_each(&mut all, first)?;
        self.series = all;
        let old = self.heuristic.clone();
        self.regauge(target)?;
        // The old one knows where its nodes lie.
        if !self.heuristic.has_probes() {
            self.heuristic = old;
        }
        Ok(())
    }

    pub fn symmetries(&self) -> &[OutlineSymmetry] {
        &self.chooser.symmetries
    }

    /// Makes the heuristic of the present tables.
    pub fn regauge(
        &mut self,
        GoalTables { outline, context, .. }: &GoalTables,
    ) -> Result<(), Halt> {
        let tables: Vec<_> =
            self.series.iter().filter_map(|s| Some(&s.current.as_ref()?.0)).collect();
        let perimeters = Vec::from_iter(self.perimeters.iter().map(|s| s.perimeter.clone()));
        let views = self.sample_set.select(&tables, perimeters[0].beyond(), outline.moves.len());
        let symmetries = &self.chooser.symmetries;
        self.heuristic =
            PdbHeuristic::new(outline, symmetries, perimeters, &views, &context.budget)?.into();
        Ok(())
    }

    /// The share of the search that a perimeter which looks ahead passes, and so no wider one would save.
    /// It is large for states near the subgroup.
    fn share_passed(&self, series: &PerimeterSeries) -> Option<f64> {
        let within = series.perimeter.beyond().saturating_sub(2);
        series.perimeter.twins().map(|_| self.heuristic.share_within(within))
    }

    /// In proportion to the nodes of a search, were each series so many moves deeper.
    fn nodes(&self, gains: &[f64]) -> f64 {
        let mut weights = [self.sample_set.weight(self.perimeters[0].perimeter.beyond()); SAMPLES];
        for (series, &gain) in self.series.iter().zip(gains) {
            let (Some((table, _)), share) = (&series.current, self.sample_set.share(gain)) else {
                continue;
            };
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
        let none = vec![0.0; self.series.len()];
        // Where looking ahead works, it saves far more than a pattern database of the same cost.
        let passed = self.perimeters.iter().find_map(|series| self.share_passed(series));
        let fitting = self.savings(&none).filter(|(_, offer, ..)| {
            passed.is_none_or(|share| share > MOST_PASSED)
                && target.context.budget.allows(offer.projection.bytes() as u64)
        });
        let mut offers = Vec::from_iter(fitting.map(|((series, tier), offer, saving, _)| {
            let saving = self.sample_set.true_saving(saving);
            (TierStep::Table { series, tier }, policy::Offer { cost: offer.cost, saving })
        }));
        for (series, own) in self.perimeters.iter().enumerate() {
            let saving =
                |radius: u32| match (self.heuristic.share_within(radius), self.share_passed(own)) {
                    (within, None) => within,
                    (within, Some(passed)) => {
                        within.midpoint(self.heuristic.share_within(radius + 1)) - passed
                    }
                };
            let mut cost = TO_SELECT;
            offers.extend(own.offers(target).zip(1..).map_while(|(filter, radii)| {
                cost += filter.cost;
                let offer = (cost < prospect.steps)
                    .then(|| policy::Offer { cost, saving: saving(filter.radius) })?;
                Some((TierStep::Perimeter { series, radii }, offer))
            }));
        }
        offers
    }

    /// Takes the steps that `demand` pays for. Gives the share of it that is left.
    pub fn upgrade(
        &mut self,
        demand: Demand,
        target: &GoalTables,
        deadline: Deadline<'_>,
    ) -> Result<f64, Halt> {
        let (mut left, mut prospect, mut has_tried) = (1.0, target.policy.prospect(demand), false);
        loop {
            let builder =
                PdbBuilder { target, chooser: &self.chooser, sample_set: &self.sample_set };
            look(&mut self.series, prospect.steps, builder);
            let offers = self.offers(prospect, target);
            let chosen = prospect.choose(offers.iter().copied());
            // Many short rounds gain less from them than one long one.
            let searching = (left * demand.next).max(prospect.steps / 4.0);
            let ahead = chosen.map_or(searching, |(_, offer)| offer.cost);
            if self.series.is_empty() && ahead > before_tables(target) {
                target.policy.buy(prospect, FIRST_TABLES, deadline, || {
                    self.take_first_tables(target, deadline)?;
                    Ok(Some("the smallest pattern databases".into()))
                })?;
                // What they save has to be measured before any more is bought.
                if self.heuristic.has_probes() {
                    return Ok(left);
                }
                continue;
            }
            let Some((step, offer)) = chosen else { return Ok(left) };
            let cheap = offers.into_iter().filter_map(|(step, other)| match step {
                TierStep::Table { series, tier }
                    if other.cost <= BEFORE_A_PERIMETER * offer.cost =>
                {
                    Some((series, tier, other.cost))
                }
                _ => None,
            });
            if let TierStep::Perimeter { series: 0, .. } = step
                && let Some((series, tier, cost)) = cheap.max_by(|a, b| a.2.total_cmp(&b.2))
                && !std::mem::replace(&mut has_tried, true)
            {
                self.take_table(series, tier, target, deadline)?;
                deadline.count(0, cost as u64);
                continue;
            }
            let obtain = || match step {
                TierStep::Table { series, tier } => self.take_table(series, tier, target, deadline),
                TierStep::Perimeter { series, radii } => {
                    let series = &mut self.perimeters[series];
                    let widen = |_| {
                        let saved = series.widen(target, deadline)?;
                        saved.unwrap_or_else(|error| deadline.control.warn(error.to_string()));
                        Ok(())
                    };
                    match (0..radii).try_for_each(widen) {
                        // It is as wide as it will get, which may be wider than it was.
                        Ok(()) | Err(Halt::Memory) => Ok(Some(series.widest(target))),
                        Err(halt) => Err(halt),
                    }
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

    pub fn note_tables(&self, target: &GoalTables, deadline: Deadline<'_>) {
        self.perimeters.iter().for_each(|series| deadline.note_table(|| series.widest(target)));
        let filled = self.series.iter().filter(|series| series.current.is_some());
        filled.for_each(|series| deadline.note_table(|| series.description.clone()));
    }

    /// Drops every offer of a table that has proved too large.
    pub fn withdraw(&mut self, key: &Key) {
        let offers = self.series.iter_mut().flat_map(|series| series.offers.iter_mut().flatten());
        offers.for_each(|offer| drop(offer.take_if(|offer| offer.key == *key)));
    }

    /// The perimeter that looks ahead, if there is one and room for it. Endless work would then earn no other table.
    pub fn planned_perimeter(
        &mut self,
        target: &GoalTables,
        deadline: Deadline<'_>,
    ) -> Result<Option<&mut PerimeterSeries>, Halt> {
        let Some(series) = self.perimeters.get_mut(1) else { return Ok(None) };
        match series.widen_to(TELLING_PERIMETER, target, deadline) {
            Err(Halt::Memory) => return Ok(None),
            result => result?,
        }
        self.regauge(target).map(|()| self.perimeters.get_mut(1))
    }

    /// The pattern databases that endless work would earn. One as large as the memory allows is compared with
    /// several smaller ones.
    pub fn plan<'a>(&'a mut self, target: &'a GoalTables) -> (Vec<&'a PdbOffer>, PdbBuilder<'a>) {
        let builder = PdbBuilder { target, chooser: &self.chooser, sample_set: &self.sample_set };
        look(&mut self.series, f64::INFINITY, builder);
        let (this, most) = (&*self, MOST_SHARE * target.context.budget.limit() as f64);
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
