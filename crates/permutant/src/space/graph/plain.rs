//! The graph of any puzzle, in either way. The plain model makes its moves, so it is slow.

use super::{Graph, Placements, Successors};
use crate::puzzle::{Goal, Move, Puzzle, State};
use crate::space::moves::LastMove;
use crate::space::{Decoding, Encoding, Way};

#[derive(Debug)]
pub(super) struct Plain {
    puzzle: Puzzle,
    encoding: Encoding,
    /// Gives identical pieces their labels in order.
    placements: Option<Placements>,
    last_move: Option<LastMove>,
    way: Way,
}

/// Whatever move came before.
pub(super) fn successors<'a>(
    puzzle: &'a Puzzle,
    state: &'a State,
) -> impl Iterator<Item = (Move, State)> + 'a {
    puzzle.moves().searched().filter_map(|(step, _)| {
        let mut next = state.clone();
        puzzle.make(&mut next, step).ok().map(|()| (step, next))
    })
}

impl Plain {
    pub fn new(puzzle: &Puzzle, goal: &Goal, way: Way) -> Self {
        let (encoding, placements) = (Encoding::faithful(puzzle), Placements::new(puzzle, goal));
        Self {
            puzzle: puzzle.clone(),
            encoding,
            placements,
            last_move: LastMove::of(puzzle, way),
            way,
        }
    }

    /// The nodes of `state`, which `step` joins to a node whose last word is `word`.
    fn across(&self, word: u64, step: Move, state: &State) -> Vec<Vec<u64>> {
        let node = self.pack(state);
        let Some(last_move) = &self.last_move else { return vec![node] };
        last_move
            .across(word, step)
            .map(|class| [&node[..node.len() - 1], &[class]].concat())
            .collect()
    }
}

impl Graph for Plain {
    fn description(&self) -> &'static str {
        "a field for each cell"
    }

    fn words(&self) -> usize {
        self.encoding.words()
    }

    fn branching(&self) -> u64 {
        8 * self.puzzle.moves().rules.len() as u64 + 1
    }

    fn is_reversible(&self) -> bool {
        false
    }

    fn pack(&self, state: &State) -> Vec<u64> {
        match &self.placements {
            Some(placements) => self.encoding.pack(&placements.state(placements.locate(state))),
            None => self.encoding.pack(state),
        }
    }

    fn unpack(&self, node: &[u64]) -> State {
        Decoding::new(&self.encoding).unpack(node)
    }

    fn expand(&self, parents: &[u64], all: &mut Successors) {
        let puzzle = &self.puzzle;
        for (parent, node) in parents.chunks_exact(self.words()).enumerate() {
            let state = self.unpack(node);
            let before = |(step, _)| {
                puzzle.predecessors(&state, step).into_iter().map(move |own| (step, own))
            };
            let neighbours: Vec<(Move, State)> = match self.way {
                Way::Forward => successors(puzzle, &state).collect(),
                Way::Backward => puzzle.moves().searched().flat_map(before).collect(),
            };
            for (step, state) in neighbours {
                let cost = puzzle.moves().rules[step.index()].cost;
                self.across(node[node.len() - 1], step, &state)
                    .iter()
                    .for_each(|node| all.push(node, parent, cost));
            }
        }
    }

    fn estimate(&self, nodes: &[u64], estimates: &mut Vec<u64>) {
        estimates.extend(nodes.chunks_exact(self.words()).map(|_| 0));
    }

    fn moves(&self, puzzle: &Puzzle, state: &State, last: Option<Move>) -> Vec<(Move, Vec<u64>)> {
        let word = last.map_or(0, |last| puzzle.successions().class(last) as u64);
        let nodes =
            |(step, next)| self.across(word, step, &next).into_iter().map(move |node| (step, node));
        successors(puzzle, state).flat_map(nodes).collect()
    }
}
