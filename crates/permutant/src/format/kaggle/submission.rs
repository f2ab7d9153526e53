//! A contest's answers, and the merging of new ones.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use super::HEADER_LINES;
use super::contest::{CONTESTS, Contest};
use super::rows::plain_id;
use super::table::{Header, line_of};
use crate::error::{Error, ErrorKind, Result};
use crate::format::item::Problem;
use crate::format::notation::words::clipped;
use crate::format::text::read_text;
use crate::format::text::{UNREADABLE, not_text, place};
use crate::puzzle::Move;
use crate::runtime::files;

/// What a row holds that has no answer yet.
const PLACEHOLDERS: [&str; 2] = ["", "UNSOLVED"];

/// The answers to a contest's problems, by id.
///
/// ```
/// use permutant::{Input, InputOptions, InputReader, Puzzle, Submission};
///
/// let puzzle = Puzzle::builtin("pancake:3")?;
/// let reader = InputReader::new("id,initial_state\n7,2;1;3\n".as_bytes(), InputOptions::default());
/// let Some(Ok(Input::Problem(mut problem))) = reader.inputs(&puzzle).next() else { panic!() };
/// let (long, short) = (puzzle.parse_moves("R3 R3 R2")?, puzzle.parse_moves("R2")?);
/// let folder = tempfile::tempdir()?;
/// let path = folder.path().join("best.csv");
/// assert_eq!(Submission::load(&path)?.totals(), (0, 0));
///
/// // A wrong answer gives way to any solution, and a solution only to a shorter one.
/// std::fs::write(&path, "id,moves\n7,R3\n")?;
/// let mut submission = Submission::load(&path)?;
/// let merged = submission.merge(&problem, Some(&long[..]))?;
/// assert!(merged.is_better);
/// assert_eq!(merged.fault.as_deref(), Some("the moves do not end at the goal"));
/// assert!(submission.merge(&problem, Some(&short[..]))?.is_better);
/// assert!(!submission.merge(&problem, Some(&long[..]))?.is_better);
///
/// // Another program has written the file meanwhile.
/// std::fs::write(&path, "id,moves\n7,R3.R3.R2\n8,R3.R2\n")?;
/// submission.catch_up(Submission::load(&path)?)?;
/// assert_eq!(submission.to_csv(), "id,moves\n7,R2\n8,R3.R2\n");
/// assert_eq!(submission.totals(), (2, 3));
///
/// assert!(submission.admit(&problem).is_ok());
/// problem.id = None;
/// assert!(submission.admit(&problem).is_err());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Submission {
    /// Unknown until there is a header or a problem.
    contest: Option<&'static Contest>,
    /// The moves as written. An id has several rows only if the file had, until it is merged.
    rows: BTreeMap<Id, Vec<String>>,
    /// The problems whose rows have been replayed.
    checked: HashMap<Id, Problem>,
    /// The states as written, where the contest wants them repeated.
    starts: HashMap<Id, String>,
    /// Whether its answers have shown that it is for these puzzles, so that a bad one is only damaged.
    is_own: bool,
}

/// Numbers come in their order, after any names.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Id(Option<u64>, String);

/// What [`Submission::merge`] did.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Merged {
    /// Whether the new answer was taken.
    pub is_better: bool,
    /// Why an earlier answer is no solution, if one is not. It stays only if there is no other.
    pub fault: Option<String>,
}

impl Id {
    fn of(text: &str) -> Self {
        Self(text.parse().ok(), text.into())
    }
}

