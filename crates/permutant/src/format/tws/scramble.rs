//! The scramble files of twsearch and ksolve+, one statement at a time.

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::lines::{TwsLines, content, keyword, words};
use super::move_limits::{MoveLimit, counted, counting};
use super::open_cells::OpenCells;
use crate::error::{Error, ErrorKind, Result};
use crate::format::draft::Text;
use crate::format::item::{Input, Problem};
use crate::format::sets::position::SetPosition;
use crate::format::sets::{no_sets, ranked};
use crate::puzzle::dialect::Sets;
use crate::puzzle::setup::NamedPiece;
use crate::puzzle::{Metric, Puzzle, State};

const KEYWORDS: &[&str] = &[
    "CPOS",
    "Scramble",
    "ScrambleState",
    "StartState",
    "ScrambleAlg",
    "RandomScramble",
    "MoveLimits",
    "MaxDepth",
    "Slack",
    "QTM",
    "HTM",
];
/// The keywords that give a state.
const INPUTS: &[&str] = KEYWORDS.split_at(6).0;
/// The keywords whose statement runs to an `End`.
const BLOCKS: &[&str] = KEYWORDS.split_at(7).0.split_at(1).1;
/// The moves tried for a `RandomScramble`.
const RANDOM_MOVES: u64 = 10_000;

/// Whether a file that starts with `line` is a scramble file. On a puzzle without sets, a line
/// such as `Scramble list` is rather a title.
pub(crate) fn starts_file(line: &str, puzzle: &Puzzle) -> bool {
    let word = keyword(content(line)).0;
    let is_own = puzzle.pieces().label(word).is_some() || puzzle.moves().named(word).is_some();
    let is_plain = matches!(word, "Scramble" | "Slack");
    KEYWORDS.contains(&word) && !is_own && (puzzle.sets().is_some() || !is_plain)
}

pub(crate) fn is_input(line: &str) -> bool {
    INPUTS.contains(&keyword(content(line)).0)
}

pub(crate) fn opens_block(line: &str) -> bool {
    BLOCKS.contains(&keyword(content(line)).0)
}

pub(crate) fn ends_block(line: &str) -> bool {
    words(content(line)).last() == Some("End")
}

/// The one state that `text` gives.
pub(crate) fn single<'a>(text: Text<'a>, puzzle: &Puzzle) -> Result<SetPosition<'a>> {
    let mut lines = TwsLines::new(text);
    let head = lines.next().unwrap_or(text.all);
    let many = |at| text.fault(at, "only one plain scramble can be given here", "use --file");
    let position = match keyword(head).0 {
        word if !INPUTS.contains(&word) => return Err(many(head)),
        _ => match start(&mut lines, head, puzzle, 0)? {
            ScrambleStart::Plain(position) => position,
            ScrambleStart::Open(_) => return Err(many(head)),
        },
    };
    lines.next().map_or(Ok(position), |more| Err(many(more)))
}

enum ScrambleStart<'a> {
    Plain(SetPosition<'a>),
    Open(OpenCells<'a>),
}

/// The settings of a file so far, as the puzzles that they make.
#[derive(Debug)]
pub(crate) struct ScrambleReader {
    /// In the metric that is set.
    puzzle: Puzzle,
    max_depth: Option<u64>,
    slack: u64,
    limits: Vec<MoveLimit>,
    /// The last puzzle with merged labels.
    merged: Option<Puzzle>,
    /// The last puzzle that was given counters, and what that made of it.
    counting: Option<(Puzzle, Puzzle)>,
    count: u64,
}

impl ScrambleReader {
    pub fn new(puzzle: &Puzzle) -> Self {
        let (puzzle, limits) = (puzzle.clone(), Vec::new());
        Self { puzzle, max_depth: None, slack: 0, limits, merged: None, counting: None, count: 0 }
    }

    /// A bad setting would spoil all that follows, so its error is a [`ErrorKind::Usage`].
    pub fn statement(&mut self, all: &str) -> Result<Option<Input>> {
        let is_input = is_input(all.lines().next().unwrap_or(all));
        let kind = if is_input { ErrorKind::State } else { ErrorKind::Usage };
        let mut lines = TwsLines::new(Text { all, kind });
        let Some(head) = lines.next() else { return Ok(None) };
        match keyword(head) {
            (kind, name) if is_input => {
                let id = Some(name).filter(|&name| kind != "CPOS" && !matches!(name, "" | "End"));
                let problem = self.problem(&mut lines, head, id).map_err(|e| e.with_id(id))?;
                return Ok(Some(Input::Problem(problem.into())));
            }
            ("MaxDepth", depth) => self.max_depth = Some(lines.number(depth)?.into()),
            ("Slack", slack) => self.slack = lines.number(slack)?.into(),
            (name @ ("QTM" | "HTM"), _) => {
                lines.fields::<1>(head, name)?;
                let metric = if name == "QTM" { Metric::Quarter } else { Metric::Half };
                self.puzzle =
                    self.puzzle.with_metric(metric).map_err(|e| lines.text.blame(head, e))?;
                self.merged = None;
            }
            ("MoveLimits", _) => {
                self.limits = MoveLimit::read_all(&mut lines, head, &self.puzzle)?;
                self.counting = None;
            }
            (word, _) => return Err(lines.unknown(word, KEYWORDS)),
        }
        Ok(None)
    }

    fn problem<'a>(
        &mut self,
        lines: &mut TwsLines<'a>,
        head: &'a str,
        id: Option<&str>,
    ) -> Result<Problem> {
        self.count += 1;
        let mut problem = match start(lines, head, &self.puzzle, self.count)? {
            ScrambleStart::Plain(start) => {
                Problem::new(id, &self.puzzle, start.state(&self.puzzle)?)
            }
            ScrambleStart::Open(open) => {
                let puzzle = self.with_solved(open.merged.as_ref())?;
                let problem = Problem::new(id, &puzzle, open.start.state(&puzzle)?);
                Problem { goal: Some(open.goal(&puzzle)?), ..problem }
            }
        };
        (problem.max_depth, problem.slack) = (self.max_depth, self.slack);
        if self.limits.is_empty() {
            return Ok(problem);
        }
        let pair = match self.counting.take().filter(|(plain, _)| plain.is(&problem.puzzle)) {
            Some(pair) => pair,
            None => (problem.puzzle.clone(), counting(&problem.puzzle, &self.limits)?),
        };
        Ok(counted(problem, &self.counting.insert(pair).1))
    }

    fn with_solved(&mut self, solved: Option<&Vec<NamedPiece>>) -> Result<Puzzle> {
        let Some(solved) = solved else { return Ok(self.puzzle.clone()) };
        let merged = match self.merged.take().filter(|last| last.setup().solved == *solved) {
            Some(last) => last,
            None => self
                .puzzle
                .edited(|setup| (setup.solved, setup.goals) = (solved.clone(), vec![]))?,
        };
        Ok(self.merged.insert(merged).clone())
    }
}

