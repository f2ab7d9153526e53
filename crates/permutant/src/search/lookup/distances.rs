//! The distances between every state and the end that the inputs of a batch share.

use std::sync::OnceLock;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::encoder::IndexEncoder;
use super::memo::Memo;
use crate::bfs::DistanceTable;
use crate::puzzle::{Move, Piece};
use crate::resources::{Budget, Reservation};
use crate::runtime::retain;

#[derive(Debug)]
pub(crate) struct Distances {
    pub(super) cells: usize,
    pub(super) anchors: Vec<TableAnchor>,
    pub(super) tables: Vec<DistanceTable>,
    pub move_cost: u64,
    pub description: String,
    pub(super) asked: AtomicU64,
    pub(super) memo: OnceLock<Option<Memo>>,
}

/// One state of the shared end. Those that differ only in the names of their pieces share a table.
#[derive(Debug)]
pub(super) struct TableAnchor {
    pub encoder: IndexEncoder,
    pub table: usize,
    pub _memory: Reservation,
}

/// A state's place in the table of the anchor that is nearest to it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Nearest {
    pub length: u8,
    /// Whether another anchor is as near.
    pub is_tied: bool,
    pub(super) table: u32,
    pub(super) number: u64,
}

impl Distances {
    /// For each of the states that lie end to end in `pieces`; `None` if no moves join it to the shared
    /// end. Each stage is done for all before the next, so that their waits for memory overlap.
    pub fn nearest(&self, pieces: &[Piece], budget: &Budget) -> Vec<Option<Nearest>> {
        let states = pieces.chunks_exact(self.cells);
        let Some(memo) = self.memo_after(states.len(), budget) else {
            return self.work_out(states);
        };
        let keys = states.map(|pieces| self.anchors[0].encoder.key(pieces));
        let keys = Vec::from_iter(keys.inspect(|&key| memo.prefetch(key)));
        let mut all = Vec::from_iter(keys.iter().map(|&key| memo.get(key)));
        let mut new = Vec::from_iter(0..all.len());
        retain(&mut new, |state| all[*state].is_none());
        let found = self.work_out(new.iter().map(|at| &pieces[at * self.cells..][..self.cells]));
        for (state, nearest) in new.into_iter().zip(found) {
            all[state] = nearest.inspect(|&nearest| memo.add(keys[state], nearest));
        }
        all
    }

    /// Counts so many more inputs. There is a memo once they are enough for many to repeat.
    fn memo_after(&self, inputs: usize, budget: &Budget) -> Option<&Memo> {
        let ([anchor], [table]) = (&self.anchors[..], &self.tables[..]) else { return None };
        let new = || Memo::new(table.states(), anchor.encoder.keys(self.cells)?, budget);
        let asked = self.asked.fetch_add(inputs as u64, Relaxed);
        (asked > table.states() / 8).then(|| self.memo.get_or_init(new).as_ref())?
    }

    fn work_out<'a>(
        &self,
        states: impl ExactSizeIterator<Item = &'a [Piece]> + Clone,
    ) -> Vec<Option<Nearest>> {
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
