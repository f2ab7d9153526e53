//! The method that always ends: a rectangle by rows and columns, and any other board block by block.

use super::graph::{BoardGraph, Cell, PathFinder};
use super::loops::{Loops, reversed};
use super::pivot::Pivot;
use super::position::{Limits, TilePosition};
use super::reduction::Reduction;
use super::task::Task;
use crate::analysis::{BlockGroup, SlidingBoard};
use crate::perm::is_odd;
use crate::resources::Halt;

/// A block of up to this many tiles is searched. That covers the exception to Wilson's theorem.
const FEW_TILES: usize = 6;

/// Takes every tile home, unless the goal is met as it is.
pub(super) fn finish(
    board: &SlidingBoard,
    graph: &BoardGraph,
    task: &Task,
    position: &mut TilePosition,
    limits: &mut Limits<'_>,
) -> Result<(), Halt> {
    if task.wrong(position) <= task.wildcards {
        return Ok(());
    }
    if let Some(grid) = &graph.grid {
        return Reduction::new(graph, grid, task, position.blank).finish(position, limits);
    }
    let mut finder = PathFinder::new(graph);
    let mut path = |from, to| finder.path(from, to, |_| true).unwrap_or_default();
    position.follow(&path(position.blank, task.end));
    for block in board.blocks_from(task.end.into()) {
        let tiles: Vec<Cell> = block.cells.iter().map(|&cell| cell as Cell).collect();
        if tiles.iter().all(|&tile| position.place(tile) == tile) {
            continue;
        }
        limits.check(position.walk.len())?;
        let (entry, mut way) = (block.entry as Cell, vec![task.end]);
        way.extend(path(task.end, entry));
        position.follow(&way[1..]);
        match block.group {
            BlockGroup::Rotations => rotate(entry, tiles, position, limits)?,
            _ if tiles.len() <= FEW_TILES => {
                position.settle(graph, &[&tiles[..], &[entry]].concat(), &tiles);
            }
            _ => sort(Loops::new(graph, entry, &tiles), tiles, position, limits)?,
        }
        position.follow(&reversed(&way)[1..]);
    }
    Ok(())
}

/// Each lap of the blank takes every tile one place back.
fn rotate(
    entry: Cell,
    mut ring: Vec<Cell>,
    position: &mut TilePosition,
    limits: &mut Limits<'_>,
) -> Result<(), Halt> {
    let mut laps = ring.iter().position(|&cell| cell == position.place(ring[0])).unwrap_or(0);
    if 2 * laps > ring.len() {
        laps = ring.len() - laps;
        ring.reverse();
    }
    ring.push(entry);
    (0..laps).try_for_each(|_| {
        position.follow(&ring);
        limits.check(position.walk.len())
    })
}

fn sort(
    mut loops: Loops<'_>,
    mut tiles: Vec<Cell>,
    position: &mut TilePosition,
    limits: &mut Limits<'_>,
) -> Result<(), Halt> {
    tiles.sort_unstable();
    let index = |&tile: &Cell| tiles.partition_point(|&cell| cell < position.place(tile));
    if is_odd(tiles.iter().map(index).collect())
        && let Some(odd) = loops.cycles().find(|walk| walk.len() % 2 == 0)
    {
        position.follow(&odd[1..]);
    }
    match loops.three_cycle(limits)?.and_then(|cycle| Pivot::new(&mut loops, &cycle)) {
        Some(pivot) => pivot.sort(&mut loops, position, limits),
        None => Ok(()),
    }
}
