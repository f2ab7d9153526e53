//! Indexes the order in which a group's tiles appear in the cells.
//!
//! Tiles 0 to 3 are the "inner" ones. An index is (the places of the inner tiles; the order of the
//! others; the order of the inner ones), and the last part is a bit within a word. A slide takes
//! one tile to another place in the order. If that tile is inner, it shuffles the bits of a block
//! of words all alike; if not, it only rearranges the block's words.

use crate::perm::members;
use crate::runtime::{Lane, Lanes};

/// An order is packed at three bits a tile, the first tile lowest.
pub(super) const LARGEST_GROUP: usize = 8;
pub(super) const INNER: usize = 4;
/// The orders of the inner tiles.
pub(super) const WORD_BITS: usize = 24;
const FACTORIAL: [usize; 5] = [1, 1, 2, 6, 24];
/// The values of half a packed order.
const HALF: usize = 1 << 12;

/// The words that hold one bit for each order of `tiles` tiles.
pub(super) fn words(tiles: usize) -> usize {
    (INNER + 1..=tiles).product()
}

/// Every packed order of `kinds.len()` tiles in which each place has a tile of the same kind as in
/// the sorted order.
pub(super) fn alike_orders(kinds: &[u32]) -> Vec<u32> {
    let mut orders = vec![0u32];
    for (place, kind) in kinds.iter().enumerate() {
        let extend = |&order: &u32| {
            let is_unused = move |tile: u32| (0..place).all(|p| (order >> (3 * p)) & 7 != tile);
            let tiles = (0..).zip(kinds).filter(move |&(tile, its)| its == kind && is_unused(tile));
            tiles.map(move |(tile, _)| order | tile << (3 * place))
        };
        orders = orders.iter().flat_map(extend).collect();
    }
    orders
}

/// `order` with its tile at place `from` taken out and put back at place `to`.
#[inline(always)]
pub(super) fn moved<L: Lanes>(order: L, from: L, to: L) -> L {
    let (from, to) = (from + from + from, to + to + to);
    let (before_from, before_to) = ((L::splat(1) << from) - 1, (L::splat(1) << to) - 1);
    let rest = before_from.select(order, order >> 3);
    // WebAssembly shifts each lane by its own count far faster to the left.
    let tile = (order << (L::splat(29) - from)) >> 29;
    rest & before_to | tile << to | (rest & (before_to ^ !0)) << 3
}

/// An index is the sum of two entries, one for each half of the packed order. These are the entries
/// for each family of groups in turn, of two bytes each.
#[derive(Clone, Copy, Debug)]
pub(super) struct OrderIndex<'a>(pub &'a [u8]);

impl OrderIndex<'_> {
    /// The entries for groups of these sizes.
    pub fn entries(sizes: &[usize]) -> Vec<u8> {
        // A gather reads two bytes past the last entry.
        let mut bytes = vec![0; sizes.len() * 4 * HALF + 2];
        for (index, entries) in bytes.as_chunks_mut().0.chunks_exact_mut(HALF).enumerate() {
            let (tiles, is_first) = (sizes[index / 2], index % 2 == 0);
            let places = if is_first { tiles.min(INNER) } else { tiles.saturating_sub(INNER) };
            for (packed, entry) in entries.iter_mut().enumerate().take(1 << (3 * places)) {
                let half: [usize; INNER] = std::array::from_fn(|place| (packed >> (3 * place)) & 7);
                *entry = (half_index(&half[..places], is_first, tiles) as u16).to_le_bytes();
            }
        }
        bytes
    }

    #[inline(always)]
    pub fn of<L: Lanes>(self, family: L, order: L) -> L {
        let (start, half) = (family * (4 * HALF as u32), 2 * HALF as u32);
        let first = (start + (order << 1 & (half - 2))).gather(self.0);
        let second = (start + half + (order >> 11 & (half - 2))).gather(self.0);
        (first + second) & 0xffff
    }
}

/// What one half of an order of `tiles` tiles adds to the index; 0 if it can be no such half.
fn half_index(half: &[usize], is_first: bool, tiles: usize) -> usize {
    let present = half.iter().fold(0u32, |set, tile| set | 1 << tile);
    if present.count_ones() as usize != half.len() || present >> tiles != 0 {
        return 0;
    }
    // The first half lacks some tiles that come later; the second has all that do.
    let mut later = if is_first { (1 << tiles) - 1 } else { present };
    let (mut index, mut inner_places) = (0, 0u32);
    for (place, &tile) in (if is_first { 0 } else { INNER }..).zip(half) {
        let (kind, weight) = if tile < INNER { (0x0f, 1) } else { (0xf0, WORD_BITS) };
        later &= !(1 << tile);
        let arrangements = FACTORIAL[(later & kind).count_ones() as usize];
        index += super::place(later & kind, tile) as usize * arrangements * weight;
        inner_places |= u32::from(tile < INNER) << place;
    }
    let inner = tiles.min(INNER);
    let earlier = if is_first { 0 } else { inner - inner_places.count_ones() as usize };
    index + FACTORIAL[tiles - inner] * WORD_BITS * set_rank(inner_places, earlier)
}

/// What `set` adds to the rank, among sets of one size, of a set with `earlier` lower members too.
pub(super) fn set_rank(set: u32, earlier: usize) -> usize {
    let term = |(index, cell)| match index + earlier + 1 {
        chosen if chosen > cell => 0,
        chosen => num_integer::binomial(cell, chosen),
    };
    members(set).enumerate().map(term).sum()
}

/// For each order of `count` things, in rank order, its rank once the thing at `from` is at `to`.
pub(super) fn ranks_after_move(count: usize, from: u32, to: u32) -> Vec<u8> {
    let orders = alike_orders(&vec![0; count]);
    let rank = |order: u32| orders.iter().position(|&other| other == order).unwrap_or(0) as u8;
    orders.iter().map(|&order| rank(moved(Lane(order), Lane(from), Lane(to)).0)).collect()
}
