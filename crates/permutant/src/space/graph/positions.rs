//! A state as the placement of each piece, in order within each kind. It suits few pieces on a large
//! board, and has gliding and holes.

use std::ops::Range;
use std::sync::Arc;

use super::placements::{FALLS, Kind, LOST, Placements, STOPPED};
use super::{Graph, Successors};
use crate::puzzle::setup::{Glide, Metric};
use crate::puzzle::{Goal, State};

#[derive(Debug)]
pub(super) struct Positions {
    placements: Arc<Placements>,
    slots: Vec<Slot>,
    words: usize,
    distances: Vec<u64>,
}

/// Where one piece lies in a node. It holds 0 once the piece has fallen, and else counts its kind's placements from 1.
#[derive(Debug)]
struct Slot {
    word: usize,
    shift: u32,
    mask: u64,
    first_placement: usize,
    /// The slots of its kind.
    kin: Range<usize>,
    cost: u32,
}

/// One parent, unpacked, while its successors are made.
struct Expansion<'a> {
    graph: &'a Positions,
    /// For each slot: a placement, or `FALLS`.
    pieces: Vec<usize>,
    is_taken: Vec<bool>,
    /// For each placement, the last search of paths that reached it.
    marks: Vec<usize>,
    searches: usize,
    sorted: Vec<usize>,
    parent: usize,
    successors: &'a mut Successors,
}

impl Positions {
    pub fn new(placements: &Arc<Placements>, goal: &Goal) -> Option<Self> {
        // Large pieces may interlock, so that a tilt cannot move them one at a time.
        let is_large = placements.all.iter().any(|own| own.cells.len() > 1);
        (placements.shapes().glide != Some(Glide::All) || !is_large).then_some(())?;
        let (mut slots, mut word, mut shift) = (Vec::new(), 0, 0);
        for kind in &placements.kinds {
            let (bits, kin) =
                (kind.placements.len().ilog2() + 1, slots.len()..slots.len() + kind.labels.len());
            for _ in kin.clone() {
                if shift + bits > 64 {
                    (word, shift) = (word + 1, 0);
                }
                let (mask, first_placement) = ((1 << bits) - 1, kind.placements.start);
                slots.push(Slot {
                    word,
                    shift,
                    mask,
                    first_placement,
                    kin: kin.clone(),
                    cost: kind.cost,
                });
                shift += bits;
            }
        }
        Some(Self {
            placements: placements.clone(),
            slots,
            words: word + 1,
            distances: placements.distances(goal),
        })
    }

    fn pieces<'a>(&'a self, node: &'a [u64]) -> impl Iterator<Item = usize> + 'a {
        self.slots.iter().map(|slot| match node[slot.word] >> slot.shift & slot.mask {
            0 => FALLS,
            number => slot.first_placement + number as usize - 1,
        })
    }

    /// `node` starts as zeros.
    fn write(&self, pieces: &[usize], node: &mut [u64]) {
        for (slot, &number) in self.slots.iter().zip(pieces).filter(|own| *own.1 != FALLS) {
            node[slot.word] |= ((number + 1 - slot.first_placement) as u64) << slot.shift;
        }
    }
}

impl Graph for Positions {
    fn description(&self) -> &'static str {
        "the placement of each piece"
    }

    fn words(&self) -> usize {
        self.words
    }

    fn branching(&self) -> u64 {
        2 * self.slots.len() as u64 + 4
    }

    fn is_reversible(&self) -> bool {
        self.placements.shapes().glide.is_none()
            && self.placements.all.iter().all(|own| !own.steps.contains(&FALLS))
    }

    fn pack(&self, state: &State) -> Vec<u64> {
        let mut located = self.placements.locate(state).into_iter().peekable();
        let next = |kind: &Kind| {
            Vec::from_iter(
                kind.labels
                    .iter()
                    .map(|_| located.next_if(|own| kind.placements.contains(own)).unwrap_or(FALLS)),
            )
        };
        let mut node = vec![0; self.words];
        self.write(&Vec::from_iter(self.placements.kinds.iter().flat_map(next)), &mut node);
        node
    }

    fn unpack(&self, node: &[u64]) -> State {
        self.placements.state(self.pieces(node).filter(|&number| number != FALLS))
    }

    fn expand(&self, parents: &[u64], successors: &mut Successors) {
        let (placements, shapes) = (&*self.placements, self.placements.shapes());
        let mut expansion = Expansion {
            graph: self,
            pieces: Vec::new(),
            is_taken: vec![false; placements.puzzle.cells()],
            marks: vec![0; if shapes.metric == Metric::Piece { placements.all.len() } else { 0 }],
            searches: 0,
            sorted: Vec::new(),
            parent: 0,
            successors,
        };
        for (parent, node) in parents.chunks_exact(self.words).enumerate() {
            expansion.parent = parent;
            if shapes.glide == Some(Glide::All) {
                (0..4).for_each(|way| expansion.tilt(node, way));
                continue;
            }
            expansion.lay_out(node);
            for slot in 0..self.slots.len() {
                let from = expansion.pieces[slot];
                if from != FALLS {
                    expansion.mark(from, false);
                    match (shapes.glide, shapes.metric) {
                        (Some(_), _) => expansion.glides(slot, from),
                        (None, Metric::Piece) => expansion.paths(slot, from),
                        (None, metric) => expansion.lines(slot, from, metric == Metric::Multi),
                    }
                    expansion.pieces[slot] = from;
                    expansion.mark(from, true);
                }
            }
            expansion.clear();
        }
    }

    fn estimate(&self, nodes: &[u64], estimates: &mut Vec<u64>) {
        // A tilt moves all the pieces for the cost of one.
        let is_shared = self.placements.shapes().glide == Some(Glide::All);
        let estimate = |node: &[u64]| {
            let each = self.pieces(node).filter_map(|number| self.distances.get(number).copied());
            if is_shared { each.max().unwrap_or(0) } else { each.fold(0, u64::saturating_add) }
        };
        estimates.extend(nodes.chunks_exact(self.words).map(estimate));
    }
}

