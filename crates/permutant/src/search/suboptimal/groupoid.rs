//! Short solutions of permutation puzzles with rules, such as bandaged cubes.
//!
//! What the rules see of a state is its *shape*. The sequences that lead from a shape back to it can be
//! made in any order, so they generate a group. The start is taken to the shape of the goal, and solved in
//! that group.

use std::collections::{HashMap, VecDeque};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

use rand::prelude::*;
use rand_chacha::ChaCha8Rng;

use super::best::Best;
use super::group::GroupSolver;
use crate::analysis::Structure;
use crate::options::Context;
use crate::perm::Transform;
use crate::puzzle::setup::Generator;
use crate::puzzle::{Action, Closure, Move, Pattern, Piece, Puzzle, State};
use crate::resources::{Halt, Quota, Stop};
use crate::search::Query;

const MOST_SHAPES: usize = 1 << 18;
/// The generators of the group: the shortest sequences, and random ones, which leave none of it out.
const SHORT_LOOPS: usize = 12;
const RANDOM_LOOPS: usize = 6;
const RANDOM_MOVES: usize = 30;

/// For each cell, what the rules see of its piece; and last, the class of the move before.
type Shape = Vec<u16>;

#[derive(Debug)]
pub(super) struct GroupoidSolver {
    puzzle: Puzzle,
    context: Arc<Context>,
    /// For each label and orientation, a number that it shares with those that the rules treat alike.
    kinds: Vec<Vec<u16>>,
    latest: Mutex<Option<Arc<LoopGroup>>>,
    has_too_many: AtomicBool,
}

#[derive(Debug)]
struct LoopGroup {
    shape: Shape,
    /// Each move of `puzzle` is the loop with its number.
    loops: Vec<Vec<Move>>,
    puzzle: Puzzle,
    solver: GroupSolver,
}

type Link = (usize, Move);

/// The shapes that a state can reach, the nearest first.
struct ShapeGraph {
    /// For each, a state that has it, and the shape and the move by which it was first reached.
    nodes: Vec<(Shape, State, Option<Link>)>,
    edges: Vec<Vec<(Move, usize)>>,
}

impl ShapeGraph {
    fn path(&self, node: usize) -> Vec<Move> {
        let links = std::iter::successors(self.nodes[node].2, |link| self.nodes[link.0].2);
        Vec::from_iter(links.map(|link| link.1)).into_iter().rev().collect()
    }

