//! Finds an arrangement that meets a goal and can be reached, block by block.

use std::collections::HashMap;

use super::map::{Cell, Map, NOWHERE, Scout};
use super::position::Position;
use super::task::{Pool, Task};
use crate::analysis::{Block, BlockGroup, SlidingBoard};
use crate::perm::is_odd;
use crate::puzzle::Label;
use crate::resources::{Deadline, Halt};

#[derive(Debug)]
pub(super) struct Homes<'a> {
    pub board: &'a SlidingBoard,
    pub map: &'a Map,
    /// For each cell.
    pub labels: &'a [Label],
    pub wants: Vec<Option<Label>>,
    pub wildcards: usize,
    pub deadline: Deadline<'a>,
}

impl Homes<'_> {
    /// `None` if the goal cannot be met.
    pub fn task(&self) -> Result<Option<Task>, Halt> {
        let (map, blank) = (self.map, self.board.blank_in(self.labels) as Cell);
        let want = |cell: Cell| self.wants[usize::from(cell)];
        let wanting: Vec<Cell> = map.cells().filter(|&cell| want(cell).is_some()).collect();
        let clearance = map.spread(&wanting).1;
        let blank_is_wanted = self.wants.contains(&Some(self.board.blank));
        let misses = |end: Cell| match want(end) {
            Some(label) if label == self.board.blank => 0,
            other => usize::from(other.is_some()) + usize::from(blank_is_wanted),
        };
        // A blank that may end anywhere ends out of the way.
        let mut ends = map.spread(&[blank]).0;
        ends.retain(|&end| misses(end) <= self.wildcards);
        ends.sort_by_key(|&end| (misses(end), NOWHERE - clearance[usize::from(end)]));
        for end in ends {
            self.deadline.check()?;
            let task = self.closest(blank, end)?;
            let is_wrong = |&home: &Cell| task.misses(home, task.start.label(home));
            if map.cells().filter(is_wrong).count() <= self.wildcards {
                return Ok(Some(task));
            }
        }
        Ok(None)
    }

    /// Of the arrangements with the blank at `end`, one that differs from the goal in the fewest cells.
    fn closest(&self, blank: Cell, end: Cell) -> Result<Task, Halt> {
        let mut slid = Position::new(self.map.cells().collect(), self.labels, blank);
        slid.follow(&Scout::new(self.map).path(blank, end, |_| true).unwrap_or_default());
        let mut homes: Vec<Cell> = self.map.cells().map(|tile| slid.place(tile)).collect();
        homes[usize::from(blank)] = end;
        let mut pools = Vec::new();
        for block in self.board.blocks_from(end.into()) {
            let cells: Vec<Cell> = block.cells.iter().map(|&cell| cell as Cell).collect();
            let labels: Vec<_> = cells.iter().map(|&cell| slid.label(slid.tile(cell))).collect();
            let wants: Vec<_> = block.cells.iter().map(|&cell| self.wants[cell]).collect();
            for (&home, from) in cells.iter().zip(self.sources(&block, &labels, &wants)?) {
                homes[usize::from(slid.tile(cells[from]))] = home;
            }
            if let BlockGroup::Even | BlockGroup::All = block.group {
                pools.push(Pool { tiles: cells, is_even: matches!(block.group, BlockGroup::Even) });
            }
        }
        let start = Position::new(homes, self.labels, blank);
        let is_free = |home: Cell| self.wants[usize::from(home)] != Some(start.label(home));
        let is_free = self.map.cells().map(is_free).collect();
        Ok(Task {
            wants: self.wants.clone(),
            wildcards: self.wildcards,
            end,
            is_free,
            start,
            pools,
        })
    }

    /// For each cell of the block, the index of the one whose tile it is to get.
    fn sources(
        &self,
        block: &Block,
        labels: &[Label],
        wants: &[Option<Label>],
    ) -> Result<Vec<usize>, Halt> {
        let size = labels.len();
        let misses = |to: usize, from: usize| wants[to].is_some_and(|want| want != labels[from]);
        Ok(match &block.group {
            BlockGroup::Rotations => {
                let mut best = (self.wildcards.saturating_add(1), 0);
                // The short turns first, in either direction.
                for turn in (1..=size).map(|n| if n % 2 == 0 { size - n / 2 } else { n / 2 }) {
                    if size > 100 {
                        self.deadline.check()?;
                    }
                    let wrong = (0..size).filter(|&to| misses(to, (to + turn) % size));
                    let count = wrong.take(best.0).count();
                    best = if count < best.0 { (count, turn) } else { best };
                }
                (0..size).map(|to| (to + best.1) % size).collect()
            }
            BlockGroup::Listed(orders) => {
                let wrong =
                    |order: &&Vec<usize>| (0..size).filter(|&to| misses(to, order[to])).count();
                orders.iter().min_by_key(wrong).cloned().unwrap_or_default()
            }
            BlockGroup::All => matched(labels, wants),
            BlockGroup::Even => made_even(matched(labels, wants), labels, wants),
        })
    }
}

/// Meets as many wants as the tiles allow. A tile that is where it is wanted stays there.
fn matched(labels: &[Label], wants: &[Option<Label>]) -> Vec<usize> {
    let stays = |index: usize| wants[index] == Some(labels[index]);
    let mut stock: HashMap<Label, Vec<usize>> = HashMap::new();
    for index in (0..labels.len()).rev().filter(|&index| !stays(index)) {
        stock.entry(labels[index]).or_default().push(index);
    }
    let source = |to: usize| if stays(to) { Some(to) } else { stock.get_mut(&wants[to]?)?.pop() };
    let sources: Vec<Option<usize>> = (0..labels.len()).map(source).collect();
    let mut spare: Vec<usize> = stock.into_values().flatten().collect();
    spare.sort_unstable_by(|a, b| b.cmp(a));
    sources.into_iter().filter_map(|source| source.or_else(|| spare.pop())).collect()
}

/// Makes the one exchange, if any is needed, that spoils the fewest cells.
fn made_even(mut sources: Vec<usize>, labels: &[Label], wants: &[Option<Label>]) -> Vec<usize> {
    if !is_odd(sources.clone()) {
        return sources;
    }
    let is_met =
        |to: usize, from: usize| wants[to].is_none_or(|want| want == labels[sources[from]]);
    let all = 0..sources.len();
    let (mut by_label, mut by_want): (Vec<_>, Vec<_>) = all.clone().map(|i| (i, i)).unzip();
    by_label.sort_by_key(|&to| labels[sources[to]]);
    by_want.sort_by_key(|&to| wants[to]);
    let open = all.clone().find(|&to| wants[to] != Some(labels[sources[to]])).unwrap_or(0);
    let alike = by_label.windows(2).chain(by_want.windows(2)).map(|pair| (pair[0], pair[1]));
    let pairs = alike.chain(all.filter(|&to| to != open).map(|to| (open, to)));
    let met = |a, b, c, d| i32::from(is_met(a, b)) + i32::from(is_met(c, d));
    if let Some((one, other)) = pairs.min_by_key(|&(a, b)| met(a, a, b, b) - met(a, b, b, a)) {
        sources.swap(one, other);
    }
    sources
}
