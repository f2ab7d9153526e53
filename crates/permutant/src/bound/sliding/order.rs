//! Indexes the order in which a group's tiles appear in the cells.
//!
//! Tiles 0 to 3 are the "inner" ones. An index is (the places of the inner tiles; the order of the
//! others; the order of the inner ones), and the last part is a bit within a word. A slide takes
//! one tile to another place in the order. If that tile is inner, it shuffles the bits of a block
//! of words all alike; if not, it only rearranges the block's words.

use super::{members, place_in};

/// An order is packed at three bits a tile, the first tile lowest.
pub(crate) const LARGEST_GROUP: usize = 8;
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

/// The packed order 0, 1, 2 and so on.
pub(super) fn sorted(tiles: usize) -> u32 {
    (0..tiles as u32).map(|tile| tile << (3 * tile)).sum()
}

/// `order` with its tile at place `from` taken out and put back at place `to`.
#[inline(always)]
pub(super) fn moved(order: u32, from: u32, to: u32) -> u32 {
    let (from, to) = (3 * from, 3 * to);
    let (before_from, before_to) = ((1 << from) - 1, (1 << to) - 1);
    let rest = order & before_from | (order >> 3) & !before_from;
    rest & before_to | ((order >> from) & 7) << to | (rest & !before_to) << 3
}

/// An index as the sum of two entries: one for each half of the packed order.
#[derive(Clone, Debug)]
pub(super) struct OrderIndex([[u16; HALF]; 2]);

impl OrderIndex {
    pub fn new(tiles: usize) -> Self {
        let inner = tiles.min(INNER);
        let block = FACTORIAL[tiles - inner] * WORD_BITS;
        let mut index = Self([[0; HALF]; 2]);
        for (half, entries) in index.0.iter_mut().enumerate() {
            let places = if half == 0 { inner } else { tiles - inner };
            for (packed, entry) in entries.iter_mut().enumerate().take(1 << (3 * places)) {
                let tile = |place: usize| (packed >> (3 * place)) & 7;
                let present = (0..places).fold(0u32, |set, place| set | 1 << tile(place));
                if present.count_ones() as usize != places || present >> tiles != 0 {
                    continue;
                }
                // The first half lacks the tiles that come later; the second has all that do.
                let mut later = if half == 0 { (1 << tiles) - 1 } else { present };
                let (mut sum, mut inner_places) = (0, 0u32);
                for place in 0..places {
                    let is_inner = tile(place) < INNER;
                    let (kind, weight) = if is_inner { (0x0f, 1) } else { (0xf0, WORD_BITS) };
                    later &= !(1 << tile(place));
                    let arrangements = FACTORIAL[(later & kind).count_ones() as usize];
                    sum += place_in(later & kind, tile(place)) as usize * arrangements * weight;
                    inner_places |= u32::from(is_inner) << (place + INNER * half);
                }
                let earlier =
                    if half == 0 { 0 } else { inner - inner_places.count_ones() as usize };
                *entry = (sum + block * set_rank(inner_places, earlier)) as u16;
            }
        }
        index
    }

    #[inline(always)]
    pub fn of(&self, order: u32) -> usize {
        usize::from(self.0[0][order as usize % HALF])
            + usize::from(self.0[1][(order >> 12) as usize % HALF])
    }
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
    let mut orders = vec![0u32];
    for place in 0..count as u32 {
        let extend = |&order: &u32| {
            let unused = move |&thing: &u32| (0..place).all(|p| (order >> (3 * p)) & 7 != thing);
            (0..count as u32).filter(unused).map(move |thing| order | thing << (3 * place))
        };
        orders = orders.iter().flat_map(extend).collect();
    }
    let rank = |order: u32| orders.iter().position(|&other| other == order).unwrap_or(0) as u8;
    orders.iter().map(|&order| rank(moved(order, from, to))).collect()
}
