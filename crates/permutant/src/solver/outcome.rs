//! The answer to one input.

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Duration;

use super::advice::HOWEVER;
use crate::error::{Error, ErrorKind, Result};
use crate::puzzle::{Goal, Move, Puzzle, State};
use crate::resources::{Halt, Stats};
use crate::search::{Best, Finding, Query};

/// After a limit, a list may be replayed for this long, and for this part of the search's time.
const OVERTIME: Duration = Duration::from_millis(100);
const OVERTIME_PARTS: u32 = 50;
const REPLAYS_BETWEEN_CHECKS: usize = 64;
const REPLAY_STEPS: u64 = 30;

/// What a search has proved.
///
/// ```
/// use permutant::{Cache, Options, Puzzle, Solver, Status};
///
/// let puzzle = Puzzle::builtin("slide:2x2")?;
/// let mut options = Options::default();
/// options.cache = Cache::Off;
/// let solver = Solver::new(&puzzle, options);
/// let status = solver.solve(&puzzle.parse_state("2 1/3 0")?, puzzle.goal())?.status;
/// assert_eq!(status, Status::Unsolvable);
/// // That is a proof, which no limit cut short.
/// assert_eq!(status.halt(), None);
/// # Ok::<(), permutant::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// No solution is cheaper than the one given.
    Optimal,
    /// The solution given is not proved cheapest, or is not all that was wanted. The limit is the
    /// one that ended the search; there is none if a short solution was all that was asked for.
    Found(Option<Halt>),
    /// No solution exists.
    Unsolvable,
    /// A limit came first.
    Stopped(Halt),
}

/// The answer to one input.
///
/// ```
/// use permutant::{Cache, Options, Puzzle, Solver, Status};
///
/// let puzzle = Puzzle::builtin("slide:2x2")?;
/// let mut options = Options::default();
/// options.cache = Cache::Off;
/// let start = puzzle.parse_state("0 2/1 3")?;
/// let outcome = Solver::new(&puzzle, options).solve(&start, puzzle.goal())?;
/// assert_eq!((outcome.status, outcome.lower_bound), (Status::Optimal, 2));
/// assert_eq!(puzzle.format_moves(outcome.moves().unwrap()), "D R");
/// assert_eq!(outcome.reason, None);
/// # Ok::<(), permutant::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Outcome {
    /// What was proved.
    pub status: Status,
    /// The solutions, by cost and then in move order: one unless all were wanted, or none if none was found.
    /// A list of all is incomplete unless the status is [`Status::Optimal`]. A batch that
    /// [wants only costs](crate::Feeder::want_only_costs) may leave them out.
    pub solutions: Vec<Vec<Move>>,
    /// No solution costs less. For an optimal one, this is its cost.
    pub lower_bound: u64,
    /// Why there is no solution, or why the search stopped.
    pub reason: Option<String>,
    /// Only under [`Options::explain`](crate::Options::explain).
    pub stats: Option<Stats>,
    /// For each solution, its stages, if the [request](crate::Request::then) has stages or free moves.
    pub stages: Vec<Vec<Stage>>,
}

/// The part of a solution that reaches one goal. Moves before the first stage and after the last are free.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stage {
    /// The goal, for people.
    pub goal: Arc<str>,
    /// Where its moves are in the solution.
    pub moves: Range<usize>,
    /// From where it starts, no way to its goal costs less.
    pub lower_bound: u64,
}

impl Status {
    /// What the command and Python call it: `optimal`, `found`, `unsolvable` or `stopped`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Optimal => "optimal",
            Self::Found(_) => "found",
            Self::Unsolvable => "unsolvable",
            Self::Stopped(_) => "stopped",
        }
    }

    /// The limit that kept the search from giving what was asked for, if one did.
    ///
    /// ```
    /// use permutant::{Halt, Status};
    ///
    /// assert_eq!(Status::Found(Some(Halt::Time)).halt(), Some(Halt::Time));
    /// assert_eq!(Status::Optimal.halt(), None);
    /// ```
    #[inline]
    pub fn halt(self) -> Option<Halt> {
        match self {
            Self::Found(halt) => halt,
            Self::Stopped(halt) => Some(halt),
            Self::Optimal | Self::Unsolvable => None,
        }
    }
}

impl Outcome {
    /// The first solution.
    #[inline]
    pub fn moves(&self) -> Option<&[Move]> {
        self.solutions.first().map(Vec::as_slice)
    }

    #[inline]
    pub(super) fn bare(status: Status, lower_bound: u64) -> Self {
        Self {
            status,
            solutions: Vec::new(),
            lower_bound,
            reason: None,
            stats: None,
            stages: Vec::new(),
        }
    }

    pub(super) fn stopped(halt: Halt, lower_bound: u64) -> Self {
        Self { reason: Some(halt.to_string()), ..Self::bare(Status::Stopped(halt), lower_bound) }
    }

    /// The reason in two parts: the cause, and the way out where one is known.
    pub(crate) fn cause_and_advice(&self) -> (&str, Option<&str>) {
        let reason = self.reason.as_deref().unwrap_or_default();
        reason.split_once(HOWEVER).map_or((reason, None), |(cause, advice)| (cause, Some(advice)))
    }

