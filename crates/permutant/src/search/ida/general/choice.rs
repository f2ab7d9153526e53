//! The heuristics for one objective. They are chosen by what they say of sample states, and upgraded
//! when the work ahead pays for it.

use std::fmt;
use std::sync::{Arc, Mutex};

use rand::seq::IteratorRandom;
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::SeedableRng;

use crate::heuristic::parity::Parity;
use crate::heuristic::{GENERAL, Heuristic, Subject, Upgrade};
use crate::options::Context;
use crate::perm::{ColdSort, log_factorial, members};
use crate::resources::{Deadline, Halt};
use crate::runtime::lock;
use crate::search::ida::typical_cost;
use crate::search::policy::{Demand, Offer, Policy};
use crate::space::Objective;

const SAMPLES: usize = 16;
/// About the most steps that the walk between two samples takes.
const WALK_STEPS: usize = 1 << 15;
/// A heuristic that is seldom the greatest is still kept to prune children, if it has this share of the
/// best one's mean and no better one prunes them; or else the share that is [`STRONG`].
const LEAST_SHARE: f64 = 0.6;
/// Heuristics are strong if their mean is this share of the depth at which there could be all states.
const STRONG: f64 = 0.85;
/// On permutations, the depth of this many states will do, as no pattern database reaches it.
const BEYOND_TABLES: f64 = 1e14;

pub(super) struct HeuristicChoice {
    pub objective: Arc<Objective>,
    pub parity: Option<Parity>,
    pub is_strong: bool,
    pub policy: Policy,
    current: Mutex<Arc<Heuristics>>,
    /// Those of the first heuristic that are still on offer. Locked while one is being built.
    upgrades: Mutex<Vec<Upgrade>>,
}

pub(super) struct Heuristics {
    /// Those that prune a node's children, and those that estimate each child.
    pub pruning: Vec<Arc<dyn Heuristic>>,
    pub estimating: Vec<Arc<dyn Heuristic>>,
    /// Of the search with no upgrade, as it is guessed.
    pub share: f64,
}

impl fmt::Debug for HeuristicChoice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.current().all().map(|own| own.description())).finish()
    }
}

impl Heuristics {
    pub fn new(all: impl IntoIterator<Item = Arc<dyn Heuristic>>, share: f64) -> Self {
        let (pruning, estimating) = all.into_iter().partition(|own| own.prunes());
        Self { pruning, estimating, share }
    }

    pub fn all(&self) -> impl Iterator<Item = &Arc<dyn Heuristic>> {
        self.pruning.iter().chain(&self.estimating)
    }
}

impl HeuristicChoice {
    pub fn new(
        subject: &Subject<'_>,
        start: Vec<u32>,
        deadline: Deadline<'_>,
    ) -> Result<Self, Halt> {
        let (samples, choices) = walk(subject, start);
        let mut measured = Vec::new();
        for (number, build) in GENERAL.iter().enumerate() {
            deadline.check()?;
            let Some(heuristic) = build(subject) else { continue };
            let (scratch, most) = (&mut Vec::new(), 1 << 24);
            let estimates =
                Vec::from_iter(samples.iter().map(|state| heuristic.estimate(state, scratch)));
            // A goal that this start cannot reach may be within reach of the next.
            let mean =
                estimates.iter().map(|&own| f64::from(own.min(most))).sum::<f64>() / SAMPLES as f64;
            measured.push((heuristic, estimates, mean, number));
        }
        let is_telling = measured.iter().all(|own| own.2 < f64::from(1 << 24));
        measured.cold_sort_by(|a, b| b.2.total_cmp(&a.2));
        let (best, mut greatest, mut kept) = (
            measured.first().map_or(0.0, |own| own.2),
            [0; SAMPLES],
            Vec::<(Arc<dyn Heuristic>, usize)>::new(),
        );
        for (heuristic, estimates, mean, number) in measured {
            let raises = greatest.iter().zip(&estimates).filter(|(known, own)| own > known).count();
            let is_first_to_prune = !kept.iter().any(|own| own.0.prunes());
            let is_of_use = heuristic.prunes()
                && mean >= best * if is_first_to_prune { LEAST_SHARE } else { STRONG };
            if kept.is_empty() || !is_telling || is_of_use || 4 * raises >= SAMPLES {
                greatest
                    .iter_mut()
                    .zip(estimates)
                    .for_each(|(known, own)| *known = own.max(*known));
                deadline.explain(|| {
                    format!(
                        "ida-general takes {}, which is {mean:.1} on average",
                        heuristic.description()
                    )
                });
                kept.push((heuristic, number));
            }
        }
        // The list starts with the quickest, which is also the one that can be upgraded.
        kept.cold_sort_by_key(|own| own.1);
        let (heuristics, costs) = (
            Heuristics::new(kept.into_iter().map(|own| own.0), 1.0),
            subject.operators.all.iter().map(|own| own.cost),
        );
        let most_states = if subject.geometry.is_some() { BEYOND_TABLES.ln() } else { f64::MAX };
        let enough =
            (STRONG * log_states(subject)).min(most_states) / (choices - 1.0).max(1.5).ln();
        let upgrades = heuristics.all().next().map(|own| own.upgrades()).unwrap_or_default();
        Ok(Self {
            objective: subject.objective.clone(),
            parity: Parity::of(subject),
            is_strong: is_telling && best >= enough * typical_cost(costs),
            policy: Policy::default(),
            upgrades: upgrades.into(),
            current: Mutex::new(heuristics.into()),
        })
    }

