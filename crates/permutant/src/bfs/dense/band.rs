//! The states within a range of distances, ready to be picked by their place in the numbering.

use std::ops::RangeInclusive;

use super::Dense;
use super::numbering::bits;
use super::table::record;
use crate::options::Context;
use crate::puzzle::State;
use crate::resources::{Activity, Deadline, Halt, Held};
use crate::runtime::CpuLevel;

/// A pick reads at most this many words of each plane.
const WORDS_IN_A_PAGE: usize = 256;

#[derive(Debug)]
pub(crate) struct Band {
    dense: Dense,
    least: u64,
    /// The bits of 1 more than each state's distance beyond `least`, or of 0 if it is left out.
    planes: Vec<Held<u32>>,
    /// The states before each page, and then in all.
    before: Held<u64>,
    /// The greatest distance of any state, if the search came that far.
    pub farthest: Option<u64>,
}

impl Band {
    /// `None` if the search does not find as many states as the structure foretold.
    pub fn new(
        dense: Dense,
        distances: RangeInclusive<u64>,
        context: &Context,
        deadline: Deadline<'_>,
    ) -> Result<Option<Self>, Halt> {
        let (least, words) = (*distances.start(), dense.numbering.words());
        let mut planes = vec![context.budget.zeroed::<u32>(words)?];
        let mut sweep = dense.numbering.sweep(CpuLevel::best(), context)?;
        let (mut distance, mut total) = (0, 1);
        loop {
            if distances.contains(&distance) {
                let entry = distance - least + 1;
                if entry >> planes.len() != 0 {
                    planes.push(context.budget.zeroed(words)?);
                }
                for (_, plane) in planes.iter_mut().enumerate().filter(|p| (entry >> p.0) & 1 == 1)
                {
                    record(&*sweep, 1, plane, 1, context, deadline)?;
                }
            }
            if total == dense.states || distance >= *distances.end() {
                break;
            }
            distance += 1;
            deadline.control.report(Activity::Counting, distance);
            match sweep.advance(deadline)? {
                count if count == 0 || total + count > dense.states => return Ok(None),
                count => total += count,
            }
        }
        drop(sweep);
        let mut before = context.budget.zeroed(words.div_ceil(WORDS_IN_A_PAGE) + 1)?;
        for page in 0..before.len() - 1 {
            let count: u32 = union(&planes, page).iter().map(|word| word.count_ones()).sum();
            before[page + 1] = before[page] + u64::from(count);
        }
        let farthest = (total == dense.states).then_some(distance);
        Ok(Some(Self { dense, least, planes, before, farthest }))
    }

    pub fn len(&self) -> u64 {
        self.before[self.before.len() - 1]
    }

    /// The state with this index, which is below `len`, and its distance.
    pub fn pick(&self, index: u64) -> (State, u64) {
        let page = self.before.partition_point(|&before| before <= index) - 1;
        let words = (page * WORDS_IN_A_PAGE..).zip(union(&self.planes, page));
        let mut numbers = words.flat_map(|(word, set)| bits(word, set));
        let number = numbers.nth((index - self.before[page]) as usize).expect("it was counted");
        let bit = |plane: &Held<u32>| u64::from(plane[(number / 32) as usize] >> (number % 32)) & 1;
        let entry = self.planes.iter().rfold(0, |high, plane| 2 * high + bit(plane));
        let Dense { skeleton, numbering, .. } = &self.dense;
        (skeleton.decode(&numbering.state(skeleton, number)), self.least + entry - 1)
    }
}

fn union(planes: &[Held<u32>], page: usize) -> [u32; WORDS_IN_A_PAGE] {
    let mut union = [0; WORDS_IN_A_PAGE];
    for plane in planes {
        union.iter_mut().zip(&plane[page * WORDS_IN_A_PAGE..]).for_each(|(all, word)| *all |= word);
    }
    union
}
