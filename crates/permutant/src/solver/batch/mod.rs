//! Many inputs at once: solved on all threads, and answered in order.
//!
//! Feeding and collecting are two handles, so that one thread can wait on input while another
//! prints each answer as soon as it is ready. Inputs pass between the threads in chunks. A worker
//! takes them from a chunk one by one until there is a table, and from then on takes it whole.

mod queue;

use std::collections::VecDeque;
use std::fmt;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use queue::{Chunk, ChunkInputs, Collector, Queue, TaggedAnswer};

use super::dispatch::Order;
use super::outcome::guarded;
use super::shared_end::{Answer, SharedEnd};
use super::solver_cache::{CachedSolver, SolverCache};
use super::{Outcome, Setting, Solver};
use crate::error::Result;
use crate::options::Options;
use crate::puzzle::{Goal, Puzzle, State, States};
use crate::runtime::{Instant, lock, spawn};

/// Inputs held at once. Knowing that many wait lets the solver build its tables early.
const MOST_INPUTS: usize = 4096;
/// Cells held at once, over all inputs, unless that leaves too few inputs.
const MOST_CELLS: usize = 1 << 18;
const LEAST_INPUTS: usize = 8;
/// An input starts once those behind it weigh this much, or are all there, so that the tables which
/// it gets do not depend on how fast they are read.
const LOOKAHEAD: usize = MOST_CELLS / 2;
/// While more answers are on their way, they gather for this long before the collector is woken.
const GATHERING: Duration = Duration::from_millis(1);

type Listener<T> = Box<dyn Fn(&T, &Outcome) + Send + Sync>;

/// Takes the inputs of a batch. Dropping it ends the batch.
///
/// ```
/// # use permutant::{Cache, Options, Puzzle, Solver};
/// # let mut options = Options::default();
/// # options.cache = Cache::Off;
/// let puzzle = Puzzle::builtin("pancake:4")?;
/// let solver = Solver::new(&puzzle, options);
/// let (feeder, answers) = solver.batch::<()>();
/// feeder.push((), Ok((puzzle.parse_state("2 1 3 4")?, puzzle.goal().clone())));
/// // Until the feeder is gone, `answers` waits for more.
/// drop(feeder);
/// assert_eq!(answers.count(), 1);
/// # Ok::<(), permutant::Error>(())
/// ```
pub struct Feeder<T> {
    batch: Arc<Batch<T>>,
    /// `None` until the puzzle is changed.
    cached_solver: Option<Arc<CachedSolver>>,
}

/// Yields each input's tag and outcome, in the order in which they were fed. Dropping it abandons
/// the inputs that have not been started.
///
/// ```
/// # use permutant::{Cache, Options, Puzzle, Solver};
/// # let mut options = Options::default();
/// # options.cache = Cache::Off;
/// let puzzle = Puzzle::builtin("pancake:4")?;
/// let solver = Solver::new(&puzzle, options);
/// let (feeder, answers) = solver.batch();
/// for text in ["2 4 1 3", "2 1 3 4"] {
///     feeder.push(text, Ok((puzzle.parse_state(text)?, puzzle.goal().clone())));
/// }
/// drop(feeder);
/// let costs: Vec<_> = answers.map(|(tag, found)| (tag, found.unwrap().lower_bound)).collect();
/// assert_eq!(costs, [("2 4 1 3", 4), ("2 1 3 4", 1)]);
/// # Ok::<(), permutant::Error>(())
/// ```
pub struct Answers<T> {
    batch: Arc<Batch<T>>,
    /// None of the chunks is empty.
    ready: VecDeque<std::vec::IntoIter<TaggedAnswer<T>>>,
}

struct Batch<T> {
    end: SharedEnd,
    solver_cache: SolverCache,
    listener: OnceLock<Listener<T>>,
    queue: Mutex<Queue<T>>,
    /// Set with the queue locked.
    is_abandoned: Arc<AtomicBool>,
    for_feeder: Condvar,
    for_workers: Condvar,
    for_collector: Condvar,
}

