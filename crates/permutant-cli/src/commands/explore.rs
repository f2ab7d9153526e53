//! `permutant explore`: how many states lie at each distance, and which lie farthest.

use std::path::PathBuf;

use clap::Args;
use clap::builder::{PathBufValueParser, TypedValueParser};
use permutant::{Census, Halt, Origin, Puzzle, Request};
use permutant_api::record::Counts;

use crate::failure::Result;
use crate::options::{Ends, GoalArgs, Limits, PuzzleArgs, SearchMoves, Work};
use crate::output::chart::{chart, columns};
use crate::output::people::{self, field};
use crate::output::{
    Destination, Monitor, Plot, counted, grouped, json_line, picture, print, screen,
};
use crate::status::Status;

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
    pub limits: Limits,
    #[command(flatten)]
    work: Work,
    /// How many of the farthest states to list
    #[arg(long, value_name = "K", default_value_t = 10, help_heading = "Output")]
    farthest: usize,
    /// Print one JSON object
    #[arg(long, conflicts_with_all = ["csv", "rows"], help_heading = "Output")]
    json: bool,
    /// Print the counts as CSV
    #[arg(long, conflicts_with_all = ["farthest", "rows"], help_heading = "Output")]
    csv: bool,
    /// Also draw the counts as an SVG image, in this file
    #[arg(long, value_name = "F.svg", help_heading = "Output")]
    #[arg(value_parser = PathBufValueParser::new().try_map(svg_path))]
    plot: Option<PathBuf>,
    /// Print states as they are drawn, instead of on one line
    #[arg(long, help_heading = "Output")]
    rows: bool,
}

impl Explore {
    pub fn run(self) -> Result<Status> {
        self.limits.guard();
        let ends = Ends { from: self.from.as_deref(), goal: &self.goal, state: None };
        let request = ends.request(&self.puzzle, &self.moves, None)?;
        let is_towards = !self.goal.to.is_empty() || self.goal.wildcards.is_some();
        let origin =
            if is_towards { Origin::To(&request.goal) } else { Origin::From(request.start()) };
        let (puzzle, options) = (&request.puzzle, self.limits.options()?);
        let farthest = if self.csv { 0 } else { self.farthest };
        let image = self.plot.as_deref().map(Destination::new).transpose()?;
        let count = || puzzle.explore_at_scale(origin, farthest, &options, &self.work.scale());
        let mut census = Monitor::watch(&options.control, count)?;
        census.memory_needed = census.memory_needed.map(|n| self.limits.memory_for(n, &options));
        let shortfall = shortfall(&census, self.work.has_folder());
        let text = if self.json {
            json_line(&Counts::of(puzzle, &census))
        } else if self.csv {
            shortfall.as_ref().inspect(|shortfall| screen::warn(shortfall));
            csv(&census)
        } else {
            self.heading(&request, is_towards)
                + &chart(&census.counts, columns())
                + &self.summary(puzzle, &census)
                + &shortfall.as_ref().map_or(String::new(), |shortfall| field("Stopped", shortfall))
        };
        let status = if census.halt.is_some() { Status::Stopped } else { Status::Answered };
        // Neither output is lost because the other fails.
        let drawn = image.map_or(Ok(()), |image| {
            image.write(&plot(puzzle, &census, is_towards, shortfall.as_deref()))
        });
        let printed = print(&text);
        drawn.and(printed).map(|()| status).map_err(|failure| failure.at_least(status))
    }

    fn heading(&self, request: &Request, is_towards: bool) -> String {
        let Request { puzzle, goal, .. } = request;
        let origin = match (is_towards, self.rows) {
            (true, true) => people::drawn_field("Goal", puzzle, &puzzle.draw_goal(goal)),
            (true, false) => people::goal_field(puzzle, goal),
            (false, true) => {
                people::drawn_field("Start", puzzle, &puzzle.draw_state(request.start()))
            }
            (false, false) => field("Start", &puzzle.format_state(request.start())),
        };
        field("Puzzle", puzzle.name()) + &origin
    }

    fn summary(&self, puzzle: &Puzzle, census: &Census) -> String {
        let mut text = field("States", &grouped(census.states()));
        if let (Some(&last), Some(mean)) = (census.counts.last(), mean(census)) {
            text += &field("Mean", &format!("{mean:.3} moves"));
            let (depth, states) = (counted(census.depth(), "move"), counted(last, "state"));
            let listed = match census.farthest.len() as u64 {
                listed if listed == last || listed == 0 => String::new(),
                // Those of a very large layer are not its first.
                listed => format!(", {} shown", grouped(listed)),
            };
            text += &field("Farthest", &format!("{depth}: {states}{listed}"));
        }
        for state in &census.farthest {
            text += &match self.rows {
                true => format!("\n{}", picture(puzzle, &puzzle.draw_state(state), people::MARGIN)),
                false => field("", &puzzle.format_state(state)),
            };
        }
        text
    }
}

fn shortfall(census: &Census, has_folder: bool) -> Option<String> {
    let advice = match (census.memory_needed, has_folder) {
        (None, true) if census.halt == Some(Halt::Memory) => "; more --memory counts on from here",
        (None, _) => "",
        (Some(_), false) => "; --work DIR keeps states on disk; --max-depth or --time counts on",
        (Some(_), true) => "; --max-depth or --time counts on",
    };
    let reason = census.reason()?;
    Some(format!("{reason}; each count given is exact, but more states may lie farther{advice}"))
}

/// `None` if no state was counted.
fn mean(census: &Census) -> Option<f64> {
    let moves: f64 = census.counts.iter().enumerate().map(|(d, &n)| d as f64 * n as f64).sum();
    (census.states() > 0).then(|| moves / census.states() as f64)
}

/// Any other name is more likely a slip, which would overwrite a file, or a hope for another format.
fn svg_path(path: PathBuf) -> Result<PathBuf, &'static str> {
    let is_svg = path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("svg"));
    is_svg.then_some(path).ok_or("the plot is an SVG image; give a name that ends in .svg")
}

fn plot(puzzle: &Puzzle, census: &Census, is_towards: bool, shortfall: Option<&str>) -> String {
    let plot = Plot {
        name: puzzle.name(),
        counts: &census.counts,
        mean: mean(census),
        measure: if is_towards { "Moves to the goal" } else { "Moves from the start" },
        shortfall,
    };
    plot.to_svg()
}

fn csv(census: &Census) -> String {
    let rows = census.counts.iter().enumerate().map(|(distance, n)| format!("{distance},{n}\n"));
    rows.fold("distance,states\n".into(), |text, row| text + &row)
}
