//! Results go to standard output; progress, warnings and errors go to standard error.

pub mod answer;
pub mod chart;
mod destination;
mod monitor;
mod paint;
pub mod people;
mod plot;
mod printer;
pub mod screen;
mod text;

pub use destination::Destination;
pub use monitor::{Monitor, POLL};
pub use paint::picture;
pub use permutant::format_size as size;
pub use plot::Plot;
pub use printer::{Printer, print};
pub use text::{counted, escape, grouped, indent, json_line, rounded};
