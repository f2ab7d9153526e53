//! What work may use (time, memory, threads), and how it is watched and stopped from outside.

mod budget;
mod control;
mod effort;
mod errand;
mod size;
mod threads;
mod watch;

pub(crate) use budget::{Budget, Held, Reservation, afford_threads, bytes_for_threads};
pub use control::{Activity, Control, Progress};
pub(crate) use effort::{Effort, Stop};
pub(crate) use errand::{Errand, Timetable};
pub use size::{format_size, parse_size};
pub(crate) use threads::Threads;
pub use watch::Halt;
pub(crate) use watch::Watch;
