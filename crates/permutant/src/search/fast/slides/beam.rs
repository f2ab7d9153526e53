//! Beam search that keeps one position, and walks it round the tree of its states.
//!
//! A state is never copied, so it costs the same on a board of any size. The tour is one walk of the
//! blank through every state of the layer. Each layer's tour runs against the last one's, and starts
//! where that ended.

use super::map::{Cell, Map};
use super::position::Position;
use super::score::{Node, Scorer};
use crate::resources::{Budget, Halt, Reservation};

/// Marks a stop of the tour at which the position is a state of the layer.
const STATE: u32 = 1 << 16;
/// Slots for the states seen, for each state of a layer.
const MEMORY: usize = 16;
/// About what a state of a layer takes, with its children and its part of the tour.
pub(super) const BYTES_FOR_A_STATE: u64 = 600;

#[derive(Clone, Copy, Debug)]
struct Child {
    node: Node,
    parent: u32,
    /// The first and the last cell that the move takes the blank to.
    path: [Cell; 2],
}

/// What became of a layer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Layer {
    /// The position meets the goal.
    Solved,
    /// The best score has changed by this much.
    Grown(f32),
    /// Every child has been seen before.
    Spent,
}

#[derive(Debug)]
pub(super) struct Beam<'a> {
    map: &'a Map,
    tour: Vec<u32>,
    old_tour: Vec<u32>,
    /// In the order of the tour.
    states: Vec<Node>,
    children: Vec<Child>,
    keys: Vec<u64>,
    /// Parts of hashes. A false match only loses a state.
    seen: Vec<u32>,
    /// Whether the layer is the first, whose one state may undo the last move.
    is_fresh: bool,
    /// Whether a state has ever been dropped for want of width.
    pub has_pruned: bool,
    held: Reservation,
}

impl<'a> Beam<'a> {
    pub fn new(map: &'a Map, budget: &Budget) -> Result<Self, Halt> {
        Ok(Self {
            map,
            tour: Vec::new(),
            old_tour: Vec::new(),
            states: Vec::new(),
            children: Vec::new(),
            keys: Vec::new(),
            seen: vec![0; 1 << 12],
            is_fresh: true,
            has_pruned: false,
            held: budget.reserve(0)?,
        })
    }

    pub fn len(&self) -> usize {
        self.states.len()
    }

    /// Starts again from `position` alone.
    pub fn restart(&mut self, position: &Position, node: Node) {
        self.tour = vec![u32::from(position.blank) | STATE];
        self.states = vec![node];
        self.is_fresh = true;
    }

    /// Leaves `position` at the best state of the layer. The beam must then be restarted.
    pub fn choose(&self, position: &mut Position) {
        let stops = self.tour.iter().enumerate().filter(|(_, stop)| *stop & STATE != 0);
        let best = stops.zip(&self.states).min_by(|a, b| a.1.score.total_cmp(&b.1.score));
        let end = best.map_or(0, |((index, _), _)| index);
        self.tour.iter().skip(1).take(end).for_each(|&stop| position.step(stop as Cell));
    }

    /// Replaces the layer by the best `width` of its children. `poll` is called now and then. After
    /// it has failed, or the layer is spent, `position` is at one of the old states.
    pub fn advance(
        &mut self,
        position: &mut Position,
        scorer: &Scorer<'_>,
        mut width: usize,
        poll: impl Fn() -> Result<(), Halt>,
    ) -> Result<Layer, Halt> {
        if self.expand(position, scorer, poll)? {
            return Ok(Layer::Solved);
        }
        let bytes = (self.children.capacity() * (size_of::<Child>() + 8)
            + self.states.capacity() * size_of::<Node>()
            + (self.tour.capacity() + self.old_tour.capacity() + self.seen.len()) * 4)
            as u64;
        // Room for everything to double.
        if 2 * bytes > self.held.bytes() && self.held.resize(2 * bytes).is_err() {
            width = width.min(self.states.len() * 7 / 8).max(1);
        }
        let slots = (width.min(self.children.len()) * MEMORY).next_power_of_two();
        if slots > self.seen.len() {
            self.seen = vec![0; slots];
        }
        Ok(self.select(width))
    }

