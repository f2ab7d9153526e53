//! What the caller asks for, and what the work may use.

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::time::Duration;

use crate::resources::{Budget, Control, Deadline, Threads, afford_threads, bytes_for_threads};
use crate::table::{Cache, Store};

/// The time for a short solution of an input, unless the options give one.
pub(crate) const USUAL_TIME: Duration = Duration::from_secs(1);

/// Which of the cheapest solutions are wanted.
///
/// ```
/// use permutant::{Cache, Options, Puzzle, Solver, Wanted};
///
/// let puzzle = Puzzle::builtin("slide:2x2")?;
/// let mut options = Options::default();
/// (options.wanted, options.cache) = (Wanted::All, Cache::Off);
/// let start = puzzle.parse_state("0 3/2 1")?;
/// let outcome = Solver::new(&puzzle, options).solve(&start, puzzle.goal())?;
/// let all: Vec<_> = outcome.solutions.iter().map(|moves| puzzle.format_moves(moves)).collect();
/// assert_eq!(all, ["D R U L D R", "R D L U R D"]);
/// # Ok::<(), permutant::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Wanted {
    /// Any one. This is the fastest, but which it is may vary with the threads and the tables.
    #[default]
    Any,
    /// The first in move order.
    First,
    /// All, in move order. Of sequences that differ only in the order of neighbouring moves that
    /// commute, only the first is given.
    All,
}

/// A way to search. Whichever is chosen, an input that the moves rule out is `unsolvable` at once.
///
/// ```
/// use permutant::{Cache, Engine, Options, Puzzle, Solver};
///
/// let puzzle = Puzzle::builtin("pancake:4")?;
/// let (start, mut options) = (puzzle.parse_state("2 4 1 3")?, Options::default());
/// (options.engine, options.cache) = (Engine::IdaGeneral, Cache::Off);
/// assert_eq!(Solver::new(&puzzle, options.clone()).solve(&start, puzzle.goal())?.lower_bound, 4);
/// options.engine = Engine::named("ida-sliding").unwrap();
/// assert!(Solver::new(&puzzle, options).solve(&start, puzzle.goal()).is_err());
/// # Ok::<(), permutant::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Engine {
    /// All that suit the puzzle share the work.
    #[default]
    Auto,
    /// Search from both ends, for any moves that permute or slide.
    Bidirectional,
    /// A table of the distance of every state, for a puzzle that fits in memory.
    Lookup,
    /// IDA* with pattern databases, for a board with one blank.
    IdaSliding,
    /// IDA* with pattern databases, for moves that are permutations.
    IdaPermutation,
    /// IDA* with heuristics that need no table, for any moves that permute or slide.
    IdaGeneral,
    /// The methods of [`Options::fast`], with no search for a proof.
    Suboptimal,
    /// Linear algebra, for moves that all commute.
    Linear,
    /// Best-first search with duplicate detection, for any puzzle. Only it takes shapes, gliding and stacks.
    AStar,
}

impl Engine {
    /// Every choice.
    pub const ALL: &[Self] = &[
        Self::Auto,
        Self::Bidirectional,
        Self::Lookup,
        Self::IdaSliding,
        Self::IdaPermutation,
        Self::IdaGeneral,
        Self::Linear,
        Self::AStar,
        Self::Suboptimal,
    ];

    /// What the command calls it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Bidirectional => "bidirectional",
            Self::Lookup => "lookup",
            Self::IdaSliding => "ida-sliding",
            Self::IdaPermutation => "ida-permutation",
            Self::IdaGeneral => "ida-general",
            Self::Linear => "linear",
            Self::AStar => "a-star",
            Self::Suboptimal => "suboptimal",
        }
    }

    /// The engine with this [`name`](Self::name).
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|engine| engine.name() == name)
    }
}

