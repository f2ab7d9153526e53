//! The handle through which a front end follows and cancels work. It polls, so no search waits on
//! a callback.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU8, AtomicU64};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use crate::runtime::lock;

/// Cancels work, and reports on it, from any thread. Clones share one state.
///
/// ```
/// use permutant::Options;
///
/// let options = Options::default();
/// let control = options.control.clone();
/// assert!(!options.control.is_cancelled());
/// std::thread::spawn(move || control.cancel()).join().unwrap();
/// assert!(options.control.is_cancelled());
/// ```
#[derive(Clone, Debug, Default)]
pub struct Control(Arc<ControlState>);

#[derive(Debug, Default)]
struct ControlState {
    cancelled: AtomicBool,
    activity: AtomicU8,
    depth: AtomicU64,
    /// 0 while no solution is known.
    best: AtomicU64,
    is_hopeless: AtomicBool,
    states: AtomicU64,
    memory: AtomicU64,
    /// Nanoseconds that the next work to start must count as its own.
    spent: AtomicU64,
    warnings: Mutex<Vec<String>>,
    notes: Mutex<Vec<String>>,
    explanations: Mutex<Vec<String>>,
    /// The control under which the tables in use were made, and which counts their memory.
    elder: OnceLock<Control>,
}

/// What the library is busy with.
///
/// ```
/// use permutant::{Activity, Options, Origin, Puzzle};
///
/// let (puzzle, options) = (Puzzle::builtin("pancake:4")?, Options::default());
/// puzzle.explore(Origin::From(puzzle.solved()), 0, &options)?;
/// assert_eq!(options.control.progress().activity, Activity::Counting);
/// # Ok::<(), permutant::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Activity {
    /// Looking for a solution.
    Searching,
    /// Filling a table.
    BuildingTables,
    /// Counting states.
    Counting,
}

impl Activity {
    /// What the page and Python call it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Searching => "searching",
            Self::BuildingTables => "building tables",
            Self::Counting => "counting",
        }
    }
}

/// How far the work has come. In a batch, `activity`, `depth` and `best` are those last reported.
///
/// ```
/// use permutant::{Options, Origin, Puzzle};
///
/// let (puzzle, options) = (Puzzle::builtin("pancake:5")?, Options::default());
/// puzzle.explore(Origin::From(puzzle.solved()), 0, &options)?;
/// let progress = options.control.progress();
/// assert!(progress.depth > 0 && progress.states > 0);
/// assert_eq!(progress.best, None);
/// # Ok::<(), permutant::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// What is being done.
    pub activity: Activity,
    /// The lower bound that a search has proved, or the layer being filled or counted.
    pub depth: u64,
    /// The cost of the cheapest solution known.
    pub best: Option<u64>,
    pub(crate) is_hopeless: bool,
    /// The states visited so far, by all work under this control.
    pub states: u64,
    /// The bytes that tables and searches hold.
    pub memory: u64,
}

impl Control {
    /// Makes all work under this control, running or still to come, stop soon.
    ///
    /// ```
    /// use permutant::{Halt, Options, Origin, Puzzle};
    ///
    /// let (puzzle, options) = (Puzzle::builtin("pancake:8")?, Options::default());
    /// options.control.cancel();
    /// let census = puzzle.explore(Origin::From(puzzle.solved()), 0, &options)?;
    /// assert_eq!(census.halt, Some(Halt::Cancelled));
    /// # Ok::<(), permutant::Error>(())
    /// ```
    pub fn cancel(&self) {
        self.0.cancelled.store(true, Relaxed);
    }

    /// Whether [`Control::cancel`] was called.
    pub fn is_cancelled(&self) -> bool {
        self.0.cancelled.load(Relaxed)
    }

    /// How far the work has come.
    ///
    /// ```
    /// use permutant::{Options, Origin, Puzzle};
    ///
    /// let (puzzle, options) = (Puzzle::builtin("pancake:5")?, Options::default());
    /// let before = options.control.progress();
    /// puzzle.explore(Origin::From(puzzle.solved()), 0, &options)?;
    /// assert!(options.control.progress().states > before.states);
    /// # Ok::<(), permutant::Error>(())
    /// ```
    pub fn progress(&self) -> Progress {
        let activities = [Activity::Searching, Activity::BuildingTables, Activity::Counting];
        Progress {
            activity: activities[usize::from(self.0.activity.load(Relaxed))],
            depth: self.0.depth.load(Relaxed),
            best: Some(self.0.best.load(Relaxed)).filter(|&cost| cost > 0),
            is_hopeless: self.0.is_hopeless.load(Relaxed),
            states: self.0.states.load(Relaxed),
            memory: self.0.elder.get().unwrap_or(self).0.memory.load(Relaxed),
        }
    }

