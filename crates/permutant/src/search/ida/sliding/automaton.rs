//! Prunes walks of the blank that another walk does as well (Taylor and Korf, 1993).
//!
//! The redundant walks are learnt from each cell of the board itself, so borders and holes need no
//! special care. They are then compiled into one automaton (Aho and Corasick, 1975), whose states
//! list the slides that are still worth making.

use std::collections::{HashSet, VecDeque};
use std::sync::{Mutex, PoisonError};

use super::route::Route;
use crate::options::{Context, Wanted};
use crate::resources::{Deadline, Halt};
use crate::runtime::{Lane, Lanes, lock, prefetch};

/// The most cells that one cell may touch, since a step is kept in three bits.
pub(super) const MOST_NEIGHBOURS: usize = 8;
/// The parts into which learning is cut.
const MOST_SURVEYS: usize = 64;

/// A slide that a state of the automaton allows. A state is a cursor: the number of its first edge.
/// From the lowest bit, an edge has the next state (23 bits), `cell` (5), `step` (3), and whether
/// another edge of its state follows.
#[derive(Clone, Copy, Debug)]
pub(super) struct Edge<L>(L);

impl Edge<()> {
    /// The cursor of a state with no edge left.
    pub const NONE: u32 = (1 << 23) - 1;
}

impl<L: Lanes> Edge<L> {
    #[inline(always)]
    pub fn next(self) -> L {
        self.0 & Edge::NONE
    }

    /// Where the blank goes, modulo 32.
    #[inline(always)]
    pub fn cell(self) -> L {
        self.0 >> 23 & 31
    }

    /// The number of that cell among the neighbours of the blank.
    #[inline(always)]
    pub fn step(self) -> L {
        self.0 >> 28 & 7
    }

    /// The set of lanes whose edge is not the last of its state.
    #[inline(always)]
    pub fn has_sibling(self) -> u32 {
        self.0.top_bits()
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Edges<'a>(&'a [u8]);

impl Edges<'_> {
    #[inline(always)]
    pub fn at<L: Lanes>(self, cursor: L) -> Edge<L> {
        Edge((cursor << 2).gather(self.0))
    }

    #[inline(always)]
    pub fn prefetch(self, cursor: u32) {
        prefetch(self.0, 4 * cursor as usize);
    }

    /// Takes the step at `cursor`, with the state that it leads to, and moves on to the next.
    #[inline(always)]
    pub fn take(self, cursor: &mut u32) -> Option<(u8, u32)> {
        let edge = (*cursor != Edge::NONE).then(|| self.at(Lane(*cursor)))?;
        *cursor = if edge.has_sibling() == 1 { *cursor + 1 } else { Edge::NONE };
        Some((edge.step().0 as u8, edge.next().0))
    }
}

#[derive(Debug)]
pub(super) struct SlideAutomaton {
    /// Each state's edges are in move order.
    edges: Vec<[u8; 4]>,
    /// The state of a blank that has not moved yet, for each cell.
    pub starts: Vec<u32>,
    /// For each cell, the cell that each step leads to.
    pub neighbours: Vec<Vec<usize>>,
}

impl SlideAutomaton {
    pub fn edges(&self) -> Edges<'_> {
        Edges(self.edges.as_flattened())
    }

    /// Prunes only a slide that undoes the last.
    pub fn without_reversals(neighbours: &[Vec<usize>]) -> Self {
        Trie::of_reversals(neighbours).compile()
    }

    /// Tries about `walks` walks in all. Unless all solutions are wanted, it also prunes a walk that
    /// is as long as its twin, but later in move order: the first solution has no such part.
    pub fn learn(
        neighbours: &[Vec<usize>],
        walks: usize,
        context: &Context,
        deadline: Deadline<'_>,
    ) -> Result<Self, Halt> {
        let _memory = context.budget.reserve(12 * walks as u64)?;
        let depth = depth_for(neighbours, walks);
        let keep_ties = context.options.wanted == Wanted::All;
        let trie = Mutex::new(Trie::of_reversals(neighbours));
        let cells = neighbours.len();
        // A survey is as large as the board, so one for each cell would take quadratic time.
        let share = cells.div_ceil(MOST_SURVEYS);
        context.threads.for_each((0..cells).step_by(share), |first| {
            let mut survey = Survey { neighbours, tiles: (0..cells).collect(), walks: Vec::new() };
            (first..cells).take(share).try_for_each(|start| {
                let redundant = redundant_walks(&mut survey, start, depth, keep_ties);
                let mut trie = lock(&trie);
                redundant.into_iter().for_each(|route| trie.forbid(start, route.steps()));
                deadline.check()
            })
        })?;
        Ok(trie.into_inner().unwrap_or_else(PoisonError::into_inner).compile())
    }
}

