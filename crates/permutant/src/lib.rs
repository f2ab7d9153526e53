//! Shortest solutions, proofs and state counts for any puzzle that rearranges pieces.
//!
//! # Loading and solving
//!
//! A [`Puzzle`] comes from a name ([`Puzzle::builtin`]), a file ([`Puzzle::load`]) or TOML text
//! ([`Puzzle::from_definition`]). It reads and writes its own [`State`]s, [`Goal`]s and [`Move`]s.
//! A [`Solver`] keeps the tables that it builds, so use one for all the inputs of a puzzle.
//!
//! ```
//! use permutant::{Cache, Options, Puzzle, Solver, Status};
//!
//! let puzzle = Puzzle::builtin("slide:3x3")?;
//! let mut options = Options::default();
//! options.cache = Cache::Off; // By default, tables are saved in the user's cache folder.
//! let solver = Solver::new(&puzzle, options);
//! let outcome = solver.solve(&puzzle.parse_state("4 1 3/0 2 6/7 5 8")?, puzzle.goal())?;
//! assert_eq!(outcome.status, Status::Optimal);
//! assert_eq!(puzzle.format_moves(outcome.moves().unwrap()), "U R D D R");
//! # Ok::<(), permutant::Error>(())
//! ```
//!
//! # Batches
//!
//! [`Solver::batch`] solves many inputs on all threads, and answers in order. [`Puzzle::scramble`]
//! deals random ones, and [`Puzzle::deal`] levels and scrambles, with their moves.
//!
//! ```
//! # use permutant::{Cache, Options, Puzzle, Solver};
//! # let puzzle = Puzzle::builtin("slide:3x3")?;
//! # let mut options = Options::default();
//! # options.cache = Cache::Off;
//! # let solver = Solver::new(&puzzle, options);
//! let (feeder, answers) = solver.batch();
//! std::thread::spawn(move || {
//!     for text in ["123456708", "413026758"] {
//!         feeder.push(text, puzzle.parse_state(text).map(|start| (start, puzzle.goal().clone())));
//!     }
//! });
//! let costs: Vec<_> = answers.map(|(_text, outcome)| outcome.unwrap().lower_bound).collect();
//! assert_eq!(costs, [1, 5]);
//! # Ok::<(), permutant::Error>(())
//! ```
//!
//! # Counting
//!
//! [`Puzzle::explore`] counts the states at each distance, and [`Puzzle::info`] works out their
//! total from the moves. A [`Scale`] gives a count or a solver a folder to work in.
//!
//! ```
//! # use permutant::{Options, Origin, Puzzle};
//! let puzzle = Puzzle::builtin("pancake:4")?;
//! let census = puzzle.explore(Origin::From(puzzle.solved()), 0, &Options::default())?;
//! assert_eq!(census.counts, [1, 3, 6, 11, 3]);
//! # Ok::<(), permutant::Error>(())
//! ```
//!
//! # Limits and errors
//!
//! [`Options`] limit time, memory, threads and depth, and their [`Control`] cancels work from any
//! thread. A search or a count that meets a limit still returns what it has proved, with the
//! [`Halt`] that ended it. [`Options::fast`] asks for a short solution in place of a proof. Bad
//! input gives an [`Error`], with its cause and, where they are known, its place and its remedy.
//!
//! ```
//! # use permutant::{Cache, ErrorKind, Halt, Options, Puzzle, Solver, Status};
//! let puzzle = Puzzle::builtin("pancake:4")?;
//! let mut options = Options::default();
//! (options.max_depth, options.cache) = (Some(2), Cache::Off);
//! let start = puzzle.parse_state("2 4 1 3")?;
//! let outcome = Solver::new(&puzzle, options).solve(&start, puzzle.goal())?;
//! assert_eq!(outcome.status, Status::Stopped(Halt::Depth));
//! assert!(outcome.lower_bound > 2);
//! assert_eq!(puzzle.parse_state("2 2 1 3").unwrap_err().kind(), ErrorKind::State);
//! # Ok::<(), permutant::Error>(())
//! ```
//!
//! # Front ends
//!
//! The command, its page and the Python package use only what these pages show, all of which keeps
//! working in later releases.
//!
//! | for | see |
//! | --- | --- |
//! | what inputs stand for, and what to show of an answer | [`Request`], [`Report`] |
//! | millions of easy inputs | [`Solver::batch_for`], [`States`], [`Feeder::want_only_costs`] |
//! | a search of your own, or arrays | [`States::neighbours`], [`States::apply`], [`Solver::lower_bounds`], [`Puzzle::graph`], [`States::codes`] |
//! | files of inputs, and contests | [`InputReader`], [`Collection`], [`Submission`] |
//! | drawing | [`Figure`], [`Token`], [`Census::chart`] |
//! | WebAssembly | [`Host`] |
//! | several processes | [`Transport`], [`assist`] |
//! | limits on a whole process | [`cap_puzzles`], [`memory_in_use`], [`Allocator`] |

mod error;
mod perm;
mod puzzle;

mod catalog;

mod format;

mod analysis;
mod assist;
mod bfs;
mod bulk;
mod figure;
mod goal;
mod heuristic;
mod info;
mod options;
mod report;
mod request;
mod resources;
mod runtime;
mod scale;
mod scramble;
mod search;
mod solver;
mod space;
mod table;
#[cfg(test)]
mod testing;

pub use analysis::Orbit;
pub use assist::assist;
pub use bfs::{Census, Origin};
pub use bulk::{Edge, Neighbours, StateGraph};
pub use catalog::{Builtin, builtins};
pub use error::{Error, ErrorKind, Place, Result};
pub use figure::{Figure, MoveGuide, Token};
pub use format::export::Format;
pub use format::input::{Columns, InputKind, InputOptions, InputReader, Inputs};
pub use format::item::{Input, Problem};
pub use format::kaggle::{Collection, Merged, Submission};
pub use format::text::read_sequence;
pub use format::text::read_text;
pub use info::Info;
pub use options::{Engine, Options, Wanted};
pub use puzzle::{Closure, Goal, Metric, Move, Notation, Puzzle, State, States};
pub use report::Report;
pub use request::Request;
pub use resources::{
    Activity, Control, Halt, Progress, Stats, cap_puzzles, format_size, memory_in_use, parse_size,
    parse_time,
};
pub use runtime::{Allocator, Host, is_signal_ignored, set_host, spare_address_space};
pub use scale::{Scale, Transport};
pub use scramble::{Deal, Dealing, Dealt, Pack, Scramble, Scrambles};
pub use solver::{Answers, Feeder, Outcome, Solver, Stage, Status};
pub use table::{Cache, CachedTable};
