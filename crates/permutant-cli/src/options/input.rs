//! Where the inputs of `solve` come from, and how they are read.

use std::fs::File;
use std::io::{self, Cursor, IsTerminal, Read};
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use permutant::{Columns, InputKind, InputOptions, InputReader, Inputs, Puzzle};

use crate::failure::{Failure, Result, Within};
use crate::output::screen;
use crate::status::Status;

#[derive(Args, Debug)]
pub struct InputArgs {
    /// The state to solve. Without it, states are read from --file or standard input
    #[arg(conflicts_with_all = ["scramble", "file", "skip", "columns"])]
    #[arg(value_parser = crate::options::state::or_file)]
    state: Option<String>,
    /// The input is the solved state after these moves
    #[arg(long, value_name = "MOVES", allow_hyphen_values = true, help_heading = "Input")]
    #[arg(conflicts_with_all = ["file", "kind", "skip", "columns"])]
    scramble: Option<String>,
    /// Read the inputs from this file
    #[arg(long, value_name = "F", help_heading = "Input")]
    file: Option<PathBuf>,
    /// What the inputs are: states, a scramble a line, or starts each with its target
    /// [default: states]
    #[arg(long = "input", value_name = "KIND", help_heading = "Input")]
    kind: Option<Kind>,
    /// Drop the first N lines
    #[arg(long, value_name = "N", help_heading = "Input")]
    skip: Option<usize>,
    /// Take these fields of each line, counted from 1: 2-17, 2- or 2
    #[arg(long, value_name = "RANGE", help_heading = "Input")]
    columns: Option<Columns>,
}

#[derive(ValueEnum, Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    States,
    Moves,
    Pairs,
}

/// What there is to solve.
pub enum Source<'a> {
    /// `--from` and `--to` say it all.
    Ends,
    State(&'a str),
    Scramble(&'a str),
    Stream(Box<Reader>),
}

impl InputArgs {
    pub fn open(&self, has_from: bool, has_to: bool) -> Result<Source<'_>> {
        if has_from && has_to {
            return self.first_given().map_or(Ok(Source::Ends), |given| {
                let cause = format!("{given} cannot be used with both --from and --to");
                Err(Failure::usage(cause, "those two leave no input to read; drop one of them"))
            });
        }
        let kind = match self.kind.unwrap_or(Kind::States) {
            Kind::Pairs if has_from || has_to => {
                let cause = "--input pairs cannot be used with --from or --to";
                return Err(Failure::usage(cause, "each pair gives its own start and target"));
            }
            Kind::Pairs => InputKind::Pairs,
            Kind::Moves => InputKind::Moves,
            Kind::States if has_from => InputKind::Goals,
            Kind::States => InputKind::States,
        };
        let file = self.file.as_deref().filter(|&file| file != Path::new("-"));
        let (name, stream): (String, Stream) = match (&self.state, &self.scramble, file) {
            (Some(text), ..) if matches!(kind, InputKind::Moves | InputKind::Pairs) => {
                ("STATE".into(), Box::new(Cursor::new(text.clone())))
            }
            (Some(text), ..) => return Ok(Source::State(text)),
            (_, Some(text), _) => return Ok(Source::Scramble(text)),
            (.., Some(path)) => (path.display().to_string(), Box::new(open(path)?)),
            _ => ("standard input".into(), Box::new(standard_input())),
        };
        let mut options = InputOptions::default();
        options.kind = kind;
        options.skip = self.skip.unwrap_or(0);
        options.columns = self.columns;
        let is_file = file.unwrap_or(Path::new("/dev/stdin")).is_file();
        Ok(Source::Stream(Box::new(Reader {
            name,
            is_file,
            reader: InputReader::new(stream, options),
        })))
    }

    fn first_given(&self) -> Option<&'static str> {
        let given = [
            ("STATE", self.state.is_some()),
            ("--scramble", self.scramble.is_some()),
            ("--file", self.file.is_some()),
            ("--input", self.kind.is_some()),
            ("--skip", self.skip.is_some()),
            ("--columns", self.columns.is_some()),
        ];
        given.into_iter().find_map(|(name, is_given)| is_given.then_some(name))
    }
}

fn open(path: &Path) -> Result<File> {
    File::open(path).map_err(|error| {
        Failure::new(Status::BadInput, format!("cannot read the file: {error}"))
            .within(&path.display().to_string())
    })
}

fn standard_input() -> io::Stdin {
    if io::stdin().is_terminal() {
        let end = if cfg!(windows) { "Ctrl-Z" } else { "Ctrl-D" };
        screen::note(&format!("type or paste the inputs, and end with {end}; or use --file"));
    }
    io::stdin()
}

type Stream = Box<dyn Read + Send>;

/// A stream of inputs, and its name for errors.
pub struct Reader {
    pub name: String,
    /// Whether all its inputs are there, whatever is answered.
    pub is_file: bool,
    reader: InputReader<Stream>,
}

impl Reader {
    pub(super) fn slide(&mut self) -> Result<Puzzle> {
        self.reader.slide().within(&self.name)
    }

    pub(super) fn with_labels_of(
        &mut self,
        puzzle: &Puzzle,
        goals: &[&str],
    ) -> permutant::Result<Option<Puzzle>> {
        self.reader.with_labels_of(puzzle, goals)
    }

    pub fn inputs(self, puzzle: &Puzzle) -> Inputs<Stream> {
        self.reader.inputs(puzzle)
    }
}
