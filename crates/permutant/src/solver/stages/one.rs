//! One stage, from all its starts: a cheapest solution, a short one, or each in turn.

use std::collections::HashSet;

use super::Failure;
use super::target::{Branch, StageGoal, Target, cheapest};
use crate::error::Result;
use crate::options::{Engine, USUAL_TIME};
use crate::puzzle::{Move, State};
use crate::resources::{Deadline, Halt};
use crate::search::{Lister, Oracle, Query};
use crate::solver::anytime;
use crate::solver::{Outcome, Status, optimal};

/// Is given a target, its solution and the state after that, and tells whether more are wanted.
type Take<'t, 'a> = &'t mut dyn FnMut(&Target<'a>, &[Move], &State) -> Result<bool, Failure>;

pub(super) struct OneStage<'a> {
    pub goal: StageGoal<'a>,
    /// One for each state that the free moves make of the start.
    pub targets: Vec<Target<'a>>,
}

impl<'a> OneStage<'a> {
    pub fn new(goal: StageGoal<'a>, start: &State) -> Result<Self, Failure> {
        let (mut targets, mut seen) = (Vec::new(), HashSet::new());
        for opening in &goal.free[0].words {
            goal.query.deadline.check()?;
            let start = goal.engines.puzzle.apply(start, opening)?;
            if seen.insert(start.clone()) {
                targets.push(goal.target(opening, start)?);
            }
        }
        Ok(Self { goal, targets })
    }

    /// Each branch, with the number of its target.
    pub fn branches(&self) -> impl Iterator<Item = (usize, &Branch)> {
        (0..)
            .zip(&self.targets)
            .flat_map(|(number, own)| own.branches.iter().map(move |branch| (number, branch)))
    }

    /// A cheapest solution, with the number of its target.
    pub fn cheapest(&self, deadline: Deadline<'a>) -> Result<(usize, Outcome), Failure> {
        let (puzzle, query) = (&self.goal.engines.puzzle, Query { deadline, ..self.goal.query });
        let searches =
            Vec::from_iter(self.branches().map(|(number, own)| (&self.targets[number].start, own)));
        let (search, outcome) = cheapest(&searches, query, optimal::answer)?;
        let number = self.branches().nth(search).map_or(0, |own| own.0);
        let Some(moves) = outcome.moves() else {
            let is_merged = searches.get(search).is_none_or(|own| own.1.is_merged());
            let is_unexplained = outcome.status == Status::Unsolvable && is_merged;
            return Ok((number, if is_unexplained { self.unsolvable(query)? } else { outcome }));
        };
        if self.goal.ending(&puzzle.apply(&self.targets[number].start, moves)?).is_some() {
            return Ok((number, outcome));
        } else if let Some(halt) = outcome.status.halt() {
            return Ok((number, Outcome::stopped(halt, outcome.lower_bound)));
        }
        // The merged puzzle gave only a lower bound.
        let (mut found, mut bound) = (None, outcome.lower_bound);
        let ended = self.each(deadline, &mut bound, None, &mut |target, moves, _| {
            found = self
                .targets
                .iter()
                .position(|own| std::ptr::eq(own, target))
                .zip(Some(moves.to_vec()));
            Ok(false)
        });
        Ok(match (found, ended) {
            (Some((number, moves)), _) => (
                number,
                Outcome { solutions: vec![moves], ..Outcome::bare(Status::Optimal, bound) },
            ),
            (None, Err(Failure::Halted(halt))) => (0, Outcome::stopped(halt, bound)),
            (None, ended) => (0, ended.and_then(|()| Ok(self.unsolvable(query)?))?),
        })
    }

    /// The reasons of a merged puzzle would speak of labels that users never see.
    fn unsolvable(&self, query: Query<'_>) -> Result<Outcome> {
        let (engines, start) = (self.goal.engines, &self.targets[0].start);
        let searched = engines.puzzle.search_moves();
        // Then the subgroup is out of reach just where the puzzle's own goal is, and for the same reason.
        if query
            .goal
            .subgroups
            .iter()
            .flat_map(|own| &own.moves)
            .all(|step| searched.contains(step))
        {
            let own = self.goal.plain_branch(start, engines.puzzle.goal())?;
            let outcome = own.engines.answer(Query { start, goal: &own.goal, ..query })?;
            if outcome.status == Status::Unsolvable {
                return Ok(outcome);
            }
        }
        let reason = format!(
            "the moves that search may use never lead to {}",
            engines.puzzle.format_stage(query.goal)
        );
        Ok(Outcome { reason: Some(reason), ..Outcome::bare(Status::Unsolvable, 0) })
    }

