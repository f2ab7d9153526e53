//! The sizes beyond which input is refused. `docs/limits.md` lists them for users.

/// Cells in a puzzle: a board of 255 by 257.
pub(crate) const MAX_CELLS: usize = 65_535;
/// Places in a layout, gaps included.
pub(crate) const MAX_LAYOUT_PLACES: usize = 1 << 20;
/// Moves, once the closure and the slides are added.
pub(crate) const MAX_MOVES: usize = 1 << 18;
/// Cells changed, summed over all moves. This bounds the memory that a definition takes.
pub(crate) const MAX_CHANGES: usize = 1 << 23;
/// The cost of one move.
pub(crate) const MAX_COST: u32 = 1_000_000_000;
