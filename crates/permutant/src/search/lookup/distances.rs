//! The distances between every state and the end that the inputs of a batch share.

use super::encoder::IndexEncoder;
use crate::bfs::DistanceTable;
use crate::puzzle::{Move, Piece};
use crate::resources::{Budget, Reservation};

#[derive(Debug)]
pub(crate) struct Distances {
    pub(super) cells: usize,
    pub(super) anchors: Vec<TableAnchor>,
    pub(super) tables: Vec<DistanceTable>,
    pub move_cost: u64,
    pub description: String,
}

/// One state of the shared end. Those that differ only in the names of their pieces share a table.
#[derive(Debug)]
pub(super) struct TableAnchor {
    pub encoder: IndexEncoder,
    pub table: usize,
    pub _memory: Reservation,
}

/// A state's place in the table of the anchor that is nearest to it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Nearest {
    pub length: u8,
    /// Whether another anchor is as near.
    pub is_tied: bool,
    table: u32,
    number: u64,
}

impl Distances {
    /// For each of the states that lie end to end in `pieces`; `None` if no moves join it to the shared
    /// end. Each stage is done for all before the next, so that their waits for memory overlap.
    pub fn nearest(&self, pieces: &[Piece]) -> Vec<Option<Nearest>> {
        let states = pieces.chunks_exact(self.cells);
        let mut all: Vec<Option<Nearest>> = vec![None; states.len()];
        let (mut codes, mut encoded) = (Vec::new(), Vec::with_capacity(all.len()));
        for &TableAnchor { ref encoder, table: index, .. } in &self.anchors {
            let (table, slots) = (&self.tables[index], encoder.slots());
            codes.resize(all.len() * slots, 0);
            for (state, pieces) in states.clone().enumerate() {
                if encoder.encode(pieces, &mut codes[encoded.len() * slots..][..slots]) {
                    encoded.push((state, None));
                }
            }
            for ((_, number), codes) in encoded.iter_mut().zip(codes.chunks_exact(slots)) {
                *number = table.number(codes);
            }
            for (state, number) in encoded.drain(..) {
                let Some(number) = number else { continue };
                match (table.distance(number), &mut all[state]) {
                    (Some(length), Some(best)) if length >= best.length => {
                        best.is_tied |= length == best.length;
                    }
                    (Some(length), best) => {
                        *best =
                            Some(Nearest { length, is_tied: false, table: index as u32, number });
                    }
                    (None, _) => {}
                }
            }
        }
        all
    }

    /// See [`DistanceTable::moves`].
    pub fn moves(&self, nearest: Nearest, budget: Option<&Budget>) -> Option<Vec<Move>> {
        self.tables[nearest.table as usize].moves(nearest.number, budget)
    }
}
