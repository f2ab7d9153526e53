//! Where moves start and where they must end, and the puzzle as that makes it.

use std::path::Path;

use clap::Args;
use permutant::{Goal, Input, Request, State};

use super::{PuzzleArgs, Reader, SearchMoves};
use crate::failure::{Result, Within};
use crate::startup;

#[derive(Args, Debug)]
pub struct GoalArgs {
    /// The goal: a state, in which `?` matches any piece; a name; or moves, as in "<U,R>". Repeat it for a set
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

impl Ends<'_> {
    /// `reader` is looked at only if its first input must show a shape or labels.
    pub fn request(
        &self,
        args: &PuzzleArgs,
        moves: &SearchMoves,
        mut reader: Option<&mut Reader>,
    ) -> Result<Request> {
        let to: Vec<&str> = self.goal.to.iter().map(String::as_str).collect();
        let shown = [self.state.as_slice(), self.from.as_slice(), &to].concat();
        let puzzle = args.load(&shown, reader.as_deref_mut())?;
        let relabelled = match (self.from, self.state, reader) {
            (None, None, Some(reader)) => startup::waiting(|| reader.with_labels_of(&puzzle, &to)),
            (from, state, _) => puzzle.with_labels_for(from, &to, state),
        };
        let source = if puzzle.is_family() { "the first picture" } else { "--to" };
        let puzzle = match relabelled.within(source)? {
            // A second blank leaves no notation to choose.
            Some(relabelled) => args.notate(relabelled)?,
            None => puzzle,
        };
        let puzzle = moves.restrict(puzzle)?;
        puzzle.check_room()?;
        let from = self.from.map(|text| puzzle.parse_state(text).within("--from")).transpose()?;
        let goals = to.iter().map(|text| puzzle.parse_goal(text).within("--to"));
        Ok(Request::new(&puzzle, from, goals.collect::<Result<Vec<_>>>()?, self.goal.wildcards))
    }
}

/// The start and the goal that one input stands for; `None` if it is no input.
pub fn ends_of_input(request: &Request, input: Input) -> Option<(State, Goal)> {
    let (start, target) = match (input, request.from.clone()) {
        (Input::State(start), None) => return Some((start, request.goal.clone())),
        (Input::State(target), Some(from)) => (from, Goal::from(&target)),
        (Input::Goal(target), Some(from)) => (from, target),
        (Input::Pair(start, target), _) => (start, target),
        _ => return None,
    };
    Some((start, request.with_wildcards(target)))
}

/// The same for the argument `STATE`.
pub fn ends_of_state(request: &Request, text: &str) -> Result<(State, Goal)> {
    request.ends_of(text).within("STATE").map_err(|failure| match Path::new(text).is_file() {
        true => failure.with_help("that is a file's name; `solve` reads a file with --file"),
        false => failure,
    })
}

/// The same for `--scramble`.
pub fn ends_of_scramble(request: &Request, text: &str) -> Result<(State, Goal)> {
    let state = request.puzzle.apply_text(request.puzzle.solved(), text).within("--scramble")?;
    Ok(ends_of_input(request, Input::State(state)).expect("a state is an input"))
}
