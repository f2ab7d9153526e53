//! One stage from one start, as searches that the engines take.

use std::borrow::Cow;
use std::sync::{Arc, Mutex};

use super::Failure;
use super::free::FreeMoves;
use crate::analysis::{Cosets, Merging, Structure};
use crate::error::{Error, ErrorKind, Result};
use crate::options::{Options, Wanted};
use crate::perm::ColdSort;
use crate::puzzle::{Goal, Move, Puzzle, State};
use crate::resources::{Deadline, Halt, Quota, Stop};
use crate::runtime::lock;
use crate::search::{Finding, Oracle, Query};
use crate::solver::{Engines, Outcome, Status};

/// What a solver keeps for goals that are not plain.
#[derive(Debug, Default)]
pub(in crate::solver) struct Derived {
    cosets: Mutex<Vec<Arc<Cosets>>>,
    engines: Mutex<Vec<Arc<Engines>>>,
}

/// A plain goal, of the puzzle or of a merged one.
pub(super) struct Branch {
    pub engines: Arc<Engines>,
    pub goal: Goal,
    merging: Option<(Arc<Cosets>, Arc<Merging>)>,
}

pub(super) struct Target<'a> {
    /// The free moves that led to the start.
    pub opening: &'a [Move],
    pub start: State,
    /// The stage is solved where any of them is, or if one is not exact, only there.
    pub branches: Vec<Branch>,
    pub stage: StageGoal<'a>,
}

#[derive(Clone, Copy)]
pub(super) struct StageGoal<'a> {
    pub engines: &'a Arc<Engines>,
    pub query: Query<'a>,
    /// The moves that are free before it, and after it.
    pub free: [&'a FreeMoves<'a>; 2],
    pub is_last: bool,
}

impl Branch {
    pub fn is_exact(&self) -> bool {
        self.merging.as_ref().is_none_or(|(_, merging)| merging.is_exact)
    }

    pub fn is_merged(&self) -> bool {
        self.merging.is_some()
    }

    /// `state` as its engines see it.
    pub fn view<'s>(&self, state: &'s State) -> Cow<'s, State> {
        self.merging.as_ref().map_or(Cow::Borrowed(state), |(cosets, merging)| {
            Cow::Owned(cosets.merged(merging, state))
        })
    }
}

impl<'a> StageGoal<'a> {
    pub fn target(self, opening: &'a [Move], start: State) -> Result<Target<'a>, Failure> {
        let (Engines { puzzle, context, derived, .. }, goal) = (&**self.engines, self.query.goal);
        let mut branches = Vec::new();
        if !goal.patterns.is_empty() {
            branches.push(self.plain_branch(&start, goal)?);
        }
        let quota = &mut Quota::new(Structure::MOST_STEPS, &context.budget, self.query.deadline);
        for subgroup in &goal.subgroups {
            let (mut known, free) =
                (self.query.deadline.lock(&derived.cosets)?, self.free[1].moves);
            let cosets =
                match known.iter().find(|own| own.subgroup == *subgroup && own.free == free) {
                    Some(cosets) => cosets.clone(),
                    None => {
                        let cosets = Arc::new(Cosets::new(puzzle, subgroup, free, quota)?);
                        known.push(cosets.clone());
                        cosets
                    }
                };
            drop(known);
            branches.extend(cosets.mergings(&start, quota)?.into_iter().map(|merging| Branch {
                engines: self.engines_of(&merging.puzzle),
                goal: merging.goal.clone(),
                merging: Some((cosets.clone(), merging)),
            }));
        }
        for branch in &branches {
            branch.engines.check_engine(Query {
                start: &branch.view(&start),
                goal: &branch.goal,
                ..self.query
            })?;
        }
        Ok(Target { opening, start, branches, stage: self })
    }

    /// For the patterns of `goal`.
    pub fn plain_branch(self, start: &State, goal: &Goal) -> Result<Branch> {
        let (engines, mut goal) = (self.engines_of(&self.engines.puzzle), goal.clone());
        (goal.subgroups, goal.earlier, goal.free) = Default::default();
        goal.patterns = engines
            .puzzle
            .closure(goal.patterns, self.free[1].moves, usize::MAX)
            .ok_or_else(|| {
                Error::new(ErrorKind::Usage, "the free moves make too many goals")
                    .with_help("name fewer")
            })?;
        let goal = engines.facing.narrow(&engines.puzzle, start, &goal).into_owned();
        Ok(Branch { engines, goal, merging: None })
    }

    /// Engines that give any one cheapest solution.
    fn engines_of(self, puzzle: &Puzzle) -> Arc<Engines> {
        let Engines { context, derived, slack, .. } = &**self.engines;
        if puzzle.is(&self.engines.puzzle)
            && context.options.wanted == Wanted::Any
            && slack.is_none()
        {
            return self.engines.clone();
        }
        let known = &mut *lock(&derived.engines);
        let place = known
            .iter()
            .position(|own| own.puzzle.is(puzzle) || own.puzzle.setup() == puzzle.setup());
        let place = place.unwrap_or_else(|| {
            let options = Options { wanted: Wanted::Any, ..context.options.clone() };
            known.push(Engines::within(puzzle, context.beside(options)).into());
            known.len() - 1
        });
        known[place].clone()
    }

    /// The free moves after which `state` meets the goal, if there are any such.
    pub fn ending(self, state: &State) -> Option<&'a [Move]> {
        let meets = |word: &&Vec<Move>| {
            self.engines.puzzle.apply(state, word).is_ok_and(|end| self.query.goal.accepts(&end))
        };
        self.free[1].words.iter().find(meets).map(Vec::as_slice)
    }
}

