//! From what a user calls a puzzle to the puzzle: a built-in's name, or the path of a file.

use std::path::Path;

use super::text::{UNREADABLE, read_text, unreadable, with_encoding_blamed};
use super::{definition, gap, json, kaggle, kpuzzle, tws};
use crate::error::{Error, ErrorKind, Result, nearest};
use crate::perm::ColdSort;
use crate::puzzle::Puzzle;
use crate::puzzle::setup::Setup;
use crate::runtime::files;

/// How many of a folder's files are compared with a name that is not among them.
const FILES_COMPARED: usize = 1000;

impl Puzzle {
    /// The built-in puzzle of this name, or else the puzzle that this file defines. A file that
    /// has a built-in's name is reached as `./name`.
    ///
    /// ```
    /// assert_eq!(permutant::Puzzle::load("pancake:9")?.cells(), 9);
    /// # Ok::<(), permutant::Error>(())
    /// ```
    ///
    /// # Errors
    /// If there is no such puzzle or file, or the file is no sound definition.
    pub fn load(name_or_path: impl AsRef<Path>) -> Result<Self> {
        let path = name_or_path.as_ref();
        let no_builtin = match Self::builtin(&path.to_string_lossy()) {
            Ok(puzzle) => return Ok(puzzle),
            Err(error) => error,
        };
        match files::is_folder(path) {
            Ok(false) => from_file(path),
            _ if !looks_like_file(path) => {
                let with_extension = path.with_extension("toml");
                Err(if files::size(&with_extension).is_some() { missing(path) } else { no_builtin })
            }
            Ok(_) => Err(Error::new(ErrorKind::Definition, "this is a folder")
                .with_help("name a definition file in it")
                .in_file(path)),
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => Err(missing(path)),
            // Reading it fails too, and says why.
            Err(_) => from_file(path),
        }
    }
}

impl Puzzle {
    /// The puzzle that [`Puzzle::load`] would make of a file with this text and name, which may be empty.
    /// No file is read.
    ///
    /// ```
    /// let puzzle = permutant::Puzzle::from_text("a := (1,2,3);", "three.g")?;
    /// assert_eq!((puzzle.name(), puzzle.cells()), ("three", 3));
    /// # Ok::<(), permutant::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the text is no sound definition.
    pub fn from_text(text: &str, file_name: &str) -> Result<Self> {
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        of_text(&text, Path::new(if file_name.is_empty() { "puzzle" } else { file_name }))
    }
}

fn from_file(path: &Path) -> Result<Puzzle> {
    of_text(&read_text(path)?, path).map_err(|error| error.in_file(path))
}

fn of_text(text: &str, path: &Path) -> Result<Puzzle> {
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    let read = reader_for(path, text)(text, &name).map_err(with_encoding_blamed);
    let checked = |puzzle: Puzzle| {
        let Setup { name, solved, generators, .. } = puzzle.setup();
        let names =
            solved.iter().map(|piece| &piece.label).chain(generators.iter().map(|g| &g.name));
        let is_garbled = names.chain([name]).any(|name| name.contains(UNREADABLE));
        is_garbled
            .then(|| unreadable(text, ErrorKind::Definition))
            .flatten()
            .map_or(Ok(puzzle), Err)
    };
    read.and_then(checked)
}

/// Makes a puzzle of a file's text, given the name to use if the text has none.
type ReadPuzzle = fn(text: &str, name: &str) -> Result<Puzzle>;

/// The one place where a file's format is chosen, by its extension or its content.
fn reader_for(path: &Path, text: &str) -> ReadPuzzle {
    match &*path.extension().unwrap_or_default().to_string_lossy().to_lowercase() {
        "toml" => definition::read,
        "tws" => tws::read_twsearch,
        "g" | "gap" => gap::read,
        "csv" => kaggle::read_santa,
        "json" => read_json,
        _ if text.trim_start().starts_with('{') => read_json,
        "def" => tws::read_ksolve,
        _ if tws::has_sets(text) && tws::has_ksolve_keyword(text) => tws::read_ksolve,
        _ if tws::has_sets(text) => tws::read_twsearch,
        _ if kaggle::is_santa(text) => kaggle::read_santa,
        _ if gap::is_gap(text) => gap::read,
        _ => definition::read,
    }
}

pub(super) fn read_json(text: &str, name: &str) -> Result<Puzzle> {
    let text = text.replace('\u{a0}', " ");
    let root = json::Json::parse(&text, ErrorKind::Definition)?.object()?;
    match (root.get("orbits"), root.get("generators")) {
        (Some(_), _) => kpuzzle::read(&root, name),
        (_, Some(_)) => kaggle::read_cayley(&root, name),
        _ => Err(root.whole.fault(
            "this JSON defines no puzzle",
            "a KPuzzle definition has `orbits`, and a CayleyPy one `generators`; a pattern is \
             given as a state",
        )),
    }
}

/// Whether it has a folder or an extension, which no built-in's name has.
fn looks_like_file(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default().to_string_lossy();
    path.to_string_lossy().contains(std::path::is_separator)
        || extension.starts_with(char::is_alphabetic)
}

fn missing(path: &Path) -> Error {
    let help = match similar_file(path) {
        Some(name) => format!("did you mean {}?", path.with_file_name(name).display()),
        None => "give the path of a definition file, or the name of a built-in puzzle".into(),
    };
    Error::new(ErrorKind::Definition, "there is no such file").with_help(help).in_file(path)
}

/// A file beside `path` whose name is a slip of the finger away, or only adds an extension.
fn similar_file(path: &Path) -> Option<String> {
    let wanted = path.file_name()?.to_str()?;
    let extended = format!("{wanted}.toml");
    if files::size(&path.with_file_name(&extended)).is_some() {
        return Some(extended);
    }
    let mut names: Vec<_> =
        files::names_in(&path.with_file_name(".")).take(FILES_COMPARED).collect();
    names.cold_sort();
    let near = nearest(wanted, names.iter().map(String::as_str))?;
    (1..=2).contains(&strsim::damerau_levenshtein(wanted, near)).then(|| near.to_owned())
}
