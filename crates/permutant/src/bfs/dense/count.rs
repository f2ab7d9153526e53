//! Counting the layers of a dense search.

use super::numbering::bits;
use super::{Dense, Reach, choose, moves_along};
use crate::analysis::{Code, Skeleton, SlotSymmetry};
use crate::bfs::Census;
use crate::bfs::census::miscount;
use crate::bfs::slabs::{Cut, SlabContext, SlabMethod, Stepper, compared};
use crate::error::Result;
use crate::options::Context;
use crate::perm::ColdSort;
use crate::puzzle::State;
use crate::resources::{Activity, Deadline, Halt, Quota, Stop, Threads};
use crate::runtime::CpuLevel;
use crate::scale::wire;
use crate::space::Way;

/// Each symmetry costs a few look-ups for every successor, so more would gain little.
const MOST_SYMMETRIES: usize = 16;
/// Fewer successors than this take less time than the search for symmetries may.
const MANY_SUCCESSORS: u64 = 1 << 22;

/// A dense search that serves only for counting, and so may leave out symmetric states.
pub(in crate::bfs) struct DenseCount {
    dense: Dense,
    way: Way,
    /// Each state that the search finds stands for its images under these too.
    symmetries: Vec<SlotSymmetry>,
}

impl DenseCount {
    /// As [`Dense::new`].
    pub fn new(
        reach: Reach<'_>,
        threads: &Threads,
        quota: &mut Quota<'_>,
    ) -> Result<Option<Self>, Stop> {
        let Reach { anatomy, origin, way, states } = reach;
        let Some(skeleton) = Skeleton::of(anatomy, origin) else { return Ok(None) };
        let moves = moves_along(&skeleton, way);
        let offered = match states * moves.len() as u64 {
            ..MANY_SUCCESSORS => Vec::new(),
            _ => SlotSymmetry::group(&skeleton, MOST_SYMMETRIES),
        };
        Ok(choose(&skeleton, &moves, &offered, states, threads, quota)?.map(|(numbering, used)| {
            Self { dense: Dense { skeleton, numbering, states }, way, symmetries: used.to_vec() }
        }))
    }

    /// All the memory that the count takes.
    pub fn bytes(&self) -> u64 {
        self.dense.bytes() + self.dense.sweep_bytes()
    }

    /// `known` has the first counts, which are given if a limit comes before this search has as many.
    pub fn count(
        &self,
        known: Vec<u64>,
        farthest: usize,
        cpu: CpuLevel,
        context: &Context,
        deadline: Deadline<'_>,
    ) -> Result<Census> {
        let mut census = Census { counts: vec![1], ..Census::default() };
        match self.fill(&mut census, farthest, cpu, context, deadline) {
            Ok(true) => Ok(census),
            Ok(false) => Err(miscount()),
            Err(halt) if census.counts.len() < known.len() => {
                Ok(Census { counts: known, halt: Some(halt), ..Census::default() })
            }
            Err(halt) => Ok(Census { halt: Some(halt), ..census }),
        }
    }

    /// Whether the total is the one expected.
    fn fill(
        &self,
        census: &mut Census,
        farthest: usize,
        cpu: CpuLevel,
        context: &Context,
        deadline: Deadline<'_>,
    ) -> Result<bool, Halt> {
        let mut sweep = self.dense.numbering.sweep(cpu, context)?;
        let mut total = 1;
        while total < self.dense.states && census.depth() < context.max_cost() {
            deadline.control.report(Activity::Counting, census.depth() + 1);
            match sweep.advance(deadline)? {
                0 => return Ok(false),
                count => {
                    census.counts.push(count);
                    total += count;
                }
            }
        }
        let words = sweep.layer().flat_map(|(start, [a, b])| (start..).zip(a.iter().zip(b)));
        let numbers = words.flat_map(|(word, (a, b))| bits(word, a ^ b));
        census.farthest = self.first_of(numbers, farthest, context, deadline)?;
        if total < self.dense.states {
            return Err(Halt::Depth);
        }
        Ok(total == self.dense.states && sweep.advance(deadline)? == 0)
    }

    /// `numbers` are those of a layer, in order.
    fn first_of(
        &self,
        numbers: impl Iterator<Item = u64>,
        count: usize,
        context: &Context,
        deadline: Deadline<'_>,
    ) -> Result<Vec<State>, Halt> {
        let mut memory = context.budget.reserve(0)?;
        let mut first = std::collections::BinaryHeap::new();
        let Dense { skeleton, numbering, .. } = &self.dense;
        let states = numbers
            .flat_map(|number| class_of(numbering.state(skeleton, number), &self.symmetries));
        for (index, codes) in states.take(if count == 0 { 0 } else { compared(count) }).enumerate()
        {
            let state = skeleton.decode(&codes);
            if index % 1024 == 1023 {
                deadline.check()?;
                memory.resize((first.len() * (64 + size_of_val(&*state.pieces))) as u64)?;
            }
            first.push(state);
            if first.len() > count {
                first.pop();
            }
        }
        Ok(first.into_sorted_vec())
    }
}

impl SlabMethod for DenseCount {
    fn fingerprint(&self) -> Vec<u8> {
        let Dense { skeleton, numbering, states } = &self.dense;
        let probes = self.dense.probes();
        let probe = probes.last().map_or(&skeleton.origin, |(state, _)| state);
        let numbers: Vec<u64> = probes.iter().map(|(_, number)| *number).collect();
        let images = class_of(probe.clone(), &self.symmetries);
        wire::encode(&(states, numbering.words(), numbering.recipe(), numbers, images))
    }

    fn size(&self) -> Option<(u64, u64)> {
        Some((self.dense.states, self.dense.skeleton.puzzle.search_moves().len() as u64))
    }

    fn stepper<'a>(
        &'a mut self,
        cut: Option<Cut>,
        site: &'a SlabContext<'a>,
    ) -> Result<Option<Box<dyn Stepper + 'a>>, Halt> {
        let Dense { skeleton, numbering, states } = &mut self.dense;
        let classes = *states / (self.symmetries.len() as u64 + 1);
        let successors = (classes as f64 * skeleton.puzzle.choices()) as u64;
        numbering.slabs(skeleton, &moves_along(skeleton, self.way), successors, cut, site)
    }

    fn list(
        &self,
        sample: &[u64],
        count: usize,
        site: &SlabContext<'_>,
    ) -> Result<Vec<State>, Halt> {
        self.first_of(sample.iter().copied(), count, site.context, site.deadline)
    }
}

/// A state and its images, each once.
pub(super) fn class_of(state: Vec<Code>, symmetries: &[SlotSymmetry]) -> Vec<Vec<Code>> {
    let mut class: Vec<_> = symmetries.iter().map(|symmetry| symmetry.image(&state)).collect();
    class.push(state);
    class.cold_sort();
    class.dedup();
    class
}
