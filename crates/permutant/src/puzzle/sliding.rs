//! What the moves of [shaped pieces](super::shapes) do, and where a piece may have come from. Like
//! `apply`, this is written to be obviously right.

use super::setup::Metric;
use super::shapes::{Mover, Offset, Role, Shapes, Stride};
use super::{Direction, Label, Piece, Pieces, State};
use crate::perm::ColdSort;

const BLOCKED: &str = "the piece cannot get there";
const LOST: &str = "a piece would fall into a hole that is not for it";

/// The cells that a piece may have had, or none if it was off the board.
type Origins = (Label, Vec<Vec<usize>>);

impl Shapes {
    pub(super) fn shift(
        &self,
        state: &mut State,
        mover: Mover,
        by: Offset,
    ) -> Result<(), &'static str> {
        let cells = self.lift(state, mover)?;
        let end = self.shifted(cells[0], by).ok_or(BLOCKED)?;
        let is_open =
            |way: &Direction| self.metric == Metric::Piece || way.offset() == by.map(i16::signum);
        let (mut reached, mut next) = (vec![cells], 0);
        while let Some(cells) = reached.get(next).cloned() {
            for way in Direction::ALL.into_iter().filter(is_open) {
                match self.stride_among(state, mover.label, &cells, way) {
                    Stride::To(cells) if cells[0] == end => {
                        self.put(state, mover.label, &cells);
                        return Ok(());
                    }
                    Stride::To(cells) if !reached.contains(&cells) => reached.push(cells),
                    Stride::Falls if self.shifted(cells[0], way.offset()) == Some(end) => {
                        return Ok(());
                    }
                    _ => {}
                }
            }
            next += 1;
        }
        Err(BLOCKED)
    }

    pub(super) fn glide(
        &self,
        state: &mut State,
        mover: Mover,
        way: Direction,
    ) -> Result<(), &'static str> {
        let (mut cells, mut has_moved) = (self.lift(state, mover)?, false);
        loop {
            match self.stride_among(state, mover.label, &cells, way) {
                Stride::To(next) => (cells, has_moved) = (next, true),
                Stride::Falls => return Ok(()),
                Stride::Lost => return Err(LOST),
                Stride::Stopped => break,
            }
        }
        self.put(state, mover.label, &cells);
        has_moved.then_some(()).ok_or("the piece cannot go that way")
    }

    /// All the pieces that can go one cell do so together, until none can. A tilt that moves nothing can be made too.
    pub(super) fn tilt(&self, state: &mut State, way: Direction) -> Result<(), &'static str> {
        loop {
            let strides = self
                .pieces(state)
                .into_iter()
                .map(|(label, cells)| (label, self.stride(label, &cells, way), cells));
            let mut going = Vec::from_iter(strides);
            let mut staying = state.clone();
            going.iter().for_each(|own| self.clear(&mut staying, &own.2));
            let is_stopped = |stride: &Stride, staying: &State| match stride {
                Stride::To(cells) => !self.is_free(staying, cells),
                other => matches!(other, Stride::Stopped),
            };
            while let Some(index) = going.iter().position(|own| is_stopped(&own.1, &staying)) {
                let (label, _, cells) = going.swap_remove(index);
                self.put(&mut staying, label, &cells);
            }
            if going.is_empty() {
                return Ok(());
            }
            *state = staying;
            for (label, stride, _) in going {
                match stride {
                    Stride::To(cells) => self.put(state, label, &cells),
                    Stride::Lost => return Err(LOST),
                    Stride::Falls | Stride::Stopped => {}
                }
            }
        }
    }

    /// States among which are all that become `state` when one piece, or with no `mover` any of
    /// them, goes `by` so far, or with `again` any multiple of that.
    pub(super) fn retreats(
        &self,
        state: &State,
        mover: Option<Mover>,
        (by, again): (Offset, bool),
        pieces: &Pieces,
    ) -> Vec<State> {
        let behind = |label: Label, first: usize| {
            let back = |&cell: &usize| self.shifted(cell, by.map(|amount| -amount));
            let firsts =
                std::iter::successors(back(&first), back).take(if again { usize::MAX } else { 1 });
            firsts.filter_map(move |first| self.lying(self.slider(label)?, first))
        };
        let present = self.pieces(state);
        let mut all: Vec<Origins> = Vec::new();
        for (label, cells) in &present {
            all.push((
                *label,
                [cells.clone()].into_iter().chain(behind(*label, cells[0])).collect(),
            ));
        }
        for (label, info) in (0..).zip(&pieces.labels) {
            let takes = |&cell: &usize| matches!(&self.roles[usize::from(self.background[cell].label)], Role::Hole(taken) if taken.contains(&label));
            let fallen = (0..state.pieces.len()).filter(takes).flat_map(|hole| behind(label, hole));
            let origins = Vec::from_iter([Vec::new()].into_iter().chain(fallen));
            let missing = info.count
                - state.pieces.iter().filter(|own| own.label == label).count().min(info.count);
            all.extend(std::iter::repeat_n(
                (label, origins),
                if self.slider(label).is_some() { missing } else { 0 },
            ));
        }
        let Some(mover) = mover else { return self.assemblies(&all) };
        let mut states = Vec::new();
        for (label, origins) in all.iter().filter(|own| own.0 == mover.label) {
            let mut rest = state.clone();
            self.clear(&mut rest, &origins[0]);
            states.extend(origins[1..].iter().filter_map(|cells| self.with(&rest, *label, cells)));
        }
        states
    }

    /// Every way to give each piece one of its origins.
    fn assemblies(&self, all: &[Origins]) -> Vec<State> {
        all.iter().fold(vec![State::new(self.background.clone())], |states, (label, origins)| {
            let placed = states.iter().flat_map(|state| {
                origins.iter().filter_map(|cells| self.with(state, *label, cells))
            });
            let mut states = Vec::from_iter(placed);
            states.cold_sort();
            states.dedup();
            states
        })
    }

    /// `state` with one more piece, if there is room.
    pub fn with(&self, state: &State, label: Label, cells: &[usize]) -> Option<State> {
        let mut state = self.is_free(state, cells).then(|| state.clone())?;
        self.put(&mut state, label, cells);
        Some(state)
    }

    /// Takes the piece off the board, and gives its cells.
    fn lift(
        &self,
        state: &mut State,
        Mover { label, cell }: Mover,
    ) -> Result<Vec<usize>, &'static str> {
        let is_own =
            |&at: &usize| state.pieces[at].label == label && cell.is_none_or(|cell| cell == at);
        let mut cells = Vec::from_iter((0..state.pieces.len()).filter(is_own));
        cells.cold_sort_by_key(|&cell| self.places[cell]);
        self.clear(state, &cells);
        Some(cells).filter(|cells| !cells.is_empty()).ok_or("the piece is not there")
    }

    fn stride_among(&self, state: &State, label: Label, cells: &[usize], way: Direction) -> Stride {
        match self.stride(label, cells, way) {
            Stride::To(cells) if !self.is_free(state, &cells) => Stride::Stopped,
            stride => stride,
        }
    }

    fn is_free(&self, state: &State, cells: &[usize]) -> bool {
        cells.iter().all(|&cell| state.pieces[cell] == self.background[cell])
    }

    pub fn clear(&self, state: &mut State, cells: &[usize]) {
        cells.iter().for_each(|&cell| state.pieces[cell] = self.background[cell]);
    }

    fn put(&self, state: &mut State, label: Label, cells: &[usize]) {
        cells.iter().for_each(|&cell| state.pieces[cell] = Piece { label, orientation: 0 });
    }
}
