//! A contest's answers: `id,moves` for Santa 2023, and `initial_state_id,path` for CayleyPy's.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use super::HEADER_LINES;
use super::rows::plain_id;
use super::table::{Header, line_of};
use crate::error::{Error, ErrorKind, Result};
use crate::format::input::Problem;
use crate::format::load::read_text;
use crate::format::notation::words::clipped;
use crate::puzzle::Move;

/// The columns of the id and of the moves.
pub(crate) type Columns = [&'static str; 2];

pub(super) const SANTA: Columns = ["id", "moves"];
pub(super) const CAYLEY: Columns = ["initial_state_id", "path"];

/// The answers to a contest's problems, by id.
///
/// ```
/// use permutant::internal::{Input, InputOptions, InputReader, Submission};
/// use permutant::Puzzle;
///
/// let puzzle = Puzzle::builtin("pancake:3")?;
/// let rows = "id,initial_state\n7,3;1;2\n";
/// let reader = InputReader::new(rows.as_bytes(), InputOptions::default());
/// let Some(Ok(Input::Problem(problem))) = reader.inputs(&puzzle).next() else { panic!("no row") };
/// let moves = puzzle.parse_moves("R3 R2")?;
/// let mut submission = Submission::default();
/// submission.merge(&problem, Some(&moves[..]))?;
/// assert_eq!(submission.totals(), (1, 2));
/// assert_eq!(submission.to_csv(), "id,moves\n7,R3.R2\n");
/// # Ok::<(), permutant::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Submission {
    /// Unknown until there is a header or a problem.
    columns: Option<Columns>,
    /// The moves as written. An id has several rows only if the file had, until it is merged.
    rows: BTreeMap<Id, Vec<String>>,
    /// The problems whose rows have been replayed.
    checked: HashMap<Id, Problem>,
}

/// Numbers come in their order, after any names.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Id(Option<u64>, String);

