//! Text in and out.

mod definition;
mod load;
mod notation;
pub(crate) mod state;
pub(crate) mod text;
