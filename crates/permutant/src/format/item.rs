//! What the readers of batches give, whatever the format.

use crate::format::kaggle::ContestRow;
use crate::puzzle::{Goal, Puzzle, State};

/// One item of a batch.
///
/// ```
/// use permutant::{Input, InputKind, InputOptions, InputReader, Puzzle};
///
/// let puzzle = Puzzle::builtin("pancake:3")?;
/// let mut options = InputOptions::default();
/// options.kind = InputKind::Pairs;
/// let mut inputs = InputReader::new("2 1 3\n3 ? ?\n".as_bytes(), options.clone()).inputs(&puzzle);
/// let Some(Ok(Input::Pair(start, goal))) = inputs.next() else { panic!("no pair") };
/// assert_eq!(puzzle.format_state(&start), "2 1 3");
/// assert_eq!(puzzle.format_goal(&goal), "3 ? ?");
///
/// options.kind = InputKind::Moves;
/// let mut inputs = InputReader::new("R2 R3\n".as_bytes(), options).inputs(&puzzle);
/// assert_eq!(inputs.next(), Some(Ok(Input::State(puzzle.parse_state("3 1 2")?))));
/// # Ok::<(), permutant::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Input {
    /// A state to solve.
    State(State),
    /// A target to reach.
    Goal(Goal),
    /// A start and its target.
    Pair(State, Goal),
    /// An input from another tool's file, which may bring more than a state.
    Problem(Box<Problem>),
    /// No input, but something that the user should be told, such as that a title was skipped.
    Note(String),
}

/// A row of a Kaggle file, or a scramble of a twsearch or ksolve+ file.
///
/// ```
/// use permutant::{Input, InputOptions, InputReader, Puzzle};
///
/// let rows = "id,solution_state,initial_state\n7,A;A;B,B;A;A\n";
/// let reader = InputReader::new(rows.as_bytes(), InputOptions::default());
/// let mut inputs = reader.inputs(&Puzzle::builtin("pancake:3")?);
/// let Some(Ok(Input::Problem(problem))) = inputs.next() else { panic!("no row") };
/// assert_eq!(problem.id.as_deref(), Some("7"));
/// assert_eq!(problem.puzzle.format_state(&problem.state), "B A A");
/// assert_eq!(problem.puzzle.format_goal(problem.goal.as_ref().unwrap()), "A A B");
/// # Ok::<(), permutant::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Problem {
    /// The row's id, or the scramble's name.
    pub id: Option<String>,
    /// The puzzle that the state and the goal belong to. It may have other labels or moves than
    /// the one that the file is read for.
    pub puzzle: Puzzle,
    /// Whether `puzzle`, `max_depth` and `slack` are those of the problem before, so that one solver
    /// will serve for both.
    pub continues: bool,
    /// The state to solve.
    pub state: State,
    /// The goal, with its wildcards, if the file gives one.
    pub goal: Option<Goal>,
    /// The file's limit on the search.
    pub max_depth: Option<u64>,
    /// What the file asks for as [`Options::slack`](crate::Options::slack).
    pub slack: u64,
    pub(crate) row: Option<ContestRow>,
}

impl Problem {
    pub(crate) fn new(id: Option<&str>, puzzle: &Puzzle, state: State) -> Self {
        let (id, puzzle) = (id.map(str::to_owned), puzzle.clone());
        Self {
            id,
            puzzle,
            continues: false,
            state,
            goal: None,
            max_depth: None,
            slack: 0,
            row: None,
        }
    }
}

impl PartialEq for Problem {
    fn eq(&self, other: &Self) -> bool {
        (&self.id, &self.state, &self.goal) == (&other.id, &other.state, &other.goal)
            && (self.continues, self.max_depth) == (other.continues, other.max_depth)
            && self.slack == other.slack
            && self.puzzle.setup() == other.puzzle.setup()
    }
}

impl Eq for Problem {}
