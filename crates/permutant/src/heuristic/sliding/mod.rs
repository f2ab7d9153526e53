//! Additive pattern databases for a bipartite board with one blank.
//!
//! The tiles are split into groups. A group's table counts only the moves of its own tiles, so the
//! tables add up (Korf and Felner, 2002). An entry also knows which region of free cells the blank
//! is in. Every move of a tile then changes its entry by exactly 1, so one bit an entry is enough
//! to follow a search (Clausecker and Reinefeld, 2019).
//!
//! Where moves cannot be shared out among the tiles like this, [`non_additive`] tables serve.

mod cohorts;
mod fill;
mod frame;
mod lookup;
pub(crate) mod non_additive;
mod order;
mod partition;
mod recipe;
mod tables;
#[cfg(test)]
mod tests;
mod unranked;

pub(crate) use frame::{BoardShape, CellMap, Frame, MOST_CELLS};
pub(crate) use lookup::{BorrowedTables, EntryAddress, Lead, MOST_GROUPS, Slot};
pub(crate) use recipe::{Forecast, TableSpec, TierSpec};
pub(crate) use tables::{MOST_PARTITIONS, Split, Tables};
pub(crate) use unranked::{Slid, UnrankedLookup, UnrankedTables};

use crate::runtime::{Lane, Lanes};

/// How many members of `set` come before `cell`.
#[inline(always)]
fn place_in<L: Lanes>(set: L, cell: L) -> L {
    (set & ((L::splat(1) << cell) - 1)).count_ones()
}

/// [`place_in`], for one set.
fn place(set: u32, cell: usize) -> u32 {
    place_in(Lane(set), Lane(cell as u32)).0
}

/// The half of `items` on this side, and the other half.
fn halves<T>(items: &mut [T], middle: usize, side: usize) -> (&mut [T], &[T]) {
    let (even, odd) = items.split_at_mut(middle);
    if side == 0 { (even, odd) } else { (odd, even) }
}
