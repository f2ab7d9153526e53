//! The search of one input: A*, or where the moves can be undone and the goal is one state, BAE*
//! (Sadhukhan, 2012). That is Dijkstra's search from both ends, in which an edge costs more by as much as it
//! leads away from the other end, and less by as much as it leads away from its own.
//!
//! Priorities are twice a cost, and the least of the two directions add up to twice a lower bound.

use std::sync::Arc;

use super::frontier::Frontier;
use crate::heuristic::discs::DiscTables;
use crate::puzzle::{Goal, State};
use crate::resources::{Budget, Deadline, Halt};
use crate::space::graph::{DEAD, Graph};

/// The nodes that are expanded together: this part of those reached, within these limits.
const BATCH_PARTS: usize = 16;
const BATCH: std::ops::RangeInclusive<usize> = 8..=128;
/// In steps: a successor, and more for each of its words; and a miss of the processor's caches.
const SUCCESSOR_STEPS: (u64, u64) = (8, 8);
const MISS_STEPS: u64 = 20;
const CACHED_NODES: usize = 1 << 18;
const BATCH_WORDS: u64 = 1 << 14;

pub(super) struct Search<'a> {
    pub graph: Arc<dyn Graph>,
    goal: &'a Goal,
    least_cost: u64,
    /// How many quarters of the heuristic count. With over four, solutions come sooner, and prove nothing.
    quarters: u64,
    /// From the start, and from the goal if it searches from there too.
    pub frontiers: Vec<Frontier>,
    /// Of the distances to the goal, and to the start.
    pub tables: [Option<Arc<DiscTables>>; 2],
    /// The cost of the best solution, and its last node in the first frontier.
    pub best: Option<(u64, u32)>,
    /// False once a limit has cut off a change half way, so that it cannot go on.
    pub is_whole: bool,
    estimates: [Vec<u64>; 2],
    priorities: Vec<Option<u64>>,
}

/// What is asked of a search.
pub(super) struct Task<'a> {
    pub start: &'a State,
    pub goal: &'a Goal,
    /// The one state that meets the goal, if there is just one.
    pub target: Option<State>,
    pub least_cost: u64,
    pub quarters: u64,
    pub tables: Option<Arc<DiscTables>>,
}

impl<'a> Search<'a> {
    pub fn new(
        graph: Arc<dyn Graph>,
        task: Task<'a>,
        budget: &Budget,
        deadline: Deadline<'_>,
    ) -> Result<Self, Halt> {
        let Task { start, goal, target, least_cost, quarters, tables } = task;
        let is_exact = tables
            .as_ref()
            .zip(graph.as_discs())
            .is_some_and(|(tables, discs)| tables.size == discs.count() && discs.stacks > 3);
        let target = target.filter(|_| quarters == 4 && graph.is_reversible() && !is_exact);
        let frontier = |root: &State| Frontier::new(graph.pack(root), budget, deadline);
        let frontiers =
            [start].into_iter().chain(&target).map(frontier).collect::<Result<_, _>>()?;
        let (estimates, priorities) = Default::default();
        let mut this = Self {
            graph,
            goal,
            least_cost,
            quarters,
            frontiers,
            tables: [tables, None],
            best: None,
            is_whole: true,
            estimates,
            priorities,
        };
        (0..this.frontiers.len()).try_for_each(|side| this.open_improved(side))?;
        Ok(this)
    }

    /// No solution that has not been found costs less; `None` if there is none.
    pub fn lower_bound(&self) -> Option<u64> {
        Some(self.frontiers.iter().map(Frontier::least_priority).sum::<Option<u64>>()?.div_ceil(2))
    }

    /// Whether a node of a solution of this `cost` may be open in each direction.
    pub fn may_meet_at(&self, cost: u64) -> bool {
        self.frontiers
            .iter()
            .map(Frontier::least_priority)
            .sum::<Option<u64>>()
            .is_some_and(|sum| sum <= 2 * cost)
    }

