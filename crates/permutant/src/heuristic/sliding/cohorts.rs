//! A cohort is a set of cells that a group's tiles occupy, with one region of the free cells for
//! the blank. Its states differ only in the order of the tiles. Cohorts depend on the board and the
//! size of the group alone, so groups of one size share them.

use super::BoardShape;
use crate::perm::members;
use crate::runtime::{Lane, Lanes, prefetch};

/// Each row starts with the number of its first cohort.
const ROW_HEAD: usize = 4;
/// Half a line of the processor's cache.
const HALF_LINE: usize = 32;

/// Long rows are padded, so that none lies in two lines of the cache.
fn row_length(cells: usize) -> usize {
    if cells > 20 { HALF_LINE.max(ROW_HEAD + cells) } else { ROW_HEAD + cells }
}

/// Numbers the cohorts of several group sizes. In each size those with an even number of tiles on
/// dark cells come first; every slide leads from one kind to the other.
#[derive(Debug)]
pub(super) struct Cohorts {
    low_bits: usize,
    /// For each set of low cells, the length of the rows of the lesser sets of its size.
    low: Vec<[u8; 4]>,
    /// For each size and each set of high cells, where the rows of the sets that have it start.
    high: Vec<[u8; 4]>,
    high_bits: usize,
    /// For each set, [`ROW_HEAD`] and then the region of each cell.
    rows: Vec<u8>,
    row_length: usize,
    dark: u32,
    pub families: Vec<CohortFamily>,
}

/// The size of a group.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct GroupSize {
    pub tiles: usize,
    /// The tiles whose order is followed: all, or 1 if they are all alike.
    pub ordered: usize,
}

/// The cohorts of one size.
#[derive(Clone, Copy, Debug)]
pub(super) struct CohortFamily {
    pub size: GroupSize,
    pub even: usize,
    pub total: usize,
}

/// [`Cohorts`], borrowed for a hot loop.
#[derive(Clone, Copy, Debug)]
pub(super) struct CohortIndex<'a> {
    low_bits: u32,
    high_bits: u32,
    low: &'a [u8],
    high: &'a [u8],
    rows: &'a [u8],
}

impl CohortIndex<'_> {
    #[inline(always)]
    pub fn row<L: Lanes>(&self, family: L, occupied: L) -> L {
        let low = occupied & ((1 << self.low_bits) - 1);
        let high = family << self.high_bits | occupied >> self.low_bits;
        (low << 2).gather(self.low) + (high << 2).gather(self.high)
    }

    #[inline(always)]
    pub fn prefetch(&self, row: u32) {
        prefetch(self.rows, row as usize);
    }

    #[inline(always)]
    pub fn in_row<L: Lanes>(&self, row: L, blank: L) -> L {
        // The region is the last of the four bytes that end at it.
        row.gather(self.rows) + ((row + blank + 1).gather(self.rows) >> 24)
    }

    pub fn of_one(&self, family: usize, occupied: u32, blank: usize) -> usize {
        self.in_row(self.row(Lane(family as u32), Lane(occupied)), Lane(blank as u32)).0 as usize
    }
}

impl Cohorts {
    /// About the bytes that `new` takes.
    pub fn footprint(cells: usize, sizes: &[GroupSize]) -> u64 {
        let rows: usize = sizes.iter().map(|size| num_integer::binomial(cells, size.tiles)).sum();
        (HALF_LINE + rows * row_length(cells) + (12 << cells.div_ceil(2))) as u64
    }

    pub fn new(shape: &BoardShape, sizes: &[GroupSize]) -> Self {
        let low_bits = shape.cells().div_ceil(2);
        let mut seen_of_size = [0; 33];
        let rank = |set: u32| {
            seen_of_size[set.count_ones() as usize] += 1;
            ((seen_of_size[set.count_ones() as usize] - 1) * row_length(shape.cells()) as u32)
                .to_le_bytes()
        };
        let high_bits = shape.cells() - low_bits;
        let mut cohorts = Self {
            low_bits,
            low: (0..1 << low_bits).map(rank).collect(),
            high: vec![[0; 4]; sizes.len() << high_bits],
            high_bits,
            rows: Vec::with_capacity(Self::footprint(shape.cells(), sizes) as usize),
            row_length: row_length(shape.cells()),
            dark: shape.rings(1, shape.all()).step_by(2).sum(),
            families: Vec::new(),
        };
        cohorts.rows.resize(cohorts.rows.as_ptr().addr().wrapping_neg() % HALF_LINE, 0);
        sizes.iter().for_each(|&size| cohorts.add_family(shape, size));
        cohorts
    }

    fn add_family(&mut self, shape: &BoardShape, size: GroupSize) {
        let (tiles, first_byte, mut counts) = (size.tiles, self.rows.len(), [0u32; 2]);
        for occupied in sets(shape.cells(), tiles) {
            let (start, side) = (self.rows.len(), self.side(occupied));
            if self.low[occupied as usize % self.low.len()] == [0; 4] {
                let high =
                    self.families.len() << self.high_bits | occupied as usize >> self.low_bits;
                self.high[high] = (start as u32).to_le_bytes();
            }
            self.rows.extend(counts[side].to_le_bytes());
            self.rows.resize(start + self.row_length, 0);
            for (number, region) in regions(shape, occupied).enumerate() {
                members(region).for_each(|cell| self.rows[start + ROW_HEAD + cell] = number as u8);
                counts[side] += 1;
            }
        }
        for (index, occupied) in sets(shape.cells(), tiles).enumerate() {
            let shift = if self.side(occupied) == 1 { counts[0] } else { 0 };
            let row = &mut self.rows[first_byte + index * self.row_length..];
            let first = u32::from_le_bytes([row[0], row[1], row[2], row[3]]);
            row[..ROW_HEAD].copy_from_slice(&(first + shift).to_le_bytes());
        }
        let [even, odd] = counts.map(|count| count as usize);
        self.families.push(CohortFamily { size, even, total: even + odd });
    }

    /// 0 or 1: the parity of the number of tiles on dark cells.
    pub fn side(&self, occupied: u32) -> usize {
        (occupied & self.dark).count_ones() as usize % 2
    }

    pub fn index(&self) -> CohortIndex<'_> {
        CohortIndex {
            low_bits: self.low_bits as u32,
            high_bits: self.high_bits as u32,
            low: self.low.as_flattened(),
            high: self.high.as_flattened(),
            rows: &self.rows,
        }
    }
}

/// Every set of `size` cells, in ascending order.
pub(super) fn sets(cells: usize, size: usize) -> impl Iterator<Item = u32> {
    let next = move |&set: &u64| {
        let carried = set + 1_u64.checked_shl(set.trailing_zeros())?;
        Some(carried | (set ^ carried) >> (set.trailing_zeros() + 2))
            .filter(|set| set >> cells == 0)
    };
    std::iter::successors(Some((1 << size) - 1), next).map(|set| set as u32)
}

/// The connected regions of the cells that are not `occupied`.
pub(super) fn regions(shape: &BoardShape, occupied: u32) -> impl Iterator<Item = u32> {
    let mut free = shape.all() & !occupied;
    std::iter::from_fn(move || {
        let region: u32 = shape.rings(free & free.wrapping_neg(), free).sum();
        free ^= region;
        (region != 0).then_some(region)
    })
}
