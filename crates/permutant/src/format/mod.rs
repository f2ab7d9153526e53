//! Text in and out.

mod notation;
pub(crate) mod state;
pub(crate) mod text;