impl Solver {
    /// Starts a batch. Each input carries a tag of the caller's, which comes back with its answer.
    /// The feeder blocks while some thousands of answers are uncollected, so give it a thread of
    /// its own.
    ///
    /// ```
    /// use permutant::{Cache, Options, Puzzle, Solver};
    ///
    /// let puzzle = Puzzle::builtin("pancake:4")?;
    /// let mut options = Options::default();
    /// options.cache = Cache::Off;
    /// let (feeder, answers) = Solver::new(&puzzle, options).batch();
    /// std::thread::spawn(move || {
    ///     for flips in 2..=4 {
    ///         let start = puzzle.parse_state(&format!("moves:R{flips}"));
    ///         feeder.push(flips, start.map(|start| (start, puzzle.goal().clone())));
    ///     }
    /// });
    /// let tags: Vec<i32> = answers.map(|(flips, _outcome)| flips).collect();
    /// assert_eq!(tags, [2, 3, 4]);
    /// # Ok::<(), permutant::Error>(())
    /// ```
    pub fn batch<T: Send + 'static>(&self) -> (Feeder<T>, Answers<T>) {
        self.batch_sharing(None, self.engines.puzzle.goal().clone())
    }

    /// The arguments are those of a [`SharedEnd`].
    pub(crate) fn batch_sharing<T>(
        &self,
        start: Option<State>,
        goal: Goal,
    ) -> (Feeder<T>, Answers<T>) {
        let batch = Arc::new(Batch {
            end: SharedEnd::new(self, start, goal),
            solver_cache: SolverCache::new(&self.engines.context, &self.options.control),
            listener: OnceLock::new(),
            queue: Mutex::new(Queue::new()),
            is_abandoned: Arc::default(),
            for_feeder: Condvar::new(),
            for_workers: Condvar::new(),
            for_collector: Condvar::new(),
        });
        (
            Feeder { batch: batch.clone(), cached_solver: None },
            Answers { batch, ready: VecDeque::new() },
        )
    }
}

