//! The problems of a contest: the rows of `puzzles.csv` or `test.csv`.

use super::table::{Header, Row};
use super::{Collection, Contest, ContestRow};
use crate::error::{Error, ErrorKind, Result};
use crate::format::draft::Text;
use crate::format::item::Problem;
use crate::format::notation::words::clipped;
use crate::format::state::line::number;
use crate::format::state::synonyms::Counting;
use crate::format::state::words::separates_words;
use crate::puzzle::setup::NamedPiece;
use crate::puzzle::{Goal, Puzzle};

/// What the header of such a file names, the state first. `permutation` alone may be any title.
const HEADERS: [&[&str]; 2] = [&["initial_state"], &["permutation", "n"]];
const TYPE: &str = "puzzle_type";
const SIZE: &str = "n";

#[derive(Debug)]
pub(crate) struct Rows {
    header: Header,
    /// The column of the state to solve.
    start: &'static str,
    /// The puzzle of the last row, and its type and goal as written.
    last: Option<(Puzzle, String, String)>,
    counting: Counting,
    /// How many rows were of another type than the one puzzle.
    pub skipped: usize,
}

impl Rows {
    /// `None` unless `line` is the header of such a file.
    pub fn under(line: &str) -> Option<Self> {
        HEADERS.into_iter().find_map(|columns| {
            Some(Self {
                header: Header::of(line, columns)?,
                start: columns[0],
                last: None,
                counting: Counting::default(),
                skipped: 0,
            })
        })
    }

    pub fn have_types(&self) -> bool {
        self.header.has(TYPE) || self.header.has(SIZE)
    }

    /// Whether `line` has a field for each column.
    pub fn is_whole(&self, line: &str) -> bool {
        self.header.row(line, ErrorKind::State).is_ok_and(|row| row.is_some())
    }

    /// `None` for a line that holds no problem of these puzzles. An error is on line 1, unless it
    /// names a file.
    pub fn read(
        &mut self,
        line: &str,
        puzzle: &Puzzle,
        collection: Option<&Collection>,
    ) -> Result<Option<Problem>> {
        let Self { header, start, last, counting, skipped } = self;
        let Some(row) = header.row(line, ErrorKind::State)? else { return Ok(None) };
        let size = row.get(SIZE).filter(|_| collection.is_some());
        let plain_size = size.and_then(number).map(|size| size.to_string());
        let kind = row.get(TYPE).or(plain_size.as_deref()).unwrap_or(puzzle.name());
        let is_other = collection.is_none() && kind != puzzle.name();
        if is_other && !kind.is_empty() {
            *skipped += 1;
            return Ok(None);
        }
        let contest = Contest::of(header);
        let id = contest.and_then(|contest| row.get(contest.columns[0])).map(plain_id);
        // Errors are about a field, which may be written otherwise than it is read.
        let blame = |field: &str, error: Error| {
            if error.file().is_some() {
                return error;
            }
            let at = line.find(field).map_or(line, |start| &line[start..start + field.len()]);
            let told = Error::new(ErrorKind::State, error.cause()).with_id(id);
            let told = error.help().into_iter().fold(told, Error::with_help);
            Text { all: line, kind: ErrorKind::State }.blame(at, told)
        };
        if is_other {
            return Err(blame(line, Error::new(ErrorKind::State, "this row names no type")));
        }
        if let Some(size) = size.filter(|_| plain_size.is_none() && !header.has(TYPE)) {
            let error = Error::new(ErrorKind::State, format!("{SIZE} is {:?}", clipped(size)));
            let at = if size.is_empty() { line } else { size };
            return Err(blame(
                at,
                error.with_help("write this row's size there, as a whole number"),
            ));
        }
        let solved = row.get("solution_state");
        let puzzle = match (solved, &*last) {
            (_, Some((own, was, goal))) if was == kind && goal == solved.unwrap_or_default() => {
                own.clone()
            }
            _ => {
                let typed = collection.map_or(Ok(puzzle.clone()), |all| all.puzzle(kind));
                let typed = typed.map_err(|error| blame(kind, error))?;
                let own = solved.map_or(Ok(typed.clone()), |solved| {
                    labelled(&typed, solved).map_err(|error| blame(solved, error))
                })?;
                last.insert((own, kind.into(), solved.unwrap_or_default().into())).0.clone()
            }
        };
        let start = row.get(start).unwrap_or_default();
        let reading = puzzle.parse_field(start).and_then(|reading| counting.keep(reading, None));
        let state = reading.map_err(|error| blame(start, error))?.into_state()?;
        let goal = goal(&row, &puzzle).map_err(|error| blame(line, error))?;
        // Where rows are of several types, no one goal could serve for those that give none.
        let goal = goal.or_else(|| collection.map(|_| puzzle.goal().clone()));
        let is_typed = header.has(TYPE) || size.is_some();
        let row = contest.map(|contest| ContestRow { contest, start: start.into(), is_typed });
        Ok(Some(Problem { goal, row, ..Problem::new(id, &puzzle, state) }))
    }
}

/// A data frame with a gap in the column saves 7 as 7.0.
pub(super) fn plain_id(id: &str) -> &str {
    id.strip_suffix(".0").filter(|id| id.parse::<u64>().is_ok()).unwrap_or(id)
}

fn labelled(puzzle: &Puzzle, solved: &str) -> Result<Puzzle> {
    let labels = solved.split(separates_words).filter(|label| !label.is_empty());
    let (given, cells) = (labels.clone().count(), puzzle.cells());
    if given != cells {
        let cause = format!("solution_state has {given} cells, where the puzzle has {cells}");
        return Err(Error::new(ErrorKind::State, cause));
    }
    puzzle.edited(|setup| {
        setup.goals.clear();
        setup.solved = labels.map(NamedPiece::upright).collect();
    })
}

fn goal(row: &Row, puzzle: &Puzzle) -> Result<Option<Goal>> {
    let Some(count) = row.get("num_wildcards") else {
        return Ok(row.get("solution_state").map(|_| puzzle.goal().clone()));
    };
    let count = number(count).ok_or_else(|| {
        Error::new(ErrorKind::State, format!("num_wildcards is {:?}", clipped(count)))
            .with_help("write how many cells may be wrong, or 0")
    })?;
    Ok(Some(puzzle.goal().clone().with_wildcards(count)))
}
