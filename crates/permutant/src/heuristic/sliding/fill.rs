//! Fills one table by breadth-first search, a word of 24 states at a time.
//!
//! Every slide leads from an even cohort to an odd one or back. So each layer reads one half of the
//! visited set and writes the other: threads need no locks, and no frontier has to be kept.

use super::cohorts::{CohortFamily, Cohorts, GroupSize, regions, sets};
use super::order::{INNER, LARGEST_GROUP, WORD_BITS, ranks_after_move, set_rank, words};
use super::{BoardShape, halves, place};
use crate::options::Context;
use crate::perm::members;
use crate::resources::{Activity, Deadline, Halt, Held};
use crate::runtime::{CpuLevel, Kernel, Lanes};

/// A word takes this much in the finished table.
pub(super) const WORD_BYTES: usize = WORD_BITS / 8;
/// The words that a thread takes on at a time.
const WORDS_IN_A_PART: usize = 1 << 14;
/// A link holds a cohort above this many bits, and below them the places that the tile goes between.
const PLACE_BITS: u32 = 6;

/// All that the tables of one group size share.
pub(super) struct Filler<'a> {
    cohorts: &'a Cohorts,
    family: usize,
    /// Where each cohort's links start.
    starts: Held<u32>,
    /// The slides that lead to each cohort.
    links: Held<u32>,
    /// What each pair of places does to each block.
    plans: Vec<Vec<BlockMove>>,
    /// For each pair of places among the inner tiles, the image of each byte of a word.
    bit_shuffles: Vec<[[u32; 256]; 3]>,
    /// For each pair of places among the other tiles, the word that each word comes from.
    word_shuffles: Vec<[u8; 24]>,
}

/// The cells of a group's tiles and of the blank in its goal, and the bits of the orders that count.
pub(super) struct GroupGoal {
    pub occupied: u32,
    pub blank: usize,
    pub bits: Vec<usize>,
}

#[derive(Clone, Copy)]
struct BlockMove {
    from: u8,
    to: u8,
    shuffle: BlockShuffle,
}

#[derive(Clone, Copy)]
enum BlockShuffle {
    None,
    Bits(u8),
    Words(u8),
}

/// How far a cohort has come.
#[derive(Clone, Copy, Default)]
struct CohortCount {
    seen: u16,
    /// Whether its last layer found anything.
    grew: bool,
}

impl<'a> Filler<'a> {
    pub fn new(
        shape: &BoardShape,
        cohorts: &'a Cohorts,
        family: usize,
        context: &Context,
        deadline: Deadline<'_>,
    ) -> Result<Self, Halt> {
        let CohortFamily { size: GroupSize { tiles, ordered }, total, .. } =
            cohorts.families[family];
        if total >> (32 - PLACE_BITS) != 0 {
            return Err(Halt::Memory);
        }
        let slides = |occupied: u32| members(occupied).map(move |t| shape.touching[t] & !occupied);
        let count =
            sets(shape.cells(), tiles).flat_map(slides).map(|s| s.count_ones() as usize).sum();
        let (mut starts, mut links) =
            (context.budget.zeroed(total + 1)?, context.budget.zeroed(count)?);
        let (index, mut cohort, mut length) = (cohorts.index(), 0, 0);
        let on_side =
            |side| sets(shape.cells(), tiles).filter(move |&set| cohorts.side(set) == side);
        for occupied in on_side(0).chain(on_side(1)) {
            for region in regions(shape, occupied) {
                for tile in members(occupied) {
                    for free in members(shape.touching[tile] & region) {
                        let before = occupied ^ (1 << tile | 1 << free);
                        let places = place(before, free) << 3 | place(occupied, tile);
                        let places = if ordered == tiles { places } else { 0 };
                        links[length] =
                            (index.of_one(family, before, tile) as u32) << PLACE_BITS | places;
                        length += 1;
                    }
                }
                cohort += 1;
                starts[cohort] = u32::try_from(length).map_err(|_| Halt::Memory)?;
                if cohort % 4096 == 0 {
                    deadline.check()?;
                }
            }
        }
        let inner = ordered.min(INNER);
        let pairs = |side: usize| (0..side * side).map(move |pair| (pair / side, pair % side));
        Ok(Self {
            cohorts,
            family,
            starts,
            links,
            plans: pairs(LARGEST_GROUP).map(|(from, to)| plan(ordered, from, to)).collect(),
            bit_shuffles: pairs(INNER).map(|(from, to)| bit_shuffle(inner, from, to)).collect(),
            word_shuffles: pairs(INNER)
                .map(|(from, to)| word_shuffle(ordered - inner, from, to))
                .collect(),
        })
    }