impl Expansion<'_> {
    fn lay_out(&mut self, node: &[u64]) {
        self.pieces.clear();
        self.pieces.extend(self.graph.pieces(node));
        (0..self.pieces.len()).for_each(|slot| self.mark(self.pieces[slot], true));
    }

    fn clear(&mut self) {
        (0..self.pieces.len()).for_each(|slot| self.mark(self.pieces[slot], false));
    }

    #[inline]
    fn mark(&mut self, number: usize, is_taken: bool) {
        let cells = self.graph.placements.all.get(number).map_or(&[][..], |own| &own.cells);
        cells.iter().for_each(|&cell| self.is_taken[cell] = is_taken);
    }

    /// What one step leads to, among the pieces that are marked.
    #[inline]
    fn step(&self, from: usize, way: usize) -> usize {
        let all = &self.graph.placements.all;
        let next = all[from].steps[way];
        if all.get(next).is_some_and(|own| own.cells.iter().any(|&cell| self.is_taken[cell])) {
            STOPPED
        } else {
            next
        }
    }

    /// A placement, `FALLS` or `LOST`.
    #[inline]
    fn end_of_glide(&self, mut at: usize, way: usize) -> usize {
        while at < LOST {
            match self.step(at, way) {
                STOPPED => break,
                next => at = next,
            }
        }
        at
    }

    fn glides(&mut self, slot: usize, from: usize) {
        for to in [0, 1, 2, 3].map(|way| self.end_of_glide(from, way)) {
            if to != from && to != LOST {
                self.emit_move(slot, to);
            }
        }
    }

    fn lines(&mut self, slot: usize, from: usize, goes_on: bool) {
        for way in 0..4 {
            let mut to = self.step(from, way);
            while to != STOPPED && to != LOST {
                self.emit_move(slot, to);
                to = if goes_on && to != FALLS { self.step(to, way) } else { STOPPED };
            }
        }
    }

    fn paths(&mut self, slot: usize, from: usize) {
        self.searches += 1;
        self.marks[from] = self.searches;
        let mut pending = vec![from];
        while let Some(at) = pending.pop() {
            for to in [0, 1, 2, 3].map(|way| self.step(at, way)) {
                if to < LOST
                    && std::mem::replace(&mut self.marks[to], self.searches) != self.searches
                {
                    pending.push(to);
                    self.emit_move(slot, to);
                } else if to == FALLS {
                    self.emit_move(slot, to);
                }
            }
        }
    }

    fn tilt(&mut self, node: &[u64], way: usize) {
        self.lay_out(node);
        let mut has_moved = true;
        while std::mem::take(&mut has_moved) {
            for slot in 0..self.pieces.len() {
                let (from, to) = (self.pieces[slot], self.end_of_glide(self.pieces[slot], way));
                self.mark(from, false);
                self.mark(to, true);
                (self.pieces[slot], has_moved) = (to, has_moved || to != from);
            }
        }
        if !self.pieces.contains(&LOST) {
            self.sorted.clone_from(&self.pieces);
            self.graph.slots.iter().for_each(|slot| self.sorted[slot.kin.clone()].sort_unstable());
            self.emit(1);
        }
        self.clear();
    }

    fn emit_move(&mut self, slot: usize, to: usize) {
        let Slot { kin, cost, .. } = &self.graph.slots[slot];
        self.pieces[slot] = to;
        self.sorted.clone_from(&self.pieces);
        self.sorted[kin.clone()].sort_unstable();
        self.emit(*cost);
    }

    fn emit(&mut self, cost: u32) {
        let Successors { states, links } = &mut *self.successors;
        let start = states.len();
        states.resize(start + self.graph.words, 0);
        self.graph.write(&self.sorted, &mut states[start..]);
        links.push([self.parent as u32, cost]);
    }
}
