//! Nodes as columns of numbers, of which a vector is read at a time. A step reads only the columns that it
//! needs, as a whole node would not fit in the registers.

use crate::heuristic::sliding::{CellMap, Slot};
use crate::runtime::{Lanes, MOST_LANES};
use crate::search::ida::sliding::automaton::Edge;
use crate::search::ida::weighted::{SLOPE_BITS, Weighting};

/// The automaton's next edge to try, and from bit [`LEFT`] on, the moves left.
pub(super) const CURSOR: usize = 0;
/// A byte for each view: how many more slides may raise its sum. Above those, the blank's cell and its last.
pub(super) const MARKS: usize = 1;
/// The low and the high half of a route.
pub(super) const ROUTE: [usize; 2] = [2, 3];
/// The columns of each view follow.
pub(super) const SLOTS: usize = 4;

pub(super) const LEFT: u32 = 24;
pub(super) const BLANK: u32 = 16;
const LAST_BLANK: u32 = 24;

pub(in crate::search::ida::sliding) struct Nodes<'a, const HEIGHT: usize>(
    pub &'a mut [[u32; HEIGHT]],
);

impl<const HEIGHT: usize> Nodes<'_, HEIGHT> {
    #[inline(always)]
    pub fn get<L: Lanes>(&self, column: usize, at: usize) -> L {
        L::load(&self.0[column][at.min(HEIGHT - MOST_LANES)..])
    }

    #[inline(always)]
    pub fn set<L: Lanes>(&mut self, column: usize, at: usize, lanes: L) {
        lanes.store(&mut self.0[column][at.min(HEIGHT - MOST_LANES)..]);
    }

    /// Stores only the `chosen` lanes, side by side.
    #[inline(always)]
    pub fn pack<L: Lanes>(&mut self, column: usize, at: usize, lanes: L, chosen: u32) {
        lanes.store_chosen(chosen, &mut self.0[column][at.min(HEIGHT - MOST_LANES)..]);
    }

    #[inline(always)]
    pub fn slots<L: Lanes, const G: usize>(&self, view: usize, at: usize) -> [Slot<L>; G] {
        let mut slots = [Slot { occupied: L::splat(0), order: L::splat(0) }; G];
        for (group, slot) in slots.iter_mut().enumerate() {
            let column = SLOTS + 2 * (G * view + group);
            *slot = Slot { occupied: self.get(column, at), order: self.get(column + 1, at) };
        }
        slots
    }

    #[inline(always)]
    pub fn set_slots<L: Lanes, const G: usize>(
        &mut self,
        view: usize,
        at: usize,
        slots: [Slot<L>; G],
    ) {
        for (group, Slot { occupied, order }) in slots.into_iter().enumerate() {
            self.set(SLOTS + 2 * (G * view + group), at, occupied);
            self.set(SLOTS + 2 * (G * view + group) + 1, at, order);
        }
    }

    /// The cells from which and to which the last tile slid, as `view` sees them.
    #[inline(always)]
    pub fn slide<L: Lanes>(&self, at: usize, view: &CellMap) -> [L; 2] {
        let marks: L = self.get(MARKS, at);
        [(marks >> BLANK & 31).pick(view), (marks >> LAST_BLANK).pick(view)]
    }

    /// Notes where the sum of a view `rose`, and gives the set of lanes that it does not prune.
    #[inline(always)]
    pub fn judge<L: Lanes>(
        &mut self,
        at: usize,
        view: usize,
        rose: L,
        Weighting { slope, margin }: Weighting,
    ) -> u32 {
        let (marks, shift) = (self.get::<L>(MARKS, at), 8 * view as u32);
        self.set(MARKS, at, marks - (rose << shift));
        let mut spare = (marks >> shift & 0xff) - rose;
        if slope > 0 {
            let needed = ((self.get::<L>(CURSOR, at) >> LEFT) * slope) >> SLOPE_BITS;
            // A slide that raises the sum takes two of the slack. Too little sets the top bit.
            spare = spare | (spare + spare + margin - needed);
        }
        !spare.top_bits()
    }

    /// Follows `edge` in all but the slots.
    #[inline(always)]
    pub fn follow<L: Lanes>(&mut self, at: usize, edge: Edge<L>) {
        let (cursor, marks): (L, L) = (self.get(CURSOR, at), self.get(MARKS, at));
        self.set(CURSOR, at, ((cursor & !0 << LEFT) - (1 << LEFT)) | edge.next());
        let blank = marks >> BLANK & 0xff;
        self.set(
            MARKS,
            at,
            marks & ((1 << BLANK) - 1) | edge.cell() << BLANK | blank << LAST_BLANK,
        );
        let (low, high): (L, L) = (self.get(ROUTE[0], at), self.get(ROUTE[1], at));
        let has_room = (high >> 31).is_zero();
        self.set(ROUTE[0], at, has_room.select(low << 3 | edge.step(), low));
        self.set(ROUTE[1], at, has_room.select(high << 3 | low >> 29, high));
    }
}
