//! The whole graph of a small puzzle, by breadth-first search.

use super::Edge;
use crate::analysis::Structure;
use crate::bfs::{Origin, STEPS_FOR_STRUCTURE, StateSet, foresee};
use crate::error::{Error, ErrorKind, Result};
use crate::options::{Context, Options};
use crate::puzzle::{Piece, Puzzle, State, States};
use crate::resources::{Activity, Halt, Quota};
use crate::space::Decoding;

/// The states whose successors are numbered together.
const BATCH: usize = 64;

/// What [`Puzzle::graph`] gives.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct StateGraph {
    /// By distance, and so with the start first.
    pub states: States,
    /// For each state, the fewest moves that lead to it from the start, whatever they cost.
    pub distances: Vec<u64>,
    /// One for each legal move from each state: by that state, and then in move order.
    pub edges: Vec<Edge>,
}

impl Puzzle {
    /// All the states that `start` reaches, and the moves between them. They are the states that
    /// [`Puzzle::explore`] counts, so shaped pieces that are identical may change labels along an edge. With
    /// [`Options::max_depth`], farther states are left out, and so are the edges to them.
    ///
    /// ```
    /// use permutant::{Options, Puzzle};
    ///
    /// let puzzle = Puzzle::builtin("pancake:3")?;
    /// let graph = puzzle.graph(puzzle.solved(), &Options::default())?;
    /// assert_eq!(graph.distances, [0, 1, 1, 2, 2, 3]);
    /// assert_eq!((graph.states.len(), graph.edges.len()), (6, 12));
    /// # Ok::<(), permutant::Error>(())
    /// ```
    ///
    /// # Errors
    /// If `start` belongs to another puzzle, if the puzzle forbids pairs of moves, or if a limit on time or
    /// memory is reached.
    pub fn graph(&self, start: &State, options: &Options) -> Result<StateGraph> {
        self.check_state(start)?;
        if !self.successions().are_free() {
            let cause =
                "a move of this puzzle depends on the one before, so its states are no graph";
            return Err(Error::new(ErrorKind::Usage, cause));
        }
        let context = Context::new(options.clone());
        self.graph_within(start, &context).map_err(|halt| match halt {
            Halt::Memory => Error::new(ErrorKind::Limit, "the graph does not fit in the memory")
                .with_help("limit its depth"),
            halt => halt.into(),
        })
    }

    fn graph_within(&self, start: &State, context: &Context) -> Result<StateGraph, Halt> {
        let (budget, deadline, origin) = (&context.budget, context.deadline(), Origin::From(start));
        let state_bytes = self.cells() * size_of::<Piece>() + size_of::<u64>();
        let quota = &mut Quota::new(STEPS_FOR_STRUCTURE, budget, deadline);
        if context.options.max_depth.is_none()
            && let Ok(Some((_, states))) = foresee(&Structure::new(self), origin, quota)
            && !budget.could_allow((states * (state_bytes + size_of::<Edge>()) as f64) as u64)
        {
            return Err(Halt::Memory);
        }
        let encoding = origin.encoding(self);
        let (decoding, words) = (Decoding::new(&encoding), encoding.words());
        let (mut set, mut memory) = (StateSet::new(words, budget)?, budget.reserve(0)?);
        set.insert_all(&encoding.pack(start), deadline)?;
        let (mut states, mut distances, mut edges) = (States::new(self), vec![0], Vec::new());
        let (mut packed, mut steps, mut numbers) = (Vec::new(), Vec::new(), Vec::new());
        while states.len() < set.len() {
            let (first, distance) = (states.len(), distances[states.len()]);
            deadline.check()?;
            deadline.control.report(Activity::Counting, distance);
            let layer = distances[first..].iter().take(BATCH).take_while(|&&own| own == distance);
            for from in first..first + layer.count() {
                let state = match from {
                    0 => start.clone(),
                    _ => decoding.unpack(set.states(from..from + 1)),
                };
                let mut add = |step, node| {
                    packed.extend::<Vec<u64>>(node);
                    steps.push((from, step));
                };
                // Of the many moves of shapes, a kernel tries only those that may be legal.
                if let Some(graph) = &encoding.graph {
                    let mut moves = graph.moves(self, &state, None);
                    moves.sort_unstable();
                    moves.into_iter().for_each(|(step, node)| add(step, node));
                } else {
                    self.for_each_successor(&state, |step, next| {
                        add(step, encoding.pack(next));
                        Ok(())
                    })?;
                }
                states.pieces.extend(state.pieces);
            }
            let edge = |index: usize, to| Edge { from: steps[index].0, to, step: steps[index].1 };
            if distance < deadline.most_cost {
                set.number_all(&packed, &mut numbers, deadline)?;
                edges.extend(numbers.drain(..).enumerate().map(|(at, to)| edge(at, to as usize)));
            } else {
                set.find_all(&packed, &mut |at, to| edges.push(edge(at, to)));
            }
            distances.resize(set.len(), distance + 1);
            // A list that grows may have twice its length.
            memory.resize(2 * (set.len() * state_bytes + size_of_val(&*edges)) as u64)?;
            deadline.control.add_states((states.len() - first) as u64);
            packed.clear();
            steps.clear();
        }
        Ok(StateGraph { states, distances, edges })
    }
}
