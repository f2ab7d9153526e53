//! Forbidden states and blocks, on the states of an outline.

use super::OutlineOrbit;
use crate::analysis::{Code, Skeleton};
use crate::puzzle::{Block, Label};

/// A slot, and for each code whether it counts there.
type Condition = (usize, [bool; 256]);

#[inline(always)]
fn meets(state: &[u8], (slot, codes): &Condition) -> bool {
    codes[usize::from(state[*slot])]
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct SlotRules {
    /// A state is forbidden if it meets one of the first, or all the conditions of one of the second.
    simple: Vec<Condition>,
    forbidden: Vec<Vec<Condition>>,
    /// For each block, its size, and for each slot and code how much of the block that is.
    blocks: Vec<(usize, Vec<Vec<usize>>)>,
    /// For each move, the slots that it moves or turns.
    touched: Vec<Vec<usize>>,
}

impl SlotRules {
    /// Under rules, an outline has all the slots of its skeleton. `examples` has, for each orbit and
    /// code of the outline, a code of the skeleton.
    pub(super) fn new(
        skeleton: &Skeleton,
        examples: &[Vec<Code>],
        orbits: &[OutlineOrbit],
    ) -> Self {
        let examples = |slot: usize| &examples[orbits.partition_point(|o| o.slots.end <= slot)];
        let (origin, slots) = (skeleton.decode(&skeleton.origin), skeleton.slots_of_cells());
        let may_hold = |&(cell, label): &(usize, Label)| {
            slots[cell].is_some() || origin.pieces[cell].label == label
        };
        let condition = |&(cell, label): &(usize, Label)| {
            let slot = slots[cell]?;
            let holds =
                |&code| skeleton.shown(slot, code).any(|(c, p)| (c, p.label) == (cell, label));
            Some((slot, std::array::from_fn(|code| examples(slot).get(code).is_some_and(holds))))
        };
        let shares = |block: &Block, slot: usize| {
            let members = |&code| {
                skeleton.shown(slot, code).filter(|(_, p)| block.labels.contains(&p.label)).count()
            };
            examples(slot).iter().map(members).collect()
        };
        let block = |block: &Block| {
            (block.size, (0..skeleton.slots()).map(|slot| shares(block, slot)).collect())
        };
        let touched = |sources: &[(u8, u8)]| {
            (0..sources.len()).filter(|&slot| sources[slot] != (slot as u8, 0)).collect()
        };
        let forbidden = skeleton.puzzle.forbidden().iter().filter(|rule| rule.iter().all(may_hold));
        let rules = forbidden.map(|rule| rule.iter().filter_map(condition).collect::<Vec<_>>());
        let (simple, forbidden): (Vec<_>, _) = rules.partition(|rule| rule.len() == 1);
        Self {
            simple: simple.concat(),
            forbidden,
            blocks: skeleton.puzzle.blocks().iter().map(block).collect(),
            touched: skeleton.moves.iter().map(|step| touched(&step.sources)).collect(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.simple.is_empty() && self.are_simple()
    }

    /// Whether `step` may lead to `state`. The slots that it touches hold the same pieces before it
    /// as after, so this serves for undoing it too.
    #[inline(always)]
    pub fn allows(&self, step: usize, state: &[u8]) -> bool {
        let is_clear = self.simple.iter().fold(true, |clear, simple| clear & !meets(state, simple));
        is_clear && (self.are_simple() || self.others_allow(step, state))
    }

    /// Whether a state is forbidden for having this code in this slot, whatever else it has.
    pub fn forbids(&self, slot: usize, code: u8) -> bool {
        self.simple.iter().any(|(own, codes)| *own == slot && codes[usize::from(code)])
    }

    /// Whether [`SlotRules::forbids`] says all.
    pub fn are_simple(&self) -> bool {
        self.forbidden.is_empty() && self.blocks.is_empty()
    }

    fn others_allow(&self, step: usize, state: &[u8]) -> bool {
        let is_met = |condition: &Condition| meets(state, condition);
        let is_split = |(size, shares): &(usize, Vec<Vec<usize>>)| {
            let moved =
                self.touched[step].iter().map(|&slot| shares[slot][usize::from(state[slot])]);
            (1..*size).contains(&moved.sum())
        };
        let is_forbidden = self.forbidden.iter().fold(false, |any, r| any | r.iter().all(is_met));
        !is_forbidden && !self.blocks.iter().any(is_split)
    }

    /// Whether two moves that commute can be made in either order wherever they can in one.
    pub fn can_swap(&self, a: usize, b: usize) -> bool {
        let [a, b] = [a, b].map(|step| &self.touched[step]);
        let affects =
            |slots: &[usize], rule: &[Condition]| rule.iter().any(|c| slots.contains(&c.0));
        let mut rules = self.simple.chunks(1).chain(self.forbidden.iter().map(Vec::as_slice));
        (self.blocks.is_empty() || a == b || !a.iter().any(|slot| b.contains(slot)))
            && !rules.any(|rule| affects(a, rule) && affects(b, rule))
    }

    /// Whether a move that does as much as `first` and another can be made wherever they can.
    pub fn can_stand_for(&self, step: usize, first: usize) -> bool {
        self.blocks.is_empty() || self.touched[step] == self.touched[first]
    }
}
