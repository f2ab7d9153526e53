//! Solving in phases, each of which reaches a smaller subgroup with the moves of the last. The
//! chain is found from the moves alone; for Rubik's cube it is Kociemba's.
//!
//! The cache has a `chain1` for the plan, a `phase1` for the move tables and the pruning tables of
//! each phase, and an `ends1` for its perimeter.

mod coordinate;
mod descent;
mod draft;
mod layout;
mod perimeter;
mod phase;
mod plan;
mod pruning;
mod search;
mod subgroups;
#[cfg(test)]
mod tests;
mod views;

use std::sync::Mutex;

use serde::{Deserialize, Serialize};

use super::basis::Basis;
use crate::perm::{Chain, members};
use crate::resources::{Halt, Quota, Stop};
use crate::runtime::lock;
use crate::table::Key;
use coordinate::MoveTable;
use draft::Arrays;
pub(super) use draft::Drafting;
use layout::PhaseLayout;
use phase::Phase;
use plan::Planner;
pub(super) use search::PhaseSearch;
use subgroups::{StepSpace, Subgroup};
use views::View;

/// The binary logarithms of the most entries in a table; each but the last is for so much memory.
const TABLE_BITS: [(f64, u64); 3] = [(26.0, 3 << 29), (QUICK_BITS, 32 << 20), (18.0, 0)];
const QUICK_BITS: f64 = 22.5;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum TableSize {
    /// The largest if the cache has them, or else such as runs of a second can build between them.
    Quick,
    /// As large as the memory allows.
    Largest,
}

#[derive(Debug, Serialize, Deserialize)]
struct Plan {
    layouts: Vec<PhaseLayout>,
    views: Vec<View>,
    /// In units.
    forecast: f64,
}

#[derive(Debug)]
pub(super) struct Phases {
    space: StepSpace,
    plan: Plan,
    arrays: Vec<Arrays>,
    /// For each phase but the last, the next subgroup, if its endings need a check.
    checks: Vec<Option<Chain>>,
    pub keys: Vec<Key>,
    /// Whether the memory allows larger tables.
    pub can_grow: bool,
}

/// A perimeter for each phase but the last, which is searched only a little. The search can do without them.
#[derive(Debug)]
pub(super) struct Perimeters {
    arrays: Vec<Arrays>,
    pub keys: Vec<Key>,
}

impl Phases {
    /// Whether the puzzle is small enough.
    pub fn may_suit(basis: &Basis) -> bool {
        StepSpace::fits(&basis.alphabet)
    }