impl<T: Send + 'static> Feeder<T> {
    /// Adds a start and its goal, or an error to be handed back in its turn. False once nobody
    /// collects the answers.
    ///
    /// ```
    /// # use permutant::{Cache, Options, Puzzle, Solver};
    /// # let mut options = Options::default();
    /// # options.cache = Cache::Off;
    /// let puzzle = Puzzle::builtin("pancake:4")?;
    /// let solver = Solver::new(&puzzle, options);
    /// let (feeder, mut answers) = solver.batch();
    /// let input = |text: &str| puzzle.parse_state(text).map(|s| (s, puzzle.goal().clone()));
    /// assert!(feeder.push("typo", input("1 1 3 4")));
    /// assert!(matches!(answers.next(), Some(("typo", Err(_)))));
    /// drop(answers);
    /// assert!(!feeder.push("late", input("2 1 3 4")));
    /// # Ok::<(), permutant::Error>(())
    /// ```
    pub fn push(&self, tag: T, input: Result<(State, Goal)>) -> bool {
        let (batch, cached_solver) = (&self.batch, self.cached_solver.clone());
        let Some(mut queue) = batch.lock_with_room() else { return false };
        let weight = self.weight();
        let number = queue.admit(1, weight);
        match (input, batch.end.solver.dispatch()) {
            (Err(error), _) => {
                batch.record(&mut queue, number, weight, vec![(tag, Err(error).into())])
            }
            (Ok((start, goal)), Some(dispatch)) => {
                drop(queue);
                let subject =
                    cached_solver.as_ref().map(|cached| (&cached.puzzle, &cached.options));
                let (is_abandoned, batch) = (batch.is_abandoned.clone(), Arc::downgrade(batch));
                let deliver = Box::new(move |outcome: Result<Outcome>| {
                    let Some(batch) = batch.upgrade() else { return };
                    let outcome =
                        guarded(|| outcome.inspect(|outcome| batch.announce(&tag, outcome)));
                    batch.record(&mut batch.lock(), number, weight, vec![(tag, outcome.into())]);
                });
                dispatch.submit(Order { subject, start, goal, is_abandoned, deliver });
            }
            (Ok((start, goal)), None) => {
                cached_solver.iter().for_each(|cached| _ = cached.waiting.fetch_add(1, Relaxed));
                let inputs = ChunkInputs::One { tag, cached_solver, start, goal };
                queue.add(Chunk { number, weight, inputs });
                self.find_worker(queue);
            }
        }
        true
    }

    /// Adds an input with the default tag for each of `states`, which stand for what they do in the
    /// batch's [request](Solver::batch_for), or else are starts for the puzzle's goal. Easy inputs take
    /// far less time so. False once nobody collects the answers.
    pub fn push_states(&self, states: States) -> bool
    where
        T: Default,
    {
        let (batch, end) = (&self.batch, &self.batch.end);
        let is_plain = self.cached_solver.is_none() && end.solver.dispatch.is_none();
        if states.is_empty() || !is_plain || !end.solver.is_for(&states.puzzle) {
            let mut inputs = states.iter().map(|state| end.ends_of(state));
            return !batch.is_abandoned.load(Relaxed)
                && inputs
                    .all(|(start, goal)| self.push(T::default(), Ok((start, goal.into_owned()))));
        }
        let Some(mut queue) = batch.lock_with_room() else { return false };
        let weight = self.weight();
        let number = queue.admit(states.len(), weight);
        queue.add(Chunk { number, weight, inputs: ChunkInputs::Many { tag: T::default, states } });
        self.find_worker(queue);
        true
    }

    /// Says that only the status and the lower bound of each outcome will be read. The solutions of one
    /// that is optimal, and the reason of any, may then be left out where that saves time.
    pub fn want_only_costs(&self) {
        self.batch.end.wants_only_costs.store(true, Relaxed);
    }

    /// Takes the inputs that follow as those of `puzzle`, to be solved under `options`. The memory,
    /// the threads and the control stay those of the batch. A puzzle that comes again finds its
    /// tables, unless others have needed the memory.
    ///
    /// ```
    /// use permutant::{Cache, Options, Puzzle, Solver};
    ///
    /// let (stack, ring) = (Puzzle::builtin("pancake:4")?, Puzzle::builtin("lrx:5")?);
    /// let mut options = Options::default();
    /// options.cache = Cache::Off;
    /// let (mut feeder, mut answers) = Solver::new(&stack, options.clone()).batch::<()>();
    /// feeder.switch_to(&ring, options);
    /// feeder.push((), Ok((ring.parse_state("moves:L")?, ring.goal().clone())));
    /// let outcome = answers.next().unwrap().1?;
    /// assert_eq!(ring.format_moves(outcome.moves().unwrap()), "R");
    /// # Ok::<(), permutant::Error>(())
    /// ```
    pub fn switch_to(&mut self, puzzle: &Puzzle, options: Options) {
        self.cached_solver = Some(self.batch.solver_cache.cached_solver(puzzle, options));
    }

    /// Says that the inputs will come whether or not any is answered, as those of a file do. With one
    /// thread, the search of each is then the same in every run.
    ///
    /// ```
    /// # use permutant::{Cache, Options, Puzzle, Solver};
    /// # let mut options = Options::default();
    /// # options.cache = Cache::Off;
    /// let puzzle = Puzzle::builtin("pancake:4")?;
    /// let (feeder, answers) = Solver::new(&puzzle, options).batch::<()>();
    /// feeder.read_ahead();
    /// feeder.push((), Ok((puzzle.parse_state("2 1 3 4")?, puzzle.goal().clone())));
    /// drop(feeder);
    /// assert_eq!(answers.count(), 1);
    /// # Ok::<(), permutant::Error>(())
    /// ```
    pub fn read_ahead(&self) {
        self.batch.lock().silence = None;
    }

    /// Has `listener` called with each outcome as soon as there is one, in any order and on the
    /// thread that found it. Only the first listener counts.
    ///
    /// ```
    /// # use permutant::{Cache, Options, Puzzle, Solver};
    /// # let mut options = Options::default();
    /// # options.cache = Cache::Off;
    /// let puzzle = Puzzle::builtin("pancake:4")?;
    /// let solver = Solver::new(&puzzle, options);
    /// let (feeder, _answers) = solver.batch::<u32>();
    /// let (sender, finished) = std::sync::mpsc::channel();
    /// feeder.on_outcome(move |&tag, outcome| sender.send((tag, outcome.lower_bound)).unwrap());
    /// feeder.push(7, Ok((puzzle.parse_state("2 4 1 3")?, puzzle.goal().clone())));
    /// assert_eq!(finished.recv(), Ok((7, 4)));
    /// # Ok::<(), permutant::Error>(())
    /// ```
    pub fn on_outcome(&self, listener: impl Fn(&T, &Outcome) + Send + Sync + 'static) {
        self.batch.listener.get_or_init(|| Box::new(listener));
    }

    fn weight(&self) -> usize {
        let engines = &self.batch.end.solver.engines;
        let threads = engines.context.options.threads.map_or(0, |threads| threads.get());
        // An input may bring a puzzle of its own, whose moves then take most of its memory.
        let own = |puzzle: &Puzzle| {
            if puzzle.setup().family.is_some() { 4 * puzzle.moves().rules.len() } else { 0 }
        };
        let cells = self
            .cached_solver
            .as_ref()
            .map_or(engines.puzzle.cells(), |cached| cached.puzzle.cells() + own(&cached.puzzle));
        let weight =
            cells.min(MOST_CELLS / threads.max(LEAST_INPUTS)).max(MOST_CELLS / MOST_INPUTS);
        // Many ranks need many more inputs at once.
        weight.div_ceil(
            self.batch.end.solver.dispatch.as_ref().map_or(1, |dispatch| dispatch.ranks()),
        )
    }

    fn find_worker(&self, mut queue: MutexGuard<'_, Queue<T>>) {
        let threads = &self.batch.end.solver.engines.context.threads;
        if queue.workers == 0
            || (queue.workers < threads.total() && queue.unstarted_inputs > queue.sleeping_workers)
        {
            let batch = self.batch.clone();
            if spawn(move || batch.work()).is_ok() {
                queue.workers += 1;
            } else if queue.workers == 0 && (queue.silence.is_some() || queue.weight >= MOST_CELLS)
            {
                queue.silence = Some(Duration::ZERO);
                return drop(self.batch.solve_unstarted(queue));
            }
        }
        // Waking them for each input would take longer than an easy search.
        if queue.silence == Some(Duration::ZERO)
            || queue.unstarted_weight > LOOKAHEAD + LOOKAHEAD / 4
        {
            self.batch.wake_workers(&mut queue);
        }
    }
}