    /// Sets the bit of each state whose distance is 2 or 3, modulo 4, in `table`, which starts as
    /// zeros.
    pub fn fill(
        &self,
        goal: &GroupGoal,
        table: &mut [u8],
        cpu: CpuLevel,
        context: &Context,
        deadline: Deadline<'_>,
    ) -> Result<(), Halt> {
        let GroupGoal { occupied, blank, bits: ref goal_bits } = *goal;
        let CohortFamily { size, even, total } = self.cohorts.families[self.family];
        let words = words(size.ordered);
        let mut visited = context.budget.zeroed::<u32>(total * words)?;
        let _tallies = context.budget.reserve((total * size_of::<CohortCount>()) as u64)?;
        let mut tallies = vec![CohortCount::default(); total];
        let goal = self.cohorts.index().of_one(self.family, occupied, blank);
        for bit in goal_bits {
            visited[goal * words + bit / WORD_BITS] |= 1 << (bit % WORD_BITS);
        }
        tallies[goal] = CohortCount { seen: goal_bits.len() as u16, grew: true };
        for distance in 1usize.. {
            deadline.control.report(Activity::BuildingTables, distance as u64);
            let side = (self.cohorts.side(occupied) + distance) % 2;
            let (visited, sources) = halves(&mut visited, even * words, side);
            let (tallies, source_tallies) = halves(&mut tallies, even, side);
            let (table, _) = halves(table, even * words * WORD_BYTES, side);
            let layer = CohortLayer {
                filler: self,
                sources,
                source_tallies,
                first_source: even * (1 - side),
                marks: distance & 2 != 0,
            };
            let step = WORDS_IN_A_PART.div_ceil(words.max(16));
            let arrays =
                visited.chunks_mut(step * words).zip(table.chunks_mut(step * words * WORD_BYTES));
            let parts = tallies.chunks_mut(step).zip(arrays).enumerate();
            context.threads.for_each(parts, |(index, (tallies, (visited, table)))| {
                let first = even * side + index * step;
                let found = cpu.run(CohortKernel { layer: &layer, first, tallies, visited, table });
                deadline.control.add_states(found);
                deadline.check()
            })?;
            if !tallies.iter().any(|tally| tally.grew) {
                break;
            }
        }
        Ok(())
    }
}

/// What taking the tile at place `from` to place `to` does to each block.
fn plan(tiles: usize, from: usize, to: usize) -> Vec<BlockMove> {
    let block_move = |inner: u32| {
        let (below_from, below_to) = ((1 << from) - 1, (1 << to) - 1);
        let (is_inner, rest) =
            ((inner >> from) & 1, inner & below_from | (inner >> 1) & !below_from);
        let after = rest & below_to | is_inner << to | (rest & !below_to) << 1;
        let kind = if is_inner == 1 { 0 } else { u32::MAX };
        let (old, new) = (place(inner ^ kind, from), place(after ^ kind, to));
        let pair = (old * INNER as u32 + new) as u8;
        let shuffle = match is_inner {
            _ if old == new => BlockShuffle::None,
            1 => BlockShuffle::Bits(pair),
            _ => BlockShuffle::Words(pair),
        };
        BlockMove { from: set_rank(inner, 0) as u8, to: set_rank(after, 0) as u8, shuffle }
    };
    let possible = from != to && from.max(to) < tiles;
    sets(tiles, tiles.min(INNER)).filter(|_| possible).map(block_move).collect()
}

fn bit_shuffle(count: usize, from: usize, to: usize) -> [[u32; 256]; 3] {
    let mut images = [[0; 256]; 3];
    if from.max(to) < count {
        let mut ranks = ranks_after_move(count, from as u32, to as u32);
        ranks.resize(WORD_BITS, 0);
        for (images, ranks) in images.iter_mut().zip(ranks.chunks(8)) {
            for byte in 1..256usize {
                images[byte] =
                    images[byte & (byte - 1)] | 1 << ranks[byte.trailing_zeros() as usize];
            }
        }
    }
    images
}

fn word_shuffle(count: usize, from: usize, to: usize) -> [u8; 24] {
    let mut sources = [0; 24];
    if from.max(to) < count {
        let ranks = ranks_after_move(count, to as u32, from as u32);
        sources[..ranks.len()].copy_from_slice(&ranks);
    }
    sources
}

/// What one layer reads.
struct CohortLayer<'a> {
    filler: &'a Filler<'a>,
    sources: &'a [u32],
    source_tallies: &'a [CohortCount],
    first_source: usize,
    marks: bool,
}

