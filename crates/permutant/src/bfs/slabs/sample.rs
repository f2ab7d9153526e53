//! The least numbers of a layer, gathered from threads that meet them in any order.

use std::sync::Mutex;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use crate::perm::members;
use crate::resources::{Budget, Halt, Reservation};
use crate::runtime::lock;

/// Of a larger last layer, only so many states are compared to find the first.
const MOST_COMPARED: usize = 100_000;
/// For each number: room to grow in, and the copies that ranks exchange.
const BYTES_EACH: u64 = 16;

/// How many states of the last layer are compared to find the first `count`.
pub(in crate::bfs) fn compared(count: usize) -> usize {
    count.max(MOST_COMPARED)
}

pub(in crate::bfs) struct LeastNumbers {
    most: usize,
    /// No number from here on is among them.
    cutoff: AtomicU64,
    numbers: Mutex<(Vec<u64>, Reservation)>,
}

impl LeastNumbers {
    pub fn new(most: usize, budget: &Budget) -> Result<Self, Halt> {
        let numbers = Mutex::new((Vec::new(), budget.reserve(0)?));
        Ok(Self { most, cutoff: u64::MAX.into(), numbers })
    }

    /// The memory to leave free for `most` of them, unless a layer is smaller.
    pub fn bytes(most: usize) -> u64 {
        BYTES_EACH.saturating_mul(most.saturating_add(most / 2) as u64)
    }

    /// Takes the bits of `words`, the first of which is the word `first` of a numbering.
    pub fn add(&self, first: usize, words: impl Iterator<Item = u32>) -> Result<(), Halt> {
        if 32 * first as u64 >= self.cutoff.load(Relaxed) {
            return Ok(());
        }
        let (numbers, memory) = &mut *lock(&self.numbers);
        for (word, set) in (first..).zip(words) {
            numbers.extend(members(set).map(|bit| 32 * word as u64 + bit as u64));
        }
        if numbers.len() > self.most.saturating_add(self.most / 2) {
            self.cutoff.store(*numbers.select_nth_unstable(self.most).1, Relaxed);
            numbers.truncate(self.most);
        }
        memory.resize(memory.bytes().max(BYTES_EACH * numbers.len() as u64))
    }

    pub fn thin(&self, numbers: &mut Vec<u64>) {
        numbers.sort_unstable();
        numbers.truncate(self.most);
    }

    /// They may be more than the least, and in any order. It starts anew.
    pub fn take(&self) -> Vec<u64> {
        self.cutoff.store(u64::MAX, Relaxed);
        std::mem::take(&mut lock(&self.numbers).0)
    }
}
