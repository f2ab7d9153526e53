//! Locks between the command's threads.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Also after a thread has panicked with it, as the others must still end their work.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
