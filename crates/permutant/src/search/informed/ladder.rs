//! Which tables to have. Each step, a larger pattern database or a wider perimeter, is taken once
//! the search that it would save, of that done or in sight, is more than it costs.

use std::sync::Arc;
use std::time::Instant;

use super::gauge::Gauge;
use super::perimeter::{BYTES_FOR_A_STATE, Perimeter};
use super::series::{Offer, RUNGS, Series, Workshop, most_bytes};
use super::survey::Survey;
use super::target::Target;
use crate::bound::projection::Chooser;
use crate::resources::{Halt, Watch};
use crate::space::outline::Symmetry;
use crate::table::Key;

/// The perimeter starts with about this many states.
const FIRST_PERIMETER: f64 = 3000.0;
/// In nanoseconds: putting a state in the perimeter; and choosing the probes anew.
const TO_INSERT: f64 = 45.0;
const TO_SELECT: f64 = 1e6;
/// A fill of this many states shows what the next will take.
const TELLING: u64 = 500_000;
/// A table is part of the plan for endless work if it saves this share of the nodes.
const WORTH_PLANNING: f64 = 0.2;

#[derive(Debug)]
pub(super) struct Ladder {
    chooser: Chooser,
    survey: Survey,
    series: Vec<Series>,
    perimeter: Perimeter,
    /// The radii still to come, each with the number of sequences within it.
    radii: Vec<(u32, f64)>,
    /// The power to which that number is raised, where rules forbid some of them.
    legality: f64,
    /// The nanoseconds that putting a state in the perimeter takes, on all threads.
    to_insert: f64,
    pub gauge: Arc<Gauge>,
    /// The nanoseconds that the search so far would take with the present tables.
    pub spent: f64,
}

#[derive(Clone, Copy)]
enum Step {
    Table { series: usize, rung: usize },
    Perimeter { radii: usize },
}

impl Ladder {
    /// With the smallest tables.
    pub fn new(target: &Target, watch: Watch<'_>) -> Result<Self, Halt> {
        let Target { outline, context, growth, .. } = target;
        let chooser = Chooser::new(outline, Symmetry::all(&target.encoder, outline), *growth);
        let perimeter = Perimeter::new(outline);
        let mut this = Self {
            series: chooser.sources(outline, RUNGS[0]).into_iter().map(Series::new).collect(),
            gauge: Gauge::new((outline, &[]), perimeter.clone(), &[], &context.budget)?.into(),
            radii: target.backward().automaton.counts(|step| outline.moves[step].cost),
            survey: Survey::new(target),
            legality: 1.0,
            to_insert: TO_INSERT / context.threads.total() as f64,
            spent: 0.0,
            perimeter,
            chooser,
        };
        let shop = Workshop { target, chooser: &this.chooser, survey: &this.survey };
        this.series.iter_mut().for_each(|series| series.look(0.0, shop));
        context
            .threads
            .for_each(&mut this.series, |series| series.climb(0, shop, watch).map(drop))?;
        while this.perimeter.beyond() == 0
            || this.forecast(target).next().is_some_and(|r| r.1 < FIRST_PERIMETER)
        {
            this.widen(target, watch)?;
        }
        this.regauge(target).map(|()| this)
    }

    /// The radii to come, each with about the states that its filter would be given.
    fn forecast(&self, target: &Target) -> impl Iterator<Item = (u32, f64)> {
        let goals = target.outline.goals.len() as f64;
        self.radii.iter().map(move |&(radius, count)| (radius, goals * count.powf(self.legality)))
    }

    fn widen(&mut self, target: &Target, watch: Watch<'_>) -> Result<(), Halt> {
        let (outline, next) = (&target.outline, self.forecast(target).next().ok_or(Halt::Memory)?);
        let began = Instant::now();
        let given =
            self.perimeter.widen(next, (outline, target.backward()), &target.context, watch)?;
        if given > TELLING {
            // Rules, wide states and a filter beyond the cache each make it slower.
            self.to_insert = self.to_insert.max(began.elapsed().as_nanos() as f64 / given as f64);
        }
        let (_, count) = self.radii.remove(0);
        if count > 100.0 {
            self.legality = (given as f64 / outline.goals.len() as f64).ln() / count.ln();
        }
        Ok(())
    }

    fn regauge(&mut self, Target { outline, context, .. }: &Target) -> Result<(), Halt> {
        let tables: Vec<_> =
            self.series.iter().filter_map(|s| Some(&s.current.as_ref()?.0)).collect();
        let views = self.survey.select(&tables, self.perimeter.beyond(), outline.moves.len());
        let around = (outline, &self.chooser.symmetries[..]);
        self.gauge = Gauge::new(around, self.perimeter.clone(), &views, &context.budget)?.into();
        Ok(())
    }

