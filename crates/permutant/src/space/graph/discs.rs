//! Stacks of discs that all differ in size, and never lie on a smaller one. A state is the stack of each
//! disc, the smallest in the lowest bits, so any run of discs is a state of a smaller puzzle.

use super::{Graph, Successors};
use crate::perm::ColdSort;
use crate::puzzle::{Goal, Label, Piece, Puzzle, State};

const MOST_STACKS: usize = 16;

#[derive(Debug)]
pub(crate) struct Discs {
    puzzle: Puzzle,
    /// The smallest first.
    labels: Vec<Label>,
    pub stacks: usize,
    /// Of a disc.
    pub bits: usize,
    /// The lowest bit of each disc whose stack the goal names, and a state that has them there.
    wanted: (u64, u64),
}

impl Discs {
    /// The labels, the smallest first, if the puzzle is one of discs.
    pub fn labels(puzzle: &Puzzle) -> Option<Vec<Label>> {
        let (stacks, setup) = (puzzle.stacks()?, puzzle.setup());
        let (sizes, count) = (stacks.sizes.as_ref()?, puzzle.pieces().labels.len() - 1);
        let mut labels =
            Vec::from_iter((0..=count as Label).filter(|&label| label != stacks.empty));
        labels.cold_sort_by_key(|&label| sizes[usize::from(label)]);
        let are_distinct = labels
            .is_sorted_by(|&a, &b| sizes[usize::from(a)] < sizes[usize::from(b)])
            && puzzle.pieces().info(stacks.empty).count + count == puzzle.cells()
            && setup.stacks.as_ref()?.homes.is_empty();
        let are_free = setup.selection.is_none()
            && !puzzle.is_priced()
            && stacks.cells.iter().all(|cells| cells.len() >= count);
        (are_distinct && are_free).then_some(labels)
    }

    pub fn new(puzzle: &Puzzle, goal: &Goal) -> Option<Self> {
        let (labels, stacks) = (Self::labels(puzzle)?, puzzle.stacks()?);
        let bits = (stacks.cells.len() - 1).ilog2() as usize + 1;
        (stacks.cells.len() <= MOST_STACKS && (1..=64).contains(&(labels.len() * bits)))
            .then_some(())?;
        let mut this = Self {
            puzzle: puzzle.clone(),
            labels,
            stacks: stacks.cells.len(),
            bits,
            wanted: (0, 0),
        };
        if let ([pattern], 0) = (&goal.patterns[..], goal.wildcards) {
            this.wanted = this.locate(|cell| pattern[cell].label());
        }
        Some(this)
    }

    pub fn count(&self) -> usize {
        self.labels.len()
    }

    pub fn stack_of(&self, node: u64, disc: usize) -> usize {
        (node >> (disc * self.bits)) as usize & ((1 << self.bits) - 1)
    }

    /// The lowest bit of each of so many discs.
    pub fn lowest_bits(&self, discs: usize) -> u64 {
        (0..discs).fold(0, |bits, disc| bits | 1 << (disc * self.bits))
    }

    /// The lowest bits of the discs that are in some cell, and their stacks.
    fn locate(&self, label: impl Fn(usize) -> Option<Label>) -> (u64, u64) {
        let stacks = (0..).zip(self.puzzle.stacks().into_iter().flat_map(|own| &own.cells));
        let cells = stacks.flat_map(|(stack, cells)| cells.clone().map(move |cell| (stack, cell)));
        let discs = cells.filter_map(|(stack, cell)| {
            Some((stack, self.labels.iter().position(|&own| Some(own) == label(cell))?))
        });
        discs.fold((0, 0), |(found, node), (stack, disc): (u64, usize)| {
            (found | 1 << (disc * self.bits), node | stack << (disc * self.bits))
        })
    }

    /// The lowest bits of the discs that are not on stack 0.
    #[inline(always)]
    fn nonzero(bits: usize, node: u64) -> u64 {
        (0..bits).fold(0, |any, bit| any | node >> bit)
    }

    /// Shows `visit` each successor of a state of the discs that have these `lowest_bits`.
    #[inline(always)]
    pub fn visit(&self, node: u64, lowest_bits: u64, visit: impl FnMut(u64)) {
        #[inline(always)]
        fn between(
            stacks: usize,
            bits: usize,
            node: u64,
            lowest_bits: u64,
            mut visit: impl FnMut(u64),
        ) {
            // One less than the bit of each top disc, so that an empty stack has the greatest.
            let mut tops = [0; MOST_STACKS];
            for (stack, top) in (0..).zip(&mut tops[..stacks]) {
                let discs = !Discs::nonzero(bits, node ^ (stack * lowest_bits)) & lowest_bits;
                *top = !discs & discs.wrapping_sub(1);
            }
            for (one, other) in (1..stacks).flat_map(|one| (0..one).map(move |other| (one, other)))
            {
                let smaller = tops[one].min(tops[other]).wrapping_add(1);
                if smaller != 0 {
                    visit(node ^ (smaller * (one ^ other) as u64));
                }
            }
        }
        // With constants, the loops unroll.
        match self.stacks {
            3 => between(3, 2, node, lowest_bits, visit),
            4 => between(4, 2, node, lowest_bits, visit),
            stacks => between(stacks, self.bits, node, lowest_bits, visit),
        }
    }
}

impl Graph for Discs {
    fn description(&self) -> &'static str {
        "the stack of each disc"
    }

    fn words(&self) -> usize {
        1
    }

    fn branching(&self) -> u64 {
        (self.stacks * (self.stacks - 1) / 2) as u64
    }

    fn is_reversible(&self) -> bool {
        true
    }

    fn pack(&self, state: &State) -> Vec<u64> {
        vec![self.locate(|cell| Some(state.pieces[cell].label)).1]
    }

    fn unpack(&self, node: &[u64]) -> State {
        let stacks = self.puzzle.stacks().expect("it was made of them");
        let mut pieces = vec![Piece { label: stacks.empty, orientation: 0 }; self.puzzle.cells()];
        let mut free = Vec::from_iter(stacks.cells.iter().map(|cells| cells.start));
        for (disc, &label) in self.labels.iter().enumerate().rev() {
            let cell = &mut free[self.stack_of(node[0], disc)];
            (pieces[*cell].label, *cell) = (label, *cell + 1);
        }
        State::new(pieces)
    }

    fn expand(&self, parents: &[u64], successors: &mut Successors) {
        let lowest_bits = self.lowest_bits(self.count());
        for (parent, &node) in parents.iter().enumerate() {
            self.visit(node, lowest_bits, |child| successors.push(&[child], parent, 1));
        }
    }

    fn estimate(&self, nodes: &[u64], estimates: &mut Vec<u64>) {
        let (discs, home) = self.wanted;
        estimates.extend(
            nodes.iter().map(|node| {
                u64::from((Self::nonzero(self.bits, node ^ home) & discs).count_ones())
            }),
        );
    }

    fn as_discs(&self) -> Option<&Discs> {
        Some(self)
    }
}
