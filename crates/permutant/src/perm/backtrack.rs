//! Search through a stabiliser chain for elements that take each point to an allowed image.

use super::Tally;
use super::chain::{Chain, Perm, compose, identity};
use crate::resources::{Effort, Stop};

/// What one call of `allows` is taken to cost.
const STEPS_FOR_A_TEST: usize = 12;

impl Chain {
    /// Whether, for some element, `allows(point, image)` holds at every point.
    pub fn has_element(
        &self,
        allows: &impl Fn(usize, usize) -> bool,
        effort: &mut Effort<'_>,
    ) -> Result<bool, Stop> {
        if !self.fixed.iter().all(|&point| allows(point as usize, point as usize)) {
            return Ok(false);
        }
        self.extends(identity(self.degree()), 0, allows, effort)
    }

    /// Multiplies `tally` by the number of cosets of the elements that `allows`, which must form
    /// a subgroup.
    pub fn count_cosets(
        &self,
        allows: &impl Fn(usize, usize) -> bool,
        tally: &mut Tally,
        effort: &mut Effort<'_>,
    ) -> Result<(), Stop> {
        for (depth, level) in self.levels.iter().enumerate() {
            let mut orbit = 1;
            for perm in &level.representatives[1..] {
                let fits = |&point: &u32| allows(point as usize, perm[point as usize] as usize);
                if level.settled.iter().all(fits) {
                    orbit += usize::from(self.extends(perm.clone(), depth + 1, allows, effort)?);
                }
            }
            tally.times(level.representatives.len());
            tally.over(orbit);
        }
        Ok(())
    }

    /// Whether `partial`, which is right for the levels before `first`, can be completed.
    fn extends(
        &self,
        partial: Perm,
        first: usize,
        allows: &impl Fn(usize, usize) -> bool,
        effort: &mut Effort<'_>,
    ) -> Result<bool, Stop> {
        let mut stack = vec![(partial, 0)];
        while let Some(depth) = stack.len().checked_sub(1) {
            let Some(level) = self.levels.get(first + depth) else { return Ok(true) };
            let (partial, tried) = &mut stack[depth];
            let untried = &level.representatives[*tried..];
            let found = untried.iter().position(|perm| {
                level.settled.iter().all(|&point| {
                    allows(point as usize, partial[perm[point as usize] as usize] as usize)
                })
            });
            let tests = found.map_or(untried.len(), |skipped| skipped + level.settled.len());
            effort.spend(STEPS_FOR_A_TEST * (tests + 2) + self.degree())?;
            match found {
                Some(skipped) => {
                    *tried += skipped + 1;
                    let longer = compose(partial, &untried[skipped]);
                    stack.push((longer, 0));
                }
                None => drop(stack.pop()),
            }
        }
        Ok(false)
    }
}
