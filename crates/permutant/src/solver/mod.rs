//! The public face of the engines: one input, or a batch.

mod admission;
mod advice;
mod anytime;
mod batch;
mod beside;
mod bounds;
mod dispatch;
mod engines;
mod facing;
mod listing;
mod optimal;
mod outcome;
mod outlook;
mod plan;
mod scheduler;
mod shared_end;
mod shortening;
mod solver_cache;
mod stages;
#[cfg(test)]
mod tests;

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

pub use batch::{Answers, Feeder};
use dispatch::Dispatch;
pub(crate) use dispatch::serve;
pub(crate) use engines::Engines;
#[cfg(test)]
pub(crate) use facing::Facing;
use listing::Listener;
pub use outcome::{Outcome, Stage, Status};
pub(crate) use stages::FreeMoves;

use crate::analysis::{Structure, Verdict};
use crate::error::Result;
use crate::options::{Engine, Options};
use crate::puzzle::{Goal, Move, Puzzle, State};
use crate::resources::{Deadline, Quota, Work};
use crate::scale::{Scale, share_machine};
use crate::search::Query;
use crate::search::subtree_log::{ProgressStore, SubtreeLog};
use crate::table::CachedTable;

/// The steps in a unit of [`Options::effort`].
const UNIT_STEPS: u64 = 1 << 24;

/// Finds cheapest solutions of one puzzle. It keeps its tables between inputs, and builds larger
/// ones when they would pay, so keep it for as long as there are inputs. Clones share the tables,
/// and may be used from many threads.
///
/// ```
/// use permutant::{Cache, Options, Puzzle, Solver};
///
/// let puzzle = Puzzle::builtin("pancake:4")?;
/// let mut options = Options::default();
/// options.cache = Cache::Off;
/// let solver = Solver::new(&puzzle, options);
/// for (start, length) in [("4 3 2 1", 1), ("2 4 1 3", 4)] {
///     let outcome = solver.solve(&puzzle.parse_state(start)?, puzzle.goal())?;
///     assert_eq!(outcome.moves().unwrap().len(), length);
/// }
/// # Ok::<(), permutant::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Solver {
    engines: Arc<Engines>,
    /// The limits of each input. Those of the engines are of whichever solver made them.
    options: Arc<Options>,
    dispatch: Option<Arc<Dispatch>>,
}

/// What an input has about it, beyond its start and its goal.
#[derive(Clone, Copy, Default)]
struct Setting<'a> {
    /// These two are as in a [`Query`].
    waiting: usize,
    batch_ends: bool,
    /// Its place in a batch.
    number: Option<usize>,
    progress_store: Option<&'a dyn ProgressStore>,
    /// Whether its start and goal are known to be of this puzzle.
    is_checked: bool,
    /// Where its steps are added up.
    spent: Option<&'a AtomicU64>,
    /// It is told the first solutions of a list, in order, while the search goes on.
    listener: Option<Listener<'a>>,
}

impl Solver {
    /// A solver for `puzzle`. Nothing costly is done until an input needs it.
    ///
    /// ```
    /// use permutant::{Cache, Options, Puzzle, Solver};
    ///
    /// let puzzle = Puzzle::builtin("slide:5x5")?;
    /// let mut options = Options::default();
    /// options.cache = Cache::Off;
    /// let solver = Solver::new(&puzzle, options);
    /// assert_eq!(solver.solve(puzzle.solved(), puzzle.goal())?.lower_bound, 0);
    /// # Ok::<(), permutant::Error>(())
    /// ```
    pub fn new(puzzle: &Puzzle, options: Options) -> Self {
        Self::of(Engines::new(puzzle, options.clone()), options)
    }

    fn of(engines: Engines, options: Options) -> Self {
        Self { engines: engines.into(), options: options.into(), dispatch: None }
    }

