//! Sorts a block of any form by cycles of three tiles, all of which share two cells.

use std::collections::HashMap;

use rand::Rng;

use super::graph::Cell;
use super::loops::{BlankWalk, Loops, carried, joined, orbits, reversed};
use super::position::{Limits, TilePosition};
use crate::resources::Halt;

/// How many starting points of the walk are compared, and on how many cells.
const STARTS: usize = 4;
const SAMPLES: usize = 8;

/// A closed walk that takes the tile at `slot` to the first of `buffers`, that one's to the second,
/// and that one's to `slot`. Any other cell can stand in for the slot, if its tile is brought there
/// first and all that is undone afterwards.
#[derive(Debug)]
pub(super) struct Pivot {
    walk: BlankWalk,
    slot: Cell,
    buffers: [Cell; 2],
    /// To the slot, round the buffers.
    distances: Vec<u16>,
    /// For each cell whose tile cannot be carried past the buffers: a cycle of three that leaves them
    /// alone, and takes the tile to a cell with a shorter chain of these.
    links: HashMap<Cell, BlankWalk>,
}

impl Pivot {
    /// Of the ways to use `cycle`, which moves three tiles, the one whose buffers are least in the way.
    pub fn new(loops: &mut Loops<'_>, cycle: &[Cell]) -> Option<Self> {
        let mut pivots = Vec::new();
        for start in (0..STARTS).map(|start| start * (cycle.len() - 1) / STARTS) {
            let walk = joined(&[&cycle[start..], &cycle[..=start]]);
            let cells = orbits(&walk).pop()?;
            for turn in 0..3 {
                let [slot, buffers @ ..] = [0, 1, 2].map(|index| cells[(turn + index) % 3]);
                let distances = loops.distances(slot, &buffers);
                pivots.push(Self {
                    walk: walk.clone(),
                    slot,
                    buffers,
                    distances,
                    links: HashMap::new(),
                });
            }
        }
        let samples: Vec<Cell> = loops
            .cells
            .iter()
            .rev()
            .step_by(loops.cells.len().div_ceil(SAMPLES))
            .copied()
            .collect();
        pivots.into_iter().min_by_key(|pivot| {
            let length =
                |&cell: &Cell| pivot.fetch(loops, cell).map_or(1 << 40, |way| way.len() as u64);
            samples.iter().map(length).sum::<u64>()
        })
    }

    fn serves(&self, cell: Cell) -> bool {
        cell != self.walk[0] && !self.buffers.contains(&cell)
    }

    /// A closed walk that carries the tile at `cell` to the slot, and keeps off the buffers.
    fn fetch(&self, loops: &mut Loops<'_>, cell: Cell) -> Option<BlankWalk> {
        let mut walk = self.serves(cell).then(|| vec![self.walk[0]])?;
        loops.carry(&mut walk, cell, &self.distances, Some(self.walk[0]), &self.buffers)?;
        Some(walk)
    }

    /// Finds links among random conjugates of the walk, until every cell can stand in for the slot.
    fn link(&mut self, loops: &mut Loops<'_>, limits: &mut Limits<'_>) -> Result<(), Halt> {
        let (mut depths, mut unlinked) = (HashMap::new(), Vec::new());
        for cell in loops.cells.clone().into_iter().filter(|&cell| self.serves(cell)) {
            limits.check(0)?;
            match self.fetch(loops, cell) {
                Some(_) => drop(depths.insert(cell, 0)),
                None => unlinked.push(cell),
            }
        }
        let (to_slot, mut steps) = (loops.distances(self.slot, &[]), 0);
        for round in 0.. {
            unlinked.retain(|cell| !depths.contains_key(cell));
            if unlinked.is_empty() {
                break;
            }
            for &cell in &unlinked {
                limits.check(steps)?;
                let Some(way) = self.roundabout(loops, cell, &to_slot, round) else { continue };
                let back = reversed(&way);
                let cells =
                    [cell, carried(self.buffers[0], &back), carried(self.buffers[1], &back)];
                let known = (0..3).filter_map(|index| Some((*depths.get(&cells[index])?, index)));
                // Short chains get the first chance.
                let known = known.min().filter(|&(depth, _)| depth <= round / 3);
                let Some((depth, to)) = known.filter(|_| cells.iter().all(|&c| self.serves(c)))
                else {
                    continue;
                };
                let cycle = joined(&[&way, &self.walk, &back]);
                for (from, link) in [(to + 1, reversed(&cycle)), (to + 2, cycle)] {
                    depths.entry(cells[from % 3]).or_insert_with(|| {
                        steps += link.len();
                        self.links.insert(cells[from % 3], link);
                        depth + 1
                    });
                }
            }
        }
        Ok(())
    }

    /// A closed walk that takes the tile at `cell` to the slot, in random company.
    fn roundabout(
        &self,
        loops: &mut Loops<'_>,
        cell: Cell,
        to_slot: &[u16],
        round: usize,
    ) -> Option<BlankWalk> {
        let mut way = vec![self.walk[0]];
        if !round.is_multiple_of(3) {
            let stop = loops.cells[loops.rng.random_range(0..loops.cells.len())];
            loops.carry(&mut way, cell, &loops.distances(stop, &[]), None, &[])?;
        }
        let steps = loops.rng.random_range(0..=round * loops.cells.len());
        loops.add_random_steps(&mut way, steps);
        let tile = carried(cell, &way);
        loops.carry(&mut way, tile, to_slot, Some(self.walk[0]), &[])?;
        Some(way)
    }

    /// A closed walk that takes the tile at `cell` to the slot, and leaves the buffers as they were.
    fn setup(&self, loops: &mut Loops<'_>, mut cell: Cell) -> Option<BlankWalk> {
        let mut setup = vec![self.walk[0]];
        while let Some(link) = self.links.get(&cell) {
            setup = joined(&[&setup, link]);
            cell = carried(cell, link);
        }
        Some(joined(&[&setup, &self.fetch(loops, cell)?]))
    }

    /// Takes every tile of the block home. The blank is at its entry, and the permutation is even.
    pub fn sort(
        mut self,
        loops: &mut Loops<'_>,
        position: &mut TilePosition,
        limits: &mut Limits<'_>,
    ) -> Result<(), Halt> {
        let back = loops.to_entry(self.walk[0]);
        position.follow(&reversed(&back)[1..]);
        // Where each tile must be, for the blank's way back to take it home.
        let shifted: HashMap<Cell, Cell> = back.windows(2).map(|step| (step[0], step[1])).collect();
        let place = |tile: Cell| shifted.get(&tile).copied().unwrap_or(tile);
        let mut cells = loops.cells.clone();
        cells.retain(|&cell| self.serves(cell));
        let (turns, mut is_linked) = ([reversed(&self.walk), self.walk.clone()], false);
        loop {
            limits.check(position.walk.len())?;
            while cells.pop_if(|cell| place(position.tile(*cell)) == *cell).is_some() {}
            let Some(&unsorted) = cells.last() else { break };
            let held = (0..2).map(|buffer| (place(position.tile(self.buffers[buffer])), buffer));
            let (cell, buffer) =
                held.filter(|held| self.serves(held.0)).min().unwrap_or((unsorted, 0));
            match self.setup(loops, cell) {
                Some(setup) => {
                    position.follow(&joined(&[&setup, &turns[buffer], &reversed(&setup)])[1..])
                }
                None if std::mem::replace(&mut is_linked, true) => break,
                None => self.link(loops, limits)?,
            }
        }
        position.follow(&back[1..]);
        Ok(())
    }
}
