//! What work may use (time, memory, threads), and how it is watched and stopped from outside.

mod budget;
mod control;
mod effort;
mod room;
mod threads;
mod units;
mod watch;
mod work;

pub(crate) use budget::{Budget, Held, Reservation, afford_threads, bytes_for_threads};
pub use control::{Activity, Control, Progress};
pub(crate) use effort::{Effort, Stop};
pub(crate) use room::{bytes_for_lists, check_room};
pub use room::{cap_puzzles, memory_in_use};
pub(crate) use threads::Threads;
pub use units::{format_size, parse_size, parse_time};
pub use watch::Halt;
pub(crate) use watch::{Gate, Watch};
pub use work::Stats;
pub(crate) use work::{MILLISECOND, Work, steps_in};
