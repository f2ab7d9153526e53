//! Shortest solutions, proofs and state counts for any puzzle that rearranges pieces.

mod error;
mod perm;
mod puzzle;

mod catalog;

mod format;

pub use catalog::{Builtin, builtins};
pub use error::{Error, ErrorKind, Place, Result};
pub use puzzle::{Closure, Goal, Move, Notation, Puzzle, State};
