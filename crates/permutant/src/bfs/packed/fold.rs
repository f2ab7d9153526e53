//! Symmetry on packed states: the least of a state's images stands for them all.
//!
//! Images are compared a cell at a time, and most lose at the first, so finding the least costs
//! about one look-up for each symmetry, and one whole image.

use std::collections::HashMap;
use std::ops::Range;

use crate::analysis::Symmetry;
use crate::perm::Change;
use crate::puzzle::{Label, Piece, Puzzle, State};
use crate::resources::{Budget, Reservation};
use crate::space::{Encoding, Spot};

/// The look-ups for a state grow with the group as the states shrink, so more would gain little.
const MOST_SYMMETRIES: usize = 128;
/// The entries that all the tables may have.
const MOST_ENTRIES: usize = 1 << 20;

/// Where one symmetry finds the piece for one cell, and the table of what it becomes.
#[derive(Clone, Copy)]
struct CellSource {
    word: u16,
    shift: u8,
    table: u32,
}

pub(super) struct Fold {
    /// Where the cells that symmetries rearrange lie, in cell order.
    targets: Vec<Spot>,
    /// For each word, the targets in it.
    by_word: Vec<Range<usize>>,
    /// The first source of each symmetry. The identity is first.
    firsts: Vec<u32>,
    /// For each symmetry and target.
    sources: Vec<CellSource>,
    tables: Vec<u32>,
    /// The bits of one field.
    mask: u64,
    /// For each word, the bits that belong to no target.
    idle: Vec<u64>,
    _memory: Reservation,
}

/// Room for the symmetries that still tie for the least image, by their first source.
struct TiedSymmetries {
    firsts: [u32; MOST_SYMMETRIES],
    fields: [u32; MOST_SYMMETRIES],
}

impl TiedSymmetries {
    const EMPTY: Self = Self { firsts: [0; MOST_SYMMETRIES], fields: [0; MOST_SYMMETRIES] };
}

impl Fold {
    /// `None` if nothing is symmetric about `start`, or the tables would not fit.
    pub fn new(
        puzzle: &Puzzle,
        encoding: &Encoding,
        start: &State,
        budget: &Budget,
    ) -> Option<Self> {
        let group = Symmetry::group(puzzle, Some(start), MOST_SYMMETRIES);
        let (fields, mask) = (&encoding.fields, encoding.fields.mask());
        group.get(1)?;
        let (mut sources, mut tables) = (Vec::new(), Vec::new());
        for symmetry in &group {
            let mut by_twist = HashMap::new();
            for &Change { from, twist, .. } in &symmetry.changes {
                let table = *by_twist.entry(twist).or_insert(tables.len());
                if table == tables.len() {
                    let end = Some(table + mask as usize + 1).filter(|&end| end <= MOST_ENTRIES)?;
                    tables.resize(end, 0);
                    for piece in pieces(puzzle) {
                        let image = encoding.field(symmetry.carry(puzzle, piece, twist));
                        tables[table + encoding.field(piece) as usize] = image as u32;
                    }
                }
                let Spot { word, shift } = fields.spot(from);
                sources.push(CellSource {
                    word: word as u16,
                    shift: shift as u8,
                    table: table as u32,
                });
            }
        }
        let targets: Vec<_> = group[0].changes.iter().map(|c| fields.spot(c.to)).collect();
        let mut idle = vec![u64::MAX; fields.words()];
        targets.iter().for_each(|&target| fields.set(&mut idle, target, 0));
        let before = |word: usize| targets.partition_point(|target| (target.word as usize) < word);
        let by_word = (0..fields.words()).map(|word| before(word)..before(word + 1)).collect();
        let firsts = (0..sources.len() as u32).step_by(targets.len()).collect();
        let bytes = size_of_val(&*sources) + size_of_val(&*tables);
        let _memory = budget.reserve(bytes as u64).ok()?;
        Some(Self { targets, by_word, firsts, sources, tables, mask, idle, _memory })
    }

