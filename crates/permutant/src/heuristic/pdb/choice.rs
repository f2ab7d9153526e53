//! Offers projections of any size, from several sources. Each is judged by its mean distance, which
//! is foretold from how many of the states nearest to the goal it tells apart, and from its size.

use hashbrown::HashSet;

use super::abstraction::{OrbitAbstraction, OrbitInvariants};
use super::cosets::{self, CosetCandidate};
use super::neighbours::{self, OrbitKind, kind_at};
use super::plan::{PlanInputs, Projection};
use crate::space::outline::{Outline, OutlineSymmetry};

/// The drafts that are sampled for each offer.
const SAMPLED: usize = 8;
/// The successors that listing the nearest states may take, beyond two layers.
const NEAREST: usize = 5000;
/// Forecasts are rough, so a larger table must promise this share of the depth that its size should add.
const THRIFT: f64 = 0.4;
/// The orbits that have a source to themselves, and the sources that follow neighbours.
const MOST_ALONE: usize = 3;
const MOST_NEIGHBOURHOODS: usize = 6;

/// A series of ever larger projections that see much the same.
#[derive(Debug)]
pub(crate) struct ProjectionSeries(SourceKind);

#[derive(Debug)]
enum SourceKind {
    Cosets(Vec<CosetCandidate>),
    Neighbours(Vec<OrbitKind>),
}

#[derive(Debug)]
pub(crate) struct Chooser {
    pub symmetries: Vec<OutlineSymmetry>,
    laws: Vec<OrbitInvariants>,
    growth: f64,
    /// The states by their distance to the first goal.
    nearest: Vec<Vec<Vec<u8>>>,
}

impl Chooser {
    /// `growth` is how many times more sequences each further move makes.
    pub fn new(outline: &Outline, symmetries: Vec<OutlineSymmetry>, growth: f64) -> Self {
        let (moves, mut nearest) = (outline.inverse_moves(), vec![vec![outline.goals[0].clone()]]);
        let mut seen = HashSet::<_>::from([outline.goals[0].clone()]);
        while let Some(last) = nearest.last().filter(|last| !last.is_empty())
            && (nearest.len() < 3 || seen.len() * moves.len() <= NEAREST)
        {
            let moved = last.iter().take(NEAREST / moves.len()).flat_map(|state| {
                moves.iter().map(move |step| outline.plainly(outline.moved(step, state)))
            });
            nearest.push(moved.filter(|state| seen.insert(state.clone())).collect());
        }
        Self { symmetries, laws: OrbitInvariants::all(outline), growth, nearest }
    }

    fn inputs<'a>(&'a self, outline: &'a Outline) -> PlanInputs<'a> {
        PlanInputs { outline, symmetries: &self.symmetries, laws: &self.laws, growth: self.growth }
    }

    /// Sources that, at `entries` each and through the symmetries, see every piece if they can.
    pub fn sources(&self, outline: &Outline, entries: f64) -> Vec<ProjectionSeries> {
        let inputs = self.inputs(outline);
        let choices = cosets::choices(inputs);
        let combined = |lists| {
            ProjectionSeries(SourceKind::Cosets(cosets::combine(lists, outline.moves.len())))
        };
        let mut sources = vec![combined(&choices)];
        let alone = choices.chunks(1).filter(|list| choices.len() > 1 && !list[0].is_empty());
        sources.extend(alone.take(MOST_ALONE).map(combined));
        let mut is_seen = vec![false; outline.slots()];
        for _ in 0..MOST_NEIGHBOURHOODS {
            let Some(slot) = is_seen.iter().position(|&seen| !seen) else { break };
            let order = neighbours::by_nearness(outline, kind_at(outline, slot));
            let (_, mut followed) = neighbours::follow(inputs, &order, entries);
            followed.push(order[0]);
            for slot in (0..outline.slots()).filter(|&s| followed.contains(&kind_at(outline, s))) {
                self.symmetries.iter().for_each(|s| is_seen[usize::from(s.slots[slot].0)] = true);
            }
            sources.push(ProjectionSeries(SourceKind::Neighbours(order)));
        }
        sources
    }

    /// The best of a source that has at most `entries`, and takes at most `bytes`.
    pub fn offer(
        &self,
        outline: &Outline,
        ProjectionSeries(origin): &ProjectionSeries,
        entries: f64,
        bytes: f64,
    ) -> Option<Projection> {
        let inputs = self.inputs(outline);
        let fits = |plan: &Projection| plan.entries <= entries && plan.bytes() <= bytes;
        let plans: Vec<Projection> = match origin {
            SourceKind::Cosets(drafts) => {
                let near = drafts.iter().filter(|d| d.least_entries() <= entries.min(4.0 * bytes));
                let plans =
                    near.filter_map(|draft| Projection::of(draft.abstractions.clone(), inputs));
                // Numbering the coordinates of a small table should not take longer than filling it.
                let is_brief = |plan: &Projection| plan.values() <= (entries / 40.0).max(1e4);
                plans.filter(fits).filter(is_brief).take(SAMPLED).collect()
            }
            SourceKind::Neighbours(order) => {
                let plan = |most| Projection::of(neighbours::follow(inputs, order, most).0, inputs);
                let sizes = [4.0, 1.0, 0.4, 0.1].map(|share| share * entries.min(4.0 * bytes));
                sizes.into_iter().filter_map(plan).find(fits).into_iter().collect()
            }
        };
        let judged =
            plans.into_iter().map(|plan| Projection { depth: self.depth(outline, &plan), ..plan });
        let worth = |plan: &Projection| plan.depth - THRIFT * plan.entries.log(self.growth);
        judged.rev().max_by(|a, b| worth(a).total_cmp(&worth(b)))
    }

    fn depth(
        &self,
        outline: &Outline,
        Projection { abstractions, states, .. }: &Projection,
    ) -> f64 {
        // A clash of these hashes could only make a poorer choice.
        let weights = outline.weights(0..outline.slots(), |slot, code| {
            let own = abstractions.iter().filter(|abstraction: &&OrbitAbstraction| {
                abstraction.slots(outline).contains(&slot)
            });
            let looks = own
                .fold(slot as u64, |all, abstraction| all << 8 | u64::from(abstraction.look(code)));
            xxhash_rust::xxh3::xxh3_64(&looks.to_le_bytes())
        });
        let (mut seen, mut layers) = (HashSet::new(), Vec::new());
        for layer in &self.nearest {
            layers
                .push(layer.iter().filter(|state| seen.insert(weights.sum(state))).count() as f64);
        }
        layers.retain(|&count| count > 0.0);
        let [.., before, last] = layers[..] else { return 0.0 };
        // A projection that grows slowly is deep, but fewer of its states are pruned for each move.
        let fair = ((last / before).max(1.2) * self.growth).sqrt().max(1.2);
        (layers.len() - 1) as f64 + (states / last).max(1.0).ln() / fair.ln()
    }
}