    /// Loads the tables for a goal with these `looks`, or builds them. `None` if the puzzle is too large.
    pub fn of(
        basis: &Basis,
        (looks, size): (&[u16], TableSize),
        drafting @ Drafting { context, .. }: Drafting<'_>,
        quota: &mut Quota<'_>,
    ) -> Result<Option<Self>, Stop> {
        let Some(space) = StepSpace::new(&basis.alphabet, &basis.slots, looks) else {
            return Ok(None);
        };
        let fits = |(_, bytes): &(f64, u64)| context.budget.could_allow(*bytes);
        let table_bits = TABLE_BITS.into_iter().find(fits).map_or(0.0, |own| own.0);
        let key = |kind, more: Vec<u8>| {
            let steps = space.steps.iter().flat_map(|own| {
                [own.cost, own.root as u8]
                    .into_iter()
                    .chain(own.targets[..looks.len()].iter().copied())
            });
            let head = [looks.len() as u8, space.steps.len() as u8].into_iter().chain(steps);
            Key {
                kind,
                content: [Vec::from_iter(head), space.looks.clone(), space.slots.clone(), more]
                    .concat(),
            }
        };
        let (name, plan_key) = (basis.puzzle.name(), |bits: f64| key("chain1", vec![bits as u8]));
        let planned = |table_bits: f64| {
            let (key, description) =
                (plan_key(table_bits), format!("{name}: a chain of subgroups"));
            let stored = drafting.obtain((&key, &description), 1, quota, |_, body, quota| {
                let mut planner =
                    Planner { space: &space, table_bits, draft: decoded(body).unwrap_or_default() };
                let result = planner.plan(quota);
                *body = encoded(&planner.draft);
                let (layouts, forecast) = result?;
                *body =
                    encoded(&Plan { views: View::all(basis, &space, &layouts), layouts, forecast });
                Ok(())
            })?;
            Ok::<(Plan, _), Stop>((decoded(stored.get(0)).ok_or(Halt::Memory)?, key))
        };
        let own =
            |layout: &PhaseLayout| key("phase1", bytemuck::cast_slice(&encoded(layout)).to_vec());
        let is_cached = || {
            let has_tables =
                |plan: Plan| plan.layouts.iter().all(|layout| drafting.has(&own(layout)));
            Ok::<_, Stop>(drafting.has(&plan_key(table_bits)) && has_tables(planned(table_bits)?.0))
        };
        let takes_smaller = size == TableSize::Quick && table_bits > QUICK_BITS && !is_cached()?;
        let smaller = takes_smaller.then(|| planned(QUICK_BITS)).transpose()?;
        let smaller = smaller.filter(|(plan, _)| !plan.layouts.is_empty());
        let can_grow = smaller.is_some();
        let (plan, plan_key) = smaller.map_or_else(|| planned(table_bits), Ok)?;
        let (keys, all) = (Vec::from_iter(plan.layouts.iter().map(own)), Mutex::new(Vec::new()));
        context.threads.for_each(plan.layouts.iter().enumerate(), |(number, layout)| {
            let description = format!("{name}: phase {} of {}", number + 1, keys.len());
            let (coordinates, quota) = (&layout.coordinates, &mut quota.with_steps(u64::MAX));
            let arrays = drafting.obtain(
                (&keys[number], &description),
                coordinates.len() + layout.tables.len(),
                quota,
                |done, body, quota| {
                    let Some(table) = done.len().checked_sub(coordinates.len()) else {
                        return coordinates[done.len()].enumerate(
                            &space,
                            layout.sets[0],
                            body,
                            quota,
                        );
                    };
                    let [one, other] = layout.tables[table];
                    let moves = (
                        MoveTable::of(&done[one]),
                        (one != other).then(|| MoveTable::of(&done[other])),
                    );
                    pruning::fill(&space, layout.sets, moves, body, quota)
                },
            )?;
            let check = (layout.needs_check && layout.sets[1] != 0)
                .then(|| Subgroup::new(&space, layout.sets[1], quota));
            lock(&all).push((number, (arrays, check.transpose()?.map(|own| own.chain))));
            Ok::<_, Stop>(())
        })?;
        let mut all = std::mem::take(&mut *lock(&all));
        all.sort_unstable_by_key(|own| own.0);
        let ((arrays, checks), keys) =
            (all.into_iter().map(|own| own.1).unzip(), [vec![plan_key], keys].concat());
        Ok(Some(Self { space, plan, arrays, checks, keys, can_grow }))
    }

    /// Loads them, or builds them.
    pub fn perimeters(
        &self,
        name: &str,
        drafting: Drafting<'_>,
        quota: &Quota<'_>,
    ) -> Result<Perimeters, Stop> {
        let (mut arrays, mut keys) = (Vec::new(), Vec::new());
        for number in 0..self.count().saturating_sub(1) {
            let phase = Phase::new(&self.space, &self.plan.layouts[number], &self.arrays[number]);
            let key = Key { kind: "ends1", ..self.keys[1 + number].clone() };
            let description = format!("{name}: the perimeter of phase {}", number + 1);
            arrays.push(drafting.obtain((&key, &description), 1, quota, |_, body, quota| {
                perimeter::fill(&phase, body, quota)
            })?);
            keys.push(key);
        }
        Ok(Perimeters { arrays, keys })
    }

    /// 0 if no chain suits the puzzle.
    pub fn count(&self) -> usize {
        self.arrays.len()
    }

    /// About what a solution of a random state costs, in units.
    pub fn forecast(&self) -> f64 {
        self.plan.forecast
    }

    /// Of one phase, for people.
    pub fn describe(&self, basis: &Basis, number: usize) -> String {
        let (layout, arrays) = (&self.plan.layouts[number], &self.arrays[number]);
        let steps = members(layout.sets[0]).map(|step| &self.space.steps[step].word);
        let names = steps.map(|word| basis.puzzle.format_moves(&basis.alphabet.moves(word)));
        let values = (0..layout.coordinates.len()).map(|at| MoveTable::of(arrays.get(at)).values());
        let (names, values) = (Vec::from_iter(names).join(", "), Vec::from_iter(values));
        format!("phase {} has the moves {names}, and coordinates of {values:?} values", number + 1)
    }
}

fn encoded(value: &impl Serialize) -> Vec<u32> {
    let mut bytes = postcard::to_allocvec(value).expect("plain data can be written");
    bytes.resize(bytes.len().next_multiple_of(4), 0);
    bytemuck::pod_collect_to_vec(&bytes)
}

fn decoded<T: for<'a> Deserialize<'a>>(words: &[u32]) -> Option<T> {
    postcard::from_bytes(bytemuck::cast_slice(words)).ok()
}
