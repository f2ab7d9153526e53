//! The work that may take long. An engine keeps its tables from one call to the next.

use std::num::NonZeroUsize;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;
use std::time::Duration;

use permutant::{
    Cache, Deal, Goal, Options, Outcome, Puzzle, Report, Solver, State, States, Wanted,
};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;

use crate::failure::{raised, raised_in};
use crate::model::{Model, Task, chosen, names};
use crate::waiting::wait_for;

type Callback = Option<Py<PyAny>>;

/// What [`Engine::distances`] gives in place of one.
const UNSOLVABLE: i64 = -1;
const UNKNOWN: i64 = -2;

/// Some inputs of a batch, as read.
enum Chunk {
    States(States),
    Ends((State, Goal)),
    /// An input of a family, with the puzzle that it brings.
    Own(Puzzle, (State, Goal)),
}

/// This and the next two become dicts, whose keys are the fields of Python's results.
#[derive(IntoPyObject)]
struct Answer {
    status: &'static str,
    length: Option<usize>,
    cost: Option<u64>,
    lower_bound: Option<u64>,
    reason: Option<String>,
    solutions: Vec<Vec<String>>,
    stats: Option<Stats>,
}

#[derive(IntoPyObject)]
struct Stats {
    engine: String,
    nodes: u64,
    seconds: f64,
    tables: Vec<String>,
}

#[derive(IntoPyObject)]
struct Census {
    states: u64,
    depth: u64,
    farthest: Vec<String>,
    complete: bool,
    reason: Option<String>,
    counts: Vec<u64>,
}

#[derive(FromPyObject)]
pub struct Settings {
    fast: bool,
    first: bool,
    all: bool,
    limit: Option<NonZeroUsize>,
    slack: u64,
    max_depth: Option<u64>,
    time: Option<f64>,
    memory: Option<u64>,
    threads: Option<NonZeroUsize>,
    no_cache: bool,
    effort: Option<u64>,
    engine: String,
    explain: bool,
}

#[pyclass(frozen, module = "permutant._native")]
pub struct Engine {
    puzzle: Puzzle,
    options: Options,
    solver: Solver,
}

impl Engine {
    fn wait<T: Send>(
        &self,
        py: Python<'_>,
        progress: Callback,
        work: impl FnOnce() -> permutant::Result<T> + Send,
    ) -> PyResult<T> {
        wait_for(py, &self.options.control, (progress, || 0), work)?.map_err(raised)
    }

    fn answer(puzzle: &Puzzle, outcome: Outcome) -> Answer {
        let solutions = outcome.solutions.iter().map(|moves| names(puzzle, moves)).collect();
        let Report { status, length, cost, lower_bound, .. } = outcome.report(puzzle);
        let stats =
            outcome.stats.map(|permutant::Stats { engine, nodes, time, tables, .. }| Stats {
                engine,
                nodes,
                seconds: time.as_secs_f64(),
                tables,
            });
        Answer { status, length, cost, lower_bound, reason: outcome.reason, solutions, stats }
    }

    /// Every input is read before any is solved, so that a bad one costs no work.
    fn batch<T: Send>(
        &self,
        py: Python<'_>,
        (task, inputs): (&Task, Vec<PyBackedStr>),
        needs_moves: bool,
        progress: Callback,
        keep: impl Fn(&Puzzle, Outcome) -> T + Sync,
    ) -> PyResult<Vec<T>> {
        let (control, done) = (&self.options.control, AtomicUsize::new(0));
        let work = || {
            let (mut chunks, mut index) = (Vec::new(), 0);
            while index < inputs.len() && !control.is_cancelled() {
                let blame = move |error| raised_in(&format!("state {index}"), &error);
                if let Some(own) = task.0.for_input(&inputs[index]) {
                    chunks.push(Chunk::Own(
                        own.puzzle.clone(),
                        own.ends_of(&inputs[index]).map_err(blame)?,
                    ));
                    index += 1;
                    continue;
                }
                let states = task.0.read_states(&inputs[index..]);
                if states.is_empty() {
                    chunks.push(Chunk::Ends(task.0.ends_of(&inputs[index]).map_err(blame)?));
                    index += 1;
                } else {
                    index += states.len();
                    chunks.push(Chunk::States(states));
                }
            }
            let (mut feeder, answers) = self.solver.batch_for(&task.0);
            feeder.read_ahead();
            if !needs_moves {
                feeder.want_only_costs();
            }
            thread::scope(|scope| {
                let push = move |chunk| {
                    !control.is_cancelled()
                        && match chunk {
                            Chunk::States(states) => feeder.push_states(states),
                            Chunk::Ends(ends) => feeder.push(None, Ok(ends)),
                            Chunk::Own(puzzle, ends) => {
                                feeder.switch_to(&puzzle, self.options.clone());
                                feeder.push(Some(puzzle), Ok(ends))
                            }
                        }
                };
                thread::Builder::new().spawn_scoped(scope, || chunks.into_iter().all(push))?;
                let kept = |(own, outcome): (Option<Puzzle>, permutant::Result<Outcome>)| {
                    done.fetch_add(1, Relaxed);
                    outcome
                        .map(|outcome| keep(own.as_ref().unwrap_or(&self.puzzle), outcome))
                        .map_err(raised)
                };
                answers.take_while(|_| !control.is_cancelled()).map(kept).collect()
            })
        };
        wait_for(py, control, (progress, || done.load(Relaxed)), work)?
    }
}

