//! Depth-first search some hundreds of nodes at a time, so that their look-ups can overlap.

use super::automaton::Automaton;
use crate::perm::members;
use crate::runtime::{ByteBlock, CpuLevel, Kernel, Lanes, Weights, retain};
use crate::space::outline::{Mover, Outline, OutlineMove};

/// The children that are made together.
const BATCH: usize = 384;
/// A node carries this many of its first moves.
const ROUTE: usize = 16;
/// The moves that can be known to be illegal before they are made.
const BARRED: usize = 64;

/// The moves one way, and the sequences of them that are worth making.
#[derive(Debug)]
pub(super) struct MoveSet {
    pub mover: Mover,
    pub automaton: Automaton,
    pub cpu: CpuLevel,
    /// If there are rules.
    barring: Option<Barring>,
}

/// Tells which of the first moves are illegal, without making them.
#[derive(Debug)]
struct Barring {
    /// For each slot and code, those that would take it to a forbidden place.
    barred: Weights<u64>,
    /// Those that any legal state bars.
    barrable: u64,
    /// For each state of the automaton: those that may follow, and the states that they lead to.
    following: Vec<u64>,
    next: Vec<[u16; BARRED]>,
}

impl MoveSet {
    pub fn new(outline: &Outline, steps: Vec<OutlineMove>, automaton: Automaton) -> Self {
        let barring =
            (!outline.rules.is_empty()).then(|| Barring::new(outline, &steps, &automaton));
        Self { mover: Mover::new(outline, steps), automaton, cpu: CpuLevel::best(), barring }
    }

    /// How many times as long a child takes as with no rules. Most of the moves may be illegal.
    pub fn slowness(outline: &Outline) -> f64 {
        match outline.rules.are_simple() {
            _ if outline.rules.is_empty() => 1.0,
            true => 1.5,
            false => 3.0,
        }
    }
}

impl Barring {
    fn new(outline: &Outline, steps: &[OutlineMove], automaton: &Automaton) -> Self {
        let orbit = |slot: usize| &outline.orbits[outline.orbit_of(slot)];
        let barred = |source: usize, code: u8| -> u64 {
            let bars = |step: &OutlineMove| {
                let arrival = step.sources.iter().position(|own| usize::from(own.0) == source);
                arrival.is_some_and(|slot| {
                    outline.rules.forbids(slot, orbit(slot).turned(code, step.sources[slot].1))
                })
            };
            let is_code = usize::from(code) < orbit(source).looks.len();
            steps
                .iter()
                .zip(0..BARRED)
                .filter(|(step, _)| is_code && bars(step))
                .map(|(_, bit)| 1 << bit)
                .sum()
        };
        let codes = outline.orbits.iter().map(|orbit| orbit.looks.len()).max().unwrap_or(1);
        let places =
            (0..outline.slots()).flat_map(|slot| orbit(slot).codes().map(move |code| (slot, code)));
        let legal = places.filter(|&(slot, code)| !outline.rules.forbids(slot, code));
        let (mut following, mut next) = (Vec::new(), Vec::new());
        for edges in &automaton.next {
            let (mut set, mut states) = (0, [0; BARRED]);
            for &(step, state) in edges.iter().filter(|edge| usize::from(edge.0) < BARRED) {
                (set, states[usize::from(step)]) = (set | 1 << step, state);
            }
            following.push(set);
            next.push(states);
        }
        Self {
            barrable: legal.fold(0, |all, (slot, code)| all | barred(slot, code)),
            barred: Weights::new(0..outline.slots(), codes, barred),
            following,
            next,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Node {
    /// A byte for each move, the first lowest. Writing one into an array would hold up the copy that follows.
    route: u128,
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
        Self { route: 0, made: 0, state, left, firsts }
    }

    pub fn route(&self) -> Vec<u8> {
        self.route.to_le_bytes()[..ROUTE.min(self.made.into())].to_vec()
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Child {
    /// For a filter to keep what it has prefetched.
    pub place: usize,
    /// The classes of move that a solution may begin with, and above them, end with.
    pub open: u64,
    /// Where its bytes start in the batch.
    pub start: u32,
    pub left: u32,
    pub parent: u16,
    pub state: u16,
    pub step: u8,
}

pub(super) struct Descent<'a> {
    outline: &'a Outline,
    pub move_set: &'a MoveSet,
    /// For each move, its cost and the bit of its class.
    steps: Vec<(u32, u32)>,
    blocks: usize,
    nodes: Vec<Node>,
    states: Vec<ByteBlock>,
    /// The last batch, with how many children each parent had. Filters remove children.
    pub parents: Vec<(Node, u32)>,
    pub children: Vec<Child>,
    pub batch: Vec<ByteBlock>,
    /// Whether it has the children's states. A filter that needs only their parents' spares most of them.
    is_made: bool,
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
            is_made: false,
        }
    }

    pub fn push(&mut self, node: Node, state: &[u8]) {
        self.nodes.push(node);
        self.states.extend(state.as_chunks().0);
    }

    /// Lists the legal children of the latest nodes. False if none was left.
    pub fn expand(&mut self) -> bool {
        self.parents.clear();
        self.children.clear();
        self.states.truncate(self.nodes.len() * self.blocks);
        self.move_set.cpu.run(Listing(self));
        self.is_made = false;
        let rules = &self.outline.rules;
        if !(rules.is_empty() || (rules.are_simple() && self.steps.len() <= BARRED)) {
            self.make();
            let batch = self.batch.as_flattened();
            retain(&mut self.children, |child| {
                rules.allows(child.step.into(), &batch[child.start as usize..])
            });
        }
        !self.parents.is_empty()
    }

    /// Puts the states of the children that remain in the batch, unless they are there.
    pub fn make(&mut self) {
        if !std::mem::replace(&mut self.is_made, true) {
            self.move_set.cpu.run(Making(self));
        }
    }

    /// Once it is made. Other bytes follow it.
    #[inline(always)]
    pub fn state_of(&self, child: &Child) -> &[u8] {
        &self.batch.as_flattened()[child.start as usize..]
    }

    /// Other bytes follow it.
    #[inline(always)]
    pub fn parent_of(&self, child: &Child) -> &[u8] {
        let parent = self.nodes.len() + self.parents.len() - 1 - usize::from(child.parent);
        self.states[parent * self.blocks..].as_flattened()
    }

    /// Takes up the children that remain, the first in move order on top, and gives `end` those that
    /// have spent all.
    pub fn descend<E>(&mut self, mut end: impl FnMut(&Node) -> Result<(), E>) -> Result<(), E> {
        self.make();
        self.states.truncate(self.nodes.len() * self.blocks);
        for &Child { open, start, left, parent, state, step, .. } in self.children.iter().rev() {
            let (Node { route, made, .. }, _) = self.parents[usize::from(parent)];
            let route = route | u128::from(step).checked_shl(8 * u32::from(made)).unwrap_or(0);
            let node = Node { route, made: made + 1, state, left, firsts: open as u32 };
            if left == 0 {
                end(&node)?;
            } else {
                self.nodes.push(node);
                // Most states are one block, which is not worth a call to copy it.
                match &self.batch[start as usize / size_of::<ByteBlock>()..][..self.blocks] {
                    &[block] => self.states.push(block),
                    blocks => self.states.extend(blocks),
                }
            }
        }
        Ok(())
    }
}

struct Making<'a, 'b>(&'a mut Descent<'b>);

impl Kernel for Making<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Descent { outline, move_set, blocks, nodes, states, parents, children, batch, .. } =
            self.0;
        let (last, bytes, mut start) =
            (nodes.len() + parents.len(), (*blocks * size_of::<ByteBlock>()) as u32, 0);
        let moves = children.iter_mut().map(|child| {
            (child.start, start) = (start, start + bytes);
            (child.step, last - 1 - usize::from(child.parent))
        });
        move_set.mover.make_all::<L>(outline, moves, states, batch);
    }
}