/// What [`Submission::merge`] did.
///
/// ```
/// # use permutant::internal::{Input, InputReader, Submission};
/// # use permutant::Puzzle;
/// # let puzzle = Puzzle::builtin("pancake:3")?;
/// # let rows = "id,initial_state\n7,2;1;3\n".as_bytes();
/// # let mut inputs = InputReader::new(rows, Default::default()).inputs(&puzzle);
/// # let Some(Ok(Input::Problem(problem))) = inputs.next() else { panic!("no row") };
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("best.csv");
/// // `problem` has the id 7, and `R2` solves it.
/// std::fs::write(&path, "id,moves\n7,R3\n")?;
/// let moves = puzzle.parse_moves("R2")?;
/// let merged = Submission::load(&path)?.merge(&problem, Some(&moves[..]))?;
/// assert!(merged.is_better);
/// assert_eq!(merged.fault.as_deref(), Some("the moves do not end at the goal"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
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
    /// ```
    /// use permutant::internal::Submission;
    ///
    /// let folder = tempfile::tempdir()?;
    /// let path = folder.path().join("best.csv");
    /// assert_eq!(Submission::load(&path)?.totals(), (0, 0));
    /// std::fs::write(&path, "id,moves\n0,r.r\n1,-r\n")?;
    /// assert_eq!(Submission::load(&path)?.totals(), (2, 3));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// If the file cannot be read, or holds anything but a submission.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        if path.try_exists().is_ok_and(|exists| !exists) {
            return Ok(Self::default());
        }
        Self::read(&read_text(path)?).map_err(|error| error.in_file(path))
    }

    fn read(text: &str) -> Result<Self> {
        if text.trim().is_empty() {
            return Ok(Self::default());
        }
        let header_in = |(top, line)| {
            [SANTA, CAYLEY].into_iter().find_map(|own| Some((top, own, Header::of(line, &own)?)))
        };
        let found = text.lines().take(HEADER_LINES).enumerate().find_map(header_in);
        let (top, columns, header) = found.ok_or_else(|| {
            Error::new(ErrorKind::Usage, "this is not a submission, so it is left as it is")
                .with_help("one starts with `id,moves` or `initial_state_id,path`; name a new file")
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
        let mut this = Self { columns: Some(columns), ..Self::default() };
        for (lines_above, line) in text.lines().enumerate().skip(top + 1) {
            let row = header.row(line, ErrorKind::Usage).map_err(|e| e.lowered(lines_above))?;
            let Some(row) = row else { continue };
            let [id, moves] = columns.map(|column| row.get(column).unwrap_or_default());
            // A spreadsheet takes `-f0` for a formula, unless it is told otherwise.
            let moves = moves.trim_start_matches(|c: char| "'=".contains(c) || c.is_whitespace());
            // Beside an index, an empty row or a repeated header does not look like one.
            if ![["", ""], columns].contains(&[id, moves]) {
                this.rows.entry(Id::of(plain_id(id))).or_default().push(moves.into());
            }
        }
        Ok(this)
    }

    /// Makes sure that an answer to `problem` can be merged.
    ///
    /// ```
    /// # use permutant::internal::{Input, InputReader, Submission};
    /// # use permutant::Puzzle;
    /// # let puzzle = Puzzle::builtin("pancake:3")?;
    /// # let rows = "id,initial_state\n7,2;1;3\n".as_bytes();
    /// # let mut inputs = InputReader::new(rows, Default::default()).inputs(&puzzle);
    /// # let Some(Ok(Input::Problem(problem))) = inputs.next() else { panic!("no row") };
    /// // `problem` is a row of a contest's file.
    /// let (mut submission, mut problem) = (Submission::default(), problem);
    /// assert!(submission.admit(&problem).is_ok());
    /// problem.id = None;
    /// assert!(submission.admit(&problem).is_err());
    /// # Ok::<(), permutant::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the problem is no row of a contest with an id, or is of another kind of contest.
    pub fn admit(&mut self, problem: &Problem) -> Result<()> {
        let has_id = problem.id.as_ref().is_some_and(|id| !id.is_empty());
        let Some(wanted) = problem.columns.filter(|_| has_id) else {
            return Err(Error::new(ErrorKind::Usage, "a submission needs an id for each input")
                .with_help("give Kaggle's puzzles.csv or test.csv"));
        };
        let own = *self.columns.get_or_insert(wanted);
        if own == wanted {
            return Ok(());
        }
        let [own, wanted] = [own, wanted].map(|columns| columns.join(","));
        let cause = format!("the submission has the columns {own}, and these rows need {wanted}");
        Err(Error::new(ErrorKind::Usage, cause).with_help("name another file for this contest"))
    }

    /// Replays `moves` and the earlier answer to `problem`, and keeps the shorter that solves it.
    ///
    /// ```
    /// # use permutant::internal::{Input, InputReader, Submission};
    /// # use permutant::Puzzle;
    /// # let puzzle = Puzzle::builtin("pancake:3")?;
    /// # let rows = "id,initial_state\n7,2;1;3\n".as_bytes();
    /// # let mut inputs = InputReader::new(rows, Default::default()).inputs(&puzzle);
    /// # let Some(Ok(Input::Problem(problem))) = inputs.next() else { panic!("no row") };
    /// // `problem` has the id 7, and `R2` solves it.
    /// let (long, short) = (puzzle.parse_moves("R3 R3 R2")?, puzzle.parse_moves("R2")?);
    /// let mut submission = Submission::default();
    /// assert!(submission.merge(&problem, Some(&short[..]))?.is_better);
    /// assert!(!submission.merge(&problem, Some(&long[..]))?.is_better);
    /// assert_eq!(submission.to_csv(), "id,moves\n7,R2\n");
    /// # Ok::<(), permutant::Error>(())
    /// ```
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
                // An empty field only holds the place of an answer.
                Err(error) if !text.is_empty() => merged.fault = Some(error.cause().into()),
                _ => {}
            }
        }
        if let Some(new) = moves.filter(|new| is_shorter(new, &shortest)) {
            replay(problem, new)?;
            (shortest, merged.is_better) = (Some(new.to_vec()), true);
        }
        if let Some(moves) = shortest {
            let names: Vec<&str> = moves.iter().map(|&step| puzzle.move_name(step)).collect();
            self.rows.insert(id.clone(), vec![names.join(".")]);
            self.checked.entry(id).or_insert_with(|| problem.clone());
        }
        Ok(merged)
    }

    /// Takes the rows of `newer`, which is the same file as another program has since left it. For
    /// an id that was merged here, it keeps the shorter valid answer.
    ///
    /// ```
    /// # use permutant::internal::{Input, InputReader, Submission};
    /// # use permutant::Puzzle;
    /// # let puzzle = Puzzle::builtin("pancake:3")?;
    /// # let rows = "id,initial_state\n7,2;1;3\n".as_bytes();
    /// # let mut inputs = InputReader::new(rows, Default::default()).inputs(&puzzle);
    /// # let Some(Ok(Input::Problem(problem))) = inputs.next() else { panic!("no row") };
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("best.csv");
    /// // `problem` has the id 7, and `R2` solves it.
    /// let (mut submission, moves) = (Submission::load(&path)?, puzzle.parse_moves("R2")?);
    /// submission.merge(&problem, Some(&moves[..]))?;
    /// std::fs::write(&path, "id,moves\n7,R3.R3.R2\n8,R3\n")?;
    /// submission.catch_up(Submission::load(&path)?)?;
    /// assert_eq!(submission.to_csv(), "id,moves\n7,R2\n8,R3\n");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// If it is now of another kind of contest.
    pub fn catch_up(&mut self, newer: Self) -> Result<()> {
        if self.columns.zip(newer.columns).is_some_and(|(own, other)| own != other) {
            return Err(Error::new(ErrorKind::Usage, "the submission is now another contest's"));
        }
        for (id, theirs) in newer.rows {
            let rows = self.rows.entry(id.clone()).or_default();
            match self.checked.get(&id).cloned() {
                None => *rows = theirs,
                Some(_) if *rows == theirs => {}
                Some(problem) => {
                    rows.extend(theirs);
                    self.merge(&problem, None)?;
                }
            }
        }
        Ok(())
    }

    /// How many rows there are, and how many moves in all.
    pub fn totals(&self) -> (usize, usize) {
        let rows = self.rows.values().flatten();
        let moves = rows.clone().flat_map(|row| row.split('.')).filter(|name| !name.is_empty());
        (rows.count(), moves.count())
    }

    /// The file as Kaggle takes it, in the order of the ids.
    pub fn to_csv(&self) -> String {
        let rows = self.rows.iter().flat_map(|(id, all)| all.iter().map(|moves| [&*id.1, moves]));
        [self.columns.unwrap_or(SANTA)].into_iter().chain(rows).map(line_of).collect()
    }
}

fn replay(Problem { puzzle, state, goal, .. }: &Problem, moves: &[Move]) -> Result<()> {
    match goal.as_ref().unwrap_or(puzzle.goal()).accepts(&puzzle.apply(state, moves)?) {
        true => Ok(()),
        false => Err(Error::new(ErrorKind::Moves, "the moves do not end at the goal")),
    }
}
