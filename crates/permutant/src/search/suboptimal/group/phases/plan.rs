//! Finds the chain of subgroups that promises the shortest solutions.
//!
//! A *series* is a chain that cannot be refined, and a plan takes some of its subgroups. Each trial
//! replaces a stretch of the best series by a random one.

use std::collections::BTreeMap;

use rand::prelude::*;
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use super::layout::{LayoutFinder, PhaseLayout};
use super::subgroups::{StepSet, StepSpace, Subgroup, merged, set_of, sizes};
use crate::perm::members;
use crate::resources::{Quota, Stop};

/// The most bits that one phase can settle; of those, the most that no table may tell, and that no
/// coordinate may.
const PHASE_BITS: f64 = 48.0;
const UNTOLD_BITS: f64 = 22.0;
const HIDDEN_BITS: f64 = 3.3;
/// In units: what a phase costs beyond its share of the moves; and for each bit that its tables do not
/// tell, as it then has fewer endings to choose from.
const PHASE_OVERHEAD: f64 = 1.0;
const UNTOLD_COST: f64 = 0.1;
/// What a phase that cannot be searched costs, so that trials still tell better from worse.
const PENALTY: f64 = 20.0;
/// The trials, for each pair of roots and each phase.
const TRIALS: f64 = 18.0;
const MOST_TRIALS: f64 = 12_000.0;
const MOST_STEPS: u64 = 1 << 34;
/// A group of more than so many phases of 30 bits gets no plan.
const MOST_PHASES: f64 = 11.0;
/// How much worse a trial may be at first, and still be kept.
const MOST_SETBACK: f64 = 1.5;
/// With more bits untold, a phase is slow to find any ending.
const SLOW_BITS: f64 = 16.0;

/// Subgroups with one signature are taken to be conjugate.
type Signature = (u32, Vec<u8>);

pub(super) struct Planner<'a> {
    pub space: &'a StepSpace,
    pub table_bits: f64,
    pub draft: PlanDraft,
}

/// All that planning has found so far, from which it can go on.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct PlanDraft {
    /// The best series, and the trials and the steps that it has taken.
    series: Vec<StepSet>,
    trials: u64,
    steps: u64,
    /// For each signature, a number, the bits of its states, and the rate at which its steps settle them.
    groups: BTreeMap<Signature, (usize, f64, f64)>,
    /// For two of those numbers, the cost of that phase beyond its bits, once it has been laid out.
    extras: BTreeMap<[usize; 2], f64>,
    /// Those of the final plan.
    layouts: Vec<PhaseLayout>,
}

#[derive(Clone, Copy)]
struct Member {
    set: StepSet,
    number: usize,
    bits: f64,
    rate: f64,
}