    /// In proportion to the nodes of a search, were each series so many moves deeper.
    fn nodes(&self, gains: &[f64]) -> f64 {
        let mut weights: Vec<f64> = Vec::new();
        let floor = self.survey.weight(self.perimeter.beyond());
        for (series, &gain) in self.series.iter().zip(gains) {
            let (Some((table, _)), share) = (&series.current, self.survey.share(gain)) else {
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
    fn savings(&self, gains: &[f64]) -> impl Iterator<Item = ((usize, usize), &Offer, f64, f64)> {
        let now = self.nodes(gains);
        self.series.iter().enumerate().flat_map(move |(index, series)| {
            series.offered().filter_map(move |(rung, offer)| {
                let mut gains = gains.to_vec();
                gains[index] = offer.projection.depth - series.current.as_ref()?.1;
                Some(((index, rung), offer, 1.0 - self.nodes(&gains) / now, gains[index]))
            })
        })
    }

    /// The step that would gain the most on `work`, and the share of that which it would save.
    fn best_step(&self, work: f64, target: &Target, watch: Watch<'_>) -> Option<(Step, f64)> {
        let (context, none) = (&target.context, vec![0.0; self.series.len()]);
        let tables = self.savings(&none).map(|((series, rung), offer, saving, _)| {
            (Step::Table { series, rung }, saving, offer.cost, offer.projection.bytes())
        });
        let mut states = 0.0;
        let perimeters = self.forecast(target).zip(1..).map(|((radius, more), radii)| {
            states += more;
            let cost = TO_SELECT + states * self.to_insert;
            let saving = if cost < work { self.gauge.share_within(radius) } else { 0.0 };
            (Step::Perimeter { radii }, saving, cost, states * BYTES_FOR_A_STATE)
        });
        let time = watch.remaining().as_nanos() as f64 / 2.0;
        let pays = |&(_, saving, cost, bytes): &(Step, f64, f64, f64)| {
            cost < time.min(saving * work) && context.budget.allows(bytes as u64)
        };
        let profit = |&(_, saving, cost, _): &(Step, f64, f64, f64)| saving * work - cost;
        let best =
            tables.chain(perimeters).filter(pays).max_by(|a, b| profit(a).total_cmp(&profit(b)));
        best.map(|(step, saving, ..)| (step, saving))
    }

    /// Takes the steps that `work`, in nanoseconds, pays for. Gives the share of it that is left.
    pub fn climb(&mut self, work: f64, target: &Target, watch: Watch<'_>) -> Result<f64, Halt> {
        let mut left = 1.0;
        loop {
            let shop = Workshop { target, chooser: &self.chooser, survey: &self.survey };
            self.series.iter_mut().for_each(|series| series.look(work * left, shop));
            let Some((step, saving)) = self.best_step(work * left, target, watch) else {
                return Ok(left);
            };
            let is_taken = match step {
                Step::Table { series, rung } => {
                    let offer = self.series[series].offered().find(|offer| offer.0 == rung);
                    let key = offer.map(|(_, offer)| offer.key.clone());
                    let is_taken = self.series[series].climb(rung, shop, watch)?;
                    self.series
                        .iter_mut()
                        .for_each(|other| key.iter().for_each(|key| other.forgo(key)));
                    is_taken
                }
                Step::Perimeter { radii } => {
                    match (0..radii).try_for_each(|_| self.widen(target, watch)) {
                        Err(Halt::Memory) => {
                            // It is as wide as it will get, which may be wider than it was.
                            self.radii.clear();
                            true
                        }
                        result => result.map(|()| true)?,
                    }
                }
            };
            if is_taken {
                self.regauge(target)?;
                (left, self.spent) = (left * (1.0 - saving), self.spent * (1.0 - saving));
            }
        }
    }

    /// Drops every offer of a table that has proved too large.
    pub fn withdraw(&mut self, key: &Key) {
        let offers = self.series.iter_mut().flat_map(|series| series.offers.iter_mut().flatten());
        offers.for_each(|offer| drop(offer.take_if(|offer| offer.key == *key)));
    }

    /// The tables that endless work would earn. One as large as the memory allows is compared with
    /// several smaller ones.
    pub fn plan<'a>(&'a mut self, target: &'a Target) -> (Vec<&'a Offer>, Workshop<'a>) {
        let shop = Workshop { target, chooser: &self.chooser, survey: &self.survey };
        self.series.iter_mut().for_each(|series| series.look(f64::INFINITY, shop));
        let (this, most) = (&*self, most_bytes(&target.context));
        let within = |share: f64| {
            let (mut gains, mut taken) =
                (vec![0.0; this.series.len()], Vec::<(usize, &Offer)>::new());
            loop {
                let free =
                    most - taken.iter().map(|(_, offer)| offer.projection.bytes()).sum::<f64>();
                let suits =
                    |&((series, _), offer, saving, _): &((usize, usize), &Offer, f64, f64)| {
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
        (offers.collect(), Workshop { target, chooser: &this.chooser, survey: &this.survey })
    }
}