    /// A solver of the same puzzle under other options, and with no work folder. It shares this one's
    /// tables, unless the memory, the threads, the cache or the solutions that are wanted differ.
    ///
    /// ```
    /// use permutant::{Cache, Options, Puzzle, Solver};
    ///
    /// let (puzzle, mut options) = (Puzzle::builtin("pancake:4")?, Options::default());
    /// options.cache = Cache::Off;
    /// let (solver, start) = (Solver::new(&puzzle, options.clone()), puzzle.parse_state("2 4 1 3")?);
    /// options.max_depth = Some(3);
    /// assert!(solver.with_options(options).solve(&start, puzzle.goal())?.moves().is_none());
    /// assert!(solver.solve(&start, puzzle.goal())?.moves().is_some());
    /// # Ok::<(), permutant::Error>(())
    /// ```
    pub fn with_options(&self, options: Options) -> Self {
        if !options.shares_tables_with(&self.options) {
            return Self::new(&self.engines.puzzle, options);
        }
        options.control.succeed(&self.engines.context.options.control);
        Self { engines: self.engines.clone(), options: options.into(), dispatch: None }
    }

    /// Whether it was made for `puzzle`, or for one of the same definition.
    pub fn is_for(&self, puzzle: &Puzzle) -> bool {
        self.engines.puzzle.is(puzzle) || self.engines.puzzle.setup() == puzzle.setup()
    }

    /// A solver whose [`solve`](Self::solve) and [`batch`](Self::batch) have the help of a folder.
    /// That keeps each finished input, and the finished parts of a long search, and a later solver
    /// takes them from there.
    ///
    /// ```
    /// use permutant::{Cache, Options, Puzzle, Scale, Solver};
    ///
    /// let folder = tempfile::tempdir()?;
    /// let mut scale = Scale::default();
    /// scale.work = Some(folder.path().into());
    /// let mut options = Options::default();
    /// options.cache = Cache::Off;
    /// let puzzle = Puzzle::builtin("pancake:4")?;
    /// let solver = Solver::at_scale(&puzzle, options.clone(), &scale)?;
    /// assert_eq!(solver.solve(&puzzle.parse_state("2 4 1 3")?, puzzle.goal())?.lower_bound, 4);
    /// // The folder serves one solver at a time.
    /// assert!(Solver::at_scale(&puzzle, options, &scale).is_err());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// If the folder is in use, is for other work, is damaged or cannot be written.
    pub fn at_scale(puzzle: &Puzzle, options: Options, scale: &Scale) -> Result<Self> {
        Self::in_parts_of(dispatch::PART_NODES, puzzle, options, scale)
    }

    fn in_parts_of(nodes: u64, puzzle: &Puzzle, options: Options, scale: &Scale) -> Result<Self> {
        let options = share_machine(options, scale.transport.as_deref());
        let plain = Self::new(puzzle, options.clone());
        let dispatch = || Dispatch::new(puzzle, &options, &plain.engines.context, scale, nodes);
        let dispatch = (!scale.is_plain()).then(dispatch).transpose()?;
        Ok(Self { dispatch: dispatch.map(Arc::new), ..plain })
    }

    /// Bare WebAssembly has neither work folders nor ranks, and is smaller without their code.
    fn dispatch(&self) -> Option<&Arc<Dispatch>> {
        self.dispatch.as_ref().filter(|_| !crate::runtime::IS_BARE)
    }

    /// Waits until all that has been finished is safely in the work folder, if there is one.
    ///
    /// ```
    /// # use permutant::{Cache, Options, Puzzle, Scale, Solver};
    /// # let folder = tempfile::tempdir()?;
    /// # let (mut scale, mut options) = (Scale::default(), Options::default());
    /// # (scale.work, options.cache) = (Some(folder.path().into()), Cache::Off);
    /// let puzzle = Puzzle::builtin("pancake:4")?;
    /// let solver = Solver::at_scale(&puzzle, options, &scale)?;
    /// solver.solve(&puzzle.parse_state("2 4 1 3")?, puzzle.goal())?;
    /// assert_eq!(solver.checkpoint(), Ok(()));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// If some of it could not be written. That stops no search, and spoils no answer.
    pub fn checkpoint(&self) -> Result<()> {
        self.dispatch.as_ref().map_or(Ok(()), |dispatch| dispatch.sync())
    }

