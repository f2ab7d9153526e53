//! Search through a stabiliser chain for elements that take each point to an allowed image.

use super::Tally;
use super::chain::{Chain, Level, Perm, compose, identity};
use crate::resources::{Quota, Stop};

/// What one call of `allows` is taken to cost.
const STEPS_FOR_A_TEST: usize = 12;
const STEPS_BEFORE_REBASING: u64 = 1 << 20;

impl Chain {
    /// An element for which `allows(point, image)` holds at every point: the identity, if it does
    /// for that. `order` gives the bases to start again with, should this chain's prove slow.
    pub fn find(
        &self,
        allows: &impl Fn(usize, usize) -> bool,
        order: impl FnOnce(&mut Quota<'_>) -> Result<Vec<u32>, Stop>,
        quota: &mut Quota<'_>,
    ) -> Result<Option<Perm>, Stop> {
        if !self.fixed.iter().all(|&point| allows(point as usize, point as usize)) {
            return Ok(None);
        }
        let mut trial = quota.with_steps(STEPS_BEFORE_REBASING);
        let result = self.extended(identity(self.degree()), 0, allows, &mut trial);
        quota.spend((STEPS_BEFORE_REBASING - trial.left()) as usize)?;
        if result != Err(Stop::Spent) {
            return result;
        }
        self.rebased(order(quota)?, quota)?.extended(identity(self.degree()), 0, allows, quota)
    }

    pub fn contains(&self, element: &[u32]) -> bool {
        let step = |partial: Perm, level: &Level| {
            let base = level.settled[0] as usize;
            let fits = |perm: &&Perm| partial[perm[base] as usize] == element[base];
            Some(compose(&partial, level.representatives.iter().find(fits)?))
        };
        self.levels.iter().try_fold(identity(self.degree()), step).is_some_and(|p| p == element)
    }

    /// Multiplies `tally` by the number of cosets of the elements that `allows`, which must form
    /// a subgroup.
    pub fn count_cosets(
        &self,
        allows: &impl Fn(usize, usize) -> bool,
        tally: &mut Tally,
        quota: &mut Quota<'_>,
    ) -> Result<(), Stop> {
        for (depth, level) in self.levels.iter().enumerate() {
            let mut orbit = 1;
            for perm in &level.representatives[1..] {
                let fits = |&point: &u32| allows(point as usize, perm[point as usize] as usize);
                if level.settled.iter().all(fits) {
                    let whole = self.extended(perm.clone(), depth + 1, allows, quota)?;
                    orbit += usize::from(whole.is_some());
                }
            }
            tally.times(level.representatives.len());
            tally.over(orbit);
        }
        Ok(())
    }

    /// A completion of `partial`, which is right for the levels before `first`.
    fn extended(
        &self,
        partial: Perm,
        first: usize,
        allows: &impl Fn(usize, usize) -> bool,
        quota: &mut Quota<'_>,
    ) -> Result<Option<Perm>, Stop> {
        let mut stack = vec![(partial, 0)];
        while let Some(depth) = stack.len().checked_sub(1) {
            let Some(level) = self.levels.get(first + depth) else {
                return Ok(stack.pop().map(|(whole, _)| whole));
            };
            let (partial, tried) = &mut stack[depth];
            let untried = &level.representatives[*tried..];
            let found = untried.iter().position(|perm| {
                level.settled.iter().all(|&point| {
                    allows(point as usize, partial[perm[point as usize] as usize] as usize)
                })
            });
            let tests = found.map_or(untried.len(), |skipped| skipped + level.settled.len());
            quota.spend(STEPS_FOR_A_TEST * (tests + 2) + self.degree())?;
            match found {
                Some(skipped) => {
                    *tried += skipped + 1;
                    let longer = compose(partial, &untried[skipped]);
                    stack.push((longer, 0));
                }
                None => drop(stack.pop()),
            }
        }
        Ok(None)
    }
}
