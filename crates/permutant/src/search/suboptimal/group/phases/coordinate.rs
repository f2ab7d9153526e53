//! A coordinate follows a few pieces, and numbers the ways in which they can lie.

use hashbrown::HashMap;
use serde::{Deserialize, Serialize};

use super::super::element::scatter;
use super::subgroups::{SAMPLES, StepSet, StepSpace, Subgroup};
use crate::bfs::StateSet;
use crate::perm::{Chain, members};
use crate::resources::{Halt, Quota, Stop};

/// More values than the estimate allowed for.
const MOST_VALUES: usize = 1 << 23;
/// So many equal pairs among the samples tell a size to within a tenth.
const ENOUGH_PAIRS: u32 = 200;
/// The values whose successors are looked up together.
const BATCH: usize = 32;

/// Some pieces, each with a colour. Those of one colour are not told apart.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Coordinate {
    /// Each piece by its home, with a weight that stands for its colour.
    pub pieces: Vec<(u8, u64)>,
    /// Nor are the renamings of pieces told apart that these levels of stabiliser chains make.
    levels: Vec<RenamingLevel>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct RenamingLevel {
    /// The first of the pieces that it renames, and its base among them.
    first: usize,
    base: usize,
    representatives: Vec<Vec<u8>>,
}

impl Coordinate {
    pub fn coloured(pieces: impl IntoIterator<Item = (u8, u8)>) -> Self {
        let pieces = pieces.into_iter().map(|(home, colour)| (home, scatter(colour.into()) | 1));
        Self { pieces: pieces.collect(), levels: Vec::new() }
    }

    /// The cosets of `chain`, a group on the pieces with these `homes`.
    pub fn cosets(homes: &[u8], chain: &Chain) -> Self {
        let level = |(base, all): (u32, &[Vec<u32>])| RenamingLevel {
            first: 0,
            base: base as usize,
            representatives: all.iter().map(|p| p.iter().map(|&to| to as u8).collect()).collect(),
        };
        let levels = chain.transversals().map(level).collect();
        Self { levels, ..Self::coloured(homes.iter().map(|&home| (home, home))) }
    }

    /// Tells apart what either does.
    pub fn joined(&self, other: &Self) -> Self {
        let (mut this, first) = (self.clone(), self.pieces.len());
        let renamed = |&(home, weight): &(u8, u64)| (home, scatter(weight ^ first as u64) | 1);
        this.pieces.extend(other.pieces.iter().map(renamed));
        let shifted =
            |own: &RenamingLevel| RenamingLevel { first: first + own.first, ..own.clone() };
        this.levels.extend(other.levels.iter().map(shifted));
        this
    }

    /// Where its own pieces are.
    pub fn places<'a>(&'a self, positions: &'a [u8]) -> impl Iterator<Item = u8> + 'a {
        self.pieces.iter().map(|&(home, _)| positions[usize::from(home)])
    }

    /// A hash of the value that it has with its pieces in `places`, which it may rename. A clash would
    /// only cost solutions, as each is checked.
    #[inline]
    pub fn key(&self, places: &mut [u8]) -> u64 {
        for RenamingLevel { first, base, representatives } in &self.levels {
            let own = &mut places[*first..][..representatives[0].len()];
            let mut before = [0; 256];
            before[..own.len()].copy_from_slice(own);
            let least = representatives.iter().min_by_key(|p| before[usize::from(p[*base])]);
            for (place, &piece) in own.iter_mut().zip(least.into_iter().flatten()) {
                *place = before[usize::from(piece)];
            }
        }
        let term = |(&(_, weight), &place): (&(u8, u64), &u8)| {
            weight.wrapping_mul(PLACE_HASHES[usize::from(place)])
        };
        self.pieces.iter().zip(&*places).map(term).fold(0, u64::wrapping_add)
    }

    fn steps_for_a_key(&self) -> usize {
        20 + self.pieces.len() * (1 + 2 * self.levels.len())
    }

