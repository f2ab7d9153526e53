//! Ranks all the arrangements of a few kinds of piece by splitting the slots in two. A state is
//! packed in a word; its rank is where its high half's states start, plus the rank of its low half
//! among those with the same pieces. Moves are looked up a byte at a time.

use hashbrown::HashMap;

use super::Ranking;
use crate::analysis::{Code, Skeleton, SlotMove};
use crate::resources::{Budget, Reservation};

/// Each half has tables of an entry for each of its values.
const MOST_HALF_BITS: usize = 21;
/// Slots are moved in runs of at most this many bits.
const RUN_BITS: usize = 11;
const MOST_RUNS: usize = 6;

/// Where a slot lies in the word. It holds its code less the first of its orbit.
#[derive(Clone, Copy, Debug)]
struct Field {
    shift: usize,
    bits: usize,
    first: usize,
    codes: usize,
}

impl Field {
    fn read(self, packed: u64) -> Option<Code> {
        let value = (packed >> self.shift) as usize % (1 << self.bits);
        (value < self.codes).then_some((self.first + value) as Code)
    }

    fn write(self, code: Code) -> u64 {
        ((usize::from(code) - self.first) as u64) << self.shift
    }
}

#[derive(Debug)]
pub(in crate::enumerate::dense) struct Halves {
    fields: Vec<Field>,
    low_bits: usize,
    low_ranks: Vec<u32>,
    /// One more than there are high halves. One that no state has starts where the next does.
    starts: Vec<u64>,
    /// For each high half, where its low halves start in `lows`.
    first_lows: Vec<u32>,
    lows: Vec<u32>,
    /// The shift and the mask of each run.
    runs: Vec<(usize, usize)>,
    /// For each move and run, the image of each value.
    images: Vec<[u64; 1 << RUN_BITS]>,
    memory: Reservation,
}

