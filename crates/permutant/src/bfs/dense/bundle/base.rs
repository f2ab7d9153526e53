//! The blocks, and the links between them. A block is known by its first state to be found. A move
//! takes that to some state of another block, which is a change of that block's first.

use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashTable};

use super::axis::{AxisChange, ChangeIndex};
use super::plan::{AXES, AxisClass, BlockPlan};
use crate::analysis::{Code, Skeleton};
use crate::resources::{Quota, Reservation, Stop};

/// A move into a block, from `source`.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct BlockLink {
    pub source: u32,
    pub changes: [u16; AXES],
}

/// The part that a code plays in a change.
#[derive(Clone, Copy, Debug)]
struct CodeRole {
    /// [`AXES`] for a piece that is in no class.
    axis: u8,
    piece: u8,
    turns: u8,
    /// The turns that undo those.
    back: u8,
}

#[derive(Debug)]
pub(super) struct Base {
    slots: usize,
    roles: [CodeRole; 256],
    /// What a code looks like when changes are ignored.
    pub abstracted: [Code; 256],
    /// For each block, the abstraction of its first state, and then as it is.
    states: Vec<Code>,
    index: HashTable<u32>,
    hasher: DefaultHashBuilder,
    /// In the order of the blocks that they lead to.
    pub links: Vec<BlockLink>,
    /// Where each block's links start.
    pub starts: Vec<u32>,
    pub memory: Reservation,
}

impl Base {
    pub fn empty(
        skeleton: &Skeleton,
        plan: &BlockPlan,
        quota: &Quota<'_>,
    ) -> Result<(Self, [ChangeIndex; AXES]), Stop> {
        let mut roles = [CodeRole { axis: AXES as u8, piece: 0, turns: 0, back: 0 }; 256];
        let mut abstracted: [Code; 256] = std::array::from_fn(|code| code as Code);
        let mut pieces: [Vec<Code>; AXES] = Default::default();
        for AxisClass { axis, freedom, kinds } in &plan.classes {
            for &kind in kinds {
                let codes = skeleton.kinds[kind].codes.clone();
                let like = skeleton.kinds[if freedom.order { kinds[0] } else { kind }].codes.start;
                for (turns, code) in codes.clone().enumerate() {
                    let (piece, back) =
                        (pieces[*axis].len() as u8, ((codes.len() - turns) % codes.len()) as u8);
                    roles[code] = CodeRole { axis: *axis as u8, piece, turns: turns as u8, back };
                    abstracted[code] = (like + if freedom.turns { 0 } else { turns }) as Code;
                }
                pieces[*axis].push(codes.start as Code);
            }
        }
        let this = Self {
            slots: skeleton.slots(),
            roles,
            abstracted,
            states: Vec::new(),
            index: HashTable::new(),
            hasher: DefaultHashBuilder::default(),
            links: Vec::new(),
            starts: Vec::new(),
            memory: quota.budget.reserve(0)?,
        };
        Ok((this, pieces.map(|pieces| ChangeIndex::new(&pieces))))
    }

    pub fn bytes(&self, links: usize) -> u64 {
        (self.states.len() + 14 * self.len() + 16 * links) as u64
    }

    /// All that the plan has settled.
    pub fn recipe(&self) -> Vec<u8> {
        let roles = self.roles.iter().flat_map(|role| [role.axis, role.piece, role.turns]);
        roles.chain(self.abstracted).collect()
    }

    pub fn len(&self) -> usize {
        self.index.len()
    }

    pub fn first(&self, block: usize) -> &[Code] {
        &self.states[(2 * block + 1) * self.slots..][..self.slots]
    }

    /// The block of `state`, or else its hash. `abstracted` is scratch space.
    #[inline]
    pub fn find(&self, state: &[Code], abstracted: &mut [Code]) -> Result<usize, u64> {
        abstracted
            .iter_mut()
            .zip(state)
            .for_each(|(look, &code)| *look = self.abstracted[usize::from(code)]);
        let hash = self.hasher.hash_one(&*abstracted);
        let is_it = |&block: &u32| {
            self.states[2 * block as usize * self.slots..][..self.slots] == *abstracted
        };
        self.index.find(hash, is_it).map(|&block| block as usize).ok_or(hash)
    }

    pub fn add(&mut self, state: &[Code], abstracted: &mut [Code]) -> usize {
        self.find(state, abstracted).unwrap_or_else(|hash| {
            let Self { slots, states, index, hasher, .. } = self;
            let block = index.len();
            states.extend(abstracted.iter().chain(state));
            let rehash =
                |&block: &u32| hasher.hash_one(&states[2 * block as usize * *slots..][..*slots]);
            index.insert_unique(hash, block as u32, rehash);
            block
        })
    }

    /// The changes that make `state` of its block's first.
    #[inline]
    pub fn changes(&self, skeleton: &Skeleton, block: usize, state: &[Code]) -> [AxisChange; AXES] {
        let mut changes = [AxisChange::default(); AXES + 1];
        for (&before, &after) in self.first(block).iter().zip(state) {
            let CodeRole { axis, piece, back, .. } = self.roles[usize::from(before)];
            changes[usize::from(axis)][usize::from(piece)] = skeleton.turned(after, back);
        }
        let [bits, lanes, rows, _] = changes;
        [bits, lanes, rows]
    }

    /// Takes the links, each after the block that it leads to.
    pub fn link(&mut self, found: &[(u32, BlockLink)]) {
        self.starts = vec![0; self.len() + 1];
        found.iter().for_each(|&(block, _)| self.starts[block as usize] += 1);
        (1..self.starts.len()).for_each(|block| self.starts[block] += self.starts[block - 1]);
        self.links = vec![BlockLink::default(); found.len()];
        for &(block, link) in found.iter().rev() {
            self.starts[block as usize] -= 1;
            self.links[self.starts[block as usize] as usize] = link;
        }
    }

    pub fn forget_links(&mut self) {
        (self.links, self.starts) = Default::default();
        let _ = self.memory.resize(self.bytes(0));
    }

    pub fn links_into(&self, block: usize) -> &[BlockLink] {
        &self.links[self.starts[block] as usize..self.starts[block + 1] as usize]
    }

    /// How many blocks lie within one move of the first `blocks`. They are the first too, as each was
    /// numbered when its first link was found.
    pub fn within_a_move(&self, blocks: usize) -> usize {
        let is_near = |&&start: &&u32| (self.links[start as usize].source as usize) < blocks;
        blocks + self.starts[blocks..self.len()].iter().take_while(is_near).count()
    }

    /// The block of a state with the origin's pieces, and the changes that make it of the first.
    pub fn locate(
        &self,
        skeleton: &Skeleton,
        state: &[Code],
    ) -> Option<(usize, [AxisChange; AXES])> {
        let block = self.find(state, &mut [0; 256][..self.slots]).ok()?;
        Some((block, self.changes(skeleton, block, state)))
    }

    pub fn changed(
        &self,
        skeleton: &Skeleton,
        block: usize,
        changes: [AxisChange; AXES],
    ) -> Vec<Code> {
        let change = |&code: &Code| {
            let CodeRole { axis, piece, turns, .. } = self.roles[usize::from(code)];
            changes
                .get(usize::from(axis))
                .map_or(code, |c| skeleton.turned(c[usize::from(piece)], turns))
        };
        self.first(block).iter().map(change).collect()
    }
}