    /// Whether it has solutions just if its status says so, and they all solve the input.
    pub(super) fn replays(&self, puzzle: &Puzzle, start: &State, goal: &Goal) -> bool {
        self.solutions.is_empty() == matches!(self.status, Status::Unsolvable | Status::Stopped(_))
            && self.solutions.iter().all(|moves| solves(puzzle, start, goal, moves))
    }

    /// What is known once `halt` has ended the search, replayed.
    pub(super) fn of_best(
        best: &Best<'_>,
        halt: Halt,
        puzzle: &Puzzle,
        query: Query<'_>,
    ) -> Result<Self> {
        let lower_bound = best.floor();
        let Some(moves) = best.take().filter(|_| best.cost() <= query.deadline.most_cost) else {
            return Self::checked(Finding::Halted { halt, lower_bound }, puzzle, query, 0);
        };
        let replayed = Self::checked(Finding::Solved(vec![moves]), puzzle, query, 0)?;
        Ok(Self { lower_bound, ..replayed.cut_short(halt, lower_bound)? })
    }

    /// These solutions, as all that `halt` left time for. `floor` was proved of the input.
    pub(super) fn cut_short(self, halt: Halt, floor: u64) -> Result<Self> {
        if floor > self.lower_bound {
            return Err(internal_fault());
        }
        Ok(Self { status: Status::Found(Some(halt)), reason: Some(halt.to_string()), ..self })
    }

    /// For work whose time was counted in steps.
    pub(super) fn blaming_effort(self) -> Self {
        let status = match self.status {
            Status::Found(Some(Halt::Time)) => Status::Found(Some(Halt::Effort)),
            Status::Stopped(Halt::Time) => Status::Stopped(Halt::Effort),
            _ => return self,
        };
        Self { status, reason: Some(Halt::Effort.to_string()), ..self }
    }

    /// Where any cheapest solution will do, one that meets the lower bound is the answer.
    pub(super) fn proved_if_tight(self, puzzle: &Puzzle) -> Self {
        match self.moves().is_some_and(|moves| puzzle.cost(moves) == self.lower_bound) {
            true => Self { status: Status::Optimal, reason: None, ..self },
            false => self,
        }
    }

    /// Where no proof was asked for, only an interruption takes anything from a solution.
    pub(super) fn needing_no_proof(self) -> Self {
        match self.status {
            Status::Found(halt) if halt != Some(Halt::Cancelled) => {
                Self { status: Status::Found(None), reason: None, ..self }
            }
            _ => self,
        }
    }

    /// Replays every solution on the plain model, so that no engine's fault reaches a user as one.
    pub(super) fn checked(
        finding: Finding,
        puzzle: &Puzzle,
        query: Query<'_>,
        slack: u64,
    ) -> Result<Self> {
        let mut solutions = match finding {
            Finding::Solved(solutions) => solutions,
            Finding::Unsolvable(reason) => {
                return Ok(Self { reason: Some(reason), ..Self::bare(Status::Unsolvable, 0) });
            }
            Finding::Halted { halt, lower_bound } => {
                return Ok(Self::stopped(halt, lower_bound));
            }
        };
        let cost = puzzle.cost(solutions.first().ok_or_else(internal_fault)?);
        let is_sound = |moves: &Vec<Move>| {
            solves(puzzle, query.start, query.goal, moves)
                && (cost..=cost.saturating_add(slack)).contains(&puzzle.cost(moves))
        };
        // Millions of solutions take longer to replay than to find, so the list ends with the time.
        let (mut last_moment, mut cut) = (None, None);
        for (replayed, moves) in solutions.iter().enumerate() {
            if replayed % REPLAYS_BETWEEN_CHECKS == 1
                && let Err(halt) = query.deadline.check()
            {
                let now = query.deadline.elapsed();
                if now > *last_moment.get_or_insert(now + now / OVERTIME_PARTS + OVERTIME) {
                    cut = Some((replayed, halt));
                    break;
                }
            }
            query.deadline.count(0, REPLAY_STEPS * moves.len() as u64);
            if !is_sound(moves) {
                return Err(internal_fault());
            }
        }
        solutions.truncate(cut.map_or(usize::MAX, |(replayed, _)| replayed));
        let whole = Self { solutions, ..Self::bare(Status::Optimal, cost) };
        match cut {
            Some((_, halt)) => whole.cut_short(halt, cost),
            None => Ok(whole),
        }
    }
}

pub(super) fn solves(puzzle: &Puzzle, start: &State, goal: &Goal, moves: &[Move]) -> bool {
    let (mut state, mut hint) = (start.clone(), 0);
    let rules = &puzzle.moves().rules;
    let mut make = |step| puzzle.make_next(&mut state, step, &mut hint).is_ok();
    moves.iter().all(|&m| make(m) && rules[m.index()].searched)
        && moves.windows(2).all(|pair| puzzle.successions().allows(pair[0], pair[1]))
        && goal.accepts(&state)
}

/// Turns a panic into an error, as others would wait for ever on an input whose thread had died.
pub(super) fn guarded<T>(solve: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(solve)).unwrap_or_else(|_| Err(internal_fault()))
}

pub(super) fn internal_fault() -> Error {
    Error::new(ErrorKind::System, "the search failed a check of its own, so no answer is given")
        .with_help("this is a fault in permutant; please report it with the puzzle and the input")
}
