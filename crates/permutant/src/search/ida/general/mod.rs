//! The kernel of IDA* that takes any puzzle of the model, and any [heuristic](crate::heuristic::Heuristic).
//! It has the packed states of the bidirectional search, and needs next to no memory.

#[cfg(test)]
mod tests;
mod tree;

use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};

use num_integer::Integer;

use super::round::Tree;
use super::{Ida, IdaKernel, Units};
use crate::heuristic::{GENERAL, Heuristic, Subject};
use crate::options::Context;
use crate::puzzle::{Move, Puzzle};
use crate::resources::{Deadline, Halt};
use crate::search::policy::Demand;
use crate::search::subtree_log::Steps;
use crate::search::{Query, Started};
use crate::space::{Encoding, GoalTest, Measure, Space, Spot, Way};

/// The most that a move may cost, in multiples of the greatest number that divides all costs.
const MOST_UNITS: u64 = 10_000;
/// With more moves, it is not remembered which commute, and their orders are not pruned.
const MOST_MOVES: usize = 2048;

/// Shared by all the threads of a solver. Making one costs nothing.
#[derive(Debug)]
pub(crate) struct General {
    puzzle: Puzzle,
    context: Arc<Context>,
    /// For each two moves, 1 if they commute, 2 if not, and 0 until that is asked.
    commuting: OnceLock<Vec<AtomicU8>>,
}

/// One input.
struct GeneralKernel<'a> {
    engine: &'a General,
    encoding: Encoding,
    space: Space,
    /// Where each cell's field is.
    spots: Vec<Spot>,
    start: Vec<u64>,
    target: GoalTest,
    heuristics: Vec<Box<dyn Heuristic>>,
    units: Units,
    /// The bytes of a move's number in a walk, highest first.
    width: usize,
}

impl General {
    pub fn new(puzzle: &Puzzle, context: &Arc<Context>) -> Self {
        Self { puzzle: puzzle.clone(), context: context.clone(), commuting: OnceLock::new() }
    }

    pub fn start<'a>(&'a self, query: Query<'a>) -> Started<'a> {
        let prepare = move |deadline: Deadline<'_>| self.prepare(Query { deadline, ..query });
        Ok(Box::new(Ida::new(&self.context, query, prepare)))
    }

    fn prepare(&self, query: Query<'_>) -> Result<Result<GeneralKernel<'_>, &'static str>, Halt> {
        let (Self { puzzle, context, .. }, Query { goal, deadline, .. }) = (self, query);
        let encoding = Encoding::merging(puzzle, goal, goal.patterns.iter().flatten().copied());
        let space = Space::new(
            puzzle,
            &encoding.alphabet,
            Way::Forward,
            Measure::Cost,
            &context.budget,
            deadline,
        )?;
        let costs = space.cost_classes().iter().map(|cost_class| cost_class.cost);
        let unit = costs.clone().reduce(|a, b| a.gcd(&b)).unwrap_or(1);
        if costs.clone().any(|cost| cost / unit > MOST_UNITS) || space.cost_classes().is_empty() {
            return Ok(Err(
                "the costs of its moves may be at most 10,000 times their common divisor",
            ));
        }
        let costs = Vec::from_iter(costs.map(|cost| (cost / unit) as u32));
        let growth =
            space.cost_classes().iter().map(|cost_class| cost_class.branching).sum::<u64>().max(2)
                as f64;
        let node_steps = 20 + 2 * puzzle.cells() as u64 * goal.patterns.len().min(24) as u64;
        let heuristics =
            GENERAL.iter().filter_map(|build| build(Subject { puzzle, goal, encoding: &encoding }));
        Ok(Ok(GeneralKernel {
            engine: self,
            spots: (0..puzzle.cells()).map(|cell| encoding.fields.spot(cell)).collect(),
            start: encoding.pack(query.start),
            target: GoalTest::new(&encoding, goal),
            heuristics: heuristics.collect(),
            units: Units::new(Steps::Moves, &costs, node_steps, growth).recursive(unit),
            width: (puzzle.moves().rules.len().max(2) - 1).ilog2() as usize / 8 + 1,
            encoding,
            space,
        }))
    }

    fn commute(&self, a: Move, b: Move) -> bool {
        let (rules, turns) = (&self.puzzle.moves().rules, &self.puzzle.pieces().cell_orientations);
        let decide = || rules[a.index()].action.commutes_with(&rules[b.index()].action, turns);
        if rules.len() > MOST_MOVES {
            return decide();
        }
        let all =
            self.commuting.get_or_init(|| (0..rules.len().pow(2)).map(|_| 0.into()).collect());
        let known = &all[a.index() * rules.len() + b.index()];
        if known.load(Relaxed) == 0 {
            known.store(2 - u8::from(decide()), Relaxed);
        }
        known.load(Relaxed) == 1
    }
}

impl IdaKernel for GeneralKernel<'_> {
    type Rules = ();

    fn units(&self) -> &Units {
        &self.units
    }

    fn improve(&mut self, _demand: Demand, _deadline: Deadline<'_>) -> Result<Option<f64>, Halt> {
        Ok(None)
    }

    fn with_trees<T>(&self, search: impl FnOnce(&(), &[&dyn Tree]) -> T) -> T {
        search(&(), &[self])
    }

    fn moves(&self, walk: &[u8]) -> Vec<Move> {
        let number = |bytes: &[u8]| bytes.iter().fold(0, |high, &low| high << 8 | u32::from(low));
        walk.chunks(self.width).map(number).map(Move).collect()
    }
}
