//! Shortest solutions, proofs and state counts for any puzzle that rearranges pieces.

mod error;
mod perm;
mod puzzle;

mod catalog;

mod format;

mod analysis;
mod assist;
mod bound;
mod enumerate;
mod figure;
mod info;
mod options;
mod resources;
mod scale;
mod scramble;
mod search;
mod solver;
mod space;
mod sys;
mod table;
#[cfg(test)]
mod testing;

pub use analysis::Orbit;
pub use assist::assist;
pub use catalog::{Builtin, builtins};
pub use enumerate::{Census, Origin};
pub use error::{Error, ErrorKind, Place, Result};
pub use figure::{Figure, Shape, Token};
pub use format::export::Format;
pub use format::input::{Columns, Input, InputKind, InputOptions, InputReader, Inputs, Problem};
pub use format::kaggle::{Collection, Merged, Submission};
pub use format::load::read_text;
pub use info::Info;
pub use options::{Options, Wanted};
pub use puzzle::{Closure, Goal, Metric, Move, Notation, Puzzle, State};
pub use resources::{Activity, Control, Halt, Progress};
pub use scale::{Scale, Transport};
pub use scramble::{Deal, Scramble, Scrambles};
pub use solver::{Answers, Feeder, Outcome, Solver, Status};
pub use table::{Cache, CachedTable};
