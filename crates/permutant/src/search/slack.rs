//! Lists the solutions that cost a little more than the cheapest, on the plain model.
//!
//! It tries each cost in turn, depth first in move order, and asks an engine whether each state can
//! be solved with what is left. So it serves every puzzle, about as fast as that engine does.

use std::collections::HashMap;

use super::bidirectional::reordering::Reorderings;
use super::salvage::bytes_of;
use super::{Finding, Query};
use crate::puzzle::{Move, Puzzle, State};
use crate::resources::{Budget, Deadline, Halt, Reservation};

const MOST_KNOWN_BYTES: usize = 64 << 20;

/// What is wanted beyond the cheapest solutions.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Slack {
    pub extra: u64,
    pub most_solutions: usize,
}

/// Tells how far states are from a goal.
pub(crate) trait Oracle {
    type Error: From<Halt>;

    fn accepts(&self, state: &State) -> bool;

    /// One cheapest solution of a state that it does not accept.
    fn solve(&self, state: &State, deadline: Deadline<'_>) -> Result<Finding, Self::Error>;

    /// Whether a solution may start with `path`, which leads to `state`, and is to end there or not.
    fn allows(&self, _path: &[Move], _state: &State, _ends: bool) -> bool {
        true
    }
}

pub(crate) struct Lister<'a, O> {
    puzzle: &'a Puzzle,
    deadline: Deadline<'a>,
    oracle: &'a O,
    /// For each state asked about, the least and the most that its cheapest solution can cost.
    known: HashMap<State, (u64, u64)>,
    known_memory: Reservation,
    memory: Reservation,
}

/// A state on the path, with the cost still to be spent and where each legal move leads.
struct Node {
    state: State,
    left: u64,
    successors: Vec<(Move, State)>,
    tried: usize,
}

/// Is given a solution and the state at its end, and tells whether more are wanted.
pub(crate) type Take<'a, E> = &'a mut dyn FnMut(&[Move], &State) -> Result<bool, E>;

impl Oracle for (Query<'_>, &dyn Fn(Query<'_>) -> Finding) {
    type Error = Halt;

    fn accepts(&self, state: &State) -> bool {
        self.0.goal.accepts(state)
    }

    fn solve(&self, start: &State, deadline: Deadline<'_>) -> Result<Finding, Halt> {
        Ok(self.1(Query { start, deadline, salvage: None, ..self.0 }))
    }
}

impl Slack {
    /// By cost, and then in move order. `solve` gives one cheapest solution, and `cheapest` is one.
    pub fn list(
        self,
        puzzle: &Puzzle,
        query: Query<'_>,
        cheapest: &[Move],
        solve: &dyn Fn(Query<'_>) -> Finding,
        budget: &Budget,
    ) -> Finding {
        let (lower_bound, oracle) = (puzzle.cost(cheapest), (query, solve));
        let mut solutions = Vec::new();
        let mut list = || {
            let (mut lister, mut memory) =
                (Lister::new(puzzle, &oracle, query.deadline, budget)?, budget.reserve(0)?);
            let mut take = |moves: &[Move], _: &State| {
                memory.resize(memory.bytes() + bytes_of(moves))?;
                query.found(moves);
                solutions.push(moves.to_vec());
                Ok(solutions.len() < self.most_solutions)
            };
            lister.learn(query.start, cheapest);
            let (mut next, most) = (Some(lower_bound), lower_bound.saturating_add(self.extra));
            while let Some(cost) = next.filter(|&cost| cost <= most) {
                if cost > query.deadline.most_cost {
                    return Err(Halt::Depth);
                }
                next = lister.list(query.start, cost, cost > lower_bound, &mut take)?;
            }
            Ok(())
        };
        let ended = list();
        query.listed(solutions, ended).unwrap_or_else(|halt| Finding::Halted { halt, lower_bound })
    }
}

impl<'a, O: Oracle> Lister<'a, O> {
    pub fn new(
        puzzle: &'a Puzzle,
        oracle: &'a O,
        deadline: Deadline<'a>,
        budget: &Budget,
    ) -> Result<Self, Halt> {
        let (known_memory, memory) = (budget.reserve(0)?, budget.reserve(0)?);
        Ok(Self { puzzle, deadline, oracle, known: HashMap::new(), known_memory, memory })
    }

