//! Text in and out.

mod definition;
pub(crate) mod input;
mod load;
mod notation;
pub(crate) mod state;
pub(crate) mod text;