/// The greatest length of which there are at most `walks` walks without reversals.
fn depth_for(neighbours: &[Vec<usize>], walks: usize) -> usize {
    let slides: usize = neighbours.iter().map(Vec::len).sum();
    let onwards: usize = neighbours.iter().map(|n| n.len() * n.len().saturating_sub(1)).sum();
    let growth = onwards as f64 / slides.max(1) as f64;
    let mut total = 0.0;
    let fits = |&depth: &i32| {
        total += slides as f64 * growth.powi(depth);
        total <= walks as f64
    };
    (0..Route::LONGEST as i32).take_while(fits).count()
}

/// The redundant walks from `start` that no shorter redundant walk begins.
fn redundant_walks(
    survey: &mut Survey<'_>,
    start: usize,
    depth: usize,
    keep_ties: bool,
) -> Vec<Route> {
    let neighbours = survey.neighbours;
    survey.walks.clear();
    survey.visit((start, start), 0, Route::EMPTY, depth);
    survey.walks.sort_unstable();
    let mut redundant = HashSet::new();
    for alike in survey.walks.chunk_by(|a, b| a.0 == b.0) {
        let best = alike[0].1;
        for &(_, route) in &alike[1..] {
            let is_worse = !keep_ties || route.len() > best.len();
            // A hash is not a state.
            if is_worse && effect(neighbours, start, route) == effect(neighbours, start, best) {
                redundant.insert(route);
            }
        }
    }
    let mut shortest: Vec<Route> = redundant.iter().copied().collect();
    shortest.retain(|route| !redundant.contains(&route.without_last()));
    shortest
}

struct Survey<'a> {
    neighbours: &'a [Vec<usize>],
    tiles: Vec<usize>,
    /// The hash of what each walk does, and the walk.
    walks: Vec<(u64, Route)>,
}

impl Survey<'_> {
    fn visit(&mut self, (before, blank): (usize, usize), hash: u64, route: Route, left: usize) {
        self.walks.push((hash, route));
        for (step, &cell) in self.neighbours[blank].iter().enumerate() {
            if left > 0 && cell != before {
                let tile = self.tiles[cell];
                let mark =
                    |cell: usize| xxhash_rust::xxh3::xxh3_64(&(tile << 16 | cell).to_le_bytes());
                self.tiles.swap(blank, cell);
                self.visit(
                    (blank, cell),
                    hash ^ mark(cell) ^ mark(blank),
                    route.then(step as u8),
                    left - 1,
                );
                self.tiles.swap(blank, cell);
            }
        }
    }
}

/// Where the pieces come from, for the cells that a walk changes.
fn effect(neighbours: &[Vec<usize>], start: usize, route: Route) -> Vec<(usize, usize)> {
    let (mut sources, mut blank) = (Vec::with_capacity(route.len() + 1), start);
    for step in route.steps() {
        let cell = neighbours[blank][usize::from(step)];
        let moved = sources.iter().position(|&(to, _)| to == cell);
        let source = moved.map_or(cell, |index| sources.swap_remove(index).1);
        sources.push((blank, source));
        blank = cell;
    }
    sources.retain(|(to, from)| to != from);
    sources.sort_unstable();
    sources
}

