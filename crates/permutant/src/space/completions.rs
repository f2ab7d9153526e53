//! The full arrangements that a goal with `?`, free orientations or wildcards stands for.

use std::ops::Range;

use super::Space;
use super::encoding::{Alphabet, Encoding, GoalTest, MaskedPattern};
use super::fields::PieceClass;

use crate::perm::{ColdSort, DisjointSets, identity};
use crate::puzzle::{Action, Puzzle, State};

/// For each cell, a number that it shares with the cells that its pieces can visit.
#[derive(Debug)]
pub(crate) struct Orbits(Vec<u32>);

impl Orbits {
    /// The orbits of the searched moves.
    pub fn of(puzzle: &Puzzle) -> Self {
        let cells = puzzle.cells();
        let mut sets = DisjointSets(identity(cells));
        for (_, rule) in puzzle.moves().searched() {
            match rule.action {
                Action::Permute(ref transform) => {
                    transform.changes().iter().for_each(|change| sets.join(change.from, change.to));
                }
                Action::Slide { from, to } => sets.join(from, to),
                Action::Shift(..)
                | Action::Glide(..)
                | Action::Tilt(_)
                | Action::Transfer { .. } => return Self::whole(puzzle),
                Action::Step(direction) | Action::Line(direction, _) => {
                    let edge = |cell| Some((cell, puzzle.board()?.beside(cell, direction)?));
                    (0..cells).filter_map(edge).for_each(|(a, b)| sets.join(a, b));
                }
            }
        }
        Self(sets.into_least())
    }

    pub fn holding(&self, cell: usize) -> u32 {
        self.0[cell]
    }

    /// One orbit of all cells, which lets any piece lie wherever it fits.
    pub fn whole(puzzle: &Puzzle) -> Self {
        Self(vec![0; puzzle.cells()])
    }
}

/// The pieces that each orbit holds, which no move changes: `(orbit, class, count)`, sorted.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Stock(Vec<(u32, PieceClass, u32)>);

impl Stock {
    pub fn of(state: &State, orbits: &Orbits, encoding: &Encoding) -> Self {
        let pieces = state.pieces.iter().zip(&orbits.0);
        let mut kinds: Vec<_> = pieces.map(|(p, &o)| (o, encoding.class(p.label), 1)).collect();
        kinds.cold_sort();
        kinds.dedup_by(|kind, kept| {
            let alike = (kind.0, kind.1) == (kept.0, kept.1);
            kept.2 += u32::from(alike);
            alike
        });
        Self(kinds)
    }

    /// The ways to arrange and turn the pieces within their orbits; infinite if there are too many.
    pub fn arrangements(&self, alphabet: &Alphabet) -> f64 {
        let mut ways = 1.0;
        for orbit in self.0.chunk_by(|a, b| a.0 == b.0) {
            let pieces = orbit
                .iter()
                .flat_map(|&(_, class, count)| (1..=count).map(move |nth| (class, nth)));
            for ((class, nth), placed) in pieces.zip(1u32..) {
                let turns = f64::from(alphabet.orientations[class as usize]);
                ways *= turns * f64::from(placed) / f64::from(nth);
            }
        }
        ways
    }

    fn kinds_in(&self, orbit: u32) -> Range<usize> {
        self.0.partition_point(|k| k.0 < orbit)..self.0.partition_point(|k| k.0 <= orbit)
    }

    /// One past the last kind stands for any that the orbit lacks.
    fn kind(&self, orbit: u32, class: PieceClass) -> usize {
        self.0.binary_search_by_key(&(orbit, class), |k| (k.0, k.1)).unwrap_or(self.0.len())
    }
}

/// What one step of [`Completions`] gave.
pub(crate) enum Completed<'a> {
    Found(&'a [u64]),
    Working,
    Finished,
}

/// A cell while the backtracking fills it.
struct OpenCell {
    cell: usize,
    /// The kinds that its orbit holds.
    kinds: Range<usize>,
    wanted: Option<usize>,
    /// The next kind and orientation to try.
    next: (usize, u8),
    /// The kind that it holds, and whether that misses the pattern.
    held: Option<(usize, bool)>,
}

/// Backtracks over the arrangements of a [`Stock`] that a [`GoalTest`] accepts, in steps of bounded
/// work, so that a caller can give up on a goal that has too many. Forbidden arrangements are
/// included, and one that matches several patterns comes once for each.
pub(crate) struct Completions<'a> {
    encoding: &'a Encoding,
    cell_orientations: &'a [u8],
    orbits: &'a Orbits,
    stock: &'a Stock,
    patterns: &'a [MaskedPattern],
    wildcards: usize,
    /// Empty between patterns.
    slots: Vec<OpenCell>,
    depth: usize,
    /// For each kind, the pieces left less the unfilled cells that want one.
    spare: Vec<i64>,
    left: Vec<u32>,
    /// The cells that miss the pattern, and those that must for lack of the piece that they want.
    /// Keeping this within the wildcards leaves the backtracking no dead ends.
    misses: usize,
    state: Vec<u64>,
}

