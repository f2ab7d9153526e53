//! What depends on the machine. All `unsafe` code lives here, behind safe interfaces.

#![allow(unsafe_code)]

mod buffer;
mod bytes;
mod cpu;
mod crew;
mod files;
mod lanes;
mod memory;
mod process;
mod stream;

pub(crate) use buffer::{Buffer, HUGE_PAGE, as_atomic, as_wide_atomic};
pub(crate) use bytes::{Block, NO_PICK, Weight, Weights, shuffled};
pub(crate) use cpu::{CpuLevel, Kernel, prefetch};
pub(crate) use crew::{Crew, lock};
pub use files::draft;
pub(crate) use files::{
    PART, PART_MARK, free_space, is_locked_by_the_dying, largest_file, read_at, sync_file,
    sync_folder,
};
pub(crate) use lanes::{Lane, Lanes, MOST_LANES};
pub(crate) use memory::{available_memory, cores, resident_memory};
pub use process::{Allocator, is_signal_ignored, spare_address_space};
pub(crate) use stream::Stream;