/// Choices and limits. Start from the default, and set the fields that matter.
///
/// ```
/// use std::num::NonZeroUsize;
/// use std::time::Duration;
///
/// use permutant::{Cache, Options, Puzzle, Solver, Status};
///
/// let mut options = Options::default();
/// options.time = Some(Duration::from_secs(60));
/// options.memory = Some(256 << 20);
/// options.threads = NonZeroUsize::new(1);
/// options.cache = Cache::Off;
/// let puzzle = Puzzle::builtin("pancake:4")?;
/// let start = puzzle.parse_state("2 4 1 3")?;
/// assert_eq!(Solver::new(&puzzle, options).solve(&start, puzzle.goal())?.status, Status::Optimal);
/// # Ok::<(), permutant::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// Asks for a short solution soon, which need not be proved cheapest. It is improved until
    /// `time` is up. With no `time` that is a second, or as long as it takes to find one at all.
    /// `wanted` then has no effect.
    pub fast: bool,
    /// Which of the cheapest solutions are wanted.
    pub wanted: Wanted,
    /// With [`Wanted::All`], the most solutions to give.
    pub limit: Option<NonZeroUsize>,
    /// With [`Wanted::All`], also the solutions that cost up to this much more than the cheapest.
    /// None of those visits a state twice, or has two neighbouring moves that one could replace at no
    /// greater cost.
    pub slack: u64,
    /// The greatest cost to search to, or the greatest distance to count to.
    pub max_depth: Option<u64>,
    /// The time allowed for each input, building tables included.
    pub time: Option<Duration>,
    /// The work allowed for each input, in units of about a million nodes. It takes the place of
    /// `time`, and with one thread and the same cache, gives the same answer in every run.
    pub effort: Option<u64>,
    /// The only engine to search with. One that cannot take an input gives an error.
    pub engine: Engine,
    /// Gives each outcome its [`Stats`](crate::Stats), and `control` the reason for each decision.
    pub explain: bool,
    /// A cap in bytes on the whole process, if little else is in it: take off what a large puzzle
    /// or the caller's own data hold. The default is half of the memory available.
    pub memory: Option<u64>,
    /// The most threads to keep busy. The default is one for each core. A low cap on `memory`
    /// allows fewer.
    pub threads: Option<NonZeroUsize>,
    /// Where tables are kept between runs.
    pub cache: Cache,
    /// Keep a clone of this to watch or cancel the work.
    pub control: Control,
}

impl Options {
    /// Whether both would give the same answers, with the same memory, threads and control.
    pub(crate) fn asks_the_same_as(&self, other: &Self) -> bool {
        let limits = |o: &Self| (o.fast, o.max_depth, o.time, o.effort, o.engine, o.explain);
        limits(self) == limits(other)
            && self.listing() == other.listing()
            && self.cache == other.cache
    }

    /// Whether one set of tables can serve both.
    pub(crate) fn shares_tables_with(&self, other: &Self) -> bool {
        let resources = |o: &Self| (o.memory, o.threads, o.listing());
        resources(self) == resources(other) && self.cache == other.cache
    }

    /// Which solutions are wanted, the most of them, and their slack.
    pub(crate) fn listing(&self) -> (Wanted, usize, u64) {
        match self.wanted {
            _ if self.needs_no_proof() => (Wanted::Any, 1, 0),
            Wanted::All => (Wanted::All, self.most_solutions(), self.slack),
            wanted => (wanted, 1, 0),
        }
    }

    pub(crate) fn needs_no_proof(&self) -> bool {
        self.fast || self.engine == Engine::Suboptimal
    }

    /// Starts the clock for one input.
    pub(crate) fn clock(&self) -> Deadline<'_> {
        let Self { control, time, .. } = self;
        Deadline::new(control, time.map(|time| time.saturating_sub(control.take_charge())))
    }

    pub(crate) fn most_solutions(&self) -> usize {
        match self.wanted {
            Wanted::Any | Wanted::First => 1,
            Wanted::All => self.limit.map_or(usize::MAX, NonZeroUsize::get),
        }
    }
}

/// What all the work under one set of [`Options`] shares.
#[derive(Debug)]
pub(crate) struct Context {
    pub options: Options,
    pub budget: Budget,
    pub threads: Arc<Threads>,
    pub store: Store,
}

impl Context {
    pub fn new(options: Options) -> Self {
        let (mut threads, mut memory) = (options.threads, options.memory);
        if let Some(cap) = memory {
            let (afforded, left) = afford_threads(Threads::new(threads).total(), cap);
            (threads, memory) = (NonZeroUsize::new(afforded), Some(left));
        }
        Self {
            budget: Budget::new(memory, &options.control),
            threads: Threads::new(threads).into(),
            store: Store::new(options.cache.clone()),
            options,
        }
    }

    /// The cap on the process under which `bytes` more could be reserved now.
    pub fn cap_for(&self, bytes: f64) -> f64 {
        let threads = Threads::new(self.options.threads).total();
        self.budget.cap_for(bytes) + bytes_for_threads(threads) as f64
    }

    /// For other work in the same memory and on the same threads.
    pub fn beside(&self, options: Options) -> Self {
        let Options { memory, threads, .. } = self.options;
        Self {
            budget: self.budget.clone(),
            threads: self.threads.clone(),
            store: Store::new(options.cache.clone()),
            options: Options { memory, threads, ..options },
        }
    }

    /// For work in at most one of so many `parts` of the memory.
    pub fn part(&self, parts: u64) -> Self {
        let options = Options { wanted: Wanted::Any, ..self.options.clone() };
        Self { budget: self.budget.part(parts), ..self.beside(options) }
    }

    /// Starts the clock for one input.
    pub fn deadline(&self) -> Deadline<'_> {
        self.options.clock().up_to(self.max_cost())
    }

    /// How many solutions are wanted.
    pub fn most_solutions(&self) -> usize {
        self.options.most_solutions()
    }

    /// The greatest cost to search to.
    pub fn max_cost(&self) -> u64 {
        self.options.max_depth.unwrap_or(u64::MAX)
    }
}
