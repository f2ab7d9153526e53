//! The depth-first search of one phase.

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::coordinate::{Coordinate, Region};
use super::plan::MOST_TABLES;
use crate::puzzle::Move;
use crate::resources::{Held, Quota, Stop};

pub(super) const MOST_POINTS: usize = 64;
const EXHAUSTED: usize = 1 << 17;

#[derive(Clone, Copy)]
pub(super) struct Position {
    pub shape: usize,
    pub element: [u8; MOST_POINTS],
    /// For each coordinate of the phase.
    pub values: [u32; MOST_TABLES],
}

/// Takes the moves that end a phase, and says whether the search is over.
type AtEnd<'a> = dyn FnMut(&Position, &mut Vec<Move>, &mut Quota<'_>) -> Result<bool, Stop> + 'a;

pub(super) struct Phase<'a> {
    region: &'a Region,
    pub coordinates: Vec<&'a Coordinate>,
    is_redundant: &'a [Vec<bool>],
    /// Hashes of positions that have been searched in full, each with the moves that were left. Many
    /// sequences do the same without a redundant pair.
    exhausted: Held<u64>,
}

impl<'a> Phase<'a> {
    pub fn new(
        region: &'a Region,
        coordinates: Vec<&'a Coordinate>,
        is_redundant: &'a [Vec<bool>],
        quota: &Quota<'_>,
    ) -> Result<Self, Stop> {
        Ok(Self { region, coordinates, is_redundant, exhausted: quota.budget.zeroed(EXHAUSTED)? })
    }

    pub fn estimate(&self, Position { shape, values, .. }: &Position) -> usize {
        let shapes = self.region.edges.len();
        let each = self.coordinates.iter().zip(values);
        let distances = each.map(|(own, &value)| own.distances[value as usize * shapes + shape]);
        distances.max().unwrap_or(0).into()
    }

    /// Extends `path` in each way that ends the phase in just `left` moves more, and no sooner.
    pub fn descend(
        &mut self,
        from: &Position,
        left: usize,
        path: &mut Vec<Move>,
        at_end: &mut AtEnd<'_>,
        quota: &mut Quota<'_>,
    ) -> Result<bool, Stop> {
        let hash = xxh3_64_with_seed(&from.element, (from.shape << 8 | left) as u64);
        let slot = hash as usize % EXHAUSTED;
        if self.exhausted[slot] == hash || (left == 1 && self.estimate(from) == 0) {
            return Ok(false);
        } else if left == 0 {
            return at_end(from, path, quota);
        }
        let (Region { edges, elements, .. }, mut to) = (self.region, *from);
        let is_redundant = path.last().map(|last| &self.is_redundant[last.index()][..]);
        let (shapes, width) = (edges.len(), elements.len());
        quota.spend(3 * edges[from.shape].len() + 60)?;
        'edges: for edge in &edges[from.shape] {
            if is_redundant.is_some_and(|row| row[edge.step.index()]) {
                continue;
            }
            to.shape = edge.to as usize;
            for (index, own) in self.coordinates.iter().enumerate() {
                let value = own.next[from.values[index] as usize * width + edge.element as usize];
                if usize::from(own.distances[value as usize * shapes + to.shape]) >= left {
                    continue 'edges;
                }
                to.values[index] = value;
            }
            let made = &elements[edge.element as usize];
            for (to, &from) in to.element.iter_mut().zip(&from.element[..made.len()]) {
                *to = made[usize::from(from)] as u8;
            }
            path.push(edge.step);
            let is_over = self.descend(&to, left - 1, path, at_end, quota)?;
            path.pop();
            if is_over {
                return Ok(true);
            }
        }
        self.exhausted[slot] = hash;
        Ok(false)
    }
}