impl<T> Batch<T> {
    fn lock(&self) -> MutexGuard<'_, Queue<T>> {
        lock(&self.queue)
    }

    /// Waits until the queue can take more. `None` once nobody collects the answers.
    fn lock_with_room(&self) -> Option<MutexGuard<'_, Queue<T>>> {
        let mut queue = self.lock();
        while queue.weight >= MOST_CELLS && !self.is_abandoned.load(Relaxed) {
            queue.feeder_sleeps = true;
            self.wake_workers(&mut queue);
            queue = self.for_feeder.wait(queue).unwrap_or_else(PoisonError::into_inner);
        }
        (!self.is_abandoned.load(Relaxed)).then_some(queue)
    }

    fn wake_workers(&self, queue: &mut Queue<T>) {
        if std::mem::take(&mut queue.sleeping_workers) > 0 {
            self.for_workers.notify_all();
        }
    }

    fn work(&self) {
        let mut queue = self.solve_unstarted(self.lock());
        while !queue.fed && !self.is_abandoned.load(Relaxed) {
            queue.sleeping_workers += 1;
            let (before, silence) = (queue.pushed, queue.silence.filter(|time| !time.is_zero()));
            let woken =
                self.for_workers.wait_timeout(queue, silence.unwrap_or(Duration::from_secs(3600)));
            let (woken, wait) = woken.unwrap_or_else(PoisonError::into_inner);
            queue = woken;
            if wait.timed_out()
                && silence.is_some()
                && queue.pushed == before
                && !queue.feeder_sleeps
            {
                queue.silence = Some(Duration::ZERO);
            }
            queue = self.solve_unstarted(queue);
        }
    }

    fn may_start(&self, queue: &Queue<T>) -> bool {
        let is_stuck = || queue.feeder_sleeps && (queue.workers > 1 || queue.silence.is_some());
        queue.fed
            || queue.unstarted_weight > LOOKAHEAD
            || queue.silence == Some(Duration::ZERO)
            || is_stuck()
    }

    fn solve_unstarted<'a>(
        &'a self,
        mut queue: MutexGuard<'a, Queue<T>>,
    ) -> MutexGuard<'a, Queue<T>> {
        while self.may_start(&queue)
            && let Some(chunk) = queue.take(self.end.has_table())
        {
            let Chunk { number, weight, .. } = chunk;
            let setting = Setting {
                waiting: queue.unstarted_inputs.min(LOOKAHEAD / weight),
                batch_ends: queue.fed && queue.unstarted_weight + weight <= LOOKAHEAD,
                number: Some(number),
                ..Setting::default()
            };
            drop(queue);
            let answers = self.solve(chunk, setting);
            queue = self.lock();
            self.record(&mut queue, number, weight * answers.len(), answers);
        }
        queue
    }

    fn solve(&self, chunk: Chunk<T>, setting: Setting<'_>) -> Vec<TaggedAnswer<T>> {
        let count = chunk.len();
        let mut answers = Vec::with_capacity(count);
        let is_heard = self.listener.get().is_some();
        let mut add = |tag, answer| {
            let answer = if is_heard { self.announced(&tag, answer) } else { answer };
            answers.push((tag, answer));
        };
        match chunk.inputs {
            ChunkInputs::One { tag, cached_solver, start, goal } => {
                let solve = || match &cached_solver {
                    Some(cached) => self.solver_cache.solve(
                        cached,
                        &start,
                        &goal,
                        Setting { waiting: 0, ..setting },
                    ),
                    None => self.end.solve(&start, &goal, setting),
                };
                add(tag, guarded(solve).into());
            }
            ChunkInputs::Many { tag, states } => {
                let solved = guarded(|| {
                    self.end.solve_all(&states, setting, |answer| add(tag(), answer));
                    Ok(())
                });
                if let Err(fault) = solved {
                    answers.resize_with(count, || (tag(), Err(fault.clone()).into()));
                }
            }
        }
        answers
    }

    #[cold]
    fn announced(&self, tag: &T, answer: Answer) -> Answer {
        guarded(|| answer.into_outcome().inspect(|found| self.announce(tag, found))).into()
    }

    fn announce(&self, tag: &T, outcome: &Outcome) {
        self.listener.get().iter().for_each(|listener| listener(tag, outcome));
    }

    fn record(
        &self,
        queue: &mut Queue<T>,
        number: usize,
        weight: usize,
        answers: Vec<TaggedAnswer<T>>,
    ) {
        queue.finished.insert(number, (weight, answers));
        let is_due = match queue.collector {
            Collector::Awake => false,
            Collector::Gathering => queue.unstarted.is_empty() || !self.may_start(queue),
            Collector::Asleep => true,
        };
        if is_due && queue.finished.contains_key(&queue.collected) {
            queue.collector = Collector::Awake;
            self.for_collector.notify_one();
        }
    }
}

