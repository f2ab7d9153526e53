//! The solvers of a batch whose inputs belong to several puzzles. They share the threads and the
//! memory, and one that is idle gives up its tables when another needs the room.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, PoisonError, RwLock};

use super::{Engines, Outcome, Setting, Solver};
use crate::error::Result;
use crate::options::{Context, Options};
use crate::puzzle::{Goal, Puzzle, State};
use crate::resources::{Control, Halt};
use crate::runtime::lock;

/// The solvers that are kept though no input waits for them.
const MOST_SPARE: usize = 16;
/// Before a solver is made, those that no input waits for are dropped until one part of the memory
/// in this many is held at most; and then those that are only idle.
const PARTS_FOR_SPARE: u64 = 8;
const PARTS_FOR_IDLE: u64 = 2;

#[derive(Debug)]
pub(super) struct SolverCache {
    context: Arc<Context>,
    control: Control,
    /// The one that was last asked for comes last.
    cached_solvers: Mutex<Vec<Arc<CachedSolver>>>,
    /// Shared by the searches under way, unless one needs all the memory.
    room: RwLock<()>,
}

/// A puzzle with its options, and its solver if there is one now.
#[derive(Debug)]
pub(super) struct CachedSolver {
    pub puzzle: Puzzle,
    pub options: Options,
    solver: Mutex<Option<Solver>>,
    /// The inputs not yet started.
    pub waiting: AtomicUsize,
}

impl SolverCache {
    pub fn new(context: &Arc<Context>, control: &Control) -> Self {
        Self {
            context: context.clone(),
            control: control.clone(),
            cached_solvers: Mutex::default(),
            room: RwLock::default(),
        }
    }

    pub fn cached_solver(&self, puzzle: &Puzzle, options: Options) -> Arc<CachedSolver> {
        let (mut cached_solvers, options) =
            (lock(&self.cached_solvers), Options { control: self.control.clone(), ..options });
        let is_same = |cached_solver: &Arc<CachedSolver>| {
            cached_solver.options.asks_the_same_as(&options)
                && cached_solver.puzzle.setup() == puzzle.setup()
        };
        let cached_solver = match cached_solvers.iter().position(is_same) {
            Some(index) => cached_solvers.remove(index),
            None => {
                let (solver, waiting) = Default::default();
                Arc::new(CachedSolver { puzzle: puzzle.clone(), options, solver, waiting })
            }
        };
        let mut spare =
            (0..cached_solvers.len()).rev().filter(|&i| Arc::strong_count(&cached_solvers[i]) == 1);
        if let Some(index) = spare.nth(MOST_SPARE) {
            cached_solvers.remove(index);
        }
        cached_solvers.push(cached_solver.clone());
        cached_solver
    }

    pub fn solve(
        &self,
        cached_solver: &CachedSolver,
        start: &State,
        goal: &Goal,
        setting: Setting<'_>,
    ) -> Result<Outcome> {
        let waiting = setting.waiting + cached_solver.waiting.fetch_sub(1, Relaxed) - 1;
        let shared = self.room.read().unwrap_or_else(PoisonError::into_inner);
        let outcome =
            self.solver(cached_solver).solve_among(start, goal, Setting { waiting, ..setting })?;
        let is_other = |other: &CachedSolver| !std::ptr::eq(other, cached_solver);
        let has_tables =
            |other: &Arc<CachedSolver>| is_other(other) && lock(&other.solver).is_some();
        // Waiting for the room holds up every other input, so there must be something to gain.
        if outcome.status.halt() != Some(Halt::Memory)
            || !lock(&self.cached_solvers).iter().any(has_tables)
        {
            return Ok(outcome);
        }
        drop(shared);
        let _alone = self.room.write().unwrap_or_else(PoisonError::into_inner);
        match self.evict(0, is_other) {
            true => self.solver(cached_solver).solve_among(
                start,
                goal,
                Setting { waiting: 0, ..setting },
            ),
            false => Ok(outcome),
        }
    }

    fn solver(&self, cached_solver: &CachedSolver) -> Solver {
        if let Some(solver) = &*lock(&cached_solver.solver) {
            return solver.clone();
        }
        let limit = self.context.budget.limit();
        self.evict(limit / PARTS_FOR_SPARE, |other| other.waiting.load(Relaxed) == 0);
        self.evict(limit / PARTS_FOR_IDLE, |_| true);
        let new = || {
            Engines::within(
                &cached_solver.puzzle,
                self.context.beside(cached_solver.options.clone()),
            )
        };
        lock(&cached_solver.solver)
            .get_or_insert_with(|| Solver::of(new(), cached_solver.options.clone()))
            .clone()
    }

    /// Drops idle solvers, oldest first, until at most `bytes` are held. Whether it dropped any.
    fn evict(&self, bytes: u64, may_go: impl Fn(&CachedSolver) -> bool) -> bool {
        let mut has_dropped = false;
        for cached_solver in
            lock(&self.cached_solvers).iter().filter(|cached_solver| may_go(cached_solver))
        {
            if self.context.budget.held() > bytes {
                let is_idle = |solver: &mut Solver| Arc::strong_count(&solver.engines) == 1;
                has_dropped |= lock(&cached_solver.solver).take_if(is_idle).is_some();
            }
        }
        has_dropped
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::table::Cache;

    #[test]
    fn a_puzzle_finds_its_solver_again_until_another_needs_the_memory() {
        let options = Options { cache: Cache::Off, memory: Some(64 << 20), ..Options::default() };
        let solver_cache =
            SolverCache::new(&Context::new(options.clone()).into(), &options.control);
        let cached_solver =
            |name| solver_cache.cached_solver(&Puzzle::builtin(name).unwrap(), options.clone());
        let first = Arc::downgrade(&solver_cache.solver(&cached_solver("lrx:7")).engines);
        drop(solver_cache.solver(&cached_solver("lrx:8")));
        assert!(Arc::ptr_eq(
            &solver_cache.solver(&cached_solver("lrx:7")).engines,
            &first.upgrade().unwrap()
        ));
        let _tables = solver_cache.context.budget.reserve(40 << 20).unwrap();
        drop(solver_cache.solver(&cached_solver("lrx:9")));
        assert!(first.upgrade().is_none());
    }
}
