//! Text in and out.

mod definition;
mod draft;
pub(crate) mod export;
mod fields;
mod foreign;
mod gap;
pub(crate) mod input;
pub(crate) mod item;
mod json;
pub(crate) mod kaggle;
mod kpuzzle;
pub(crate) mod load;
mod notation;
mod picture;
mod sets;
pub(crate) mod state;
#[cfg(test)]
mod tests;
pub(crate) mod text;
mod tws;
mod writing;
