//! Short solutions of permutation puzzles with rules, such as bandaged cubes.
//!
//! The start is taken to the [shape](Shape) of the goal, and solved in the group of the sequences that
//! lead from that shape back to it. This serves any goal and any rules, but [`super::two_phase`] is
//! far shorter where it applies.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

use rand::prelude::*;
use rand_chacha::ChaCha8Rng;

use super::best::Best;
use super::group::GroupSolver;
use crate::analysis::{Shape, ShapeFinder, Structure};
use crate::options::Context;
use crate::perm::{ColdSort, Transform};
use crate::puzzle::setup::Generator;
use crate::puzzle::{Action, Closure, Move, Pattern, Puzzle, State};
use crate::resources::{Halt, Quota, Stop};
use crate::search::Query;

/// The generators of the group: the shortest sequences, and random ones, which leave none of it out.
const SHORT_LOOPS: usize = 12;
const RANDOM_LOOPS: usize = 6;
const RANDOM_MOVES: usize = 30;
/// The shortest are looked for among the sequences through so many of the nearest moves between shapes.
const MOST_TRIED: usize = 12_000;

#[derive(Debug)]
pub(super) struct GroupoidSolver {
    puzzle: Puzzle,
    context: Arc<Context>,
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

impl GroupoidSolver {
    pub fn new(puzzle: &Puzzle, context: &Arc<Context>) -> Self {
        let (puzzle, context, latest) = (puzzle.clone(), context.clone(), Mutex::default());
        Self { puzzle, context, latest, has_too_many: false.into() }
    }

    fn group(
        &self,
        finder: &ShapeFinder,
        (shape, state): (&Shape, &State),
        quota: &mut Quota<'_>,
    ) -> Result<Option<Arc<LoopGroup>>, Stop> {
        let (Self { puzzle, context, .. }, mut latest) = (self, quota.deadline.lock(&self.latest)?);
        if latest.as_ref().is_some_and(|group| group.shape == *shape) {
            return Ok(latest.clone());
        }
        let graph = finder.explore((state, shape[shape.len() - 1].into()), |_| false, quota)?;
        let (ways, rng) = (graph.ways_back(), &mut ChaCha8Rng::seed_from_u64(0));
        let leads_back = |edge: &&(Move, usize)| edge.1 == 0 || ways[edge.1].is_some();
        let back =
            |node: usize| std::iter::successors(ways[node], |way| ways[way.1]).map(|way| way.0);
        let edges = graph.edges.iter().enumerate();
        let edges = edges
            .flat_map(|(from, own)| own.iter().filter(leads_back).map(move |edge| (from, edge)));
        let mut short = Vec::from_iter(edges.take(MOST_TRIED).map(|(from, &(step, to))| {
            Vec::from_iter(graph.path(from).into_iter().chain([step]).chain(back(to)))
        }));
        quota.spend(300 * short.len())?;
        short.cold_sort_by_key(|moves| puzzle.cost(moves));
        let mut random = (0..RANDOM_LOOPS).map(|_| {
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
            if loops.len() >= most {
                return Ok(());
            }
            quota.spend(moves.len() * 20 * puzzle.cells())?;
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
            if let Some(transform) = transform.filter(is_new) {
                let cost = u32::try_from(puzzle.cost(&moves)).unwrap_or(u32::MAX);
                generators.push(Generator {
                    cost,
                    ..Generator::new(format!("m{}x", loops.len()), transform)
                });
                loops.push(moves);
            }
            Ok::<_, Stop>(())
        };
        let most = SHORT_LOOPS + puzzle.search_moves().len();
        short.into_iter().try_for_each(|moves| add(moves, most))?;
        random.try_for_each(|moves| add(moves, usize::MAX))?;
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

    /// Whether it has got as far as the group of a shape.
    pub fn has_group(&self) -> bool {
        self.latest.try_lock().is_ok_and(|latest| latest.is_some())
    }

    /// That is also true of a board, whose shapes are never listed.
    pub fn has_too_many_shapes(&self) -> bool {
        self.has_too_many.load(Relaxed)
    }

    /// Offers some solution, or with `improves`, ever cheaper ones. It finds none if there are too many shapes.
    pub fn solve(&self, query: Query<'_>, best: &Best<'_>, improves: bool) -> Result<(), Halt> {
        let quota = &mut Quota::new(u64::MAX, &self.context.budget, query.deadline);
        let mut attempt = || {
            let finder = &ShapeFinder::new(&self.puzzle, quota)?;
            let allows = |pattern: &Pattern, state: &State| {
                let kinds = state.pieces.iter().map(|&piece| finder.kind(piece));
                pattern.iter().zip(kinds).all(|(want, kind)| match (want.piece(), want.label()) {
                    (Some(piece), _) => finder.kind(piece) == kind,
                    (_, label) => label.is_none_or(|label| finder.kinds(label).contains(&kind)),
                })
            };
            let is_wanted =
                |state: &State| query.goal.patterns.iter().any(|own| allows(own, state));
            let graph = finder.explore((query.start, 0), is_wanted, quota)?;
            let (last, (shape, start, _)) =
                (graph.nodes.len() - 1, &graph.nodes[graph.nodes.len() - 1]);
            if query.goal.accepts(start) {
                best.offer(graph.path(last));
            } else if let Some(group) = is_wanted(start)
                .then(|| self.group(finder, (shape, start), quota))
                .transpose()?
                .flatten()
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
        match if self.has_too_many_shapes() { Ok(()) } else { attempt() } {
            Err(Stop::Spent) => {
                self.has_too_many.store(true, Relaxed);
                Ok(())
            }
            Err(Stop::Halted(halt)) if halt != Halt::Memory => Err(halt),
            _ => Ok(()),
        }
    }
}
