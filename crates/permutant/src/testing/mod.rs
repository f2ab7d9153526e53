//! What the property tests of every engine share: seeded random puzzles, and plain searches on
//! the model's own moves to compare with.

mod boards;
mod pictures;
mod random;
mod ranks;
mod reference;

pub(crate) use boards::{random_board, shuffled, shuffled_goal};
pub(crate) use random::{Case, Features, random_goal, random_puzzle, random_state, seeded};
pub(crate) use ranks::on_ranks;
pub(crate) use reference::{Reference, layers_from, layers_towards};
