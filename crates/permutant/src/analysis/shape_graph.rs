//! What the rules of a permutation puzzle see of a state is its *shape*. This finds the shapes that
//! a state can reach, and the moves between them.

use std::collections::VecDeque;

use hashbrown::HashMap;

use super::points::PointAction;
use crate::perm::ColdSort;
use crate::puzzle::{Guard, Move, Piece, Puzzle, State};
use crate::resources::{Quota, Reservation, Stop};

const MOST_SHAPES: usize = 1 << 18;

/// For each point, the kind of piece that it shows; and last, the class of the move before.
pub(crate) type Shape = Vec<u16>;

#[derive(Debug)]
pub(crate) struct ShapeFinder {
    /// Its generators are the searched moves.
    pub(super) points: PointAction,
    /// For each label and orientation, a number that it shares with those that the rules treat alike.
    kinds: Vec<Vec<u16>>,
}

/// The shape and the move by which another shape was first reached.
type Link = (usize, Move);

/// The shapes that a state can reach, the nearest first.
pub(crate) struct ShapeGraph {
    /// Each with a state that has it.
    pub nodes: Vec<(Shape, State, Option<Link>)>,
    pub edges: Vec<Vec<(Move, usize)>>,
    _memory: Reservation,
}

impl ShapeGraph {
    pub fn path(&self, node: usize) -> Vec<Move> {
        let links = std::iter::successors(self.nodes[node].2, |link| self.nodes[link.0].2);
        Vec::from_iter(links.map(|link| link.1)).into_iter().rev().collect()
    }

    /// For each shape, the first edge of a shortest way to the first.
    pub fn ways_back(&self) -> Vec<Option<(Move, usize)>> {
        let (mut arrivals, mut ways) =
            (vec![Vec::new(); self.nodes.len()], vec![None; self.nodes.len()]);
        for (from, edges) in self.edges.iter().enumerate().skip(1) {
            edges.iter().for_each(|&(step, to)| arrivals[to].push((step, from)));
        }
        let mut open = VecDeque::from([0]);
        while let Some(to) = open.pop_front() {
            for &(step, from) in &arrivals[to] {
                if ways[from].is_none() {
                    ways[from] = Some((step, to));
                    open.push_back(from);
                }
            }
        }
        ways
    }
}

impl ShapeFinder {
    /// It gives up unless each move is a permutation.
    pub fn new(puzzle: &Puzzle, quota: &mut Quota<'_>) -> Result<Self, Stop> {
        puzzle.capabilities().permutes.then_some(()).ok_or(Stop::Spent)?;
        let transforms = puzzle.search_transforms().map(|(.., transform)| transform).collect();
        let points = PointAction::under(puzzle, transforms, quota)?;
        Ok(Self { points, kinds: kinds(puzzle, quota)? })
    }

    /// The kinds of a label's orientations.
    pub fn kinds(&self, label: u16) -> &[u16] {
        &self.kinds[usize::from(label)]
    }

    pub fn kind(&self, piece: Piece) -> u16 {
        self.kinds(piece.label)[usize::from(piece.orientation)]
    }

    /// After a move of `class`.
    pub(super) fn shape(&self, state: &State, class: usize) -> Shape {
        let kind = |point| self.kind(self.points.shown(state, point));
        (0..self.points.len() as u32).map(kind).chain([class as u16]).collect()
    }

