//! Goals that are not plain: stages in turn, subgroups, and free moves at both ends. Each stage
//! becomes plain searches, one for each state that free moves make of its start and each goal there.

mod free;
mod one;
mod target;
#[cfg(test)]
mod tests;

use std::sync::Arc;

pub(crate) use free::FreeMoves;
use one::OneStage;
pub(super) use target::Derived;
use target::{StageGoal, Target};

use super::listing::Listener;
use super::outcome::internal_fault;
use super::{Outcome, Solver, Stage, Status};
use crate::analysis::{Structure, Verdict};
use crate::error::{Error, ErrorKind, Result};
use crate::options::Wanted;
use crate::perm::ColdSort;
use crate::puzzle::{Goal, Move, State};
use crate::resources::{Deadline, Halt, Reservation};
use crate::search::{Query, bytes_of};
use crate::table::CachedTable;

pub(super) enum Failure {
    Halted(Halt),
    Error(Error),
}

impl From<Halt> for Failure {
    fn from(halt: Halt) -> Self {
        Self::Halted(halt)
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Halted(halt) => halt.into(),
            Failure::Error(error) => error,
        }
    }
}

struct Route<'a> {
    solver: &'a Solver,
    query: Query<'a>,
    goals: Vec<(&'a Goal, Arc<str>)>,
    /// Those of the request, and none.
    free: [FreeMoves<'a>; 2],
}

/// The solutions so far, and the one that is being made.
struct Gathered<'a> {
    listener: Option<Listener<'a>>,
    solutions: Vec<(Vec<Move>, Vec<Stage>)>,
    memory: Reservation,
    moves: Vec<Move>,
    stages: Vec<Stage>,
    /// What was proved of the first stage.
    first_bound: u64,
    /// What cut some solution short, and at which stage.
    setback: Option<(usize, Outcome)>,
}

impl<'a> Route<'a> {
    fn new(solver: &'a Solver, query: Query<'a>) -> Result<Self> {
        let puzzle = &solver.engines.puzzle;
        if !puzzle.successions().are_free() {
            let cause =
                "stages and free moves need a puzzle whose moves may follow each other freely";
            return Err(Error::new(ErrorKind::Usage, cause).with_help("solve one goal at a time"));
        }
        let goals =
            query.goal.stages().map(|goal| (goal, puzzle.format_stage(goal).into())).collect();
        Ok(Self {
            solver,
            query,
            goals,
            free: [FreeMoves::new(puzzle, &query.goal.free)?, FreeMoves::new(puzzle, &[])?],
        })
    }

