//! Answers from a table of every state's distance, for puzzles that fit in memory.
//!
//! Another search goes first, in turns whose time pays for the table (`account`). After that an
//! answer is a walk downhill (`walk`). Targets that differ only in the names of their pieces share
//! one table.

mod account;
#[cfg(test)]
mod tests;
mod turns;
mod walk;

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use account::{Account, Site, nanoseconds};
use turns::Turns;

use super::{Finding, Query};
use crate::analysis::{Anatomy, Skeleton, Structure, Verdict};
use crate::enumerate::{Dense, shape};
use crate::error::Result;
use crate::options::Context;
use crate::puzzle::{Goal, Puzzle, State, Want};
use crate::resources::{Effort, Halt, Stop, Watch};
use crate::sys::lock;
use crate::table::CachedTable;

/// Up to this many states, the search from both ends keeps a complete ball at little cost.
const FEW_STATES: u64 = 200_000;
/// The time spent on other search before the structure is asked whether a table could serve.
const FIRST_TURN: Duration = Duration::from_millis(3);
/// A group that takes longer to work out is far too large for a table.
const STEPS_FOR_STRUCTURE: u64 = 1 << 27;
/// Each pattern of a goal costs every input a verdict.
const MOST_PATTERNS: usize = 64;
const MOST_ACCOUNTS: usize = 64;

/// The search that runs until a table is paid for, and wherever none can serve.
#[derive(Clone, Copy)]
pub(crate) struct Fallback<'a> {
    pub solve: &'a dyn Fn(Query<'_>) -> Finding,
    /// Frees the memory that it retains between inputs.
    pub release: &'a dyn Fn(),
}

/// Shared by all the threads of a solver. Making one costs nothing.
#[derive(Debug)]
pub(crate) struct Complete {
    puzzle: Puzzle,
    context: Arc<Context>,
    few_states: u64,
    suits_moves: OnceLock<bool>,
    anatomy: OnceLock<Anatomy>,
    /// The nanoseconds of search that no account has been credited with.
    unbooked: AtomicU64,
    /// Whether any target has been looked at, and whether a table could serve one.
    has_looked: AtomicBool,
    is_promising: AtomicBool,
    accounts: Mutex<Vec<Arc<Account>>>,
    latest: Mutex<Option<Arc<Target>>>,
}

#[derive(Debug)]
struct Target {
    state: State,
    skeleton: Skeleton,
    account: Arc<Account>,
}

impl Complete {
    pub fn new(puzzle: &Puzzle, context: &Arc<Context>) -> Self {
        Self {
            puzzle: puzzle.clone(),
            context: context.clone(),
            few_states: FEW_STATES,
            suits_moves: OnceLock::new(),
            anatomy: OnceLock::new(),
            unbooked: 0.into(),
            has_looked: false.into(),
            is_promising: false.into(),
            accounts: Mutex::default(),
            latest: Mutex::default(),
        }
    }

    pub fn solve(&self, query: Query<'_>, structure: &Structure, other: Fallback<'_>) -> Finding {
        match self.escalate(query, structure, other) {
            // A table for other goals may be what left no room.
            Finding::Halted { halt: Halt::Memory, lower_bound } if self.drop_tables(query.goal) => {
                (other.solve)(query).at_least(lower_bound)
            }
            finding => finding,
        }
    }

    fn escalate(&self, query: Query<'_>, structure: &Structure, other: Fallback<'_>) -> Finding {
        if !self.suits(query.goal) {
            return (other.solve)(query);
        }
        let mut turns = Turns::new(query, other);
        if !self.is_promising.load(Relaxed) {
            let unbooked = Duration::from_nanos(self.unbooked.load(Relaxed));
            let has_looked = self.has_looked.load(Relaxed);
            if has_looked || unbooked < FIRST_TURN {
                let (is_over, time) = turns.take((!has_looked).then_some(FIRST_TURN));
                self.unbooked.fetch_add(nanoseconds(time), Relaxed);
                if is_over {
                    return turns.finish();
                }
            }
        }
        let Some(target) = self.target(query.start, query.goal, structure, query.watch) else {
            return turns.finish();
        };
        let account = &target.account;
        account.admit();
        loop {
            if let Some(table) = account.table.get() {
                let found =
                    walk::solve(table, &target.skeleton, &self.puzzle, query, &self.context);
                return found.unwrap_or_else(|| turns.finish()).at_least(turns.floor);
            }
            let owing = account.owing(turns.own, query.waiting, query.watch);
            // A search that has run out of memory leaves only the table, whatever it costs.
            if turns.last.is_none() && owing != Some(Duration::ZERO) {
                if account.book(|| turns.take(owing)).0 {
                    return turns.finish();
                }
            } else if !self.step(account, other.release, query.watch).unwrap_or(false) {
                return account.book(|| (turns.finish(), Duration::ZERO)).0;
            }
        }
    }

    /// Builds and saves the table for `goal`. `None` if there is none that suits and fits.
    pub fn build_table(
        &self,
        goal: &Goal,
        structure: &Structure,
        watch: Watch<'_>,
    ) -> Result<Option<Vec<CachedTable>>> {
        let start = goal.only_state().unwrap_or_else(|| self.puzzle.solved().clone());
        let target = self.suits(goal).then(|| self.target(&start, goal, structure, watch));
        let Some(target) = target.flatten() else { return Ok(None) };
        let account = &target.account;
        while account.table.get().is_none() {
            if !self.step(account, &|| {}, watch)? {
                return Ok(None);
            }
        }
        account.save_if_missing(&self.context, self.puzzle.name(), watch)?;
        Ok(Some(account.key().and_then(|key| self.context.store.entry(key)).into_iter().collect()))
    }

