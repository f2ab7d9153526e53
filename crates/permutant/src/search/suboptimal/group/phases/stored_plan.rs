//! Which plan a goal gets, and the keys under which the cache has plans and their tables.

use serde::{Deserialize, Serialize};

use super::super::basis::Basis;
use super::draft::Drafting;
use super::layout::PhaseLayout;
use super::plan::Planner;
use super::subgroups::StepSpace;
use super::views::View;
use crate::resources::{Halt, Quota, Stop};
use crate::table::Key;

/// The binary logarithms of the most entries in a table; each but the last is for so much memory.
const TABLE_BITS: [(f64, u64); 3] = [(26.0, 3 << 29), (QUICK_BITS, 32 << 20), (18.0, 0)];
const QUICK_BITS: f64 = 22.5;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in super::super) enum TableSize {
    /// The largest if the cache has them, or else such as runs of a second can build between them.
    Quick,
    /// As large as the memory allows.
    Largest,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Plan {
    pub layouts: Vec<PhaseLayout>,
    pub views: Vec<View>,
    /// In units.
    pub forecast: f64,
}

pub(super) struct StoredPlan {
    pub plan: Plan,
    pub key: Key,
}

impl StoredPlan {
    /// With whether the memory allows larger tables.
    pub fn choose(
        basis: &Basis,
        space: &StepSpace,
        size: TableSize,
        drafting: Drafting<'_>,
        quota: &Quota<'_>,
    ) -> Result<(Self, bool), Stop> {
        let fits = |(_, bytes): &(f64, u64)| drafting.context.budget.could_allow(*bytes);
        let most = TABLE_BITS.into_iter().find(fits).map_or(0.0, |own| own.0);
        let obtain = |bits| Self::obtain(basis, space, bits, drafting, quota);
        let largest = drafting.has(&plan_key(space, most)).then(|| obtain(most)).transpose()?;
        let has_tables =
            |own: &Self| own.plan.layouts.iter().all(|layout| drafting.has(&layout.key(space)));
        if size == TableSize::Quick
            && most > QUICK_BITS
            && !largest.as_ref().is_some_and(has_tables)
        {
            let smaller = obtain(QUICK_BITS)?;
            if !smaller.plan.layouts.is_empty() {
                return Ok((smaller, true));
            }
        }
        Ok((largest.map_or_else(|| obtain(most), Ok)?, false))
    }

    /// Loads it, or goes on with its draft.
    fn obtain(
        basis: &Basis,
        space: &StepSpace,
        table_bits: f64,
        drafting: Drafting<'_>,
        quota: &Quota<'_>,
    ) -> Result<Self, Stop> {
        let (key, description) =
            (plan_key(space, table_bits), format!("{}: a chain of subgroups", basis.puzzle.name()));
        let stored = drafting.obtain((&key, &description), 1, quota, |_, body, quota| {
            let mut planner =
                Planner { space, table_bits, draft: decoded(body).unwrap_or_default() };
            let result = planner.plan(quota);
            *body = encoded(&planner.draft);
            let (layouts, forecast) = result?;
            *body = encoded(&Plan { views: View::all(basis, space, &layouts), layouts, forecast });
            Ok(())
        })?;
        Ok(Self { plan: decoded(stored.get(0)).ok_or(Halt::Memory)?, key })
    }
}

impl PhaseLayout {
    /// That of its tables.
    pub(super) fn key(&self, space: &StepSpace) -> Key {
        key(space, "phase1", bytemuck::cast_slice(&encoded(self)))
    }
}

fn plan_key(space: &StepSpace, table_bits: f64) -> Key {
    key(space, "chain1", &[table_bits as u8])
}

fn key(space: &StepSpace, kind: &'static str, more: &[u8]) -> Key {
    let mut content = vec![space.places() as u8, space.steps.len() as u8];
    for step in &space.steps {
        content.extend([step.cost, step.root as u8]);
        content.extend(&step.targets[..space.places()]);
    }
    Key { kind, content: [&content, &space.looks, &space.slots, more].concat() }
}

fn encoded(value: &impl Serialize) -> Vec<u32> {
    let mut bytes = postcard::to_allocvec(value).expect("plain data can be written");
    bytes.resize(bytes.len().next_multiple_of(4), 0);
    bytemuck::pod_collect_to_vec(&bytes)
}

fn decoded<T: for<'a> Deserialize<'a>>(words: &[u32]) -> Option<T> {
    postcard::from_bytes(bytemuck::cast_slice(words)).ok()
}
