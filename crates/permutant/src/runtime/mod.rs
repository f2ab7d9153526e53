//! What depends on the machine: its clock, threads, files, memory and vector instructions.
//! All `unsafe` code lives here, behind safe interfaces.

#![allow(unsafe_code)]

mod buffer;
mod bytes;
mod cpu;
pub(crate) mod files;
mod host;
mod lanes;
#[cfg(feature = "system")]
mod memory;
mod platform;
mod process;
mod stream;
mod thread_pool;
mod zobrist;

pub(crate) use buffer::{Buffer, HUGE_PAGE, as_atomic};
pub(crate) use bytes::{ByteBlock, NO_PICK, Weights, shuffled};
pub(crate) use cpu::{CpuLevel, Kernel, prefetch, prefetch_to_write, retain};
pub(crate) use host::IS_BARE;
pub use host::{Host, set_host};
pub(crate) use lanes::{Lane, Lanes, MOST_LANES};
#[cfg(feature = "system")]
pub(crate) use memory::{available_memory, cores, resident_memory};
pub(crate) use platform::{
    Instant, JoinHandle, ThreadId, allowed_cores, random, sleep, spawn, thread_id, variable,
    yield_now,
};
pub use process::{Allocator, is_signal_ignored, spare_address_space};
pub(crate) use stream::Stream;
pub(crate) use thread_pool::{ThreadPool, lock};
#[cfg(not(feature = "system"))]
pub(crate) use unknown::{available_memory, cores, resident_memory};
pub(crate) use zobrist::{MOST_IMAGES, Row, Rows, Sum};

#[cfg(not(feature = "system"))]
mod unknown {
    pub fn available_memory() -> Option<u64> {
        None
    }

    pub fn resident_memory() -> u64 {
        0
    }

    pub fn cores() -> usize {
        std::thread::available_parallelism().map_or(1, Into::into)
    }
}
