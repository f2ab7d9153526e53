//! The start or the goal that the inputs of a batch share, and the ways to answer that this allows.

mod reversal;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};

use reversal::Reversal;

use super::outcome::{guarded, internal_fault};
use super::{Outcome, Setting, Solver, Status};
use crate::error::Result;
use crate::options::{Engine, Wanted};
use crate::puzzle::{Goal, Piece, State, States};
use crate::resources::{Halt, Work};
use crate::search::{Distances, Nearest, Purchase, Query};
use crate::space::Way;

/// Where only costs are wanted, so many unsolvable inputs still get their reason and advice.
const EXPLAINED: usize = 100;

/// An outcome, in two registers where it is no more than a status and a lower bound.
pub(super) enum Answer {
    Optimal(u64),
    TooDeep(u64),
    Unsolvable,
    Full(Box<Result<Outcome>>),
}

impl From<Result<Outcome>> for Answer {
    fn from(outcome: Result<Outcome>) -> Self {
        Self::Full(outcome.into())
    }
}

impl Answer {
    #[inline]
    pub fn into_outcome(self) -> Result<Outcome> {
        let (status, lower_bound) = match self {
            Self::Optimal(cost) => (Status::Optimal, cost),
            Self::TooDeep(cost) => (Status::Stopped(Halt::Depth), cost),
            Self::Unsolvable => (Status::Unsolvable, 0),
            Self::Full(outcome) => return *outcome,
        };
        Ok(Outcome::bare(status, lower_bound))
    }
}

#[derive(Debug)]
pub(super) struct SharedEnd {
    pub solver: Solver,
    /// With this, inputs are targets.
    start: Option<State>,
    /// What inputs must reach; or the start as a goal, with the wildcards of the targets.
    goal: Goal,
    /// Whether both are of the solver's puzzle.
    is_sound: bool,
    pub wants_only_costs: AtomicBool,
    purchase: Purchase,
    reversal: OnceLock<Option<Reversal>>,
    /// The inputs that were left to the engines in spite of the table.
    explained: AtomicUsize,
}

impl SharedEnd {
    pub fn new(solver: &Solver, start: Option<State>, goal: Goal) -> Self {
        let (wants_only_costs, purchase, reversal, explained) = Default::default();
        let puzzle = &solver.engines.puzzle;
        Self {
            is_sound: puzzle.check_goal(&goal).is_ok()
                && start.iter().all(|start| puzzle.check_state(start).is_ok()),
            solver: solver.clone(),
            start,
            goal,
            wants_only_costs,
            purchase,
            reversal,
            explained,
        }
    }

    /// The start and the goal that an input stands for.
    pub fn ends_of(&self, input: State) -> (State, Cow<'_, Goal>) {
        match &self.start {
            Some(start) => (start.clone(), Cow::Owned(self.goal.retargeted(Goal::from(&input)))),
            None => (input, Cow::Borrowed(&self.goal)),
        }
    }

    /// Whether inputs now take too little time to be worth sharing out one by one.
    pub fn has_table(&self) -> bool {
        self.purchase.distances().is_some()
    }

    /// Hands `take` the answer to each of `states`, which must be of the solver's puzzle.
    pub fn solve_all(&self, states: &States, setting: Setting<'_>, mut take: impl FnMut(Answer)) {
        let options = &self.solver.options;
        let serves = !options.explain && !options.control.is_cancelled();
        let distances = self.purchase.distances().filter(|_| serves);
        let budget = &self.solver.engines.context.budget;
        let all = distances.map_or(Vec::new(), |table| table.nearest(&states.pieces, budget));
        let wants_only_costs = self.wants_only_costs.load(Relaxed);
        for (index, pieces) in states.slices().enumerate() {
            // A sample of the costs is walked and replayed too, as a check on the table.
            if let (true, 1.., Some(table)) = (wants_only_costs, index, distances)
                && let Some(nearest) = &all[index]
            {
                take(self.bare_answer(table, nearest));
                continue;
            }
            let answer = distances.and_then(|table| self.look_up(table, pieces, all[index]));
            take(answer.unwrap_or_else(|| {
                let (start, goal) = self.ends_of(State::new(pieces.to_vec()));
                let number = setting.number.map(|first| first + index);
                guarded(|| {
                    self.solve(
                        &start,
                        &goal,
                        Setting { number, is_checked: self.is_sound, ..setting },
                    )
                })
                .into()
            }));
        }
    }

    /// Any input, whether or not it shares the end.
    pub fn solve(&self, start: &State, goal: &Goal, setting: Setting<'_>) -> Result<Outcome> {
        let (solver, puzzle) = (&self.solver, &self.solver.engines.puzzle);
        let own_end = match &self.start {
            Some(shared) if shared == start && self.goal.wildcards == 0 => {
                goal.only_state().map(Cow::Owned)
            }
            None if std::ptr::eq(goal, &self.goal) || *goal == self.goal => {
                Some(Cow::Borrowed(start))
            }
            _ => None,
        };
        let Some(own_end) = own_end else { return solver.solve_among(start, goal, setting) };
        if let Some(distances) = self.purchase.distances() {
            puzzle.check_state(&own_end)?;
            let (pieces, serves) = (&own_end.pieces, !solver.options.control.is_cancelled());
            let nearest = || distances.nearest(pieces, &solver.engines.context.budget)[0];
            let look_up = || self.look_up(distances, pieces, nearest());
            return match serves.then(look_up).flatten().map(Answer::into_outcome) {
                Some(outcome) if solver.options.explain => {
                    solver.answer(start, goal, setting, |query| {
                        query.deadline.note_engine(Engine::Lookup.name());
                        query.deadline.note_table(|| distances.description.clone());
                        outcome
                    })
                }
                Some(outcome) => outcome,
                None => {
                    self.explained.fetch_add(1, Relaxed);
                    // What is known of the rest depends on how the inputs were grouped.
                    solver.solve_among(
                        start,
                        goal,
                        Setting { waiting: 0, batch_ends: false, ..setting },
                    )
                }
            };
        }
        let spent = AtomicU64::new(0);
        let outcome =
            self.search(start, goal, &own_end, Setting { spent: Some(&spent), ..setting })?;
        self.book(&own_end, spent.into_inner(), setting);
        Ok(outcome)
    }