impl Submission {
    /// The submission in this file; an empty one if the file is empty or does not exist.
    ///
    /// # Errors
    /// If the file cannot be read, or holds anything but a submission.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        if files::is_folder(path).is_err_and(|error| error.kind() == std::io::ErrorKind::NotFound) {
            return Ok(Self::default());
        }
        Self::read(&read_text(path)?).map_err(|error| error.in_file(path))
    }

    fn read(text: &str) -> Result<Self> {
        if text.trim().is_empty() {
            return Ok(Self::default());
        }
        let header_in = |(top, line)| {
            CONTESTS.iter().find_map(|own| Some((top, own, Header::of(line, own.columns)?)))
        };
        let found = text.lines().take(HEADER_LINES).enumerate().find_map(header_in);
        let (top, contest @ Contest { columns, .. }, header) = found.ok_or_else(|| {
            Error::new(ErrorKind::Usage, "this is not a submission, so it is left as it is")
                .with_help("one starts with a header such as `id,moves`; name a new file")
        })?;
        // A data frame saves its index as a column with no name, and reads that back with one.
        let is_index = |name: &str| name.is_empty() || name.starts_with("unnamed:");
        if let Some(name) = header.names().find(|name| !columns.contains(name) && !is_index(name)) {
            let cause =
                format!("a submission has no column {}, which would be lost", clipped(name));
            return Err(
                Error::new(ErrorKind::Usage, cause).with_help("delete it, or name a new file")
            );
        }
        let ends = [columns[0], columns[columns.len() - 1]];
        let bare_header = Header::of(&ends.join(","), &ends).expect("it names its own columns");
        let mut this = Self { contest: Some(contest), ..Self::default() };
        for (lines_above, line) in text.lines().enumerate().skip(top + 1) {
            let row = header.row(line, ErrorKind::Usage).map_err(|e| e.lowered(lines_above))?;
            let Some(row) = row else { continue };
            if let Some(at) = line.find(UNREADABLE) {
                return Err(not_text(ErrorKind::Usage)
                    .at(place(line, at..at))
                    .lowered(lines_above));
            }
            let [id, moves] = ends.map(|column| row.get(column).unwrap_or_default());
            // A spreadsheet takes `-f0` for a formula, unless it is told otherwise.
            let moves = moves.trim_start_matches(|c: char| "'=".contains(c) || c.is_whitespace());
            // Beside an index, an empty row, a rule or a repeated header does not look like one.
            let bare = line_of(&[id, moves]);
            if !matches!(bare_header.row(bare.trim_end(), ErrorKind::Usage), Ok(None)) {
                let id = Id::of(plain_id(id));
                this.starts.extend(row.get(contest.start).map(|start| (id.clone(), start.into())));
                this.rows.entry(id).or_default().push(moves.into());
            }
        }
        Ok(this)
    }

    /// Makes sure that an answer to `problem` can be merged.
    ///
    /// # Errors
    /// If the problem is no row of a contest with an id, or the answers are to another contest.
    pub fn admit(&mut self, problem: &Problem) -> Result<()> {
        let id = problem.id.as_deref().filter(|id| !id.is_empty()).map(Id::of);
        let Some((row, id)) = problem.row.as_ref().zip(id) else {
            return Err(Error::new(ErrorKind::Usage, "a submission needs an id for each input")
                .with_help("give Kaggle's puzzles.csv or test.csv"));
        };
        let other = |cause: String| {
            let help = "it is left as it is; name another file for this contest";
            Err(Error::new(ErrorKind::Usage, cause).with_help(help))
        };
        let own = *self.contest.get_or_insert(row.contest);
        if own != row.contest {
            let [own, wanted] = [own, row.contest].map(|contest| contest.columns.join(","));
            return other(format!(
                "the submission has the columns {own}, and these rows need {wanted}"
            ));
        }
        let puzzle = &problem.puzzle;
        if own.columns.contains(&own.start) {
            let start = self.starts.entry(id.clone()).or_insert_with(|| row.start.clone());
            if *start != row.start && puzzle.parse_state(start).as_ref() != Ok(&problem.state) {
                return other(format!(
                    "the submission has another state for id {}",
                    clipped(&id.1)
                ));
            }
        }
        if self.is_own {
            return Ok(());
        }
        // Where each row has its own puzzle, only this one can be judged.
        let judged =
            if row.is_typed { self.rows.range(id.clone()..=id) } else { self.rows.range(..) };
        let answers = judged.flat_map(|(id, texts)| texts.iter().map(move |text| (id, text)));
        let answers = answers.filter(|(_, text)| !PLACEHOLDERS.contains(&text.as_str()));
        let (known, foreign): (Vec<_>, Vec<_>) = answers
            .map(|(id, text)| (id, puzzle.parse_moves(text)))
            .partition(|(_, moves)| moves.is_ok());
        match foreign.first() {
            Some((id, Err(fault))) if foreign.len() >= known.len() => {
                let (id, cause) = (clipped(&id.1), fault.cause());
                other(format!("the submission looks like another contest's: for id {id}, {cause}"))
            }
            _ => {
                let solves = |moves: &Result<Vec<Move>>| {
                    moves.as_ref().is_ok_and(|m| replay(problem, m).is_ok())
                };
                self.is_own = !row.is_typed || known.iter().any(|(_, moves)| solves(moves));
                Ok(())
            }
        }
    }

    /// Replays `moves` and the earlier answer to `problem`, and keeps the shorter that solves it.
    ///
    /// # Errors
    /// As for [`Submission::admit`].
    pub fn merge(&mut self, problem: &Problem, moves: Option<&[Move]>) -> Result<Merged> {
        self.admit(problem)?;
        let (id, puzzle) = (Id::of(problem.id.as_deref().unwrap_or_default()), &problem.puzzle);
        let (mut merged, mut shortest) = (Merged::default(), None::<Vec<Move>>);
        let is_shorter = |new: &[Move], old: &Option<Vec<Move>>| {
            old.as_ref().is_none_or(|old| new.len() < old.len())
        };
        for text in self.rows.get(&id).into_iter().flatten() {
            match puzzle.parse_moves(text).and_then(|old| replay(problem, &old).map(|()| old)) {
                Ok(old) if is_shorter(&old, &shortest) => shortest = Some(old),
                Err(error) if !PLACEHOLDERS.contains(&text.as_str()) => {
                    merged.fault = Some(error.cause().into());
                }
                _ => {}
            }
        }
        if let Some(new) = moves.filter(|new| is_shorter(new, &shortest)) {
            replay(problem, new)?;
            (shortest, merged.is_better) = (Some(new.to_vec()), true);
        }
        if let Some(moves) = shortest {
            let names: Vec<&str> = puzzle.move_names(&moves).collect();
            self.rows.insert(id.clone(), vec![names.join(".")]);
            self.checked.entry(id).or_insert_with(|| problem.clone());
        }
        Ok(merged)
    }

    /// Takes the rows of `newer`, which is the same file as another program has since left it. For
    /// an id that was merged here, it keeps the shorter valid answer. Gives the id and the fault of
    /// each answer that it drops as no solution.
    ///
    /// # Errors
    /// If it is now of another kind of contest.
    pub fn catch_up(&mut self, newer: Self) -> Result<Vec<(String, String)>> {
        if self.contest.zip(newer.contest).is_some_and(|(own, other)| own != other) {
            return Err(Error::new(ErrorKind::Usage, "the submission is now another contest's"));
        }
        let starts = std::mem::replace(&mut self.starts, newer.starts);
        self.starts.extend(starts);
        let mut faults = Vec::new();
        for (id, theirs) in newer.rows {
            let rows = self.rows.entry(id.clone()).or_default();
            match self.checked.get(&id).cloned() {
                None => *rows = theirs,
                Some(_) if *rows == theirs => {}
                Some(problem) => {
                    rows.extend(theirs);
                    faults.extend(self.merge(&problem, None)?.fault.map(|fault| (id.1, fault)));
                }
            }
        }
        Ok(faults)
    }

    /// How many rows there are, and how many moves in all.
    pub fn totals(&self) -> (usize, usize) {
        let rows = self.rows.values().flatten();
        let moves =
            rows.clone().flat_map(|row| row.split('.')).filter(|name| !PLACEHOLDERS.contains(name));
        (rows.count(), moves.count())
    }

    /// The file as Kaggle takes it, in the order of the ids.
    pub fn to_csv(&self) -> String {
        let columns = self.contest.unwrap_or(&CONTESTS[0]).columns;
        let mut text = line_of(columns);
        for (id, answers) in &self.rows {
            let start = self.starts.get(id).filter(|_| columns.len() > 2);
            for moves in answers {
                let fields = [Some(&id.1), start, Some(moves)];
                text += &line_of(&Vec::from_iter(fields.into_iter().flatten().map(String::as_str)));
            }
        }
        text
    }
}

fn replay(Problem { puzzle, state, goal, .. }: &Problem, moves: &[Move]) -> Result<()> {
    match goal.as_ref().unwrap_or(puzzle.goal()).accepts(&puzzle.apply(state, moves)?) {
        true => Ok(()),
        false => Err(Error::new(ErrorKind::Moves, "the moves do not end at the goal")),
    }
}
