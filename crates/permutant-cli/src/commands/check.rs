//! `permutant check`: whether some moves solve a state, and how far they are from the shortest.

use clap::{ArgGroup, Args};
use permutant::{Notation, Outcome, Puzzle, Solver};
use permutant_api::record::Stats;
use serde::Serialize;

use crate::failure::Result;
use crate::options::{Limits, Solution, SolutionArgs, Steering};
use crate::output::people::{self, field};
use crate::output::{Monitor, counted, grouped, json_line, print};
use crate::status::Status;

#[derive(Args, Debug)]
#[command(group = ArgGroup::new("search").multiple(true).requires("optimal")
    .args(["selection", "max_depth", "time", "memory", "threads", "no_cache"])
    .args(["engine", "effort", "explain"]))]
pub struct Check {
    #[command(flatten)]
    solution: SolutionArgs,
    /// Also find how many more moves they take than the shortest solution
    #[arg(long)]
    optimal: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    limits: Limits,
    #[command(flatten)]
    steering: Steering,
}

/// The fields are in the order in which they are printed.
#[derive(Serialize, Default)]
struct Verdict {
    solves: bool,
    length: usize,
    cost: u64,
    #[serde(flatten)]
    comparison: Option<Comparison>,
    #[serde(skip_serializing_if = "Option::is_none")]
    lower_bound: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    stats: Option<Stats>,
}

#[derive(Serialize)]
struct Comparison {
    shortest: u64,
    /// Below zero only where the moves include some that search may not use.
    excess: i128,
}

impl Check {
    pub fn run(self) -> Result<Status> {
        self.limits.guard();
        let solution = self.solution.read()?;
        let Solution { puzzle, start, goal, moves, .. } = &solution;
        let reason = puzzle.fault_of(start, goal, moves);
        let (solves, length, cost) = (reason.is_none(), moves.len(), puzzle.cost(moves));
        let mut verdict = Verdict { solves, length, cost, reason, ..Verdict::default() };

        let options = self.steering.applied_to(self.limits.options()?);
        let mut text = people::goal_field(puzzle, goal) + &people::notation_field(puzzle);
        let mut status = Status::Answered;
        if let Some(reason) = &verdict.reason {
            status = Status::NotASolution;
            text += &field("Result", &format!("not solved: {reason}"));
            text.extend(other_notation(&solution).map(|hint| field("Hint", &hint)));
        } else {
            text += &field("Result", &format!("solved in {}", people::extent(puzzle, moves)));
        }
        if self.optimal && solves {
            let (control, solver) = (options.control.clone(), Solver::new(puzzle, options));
            let outcome = Monitor::watch(&control, || solver.solve(start, goal))?;
            if outcome.status.halt().is_some() {
                status = Status::Stopped;
            }
            verdict.stats = Stats::of(&outcome);
            text += &field("Optimal", &compare(puzzle, outcome, &mut verdict));
        }
        let printed = print(&if self.json { json_line(&verdict) } else { text });
        printed.map(|()| status).map_err(|failure| failure.at_least(status))
    }
}

fn other_notation(Solution { puzzle, start, goal, text, .. }: &Solution) -> Option<String> {
    let (name, other) = match puzzle.notation()? {
        Notation::Tile => ("blank", Notation::Blank),
        _ => ("tile", Notation::Tile),
    };
    let end = puzzle.with_notation(other).and_then(|other| other.apply_text(start, text)).ok()?;
    goal.accepts(&end).then(|| format!("they solve it with --notation {name}"))
}

/// Adds what the search found to `verdict`, and says it in words.
fn compare(puzzle: &Puzzle, outcome: Outcome, verdict: &mut Verdict) -> String {
    let report = outcome.report(puzzle);
    let Some((shortest, best)) = report.shortest.zip(outcome.moves()) else {
        (verdict.lower_bound, verdict.reason) = (report.lower_bound, outcome.reason.clone());
        return match report.lower_bound {
            Some(_) => format!("not known: {}", people::bound(puzzle, &outcome)),
            None => "the moves that search may use do not solve it at all".into(),
        };
    };
    let excess = i128::from(verdict.cost) - i128::from(shortest);
    verdict.comparison = Some(Comparison { shortest, excess });
    let best = people::extent(puzzle, best);
    match excess {
        0 => "yes".into(),
        ..0 => format!("the moves that search may use need more: {best}"),
        _ if people::has_costs(puzzle) => {
            format!("no: they cost {} more than the cheapest, {best}", grouped(excess))
        }
        _ => format!("no: {} more than the shortest, which takes {best}", counted(excess, "move")),
    }
}
