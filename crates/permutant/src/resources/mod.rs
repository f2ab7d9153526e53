//! What work may use (time, memory, threads), and how it is watched and stopped from outside.

mod budget;
mod control;
mod threads;
mod watch;

pub(crate) use budget::{Budget, Held, Reservation};
pub use control::{Activity, Control, Progress};
pub(crate) use threads::Threads;
pub use watch::Halt;
pub(crate) use watch::Watch;
