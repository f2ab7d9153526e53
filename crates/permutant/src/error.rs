//! The library's one error type: what kind of thing is wrong, where, why, and how to mend it.

use std::fmt;
use std::path::{Path, PathBuf};

/// The result of anything in this crate that can fail.
///
/// ```
/// fn cells(name: &str) -> permutant::Result<usize> {
///     Ok(permutant::Puzzle::builtin(name)?.cells())
/// }
///
/// assert_eq!(cells("slide:3x4"), Ok(12));
/// assert!(cells("slide:3x").is_err());
/// ```
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What an [`Error`] is about.
///
/// ```
/// use permutant::{ErrorKind, Puzzle};
///
/// assert_eq!(Puzzle::builtin("pancake").unwrap_err().kind(), ErrorKind::Definition);
/// let puzzle = Puzzle::builtin("pancake:3")?;
/// assert_eq!(puzzle.parse_state("1 1 3").unwrap_err().kind(), ErrorKind::State);
/// assert_eq!(puzzle.parse_moves("R7").unwrap_err().kind(), ErrorKind::Moves);
/// # Ok::<(), permutant::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A puzzle's name or definition.
    Definition,
    /// A state or a goal.
    State,
    /// A sequence of moves.
    Moves,
    /// An option that does not suit the puzzle.
    Usage,
    /// The time or memory allowed is too little, or the work was cancelled.
    Limit,
    /// A fault of the system, such as a full disk, or of this library.
    System,
}

/// A position in some text.
///
/// ```
/// let error = permutant::Puzzle::builtin("lrx:4")?.parse_moves("L X\nR Q").unwrap_err();
/// let place = error.place().unwrap();
/// assert_eq!((place.line, place.column, place.width), (2, 3, 1));
/// assert_eq!(place.text, "R Q");
/// # Ok::<(), permutant::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Place {
    /// The line, counted from 1.
    pub line: usize,
    /// The first character at fault, counted from 1.
    pub column: usize,
    /// How many characters are at fault.
    pub width: usize,
    /// The text of the line.
    pub text: String,
}

/// A failure, with its cause and, where they are known, its place and its remedy.
///
/// ```
/// use permutant::{ErrorKind, Puzzle};
///
/// let error = Puzzle::from_definition("[moves]\nA = [1, 1, 3]").unwrap_err();
/// assert_eq!((error.kind(), error.file()), (ErrorKind::Definition, None));
/// assert_eq!(error.place().unwrap().line, 2);
/// assert!(error.to_string().contains(error.cause()));
///
/// assert!(Puzzle::builtin("pancak:3").unwrap_err().help().unwrap().contains("pancake"));
/// # Ok::<(), permutant::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    kind: ErrorKind,
    cause: String,
    help: Option<String>,
    file: Option<PathBuf>,
    place: Option<Place>,
    id: Option<String>,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, cause: impl Into<String>) -> Self {
        let cause = cause.into();
        Self(Box::new(Details { kind, cause, help: None, file: None, place: None, id: None }))
    }

    pub(crate) fn with_help(mut self, help: impl Into<String>) -> Self {
        self.0.help = Some(help.into());
        self
    }

    pub(crate) fn at(mut self, place: Place) -> Self {
        self.0.place = Some(place);
        self
    }

    /// For an error in a part of a text, which has this many lines above it.
    pub(crate) fn lowered(mut self, lines: usize) -> Self {
        self.0.place.iter_mut().for_each(|place| place.line += lines);
        self
    }

    pub(crate) fn in_file(mut self, file: &Path) -> Self {
        self.0.file = Some(file.to_owned());
        self
    }

    pub(crate) fn with_id(mut self, id: Option<&str>) -> Self {
        self.0.id = id.map(str::to_owned);
        self
    }

    /// What the error is about.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// What is wrong. It may quote the user's text as typed.
    pub fn cause(&self) -> &str {
        &self.0.cause
    }

    /// How to mend it.
    pub fn help(&self) -> Option<&str> {
        self.0.help.as_deref()
    }

    /// The file at fault.
    pub fn file(&self) -> Option<&Path> {
        self.0.file.as_deref()
    }

    /// The id or the name of the input at fault, where its file gives one.
    pub fn id(&self) -> Option<&str> {
        self.0.id.as_deref()
    }

    /// The place in the text at fault.
    pub fn place(&self) -> Option<&Place> {
        self.0.place.as_ref()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.file(), self.place()) {
            (Some(file), Some(place)) => write!(f, "{}, line {}: ", file.display(), place.line)?,
            (Some(file), None) => write!(f, "{}: ", file.display())?,
            (None, Some(place)) => write!(f, "line {}: ", place.line)?,
            (None, None) => {}
        }
        f.write_str(self.cause())?;
        self.help().map_or(Ok(()), |help| write!(f, "; {help}"))
    }
}

impl std::error::Error for Error {}

/// The known word that `word` is likely a slip for, if one is near.
pub(crate) fn nearest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    // Edit distance is quadratic, and the start of a word is enough to judge by.
    let head = |text: &str| text.chars().take(40).collect::<String>().to_lowercase();
    let word = head(word);
    let slips = |candidate: &'a str| {
        let (other, shortest) = (head(candidate), word.len().min(candidate.len()));
        let slips = strsim::damerau_levenshtein(&word, &other);
        let is_part = shortest > 3 && (word.contains(&other) || other.contains(&word));
        (is_part || slips <= (word.len().max(other.len()) + 1) / 3).then_some((slips, candidate))
    };
    known.into_iter().filter_map(slips).min_by_key(|&(slips, _)| slips).map(|(_, near)| near)
}

/// The remedy for a word that is not among `known`: the one that is near, or else some of them.
pub(crate) fn suggestion<'a>(word: &str, known: impl Iterator<Item = &'a str> + Clone) -> String {
    const MOST_LISTED: usize = 20;
    let mut listed: Vec<_> = known.clone().take(MOST_LISTED + 1).collect();
    listed.iter_mut().skip(MOST_LISTED).for_each(|last| *last = "…");
    match nearest(word, known) {
        Some(near) => format!("the nearest is {near}"),
        None if listed.is_empty() => "there are none".into(),
        None => format!("use one of {}", listed.join(" ")),
    }
}