    /// Makes these the heuristics for good.
    #[cfg(test)]
    pub fn pin(&self, heuristics: Arc<Heuristics>) {
        lock(&self.upgrades).clear();
        *lock(&self.current) = heuristics;
    }

    pub fn current(&self) -> Arc<Heuristics> {
        lock(&self.current).clone()
    }

    /// The heuristics to search with. `demand` is that with those which are `held`.
    pub fn upgrade(
        &self,
        held: &Arc<Heuristics>,
        demand: Demand,
        context: &Context,
        deadline: Deadline<'_>,
    ) -> Result<Arc<Heuristics>, Halt> {
        let prospect = self.policy.prospect(demand);
        let mut upgrades = match self.upgrades.try_lock() {
            Ok(upgrades) => upgrades,
            Err(_) if self.policy.is_worth_a_wait(prospect) => {
                context.threads.resting(|| deadline.lock(&self.upgrades))?
            }
            Err(_) => return Ok(self.current()),
        };
        let offers = upgrades
            .iter()
            .filter(|own| own.steps < prospect.steps && context.budget.allows(own.bytes));
        let chosen = prospect
            .choose(offers.map(|own| (*own, Offer { cost: own.steps, saving: own.saving })));
        // Another input may have got tables that this one has yet to try.
        if let Some((upgrade, offer)) = chosen.filter(|_| Arc::ptr_eq(held, &self.current())) {
            let bought = self.policy.buy(prospect, offer, deadline, || {
                let (mut all, share) =
                    (Vec::from_iter(held.all().cloned()), held.share * (1.0 - offer.saving));
                let Some(stronger) = all[0].upgraded(&upgrade, context, deadline)? else {
                    return Ok(None);
                };
                let description = stronger.description();
                (*upgrades, all[0]) = (stronger.upgrades(), stronger);
                *lock(&self.current) = Heuristics::new(all, share).into();
                Ok(Some(description))
            });
            match bought {
                Ok(true) => {}
                Ok(false) => upgrades.clear(),
                Err(Halt::Memory) => upgrades.retain(|other| other.size < upgrade.size),
                Err(halt) => return Err(halt),
            }
        }
        Ok(self.current())
    }
}

/// States along a random walk that ignores the rules, and the mean number of moves that a state has.
fn walk(subject: &Subject<'_>, mut state: Vec<u32>) -> (Vec<Vec<u32>>, f64) {
    let (Subject { operators, objective, .. }, rng) = (subject, &mut ChaCha8Rng::seed_from_u64(0));
    let (none, mut open) = (vec![0; operators.words()], vec![0; operators.words()]);
    let (mut parent, mut choices) = (state.clone(), 0);
    let length =
        (WALK_STEPS / (state.len() / 2 + 4 * open.len() + 20)).min(state.len().pow(2)).max(4);
    let sample = |_| {
        // An even number of moves would often keep a parity.
        for _ in 0..length | 1 {
            operators.applicable(objective, &state, &none, &mut open);
            let count: u32 = open.iter().map(|word| word.count_ones()).sum();
            let (Some(mut index), mut words) =
                ((0..count as usize).choose(rng), open.iter().enumerate())
            else {
                break;
            };
            choices += count as usize;
            let chosen = words.find_map(|(number, &word)| {
                match index.checked_sub(word.count_ones() as usize) {
                    Some(rest) => {
                        index = rest;
                        None
                    }
                    None => Some(64 * number + members(word).nth(index)?),
                }
            });
            parent.copy_from_slice(&state);
            objective.apply(&operators.all[chosen.unwrap_or(0)], &parent, &mut state);
        }
        state.clone()
    };
    let samples = (0..SAMPLES).map(sample).collect();
    (samples, choices as f64 / (SAMPLES * (length | 1)) as f64)
}

/// Of the ways to lay out what the objective tells apart, in the cells that move.
fn log_states(Subject { operators, objective, .. }: &Subject<'_>) -> f64 {
    let moves = operators.moving_cells(objective.wants.len());
    let of_class = |(class, homes): (usize, Vec<usize>)| {
        let count =
            objective.counts[class] as usize - homes.iter().filter(|&&cell| !moves[cell]).count();
        count as f64 * f64::from(objective.turns(class)).ln() - log_factorial(count)
    };
    log_factorial(moves.iter().filter(|&&moves| moves).count())
        + objective.homes().into_iter().enumerate().map(of_class).sum::<f64>()
}