    /// For each shape, the first edge of a shortest way to the first.
    fn ways_back(&self) -> Vec<Option<(Move, usize)>> {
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

impl GroupoidSolver {
    /// `None` unless each move is a permutation.
    pub fn new(puzzle: &Puzzle, context: &Arc<Context>) -> Option<Self> {
        puzzle.capabilities().permutes.then_some(())?;
        let guards =
            puzzle.moves().rules.iter().map(|rule| &rule.guard).chain(puzzle.forbidden_rules());
        let mut tests = Vec::from_iter(guards.flat_map(|guard| &guard.0).map(|test| &test.1));
        tests.sort_unstable();
        tests.dedup();
        let mut known = HashMap::new();
        let mut kind = |piece: Piece, turns: u8| {
            let passes = |turn| {
                let piece = puzzle.pieces().turned(piece, turn);
                Vec::from_iter(
                    tests.iter().map(|wants| wants.iter().any(|want| want.accepts(piece))),
                )
            };
            let mut seen = Vec::from_iter((0..turns).map(passes));
            seen.truncate(if seen.iter().all(|own| *own == seen[0]) { 1 } else { seen.len() });
            seen.push(
                puzzle.blocks().iter().map(|own| own.labels.contains(&piece.label)).collect(),
            );
            let count = known.len() as u16;
            *known.entry(seen).or_insert(count)
        };
        let kinds = puzzle.pieces().labels.iter().zip(0..).map(|(info, label)| {
            let turns = info.orientations;
            (0..turns).map(|orientation| kind(Piece { label, orientation }, turns)).collect()
        });
        let (kinds, puzzle, context) = (kinds.collect(), puzzle.clone(), context.clone());
        Some(Self { puzzle, context, kinds, latest: Mutex::default(), has_too_many: false.into() })
    }

    fn kind(&self, piece: Piece) -> u16 {
        self.kinds[usize::from(piece.label)][usize::from(piece.orientation)]
    }

    /// It stops at a shape that `is_wanted`, which is then the last.
    fn explore(
        &self,
        (start, class): (&State, usize),
        is_wanted: impl Fn(&Shape) -> bool,
        quota: &mut Quota<'_>,
    ) -> Result<ShapeGraph, Stop> {
        let Self { puzzle, .. } = self;
        let shape = |state: &State, class: usize| -> Shape {
            state.pieces.iter().map(|&piece| self.kind(piece)).chain([class as u16]).collect()
        };
        let mut graph = ShapeGraph {
            nodes: vec![(shape(start, class), start.clone(), None)],
            edges: Vec::new(),
        };
        let (mut numbers, moves) =
            (HashMap::from([(graph.nodes[0].0.clone(), 0)]), puzzle.search_moves());
        let mut memory = quota.budget.reserve(0)?;
        while let Some((own, state, _)) = graph.nodes.get(graph.edges.len()).cloned() {
            let (from, mut edges) = (graph.edges.len(), Vec::new());
            if is_wanted(&own) {
                graph.nodes.truncate(from + 1);
                break;
            }
            quota.spend(moves.len() * (10 * own.len() + 100))?;
            memory.resize((graph.nodes.len() * (8 * own.len() + 32 * moves.len() + 200)) as u64)?;
            for &step in
                moves.iter().filter(|&&m| !puzzle.successions().bars(own[own.len() - 1].into(), m))
            {
                let mut next = state.clone();
                if puzzle.make(&mut next, step).is_ok() {
                    let number = numbers.entry(shape(&next, puzzle.successions().class(step)));
                    edges.push((
                        step,
                        *number.or_insert_with_key(|shape| {
                            graph.nodes.push((shape.clone(), next, Some((from, step))));
                            graph.nodes.len() - 1
                        }),
                    ));
                }
            }
            graph.edges.push(edges);
            (graph.nodes.len() <= MOST_SHAPES).then_some(()).ok_or(Stop::Spent)?;
        }
        Ok(graph)
    }

    fn group(
        &self,
        shape: &Shape,
        state: &State,
        quota: &mut Quota<'_>,
    ) -> Result<Option<Arc<LoopGroup>>, Stop> {
        let (Self { puzzle, context, .. }, mut latest) = (self, quota.deadline.lock(&self.latest)?);
        if latest.as_ref().is_some_and(|group| group.shape == *shape) {
            return Ok(latest.clone());
        }
        let graph = self.explore((state, shape[shape.len() - 1].into()), |_| false, quota)?;
        let (ways, rng) = (graph.ways_back(), &mut ChaCha8Rng::seed_from_u64(0));
        let leads_back = |edge: &&(Move, usize)| edge.1 == 0 || ways[edge.1].is_some();
        let back =
            |node: usize| std::iter::successors(ways[node], |way| ways[way.1]).map(|way| way.0);
        let edges = graph.edges.iter().enumerate().take(100 * SHORT_LOOPS);
        let edges = edges
            .flat_map(|(from, own)| own.iter().filter(leads_back).map(move |edge| (from, edge)));
        let mut short = Vec::from_iter(edges.map(|(from, &(step, to))| {
            Vec::from_iter(graph.path(from).into_iter().chain([step]).chain(back(to)))
        }));
        short.sort_by_key(|moves| puzzle.cost(moves));
        let random = (0..RANDOM_LOOPS).map(|_| {
            let (mut node, mut moves) = (0, Vec::new());
            for _ in 0..RANDOM_MOVES {
                let Some(edge) = graph.edges[node].iter().filter(leads_back).choose(rng) else {
                    break;
                };
                moves.push(edge.0);
                node = edge.1;
            }
            moves.into_iter().chain(back(node)).collect()
        });
        let (turns, mut loops, mut generators) =
            (&puzzle.pieces().cell_orientations, Vec::new(), Vec::<Generator>::new());
        let mut add = |moves: Vec<Move>, most: usize| {
            let mut actions =
                moves.iter().filter_map(|step| match &puzzle.moves().rules[step.index()].action {
                    Action::Permute(transform) => Some(transform),
                    _ => None,
                });
            let first = actions.next().cloned();
            let transform = first
                .map(|first| actions.fold(first, |all: Transform, next| all.then(next, turns)));
            let is_new = |own: &Transform| {
                !own.is_identity() && generators.iter().all(|g| g.transform != *own)
            };
            if let Some(transform) = transform.filter(|own| is_new(own) && loops.len() < most) {
                let cost = u32::try_from(puzzle.cost(&moves)).unwrap_or(u32::MAX);
                generators.push(Generator {
                    cost,
                    ..Generator::new(format!("m{}x", loops.len()), transform)
                });
                loops.push(moves);
            }
        };
        short.into_iter().for_each(|moves| add(moves, SHORT_LOOPS + puzzle.search_moves().len()));
        random.for_each(|moves| add(moves, usize::MAX));
        let edited = puzzle.edited(|setup| {
            *setup = crate::puzzle::setup::Setup {
                name: format!("{}, in one shape", setup.name),
                solved: std::mem::take(&mut setup.solved),
                orientations: std::mem::take(&mut setup.orientations),
                piece_orientations: std::mem::take(&mut setup.piece_orientations),
                closure: Closure::None,
                generators,
                ..Default::default()
            }
        });
        *latest = edited.ok().and_then(|puzzle| {
            let solver = GroupSolver::new(&puzzle, &Arc::new(Structure::new(&puzzle)), context)?;
            let number =
                |step| puzzle.move_name(step).trim_matches(['m', 'x']).parse::<usize>().ok();
            let own = (0..puzzle.moves().rules.len() as u32)
                .map(|step| number(Move(step)).map_or(Vec::new(), |at| loops[at].clone()));
            Some(Arc::new(LoopGroup { shape: shape.clone(), loops: own.collect(), solver, puzzle }))
        });
        Ok(latest.clone())
    }

    /// Offers some solution, or with `improves`, ever cheaper ones. It finds none if there are too many shapes.
    pub fn solve(&self, query: Query<'_>, best: &Best<'_>, improves: bool) -> Result<(), Halt> {
        let quota = &mut Quota::new(u64::MAX, &self.context.budget, query.deadline);
        let allows = |pattern: &Pattern, shape: &Shape| {
            pattern.iter().zip(shape).all(|(want, kind)| match (want.piece(), want.label()) {
                (Some(piece), _) => self.kind(piece) == *kind,
                (_, label) => {
                    label.is_none_or(|label| self.kinds[usize::from(label)].contains(kind))
                }
            })
        };
        let is_wanted = |shape: &Shape| query.goal.patterns.iter().any(|own| allows(own, shape));
        let mut attempt = || {
            let graph = self.explore((query.start, 0), is_wanted, quota)?;
            let (last, (shape, start, _)) =
                (graph.nodes.len() - 1, &graph.nodes[graph.nodes.len() - 1]);
            if query.goal.accepts(start) {
                best.offer(graph.path(last));
            } else if let Some(group) =
                is_wanted(shape).then(|| self.group(shape, start, quota)).transpose()?.flatten()
            {
                let (own, query) = (Best::new(&group.puzzle), Query { start, ..query });
                let result = group.solver.begin(query, &own).and_then(|()| {
                    match improves && own.cost() < u64::MAX {
                        true => group.solver.improve(query, &own),
                        false => Ok(()),
                    }
                });
                if let Some(moves) = own.take() {
                    let rest = moves.into_iter().flat_map(|step| &group.loops[step.index()]);
                    best.offer(graph.path(last).into_iter().chain(rest.copied()).collect());
                }
                result?;
            }
            Ok(())
        };
        match if self.has_too_many.load(Relaxed) { Ok(()) } else { attempt() } {
            Err(Stop::Spent) => {
                self.has_too_many.store(true, Relaxed);
                Ok(())
            }
            Err(Stop::Halted(halt)) if halt != Halt::Memory => Err(halt),
            _ => Ok(()),
        }
    }
}
