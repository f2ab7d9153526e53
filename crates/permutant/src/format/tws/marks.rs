//! In ksolve+, a twist in a set of one orientation changes nothing, but marks the piece as moved, for
//! `Block`. Here its cells get orientations that no piece shows, and the mark is a real twist.

use std::collections::{HashMap, HashSet};

use num_integer::Integer;

use crate::error::Result;
use crate::format::draft::DraftSetup;
use crate::perm::{Change, Transform};
use crate::puzzle::dialect::Sets;

/// A twist that is written, and is 0 modulo the orientations of its set.
pub(super) struct TwistMark<'a> {
    pub generator: usize,
    pub cell: usize,
    pub at: &'a str,
}

pub(super) fn add(draft: &mut DraftSetup, sets: &Sets, marks: &[TwistMark]) -> Result<()> {
    let DraftSetup { setup, text, .. } = draft;
    let bound: HashSet<_> = setup.blocks.iter().flatten().collect();
    let is_bound = Vec::from_iter(
        sets.list
            .iter()
            .map(|set| setup.solved[set.cells.clone()].iter().any(|p| bound.contains(&p.label))),
    );
    let set_of = |cell: usize| sets.list.partition_point(|set| set.cells.end <= cell);
    // A mark holds in every power of its move, so its twist must add up to 0 only in the last. For
    // each marked cycle: its move, its first cell, and how often its pieces come round until then.
    let (mut cycles, mut ways) = (Vec::new(), vec![1u64; sets.list.len()]);
    for marks in marks.chunk_by(|a, b| a.generator == b.generator) {
        let transform = &setup.generators[marks[0].generator].transform;
        let order = transform.order(&setup.orientations).unwrap_or(u64::MAX);
        let mut cycle_of = HashMap::new();
        for cycle in transform.cycles() {
            cycle_of
                .extend(cycle.iter().map(|change| (change.to, (cycle[0].to, cycle.len() as u64))));
        }
        let mut seen = HashSet::new();
        for mark in marks.iter().filter(|mark| is_bound[set_of(mark.cell)]) {
            let (set, (first, length)) =
                (set_of(mark.cell), *cycle_of.get(&mark.cell).unwrap_or(&(mark.cell, 1)));
            if sets.list[set].orientations > 1 && length == 1 {
                let cause =
                    "this full turn may leave the piece alone, or count as moving it, for Block";
                return Err(text.fault(
                    mark.at,
                    cause,
                    "write 0, or mark it in a set of one orientation",
                ));
            }
            if sets.list[set].orientations == 1 && seen.insert(first) {
                ways[set] = ways[set].lcm(&(order / length).min(u8::MAX as u64 + 1));
                if ways[set] > u8::MAX.into() {
                    let cause = "the moves that mark this set have orders with no common multiple up to 255";
                    return Err(text.fault(
                        mark.at,
                        cause,
                        "give each marked piece a set of its own",
                    ));
                }
                cycles.push((mark.generator, first, order / length));
            }
        }
    }
    for (set, &ways) in sets.list.iter().zip(&ways).filter(|(_, ways)| **ways > 1) {
        setup.orientations[set.cells.clone()].fill(ways as u8);
        let mut seen = HashSet::new();
        let labels = setup.solved[set.cells.clone()].iter().map(|piece| &piece.label);
        setup.piece_orientations.extend(labels.filter(|&l| seen.insert(l)).map(|l| (l.clone(), 1)));
    }
    for cycles in cycles.chunk_by(|a, b| a.0 == b.0) {
        let transform = &mut setup.generators[cycles[0].0].transform;
        let mut changes: HashMap<_, _> = transform.changes().iter().map(|c| (c.to, *c)).collect();
        for &(_, cell, rounds) in cycles {
            let ways = ways[set_of(cell)];
            changes.insert(
                cell,
                Change { twist: (ways / rounds % ways) as u8, ..transform.change_into(cell) },
            );
        }
        *transform = Transform::from_changes(changes.into_values()).expect("only twists changed");
    }
    Ok(())
}
