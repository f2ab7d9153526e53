//! `permutant scramble`: random solvable states, also at an exact distance.

use std::hash::{BuildHasher, RandomState};
use std::num::NonZeroUsize;
use std::ops::RangeInclusive;

use clap::{Args, ValueEnum};
use permutant::{Dealt, Move, Options, Pack, Request};
use serde::Serialize;

use crate::failure::{Failure, Result};
use crate::options::{Ends, GoalArgs, PuzzleArgs, Resources, SearchMoves, units};
use crate::output::{Monitor, Printer, indent, json_line, picture, screen};
use crate::status::Status;

/// A seed of our own choosing must survive readers that take JSON numbers for floats.
const SEED_BITS: u32 = 48;

#[derive(Args, Debug)]
pub struct Scramble {
    #[command(flatten)]
    puzzle: PuzzleArgs,
    /// How many states to deal
    #[arg(short = 'n', long, value_name = "N", default_value = "1", value_parser = units::positive)]
    count: NonZeroUsize,
    /// The same seed deals the same states, within one version [default: a random one]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
    /// Deal only states that `solve` answers in D moves, or in a range such as 20..25
    #[arg(long, value_name = "D", value_parser = distances, allow_hyphen_values = true)]
    distance: Option<RangeInclusive<u64>>,
    /// Deal no state twice
    #[arg(long)]
    unique: bool,
    /// Deal states that cannot be solved
    #[arg(long, conflicts_with = "distance")]
    unsolvable: bool,
    /// Deal the states that take the most moves
    #[arg(long, conflicts_with_all = ["distance", "unsolvable"])]
    hardest: bool,
    /// Deal only states with exactly K shortest solutions, as `solve --all` counts them
    #[arg(long, value_name = "K", value_parser = units::positive, conflicts_with = "unsolvable")]
    solutions: Option<NonZeroUsize>,
    /// Spread different states evenly over the range of --distance, the nearest first
    #[arg(long, requires = "distance")]
    rising: bool,
    /// Deal the ends of N random moves, of which no neighbours cancel or merge. They are not uniform
    #[arg(long, value_name = "N", conflicts_with_all = ["distance", "unsolvable", "hardest"])]
    walk: Option<usize>,
    #[command(flatten)]
    moves: SearchMoves,
    /// Deal targets for moves that start from this state; or for a built-in such as rush-hour, levels with its pieces
    #[arg(long, value_name = "STATE", allow_hyphen_values = true, help_heading = "Start and goal")]
    #[arg(conflicts_with_all = ["to", "wildcards"])]
    #[arg(value_parser = crate::options::state::or_file)]
    from: Option<String>,
    #[command(flatten)]
    goal: GoalArgs,
    #[command(flatten)]
    resources: Resources,
    /// The work for each short sequence: about a million nodes for each unit [default: 3]
    #[arg(long, value_name = "N", value_parser = units::positive, help_heading = "Limits")]
    effort: Option<NonZeroUsize>,
    /// What to print of each state
    #[arg(long = "as", value_name = "FORM", default_value = "states", help_heading = "Output")]
    form: Form,
    /// With --json, add a solution: a shortest one wherever there is a distance
    #[arg(long, requires = "json", conflicts_with = "unsolvable", help_heading = "Output")]
    with_solution: bool,
    /// Print one JSON object a line
    #[arg(long, conflicts_with = "rows", help_heading = "Output")]
    json: bool,
    /// Print states as they are drawn, instead of on one line
    #[arg(long, help_heading = "Output")]
    rows: bool,
}

#[derive(ValueEnum, Clone, Copy, Debug, PartialEq, Eq)]
enum Form {
    /// The state itself
    #[value(alias = "state")]
    States,
    /// A short sequence that makes it of the solved state, or of --from
    Moves,
}

/// The fields are in the order in which they are printed.
#[derive(Serialize)]
struct Record<'a> {
    state: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    distance: Option<u64>,
    seed: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    moves: Option<Vec<&'a str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    solution: Option<Vec<&'a str>>,
}

/// `20`, or `20..25` with both ends included.
fn distances(text: &str) -> Result<RangeInclusive<u64>, &'static str> {
    let ends = ["..=", "..", "-"].iter().find_map(|mark| text.split_once(mark));
    let (least, greatest) = ends.unwrap_or((text, text));
    match (least.trim().parse(), greatest.trim().parse()) {
        (Ok(least), Ok(greatest)) if least <= greatest => Ok(least..=greatest),
        (Ok(_), Ok(_)) => Err("put the smaller distance first"),
        _ => Err("give a whole number, or a range such as 20..25"),
    }
}

impl Scramble {
    pub fn run(self) -> Result<Status> {
        let pack = self.pack()?;
        self.resources.guard();
        let ends = Ends { from: self.from.as_deref(), goal: &self.goal, state: None };
        let request = ends.request(&self.puzzle, &self.moves, None)?;
        let mut options = self.resources.options()?;
        options.effort = self.effort.map(|units| units.get() as u64);
        Monitor::watch(&options.control, || self.deal(&request, &pack, &options))?;
        Ok(Status::Answered)
    }

    fn pack(&self) -> Result<Pack> {
        let mut pack = Pack::default();
        let deal = &mut pack.deal;
        deal.count = self.count.get();
        deal.seed = self.seed.unwrap_or_else(|| RandomState::new().hash_one(0) >> (64 - SEED_BITS));
        deal.distance.clone_from(&self.distance);
        (deal.unique, deal.unsolvable, deal.hardest) = (self.unique, self.unsolvable, self.hardest);
        (pack.walk, pack.solutions, pack.rising) = (self.walk, self.solutions, self.rising);
        (pack.with_moves, pack.with_solution) = (self.form == Form::Moves, self.with_solution);
        if self.rows && pack.with_moves {
            return Err(Failure::usage("--rows draws states, and not moves", "drop it or --as"));
        }
        Ok(pack)
    }

    fn deal(&self, request: &Request, pack: &Pack, options: &Options) -> Result<()> {
        let puzzle = &request.puzzle;
        let mut states = puzzle.deal(request.origin_of_deals(), pack, options)?.enumerate();
        // What is said of the method comes before the states.
        options.control.take_warnings().iter().for_each(|warning| screen::warn(warning));
        let control = options.control.clone();
        let mut printer = Printer::new(move || control.cancel());
        let names =
            |moves: Vec<Move>| moves.into_iter().map(|step| puzzle.move_name(step)).collect();
        let dealt = states.try_for_each(|(number, dealt)| {
            let Dealt { state, distance, moves, solution, .. } = dealt?;
            printer.print(&if self.json {
                let (state, seed) = (puzzle.format_state(&state), pack.deal.seed);
                let (moves, solution) = (moves.map(names), solution.map(names));
                json_line(&Record { state, distance, seed, moves, solution })
            } else if let Some(moves) = moves {
                // A solved state keeps its line.
                // A blank line would be passed over by whatever reads these.
                let text = if moves.is_empty() { "()".into() } else { puzzle.format_moves(&moves) };
                indent(&(text + "\n"), "")
            } else if self.rows {
                "\n".repeat(number.min(1)) + &picture(puzzle, &puzzle.draw_state(&state), "")
            } else {
                indent(&puzzle.format_state(&state), "")
            })
        });
        printer.flush().and(dealt)
    }
}
