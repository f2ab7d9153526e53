//! What work may use (time, memory, threads), and how it is watched and stopped from outside.

mod budget;
mod control;
mod deadline;
mod quota;
mod room;
mod threads;
mod units;
mod work;

pub(crate) use budget::{Budget, Held, Reservation, UNCOUNTED, afford_threads, bytes_for_threads};
pub use control::{Activity, Control, Progress};
pub use deadline::Halt;
pub(crate) use deadline::{Deadline, Gate};
pub(crate) use quota::{Quota, Stop};
pub(crate) use room::{bytes_for_lists, check_room};
pub use room::{cap_puzzles, memory_in_use};
pub(crate) use threads::Threads;
pub use units::{format_size, parse_size, parse_time};
pub use work::Stats;
pub(crate) use work::{MILLISECOND, Work, steps_in};
