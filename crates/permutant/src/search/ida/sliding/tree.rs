//! The tree of walks from one start, and the plain depth-first search of it.

use super::automaton::{Automaton, Edge};
use crate::search::ida::round::{self, Stop};

pub(super) type Meter<'a> = round::Meter<'a, Automaton>;
pub(super) type Visit<'a> = round::Visit<'a, Automaton>;
pub(super) type Tree<'a> = dyn round::Tree<Automaton> + 'a;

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
        _at: Place,
        _left: u32,
        meter: &mut Meter<'_>,
        hit: Visit<'_>,
    ) -> Result<(), Stop> {
        hit(&[], meter)
    }
}

/// The blank's cell, and the automaton's state.
#[derive(Clone, Copy, Debug)]
pub(super) struct Place {
    pub blank: usize,
    pub cursor: u32,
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
        let (automaton, neighbours) = (meter.round.rules, &meter.round.rules.neighbours);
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

impl<P: Position> round::Tree<Automaton> for Root<P> {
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
        let (automaton, bound) = (meter.round.rules, meter.round.bound);
        let neighbours = &automaton.neighbours;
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
