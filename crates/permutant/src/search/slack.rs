//! Lists the solutions that cost a little more than the cheapest, on the plain model.
//!
//! It tries each cost in turn, depth first in move order, and asks an engine whether each state can
//! be solved with what is left. So it serves every puzzle, about as fast as that engine does.

use std::collections::HashMap;

use super::bidirectional::reordering::Reorderings;
use super::salvage::bytes_of;
use super::{Finding, Query};
use crate::puzzle::{Move, Puzzle, State};
use crate::resources::{Budget, Halt, Reservation};

const MOST_KNOWN_BYTES: usize = 64 << 20;

/// What is wanted beyond the cheapest solutions.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Slack {
    pub extra: u64,
    pub most_solutions: usize,
}

struct Lister<'a> {
    puzzle: &'a Puzzle,
    query: Query<'a>,
    solve: &'a dyn Fn(Query<'_>) -> Finding,
    /// For each state asked about, the least and the most that its cheapest solution can cost.
    known: HashMap<State, (u64, u64)>,
    known_memory: Reservation,
    solutions: &'a mut Vec<Vec<Move>>,
    memory: Reservation,
}

/// A state on the path, with the cost still to be spent and where each legal move leads.
struct Stage {
    state: State,
    left: u64,
    successors: Vec<(Move, State)>,
    tried: usize,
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
        let lower_bound = puzzle.cost(cheapest);
        let mut solutions = Vec::new();
        let mut list = || {
            let (known_memory, memory) = (budget.reserve(0)?, budget.reserve(0)?);
            let (query, known) = (Query { salvage: None, ..query }, HashMap::new());
            let solutions = &mut solutions;
            let mut lister =
                Lister { puzzle, query, solve, known, known_memory, solutions, memory };
            lister.learn(query.start, cheapest);
            let (mut cost, most) = (lower_bound, lower_bound.saturating_add(self.extra));
            while cost <= most && lister.solutions.len() < self.most_solutions {
                if cost > query.deadline.most_cost {
                    return Err(Halt::Depth);
                }
                let Some(next) = lister.list(cost, cost > lower_bound, self.most_solutions)? else {
                    break;
                };
                cost = next;
            }
            Ok(())
        };
        let ended = list();
        query.listed(solutions, ended).unwrap_or_else(|halt| Finding::Halted { halt, lower_bound })
    }
}

impl Lister<'_> {
    /// Adds the solutions that cost just `cost`. Gives a greater cost below which there is no other,
    /// unless there is none at all.
    fn list(&mut self, cost: u64, is_longer: bool, most: usize) -> Result<Option<u64>, Halt> {
        let (puzzle, mut reorderings) =
            (self.puzzle, Reorderings::starting_at(self.puzzle, self.query.start));
        let (mut stages, mut path) = (vec![self.stage(self.query.start.clone(), cost)], Vec::new());
        if cost == 0 {
            self.solutions.push(Vec::new());
        }
        let mut next_cost: Option<u64> = None;
        while let Some(stage) = stages.last_mut().filter(|_| self.solutions.len() < most) {
            let (left, successor) = (stage.left, stage.successors.get(stage.tried).cloned());
            stage.tried += 1;
            path.truncate(stages.len() - 1);
            let Some((step, state)) = successor else {
                stages.pop();
                continue;
            };
            self.query.deadline.check()?;
            if path.last().is_some_and(|&last| !puzzle.successions().allows(last, step)) {
                continue;
            }
            path.push(step);
            if is_longer && self.is_wasteful(&stages, &path, &state) {
                continue;
            }
            let spent = puzzle.cost(&[step]);
            let least = spent.saturating_add(self.least(&state, left.saturating_sub(spent))?);
            if least > left || spent == left {
                // A path may also go on from a goal.
                let more = least.saturating_sub(left).max(1);
                let later = cost.checked_add(more).filter(|_| least < u64::MAX);
                next_cost = next_cost.into_iter().chain(later).min();
            }
            if least > left || !reorderings.is_first(&path, spent == left, &mut self.memory)? {
                continue;
            }
            if spent < left {
                stages.push(self.stage(state, left - spent));
            } else {
                self.memory.resize(self.memory.bytes() + bytes_of(&path))?;
                self.solutions.push(path.clone());
            }
        }
        // The cheapest solutions are exempt from the tests of waste, so their paths tell nothing.
        Ok(if is_longer { next_cost } else { cost.checked_add(1) })
    }

    fn stage(&self, state: State, left: u64) -> Stage {
        let made = |step| {
            let mut next = state.clone();
            self.puzzle.make(&mut next, step).ok().map(|()| (step, next))
        };
        let successors = self.puzzle.search_moves().into_iter().filter_map(made).collect();
        Stage { state, left, successors, tried: 0 }
    }

    /// Whether `path` has been to `state` before, or one move could replace its last two.
    fn is_wasteful(&self, stages: &[Stage], path: &[Move], state: &State) -> bool {
        let replaces = |(step, reached): &(Move, State)| {
            reached == state
                && self.puzzle.cost(&[*step]) <= self.puzzle.cost(&path[path.len() - 2..])
        };
        stages.iter().any(|stage| stage.state == *state)
            || stages.iter().nth_back(1).is_some_and(|stage| stage.successors.iter().any(replaces))
    }

    /// No more than the cost of solving `state`; and above `left` exactly if that cost is.
    fn least(&mut self, state: &State, left: u64) -> Result<u64, Halt> {
        if self.query.goal.accepts(state) {
            return Ok(0);
        }
        match self.known.get(state).copied().unwrap_or((1, u64::MAX)) {
            (least, most) if left < least || most <= left => return Ok(least),
            _ => {}
        }
        let (start, deadline) = (state, self.query.deadline.up_to(left));
        let least = match (self.solve)(Query { start, deadline, ..self.query }) {
            Finding::Solved(solutions) => return Ok(self.learn(state, &solutions[0])),
            Finding::Unsolvable(_) => u64::MAX,
            Finding::Halted { halt: Halt::Depth, lower_bound } => lower_bound.max(left + 1),
            Finding::Halted { halt, .. } => return Err(halt),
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
