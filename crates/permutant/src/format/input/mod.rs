//! Many inputs from one stream, each given as soon as its reading is certain.
//!
//! `source` makes lines of bytes, `window` splits them into words, `blocks` finds the lines of
//! each state, and `heading` accounts for titles and counts.

mod blocks;
mod columns;
mod foreign;
mod head;
mod heading;
mod list;
mod pictures;
mod scrambles;
mod source;
mod states;
#[cfg(test)]
mod tests;
mod window;

use std::io::Read;
use std::path::PathBuf;

use blocks::Blocks;
pub use columns::Columns;
use foreign::Foreign;
use head::Head;
use heading::Heading;
use pictures::Pictures;
use source::Source;
use window::{Lexer, Window};

use crate::error::{Error, ErrorKind, Result};
use crate::format::item::Input;
use crate::format::kaggle::Collection;
use crate::format::state::shape::slide;
use crate::format::state::vocabulary::Vocabulary;
use crate::format::text::with_encoding_blamed;
use crate::puzzle::{Goal, Puzzle, State, States};

/// What the inputs of a batch are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum InputKind {
    /// States, each given as [`Input::State`].
    #[default]
    States,
    /// Targets, which may hold `?`, each given as [`Input::Goal`].
    Goals,
    /// A scramble on each line. The solved state after it is given as [`Input::State`].
    Moves,
    /// A start and then its target, given as [`Input::Pair`].
    Pairs,
}

/// How to read a batch. [`Input`] and [`Columns`] have examples.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct InputOptions {
    /// What the inputs are.
    pub kind: InputKind,
    /// How many lines to drop first.
    pub skip: usize,
    /// The fields to take of each line.
    pub columns: Option<Columns>,
    /// The file to name in errors.
    pub file: Option<PathBuf>,
}

/// A stream of inputs, of which nothing has been used yet.
///
/// ```
/// use permutant::{Input, InputOptions, InputReader};
///
/// let text = "2\n1 2 3\n4 0 5\n\n1 2 3\n4 4 5\n";
/// let mut reader = InputReader::new(text.as_bytes(), InputOptions::default());
/// let puzzle = reader.slide()?;
/// let inputs: Vec<_> = reader.inputs(&puzzle).collect();
/// assert_eq!(inputs[0], Ok(Input::State(puzzle.parse_state("1 2 3/4 0 5")?)));
/// assert_eq!(inputs[1].as_ref().unwrap_err().cause(), "tile 4 appears twice, and 0 is missing");
/// # Ok::<(), permutant::Error>(())
/// ```
#[derive(Debug)]
pub struct InputReader<R> {
    source: Source<R>,
    options: InputOptions,
}

impl<R: Read> InputReader<R> {
    /// Reads nothing yet. `reader` needs no buffer.
    pub fn new(reader: R, options: InputOptions) -> Self {
        Self { source: Source::new(reader, options.skip), options }
    }

    /// The sliding board in the shape of the first input, which is left to be read.
    ///
    /// ```
    /// use permutant::{InputOptions, InputReader};
    ///
    /// let mut reader = InputReader::new("413026758\n".as_bytes(), InputOptions::default());
    /// assert_eq!(reader.slide()?.name(), "slide:3x3");
    /// # Ok::<(), permutant::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the input shows no shape: it is empty, holds moves, or is a flat list that is not square.
    pub fn slide(&mut self) -> Result<Puzzle> {
        if self.options.kind == InputKind::Moves {
            return Err(Error::new(ErrorKind::Usage, "moves do not show the board's shape")
                .with_help("name the shape, as in slide:4x4"));
        }
        let pairs = self.options.kind == InputKind::Pairs;
        let shape = Head::new(&mut self.source, None, self.options.columns).shape(pairs);
        shape.and_then(slide).map_err(|error| self.options.in_file(error))
    }