    /// Free moves come before it if it `opens` the solution.
    fn stage(&self, number: usize, start: &State, opens: bool) -> Result<OneStage<'_>, Failure> {
        let is_last = number + 1 == self.goals.len();
        let goal = StageGoal {
            engines: &self.solver.engines,
            query: Query { goal: self.goals[number].0, ..self.query },
            free: [opens, is_last].map(|is_free| &self.free[usize::from(!is_free)]),
            is_last,
        };
        OneStage::new(goal, start)
    }

    /// Finishes the solution in hand in each way that is wanted. Whether more are.
    fn extend(
        &self,
        so_far: &mut Gathered<'_>,
        start: &State,
        slack: u64,
    ) -> Result<bool, Failure> {
        let (puzzle, options, number) =
            (&self.solver.engines.puzzle, &*self.solver.options, so_far.stages.len());
        let spent: u64 =
            so_far.stages.iter().map(|own| puzzle.cost(&so_far.moves[own.moves.clone()])).sum();
        let most_cost = self.query.deadline.most_cost;
        let deadline = self.query.deadline.up_to(if most_cost == u64::MAX {
            most_cost
        } else {
            most_cost - spent
        });
        if self.goals.len() > 1 {
            deadline.explain(|| format!("stage {}: {}", number + 1, self.goals[number].1));
        }
        let stage = self.stage(number, start, number == 0)?;
        let (target, outcome) = match options.needs_no_proof() {
            true => short_in_turn(&stage, deadline, self.goals.len() - number)?,
            false => stage.cheapest(deadline)?,
        };
        if number == 0 {
            so_far.first_bound = outcome.lower_bound;
        }
        let (lower_bound, halt) = (outcome.lower_bound, outcome.status.halt());
        let found = outcome.moves().map(<[Move]>::to_vec);
        if found.is_none() || halt.is_some() {
            // A limit says more than a dead end.
            so_far.setback.take_if(|own| own.1.status == Status::Unsolvable && halt.is_some());
            so_far.setback.get_or_insert((number, outcome));
        }
        let Some(found) = found else { return Ok(halt.is_none_or(|halt| halt == Halt::Depth)) };
        let mut wants_more = true;
        let mut take = |target: &Target<'_>, moves: &[Move], end: &State| {
            let (before, first) = (so_far.moves.len(), so_far.moves.len() + target.opening.len());
            so_far.moves.extend(target.opening.iter().chain(moves));
            so_far.stages.push(Stage {
                goal: self.goals[number].1.clone(),
                moves: first..first + moves.len(),
                lower_bound,
            });
            wants_more = match stage.goal.is_last {
                true => self.finish(so_far, stage.goal.ending(end).ok_or_else(internal_fault)?)?,
                false => self.extend(
                    so_far,
                    end,
                    slack.saturating_sub(puzzle.cost(moves) - lower_bound),
                )?,
            };
            so_far.moves.truncate(before);
            so_far.stages.truncate(number);
            Ok(wants_more)
        };
        if options.listing().0 == Wanted::Any || halt.is_some() {
            let target = &stage.targets[target];
            return Ok(
                take(target, &found, &puzzle.apply(&target.start, &found)?)? && halt.is_none()
            );
        }
        // A stage that is solved already has no moves, unless it is the last.
        let slack = if found.is_empty() && !stage.goal.is_last { 0 } else { slack };
        match stage.each(deadline, &mut lower_bound.clone(), Some(slack), &mut take) {
            Err(Failure::Halted(Halt::Depth)) => {
                _ = so_far.setback.get_or_insert((number, Outcome::stopped(Halt::Depth, 0)))
            }
            ended => ended?,
        }
        Ok(wants_more)
    }

    /// Replays the solution in hand, and keeps it. Whether more are wanted.
    fn finish(&self, so_far: &mut Gathered<'_>, ending: &[Move]) -> Result<bool, Failure> {
        let (puzzle, stages) = (&self.solver.engines.puzzle, &so_far.stages);
        let moves = [&so_far.moves, ending].concat();
        let is_sound = |(number, Stage { moves: span, lower_bound, .. }): (usize, &Stage)| {
            let (own, end) = (
                &moves[span.clone()],
                if number + 1 == stages.len() { moves.len() } else { span.end },
            );
            own.iter().all(|step| puzzle.moves().rules[step.index()].searched)
                && puzzle.cost(own) >= *lower_bound
                && puzzle
                    .apply(self.query.start, &moves[..end])
                    .is_ok_and(|end| self.goals[number].0.accepts(&end))
        };
        if !stages.iter().enumerate().all(is_sound) {
            return Err(internal_fault().into());
        }
        so_far.memory.resize(
            so_far.memory.bytes() + bytes_of(&moves) + size_of_val(&stages[..]) as u64 + 64,
        )?;
        // Solutions of several stages are sorted at the end.
        so_far.listener.filter(|_| stages.len() == 1).inspect(|listener| listener(&moves, stages));
        so_far.solutions.push((moves, stages.clone()));
        Ok(so_far.solutions.len() < self.solver.options.listing().1)
    }

    /// No way from the start to the last goal costs less, whatever stages it has.
    fn lower_bound(&self, first_bound: u64) -> u64 {
        let (puzzle, first, last) = (&self.solver.engines.puzzle, self.goals[0].0, self.query.goal);
        let is_within = |pattern: &Vec<_>| {
            State::of_pattern(pattern).is_some_and(|state| first.accepts(&state))
        };
        let is_whole = last.subgroups.is_empty() && last.free.is_empty() && last.wildcards == 0;
        if self.goals.len() == 1 || (is_whole && last.patterns.iter().all(is_within)) {
            first_bound
        } else if last.free.is_empty() && !last.accepts(self.query.start) {
            puzzle.least_cost()
        } else {
            0
        }
    }

    /// The answer where a stage was unsolvable from where the one before ended.
    fn dead_end(
        &self,
        number: usize,
        outcome: Outcome,
        lower_bound: u64,
    ) -> Result<Outcome, Failure> {
        if number == 0 {
            return Ok(outcome);
        }
        let direct = self.stage(number, self.query.start, true)?.short(self.query.deadline)?.1;
        Ok(match direct.status {
            Status::Unsolvable => direct,
            _ => Outcome::stopped(Halt::Stage, lower_bound),
        })
    }
}

/// A stage gets its share of the time, and more only if it has no solution by then.
fn short_in_turn<'a>(
    stage: &OneStage<'a>,
    deadline: Deadline<'a>,
    stages_left: usize,
) -> Result<(usize, Outcome), Failure> {
    let found = stage.short(
        deadline.time_left().map_or(deadline, |time| deadline.within(time / stages_left as u32)),
    )?;
    match found.1.status == Status::Stopped(Halt::Time) && deadline.check().is_ok() {
        true => stage.short(deadline),
        false => Ok(found),
    }
}

