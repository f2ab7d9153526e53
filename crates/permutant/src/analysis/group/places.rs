//! The group as permutations of places, a place being a slot at a turn. Unlike a skeleton, this
//! tells all pieces apart, and suits puzzles of thousands.

use std::collections::HashMap;
use std::ops::Range;

use super::{Group, Residue};
use crate::perm::{Transform, add_twists, is_odd};
use crate::puzzle::{Piece, Puzzle, State, Want};

/// The places of one orbit: those of its first slot, turn by turn, then those of the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Span {
    pub first: usize,
    pub slots: usize,
    pub turns: usize,
    /// Whether the moves are proved to make every cycle of three of its pieces.
    pub is_giant: bool,
}

impl Span {
    pub fn size(&self) -> usize {
        self.slots * self.turns
    }

    pub fn places(&self) -> Range<usize> {
        self.first..self.first + self.size()
    }

    /// A place, counted from the first of the span, after some more turns.
    #[inline]
    pub fn turned(&self, place: usize, turns: usize) -> usize {
        let turn = place % self.turns;
        place - turn + (turn + turns) % self.turns
    }

    /// The residue of giving each slot the content of a place, counted from the first of the span.
    pub fn residue(&self, sources: impl Iterator<Item = usize> + Clone) -> Residue {
        let twist = sources.clone().map(|place| place % self.turns).sum::<usize>() % self.turns;
        Residue { odd: is_odd(sources.map(|place| place / self.turns).collect()), twist }
    }
}

#[derive(Debug)]
pub(crate) struct Places {
    pub spans: Vec<Span>,
    /// The cells that no move touches.
    pub fixed: Vec<usize>,
    /// For each place, its point on each track, as a cell and a turn of that cell.
    points: Vec<Vec<(usize, u8)>>,
    /// For each cell, those of its turns that are the first points of places, with the places.
    of_cells: Vec<Vec<(u8, u16)>>,
    puzzle: Puzzle,
}

impl Places {
    /// `None` if there are too many to be numbered in 16 bits.
    pub fn of(group: &Group) -> Option<Self> {
        let (points, orbits) = (&group.anatomy.points, &group.anatomy.orbits);
        let fixed = orbits.fixed.iter().map(|&point| points.places[point as usize]);
        let mut this = Self {
            spans: Vec::new(),
            fixed: fixed.filter(|&(_, turn)| turn == 0).map(|(cell, _)| cell).collect(),
            points: Vec::new(),
            of_cells: vec![Vec::new(); points.puzzle.cells()],
            puzzle: points.puzzle.clone(),
        };
        for (orbit, &is_giant) in orbits.list.iter().zip(&group.spots.giants) {
            let (first, slots, turns) = (this.count(), orbit.slots, orbit.turns);
            this.spans.push(Span { first, slots, turns, is_giant });
            for place in 0..orbit.places() {
                let own: Vec<_> =
                    orbit.tracks.iter().map(|track| points.places[track[place] as usize]).collect();
                let number = u16::try_from(first + place + 1).ok()? - 1;
                this.of_cells[own[0].0].push((own[0].1, number));
                this.points.push(own);
            }
        }
        Some(this)
    }

    pub fn count(&self) -> usize {
        self.points.len()
    }

    /// The number of the span that has `place`.
    pub fn orbit_of(&self, place: u16) -> usize {
        self.spans.partition_point(|span| span.first <= place.into()) - 1
    }

    /// For each place, the one whose content it gets. `transform` must be in the group.
    pub fn sources(&self, transform: &Transform) -> Vec<u16> {
        let mut sources: Vec<u16> = (0..self.count() as u16).collect();
        for change in transform.changes() {
            let modulus = self.puzzle.pieces().cell_orientations[change.to];
            for &(turn, place) in &self.of_cells[change.to] {
                let turn = add_twists(turn, change.twist, modulus);
                let source = self.of_cells[change.from].iter().find(|other| other.0 == turn);
                sources[usize::from(place)] = source.map_or(place, |source| source.1);
            }
        }
        sources
    }

    /// The cells of a slot of `span`.
    pub fn cells(&self, span: &Span, slot: usize) -> impl Iterator<Item = usize> {
        let points = self.points[span.first + slot * span.turns..][..span.turns].iter().flatten();
        points.filter(|&&(_, turn)| turn == 0).map(|&(cell, _)| cell)
    }

    /// The points of the piece in `place`, each a cell and a turn of that cell: its own, and then those
    /// of its other turns.
    pub fn points(&self, place: usize) -> impl Iterator<Item = &[(usize, u8)]> {
        let span = &self.spans[self.orbit_of(place as u16)];
        (0..span.turns)
            .map(move |turn| &self.points[span.first + span.turned(place - span.first, turn)][..])
    }

    /// For each place, the least place of which `pattern` asks the same, at every turn.
    pub fn looks(&self, pattern: &[Want]) -> Vec<u16> {
        let wanted = |&(cell, turn): &(usize, u8)| {
            let turned = |piece| Want::Piece(self.puzzle.pieces().turned(piece, turn));
            pattern[cell].piece().map_or(pattern[cell], turned)
        };
        let mut looks = Vec::new();
        for span in &self.spans {
            let mut known = HashMap::new();
            for place in 0..span.size() {
                let turns = (0..span.turns).map(|turn| span.first + span.turned(place, turn));
                let wants = Vec::from_iter(turns.flat_map(|own| &self.points[own]).map(wanted));
                looks.push(*known.entry(wants).or_insert((span.first + place) as u16));
            }
        }
        looks
    }

    /// A row for each slot of `span`. For each place, it has the number of the slot's cells that
    /// would differ from `pattern` if the slot got what `start` has in that place.
    pub fn misfits(&self, span: &Span, start: &State, pattern: &[Want]) -> Vec<u8> {
        let shown =
            |&(cell, turn): &(usize, u8)| self.puzzle.pieces().turned(start.pieces[cell], turn);
        let points = &self.points[span.places()];
        let mut misfits = vec![0u8; span.slots * span.size()];
        for (turn, track) in (0..span.turns).flat_map(|t| (0..points[0].len()).map(move |k| (t, k)))
        {
            let arriving = |place| shown(&points[span.turned(place, turn)][track]);
            let pieces: Vec<Piece> = (0..span.size()).map(arriving).collect();
            for (slot, row) in misfits.chunks_mut(span.size()).enumerate() {
                let (cell, 0) = points[slot * span.turns + turn][track] else { continue };
                for (count, &piece) in row.iter_mut().zip(&pieces) {
                    *count = count.saturating_add(u8::from(!pattern[cell].accepts(piece)));
                }
            }
        }
        misfits
    }
}