    /// Hands over the solutions that cost just `cost`. Gives a greater cost below which there is no other,
    /// unless there is none at all, or no more are wanted.
    pub fn list(
        &mut self,
        start: &State,
        cost: u64,
        is_longer: bool,
        take: Take<'_, O::Error>,
    ) -> Result<Option<u64>, O::Error> {
        let (puzzle, mut reorderings) = (self.puzzle, Reorderings::starting_at(self.puzzle, start));
        let (mut nodes, mut path) = (vec![self.node(start.clone(), cost)], Vec::new());
        if cost == 0 && self.oracle.accepts(start) && !take(&[], start)? {
            return Ok(None);
        }
        let mut next_cost: Option<u64> = None;
        while let Some(node) = nodes.last_mut() {
            let (left, successor) = (node.left, node.successors.get(node.tried).cloned());
            node.tried += 1;
            path.truncate(nodes.len() - 1);
            let Some((step, state)) = successor else {
                nodes.pop();
                continue;
            };
            self.deadline.check()?;
            if path.last().is_some_and(|&last| !puzzle.successions().allows(last, step)) {
                continue;
            }
            path.push(step);
            let spent = puzzle.cost(&[step]);
            // Without rules the test of order has no memory, so it can spare the oracle.
            let is_free = puzzle.capabilities().is_free;
            if (is_longer && self.is_wasteful(&nodes, &path, &state))
                || (is_free && !reorderings.is_first(&path, spent == left, &mut self.memory)?)
                || !self.oracle.allows(&path, &state, spent >= left)
            {
                continue;
            }
            let least = spent.saturating_add(self.least(&state, left.saturating_sub(spent))?);
            if least > left || spent == left {
                // A path may also go on from a goal.
                let more = least.saturating_sub(left).max(1);
                let later = cost.checked_add(more).filter(|_| least < u64::MAX);
                next_cost = next_cost.into_iter().chain(later).min();
            }
            if least > left
                || !(is_free || reorderings.is_first(&path, spent == left, &mut self.memory)?)
            {
                continue;
            }
            if spent < left {
                nodes.push(self.node(state, left - spent));
            } else if !take(&path, &state)? {
                return Ok(None);
            }
        }
        // The cheapest solutions are exempt from the tests of waste, so their paths tell nothing.
        Ok(if is_longer { next_cost } else { cost.checked_add(1) })
    }

    fn node(&self, state: State, left: u64) -> Node {
        let made = |step| {
            let mut next = state.clone();
            self.puzzle.make(&mut next, step).ok().map(|()| (step, next))
        };
        let successors = self.puzzle.search_moves().into_iter().filter_map(made).collect();
        Node { state, left, successors, tried: 0 }
    }

    /// Whether `path` has been to `state` before, or one move could replace its last two.
    fn is_wasteful(&self, nodes: &[Node], path: &[Move], state: &State) -> bool {
        let replaces = |(step, reached): &(Move, State)| {
            reached == state
                && self.puzzle.cost(&[*step]) <= self.puzzle.cost(&path[path.len() - 2..])
        };
        nodes.iter().any(|node| node.state == *state)
            || nodes.iter().nth_back(1).is_some_and(|node| node.successors.iter().any(replaces))
    }

    /// No more than the cost of solving `state`; and above `left` exactly if that cost is.
    fn least(&mut self, state: &State, left: u64) -> Result<u64, O::Error> {
        if self.oracle.accepts(state) {
            return Ok(0);
        }
        match self.known.get(state).copied().unwrap_or((1, u64::MAX)) {
            (least, most) if left < least || most <= left => return Ok(least),
            _ => {}
        }
        let least = match self.oracle.solve(state, self.deadline.up_to(left))? {
            Finding::Solved(solutions) => return Ok(self.learn(state, &solutions[0])),
            Finding::Unsolvable(_) => u64::MAX,
            Finding::Halted { halt: Halt::Depth, lower_bound } => lower_bound.max(left + 1),
            Finding::Halted { halt, .. } => return Err(halt.into()),
        };
        self.note(state, (least, u64::MAX));
        Ok(least)
    }

    /// Notes what a cheapest solution shows of the states on its way, and gives its cost.
    fn learn(&mut self, start: &State, cheapest: &[Move]) -> u64 {
        let (mut state, is_free) = (start.clone(), self.puzzle.successions().are_free());
        for (made, &step) in cheapest.iter().enumerate() {
            let rest = self.puzzle.cost(&cheapest[made..]);
            // A move that the last one barred may be open to a search that starts here.
            self.note(&state, (if made == 0 || is_free { rest } else { 1 }, rest));
            let _ = self.puzzle.make(&mut state, step);
        }
        self.puzzle.cost(cheapest)
    }

