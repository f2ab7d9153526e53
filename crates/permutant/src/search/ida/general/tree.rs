//! Its depth-first search. The children of a node are made, and then estimated, many at a time.

use super::{GeneralKernel, MOST_MOVES};
use crate::puzzle::Move;
use crate::resources::Reservation;
use crate::search::ida::IdaKernel;
use crate::search::ida::round::{Meter, RoundStop, Tree, Visit};
use crate::search::normal_form;

/// Children are estimated once they have this many cells in all.
const BATCH_CELLS: usize = 1 << 13;
/// The words of states that a thread may hold without reserving them.
const FREE_WORDS: usize = 1 << 13;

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
    estimates: Vec<u64>,
    held: Reservation,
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
    ) -> Result<(), RoundStop> {
        let (search, made) = (self.search, self.walk.len());
        let forced = self.prefix.get(made / search.width).copied();
        if left == 0 || (forced.is_none() && made >= self.length) {
            return visit(&self.walk, meter);
        }
        let (first, end) = (self.children.len(), self.states.len());
        self.expand(at, last, left, forced, meter)?;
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

    /// Adds the children that may lead to a solution, in move order.
    fn expand(
        &mut self,
        at: usize,
        last: Option<(Move, usize)>,
        left: u64,
        forced: Option<Move>,
        meter: &mut Meter<'_>,
    ) -> Result<(), RoundStop> {
        let (search, [mut scratch, mut state]) = (self.search, std::mem::take(&mut self.scratch));
        let (words, first) = (search.start.len(), self.children.len());
        let mut batch = first;
        state.clear();
        state.extend(&self.states[at..at + words]);
        search.space.visit_successors(&state, &mut scratch, |step, cost, child| {
            let is_needless = |(before, parent): (Move, usize)| {
                self.states[parent..parent + words] == *child
                    || (self.prunes_orders && step < before && search.engine.commute(before, step))
            };
            if cost <= left
                && forced.is_none_or(|only| only == step)
                && !last.is_some_and(is_needless)
            {
                self.children.push((step, left - cost, self.states.len()));
                self.states.extend(child);
            }
            if (self.children.len() - batch) * search.spots.len() >= BATCH_CELLS {
                self.prune(batch, meter)?;
                batch = self.children.len();
            }
            Ok::<(), RoundStop>(())
        })?;
        self.scratch = [scratch, state];
        self.prune(batch, meter)?;
        self.children[first..].sort_unstable();
        Ok(())
    }

    /// Of the children from `first` on, keeps those whose estimates are within the cost left.
    fn prune(&mut self, first: usize, meter: &mut Meter<'_>) -> Result<(), RoundStop> {
        let Self { search, states, children, fields, estimates, held, .. } = self;
        let Some(&(.., mut end)) = children.get(first) else { return Ok(()) };
        search.estimate(&states[end..], fields, estimates);
        let (words, mut each) = (search.start.len(), estimates.iter());
        children.extract_if(first.., |child| each.next() > Some(&child.1)).for_each(drop);
        for (.., at) in &mut children[first..] {
            states.copy_within(*at..*at + words, end);
            (*at, end) = (end, end + words);
        }
        states.truncate(end);
        let bytes =
            8 * (states.capacity() + 3 * children.capacity()).saturating_sub(FREE_WORDS) as u64;
        if bytes > held.bytes() {
            held.resize(bytes)?;
        }
        meter.count(estimates.len() as u64)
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
    ) -> Result<(), RoundStop> {
        let (puzzle, bound) = (&self.engine.puzzle, meter.round.bound);
        let (walk, children, scratch, fields, estimates) = Default::default();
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
            estimates,
            held: self.engine.context.budget.reserve(0)?,
        };
        descent.descend(0, None, u64::from(bound) * self.units.unit, meter, visit)
    }

    /// A walk is as fast in order as out of it.
    fn sift(&self, _prefix: &[u8], meter: &mut Meter<'_>, hit: Visit<'_>) -> Result<(), RoundStop> {
        hit(&[], meter)
    }

    fn family(&self, steps: &[u8]) -> Option<Vec<u8>> {
        let (normal, mut walk) =
            (normal_form::of(&self.moves(steps), |a, b| self.engine.commute(a, b)), Vec::new());
        normal.into_iter().for_each(|step| self.push(step, &mut walk));
        Some(walk)
    }
}