    /// It stops at the first shape whose state `is_wanted`, which is then the last.
    pub fn explore(
        &self,
        (start, class): (&State, usize),
        is_wanted: impl Fn(&State) -> bool,
        quota: &mut Quota<'_>,
    ) -> Result<ShapeGraph, Stop> {
        let (puzzle, mut memory) = (&self.points.puzzle, quota.budget.reserve(0)?);
        let (moves, successions) = (puzzle.search_moves(), puzzle.successions());
        let (mut nodes, mut edges) =
            (vec![(self.shape(start, class), start.clone(), None)], vec![]);
        // `None` is a forbidden shape.
        let mut numbers = HashMap::<_, _>::from([(nodes[0].0.clone(), Some(0))]);
        let only_forbids = puzzle.only_forbids_states();
        while let Some((own, state, _)) = nodes.get(edges.len()).cloned() {
            let (from, last, mut leaving) = (edges.len(), own.len() - 1, Vec::new());
            if is_wanted(&state) {
                nodes.truncate(from + 1);
                break;
            }
            quota.spend(moves.len() * (2 * own.len() + 30))?;
            let bytes = nodes.len() * (6 * own.len() + 32 * moves.len() + 150);
            memory.resize((bytes + numbers.len() * (2 * own.len() + 100)) as u64)?;
            let mut shape = own.clone();
            for (&step, sources) in moves.iter().zip(&self.points.generators) {
                if successions.bars(own[last].into(), step) {
                    continue;
                }
                shape.copy_from_slice(&own);
                sources.iter().for_each(|&(to, from)| shape[to as usize] = own[from as usize]);
                shape[last] = successions.class(step) as u16;
                let known = numbers.get(&shape).copied();
                if let Some(known) = known.filter(|_| only_forbids) {
                    leaving.extend(known.map(|to| (step, to)));
                    continue;
                }
                quota.spend(8 * own.len() + 70)?;
                let mut next = state.clone();
                let to = puzzle.make(&mut next, step).ok().map(|()| {
                    known.flatten().unwrap_or_else(|| {
                        nodes.push((shape.clone(), next, Some((from, step))));
                        nodes.len() - 1
                    })
                });
                if known.is_none() && (only_forbids || to.is_some()) {
                    numbers.insert(shape.clone(), to);
                }
                leaving.extend(to.map(|to| (step, to)));
            }
            edges.push(leaving);
            (nodes.len() <= MOST_SHAPES).then_some(()).ok_or(Stop::Spent)?;
        }
        Ok(ShapeGraph { nodes, edges, _memory: memory })
    }
}

impl Puzzle {
    /// Whether a move can be made just if the state that it leads to is allowed.
    pub(crate) fn only_forbids_states(&self) -> bool {
        self.blocks().is_empty()
            && self.successions().are_free()
            && self.moves().searched().all(|(_, rule)| rule.guard.is_empty())
    }
}

/// Two pieces are of one kind if they are in the same blocks, and however they are turned, pass the
/// same tests. Tests of forbidden states count as the same if the rest of their rules is.
fn kinds(puzzle: &Puzzle, quota: &mut Quota<'_>) -> Result<Vec<Vec<u16>>, Stop> {
    let (mut tests, mut contexts) = (Vec::new(), HashMap::new());
    for Guard(rule) in puzzle.forbidden_rules() {
        quota.spend(50 * rule.len() * rule.len())?;
        for (cell, wants) in rule {
            let rest =
                Vec::from_iter(rule.iter().filter(|test| (test.0, &test.1) != (*cell, wants)));
            let count = contexts.len();
            tests.push((*contexts.entry((*cell, rest)).or_insert(count), wants));
        }
    }
    let guards = puzzle.moves().searched().flat_map(|(_, rule)| &rule.guard.0);
    let mut guards = Vec::from_iter(guards.map(|test| &test.1));
    guards.cold_sort();
    guards.dedup();
    tests.extend((contexts.len()..).zip(guards));
    tests.cold_sort();
    let mut known = HashMap::new();
    let mut kind = |piece: Piece, turns: u8| {
        quota.spend(4 * usize::from(turns) * tests.len() + 10 * puzzle.blocks().len())?;
        let passed = |turn| {
            let piece = puzzle.pieces().turned(piece, turn);
            let passed = tests.iter().filter(|test| test.1.iter().any(|want| want.accepts(piece)));
            let mut passed = Vec::from_iter(passed.map(|test| test.0));
            passed.dedup();
            passed
        };
        let mut seen = Vec::from_iter((0..turns).map(passed));
        seen.truncate(if seen.iter().all(|own| *own == seen[0]) { 1 } else { seen.len() });
        let is_in = |&block: &usize| puzzle.blocks()[block].labels.contains(&piece.label);
        seen.push((0..puzzle.blocks().len()).filter(is_in).collect());
        let count = u16::try_from(known.len()).map_err(|_| Stop::Spent)?;
        Ok(*known.entry(seen).or_insert(count))
    };
    let kinds = puzzle.pieces().labels.iter().zip(0..).map(|(info, label)| {
        let turns = info.orientations;
        (0..turns).map(|orientation| kind(Piece { label, orientation }, turns)).collect()
    });
    kinds.collect()
}
