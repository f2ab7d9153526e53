//! The distances already looked up. A batch with more inputs than its puzzle has states repeats
//! most of them, and reading one here takes a fifth of the time of working it out.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::Nearest;
use crate::resources::{Budget, Reservation};
use crate::runtime::prefetch;

const NUMBER_BITS: u32 = 22;
const VALUE_BITS: u32 = NUMBER_BITS + 8;
/// With more, the entries would be in no cache of the processor.
const MOST_STATES: u64 = 1 << 20;
/// A key is in one of so many entries in a row, or it is forgotten.
const PROBES: usize = 8;

/// Only for a table with one anchor.
#[derive(Debug)]
pub(super) struct Memo {
    /// 1 more than a key, above its number and its length; or 0.
    entries: Vec<AtomicU64>,
    shift: u32,
    _memory: Reservation,
}

impl Memo {
    /// For so many `states`, with keys below `keys`. `None` if either are too many.
    pub fn new(states: u64, keys: u64, budget: &Budget) -> Option<Self> {
        let fits = states <= MOST_STATES && keys < 1 << (u64::BITS - VALUE_BITS);
        let homes = fits.then(|| (2 * states as usize).next_power_of_two())?;
        Some(Self {
            _memory: budget.reserve(8 * homes as u64).ok()?,
            entries: (0..homes + PROBES).map(|_| 0.into()).collect(),
            shift: u64::BITS - homes.ilog2(),
        })
    }

    #[inline]
    fn home(&self, key: u64) -> usize {
        (key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> self.shift) as usize
    }

    #[inline]
    pub fn prefetch(&self, key: u64) {
        prefetch(&self.entries, self.home(key));
    }

    /// The entry of `key`, or else the place that is free for it.
    #[inline]
    fn find(&self, key: u64) -> Result<u64, Option<&AtomicU64>> {
        for place in &self.entries[self.home(key)..][..PROBES] {
            match place.load(Relaxed) {
                entry if entry >> VALUE_BITS == key + 1 => return Ok(entry),
                0 => return Err(Some(place)),
                _ => {}
            }
        }
        Err(None)
    }

    #[inline]
    pub fn get(&self, key: u64) -> Option<Nearest> {
        let entry = self.find(key).ok()?;
        let number = (entry >> 8) % (1 << NUMBER_BITS);
        Some(Nearest { length: entry as u8, is_tied: false, table: 0, number })
    }

    pub fn add(&self, key: u64, Nearest { length, number, .. }: Nearest) {
        if let (Err(Some(free)), 0) = (self.find(key), number >> NUMBER_BITS) {
            free.store((key + 1) << VALUE_BITS | number << 8 | u64::from(length), Relaxed);
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::Rng;

    use super::*;

    #[test]
    fn a_distance_comes_back_right_or_not_at_all() {
        let (rng, control) = (&mut crate::testing::seeded(0), crate::Control::default());
        let memo = Memo::new(1000, (1 << 34) - 1, &Budget::new(None, &control)).unwrap();
        let keys = [0, (1 << 34) - 2].into_iter();
        let keys = Vec::from_iter(keys.chain((0..3000).map(|_| rng.random_range(0..1 << 33))));
        let nearest =
            |key| Nearest { length: key as u8, is_tied: false, table: 0, number: key % 4_250_000 };
        keys.iter().for_each(|&key| memo.add(key, nearest(key)));
        assert!(keys.iter().all(|&key| memo.get(key).is_none_or(|own| own == nearest(key))));
        assert!(keys[..1000].iter().filter(|&&key| memo.get(key).is_some()).count() > 950);
    }
}
