//! Depth-first search with non-additive tables, a batch of nodes at a time.
//!
//! Each depth holds one batch: the children of some nodes of the batch above, in move order. All
//! the entries that a batch needs from one table are asked for before any is read.

use std::sync::PoisonError;

use super::root::{LegProblem, LegRoot};
use super::transpositions::{TranspositionTable, hash};
use crate::heuristic::sliding::non_additive::{MOST_VIEWS, NonAdditiveReader, TableKey};
use crate::search::ida::round::{Meter, RoundStop, Visit};

const BATCH: usize = 192;
/// The slots of the set in which a batch's twins meet. A batch has under twice [`BATCH`] nodes,
/// and those of one more parent.
const TWIN_SLOTS: usize = 1024;

#[derive(Clone, Copy)]
struct LegNode {
    parent: u16,
    /// The leg that led to it, or [`START`].
    leg: u16,
}

const START: u16 = u16::MAX;

#[derive(Default)]
struct NodeBatch {
    nodes: Vec<LegNode>,
    /// Those of each node in turn.
    marks: Vec<TableKey>,
    /// Empty without a packing.
    states: Vec<u128>,
    expanded: usize,
    /// The solutions that the walk had found when this batch was made.
    solutions: u64,
}

pub(super) struct Walk<'a> {
    root: &'a LegRoot<'a>,
    field: &'a LegProblem<'a>,
    transpositions: Option<&'a TranspositionTable>,
    readers: Vec<NonAdditiveReader<'a>>,
    prefix: &'a [u8],
    bound: u32,
    /// Whether only the first walk to each state of a batch goes on.
    merges: bool,
    size: usize,
    candidates: Vec<LegNode>,
    alive: Vec<u16>,
    marks: Vec<[TableKey; MOST_VIEWS]>,
    states: Vec<u128>,
    twins: Vec<u16>,
}

impl<'a> Walk<'a> {
    /// See [`Tree::walk`](crate::search::ida::round::Tree::walk). `length` must be more than that of
    /// the prefix.
    pub fn visit_all(
        root: &'a LegRoot<'a>,
        prefix: &'a [u8],
        length: u32,
        meter: &mut Meter<'_>,
        visit: Visit<'_>,
    ) -> Result<(), RoundStop> {
        let (field, bound) = (&*root.field, meter.round.bound);
        let transpositions = field.transpositions.read().unwrap_or_else(PoisonError::into_inner);
        let mut walk = Walk {
            root,
            field,
            transpositions: transpositions.as_ref(),
            readers: root.lenses.iter().map(|(lens, _)| lens.table.reader()).collect(),
            prefix,
            bound,
            merges: field.packing.is_some() && length == bound,
            size: BATCH,
            candidates: Vec::new(),
            alive: Vec::new(),
            marks: Vec::new(),
            states: Vec::new(),
            twins: vec![0; if field.packing.is_some() { TWIN_SLOTS } else { 0 }],
        };
        if walk.merges && field.keeps_twins {
            // Most parts have no solution, and merging shows that far sooner. In the others, each
            // twin must wait to learn from the transposition table how the first has fared.
            let mut is_solved = false;
            let result = walk.run(length, meter, &mut |_, _| {
                is_solved = true;
                Err(RoundStop::Enough)
            });
            if !is_solved {
                return result;
            }
            (walk.merges, walk.size) = (false, 1);
        }
        walk.run(length, meter, visit)
    }

    /// The batch of the one node that the prefix leads to.
    fn first_batch(&self) -> Option<NodeBatch> {
        let (LegProblem { graph, blank, packing, .. }, lenses) = (self.field, &*self.root.lenses);
        let mut batch = NodeBatch {
            nodes: vec![LegNode { parent: 0, leg: START }],
            marks: self.root.marks[(self.bound - self.root.lag()) as usize % 2].clone()?,
            states: packing.iter().map(|packing| packing.start).collect(),
            ..NodeBatch::default()
        };
        for leg in graph.follow(*blank, self.prefix) {
            for ((mark, reader), (_, exits)) in
                batch.marks.iter_mut().zip(&self.readers).zip(lenses)
            {
                *mark = reader.settle(reader.follow(*mark, exits[usize::from(leg)].into()));
            }
            if let Some(packing) = packing {
                batch.states[0] = packing.slid(batch.states[0], &graph.leg(leg).path);
            }
            batch.nodes[0].leg = leg;
        }
        Some(batch)
    }

    fn run(
        &mut self,
        length: u32,
        meter: &mut Meter<'_>,
        visit: Visit<'_>,
    ) -> Result<(), RoundStop> {
        let Some(first) = self.first_batch() else { return Ok(()) };
        let (mut batches, mut depth, mut solutions) = (vec![first], 0, 0);
        loop {
            let made = (self.prefix.len() + depth) as u32;
            let batch = &batches[depth];
            if made == length {
                for index in 0..batch.nodes.len() {
                    let steps = self.steps(&batches[1..=depth], index);
                    if length < self.bound || self.field.is_solved_by(&steps) {
                        solutions += 1;
                        visit(&steps, meter)?;
                    }
                }
            } else if batch.expanded < batch.nodes.len() {
                batches.resize_with(batches.len().max(depth + 2), NodeBatch::default);
                let (above, below) = batches.split_at_mut(depth + 1);
                below[0].solutions = solutions;
                self.fill(&mut above[depth], &mut below[0], self.bound - made - 1, meter)?;
                depth += 1;
                continue;
            } else if let Some(transpositions) = self.transpositions
                && length == self.bound
                && batch.solutions == solutions
            {
                // No solution is shorter than the bound, so no rule on moves has hidden one.
                batch
                    .states
                    .iter()
                    .for_each(|&state| transpositions.rule_out(state, self.bound - made));
            }
            let Some(above) = depth.checked_sub(1) else { return Ok(()) };
            depth = above;
        }
    }

