//! Random legal moves of which no neighbours cancel or merge, even across moves that commute with the later.
//! They are made forwards on the plain model, and taken back where they lead to a dead end.

use std::collections::VecDeque;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::dealer::Dealer;
use super::pack::Dealt;
use crate::error::{Error, ErrorKind, Result};
use crate::puzzle::{Action, Move, Puzzle, State};
use crate::resources::Deadline;

/// The cells and moves that are kept of the latest positions, and the fewest positions.
const WINDOW: (usize, usize) = (1 << 20, 32);
/// Moves and pairs that may be tried from a dead end on, before a longer walk is given up.
const MOST_TRIALS: usize = 1 << 20;
/// For each move of a walk, with its text.
const MOVE_BYTES: u64 = 32;

struct Walk<'a> {
    puzzle: &'a Puzzle,
    moves: Vec<Move>,
    /// The latest states, each with the moves not yet tried there. The last is after all the moves.
    positions: VecDeque<(State, Vec<Move>)>,
    trials: usize,
}

impl Dealer {
    /// The walk with this number, and whether it shows that its end can be solved.
    pub fn walk(
        &self,
        length: usize,
        number: u64,
        deadline: Deadline<'_>,
    ) -> Result<(Dealt, bool)> {
        let (puzzle, rng) = (self.puzzle(), &mut ChaCha8Rng::seed_from_u64(self.deal.seed));
        rng.set_stream(number);
        let _memory = self.context().budget.reserve(MOVE_BYTES.saturating_mul(length as u64))?;
        let (state, moves) = reduced_walk(puzzle, self.source(), length, rng, deadline)?;
        let leads_back = |back: Vec<Move>| puzzle.fault_of(&state, &self.goal, &back).is_none();
        // With no rules, a permutation is undone by making it again and again.
        let is_reversible = |&step: &Move| {
            matches!(puzzle.moves().rules[step.index()].action, Action::Permute(_))
                || puzzle.undoing(step).is_some()
        };
        let is_solvable = self.outwards
            || puzzle.capabilities().is_free
                && self.goal.accepts(self.source())
                && moves.iter().all(is_reversible)
            || puzzle.successions().are_free() && puzzle.undone(&moves).is_some_and(leads_back);
        Ok((Dealt { state, distance: None, moves: Some(moves), solution: None }, is_solvable))
    }
}

pub(super) fn reduced_walk(
    puzzle: &Puzzle,
    start: &State,
    length: usize,
    rng: &mut impl Rng,
    deadline: Deadline<'_>,
) -> Result<(State, Vec<Move>)> {
    let all = puzzle.search_moves();
    let window = (WINDOW.0 / (puzzle.cells() + all.len())).max(WINDOW.1);
    let positions = VecDeque::from([(start.clone(), all.clone())]);
    let mut walk = Walk { puzzle, moves: Vec::new(), positions, trials: 0 };
    let (mut longest, mut most_trials) = (0, usize::MAX);
    while let Some((state, untried)) =
        walk.positions.back_mut().filter(|_| walk.trials < most_trials)
    {
        deadline.check()?;
        if walk.moves.len() == length {
            return Ok((state.clone(), walk.moves));
        } else if untried.is_empty() {
            walk.positions.pop_back();
            walk.moves.pop();
            most_trials = most_trials.min(walk.trials + MOST_TRIALS);
            continue;
        }
        walk.trials += 1;
        let step = untried.swap_remove(rng.random_range(0..untried.len()));
        let Some(next) = after(puzzle, state, step).filter(|_| walk.allows(step)) else { continue };
        walk.moves.push(step);
        walk.positions.push_back((next, all.clone()));
        if walk.positions.len() > window {
            walk.positions.pop_front();
        }
        if walk.moves.len() > longest {
            (longest, most_trials) = (walk.moves.len(), usize::MAX);
        }
    }
    let is_proved = walk.positions.is_empty() && longest < window;
    let (kind, known) =
        if is_proved { (ErrorKind::Usage, "exists") } else { (ErrorKind::Limit, "was found") };
    let cause = format!("no walk of {length} moves {known} in which none cancel or merge");
    Err(Error::new(kind, cause).with_help(format!("the longest has {longest}")))
}

fn after(puzzle: &Puzzle, state: &State, step: Move) -> Option<State> {
    let mut next = state.clone();
    puzzle.make(&mut next, step).ok().map(|()| next)
}

impl Walk<'_> {
    fn allows(&mut self, step: Move) -> bool {
        let (puzzle, all) = (self.puzzle, self.puzzle.moves());
        let (turns, action) = (&puzzle.pieces().cell_orientations, &all.rules[step.index()].action);
        let mut repeats = 1;
        for (back, &earlier) in self.moves.iter().rev().enumerate() {
            self.trials += 1;
            let other = &all.rules[earlier.index()].action;
            let merges = match (other, action) {
                (Action::Permute(first), Action::Permute(second)) => {
                    // Three quarter turns are one, though two are not.
                    repeats += u64::from(earlier == step);
                    let both = match earlier == step {
                        true => second.repeated(repeats, turns),
                        false => first.then(second, turns),
                    };
                    let is_searched = |own: Move| all.rules[own.index()].searched;
                    both.is_identity() || all.doing(&Action::Permute(both)).is_some_and(is_searched)
                }
                _ => self.merges_in_place(back, step),
            };
            if merges {
                return false;
            } else if !puzzle.may_swap(step, earlier) {
                break;
            }
        }
        puzzle.may_follow(self.moves.last().copied(), step)
    }

    /// Whether at most one move does what the move so far `back` from the last does, with `step` right after it.
    fn merges_in_place(&self, back: usize, step: Move) -> bool {
        let mut states = self.positions.iter().rev().skip(back).map(|position| &position.0);
        let end = states.next().and_then(|between| after(self.puzzle, between, step));
        let Some((end, before)) = end.zip(states.next()) else { return false };
        let mut moves = self.puzzle.moves().searched();
        end == *before
            || moves.any(|(own, _)| after(self.puzzle, before, own).as_ref() == Some(&end))
    }
}
