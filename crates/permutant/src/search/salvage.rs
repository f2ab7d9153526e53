//! What an engine had listed of all the solutions when it was stopped. A list that is stopped
//! starts anew, so the longest is kept here, apart from what each engine proves.

use std::fmt;
use std::sync::Mutex;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use crate::puzzle::Move;
use crate::resources::{Budget, Halt, Reservation};
use crate::runtime::lock;

/// While a new list is made, the old one may hold one part of the memory in this many.
const PARTS: usize = 16;

type Listener<'a> = &'a (dyn Fn(&[Move]) + Sync);

pub(crate) struct Salvage<'a> {
    pub listener: Listener<'a>,
    budget: &'a Budget,
    kept: Mutex<(Vec<Vec<Move>>, Option<Reservation>)>,
    /// Whether a list has run out of memory.
    has_overflowed: AtomicBool,
}

/// What one solution takes in a list.
pub(crate) fn bytes_of(moves: &[Move]) -> u64 {
    64 + size_of_val(moves) as u64
}

impl fmt::Debug for Salvage<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Salvage").finish_non_exhaustive()
    }
}

impl<'a> Salvage<'a> {
    pub fn new(budget: &'a Budget, listener: Listener<'a>) -> Self {
        Self { listener, budget, kept: Mutex::default(), has_overflowed: false.into() }
    }

    /// The first of `solutions` must be proved cheapest. Their memory must just have been released.
    pub fn keep(&self, solutions: Vec<Vec<Move>>, halt: Halt) {
        self.has_overflowed.fetch_or(halt == Halt::Memory && !solutions.is_empty(), Relaxed);
        let kept = &mut *lock(&self.kept);
        if solutions.len() > kept.0.len() {
            self.hold(kept, solutions);
        }
    }

    /// Leaves room for a new list, which may yet be whole; unless lists have no more room to gain.
    pub fn make_way(&self) -> Result<(), Halt> {
        let kept = &mut *lock(&self.kept);
        let Some(first) = kept.0.first() else { return Ok(()) };
        let fitting = (self.budget.limit() / bytes_of(first)) as usize;
        if self.has_overflowed.load(Relaxed) && kept.0.len() > fitting / 2 {
            return Err(Halt::Memory);
        }
        let most = (fitting / PARTS).max(1);
        if kept.0.len() > most {
            let mut solutions = std::mem::take(&mut kept.0);
            solutions.truncate(most);
            solutions.shrink_to_fit();
            self.hold(kept, solutions);
        }
        Ok(())
    }

    fn hold(&self, kept: &mut (Vec<Vec<Move>>, Option<Reservation>), solutions: Vec<Vec<Move>>) {
        *kept = (solutions, None);
        kept.1 = self.budget.reserve(kept.0.iter().map(|moves| bytes_of(moves)).sum()).ok();
    }

    pub fn take(&self) -> Vec<Vec<Move>> {
        std::mem::take(&mut lock(&self.kept).0)
    }
}
