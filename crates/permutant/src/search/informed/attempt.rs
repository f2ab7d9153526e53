//! The kernel for one input. Its solution is the cheapest way to any of its targets.

use std::sync::Arc;

use super::Aimed;
use super::ladder::Ladder;
use super::tree::{Guide, Root};
use crate::puzzle::Move;
use crate::resources::{Halt, Watch};
use crate::runtime::Block;
use crate::search::ida::{Kernel, Metric};
use crate::search::ledger::Steps;
use crate::search::policy::Demand;
use crate::search::round::{Grain, Tree};
use crate::space::outline::Outline;

/// Cutting a round up is slow, and may give as many times more parts as there are moves.
const PARTS_FOR_A_THREAD: u64 = 128;
/// The steps of a node apart from its look-ups: in any case, and for each block of its state.
const NODE_STEPS: (u64, u64) = (8, 6);
const GAP_NODE_STEPS: u64 = 7;

pub(super) struct Attempt {
    /// They all have the same moves.
    targets: Aimed,
    /// One for each target, from its first tables on.
    guides: Vec<Arc<dyn Guide>>,
    has_tables: bool,
    metric: Metric,
}

impl Attempt {
    pub fn new(targets: Aimed, watch: Watch<'_>) -> Result<Self, Halt> {
        let guide = |(target, _): &(Arc<super::Target>, _)| match &target.gaps {
            Some(gaps) => Ok(gaps.clone() as Arc<dyn Guide>),
            None => target.with_ladder(watch, |ladder| ladder.gauge.clone() as Arc<dyn Guide>),
        };
        let guides = targets.iter().map(guide).collect::<Result<_, _>>()?;
        let has_tables = targets.iter().any(|(target, _)| target.gaps.is_none());
        Ok(Self { has_tables, ..Self::guided_by(targets, guides) })
    }

    /// With these heuristics for good.
    pub fn guided_by(targets: Aimed, guides: Vec<Arc<dyn Guide>>) -> Self {
        let target = &*targets[0].0;
        let (outline, blocks) = (&target.outline, target.outline.width() / size_of::<Block>());
        let node_steps = match target.gaps {
            Some(_) => GAP_NODE_STEPS,
            // Under rules, most of the moves that are made give no node.
            None if target.encoder.has_rules() => 3 * (NODE_STEPS.0 + NODE_STEPS.1 * blocks as u64),
            None => NODE_STEPS.0 + NODE_STEPS.1 * blocks as u64,
        };
        let costs = Vec::from_iter(outline.moves.iter().map(|step| step.cost));
        let metric = Metric::new(steps_of(outline), &costs, node_steps, target.growth);
        Self { metric: metric.recursive(outline.unit), targets, guides, has_tables: false }
    }
}

impl Kernel for Attempt {
    type Rules = ();

    fn metric(&self) -> &Metric {
        &self.metric
    }

    fn improve(&mut self, demand: Demand, watch: Watch<'_>) -> Result<Option<f64>, Halt> {
        let (share, mut left) = (1.0 / self.targets.len() as f64, None);
        let all = self.targets.iter().zip(&mut self.guides);
        for ((target, _), guide) in all.filter(|((t, _), _)| self.has_tables && t.gaps.is_none()) {
            let climb = |ladder: &mut Ladder| {
                // Another input may have got tables that this one has yet to try.
                let is_current = std::ptr::addr_eq(&**guide, &*ladder.gauge);
                let own = is_current.then(|| ladder.climb(demand.times(share), target, watch));
                ladder.note_tables(target, watch);
                Ok::<_, Halt>((own.transpose()?.unwrap_or(0.5), ladder.gauge.clone()))
            };
            let (own, gauge) = target.with_ladder(watch, climb)??;
            if !std::ptr::addr_eq(&**guide, &*gauge) {
                *left.get_or_insert(1.0) -= (1.0 - own) * share;
                *guide = gauge;
            }
        }
        Ok(left)
    }

    fn with_trees<T>(&self, search: impl FnOnce(&(), &[&dyn Tree]) -> T) -> T {
        let roots = self.targets.iter().zip(&self.guides).map(|((target, start), guide)| Root {
            outline: &target.outline,
            course: &target.course,
            guide: &**guide,
            start,
            has_rules: target.encoder.has_rules(),
        });
        let roots = Vec::from_iter(roots);
        search(&(), &Vec::from_iter(roots.iter().map(|root| root as &dyn Tree)))
    }

    fn cut_for(&self, nodes: u64) -> u64 {
        let (Grain { part, sifted }, target) = (Grain::default(), &self.targets[0].0);
        // A round under gaps may be of any size, and cutting up a small one costs little.
        let least = if target.gaps.is_some() { 64 * part } else { sifted };
        least.max(nodes.min(PARTS_FOR_A_THREAD * target.context.threads.total() as u64 * part))
    }

    fn moves(&self, walk: &[u8]) -> Vec<Move> {
        let moves = &self.targets[0].0.outline.moves;
        walk.iter().map(|&step| moves[usize::from(step)].id).collect()
    }

    fn record(&self, steps: f64) {
        self.targets
            .iter()
            .for_each(|(target, _)| target.record(steps / self.targets.len() as f64));
    }
}

fn steps_of(outline: &Outline) -> Steps {
    let numbers = outline.moves.iter().map(|step| u64::from(step.id.0)).chain([outline.unit]);
    let bytes: Vec<u8> = numbers.flat_map(u64::to_le_bytes).collect();
    Steps::Turns(xxhash_rust::xxh3::xxh3_64(&bytes))
}
