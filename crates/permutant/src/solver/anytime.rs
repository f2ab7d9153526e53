//! A short solution soon: how one input's time is shared between the methods that find solutions
//! and the exact engines, which give the lower bound and may find the proof.

use std::ops::ControlFlow::{self, Break, Continue};
use std::time::Duration;

use super::outcome::Outcome;
use super::outlook::Gap;
use super::plan::{ANALYSIS, FIRST_STEPS, refusal};
use super::scheduler::Scheduler;
use super::{Engines, shortening};
use crate::analysis::{Structure, Verdict};
use crate::error::Result;
use crate::options::{Engine, USUAL_TIME};
use crate::puzzle::{Move, Puzzle};
use crate::resources::{Deadline, Halt, Stop};
use crate::search::{Best, Finding, Query, Suboptimal, cancel};

/// The exact engines get one part in this many where a proof looks out of reach.
const EXACT_PARTS: u32 = 12;
/// The most that they get before there is a solution.
const FIRST_TURN: Duration = Duration::from_millis(80);
/// The methods get one part in this many to show how short a solution may be.
const TRIAL_PARTS: u32 = 20;
/// With less time, that would show too little.
const LEAST_TRIAL: Duration = Duration::from_millis(20);
/// Each turn of the methods starts anew, so one that is repeated is this many times as long.
const LONGER: u32 = 4;
/// Where the methods lack memory, a proof is waited for only if it may come within this time.
const PATIENCE: Duration = Duration::from_secs(60);
/// Cancelling moves, replaying them and printing them take about as long as this many replays.
const CLOSING_REPLAYS: u32 = 6;

/// Breaks with a finding that settles the input, or with none if the best solution known does.
type Flow<T = ()> = ControlFlow<Option<Finding>, T>;

struct Anytime<'a> {
    engines: &'a Engines,
    query: Query<'a>,
    best: &'a Best<'a>,
    exact: Scheduler<'a>,
    time: Duration,
    /// Runs out when improving should end. The query's own deadline may have no end.
    planned: Deadline<'a>,
    /// The time that the exact engines have had.
    spent: Duration,
    /// What ended their last turn.
    halt: Halt,
    /// Whether the methods have lacked the memory for a solution.
    is_starved: bool,
}

pub(super) fn answer(engines: &Engines, query: Query<'_>) -> Result<Outcome> {
    let puzzle = &engines.puzzle;
    let best = &Best::new(puzzle).shown_by(query.deadline.control);
    let time = query.deadline.time_left().unwrap_or(USUAL_TIME);
    let plan = engines.make_room_for_lists().map_or(Vec::new(), |()| engines.plan(query));
    let mut exact = engines.scheduler(plan, best);
    exact.takes_best = true;
    let (planned, spent) = (query.deadline.within(time), Duration::ZERO);
    let mut anytime = Anytime {
        engines,
        query,
        best,
        exact,
        time,
        planned,
        spent,
        halt: Halt::Time,
        is_starved: false,
    };
    best.raise_floor(puzzle.least_cost());
    undone(puzzle, query)
        .into_iter()
        .for_each(|moves| best.offer(cancel(puzzle, query, moves, &engines.context.budget)));
    // A board with one blank has a better bound of its own.
    if engines.sliding(puzzle.goal()).is_err() {
        best.raise_floor(
            engines.general.lower_bound(Query { deadline: planned.within(time / 2), ..query }),
        );
    }
    if let Break(Some(finding)) = anytime.run() {
        query.deadline.note_engine(anytime.exact.decider.unwrap_or(ANALYSIS));
        return Outcome::checked(finding, puzzle, query, 0);
    }
    let has_failed = anytime.halt == Halt::Memory && !anytime.is_starved && best.cost() == u64::MAX;
    let objection = match query.engine {
        Engine::Auto => None,
        Engine::Suboptimal => has_failed.then_some("its methods find no solution"),
        _ => anytime.exact.objection,
    };
    if let Some(why) = objection {
        return Err(refusal(query.engine, why));
    }
    query.deadline.note_engine(Engine::Suboptimal.name());
    let halt = anytime.halt;
    let halt = match query.deadline.check() {
        _ if best.floor() > query.deadline.most_cost => Halt::Depth,
        Ok(()) | Err(Halt::Time) if anytime.is_starved && best.cost() == u64::MAX => Halt::Memory,
        checked => checked.err().unwrap_or(halt),
    };
    Ok(Outcome::of_best(best, halt, puzzle, query)?.proved_if_tight(puzzle).needing_no_proof())
}

