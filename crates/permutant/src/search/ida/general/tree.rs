//! Its depth-first search. All the children of a node are made, and then estimated together.

use super::{GeneralKernel, MOST_MOVES};
use crate::puzzle::Move;
use crate::search::ida::IdaKernel;
use crate::search::ida::round::{Meter, Stop, Tree, Visit};
use crate::search::normal_form;

struct Descent<'a> {
    search: &'a GeneralKernel<'a>,
    prefix: Vec<Move>,
    /// The bytes after which a walk is visited, though it is no solution yet.
    length: usize,
    /// Whether only the first order of two moves that commute is made.
    prunes_orders: bool,
    walk: Vec<u8>,
    /// The states on the path and their children, end to end.
    states: Vec<u64>,
    /// The children that are left, each with its move, the cost left after it, and where its state is.
    children: Vec<(Move, u64, usize)>,
    scratch: [Vec<u64>; 2],
    fields: Vec<u32>,
}

impl GeneralKernel<'_> {
    /// Sets an estimate for each of `states`.
    fn estimate(&self, states: &[u64], fields: &mut Vec<u32>, estimates: &mut Vec<u64>) {
        fields.clear();
        estimates.clear();
        for state in states.chunks_exact(self.start.len()) {
            fields.extend(
                self.spots.iter().map(|&spot| self.encoding.fields.get(state, spot) as u32),
            );
            let is_goal = self.target.accepts(&self.encoding.fields, state);
            estimates.push(if is_goal { 0 } else { self.space.cheapest() });
        }
        if !states.is_empty() {
            self.heuristics.iter().for_each(|heuristic| heuristic.raise(fields, estimates));
        }
    }

    fn push(&self, step: Move, walk: &mut Vec<u8>) {
        walk.extend(&step.0.to_be_bytes()[4 - self.width..]);
    }
}

impl Descent<'_> {
    /// From the state at `at`, which `last` made of another. Its estimate must be within `left`.
    fn descend(
        &mut self,
        at: usize,
        last: Option<(Move, usize)>,
        left: u64,
        meter: &mut Meter<'_>,
        visit: Visit<'_>,
    ) -> Result<(), Stop> {
        let (search, made) = (self.search, self.walk.len());
        let forced = self.prefix.get(made / search.width).copied();
        if left == 0 || (forced.is_none() && made >= self.length) {
            return visit(&self.walk, meter);
        }
        let (first, end) = (self.children.len(), self.states.len());
        meter.count(self.expand(at, last, left, forced))?;
        for index in first..self.children.len() {
            let (step, left, child) = self.children[index];
            search.push(step, &mut self.walk);
            self.descend(child, Some((step, at)), left, meter, visit)?;
            self.walk.truncate(made);
        }
        self.children.truncate(first);
        self.states.truncate(end);
        Ok(())
    }

    /// Adds the children that may lead to a solution, in move order. Gives how many it has estimated.
    fn expand(
        &mut self,
        at: usize,
        last: Option<(Move, usize)>,
        left: u64,
        forced: Option<Move>,
    ) -> u64 {
        let Self { search, states, children, scratch: [scratch, other], prunes_orders, .. } = self;
        let (words, first, end) = (search.start.len(), children.len(), states.len());
        other.clear();
        other.extend(&states[at..at + words]);
        let _ = search.space.visit_successors(other, scratch, |step, cost, child| {
            let is_needless = |(before, parent): (Move, usize)| {
                states[parent..parent + words] == *child
                    || (*prunes_orders && step < before && search.engine.commute(before, step))
            };
            if cost <= left
                && forced.is_none_or(|only| only == step)
                && !last.is_some_and(is_needless)
            {
                children.push((step, left - cost, states.len()));
                states.extend(child);
            }
            Ok::<(), ()>(())
        });
        search.estimate(&states[end..], &mut self.fields, other);
        let mut estimates = other.iter();
        children.extract_if(first.., |child| estimates.next() > Some(&child.1)).for_each(drop);
        children[first..].sort_unstable();
        other.len() as u64
    }
}

impl Tree for GeneralKernel<'_> {
    fn least_bound(&self, floor: u32) -> u32 {
        let mut estimates = Vec::new();
        self.estimate(&self.start, &mut Vec::new(), &mut estimates);
        floor.max(estimates[0].div_ceil(self.units.unit).min(i32::MAX as u64) as u32)
    }

    fn walk(
        &self,
        prefix: &[u8],
        length: u32,
        meter: &mut Meter<'_>,
        visit: Visit<'_>,
    ) -> Result<(), Stop> {
        let (puzzle, bound) = (&self.engine.puzzle, meter.round.bound);
        let (walk, children, scratch, fields) = Default::default();
        let mut descent = Descent {
            search: self,
            prefix: self.moves(prefix),
            length: if length < bound { length as usize } else { usize::MAX },
            prunes_orders: puzzle.capabilities().is_free
                && puzzle.moves().rules.len() <= MOST_MOVES,
            states: self.start.clone(),
            walk,
            children,
            scratch,
            fields,
        };
        descent.descend(0, None, u64::from(bound) * self.units.unit, meter, visit)
    }

    /// A walk is as fast in order as out of it.
    fn sift(&self, _prefix: &[u8], meter: &mut Meter<'_>, hit: Visit<'_>) -> Result<(), Stop> {
        hit(&[], meter)
    }

    fn family(&self, steps: &[u8]) -> Option<Vec<u8>> {
        let (normal, mut walk) =
            (normal_form::of(&self.moves(steps), |a, b| self.engine.commute(a, b)), Vec::new());
        normal.into_iter().for_each(|step| self.push(step, &mut walk));
        Some(walk)
    }
}
