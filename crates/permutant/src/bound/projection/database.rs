//! The distances of a projection, modulo 3, at two bits an entry. A move changes a distance by at
//! most 1, so that is enough to follow a search.
//!
//! The stored body (`pattern1`) has a row for each value of all the coordinates but the first, in
//! which each 32-bit word holds 16 values of the first. An entry is 0 if it cannot be reached, and
//! otherwise 1 more than the residue.

use super::MOST_COORDINATES;
use super::coordinate::{Coordinate, Projection};
use crate::analysis::{Code, Skeleton};
use crate::options::Context;
use crate::resources::{Halt, Held, Watch};
use crate::table::Key;

/// A state of a projection, and its distance.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Cursor {
    pub values: [u16; MOST_COORDINATES],
    pub distance: u16,
}

#[derive(Debug)]
pub(crate) struct Database {
    /// The one with the most values first.
    pub(super) coordinates: Vec<Coordinate>,
    /// What one more of each coordinate adds to an entry's number.
    pub(super) strides: Vec<usize>,
    pub(super) entries: usize,
    pub(super) moves: usize,
    pub(super) body: Held<u32>,
}

impl Database {
    pub fn key(skeleton: &Skeleton, projection: &Projection) -> Key {
        let mut content = (skeleton.moves.len() as u32).to_le_bytes().to_vec();
        for blur in &projection.blurs {
            let (slots, turns) = skeleton.orbits[blur.orbit].clone();
            content.extend(
                [slots.start, slots.end, turns].into_iter().flat_map(|n| (n as u16).to_le_bytes()),
            );
            content.extend(blur.project(skeleton, &skeleton.origin));
            content.extend(
                (0..=255).map(|code| {
                    blur.looks[usize::from(skeleton.turned(code, u8::from(turns > 1)))]
                }),
            );
            content.extend(
                skeleton
                    .moves
                    .iter()
                    .flat_map(|step| &step.sources[slots.clone()])
                    .flat_map(|s| [s.0, s.1]),
            );
        }
        Key { kind: "pattern1", content }
    }

    /// A database with no entries yet.
    pub fn new(
        skeleton: &Skeleton,
        projection: &Projection,
        context: &Context,
        watch: Watch<'_>,
    ) -> Result<Self, Halt> {
        let coordinates = projection
            .blurs
            .iter()
            .map(|blur| Coordinate::new(skeleton, blur, &context.budget, watch));
        let mut coordinates = coordinates.collect::<Result<Vec<_>, _>>()?;
        coordinates.sort_by_key(|coordinate| std::cmp::Reverse(coordinate.len()));
        let (mut strides, mut entries) = (Vec::new(), 1usize);
        for coordinate in &coordinates {
            strides.push(entries);
            entries =
                entries.checked_mul(coordinate.len()).ok_or(Halt::Memory)?.next_multiple_of(16);
        }
        Ok(Self {
            coordinates,
            strides,
            entries,
            moves: skeleton.moves.len(),
            body: context.budget.zeroed(0)?,
        })
    }

    pub fn body(&self) -> &[u32] {
        &self.body
    }

    /// Takes a stored body. False if it does not fit.
    pub fn restore(&mut self, body: Held<u32>) -> bool {
        let fits = body.len() == self.entries / 16;
        self.body = body;
        fits
    }

    pub fn description(&self) -> String {
        let sizes: Vec<String> = self.coordinates.iter().map(|c| c.len().to_string()).collect();
        format!("a pattern database of {} entries, for {} moves", sizes.join(" x "), self.moves)
    }

    /// The values after a move, and the number of their entry.
    #[inline(always)]
    pub fn moved(
        &self,
        mut values: [u16; MOST_COORDINATES],
        step: usize,
    ) -> ([u16; MOST_COORDINATES], usize) {
        let mut entry = 0;
        for ((value, coordinate), stride) in
            values.iter_mut().zip(&self.coordinates).zip(&self.strides)
        {
            *value = coordinate.moves[usize::from(*value) * self.moves + step];
            entry += usize::from(*value) * stride;
        }
        (values, entry)
    }

    /// The distance of the state at `entry` in `body`, which is a move from one at `before`.
    #[inline(always)]
    pub fn distance(body: &[u32], entry: usize, before: u16) -> u16 {
        let stored = (body[entry / 16] >> (2 * (entry % 16))) as u16 & 3;
        // Of `before` and the numbers on either side, the one with this residue.
        (before + (stored + 3 - before % 3) % 3).wrapping_sub(1)
    }

    /// `None` if the state cannot reach the origin.
    pub fn measure(&self, skeleton: &Skeleton, state: &[Code]) -> Option<Cursor> {
        let (mut start, mut entry) = ([0; MOST_COORDINATES], 0);
        for ((value, coordinate), stride) in
            start.iter_mut().zip(&self.coordinates).zip(&self.strides)
        {
            *value = coordinate.value(skeleton, state)?;
            entry += usize::from(*value) * stride;
        }
        let stored = |entry: usize| (self.body[entry / 16] >> (2 * (entry % 16))) & 3;
        let (mut values, mut distance) = (start, 0u16);
        while entry != 0 {
            let lower = (stored(entry).checked_sub(1)? + 2) % 3 + 1;
            let mut moved = (0..self.moves).map(|step| self.moved(values, step));
            (values, entry) = moved.find(|&(_, entry)| stored(entry) == lower)?;
            distance = distance.checked_add(1)?;
        }
        Some(Cursor { values: start, distance })
    }
}
