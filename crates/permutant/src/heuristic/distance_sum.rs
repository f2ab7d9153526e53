//! The sum of the pieces' distances from cells that want them. A move's cost is shared among the pieces
//! that it carries, so on a grid with slides this is the Manhattan distance. It can be upgraded with
//! [additive pattern databases](super::additive).

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use num_integer::Integer;

use super::additive::AdditiveTables;
use super::{Children, Heuristic, Subject, UNREACHABLE, Upgrade};
use crate::options::Context;
use crate::resources::{Deadline, Halt, Held};
use crate::space::{Objective, Operator, Operators};

/// The most entries of its table, and the most steps to fill it.
const MOST_ENTRIES: usize = 1 << 24;
const MOST_STEPS: usize = 1 << 25;
/// Shares of a cost are exact if they are multiples of one part in this many, and else rounded down.
const FINEST: u64 = 240;
pub(super) const NO_WAY: u16 = u16::MAX;

pub(crate) struct PieceDistances {
    pub operators: Arc<Operators>,
    pub objective: Arc<Objective>,
    /// The parts in a unit of cost.
    pub parts: u32,
    /// For each operator, the parts that each piece which it carries pays.
    pub shares: Vec<u32>,
    /// In parts, by cell and then by field.
    entries: Held<u16>,
    fields: usize,
    /// How many pieces wildcards may leave where they are.
    spared: usize,
}

struct DistanceSum(Arc<PieceDistances>);

pub(super) fn build(subject: &Subject<'_>) -> Option<Arc<dyn Heuristic>> {
    Some(Arc::new(DistanceSum(PieceDistances::by_cost(|own| own.cost, subject)?.into())))
}

impl PieceDistances {
    pub fn by_cost(cost: fn(&Operator) -> u32, subject: &Subject<'_>) -> Option<Self> {
        let Subject { operators, objective, context, .. } = *subject;
        let (cells, fields) = (objective.wants.len(), objective.fields());
        let carried =
            Vec::from_iter(operators.all.iter().map(|own| own.carried().count().max(1) as u64));
        if cells * fields > MOST_ENTRIES || carried.iter().sum::<u64>() > MOST_STEPS as u64 / 32 {
            return None;
        }
        let parts = carried
            .iter()
            .try_fold(1, |parts, count| Some(parts.lcm(count)).filter(|&parts| parts <= FINEST));
        let parts = parts.unwrap_or(FINEST);
        let shares = Vec::from_iter(
            operators
                .all
                .iter()
                .zip(carried)
                .map(|(own, count)| (u64::from(cost(own)) * parts / count) as u32),
        );
        // For each cell, the cheapest ways in which a piece comes there: from where, with what twist, and by which
        // operator, if that is for some pieces only.
        let mut arrivals = vec![Vec::new(); cells];
        for ((operator, &share), index) in operators.all.iter().zip(&shares).zip(0..) {
            let only = if objective.alphabet.guards.prices.is_empty() { u32::MAX } else { index };
            operator.carried().for_each(|change| {
                arrivals[change.to].push([change.from as u32, change.twist.into(), only, share])
            });
        }
        for ways in &mut arrivals {
            ways.sort_unstable();
            ways.dedup_by_key(|way| (way[0], way[1], way[2]));
        }
        if fields * arrivals.iter().map(Vec::len).sum::<usize>() > MOST_STEPS {
            return None;
        }
        let mut entries = context.budget.zeroed::<u16>(cells * fields).ok()?;
        // A slide moves the blank for nothing.
        for (class, homes) in
            objective.homes().iter().enumerate().skip(operators.has_slides().into())
        {
            let (first, turns) = ((class as u32) << objective.turn_bits, objective.turns(class));
            let has_spares = homes.len() < objective.counts[class] as usize;
            let mut open = BinaryHeap::new();
            for (cell, want) in objective.wants.iter().enumerate() {
                for field in first..first + turns {
                    let is_home = want.accepts(field) && (has_spares || !want.is_open());
                    entries[cell * fields + field as usize] = if is_home { 0 } else { NO_WAY };
                    open.extend(is_home.then_some(Reverse([0, cell as u32, field])));
                }
            }
            while let Some(Reverse([distance, cell, field])) = open.pop() {
                let is_current =
                    distance == u32::from(entries[cell as usize * fields + field as usize]);
                let carries = |way: &&[u32; 4]| {
                    operators
                        .all
                        .get(way[2] as usize)
                        .is_none_or(|own| objective.carries(own, class))
                };
                for &[from, twist, _, share] in
                    arrivals[cell as usize].iter().filter(|_| is_current).filter(carries)
                {
                    let field = objective.unturned(field, twist as u8);
                    let (entry, distance) = (
                        &mut entries[from as usize * fields + field as usize],
                        (distance + share).min(u32::from(NO_WAY) - 1),
                    );
                    if distance < u32::from(*entry) {
                        *entry = distance as u16;
                        open.push(Reverse([distance, from, field]));
                    }
                }
            }
        }
        // A wrong cell frees the piece in it, and with a `?` to go to, the piece that it wants.
        let spared = objective.wildcards
            * (1 + usize::from(objective.wants.iter().any(|want| want.is_open())));
        Some(Self {
            operators: operators.clone(),
            objective: objective.clone(),
            parts: parts as u32,
            shares,
            entries,
            fields,
            spared,
        })
    }

