//! How much disk a count may need.

use crate::resources::format_size;

/// In bytes.
pub(in crate::bfs) enum Forecast {
    AtMost(u64),
    ForEachState(u64),
}

impl Forecast {
    /// For people, beside the bytes that are `free` if that is known.
    pub(super) fn describe(&self, free: Option<u64>) -> String {
        let need = match *self {
            Self::AtMost(bytes) => format!("{} of disk", format_size(bytes)),
            Self::ForEachState(bytes) => format!("{bytes} bytes of disk for each state"),
        };
        let there_is =
            free.map_or(String::new(), |free| format!("; {} is free", format_size(free)));
        format!("the count may need up to {need}{there_is}")
    }
}