    pub fn nodes(&self) -> usize {
        self.frontiers.iter().map(|frontier| frontier.set.len()).sum()
    }

    /// Expands a few nodes, in the direction that has the fewest open.
    pub fn advance(&mut self, deadline: Deadline<'_>) -> Result<(), Halt> {
        let side =
            (0..self.frontiers.len()).min_by_key(|&side| self.frontiers[side].entries).unwrap_or(0);
        let (before, words, branching) =
            (self.nodes(), self.graph.words() as u64, self.graph.branching());
        let most = (before / BATCH_PARTS)
            .clamp(*BATCH.start(), *BATCH.end())
            .min(BATCH_WORDS.div_ceil(words * branching) as usize);
        self.is_whole = false;
        // No limit on time may cut this off, as the search is to go on after it.
        let made = self.frontiers[side].expand(
            &*self.graph,
            most,
            Deadline::new(deadline.control, None),
        )? as u64;
        self.open_improved(side)?;
        self.is_whole = true;
        let each = SUCCESSOR_STEPS.0
            + SUCCESSOR_STEPS.1 * words
            + if before > CACHED_NODES { MISS_STEPS } else { 0 };
        deadline.count(made, made.max(self.frontiers[side].expanded() as u64 * branching) * each);
        deadline.control.add_states((self.nodes() - before) as u64);
        deadline.check()
    }

    /// Takes stronger heuristics. The costs of the closed nodes stay exact, so only the order of the open ones changes.
    pub fn take_tables(&mut self, tables: [Option<Arc<DiscTables>>; 2]) -> Result<(), Halt> {
        (self.tables, self.is_whole) = (tables, false);
        for side in 0..self.frontiers.len() {
            for numbers in self.frontiers[side].take_open().chunks(*BATCH.end()) {
                self.frontiers[side].reopen(numbers);
                self.open_improved(side)?;
            }
        }
        self.is_whole = true;
        Ok(())
    }

    /// Notes the solutions that the improved nodes give, and opens them.
    fn open_improved(&mut self, side: usize) -> Result<(), Halt> {
        let Self {
            graph, frontiers, tables, estimates: [to_goal, to_start], priorities, best, ..
        } = self;
        let (own, other) = (&frontiers[side], frontiers.get(1 - side));
        let (nodes, cost) =
            (&own.improved_words[..], |index: usize| own.nodes[own.improved[index] as usize].cost);
        to_goal.clear();
        to_start.clear();
        match &tables[0] {
            Some(tables) => tables.estimate(nodes, to_goal),
            None => graph.estimate(nodes, to_goal),
        }
        tables[1].iter().for_each(|tables| tables.estimate(nodes, to_start));
        to_start.resize(to_goal.len(), 0);
        let mut offer = |cost: u64, number: u32| {
            best.take_if(|best| cost < best.0);
            best.get_or_insert((cost, number));
        };
        if let Some(other) = other {
            other.set.find_all(nodes, &mut |index, number| {
                offer(
                    cost(index) + other.nodes[number].cost,
                    [own.improved[index], number as u32][side],
                );
            });
        }
        priorities.clear();
        for (index, (&ahead, &behind)) in to_goal.iter().zip(&*to_start).enumerate() {
            let node = || graph.unpack(&nodes[index * graph.words()..][..graph.words()]);
            let is_goal = other.is_none() && ahead == 0 && self.goal.accepts(&node());
            if is_goal {
                offer(cost(index), own.improved[index]);
            }
            priorities.push((ahead != DEAD && !is_goal).then(|| match (other, side) {
                (None, _) => 2 * cost(index) + ahead.max(self.least_cost) * self.quarters / 2,
                (_, 0) => 2 * cost(index) + ahead - behind,
                _ => 2 * cost(index) + behind - ahead,
            }));
        }
        frontiers[side].open(priorities)
    }
}
