//! Groups of options that several commands share.

mod input;
mod limits;
mod puzzle;
mod solution;
pub mod state;
mod task;
pub mod units;
mod work;

pub use input::{InputArgs, Reader, Source};
pub use limits::{Limits, Resources, Steering};
pub use puzzle::{PuzzleArgs, SearchMoves};
pub use solution::{Solution, SolutionArgs};
pub use task::{Ends, GoalArgs, ends_of_input, ends_of_scramble, ends_of_state};
pub use work::Work;