    /// Whether a child meets the goal. `position` is then left at it.
    fn expand(
        &mut self,
        position: &mut Position,
        scorer: &Scorer<'_>,
        poll: impl Fn() -> Result<(), Halt>,
    ) -> Result<bool, Halt> {
        self.children.clear();
        let (map, mut parent) = (self.map, 0);
        for (index, &stop) in self.tour.iter().enumerate() {
            if index > 0 {
                position.step(stop as Cell);
            }
            if stop & STATE == 0 {
                continue;
            }
            if parent % 4096 == 4095 {
                poll()?;
            }
            let (state, here) = (self.states[parent as usize], position.blank);
            let back = position.previous().filter(|_| !self.is_fresh);
            let ahead = back.and_then(|back| map.beyond(back, here));
            for &first in map.around(here) {
                if Some(first) == back || Some(first) == ahead {
                    continue;
                }
                let (mut node, mut from, mut last) = (state, here, first);
                loop {
                    node = scorer.peek(position, node, last);
                    if scorer.is_solved(node) {
                        take_back(map, position, from, here);
                        line(map, here, [first, last], |cell| position.step(cell));
                        return Ok(true);
                    }
                    self.children.push(Child { node, parent, path: [first, last] });
                    let Some(next) = map.beyond(from, last) else { break };
                    (from, last) = (last, next);
                }
                take_back(map, position, from, here);
            }
            parent += 1;
        }
        Ok(false)
    }

    /// Makes the next layer and its tour.
    fn select(&mut self, width: usize) -> Layer {
        let least = self.children.iter().map(|c| c.node.score).fold(f32::INFINITY, f32::min);
        // The bits of a float that is not negative are in its order.
        let key = |index: usize, child: &Child| {
            u64::from((child.node.score - least).to_bits()) << 32 | index as u64
        };
        let mut bar = u64::MAX;
        if self.children.len() > width {
            self.keys.clear();
            self.keys.extend(self.children.iter().enumerate().map(|(i, child)| key(i, child)));
            bar = *self.keys.select_nth_unstable(width).1;
            self.has_pruned = true;
        }
        std::mem::swap(&mut self.tour, &mut self.old_tour);
        let Self { map, tour, old_tour, states, children, seen, .. } = self;
        let (mut parent, mut left, mut end) = (states.len() as u32, children.len(), 0);
        let mask = seen.len() - 1;
        tour.clear();
        states.clear();
        for &stop in old_tour.iter().rev() {
            let here = stop as Cell;
            extend(tour, here);
            if stop & STATE == 0 {
                continue;
            }
            parent -= 1;
            while let Some(child) = children[..left].last().filter(|child| child.parent == parent) {
                left -= 1;
                let hash = child.node.hash;
                if key(left, child) >= bar
                    || std::mem::replace(&mut seen[(hash >> 36) as usize & mask], hash as u32)
                        == hash as u32
                {
                    continue;
                }
                states.push(child.node.lowered(least));
                let mut from = here;
                line(map, here, child.path, |cell| {
                    extend(tour, cell);
                    from = if cell == child.path[1] { from } else { cell };
                });
                end = tour.len();
                tour[end - 1] |= STATE;
                line(map, child.path[1], [from, here], |cell| extend(tour, cell));
            }
        }
        tour.truncate(end);
        self.is_fresh = false;
        if states.is_empty() { Layer::Spent } else { Layer::Grown(least) }
    }
}

/// Adds a step to a tour, or takes back one that led to no state.
#[inline]
fn extend(tour: &mut Vec<u32>, cell: Cell) {
    match tour[..] {
        [.., previous, last] if previous as Cell == cell && last & STATE == 0 => drop(tour.pop()),
        _ => tour.push(cell.into()),
    }
}

/// Visits the cells of a move from `from`.
#[inline]
fn line(map: &Map, mut from: Cell, [mut cell, last]: [Cell; 2], mut visit: impl FnMut(Cell)) {
    visit(cell);
    while cell != last {
        (from, cell) = (cell, map.beyond(from, cell).unwrap_or(last));
        visit(cell);
    }
}

/// Undoes an unrecorded move from `start`, whose last step was from `previous`.
#[inline]
fn take_back(map: &Map, position: &mut Position, previous: Cell, start: Cell) {
    line(map, position.blank, [previous, start], |cell| position.peek(cell));
}
