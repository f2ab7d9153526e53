//! Ranks all the arrangements of a few kinds of piece by splitting the slots in two. A state's rank
//! is where its high half's states start, plus the rank of its low half among those with the same
//! pieces.

use hashbrown::HashMap;

use super::layout::{WordLayout, left_over};
use super::words::WordIndex;
use crate::analysis::Skeleton;
use crate::resources::{Budget, Reservation};

/// Each half has tables of an entry for each of its values.
const MOST_HALF_BITS: usize = 21;

#[derive(Debug)]
pub(in crate::bfs::dense) struct Halves {
    low_bits: usize,
    low_ranks: Vec<u32>,
    /// One more than there are high halves. One that no state has starts where the next does.
    starts: Vec<u64>,
    /// For each high half, where its low halves start in `lows`.
    first_lows: Vec<u32>,
    lows: Vec<u32>,
    memory: Reservation,
}

impl Halves {
    /// The high half of `rank`, which is not below `from`, and most often just above it.
    fn high_of(&self, rank: u64, from: usize) -> usize {
        let (later, mut reach) = (&self.starts[from + 1..], 4);
        while later.get(reach).is_some_and(|&start| start <= rank) {
            reach *= 8;
        }
        from + later[..reach.min(later.len())].partition_point(|&start| start <= rank)
    }
}

impl WordIndex for Halves {
    type Word = u64;
    const NAME: &str = "halves";
    const NANOSECONDS: f64 = 4.0;

    fn new(skeleton: &Skeleton, layout: &WordLayout, budget: &Budget) -> Option<Self> {
        let WordLayout { fields, bits } = layout;
        let split = fields.partition_point(|field| 2 * field.run.shift < *bits);
        let low_bits = fields.get(split).map_or(*bits, |field| field.run.shift);
        if low_bits > MOST_HALF_BITS {
            return None;
        }
        let memory = budget.reserve(24 << low_bits).ok()?;
        let all: Vec<usize> = skeleton.kinds.iter().map(|kind| kind.count).collect();
        let mut by_rest: HashMap<Vec<usize>, (u32, Vec<u32>)> = HashMap::new();
        let mut low_ranks = vec![0; 1 << low_bits];
        for (low, rank) in (0..).zip(&mut low_ranks) {
            if let Some(rest) = left_over(skeleton, &all, &fields[..split], u64::from(low)) {
                let (_, alike) = by_rest.entry(rest).or_default();
                *rank = alike.len() as u32;
                alike.push(low);
            }
        }
        let mut lows = Vec::new();
        for (first, alike) in by_rest.values_mut() {
            *first = lows.len() as u32;
            lows.extend(&*alike);
        }
        let (mut starts, mut first_lows) = (vec![0], Vec::new());
        for high in 0..1u64 << (bits - low_bits) {
            let own = left_over(skeleton, &all, &fields[split..], high << low_bits)
                .map(|left| all.iter().zip(left).map(|(all, left)| all - left).collect::<Vec<_>>());
            let matching = own.and_then(|own| by_rest.get(&own));
            starts
                .push(starts[high as usize] + matching.map_or(0, |(_, alike)| alike.len() as u64));
            first_lows.push(matching.map_or(0, |&(first, _)| first));
        }
        Some(Self { low_bits, low_ranks, starts, first_lows, lows, memory })
    }

    fn len(&self) -> u64 {
        self.starts[self.starts.len() - 1]
    }

    fn bytes(&self) -> u64 {
        self.memory.bytes()
    }

    #[inline(always)]
    fn push_ranks(&self, states: &[u64], ranks: &mut Vec<u64>) {
        let (starts, low_ranks, low_bits) = (&self.starts[..], &self.low_ranks[..], self.low_bits);
        let (first, mask) = (ranks.len(), low_ranks.len().checked_sub(1).expect("0 is a half"));
        ranks.resize(first + states.len(), 0);
        for (rank, &state) in ranks[first..].iter_mut().zip(states) {
            *rank =
                starts[(state >> low_bits) as usize] + u64::from(low_ranks[state as usize & mask]);
        }
    }

    #[inline(always)]
    fn states(&self, ranks: &[u64]) -> Vec<u64> {
        let mut states = ranks.to_vec();
        let (mut high, mut start, mut end, mut lows) = (0, 0, 0, &self.lows[..]);
        for state in &mut states {
            let rank = *state;
            if rank >= end {
                high = self.high_of(rank, high);
                (start, end) = (self.starts[high], self.starts[high + 1]);
                lows = &self.lows[self.first_lows[high] as usize..];
            }
            *state = (high as u64) << self.low_bits | u64::from(lows[(rank - start) as usize]);
        }
        states
    }
}