pub(super) fn answer(
    solver: &Solver,
    query: Query<'_>,
    listener: Option<Listener<'_>>,
) -> Result<Outcome> {
    let (route, puzzle) = (Route::new(solver, query)?, &solver.engines.puzzle);
    let (solutions, moves, stages, first_bound, setback) = Default::default();
    let memory = solver.engines.context.budget.reserve(0)?;
    let mut so_far = Gathered { listener, solutions, memory, moves, stages, first_bound, setback };
    match route.extend(&mut so_far, query.start, solver.options.listing().2) {
        Ok(_) => {}
        Err(Failure::Halted(halt)) => {
            so_far.setback = Some((so_far.stages.len(), Outcome::stopped(halt, 0)))
        }
        Err(Failure::Error(error)) => return Err(error),
    }
    let Gathered { mut solutions, setback, .. } = so_far;
    let cost = |(moves, stages): &(Vec<Move>, Vec<Stage>)| {
        stages.iter().map(|own| puzzle.cost(&moves[own.moves.clone()])).sum::<u64>()
    };
    solutions.cold_sort_by_key(cost);
    let (lower_bound, cheapest) =
        (route.lower_bound(so_far.first_bound), solutions.first().map(cost));
    let (number, halt) =
        setback.as_ref().map_or((0, None), |(number, own)| (*number, own.status.halt()));
    let mut outcome = match (cheapest, halt, setback) {
        (Some(cost), None, _) if cost == lower_bound => Outcome::bare(Status::Optimal, cost),
        (Some(_), halt, _) => Outcome {
            reason: halt.map(|halt| halt.to_string()),
            ..Outcome::bare(Status::Found(halt), lower_bound)
        },
        (None, Some(halt), _) => Outcome::stopped(halt, lower_bound),
        (None, None, Some((_, unsolvable))) => {
            match route.dead_end(number, unsolvable, lower_bound) {
                Err(Failure::Halted(halt)) => Outcome::stopped(halt, lower_bound),
                outcome => outcome?,
            }
        }
        (None, None, None) => return Err(internal_fault()),
    };
    if let Some((reason, (goal, _))) =
        outcome.reason.as_mut().zip(route.goals.get(number)).filter(|_| route.goals.len() > 1)
    {
        let name = goal.name.as_ref().map_or(String::new(), |name| format!(" ({name})"));
        *reason = format!("in stage {}{name}, {reason}", number + 1);
    }
    (outcome.solutions, outcome.stages) = solutions.into_iter().unzip();
    Ok(outcome)
}

/// `None` if only a search would tell.
pub(super) fn solvable(solver: &Solver, query: Query<'_>) -> Result<Option<bool>> {
    let route = Route::new(solver, query)?;
    let stage = match route.stage(route.goals.len() - 1, query.start, true) {
        Err(Failure::Halted(_)) => return Ok(None),
        stage => stage?,
    };
    let verdict = Verdict::any(
        stage
            .branches()
            .map(|(number, branch)| {
                let own = Query {
                    start: &branch.view(&stage.targets[number].start),
                    goal: &branch.goal,
                    ..query
                };
                let verdict =
                    branch.engines.verdict(own, Structure::MOST_STEPS).unwrap_or(Verdict::Unknown);
                let is_sure =
                    verdict != Verdict::Solvable || (branch.is_exact() && route.goals.len() == 1);
                if is_sure { verdict } else { Verdict::Unknown }
            })
            .chain([Verdict::Unsolvable(String::new())]),
    );
    Ok((verdict != Verdict::Unknown).then_some(verdict == Verdict::Solvable))
}

/// For each stage in turn, as the solved state is held.
pub(super) fn build_tables(solver: &Solver, query: Query<'_>) -> Result<Vec<CachedTable>> {
    let (engines, fast) = (&solver.engines, solver.options.needs_no_proof());
    if query.goal.is_plain() {
        return engines.build_tables(
            &engines.facing.narrow(&engines.puzzle, query.start, query.goal),
            fast,
            query.deadline,
        );
    }
    let (route, mut tables) = (Route::new(solver, query)?, Vec::<CachedTable>::new());
    for number in 0..route.goals.len() {
        for (_, branch) in route.stage(number, query.start, false)?.branches() {
            let mut new = branch.engines.build_tables(&branch.goal, fast, query.deadline)?;
            new.retain(|own| tables.iter().all(|known| known.path != own.path));
            tables.extend(new);
        }
    }
    Ok(tables)
}
