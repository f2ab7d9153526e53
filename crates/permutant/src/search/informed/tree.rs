//! The tree of move sequences from one start, and the plain depth-first search of it.

use super::automaton::Automaton;
use crate::analysis::{Code, Skeleton};
use crate::bound::gaps::{Contents, Gaps};
use crate::search::round::{Meter, Stop, Tree, Visit};

/// A lower bound that follows a search.
pub(super) trait Guide: Sync {
    type Node: Clone + Sync;

    fn estimate(&self, node: &Self::Node) -> u32;

    /// The node after a move, unless it surely needs more than `left` further moves.
    fn child(&self, node: &Self::Node, step: u8, left: u32) -> Option<Self::Node>;

    /// See [`Tree::sift`]. `state` is that of the automaton.
    fn sift(
        &self,
        _node: &Self::Node,
        _at: (&Automaton, u16),
        _left: u32,
        meter: &mut Meter<'_>,
        hit: Visit<'_>,
    ) -> Result<(), Stop> {
        hit(&[], meter)
    }
}

impl Guide for Gaps {
    type Node = (Contents, u32);

    fn estimate(&self, node: &Self::Node) -> u32 {
        self.bound(node.1)
    }

    #[inline]
    fn child(&self, (contents, broken): &Self::Node, step: u8, left: u32) -> Option<Self::Node> {
        let broken = self.broken_after(step.into(), contents, *broken);
        (self.bound(broken) <= left).then(|| (self.moved(step.into(), contents), broken))
    }
}

pub(super) struct Root<'a, G: Guide> {
    pub guide: &'a G,
    pub node: G::Node,
    pub automaton: &'a Automaton,
    pub skeleton: &'a Skeleton,
    pub start: &'a [Code],
}

impl<G: Guide> Root<'_, G> {
    /// The node and the automaton's state after `prefix`, unless that is pruned.
    fn after(&self, prefix: &[u8], bound: u32) -> Option<(G::Node, u16)> {
        let (mut node, mut state) = (self.node.clone(), 0);
        for (made, &step) in prefix.iter().enumerate() {
            let edge = self.automaton.next[usize::from(state)].iter().find(|edge| edge.0 == step);
            state = edge.filter(|_| !self.automaton.is_reordered(&prefix[..made], step))?.1;
            node = self.guide.child(&node, step, bound - made as u32 - 1)?;
        }
        Some((node, state))
    }

    /// A bound of 0 does not prove that a state is the goal.
    fn solves(&self, steps: &[u8]) -> bool {
        let (mut state, mut next) = (self.start.to_vec(), self.start.to_vec());
        for &step in steps {
            self.skeleton.make(&self.skeleton.moves[usize::from(step)], &state, &mut next);
            std::mem::swap(&mut state, &mut next);
        }
        state == self.skeleton.origin
    }

    fn descend(
        &self,
        (node, state): (&G::Node, u16),
        steps: &mut Vec<u8>,
        length: u32,
        meter: &mut Meter<'_>,
        visit: Visit<'_>,
    ) -> Result<(), Stop> {
        let (made, bound) = (steps.len() as u32, meter.round.bound);
        if made >= length {
            return if made < bound || self.solves(steps) { visit(steps, meter) } else { Ok(()) };
        }
        let edges = &self.automaton.next[usize::from(state)];
        meter.count(edges.len() as u64)?;
        for &(step, state) in edges {
            if let Some(child) = self.guide.child(node, step, bound - made - 1)
                && !self.automaton.is_reordered(steps, step)
            {
                steps.push(step);
                self.descend((&child, state), steps, length, meter, visit)?;
                steps.pop();
            }
        }
        Ok(())
    }
}

impl<G: Guide> Tree for Root<'_, G> {
    fn least_bound(&self, floor: u32) -> u32 {
        floor.max(self.guide.estimate(&self.node))
    }

    fn walk(
        &self,
        prefix: &[u8],
        length: u32,
        meter: &mut Meter<'_>,
        visit: Visit<'_>,
    ) -> Result<(), Stop> {
        let Some((node, state)) = self.after(prefix, meter.round.bound) else { return Ok(()) };
        self.descend((&node, state), &mut prefix.to_vec(), length, meter, visit)
    }

    fn sift(&self, prefix: &[u8], meter: &mut Meter<'_>, hit: Visit<'_>) -> Result<(), Stop> {
        let Some((node, state)) = self.after(prefix, meter.round.bound) else { return Ok(()) };
        self.guide.sift(
            &node,
            (self.automaton, state),
            meter.round.bound - prefix.len() as u32,
            meter,
            hit,
        )
    }
}