    /// What is known only saves time, so it is forgotten when the memory is full.
    fn note(&mut self, state: &State, bounds: (u64, u64)) {
        let bytes = (self.known.len() + 1) * (160 + size_of_val(&*state.pieces));
        if bytes > MOST_KNOWN_BYTES || self.known_memory.resize(bytes as u64).is_err() {
            self.known = HashMap::new();
        }
        self.known.insert(state.clone(), bounds);
    }
}

#[cfg(test)]
mod tests {
    use std::num::NonZeroUsize;

    use rand::Rng;

    use crate::puzzle::{Goal, Move, Puzzle, State};
    use crate::testing::{Case, Reference, seeded};
    use crate::{Cache, Options, Solver, Wanted};

    fn listed(
        puzzle: &Puzzle,
        start: &State,
        goal: &Goal,
        slack: u64,
        limit: usize,
    ) -> Vec<Vec<Move>> {
        let (wanted, limit) = (Wanted::All, NonZeroUsize::new(limit));
        let options = Options { wanted, limit, slack, cache: Cache::Off, ..Options::default() };
        Solver::new(puzzle, options).solve(start, goal).unwrap().solutions
    }

    /// Every legal sequence that costs at most `most` and is not wasteful, in move order.
    fn sequences(puzzle: &Puzzle, start: &State, path: Vec<Move>, most: u64) -> Vec<Vec<Move>> {
        let states: Vec<_> =
            (0..=path.len()).flat_map(|n| puzzle.apply(start, &path[..n])).collect();
        let moves = puzzle.search_moves();
        let is_replaced = |&step: &Move| {
            puzzle.apply(&states[path.len() - 2], &[step]).ok().as_ref() == states.last()
                && puzzle.cost(&puzzle.priced(&states[path.len() - 2], &[step]))
                    <= puzzle.cost(&path[path.len() - 2..])
        };
        if states.len() <= path.len()
            || puzzle.priced(start, &path) != path
            || puzzle.cost(&path) > most
            || states[..path.len()].contains(&states[path.len()])
            || (path.len() > 1 && moves.iter().any(is_replaced))
        {
            return Vec::new();
        }
        let longer =
            moves.iter().map(|&m| sequences(puzzle, start, [&path[..], &[m]].concat(), most));
        std::iter::once(path.clone()).chain(longer.flatten()).collect()
    }

    #[test]
    fn agrees_with_trying_every_sequence() {
        let mut longer_found = 0;
        for seed in 0..1200 {
            let (Case { puzzle, start, goal }, slack) =
                (Case::random(seed), seeded(seed).random_range(1..=2));
            let reference = Reference::new(&puzzle, &start, &goal);
            let Some(least) = reference.cost().filter(|least| least + slack <= 5) else { continue };
            let (found, cheapest) =
                (listed(&puzzle, &start, &goal, slack, 0), reference.solutions(usize::MAX));
            assert_eq!(found[..cheapest.len()], cheapest, "seed {seed}");
            assert!(
                found.is_sorted_by_key(|moves| (puzzle.cost(moves), moves.clone())),
                "seed {seed}"
            );
            let mut expected = sequences(&puzzle, &start, Vec::new(), least + slack);
            expected.retain(|m| {
                puzzle.cost(m) > least && goal.accepts(&puzzle.apply(&start, m).unwrap())
            });
            let longer = &found[cheapest.len()..];
            for (index, moves) in longer.iter().enumerate() {
                assert!(expected.contains(moves), "seed {seed}");
                assert!(
                    !longer[..index].iter().any(|other| reference.reorders(other, moves)),
                    "seed {seed}"
                );
            }
            // One is left out only for another of its family that comes first, wasteful or not.
            for moves in expected.iter().filter(|moves| !longer.contains(moves)) {
                let earlier = |(from, to): (usize, usize)| {
                    let mut other = moves.clone();
                    other[to..=from].rotate_right(1);
                    other < *moves && reference.reorders(&other, moves)
                };
                let mut shifts =
                    (0..moves.len()).flat_map(|from| (0..from).map(move |to| (from, to)));
                assert!(shifts.any(earlier), "seed {seed}");
            }
            assert_eq!(listed(&puzzle, &start, &goal, slack, 3), found[..found.len().min(3)]);
            longer_found += longer.len();
        }
        assert!(longer_found > 500, "{longer_found}");
    }

    #[test]
    fn endless_slack_ends_once_every_path_is_listed() {
        let puzzle = Puzzle::builtin("slide:2x2").unwrap();
        let start = puzzle.apply(puzzle.solved(), &puzzle.parse_moves("U L").unwrap()).unwrap();
        let lengths: Vec<_> =
            listed(&puzzle, &start, puzzle.goal(), u64::MAX, 0).iter().map(Vec::len).collect();
        assert_eq!(lengths, [2, 10]);
    }
}
