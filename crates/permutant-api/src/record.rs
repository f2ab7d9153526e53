//! Answers and counts as JSON, which the command prints too.

use permutant::{Census, Move, Outcome, Puzzle, Report, Stage};
use serde::{Serialize, Serializer};

/// The fields are in the order in which they are printed.
#[derive(Serialize, Default)]
pub struct Record<'a> {
    pub status: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub length: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cost: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lower_bound: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub moves: Option<Names<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<Id<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stats: Option<Stats>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub goal: Option<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub stages: Vec<Self>,
}

#[derive(Serialize)]
pub struct Stats {
    engine: String,
    nodes: u64,
    seconds: f64,
    tables: Vec<String>,
}

impl Stats {
    pub fn of(outcome: &Outcome) -> Option<Self> {
        let permutant::Stats { engine, nodes, time, tables, .. } = outcome.stats.clone()?;
        Some(Self { engine, nodes, seconds: time.as_micros() as f64 / 1e6, tables })
    }
}

/// The names of moves, which may be too many to list before they are written.
pub struct Names<'a>(pub &'a Puzzle, pub &'a [Move]);

impl Serialize for Names<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.move_names(self.1))
    }
}

/// An id is a number where it reads as one.
#[derive(Serialize)]
#[serde(untagged)]
pub enum Id<'a> {
    Number(u32),
    Name(&'a str),
}

impl<'a> Id<'a> {
    pub fn of(text: &'a str) -> Self {
        let number = text.parse().ok().filter(|number: &u32| number.to_string() == text);
        number.map_or(Self::Name(text), Self::Number)
    }
}

impl<'a> Record<'a> {
    pub fn of(puzzle: &'a Puzzle, outcome: &'a Outcome) -> Self {
        let moves = outcome.moves().unwrap_or_default();
        let stages = outcome.stages.first().filter(|stages| stages.len() > 1).into_iter().flatten();
        let stage = |own: &'a Stage| Self {
            goal: Some(&own.goal),
            ..Self::of_report(
                own.report(puzzle, moves),
                Some(Names(puzzle, &moves[own.moves.clone()])),
            )
        };
        Self {
            reason: outcome.reason.as_deref(),
            stats: Stats::of(outcome),
            stages: stages.map(stage).collect(),
            ..Self::of_report(
                outcome.report(puzzle),
                outcome.moves().map(|moves| Names(puzzle, moves)),
            )
        }
    }

    fn of_report(
        Report { status, length, cost, lower_bound, .. }: Report<'_>,
        moves: Option<Names<'a>>,
    ) -> Self {
        Self { status, length, cost, lower_bound, moves, ..Self::default() }
    }
}

/// The fields are in the order in which they are printed.
#[derive(Serialize)]
pub struct Counts<'a> {
    states: u64,
    depth: u64,
    counts: &'a [u64],
    farthest: Vec<String>,
    complete: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
}

impl<'a> Counts<'a> {
    pub fn of(puzzle: &Puzzle, census: &'a Census) -> Self {
        Self {
            states: census.states(),
            depth: census.depth(),
            counts: &census.counts,
            farthest: census.farthest.iter().map(|state| puzzle.format_state(state)).collect(),
            complete: census.halt.is_none(),
            reason: census.reason(),
        }
    }
}
