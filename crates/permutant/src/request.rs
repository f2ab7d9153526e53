//! What all the inputs of one call share, as every front end states it.

use std::mem::take;

use crate::bfs::Origin;
use crate::error::Result;
use crate::format::state::read::Role;
use crate::puzzle::{Goal, Move, Puzzle, State, States};
use crate::solver::{Answers, Feeder, FreeMoves, Solver};

/// A puzzle, where its moves start or end, and so what an input stands for.
///
/// ```
/// use permutant::{Cache, Options, Puzzle, Request, Solver};
///
/// let puzzle = Puzzle::builtin("magic-square")?;
/// let request = Request::new(&puzzle, Some(puzzle.solved().clone()), [], None);
/// let (start, goal) = request.ends_of("4 1 2 3 6 7 8 5")?;
/// let mut options = Options::default();
/// options.cache = Cache::Off;
/// let outcome = Solver::new(&puzzle, options).solve(&start, &goal)?;
/// assert_eq!(puzzle.format_moves(outcome.moves().unwrap()), "B");
/// assert_eq!(puzzle.fault_of(&start, &goal, outcome.moves().unwrap()), None);
/// # Ok::<(), permutant::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Request {
    /// The puzzle of every input.
    pub puzzle: Puzzle,
    /// Where moves start. With this, inputs are targets; without it, they are starts.
    pub from: Option<State>,
    /// What inputs that are starts must reach.
    pub goal: Goal,
    wildcards: Option<usize>,
}

impl Request {
    /// Any of `goals` will do; with none, the puzzle's own. `wildcards` holds for every goal and target.
    pub fn new(
        puzzle: &Puzzle,
        from: Option<State>,
        goals: impl IntoIterator<Item = Goal>,
        wildcards: Option<usize>,
    ) -> Self {
        let goal = goals.into_iter().reduce(Goal::or).unwrap_or_else(|| puzzle.goal().clone());
        let plain = Self { puzzle: puzzle.clone(), from, goal, wildcards };
        Self { goal: plain.with_wildcards(plain.goal.clone()), ..plain }
    }

    /// The same, but the goal is a stage, after which the one that `text` stands for is solved. Each stage
    /// is solved as if it were all, and here `solved` is the puzzle's own goal.
    ///
    /// ```
    /// # use permutant::{Cache, Options, Puzzle, Request, Solver};
    /// # let mut options = Options::default();
    /// # options.cache = Cache::Off;
    /// let cube = Puzzle::builtin("cube:3")?;
    /// let request = Request::new(&cube, None, [cube.parse_goal("eo")?], None).then("solved")?;
    /// let (start, goal) = request.ends_of("moves:R U F")?;
    /// let outcome = Solver::new(&cube, options).solve(&start, &goal)?;
    /// assert_eq!(outcome.stages[0][0].moves, 0..1);
    /// assert!(cube.goal().accepts(&cube.apply(&start, outcome.moves().unwrap())?));
    /// # Ok::<(), permutant::Error>(())
    /// ```
    ///
    /// # Errors
    /// If `text` is no goal of the puzzle.
    pub fn then(mut self, text: &str) -> Result<Self> {
        let mut next = match text.trim().eq_ignore_ascii_case("solved") {
            true => Goal { name: Some("solved".into()), ..self.puzzle.own_goal()? },
            false => self.puzzle.parse_goal(text)?,
        };
        (next.earlier, next.free) = (take(&mut self.goal.earlier), take(&mut self.goal.free));
        next.earlier.push(self.goal.clone());
        Ok(Self { goal: self.wildcards.into_iter().fold(next, Goal::with_wildcards), ..self })
    }

    /// The same, but the moves of a list such as `U,D`, and their powers, cost nothing before and after
    /// the solution.
    ///
    /// ```
    /// # use permutant::{Cache, Options, Puzzle, Request, Solver};
    /// # let mut options = Options::default();
    /// # options.cache = Cache::Off;
    /// let cube = Puzzle::builtin("cube:3")?;
    /// let (start, goal) = Request::new(&cube, None, [], None).with_free("U")?.ends_of("moves:U R U2")?;
    /// let outcome = Solver::new(&cube, options).solve(&start, &goal)?;
    /// assert_eq!(cube.format_moves(outcome.moves().unwrap()), "U2 R' U'");
    /// assert_eq!(outcome.report(&cube).length, Some(1));
    /// # Ok::<(), permutant::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the puzzle lacks one of the moves, a rule can forbid one, or they make very many arrangements.
    pub fn with_free(mut self, list: &str) -> Result<Self> {
        self.goal.free = self.puzzle.with_listed_moves(list)?.search_moves();
        FreeMoves::new(&self.puzzle, &self.goal.free)?;
        Ok(self)
    }

    /// The request for an input of a [family](Puzzle::is_family), which brings a puzzle of its own. `None` if
    /// there is a start or another goal, as all inputs then share its pieces.
    pub fn for_input(&self, input: &str) -> Option<Self> {
        let is_open = self.puzzle.is_family()
            && self.from.is_none()
            && self.goal.is_plain()
            && self.goal == self.with_wildcards(self.puzzle.goal().clone());
        let own = is_open.then(|| self.puzzle.with_pieces_of([input].into_iter(), true))?.ok()?;
        Some(Self::new(own.as_ref().unwrap_or(&self.puzzle), None, [], self.wildcards))
    }