    fn step(
        &self,
        account: &Arc<Account>,
        release: &dyn Fn(),
        watch: Watch<'_>,
    ) -> Result<bool, Halt> {
        let Some(anatomy) = self.anatomy.get() else { return Ok(false) };
        let make_room = &|| {
            release();
            lock(&self.accounts).retain(|other| Arc::ptr_eq(other, account));
            lock(&self.latest).take();
        };
        let (context, puzzle_name) = (&*self.context, self.puzzle.name());
        account.step(&Site { anatomy, context, puzzle_name, make_room }, watch)
    }

    /// Whether there were any. One that has just served `goal` stays.
    fn drop_tables(&self, goal: &Goal) -> bool {
        let mut latest = lock(&self.latest);
        let serves = |t: &Arc<Target>| goal.accepts(&t.state) && t.account.table.get().is_some();
        if self.suits(goal) && latest.as_ref().is_some_and(serves) {
            return false;
        }
        *latest = None;
        let mut accounts = lock(&self.accounts);
        accounts.extract_if(.., |account| account.key().is_some()).count() > 0
    }

    /// What can be told without the structure.
    fn suits(&self, goal: &Goal) -> bool {
        let puzzle = &self.puzzle;
        *self.suits_moves.get_or_init(|| !puzzle.has_rules() && puzzle.common_cost().is_some())
            && goal.wildcards == 0
            && goal.patterns.len() <= MOST_PATTERNS
            && goal.patterns.iter().flatten().all(|want| matches!(want, Want::Piece(_)))
    }

    /// The one state of `goal` that `start` may reach, if a table could serve it.
    fn target(
        &self,
        start: &State,
        goal: &Goal,
        structure: &Structure,
        watch: Watch<'_>,
    ) -> Option<Arc<Target>> {
        let effort = &mut Effort::new(STEPS_FOR_STRUCTURE, &self.context.budget, watch);
        let found = only_target(start, goal, structure, effort)
            .and_then(|state| state.map_or(Ok(None), |s| self.look_at(s, structure, effort)));
        if !matches!(found, Err(Stop::Halted(_))) {
            self.has_looked.store(true, Relaxed);
        }
        found.ok().flatten()
    }

    fn look_at(
        &self,
        state: State,
        structure: &Structure,
        effort: &mut Effort<'_>,
    ) -> Result<Option<Arc<Target>>, Stop> {
        if let Some(latest) = lock(&self.latest).as_ref().filter(|latest| latest.state == state) {
            return Ok(Some(latest.clone()));
        }
        // The count comes first until it has once been of use, as it rules out most puzzles.
        let mut states = None;
        if self.anatomy.get().is_none() {
            states = self.count(&state, structure, effort)?;
            if states.is_none() {
                return Ok(None);
            }
            let _ = self.anatomy.set(Anatomy::of(&self.puzzle, effort)?);
        }
        let skeleton = self.anatomy.get().and_then(|anatomy| Skeleton::of(anatomy, &state));
        let Some(skeleton) = skeleton else { return Ok(None) };
        let shape = shape(&skeleton);
        let find = |all: &[Arc<Account>]| all.iter().find(|known| known.shape == shape).cloned();
        let known = find(&lock(&self.accounts));
        let account = match known {
            Some(account) => account,
            None => {
                if states.is_none() {
                    states = self.count(&state, structure, effort)?;
                }
                let Some(states) = states else { return Ok(None) };
                let mut accounts = lock(&self.accounts);
                find(&accounts).unwrap_or_else(|| {
                    if accounts.len() == MOST_ACCOUNTS {
                        accounts.sort_by_cached_key(|account| account.spent.load(Relaxed));
                        accounts.remove(0);
                    }
                    let (spent, store) = (self.unbooked.swap(0, Relaxed), &self.context.store);
                    let account =
                        Arc::new(Account::new(&skeleton, state.clone(), states, spent, store));
                    accounts.push(account.clone());
                    account
                })
            }
        };
        self.is_promising.store(true, Relaxed);
        let target = Arc::new(Target { state, skeleton, account });
        *lock(&self.latest) = Some(target.clone());
        Ok(Some(target))
    }

    /// The states that reach `state`, if they are neither too few for a table nor too many.
    fn count(
        &self,
        state: &State,
        structure: &Structure,
        effort: &mut Effort<'_>,
    ) -> Result<Option<u64>, Stop> {
        let Some(class) = structure.class(state, effort)? else { return Ok(None) };
        Ok(u64::try_from(class.count(effort)?).ok().filter(|&states| {
            states > self.few_states
                && self.context.budget.could_allow(Dense::least_bytes(states as f64) as u64)
        }))
    }
}

fn only_target(
    start: &State,
    goal: &Goal,
    structure: &Structure,
    effort: &mut Effort<'_>,
) -> Result<Option<State>, Stop> {
    if goal.patterns.len() == 1 {
        return Ok(goal.only_state());
    }
    let mut only = None;
    for pattern in &goal.patterns {
        let one = Goal::new(vec![pattern.clone()]);
        if !matches!(structure.verdict(start, &one, effort)?, Verdict::Unsolvable(_))
            && *only.get_or_insert_with(|| one.clone()) != one
        {
            return Ok(None);
        }
    }
    Ok(only.and_then(|goal| goal.only_state()))
}
