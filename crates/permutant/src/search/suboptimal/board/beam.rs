//! Beam search that keeps one position, and walks it round the tree of its states.
//!
//! A state is never copied, so it costs the same on a board of any size. The tour is one walk of the
//! blank through every state of the layer. Each layer's tour runs against the last one's, and starts
//! where that ended.

use super::graph::{BoardGraph, Cell};
use super::position::TilePosition;
use super::score::{BeamNode, TileScorer};
use crate::resources::{Budget, Halt, Reservation};
use crate::runtime::retain;

/// Marks a stop of the tour at which the position is a state of the layer.
const STATE: u32 = 1 << 16;
/// Slots for the states seen, for each state of a layer.
const MEMORY: usize = 8;
/// The most stops of the tour, for each state of a layer.
const LONGEST_TOUR: usize = 14;
/// About what a state of a layer takes, with its children and its part of the tour.
pub(super) const BYTES_FOR_A_STATE: u64 = 600;

#[derive(Clone, Copy, Debug)]
struct BeamChild {
    node: BeamNode,
    parent: u32,
    /// The first and the last cell that the move takes the blank to.
    path: [Cell; 2],
}

/// What became of a layer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum LayerResult {
    /// The position meets the goal.
    Solved,
    /// The best score has changed by this much.
    Grown(f32),
    /// Every child has been seen before.
    Spent,
}

