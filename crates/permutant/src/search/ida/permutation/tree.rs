//! The tree of move sequences from one start, and the plain depth-first search of it.

use super::descent::MoveSet;
use super::heuristic::{PdbHeuristic, PlainNode};
use crate::search::ida::round::{Meter, RoundStop, Tree, Visit};
use crate::space::outline::Outline;

pub(super) struct PermutationRoot<'a> {
    pub outline: &'a Outline,
    pub move_set: &'a MoveSet,
    pub heuristic: &'a PdbHeuristic,
    pub start: &'a [u8],
    /// Under rules, the first legal sequence of a family stands for it.
    pub has_rules: bool,
    /// What the symmetries that keep the start do to the moves. Each takes solutions to solutions, so the
    /// first solution does not come after any of its images.
    pub relabellings: &'a [Vec<u8>],
}

impl PermutationRoot<'_> {
    /// The node that an edge of the automaton leads to after `steps`, unless it is pruned.
    fn child(
        &self,
        (state, _, left): &PlainNode,
        steps: &[u8],
        (step, at): (u8, u16),
    ) -> Option<PlainNode> {
        let (Self { outline, move_set, heuristic, .. }, made) =
            (self, &self.outline.moves[usize::from(step)]);
        let left = left
            .checked_sub(made.cost)
            .filter(|_| !move_set.automaton.is_reordered(steps, step))?;
        let walk = || steps.iter().copied().chain([step]);
        if self.relabellings.iter().any(|images| walk().map(|s| images[usize::from(s)]).lt(walk()))
        {
            return None;
        }
        let next = outline.moved(made, state);
        (outline.rules.allows(step.into(), &next) && heuristic.admits(&next, left))
            .then_some((next, at, left))
    }

    fn after(&self, prefix: &[u8], bound: u32) -> Option<PlainNode> {
        (0..prefix.len()).try_fold((self.start.to_vec(), 0, bound), |node, made| {
            let edges = &self.move_set.automaton.next[usize::from(node.1)];
            self.child(&node, &prefix[..made], *edges.iter().find(|edge| edge.0 == prefix[made])?)
        })
    }

    fn descend(
        &self,
        node: &PlainNode,
        steps: &mut Vec<u8>,
        length: u32,
        meter: &mut Meter<'_>,
        visit: Visit<'_>,
    ) -> Result<(), RoundStop> {
        let &(ref state, at, left) = node;
        if left == 0 || steps.len() as u32 >= length {
            // A bound of 0 does not prove that a state is a goal.
            return if left > 0 || self.outline.is_goal(state) {
                visit(steps, meter)
            } else {
                Ok(())
            };
        }
        let edges = &self.move_set.automaton.next[usize::from(at)];
        meter.count(edges.len() as u64)?;
        for &edge in edges {
            if let Some(child) = self.child(node, steps, edge) {
                steps.push(edge.0);
                self.descend(&child, steps, length, meter, visit)?;
                steps.pop();
            }
        }
        Ok(())
    }
}

impl Tree for PermutationRoot<'_> {
    fn least_bound(&self, floor: u32) -> u32 {
        (floor..u32::MAX).find(|&left| self.heuristic.admits(self.start, left)).unwrap_or(floor)
    }

    fn walk(
        &self,
        prefix: &[u8],
        length: u32,
        meter: &mut Meter<'_>,
        visit: Visit<'_>,
    ) -> Result<(), RoundStop> {
        let Some(node) = self.after(prefix, meter.round.bound) else { return Ok(()) };
        self.descend(&node, &mut prefix.to_vec(), length, meter, visit)
    }

    fn sift(&self, prefix: &[u8], meter: &mut Meter<'_>, hit: Visit<'_>) -> Result<(), RoundStop> {
        match self.after(prefix, meter.round.bound) {
            None => Ok(()),
            Some((_, _, 0)) => hit(&[], meter),
            Some(node) => self.heuristic.sift(self.outline, self.move_set, &node, meter, hit),
        }
    }

    fn family(&self, steps: &[u8]) -> Option<Vec<u8>> {
        self.has_rules.then(|| self.move_set.automaton.normal_form(steps))
    }
}
