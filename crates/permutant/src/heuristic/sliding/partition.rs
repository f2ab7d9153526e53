//! Splits the tiles into groups. Tiles whose goals lie close together get in each other's way the
//! most, so the best groups are as large as allowed and as compact as possible.

use super::BoardShape;
use super::cohorts::{regions, sets};
use crate::perm::{ColdSort, members};

const RESTARTS: usize = 24;
/// What a step between two tiles of a group costs, and what it costs that they have shared one.
const STEP: i32 = 8;
const SHARED: i32 = 12;

/// The number of tiles in each group.
pub(super) fn sizes(cells: usize, largest: usize) -> impl Iterator<Item = usize> + Clone {
    (0..cells - 1).step_by(largest).map(move |first| largest.min(cells - 1 - first))
}

/// The goal cells of each group, in the order of [`sizes`], where all tiles differ. Each bit of
/// `number` has one pair of groups split in another way.
///
/// Partitions that differ everywhere would be far weaker than the most compact one. These have half
/// of their tables in common, and one that is higher at a node tends to stay so below it.
pub(super) fn distinct(shape: &BoardShape, largest: usize, number: usize) -> Vec<u32> {
    let distance = shape.distances();
    let mut groups = compact(shape, largest, &distance);
    let mut left: Vec<usize> = (0..groups.len()).collect();
    for bit in (0..usize::BITS).take_while(|bit| number >> bit != 0) {
        let pairs = left.iter().flat_map(|&a| left.iter().map(move |&b| (a, b)));
        let other_way = |(a, b): (usize, usize)| {
            Some((split_anew(shape, groups[a], groups[b], &distance)?, a, b))
        };
        let Some(((_, new), a, b)) = pairs.filter(|(a, b)| a < b).filter_map(other_way).min()
        else {
            break;
        };
        left.retain(|&group| group != a && group != b);
        if (number >> bit) & 1 == 1 {
            (groups[a], groups[b]) = (new, groups[a] ^ groups[b] ^ new);
        }
    }
    groups
}

/// The best other way to split the tiles of two groups: what it costs, and the new first group.
fn split_anew(
    shape: &BoardShape,
    first: u32,
    second: u32,
    distance: &[Vec<i32>],
) -> Option<(i32, u32)> {
    let (both, beside_home) = (first | second, shape.touching[shape.home]);
    let cells: Vec<usize> = members(both).collect();
    let cost = |group: u32| {
        let pairs = |old: u32| (group & old).count_ones().pow(2) as i32;
        STEP * spread(distance, group) + SHARED * (pairs(first) + pairs(second))
    };
    // A group that can shut the blank out of its home is far stronger than one that cannot.
    let guards_home =
        |one: u32| [one, both ^ one].iter().any(|g| g & beside_home == both & beside_home);
    sets(cells.len(), first.count_ones() as usize)
        .map(|set| members(set).map(|index| 1 << cells[index]).sum())
        .filter(|&new| new != first && new != second && (guards_home(new) || !guards_home(first)))
        .filter(|&new| [new, both ^ new].iter().all(|group| regions(shape, !group).count() == 1))
        .map(|new| (cost(new) + cost(both ^ new) - cost(first) - cost(second), new))
        .min()
}

/// The sum of the distances between the members of `group`, each way.
fn spread(distance: &[Vec<i32>], group: u32) -> i32 {
    members(group).map(|cell| pull(distance, cell, group)).sum()
}

/// The goal cells of each group, where some tiles are alike. Such tiles stay together, so a group
/// of one kind may have any size.
pub(super) fn by_kinds(shape: &BoardShape, largest: usize) -> Vec<u32> {
    let distance = shape.distances();
    let mut kinds: Vec<u32> =
        members(shape.all() ^ 1 << shape.home).map(|c| shape.kind(c)).collect();
    let remoteness = |kind: u32| pull(&distance, shape.home, kind);
    kinds.cold_sort_by_key(|&kind| (kind.count_ones(), remoteness(kind), kind));
    kinds.dedup();
    let mut groups = Vec::new();
    while let Some(mut group) = kinds.pop() {
        loop {
            let fits = |&index: &usize| (group | kinds[index]).count_ones() as usize <= largest;
            let gap = |&index: &usize| {
                let steps: i32 = members(kinds[index]).map(|c| pull(&distance, c, group)).sum();
                STEP * steps / kinds[index].count_ones() as i32
            };
            let Some(index) = (0..kinds.len()).rev().filter(fits).min_by_key(gap) else { break };
            group |= kinds.remove(index);
        }
        groups.push(group);
    }
    groups
}

fn compact(shape: &BoardShape, largest: usize, distance: &[Vec<i32>]) -> Vec<u32> {
    let tiles: Vec<usize> = members(shape.all() & !(1 << shape.home)).collect();
    let attempt = |seed: usize| {
        let mut tiles = tiles.clone();
        tiles.cold_sort_by_key(|&cell| xxhash_rust::xxh3::xxh3_64(&[seed as u8, cell as u8]));
        let mut groups: Vec<u32> =
            tiles.chunks(largest).map(|group| group.iter().map(|cell| 1 << cell).sum()).collect();
        while improve(&mut groups, distance) {}
        groups
    };
    // Of equally compact splits, take the one whose large groups keep clear of the blank's goal.
    let near_home = |group: &u32| -pull(distance, shape.home, *group) * group.count_ones() as i32;
    let score = |groups: &Vec<u32>| -> (i32, i32) {
        (
            groups.iter().map(|&group| spread(distance, group)).sum(),
            groups.iter().map(near_home).sum(),
        )
    };
    (0..RESTARTS).map(attempt).min_by_key(score).unwrap_or_default()
}

/// The sum of the distances from `cell` to the members of `group`.
fn pull(distance: &[Vec<i32>], cell: usize, group: u32) -> i32 {
    members(group).map(|other| distance[cell][other]).sum()
}

/// Makes every swap between groups that draws them closer. False if there was none.
fn improve(groups: &mut [u32], distance: &[Vec<i32>]) -> bool {
    let mut improved = false;
    for first in 0..groups.len() {
        for second in 0..first {
            let (a, b) = (groups[first], groups[second]);
            let leaning = |cell: usize| pull(distance, cell, a) - pull(distance, cell, b);
            let pairs = members(a).flat_map(|x| members(b).map(move |y| (x, y)));
            let gains = pairs.map(|(x, y)| (leaning(x) - leaning(y) + 2 * distance[x][y], x, y));
            if let Some((1.., x, y)) = gains.max() {
                groups[first] ^= 1 << x | 1 << y;
                groups[second] ^= 1 << x | 1 << y;
                improved = true;
            }
        }
    }
    improved
}