impl Halves {
    /// `None` if states are too wide, or a move has a guard.
    pub fn new(skeleton: &Skeleton, moves: &[SlotMove], budget: &Budget) -> Option<Self> {
        let fields = fields(skeleton);
        let bits = fields.last().map(|field| field.shift + field.bits)?;
        let split = fields.partition_point(|field| 2 * field.shift < bits);
        let low_bits = fields.get(split).map_or(bits, |field| field.shift);
        let runs = runs(&fields);
        if low_bits > MOST_HALF_BITS
            || runs.len() > MOST_RUNS
            || moves.iter().any(|m| m.guard.is_some())
        {
            return None;
        }
        let memory = budget
            .reserve((24 << low_bits) + (((moves.len() * runs.len()) as u64) << (RUN_BITS + 3)))
            .ok()?;

        // The pieces of a half, as a count of each kind, less `counts`.
        let less = |mut counts: Vec<usize>, fields: &[Field], packed: u64| {
            for field in fields {
                let count = &mut counts[skeleton.kind_number(field.read(packed)?)];
                *count = count.checked_sub(1)?;
            }
            Some(counts)
        };
        let all: Vec<usize> = skeleton.kinds.iter().map(|kind| kind.count).collect();
        let mut by_rest: HashMap<Vec<usize>, (u32, Vec<u32>)> = HashMap::new();
        let mut low_ranks = vec![0; 1 << low_bits];
        for (low, rank) in (0..).zip(&mut low_ranks) {
            if let Some(rest) = less(all.clone(), &fields[..split], u64::from(low)) {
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
            let own = less(all.clone(), &fields[split..], high << low_bits)
                .map(|left| all.iter().zip(left).map(|(all, left)| all - left).collect::<Vec<_>>());
            let matching = own.and_then(|own| by_rest.get(&own));
            starts
                .push(starts[high as usize] + matching.map_or(0, |(_, alike)| alike.len() as u64));
            first_lows.push(matching.map_or(0, |&(first, _)| first));
        }
        let images = moves
            .iter()
            .flat_map(|step| runs.iter().map(|&run| images(skeleton, step, &fields, run)));
        Some(Self {
            images: images.collect(),
            fields,
            low_bits,
            low_ranks,
            starts,
            first_lows,
            lows,
            runs,
            memory,
        })
    }

    #[inline(always)]
    fn rank_of(&self, packed: u64) -> u64 {
        self.starts[(packed >> self.low_bits) as usize]
            + u64::from(self.low_ranks[packed as usize & (self.low_ranks.len() - 1)])
    }

    fn high_of(&self, rank: u64) -> usize {
        self.starts.partition_point(|&start| start <= rank) - 1
    }

    fn packed(&self, high: usize, rank: u64) -> u64 {
        let low = self.lows[self.first_lows[high] as usize + (rank - self.starts[high]) as usize];
        (high as u64) << self.low_bits | u64::from(low)
    }

    fn successors_by<const RUNS: usize>(&self, states: &[u64], found: &mut Vec<u64>) {
        let runs: [(usize, usize); RUNS] = std::array::from_fn(|run| self.runs[run]);
        for images in self.images.as_chunks::<RUNS>().0 {
            found.extend(states.iter().map(|&state| {
                let image = |run: usize| {
                    images[run]
                        [(state >> runs[run].0) as usize & runs[run].1 & ((1 << RUN_BITS) - 1)]
                };
                self.rank_of((0..RUNS).map(image).sum())
            }));
        }
    }
}

fn fields(skeleton: &Skeleton) -> Vec<Field> {
    let (mut fields, mut shift) = (Vec::new(), 0);
    for (orbit, (slots, _)) in skeleton.orbits.iter().enumerate() {
        let kinds = || skeleton.kinds.iter().filter(|kind| kind.orbit == orbit);
        let first = kinds().map(|kind| kind.codes.start).min().unwrap_or(0);
        let codes: usize = kinds().map(|kind| kind.codes.len()).sum();
        let bits = codes.next_power_of_two().ilog2() as usize;
        for _ in slots.clone() {
            fields.push(Field { shift, bits, first, codes });
            shift += bits;
        }
    }
    fields
}

fn runs(fields: &[Field]) -> Vec<(usize, usize)> {
    let mut runs = vec![(0, 0)];
    for field in fields {
        match runs.last_mut() {
            Some((shift, mask)) if field.shift + field.bits - *shift <= RUN_BITS => {
                *mask = (1 << (field.shift + field.bits - *shift)) - 1
            }
            _ => runs.push((field.shift, (1 << field.bits) - 1)),
        }
    }
    runs
}

fn images(
    skeleton: &Skeleton,
    step: &SlotMove,
    fields: &[Field],
    (shift, mask): (usize, usize),
) -> [u64; 1 << RUN_BITS] {
    let mut images = [0; 1 << RUN_BITS];
    for (to, &(source, turns)) in fields.iter().zip(&step.sources) {
        let from = fields[usize::from(source)];
        if from.bits > 0 && (shift..shift + mask.count_ones() as usize).contains(&from.shift) {
            for (value, image) in (0u64..).zip(&mut images) {
                *image |= from
                    .read(value << shift)
                    .map_or(0, |code| to.write(skeleton.turned(code, turns)));
            }
        }
    }
    images
}

impl Ranking for Halves {
    const NAME: &str = "halves";
    const NANOSECONDS: f64 = 4.0;

    fn len(&self) -> u64 {
        self.starts[self.starts.len() - 1]
    }

    fn bytes(&self) -> u64 {
        self.memory.bytes()
    }

    fn rank(&self, state: &[Code]) -> Option<u64> {
        Some(
            self.rank_of(
                self.fields.iter().zip(state).map(|(field, &code)| field.write(code)).sum(),
            ),
        )
    }

    fn unrank(&self, _skeleton: &Skeleton, rank: u64) -> Vec<Code> {
        let packed = self.packed(self.high_of(rank), rank);
        self.fields.iter().filter_map(|field| field.read(packed)).collect()
    }

    fn successors(&self, ranks: &[u64], found: &mut Vec<u64>) {
        let mut high = 0;
        let unrank = |&rank: &u64| {
            if rank >= self.starts[high + 1] {
                high = self.high_of(rank);
            }
            self.packed(high, rank)
        };
        let states: Vec<u64> = ranks.iter().map(unrank).collect();
        match self.runs.len() {
            1 => self.successors_by::<1>(&states, found),
            2 => self.successors_by::<2>(&states, found),
            3 => self.successors_by::<3>(&states, found),
            4 => self.successors_by::<4>(&states, found),
            5 => self.successors_by::<5>(&states, found),
            _ => self.successors_by::<MOST_RUNS>(&states, found),
        }
    }
}
