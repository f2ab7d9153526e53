//! A projection, laid out as a table.
//!
//! The first coordinate is the head. Only one of its values in each class of symmetric ones has
//! entries; a state with another is looked up as its image. That needs symmetries under which the
//! head's image follows from the head, and each other coordinate's from itself and the head.

use super::abstraction::{OrbitAbstraction, OrbitInvariants};
use crate::perm::ColdSort;
use crate::space::outline::{Outline, OutlineSymmetry};

/// A coordinate whose image depends on the head is mapped anew for each class, which pays only if
/// the other coordinates have this many values.
const LEAST_TO_REMAP: f64 = 64.0;
/// Three distances are enough where each layer is this many times the last.
const STEEP: f64 = 7.0;
/// Up to this size, wider entries cost little.
const FEW_ENTRIES: f64 = 3e7;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Projection {
    /// The head, then the coordinate that runs along a row, and then any others.
    pub(super) abstractions: Vec<OrbitAbstraction>,
    pub(super) sizes: Vec<f64>,
    /// The numbers of those that it is reduced by, the identity first.
    pub(super) symmetries: Vec<usize>,
    /// About how many states it tells apart.
    pub(super) states: f64,
    pub entries: f64,
    /// Of an entry: 2 or 4.
    pub(super) bits: usize,
    /// About its mean distance, in moves.
    pub depth: f64,
}

/// What projections are planned from.
#[derive(Clone, Copy)]
pub(super) struct PlanInputs<'a> {
    pub outline: &'a Outline,
    pub symmetries: &'a [OutlineSymmetry],
    pub laws: &'a [OrbitInvariants],
    /// How many times more sequences each further move makes.
    pub growth: f64,
}

impl Projection {
    /// With the head that gives the fewest entries.
    pub(super) fn of(
        mut abstractions: Vec<OrbitAbstraction>,
        inputs: PlanInputs<'_>,
    ) -> Option<Self> {
        let PlanInputs { outline, laws, .. } = inputs;
        if let [only] = &abstractions[..] {
            abstractions.push(OrbitAbstraction::following(outline, only.orbit, |_| false));
        }
        let mut sized: Vec<(f64, OrbitAbstraction)> =
            abstractions.into_iter().map(|b| (b.size(outline, laws), b)).collect();
        sized.cold_sort_by(|a, b| b.0.total_cmp(&a.0).then_with(|| a.1.cmp(&b.1)));
        let joint = |orbit| {
            let own = sized
                .iter()
                .filter(|(_, abstraction)| abstraction.orbit == orbit)
                .map(|(_, b)| b.clone());
            own.reduce(|a, b| a.joined(&b))
                .map_or(1.0, |abstraction| abstraction.size(outline, laws))
        };
        let states = (0..outline.orbits.len()).map(joint).product();
        let headed = |head: usize| {
            let mut order = sized.clone();
            order[..=head].rotate_right(1);
            let (sizes, abstractions) = order.into_iter().unzip();
            Self::headed(abstractions, sizes, states, inputs)
        };
        // Short rows are slow to fill.
        let cost = |plan: &Self| plan.entries * (1.0 + 100.0 / plan.sizes[1]);
        (0..sized.len()).rev().map(headed).min_by(|a, b| cost(a).total_cmp(&cost(b)))
    }

    fn headed(
        abstractions: Vec<OrbitAbstraction>,
        sizes: Vec<f64>,
        states: f64,
        inputs: PlanInputs<'_>,
    ) -> Self {
        let PlanInputs { outline, symmetries, growth, .. } = inputs;
        let block: f64 = sizes[1..].iter().product();
        let given = |(abstraction, size): (&OrbitAbstraction, &f64)| match abstraction.orbit
            == abstractions[0].orbit
        {
            true if block / size >= LEAST_TO_REMAP => abstraction.joined(&abstractions[0]),
            _ => abstraction.clone(),
        };
        let givens: Vec<OrbitAbstraction> = abstractions.iter().zip(&sizes).map(given).collect();
        let suits = |&number: &usize| {
            let follows = |(abstraction, given): (&OrbitAbstraction, _)| {
                abstraction.follows_from(given, &symmetries[number], outline)
            };
            number == 0 || (sizes[0] > 1.0 && abstractions.iter().zip(&givens).all(follows))
        };
        let symmetries: Vec<usize> = (0..symmetries.len()).filter(suits).collect();
        // Some values are their own images, so the classes are more than their share.
        let classes = (sizes[0] / symmetries.len() as f64 + 0.62 * sizes[0].sqrt()).min(sizes[0]);
        let entries = classes * block / sizes[1] * (sizes[1] / 16.0).ceil() * 16.0;
        let is_even = outline.moves.iter().all(|step| step.cost == 1);
        let bits = if is_even && growth >= STEEP && entries > FEW_ENTRIES { 2 } else { 4 };
        Self { abstractions, sizes, symmetries, states, entries, bits, depth: 0.0 }
    }

    #[cfg(test)]
    pub fn narrow(&mut self) {
        self.bits = 2;
    }

    /// About the memory that it takes while it is filled.
    pub fn bytes(&self) -> f64 {
        let rows = self.entries / self.sizes[1];
        self.entries * self.bits as f64 / 8.0 * 1.032 + 2.0 * rows + 200.0 * self.values()
    }

    /// Those of all its coordinates.
    pub fn values(&self) -> f64 {
        self.sizes.iter().sum()
    }

    /// What it follows, for people.
    pub fn description(&self, outline: &Outline) -> String {
        let coordinate = |(abstraction, size): (&OrbitAbstraction, &f64)| {
            let orbit = &outline.orbits[abstraction.orbit];
            let looks = |code: u8| {
                (0..orbit.turns).map(move |t| abstraction.look(orbit.turned(code, t as u8)))
            };
            let pieces = &outline.goals[0][orbit.slots.clone()];
            let mut kinds: Vec<_> = pieces.iter().map(|&code| looks(code).min()).collect();
            kinds.cold_sort();
            let most = kinds.chunk_by(|a, b| a == b).map(<[_]>::len).max().unwrap_or(0);
            let turns =
                pieces.iter().any(|&code| looks(code).any(|look| look != abstraction.look(code)));
            let (all, followed) = (pieces.len(), pieces.len() - if most > 1 { most } else { 0 });
            (*size > 1.0).then(|| match (followed, turns) {
                (0, _) => format!("the turns of {all} pieces"),
                (_, false) => format!("the places of {followed} of {all} pieces"),
                (_, true) => format!("the places and turns of {followed} of {all} pieces"),
            })
        };
        let parts: Vec<String> =
            self.abstractions.iter().zip(&self.sizes).filter_map(coordinate).collect();
        let reduced = match self.symmetries.len() {
            1 => String::new(),
            count => format!(", reduced by {count} symmetries"),
        };
        format!(
            "a pattern database of {}: about {:.1e} states{reduced}",
            parts.join(", "),
            self.states
        )
    }
}
