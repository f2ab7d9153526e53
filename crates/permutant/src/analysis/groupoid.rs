//! All the states that one state reaches, where there are rules but every move can be undone.
//!
//! The sequences that lead from the first shape back to it generate a group. Each other shape has a
//! fixed way from the first, so a state is a shape and an element of the group, and every shape has
//! as many states. A permutation here takes each point to the one where its content goes.

use hashbrown::HashMap;
use num_bigint::BigUint;
use rand::Rng;

use super::shape_graph::{Shape, ShapeFinder};
use crate::perm::{Chain, ChainBuilder, Factorisation, Perm, compose, identity, inverse};
use crate::puzzle::{Move, Piece, Puzzle, State};
use crate::resources::{Quota, Reservation, Stop};

/// A move between shapes. It multiplies a state's element by the one with this number.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ShapeEdge {
    pub step: Move,
    pub to: u32,
    pub element: u32,
}

#[derive(Debug)]
pub(crate) struct Groupoid {
    finder: ShapeFinder,
    first: State,
    numbers: HashMap<Shape, usize>,
    /// For each shape, the nearest first: its way from the first, and the moves in that.
    ways: Vec<(Perm, usize)>,
    pub edges: Vec<Vec<ShapeEdge>>,
    pub elements: Vec<Perm>,
    /// The elements are its Schreier generators, so none of the group is left out.
    pub group: Chain,
    /// For each searched move, the one that undoes it.
    pub inverses: HashMap<Move, Move>,
    _memory: Reservation,
}

impl Groupoid {
    /// It gives up if a move cannot always be undone, or the shapes are too many.
    pub fn new(puzzle: &Puzzle, first: &State, quota: &mut Quota<'_>) -> Result<Self, Stop> {
        let (finder, inverses) = (ShapeFinder::new(puzzle, quota)?, inverses(puzzle, quota)?);
        let graph = finder.explore((first, 0), |_| false, quota)?;
        let (degree, sparse) = (finder.points.len(), &finder.points.generators);
        let (bytes_each, shapes) = (8 * degree + 100, graph.nodes.len());
        let edge_count: usize = graph.edges.iter().map(Vec::len).sum();
        let bytes = (2 * shapes + sparse.len()) * bytes_each + edge_count * size_of::<ShapeEdge>();
        let mut memory = quota.budget.reserve(bytes as u64)?;
        let mut moves = vec![Vec::new(); puzzle.moves().rules.len()];
        for (step, sources) in puzzle.search_moves().into_iter().zip(sparse) {
            moves[step.index()] = identity(degree);
            sources.iter().for_each(|&(to, from)| moves[step.index()][from as usize] = to);
        }
        let mut ways = vec![(identity(degree), 0)];
        for (from, step) in graph.nodes.iter().filter_map(|node| node.2) {
            ways.push((compose(&moves[step.index()], &ways[from].0), ways[from].1 + 1));
        }
        let backs = Vec::from_iter(ways.iter().map(|way| inverse(&way.0)));
        let (mut elements, mut known) = (Vec::new(), HashMap::<Perm, u32>::new());
        let (mut edges, mut product) = (Vec::new(), Vec::new());
        for (leaving, (way, _)) in graph.edges.iter().zip(&ways) {
            quota.spend(leaving.len() * (4 * degree + 50))?;
            memory.resize((bytes + (elements.len() + leaving.len()) * bytes_each) as u64)?;
            edges.push(Vec::from_iter(leaving.iter().map(|&(step, to)| {
                let (back, made) = (&backs[to], &moves[step.index()]);
                product.clear();
                product.extend(way.iter().map(|&point| back[made[point as usize] as usize]));
                let element = *known.entry_ref(&product[..]).or_insert_with(|| {
                    elements.push(product.clone());
                    elements.len() as u32 - 1
                });
                ShapeEdge { step, to: to as u32, element }
            })));
        }
        let group = Self::generated(identity(degree), &elements, quota)?;
        let numbers = graph.nodes.into_iter().map(|node| node.0).zip(0..).collect();
        let (first, _memory) = (first.clone(), memory);
        Ok(Self { finder, first, numbers, ways, edges, elements, group, inverses, _memory })
    }