#[derive(Debug)]
pub(super) struct Beam<'a> {
    graph: &'a BoardGraph,
    tour: Vec<u32>,
    old_tour: Vec<u32>,
    /// In the order of the tour.
    states: Vec<BeamNode>,
    children: Vec<BeamChild>,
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
    pub fn new(graph: &'a BoardGraph, budget: &Budget) -> Result<Self, Halt> {
        Ok(Self {
            graph,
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
    pub fn restart(&mut self, position: &TilePosition, node: BeamNode) {
        self.tour = vec![u32::from(position.blank) | STATE];
        self.states = vec![node];
        self.is_fresh = true;
    }

    /// Leaves `position` at the best state of the layer. The beam must then be restarted.
    pub fn choose(&self, position: &mut TilePosition) -> Option<BeamNode> {
        let stops = self.tour.iter().enumerate().filter(|(_, stop)| *stop & STATE != 0);
        let best = stops.zip(&self.states).min_by(|a, b| a.1.score.total_cmp(&b.1.score));
        let end = best.map_or(0, |((index, _), _)| index);
        self.tour.iter().skip(1).take(end).for_each(|&stop| position.step(stop as Cell));
        best.map(|(_, &node)| node)
    }

    /// Replaces the layer by the best `width` of its children. `poll` is called now and then. After
    /// it has failed, or the layer is spent, `position` is at one of the old states.
    pub fn advance(
        &mut self,
        position: &mut TilePosition,
        scorer: &TileScorer<'_>,
        mut width: usize,
        poll: impl Fn() -> Result<(), Halt>,
    ) -> Result<LayerResult, Halt> {
        let is_solved = match self.graph.slides_lines() {
            true => self.expand::<true>(position, scorer, poll)?,
            false => self.expand::<false>(position, scorer, poll)?,
        };
        if is_solved {
            return Ok(LayerResult::Solved);
        }
        let bytes = (self.children.capacity() * (size_of::<BeamChild>() + 8)
            + self.states.capacity() * size_of::<BeamNode>()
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
        self.thin(LONGEST_TOUR * (width + 4));
        let least = self.select(width);
        if self.graph.slides_lines() {
            self.plan_tour::<true>()
        } else {
            self.plan_tour::<false>()
        }
        self.states.clear();
        self.states.extend(self.children.iter().rev().map(|child| child.node.lowered(least)));
        self.is_fresh = false;
        Ok(if self.states.is_empty() { LayerResult::Spent } else { LayerResult::Grown(least) })
    }

    /// Whether a child meets the goal. `position` is then left at it.
    fn expand<const LINES: bool>(
        &mut self,
        position: &mut TilePosition,
        scorer: &TileScorer<'_>,
        poll: impl Fn() -> Result<(), Halt>,
    ) -> Result<bool, Halt> {
        self.children.clear();
        let (graph, mut stops) = (self.graph, self.tour.iter().copied());
        let mut stop = stops.next().unwrap_or(STATE);
        for (parent, &state) in (0..).zip(&self.states) {
            while stop & STATE == 0 {
                stop = stops.next().unwrap_or(STATE);
                position.step(stop as Cell);
            }
            stop = 0;
            if parent % 4096 == 4095 {
                poll()?;
            }
            let (here, back) = (position.blank, position.previous().filter(|_| !self.is_fresh));
            let ahead = back.filter(|_| LINES).and_then(|back| graph.beyond(back, here));
            for &first in graph.around(here) {
                if Some(first) == back || Some(first) == ahead {
                    continue;
                }
                let (mut node, mut last) = (state, first);
                loop {
                    node = scorer.after(position, node, last);
                    if scorer.is_solved(node) {
                        position.take_back(graph, last, here);
                        graph.line::<LINES>(here, [first, last], |cell| position.step(cell));
                        return Ok(true);
                    }
                    self.children.push(BeamChild { node, parent, path: [first, last] });
                    let Some(next) = LINES.then(|| graph.beyond(position.blank, last)).flatten()
                    else {
                        break;
                    };
                    position.peek(std::mem::replace(&mut last, next));
                }
                position.take_back(graph, last, here);
            }
        }
        Ok(false)
    }

    /// Keeps to a part of the tour about `length` long, round the best child. Families that parted
    /// long ago can stay level for ever, and the way between them would take most of the time.
    fn thin(&mut self, length: usize) {
        if self.tour.len() <= length {
            return;
        }
        let stops = self.tour.iter().enumerate().filter(|(_, stop)| *stop & STATE != 0);
        let stops: Vec<usize> = stops.map(|(index, _)| index).collect();
        let best = self.children.iter().min_by(|a, b| a.node.score.total_cmp(&b.node.score));
        let centre = best.map_or(0, |child| stops[child.parent as usize]);
        let count = self.children.len();
        self.children.retain(|child| stops[child.parent as usize].abs_diff(centre) <= length / 2);
        self.has_pruned |= self.children.len() < count;
    }

    /// Keeps those of the best `width` children that are new, and gives the best score.
    fn select(&mut self, width: usize) -> f32 {
        let Self { children, keys, seen, .. } = self;
        let least = children.iter().fold(f32::INFINITY, |least, child| {
            if child.node.score < least { child.node.score } else { least }
        });
        if children.len() > width {
            // The bits of a float that is not negative are in its order. Ties go by chance.
            let key = |child: &BeamChild| {
                u64::from((child.node.score - least).to_bits()) << 32 | child.node.hash >> 32
            };
            keys.clear();
            keys.extend(children.iter().map(key));
            let bar = *keys.select_nth_unstable(width).1;
            retain(children, |child| key(child) < bar);
            self.has_pruned = true;
        }
        let mask = seen.len() - 1;
        retain(children, |BeamChild { node: BeamNode { hash, .. }, .. }| {
            std::mem::replace(&mut seen[(*hash >> 36) as usize & mask], *hash as u32)
                != *hash as u32
        });
        least
    }

    /// Makes the tour of the children from that of their parents.
    fn plan_tour<const LINES: bool>(&mut self) {
        std::mem::swap(&mut self.tour, &mut self.old_tour);
        let Self { graph, tour, old_tour, .. } = self;
        let (mut stops, mut passed) = (old_tour.iter().rev(), self.states.len() as u32);
        let mut here = 0;
        tour.clear();
        for child in self.children.iter().rev() {
            while passed > child.parent {
                let stop = stops.next().map_or(STATE, |&stop| stop);
                passed -= stop / STATE;
                here = stop as Cell;
                extend(tour, here);
            }
            let mut from = here;
            graph.line::<LINES>(here, child.path, |cell| {
                extend(tour, cell);
                from = if cell == child.path[1] { from } else { cell };
            });
            let end = tour.len() - 1;
            tour[end] |= STATE;
            graph.line::<LINES>(child.path[1], [from, here], |cell| tour.push(cell.into()));
        }
        while tour.pop_if(|stop| *stop & STATE == 0).is_some() {}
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
