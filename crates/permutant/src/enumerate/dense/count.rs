//! Counting the layers of a dense search.

use super::{Dense, Reach, Sweep, bits};
use crate::analysis::{Code, Skeleton, SlotSymmetry};
use crate::enumerate::Census;
use crate::error::{Error, ErrorKind, Result};
use crate::options::Context;
use crate::puzzle::State;
use crate::resources::{Activity, Effort, Halt, Stop, Threads, Watch};
use crate::sys::CpuLevel;

/// Of a larger last layer, only so many states are compared to find the first.
const MOST_COMPARED: usize = 100_000;
/// Each symmetry costs a few look-ups for every successor, so more would gain little.
const MOST_SYMMETRIES: usize = 16;
/// Fewer successors than this take less time than the search for symmetries may.
const MANY_SUCCESSORS: u64 = 1 << 22;

/// A dense search that serves only for counting, and so may leave out symmetric states.
pub(in crate::enumerate) struct DenseCount {
    dense: Dense,
    /// Each state that the search finds stands for its images under these too.
    symmetries: Vec<SlotSymmetry>,
}

impl DenseCount {
    /// As [`Dense::new`].
    pub fn new(
        reach: Reach<'_>,
        threads: &Threads,
        effort: &mut Effort<'_>,
    ) -> Result<Option<Self>, Stop> {
        let find = |skeleton: &Skeleton| match reach.states * skeleton.moves.len() as u64 {
            ..MANY_SUCCESSORS => Vec::new(),
            _ => SlotSymmetry::group(skeleton, MOST_SYMMETRIES),
        };
        let folded = Dense::folded(reach, find, threads, effort)?;
        Ok(folded.map(|(dense, symmetries)| Self { dense, symmetries }))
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
        watch: Watch<'_>,
    ) -> Result<Census> {
        let mut census = Census { counts: vec![1], ..Census::default() };
        match self.fill(&mut census, farthest, cpu, context, watch) {
            Ok(true) => Ok(census),
            Ok(false) => Err(Error::new(
                ErrorKind::System,
                "the count differs from the size of the group, so it is not given",
            )
            .with_help("this is a fault in permutant; please report it with the puzzle")),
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
        watch: Watch<'_>,
    ) -> Result<bool, Halt> {
        let mut sweep = self.dense.numbering.sweep(cpu, context)?;
        let mut total = 1;
        while total < self.dense.states && census.depth() < context.max_cost() {
            watch.control.report(Activity::Counting, census.depth() + 1);
            match sweep.advance(watch)? {
                0 => return Ok(false),
                count => {
                    census.counts.push(count);
                    total += count;
                }
            }
        }
        census.farthest = self.first_of_layer(&*sweep, farthest, context, watch)?;
        if total < self.dense.states {
            return Err(Halt::Depth);
        }
        Ok(total == self.dense.states && sweep.advance(watch)? == 0)
    }

    fn first_of_layer(
        &self,
        sweep: &dyn Sweep,
        count: usize,
        context: &Context,
        watch: Watch<'_>,
    ) -> Result<Vec<State>, Halt> {
        let mut memory = context.budget.reserve(0)?;
        let mut first = std::collections::BinaryHeap::new();
        let words = sweep.layer().flat_map(|(start, [a, b])| (start..).zip(a.iter().zip(b)));
        let numbers = words.flat_map(|(word, (a, b))| bits(word, a ^ b));
        let Dense { skeleton, numbering, .. } = &self.dense;
        let states = numbers
            .flat_map(|number| class_of(numbering.state(skeleton, number), &self.symmetries));
        for (index, codes) in
            states.take(if count == 0 { 0 } else { count.max(MOST_COMPARED) }).enumerate()
        {
            let state = skeleton.decode(&codes);
            if index % 1024 == 1023 {
                watch.check()?;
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

/// A state and its images, each once.
pub(super) fn class_of(state: Vec<Code>, symmetries: &[SlotSymmetry]) -> Vec<Vec<Code>> {
    let mut class: Vec<_> = symmetries.iter().map(|symmetry| symmetry.image(&state)).collect();
    class.push(state);
    class.sort_unstable();
    class.dedup();
    class
}