impl Oracle for Target<'_> {
    type Error = Failure;

    fn accepts(&self, state: &State) -> bool {
        self.branches.iter().any(|branch| branch.goal.accepts(&branch.view(state)))
    }

    fn solve(&self, state: &State, deadline: Deadline<'_>) -> Result<Finding, Failure> {
        let searches = Vec::from_iter(self.branches.iter().map(|branch| (state, branch)));
        let query = Query { deadline: deadline.quiet(), ..self.stage.query };
        let (_, Outcome { status, solutions, lower_bound, .. }) =
            cheapest(&searches, query, Engines::answer)?;
        Ok(match status.halt() {
            Some(halt) => Finding::Halted { halt, lower_bound },
            None if solutions.is_empty() => Finding::Unsolvable(String::new()),
            None => Finding::Solved(solutions),
        })
    }

    /// What goes on from the end of a stage belongs to the next.
    fn allows(&self, path: &[Move], state: &State, ends: bool) -> bool {
        let StageGoal { free, is_last, query, .. } = self.stage;
        !path.split_last().is_some_and(|(&last, rest)| free[0].is_free_beside(last, rest))
            && (ends || is_last || !(self.accepts(state) && query.goal.accepts(state)))
    }
}

/// The cheapest solution of any of `searches`, and which that is. The one with the lowest bound goes
/// on, as far as the next lowest.
pub(super) fn cheapest(
    searches: &[(&State, &Branch)],
    query: Query<'_>,
    search: fn(&Engines, Query<'_>) -> Result<Outcome>,
) -> Result<(usize, Outcome)> {
    let mut open = Vec::from_iter((0..searches.len()).map(|number| (0, number)));
    let mut unsolvable = (0, Outcome::bare(Status::Unsolvable, 0));
    while let Some(&(bound, number)) = open.first() {
        let ((start, branch), rival) =
            (searches[number], open.get(1).map_or(u64::MAX, |own| own.0));
        // A tie goes to the earlier search, which has the fewer free moves.
        let yields = open.get(1).is_some_and(|own| own.1 < number);
        let deadline = query.deadline.up_to(rival - u64::from(yields));
        let own = Query { start: &branch.view(start), goal: &branch.goal, deadline, ..query };
        let mut outcome = search(&branch.engines, own)?;
        match outcome.status {
            Status::Unsolvable if unsolvable.1.reason.is_none() => {
                unsolvable = (open.remove(0).1, outcome)
            }
            Status::Unsolvable => _ = open.remove(0),
            Status::Optimal if outcome.lower_bound <= deadline.most_cost => {
                return Ok((number, outcome));
            }
            status if status.halt().is_none_or(|halt| halt == Halt::Depth) => {
                open[0].0 = outcome.lower_bound.max(deadline.most_cost.saturating_add(1));
                open.cold_sort();
                if open[0].0 > query.deadline.most_cost || open[0].0 == u64::MAX {
                    return Ok((number, Outcome::stopped(Halt::Depth, open[0].0)));
                }
            }
            _ => {
                outcome.lower_bound = outcome.lower_bound.max(bound).min(rival);
                return Ok((number, outcome));
            }
        }
    }
    Ok(unsolvable)
}

impl From<Stop> for Failure {
    fn from(stop: Stop) -> Self {
        match stop {
            Stop::Spent => crate::analysis::too_large().into(),
            Stop::Halted(halt) => halt.into(),
        }
    }
}
