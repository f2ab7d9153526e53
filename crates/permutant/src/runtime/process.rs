//! What a program may choose for its whole process. The library itself uses none of it.

use std::alloc::{GlobalAlloc, Layout, System};
use std::ffi::c_int;

/// A global allocator: the system's, but it calls this function where Rust would abort. The function
/// must not allocate or unwind.
#[derive(Debug)]
pub struct Allocator(pub fn() -> !);

impl Allocator {
    #[inline]
    fn granted(&self, block: *mut u8) -> *mut u8 {
        if block.is_null() { self.0() } else { block }
    }
}

// SAFETY: each call goes to `System` as it came, and what that gives is returned as it is.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        self.granted(unsafe { System.alloc(layout) })
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        self.granted(unsafe { System.alloc_zeroed(layout) })
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: as above.
        self.granted(unsafe { System.realloc(block, layout, size) })
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(block, layout) }
    }
}

/// Under `ulimit -v`, keeps glibc from setting 64 MiB of addresses aside for each thread. Call it
/// before the first thread is started.
pub fn spare_address_space() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    if rustix::process::getrlimit(rustix::process::Resource::As).current.is_some() {
        const M_ARENA_MAX: c_int = -8;
        unsafe extern "C" {
            safe fn mallopt(parameter: c_int, value: c_int) -> c_int;
        }
        mallopt(M_ARENA_MAX, 1);
    }
}

/// Whether the process was started with this signal ignored, as `nohup` does. Call it before any
/// handler is set.
pub fn is_signal_ignored(number: c_int) -> bool {
    const IGNORE: usize = 1;
    unsafe extern "C" {
        fn signal(number: c_int, action: usize) -> usize;
    }
    // SAFETY: ignoring runs no code, and the action that is put back is the one that was there.
    unsafe {
        let action = signal(number, IGNORE);
        signal(number, action);
        action == IGNORE
    }
}
