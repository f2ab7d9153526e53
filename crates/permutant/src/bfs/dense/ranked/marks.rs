//! Lets threads set bits of one array with plain writes, which cost a fraction of atomic ones. The
//! array is cut into zones. A thread sorts its ranks by zone, and takes a zone's lock once for many.

use std::sync::{Mutex, TryLockError};

use super::ranking::{COMPANIONS_SHIFT, PAGE};
use crate::runtime::{prefetch, yield_now};

/// So few threads seldom want to write at once, and waiting costs them less than sorting would.
const THREADS_FOR_ONE_ZONE: usize = 2;
const ZONES_FOR_A_THREAD: usize = 8;
const MOST_ZONES: usize = 64;
/// The ranks that are worth taking a lock for.
const ENOUGH: usize = 256;
/// The ranks that a thread may hold back, for all zones together, before it waits for their locks.
const MOST_WAITING: usize = 1 << 15;

/// A cache line of its own keeps one lock from slowing the next.
#[repr(align(64))]
struct Zone<'a> {
    reached: &'a mut [u32],
    /// Whether each page has been written to.
    touched: &'a mut [u8],
}

pub(super) struct ZonedBits<'a> {
    zones: Vec<Mutex<Zone<'a>>>,
    /// The bits of a rank that give its place within a zone.
    zone_bits: u32,
    /// Empty: it only says where to prefetch.
    start: &'a [u32],
}

impl<'a> ZonedBits<'a> {
    pub fn new(reached: &'a mut [u32], touched: &'a mut [u8], threads: usize) -> Self {
        let zones = if threads <= THREADS_FOR_ONE_ZONE {
            1
        } else {
            MOST_ZONES.min(ZONES_FOR_A_THREAD * threads)
        };
        let pages = touched.len().div_ceil(zones).next_power_of_two();
        let (start, reached) = reached.split_at_mut(0);
        let zones = reached.chunks_mut(pages * PAGE).zip(touched.chunks_mut(pages));
        Self {
            zones: zones.map(|(reached, touched)| Mutex::new(Zone { reached, touched })).collect(),
            zone_bits: (32 * PAGE * pages).ilog2(),
            start,
        }
    }

    pub fn marker(&self) -> Marker<'_, 'a> {
        Marker { marks: self, waiting: vec![Vec::new(); self.zones.len()], companions: 0 }
    }
}

/// One thread's ranks, on their way to their zones.
pub(super) struct Marker<'m, 'a> {
    marks: &'m ZonedBits<'a>,
    waiting: Vec<Vec<u64>>,
    companions: u64,
}

impl Marker<'_, '_> {
    #[inline(always)]
    pub fn add(&mut self, ranks: &[u64]) {
        let (ZonedBits { zone_bits, start, .. }, waiting) = (self.marks, &mut self.waiting[..]);
        let (zone_bits, start) = (*zone_bits, *start);
        for batch in ranks.chunks(8 * ENOUGH) {
            // The wait for memory comes before a lock is taken.
            for &rank in batch {
                prefetch(start, (rank % (1 << COMPANIONS_SHIFT) / 32) as usize);
            }
            if let [only] = waiting {
                only.extend_from_slice(batch);
            } else {
                for &rank in batch {
                    waiting[((rank % (1 << COMPANIONS_SHIFT)) >> zone_bits) as usize].push(rank);
                }
            }
            self.companions += self.marks.write(waiting, ENOUGH, MOST_WAITING / waiting.len());
        }
    }

    /// Returns the companions of the ranks that were new.
    #[inline(always)]
    pub fn finish(mut self) -> u64 {
        self.companions + self.marks.write(&mut self.waiting, 1, 1)
    }
}

impl ZonedBits<'_> {
    /// Empties each list of `enough` ranks whose zone is free, until none has `too_many`. A lock is
    /// held for less time than it takes to fall asleep on it.
    #[inline(always)]
    fn write(&self, waiting: &mut [Vec<u64>], enough: usize, too_many: usize) -> u64 {
        let mut companions = 0;
        loop {
            let mut must_wait = false;
            for (ranks, zone) in waiting.iter_mut().zip(&self.zones) {
                if ranks.len() >= enough {
                    let mut zone = match zone.try_lock() {
                        Ok(zone) => zone,
                        Err(TryLockError::Poisoned(poisoned)) => poisoned.into_inner(),
                        Err(TryLockError::WouldBlock) => {
                            must_wait |= ranks.len() >= too_many;
                            continue;
                        }
                    };
                    companions += zone.set(ranks, self.zone_bits);
                    ranks.clear();
                }
            }
            if !must_wait {
                return companions;
            }
            yield_now();
        }
    }
}

impl Zone<'_> {
    #[inline(always)]
    fn set(&mut self, ranks: &[u64], zone_bits: u32) -> u64 {
        let (reached, touched, mut companions) = (&mut *self.reached, &mut *self.touched, 0);
        let mut set = |rank: u64| {
            let word = ((rank & ((1 << zone_bits) - 1)) / 32) as usize;
            let before = reached[word];
            reached[word] = before | 1 << (rank % 32);
            touched[word / PAGE] = 1;
            before
        };
        let mut all = 0;
        for &rank in ranks {
            all |= rank;
        }
        if all >> COMPANIONS_SHIFT == 0 {
            for &rank in ranks {
                set(rank);
            }
        } else {
            for &rank in ranks {
                companions += u64::from(!set(rank) >> (rank % 32) & 1) * (rank >> COMPANIONS_SHIFT);
            }
        }
        companions
    }
}

#[cfg(test)]
mod tests {
    use rand::Rng;

    use super::*;
    use crate::testing::seeded;

    #[test]
    fn threads_that_vie_for_zones_set_each_bit_and_count_it_once() {
        for (pages, threads) in [(1, 3), (5, 1), (5, 3), (67, 2), (67, 40)] {
            let (rng, bits) = (&mut seeded(pages as u64), (32 * PAGE * pages) as u64);
            let ranks: Vec<u64> = (0..60_000).map(|_| rng.random_range(0..bits)).collect();
            let (mut expected, mut companions) = (vec![0u32; PAGE * pages], 0);
            for &rank in &ranks {
                let (word, bit) = (&mut expected[rank as usize / 32], 1 << (rank % 32));
                companions += if *word & bit == 0 { rank % 16 } else { 0 };
                *word |= bit;
            }
            let ranks: Vec<u64> = ranks.iter().map(|r| r | (r % 16) << COMPANIONS_SHIFT).collect();
            let (mut reached, mut touched) = (vec![0; PAGE * pages], vec![0; pages]);
            let marks = ZonedBits::new(&mut reached, &mut touched, threads);
            let mark = |ranks: &[u64]| {
                let mut marker = marks.marker();
                ranks.chunks(1500).for_each(|ranks| marker.add(ranks));
                marker.finish()
            };
            let counted: u64 = std::thread::scope(|scope| {
                let threads: Vec<_> =
                    ranks.chunks(20_000).map(|ranks| scope.spawn(move || mark(ranks))).collect();
                threads.into_iter().map(|thread| thread.join().unwrap()).sum()
            });
            assert_eq!((counted, reached, touched), (companions, expected, vec![1; pages]));
        }
    }
}
