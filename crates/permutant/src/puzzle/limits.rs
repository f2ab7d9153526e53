//! The sizes beyond which input is refused. `docs/limits.md` lists them for users.

/// Cells in a puzzle: a board of 255 by 257.
pub(crate) const MAX_CELLS: usize = 65_535;
/// Cells of a board whose pieces have shapes or glide.
pub(crate) const MAX_SHAPED_CELLS: usize = 1024;
/// Stacks, and the pieces that one can hold.
pub(crate) const MAX_STACKS: usize = 64;
pub(crate) const MAX_HEIGHT: usize = 64;
/// The order of a move that has a guard, if all its powers are moves.
pub(crate) const MAX_GUARDED_ORDER: usize = 64;
/// Places in a layout, gaps included.
pub(crate) const MAX_LAYOUT_PLACES: usize = 1 << 20;
/// Moves, once the closure and the slides are added.
pub(crate) const MAX_MOVES: usize = 1 << 18;
/// Cells changed, summed over all moves. This bounds the memory that a definition takes, and
/// leaves room for the largest cube that the cells allow.
pub(crate) const MAX_CHANGES: usize = 3 << 23;
/// Pairs of moves, summed over the forbidden groups: a group of n moves makes n times n.
pub(crate) const MAX_FORBIDDEN_PAIRS: usize = 1 << 22;
/// The cost of one move.
pub(crate) const MAX_COST: u32 = 1_000_000_000;
/// Bytes in a move's name. This keeps the reading of moves that are run together linear.
pub(crate) const MAX_MOVE_NAME: usize = 100;
/// Moves in a sequence, once its groups and amounts are written out.
pub(crate) const MAX_SEQUENCE_LENGTH: u64 = 100_000_000;
/// Bytes in a sequence that comes from a stream.
pub(crate) const MAX_SEQUENCE_BYTES: usize = 1 << 28;
/// Brackets within brackets in a sequence.
pub(crate) const MAX_SEQUENCE_NESTING: usize = 64;
/// Bytes in a definition file.
pub(crate) const MAX_DEFINITION_BYTES: usize = 1 << 27;
/// TOML tokens in a definition. The parser keeps some 70 bytes for each.
pub(crate) const MAX_DEFINITION_TOKENS: usize = 1 << 23;
/// Cells, summed over the goals of a definition.
pub(crate) const MAX_GOAL_CELLS: usize = 1 << 22;
/// Cells changed, summed over the products that a definition's derived moves ask for.
pub(crate) const MAX_DERIVATION_WORK: usize = 1 << 26;

/// About what a puzzle holds for each move, besides its changes; and for each cell, with room for
/// one edit of it.
pub(crate) const BYTES_FOR_A_MOVE: u64 = 512;
pub(crate) const BYTES_FOR_A_CELL: u64 = 1 << 10;