    /// `target`, with this request's wildcards and free moves if it has any.
    pub fn with_wildcards(&self, mut target: Goal) -> Goal {
        target.free.clone_from(&self.goal.free);
        self.wildcards.into_iter().fold(target, Goal::with_wildcards)
    }

    /// Where moves start when there is no input.
    pub fn start(&self) -> &State {
        self.from.as_ref().unwrap_or(self.puzzle.solved())
    }

    /// What distances are measured from, or to.
    pub fn origin(&self) -> Origin<'_> {
        self.from.as_ref().map_or(Origin::To(&self.goal), Origin::From)
    }

    /// The same, for dealing states. `from` gives a [family](Puzzle::is_family) only its pieces, and
    /// its levels are dealt by their distance to the goal.
    pub fn origin_of_deals(&self) -> Origin<'_> {
        if self.puzzle.is_family() { Origin::To(&self.goal) } else { self.origin() }
    }

    /// The start and the goal that an input stands for.
    ///
    /// # Errors
    /// If it is no state of the puzzle, or with `from`, no goal.
    pub fn ends_of(&self, input: &str) -> Result<(State, Goal)> {
        Ok(match self.from.clone() {
            Some(from) => (from, self.with_wildcards(self.puzzle.parse_goal(input)?)),
            None => (self.puzzle.parse_state(input)?, self.goal.clone()),
        })
    }

    /// The first of `inputs`, read many times faster than one by one. It stops when the list is full,
    /// or at an input that is no whole state, which is left to [`Request::ends_of`].
    pub fn read_states<S: AsRef<str>>(&self, inputs: &[S]) -> States {
        self.puzzle.read_states(inputs, if self.from.is_some() { Role::Goal } else { Role::State })
    }
}

impl Solver {
    /// A [batch](Solver::batch) whose inputs mostly share the start or the goal of `request`, and so can
    /// share tables.
    ///
    /// ```
    /// # use permutant::{Cache, Options, Puzzle, Request, Solver};
    /// # let mut options = Options::default();
    /// # options.cache = Cache::Off;
    /// let puzzle = Puzzle::builtin("lx:4")?;
    /// let request = Request::new(&puzzle, Some(puzzle.solved().clone()), [], None);
    /// let (feeder, answers) = Solver::new(&puzzle, options).batch_for::<()>(&request);
    /// feeder.want_only_costs();
    /// feeder.push_states(request.read_states(&["moves:L", "moves:L X"]));
    /// drop(feeder);
    /// assert!(answers.map(|((), outcome)| outcome.unwrap().lower_bound).eq([1, 2]));
    /// # Ok::<(), permutant::Error>(())
    /// ```
    pub fn batch_for<T: Send + 'static>(&self, request: &Request) -> (Feeder<T>, Answers<T>) {
        let start_as_goal = request.from.as_ref().map(|from| request.with_wildcards(from.into()));
        self.batch_sharing(
            request.from.clone(),
            start_as_goal.unwrap_or_else(|| request.goal.clone()),
        )
    }
}

impl Puzzle {
    /// This puzzle with the labels that the texts of a [`Request`] bring, such as repeated tiles, a
    /// second blank or other words; `None` if they use its own. The first goal that brings any
    /// becomes the solved state.
    ///
    /// `input` is the first input, if one is known: with `from` a target, which takes the place of
    /// `goals`, and else a start. The start tells which pieces fill a goal's `?` cells, and it tells
    /// new labels from a typing mistake: where it has the puzzle's own pieces, the goal's fault is
    /// returned. If it counts from 0, so do `?` goals.
    ///
    /// A [family](Puzzle::is_family) takes its board and pieces from the first of `from`, `input` and
    /// `goals` that shows them all.
    ///
    /// ```
    /// let numbered = permutant::Puzzle::builtin("slide:2x3")?;
    /// let in_rows = numbered.with_labels_for(None, &["1 1 1/2 2 0"], Some("1 1 1/2 0 2"))?.unwrap();
    /// assert_eq!(in_rows.format_state(in_rows.solved()), "1 1 1 2 2 0");
    /// assert!(numbered.with_labels_for(None, &["0 1 2/3 4 5"], None)?.is_none());
    /// # Ok::<(), permutant::Error>(())
    /// ```
    ///
    /// # Errors
    /// If a goal has the wrong shape, or the goals do not agree on their labels.
    pub fn with_labels_for<S: AsRef<str>>(
        &self,
        from: Option<&str>,
        goals: &[S],
        input: Option<&str>,
    ) -> Result<Option<Self>> {
        match from.zip(input) {
            _ if self.is_family() => {
                let texts = from.into_iter().chain(input).chain(goals.iter().map(S::as_ref));
                self.with_pieces_of(texts, goals.is_empty() && from.zip(input).is_none())
            }
            Some((from, target)) => Ok(self.with_labels_of_target(from, target)),
            None => self.with_labels_of(goals, from.or(input)),
        }
    }

    /// Why `moves` do not lead from `start` to `goal`; `None` if they do.
    pub fn fault_of(&self, start: &State, goal: &Goal, moves: &[Move]) -> Option<String> {
        match self.apply(start, moves) {
            Ok(end) if goal.accepts(&end) => None,
            Ok(end) => Some(format!("the moves end at {}", self.format_state(&end))),
            Err(illegal) => Some(illegal.cause().to_owned()),
        }
    }
}
