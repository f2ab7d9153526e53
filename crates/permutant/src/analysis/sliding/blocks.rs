//! The blocks (biconnected components) of a board, and the orders that one blank can make in each.
//!
//! With the blank at the root of a spanning tree, a tile can only move among the cells of its own
//! block, less the one by which the blank enters it. Wilson's theorem (Graph puzzles, homotopy, and
//! the alternating group, 1974) then gives the group of each block.

use std::collections::HashSet;

use crate::perm::ColdSort;

#[derive(Debug)]
pub(super) struct BlockTree {
    /// For each cell, the root of the tree of its connected part.
    pub root: Vec<usize>,
    pub parent: Vec<usize>,
    pub depth: Vec<usize>,
    /// Every cell but the roots is in exactly one.
    pub blocks: Vec<Biconnected>,
    pub bipartite: bool,
}

#[derive(Debug)]
pub(crate) struct Biconnected {
    pub entry: usize,
    /// Without the entry. In a ring, they are in order round it.
    pub cells: Vec<usize>,
    pub group: BlockGroup,
}

#[derive(Debug)]
pub(crate) enum BlockGroup {
    /// The rotations of `cells`. A dead end is a ring of one cell.
    Rotations,
    /// Exactly these: for each of `cells`, the index of the one whose tile it gets.
    Listed(Vec<Vec<usize>>),
    Even,
    All,
}

impl Biconnected {
    pub fn orders(&self) -> f64 {
        let all = || (1..=self.cells.len()).map(|factor| factor as f64).product::<f64>();
        match &self.group {
            BlockGroup::Rotations => self.cells.len() as f64,
            BlockGroup::Listed(orders) => orders.len() as f64,
            BlockGroup::Even => all() / 2.0,
            BlockGroup::All => all(),
        }
    }
}

impl BlockTree {
    /// The first tree grows from `first`.
    pub fn of(neighbours: &[Vec<usize>], first: usize) -> Self {
        let cells = neighbours.len();
        let mut this = Self {
            root: vec![usize::MAX; cells],
            parent: (0..cells).collect(),
            depth: vec![0; cells],
            blocks: Vec::new(),
            bipartite: true,
        };
        let preorder = this.grow_trees(neighbours, first);
        // The least depth that an edge from each cell's subtree reaches.
        let mut highest = this.depth.clone();
        for &cell in preorder.iter().rev() {
            let reached = neighbours[cell].iter().map(|&other| this.depth[other]);
            highest[cell] = reached.fold(highest[cell], usize::min);
            highest[this.parent[cell]] = highest[this.parent[cell]].min(highest[cell]);
        }
        let mut block_of = vec![0; cells];
        for cell in preorder.into_iter().filter(|&cell| this.parent[cell] != cell) {
            let parent = this.parent[cell];
            block_of[cell] = block_of[parent];
            if highest[cell] >= this.depth[parent] {
                block_of[cell] = this.blocks.len();
                this.blocks.push(Biconnected {
                    entry: parent,
                    cells: Vec::new(),
                    group: BlockGroup::All,
                });
            }
            this.blocks[block_of[cell]].cells.push(cell);
        }
        for block in &mut this.blocks {
            let depth = &this.depth;
            let upwards = |&cell: &usize| {
                neighbours[cell].iter().filter_map(move |&up| depth[cell].checked_sub(depth[up]))
            };
            let rises: Vec<usize> = block.cells.iter().flat_map(upwards).collect();
            let bipartite = rises.iter().all(|rise| rise % 2 == 1);
            this.bipartite &= bipartite;
            block.group = match (block.cells.len() + 1, rises.len()) {
                (cells, edges) if edges <= cells => BlockGroup::Rotations,
                _ if bipartite => BlockGroup::Even,
                (7, 8) => list_orders(block, neighbours),
                _ => BlockGroup::All,
            };
        }
        this
    }

    pub fn slid_to_root<T: Clone>(&self, cells: &[T], mut blank: usize) -> Vec<T> {
        let mut cells = cells.to_vec();
        while self.parent[blank] != blank {
            cells.swap(blank, self.parent[blank]);
            blank = self.parent[blank];
        }
        cells
    }

    /// Searches depth first, without recursion, as a board may have 65,535 cells.
    fn grow_trees(&mut self, neighbours: &[Vec<usize>], first: usize) -> Vec<usize> {
        let mut preorder = Vec::with_capacity(neighbours.len());
        for root in (first..neighbours.len()).chain(0..first) {
            let mut stack = vec![(root, root)];
            while let Some((parent, cell)) = stack.pop() {
                if self.root[cell] == usize::MAX {
                    self.root[cell] = root;
                    self.parent[cell] = parent;
                    self.depth[cell] = self.depth[parent] + usize::from(cell != root);
                    preorder.push(cell);
                    stack.extend(neighbours[cell].iter().map(|&next| (cell, next)));
                }
            }
        }
        preorder
    }
}

/// The theorem's one exception has 7 cells and 8 edges. Such blocks are small enough to play out.
fn list_orders(block: &Biconnected, neighbours: &[Vec<usize>]) -> BlockGroup {
    const BLANK: usize = 6;
    let cells: Vec<usize> = block.cells.iter().copied().chain([block.entry]).collect();
    let start: [usize; 7] = std::array::from_fn(|index| index);
    let (mut seen, mut open) = (HashSet::from([start]), vec![(start, BLANK)]);
    while let Some((tiles, blank)) = open.pop() {
        for next in (0..7).filter(|&next| neighbours[cells[blank]].contains(&cells[next])) {
            let mut slid = tiles;
            slid.swap(blank, next);
            if seen.insert(slid) {
                open.push((slid, next));
            }
        }
    }
    let at_entry = seen.iter().filter(|tiles| tiles[BLANK] == BLANK);
    let mut orders: Vec<Vec<usize>> = at_entry.map(|tiles| tiles[..BLANK].to_vec()).collect();
    // A seeded draw must not depend on the order of a hash set.
    orders.cold_sort();
    BlockGroup::Listed(orders)
}
