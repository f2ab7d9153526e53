//! Splits the tiles into groups. Tiles whose goals lie close together get in each other's way the
//! most, so the best groups are as large as allowed and as compact as possible.

use super::{Shape, members};

const RESTARTS: usize = 24;

/// The number of tiles in each group.
pub(super) fn sizes(cells: usize, largest: usize) -> impl Iterator<Item = usize> + Clone {
    (0..cells - 1).step_by(largest).map(move |first| largest.min(cells - 1 - first))
}

/// The goal cells of each group, in the order of [`sizes`].
pub(super) fn partition(shape: &Shape, largest: usize) -> Vec<u32> {
    let mut distance = vec![vec![0; shape.cells()]; shape.cells()];
    for (cell, row) in distance.iter_mut().enumerate() {
        for (steps, ring) in shape.rings(cell).enumerate() {
            members(ring).for_each(|other| row[other] = steps as i32);
        }
    }
    let tiles: Vec<usize> = members(shape.all() & !(1 << shape.home)).collect();
    let attempt = |seed: usize| {
        let mut tiles = tiles.clone();
        tiles.sort_by_cached_key(|&cell| xxhash_rust::xxh3::xxh3_64(&[seed as u8, cell as u8]));
        let mut groups: Vec<u32> =
            tiles.chunks(largest).map(|group| group.iter().map(|cell| 1 << cell).sum()).collect();
        while improve(&mut groups, &distance) {}
        groups
    };
    let spread = |group: &u32| members(*group).map(|c| pull(&distance, c, *group)).sum::<i32>();
    // Of equally compact splits, take the one whose large groups keep clear of the blank's goal.
    let near_home = |group: &u32| -pull(&distance, shape.home, *group) * group.count_ones() as i32;
    let score = |groups: &Vec<u32>| -> (i32, i32) {
        (groups.iter().map(spread).sum(), groups.iter().map(near_home).sum())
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
