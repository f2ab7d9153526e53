//! Searches written to be obviously right, for puzzles with few states.

use std::collections::{BTreeSet, HashMap, HashSet};

use crate::puzzle::{Action, Goal, Move, Piece, Puzzle, State};

/// A state, with the move that led to it if that bars any other.
type Node = (State, Option<Move>);

fn remembered(puzzle: &Puzzle, step: Move) -> Option<Move> {
    (puzzle.successions().class(step) != 0).then_some(step)
}

fn successors(puzzle: &Puzzle, (state, last): &Node) -> Vec<(Move, Node)> {
    let may_follow = |&step: &Move| last.is_none_or(|last| puzzle.successions().allows(last, step));
    let made = |step| {
        let mut next = state.clone();
        puzzle.make(&mut next, step).ok().map(|()| (step, (next, remembered(puzzle, step))))
    };
    puzzle.search_moves().into_iter().filter(may_follow).filter_map(made).collect()
}

/// The states by their distance in moves from `start`, each layer sorted.
pub(crate) fn layers_from(puzzle: &Puzzle, start: &State) -> Vec<Vec<State>> {
    layers(vec![(start.clone(), None)], |node| {
        successors(puzzle, node).into_iter().map(|(_, next)| next).collect()
    })
}

/// All legal arrangements by their distance in moves to `goal`, each layer sorted. This lists
/// every arrangement, so the puzzle must have few cells.
pub(crate) fn layers_towards(puzzle: &Puzzle, goal: &Goal) -> Vec<Vec<State>> {
    let mut arrangements = BTreeSet::from([Vec::new()]);
    for &Piece { label, .. } in &puzzle.solved().pieces {
        let mut longer = BTreeSet::new();
        for pieces in &arrangements {
            for place in 0..=pieces.len() {
                for orientation in 0..puzzle.pieces().info(label).orientations {
                    let piece = [Piece { label, orientation }];
                    longer.insert([&pieces[..place], &piece, &pieces[place..]].concat());
                }
            }
        }
        arrangements = longer;
    }
    let states: Vec<State> = arrangements.into_iter().flat_map(|p| puzzle.state(p)).collect();
    let lasts = puzzle.search_moves().into_iter().map(|step| remembered(puzzle, step));
    let lasts: BTreeSet<_> = lasts.chain([None]).collect();
    let nodes = states.iter().flat_map(|state| lasts.iter().map(|&last| (state.clone(), last)));
    let mut predecessors: HashMap<Node, Vec<Node>> = HashMap::new();
    for node in nodes.clone() {
        for (_, next) in successors(puzzle, &node) {
            predecessors.entry(next).or_default().push(node.clone());
        }
    }
    let solved = nodes.filter(|(state, _)| goal.accepts(state)).collect();
    layers(solved, |node| predecessors.get(node).cloned().unwrap_or_default())
}

/// Each state is listed where it is first met.
fn layers(mut layer: Vec<Node>, next: impl Fn(&Node) -> Vec<Node>) -> Vec<Vec<State>> {
    let mut seen: HashSet<Node> = layer.iter().cloned().collect();
    let (mut layers, mut listed) = (Vec::<Vec<_>>::new(), HashSet::new());
    while !layer.is_empty() {
        layer.sort();
        let states = layer.iter().map(|(state, _)| state.clone());
        layers.push(states.filter(|state| listed.insert(state.clone())).collect());
        layer = layer.iter().flat_map(&next).filter(|node| seen.insert(node.clone())).collect();
    }
    while layers.pop_if(|layer| layer.is_empty()).is_some() {}
    layers
}

/// The graph of all states that a start reaches, with each one's cost to a goal.
pub(crate) struct Reference {
    puzzle: Puzzle,
    /// For each state, its moves in order and where they lead. The start is state 0.
    edges: Vec<Vec<(Move, usize)>>,
    to_goal: Vec<Option<u64>>,
}

