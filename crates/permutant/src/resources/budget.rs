//! The memory cap. Whatever may grow large is reserved here before it is allocated.

use std::ops::{Deref, DerefMut};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};

use bytemuck::Pod;

use super::{Control, Halt};
use crate::runtime::{Buffer, available_memory};

/// Left out of every cap, for the program's code, stacks, input and small allocations. The system may
/// map all of the code at once, and a debug build has more of it.
pub(crate) const UNCOUNTED: u64 = if cfg!(debug_assertions) { 21 << 20 } else { 16 << 20 };
/// The threads that [`UNCOUNTED`] has room for.
const UNCOUNTED_THREADS: usize = 4;
/// What each further thread takes without asking: its stack, its heap and its scratch space.
const BYTES_FOR_A_THREAD: u64 = 1 << 20;
/// Granted under a cap too low for even that, so that easy inputs are still answered.
const LEAST: u64 = 256 << 10;
/// Tables number their bits in a `usize`, which would wrap beyond this on a 32-bit machine.
const MOST: u64 = usize::MAX as u64 / 8;
/// Granted by default without asking the system, which takes longer than an easy search.
const TAKEN_FOR_GRANTED: u64 = 16 << 20;
/// While less is held, arrays come from the heap, where what they leave behind is not counted.
const HOLES_ALLOWED: u64 = 1 << 20;
/// Assumed where the system does not tell.
const ASSUMED_AVAILABLE: u64 = 2 << 30;

/// The bytes that may be held at once. Clones share one account.
#[derive(Clone, Debug)]
pub(crate) struct Budget(Arc<BudgetState>);

#[derive(Debug)]
struct BudgetState {
    limit: OnceLock<u64>,
    /// Whether the limit is a promise. The default leaves as much again.
    is_capped: bool,
    held: AtomicU64,
    control: Control,
    /// The budget that this is a part of, which is charged too.
    whole: Option<Budget>,
}

impl Budget {
    /// `cap` is for the whole process. The default is half of the memory available.
    pub fn new(cap: Option<u64>, control: &Control) -> Self {
        let limit = cap.map_or_else(OnceLock::new, |cap| spendable(cap).into());
        Self(Arc::new(BudgetState {
            limit,
            is_capped: cap.is_some(),
            held: 0.into(),
            control: control.clone(),
            whole: None,
        }))
    }

    /// A budget for at most one of so many `parts` of this one.
    pub fn part(&self, parts: u64) -> Self {
        let (limit, control) = ((self.limit() / parts).into(), self.0.control.clone());
        let (is_capped, whole) = (self.0.is_capped, Some(self.clone()));
        Self(Arc::new(BudgetState { limit, is_capped, held: 0.into(), control, whole }))
    }

    pub fn held(&self) -> u64 {
        self.0.held.load(Relaxed)
    }

    pub fn limit(&self) -> u64 {
        let default = || spendable(available_memory().unwrap_or(ASSUMED_AVAILABLE) / 2);
        *self.0.limit.get_or_init(|| default().max(TAKEN_FOR_GRANTED))
    }

    /// The cap, less what threads take of it, under which `bytes` more could be reserved now.
    pub fn cap_for(&self, bytes: f64) -> f64 {
        bytes + (UNCOUNTED + self.0.held.load(Relaxed)) as f64
    }

    /// Whether `bytes` could be reserved if nothing else were.
    pub fn could_allow(&self, bytes: u64) -> bool {
        (self.0.limit.get().is_none() && bytes <= TAKEN_FOR_GRANTED) || bytes <= self.limit()
    }

    /// Whether `bytes` more could be reserved now.
    pub fn allows(&self, bytes: u64) -> bool {
        self.could_allow(self.0.held.load(Relaxed).saturating_add(bytes))
            && self.0.whole.as_ref().is_none_or(|whole| whole.allows(bytes))
    }

    pub fn reserve(&self, bytes: u64) -> Result<Reservation, Halt> {
        let mut reservation = Reservation { budget: self.clone(), bytes: 0 };
        reservation.resize(bytes).map(|()| reservation)
    }

    /// An array of zeros, charged to this budget for as long as it lives.
    pub fn zeroed<T: Pod>(&self, length: usize) -> Result<Held<T>, Halt> {
        let reservation = self.reserve(Buffer::<T>::footprint(length))?;
        let is_scarce = self.0.is_capped && self.held() > HOLES_ALLOWED;
        Ok(Held {
            buffer: Buffer::zeroed(length, is_scarce).ok_or(Halt::Memory)?,
            _reservation: reservation,
        })
    }