    #[inline]
    pub fn of(&self, cell: usize, field: u32) -> u32 {
        self.entries[cell * self.fields + field as usize].into()
    }

    /// Of those that are neither 0 nor endless.
    pub fn mean_and_most(&self) -> (f32, u32) {
        let all =
            self.entries.iter().filter(|own| (1..NO_WAY).contains(own)).map(|&own| u32::from(own));
        let sum: u64 = all.clone().map(u64::from).sum();
        (sum.max(1) as f32 / all.clone().count().max(1) as f32, all.max().unwrap_or(0))
    }

    /// Whether an operator of this `cost` may leave so many `parts`.
    #[inline]
    pub fn allows(&self, parts: u32, cost: u32, left: u32) -> bool {
        u64::from(parts) + u64::from(cost * self.parts) <= u64::from(left) * u64::from(self.parts)
    }

    #[inline]
    pub fn each<'a>(&'a self, state: &'a [u32]) -> impl Iterator<Item = u32> + 'a {
        self.entries
            .chunks_exact(self.fields)
            .zip(state)
            .map(|(row, &field)| row[field as usize].into())
    }
}

impl Heuristic for DistanceSum {
    fn description(&self) -> String {
        "the sum of the pieces' distances".into()
    }

    fn estimate(&self, state: &[u32], each: &mut Vec<u32>) -> u32 {
        each.clear();
        each.extend(self.0.each(state));
        let kept = each.len().saturating_sub(self.0.spared);
        if kept < each.len() {
            each.select_nth_unstable(kept);
        }
        match each[..kept].contains(&NO_WAY.into()) {
            true => UNREACHABLE,
            false => each[..kept].iter().sum::<u32>().div_ceil(self.0.parts).min(i32::MAX as u32),
        }
    }

    fn prunes(&self) -> bool {
        self.0.spared == 0
    }

    fn prune(&self, parent: &[u32], left: u32, children: &mut Children) -> u64 {
        let distances @ PieceDistances { operators, objective, .. } = &*self.0;
        let (sum, mut changes) = (distances.each(parent).sum::<u32>(), 0);
        children.retain(|index| {
            let operator = &operators.all[index];
            changes += operator.transform.changes().len();
            let sum = operator.transform.changes().iter().fold(sum, |sum, change| {
                let field = parent[change.from];
                sum - distances.of(change.from, field)
                    + distances.of(change.to, objective.turned(field, change.twist))
            });
            distances.allows(sum, operator.cost, left)
        });
        (parent.len() / 2 + 2 * changes) as u64
    }

    fn upgrades(&self) -> Vec<Upgrade> {
        AdditiveTables::upgrades_from(&self.0, 1)
    }

    fn upgraded(
        &self,
        upgrade: &Upgrade,
        context: &Context,
        deadline: Deadline<'_>,
    ) -> Result<Option<Arc<dyn Heuristic>>, Halt> {
        AdditiveTables::build(&self.0, upgrade.size, 0.0, context, deadline)
    }
}
