//! The answer to one input of `solve` or `shorten`, in each of its forms.

use clap::Args;
use permutant::{Goal, Move, Outcome, Puzzle, State, Status};
use permutant_api::record::{Id, Names, Record};

use super::{json_line, people};
use crate::failure::Result;

/// May print and empty the text so far. All solutions at once can be far larger than the memory.
pub type Spill<'a> = &'a mut dyn FnMut(&mut String) -> Result<()>;

#[derive(Args, Clone, Copy, Debug)]
#[command(next_help_heading = "Output")]
pub struct Form {
    /// Print only the length: <= before it if not proved, -1 if unsolvable, ? if stopped or invalid
    #[arg(long, conflicts_with_all = ["json", "steps", "rows"])]
    pub length: bool,
    /// Print one JSON object a line
    #[arg(long, conflicts_with_all = ["steps", "rows"])]
    json: bool,
    /// Draw the state after every move
    #[arg(long)]
    pub steps: bool,
    /// Draw the goal too, instead of printing it on one line
    #[arg(long)]
    pub rows: bool,
}

impl Form {
    pub fn is_for_people(self) -> bool {
        !self.length && !self.json
    }
}

/// Turns outcomes into text.
pub struct Presenter {
    pub form: Form,
    pub puzzle: Puzzle,
    /// With `--all`, the most solutions that were wanted.
    pub all: Option<usize>,
    /// The id or the name of the input being answered, where its file gives one.
    pub id: Option<String>,
    /// The moves that were to be shortened.
    pub given: Option<Vec<Move>>,
    /// The last goal that was shown to people, and its text.
    pub shown_goal: Option<(Goal, String)>,
    /// The solutions of the present answer that people have been shown.
    pub shown_solutions: usize,
}

impl Presenter {
    pub fn new(form: Form, puzzle: Puzzle) -> Self {
        Self {
            form,
            puzzle,
            all: None,
            id: None,
            given: None,
            shown_goal: None,
            shown_solutions: 0,
        }
    }

    pub fn switch_to(&mut self, puzzle: Puzzle) {
        (self.puzzle, self.shown_goal) = (puzzle, None);
    }

    /// Whether only lengths are shown, and each is its solution's cost.
    pub fn needs_only_costs(&self) -> bool {
        self.form.length && !people::has_costs(&self.puzzle)
    }

    /// Adds the answer to `text`. `query` is needed only for people.
    pub fn outcome(
        &mut self,
        query: Option<&(State, Goal)>,
        outcome: &Outcome,
        text: &mut String,
        spill: Spill<'_>,
    ) -> Result<()> {
        match (query, outcome.counted_moves(0)) {
            (Some(query), _) => {
                text.extend(self.id.as_deref().map(|id| people::field("Id", id)));
                return people::answer(self, query, outcome, text, spill);
            }
            _ if self.form.json => return self.json(outcome, text, spill),
            (_, Some(moves)) => {
                *text += if outcome.status == Status::Optimal { "" } else { "<=" };
                push_line(text, moves.len() as u64);
            }
            _ if outcome.status == Status::Optimal => push_line(text, outcome.lower_bound),
            _ if outcome.status == Status::Unsolvable => *text += "-1\n",
            _ => *text += "?\n",
        }
        Ok(())
    }

    fn json(&self, outcome: &Outcome, text: &mut String, spill: Spill<'_>) -> Result<()> {
        let id = self.id.as_deref().map(Id::of);
        // The line may be megabytes long, so it is the one that is kept.
        match json_line(&Record { id, ..Record::of(&self.puzzle, outcome) }) {
            line if text.is_empty() => *text = line,
            line => *text += &line,
        }
        if self.all.is_none() || outcome.status == Status::Unsolvable {
            return Ok(());
        }
        // The list joins the object a solution at a time.
        text.truncate(text.len() - "}\n".len());
        *text += r#","solutions":["#;
        for (index, moves) in outcome.solutions.iter().enumerate() {
            text.extend((index > 0).then_some(','));
            *text += json_line(&Names(&self.puzzle, moves)).trim_end();
            spill(text)?;
        }
        *text += if outcome.status.halt().is_none() { "]}\n" } else { "],\"complete\":false}\n" };
        Ok(())
    }

    /// What stands in for the answer to a bad input. People are told on standard error.
    pub fn invalid(&self, reason: &str) -> String {
        self.stand_in(Record { status: "invalid", reason: Some(reason), ..Record::default() })
    }

    /// What stands in for the answer that a fault of the system prevented.
    pub fn failed(&self, reason: &str) -> String {
        let (lower_bound, reason) = (Some(0), Some(reason));
        self.stand_in(Record { status: "stopped", lower_bound, reason, ..Record::default() })
    }

    fn stand_in(&self, record: Record) -> String {
        match self.form {
            Form { json: true, .. } => {
                json_line(&Record { id: self.id.as_deref().map(Id::of), ..record })
            }
            Form { length: true, .. } => "?\n".into(),
            _ => String::new(),
        }
    }
}

/// Formatting would take longer than looking the number up did.
fn push_line(text: &mut String, number: u64) {
    let digit = |number: u64| char::from(b'0' + (number % 10) as u8);
    match number {
        ..10 => {}
        10..100 => text.push(digit(number / 10)),
        _ => *text += &(number / 10).to_string(),
    }
    text.push(digit(number));
    text.push('\n');
}
