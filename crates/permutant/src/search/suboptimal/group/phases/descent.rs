//! The words of a given cost that end a phase. The search is depth first, but on a batch of nodes at a
//! time, so that the reads for all their children overlap.

use std::ops::Range;

use super::perimeter::{self, FACTORS};
use super::phase::{Phase, Values};
use super::subgroups::StepSet;
use crate::perm::members;
use crate::resources::{Quota, Stop};
use crate::runtime::{prefetch, retain};

pub(super) const BATCH: usize = 32;
/// A word that is back in the subgroup with less than this left repeats shorter words.
const LEAST_DETOUR: u8 = 4;
/// The children between two checks of whether it has done enough.
const BETWEEN_CHECKS: usize = 4096;
const STEPS_FOR_A_CHILD: usize = 8;

#[derive(Clone, Copy)]
pub(super) struct Node {
    values: Values,
    allowed: StepSet,
    left: u8,
    /// Its parent's place in the level above, and the stride from there.
    parent: u16,
    stride: u8,
}

impl Node {
    /// For the words that cost exactly `left`, and start with one of `allowed`. The bound of `values` must be no more.
    pub fn root(values: Values, left: u8, allowed: StepSet) -> Self {
        Self { values, allowed, left, parent: 0, stride: 0 }
    }
}

/// A child that has yet to be made.
#[derive(Clone, Copy, Default)]
#[repr(align(4))]
struct Child {
    /// In its batch.
    parent: u8,
    stride: u8,
    left: u8,
    /// Those that were read for it, joined by OR: 0 if every table has it at the goal.
    entries: u8,
}

/// Gets the number of a root, and a word as its strides.
type Visit<'v, 'e> = dyn FnMut(usize, &[u8], &mut Quota<'e>) -> Result<(), Stop> + 'v;

pub(super) struct Descent<'a> {
    phase: &'a Phase<'a>,
    is_enough: &'a dyn Fn() -> bool,
    levels: Vec<Vec<Node>>,
    children: Vec<Child>,
    /// For each child, where to read. All are asked for before any is read.
    keys: Vec<u64>,
    path: Vec<u8>,
    unchecked: usize,
}

impl<'a> Descent<'a> {
    pub fn new(phase: &'a Phase<'a>, is_enough: &'a dyn Fn() -> bool) -> Self {
        let (children, keys, path, unchecked) = Default::default();
        Self { phase, is_enough, levels: vec![Vec::new()], children, keys, path, unchecked }
    }