impl<T> Answers<T> {
    /// Waits until `next` would not block, for at most `timeout`. True if it would not.
    ///
    /// ```
    /// use std::time::Duration;
    ///
    /// # use permutant::{Cache, Options, Puzzle, Solver};
    /// # let mut options = Options::default();
    /// # options.cache = Cache::Off;
    /// let puzzle = Puzzle::builtin("pancake:4")?;
    /// let solver = Solver::new(&puzzle, options);
    /// let (feeder, mut answers) = solver.batch::<()>();
    /// assert!(!answers.wait(Duration::ZERO));
    /// feeder.push((), Ok((puzzle.parse_state("2 1 3 4")?, puzzle.goal().clone())));
    /// assert!(answers.wait(Duration::from_secs(60)));
    /// # Ok::<(), permutant::Error>(())
    /// ```
    #[inline]
    pub fn wait(&mut self, timeout: Duration) -> bool {
        !self.ready.is_empty() || self.collect_within(timeout)
    }

    fn collect_within(&mut self, timeout: Duration) -> bool {
        let (batch, began) = (&*self.batch, Instant::now());
        let mut queue = batch.lock();
        loop {
            while let next = queue.collected
                && let Some((weight, answers)) = queue.finished.remove(&next)
            {
                queue.weight -= weight;
                queue.collected += answers.len();
                self.ready.push_back(answers.into_iter());
            }
            if (queue.weight <= 3 * MOST_CELLS / 4 || queue.unstarted_weight <= LOOKAHEAD)
                && std::mem::take(&mut queue.feeder_sleeps)
            {
                batch.for_feeder.notify_all();
            }
            if !self.ready.is_empty() || (queue.fed && queue.collected == queue.pushed) {
                return true;
            }
            let waited = began.elapsed();
            let mut left = timeout.saturating_sub(waited);
            if left.is_zero() {
                return false;
            }
            queue.collector = Collector::Asleep;
            if waited < GATHERING {
                (queue.collector, left) = (Collector::Gathering, left.min(GATHERING));
            }
            let woken = batch.for_collector.wait_timeout(queue, left);
            queue = woken.unwrap_or_else(PoisonError::into_inner).0;
            queue.collector = Collector::Awake;
        }
    }
}