    /// The group of some elements, with its bases taken in this order of the points.
    pub fn generated(order: Perm, all: &[Perm], quota: &mut Quota<'_>) -> Result<Chain, Stop> {
        let mut builder = ChainBuilder::new(order, Vec::new(), quota)?;
        all.iter().try_for_each(|element| builder.add(element.clone(), quota))?;
        builder.finish(quota)
    }

    /// How many shapes lie within so many moves of the first.
    pub fn shapes_within(&self, moves: usize) -> usize {
        self.ways.partition_point(|way| way.1 <= moves)
    }

    fn shown(&self, state: &State) -> Vec<Piece> {
        let points = &self.finder.points;
        (0..points.len() as u32).map(|point| points.shown(state, point)).collect()
    }

    /// The shape of `state`, and the element that it has if `goal` has the identity. `None` unless
    /// `goal` has the first shape, and no two points look alike. The element may be outside the group.
    pub fn locate(&self, state: &State, goal: &State) -> Option<(usize, Perm)> {
        let number = |state| self.numbers.get(&self.finder.shape(state, 0)).copied();
        let shape = number(state).filter(|_| number(goal) == Some(0))?;
        let mut places: HashMap<Piece, u32> = self.shown(state).into_iter().zip(0..).collect();
        let places =
            self.shown(goal).iter().map(|piece| places.remove(piece)).collect::<Option<Perm>>()?;
        Some((shape, compose(&inverse(&self.ways[shape].0), &places)))
    }

    /// Whether the first state reaches `state`, and so the other way round.
    pub fn contains(&self, state: &State, quota: &mut Quota<'_>) -> Result<bool, Stop> {
        let Some(&shape) = self.numbers.get(&self.finder.shape(state, 0)) else { return Ok(false) };
        let (first, own, way) = (self.shown(&self.first), self.shown(state), &self.ways[shape].0);
        let allows = |point: usize, image: usize| first[point] == own[way[image] as usize];
        Ok(self.group.find(&allows, |_| Ok(identity(way.len())), quota)?.is_some())
    }

    pub fn count(&self, quota: &mut Quota<'_>) -> Result<BigUint, Stop> {
        let (shown, mut tally) = (self.shown(&self.first), Factorisation::default());
        self.group.count_cosets(&|point, image| shown[point] == shown[image], &mut tally, quota)?;
        Ok(tally.value() * self.ways.len())
    }

    /// Each state is as likely as any other.
    pub fn draw(&self, rng: &mut impl Rng) -> State {
        let (way, _) = &self.ways[rng.random_range(0..self.ways.len())];
        let mut state = self.first.clone();
        for (piece, to) in
            self.shown(&self.first).into_iter().zip(compose(way, &self.group.random(rng)))
        {
            if let (cell, 0) = self.finder.points.places[to as usize] {
                state.pieces[cell] = piece;
            }
        }
        state
    }
}

/// It gives up unless each searched move has one that can be made just where it undoes it.
fn inverses(puzzle: &Puzzle, quota: &mut Quota<'_>) -> Result<HashMap<Move, Move>, Stop> {
    puzzle.successions().are_free().then_some(()).ok_or(Stop::Spent)?;
    let (pieces, rules, mut doing) = (puzzle.pieces(), &puzzle.moves().rules, HashMap::new());
    for (step, _, transform) in puzzle.search_transforms() {
        quota.spend(100 * transform.changes().len())?;
        doing.entry((transform.clone(), rules[step.index()].guard.0.clone())).or_insert(step);
    }
    let undoing = |(step, _, transform): (Move, _, &crate::perm::Transform)| {
        let guard = rules[step.index()].guard.after(transform, pieces);
        Some((step, *doing.get(&(transform.inverse(&pieces.cell_orientations), guard.0))?))
    };
    puzzle.search_transforms().map(undoing).collect::<Option<_>>().ok_or(Stop::Spent)
}
