//! Admissible heuristics: lower bounds on the cost of a solution.
//!
//! The tuned kernels have their own (`pdb`, `sliding`). The general kernel takes the greatest of
//! those in [`GENERAL`]. Most are a measure of disorder, over the most that one move changes it.

mod additive;
mod adjacency;
pub(crate) mod discs;
mod lookahead;
pub(crate) mod parity;
pub(crate) mod pdb;
pub(crate) mod sliding;

use std::sync::Arc;

pub(crate) use adjacency::Geometry;
pub(crate) use distance_sum::PieceDistances;

use crate::options::Context;
use crate::perm::members;
use crate::resources::{Deadline, Halt};
use crate::space::{Objective, Operator, Operators};

pub(crate) type HeuristicBuilder = fn(&Subject<'_>) -> Option<Arc<dyn Heuristic>>;

/// Each name is a module, whose `build` gives `None` where it has nothing to say.
macro_rules! general_heuristics {
    ($($name:ident),*) => {
        $(mod $name;)*
        pub(crate) const GENERAL: &[HeuristicBuilder] = &[$($name::build),*];
    };
}

general_heuristics!(distance_sum, misplaced, gaps, cycles, short_cycles, inversions);

/// The estimate of a state from which no moves lead to the goal.
pub(crate) const UNREACHABLE: u32 = u32::MAX;

/// What a heuristic is made for.
#[derive(Clone, Copy)]
pub(crate) struct Subject<'a> {
    pub operators: &'a Arc<Operators>,
    pub objective: &'a Arc<Objective>,
    /// `None` where there are slides, or very many places.
    pub geometry: Option<&'a Arc<Geometry>>,
    pub context: &'a Context,
}

pub(crate) trait Heuristic: Send + Sync {
    /// For people.
    fn description(&self) -> String;

    /// No solution of `state` costs fewer units. `scratch` saves an allocation.
    fn estimate(&self, state: &[u32], scratch: &mut Vec<u32>) -> u32;

    /// About what an estimate of a state with so many cells takes.
    fn steps(&self, cells: usize) -> u64 {
        cells as u64 * u64::from(cells.ilog2().max(5))
    }

    /// Whether it has a [`prune`](Self::prune). Otherwise each child is made, and then estimated.
    fn prunes(&self) -> bool {
        false
    }

    /// Drops the children of `parent` whose cost and estimate pass `left`, without making them. Gives
    /// the steps that it took.
    fn prune(&self, _parent: &[u32], _left: u32, _children: &mut Children) -> u64 {
        0
    }

    /// The tables that would make it stronger.
    fn upgrades(&self) -> Vec<Upgrade> {
        Vec::new()
    }

    /// Itself with one of those; `None` if that is no stronger after all.
    fn upgraded(
        &self,
        _upgrade: &Upgrade,
        _context: &Context,
        _deadline: Deadline<'_>,
    ) -> Result<Option<Arc<dyn Heuristic>>, Halt> {
        Ok(None)
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Upgrade {
    /// What the heuristic knows it by.
    pub size: usize,
    pub steps: f64,
    pub bytes: u64,
    /// The share of the search that it is guessed to save.
    pub saving: f64,
}

/// The children of one node.
pub(crate) struct Children {
    /// A bit for each operator that is still to be tried.
    pub open: Vec<u64>,
    pub scratch: Vec<u32>,
    /// What the search will not make after a child, so that looking ahead need not follow it.
    pub bans: Bans,
    gaps: Option<Box<gaps::GapScratch>>,
}

/// For each operator and word of operators: those that commute with it, and those that may not follow it.
pub(crate) type Bans = Option<Arc<[[u64; 2]]>>;

impl Children {
    pub fn new(operators: &Operators) -> Self {
        let (scratch, bans, gaps) = Default::default();
        Self { open: vec![0; operators.words()], scratch, bans, gaps }
    }

    pub fn count(&self) -> u32 {
        self.open.iter().map(|word| word.count_ones()).sum()
    }

    /// Gives how many it was asked about.
    #[inline(always)]
    fn retain(&mut self, mut keeps: impl FnMut(usize) -> bool) -> u64 {
        let mut asked = 0;
        for (number, word) in self.open.iter_mut().enumerate() {
            asked += u64::from(word.count_ones());
            let mut kept = 0;
            for bit in members(*word) {
                kept |= u64::from(keeps(64 * number + bit)) << bit;
            }
            *word = kept;
        }
        asked
    }
}

/// The least that it costs to lower a measure by so much.
#[derive(Clone, Copy, Debug)]
struct Rate {
    cost: u64,
    gain: u64,
}

impl Rate {
    /// `gain` is the most by which an operator lowers the measure. `None` if none does.
    fn of(operators: &Operators, mut gain: impl FnMut(&Operator) -> usize) -> Option<Self> {
        let rate =
            |operator: &Operator| Self { cost: operator.cost.into(), gain: gain(operator) as u64 };
        let rates = operators.all.iter().map(rate).filter(|rate| rate.gain > 0);
        rates.min_by(|a, b| (a.cost * b.gain).cmp(&(b.cost * a.gain)))
    }

    #[inline]
    fn bound(self, measure: u64) -> u32 {
        (measure * self.cost).div_ceil(self.gain).min(i32::MAX as u64) as u32
    }

    /// Whether an operator of this `cost` may leave such a `measure`.
    #[inline]
    fn allows(self, measure: u64, cost: u32, left: u32) -> bool {
        measure * self.cost + u64::from(cost) * self.gain <= u64::from(left) * self.gain
    }
}
