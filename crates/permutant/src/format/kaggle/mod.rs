//! The files of Kaggle's contests: Santa 2023, and those run by the CayleyPy project.

mod contest;
pub(super) mod rows;
mod submission;
mod table;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::draft::{DraftSetup, Text, gather};
use super::json::{Json, Object};
use super::notation::words::clipped;
use super::text::read_text;
use super::text::{UNREADABLE, not_text};
use crate::catalog::{Builtin, builtins};
use crate::error::{Error, ErrorKind, Result, suggestion};
use crate::perm::Transform;
use crate::puzzle::limits::{MAX_CELLS, MAX_MOVES};
use crate::puzzle::setup::{Generator, NamedPiece};
use crate::puzzle::{Closure, Puzzle};
use crate::runtime::files;
use contest::Contest;
pub(crate) use contest::ContestRow;
pub use submission::{Merged, Submission};
use table::Header;

const COLUMNS: [&str; 2] = ["puzzle_type", "allowed_moves"];
/// How far down a file its header may be.
pub(super) const HEADER_LINES: usize = 20;

/// The puzzles of a Santa 2023 `puzzle_info.csv`, each known by its type. Cloning is cheap.
///
/// ```
/// let folder = tempfile::tempdir()?;
/// let path = folder.path().join("puzzle_info.csv");
/// assert!(permutant::Collection::load(&path)?.is_none());
/// let table = r#"puzzle_type,allowed_moves
/// pair,"{'s': [1, 0]}"
/// ring,"{'r': [1, 2, 0]}""#;
/// std::fs::write(&path, table)?;
/// let collection = permutant::Collection::load(&path)?.unwrap();
/// assert_eq!(collection.types(), ["pair", "ring"]);
/// let ring = collection.puzzle("ring")?;
/// assert_eq!(ring.format_state(ring.solved()), "N0 N1 N2");
/// assert_eq!(ring.format_moves(&ring.search_moves()), "r -r");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Collection {
    entries: Arc<[CollectionEntry]>,
    file: Option<PathBuf>,
    /// In place of entries, a family of built-in puzzles, whose types are its sizes.
    family: Option<&'static Builtin>,
}

#[derive(Debug)]
struct CollectionEntry {
    name: String,
    /// A Python dict, which is read only when its puzzle is wanted.
    moves: String,
    lines_above: usize,
}

impl Collection {
    /// The collection in this file; `None` if there is no such file, or it is of another kind.
    ///
    /// # Errors
    /// If the file cannot be read, or its rows are not sound.
    pub fn load(path: impl AsRef<Path>) -> Result<Option<Self>> {
        let path = path.as_ref();
        let Some(text) = files::size(path).map(|_| read_text(path)).transpose()? else {
            return Ok(None);
        };
        let read = is_santa(&text).then(|| Self::read(&text)).transpose();
        let read = read.map_err(|error| error.in_file(path))?;
        Ok(read.map(|collection| Self { file: Some(path.into()), ..collection }))
    }

    /// The built-in puzzles of this name, such as `pancake`, for rows that each give their size.
    pub fn of_family(name: &str) -> Option<Self> {
        let family =
            builtins().iter().find(|builtin| builtin.pattern.strip_suffix(":N") == Some(name));
        Some(Self { entries: Arc::new([]), file: None, family: Some(family?) })
    }

    /// The types, in the file's order. There is at least one.
    pub fn types(&self) -> Vec<&str> {
        let example = self.family.and_then(|family| family.example.rsplit(':').next());
        self.entries.iter().map(|entry| entry.name.as_str()).chain(example).collect()
    }

    /// The error for inputs that do not say which of the puzzles they are for.
    pub(super) fn needs_type(&self) -> Error {
        let (cause, help) = match self.family {
            Some(Builtin { pattern, example, .. }) => (
                format!("{} needs a size", pattern.trim_end_matches(":N")),
                format!(
                    "write {pattern}, as in {example}; or give a table with the columns n and permutation"
                ),
            ),
            None => (
                "the definition holds several puzzles".into(),
                "pick one with --type, or give Kaggle's puzzles.csv, whose rows name theirs".into(),
            ),
        };
        Error::new(ErrorKind::Usage, cause).with_help(help)
    }

    /// The puzzle of one type. The file gives no solved state, so its pieces are `N0`, `N1` and so
    /// on, until a goal brings others.
    ///
    /// # Errors
    /// If there is no such type, or its moves are not sound.
    pub fn puzzle(&self, name: &str) -> Result<Puzzle> {
        if let Some(family) = self.family {
            return Puzzle::builtin(&family.pattern.replace('N', name));
        }
        let Some(entry) = self.entries.iter().find(|entry| entry.name == name) else {
            let cause = format!("there is no puzzle of type {}", clipped(name));
            let help = suggestion(name, self.types().into_iter());
            return Err(Error::new(ErrorKind::Usage, cause).with_help(help));
        };
        let puzzle = entry.puzzle().map_err(|error| error.lowered(entry.lines_above));
        puzzle.map_err(|error| self.file.iter().fold(error, |error, file| error.in_file(file)))
    }

