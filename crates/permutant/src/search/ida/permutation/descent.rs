//! Depth-first search some hundreds of nodes at a time, so that their look-ups can overlap.

use super::automaton::Automaton;
use crate::runtime::{ByteBlock, CpuLevel, Kernel, Lanes};
use crate::space::outline::{Mover, Outline, OutlineMove};

/// The children that are made together.
const BATCH: usize = 384;
/// A node carries this many of its first moves.
const ROUTE: usize = 16;

/// The moves one way, and the sequences of them that are worth making.
#[derive(Debug)]
pub(super) struct MoveSet {
    pub mover: Mover,
    pub automaton: Automaton,
    pub cpu: CpuLevel,
}

impl MoveSet {
    pub fn new(outline: &Outline, steps: Vec<OutlineMove>, automaton: Automaton) -> Self {
        Self { mover: Mover::new(outline, steps), automaton, cpu: CpuLevel::best() }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Node {
    route: [u8; ROUTE],
    made: u16,
    /// That of the automaton.
    state: u16,
    /// The cost still to be spent.
    pub left: u32,
    /// The classes of move that may come next.
    firsts: u32,
}

impl Node {
    pub fn new(state: u16, left: u32, firsts: u32) -> Self {
        Self { route: [0; ROUTE], made: 0, state, left, firsts }
    }

    pub fn route(&self) -> &[u8] {
        &self.route[..ROUTE.min(self.made.into())]
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Child {
    /// For a filter to keep what it has prefetched.
    pub place: usize,
    /// The classes of move that a solution may begin with, and above them, end with. The perimeter
    /// borrows it for the bits of a hash, and leaves it as it found it.
    pub open: u64,
    /// Where its bytes start in the batch.
    pub start: u32,
    pub left: u32,
    parent: u16,
    state: u16,
    step: u8,
}

pub(super) struct Descent<'a> {
    outline: &'a Outline,
    move_set: &'a MoveSet,
    /// For each move, its cost and the bit of its class.
    steps: Vec<(u32, u32)>,
    blocks: usize,
    nodes: Vec<Node>,
    states: Vec<ByteBlock>,
    /// The last batch, with how many children each parent had. Filters remove children.
    pub parents: Vec<(Node, u32)>,
    pub children: Vec<Child>,
    pub batch: Vec<ByteBlock>,
}

impl<'a> Descent<'a> {
    pub fn new(outline: &'a Outline, move_set: &'a MoveSet, class: impl Fn(usize) -> u32) -> Self {
        let blocks = outline.width() / size_of::<ByteBlock>();
        let steps = outline.moves.iter().enumerate().map(|(at, step)| (step.cost, class(at)));
        Self {
            outline,
            move_set,
            steps: steps.collect(),
            blocks,
            nodes: Vec::new(),
            states: Vec::new(),
            parents: Vec::new(),
            children: Vec::new(),
            batch: vec![[0; _]; (BATCH + outline.moves.len()) * blocks],
        }
    }

    pub fn push(&mut self, node: Node, state: &[u8]) {
        self.nodes.push(node);
        self.states.extend(state.as_chunks().0);
    }

    /// The nodes that wait, each with its state.
    pub fn waiting(&self) -> impl ExactSizeIterator<Item = (Node, &[u8])> {
        self.nodes.iter().copied().zip(self.states.chunks(self.blocks).map(<[_]>::as_flattened))
    }

    pub fn clear(&mut self) {
        self.nodes.clear();
        self.states.clear();
    }

    /// Makes the legal children of the latest nodes. False if none was left.
    pub fn expand(&mut self) -> bool {
        self.parents.clear();
        self.children.clear();
        self.move_set.cpu.run(&mut *self);
        !self.parents.is_empty()
    }

    /// Takes up the children that remain, the first in move order on top, and gives `end` those that
    /// have spent all.
    pub fn descend<E>(&mut self, mut end: impl FnMut(&Node) -> Result<(), E>) -> Result<(), E> {
        for &Child { open, start, left, parent, state, step, .. } in self.children.iter().rev() {
            let (Node { mut route, made, .. }, _) = self.parents[usize::from(parent)];
            if let Some(place) = route.get_mut(usize::from(made)) {
                *place = step;
            }
            let node = Node { route, made: made + 1, state, left, firsts: open as u32 };
            if left == 0 {
                end(&node)?;
            } else {
                self.nodes.push(node);
                self.states
                    .extend(&self.batch[start as usize / size_of::<ByteBlock>()..][..self.blocks]);
            }
        }
        Ok(())
    }
}

impl Kernel for &mut Descent<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Descent { outline, move_set, blocks, .. } = *self;
        let (steps, states, batch) = (&self.steps[..], &self.states[..], &mut self.batch[..]);
        let (mut children, is_free) =
            (std::mem::take(&mut self.children), outline.rules.is_empty());
        while let Some(node) = self.nodes.pop_if(|_| children.len().max(self.parents.len()) < BATCH)
        {
            let (from, before) = (&states[self.nodes.len() * blocks..][..blocks], children.len());
            let parent = self.parents.len() as u16;
            for &(step, state) in &move_set.automaton.next[usize::from(node.state)] {
                let ((cost, class), count) = (steps[usize::from(step)], children.len());
                if cost > node.left || class & node.firsts == 0 {
                    continue;
                }
                let next = &mut batch[count * blocks..][..blocks];
                move_set.mover.make::<L>(outline, step, from, next);
                let is_legal = is_free || outline.rules.allows(step.into(), next.as_flattened());
                let (start, left) =
                    ((count * blocks * size_of::<ByteBlock>()) as u32, node.left - cost);
                // No branch could foretell which are legal.
                children.push(Child { place: 0, open: u64::MAX, start, left, parent, state, step });
                children.truncate(count + usize::from(is_legal));
            }
            self.parents.push((node, (children.len() - before) as u32));
        }
        self.children = children;
        self.states.truncate(self.nodes.len() * blocks);
    }
}

/// Drops the children for which `keeps` is false, with no branch on it.
#[inline(always)]
pub(super) fn sieve(children: &mut Vec<Child>, mut keeps: impl FnMut(&mut Child) -> bool) {
    let (all, mut kept) = (&mut children[..], 0);
    for at in 0..all.len() {
        let mut child = all[at];
        let is_kept = keeps(&mut child);
        all[kept] = child;
        kept += usize::from(is_kept);
    }
    children.truncate(kept);
}
