//! A coordinate follows a few pieces, and numbers the ways in which they can lie.

use hashbrown::HashMap;
use serde::{Deserialize, Serialize};

use super::super::element::scatter;
use super::subgroups::{StepSet, StepSpace, Subgroup};
use crate::perm::{Chain, members};
use crate::resources::{Halt, Quota, Stop};

/// More values than the estimate allowed for.
const MOST_VALUES: usize = 1 << 23;
/// So many equal pairs among the samples tell a size to within a tenth.
const ENOUGH_PAIRS: u32 = 200;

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
        let (mut counts, mut places) = (HashMap::<u64, u32>::new(), Vec::new());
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
        let (mut values, mut moved) =
            (HashMap::<u64, u32>::from([(self.key(&mut states), 0)]), states.clone());
        let (mut memory, mut value, mut keys) = (quota.budget.reserve(0)?, 0, Vec::new());
        while value < values.len() {
            let is_known = value * steps.len() < body.len();
            if !is_known {
                let waiting = if values.len() > 1 << 17 { 30 } else { 0 };
                quota.spend(steps.len() * (self.steps_for_a_key() + waiting))?;
            }
            if value % 1024 == 0 {
                quota.deadline.check()?;
                let each = 8 * steps.len() + 2 * width + 60;
                memory.resize((each * (values.len() + 1024 * steps.len())) as u64)?;
            }
            if values.len() > MOST_VALUES {
                return Err(Halt::Memory.into());
            }
            // All the keys come first, so that their look-ups overlap.
            let (first, mut count) = (moved.len(), values.len() as u32);
            keys.clear();
            for (column, &step) in steps.iter().enumerate() {
                if !is_known || body[value * steps.len() + column] == count {
                    let at = moved.len();
                    moved.extend(&states[value * width..][..width]);
                    space.steps[step].apply(&mut moved[at..]);
                    keys.push(self.key(&mut moved[at..]));
                    count += 1;
                }
            }
            for (&key, state) in keys.iter().zip(moved[first..].chunks(width)) {
                let count = values.len() as u32;
                let next = *values.entry(key).or_insert_with(|| {
                    states.extend(state);
                    count
                });
                body.extend((!is_known).then_some(next));
            }
            moved.clear();
            value += 1;
        }
        let mut values = Vec::from_iter(values);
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
