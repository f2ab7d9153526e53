//! Pattern databases that see only some of the tiles, but count every move.
//!
//! They do not add up, so a search takes the greatest. They serve where additive tables cannot, or
//! are weak: where a line of tiles slides in one move, and where the goal cares for few of the
//! tiles. The board need not be bipartite.
//!
//! A state is a cohort (where the blank is, and which cells hold the tiles that are seen) and the
//! order of those tiles. A move follows a link to another cohort, which names what it does to the
//! order. So a search ranks nothing, and makes three look-ups for each move.

mod choice;
mod fill;
mod links;
mod network;
mod pattern;
mod table;
#[cfg(test)]
mod tests;

pub(crate) use choice::{Aim, MOST_VIEWS, NonAdditiveLookup};
use network::Network;
pub(crate) use pattern::TilePattern;
pub(crate) use table::{NonAdditiveReader, NonAdditiveTable, TableKey};

/// What a cell holds, for a table: a class of tiles that are seen, from 0 up, or one of these.
type CellCode = u8;
const UNSEEN: CellCode = 0xfd;
const BLANK: CellCode = 0xfe;
/// Only in a goal.
const ANY: CellCode = 0xff;

type Cells = [CellCode; super::MOST_CELLS];
