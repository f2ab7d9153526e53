//! `permutant info`: the cells, pieces and moves of a puzzle, and the number of its states.

use clap::Args;
use permutant::{Orbit, Puzzle};
use serde::Serialize;

use crate::failure::Result;
use crate::options::{Ends, GoalArgs, PuzzleArgs, Resources, SearchMoves};
use crate::output::people::field;
use crate::output::{Monitor, counted, grouped, json_line, print};
use crate::status::Status;

/// What the output for people lists before it abridges. JSON has everything.
const MOST_MOVES: usize = 60;
const MOST_LABELS: usize = 8;
const MOST_DIGITS: usize = 60;

#[derive(Args, Debug)]
pub struct Info {
    #[command(flatten)]
    puzzle: PuzzleArgs,
    #[command(flatten)]
    moves: SearchMoves,
    /// Count the states that this one reaches [default: solved]
    #[arg(long, value_name = "STATE", allow_hyphen_values = true, help_heading = "Start and goal")]
    #[arg(value_parser = crate::options::state::or_file)]
    from: Option<String>,
    #[command(flatten)]
    resources: Resources,
    /// Print one JSON object
    #[arg(long, help_heading = "Output")]
    json: bool,
}

/// The fields are in the order in which they are printed.
#[derive(Serialize)]
struct Record<'a> {
    cells: usize,
    moves: Vec<&'a str>,
    states: Option<&'a str>,
    symmetries: Option<&'a str>,
    orbits: Option<Vec<OrbitRecord>>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    bounds: &'a [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
}

#[derive(Serialize)]
struct OrbitRecord {
    pieces: usize,
    orientations: usize,
    cells: Vec<Vec<usize>>,
}

impl Info {
    pub fn run(self) -> Result<Status> {
        self.resources.guard();
        let goal = GoalArgs { to: Vec::new(), wildcards: None };
        let ends = Ends { from: self.from.as_deref(), goal: &goal, state: None };
        let request = ends.request(&self.puzzle, &self.moves, None)?;
        let (puzzle, options) = (&request.puzzle, self.resources.options()?);
        let info = Monitor::watch(&options.control, || puzzle.info(request.start(), &options))?;
        let text = if self.json { json(puzzle, &info) } else { for_people(puzzle, &info) };
        let status = if info.halt.is_some() { Status::Stopped } else { Status::Answered };
        print(&text).map(|()| status).map_err(|failure| failure.at_least(status))
    }
}

fn move_names(puzzle: &Puzzle) -> Vec<&str> {
    let mut names =
        Vec::from_iter(puzzle.search_moves().into_iter().map(|step| puzzle.move_name(step)));
    // Where pieces have costs, a move is there once for each.
    names.dedup();
    names
}

fn json(puzzle: &Puzzle, info: &permutant::Info) -> String {
    let record = |orbit: &Orbit| OrbitRecord {
        pieces: orbit.slots.len(),
        orientations: orbit.orientations,
        cells: orbit.slots.iter().map(|slot| slot.iter().map(|cell| cell + 1).collect()).collect(),
    };
    json_line(&Record {
        cells: puzzle.cells(),
        moves: move_names(puzzle),
        states: info.states.as_deref(),
        symmetries: info.symmetries.as_deref(),
        orbits: info.orbits.as_ref().map(|orbits| orbits.iter().map(record).collect()),
        bounds: &info.bounds,
        reason: info.halt.map(|halt| halt.to_string()),
    })
}

fn for_people(puzzle: &Puzzle, info: &permutant::Info) -> String {
    let names = move_names(puzzle);
    let mut text = field("Puzzle", puzzle.name()) + &field("Cells", &grouped(puzzle.cells()));
    text += &field("Moves", &format!("{}: {}", grouped(names.len()), abridged(&names, MOST_MOVES)));
    for (row, line) in info.orbits.iter().flat_map(|orbits| pieces(puzzle, orbits)).enumerate() {
        text += &field(if row == 0 { "Pieces" } else { "" }, &line);
    }
    text += &field("States", &info.states.as_deref().map_or("not known".into(), number));
    if let Some(symmetries) = &info.symmetries {
        text += &field("Symmetry", &format!("{} of the set of moves", number(symmetries)));
    }
    for (row, bound) in info.bounds.iter().enumerate() {
        text += &field(if row == 0 { "Bounds" } else { "" }, bound);
    }
    text.extend(info.halt.map(|halt| field("Stopped", &halt.to_string())));
    text
}

/// A line for each shape of orbit, and one for the cells that never change.
fn pieces(puzzle: &Puzzle, orbits: &[Orbit]) -> Vec<String> {
    let shape = |orbit: &Orbit| (orbit.slots.len(), orbit.slots[0].len(), orbit.orientations);
    let mut sorted: Vec<&Orbit> = orbits.iter().collect();
    sorted.sort_by_key(|orbit| shape(orbit));
    let line = |alike: &[&Orbit]| {
        let (slots, cells, orientations) = shape(alike[0]);
        let mut line = format!("{} of {}", counted(alike.len(), "orbit"), counted(slots, "piece"));
        line.extend((cells > 1).then(|| format!(", each of {cells} cells")));
        line.extend((orientations > 1).then(|| format!(", with {orientations} orientations")));
        let example: Vec<String> = alike[0].slots[0].iter().map(|c| (c + 1).to_string()).collect();
        let noun = if cells == 1 { "cell" } else { "cells" };
        format!("{line} (such as {noun} {})", abridged(&example, MOST_LABELS))
    };
    let mut lines: Vec<String> = sorted.chunk_by(|a, b| shape(a) == shape(b)).map(line).collect();
    let moving: usize = orbits.iter().flat_map(|orbit| &orbit.slots).map(Vec::len).sum();
    let still = puzzle.cells().saturating_sub(moving);
    lines.extend((still > 0).then(|| format!("{} that no move changes", counted(still, "cell"))));
    lines
}

fn abridged(words: &[impl AsRef<str>], most: usize) -> String {
    let shown = words.iter().take(most).map(AsRef::as_ref);
    shown.chain((words.len() > most).then_some("...")).collect::<Vec<_>>().join(" ")
}

fn number(digits: &str) -> String {
    match digits.len() {
        ..=MOST_DIGITS => grouped(digits),
        length => {
            let (first, next) = (&digits[..1], &digits[1..6]);
            format!("about {first}.{next}e{}; --json prints every digit", length - 1)
        }
    }
}