    fn charge(&self, bytes: u64) -> Result<(), Halt> {
        let BudgetState { held, control, whole, .. } = &*self.0;
        let grown = |held: u64| held.checked_add(bytes).filter(|&sum| self.could_allow(sum));
        held.fetch_update(Relaxed, Relaxed, grown).map_err(|_| Halt::Memory)?;
        let Some(whole) = whole else {
            control.memory().fetch_add(bytes, Relaxed);
            return Ok(());
        };
        whole.charge(bytes).inspect_err(|_| _ = held.fetch_sub(bytes, Relaxed))
    }

    fn refund(&self, bytes: u64) {
        self.0.held.fetch_sub(bytes, Relaxed);
        match &self.0.whole {
            Some(whole) => whole.refund(bytes),
            None => _ = self.0.control.memory().fetch_sub(bytes, Relaxed),
        }
    }
}

/// How many of `wanted` threads may run under `cap`, and the cap that they leave. They get at most
/// a quarter of it.
pub(crate) fn afford_threads(wanted: usize, cap: u64) -> (usize, u64) {
    let further = bytes_for_threads(wanted).min(spendable(cap) / 4) / BYTES_FOR_A_THREAD;
    (wanted.min(UNCOUNTED_THREADS) + further as usize, cap - further * BYTES_FOR_A_THREAD)
}

/// What [`afford_threads`] takes off a cap that has room for all that are `wanted`.
pub(crate) fn bytes_for_threads(wanted: usize) -> u64 {
    BYTES_FOR_A_THREAD.saturating_mul(wanted.saturating_sub(UNCOUNTED_THREADS) as u64)
}

/// A cap that leaves little keeps an eighth, as a small puzzle touches less of the code.
fn spendable(cap: u64) -> u64 {
    cap.saturating_sub(UNCOUNTED).max(cap.min(UNCOUNTED) / 8).clamp(LEAST, MOST)
}

/// Bytes charged to a [`Budget`] until this is dropped.
#[derive(Debug)]
pub(crate) struct Reservation {
    budget: Budget,
    bytes: u64,
}

impl Reservation {
    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    /// Changes nothing if it fails. Shrinking never does.
    pub fn resize(&mut self, bytes: u64) -> Result<(), Halt> {
        match self.bytes.checked_sub(bytes) {
            Some(freed) => self.budget.refund(freed),
            None => self.budget.charge(bytes - self.bytes)?,
        }
        self.bytes = bytes;
        Ok(())
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        let _ = self.resize(0);
    }
}

/// An array that is charged to a [`Budget`]. Hot loops should borrow it as a slice first.
#[derive(Debug)]
pub(crate) struct Held<T> {
    buffer: Buffer<T>,
    _reservation: Reservation,
}

impl<T: Pod> Deref for Held<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        &self.buffer
    }
}

impl<T: Pod> DerefMut for Held<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.buffer
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn many_threads_are_paid_for_out_of_the_cap() {
        assert_eq!(afford_threads(2, 1), (2, 1));
        assert_eq!(afford_threads(200, UNCOUNTED + (16 << 20)), (8, UNCOUNTED + (12 << 20)));
        assert_eq!(afford_threads(64, 1 << 30), (64, (1024 - 60) << 20));
    }

    #[test]
    fn refuses_past_the_cap_and_takes_back_what_is_dropped() {
        let control = Control::default();
        let budget = Budget::new(Some(UNCOUNTED + (4 << 20)), &control);
        let mut first = budget.reserve(3600 << 10).unwrap();
        assert_eq!(budget.zeroed::<u8>(500 << 10).unwrap_err(), Halt::Memory);
        assert_eq!(first.resize(u64::MAX), Err(Halt::Memory));
        assert_eq!(control.progress().memory, 3600 << 10);
        drop(first);
        assert!(budget.allows(4 << 20) && !budget.allows((4 << 20) + 1));
    }

    #[test]
    fn a_part_has_its_own_cap_and_shares_that_of_the_whole() {
        let whole = Budget::new(Some(UNCOUNTED + (4 << 20)), &Control::default());
        let part = whole.part(4);
        assert!(part.reserve((1 << 20) + 1).is_err());
        let (own, other) = (part.reserve(1 << 19).unwrap(), whole.reserve(7 << 19).unwrap());
        assert!(!part.allows(1) && part.reserve(1).is_err());
        drop((own, other));
        assert_eq!((part.held(), whole.held()), (0, 0));
    }
}