/// The moves that the start was given as, undone, if that is a solution.
fn undone(puzzle: &Puzzle, Query { start, goal, .. }: Query<'_>) -> Option<Vec<Move>> {
    let moves = puzzle.priced(start, &puzzle.undone(start.history.0.as_ref()?)?);
    let may_follow = moves.windows(2).all(|pair| puzzle.successions().allows(pair[0], pair[1]));
    (may_follow && goal.accepts(&puzzle.apply(start, &moves).ok()?)).then_some(moves)
}

impl<'a> Anytime<'a> {
    fn run(&mut self) -> Flow {
        let is_solvable = self.judge()?;
        // A board's first solution cannot be made in turns.
        if is_solvable && self.engines.puzzle.board().is_some() {
            self.begin(self.query.deadline)?;
        } else {
            self.begin_in_turns(is_solvable)?;
        }
        let mut can_improve = self.best.cost() < u64::MAX;
        // A long trial comes after shorter ones, in case it is interrupted.
        let trials = std::iter::successors(Some(self.time / TRIAL_PARTS), |&trial| {
            (trial > USUAL_TIME).then(|| trial / LONGER.pow(2))
        });
        for trial in Vec::from_iter(trials).into_iter().rev() {
            if can_improve && trial >= LEAST_TRIAL {
                self.improve(self.within(trial))?;
            }
        }
        if can_improve {
            self.try_for_proof()?;
            can_improve = self.improve(self.within(self.time))?;
        }
        if self.has_solution() {
            return self.polish();
        }
        self.insist(can_improve || self.best.cost() == u64::MAX)?;
        self.polish()
    }

    /// Where a first solution is long in coming, the input may yet be only a few moves from solved;
    /// or have no solution, which only the exact engines can find out.
    fn begin_in_turns(&mut self, is_solvable: bool) -> Flow {
        let mut turn = self.time.min(USUAL_TIME) / 4;
        while self.begin(self.query.deadline.within(turn))? && self.best.cost() == u64::MAX {
            let share = if is_solvable { turn / LONGER } else { turn };
            if self.halt != Halt::Memory {
                self.prove(self.query.deadline.within(share))?;
            }
            turn = turn.saturating_mul(LONGER);
        }
        Continue(())
    }

    /// Cancels moves, and gives any time that the methods have left to the exact engines: for
    /// stretches of the solution, unless the whole of it looks within reach.
    fn polish(&mut self) -> Flow {
        let Engines { puzzle, context, .. } = self.engines;
        if let Some(moves) = self.best.moves() {
            let left = self.query.deadline.remaining().saturating_sub(self.replays(2));
            let query = Query { deadline: self.query.deadline.within(left), ..self.query };
            self.best.offer(cancel(puzzle, query, moves, &context.budget));
        }
        self.go_on()?;
        let deadline = self.within(self.time);
        if !self.has_solution() || deadline.remaining() < self.time / TRIAL_PARTS {
            Continue(())
        } else if self.is_within_reach(deadline.remaining()) {
            self.prove(deadline)
        } else {
            shortening::improve(self.engines, Query { deadline, ..self.query }, self.best);
            Continue(())
        }
    }

    fn is_within_reach(&self, time: Duration) -> bool {
        let gap = Gap { floor: self.best.floor(), cost: self.best.cost(), spent: self.spent };
        self.engines.outlook(self.query).is_within_reach(gap, time)
    }

    /// Whether the goal is known to be within reach. An easy input waits for no costly verdict.
    fn judge(&mut self) -> Flow<bool> {
        let (mut steps, mut turn) = (FIRST_STEPS, FIRST_TURN.min(self.time / EXACT_PARTS));
        loop {
            let verdict = self.engines.verdict(self.query, steps);
            if let Ok(Verdict::Unsolvable(reason)) = verdict {
                return Break(Some(Finding::Unsolvable(reason)));
            }
            if turn > self.spent {
                self.prove(self.query.deadline.within(turn - self.spent))?;
            }
            if verdict != Err(Stop::Spent) || steps >= Structure::MOST_STEPS {
                return Continue(verdict == Ok(Verdict::Solvable));
            }
            if self.query.deadline.time_left().is_none() {
                turn = Duration::from_nanos(steps);
            }
            steps = Structure::MOST_STEPS.min(8 * steps);
        }
    }