impl Planner<'_> {
    /// The phases and their forecast cost; none if no chain suits.
    pub fn plan(&mut self, quota: &mut Quota<'_>) -> Result<(Vec<PhaseLayout>, f64), Stop> {
        if self.draft.series.is_empty() {
            self.draft.series = vec![self.space.all(), 0];
        }
        let phases = (self.member(self.space.all(), quota)?.bits / 30.0).ceil();
        if phases > MOST_PHASES {
            return Ok((Vec::new(), 0.0));
        }
        let (mut chosen, mut cost) = self.cut(&self.draft.series.clone(), f64::MAX, quota)?;
        let roots = self.space.steps.chunk_by(|a, b| a.root == b.root).count() as f64;
        let trials = (TRIALS * (phases - 1.0) * roots * roots).min(MOST_TRIALS);
        while (self.draft.trials as f64) < trials && self.draft.steps < MOST_STEPS {
            let (PlanDraft { series, trials: number, .. }, before) = (&self.draft, quota.left());
            let rng = &mut ChaCha8Rng::seed_from_u64(*number);
            let upper = rng.random_range(0..series.len()).saturating_sub(1);
            let lower = rng.random_range(upper + 1..2 * series.len()).min(series.len() - 1);
            let between = self.walk(series[lower], series[upper], rng, quota)?;
            let trial = [&series[..=upper], &between, &series[lower..]].concat();
            // A trial that is a little worse may lead out of a local optimum.
            let most =
                cost + MOST_SETBACK * (1.0 - *number as f64 / trials) * rng.random::<f64>().powi(4);
            let cut = self.cut(&trial, most, quota)?;
            if cut.1 <= most {
                (self.draft.series, (chosen, cost)) = (trial, cut);
            }
            self.draft.trials += 1;
            self.draft.steps += before - quota.left();
        }
        for pair in chosen.windows(2).skip(self.draft.layouts.len()) {
            match self.lay_out(pair[0], pair[1], quota)? {
                (Some(layout), extra) if extra < PENALTY => self.draft.layouts.push(layout),
                _ => return Ok((Vec::new(), 0.0)),
            }
        }
        Ok((self.draft.layouts.clone(), cost))
    }

    /// Sets of steps between two, the largest first. Each holds all that keep its orbits.
    fn walk(
        &self,
        mut set: StepSet,
        upper: StepSet,
        rng: &mut impl Rng,
        quota: &mut Quota<'_>,
    ) -> Result<Vec<StepSet>, Stop> {
        let (steps, mut sets) = (&self.space.steps, Vec::new());
        let (mut colours, last) = (self.space.orbits(set), self.space.orbits(upper));
        loop {
            let mut others = Vec::from_iter(members(upper & !set));
            others.shuffle(rng);
            quota.spend(colours.len() * (8 + others.len()))?;
            let larger = others.iter().map(|&step| merged(&colours, &steps[step].targets));
            let proper = larger.filter(|larger| *larger != last).take(rng.random_range(1..4));
            let count =
                |own: &Vec<u8>| own.iter().zip(0..).filter(|(c, place)| *c == place).count();
            let Some(larger) = proper.max_by_key(count) else { break };
            colours = larger;
            set = upper
                & set_of(steps.iter().map(|step| {
                    step.targets.iter().zip(&colours).all(|(&to, &c)| colours[usize::from(to)] == c)
                }));
            sets.push(set);
        }
        sets.reverse();
        Ok(sets)
    }

    fn member(&mut self, set: StepSet, quota: &mut Quota<'_>) -> Result<Member, Stop> {
        let (space, count) = (self.space, self.draft.groups.len());
        let commuting = members(set).map(|step| (space.commuting[step] & set).count_ones());
        let mut orbits = space.orbits(set);
        quota.spend(4 * orbits.len() * set.count_ones() as usize)?;
        orbits = [sizes(&merged(&orbits, &space.looks)), sizes(&orbits)].concat();
        orbits.chunks_mut(space.places()).for_each(<[u8]>::sort_unstable);
        let signature = (commuting.sum::<u32>() << 8 | set.count_ones(), orbits);
        if !self.draft.groups.contains_key(&signature) {
            let bits = Subgroup::new(space, set, quota)?.bits(&space.looks, quota)?;
            self.draft.groups.insert(signature.clone(), (count, bits, space.rate(set)));
        }
        let (number, bits, rate) = self.draft.groups[&signature];
        Ok(Member { set, number, bits, rate })
    }

    /// The best subgroups of a series, and their forecast cost. That is only a bound if it is over `most`.
    fn cut(
        &mut self,
        series: &[StepSet],
        most: f64,
        quota: &mut Quota<'_>,
    ) -> Result<(Vec<Member>, f64), Stop> {
        let series: Vec<Member> =
            series.iter().map(|&set| self.member(set, quota)).collect::<Result<_, _>>()?;
        loop {
            // For each member, the cost of reaching it, and the one before.
            let mut ways = vec![(0.0, 0)];
            for next in &series[1..] {
                let way = |(at, (group, &(cost, _))): (usize, (&Member, &(f64, usize)))| {
                    (cost + (group.bits - next.bits) / group.rate + self.extra(group, next).0, at)
                };
                let all = series.iter().zip(&ways).enumerate().map(way);
                ways.extend(all.min_by(|a, b| a.0.total_cmp(&b.0)));
            }
            let back = |&at: &usize| (at > 0).then(|| ways[at].1);
            let path = std::iter::successors(Some(series.len() - 1), back);
            let (mut chosen, cost) =
                (Vec::from_iter(path.map(|at| series[at])), ways[ways.len() - 1].0);
            chosen.reverse();
            match chosen.windows(2).find(|pair| !self.extra(&pair[0], &pair[1]).1) {
                Some(&[group, next]) if cost <= most => {
                    let extra = self.lay_out(group, next, quota)?.1;
                    self.draft.extras.insert([group.number, next.number], extra);
                }
                _ => return Ok((chosen, cost)),
            }
        }
    }

    /// What a phase costs beyond its bits, and whether that is more than a hope.
    fn extra(&self, group: &Member, next: &Member) -> (f64, bool) {
        let bits = group.bits - next.bits;
        match self.draft.extras.get(&[group.number, next.number]) {
            Some(&extra) => (extra, true),
            None if bits > PHASE_BITS => (PENALTY + 6.0 + bits - PHASE_BITS, true),
            None => (PHASE_OVERHEAD + UNTOLD_COST * (bits - self.table_bits).max(8.0), false),
        }
    }

    fn lay_out(
        &self,
        group: Member,
        next: Member,
        quota: &mut Quota<'_>,
    ) -> Result<(Option<PhaseLayout>, f64), Stop> {
        let (space, bits, table_bits) = (self.space, group.bits - next.bits, self.table_bits);
        if bits > PHASE_BITS {
            return Ok((None, PENALTY));
        }
        let (group, next) =
            (&Subgroup::new(space, group.set, quota)?, &Subgroup::new(space, next.set, quota)?);
        let layout = LayoutFinder { space, group, next, bits, table_bits }.layout(quota)?;
        let (untold, hidden) = layout.as_ref().map_or((bits, bits), |l| (l.untold, l.hidden));
        let excess = (untold - UNTOLD_BITS).max(hidden - HIDDEN_BITS).min(bits / 4.0);
        let penalty =
            if excess > 0.0 || layout.is_none() { PENALTY + excess.max(0.0) } else { 0.0 };
        let slowness = (untold - SLOW_BITS).max(0.0).powi(2);
        Ok((layout, PHASE_OVERHEAD + UNTOLD_COST * (untold.max(8.0) + hidden + slowness) + penalty))
    }
}