fn start<'a>(
    lines: &mut TwsLines<'a>,
    head: &'a str,
    puzzle: &Puzzle,
    seed: u64,
) -> Result<ScrambleStart<'a>> {
    let (text, (kind, rest)) = (lines.text, keyword(head));
    let sets = || puzzle.sets().ok_or_else(|| text.blame(head, no_sets(text.kind)));
    let mut position = SetPosition::upright(puzzle, text, head);
    match kind {
        "CPOS" => compact(rest, &mut position, puzzle, sets()?)?,
        "ScrambleAlg" => position.copy(&after_moves(lines, head, puzzle)?, puzzle),
        "RandomScramble" => {
            while !ends_block(head) && lines.within(head)?.is_some() {}
            position.copy(&random_walk(puzzle, seed), puzzle);
        }
        _ => {
            let (sets, base) = (sets()?, u32::from(kind == "Scramble"));
            let body = lines.body(head, sets)?;
            let mut all = body.iter().flat_map(|set| set.labels.iter().chain(&set.orientations));
            if sets.is_ksolve && base == 1 && all.any(|word| word.starts_with('?')) {
                return OpenCells::read(lines, position, &body, puzzle, sets)
                    .map(ScrambleStart::Open);
            }
            lines.overlay(&mut position, &body, sets, base)?;
        }
    }
    Ok(ScrambleStart::Plain(position))
}

/// Rules on which move may follow which are for solutions, so they are not checked here.
fn after_moves(lines: &mut TwsLines, head: &str, puzzle: &Puzzle) -> Result<State> {
    let (text, mut moves) = (lines.text, String::new());
    let mut end = text.offset(head) + head.len();
    loop {
        let line = lines.next().ok_or_else(|| lines.unended(head))?;
        // Lines and columns are kept, for errors.
        let start = text.offset(line);
        let skipped = if moves.is_empty() { &text.all[..start] } else { &text.all[end..start] };
        moves.extend(skipped.chars().map(|c| if c == '\n' { c } else { ' ' }));
        end = start + line.len();
        if ends_block(line) {
            moves += &line[..line.len() - "End".len()];
            break;
        }
        moves += line;
    }
    let mut state = puzzle.solved().clone();
    for (index, step) in puzzle.parse_moves(&moves)?.into_iter().enumerate() {
        puzzle.make(&mut state, step).map_err(|why| {
            let cause =
                format!("move {} ({}) cannot be made: {why}", index + 1, puzzle.move_name(step));
            text.blame(head, Error::new(ErrorKind::Moves, cause))
        })?;
    }
    Ok(state)
}

/// Standing still now and then lets the walk end at either parity.
fn random_walk(puzzle: &Puzzle, seed: u64) -> State {
    let (moves, mut state) = (puzzle.search_moves(), puzzle.solved().clone());
    for turn in 0..RANDOM_MOVES {
        let draw = xxh3_64_with_seed(&turn.to_le_bytes(), seed) % (moves.len() as u64 + 1);
        let mut next = state.clone();
        if moves.get(draw as usize).is_some_and(|&step| puzzle.make(&mut next, step).is_ok()) {
            state = next;
        }
    }
    state
}

/// For each cell, its piece's rank times the orientations, plus its orientation, in base 62.
fn compact(code: &str, position: &mut SetPosition, puzzle: &Puzzle, sets: &Sets) -> Result<()> {
    let help = "it has one or two of 0-9, A-Z and a-z for each piece";
    let text = position.text;
    let fault = |what| text.fault(code, format!("this compact position {what}"), help);
    let mut digits = code.chars().map(|c| {
        let value = c.to_digit(36).ok_or_else(|| fault("holds more than letters and digits"))?;
        Ok(value as usize + if c.is_ascii_lowercase() { 26 } else { 0 })
    });
    let mut digit = || digits.next().unwrap_or_else(|| Err(fault("is too short")));
    for set in &sets.list {
        let labels = ranked(puzzle.setup().solved[set.cells.clone()].iter().map(|p| &*p.label));
        let orientations = usize::from(set.orientations);
        for slot in &mut position.slots[set.cells.clone()] {
            let high = if set.cells.len() * orientations > 62 { digit()? } else { 0 };
            let value = high * 62 + digit()?;
            let label = labels.get(value / orientations).ok_or_else(|| fault("names no piece"))?;
            let orientation = (value % orientations) as u8;
            slot.piece = NamedPiece { label: (*label).into(), orientation };
            slot.shown = set.orientations;
        }
    }
    digits.next().map_or(Ok(()), |_| Err(fault("is too long")))
}