    fn search(
        &self,
        start: &State,
        goal: &Goal,
        own_end: &State,
        setting: Setting<'_>,
    ) -> Result<Outcome> {
        let (solver, puzzle) = (&self.solver, &self.solver.engines.puzzle);
        // Where costs differ, the length is that of the first solution in move order.
        let takes_any = || {
            solver.options.listing().0 == Wanted::Any
                && (self.wants_only_costs.load(Relaxed) || solver.engines.has_one_cost())
        };
        if self.start.is_some()
            && takes_any()
            && let Some(reversal) = self.reversal.get_or_init(|| Reversal::of(puzzle))
        {
            let outcome = reversal.reversed(solver.solve_among(own_end, &self.goal, setting)?);
            if !outcome.replays(puzzle, start, goal) {
                return Err(internal_fault());
            } else if outcome.status != Status::Unsolvable {
                return Ok(outcome);
            }
            // A reason speaks of the start and the goal, so it is sought the right way round.
            let forward = solver.solve_among(start, goal, setting)?;
            return match forward.status {
                Status::Unsolvable => Ok(forward),
                Status::Stopped(_) => Ok(Outcome {
                    reason: Some("no moves lead from the start to the goal".into()),
                    ..outcome
                }),
                Status::Optimal | Status::Found(_) => Err(internal_fault()),
            };
        }
        solver.solve_among(start, goal, setting)
    }

    /// Counts an input's search towards a table, and gets that once it pays.
    fn book(&self, own_end: &State, steps: u64, setting: Setting<'_>) {
        let (engines, options) = (&*self.solver.engines, &*self.solver.options);
        let gives_wanted = match options.listing().0 {
            Wanted::Any => true,
            Wanted::First => self.start.is_none() || self.wants_only_costs.load(Relaxed),
            Wanted::All => false,
        };
        // A limit on effort is for each input, and none could be charged with the table.
        if gives_wanted
            && self.is_sound
            && options.engine == Engine::Auto
            && options.effort.is_none()
            && let Some(spent) = self.purchase.book(steps)
        {
            let _busy = engines.context.threads.occupy();
            let work =
                if options.explain { Work::explained(setting.number) } else { Work::default() };
            let query = Query {
                waiting: setting.waiting,
                batch_ends: setting.batch_ends,
                ..Query::new(own_end, &self.goal, options.clock().metered(&work))
            };
            let way = if self.start.is_some() { Way::Forward } else { Way::Backward };
            self.purchase.advance(&engines.lookup, way, query, spent);
        }
    }

    #[inline]
    fn bare_answer(&self, distances: &Distances, nearest: &Nearest) -> Answer {
        let cost = u64::from(nearest.length) * distances.move_cost;
        let is_too_deep = self.solver.options.max_depth.is_some_and(|most| cost > most);
        if is_too_deep { Answer::TooDeep(cost) } else { Answer::Optimal(cost) }
    }

    /// `None` if the input is left to the engines.
    fn look_up(
        &self,
        distances: &Distances,
        pieces: &[Piece],
        nearest: Option<Nearest>,
    ) -> Option<Answer> {
        let (options, wants_moves) = (&*self.solver.options, !self.wants_only_costs.load(Relaxed));
        let Some(nearest) = nearest else {
            let needs_reason = wants_moves || self.explained.load(Relaxed) < EXPLAINED;
            return (!needs_reason).then_some(Answer::Unsolvable);
        };
        let is_undecided = wants_moves && nearest.is_tied && options.listing().0 == Wanted::First;
        (!is_undecided).then(|| self.completed(distances, pieces, nearest).into())
    }

    /// Adds the reason, or the solution, which is replayed.
    fn completed(
        &self,
        distances: &Distances,
        pieces: &[Piece],
        nearest: Nearest,
    ) -> Result<Outcome> {
        let mut outcome = self.bare_answer(distances, &nearest).into_outcome()?;
        if let Some(halt) = outcome.status.halt() {
            return Ok(Outcome { reason: Some(halt.to_string()), ..outcome });
        }
        let engines = &self.solver.engines;
        let budget = Some(&engines.context.budget).filter(|_| !self.wants_only_costs.load(Relaxed));
        outcome.solutions = vec![distances.moves(nearest, budget).ok_or_else(internal_fault)?];
        let (start, goal) = self.ends_of(State::new(pieces.to_vec()));
        outcome
            .replays(&engines.puzzle, &start, &goal)
            .then_some(outcome)
            .ok_or_else(internal_fault)
    }
}