    /// Appends the least image of each state.
    pub fn push_least(&self, batch: &[u64], least: &mut Vec<u64>) {
        let mut ties = TiedSymmetries::EMPTY;
        for state in batch.chunks_exact(self.idle.len()) {
            self.settle(state, &mut ties);
            self.push_image(ties.firsts[0] as usize, state, least);
        }
    }

    /// How many states these stand for.
    pub fn weigh(&self, batch: &[u64]) -> u64 {
        let (mut ties, order) = (TiedSymmetries::EMPTY, self.firsts.len());
        let states = batch.chunks_exact(self.idle.len());
        states.map(|state| (order / self.settle(state, &mut ties)) as u64).sum()
    }

    /// The number of symmetries.
    pub fn order(&self) -> usize {
        self.firsts.len()
    }

    /// Appends each image of `state`, perhaps several times, unless it comes after `cutoff` in the
    /// order in which `rank` puts fields.
    pub fn push_images<R: Ord>(
        &self,
        state: &[u64],
        cutoff: Option<&[u64]>,
        rank: impl Fn(u64) -> R,
        images: &mut Vec<u64>,
    ) {
        for first in self.firsts.iter().map(|&first| first as usize) {
            let is_after = |cutoff: &[u64]| {
                let mut pairs =
                    self.targets.iter().zip(&self.sources[first..]).map(|(at, from)| {
                        let bound = cutoff[at.word as usize] >> at.shift & self.mask;
                        (u64::from(self.field(*from, state)), bound)
                    });
                pairs.find(|(own, bound)| own != bound).is_some_and(|(a, b)| rank(a) > rank(b))
            };
            if !cutoff.is_some_and(is_after) {
                self.push_image(first, state, images);
            }
        }
    }

    #[inline(always)]
    fn field(&self, source: CellSource, state: &[u64]) -> u32 {
        let field = state[usize::from(source.word)] >> source.shift & self.mask;
        self.tables[source.table as usize + field as usize]
    }

    /// Leaves the symmetries that give the least image first in `ties`, and counts them.
    #[inline(always)]
    fn settle(&self, state: &[u64], ties: &mut TiedSymmetries) -> usize {
        let mut count = self.firsts.len();
        ties.firsts[..count].copy_from_slice(&self.firsts);
        for target in 0..self.targets.len() {
            let mut least = u32::MAX;
            for (field, &first) in ties.fields.iter_mut().zip(&ties.firsts[..count]) {
                *field = self.field(self.sources[first as usize + target], state);
                least = least.min(*field);
            }
            // Which of them tie is a toss-up, so this has no branch.
            for index in 0..std::mem::take(&mut count) {
                ties.firsts[count % MOST_SYMMETRIES] = ties.firsts[index % MOST_SYMMETRIES];
                count += usize::from(ties.fields[index % MOST_SYMMETRIES] == least);
            }
            if count == 1 {
                break;
            }
        }
        count
    }

    #[inline(always)]
    fn push_image(&self, first: usize, state: &[u64], images: &mut Vec<u64>) {
        if first == 0 {
            return images.extend_from_slice(state);
        }
        for ((&bits, &idle), cells) in state.iter().zip(&self.idle).zip(&self.by_word) {
            let (mut image, sources) = (bits & idle, &self.sources[first + cells.start..]);
            for (target, &source) in self.targets[cells.clone()].iter().zip(sources) {
                image |= u64::from(self.field(source, state)) << target.shift;
            }
            images.push(image);
        }
    }
}

/// Every label in every orientation.
fn pieces(puzzle: &Puzzle) -> impl Iterator<Item = Piece> {
    puzzle.pieces().labels.iter().enumerate().flat_map(|(label, info)| {
        (0..info.orientations).map(move |orientation| Piece { label: label as Label, orientation })
    })
}