impl<'a> Completions<'a> {
    pub fn new(
        puzzle: &'a Puzzle,
        encoding: &'a Encoding,
        target: &'a GoalTest,
        orbits: &'a Orbits,
        stock: &'a Stock,
    ) -> Self {
        Self {
            encoding,
            cell_orientations: &puzzle.pieces().cell_orientations,
            orbits,
            stock,
            patterns: &target.patterns,
            wildcards: target.wildcards,
            slots: Vec::new(),
            depth: 0,
            spare: Vec::new(),
            left: Vec::new(),
            misses: 0,
            state: vec![0; encoding.fields.words()],
        }
    }

    pub fn step(&mut self) -> Completed<'_> {
        let Some(pattern) = self.patterns.first() else { return Completed::Finished };
        if self.slots.is_empty() {
            self.begin(pattern);
            return Completed::Working;
        }
        if let Some((kind, missed)) = self.slots[self.depth].held.take() {
            self.left[kind] += 1;
            self.change_spare(kind, 1);
            self.misses -= usize::from(missed);
        }
        let OpenCell { cell, ref kinds, next: (kind, orientation), .. } = self.slots[self.depth];
        if kind >= kinds.end {
            self.leave();
            return Completed::Working;
        }
        let class = self.stock.0[kind].1;
        let shown = self.encoding.alphabet.orientations[class as usize];
        let usable = self.left[kind] > 0 && self.cell_orientations[cell].is_multiple_of(shown);
        let turns_again = usable && orientation + 1 < shown;
        self.slots[self.depth].next =
            if turns_again { (kind, orientation + 1) } else { (kind + 1, 0) };
        if !usable {
            return Completed::Working;
        }
        let fields = &self.encoding.fields;
        let (spot, field) = (fields.spot(cell), fields.join(class, orientation));
        let missed = field & fields.get(&pattern.masks, spot) != fields.get(&pattern.values, spot);
        fields.set(&mut self.state, spot, field);
        self.slots[self.depth].held = Some((kind, missed));
        self.left[kind] -= 1;
        self.change_spare(kind, -1);
        self.misses += usize::from(missed);
        if self.misses > self.wildcards {
            Completed::Working
        } else if self.depth + 1 == self.slots.len() {
            Completed::Found(&self.state)
        } else {
            self.depth += 1;
            self.enter();
            Completed::Working
        }
    }

    fn begin(&mut self, pattern: &MaskedPattern) {
        let fields = &self.encoding.fields;
        self.left = self.stock.0.iter().map(|kind| kind.2).chain([0]).collect();
        self.spare = self.left.iter().copied().map(i64::from).collect();
        self.misses = 0;
        for (cell, &orbit) in self.orbits.0.iter().enumerate() {
            let spot = fields.spot(cell);
            let class = fields.split(fields.get(&pattern.values, spot)).0;
            let wanted =
                (fields.get(&pattern.masks, spot) != 0).then(|| self.stock.kind(orbit, class));
            if let Some(kind) = wanted {
                self.change_spare(kind, -1);
            }
            self.slots.push(OpenCell { cell, kinds: 0..0, wanted, next: (0, 0), held: None });
        }
        // Cells that few pieces fit choose first, lest the others take those pieces.
        self.slots.cold_sort_by_key(|slot| self.cell_orientations[slot.cell]);
        if self.misses > self.wildcards { self.end() } else { self.enter() }
    }

    fn end(&mut self) {
        self.slots.clear();
        self.patterns = &self.patterns[1..];
    }

    fn enter(&mut self) {
        let OpenCell { cell, wanted, .. } = self.slots[self.depth];
        let kinds = match wanted {
            // With no miss to spare, another piece will do only if the wanted one is short.
            Some(kind) if self.misses == self.wildcards && self.spare[kind] >= 0 => kind..kind + 1,
            _ => self.stock.kinds_in(self.orbits.0[cell]),
        };
        self.slots[self.depth].next = (kinds.start, 0);
        self.slots[self.depth].kinds = kinds;
        if let Some(kind) = wanted {
            self.change_spare(kind, 1);
        }
    }

    fn leave(&mut self) {
        if let Some(kind) = self.slots[self.depth].wanted {
            self.change_spare(kind, -1);
        }
        match self.depth.checked_sub(1) {
            Some(depth) => self.depth = depth,
            None => self.end(),
        }
    }

    fn change_spare(&mut self, kind: usize, change: i64) {
        let shortage = |spare: i64| (-spare).max(0) as usize;
        self.misses -= shortage(self.spare[kind]);
        self.spare[kind] += change;
        self.misses += shortage(self.spare[kind]);
    }

    /// Hands `take` those that `space` allows, about `words` at a time, and now and then fewer or none.
    pub fn pour<E>(
        mut self,
        space: &Space,
        words: usize,
        mut take: impl FnMut(&[u64]) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut batch = Vec::new();
        for steps in 1usize.. {
            match self.step() {
                Completed::Found(state) if !space.forbids(state) => {
                    space.push_variants(state, &mut batch)
                }
                Completed::Finished => break,
                _ => {}
            }
            if batch.len() >= words || steps % (1 << 14) == 0 {
                take(&batch)?;
                batch.clear();
            }
        }
        take(&batch)
    }
}
