//! Counting the layers of a dense search.

use super::{Dense, Sweep, bits};
use crate::enumerate::Census;
use crate::error::{Error, ErrorKind, Result};
use crate::options::Context;
use crate::puzzle::State;
use crate::resources::{Activity, Halt, Watch};
use crate::sys::CpuLevel;

/// Of a larger last layer, only so many states are compared to find the first.
const MOST_COMPARED: usize = 100_000;

impl Dense {
    pub fn count(
        &self,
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
        let mut sweep = self.numbering.sweep(cpu, context)?;
        let mut total = 1;
        while total < self.states && census.depth() < context.max_cost() {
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
        if total < self.states {
            return Err(Halt::Depth);
        }
        Ok(total == self.states && sweep.advance(watch)? == 0)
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
        for (index, number) in
            numbers.take(if count == 0 { 0 } else { count.max(MOST_COMPARED) }).enumerate()
        {
            let state = self.skeleton.decode(&self.numbering.state(&self.skeleton, number));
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