#[pymethods]
impl Engine {
    /// It takes over the tables of `earlier`, if they serve.
    #[new]
    fn new(model: &Model, settings: Settings, earlier: Option<&Self>) -> PyResult<Self> {
        let mut options = Options::default();
        options.wanted = match settings {
            Settings { all: true, .. } => Wanted::All,
            Settings { first: true, .. } => Wanted::First,
            _ => Wanted::Any,
        };
        options.time = settings.time.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
        (options.fast, options.limit, options.slack) =
            (settings.fast, settings.limit, settings.slack);
        (options.max_depth, options.memory, options.threads) =
            (settings.max_depth, settings.memory, settings.threads);
        options.cache = if settings.no_cache { Cache::Off } else { Cache::Default };
        (options.effort, options.explain) = (settings.effort, settings.explain);
        let engines = Vec::from_iter(permutant::Engine::ALL.iter().map(|&e| (e.name(), e)));
        options.engine = chosen("engine", &settings.engine, &engines)?;
        let solver = match earlier.filter(|earlier| earlier.solver.is_for(&model.0)) {
            Some(earlier) => earlier.solver.with_options(options.clone()),
            None => Solver::new(&model.0, options.clone()),
        };
        Ok(Self { solver, puzzle: model.0.clone(), options })
    }

    fn take_warnings(&self) -> Vec<String> {
        self.options.control.take_warnings()
    }

    fn solve(
        &self,
        py: Python<'_>,
        task: &Task,
        input: Option<&str>,
        progress: Callback,
    ) -> PyResult<Answer> {
        let own = || Ok((task.0.start().clone(), task.0.goal.clone()));
        let (start, goal) =
            input.map_or_else(own, |input| task.0.ends_of(input)).map_err(raised)?;
        self.wait(py, progress, || {
            Ok(Self::answer(&self.puzzle, self.solver.solve(&start, &goal)?))
        })
    }

    fn solve_many(
        &self,
        py: Python<'_>,
        task: &Task,
        inputs: Vec<PyBackedStr>,
        progress: Callback,
    ) -> PyResult<Vec<Answer>> {
        self.batch(py, (task, inputs), true, progress, Self::answer)
    }

    fn distances(
        &self,
        py: Python<'_>,
        task: &Task,
        inputs: Vec<PyBackedStr>,
        progress: Callback,
    ) -> PyResult<Vec<i64>> {
        self.batch(py, (task, inputs), false, progress, |puzzle, outcome| {
            match outcome.report(puzzle) {
                Report { shortest: Some(cost), .. } => cost.try_into().unwrap_or(UNKNOWN),
                Report { lower_bound: None, .. } => UNSOLVABLE,
                _ => UNKNOWN,
            }
        })
    }

    fn shorten(
        &self,
        py: Python<'_>,
        task: &Task,
        input: &str,
        moves: &str,
        progress: Callback,
    ) -> PyResult<Answer> {
        self.wait(py, progress, || {
            let ((start, goal), moves) = (task.0.ends_of(input)?, self.puzzle.parse_moves(moves)?);
            Ok(Self::answer(&self.puzzle, self.solver.shorten(&start, &goal, &moves)?))
        })
    }

    fn explore(
        &self,
        py: Python<'_>,
        task: &Task,
        farthest: usize,
        progress: Callback,
    ) -> PyResult<Census> {
        let census = self
            .wait(py, progress, || self.puzzle.explore(task.0.origin(), farthest, &self.options))?;
        Ok(Census {
            states: census.states(),
            depth: census.depth(),
            farthest: census.farthest.iter().map(|state| self.puzzle.format_state(state)).collect(),
            complete: census.halt.is_none(),
            reason: census.reason(),
            counts: census.counts,
        })
    }

    /// `deal` is the count, the seed, the distances, and whether they are unique, unsolvable and the hardest.
    fn scramble(
        &self,
        py: Python<'_>,
        task: &Task,
        deal: (usize, u64, Option<(u64, u64)>, bool, bool, bool),
        progress: Callback,
    ) -> PyResult<Vec<String>> {
        let (mut wanted, done) = (Deal::default(), AtomicUsize::new(0));
        (wanted.count, wanted.seed, _, wanted.unique, wanted.unsolvable, wanted.hardest) = deal;
        wanted.distance = deal.2.map(|(least, most)| least..=most);
        let control = &self.options.control;
        let work = || {
            let scrambles =
                self.puzzle.scramble(task.0.origin_of_deals(), &wanted, &self.options)?;
            let scrambles = scrambles
                .take_while(|_| !control.is_cancelled())
                .inspect(|_| _ = done.fetch_add(1, Relaxed));
            scrambles
                .map(|scramble| Ok(self.puzzle.format_state(&scramble?.state)))
                .collect::<permutant::Result<_>>()
        };
        wait_for(py, control, (progress, || done.load(Relaxed)), work)?.map_err(raised)
    }

    /// The number of states that the start reaches, in decimal.
    fn count_states(
        &self,
        py: Python<'_>,
        task: &Task,
        progress: Callback,
    ) -> PyResult<Option<String>> {
        self.wait(py, progress, || {
            let info = self.puzzle.info(task.0.start(), &self.options)?;
            match (info.states, info.halt) {
                (None, Some(halt)) => Err(halt.into()),
                (states, _) => Ok(states),
            }
        })
    }
}
