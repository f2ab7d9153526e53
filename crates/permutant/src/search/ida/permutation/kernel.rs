//! The kernel for one input. Its solution is the cheapest way to any of its targets.

use std::sync::Arc;

use super::Aimed;
use super::descent::MoveSet;
use super::heuristic::PdbHeuristic;
use super::tiers::PdbTiers;
use super::tree::PermutationRoot;
use crate::options::Wanted;
use crate::puzzle::Move;
use crate::resources::{Deadline, Halt};
use crate::runtime::ByteBlock;
use crate::search::ida::round::{Grain, Tree};
use crate::search::ida::{IdaKernel, Units, WorkLeft};
use crate::search::policy::Demand;
use crate::search::subtree_log::Steps;
use crate::space::outline::Outline;

/// Cutting a round up is slow, and may give as many times more parts as there are moves.
const PARTS_FOR_A_THREAD: u64 = 128;
/// The steps of a node apart from its look-ups: in any case, and for each block of its state.
const NODE_STEPS: (u64, u64) = (8, 6);

pub(super) struct PermutationKernel {
    /// They all have the same moves.
    targets: Aimed,
    /// One for each target, from its first tables on.
    heuristics: Vec<Arc<PdbHeuristic>>,
    /// For each target; see [`PermutationRoot::relabellings`].
    relabellings: Vec<Vec<Vec<u8>>>,
    improves: bool,
    units: Units,
}

impl PermutationKernel {
    pub fn new(targets: Aimed, deadline: Deadline<'_>) -> Result<Self, Halt> {
        let current = |(target, _): &(Arc<super::GoalTables>, _)| {
            target.with_tiers(deadline, |tiers| tiers.heuristic.clone())
        };
        let heuristics = targets.iter().map(current).collect::<Result<_, _>>()?;
        Ok(Self { improves: true, ..Self::guided_by(targets, heuristics) })
    }

    /// With these heuristics for good.
    pub fn guided_by(targets: Aimed, heuristics: Vec<Arc<PdbHeuristic>>) -> Self {
        let target = &*targets[0].0;
        let (outline, blocks) = (&target.outline, target.outline.width() / size_of::<ByteBlock>());
        let node_steps = ((NODE_STEPS.0 + NODE_STEPS.1 * blocks as u64) as f64
            * MoveSet::slowness(outline)) as u64;
        let costs = Vec::from_iter(outline.moves.iter().map(|step| step.cost));
        let units = Units::new(steps_of(outline), &costs, node_steps, target.growth);
        let (units, relabellings) =
            (units.recursive(outline.unit), vec![Vec::new(); targets.len()]);
        Self { units, targets, heuristics, relabellings, improves: false }
    }

    /// Searches only the first of each set of walks that the symmetries of the start take to each other,
    /// unless all solutions are wanted or rules may tell them apart.
    pub fn reduced_by_symmetry(mut self, deadline: Deadline<'_>) -> Result<Self, Halt> {
        for ((target, start), own) in self.targets.iter().zip(&mut self.relabellings) {
            if target.context.options.wanted != Wanted::All && !target.encoder.has_rules() {
                *own = target.with_tiers(deadline, |tiers| {
                    let others = tiers.symmetries()[1..].iter();
                    let keeping = others.filter(|symmetry| symmetry.keeps(&target.outline, start));
                    keeping.map(|symmetry| symmetry.steps.clone()).collect()
                })?;
            }
        }
        Ok(self)
    }
}

impl IdaKernel for PermutationKernel {
    type Rules = ();

    fn units(&self) -> &Units {
        &self.units
    }

    fn improve(
        &mut self,
        demand: Demand,
        deadline: Deadline<'_>,
    ) -> Result<Option<WorkLeft>, Halt> {
        let (share, mut left) = (1.0 / self.targets.len() as f64, None);
        let all = self.targets.iter().zip(&mut self.heuristics);
        let mut is_unmeasured = false;
        for ((target, _), held) in all.filter(|_| self.improves) {
            let upgrade = |tiers: &mut PdbTiers| {
                // Another input may have got tables that this one has yet to try.
                let is_current = Arc::ptr_eq(held, &tiers.heuristic);
                let own = is_current.then(|| tiers.upgrade(demand.times(share), target, deadline));
                tiers.note_tables(target, deadline);
                Ok::<_, Halt>((own.transpose()?.unwrap_or(0.5), tiers.heuristic.clone()))
            };
            let (own, heuristic) = target.with_tiers(deadline, upgrade)??;
            if !Arc::ptr_eq(held, &heuristic) {
                *left.get_or_insert(1.0) -= (1.0 - own) * share;
                is_unmeasured |= heuristic.has_probes() && !held.has_probes();
                *held = heuristic;
            }
        }
        Ok(if is_unmeasured { Some(WorkLeft::Unknown) } else { left.map(WorkLeft::Share) })
    }

    fn with_trees<T>(&self, search: impl FnOnce(&(), &[&dyn Tree]) -> T) -> T {
        let roots = self.targets.iter().zip(&self.heuristics).zip(&self.relabellings).map(
            |(((target, start), heuristic), relabellings)| PermutationRoot {
                outline: &target.outline,
                move_set: &target.move_set,
                heuristic,
                start,
                relabellings,
                has_rules: target.encoder.has_rules(),
            },
        );
        let roots = Vec::from_iter(roots);
        search(&(), &Vec::from_iter(roots.iter().map(|root| root as &dyn Tree)))
    }

    fn cut_for(&self, nodes: u64) -> u64 {
        let (Grain { part, sifted, .. }, target) = (Grain::default(), &self.targets[0].0);
        sifted.max(nodes.min(PARTS_FOR_A_THREAD * target.context.threads.total() as u64 * part))
    }

    fn moves(&self, walk: &[u8]) -> Vec<Move> {
        let moves = &self.targets[0].0.outline.moves;
        walk.iter().map(|&step| moves[usize::from(step)].id).collect()
    }

    fn spending(&self) -> u64 {
        self.targets.iter().map(|(target, _)| target.policy.spending()).sum()
    }

    fn finished(&self) -> usize {
        self.targets[0].0.policy.finished()
    }

    fn record(&self, steps: f64) {
        self.targets
            .iter()
            .for_each(|(target, _)| target.policy.record(steps / self.targets.len() as f64));
    }
}

fn steps_of(outline: &Outline) -> Steps {
    let numbers = outline.moves.iter().map(|step| u64::from(step.id.0)).chain([outline.unit]);
    let bytes: Vec<u8> = numbers.flat_map(u64::to_le_bytes).collect();
    Steps::Turns(xxhash_rust::xxh3::xxh3_64(&bytes))
}