/// Takes the latest nodes as parents, and lists their children.
struct Listing<'a, 'b>(&'a mut Descent<'b>);

impl Kernel for Listing<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Descent { move_set, blocks, steps, nodes, states, parents, children, .. } = self.0;
        let (steps, blocks, mut open) = (&steps[..], *blocks, [(0, 0); 256]);
        let dearest = steps.iter().map(|step| step.0).max().unwrap_or(0);
        while let Some(node) = nodes.pop_if(|_| children.len().max(parents.len()) < BATCH) {
            let (parent, before) = (parents.len() as u16, children.len());
            let child = |&(step, state): &(u8, u16)| {
                let left = node.left - steps[usize::from(step)].0;
                Child { place: 0, open: u64::MAX, start: 0, left, parent, state, step }
            };
            let is_open =
                |step: usize| (steps[step].1 & node.firsts != 0) & (steps[step].0 <= node.left);
            let are_all_open = node.firsts == u32::MAX && node.left >= dearest;
            let mut edges = &move_set.automaton.next[usize::from(node.state)][..];
            if let Some(Barring { barred, barrable, following, next }) = &move_set.barring {
                let (all, next) =
                    (following[usize::from(node.state)], &next[usize::from(node.state)]);
                let state = states[nodes.len() * blocks..][..blocks].as_flattened();
                let legal =
                    if all & barrable == 0 { all } else { all & !barred.fold(state, |a, b| a | b) };
                for step in members(legal).filter(|&step| are_all_open || is_open(step)) {
                    children.push(child(&(step as u8, next[step % BARRED])));
                }
                edges = &edges[all.count_ones() as usize..];
            }
            if !edges.is_empty() {
                let edges = if are_all_open { edges } else { pack(edges, &mut open, is_open) };
                children.extend(edges.iter().map(child));
            }
            parents.push((node, (children.len() - before) as u32));
        }
    }
}

/// The `edges` whose moves are kept. No branch could foretell which.
#[inline(always)]
fn pack<'a>(
    edges: &[(u8, u16)],
    room: &'a mut [(u8, u16); 256],
    keeps: impl Fn(usize) -> bool,
) -> &'a [(u8, u16)] {
    let mut kept = 0;
    for &edge in edges {
        room[kept % 256] = edge;
        kept += usize::from(keeps(edge.0.into()));
    }
    &room[..kept]
}
