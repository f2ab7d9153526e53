//! The verdict for two or more blanks. It is exact on a line, on a ring, and on any other
//! biconnected board, where every state reaches every other (Kornhauser, Miller and Spirakis,
//! 1984). That covers every rectangle.

use super::states::Freedom;
use super::{Obstacle, SlidingBoard, check_supply};
use crate::puzzle::Label;

/// The steps that matching may take before the question is left to a search.
const MOST_STEPS: usize = 1 << 28;

impl SlidingBoard {
    /// `None` if only a search would tell.
    pub(super) fn judge_several_blanks(
        &self,
        tiles: &[Label],
        wants: &[Option<Label>],
    ) -> Option<Result<(), Obstacle>> {
        if !self.is_connected() {
            return self.check_each_part(tiles, wants).err().map(Err);
        }
        let (cells, obstacle) = match self.freedom()? {
            Freedom::Line(cells) => (cells, Obstacle::Line),
            Freedom::Ring(cells) => (cells, Obstacle::Ring),
            Freedom::Full => return Some(Ok(())),
        };
        let wants: Vec<_> = cells.iter().map(|&cell| wants[cell]).collect();
        let mut order: Vec<_> = cells.iter().map(|&cell| tiles[cell]).collect();
        order.retain(|&tile| tile != self.blank);
        let turns = if obstacle == Obstacle::Ring { order.len().max(1) } else { 1 };
        let mut steps = 0;
        for _ in 0..turns {
            if self.can_spread(&order, &wants, &mut steps)? {
                return Some(Ok(()));
            }
            order.rotate_left(1);
        }
        Some(Err(obstacle))
    }

    fn check_each_part(&self, tiles: &[Label], wants: &[Option<Label>]) -> Result<(), Obstacle> {
        let root = &self.blocks.root;
        let mut cells: Vec<usize> = (0..self.cells()).collect();
        cells.sort_by_key(|&cell| root[cell]);
        let mut spare = vec![0; self.cells()];
        let mut parts = cells.chunk_by(|&a, &b| root[a] == root[b]);
        parts.try_for_each(|part| check_supply(part, tiles, wants, &mut spare))
    }

    pub(super) fn cells_in_line(&self) -> Vec<usize> {
        let end = self.neighbours.iter().position(|touching| touching.len() < 2).unwrap_or(0);
        let onwards = |&(before, cell): &(usize, usize)| {
            self.neighbours[cell].iter().find(|&&next| next != before).map(|&next| (cell, next))
        };
        std::iter::successors(Some((end, end)), onwards).map(|(_, cell)| cell).collect()
    }

    /// Whether blanks can be put between the tiles of `order` so that `wants` are met.
    fn can_spread(
        &self,
        order: &[Label],
        wants: &[Option<Label>],
        steps: &mut usize,
    ) -> Option<bool> {
        // How many tiles the cells so far may have taken, in ascending order.
        let mut taken = vec![0];
        for want in wants {
            *steps += taken.len();
            if *steps > MOST_STEPS {
                return None;
            }
            let accepts = |label: &Label| want.is_none_or(|wanted| wanted == *label);
            let fill = |&count: &usize| {
                let with_tile = order.get(count).is_some_and(accepts).then_some(count + 1);
                accepts(&self.blank).then_some(count).into_iter().chain(with_tile)
            };
            taken = taken.iter().flat_map(fill).collect();
            taken.dedup();
            if taken.is_empty() {
                break;
            }
        }
        Some(taken.last() == Some(&order.len()))
    }
}
