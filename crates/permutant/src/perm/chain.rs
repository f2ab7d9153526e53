//! Stabiliser chains, by the Schreier-Sims method as Knuth arranges it (Efficient representation
//! of perm groups, 1991). Every Schreier generator is sifted, so a chain is complete by proof and
//! not by chance.

use std::sync::Arc;

use rand::Rng;

use super::Factorisation;
use crate::resources::{Quota, Reservation, Stop};

/// The image of each point.
pub(crate) type Perm = Vec<u32>;

const ABSENT: u32 = u32::MAX;
/// What one call of `allows` is taken to cost.
const STEPS_FOR_A_TEST: usize = 12;
const STEPS_BEFORE_REBASING: u64 = 1 << 20;

pub(crate) fn identity(degree: usize) -> Perm {
    (0..degree as u32).collect()
}

/// `outer` after `inner`.
pub(crate) fn compose(outer: &[u32], inner: &[u32]) -> Perm {
    inner.iter().map(|&point| outer[point as usize]).collect()
}

pub(crate) fn inverse(perm: &[u32]) -> Perm {
    let mut inverse = vec![0; perm.len()];
    for (point, &image) in perm.iter().enumerate() {
        inverse[image as usize] = point as u32;
    }
    inverse
}

/// Whether a permutation of `0..images.len()` is odd.
pub(crate) fn is_odd(mut images: Vec<usize>) -> bool {
    let mut odd = false;
    for index in 0..images.len() {
        while images[index] != index {
            let other = images[index];
            images.swap(index, other);
            odd = !odd;
        }
    }
    odd
}

/// A group of permutations. Each element is, in just one way, a composition of one representative
/// from each level, the first outermost.
#[derive(Debug)]
pub(crate) struct Chain {
    degree: usize,
    generators: Vec<Perm>,
    levels: Vec<ChainLevel>,
    /// The points that no element moves.
    fixed: Vec<u32>,
    _memory: Reservation,
}

/// The subgroup that fixes the bases of all earlier levels.
#[derive(Debug)]
struct ChainLevel {
    /// One for each point to which the subgroup takes the base. The first is the identity.
    representatives: Vec<Perm>,
    /// The points that the subgroup moves but the next one does not, the base first.
    settled: Vec<u32>,
}

impl Chain {
    pub fn degree(&self) -> usize {
        self.degree
    }

