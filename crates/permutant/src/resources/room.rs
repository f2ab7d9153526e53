//! Whether a puzzle fits, asked before it is built. A [`Budget`](super::Budget) serves only the work
//! that comes after.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::{UNCOUNTED, format_size};
use crate::error::{Error, ErrorKind, Result};
use crate::runtime::{available_memory, resident_memory};

/// Less is built without asking the system, which would take longer.
const SMALL: u64 = 1 << 20;
/// About what the engines take for each cell without asking, in many small lists.
const BYTES_FOR_A_CELL: u64 = 1 << 10;
/// For fewer cells, that is within what every cap leaves out.
const FEW_CELLS: usize = 1 << 10;
/// What a search takes besides, at the least.
const LEAST_SEARCH: u64 = 5 << 20;
/// About the most code that is paged in between two checks.
const LATER_CODE: u64 = 4 << 20;

static CAP: AtomicU64 = AtomicU64::new(u64::MAX);

/// What the engines take without asking, for a puzzle of so many cells.
pub(crate) fn bytes_for_lists(cells: usize) -> u64 {
    if cells > FEW_CELLS { cells as u64 * BYTES_FOR_A_CELL } else { 0 }
}

/// From now on, a puzzle is refused unless the process can build and search it within `cap` bytes.
/// With `None`, it need only fit in the memory available. This holds for the whole process.
pub fn cap_puzzles(cap: Option<u64>) {
    CAP.store(cap.unwrap_or(u64::MAX), Relaxed);
}

/// The bytes that the process has in memory now; 0 if unknown.
pub fn memory_in_use() -> u64 {
    resident_memory()
}

/// Checks that `bytes` more can be taken to build a puzzle of so many cells.
pub(crate) fn check_room(bytes: u64, cells: usize) -> Result<()> {
    // Threads may take a quarter of what a search has.
    let (cap, lists) = (CAP.load(Relaxed), bytes_for_lists(cells) / 3 * 4);
    if bytes < SMALL && (lists == 0 || cap == u64::MAX) {
        return Ok(());
    }
    let resident = resident_memory();
    let free = available_memory().unwrap_or(u64::MAX);
    let (needed, limit, help) = match resident.max(UNCOUNTED) + bytes + lists + LEAST_SEARCH {
        needed if needed > cap => (needed, cap, "raise --memory"),
        _ if bytes > free => (resident + bytes, resident + free, "free some, or raise `ulimit`"),
        _ => return Ok(()),
    };
    // A later check has a truer figure, which this one must not fall short of.
    let (needed, limit) = (format_size(needed + needed / 32 + LATER_CODE), format_size(limit));
    let cause = format!("the puzzle needs about {needed} of memory, and the limit is {limit}");
    Err(Error::new(ErrorKind::Limit, cause).with_help(help))
}
