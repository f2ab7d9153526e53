//! The exact verdict for one blank, on any graph and for any goal. Slides can be undone, so the
//! blanks of both the start and the goal are taken to the root, and each block is judged alone.

use super::blocks::{Block, Blocks, Group};
use super::{Obstacle, check_supply};
use crate::perm::is_odd;
use crate::puzzle::Label;

impl Blocks {
    pub(super) fn judge_one_blank(
        &self,
        tiles: &[Label],
        wants: &[Option<Label>],
        blank: Label,
    ) -> Result<(), Obstacle> {
        let at = tiles.iter().position(|&tile| tile == blank).unwrap_or(0);
        let (root, cells) = (self.root[at], 0..tiles.len());
        for cell in cells.clone().filter(|&cell| self.root[cell] != root) {
            if let Some(label) = wants[cell].filter(|&label| label != tiles[cell]) {
                return Err(Obstacle::Stranded(label));
            }
        }
        let tiles = self.slid_to_root(tiles, at);
        let mut spare = vec![0; tiles.len()];
        let mut judge = |end: usize| {
            let wants = self.slid_to_root(wants, end);
            let blocks = self.blocks.iter().filter(|block| self.root[block.entry] == root);
            blocks.clone().try_for_each(|b| check_supply(&b.cells, &tiles, &wants, &mut spare))?;
            blocks.clone().try_for_each(|block| block.check_order(&tiles, &wants))
        };
        if let Some(end) = wants.iter().position(|&want| want == Some(blank)) {
            return judge(end);
        }
        let mut first_obstacle = None;
        for end in cells.filter(|&cell| self.root[cell] == root && wants[cell].is_none()) {
            let Err(obstacle) = judge(end) else { return Ok(()) };
            first_obstacle.get_or_insert(obstacle);
        }
        // With no cell left for the blank, the goal wants more tiles here than there are.
        let part: Vec<usize> = (0..tiles.len()).filter(|&cell| self.root[cell] == root).collect();
        first_obstacle.map_or_else(|| check_supply(&part, &tiles, wants, &mut spare), Err)
    }

    pub(super) fn slid_to_root<T: Clone>(&self, cells: &[T], mut blank: usize) -> Vec<T> {
        let mut cells = cells.to_vec();
        while self.parent[blank] != blank {
            cells.swap(blank, self.parent[blank]);
            blank = self.parent[blank];
        }
        cells
    }
}

impl Block {
    /// The block must hold all the tiles that it wants.
    fn check_order(&self, tiles: &[Label], wants: &[Option<Label>]) -> Result<(), Obstacle> {
        let size = self.cells.len();
        let fits = |to: usize, from: usize| {
            wants[self.cells[to]].is_none_or(|label| label == tiles[self.cells[from]])
        };
        let (possible, obstacle) = match &self.group {
            Group::All => return Ok(()),
            Group::Even => (self.can_be_even(tiles, wants), Obstacle::Parity),
            Group::Rotations => {
                let fits_turned = |turn| (0..size).all(|to| fits(to, (to + turn) % size));
                ((0..size).any(fits_turned), Obstacle::Ring)
            }
            Group::Listed(orders) => {
                let fits_order = |order: &Vec<usize>| (0..size).all(|to| fits(to, order[to]));
                (orders.iter().any(fits_order), Obstacle::Theta)
            }
        };
        if possible { Ok(()) } else { Err(obstacle) }
    }

    /// Whether some even permutation of the tiles meets the wants.
    fn can_be_even(&self, tiles: &[Label], wants: &[Option<Label>]) -> bool {
        // A tile that is wanted nowhere goes to the cell that wants nothing.
        let in_order = |label_of: &dyn Fn(usize) -> Option<Label>| {
            let mut keyed: Vec<_> = self.cells.iter().map(|&c| label_of(c)).zip(0usize..).collect();
            keyed.sort_unstable();
            keyed
        };
        let targets = in_order(&|cell| wants[cell]);
        let is_wanted = |tile: &Label| targets.binary_search_by_key(&Some(*tile), |t| t.0).is_ok();
        let sources = in_order(&|cell| Some(tiles[cell]).filter(is_wanted));
        // Two tiles that may swap unnoticed change the parity at will.
        if sources.windows(2).any(|pair| pair[0].0 == pair[1].0) {
            return true;
        }
        let mut destination = vec![0; sources.len()];
        for (source, target) in sources.iter().zip(&targets) {
            destination[source.1] = target.1;
        }
        !is_odd(destination)
    }
}