    /// The warnings raised since the last call, such as that a table was damaged. None of them
    /// affects an answer.
    ///
    /// ```
    /// use permutant::{Cache, Options, Puzzle, Solver};
    ///
    /// let folder = tempfile::tempdir()?;
    /// let mut options = Options::default();
    /// options.cache = Cache::Folder(folder.path().into());
    /// let puzzle = Puzzle::builtin("pancake:6")?;
    /// let build = || Solver::new(&puzzle, options.clone()).build_tables(puzzle.goal());
    /// let tables = build()?;
    /// std::fs::write(&tables[0].path, "no table")?;
    /// build()?;
    /// assert!(options.control.take_warnings()[0].ends_with("will be rebuilt"));
    /// assert!(options.control.take_warnings().is_empty());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn take_warnings(&self) -> Vec<String> {
        let take = |control: &Self| std::mem::take(&mut *lock(&control.0.warnings));
        self.0.elder.get().into_iter().chain([self]).flat_map(take).collect()
    }

    /// What there has been to say since the last call, such as how much disk a count may need.
    ///
    /// ```
    /// use permutant::{Options, Origin, Puzzle, Scale};
    ///
    /// let folder = tempfile::tempdir()?;
    /// let mut scale = Scale::default();
    /// scale.work = Some(folder.path().into());
    /// let (puzzle, options) = (Puzzle::builtin("pancake:3")?, Options::default());
    /// puzzle.explore_at_scale(Origin::From(puzzle.solved()), 0, &options, &scale)?;
    /// assert!(options.control.take_notes()[0].contains("disk"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn take_notes(&self) -> Vec<String> {
        std::mem::take(&mut lock(&self.0.notes))
    }

    /// The decisions taken since the last call, each with its reason, under
    /// [`Options::explain`](crate::Options::explain).
    ///
    /// ```
    /// use permutant::{Cache, Options, Puzzle, Solver};
    ///
    /// let (puzzle, mut options) = (Puzzle::builtin("pancake:4")?, Options::default());
    /// (options.explain, options.cache) = (true, Cache::Off);
    /// let start = puzzle.parse_state("2 4 1 3")?;
    /// Solver::new(&puzzle, options.clone()).solve(&start, puzzle.goal())?;
    /// assert!(options.control.take_explanations().concat().contains("bidirectional"));
    /// # Ok::<(), permutant::Error>(())
    /// ```
    pub fn take_explanations(&self) -> Vec<String> {
        std::mem::take(&mut lock(&self.0.explanations))
    }

    pub(crate) fn explain(&self, line: String) {
        lock(&self.0.explanations).push(line);
    }

    pub(crate) fn succeed(&self, elder: &Self) {
        if !Arc::ptr_eq(&self.0, &elder.0) && elder.0.elder.get().is_none() {
            let _ = self.0.elder.set(elder.clone());
        }
    }

    /// Takes `spent` off the time allowed for the next input, such as the time of loading the puzzle.
    pub fn charge(&self, spent: Duration) {
        self.0.spent.store(spent.as_nanos() as u64, Relaxed);
    }

    pub(crate) fn take_charge(&self) -> Duration {
        Duration::from_nanos(self.0.spent.swap(0, Relaxed))
    }

    pub(crate) fn note(&self, note: String) {
        lock(&self.0.notes).push(note);
    }

    pub(crate) fn warn(&self, warning: String) {
        let mut warnings = lock(&self.0.warnings);
        if !warnings.contains(&warning) {
            warnings.push(warning);
        }
    }

    pub(crate) fn report(&self, activity: Activity, depth: u64) {
        self.0.activity.store(activity as u8, Relaxed);
        self.0.depth.store(depth, Relaxed);
    }

    pub(crate) fn report_best(&self, cost: Option<u64>) {
        self.0.best.store(cost.unwrap_or(0), Relaxed);
    }

    pub(crate) fn report_hopeless(&self) {
        self.0.is_hopeless.store(true, Relaxed);
    }

    pub(crate) fn add_states(&self, count: u64) {
        self.0.states.fetch_add(count, Relaxed);
    }

    pub(super) fn memory(&self) -> &AtomicU64 {
        &self.0.memory
    }
}
