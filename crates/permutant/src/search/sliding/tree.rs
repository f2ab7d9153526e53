//! The tree of walks from one start, and the plain depth-first search of it.

use super::automaton::Edge;
use super::round::{Meter, Round, Stop};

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
    pub cursor: u32,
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
        let Round { automaton, neighbours, .. } = meter.round;
        let mut position = self.position.clone();
        let mut at = Place { blank: self.blank, cursor: automaton.starts[self.blank] };
        for &step in prefix {
            let blank = neighbours[at.blank][usize::from(step)];
            position.slide(blank, at.blank);
            let edge = std::iter::from_fn(|| automaton.edges().take(&mut at.cursor))
                .find(|edge| edge.0 == step);
            at = Place { blank, cursor: edge.map_or(Edge::NONE, |edge| edge.1) };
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
        let &Round { automaton, neighbours, bound, .. } = meter.round;
        let (mut position, Place { mut blank, cursor }) = self.after(prefix, meter);
        if prefix.len() as u32 >= length {
            return visit(prefix, meter);
        }
        // A walk may be far longer than the call stack is deep.
        let (mut steps, mut above, mut untried) = (prefix.to_vec(), Vec::new(), cursor);
        loop {
            let Some((step, next)) = automaton.edges().take(&mut untried) else {
                let Some((before, rest, undo)) = above.pop() else { return Ok(()) };
                position.undo(blank, before, undo);
                steps.pop();
                (blank, untried) = (before, rest);
                continue;
            };
            meter.count(1)?;
            let cell = neighbours[blank][usize::from(step)];
            let undo = position.slide(cell, blank);
            if steps.len() as u32 + 1 + position.estimate() > bound {
                position.undo(cell, blank, undo);
                continue;
            }
            steps.push(step);
            above.push((blank, untried, undo));
            (blank, untried) = (cell, next);
            if steps.len() as u32 == length {
                visit(&steps, meter)?;
                untried = Edge::NONE;
            }
        }
    }

    fn sift(&self, prefix: &[u8], meter: &mut Meter<'_>, hit: Visit<'_>) -> Result<(), Stop> {
        let (position, at) = self.after(prefix, meter);
        position.sift(at, meter.round.bound - prefix.len() as u32, meter, hit)
    }
}
