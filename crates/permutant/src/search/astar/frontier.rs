//! One direction of a best-first search: the nodes that it has reached, and the order in which to expand them.

use std::collections::BTreeMap;

use bytemuck::{Pod, Zeroable};

use crate::bfs::{List, StateSet};
use crate::resources::{Budget, Deadline, Halt, Reservation};
use crate::space::graph::{Graph, Successors};

pub(super) const NO_PARENT: u32 = u32::MAX;

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Node {
    /// Of the cheapest path that is known. It is final once the node is closed.
    pub cost: u64,
    pub parent: u32,
    pub is_closed: u16,
    /// Whether it lies on one of the solutions that are to be read out.
    pub is_marked: u16,
}

pub(super) struct Frontier {
    pub set: StateSet,
    pub nodes: List<Node>,
    /// By priority. A node that has been reached more cheaply is also still under its old one.
    open: BTreeMap<u64, Vec<u32>>,
    pub entries: usize,
    open_memory: Reservation,
    /// The nodes whose cost the last expansion lowered, and their words.
    pub improved: Vec<u32>,
    pub improved_words: Vec<u64>,
    parents: Vec<u32>,
    successors: Successors,
}

impl Frontier {
    /// Its root is improved, and not yet open.
    pub fn new(root: Vec<u64>, budget: &Budget, deadline: Deadline<'_>) -> Result<Self, Halt> {
        let mut set = StateSet::new(root.len(), budget)?;
        set.insert_all(&root, deadline)?;
        Ok(Self {
            nodes: List::of(
                &[Node { cost: 0, parent: NO_PARENT, is_closed: 0, is_marked: 0 }],
                budget,
            )?,
            open: BTreeMap::new(),
            entries: 0,
            open_memory: budget.reserve(0)?,
            improved: vec![0],
            improved_words: root,
            parents: Vec::new(),
            successors: Successors::default(),
            set,
        })
    }

    /// `None` if no node is open.
    pub fn least_priority(&self) -> Option<u64> {
        self.open.first_key_value().map(|(&priority, _)| priority)
    }

    /// Opens each improved node that has a priority.
    pub fn open(&mut self, priorities: &[Option<u64>]) -> Result<(), Halt> {
        let mut first = 0;
        for run in priorities.chunk_by(|a, b| a == b) {
            if let Some(priority) = run[0] {
                self.open
                    .entry(priority)
                    .or_default()
                    .extend(&self.improved[first..first + run.len()]);
                self.entries += run.len();
            }
            first += run.len();
        }
        // A list takes up to twice what it holds.
        match (8 * self.entries + 128 * self.open.len()) as u64 {
            bytes if bytes > self.open_memory.bytes() => self.open_memory.resize(bytes + bytes / 8),
            _ => Ok(()),
        }
    }

    /// Takes all the open nodes, so that they can be given new priorities.
    pub fn take_open(&mut self) -> Vec<u32> {
        let mut numbers = Vec::from_iter(std::mem::take(&mut self.open).into_values().flatten());
        numbers.retain(|&number| self.nodes[number as usize].is_closed == 0);
        self.entries = 0;
        numbers
    }

    /// Makes these the improved nodes.
    pub fn reopen(&mut self, numbers: &[u32]) {
        numbers.clone_into(&mut self.improved);
        gather(&self.set, numbers, &mut self.improved_words);
    }

    /// Closes up to `most` nodes of the least priority, the latest first. Gives the number of their successors.
    pub fn expand(
        &mut self,
        graph: &dyn Graph,
        most: usize,
        deadline: Deadline<'_>,
    ) -> Result<usize, Halt> {
        let Self { set, nodes, improved, improved_words, parents, successors, .. } = self;
        parents.clear();
        if let Some(mut first) = self.open.first_entry() {
            let rest = first.get().len().saturating_sub(most);
            self.entries -= first.get().len() - rest;
            let taken = first.get_mut().drain(rest..);
            parents.extend(taken.filter(|&number| {
                std::mem::replace(&mut nodes[number as usize].is_closed, 1) == 0
            }));
            if rest == 0 {
                first.remove();
            }
        }
        gather(set, parents, improved_words);
        graph.expand(improved_words, successors.cleared());
        improved.clear();
        nodes.reserve(successors.links.len())?;
        set.number_all(&successors.states, improved, deadline)?;
        let known = nodes.len();
        nodes.set_len(set.len());
        let (nodes, mut count) = (&mut nodes[..], 0);
        nodes[known..].fill(Node { cost: u64::MAX, parent: NO_PARENT, is_closed: 0, is_marked: 0 });
        for (index, &[parent, cost]) in successors.links.iter().enumerate() {
            let (number, parent) = (improved[index], parents[parent as usize]);
            let (cost, node) =
                (nodes[parent as usize].cost + u64::from(cost), &mut nodes[number as usize]);
            // Without a branch, as which it is cannot be foreseen.
            let is_better = (cost < node.cost) & (node.is_closed == 0);
            node.cost = std::hint::select_unpredictable(is_better, cost, node.cost);
            node.parent = std::hint::select_unpredictable(is_better, parent, node.parent);
            (improved[count], count) = (number, count + usize::from(is_better));
        }
        improved.truncate(count);
        gather(set, improved, improved_words);
        Ok(successors.links.len())
    }

    /// How many nodes the last expansion closed.
    pub fn expanded(&self) -> usize {
        self.parents.len()
    }

    pub fn find(&self, node: &[u64]) -> Option<&Node> {
        self.set.find(node).map(|number| &self.nodes[number])
    }
}

pub(super) fn gather(set: &StateSet, numbers: &[u32], words: &mut Vec<u64>) {
    let all = set.states(0..set.len());
    words.clear();
    match all.len() / set.len() {
        1 => words.extend(numbers.iter().map(|&number| all[number as usize])),
        each => numbers
            .iter()
            .for_each(|&number| words.extend_from_slice(&all[number as usize * each..][..each])),
    }
}
