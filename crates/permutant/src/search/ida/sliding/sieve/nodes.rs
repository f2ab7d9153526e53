//! Nodes in the lanes of a vector, and in the columns of a batch or a stack.

use crate::heuristic::sliding::Slot;
use crate::runtime::{Lanes, MOST_LANES};
use crate::search::ida::sliding::automaton::Edge;

/// Where a node's `cursor` has the moves left, and its `marks` have the blank's cell and its last.
pub(super) const LEFT: u32 = 24;
pub(super) const BLANK: u32 = 16;
pub(super) const LAST_BLANK: u32 = 24;

/// A node in each lane.
#[derive(Clone, Copy)]
pub(super) struct Nodes<L, const G: usize, const V: usize> {
    pub slots: [[Slot<L>; G]; V],
    /// The automaton's next edge to try.
    pub cursor: L,
    /// A byte for each view: how many more slides may raise its sum.
    pub marks: L,
    /// The low and the high half of a route.
    pub route: [L; 2],
}

/// Runs `$body` for each field of some [`Nodes`], with its column. A closure would not inherit the
/// kernel's instruction set.
macro_rules! each_field {
    ($nodes:expr, |$field:ident, $column:ident| $body:expr) => {
        let Nodes { slots, cursor, marks, route: [low, high] } = $nodes;
        for ($column, $field) in [cursor, marks, low, high].into_iter().enumerate() {
            $body;
        }
        for (index, Slot { occupied, order }) in slots.as_flattened_mut().iter_mut().enumerate() {
            let ($column, $field) = (4 + 2 * index, occupied);
            $body;
            let ($column, $field) = (5 + 2 * index, order);
            $body;
        }
    };
}

impl<L: Lanes, const G: usize, const V: usize> Nodes<L, G, V> {
    pub const FIELDS: usize = 4 + 2 * G * V;

    #[inline(always)]
    pub fn load<const HEIGHT: usize>(columns: &[[u32; HEIGHT]], at: usize) -> Self {
        let (zero, at) = (L::splat(0), at.min(HEIGHT - MOST_LANES));
        let slots = [[Slot { occupied: zero, order: zero }; G]; V];
        let mut nodes = Self { slots, cursor: zero, marks: zero, route: [zero; 2] };
        each_field!(&mut nodes, |field, column| *field = L::load(&columns[column][at..]));
        nodes
    }

    #[inline(always)]
    pub fn store<const HEIGHT: usize>(mut self, columns: &mut [[u32; HEIGHT]], at: usize) {
        let at = at.min(HEIGHT - MOST_LANES);
        each_field!(&mut self, |field, column| field.store(&mut columns[column][at..]));
    }

    /// Stores the `chosen` lanes from `end` on, and moves it past them.
    #[inline(always)]
    pub fn append<const HEIGHT: usize>(
        mut self,
        chosen: u32,
        columns: &mut [[u32; HEIGHT]],
        end: &mut usize,
    ) {
        let at = (*end).min(HEIGHT - MOST_LANES);
        each_field!(&mut self, |field, column| {
            field.store_chosen(chosen, &mut columns[column][at..])
        });
        *end += chosen.count_ones() as usize;
    }

    /// Follows `edge` in all but the slots.
    #[inline(always)]
    pub fn follow(&mut self, edge: Edge<L>) {
        self.cursor = ((self.cursor & !0 << LEFT) - (1 << LEFT)) | edge.next();
        let blank = self.marks >> BLANK & 0xff;
        self.marks = self.marks & ((1 << BLANK) - 1) | edge.cell() << BLANK | blank << LAST_BLANK;
        let [low, high] = self.route;
        let has_room = (high >> 31).is_zero();
        self.route = [
            has_room.select(low << 3 | edge.step(), low),
            has_room.select(high << 3 | low >> 29, high),
        ];
    }
}
