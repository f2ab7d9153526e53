//! States and goals as text.

pub(crate) mod piece;
pub(crate) mod words;
