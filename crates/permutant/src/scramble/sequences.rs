//! The moves that go with a dealt state: its cheapest solutions, a short one, or a way to make it.

use std::num::NonZeroUsize;

use super::dealer::Dealer;
use super::pack::{Dealt, Pack};
use crate::error::{Error, ErrorKind, Result};
use crate::options::{Context, Options, Wanted};
use crate::puzzle::{Goal, Move, State};
use crate::resources::{Deadline, Halt, Threads};
use crate::solver::{Outcome, Solver, Status};
use crate::table::Cache;

/// The effort for a short sequence, unless the options give one.
const USUAL_EFFORT: u64 = 3;
/// The least for the first that is not proved cheapest. It also builds the tables that serve the rest.
const FIRST_EFFORT: u64 = 56;
/// An effort that finds nothing is tried again, this many times as great.
const GREATER: u64 = 4;

pub(super) struct Sequences {
    exact: Solver,
    /// It has one thread and no cache, and counts its work, so the same inputs in the same order get the same
    /// answers on any machine.
    fast: Solver,
    /// Tells only whether there is a solution, so the order of its inputs does not matter.
    any: Solver,
    effort: u64,
    has_tables: bool,
}

impl Sequences {
    pub fn new(dealer: &Dealer, pack: &Pack, effort: Option<u64>) -> Self {
        let (puzzle, context) = (dealer.puzzle(), dealer.context());
        let plain = Options { max_depth: None, ..context.options.clone() };
        let exact = Options {
            wanted: if pack.solutions.is_some() { Wanted::All } else { Wanted::First },
            // One more than are wanted shows that there are too many.
            limit: pack.solutions.map(|wanted| wanted.saturating_add(1)),
            ..plain.clone()
        };
        let any = context.beside(Options { fast: true, ..plain.clone() });
        let fast = context.beside(Options { fast: true, cache: Cache::Off, ..plain });
        let fast = Context { threads: Threads::new(NonZeroUsize::new(1)).into(), ..fast };
        Self {
            exact: Solver::within(puzzle, context.beside(exact)),
            fast: Solver::within(puzzle, fast),
            any: Solver::within(puzzle, any),
            effort: effort.unwrap_or(USUAL_EFFORT).max(1),
            has_tables: false,
        }
    }

    /// Any solution shows that, where the cheapest might take for ever.
    pub fn is_solvable(
        &self,
        dealer: &Dealer,
        state: &State,
        deadline: Deadline<'_>,
    ) -> Result<bool> {
        let (start, goal) = dealer.ends(state);
        let solve = || solve_somehow(&self.any, (start, &goal), 1, deadline);
        Ok(dealer.context().threads.resting(solve)?.status != Status::Unsolvable)
    }

    /// Solves `dealt` exactly if `pack` needs that, and tells whether it has as many solutions as are wanted.
    pub fn grade(
        &self,
        (dealer, pack): (&Dealer, &Pack),
        dealt: &mut Dealt,
        waiting: usize,
        deadline: Deadline<'_>,
    ) -> Result<bool> {
        if pack.solutions.is_none() && !(pack.with_solution && pack.is_graded()) {
            return Ok(true);
        }
        let (start, goal) = dealer.ends(&dealt.state);
        let solve = || {
            self.exact.solve_with((start, &goal), waiting, |own| own.time = deadline.time_left())
        };
        // The solver counts this thread as busy by itself.
        let Outcome { status, mut solutions, lower_bound, .. } =
            dealer.context().threads.resting(solve)?;
        status.halt().map_or(Ok(()), Err)?;
        let is_wanted = pack.solutions.map_or(1, NonZeroUsize::get) == solutions.len();
        dealt.distance = Some(lower_bound);
        dealt.solution = (is_wanted && pack.with_solution).then(|| solutions.swap_remove(0));
        Ok(is_wanted)
    }

    /// Gives `dealt` the sequences that `pack` wants and it lacks, and no others.
    pub fn complete(&mut self, (dealer, pack): (&Dealer, &Pack), dealt: &mut Dealt) -> Result<()> {
        let (puzzle, source, deadline) =
            (dealer.puzzle(), dealer.source(), dealer.context().deadline());
        if pack.with_solution && dealt.solution.is_none() {
            let (start, goal) = dealer.ends(&dealt.state);
            let outcome = self.short((start, &goal), deadline)?;
            dealt.distance = (outcome.status == Status::Optimal).then_some(outcome.lower_bound);
            dealt.solution = outcome.solutions.into_iter().next();
        }
        if !pack.with_moves {
            dealt.moves = None;
            return Ok(());
        }
        let makes = |moves: &Vec<Move>| {
            moves.windows(2).all(|pair| puzzle.may_follow(Some(pair[0]), pair[1]))
                && puzzle.apply(source, moves).as_ref() == Ok(&dealt.state)
        };
        // Only a solution that ends at the very start, facing as that does, is undone by a way from there.
        let known = dealt.solution.clone();
        let known = if dealer.outwards { known } else { known.and_then(|own| puzzle.undone(&own)) };
        let mut moves = dealt.moves.take().or(known.filter(makes));
        // Backwards, all share one goal, and so its tables. A guard may let a move go one way only.
        if moves.is_none()
            && puzzle.capabilities().is_unguarded
            && puzzle.undone(&puzzle.search_moves()).is_some()
        {
            let outcome = self.short((&dealt.state, &source.into()), deadline)?;
            moves = outcome.moves().and_then(|moves| puzzle.undone(moves)).filter(makes);
        }
        if moves.is_none() {
            moves = self.short((source, &Goal::from(&dealt.state)), deadline)?.solutions.pop();
        }
        let Some(moves) = moves.filter(makes) else {
            let state = puzzle.format_state(&dealt.state);
            let error =
                Error::new(ErrorKind::Usage, format!("no moves make {state} of the solved state"));
            return Err(error.with_help("deal states in place of moves, or deal them from a start"));
        };
        dealt.moves = Some(puzzle.priced(source, &moves));
        Ok(())
    }

    /// A short solution, or the proof that there is none.
    fn short(&mut self, ends: (&State, &Goal), deadline: Deadline<'_>) -> Result<Outcome> {
        let effort = self.effort.max(if self.has_tables { 0 } else { FIRST_EFFORT });
        let outcome = solve_somehow(&self.fast, ends, effort, deadline)?;
        self.has_tables |= outcome.status == Status::Found(None);
        Ok(outcome)
    }
}

/// With ever more effort, until there is a solution or the proof that there is none.
fn solve_somehow(
    solver: &Solver,
    ends: (&State, &Goal),
    mut effort: u64,
    deadline: Deadline<'_>,
) -> Result<Outcome> {
    loop {
        let limit =
            |own: &mut Options| (own.effort, own.time) = (Some(effort), deadline.time_left());
        let outcome = solver.solve_with(ends, 0, limit)?;
        match outcome.status.halt() {
            None => return Ok(outcome),
            Some(Halt::Effort) => effort = effort.saturating_mul(GREATER),
            Some(halt) => return Err(halt.into()),
        }
    }
}