/// A run of cohorts that one thread brings up to the layer.
struct CohortKernel<'a> {
    layer: &'a CohortLayer<'a>,
    first: usize,
    tallies: &'a mut [CohortCount],
    visited: &'a mut [u32],
    table: &'a mut [u8],
}

impl Kernel for CohortKernel<'_> {
    /// The number of states found.
    type Output = u64;

    #[inline(always)]
    fn run<L: Lanes>(self) -> u64 {
        let filler = self.layer.filler;
        match filler.cohorts.families[filler.family].size.ordered {
            ..=4 => self.advance::<1, 1>(),
            5 => self.advance::<1, 5>(),
            6 => self.advance::<2, 15>(),
            7 => self.advance::<6, 35>(),
            _ => self.advance::<24, 70>(),
        }
    }
}

impl CohortKernel<'_> {
    /// A cohort has `BLOCKS` blocks of `WORDS` words.
    #[inline(always)]
    fn advance<const WORDS: usize, const BLOCKS: usize>(self) -> u64 {
        let CohortLayer { filler, sources, source_tallies, first_source, marks } = *self.layer;
        let orders: usize = (1..=filler.cohorts.families[filler.family].size.ordered).product();
        let (starts, links) = (&filler.starts[self.first..], &*filler.links);
        let sources = sources.as_chunks::<WORDS>().0.as_chunks::<BLOCKS>().0;
        let arrays = self.visited.chunks_exact_mut(WORDS * BLOCKS);
        let arrays = arrays.zip(self.table.chunks_exact_mut(WORDS * BLOCKS * WORD_BYTES));
        let mut reached = [[0; WORDS]; BLOCKS];
        let mut found = 0;
        for ((tally, (visited, table)), ends) in
            self.tallies.iter_mut().zip(arrays).zip(starts.windows(2))
        {
            tally.grew = false;
            if usize::from(tally.seen) == orders {
                continue;
            }
            let mut any = false;
            for &link in &links[ends[0] as usize..ends[1] as usize] {
                let source = (link >> PLACE_BITS) as usize - first_source;
                if source_tallies[source].grew {
                    filler.spread(
                        link as usize % (1 << PLACE_BITS),
                        &sources[source],
                        &mut reached,
                    );
                    any = true;
                }
            }
            if any {
                let count = absorb(reached.as_flattened_mut(), visited, marks.then_some(table));
                *tally = CohortCount { seen: tally.seen + count as u16, grew: count > 0 };
                found += u64::from(count);
            }
        }
        found
    }
}

impl Filler<'_> {
    /// Adds to `reached` what a slide between these places makes of the states in `source`.
    #[inline(always)]
    fn spread<const WORDS: usize, const BLOCKS: usize>(
        &self,
        places: usize,
        source: &[[u32; WORDS]; BLOCKS],
        reached: &mut [[u32; WORDS]; BLOCKS],
    ) {
        let plan = &self.plans[places];
        if plan.is_empty() {
            let pairs = reached.as_flattened_mut().iter_mut().zip(source.as_flattened());
            pairs.for_each(|(reached, word)| *reached |= word);
        }
        for &BlockMove { from, to, shuffle } in plan {
            let (block, reached) = (&source[usize::from(from)], &mut reached[usize::from(to)]);
            match shuffle {
                BlockShuffle::None => (0..WORDS).for_each(|word| reached[word] |= block[word]),
                BlockShuffle::Bits(pair) => {
                    let [low, middle, high] = &self.bit_shuffles[usize::from(pair)];
                    for (reached, word) in reached.iter_mut().zip(block) {
                        let [a, b, c, _] = word.to_le_bytes().map(usize::from);
                        *reached |= low[a] | middle[b] | high[c];
                    }
                }
                BlockShuffle::Words(pair) => {
                    let sources = &self.word_shuffles[usize::from(pair)];
                    for (reached, &source) in reached.iter_mut().zip(sources) {
                        *reached |= block[usize::from(source).min(WORDS - 1)];
                    }
                }
            }
        }
    }
}

/// Adds `reached` to `visited`, and what is new to `table`. Empties `reached`, and counts the new.
#[inline(always)]
fn absorb(reached: &mut [u32], visited: &mut [u32], table: Option<&mut [u8]>) -> u32 {
    let mut count = 0;
    for (reached, visited) in reached.iter_mut().zip(visited) {
        *reached &= !*visited;
        *visited |= *reached;
        count += reached.count_ones();
    }
    if let Some(table) = table {
        for (bytes, word) in table.as_chunks_mut::<WORD_BYTES>().0.iter_mut().zip(&*reached) {
            bytes.iter_mut().zip(word.to_le_bytes()).for_each(|(byte, new)| *byte |= new);
        }
    }
    reached.fill(0);
    count
}