    /// A short solution. Where there are several searches, the proof gets half of the time, and then
    /// the first that can be solved gets the rest.
    pub fn short(&self, deadline: Deadline<'a>) -> Result<(usize, Outcome), Failure> {
        let (query, puzzle) = (Query { deadline, ..self.goal.query }, &self.goal.engines.puzzle);
        if let Some(number) =
            self.targets.iter().position(|own| self.goal.ending(&own.start).is_some())
        {
            return Ok((
                number,
                Outcome { solutions: vec![Vec::new()], ..Outcome::bare(Status::Optimal, 0) },
            ));
        }
        let is_alone = self.branches().count() == 1 && self.branches().all(|own| own.1.is_exact());
        let (mut floor, mut halt) = (puzzle.least_cost(), None);
        if !is_alone && query.engine != Engine::Suboptimal {
            let (number, outcome) =
                self.cheapest(deadline.within(deadline.time_left().unwrap_or(USUAL_TIME) / 2))?;
            if outcome.status.halt().is_none_or(|halt| halt == Halt::Depth) {
                return Ok((number, outcome));
            }
            floor = floor.max(outcome.lower_bound);
        }
        for (number, branch) in self.branches() {
            let start = &self.targets[number].start;
            // The puzzle's own goal is in every subgroup.
            let own = (!branch.is_exact())
                .then(|| self.goal.plain_branch(start, puzzle.goal()))
                .transpose()?;
            let searched = own.as_ref().unwrap_or(branch);
            let outcome = anytime::answer(
                &searched.engines,
                Query { start: &searched.view(start), goal: &searched.goal, ..query },
            )?;
            match outcome.status {
                Status::Unsolvable if is_alone && !branch.is_merged() => {
                    return Ok((number, outcome));
                }
                _ if is_alone && outcome.status != Status::Unsolvable => {
                    return Ok((number, outcome));
                }
                Status::Unsolvable if branch.is_exact() => {}
                Status::Unsolvable => halt = halt.or(Some(Halt::Time)),
                Status::Stopped(own) => halt = Some(own),
                Status::Optimal | Status::Found(_) => {
                    let status = Status::Found(outcome.status.halt());
                    return Ok((
                        number,
                        Outcome { status, lower_bound: floor, ..outcome }.proved_if_tight(puzzle),
                    ));
                }
            }
        }
        Ok((
            0,
            halt.map_or_else(|| self.unsolvable(query), |halt| Ok(Outcome::stopped(halt, floor)))?,
        ))
    }

    /// Hands over the solutions by cost, then by opening, and then in move order. `cost` is where to
    /// start, and follows the search. With `slack`, it must be that of the cheapest solution; without,
    /// solutions are left out where one of no greater cost is not.
    pub fn each(
        &self,
        deadline: Deadline<'a>,
        cost: &mut u64,
        slack: Option<u64>,
        take: Take<'_, 'a>,
    ) -> Result<(), Failure> {
        let (engines, least) = (self.goal.engines, *cost);
        let new = |target| {
            Ok((
                Some(least),
                Lister::new(&engines.puzzle, target, deadline, &engines.context.budget)?,
            ))
        };
        let mut listers: Vec<_> = self.targets.iter().map(new).collect::<Result<_, Halt>>()?;
        // Symmetric cases have the same solution after several openings.
        let (mut seen, mut memory) = (HashSet::new(), engines.context.budget.reserve(0)?);
        let most = slack.map_or(u64::MAX, |slack| least.saturating_add(slack));
        while let Some(next) =
            listers.iter().filter_map(|own| own.0).min().filter(|&next| next <= most)
        {
            *cost = next;
            if next > deadline.most_cost {
                return Err(Halt::Depth.into());
            }
            for (target, (due, lister)) in
                self.targets.iter().zip(&mut listers).filter(|own| own.1.0 == Some(next))
            {
                let mut wants_more = true;
                *due = lister.list(
                    &target.start,
                    next,
                    slack.is_none() || next > least,
                    &mut |moves, end| {
                        let is_free = |at: usize| {
                            self.goal.free[1].is_free_beside(moves[at], &moves[at + 1..])
                        };
                        if (0..moves.len()).any(is_free) || !target.is_solved_at(end) {
                            return Ok(true);
                        } else if self.targets.len() > 1 {
                            if !seen.insert(moves.to_vec()) {
                                return Ok(true);
                            }
                            memory.resize(memory.bytes() + crate::search::bytes_of(moves))?;
                        }
                        wants_more = take(target, moves, end)?;
                        Ok(wants_more)
                    },
                )?;
                if !wants_more {
                    return Ok(());
                }
            }
        }
        Ok(())
    }
}

impl Target<'_> {
    fn is_solved_at(&self, state: &State) -> bool {
        self.accepts(state)
            && (self.branches.iter().all(Branch::is_exact) || self.stage.ending(state).is_some())
    }
}
