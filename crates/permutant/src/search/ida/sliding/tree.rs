//! The tree of walks from one start, and the plain depth-first search of it.

use super::automaton::{Edge, SlideAutomaton};
use crate::search::ida::round::{self, RoundStop};

pub(super) type SlideMeter<'a> = round::Meter<'a, SlideAutomaton>;
pub(super) type SlideVisit<'a> = round::Visit<'a, SlideAutomaton>;
pub(super) type SlideTree<'a> = dyn round::Tree<SlideAutomaton> + 'a;

/// A board that knows a lower bound on its distance from the goal.
pub(super) trait Position: Clone + Sync {
    type Undo;

    /// Never too high, and 0 only at the goal.
    fn estimate(&self) -> u32;

    fn slide(&mut self, from: usize, to: usize) -> Self::Undo;

    fn undo(&mut self, from: usize, to: usize, undo: Self::Undo);

    /// See [`round::Tree::sift`].
    fn sift(
        &self,
        _at: BlankState,
        _left: u32,
        meter: &mut SlideMeter<'_>,
        hit: SlideVisit<'_>,
    ) -> Result<(), RoundStop> {
        hit(&[], meter)
    }
}

/// The blank's cell, and the automaton's state.
#[derive(Clone, Copy, Debug)]
pub(super) struct BlankState {
    pub blank: usize,
    pub cursor: u32,
}

pub(super) struct SlideRoot<P> {
    pub position: P,
    pub blank: usize,
    /// The parity of the length of every solution, if they all have the same.
    pub parity: Option<u32>,
}

impl<P: Position> SlideRoot<P> {
    /// `prefix` must be a walk that the automaton allows.
    fn after(&self, prefix: &[u8], meter: &SlideMeter<'_>) -> (P, BlankState) {
        let (automaton, neighbours) = (meter.round.rules, &meter.round.rules.neighbours);
        let mut position = self.position.clone();
        let mut at = BlankState { blank: self.blank, cursor: automaton.starts[self.blank] };
        for &step in prefix {
            let blank = neighbours[at.blank][usize::from(step)];
            position.slide(blank, at.blank);
            let edge = std::iter::from_fn(|| automaton.edges().take(&mut at.cursor))
                .find(|edge| edge.0 == step);
            at = BlankState { blank, cursor: edge.map_or(Edge::NONE, |edge| edge.1) };
        }
        (position, at)
    }
}

impl<P: Position> round::Tree<SlideAutomaton> for SlideRoot<P> {
    fn least_bound(&self, floor: u32) -> u32 {
        let bound = floor.max(self.position.estimate());
        bound + self.parity.map_or(0, |parity| (bound ^ parity) % 2)
    }

    fn walk(
        &self,
        prefix: &[u8],
        length: u32,
        meter: &mut SlideMeter<'_>,
        visit: SlideVisit<'_>,
    ) -> Result<(), RoundStop> {
        let (automaton, bound) = (meter.round.rules, meter.round.bound);
        let neighbours = &automaton.neighbours;
        let (mut position, BlankState { mut blank, cursor }) = self.after(prefix, meter);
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
            if position.estimate()
                > meter.round.weighting.most_estimate(bound - 1 - steps.len() as u32)
            {
                position.undo(cell, blank, undo);
                continue;
            }
            steps.push(step);
            meter.nearest = meter.nearest.min(bound - steps.len() as u32);
            above.push((blank, untried, undo));
            (blank, untried) = (cell, next);
            if steps.len() as u32 == length {
                visit(&steps, meter)?;
                untried = Edge::NONE;
            }
        }
    }

    fn sift(
        &self,
        prefix: &[u8],
        meter: &mut SlideMeter<'_>,
        hit: SlideVisit<'_>,
    ) -> Result<(), RoundStop> {
        let (position, at) = self.after(prefix, meter);
        position.sift(at, meter.round.bound - prefix.len() as u32, meter, hit)
    }
}