    /// Takes up to a [`BATCH`] of roots. It is [`Stop::Spent`] once it has done enough.
    pub fn run<'e>(
        &mut self,
        roots: impl Iterator<Item = Node>,
        quota: &mut Quota<'e>,
        visit: &mut Visit<'_, 'e>,
    ) -> Result<(), Stop> {
        self.levels[0].clear();
        self.levels[0].extend(roots);
        self.descend(0, quota, visit)
    }

    fn descend<'e>(
        &mut self,
        depth: usize,
        quota: &mut Quota<'e>,
        visit: &mut Visit<'_, 'e>,
    ) -> Result<(), Stop> {
        let count = self.levels[depth].len();
        for batch in (0..count).step_by(BATCH).map(|first| first..count.min(first + BATCH)) {
            for at in batch.clone() {
                if self.levels[depth][at].left == 0 {
                    let root = self.trace(depth, at);
                    if !self.ends_idly() {
                        visit(root, &self.path, quota)?;
                    }
                }
            }
            self.expand(depth, batch);
            if self.unchecked >= BETWEEN_CHECKS {
                quota.spend(STEPS_FOR_A_CHILD * std::mem::take(&mut self.unchecked))?;
                (!(self.is_enough)()).then_some(()).ok_or(Stop::Spent)?;
            }
            self.descend(depth + 1, quota, visit)?;
        }
        Ok(())
    }

    /// Makes the next level of the children of `batch` that are not pruned.
    fn expand(&mut self, depth: usize, batch: Range<usize>) {
        let Self { phase, levels, children, keys, unchecked, .. } = self;
        let Phase { strides, moves, tables, filters, layout, .. } = *phase;
        levels.resize_with(levels.len().max(depth + 2), Vec::new);
        let (above, below) = levels.split_at_mut(depth + 1);
        let (nodes, next, mut count) = (&above[depth][batch.clone()], &mut below[0], 0);
        children.resize(nodes.len() * strides.len() + 1, Child::default());
        for (node, parent) in nodes.iter().zip(0..) {
            for at in members(if node.left > 0 { node.allowed } else { 0 }) {
                let (own, stride) = (&strides[at], at as u8);
                let left = node.left.wrapping_sub(own.cost);
                children[count] = Child { parent, stride, left, entries: 0 };
                count += usize::from(own.cost + u8::from(own.is_idle) <= node.left);
            }
        }
        children.truncate(count);
        *unchecked += count + 2 * nodes.len();
        let sum = |keys: &mut Vec<u64>,
                   children: &[Child],
                   terms: &mut dyn Iterator<Item = (usize, u64)>| {
            keys.clear();
            keys.resize(children.len(), 0);
            for (coordinate, factor) in terms {
                let (rows, width) = (moves[coordinate].rows, strides.len());
                let mut starts = [0; BATCH];
                starts
                    .iter_mut()
                    .zip(nodes)
                    .for_each(|(start, node)| *start = node.values[coordinate] as usize * width);
                for (key, child) in keys.iter_mut().zip(children) {
                    let value =
                        rows[starts[usize::from(child.parent) % BATCH] + usize::from(child.stride)];
                    *key = key.wrapping_add(factor.wrapping_mul(value.into()));
                }
            }
        };
        let (least, most) = children.iter().fold((u8::MAX, 0), |(least, most), child| {
            (child.left.min(least), child.left.max(most))
        });
        if usize::from(least) < filters.len() {
            sum(keys, children, &mut (0..moves.len()).zip(FACTORS));
            let filter = |child: &Child| filters.get(usize::from(child.left));
            for (key, child) in keys.iter_mut().zip(&*children) {
                let (word, bits) =
                    filter(child).map_or((0, 0), |own| perimeter::address(own, *key));
                filter(child).inspect(|own| prefetch(own, word));
                *key = (word as u64) << 32 | u64::from(bits);
            }
            keep(children, keys, |child, key| {
                filter(child).is_none_or(|own| key as u32 & !own[(key >> 32) as usize] == 0)
            });
        }
        // The tables serve beyond the filters, and near the goal, where a false match would pass for an ending.
        let reads_tables = least < LEAST_DETOUR || usize::from(most) >= filters.len();
        for table in tables.iter().filter(|_| reads_tables) {
            let factors = table.strides.map(|stride| stride as u64);
            sum(keys, children, &mut table.coordinates.into_iter().zip(factors));
            keys.iter().for_each(|&key| prefetch(table.entries, key as usize));
            keep(children, keys, |child, key| {
                child.entries |= table.entries[key as usize];
                table.entries[key as usize] <= child.left
            });
        }
        next.clear();
        for &Child { parent, stride, left, entries } in &*children {
            if (1..LEAST_DETOUR).contains(&left) && entries == 0 && !layout.needs_check {
                continue;
            }
            let (node, own) = (&nodes[usize::from(parent)], &strides[usize::from(stride)]);
            let (allowed, parent) = (
                own.followers & (node.allowed | !own.commuting),
                batch.start as u16 + u16::from(parent),
            );
            next.push(Node { values: Values::default(), allowed, left, parent, stride });
            let last = next.len() - 1;
            for (at, value) in next[last].values[..moves.len()].iter_mut().enumerate() {
                *value = phase.value_after(&node.values, stride.into(), at);
                prefetch(moves[at].rows, *value as usize * strides.len());
            }
        }
    }

    /// Sets the path to a node, and gives the number of its root.
    fn trace(&mut self, depth: usize, mut at: usize) -> usize {
        self.path.resize(depth, 0);
        for (stride, level) in self.path.iter_mut().zip(&self.levels[1..]).rev() {
            (*stride, at) = (level[at].stride, level[at].parent.into());
        }
        at
    }

    /// Whether a step of the next subgroup could be made last, which leaves a shorter word that ends the phase.
    fn ends_idly(&self) -> bool {
        let mut commuting = StepSet::MAX;
        self.path.iter().rev().any(|&at| {
            let stride = &self.phase.strides[usize::from(at)];
            let could_be_last = commuting >> at & 1 == 1;
            commuting &= stride.commuting;
            could_be_last && stride.is_idle
        })
    }
}

/// Judges each child by its own key.
#[inline(always)]
fn keep(children: &mut Vec<Child>, keys: &[u64], is_kept: impl Fn(&mut Child, u64) -> bool) {
    let mut keys = keys[..children.len()].iter();
    retain(children, |child| keys.next().is_some_and(|&key| is_kept(child, key)));
}
