//! The tree of walks from one start, and the plain depth-first search of it.

use super::automaton::Span;
use super::round::{Meter, Stop};

/// A board that knows a lower bound on its distance from the goal.
pub(super) trait Position: Clone + Sync {
    type Undo;

    /// Never too high, and 0 only at the goal.
    fn estimate(&self) -> u32;

    fn slide(&mut self, from: usize, to: usize) -> Self::Undo;

    fn undo(&mut self, from: usize, to: usize, undo: Self::Undo);

    /// Searches faster than [`Tree::walk`] can, by giving up the order. Calls `hit` with a start
    /// of every walk that solves the board in `left` more moves; it may also give others.
    fn sift(
        &self,
        _at: Place,
        _left: u32,
        meter: &mut Meter<'_>,
        hit: Visit<'_>,
    ) -> Result<(), Stop> {
        hit(&[], meter)
    }
}

/// Receives a walk, as the number of each step among the neighbours of the blank.
pub(super) type Visit<'a> = &'a mut dyn FnMut(&[u8], &mut Meter<'_>) -> Result<(), Stop>;

/// The blank's cell, and the automaton's state.
#[derive(Clone, Copy, Debug)]
pub(super) struct Place {
    pub blank: usize,
    pub span: Span,
}

/// A [`Root`] of any kind. The calls are coarse, so that they may be virtual.
pub(super) trait Tree: Sync {
    /// The least length, from `floor` on, that a solution might have.
    fn least_bound(&self, floor: u32) -> u32;

    /// Visits, in move order, each walk of `length` steps that starts with `prefix` and may lead to
    /// a solution within the round's bound. Those as long as the bound are solutions.
    fn walk(
        &self,
        prefix: &[u8],
        length: u32,
        meter: &mut Meter<'_>,
        visit: Visit<'_>,
    ) -> Result<(), Stop>;

    /// See [`Position::sift`]. The walks given to `hit` start after `prefix`.
    fn sift(&self, prefix: &[u8], meter: &mut Meter<'_>, hit: Visit<'_>) -> Result<(), Stop>;
}

pub(super) struct Root<P> {
    pub position: P,
    pub blank: usize,
    /// The parity of the length of every solution, if they all have the same.
    pub parity: Option<u32>,
}

impl<P: Position> Root<P> {
    /// `prefix` must be a walk that the automaton allows.
    fn after(&self, prefix: &[u8], meter: &Meter<'_>) -> (P, Place) {
        let automaton = meter.round.automaton;
        let mut position = self.position.clone();
        let mut at = Place { blank: self.blank, span: automaton.starts[self.blank] };
        for &step in prefix {
            let edges = at.span.edges().map(|index| automaton.edges[index as usize]);
            for edge in edges.filter(|edge| edge.step == step) {
                position.slide(edge.cell.into(), at.blank);
                at = Place { blank: edge.cell.into(), span: edge.next };
            }
        }
        (position, at)
    }
}

impl<P: Position> Tree for Root<P> {
    fn least_bound(&self, floor: u32) -> u32 {
        let bound = floor.max(self.position.estimate());
        bound + self.parity.map_or(0, |parity| (bound ^ parity) % 2)
    }

    fn walk(
        &self,
        prefix: &[u8],
        length: u32,
        meter: &mut Meter<'_>,
        visit: Visit<'_>,
    ) -> Result<(), Stop> {
        let (edges, bound) = (&meter.round.automaton.edges[..], meter.round.bound);
        let (mut position, Place { mut blank, span }) = self.after(prefix, meter);
        if prefix.len() as u32 >= length {
            return visit(prefix, meter);
        }
        // A walk may be far longer than the call stack is deep.
        let (mut steps, mut above, mut untried) = (prefix.to_vec(), Vec::new(), span.edges());
        loop {
            let Some(index) = untried.next() else {
                let Some((before, rest, undo)) = above.pop() else { return Ok(()) };
                position.undo(blank, before, undo);
                steps.pop();
                (blank, untried) = (before, rest);
                continue;
            };
            meter.count(1)?;
            let edge = edges[index as usize];
            let undo = position.slide(edge.cell.into(), blank);
            if steps.len() as u32 + 1 + position.estimate() > bound {
                position.undo(edge.cell.into(), blank, undo);
                continue;
            }
            steps.push(edge.step);
            above.push((blank, untried, undo));
            (blank, untried) = (edge.cell.into(), edge.next.edges());
            if steps.len() as u32 == length {
                visit(&steps, meter)?;
                untried = 0..0;
            }
        }
    }

    fn sift(&self, prefix: &[u8], meter: &mut Meter<'_>, hit: Visit<'_>) -> Result<(), Stop> {
        let (position, at) = self.after(prefix, meter);
        position.sift(at, meter.round.bound - prefix.len() as u32, meter, hit)
    }
}
