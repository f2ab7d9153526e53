//! The work that may take long. An engine keeps its tables from one call to the next.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use permutant::{Cache, Dealt, Move, Options, Pack, Puzzle, Scale, Solver, Wanted};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use pyo3::types::PyList;

use crate::arrays::{self, Bytes, StateList};
use crate::batch::{self, Batch, UNSOLVABLE};
use crate::failure::raised;
use crate::model::{Model, Task, chosen, names};
use crate::results::{Answer, Census, Info};
use crate::waiting::{Callback, Watch};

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
    stats: bool,
    work: Option<PathBuf>,
}

#[derive(FromPyObject)]
pub struct Deal {
    n: usize,
    seed: u64,
    distance: Option<(u64, u64)>,
    unique: bool,
    unsolvable: bool,
    hardest: bool,
    walk: Option<usize>,
    solutions: Option<NonZeroUsize>,
    rising: bool,
    with_moves: bool,
    with_solution: bool,
}

#[pyclass(frozen, module = "permutant._native")]
pub struct Engine {
    puzzle: Puzzle,
    options: Options,
    scale: Scale,
    solver: Solver,
    watch: Watch,
}

impl Engine {
    fn wait<T: Send>(
        &self,
        py: Python<'_>,
        progress: Callback,
        work: impl FnOnce() -> permutant::Result<T> + Send,
    ) -> PyResult<T> {
        self.watch.wait_for(py, (progress, || 0), work)?.map_err(raised)
    }

    /// One with a work folder is not kept, as it would lock the folder.
    fn solver_at_work(&self) -> permutant::Result<Solver> {
        match self.scale.work {
            Some(_) => Solver::at_scale(&self.puzzle, self.options.clone(), &self.scale),
            None => Ok(self.solver.clone()),
        }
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
        (options.effort, options.explain) = (settings.effort, settings.explain || settings.stats);
        let engines = Vec::from_iter(permutant::Engine::ALL.iter().map(|&e| (e.name(), e)));
        options.engine = chosen("engine", &settings.engine, &engines)?;
        let solver = match earlier.filter(|earlier| earlier.solver.is_for(&model.0)) {
            Some(earlier) => earlier.solver.with_options(options.clone()),
            None => Solver::new(&model.0, options.clone()),
        };
        let (watch, mut scale) = (
            Watch { control: options.control.clone(), explains: settings.explain },
            Scale::default(),
        );
        scale.work = settings.work;
        Ok(Self { solver, puzzle: model.0.clone(), options, scale, watch })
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
            let solver = self.solver_at_work()?;
            let outcome = solver.solve(&start, &goal)?;
            solver.checkpoint().map(|()| Answer::of(&self.puzzle, outcome))
        })
    }

    /// Every input is read before any is solved, so that a bad one costs no work. `first` came before them.
    fn start(
        &self,
        py: Python<'_>,
        task: &Task,
        inputs: (usize, Vec<PyBackedStr>),
        needs_moves: bool,
    ) -> PyResult<Batch> {
        let (first, inputs) = inputs;
        let prepare = || -> PyResult<_> {
            let chunks = batch::read(&task.0, (first, &inputs), &self.options)?;
            Ok((chunks, self.solver_at_work().map_err(raised)?))
        };
        let (chunks, solver) = self.watch.wait_for(py, (None, || 0), prepare)??;
        let (solver, watch) = ((solver, self.options.clone()), (self.watch.clone(), first));
        Batch::start(solver, (&task.0, chunks), needs_moves, watch)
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
            Ok(Answer::of(&self.puzzle, self.solver.shorten(&start, &goal, &moves)?))
        })
    }

    fn explore(
        &self,
        py: Python<'_>,
        task: &Task,
        farthest: usize,
        progress: Callback,
    ) -> PyResult<Census> {
        let Self { puzzle, options, scale, .. } = self;
        let count = || puzzle.explore_at_scale(task.0.origin(), farthest, options, scale);
        Ok(Census::of(puzzle, self.wait(py, progress, count)?))
    }

    /// Appends each state to `list`, with its distance, its moves and its solution; also if it raises.
    fn scramble(
        &self,
        task: &Task,
        deal: Deal,
        list: &Bound<'_, PyList>,
        progress: Callback,
    ) -> PyResult<()> {
        let (mut pack, done, mut all) = (Pack::default(), AtomicUsize::new(0), Vec::new());
        let own = &mut pack.deal;
        (own.count, own.seed, own.unique) = (deal.n, deal.seed, deal.unique);
        (own.unsolvable, own.hardest) = (deal.unsolvable, deal.hardest);
        own.distance = deal.distance.map(|(least, most)| least..=most);
        (pack.walk, pack.solutions, pack.rising) = (deal.walk, deal.solutions, deal.rising);
        (pack.with_moves, pack.with_solution) = (deal.with_moves, deal.with_solution);
        let Self { puzzle, options, .. } = self;
        let named = |moves: Option<Vec<Move>>| moves.map(|moves| names(puzzle, &moves));
        let work = || {
            let states = puzzle.deal(task.0.origin_of_deals(), &pack, options)?;
            states.take_while(|_| !options.control.is_cancelled()).try_for_each(|dealt| {
                let Dealt { state, distance, moves, solution, .. } = dealt?;
                all.push((puzzle.format_state(&state), distance, named(moves), named(solution)));
                done.fetch_add(1, Relaxed);
                Ok(())
            })
        };
        let ended = self.watch.wait_for(list.py(), (progress, || done.load(Relaxed)), work);
        all.into_iter().try_for_each(|dealt| list.append(dealt))?;
        ended?.map_err(raised)
    }

    fn info(&self, py: Python<'_>, task: &Task, progress: Callback) -> PyResult<Info> {
        self.wait(py, progress, || self.puzzle.info(task.0.start(), &self.options)).map(Info::of)
    }

    fn lower_bounds<'py>(
        &self,
        py: Python<'py>,
        task: &Task,
        states: &StateList,
        progress: Callback,
    ) -> PyResult<Bytes<'py>> {
        let bounds =
            self.wait(py, progress, || self.solver.lower_bounds(&states.1, &task.0.goal))?;
        arrays::numbers(py, bounds.iter().map(|bound| bound.map_or(UNSOLVABLE, |own| own as i64)))
    }

    /// The codes of the states, their distances, whether each meets the goal, the edges, and their costs.
    fn graph<'py>(
        &self,
        py: Python<'py>,
        task: &Task,
        progress: Callback,
    ) -> PyResult<[Bytes<'py>; 5]> {
        let graph = self.wait(py, progress, || self.puzzle.graph(task.0.start(), &self.options))?;
        let solved = Vec::from_iter(graph.states.iter().map(|state| task.0.goal.accepts(&state)));
        let (edges, costs) = arrays::edges(py, &self.puzzle, &graph.edges)?;
        Ok([
            arrays::codes(py, &graph.states)?,
            arrays::numbers(py, graph.distances.iter().map(|&distance| distance as i64))?,
            arrays::numbers(py, solved.into_iter().map(i64::from))?,
            edges,
            costs,
        ])
    }
}
