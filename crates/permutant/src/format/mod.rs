//! Text in and out.

pub(crate) mod state;
pub(crate) mod text;