    /// About the binary logarithm of the values that `group` gives it, by how often samples agree.
    pub fn bits(&self, group: &Subgroup, quota: &mut Quota<'_>) -> Result<f64, Stop> {
        let (mut counts, mut places) = (HashMap::<u64, u32>::with_capacity(SAMPLES), Vec::new());
        let (mut taken, mut pairs) = (0, 0);
        for sample in group.samples() {
            places.clear();
            places.extend(self.places(sample));
            let count = counts.entry(self.key(&mut places)).or_default();
            (taken, pairs, *count) = (taken + 1, pairs + *count, *count + 1);
            if pairs >= ENOUGH_PAIRS && taken >= 64 {
                break;
            }
        }
        quota.spend(taken * self.steps_for_a_key())?;
        Ok(((taken * (taken - 1) / 2) as f64 / f64::from(pairs)).log2())
    }

    /// Numbers its values, the solved one first. `body` gets a row for each, with the value after each
    /// step of `set`; then each key in two halves with its value, in order; and last their count. It goes
    /// on from the rows that `body` has.
    pub fn enumerate(
        &self,
        space: &StepSpace,
        set: StepSet,
        body: &mut Vec<u32>,
        quota: &mut Quota<'_>,
    ) -> Result<(), Stop> {
        let (steps, width) = (Vec::from_iter(members(set)), self.pieces.len());
        let mut states = Vec::from_iter(self.pieces.iter().map(|piece| piece.0));
        let (mut values, mut keys) = (StateSet::new(1, quota.budget)?, vec![self.key(&mut states)]);
        // Moves the last state, and gives its key.
        let advance = |all: &mut Vec<u8>, step: usize| {
            let start = all.len() - width;
            space.steps[step].apply(&mut all[start..]);
            self.key(&mut all[start..])
        };
        for (at, &value) in body.iter().enumerate() {
            if value as usize == keys.len() {
                states.extend_from_within(at / steps.len() * width..(at / steps.len() + 1) * width);
                keys.push(advance(&mut states, steps[at % steps.len()]));
                if value % 4096 == 0 {
                    quota.deadline.check()?;
                }
            }
        }
        values.insert_all(&keys, quota.deadline)?;
        let (mut memory, mut moved) = (quota.budget.reserve(0)?, Vec::new());
        while body.len() < values.len() * steps.len() {
            let (known, first) = (body.len(), body.len() / steps.len());
            let count = BATCH.min(values.len() - first);
            quota.spend(count * steps.len() * self.steps_for_a_key())?;
            memory.resize(((8 * steps.len() + 2 * width + 40) * values.len()) as u64)?;
            if values.len() > MOST_VALUES {
                return Err(Halt::Memory.into());
            }
            keys.clear();
            moved.clear();
            for state in states[first * width..][..count * width].chunks(width) {
                for &step in &steps {
                    moved.extend_from_slice(state);
                    keys.push(advance(&mut moved, step));
                }
            }
            values.number_all(&keys, body, quota.deadline)?;
            for (&value, state) in body[known..].iter().zip(moved.chunks(width)) {
                if value as usize * width == states.len() {
                    states.extend_from_slice(state);
                }
            }
        }
        let mut values = Vec::from_iter(values.states(0..values.len()).iter().copied().zip(0..));
        values.sort_unstable();
        body.extend(
            values.iter().flat_map(|&(key, value)| [(key >> 32) as u32, key as u32, value]),
        );
        body.push(values.len() as u32);
        Ok(())
    }
}

static PLACE_HASHES: [u64; 256] = {
    let (mut hashes, mut place) = ([0; 256], 0);
    while place < 256 {
        hashes[place] = scatter(1000 + place as u64);
        place += 1;
    }
    hashes
};

/// What [`Coordinate::enumerate`] has written.
#[derive(Clone, Copy)]
pub(super) struct MoveTable<'a> {
    pub rows: &'a [u32],
    keys: &'a [[u32; 3]],
}

impl<'a> MoveTable<'a> {
    pub fn of(body: &'a [u32]) -> Self {
        let end = body.len() - 1;
        let (rows, keys) = body[..end].split_at(end - 3 * body[end] as usize);
        Self { rows, keys: keys.as_chunks().0 }
    }

    pub fn values(&self) -> usize {
        self.keys.len()
    }

    pub fn value(&self, key: u64) -> Option<u32> {
        let own = |entry: &[u32; 3]| u64::from(entry[0]) << 32 | u64::from(entry[1]);
        Some(self.keys[self.keys.binary_search_by_key(&key, own).ok()?][2])
    }
}
