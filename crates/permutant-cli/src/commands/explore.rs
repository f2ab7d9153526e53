//! `permutant explore`: how many states lie at each distance, and which lie farthest.

use clap::Args;
use permutant::{Census, Halt, Origin, Puzzle};
use serde::Serialize;

use crate::failure::Result;
use crate::options::{Ends, GoalArgs, Limits, PuzzleArgs, SearchMoves, Task};
use crate::output::people::{self, field};
use crate::output::{Monitor, counted, grouped, json_line, picture, print, screen};
use crate::status::Status;

/// The characters in the longest bar.
const BAR: u64 = 40;

#[derive(Args, Debug)]
pub struct Explore {
    #[command(flatten)]
    puzzle: PuzzleArgs,
    #[command(flatten)]
    moves: SearchMoves,
    /// Count the distances from this state [default: solved]. With --to, they run towards the goals
    #[arg(long, value_name = "STATE", allow_hyphen_values = true, help_heading = "Start and goal")]
    #[arg(conflicts_with_all = ["to", "wildcards"])]
    #[arg(value_parser = crate::options::state::or_file)]
    from: Option<String>,
    #[command(flatten)]
    goal: GoalArgs,
    #[command(flatten)]
    limits: Limits,
    /// How many of the farthest states to list
    #[arg(long, value_name = "K", default_value_t = 10, help_heading = "Output")]
    farthest: usize,
    /// Print one JSON object
    #[arg(long, conflicts_with_all = ["csv", "rows"], help_heading = "Output")]
    json: bool,
    /// Print the counts as CSV
    #[arg(long, conflicts_with_all = ["farthest", "rows"], help_heading = "Output")]
    csv: bool,
    /// Print states as they are drawn, instead of on one line
    #[arg(long, help_heading = "Output")]
    rows: bool,
}

/// The fields are in the order in which they are printed.
#[derive(Serialize)]
struct Record<'a> {
    states: u64,
    depth: u64,
    counts: &'a [u64],
    farthest: Vec<String>,
    complete: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
}

impl Explore {
    pub fn run(self) -> Result<Status> {
        let ends = Ends { from: self.from.as_deref(), goal: &self.goal, state: None };
        let task = Task::new(&self.puzzle, &self.moves, &ends, None)?;
        let is_towards = !self.goal.to.is_empty() || self.goal.wildcards.is_some();
        let origin = if is_towards { Origin::To(&task.goal) } else { Origin::From(task.start()) };
        let (puzzle, options) = (&task.puzzle, self.limits.options());
        let farthest = if self.csv { 0 } else { self.farthest };
        let census =
            Monitor::watch(&options.control, || puzzle.explore(origin, farthest, &options))?;
        let text = if self.json {
            json(puzzle, &census)
        } else if self.csv {
            census.halt.inspect(|&halt| screen::warn(&shortfall(halt)));
            csv(&census)
        } else {
            self.heading(&task, is_towards) + &chart(&census) + &self.summary(puzzle, &census)
        };
        let status = if census.halt.is_some() { Status::Stopped } else { Status::Answered };
        print(&text).map(|()| status).map_err(|failure| failure.at_least(status))
    }

    fn heading(&self, task: &Task, is_towards: bool) -> String {
        let Task { puzzle, goal, .. } = task;
        let origin = match (is_towards, self.rows) {
            (true, true) => people::drawn_field("Goal", puzzle, &puzzle.draw_goal(goal)),
            (true, false) => people::goal_field(puzzle, goal),
            (false, true) => people::drawn_field("Start", puzzle, &puzzle.draw_state(task.start())),
            (false, false) => field("Start", &puzzle.format_state(task.start())),
        };
        field("Puzzle", puzzle.name()) + &origin
    }

    fn summary(&self, puzzle: &Puzzle, census: &Census) -> String {
        let mut text = field("States", &grouped(census.states()));
        if let Some(&last) = census.counts.last() {
            let moves: f64 = (0..).zip(&census.counts).map(|(d, &n)| f64::from(d) * n as f64).sum();
            text += &field("Mean", &format!("{:.3} moves", moves / census.states() as f64));
            let (depth, states) = (counted(census.depth(), "move"), counted(last, "state"));
            let listed = match census.farthest.len() as u64 {
                listed if listed == last || listed == 0 => String::new(),
                listed => format!(", the first {} shown", grouped(listed)),
            };
            text += &field("Farthest", &format!("{depth}: {states}{listed}"));
        }
        for state in &census.farthest {
            text += &match self.rows {
                true => format!("\n{}", picture(puzzle, &puzzle.draw_state(state), people::MARGIN)),
                false => field("", &puzzle.format_state(state)),
            };
        }
        text.extend(census.halt.map(|halt| field("Stopped", &shortfall(halt))));
        text
    }
}

fn shortfall(halt: Halt) -> String {
    format!("{halt}; each count given is exact, but more states may lie farther")
}

fn chart(census: &Census) -> String {
    let most = census.counts.iter().copied().max().unwrap_or(1);
    let width = grouped(most).len().max("states".len());
    let mut text = format!("\ndistance  {:>width$}\n", "states");
    for (distance, &count) in census.counts.iter().enumerate() {
        let bar = (u128::from(count) * u128::from(BAR) + u128::from(most / 2)) / u128::from(most);
        let row = format!("{distance:8}  {:>width$}  {}", grouped(count), "#".repeat(bar as usize));
        text += row.trim_end();
        text.push('\n');
    }
    text + "\n"
}

fn csv(census: &Census) -> String {
    let rows = census.counts.iter().enumerate().map(|(distance, n)| format!("{distance},{n}\n"));
    rows.fold("distance,states\n".into(), |text, row| text + &row)
}

fn json(puzzle: &Puzzle, census: &Census) -> String {
    json_line(&Record {
        states: census.states(),
        depth: census.depth(),
        counts: &census.counts,
        farthest: census.farthest.iter().map(|state| puzzle.format_state(state)).collect(),
        complete: census.halt.is_none(),
        reason: census.halt.map(|halt| halt.to_string()),
    })
}
