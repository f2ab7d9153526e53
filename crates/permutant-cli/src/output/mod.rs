//! Results go to standard output; progress, warnings and errors go to standard error.

pub mod answer;
mod monitor;
mod paint;
pub mod people;
mod printer;
pub mod screen;
mod text;

pub use monitor::{Monitor, POLL};
pub use paint::picture;
pub use printer::{Printer, print};
pub use text::{counted, escape, grouped, indent, json_line, size};
