//! The facts that every front end shows of an answer, of a count and of work in progress.

use crate::bfs::Census;
use crate::puzzle::{Move, Puzzle};
use crate::resources::{Progress, format_size};
use crate::solver::{Outcome, Stage, Status};

/// What an [`Outcome`] says, as the command's JSON and Python give it.
///
/// ```
/// # use permutant::{Cache, Options, Puzzle, Solver};
/// # let mut options = Options::default();
/// # options.cache = Cache::Off;
/// let puzzle = Puzzle::builtin("slide:2x2")?;
/// let start = puzzle.parse_state("0 2/1 3")?;
/// let outcome = Solver::new(&puzzle, options).solve(&start, puzzle.goal())?;
/// let report = outcome.report(&puzzle);
/// assert_eq!((report.status, report.length, report.shortest), ("optimal", Some(2), Some(2)));
/// assert!(puzzle.move_names(outcome.moves().unwrap()).eq(["D", "R"]));
/// # Ok::<(), permutant::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report<'a> {
    /// The [name](Status::name) of the status.
    pub status: &'static str,
    /// The number of moves in the first solution, if there is one. Free moves do not count.
    pub length: Option<usize>,
    /// The cost of that solution.
    pub cost: Option<u64>,
    /// The cost of the cheapest solution, if the status is optimal.
    pub shortest: Option<u64>,
    /// No solution costs less; `None` if the input is unsolvable.
    pub lower_bound: Option<u64>,
    /// The reason without its advice; empty if there is none.
    pub cause: &'a str,
    /// The goal, moves or rotation with which an unsolvable input could be solved, if one is known.
    pub advice: Option<&'a str>,
}

impl Outcome {
    /// The solution of this number, less any free moves at its ends.
    pub fn counted_moves(&self, solution: usize) -> Option<&[Move]> {
        let moves = self.solutions.get(solution)?;
        let ends = self.stages.get(solution).and_then(|stages| stages.first().zip(stages.last()));
        Some(ends.map_or(moves, |(first, last)| &moves[first.moves.start..last.moves.end]))
    }

    /// `puzzle` is the one that was solved.
    pub fn report(&self, puzzle: &Puzzle) -> Report<'_> {
        let moves = self.counted_moves(0);
        let cost = moves.map(|moves| puzzle.cost(moves));
        let (cause, advice) = self.cause_and_advice();
        Report {
            status: self.status.name(),
            length: moves.map(<[Move]>::len),
            cost,
            shortest: (self.status == Status::Optimal).then_some(self.lower_bound),
            lower_bound: (self.status != Status::Unsolvable).then_some(self.lower_bound),
            cause,
            advice,
        }
    }
}

impl Stage {
    /// What is known of it alone. `solution` is the one that it is a part of.
    pub fn report(&self, puzzle: &Puzzle, solution: &[Move]) -> Report<'static> {
        let cost = puzzle.cost(&solution[self.moves.clone()]);
        let shortest = (cost == self.lower_bound).then_some(cost);
        Report {
            status: shortest.map_or(Status::Found(None), |_| Status::Optimal).name(),
            length: Some(self.moves.len()),
            cost: Some(cost),
            shortest,
            lower_bound: Some(self.lower_bound),
            cause: "",
            advice: None,
        }
    }
}

impl Puzzle {
    /// The name of each of `moves`.
    pub fn move_names<'a>(&'a self, moves: &'a [Move]) -> impl Iterator<Item = &'a str> {
        moves.iter().map(|&step| self.move_name(step))
    }
}

impl Census {
    /// Why the count is incomplete, if it is.
    pub fn reason(&self) -> Option<String> {
        let needed = match self.memory_needed {
            None => return self.halt.map(|halt| halt.to_string()),
            Some(bytes @ ..1e15) => format!("about {}", format_size(bytes as u64)),
            Some(_) => "over 1,000,000G".into(),
        };
        Some(format!("the whole count needs {needed} of memory, which is more than the limit"))
    }
}

impl Progress {
    /// Whether some search has looked far too long to finish, so that only
    /// [`Options::fast`](crate::Options::fast) is likely to give an answer.
    pub fn is_hopeless(&self) -> bool {
        self.is_hopeless
    }
}
