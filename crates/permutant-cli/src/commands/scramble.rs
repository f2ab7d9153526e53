//! `permutant scramble`: random solvable states, also at an exact distance.

use std::hash::{BuildHasher, RandomState};
use std::num::NonZeroUsize;
use std::ops::RangeInclusive;

use clap::Args;
use permutant::{Deal, Options, Request};
use serde::Serialize;

use crate::failure::Result;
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
    /// Print one JSON object a line
    #[arg(long, conflicts_with = "rows", help_heading = "Output")]
    json: bool,
    /// Print states as they are drawn, instead of on one line
    #[arg(long, help_heading = "Output")]
    rows: bool,
}

/// The fields are in the order in which they are printed.
#[derive(Serialize)]
struct Record {
    state: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    distance: Option<u64>,
    seed: u64,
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
        self.resources.guard();
        let ends = Ends { from: self.from.as_deref(), goal: &self.goal, state: None };
        let request = ends.request(&self.puzzle, &self.moves, None)?;
        let options = self.resources.options()?;
        Monitor::watch(&options.control, || self.deal(&request, &options))?;
        Ok(Status::Answered)
    }

    fn deal(&self, request: &Request, options: &Options) -> Result<()> {
        let (puzzle, mut deal) = (&request.puzzle, Deal::default());
        deal.count = self.count.get();
        deal.seed = self.seed.unwrap_or_else(|| RandomState::new().hash_one(0) >> (64 - SEED_BITS));
        deal.distance.clone_from(&self.distance);
        (deal.unique, deal.unsolvable, deal.hardest) = (self.unique, self.unsolvable, self.hardest);
        let mut scrambles = puzzle.scramble(request.origin_of_deals(), &deal, options)?.enumerate();
        // What is said of the method comes before the states.
        options.control.take_warnings().iter().for_each(|warning| screen::warn(warning));
        let control = options.control.clone();
        let mut printer = Printer::new(move || control.cancel());
        let dealt = scrambles.try_for_each(|(number, scramble)| {
            let permutant::Scramble { state, distance, .. } = scramble?;
            printer.print(&if self.json {
                json_line(&Record { state: puzzle.format_state(&state), distance, seed: deal.seed })
            } else if self.rows {
                "\n".repeat(number.min(1)) + &picture(puzzle, &puzzle.draw_state(&state), "")
            } else {
                indent(&puzzle.format_state(&state), "")
            })
        });
        printer.flush().and(dealt)
    }
}
