//! A puzzle as a graph of packed states, for moves that depend on where the pieces lie.
//!
//! Nodes merge what the goal does not tell apart: pieces of one shape, and for a search, stacks that
//! are interchangeable and mirror images. An edge therefore has no name. A path is named afterwards,
//! by following it with real states.
//!
//! | kernel | for | a state is |
//! | --- | --- | --- |
//! | `masks` | shaped pieces that have few placements | a bit for each placement |
//! | `positions` | any other board, also with gliding and holes | a placement for each piece |
//! | `discs` | stacks of distinct sizes | a stack for each disc |
//! | `piles` | any other stacks | a field for each stack |
//! | `plain` | all the rest, and one-way moves backwards | a field for each cell, moved by the plain model |

mod arrangements;
mod discs;
mod masks;
mod piles;
mod placements;
mod plain;
mod positions;
#[cfg(test)]
mod tests;

use std::fmt::Debug;
use std::sync::Arc;

pub(crate) use arrangements::arrangements;
pub(crate) use discs::Discs;
use masks::Masks;
use piles::Piles;
use placements::Placements;
use plain::Plain;
use positions::Positions;

use super::Way;
use crate::puzzle::{Goal, Move, Puzzle, State};

/// Why an engine for cellwise puzzles is out.
pub(crate) const NOT_CELLWISE: &str =
    "it takes no shapes, gliding, stacks, or goals about groups of cells";
/// The estimate of a state from which no moves lead to the goal.
pub(crate) const DEAD: u64 = u64::MAX;

pub(crate) trait Graph: Debug + Send + Sync {
    /// For people.
    fn description(&self) -> &'static str;

    /// The words in a node.
    fn words(&self) -> usize;

    /// About how many successors a node has; more, if each takes long to make.
    fn branching(&self) -> u64;

    /// Whether every edge has one back, at the same cost.
    fn is_reversible(&self) -> bool;

    fn pack(&self, state: &State) -> Vec<u64>;

    /// One of the states of a node.
    fn unpack(&self, node: &[u64]) -> State;

    fn expand(&self, parents: &[u64], successors: &mut Successors);

    /// Appends what a consistent heuristic says of each node.
    fn estimate(&self, nodes: &[u64], estimates: &mut Vec<u64>);

    /// Each legal move from `state`, which `last` led to, with its node. They come in no set order.
    fn moves(&self, puzzle: &Puzzle, state: &State, _last: Option<Move>) -> Vec<(Move, Vec<u64>)> {
        plain::successors(puzzle, state).map(|(step, next)| (step, self.pack(&next))).collect()
    }

    fn as_discs(&self) -> Option<&Discs> {
        None
    }
}

#[derive(Debug, Default)]
pub(crate) struct Successors {
    /// Their words, end to end.
    pub states: Vec<u64>,
    /// For each, which of the parents it has, and the cost of its move.
    pub links: Vec<[u32; 2]>,
}

impl Successors {
    pub fn cleared(&mut self) -> &mut Self {
        self.states.clear();
        self.links.clear();
        self
    }

    #[inline(always)]
    fn push(&mut self, node: &[u64], parent: usize, cost: u32) {
        self.states.extend_from_slice(node);
        self.links.push([parent as u32, cost]);
    }

    pub fn keep_those_costing(&mut self, cost: u64, words: usize) {
        let mut each = self.links.iter().flat_map(|link| std::iter::repeat_n(link[1], words));
        self.states.retain(|_| each.next().map(u64::from) == Some(cost));
        self.links.retain(|link| u64::from(link[1]) == cost);
    }
}

/// The smallest graph that keeps the distances to `goal`.
pub(crate) fn for_search(puzzle: &Puzzle, goal: &Goal) -> Arc<dyn Graph> {
    kernel(puzzle, goal, true).unwrap_or_else(|| Arc::new(Plain::new(puzzle, goal, Way::Forward)))
}

/// One with a node for each state that counts, and whose edges run in this `way`.
pub(super) fn for_listing(puzzle: &Puzzle, goal: &Goal, way: Way) -> Arc<dyn Graph> {
    let kernel =
        kernel(puzzle, goal, false).filter(|own| way == Way::Forward || own.is_reversible());
    kernel.unwrap_or_else(|| Arc::new(Plain::new(puzzle, goal, way)))
}

fn kernel(puzzle: &Puzzle, goal: &Goal, uses_symmetry: bool) -> Option<Arc<dyn Graph>> {
    fn shared(graph: impl Graph + 'static) -> Arc<dyn Graph> {
        Arc::new(graph)
    }
    (!has_named_rules(puzzle) && puzzle.search_transforms().next().is_none()).then_some(())?;
    if puzzle.stacks().is_some() {
        return Discs::new(puzzle, goal)
            .map(shared)
            .or_else(|| Piles::new(puzzle, goal, uses_symmetry).map(shared));
    }
    let placements =
        Arc::new(Placements::new(puzzle, goal).filter(|_| puzzle.setup().selection.is_none())?);
    Masks::<u64>::new(&placements, goal, uses_symmetry)
        .map(shared)
        .or_else(|| Masks::<u128>::new(&placements, goal, uses_symmetry).map(shared))
        .or_else(|| Positions::new(&placements, goal).map(shared))
}

/// Whether a rule names labels or moves.
fn has_named_rules(puzzle: &Puzzle) -> bool {
    !(puzzle.capabilities().is_unguarded
        && puzzle.forbidden().is_empty()
        && puzzle.successions().are_free())
}