const ABSENT: u32 = u32::MAX;
const FORBIDDEN: u32 = u32::MAX - 1;

/// The forbidden walks. The first nodes are the roots, one for each cell.
struct Trie<'a> {
    neighbours: &'a [Vec<usize>],
    nodes: Vec<(u16, [u32; MOST_NEIGHBOURS])>,
}

impl<'a> Trie<'a> {
    fn of_reversals(neighbours: &'a [Vec<usize>]) -> Self {
        let roots = (0..neighbours.len()).map(|cell| (cell as u16, [ABSENT; MOST_NEIGHBOURS]));
        let mut trie = Self { neighbours, nodes: roots.collect() };
        for (start, touching) in neighbours.iter().enumerate() {
            for (step, &cell) in touching.iter().enumerate() {
                let back = neighbours[cell].iter().position(|&other| other == start);
                trie.forbid(start, [step].into_iter().chain(back).map(|step| step as u8));
            }
        }
        trie
    }

    fn forbid(&mut self, start: usize, steps: impl Iterator<Item = u8>) {
        let (mut node, mut steps) = (start, steps.map(usize::from).peekable());
        while let Some(step) = steps.next() {
            let (cell, children) = self.nodes[node];
            if steps.peek().is_none() || children[step] == FORBIDDEN {
                self.nodes[node].1[step] = FORBIDDEN;
                return;
            }
            if children[step] == ABSENT {
                self.nodes[node].1[step] = self.nodes.len() as u32;
                let cell = self.neighbours[usize::from(cell)][step] as u16;
                self.nodes.push((cell, [ABSENT; MOST_NEIGHBOURS]));
            }
            node = self.nodes[node].1[step] as usize;
        }
    }

    /// Turns the children into the automaton's transitions, and lists the nodes that stay in use.
    fn link(&mut self) -> Vec<usize> {
        // Each node with the node of its walk's longest proper suffix; a root has none.
        let mut open: VecDeque<_> = (0..self.neighbours.len()).map(|root| (root, None)).collect();
        let mut live = Vec::new();
        while let Some((node, suffix)) = open.pop_front() {
            live.push(node);
            for (step, &cell) in self.neighbours[usize::from(self.nodes[node].0)].iter().enumerate()
            {
                let fallback =
                    suffix.map_or(cell as u32, |suffix: usize| self.nodes[suffix].1[step]);
                let child = &mut self.nodes[node].1[step];
                if *child == ABSENT || fallback == FORBIDDEN {
                    *child = fallback;
                } else if *child != FORBIDDEN {
                    open.push_back((*child as usize, Some(fallback as usize)));
                }
            }
        }
        live
    }

    fn compile(mut self) -> SlideAutomaton {
        let live = self.link();
        let allowed = |node: usize| {
            let children = self.nodes[node].1.into_iter().zip(0u8..);
            children
                .filter(|&(child, _)| child < FORBIDDEN)
                .map(|(child, step)| (child as usize, step))
        };
        let (mut cursors, mut first) = (vec![Edge::NONE; self.nodes.len()], 0);
        for &node in live.iter().filter(|&&node| allowed(node).next().is_some()) {
            cursors[node] = first;
            first += allowed(node).count() as u32;
        }
        // The largest board has 4 million edges, and learning adds far fewer than it tries walks.
        assert!(first < Edge::NONE);
        let mut edges = Vec::with_capacity(first as usize);
        for &node in &live {
            let mut children = allowed(node).peekable();
            while let Some((child, step)) = children.next() {
                let (cell, has_sibling) =
                    (u32::from(self.nodes[child].0) % 32, children.peek().is_some());
                let edge = cursors[child]
                    | cell << 23
                    | u32::from(step) << 28
                    | u32::from(has_sibling) << 31;
                edges.push(edge.to_le_bytes());
            }
        }
        cursors.truncate(self.neighbours.len());
        SlideAutomaton { edges, starts: cursors, neighbours: self.neighbours.to_vec() }
    }
}