    /// Gives the exact engines half of the time that is left if that may be enough, or else the
    /// rest of their share.
    fn try_for_proof(&mut self) -> Flow {
        let half = self.within(self.time).remaining() / 2;
        let turn = match self.is_within_reach(half) {
            true => half,
            false => (self.time / EXACT_PARTS).saturating_sub(self.spent),
        };
        if turn > self.spent / 2 { self.prove(self.within(turn)) } else { Continue(()) }
    }

    /// Goes on until there is some solution, in ever longer turns while both sides can.
    fn insist(&mut self, mut can_find: bool) -> Flow {
        let mut turn = self.time / 2;
        while !self.has_solution() {
            if can_find {
                let deadline = self.query.deadline.within(turn);
                can_find = match self.best.cost() {
                    u64::MAX => self.begin(deadline)?,
                    _ => self.improve(deadline)?,
                };
            }
            match (self.has_solution(), self.halt == Halt::Memory, can_find) {
                (true, ..) | (_, true, false) => break,
                (_, true, true) => {}
                (_, false, true) => self.prove(self.query.deadline.within(turn))?,
                (_, false, false) if self.is_starved && !self.is_within_reach(PATIENCE) => {
                    return self.prove(self.planned);
                }
                (_, false, false) => return self.prove(self.query.deadline),
            }
            turn = turn.saturating_mul(LONGER);
        }
        Continue(())
    }

    /// A turn of the exact engines, which look only for what would be better.
    fn prove(&mut self, deadline: Deadline<'a>) -> Flow {
        let began = deadline.elapsed();
        match self.exact.run(deadline) {
            Finding::Halted { halt, .. } => self.halt = halt,
            finding => return Break(Some(finding)),
        }
        self.spent += deadline.elapsed() - began;
        self.go_on()
    }

    /// As for [`improve`](Self::improve).
    fn begin(&mut self, deadline: Deadline<'a>) -> Flow<bool> {
        deadline.explain(|| "suboptimal runs, as there is no solution yet".into());
        let halt = self.use_method(deadline, Suboptimal::begin)?;
        self.is_starved = halt == Some(Halt::Memory);
        Continue(halt == Some(Halt::Time))
    }

    /// Whether more time might have given more.
    fn improve(&mut self, deadline: Deadline<'a>) -> Flow<bool> {
        deadline
            .explain(|| format!("suboptimal runs, to improve on a cost of {}", self.best.cost()));
        let halt = self.use_method(deadline, |fast, query, best| {
            query.deadline.check()?;
            fast.improve(query, best)?;
            // A method that plans its time ends a little before that does.
            query.deadline.check()
        })?;
        Continue(halt == Some(Halt::Time))
    }

    fn use_method(
        &mut self,
        deadline: Deadline<'_>,
        method: fn(&Suboptimal, Query<'_>, &Best<'_>) -> Result<(), Halt>,
    ) -> Flow<Option<Halt>> {
        let Self { engines, query, best, .. } = *self;
        let attempt = || method(engines.fast()?, Query { deadline, ..query }, best);
        let mut result = attempt();
        if result == Err(Halt::Memory) {
            self.exact.release();
            result = attempt();
        }
        self.go_on()?;
        Continue(result.err())
    }

    fn go_on(&self) -> Flow {
        let Query { deadline, .. } = self.query;
        let is_settled = self.best.is_optimal() || self.best.floor() > deadline.most_cost;
        if is_settled || deadline.check().is_err() { Break(None) } else { Continue(()) }
    }

    fn has_solution(&self) -> bool {
        self.best.cost() < u64::MAX && self.best.cost() <= self.query.deadline.most_cost
    }

    fn replays(&self, count: u32) -> Duration {
        self.best.replay_time(self.query) * count
    }

    /// A turn of at most `time`, which leaves enough of the plan to hand the solution over.
    fn within(&self, time: Duration) -> Deadline<'a> {
        let closing = self.replays(CLOSING_REPLAYS) + self.time / 100;
        self.planned.within(time.min(self.planned.remaining().saturating_sub(closing)))
    }
}