impl<T> Iterator for Answers<T> {
    type Item = (T, Result<Outcome>);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        while !self.wait(Duration::from_secs(3600)) {}
        let chunk = self.ready.front_mut()?;
        let answer = chunk.next();
        if chunk.len() == 0 {
            self.ready.pop_front();
        }
        answer.map(|(tag, answer)| (tag, answer.into_outcome()))
    }
}

impl<T> Drop for Feeder<T> {
    fn drop(&mut self) {
        let mut queue = self.batch.lock();
        queue.fed = true;
        // Where no thread could start, inputs that were read ahead have waited for this.
        drop(if queue.workers == 0 { self.batch.solve_unstarted(queue) } else { queue });
        self.batch.for_workers.notify_all();
        self.batch.for_collector.notify_all();
    }
}

impl<T> Drop for Answers<T> {
    fn drop(&mut self) {
        let mut queue = self.batch.lock();
        self.batch.is_abandoned.store(true, Relaxed);
        while queue.take(true).is_some() {}
        self.batch.for_workers.notify_all();
        self.batch.for_feeder.notify_all();
    }
}

impl<T> fmt::Debug for Feeder<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Feeder").finish_non_exhaustive()
    }
}

impl<T> fmt::Debug for Answers<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Answers").finish_non_exhaustive()
    }
}