    /// The cheapest way from `start` to `goal`, or the proof that there is none. With
    /// [`Options::fast`], or after a limit, the cheapest way that was found.
    ///
    /// ```
    /// use permutant::{Cache, Options, Puzzle, Solver};
    ///
    /// let puzzle = Puzzle::builtin("pancake:4")?;
    /// let mut options = Options::default();
    /// options.cache = Cache::Off;
    /// let (start, goal) = (puzzle.parse_state("2 4 1 3")?, puzzle.parse_goal("? ? ? 4")?);
    /// let outcome = Solver::new(&puzzle, options).solve(&start, &goal)?;
    /// assert_eq!(puzzle.format_moves(outcome.moves().unwrap()), "R2 R4");
    /// # Ok::<(), permutant::Error>(())
    /// ```
    ///
    /// # Errors
    /// If `start` or `goal` belongs to another puzzle. Reaching a limit is no error.
    pub fn solve(&self, start: &State, goal: &Goal) -> Result<Outcome> {
        match self.dispatch() {
            Some(dispatch) => dispatch.solve(start, goal),
            None => self.solve_among(start, goal, Setting::default()),
        }
    }

    /// A solution that costs no more than `moves`, which must lead from `start` to `goal`. It is
    /// improved for [`Options::time`], or else a second, unless it is proved cheapest before.
    /// [`Options::max_depth`] has no effect.
    ///
    /// ```
    /// use permutant::{Cache, Options, Puzzle, Solver};
    ///
    /// let puzzle = Puzzle::builtin("lrx:5")?;
    /// let mut options = Options::default();
    /// options.cache = Cache::Off;
    /// let start = puzzle.parse_state("moves:X L")?;
    /// let moves = puzzle.parse_moves("L L L L X")?;
    /// let outcome = Solver::new(&puzzle, options).shorten(&start, puzzle.goal(), &moves)?;
    /// assert_eq!(puzzle.format_moves(outcome.moves().unwrap()), "R X");
    /// # Ok::<(), permutant::Error>(())
    /// ```
    ///
    /// # Errors
    /// If `moves` are no solution, or include one that is not among [`Puzzle::search_moves`]; or if
    /// `start` or `goal` belongs to another puzzle.
    pub fn shorten(&self, start: &State, goal: &Goal, moves: &[Move]) -> Result<Outcome> {
        self.engines.puzzle.check_goal(goal)?;
        self.answer(start, goal, Setting::default(), |query| {
            let moves = &self.engines.puzzle.priced(start, moves);
            shortening::check(&self.engines.puzzle, start, goal, moves)?;
            query.deadline.note_engine(Engine::Suboptimal.name());
            shortening::answer(&self.engines, query, moves)
        })
    }

    /// Whether `goal` can be reached from `start`; `None` if only a search would tell, or a limit
    /// came first.
    ///
    /// ```
    /// use permutant::{Options, Puzzle, Solver};
    ///
    /// let puzzle = Puzzle::builtin("slide:3x3")?;
    /// let solver = Solver::new(&puzzle, Options::default());
    /// let swapped = puzzle.parse_state("1 2 3/4 5 6/8 7 0")?;
    /// assert_eq!(solver.solvable(&swapped, puzzle.goal())?, Some(false));
    /// # Ok::<(), permutant::Error>(())
    /// ```
    ///
    /// # Errors
    /// If `start` or `goal` belongs to another puzzle.
    pub fn solvable(&self, start: &State, goal: &Goal) -> Result<Option<bool>> {
        self.engines.puzzle.check_state(start)?;
        self.engines.puzzle.check_stages(goal)?;
        if !goal.is_plain() {
            return stages::solvable(self, Query::new(start, goal, self.options.clock()));
        }
        let goal = &self.engines.facing.narrow(&self.engines.puzzle, start, goal);
        let query = Query::new(start, goal, self.options.clock());
        Ok(match self.engines.verdict(query, Structure::MOST_STEPS) {
            Ok(Verdict::Solvable) => Some(true),
            Ok(Verdict::Unsolvable(_)) => Some(false),
            Ok(Verdict::Unknown) | Err(_) => None,
        })
    }

