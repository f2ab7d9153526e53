//! Solving in phases, each of which reaches a smaller subgroup with the moves of the last. The
//! chain is found from the moves alone; for Rubik's cube it is Kociemba's.
//!
//! The cache has a `chain1` for the plan, a `phase1` for the move tables and the pruning tables of
//! each phase, and an `ends1` for its perimeter.

mod bit_layer;
mod coordinate;
mod descent;
mod draft;
mod layout;
mod perimeter;
mod phase;
mod plan;
mod pruning;
mod search;
mod stored_plan;
mod subgroups;
#[cfg(test)]
mod tests;
mod views;

use super::basis::Basis;
use crate::perm::{Chain, members};
use crate::resources::{Quota, Stop};
use crate::table::Key;
use coordinate::MoveTable;
use draft::Arrays;
pub(super) use draft::Drafting;
use layout::PhaseLayout;
use phase::Phase;
pub(super) use search::PhaseSearch;
pub(super) use stored_plan::TableSize;
use stored_plan::{Plan, StoredPlan};
use subgroups::{StepSpace, Subgroup};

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
        let (StoredPlan { plan, key }, can_grow) =
            StoredPlan::choose(basis, &space, size, drafting, quota)?;
        let keys = Vec::from_iter(plan.layouts.iter().map(|layout| layout.key(&space)));
        let all = context.threads.map(plan.layouts.iter().enumerate(), |(number, layout)| {
            let description =
                format!("{}: phase {} of {}", basis.puzzle.name(), number + 1, keys.len());
            let quota = &mut quota.with_steps(u64::MAX);
            let count = layout.coordinates.len() + layout.tables.len();
            let arrays = drafting.obtain(
                (&keys[number], &description),
                count,
                quota,
                |done, body, quota| fill_array(&space, layout, done, body, quota),
            )?;
            let check = (layout.needs_check && layout.sets[1] != 0)
                .then(|| Subgroup::new(&space, layout.sets[1], quota));
            Ok::<_, Stop>((arrays, check.transpose()?.map(|own| own.chain)))
        })?;
        let ((arrays, checks), keys) = (all.into_iter().unzip(), [vec![key], keys].concat());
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

/// The array after those that are `done`: a move table for each coordinate, and then the pruning tables.
fn fill_array(
    space: &StepSpace,
    layout: &PhaseLayout,
    done: &[Vec<u32>],
    body: &mut Vec<u32>,
    quota: &mut Quota<'_>,
) -> Result<(), Stop> {
    let Some(table) = done.len().checked_sub(layout.coordinates.len()) else {
        return layout.coordinates[done.len()].enumerate(space, layout.sets[0], body, quota);
    };
    let [one, other] = layout.tables[table];
    let moves = (MoveTable::of(&done[one]), (one != other).then(|| MoveTable::of(&done[other])));
    pruning::fill(space, layout.sets, moves, body, quota)
}
