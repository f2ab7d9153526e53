//! Where moves start and where they must end, and the puzzle as that makes it.

use std::path::Path;

use clap::Args;
use permutant::internal::Input;
use permutant::{Goal, Puzzle, State};

use super::{PuzzleArgs, Reader, SearchMoves};
use crate::failure::{Failure, Result, Within};
use crate::startup;

#[derive(Args, Debug)]
pub struct GoalArgs {
    /// The goal; repeat it for a set of goals. `?` matches any piece
    #[arg(long, value_name = "STATE", allow_hyphen_values = true, help_heading = "Start and goal")]
    #[arg(value_parser = crate::options::state::or_file)]
    pub to: Vec<String>,
    /// Count a state as solved when at most K cells, any K, differ from a goal
    #[arg(long, value_name = "K", help_heading = "Start and goal")]
    pub wildcards: Option<usize>,
}

/// What a command was told of starts and goals, as typed.
pub struct Ends<'a> {
    pub from: Option<&'a str>,
    pub goal: &'a GoalArgs,
    /// The argument `STATE`: a start, or with `from` a target.
    pub state: Option<&'a str>,
}

/// What all the inputs of a run share.
#[derive(Clone, Debug)]
pub struct Task {
    pub puzzle: Puzzle,
    /// With this, inputs are targets.
    pub from: Option<State>,
    pub goal: Goal,
    wildcards: Option<usize>,
    /// Whether `--to` gave the goal.
    names_goal: bool,
}

impl Task {
    /// `reader` is looked at only if its first input must show a shape or labels.
    pub fn new(
        args: &PuzzleArgs,
        moves: &SearchMoves,
        ends: &Ends,
        mut reader: Option<&mut Reader>,
    ) -> Result<Self> {
        let to: Vec<&str> = ends.goal.to.iter().map(String::as_str).collect();
        let shown = [ends.state.as_slice(), ends.from.as_slice(), &to].concat();
        let puzzle = args.load(&shown, reader.as_deref_mut())?;
        let relabelled = match (ends.from, ends.state, reader) {
            (Some(from), Some(target), _) => Ok(puzzle.with_labels_of_target(from, target)),
            (None, None, Some(reader)) => startup::waiting(|| reader.with_labels_of(&puzzle, &to)),
            (from, state, _) => puzzle.with_labels_of(&to, from.or(state)),
        };
        let puzzle = match relabelled.within("--to")? {
            // A second blank leaves no notation to choose.
            Some(relabelled) => args.notate(relabelled)?,
            None => puzzle,
        };
        let puzzle = moves.restrict(puzzle)?;
        puzzle.check_room()?;
        let from = ends.from.map(|text| puzzle.parse_state(text).within("--from")).transpose()?;
        let goals = to.iter().map(|text| puzzle.parse_goal(text).within("--to"));
        let goal = goals.collect::<Result<Vec<_>>>()?.into_iter().reduce(Goal::or);
        let goal = goal.unwrap_or_else(|| puzzle.goal().clone());
        let wildcards = ends.goal.wildcards;
        Ok(Self {
            from,
            goal: loosen(goal, wildcards),
            wildcards,
            puzzle,
            names_goal: !to.is_empty(),
        })
    }

    /// For inputs that bring their own puzzles.
    pub fn plain(puzzle: Puzzle, goal: &GoalArgs) -> Self {
        let (wildcards, own) = (goal.wildcards, puzzle.goal().clone());
        Self { from: None, goal: loosen(own, wildcards), wildcards, puzzle, names_goal: false }
    }

    /// The start and the goal of an input that may bring its own goal.
    pub fn query_of_problem(&self, state: State, goal: Option<Goal>) -> Result<(State, Goal)> {
        match goal {
            None => Ok(self.query(Input::State(state)).expect("a state is an input")),
            Some(_) if self.names_goal || self.from.is_some() => {
                Err(Failure::usage("this file gives its own goals", "drop --from and --to"))
            }
            Some(goal) => Ok((state, loosen(goal, self.wildcards))),
        }
    }

    /// Where moves start when there is no input.
    pub fn start(&self) -> &State {
        self.from.as_ref().unwrap_or(self.puzzle.solved())
    }

    /// The start and the goal that one input stands for; `None` if it is no input.
    pub fn query(&self, input: Input) -> Option<(State, Goal)> {
        let (start, target) = match (input, self.from.clone()) {
            (Input::State(start), None) => return Some((start, self.goal.clone())),
            (Input::State(target), Some(from)) => (from, Goal::from(&target)),
            (Input::Goal(target), Some(from)) => (from, target),
            (Input::Pair(start, target), _) => (start, target),
            _ => return None,
        };
        Some((start, loosen(target, self.wildcards)))
    }

    /// The start and the goal that the argument `STATE` stands for.
    pub fn query_of_state(&self, text: &str) -> Result<(State, Goal)> {
        let query = match self.from.clone() {
            Some(from) => self.puzzle.parse_goal(text).map(|to| (from, loosen(to, self.wildcards))),
            None => self.puzzle.parse_state(text).map(|start| (start, self.goal.clone())),
        };
        query.within("STATE").map_err(|failure| match Path::new(text).is_file() {
            true => failure.with_help("that is a file's name; `solve` reads a file with --file"),
            false => failure,
        })
    }

    /// The start and the goal that `--scramble` stands for.
    pub fn query_of_scramble(&self, text: &str) -> Result<(State, Goal)> {
        let state = self.puzzle.apply_text(self.puzzle.solved(), text).within("--scramble")?;
        Ok(self.query(Input::State(state)).expect("a state is an input"))
    }
}

fn loosen(goal: Goal, wildcards: Option<usize>) -> Goal {
    match wildcards {
        Some(count) => goal.with_wildcards(count),
        None => goal,
    }
}