    /// Builds and caches the tables that endless hard inputs with this goal would earn, and lists
    /// them. There are none if no table would help within the memory allowed. With
    /// [`Options::fast`], they are the tables of the methods that find short solutions.
    ///
    /// ```
    /// use permutant::{Cache, Options, Puzzle, Solver};
    ///
    /// let folder = tempfile::tempdir()?;
    /// let mut options = Options::default();
    /// options.cache = Cache::Folder(folder.path().into());
    /// let puzzle = Puzzle::builtin("pancake:6")?;
    /// let tables = Solver::new(&puzzle, options).build_tables(puzzle.goal())?;
    /// assert!(tables[0].path.is_file());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// If a limit is reached, or a table cannot be saved or is too large for the cache.
    pub fn build_tables(&self, goal: &Goal) -> Result<Vec<CachedTable>> {
        let Engines { puzzle, context, .. } = &*self.engines;
        puzzle.check_stages(goal)?;
        let _busy = context.threads.occupy();
        context.store.check_limit()?;
        let tables =
            stages::build_tables(self, Query::new(puzzle.solved(), goal, self.options.clock()))?;
        context.store.check_limit().map(|()| tables)
    }

    fn solve_among(&self, start: &State, goal: &Goal, setting: Setting<'_>) -> Result<Outcome> {
        let (engines, options) = (&*self.engines, &*self.options);
        self.answer(start, goal, setting, |query| {
            let deadline = query.deadline.up_to(options.max_depth.unwrap_or(u64::MAX));
            // Short searches in many turns have nothing that is worth keeping or sharing.
            let progress_store = setting.progress_store.filter(|_| !options.needs_no_proof());
            let subtree_log = progress_store.map(|progress_store| SubtreeLog {
                start,
                goal: query.goal,
                progress_store,
            });
            let query = Query { deadline, subtree_log, ..query };
            deadline.note_engine(plan::ANALYSIS);
            if !goal.is_plain() {
                return stages::answer(self, query, setting.listener);
            }
            let outcome =
                match (options.needs_no_proof() && !query.goal.accepts(start), setting.listener) {
                    (true, _) => anytime::answer(engines, query)?,
                    (false, None) => optimal::answer(engines, query)?,
                    (false, Some(listener)) => listing::answer(engines, query, listener)?,
                };
            Ok(self.advised(outcome, start, goal, deadline))
        })
    }

    /// Checks an input, and has `search` answer it within the limits.
    fn answer(
        &self,
        start: &State,
        goal: &Goal,
        Setting { waiting, batch_ends, number, progress_store, is_checked, spent, .. }: Setting<'_>,
        search: impl FnOnce(Query<'_>) -> Result<Outcome>,
    ) -> Result<Outcome> {
        let (Engines { puzzle, context, facing, .. }, options) = (&*self.engines, &*self.options);
        if !is_checked {
            puzzle.check_state(start)?;
            puzzle.check_stages(goal)?;
        }
        let _busy = context.threads.occupy();
        let work = if options.explain { Work::explained(number) } else { Work::default() };
        let (clock, goal) = (options.clock().metered(&work), &facing.narrow(puzzle, start, goal));
        let deadline =
            options.effort.map_or(clock, |units| clock.counted(units.saturating_mul(UNIT_STEPS)));
        let deadline = progress_store
            .map_or(deadline, |progress_store| deadline.until(progress_store.is_over()));
        let query = Query {
            waiting,
            batch_ends,
            engine: options.engine,
            ..Query::new(start, goal, deadline)
        };
        goal.is_plain().then(|| self.engines.check_engine(query)).transpose()?;
        let outcome = search(query)?;
        spent.inspect(|spent| _ = spent.fetch_add(work.steps(), Relaxed));
        let is_spent = deadline.is_counted() && !clock.remaining().is_zero();
        let outcome = if is_spent { outcome.blaming_effort() } else { outcome };
        deadline
            .explain(|| format!("done, after {:.1} ms of counted work", work.steps() as f64 / 1e6));
        Ok(Outcome {
            stats: options.explain.then(|| work.stats(clock.elapsed())).flatten(),
            ..outcome
        })
    }

    fn advised(
        &self,
        mut outcome: Outcome,
        start: &State,
        goal: &Goal,
        deadline: Deadline<'_>,
    ) -> Outcome {
        let Engines { puzzle, context, structure, adviser, .. } = &*self.engines;
        if let (Status::Unsolvable, Some(reason)) = (outcome.status, &mut outcome.reason) {
            let quota = &mut Quota::new(advice::STEPS, &context.budget, deadline);
            if let Some(advice) =
                adviser.advice(advice::Case { puzzle, structure, start, goal }, quota)
            {
                reason.extend([advice::HOWEVER, &advice]);
            }
        }
        outcome
    }
}