    fn read(all: &str) -> Result<Self> {
        let text = Text { all, kind: ErrorKind::Definition };
        let help = "Kaggle's puzzle_info.csv has the columns puzzle_type and allowed_moves; \
                    puzzles.csv and test.csv go after --file";
        let empty = || text.fault(&all[..0], "this table defines no puzzle", help);
        let (top, header) = header(all).ok_or_else(empty)?;
        let (mut entries, mut seen) = (Vec::new(), HashSet::new());
        for (lines_above, line) in all.lines().enumerate().skip(top + 1) {
            let row = header.row(line, text.kind).map_err(|error| error.lowered(lines_above))?;
            let Some(row) = row else { continue };
            let [name, moves] =
                COLUMNS.map(|column| row.get(column).unwrap_or_default().to_owned());
            if name.contains(UNREADABLE) || moves.contains(UNREADABLE) {
                return Err(text.blame(line, not_text(text.kind)));
            }
            if !seen.insert(name.clone()) {
                return Err(text.fault(
                    line,
                    format!("{} is given twice", clipped(&name)),
                    "keep one",
                ));
            }
            if entries.len() == MAX_MOVES {
                let cause = format!("the file passes the limit of {MAX_MOVES} types");
                return Err(text.fault(line, cause, "split it"));
            }
            entries.push(CollectionEntry { name, moves, lines_above });
        }
        (!entries.is_empty())
            .then(|| Self { entries: entries.into(), file: None, family: None })
            .ok_or_else(empty)
    }
}

impl CollectionEntry {
    fn puzzle(&self) -> Result<Puzzle> {
        let moves = self.moves.replace(['\'', '‘', '’'], "\"").replace('\u{a0}', " ");
        let moves = Json::parse(&moves, ErrorKind::Definition)?.object()?;
        let mut draft = DraftSetup::new(moves.whole.text, &self.name, Closure::Inverses);
        let cells = moves.entries.first().map_or(Ok(0), |&(_, list)| count(list))?;
        let orientations = vec![1; cells];
        for (name, list) in &moves.entries {
            let forward = transform(name, *list, cells)?;
            let back = Some(forward.inverse(&orientations)).filter(|back| *back != forward);
            draft.add_move(Generator::new(name, forward), list.raw)?;
            let name = format!("-{name}");
            if let Some(back) =
                back.filter(|_| !name.starts_with("--") && moves.get(&name).is_none())
            {
                draft.add_move(Generator::new(name, back), list.raw)?;
            }
        }
        draft.setup.solved =
            (0..cells).map(|cell| NamedPiece::upright(format!("N{cell}"))).collect();
        draft.finish()
    }
}

fn header(text: &str) -> Option<(usize, Header)> {
    let mut lines = text.lines().take(HEADER_LINES).enumerate();
    lines.find_map(|(index, line)| Some((index, Header::of(line, &COLUMNS)?)))
}

pub(super) fn is_santa(text: &str) -> bool {
    header(text).is_some()
}

/// The only puzzle of a `puzzle_info.csv`.
pub(super) fn read_santa(text: &str, _name: &str) -> Result<Puzzle> {
    let collection = Collection::read(text)?;
    match collection.types()[..] {
        [only] => collection.puzzle(only),
        ref types => {
            let some: Vec<_> = types.iter().take(30).map(|name| clipped(name)).collect();
            Err(Error::new(ErrorKind::Usage, format!("the file holds {} puzzles", types.len()))
                .with_help(format!("pick one with --type: {}", some.join(" "))))
        }
    }
}

/// CayleyPy's `puzzle_info.json`, which lists the inverses that are moves.
pub(super) fn read_cayley(root: &Object, name: &str) -> Result<Puzzle> {
    let name = root.get("name").map_or(Ok(name.into()), Json::string)?;
    let mut draft = DraftSetup::new(root.whole.text, &name, Closure::None);
    let central = root.need("central_state")?;
    let cells = count(central)?;
    let label = |item: Json| item.string().or_else(|_| item.number().map(|n| n.to_string()));
    let labels = central.list()?.into_iter().map(|item| label(item).map(NamedPiece::upright));
    draft.setup.solved = labels.collect::<Result<_>>()?;
    for (name, list) in root.need("generators")?.object()?.entries {
        draft.add_move(Generator::new(&name, transform(&name, list, cells)?), list.raw)?;
    }
    draft.finish()
}

fn count(list: Json) -> Result<usize> {
    match list.list()?.len() {
        cells @ 1..=MAX_CELLS => Ok(cells),
        cells => Err(list.fault(
            format!("this lists {cells} cells"),
            format!("a puzzle has from 1 to {MAX_CELLS} cells"),
        )),
    }
}

fn transform(name: &str, list: Json, cells: usize) -> Result<Transform> {
    let changes = gather(&list.numbers(cells, "the puzzle")?, 0).map_err(|why| {
        list.fault(
            format!("move {} is no permutation: {why}", clipped(name)),
            "list each cell once",
        )
    })?;
    Ok(Transform::from_changes(changes).expect("it was checked"))
}
