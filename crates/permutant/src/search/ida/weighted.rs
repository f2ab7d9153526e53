//! Weighted passes (after Pohl, 1970), which look for a solution at a round's bound before the round
//! is searched.
//!
//! Most nodes of a round have spent all their slack in the first moves, while a solution spends it
//! all along the way. A pass prunes the nodes that are ahead of an even pace by more than a margin. It
//! proves nothing if it fails, but what it finds is optimal, as all cheaper rounds are exhausted.

use super::round::{Ending, Grain, Subtree};
use super::{Ida, IdaKernel, ROUND_STEPS, RoundPlan, Size};
use crate::resources::{Deadline, Halt};
use crate::search::Step;

/// The bits of a slope that are its fraction.
pub(super) const SLOPE_BITS: u32 = 16;
/// The passes get this share of the round's forecast. On the 24-puzzle they then find four solutions in five.
const SHARE: f64 = 0.1;
/// The first rounds may grow by any factor, so no more than this is expected of the next.
const MOST_TIMES_THE_LAST: f64 = 64.0;
/// About how many times larger a pass is than the last, and how many there are.
const GROWTH: f64 = 4.0;
const PASSES: i32 = 4;

/// The slack that a node must still have: the slope for each unit of cost left, less the margin. The
/// default asks for none.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Weighting {
    pub slope: u32,
    pub margin: u32,
}

impl Weighting {
    /// The greatest estimate that is not pruned.
    #[inline(always)]
    pub fn most_estimate(self, left: u32) -> u32 {
        let slack = (u64::from(left) * u64::from(self.slope)) >> SLOPE_BITS;
        left - (slack as u32).saturating_sub(self.margin)
    }
}

/// The passes before one round, each with a wider margin.
#[derive(Debug)]
pub(super) struct Passes {
    margin: u32,
    /// The steps that they may still take.
    steps: u64,
    /// The forecast nodes of the present pass, and those that it has taken.
    expected: f64,
    nodes: u64,
    /// Its parts that are left, if it has paused.
    left: Option<Vec<Subtree>>,
}

impl Passes {
    /// For a round that may be `growth` times the `last`. `None` if that is too small.
    pub fn after(last: Size, growth: f64, grain: Grain) -> Option<Self> {
        let round = last.times(growth.min(MOST_TIMES_THE_LAST));
        let Size { nodes, steps } = round.times(SHARE);
        let expected = nodes / GROWTH.powi(PASSES);
        let passes = Self { margin: 0, steps: steps as u64, expected, nodes: 0, left: None };
        (round.steps >= grain.weighted as f64).then_some(passes)
    }
}

impl<K: IdaKernel> Ida<'_, K> {
    /// Keeps `passes` for the next step, unless they are over.
    pub(super) fn pass(
        &mut self,
        mut passes: Passes,
        kernel: &K,
        deadline: Deadline<'_>,
        quota: u64,
    ) -> Result<Step, Halt> {
        let (bound, margin) = (self.bound, passes.margin);
        let slack = bound - kernel.least_bound(0).unwrap_or(bound);
        if margin >= slack || passes.steps == 0 || self.is_outdated(kernel, deadline)() {
            self.promises.drop_round();
            return Ok(Step::Paused);
        }
        let slope = ((u64::from(slack) << SLOPE_BITS) / u64::from(bound)) as u32;
        let plan = RoundPlan {
            weighting: Weighting { slope, margin },
            pause: Some([quota.min(passes.steps), passes.steps]),
            round_log: None,
            expected: passes.expected,
            left: passes.left.take(),
        };
        let (ending, tally) = self.round(plan, kernel, deadline)?;
        passes.steps = passes.steps.saturating_sub(tally.nanoseconds + ROUND_STEPS);
        passes.nodes += tally.nodes;
        self.spent += tally.nanoseconds as f64;
        match ending {
            Ending::Whole(walks) if walks.is_empty() => {
                passes.margin += 1;
                passes.expected = std::mem::take(&mut passes.nodes) as f64 * GROWTH;
                self.promises.end_round();
            }
            Ending::Whole(walks) => return self.answer(&walks, Ok(()), kernel, deadline),
            Ending::Cut { halt: Some(halt), .. } => return Err(halt),
            Ending::Cut { left, .. } => passes.left = left,
        }
        self.passes = Some(passes);
        Ok(Step::Paused)
    }
}
