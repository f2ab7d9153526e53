//! Whether the moves themselves tell alike pieces apart, as a cube's stickers are told apart by
//! the colours beside them. Numbering such pieces changes no count and no distance.

use std::collections::HashMap;

use crate::format::export::searched;
use crate::puzzle::Puzzle;

/// Pairs of cells times moves. Beyond this, no proof is tried.
const MOST_WORK: usize = 1 << 24;

/// True only if no sequence exchanges alike pieces and leaves the solved state looking the same.
/// Such a sequence would keep each pair of cells in its orbit, and so keep every class that colour
/// refinement (Weisfeiler and Leman, 1968) finds.
pub(super) fn are_told_apart(puzzle: &Puzzle) -> bool {
    let cells = puzzle.cells();
    if (cells * cells).saturating_mul(searched(puzzle).count().max(8)) > MOST_WORK {
        return false;
    }
    let orbits = pair_orbits(puzzle);
    let mut classes: Vec<usize> = puzzle.solved().pieces.iter().map(|p| p.label.into()).collect();
    let mut count = puzzle.pieces().labels.len();
    for _round in 0..8 {
        let mut numbers = HashMap::new();
        let refined = orbits.chunks(cells).zip(&classes).map(|(row, &own)| {
            let mut view: Vec<_> = row.iter().copied().zip(classes.iter().copied()).collect();
            view.sort_unstable();
            let next = numbers.len();
            *numbers.entry((own, view)).or_insert(next)
        });
        classes = refined.collect();
        if std::mem::replace(&mut count, numbers.len()) == count {
            break;
        }
    }
    count == cells
}

/// For each ordered pair of cells, the first pair of its orbit.
fn pair_orbits(puzzle: &Puzzle) -> Vec<usize> {
    let cells = puzzle.cells();
    let moves: Vec<Vec<usize>> = searched(puzzle)
        .map(|(_, transform)| (0..cells).map(|cell| transform.change_into(cell).from).collect())
        .collect();
    let mut orbits = vec![usize::MAX; cells * cells];
    for first in 0..orbits.len() {
        let mut waiting = vec![first];
        while let Some(pair) = waiting.pop() {
            if orbits[pair] == usize::MAX {
                orbits[pair] = first;
                waiting.extend(moves.iter().map(|to| to[pair / cells] * cells + to[pair % cells]));
            }
        }
    }
    orbits
}