    /// [`Puzzle::with_labels_for`], with the first input as the start. That input is looked at only
    /// if it may matter, and is left to be read.
    ///
    /// ```
    /// use permutant::{Input, InputOptions, InputReader, Puzzle};
    ///
    /// let mut reader = InputReader::new("red blue red\n".as_bytes(), InputOptions::default());
    /// let numbered = Puzzle::builtin("pancake:3")?;
    /// let puzzle = reader.with_labels_of(&numbered, &["red red blue"])?.unwrap();
    /// let start = puzzle.parse_state("red blue red")?;
    /// assert_eq!(reader.inputs(&puzzle).next(), Some(Ok(Input::State(start))));
    /// # Ok::<(), permutant::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for [`Puzzle::with_labels_for`].
    pub fn with_labels_of<S: AsRef<str>>(
        &mut self,
        puzzle: &Puzzle,
        goals: &[S],
    ) -> Result<Option<Puzzle>> {
        if goals.is_empty() {
            return Ok(None);
        } else if puzzle.is_family() {
            // The goals are for one set of pieces, so all the inputs must have that.
            let (source, columns) = (&mut self.source, self.options.columns);
            let first = (self.options.kind != InputKind::Moves)
                .then(|| Pictures { source, puzzle, columns }.first())
                .flatten();
            let own = puzzle
                .with_pieces_of(goals.iter().map(S::as_ref).chain(first.as_deref()), false)?;
            return own.as_ref().unwrap_or(puzzle).edited(|setup| setup.family = None).map(Some);
        }
        puzzle.relabel(goals, || {
            let open = Vocabulary::open(puzzle);
            let mut head = Head::new(&mut self.source, Some(open.clone()), self.options.columns);
            (self.options.kind != InputKind::Moves).then(|| head.first_state(&open))?
        })
    }

    /// The inputs, in order.
    ///
    /// ```
    /// use permutant::{Input, InputOptions, InputReader, Puzzle};
    ///
    /// let puzzle = Puzzle::builtin("slide:2x2")?;
    /// let text = "1 2\n0 3\n[[1, 2], [0, 3]]\n";
    /// let reader = InputReader::new(text.as_bytes(), InputOptions::default());
    /// let inputs = reader.inputs(&puzzle).collect::<permutant::Result<Vec<_>>>()?;
    /// assert_eq!(inputs, vec![Input::State(puzzle.parse_state("1 2/0 3")?); 2]);
    /// # Ok::<(), permutant::Error>(())
    /// ```
    pub fn inputs(self, puzzle: &Puzzle) -> Inputs<R> {
        let vocabulary = Vocabulary::of(puzzle);
        let lexer = Lexer::new(Some(vocabulary.clone()), self.options.columns);
        let blocks = Blocks::new(Window::new(self.source, lexer), vocabulary);
        let (heading, foreign) = (Heading::default(), Foreign::new(puzzle));
        Inputs { blocks, options: self.options, heading, foreign, ended: false }
    }
}

impl InputOptions {
    fn in_file(&self, error: Error) -> Error {
        let error = with_encoding_blamed(error);
        match &self.file {
            Some(file) => error.in_file(file),
            None => error,
        }
    }
}

/// The inputs of a stream, in order, in bounded memory.
///
/// An error of the kind [`ErrorKind::State`] or [`ErrorKind::Moves`] stands for one bad input, and
/// the others follow it. Any other error is about the whole stream and comes last: a count that
/// does not match, no input at all, or a failure to read.
///
/// ```
/// use permutant::{InputOptions, InputReader, Puzzle};
///
/// let reader = InputReader::new("2 1 3\n1 1 3\n3 1 2\n".as_bytes(), InputOptions::default());
/// let inputs = reader.inputs(&Puzzle::builtin("pancake:3")?);
/// assert_eq!(inputs.map(|input| input.is_ok()).collect::<Vec<_>>(), [true, false, true]);
/// # Ok::<(), permutant::Error>(())
/// ```
#[derive(Debug)]
pub struct Inputs<R> {
    blocks: Blocks<R>,
    options: InputOptions,
    heading: Heading,
    foreign: Foreign,
    ended: bool,
}

