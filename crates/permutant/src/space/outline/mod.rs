//! What of a puzzle matters for one goal, as a byte for each slot.
//!
//! Pieces that neither the goal nor a rule tells apart are one kind, and orbits of which nothing
//! is asked are left out. The goal is then a short list of states. Kinds are numbered as the goal
//! first shows them, so targets that differ only by a renaming of pieces have the same outline.

mod encoder;
mod goals;
mod mover;
mod rules;
mod symmetry;

use std::collections::HashSet;
use std::ops::Range;

pub(crate) use encoder::Encoder;
pub(crate) use mover::Mover;
pub(crate) use rules::SlotRules;
pub(crate) use symmetry::OutlineSymmetry;

use num_traits::WrappingAdd;

use crate::analysis::{SlotMove, on_places};
use crate::perm::Perm;
use crate::puzzle::Move;
use crate::runtime::{ByteBlock, Weights};

/// Slots whose pieces can take each other's places. A piece's code is `turn * kinds + kind`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct OutlineOrbit {
    pub slots: Range<usize>,
    pub turns: usize,
    pub kinds: usize,
    /// For each code, the least that looks the same. Not every kind shows all its turns.
    pub looks: Vec<u8>,
}

impl OutlineOrbit {
    pub fn codes(&self) -> impl Iterator<Item = u8> + Clone + use<> {
        (0..=u8::MAX).take(self.looks.len())
    }

    /// `turns` must be fewer than the orbit's.
    #[inline]
    pub fn turned(&self, code: u8, turns: u8) -> u8 {
        let sum = usize::from(code) + usize::from(turns) * self.kinds;
        sum.min(sum.wrapping_sub(self.looks.len())) as u8
    }

    pub fn kind(&self, code: u8) -> usize {
        usize::from(code) % self.kinds
    }

    pub fn turn(&self, code: u8) -> u8 {
        (usize::from(code) / self.kinds) as u8
    }

    /// The turns that undo `turns`.
    pub fn back(&self, turns: u8) -> u8 {
        if turns == 0 { 0 } else { (self.turns - usize::from(turns)) as u8 }
    }

    /// Where a piece of a state puts which piece in the inverse state; see [`Outline::can_invert`].
    pub fn inverted(&self, slot: usize, code: u8) -> (usize, u8) {
        let first = self.slots.start;
        (first + self.kind(code), self.turned((slot - first) as u8, self.back(self.turn(code))))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct OutlineMove {
    pub id: Move,
    /// In the outline's unit.
    pub cost: u32,
    /// For each slot, the one whose piece it gets, and the turns added to that.
    pub sources: Vec<(u8, u8)>,
}

/// A state of it has [`Outline::width`] bytes, of which those after the slots are 0.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Outline {
    pub orbits: Vec<OutlineOrbit>,
    /// The searched moves, in move order.
    pub moves: Vec<OutlineMove>,
    /// The cost that divides those of all moves.
    pub unit: u64,
    /// In order, each by its least codes. There is at least one.
    pub goals: Vec<Vec<u8>>,
    pub rules: SlotRules,
    /// What each move does to the whole puzzle.
    pub effects: Vec<Perm>,
}

impl Outline {
    pub fn slots(&self) -> usize {
        self.orbits.last().map_or(0, |orbit| orbit.slots.end)
    }

    /// Whole vectors, with room for [`Weights`] to read beyond the last slot.
    pub fn width(&self) -> usize {
        (self.slots() + 3).next_multiple_of(size_of::<ByteBlock>())
    }

    pub fn orbit_of(&self, slot: usize) -> usize {
        self.orbits.partition_point(|orbit| orbit.slots.end <= slot)
    }

    pub fn cheapest(&self) -> u32 {
        self.moves.iter().map(|step| step.cost).min().unwrap_or(1)
    }

    /// The plain twin of [`Mover`].
    pub fn make(&self, step: &OutlineMove, state: &[u8], next: &mut [u8]) {
        for orbit in &self.orbits {
            let sources = &step.sources[orbit.slots.clone()];
            for (code, &(source, turns)) in next[orbit.slots.clone()].iter_mut().zip(sources) {
                *code = orbit.turned(state[usize::from(source)], turns);
            }
        }
    }

    pub fn moved(&self, step: &OutlineMove, state: &[u8]) -> Vec<u8> {
        let mut next = state.to_vec();
        self.make(step, state, &mut next);
        next
    }

    /// `state` by its least codes.
    pub fn plainly(&self, mut state: Vec<u8>) -> Vec<u8> {
        for OutlineOrbit { slots, looks, .. } in &self.orbits {
            state[slots.clone()].iter_mut().for_each(|code| *code = looks[usize::from(*code)]);
        }
        state
    }

    pub fn is_goal(&self, state: &[u8]) -> bool {
        self.goals.binary_search(&self.plainly(state.to_vec())).is_ok()
    }

    /// `weight` is given each of `slots`, and each code that can be there.
    pub fn weights<T: Copy + Default + WrappingAdd>(
        &self,
        slots: Range<usize>,
        weight: impl Fn(usize, u8) -> T,
    ) -> Weights<T> {
        let stride = self.orbits.iter().map(|orbit| orbit.looks.len()).max().unwrap_or(1);
        let codes: Vec<usize> =
            slots.clone().map(|slot| self.orbits[self.orbit_of(slot)].looks.len()).collect();
        Weights::new(slots.clone(), stride, |slot, code| {
            let can_be = usize::from(code) < codes[slot - slots.start];
            if can_be { weight(slot, code) } else { T::default() }
        })
    }

    /// The steps that undo the moves, under the same numbers.
    pub fn inverse_moves(&self) -> Vec<OutlineMove> {
        let inverse = |step: &OutlineMove| OutlineMove {
            sources: SlotMove::inverse_sources(self.spans(), &step.sources),
            ..*step
        };
        self.moves.iter().map(inverse).collect()
    }

    /// Whether each move is undone by one of the same cost.
    pub fn is_reversible(&self) -> bool {
        let moves: HashSet<_> = self.moves.iter().map(|step| (step.cost, &step.sources)).collect();
        self.inverse_moves().iter().all(|step| moves.contains(&(step.cost, &step.sources)))
    }

    /// Whether `orbit` holds a group element: its pieces all differ, and every goal has them in order.
    pub fn can_invert(&self, orbit: &OutlineOrbit) -> bool {
        let is_in_order = |goal: &Vec<u8>| {
            goal[orbit.slots.clone()].iter().map(|&code| usize::from(code)).eq(0..orbit.slots.len())
        };
        orbit.kinds == orbit.slots.len()
            && orbit.codes().eq(orbit.looks.iter().copied())
            && self.goals.iter().all(is_in_order)
    }

    /// The inverse of `state`, in the orbits that have one.
    pub fn inverse(&self, state: &[u8]) -> Vec<u8> {
        let mut inverse = state.to_vec();
        for orbit in self.orbits.iter().filter(|orbit| self.can_invert(orbit)) {
            for slot in orbit.slots.clone() {
                let (to, code) = orbit.inverted(slot, state[slot]);
                inverse[to] = code;
            }
        }
        inverse
    }

    pub fn on_places(&self, step: &OutlineMove) -> Perm {
        on_places(self.spans(), &step.sources)
    }

    /// The slots and the turns of each orbit.
    fn spans(&self) -> impl Iterator<Item = (Range<usize>, usize)> {
        self.orbits.iter().map(|orbit| (orbit.slots.clone(), orbit.turns))
    }
}