    /// The walk to a node of the last of `batches`.
    fn steps(&self, batches: &[NodeBatch], mut index: usize) -> Vec<u8> {
        let mut steps = [self.prefix, &vec![0; batches.len()]].concat();
        for (step, batch) in steps.iter_mut().rev().zip(batches.iter().rev()) {
            let LegNode { parent, leg } = batch.nodes[index];
            (*step, index) = (self.field.graph.leg(leg).step, parent.into());
        }
        steps
    }

    /// Makes the next batch of the children of `parents` that may be `left` moves from the goal.
    fn fill(
        &mut self,
        parents: &mut NodeBatch,
        children: &mut NodeBatch,
        left: u32,
        meter: &mut Meter<'_>,
    ) -> Result<(), RoundStop> {
        children.nodes.clear();
        children.marks.clear();
        children.states.clear();
        children.expanded = 0;
        self.twins.fill(0);
        while children.nodes.len() < self.size && parents.expanded < parents.nodes.len() {
            self.propose(parents);
            meter.count(self.candidates.len() as u64)?;
            if left > 0 {
                self.sieve(parents, (left - self.root.lag()) as u16);
            }
            self.pack(parents);
            for (place, &index) in self.alive.iter().enumerate() {
                if let Some(&state) = self.states.get(place) {
                    if self
                        .transpositions
                        .is_some_and(|transpositions| transpositions.rules_out(state, left))
                        || (self.merges && is_twin(&mut self.twins, &children.states, state))
                    {
                        continue;
                    }
                    children.states.push(state);
                }
                children.nodes.push(self.candidates[usize::from(index)]);
                for (reader, &mark) in self.readers.iter().zip(&self.marks[usize::from(index)]) {
                    reader.prefetch_exits(mark);
                    children.marks.push(mark);
                }
            }
        }
        Ok(())
    }

    /// Lists the children of some more parents, all alive.
    fn propose(&mut self, parents: &mut NodeBatch) {
        self.candidates.clear();
        while self.candidates.len() < self.size && parents.expanded < parents.nodes.len() {
            let legs = match parents.nodes[parents.expanded].leg {
                START => &self.root.opening,
                leg => &self.field.graph.leg(leg).onward,
            };
            let parent = parents.expanded as u16;
            self.candidates.extend(legs.iter().map(|&leg| LegNode { parent, leg }));
            parents.expanded += 1;
        }
        self.alive.clear();
        self.alive.extend(0..self.candidates.len() as u16);
        self.marks.resize(self.marks.len().max(self.alive.len()), Default::default());
    }

    /// Keeps alive the candidates that no table puts more than `most` exits from the goal.
    fn sieve(&mut self, parents: &NodeBatch, most: u16) {
        let Self { readers, candidates, alive, marks, .. } = self;
        for (view, (&reader, (_, exits))) in readers.iter().zip(&*self.root.lenses).enumerate() {
            for &index in alive.iter() {
                let LegNode { parent, leg } = candidates[usize::from(index)];
                let mark = parents.marks[usize::from(parent) * readers.len() + view];
                marks[usize::from(index)][view] =
                    reader.follow(mark, exits[usize::from(leg)].into());
            }
            let mut kept = 0;
            for place in 0..alive.len() {
                let index = alive[place];
                let mark = &mut marks[usize::from(index)][view];
                *mark = reader.settle(*mark);
                alive[kept] = index;
                kept += usize::from(mark.distance <= most);
            }
            alive.truncate(kept);
        }
    }

    /// Works out the state of each candidate that is alive, if states are kept.
    fn pack(&mut self, parents: &NodeBatch) {
        let Some(packing) = &self.field.packing else { return };
        self.states.clear();
        for &index in &self.alive {
            let LegNode { parent, leg } = self.candidates[usize::from(index)];
            let path = &self.field.graph.leg(leg).path;
            let state = packing.slid(parents.states[usize::from(parent)], path);
            self.transpositions.iter().for_each(|transpositions| transpositions.prefetch(state));
            self.states.push(state);
        }
    }
}

/// Whether `state` is among `states`. If not, it is entered in `slots` as the next of them.
fn is_twin(slots: &mut [u16], states: &[u128], state: u128) -> bool {
    let mut slot = hash(state) % TWIN_SLOTS;
    while let Some(index) = slots[slot].checked_sub(1) {
        if states[usize::from(index)] == state {
            return true;
        }
        slot = (slot + 1) % TWIN_SLOTS;
    }
    slots[slot] = states.len() as u16 + 1;
    false
}