impl<R> Inputs<R> {
    /// Takes each row of a Kaggle file to the puzzle of its type in `collection`. Otherwise only
    /// the rows of the one puzzle's type are read.
    ///
    /// ```
    /// use permutant::{Collection, Input, InputOptions, InputReader};
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("puzzle_info.csv");
    /// # let types = "pair,\"{'s': [1, 0]}\"\nring,\"{'r': [1, 2, 0]}\"\n";
    /// # std::fs::write(&path, format!("puzzle_type,allowed_moves\n{types}"))?;
    ///
    /// // The file at `path` defines the types `pair` and `ring`.
    /// let collection = Collection::load(&path)?.unwrap();
    /// let rows = "id,puzzle_type,solution_state,initial_state\n0,ring,A;B;C,B;C;A\n";
    /// let reader = InputReader::new(rows.as_bytes(), InputOptions::default());
    /// let mut inputs = reader.inputs(&collection.puzzle("pair")?).of_every_type(collection);
    /// let Some(Ok(Input::Problem(problem))) = inputs.next() else { panic!("no row") };
    /// assert_eq!(problem.puzzle.name(), "ring");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn of_every_type(mut self, collection: Collection) -> Self {
        self.foreign.collection = Some(collection);
        self
    }
}

impl<R: Read> Inputs<R> {
    /// The next inputs, as far as they have arrived and are whole states, written as the last was.
    /// This never waits, and is several times faster than `next`, which must read whatever it leaves.
    ///
    /// ```
    /// use permutant::{InputOptions, InputReader, Puzzle};
    ///
    /// let reader = InputReader::new("2 1 3\n3 1 2\n1 3 2\n1 1 3\n".as_bytes(), InputOptions::default());
    /// let mut inputs = reader.inputs(&Puzzle::builtin("pancake:3")?);
    /// assert!(inputs.next().unwrap().is_ok());
    /// assert_eq!(inputs.next_states().len(), 2);
    /// assert!(inputs.next().unwrap().is_err());
    /// # Ok::<(), permutant::Error>(())
    /// ```
    pub fn next_states(&mut self) -> States {
        let mut states = States::new(&self.blocks.vocabulary.puzzle);
        self.blocks.take_alike(states.capacity(), &mut self.heading, &mut states.pieces);
        states
    }
}

impl<R: Read> Iterator for Inputs<R> {
    type Item = Result<Input>;

    fn next(&mut self) -> Option<Self::Item> {
        let Self { blocks, options, heading, foreign, ended } = self;
        let is_pictured = blocks.vocabulary.puzzle.is_pictured();
        if !is_pictured && foreign.claims(&mut blocks.window.source, options) {
            let input = foreign.next(&mut blocks.window.source, options.kind)?;
            return Some(input.map_err(|error| options.in_file(error)));
        }
        let mut state = State::new(Vec::new());
        if blocks.take_alike(1, heading, &mut state.pieces) > 0 {
            return Some(Ok(match options.kind {
                InputKind::Goals => Input::Goal(Goal::from(&state)),
                _ => Input::State(state),
            }));
        }
        while heading.ready.is_empty() && !*ended {
            *ended = !match options.kind {
                InputKind::Moves => {
                    let (source, puzzle) = (&mut blocks.window.source, &blocks.vocabulary.puzzle);
                    scrambles::step(source, puzzle, options.columns, heading)
                }
                kind if is_pictured => {
                    let (source, puzzle) = (&mut blocks.window.source, &blocks.vocabulary.puzzle);
                    Pictures { source, puzzle, columns: options.columns }.step(kind, heading)
                }
                kind => blocks.step(kind, heading),
            };
            if *ended {
                heading.finish();
            }
        }
        Some(heading.ready.pop_front()?.map_err(|error| options.in_file(error)))
    }
}