    /// Their product is the order of the group.
    pub fn orbit_sizes(&self) -> impl Iterator<Item = usize> + '_ {
        self.levels.iter().map(|level| level.representatives.len())
    }

    /// Each level's base and representatives.
    pub fn transversals(&self) -> impl Iterator<Item = (u32, &[Perm])> {
        self.levels.iter().map(|level| (level.settled[0], &level.representatives[..]))
    }

    /// Every element is equally likely.
    pub fn random(&self, rng: &mut impl Rng) -> Perm {
        self.levels.iter().fold(identity(self.degree), |element, level| {
            let choice = rng.random_range(0..level.representatives.len());
            compose(&element, &level.representatives[choice])
        })
    }

    /// The same group, with its bases taken in another order of all the points.
    pub fn rebased(&self, order: Vec<u32>, quota: &mut Quota<'_>) -> Result<Self, Stop> {
        let leaders = self.generators.iter().take(ChainBuilder::LEADERS).cloned().collect();
        let mut builder = ChainBuilder::new(order, leaders, quota)?;
        for generator in &self.generators {
            builder.add(generator.clone(), quota)?;
        }
        builder.finish(quota)
    }

    /// Searches by backtracking for an element for which `allows(point, image)` holds at every point:
    /// the identity, if it does for that. `order` gives the bases to start again with, should this
    /// chain's prove slow.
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

    /// Multiplies `tally` by the number of cosets of the elements that `allows`, which must form
    /// a subgroup.
    pub fn count_cosets(
        &self,
        allows: &impl Fn(usize, usize) -> bool,
        tally: &mut Factorisation,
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

/// A complete chain for the generators added so far.
pub(crate) struct ChainBuilder {
    /// One for every point, whether or not anything moves it.
    stages: Vec<PartialLevel>,
    memory: Reservation,
}

#[derive(Default)]
struct PartialLevel {
    base: usize,
    /// Each with the number of representatives that it has been tried on.
    generators: Vec<(Arc<Perm>, usize)>,
    /// With their inverses, and without the identity.
    representatives: Vec<(Perm, Perm)>,
    /// For each point, the representative that takes the base there. Empty while there is none.
    index: Vec<u32>,
}

impl PartialLevel {
    /// A product of a generator and a representative that has not been looked at.
    fn next_product(&mut self) -> Option<Arc<Perm>> {
        let count = self.representatives.len();
        let open = self.generators.iter_mut().filter(|(_, tried)| *tried <= count);
        let (generator, tried) = open.min_by_key(|(_, tried)| *tried)?;
        *tried += 1;
        Some(match *tried {
            1 => generator.clone(),
            nth => Arc::new(compose(generator, &self.representatives[nth - 2].0)),
        })
    }

    /// Finds a representative for each point to which the generators take the base.
    fn fill_orbit(&mut self, memory: &mut Reservation, quota: &mut Quota<'_>) -> Result<(), Stop> {
        let mut done = 0;
        while done <= self.representatives.len() {
            for index in 0..self.generators.len() {
                let generator = &self.generators[index].0;
                let known = done.checked_sub(1).map(|nth| &self.representatives[nth].0);
                let image = generator[known.map_or(self.base, |perm| perm[self.base] as usize)];
                if image as usize != self.base && self.inverse_for(image).is_none() {
                    quota.spend(4 * generator.len())?;
                    let product =
                        known.map_or_else(|| generator.to_vec(), |k| compose(generator, k));
                    self.extend_orbit(&product, memory)?;
                }
            }
            done += 1;
        }
        Ok(())
    }

    fn extend_orbit(&mut self, perm: &[u32], memory: &mut Reservation) -> Result<(), Stop> {
        memory.resize(memory.bytes() + 12 * perm.len() as u64)?;
        self.index.resize(perm.len(), ABSENT);
        self.index[perm[self.base] as usize] = self.representatives.len() as u32;
        self.representatives.push((perm.to_vec(), inverse(perm)));
        Ok(())
    }

    fn inverse_for(&self, image: u32) -> Option<&Perm> {
        let found = self.index.get(image as usize).filter(|&&index| index != ABSENT)?;
        Some(&self.representatives[*found as usize].1)
    }
}

impl ChainBuilder {
    /// So many random elements generate most of any group.
    pub const LEADERS: usize = 3;

    /// The chain of the group that `leaders` generate. `order` lists all the points, and each base
    /// is the first of them that its subgroup moves.
    ///
    /// The work of proving a level complete grows with its generators. So each level starts with
    /// a few well-stirred elements of the one above, which commonly leave none to add.
    pub fn new(order: Vec<u32>, leaders: Vec<Perm>, quota: &mut Quota<'_>) -> Result<Self, Stop> {
        let degree = order.len();
        let mut memory = quota.budget.reserve((degree * 2 * size_of::<PartialLevel>()) as u64)?;
        let stage = |base: u32| PartialLevel { base: base as usize, ..PartialLevel::default() };
        let mut stages: Vec<PartialLevel> = order.into_iter().map(stage).collect();
        let mut pool: Vec<Arc<Perm>> = leaders.into_iter().map(Arc::new).collect();
        let seeded = if pool.is_empty() { 0 } else { degree };
        for stage in &mut stages[..seeded] {
            quota.spend(degree)?;
            pool.retain(|perm| (0..).zip(perm.iter()).any(|(point, &image)| point != image));
            stage.generators = pool.iter().map(|perm| (perm.clone(), 0)).collect();
            stage.fill_orbit(&mut memory, quota)?;
            if stage.representatives.is_empty() {
                continue;
            }
            quota.spend(4 * degree * pool.len())?;
            memory.resize(memory.bytes() + (4 * degree * pool.len()) as u64)?;
            for turn in (0..3 * pool.len()).filter(|_| stage.generators.len() > 1) {
                let (this, next) = (turn % pool.len(), (turn + 1) % pool.len());
                pool[this] = Arc::new(compose(&pool[this], &pool[next]));
            }
            for perm in &mut pool {
                if let Some(back) = stage.inverse_for(perm[stage.base]) {
                    *perm = Arc::new(compose(back, perm));
                }
            }
        }
        let mut this = Self { stages, memory };
        this.complete(seeded, quota).map(|()| this)
    }

    /// After a failure the builder is of no use.
    pub fn add(&mut self, generator: Perm, quota: &mut Quota<'_>) -> Result<(), Stop> {
        let is_new = self.adopt(0, Arc::new(generator), quota)?;
        self.complete(usize::from(is_new), quota)
    }

    fn complete(&mut self, mut depth: usize, quota: &mut Quota<'_>) -> Result<(), Stop> {
        let degree = self.stages.len();
        // All the stages from `depth` on are complete.
        while depth > 0 {
            let stage = &mut self.stages[depth - 1];
            quota.spend(2 * degree + stage.generators.len())?;
            let Some(product) = stage.next_product() else {
                depth -= 1;
                continue;
            };
            let image = product[stage.base];
            let schreier = match stage.inverse_for(image) {
                _ if image as usize == stage.base => product,
                Some(back) => Arc::new(compose(back, &product)),
                None => {
                    stage.extend_orbit(&product, &mut self.memory)?;
                    continue;
                }
            };
            depth += usize::from(self.adopt(depth, schreier, quota)?);
        }
        Ok(())
    }

    /// Makes `element` a generator at `depth`, unless the group there has it already.
    fn adopt(
        &mut self,
        depth: usize,
        element: Arc<Perm>,
        quota: &mut Quota<'_>,
    ) -> Result<bool, Stop> {
        let mut rest = element.to_vec();
        let mut passes = 2;
        let is_member = self.stages[depth..].iter().all(|stage| {
            let image = rest[stage.base];
            image as usize == stage.base
                || stage.inverse_for(image).is_some_and(|back| {
                    rest.iter_mut().for_each(|point| *point = back[*point as usize]);
                    passes += 1;
                    true
                })
        });
        quota.spend(passes * rest.len())?;
        if !is_member {
            let copied = if Arc::strong_count(&element) == 1 { 4 * rest.len() } else { 0 };
            self.memory.resize(self.memory.bytes() + copied as u64 + 32)?;
            self.stages[depth].generators.push((element, 0));
        }
        Ok(!is_member)
    }

    pub fn finish(self, quota: &mut Quota<'_>) -> Result<Chain, Stop> {
        let Self { stages, mut memory } = self;
        let degree = stages.len();
        let first = stages.first().map_or(&[][..], |stage| &stage.generators);
        let generators: Vec<Perm> = first.iter().map(|(perm, _)| perm.to_vec()).collect();
        let mut moved = vec![false; degree];
        let mut levels = Vec::new();
        for stage in stages.into_iter().rev().filter(|stage| !stage.representatives.is_empty()) {
            quota.spend(degree * stage.generators.len())?;
            let mut settled = vec![stage.base as u32];
            moved[stage.base] = true;
            for (generator, _) in &stage.generators {
                for (point, &image) in generator.iter().enumerate() {
                    if point != image as usize && !std::mem::replace(&mut moved[point], true) {
                        settled.push(point as u32);
                    }
                }
            }
            let others = stage.representatives.into_iter().map(|(perm, _)| perm);
            let representatives = std::iter::once(identity(degree)).chain(others).collect();
            levels.push(ChainLevel { representatives, settled });
        }
        levels.reverse();
        let perms: usize = levels.iter().map(|level| level.representatives.len()).sum();
        memory.resize((4 * degree * (perms + generators.len())) as u64)?;
        let fixed = (0..degree as u32).filter(|&point| !moved[point as usize]).collect();
        Ok(Chain { degree, generators, levels, fixed, _memory: memory })
    }
}