impl Reference {
    pub fn new(puzzle: &Puzzle, start: &State, goal: &Goal) -> Self {
        let mut states = vec![(start.clone(), None)];
        let mut numbers = HashMap::from([(states[0].clone(), 0)]);
        let mut edges: Vec<Vec<(Move, usize)>> = Vec::new();
        while let Some(state) = states.get(edges.len()) {
            let numbered = successors(puzzle, state).into_iter().map(|(step, next)| {
                let number = numbers.entry(next).or_insert_with_key(|next| {
                    states.push(next.clone());
                    states.len() - 1
                });
                (step, *number)
            });
            edges.push(numbered.collect());
        }
        // Bellman and Ford's method: relax every edge until nothing changes.
        let mut to_goal: Vec<_> = states.iter().map(|s| goal.accepts(&s.0).then_some(0)).collect();
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for (from, edges) in edges.iter().enumerate().rev() {
                for &(step, to) in edges {
                    let Some(rest) = to_goal[to] else { continue };
                    let cost = rest + puzzle.cost(&[step]);
                    if to_goal[from].is_none_or(|known| cost < known) {
                        (to_goal[from], changed) = (Some(cost), true);
                    }
                }
            }
        }
        Self { puzzle: puzzle.clone(), edges, to_goal }
    }

    /// The cost of the cheapest solution, if there is one.
    pub fn cost(&self) -> Option<u64> {
        self.to_goal[0]
    }

    /// The first cheapest solution in move order.
    pub fn first(&self) -> Option<Vec<Move>> {
        self.solutions(1).pop()
    }

    /// The first `limit` cheapest solutions in move order, but only the first of those that
    /// differ in the order of neighbouring moves that commute.
    pub fn solutions(&self, limit: usize) -> Vec<Vec<Move>> {
        let mut kept = Vec::new();
        let mut stack = Vec::from_iter(self.cost().map(|cost| (0, cost, Vec::new())));
        while let Some((state, cost, path)) = stack.pop().filter(|_| kept.len() < limit) {
            let is_later = || match self.puzzle.shapes() {
                Some(_) => self.can_swap_back(&path),
                None => kept.iter().any(|earlier: &Vec<_>| self.reorders(earlier, &path)),
            };
            if cost == 0 && !is_later() {
                kept.push(path.clone());
            }
            for &(step, next) in self.edges[state].iter().rev() {
                let rest = self.to_goal[next].filter(|r| r + self.puzzle.cost(&[step]) == cost);
                stack.extend(rest.map(|rest| (next, rest, [&path[..], &[step]].concat())));
            }
        }
        kept
    }

    /// Whether swaps, each of which leaves `path` legal, take one move before a later-ordered one.
    fn can_swap_back(&self, path: &[Move]) -> bool {
        let next = |state: usize, step: &Move| {
            self.edges[state].iter().find(|edge| edge.0 == *step).map(|edge| edge.1)
        };
        let goes_back = |from: usize| {
            let mut other = path.to_vec();
            let mut passed = (0..from).rev().take_while(|&to| {
                other.swap(to, to + 1);
                self.commute(path[to], path[from]) && other.iter().try_fold(0, next).is_some()
            });
            passed.any(|to| path[from] < path[to])
        };
        self.puzzle.successions().are_free() && (0..path.len()).any(goes_back)
    }

    /// Whether swaps of commuting neighbours turn one sequence into the other.
    pub fn reorders(&self, one: &[Move], other: &[Move]) -> bool {
        let mut rest = other.to_vec();
        let pull_to_front = |&step: &Move| {
            let Some(place) = rest.iter().position(|&m| m == step) else { return false };
            rest.remove(place);
            rest[..place].iter().all(|&passed| self.commute(step, passed))
        };
        one.len() == other.len() && one.iter().all(pull_to_front)
    }

    fn commute(&self, a: Move, b: Move) -> bool {
        let turns = &self.puzzle.pieces().cell_orientations;
        let action = |step: Move| &self.puzzle.moves().rules[step.index()].action;
        let cells = |step: Move| match *action(step) {
            Action::Permute(ref transform) => Some(transform.cells().collect()),
            Action::Slide { from, to } => Some(vec![from, to]),
            _ => None,
        };
        match (action(a), action(b)) {
            (Action::Permute(a), Action::Permute(b)) => a.then(b, turns) == b.then(a, turns),
            (Action::Shift(a, _), Action::Shift(b, _)) => a.label != b.label,
            (Action::Transfer { from, to }, Action::Transfer { from: third, to: fourth }) => {
                BTreeSet::from([from, to, third, fourth]).len() == 4
            }
            _ => cells(a).zip(cells(b)).is_some_and(|(a, b)| a.iter().all(|c| !b.contains(c))),
        }
    }
}
