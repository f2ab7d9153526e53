//! Tables on disk: their file format, and the cache that holds them.

mod cache;
mod file;
mod store;
#[cfg(test)]
mod tests;

pub use cache::{Cache, CachedTable};
pub(crate) use store::{Key, Store};
