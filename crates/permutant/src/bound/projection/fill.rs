//! Fills a database by breadth-first search, a row at a time. Each row is written by one thread
//! only, which reads the rows that moves lead to. Those may be changing, but never to or from the
//! value sought.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64};

use super::{Database, MOST_COORDINATES};
use crate::options::Context;
use crate::resources::{Activity, Halt, Watch};
use crate::sys::as_atomic;

const LOW_BITS: u32 = 0x5555_5555;
const WORDS_IN_A_PART: usize = 1 << 14;

impl Database {
    pub fn fill(&mut self, context: &Context, watch: Watch<'_>) -> Result<(), Halt> {
        let mut body = context.budget.zeroed::<u32>(self.entries / 16)?;
        let width = self.coordinates[0].len().div_ceil(16);
        let rows = body.len() / width;
        let (mut grew, mut grows) =
            (context.budget.zeroed::<u8>(rows)?, context.budget.zeroed::<u8>(rows)?);
        (body[0], grew[0]) = (1, 1);
        let (by_value, moves) = (&self.coordinates[0].moves, self.moves);
        let column = |step| {
            (0..16 * width)
                .map(move |value| by_value.get(value * moves + step).copied().unwrap_or(0))
        };
        let columns: Vec<Vec<u16>> = (0..self.moves).map(|step| column(step).collect()).collect();
        // Where each column of the row that a move leads to comes back to.
        let back = |columns: &Vec<u16>| {
            let mut back = vec![0; columns.len()];
            (0..self.coordinates[0].len())
                .for_each(|value| back[usize::from(columns[value])] = value as u16);
            back
        };
        let backs: Vec<Vec<u16>> = columns.iter().map(back).collect();
        let (mut last, mut unseen) = (1, (rows * self.coordinates[0].len()) as u64 - 1);
        for distance in 1u32.. {
            watch.control.report(Activity::BuildingTables, distance.into());
            let (sought, mark) = ((distance + 2) % 3 + 1, distance % 3 + 1);
            // Once the last layer is large, most unseen states find a neighbour in it soon.
            let pulls = unseen < 3 * last;
            let layer = Layer {
                database: self,
                body: as_atomic(&mut body),
                grew: &grew,
                columns: if pulls { &columns } else { &backs },
                width,
                sought,
                mark,
                pulls,
            };
            let (found, step) = (AtomicU64::new(0), WORDS_IN_A_PART.div_ceil(width));
            context.threads.for_each(grows.chunks_mut(step).enumerate(), |(part, grows)| {
                let count = layer.advance(part * step, grows);
                found.fetch_add(count, Relaxed);
                watch.control.add_states(count);
                watch.check()
            })?;
            last = found.into_inner();
            unseen -= last;
            std::mem::swap(&mut grew, &mut grows);
            if last == 0 || unseen == 0 {
                break;
            }
        }
        self.body = body;
        Ok(())
    }
}

struct Layer<'a> {
    database: &'a Database,
    body: &'a [AtomicU32],
    /// For each row, whether it has a part of the last layer.
    grew: &'a [u8],
    columns: &'a [Vec<u16>],
    width: usize,
    sought: u32,
    mark: u32,
    pulls: bool,
}

/// The low bit of each entry of `word` that is `value`.
fn matching(word: u32, value: u32) -> u32 {
    let differences = word ^ (value * LOW_BITS);
    !(differences | differences >> 1) & LOW_BITS
}

/// The columns of a row whose entries are `value`.
fn list_columns(row: &[AtomicU32], value: u32, columns: &mut Vec<u16>) {
    columns.clear();
    for (first, pair) in (0usize..).step_by(32).zip(row.chunks(2)) {
        let found = |index: usize| {
            pair.get(index).map_or(0, |word| u64::from(matching(word.load(Relaxed), value)))
        };
        let mut found = found(0) | found(1) << 32;
        while found != 0 {
            columns.push((first + found.trailing_zeros() as usize / 2) as u16);
            found &= found - 1;
        }
    }
}

impl Layer<'_> {
    /// Brings the rows from `first` on up to the layer, and counts the states found.
    fn advance(&self, first: usize, grows: &mut [u8]) -> u64 {
        let Database { coordinates, strides, .. } = self.database;
        let (mut count, mut listed, mut reached) = (0, Vec::new(), vec![0u32; self.width]);
        for (row, grows) in (first..).zip(grows) {
            let (start, mut values) = (16 * row * self.width, [0; MOST_COORDINATES]);
            (1..coordinates.len())
                .for_each(|i| values[i] = (start / strides[i] % coordinates[i].len()) as u16);
            let own = &self.body[row * self.width..][..self.width];
            if self.pulls {
                list_columns(own, 0, &mut listed);
                listed.retain(|&column| usize::from(column) < coordinates[0].len());
            }
            *grows = 0;
            for (step, columns) in self.columns.iter().enumerate() {
                let other = self.database.moved(values, step).1 / (16 * self.width);
                if self.grew[other] != 0 {
                    self.follow(
                        &self.body[other * self.width..][..self.width],
                        columns,
                        &mut listed,
                        &mut reached,
                    );
                    *grows = 1;
                }
            }
            let before = count;
            for (word, reached) in own.iter().zip(&mut reached).filter(|_| *grows != 0) {
                let (old, new) = (word.load(Relaxed), std::mem::take(reached));
                let new = new & matching(old, 0);
                if new != 0 {
                    word.store(old | (new * self.mark), Relaxed);
                    count += u64::from(new.count_ones());
                }
            }
            *grows = u8::from(count > before);
        }
        count
    }

    /// Marks in `reached` the entries that one move joins to a sought entry of `other`.
    fn follow(
        &self,
        other: &[AtomicU32],
        columns: &[u16],
        listed: &mut Vec<u16>,
        reached: &mut [u32],
    ) {
        if !self.pulls {
            list_columns(other, self.sought, listed);
            for column in listed.iter().map(|&column| usize::from(columns[usize::from(column)])) {
                reached[column / 16] |= 1 << (2 * (column % 16));
            }
            return;
        }
        let mut left = 0;
        for index in 0..listed.len() {
            let (column, there) =
                (usize::from(listed[index]), usize::from(columns[usize::from(listed[index])]));
            let is_found =
                (other[there / 16].load(Relaxed) >> (2 * (there % 16))) & 3 == self.sought;
            reached[column / 16] |= u32::from(is_found) << (2 * (column % 16));
            listed[left] = column as u16;
            left += usize::from(!is_found);
        }
        listed.truncate(left);
    }
}
